#!/bin/bash

test_description='sticket simulate on job logs'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/cli/simulate.sh
. "$TOP_SRCDIR/testsuite/cli/simulate.sh"

# swf ID SUBMIT RUN PROCESSORS LIMIT USER GROUP
swf() { echo "$1 $2 -1 $3 $4 -1 -1 1 $5 -1 1 $6 $7 -1 -1 -1 -1 -1"; }

{
	echo '; MaxProcs: 4'
	swf 1 0 400 2 400 1 1
	swf 2 100 200 4 200 2 2
	swf 3 200 100 2 100 1 1
	swf 4 250 999 2 300 1 1
	swf 5 260 0 1 100 1 1
	swf 6 270 100 5 100 1 1
} >log.swf

# Waits are 0, 300, 0 and 350 s; 2400 of 3600 processor-seconds are used.
test_expect_success 'an SWF log runs on its MaxProcs, with allocated counts' '
	starts_are 0,400,200,600 --trace log.swf --order fifo --backfill easy &&
	json_is out.json ".schema == 1 and .jobs == 4 and .mean_wait_secs == 162.5 and
		.max_wait_secs == 350 and (.p99_wait_secs | near(348.5; 1e-9)) and
		(.mean_bounded_slowdown | near((1 + 2.5 + 1 + 650 / 300) / 4; 1e-9)) and
		(.utilization | near(2 / 3; 1e-9)) and .share_error == null"
'

test_expect_success 'odd jobs are counted' '
	json_is out.json ".skipped.no_run_time == 1 and .skipped.too_wide == 1 and
		.ended_at_limit == 1" &&
	sticket simulate --trace log.swf >out &&
	grep "too wide for the machine: 1" out
'

test_expect_success 'results come by width and by account' '
	json_is out.json "(.policies[0].widths | map([.from, .to, .jobs])) ==
		[[2, 2, 3], [3, 4, 1]]" &&
	json_is out.json ".policies[0].accounts[1] | .account == \"2\" and
		.mean_wait_secs == 300 and .entitled_share == 0.5 and
		(.delivered_share | near(1 / 3; 1e-9))"
'

test_expect_success 'gzip and standard input give the same' '
	gzip -c log.swf |
		starts_are 0,400,600,600 --trace - --order fifo --backfill none
'

test_expect_success 'srpt preempts, and pauses count as waiting' '
	starts_are 200,100,300,400 --trace log.swf --order srpt
'

test_expect_success 'only conservative backfill protects the second in line' '
	printf "%s\n" id,submit,duration,cpus a,0,100,3 b,1,100,3 c,2,100,4 d,3,300,1 >line.csv &&
	set -- --trace line.csv --cluster cpus=4 --order fifo &&
	starts_are 0,100,303,3 "$@" --backfill easy &&
	starts_are 0,100,200,300 "$@" --backfill conservative
'

test_expect_success 'GPUs and memory are bound to nodes' '
	printf "%s\n" id,submit,duration,gpus,mem a,0,50,3,1G b,0,60,3,7G c,0,10,2,1G >gpu.csv &&
	set -- --trace gpu.csv --order fifo &&
	starts_are 0,0,0 "$@" --cluster gpus=8 &&
	starts_are 0,0,50 "$@" --cluster nodes=2,gpus=4 &&
	starts_are 0,0,50 "$@" --cluster gpus=8,mem=8G
'

test_expect_success 'partitions have their own nodes and time limits' '
	printf "%s\n" id,submit,duration,gpus,tenant a,0,900,1,x b,0,5,1,x c,0,5,1,y d,0,5,1,z >vc.csv &&
	starts_are 0,600,0 --trace vc.csv --cluster x:gpus=1,time=10 --cluster y:gpus=1 &&
	json_is out.json ".skipped.no_partition == 1 and .ended_at_limit == 1"
'

test_expect_success 'usage lowers priority, and age can outweigh it' '
	printf "%s\n" id,submit,duration,cpus,user a,0,3600,1,old b,1,10,1,old c,3000,10,1,new >fair.csv &&
	set -- --trace fair.csv --cluster cpus=1 --set PriorityWeightFairshare=1000 &&
	for algorithm in strict ticket fair_tree classic depth_oblivious; do
		starts_are 0,3610,3600 "$@" --set Algorithm=$algorithm || return
	done &&
	starts_are 0,3600,3610 "$@" --set PriorityWeightAge=1000000
'

test_expect_success 'priorities move at passes only' '
	starts_are 0,3600,3610 --trace fair.csv --cluster cpus=1 --set PriorityCalcPeriod=90
'

test_expect_success 'FairShareBy and --billing change whose usage counts' '
	printf "%s\n" id,submit,duration,cpus,gpus,user a,0,900,7,0,c b,0,900,1,1,g \
		c,1,10,8,1,c d,2,10,8,1,g >by.csv &&
	set -- --trace by.csv --cluster cpus=8,gpus=1 &&
	starts_are 0,0,910,900 "$@" &&
	starts_are 0,0,900,910 "$@" --set FairShareBy=all:gres/gpu &&
	starts_are 0,0,900,910 "$@" --billing CPU=1,GRES/gpu=100
'

test_expect_success 'sacct output runs on the cluster of its snapshot' '
	cat >sacct.txt <<-EOF &&
	JobID|User|Account|Partition|Submit|Eligible|Start|Elapsed|Timelimit|AllocTRES
	1|ada|astro|gpu|2026-01-05T10:00:00|2026-01-05T10:00:00|2026-01-05T10:00:00|01:00:00|02:00:00|cpu=2,gres/gpu=16,mem=8G,node=2
	1.batch||astro||2026-01-05T10:00:00|2026-01-05T10:00:00|2026-01-05T10:00:00|01:00:00||cpu=1,node=1
	2|ada|astro|gpu|2026-01-05T10:01:00|2026-01-05T10:01:00|2026-01-05T11:00:00|00:10:00|UNLIMITED|cpu=2,gres/gpu=1,mem=8G,node=1
	3|ada|astro|cpu|2026-01-05T10:01:00|2026-01-05T10:05:00|2026-01-05T10:05:00|00:10:00|00:20:00|cpu=2,mem=8G,node=1
	4|ada|astro|cpu|2026-01-05T10:01:00|Unknown|Unknown|00:00:00|00:20:00|
	EOF
	starts_are 0,3600,300 "$DATA/snapshots/27-busy-cluster-partitions-up" --trace sacct.txt &&
	json_is out.json ".cluster.nodes == 4 and .skipped.no_run_time == 1"
'

test_expect_success 'GPUs that sacct lists only by type count too' '
	sed "s|gres/gpu=16|gres/gpu:a100=10,gres/gpu:v100=6|; s|gres/gpu=1,|gres/gpu:a100=1,|" \
		sacct.txt >typed.txt &&
	starts_are 0,3600,300 --trace typed.txt &&
	json_is out.json ".cluster.gpus == 16"
'

test_expect_success 'without a cluster it gets what it had in use, and says so' '
	starts_are 0,3600,300 --trace sacct.txt &&
	json_is out.json ".cluster.gpus == 16 and .cluster.cpus == 4 and
		(.notes[0] | test(\"No cluster was given\"))"
'

test_expect_success 'dates in any order are read' '
	printf "%s\n" timestamp,duration,num_gpus,gpu_time,cluster \
		"2017-10-09 07:01:00,66.0,1,66.0,11cb48" "2017-10-09 07:00:00,90.0,1,90.0,6214e9" >dates.csv &&
	starts_are 0,90 --trace dates.csv --cluster gpus=1
'

test_expect_success 'microseconds are recognised, with a note' '
	printf "%s\n" "# a comment, with commas" job_id,submit_time,num_chips,duration_s \
		1,0,1,5.0 2,2000000000000,1,5.0 >us.csv &&
	starts_are 0,2000000 --trace us.csv --cluster gpus=1 &&
	json_is out.json ".notes[0] | test(\"microseconds\")"
'

test_expect_success 'a doubtful unit is asked for' '
	printf "%s\n" id,submit,gpus,duration 1,0,1,5 2,2000000000,1,5 >ms.csv &&
	refused "--column submit=:ms" --trace ms.csv &&
	starts_are 0,2000000 --trace ms.csv --column submit=:ms
'

test_expect_success 'what a spreadsheet does is read rightly, or refused' '
	printf "%s\n" "id;submit;gpus;duration" "1;0;1;1.500,5" "2;1.200;1;5" >points.csv &&
	starts_are 0,1500.5 --trace points.csv --cluster gpus=1 &&
	{ cat points.csv && echo "Total;1.200;2;1.505,5"; } >total.csv &&
	refused "total.csv:4: id: a row of totals" --trace total.csv &&
	printf "%s\n" id,submit,gpus,duration 1,43017.25,1,5 2,43017.75,1,5 >days.csv &&
	refused "submit=:d" --trace days.csv &&
	starts_are 0,43200 --trace days.csv --column submit=:d
'

test_expect_success '--column names columns and their units' '
	printf "%s\n" "id;when;hours;cards" "1;0;2;1" "2;1;1;1" >own.csv &&
	refused "--column FIELD=HEADER" --trace own.csv &&
	starts_are 0,7200 --trace own.csv --cluster gpus=1 --column submit=when:min \
		--column run=hours:h --column gpus=cards &&
	refused "did you mean .gpus." --trace own.csv --column gpu=cards
'

test_expect_success 'bad rows get file, line and cause' '
	{ cat log.swf && echo 7 1 2; } >short.swf &&
	refused "short.swf:8: 3 fields" --trace short.swf &&
	{ cat log.swf && swf 7 soon 1 1 1 1 1; } >word.swf &&
	refused "word.swf:8: field 2: .soon." --trace word.swf &&
	{ cat line.csv && echo e,4,long,1; } >word.csv &&
	refused "word.csv:6: duration" --trace word.csv &&
	{ cat line.csv && echo e,4,1,-3; } >minus.csv &&
	refused "minus.csv:6: cpus" --trace minus.csv &&
	head -1 line.csv >empty.csv &&
	refused "lists no jobs" --trace empty.csv
'

test_expect_success 'bad clusters are refused' '
	refused "is not nodes=" --trace log.swf --cluster cores=4 &&
	refused "whole number" --trace log.swf --cluster cpus=0 &&
	refused "limit of 1000000 nodes" --trace log.swf --cluster nodes=2000000,cpus=1 &&
	refused "5 are too wide" --trace log.swf --cluster cpus=1
'

test_expect_success 'steps are not jobs, whichever columns sacct printed' '
	cat >few.txt <<-EOF &&
	JobID|User|Submit|Elapsed|NCPUS
	1|a|2026-01-01T00:00:00|01:00:00|4
	1.batch||2026-01-01T00:00:00|01:00:00|4
	1.0||2026-01-01T00:00:00|00:50:00|4
	2|b|2026-01-01T00:10:00|01:00:00|4
	EOF
	starts_are 0,3600 --trace few.txt --cluster cpus=4
'

test_expect_success 'a column named for a field goes before one that may stand for it' '
	printf "%s\n" id,cluster,timestamp,account,submit,run,cpus \
		1,c,900,x,0,100,1 2,c,800,y,10,100,1 >both.csv &&
	starts_are 0,100 --trace both.csv --cluster cpus=1 &&
	json_is out.json "[.policies[0].accounts[].account] | sort == [\"x\", \"y\"]"
'

test_expect_success 'a last row that breaks off is refused, after prose too' '
	{ cat both.csv && echo "one more:" && echo 3,c,700; } >torn.csv &&
	refused "torn.csv:5: this row has 3 cells" --trace torn.csv
'

test_expect_success 'between semicolons, 1.200 is not taken for 1.2' '
	printf "%s\n" "submit;run;cpus" "0;1.200;1" >point.csv &&
	refused "point.csv:2: run: .*thousands or decimals" --trace point.csv &&
	tr ";" , <point.csv | sticket simulate --trace - >out
'

test_expect_success 'one job, on one CPU' '
	printf "%s\n" submit,run,cpus 0,60,1 | sticket simulate --trace - --cluster cpus=1 >out &&
	says "Simulated 1 job over" out && says "on 1 CPU in" out
'

test_expect_success 'each waiting task of an array takes its turn' '
	cat >array <<-END &&
		JOBID|PARTITION|USER|ST|CPUS|TIME_LIMIT|NODES
		7_[1-5:2,9%2]|main|ann|PD|1|10:00|1
	END
	sticket simulate array --cluster main:cpus=1 --json >out &&
	json_is out "[.starts[].id] == [\"7_1\", \"7_3\", \"7_5\", \"7_9\"] and
		.mean_wait_secs == 900" &&
	starts_are 0,0,600,600 array --cluster main:cpus=4
'

# A GPU of this partition costs 850 on average, and a CPU 10.
test_expect_success 'a trace pays for its GPUs where only their types have a weight' '
	printf "%s\n" submit,run,cpus,gpus,account,user,partition \
		0,60,1,1,astro,ada,gpu 0,60,14,0,bio,di,gpu >typed.csv &&
	sticket simulate "$DATA/snapshots/21-all-factors" --trace typed.csv --json >out &&
	json_is out ".policies[0].accounts[] | select(.account == \"astro\") |
		.delivered_share | near(0.86; 1e-6)"
'

test_expect_success 'a list of tasks that scontrol has cut is said to be so' '
	grep "^JobId=8 " "$DATA/snapshots/24-job-states/jobs.txt" |
		sed "s/ArrayTaskId=0,5,10/ArrayTaskId=0,5,1.../" >cut &&
	sticket simulate cut --json >out &&
	json_is out "[.starts[].id] == [\"8_0\", \"8_5\"]" && grep -q "is cut short" out
'

test_done
