#!/bin/bash

test_description='sticket simulate says how far to trust it, and who starves, wins and loses'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/cli/simulate.sh
. "$TOP_SRCDIR/testsuite/cli/simulate.sh"

# queue WAIT: 40 jobs of 100 s on one CPU, 50 s apart. The i-th, from 0, truly
# waits 50 i seconds; WAIT is what the log says instead, in awk.
queue() {
	awk -v OFS=, "BEGIN {
		print \"id,user,submit,start,run,cpus\"
		for (i = 0; i < 40; i++)
			print i, \"u\" i % 20, 50 * i, 50 * i + $1, 100, 1
	}" >queue.csv &&
		sticket simulate --trace queue.csv --cluster cpus=1 --order fifo "${@:2}"
}

test_expect_success 'a log that the model gives exactly is a good fit' '
	queue "50 * i" --json >out.json &&
	json_is out.json ".mean_wait_secs == 975 and .recorded.mean_wait_secs == 975 and
		.recorded.max_wait_secs == 1950 and .recorded.trust == \"good\" and
		(.recorded.rank_correlation | near(1; 1e-9))" &&
	queue "50 * i" >out &&
	grep "^mean wait  *16.2 min  *16.2 min" out &&
	says "fits this site well" out
'

test_expect_success 'a first job is one whose user has no other' '
	printf "%s\n" id,user,submit,run,cpus a,x,0,100,1 b,x,10,100,1 c,y,20,100,1 d,x,200,5,1 >first.csv &&
	sticket simulate --trace first.csv --cluster cpus=1 --order fifo --json >out.json &&
	json_is out.json "(.first_job_wait_secs | near((0 + 180 + 100) / 3; 1e-9)) and .recorded == null"
'

test_expect_success 'other means, or the same in another order, are a worse one' '
	queue "85 * i" --json >out.json && json_is out.json ".recorded.trust == \"fair\"" &&
	queue "500 * i" --json >out.json && json_is out.json ".recorded.trust == \"poor\"" &&
	queue "50 * (39 - i)" --json >out.json &&
	json_is out.json ".recorded.trust == \"poor\" and (.recorded.rank_correlation | near(-1; 1e-9))"
'

# Each user has the CPU for a day of every eight, so nobody waits until the days
# are shuffled.
test_expect_success 'the figures are those of the log, however busy its resamples' '
	awk -v OFS=, "BEGIN {
		print \"user,submit,run,cpus\"
		for (i = 0; i < 32; i++) print \"u\" i % 8, 86400 * i, 80000, 1
	}" >days.csv &&
	sticket simulate --trace days.csv --cluster cpus=1 --vs Order=fifo --json >out.json &&
	json_is out.json ".seeds == 8 and .mean_wait_secs == 0 and
		(.policies[0].runs | map(.mean_wait_secs) | add > 10000) and
		.policies[1].differences.mean_wait_secs.verdict == \"undecided\" and
		(.summary | test(\"no clear difference\"))"
'

test_expect_success 'a comparison opens with who wins and who loses' '
	printf "%s\n" user,submit,run,cpus big,0,3600,1 big,1,3600,1 small,2,60,1 >two.csv &&
	sticket simulate --trace two.csv --cluster cpus=1 --order fifo --vs Order=shortest --seeds 1 >out &&
	sed "/^$/q" out >first &&
	says "Order=shortest cuts the mean wait from 60 minutes to 40.3 minutes" first &&
	says "small wins most" first
'

test_expect_success 'and before that with who starves, and a setting that ends it' '
	set -- "$DATA/cases/36-drained-node/snap" --saturate --seeds 1 --by user \
		--set PriorityCalcPeriod=60 --set PriorityDecayHalfLife=7-0 &&
	sticket simulate "$@" --vs Algorithm=fair_tree --json >out.json &&
	json_is out.json ".starved[0].user as \$user | .starved[0].policy == 0 and
		.starved[0].remedy == \"PriorityWeightAge=30000\" and
		(.policies[0].accounts | max_by(.max_wait_secs).user == \$user) and
		(.summary | test(\"^Under the baseline, [a-z]+/\" + \$user + \" starves\"))"
'

test_expect_success 'options for the live log are refused with other work' '
	refused "--from is only" --trace two.csv --from 2026-01-01 &&
	refused "--queue cannot be used with --trace" --trace two.csv --queue
'

test_expect_success 'names that sacct cut are not taken for one account' '
	printf "%-5s %9s %10s %19s %10s %9s\n" JobID User Account Submit Elapsed AllocCPUS \
		1 ada physics_l+ 2026-03-01T01:00:00 01:00:00 8 >short &&
	refused "was cut short; use sacct -P" --trace short --cluster cpus=16
'

test_expect_success 'a log of two clusters is not run on the shares of one' '
	printf "%s\n" "JobID|Cluster|User|Account|Submit|Elapsed|AllocCPUS" \
		"1|east|ada|bio|2026-03-01T01:00:00|01:00:00|8" \
		"1|west|ben|bio|2026-03-01T01:00:00|01:00:00|8" >both &&
	refused "the clusters east and west" "$DATA/sound" --trace both &&
	sticket simulate --trace both --cluster cpus=16 --json >out && json_is out ".jobs == 2"
'

test_done
