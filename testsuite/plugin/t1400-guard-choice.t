#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='a starved job that can run gets the lift, and keeps it until it starts'
# shellcheck source=testsuite/plugin/guard.sh
. "$(dirname "$0")/guard.sh"

reason_has() { job_field "$1" %r | grep -q "$2"; }

node_state() { scontrol update NodeName="$1" State="$2" Reason=test; }

test_expect_success 'a job of exactly StarveWidth is lifted, and no older narrow one' '
	guard_up --set Licenses=solver:1 \
		--set "PartitionName=brief Nodes=ALL MaxTime=10" &&
	fill_nodes -L solver &&
	queue a --array=1-50 -c1 && queue a -N3 -c1 &&
	half=$(queue b -N2 -c2) &&
	starve && lift_goes_to $half:main && sticket_agrees
'

test_expect_success 'a job that needs a drained node passes the lift on' '
	fill_nodes -L solver &&
	old=$(wide a -w n4) && young=$(wide b) &&
	starve && lift_goes_to $old:main &&
	node_state n4 DRAIN && lift_goes_to $young:main &&
	real_priority_is $old 200
'

test_expect_success 'the new holder keeps it against the older job, and through an update' '
	node_state n4 RESUME && starve && let_backfill_work &&
	lifted_are $young:main &&
	scontrol update job $young comment=changed && lifted_are $young:main &&
	sticket_agrees
'

test_expect_success 'and through a restart' '
	after_pass daemon restart slurmctld && let_backfill_work &&
	lifted_are $young:main
'

test_expect_success 'a job gets the lift when its node is back, whatever its reason says' '
	node_state n4 DRAIN && scancel $young && lift_goes_to &&
	wait_for reason_has $old ReqNodeNotAvail &&
	queue small -c2 && let_backfill_work &&
	node_state n4 RESUME && lift_goes_to $old:main &&
	reason_has $old ReqNodeNotAvail
'

test_expect_success 'too few nodes, or none with a feature or a GPU, pass it on too' '
	fill_nodes -L solver &&
	queue a -N4 -c2 && queue a -w n4 -N3 -c2 && queue a -c2 --gpus=1 &&
	queue a -N1 -c2 --mem=1000 -C fast &&
	last=$(wide b) &&
	node_state n4 DRAIN && starve && lift_goes_to $last:main &&
	node_state n4 RESUME
'

test_expect_success 'so does a node that is reserved for weeks' '
	fill_nodes -L solver &&
	whole=$(queue a -N4 -c2) && last=$(wide b) &&
	starve && lift_goes_to $whole:main &&
	scontrol create reservation=kept nodes=n1 accounts=small flags=ignore_jobs \
		starttime="$(date -d @"$(now)" +%FT%T)" duration=30-0 &&
	lift_goes_to $last:main &&
	scontrol delete reservation=kept
'

test_expect_success 'a job that lacks a licence, or is over a limit, is passed over' '
	fill_nodes -L solver &&
	sacctmgr -i modify account c set GrpTRES=cpu=4 &&
	wide a -L solver && wide c && queue c -N4 --exclusive && last=$(wide b) &&
	let_backfill_work && starve && lift_goes_to $last:main && sticket_agrees
'

test_expect_success 'a job is lifted in those of its partitions where it can run' '
	fill_nodes &&
	both=$(wide a -p main,brief) &&
	wait_for reason_has $both PartitionTimeLimit &&
	starve && lift_goes_to $both:main && sticket_agrees &&
	scontrol update job $both timelimit=5 && let_pass 60 &&
	lift_goes_to $both:main $both:brief
'

test_expect_success 'but not in one that has shut its account out' '
	scontrol update PartitionName=brief AllowAccounts=small &&
	lift_goes_to $both:main
'

test_expect_success 'a throttled array is lifted once no task runs' '
	drain_queue &&
	array=$(submit_mine a -t60 -N2 -c2 --array=1-3%1) &&
	wait_for job_is ${array}_1 RUNNING &&
	wait_for reason_has $array JobArrayTaskLimit &&
	starve && lifted_are &&
	filler=$(submit_mine small -N4 -c2 -t600 --priority=9999) &&
	scancel ${array}_1 && wait_for has_launched $filler &&
	wait_for is_eligible $array && starve &&
	wait_for real_priority_is ${array}_2 $LIFT
'

test_expect_success 'in a stream of narrow jobs the lifted one starts' '
	drain_queue &&
	for i in 1 2 3 4; do narrow[i]=$(run_job small -c2 -t60) || return; done &&
	job=$(wide b) && queue small -c2 --array=1-20 &&
	starve && lift_goes_to $job:main &&
	for i in 1 2 3; do end_job ${narrow[i]} && let_backfill_work || return; done &&
	wait_for job_is $job RUNNING &&
	wait_for real_priority_is $job 200
'

test_done
