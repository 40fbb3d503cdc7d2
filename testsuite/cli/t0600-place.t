#!/bin/bash
test_description='sticket place'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

cat >tasks.csv <<EOF
task,cpu,gpu
a,1,11
b,18,6
c,14,11
d,4,12
e,17,4
f,6,12
g,19,11
h,11,5
EOF

# refuses MESSAGE ROW...: a table with these rows is bad input.
refuses() {
	printf '%s\n' task,cpu,gpu "${@:2}" >bad.csv &&
		test_expect_code 2 sticket place bad.csv --cpus 1 --gpus 1 >out 2>err &&
		test_must_be_empty out && grep -F -- "$1" err
}

# The medians of study.json that are further from the table's than its noise:
# 0.02, or three standard errors between medians of 10 and 40, about q3 - q1.
stray_medians() {
	grep -v '^#' "$DATA/place-medians.txt" | jq -R 'split(" ") | map(tonumber)' |
		jq -c --slurpfile study study.json '. as $row |
		([$study[0].settings[] |
			select([.tasks, .cpus, .gpus, .cpu_mean, .cpu_cv, .gpu_cv] == $row[:6])][0] //
			error("no such setting")) as $found |
		["BalancedMakespan", "Balancing", "BalancedEstimate", "DADA", "DualHP",
			"CLB2C", "HeteroPrio"] | to_entries[] | .value as $name |
		$row[6 + .key] as $median | $found.algorithms[] | select(.name == $name) |
		select((.median - $median | fabs) > ([0.02, .q3 - .q1] | max)) |
		[$row[:6], $name, $median, .median]'
}

test_expect_success 'the makespans and bounds of a worked case' '
	sticket place tasks.csv --cpus 3 --gpus 2 --json >out.json &&
	json_is out.json ".lower_bound == 14 and .area_bound == 11 and .best == \"Balancing\"" &&
	json_is out.json "[.algorithms[] | {(.name): .makespan}] | add == {
		BalancedEstimate: 15, BalancedMakespan: 15, Balancing: 14,
		DualHP: 20, DADA: 22, CLB2C: 17, HeteroPrio: 17}" &&
	json_is out.json "[.assignment[].task] | sort | add == \"abcdefgh\"" &&
	json_is out.json "[.assignment[].end] | max == 14"
'

test_expect_success 'the text gives ratios, and says what is reconstructed' '
	sticket place tasks.csv --cpus 3 --gpus 2 >out &&
	grep -E "^DADA +22 +1.571" out &&
	tr "\n" " " <out | grep "No schedule is shorter.*Reconstructed.*in Balancing"
'

test_expect_success '--lists gives each array its tasks in the order of starting' '
	sticket place tasks.csv --cpus 3 --gpus 2 --lists arrays >out &&
	for kind in cpu gpu; do
		jq -r "[.assignment[] | select(.kind == \"$kind\")] | sort_by(.start)[].task" \
			out.json >expected &&
		test_cmp expected arrays/$kind.txt || return
	done &&
	grep -F -- "--array=1-$(wc -l <arrays/cpu.txt)%3 SCRIPT cpu.txt" out &&
	grep -F -- "--array=1-$(wc -l <arrays/gpu.txt)%2 --gpus=1 SCRIPT gpu.txt" out
'

test_expect_success '-o draws the schedule, with names escaped' '
	sed "s/^b,/b<2,/" tasks.csv | sticket place - --cpus 3 --gpus 2 -o gantt.html >out &&
	grep "<svg" gantt.html && grep "gpu 1" gantt.html &&
	grep -F "b&lt;2" gantt.html
'

test_expect_success 'no output replaces an input' '
	cp tasks.csv cpu.txt &&
	test_expect_code 2 sticket place cpu.txt --cpus 1 --gpus 1 --lists . &&
	test_expect_code 2 sticket place cpu.txt --cpus 1 --gpus 1 -o cpu.txt &&
	test_cmp tasks.csv cpu.txt
'

test_expect_success 'durations are read, and inf keeps a task off a kind' '
	printf "%s\n" "Task;GPU;CPU" "x;inf;1:00:00" "y;inf;0:30:00" "z;0:10:00;inf" >times.csv &&
	sticket place times.csv --cpus 1 --gpus 8 --json >out.json &&
	json_is out.json "all(.algorithms[]; .makespan == 5400) and .lower_bound == 5400"
'

test_expect_success 'from sacct, a name has the median time of its completed jobs' '
	cat >sacct.txt <<-EOF &&
	JobID|State|ElapsedRaw|AllocTRES|JobName
	1|COMPLETED|900|cpu=1|fold
	1.batch|COMPLETED|900|cpu=1|batch
	2|COMPLETED|100|cpu=1,gres/gpu=1|fold
	3|COMPLETED|130|cpu=1,gres/gpu:a100=1|fold
	4|COMPLETED|500|cpu=1,gres/gpu=1|fold
	5|FAILED|1|cpu=1|fold
	6|COMPLETED|40|cpu=1|sort
	7|COMPLETED|60|cpu=1|sort
	8|COMPLETED|70|cpu=1,gres/gpu=1|sort
	9|COMPLETED|70|cpu=1,gres/gpu=1|train
	EOF
	sticket place sacct.txt --cpus 1 --gpus 1 --json >out.json &&
	json_is out.json "[.assignment[] | [.task, .kind, .end]] ==
		[[\"sort\", \"cpu\", 50], [\"fold\", \"gpu\", 130]]" &&
	json_is out.json ".incomplete_jobs == 1 and
		.left_out == [{task: \"train\", completed_only_on: \"gpu\"}]" &&
	sticket place sacct.txt --cpus 1 --gpus 1 | grep -E "^train +gpu"
'

test_expect_success 'sacct without the needed columns or pairs is refused' '
	cut -d"|" -f1-4 sacct.txt >nameless.txt &&
	test_expect_code 2 sticket place nameless.txt --cpus 1 --gpus 1 2>err &&
	grep "nameless.txt:2: the job has no JobName" err &&
	grep -v gres sacct.txt >cpus.txt &&
	test_expect_code 2 sticket place cpus.txt --cpus 1 --gpus 1 2>err &&
	grep "both with and without a GPU" err
'

test_expect_success 'a bad row gets file, line and cause' '
	refuses "bad.csv:3: gpu: " a,1,2 b,1,soon &&
	refuses "bad.csv:2: cpu: no run time" a,,2 &&
	refuses "bad.csv:2: cpu: no run time" a,nan,2 &&
	refuses "is not a run time" a,0,2 &&
	refuses "is not a run time" a,1,-2 &&
	refuses "is not a run time" a,1,1e300 &&
	refuses "bad.csv:2: the task can run nowhere" a,inf,inf &&
	refuses "bad.csv:3: this row has 2 cells" a,1,2 b,1 &&
	refuses "bad.csv:3: this line is not a row" a,1,2 b c,1,2 &&
	refuses "bad.csv:4: task '\''a'\'' is also at bad.csv:2" a,1,2 b,1,2 a,3,4 &&
	refuses "bad.csv:4: this row is the sum" a,1,2 b,3,4 Total,4,6 &&
	refuses "cannot be mixed" a,90,1:30 &&
	refuses "has no task"
'

test_expect_success 'bad usage is refused' '
	test_expect_code 2 sticket place tasks.csv --cpus 3 &&
	test_expect_code 2 sticket place tasks.csv --cpus 0 --gpus 1 &&
	test_expect_code 2 sticket place tasks.csv --cpus 1 --gpus 1 --seed 1 &&
	test_expect_code 2 sticket place tasks.csv --study &&
	test_expect_code 2 sticket place "$TICKET/sshare.txt" --cpus 1 --gpus 1 2>err &&
	grep "expected the header task,cpu,gpu" err
'

test_expect_success 'past 5,000 tasks the quadratic algorithms are skipped, with a word' '
	{ echo task,cpu,gpu && seq 5001 | sed "s/.*/t&,&,7/"; } >many.csv &&
	sticket place many.csv --cpus 4 --gpus 2 >out &&
	test "$(grep -c "skipped: quadratic, and over 5000 tasks" out)" = 2
'

test_expect_success 'the study matches the reference medians within their noise' '
	sticket place --study --instances 40 --json >study.json &&
	stray_medians >strays && test_must_be_empty strays &&
	json_is study.json ".algorithms | sort_by(-.wins) | [.[:2][].name] | sort ==
		[\"BalancedMakespan\", \"Balancing\"]"
'

test_expect_success 'the study follows its seed, whatever the threads' '
	sticket place --study --instances 2 --threads 1 -o study.html >one &&
	sticket place --study --instances 2 --threads 3 >three &&
	sticket place --study --instances 2 --seed 2 >other &&
	test_cmp one three && test "$(grep ^DADA one)" != "$(grep ^DADA other)" &&
	test "$(grep -o "Boxes hold" study.html | wc -l)" = 5
'

test_expect_success 'the benchmark runs' '
	"$TOP_BUILDDIR/testsuite/bench/place-bench" 100 >out &&
	test "$(grep -cE "^[A-Za-z2]+( +[0-9.]+){3}$" out)" = 5
'

test_expect_success 'names that look like markup reach the lists as they are' '
	printf "%s\n" "list<a>" "x&amp;y" "a\\_b" | sort >expected &&
	{ echo task,cpu,gpu && sed "s/$/,1,inf/" expected; } >marked.csv &&
	sticket place marked.csv --cpus 1 --gpus 1 --lists marked >out &&
	sort marked/cpu.txt >actual && test_cmp expected actual
'

test_done
