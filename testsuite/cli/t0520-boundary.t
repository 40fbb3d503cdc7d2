#!/bin/bash

test_description='sticket boundary, at small horizons'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

small() { sticket boundary --jobs 2000 --horizons 3 --seeds 4 "$@"; }

# refused PATTERN OPTION...
refused() {
	test_expect_code 2 sticket boundary "${@:2}" >out 2>err &&
		test_must_be_empty out && grep -e "$1" err
}

test_expect_success 'srpt starves jobs of the whole pool, and not those of half' '
	small --width 0.5,1 --json >out.json &&
	json_is out.json ".schema == 1 and [.cells[].width] == [0.5, 1] and
		.cells[0].alpha < 0.4 and .cells[1].alpha > 0.75 and
		.cells[1].verdict == \"starves\" and (.cells[1].classes | length) == 8" &&
	json_is out.json "(.cells | map(.alpha)) as [\$a, \$b] |
		(.boundary | near(0.5 + 0.5 * (0.5 - \$a) / (\$b - \$a); 1e-9)) and
		.boundary_low < .boundary and .boundary < .boundary_high"
'

test_expect_success 'concurrency and load are as asked for' '
	json_is out.json ".cells[0] | (.concurrency | near(10; 0.4)) and
		(.utilization | near(0.85; 0.04))"
'

test_expect_success 'EASY in order of arrival is off the grid' '
	small --width 1 --order fifo --load 0.7 --json >out.json &&
	json_is out.json ".boundary == null and .off_the_grid == \"above\" and
		.cells[0].alpha < 0.25"
'

test_expect_success 'the guard saves wide jobs from a shortest-first queue' '
	set -- --width 1 --order shortest --seeds 2 --horizons 2 --json &&
	small "$@" >off.json &&
	small "$@" --set StarveAfter=5:00:00 >on.json &&
	json_is off.json ".cells[0].response[1] > 20" &&
	json_is on.json ".cells[0].response[1] < 9"
'

test_expect_success 'a policy given is tried, the same with any threads' '
	set -- --jobs 300 --width 0.75 --users 3 --set Algorithm=ticket --json &&
	small "$@" --threads 1 >one.json &&
	small "$@" --threads 3 >three.json &&
	json_is one.json ".order == \"priority\"" &&
	test_cmp one.json three.json
'

test_expect_success 'one seed, or too few large jobs, is undecided' '
	small --jobs 300 --width 1 --seeds 1 --frequency 0.05 --json >out.json &&
	json_is out.json ".cells[0].verdict == \"undecided\"" &&
	small --jobs 300 --width 1 --frequency 0.002 --json >out.json &&
	json_is out.json ".cells[0].verdict == \"undecided\" and .boundary == null"
'

test_expect_success 'an infeasible cell is marked, in text and in HTML' '
	small --jobs 300 --concurrency 30 --frequency 0.03 --width 0.5,1 -o page.html >out &&
	grep "1.0000 .*infeasible" out &&
	grep "Do not judge by FLOW" out &&
	grep "<svg" page.html
'

# Ten jobs of 100 s in 900 s: one of 8 GPUs, three of 2 and six of 1.
test_expect_success 'a trace gives the parameters' '
	awk "BEGIN { print \"submit,duration,gpus\"
		for (i = 0; i < 10; i++) print 100 * i \",100,\" (i ? 1 + (i < 4) : 8) }" >log.csv &&
	small --trace log.csv --pool 8 --jobs 300 --width 1 --json >out.json &&
	json_is out.json "(.load | near(2000 / 900 / 8; 1e-9)) and .frequency == 0.1 and
		(.concurrency | near(10 / 9; 1e-9)) and .mean_run_secs == 100 and
		(.cells[0].theta | near(1; 1e-6)) and .background == \"trace\""
'

test_expect_success 'bad usage is refused' '
	refused "give --pool" --trace log.csv &&
	refused "with --frequency" --trace log.csv --pool 64 &&
	refused "ascending" --width 1,0.5 &&
	refused "below 1" --load 1 &&
	refused "no background" --concurrency 200 &&
	refused "limit of 10000000" --jobs 9000000
'

test_done
