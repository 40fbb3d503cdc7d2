#!/bin/bash
test_description='sticket slack'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# slack_of HEADER ROW...: the JSON for this table, in out.json.
slack_of() {
	printf '%s\n' "$@" >in.txt && sticket slack in.txt --json >out.json
}

# reasons_are TEXT: the jobs left out of out.json, as "ID:REASON ...".
reasons_are() {
	test "$(jq -r '[.left_out[] | .id + ":" + .reason] | join(" ")' out.json)" = "$1"
}

cat >day.txt <<EOF
JobID|Cluster|User|Account|Partition|State|Start|End|NNodes|AllocTRES|TRESUsageInTot
1|north|ann|bio|cpu|COMPLETED|2026-03-01T00:00:00|2026-03-01T10:00:00|1|mem=100G|
1.batch|north||bio||COMPLETED|||1||mem=10G
2|north|ann|bio|cpu|COMPLETED|2026-03-01T10:00:00|2026-03-01T20:00:00|1|mem=100G|
2.batch|north||bio||COMPLETED|||1||mem=20G
3|north|bob|geo|cpu|COMPLETED|2026-03-01T00:00:00|2026-03-01T01:00:00|1|mem=10G|
3.batch|north||geo||COMPLETED|||1||mem=5G
4|north|bob|geo|cpu|OUT_OF_MEMORY|2026-03-01T02:00:00|2026-03-01T02:00:10|1|mem=10G|
1|south|cat|geo|big|COMPLETED|2026-03-01T00:00:00|2026-03-01T01:00:00|2|mem=40G|
1.0|south||geo||COMPLETED|||2||mem=30G
EOF

test_expect_success 'six published jobs have their known slack' '
	sticket slack "$DATA/slack/published.txt" --gpu-memory 40960M --json >out.json &&
	json_is out.json "[[.jobs[].relative_slack],
		[0.049182, 0.942432, 0.001852, 0.994397, 0.749096, 0.400379]] |
		transpose | all(.[1] as \$known | .[0] | near(\$known; 5e-7))" &&
	json_is out.json ".jobs[5] | (.gpu_memory_slack | near(0.1146; 5e-7)) and
		.gpu_peak_utilization == 1" &&
	json_is out.json "[.jobs[] | select(.estimated).id] == [\"1\"]"
'

test_expect_success 'an extern step that says OUT_OF_MEMORY is not believed' '
	json_is out.json ".total.oom_rate == 0" &&
	sed "/^5.batch/s/COMPLETED/OUT_OF_MEMORY/" "$DATA/slack/published.txt" |
	sticket slack - --json >out.json &&
	json_is out.json "[.jobs[] | select(.out_of_memory).id] == [\"5\"]"
'

test_expect_success 'GPU memory needs a size, by type or for all; 0 is unmeasured' '
	json_is out.json ".jobs[5].gpu_memory_slack == null" &&
	sticket slack "$DATA/slack/published.txt" --json \
		--gpu-memory A100=80G --gpu-memory 16G >out.json &&
	json_is out.json ".jobs[5].gpu_memory_slack | near(1 - 72532 / 163840; 1e-9)" &&
	sed "s/=72532M/=0/; s/util=200/util=0/" "$DATA/slack/published.txt" |
	sticket slack - --gpu-memory 40G --json >out.json &&
	json_is out.json ".jobs[5] | .gpu_memory_slack == null and .gpu_peak_utilization == null"
'

test_expect_success 'steps are not added up, and their totals come before MaxRSS' '
	slack_of "JobID|AllocTRES|NTasks|MaxRSS|TRESUsageInTot" "1|mem=10G|||" \
		"1.0||4|3G|mem=4G" "1.1||1|6G|mem=6442450944" "1.2||1|0.04M|mem=5G" &&
	json_is out.json ".jobs[0] | .peak_mib == 6144 and (.estimated | not) and
		.idle_gib_hours == null"
'

test_expect_success 'ReqMem is a total, or for each CPU or node; AllocTRES comes first' '
	slack_of "JobID|NNodes|NCPUS|ReqMem|AllocTRES|MaxRSS" "1|2|20|8G||" "2|2|20|1Gc||" \
		"3|2|20|8Gn||" "4|2|20|8G|mem=12G|" "5|1|1|0n||" {1..5}".0|||||1G" &&
	json_is out.json "[.jobs[].limit_mib / 1024] == [8, 20, 16, 12]" &&
	reasons_are 5:no_limit
'

test_expect_success 'every job that is left out has its reason' '
	slack_of "JobID|State|Elapsed|ReqMem|MaxRSS" "1|RUNNING|10:00|1G|" "1.0|RUNNING|10:00||1M" \
		"2_[1-9]|PENDING|00:00|1G|" "3|CANCELLED by 0|00:00|1G|" \
		"4|COMPLETED|00:59|1G|" "4.0|COMPLETED|00:59||1M" \
		"5|COMPLETED|01:00|1G|" "5.batch|COMPLETED|01:00||0" "6.0|COMPLETED|10:00||1M" &&
	reasons_are "1:unfinished 2_[1-9]:unfinished 3:never_ran 4:short 5:unmeasured 6:no_job_row" &&
	json_is out.json ".jobs == [] and .total.per_job.median == null" &&
	sticket slack in.txt >out && grep "sacct -X" out && grep -E "2 +left out: unfinished" out &&
	sticket slack in.txt --min-elapsed 0 --json >out.json &&
	json_is out.json "[.jobs[].id] == [\"4\"]"
'

test_expect_success 'a peak over the limit is no slack, and is said' '
	slack_of "JobID|ReqMem|MaxRSS" "1|1G|" "1.batch||2G" &&
	json_is out.json ".jobs[0].relative_slack == 0 and any(.notes[]; test(\"exceeds.*: 1\"))"
'

test_expect_success 'a job measured on one node of many gets no suggestion' '
	slack_of "JobID|Elapsed|NNodes|ReqMem|MaxRSS" "1|10:00|20|200G|" "1.batch|10:00|1||8G" &&
	json_is out.json ".jobs[0].unseen_nodes and .offenders[0].advice == \"unseen_nodes\" and
		.offenders[0].suggested_mib_per_node == null"
'

test_expect_success 'each run of a requeued job counts, and a copy of one does not' '
	slack_of "JobID|State|Start|Elapsed|ReqMem|MaxRSS" \
		"7|REQUEUED|2026-03-01T00:00:00|10:00|4G|" "7.batch|CANCELLED||||1G" \
		"7|COMPLETED|2026-03-01T01:00:00|10:00|4G|" "7.batch|COMPLETED||||3G" &&
	json_is out.json "[.jobs[].relative_slack] == [0.75, 0.25]" &&
	sed "s/COMPLETED/RUNNING/" in.txt >earlier.txt &&
	sticket slack in.txt earlier.txt --json >out.json &&
	json_is out.json "([.jobs[].relative_slack] | sort) == [0.25, 0.75] and .selection.repeated == 2"
'

test_expect_success 'free text may hold the separator; a line that is no row is named' '
	slack_of "JobID|SubmitLine|ReqMem|MaxRSS" "1|sbatch --wrap a|b|4G|" "1.batch|||1G" &&
	json_is out.json ".jobs[0].relative_slack == 0.75" &&
	slack_of "JobID|ReqMem|MaxRSS|SubmitLine" "1|4G||sbatch --wrap a" "then b" "1.batch||1G|" &&
	json_is out.json ".jobs[0].relative_slack == 0.75 and any(.notes[]; test(\"in.txt:3\"))"
'

# Idle: 900 + 800 + 5 + 10 GiB-hours, of 1000 + 1000 + 10 + 40, in 20 hours.
test_expect_success 'distributions, idle memory and nodes are those worked by hand' '
	sticket slack day.txt --node-memory 50G --by account --json >day.json &&
	json_is day.json ".total | .idle_gib_hours == 1715 and (.idle_nodes | near(1.715; 1e-9)) and
		(.per_job.median | near(0.65; 1e-9)) and (.per_job.mean | near(0.6125; 1e-9)) and
		.weighted.median == 0.8 and (.weighted.mean | near(1715 / 2050; 1e-9)) and
		.oom_rate == 0.2" &&
	json_is day.json "[.groups[] | [.name, .counted, .idle_gib_hours, .oom_rate]] ==
		[[\"bio\", 2, 1700, 0], [\"geo\", 2, 15, 1 / 3]]"
'

test_expect_success 'a suggestion covers the highest peak, and none follows a kill' '
	json_is day.json "[.offenders[] | [.user, .jobs, .advice, .suggested_mib_per_node]] == [
		[\"ann\", 2, \"lower\", 23 * 1024], [\"cat\", 1, \"lower\", 18 * 1024],
		[\"bob\", 1, \"out_of_memory\", null]]" &&
	sticket slack day.txt | grep -E "^ann .* --mem=23G"
'

test_expect_success 'the order of rows does not matter' '
	{ head -n 1 day.txt && tail -n +2 day.txt | tac; } |
	sticket slack - --node-memory 50G --by account --json | jq "del(.jobs)" >out &&
	jq "del(.jobs)" day.json >expected && test -s out && test_cmp expected out
'

test_expect_success 'jobs group by cluster, user and partition too' '
	for pair in cluster:north,south user:ann,cat,bob partition:cpu,big; do
		sticket slack day.txt --by ${pair%:*} --json >out.json &&
		json_is out.json "[.groups[].name] | join(\",\") == \"${pair#*:}\"" || return
	done &&
	test_expect_code 2 sticket slack "$DATA/slack/published.txt" --by account 2>err &&
	grep "no such column" err
'

test_expect_success 'only time within --since and --until counts' '
	sticket slack day.txt --since 2026-03-01T05:00 --until 2026-03-01T15:00 --json >out.json &&
	json_is out.json ".total.idle_gib_hours == 850 and .period_secs == 36000 and
		.selection.outside_period == 3"
'

test_expect_success 'a sample has equal groups, and follows its seed' '
	{
		echo "JobID|User|ReqMem|MaxRSS" &&
		seq 52 | awk "{ print \$1 \"|\" (\$1 > 50 ? \"few\" : \"u\" (\$1 > 10)) \"|1G|\"
			print \$1 \".batch|||\" \$1 \"M\" }"
	} >many.txt &&
	sticket slack many.txt --by user --sample 5 --seed 3 --json >out.json &&
	json_is out.json "[.groups[] | [.name, .counted, .eligible]] ==
		[[\"few\", 0, 2], [\"u0\", 5, 10], [\"u1\", 5, 40]]" &&
	json_is out.json "(.jobs | length) == 10 and
		(.selection | .seed == 3 and .not_drawn == 40 and .small_group == 2)" &&
	sticket slack many.txt --by user --sample 5 --seed 3 --json >again.json &&
	test_cmp out.json again.json &&
	sticket slack many.txt --by user --sample 5 --seed 4 --json >other.json &&
	test "$(jq -c .jobs out.json)" != "$(jq -c .jobs other.json)" &&
	test_expect_code 2 sticket slack many.txt --by user --sample 41 2>err &&
	grep "more than 40" err
'

test_expect_success 'every format says how jobs were chosen, and that groups show no cause' '
	for format in --all --json -P; do
		sticket slack many.txt --by user --sample 5 -o slack.html $format |
		tr -s " \n" " " >out &&
		grep "sample of 5 for each user, with seed 1.*left out: 42.*shows no cause" out || return
	done &&
	grep "shows no cause" slack.html && grep "<svg" slack.html &&
	sticket slack many.txt --by user --sample 5 -o - >out && test_cmp slack.html out
'

test_expect_success '--jobs lists each job' '
	sticket slack day.txt --jobs -P >out &&
	grep -Fx "3|bob|counted|10240M|5120M|50.0|5.0|" out && grep "^4|bob|short|" out
'

test_expect_success 'a bad row gets file, line and cause' '
	for edit in 3s/mem=10G/mem=ten/ 3s/mem=10G/mem=-1G/ "3s/|1|/|one|/" "3s/|1||/|/" \
		3s/mem=10G/plenty/ "3s/^1.batch/12345_678+/" "3s/^1.batch/1/;3s/|||1/|46082.5|46082.75|1/" \
		"3s/^1.batch/1/;3s/|||1/|2026-03-02|2026-03-01|1/"; do
		sed "$edit" day.txt >bad.txt &&
		test_expect_code 2 sticket slack bad.txt >out 2>err &&
		test_must_be_empty out && grep "bad.txt:3: ." err || return
	done
'

test_expect_success 'bad usage is refused' '
	for options in "--node-memory 512" "--gpu-memory a100=" "--by qos" "--seed 1" \
		"--since 01/02/2026" "--since 2026-03-02 --until 2026-03-01" "-o - -P"; do
		test_expect_code 2 sticket slack day.txt $options || return
	done &&
	test_expect_code 2 sticket slack "$TICKET/sshare.txt" 2>err && grep "sacct -a" err &&
	test_expect_code 2 env PATH=/nonexistent "$STICKET" slack 2>err && grep "live cluster" err
'

test_expect_success 'the benchmark runs' '
	"$TOP_SRCDIR/testsuite/bench/slack" 1000 >out && test "$(wc -l <out)" = 4
'

MPI=$DATA/cases/40-mpi-peak-one-task

test_expect_success 'without NTasks, slack is an upper bound and nothing is suggested' '
	sticket slack "$MPI/input.txt" >out &&
	says "left at most 97.5% of" out && says "none: needs NTasks" out && ! grep -e --mem= out &&
	sticket slack "$MPI/input.txt" --json >out.json &&
	json_is out.json ".upper_bound and .jobs[0].unknown_tasks and
		.offenders[0].suggested_mib_per_node == null" &&
	sticket slack "$MPI/with-ntasks.txt" >out &&
	says "left 20% of" out && says "12.5G" out && says --mem=15G out
'

# advice_for LINE...: the advice on the one request in these lines of sacct.
advice_for() {
	printf '%s\n' "JobID|NNodes|NCPUS|NTasks|ReqMem|MaxRSS|Elapsed|TRESUsageInTot" "$@" |
		sticket slack - --json | jq -r '.offenders[].advice'
}

test_expect_success 'only a row that may stand for several tasks withholds advice' '
	job="1|1|8||16G||1:00:00|" &&
	test "$(advice_for "$job" "1.0|1|8|||1G|1:00:00|")" = unknown_tasks &&
	test "$(advice_for "$job" "1.0|1||||1G|1:00:00|")" = unknown_tasks &&
	test "$(advice_for "$job" "1.batch|1|8|||2G|1:00:00|" "1.0|1|8|||1G|1:00:00|")" = unknown_tasks &&
	test "$(advice_for "1|1|8||16G|1G|1:00:00|")" = unknown_tasks &&
	test "$(advice_for "$job" "1.0|1|8|8||1G|1:00:00|" \
		"2|1|8||16G||0:00:09|" "2.0|1|8|||1G|0:00:09|")" = unknown_tasks &&
	test "$(advice_for "$job" "1.0|1|1|||1G|1:00:00|")" = lower &&
	test "$(advice_for "$job" "1.batch|1|8|||1G|1:00:00|")" = lower &&
	test "$(advice_for "$job" "1.0|1|8|||1G|1:00:00|mem=8G")" = lower
'

test_expect_success 'a State that was altered leaves its job out, and letter case changes nothing' '
	slack_of "JobID|Cluster|State|ElapsedRaw|NTasks|ReqMem|MaxRSS" \
		"1|HPC|Completed|600||4G|" "1.batch|hpc|COMPLETED|600|1||1G" \
		"2|hpc|OUT_OF_MEMORY.|600||4G|" "2.batch|hpc|FAILED|600|1||1G" \
		"3|hpc|RUNING|600||4G|" "3.batch|hpc|RUNNING|600|1||1G" &&
	reasons_are "2:unknown_state 3:unknown_state" &&
	json_is out.json "[.jobs[].relative_slack] == [0.75]"
'

test_done
