#!/bin/bash

test_description='sticket simulate on inputs that once gave a wrong answer'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/cli/simulate.sh
. "$TOP_SRCDIR/testsuite/cli/simulate.sh"

CASES=$DATA/cases

test_expect_success 'jobs that are still running are counted, by State or by End' '
	sticket simulate --trace "$CASES/20-running-jobs-in-trace/input.txt" >out &&
	says "still running when the log was taken: 1" out &&
	cut -d"|" -f1-9,11 "$CASES/20-running-jobs-in-trace/input.txt" >stateless &&
	sticket simulate --trace stateless --json >out.json &&
	json_is out.json ".jobs == 2 and .still_running == 1"
'

test_expect_success 'rows with no time of submission are skipped, in any format' '
	starts_are 0,100 --trace "$CASES/23-trace-blank-submit/input.txt" \
		--column submit=made --column start=placed --column end=gone &&
	json_is out.json ".skipped.no_submit_time == 1" &&
	sed "2s/2026-03-01T08:00:00/Unknown/" stateless >undated &&
	starts_are 0 --trace undated &&
	printf "%s -1 5 1 -1 -1 1 9 -1 1 1 1 -1 -1 -1 -1 -1\n" "1 -1" "2 7" >undated.swf &&
	starts_are 0 --trace undated.swf &&
	json_is out.json ".skipped.no_submit_time == 1" &&
	head -1 undated.swf >none.swf &&
	refused "no job has a time of submission" --trace none.swf
'

test_expect_success 'a time limit that the jobs belie has its unit asked for' '
	set -- --trace "$CASES/41-limit-in-minutes/input.csv" --cluster cpus=64 --order fifo &&
	refused "3 of 3 jobs .* --column limit=:min" "$@" &&
	starts_are 0,36000,108000 "$@" --column limit=:min &&
	json_is out.json ".mean_wait_secs == 47400 and .span_secs == 31.5 * 3600" &&
	starts_are 0,720,2160 "$@" --column limit=:s
'

test_expect_success 'so has a run time that start and end belie' '
	printf "%s\n" id,submit,start,end,run,cpus a,0,0,600,10,1 b,0,600,900,5,1 >minutes.csv &&
	refused "--column run=:min" --trace minutes.csv &&
	starts_are 0,600 --trace minutes.csv --column run=:min
'

test_expect_success 'preemption that the input does not spell out is named first' '
	sticket simulate "$CASES/31-scavenger/snap" --trace "$CASES/31-scavenger/trace" >out &&
	head -4 out >first &&
	says "does not follow: preemption, as the input does not say which QOS may preempt which" first &&
	says "fits this site poorly" out
'

test_expect_success 'once it is, the scavenger makes way' '
	printf "%s\n" "Name|Priority|Preempt" "normal|10|scavenger" "scavenger|0|" >qos &&
	starts_are 0,60 "$CASES/31-scavenger/snap" qos --trace "$CASES/31-scavenger/trace" &&
	json_is out.json ".starts[0].preempted and .starts[0].end_secs == 60"
'

test_expect_success 'nodes that hidden jobs hold are not free' '
	starts_are "2 * 86400" "$CASES/32-hidden-jobs/snap" &&
	json_is out.json "any(.not_followed[]; test(\"jobs that the input does not show\")) and
		any(.notes[]; test(\"cannot be seen\"))"
'

# Slurm expected them in 24, 30 and 24 hours.
test_expect_success 'no job starts on a drained node' '
	sticket simulate "$CASES/36-drained-node/snap" --json >out.json &&
	json_is out.json "[.starts[] | select(.id | IN(\"29\", \"30\", \"36\")).start_secs / 3600] |
		length == 3 and all(. > 23.9 and . < 30.1)" &&
	json_is out.json ".cluster.nodes == 8 and .skipped.too_wide == 1"
'

test_expect_success 'without the estimate of Slurm, why gets the same from the simulator' '
	sticket why 29 "$CASES/36-drained-node/snap" --json >slurm.json &&
	json_is slurm.json ".jobs[0].start_basis == \"slurm\"" &&
	cp -R "$CASES/36-drained-node/snap" unplanned && chmod -R u+w unplanned &&
	sed -i "/JobState=PENDING/s/ StartTime=[^ ]*/ StartTime=Unknown/" unplanned/* &&
	sticket why 29 unplanned --json >out.json &&
	json_is out.json ".jobs[0] | .start_basis == \"simulation\" and
		(.start | near($(jq .jobs[0].start slurm.json); 120))"
'

test_expect_success 'priority/basic goes by submission, until our plugin is asked for' '
	cd "$CASES/44-basic-ignores-weights" >/dev/null && set -- "$PWD/slurm.conf" --trace "$PWD/trace.txt" &&
	cd - >/dev/null &&
	starts_are 0,36000,72000 "$@" &&
	json_is out.json ".policies[0].order == \"fifo\" and any(.notes[]; test(\"priority/basic\"))" &&
	starts_are 0,72000,36000 "$@" --set PriorityType=priority/multifactor &&
	starts_are 0,72000,36000 "$@" --order priority &&
	sticket simulate "$@" --vs Algorithm=spread --seeds 1 --json >out.json &&
	json_is out.json "[.policies[].order] == [\"fifo\", \"priority\"]"
'

test_expect_success 'without PriorityType the order depends on the release' '
	set -- "$CASES/44-basic-ignores-weights/old.conf" --trace "$CASES/44-basic-ignores-weights/trace.txt" &&
	starts_are 0,36000,72000 "$@" &&
	json_is out.json "any(.notes[]; test(\"depends on the release\"))" &&
	starts_are 0,72000,36000 "$@" --set PriorityType=priority/multifactor
'

SETTINGS=$CASES/45-scheduler-settings-ignored

test_expect_success 'sched/builtin does not backfill' '
	starts_are 0,36000,39600 "$SETTINGS/builtin.conf" --trace "$SETTINGS/builtin.txt" &&
	starts_are 0,36000,1200 "$SETTINGS/builtin.conf" --trace "$SETTINGS/builtin.txt" --backfill easy
'

test_expect_success 'under CR_CPU and CR_Core memory is not consumed' '
	starts_are 0,0,0,0 "$SETTINGS/cpu-only.conf" --trace "$SETTINGS/cpu-only.txt" &&
	sed s/CR_CPU/CR_CORE,CR_ONE_TASK_PER_CORE/ "$SETTINGS/cpu-only.conf" >core.conf &&
	starts_are 0,0,0,0 core.conf --trace "$SETTINGS/cpu-only.txt" &&
	sed s/CR_CPU/CR_CPU_Memory/ "$SETTINGS/cpu-only.conf" >memory.conf &&
	starts_are 0,0,36000,36000 memory.conf --trace "$SETTINGS/cpu-only.txt"
'

test_expect_success 'select/linear and exclusive partitions give whole nodes' '
	starts_are 0,0,36000,36000 "$SETTINGS/linear.conf" "$SETTINGS/linear.txt" &&
	sed s/linear/cons_tres/ "$SETTINGS/linear.conf" >shared.conf &&
	starts_are 0,0,0,0 shared.conf "$SETTINGS/linear.txt" &&
	sed "s/Default=YES/& OverSubscribe=EXCLUSIVE/" shared.conf >exclusive.conf &&
	starts_are 0,0,36000,36000 exclusive.conf "$SETTINGS/linear.txt"
'

test_expect_success 'the policy that is shown is the one that runs' '
	sticket simulate "$CASES/47-policy-line-omits-tres/slurm.conf" --generate 50 --seeds 1 \
		--set JobSize=gpu --set Formula=ngpus >out &&
	says "PriorityWeightTRES=CPU=500,GRES/gpu=50000" out &&
	says JobSize=gpu out && says Formula=ngpus out
'

test_done
