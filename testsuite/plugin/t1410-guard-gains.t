#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='nobody else gains by a lift'
# shellcheck source=testsuite/plugin/guard.sh
. "$(dirname "$0")/guard.sh"

printf '%s\n' 'qos contested PreemptMode=within,requeue' 'qos spare' >tree
USER_QOS=QOS=normal,contested,spare

! slurm_is_since 24.11 || test_set_prereq SEVERAL_QOS

nice_is() { is "$(job_field "$1" %y)" "$2"; }

running_are() { is "$(squeue --noheader --array --states=R --format=%i | sort | xargs)" "$*"; }

test_expect_success 'one task of an array is lifted, and only it starts by that' '
	guard_up --set PreemptType=preempt/qos --set PreemptMode=REQUEUE &&
	fill_nodes &&
	array=$(queue a -N2 -c2 --array=1-9) && narrow=$(queue small -c2 --array=1-9) &&
	starve && wait_for real_priority_is ${array}_1 $LIFT &&
	real_priority_is ${array}_2 300 && sticket_agrees &&
	scancel $filler &&
	wait_for running_are ${array}_1 ${narrow}_1 ${narrow}_2 &&
	let_pass 60 && lifted_are
'

test_expect_success 'a task that gets the lift back is not split off again' '
	fill_nodes && array=$(queue a -N4 -c2 --array=1-9) &&
	starve && wait_for real_priority_is ${array}_1 $LIFT &&
	scontrol update NodeName=n1 State=DRAIN Reason=test && lift_goes_to &&
	let_pass 60 && scontrol update NodeName=n1 State=RESUME &&
	wait_for real_priority_is ${array}_1 $LIFT &&
	is "$(scontrol --oneliner show job $array | wc -l)" 2
'

test_expect_success 'scontrol top gives no other job any of the lift' '
	fill_nodes && job=$(wide a --nice=3) &&
	second=$(queue a -c2 --nice=7) && third=$(queue a -c1) && fixed=$(queue a -c1) &&
	scontrol update job $fixed priority=50 &&
	starve && lift_goes_to $job:main &&
	for raised in $second $fixed; do
		scontrol top $raised && wait_for nice_is $job 3 &&
		lift_goes_to $job:main &&
		nice_is $second 7 && nice_is $third 0 &&
		real_priority_is $second 593 && real_priority_is $third 1200 &&
		real_priority_is $fixed 50 || return
	done
'

test_expect_success 'nor does an update or a cancellation right after it make that last' '
	in_cluster sh -c "scontrol top $second && scontrol update job $second comment=x &&
		scontrol update job $job comment=x && scancel $job" &&
	wait_for nice_is $third 0 && nice_is $second 7 &&
	let_pass 60 && lifted_are
'

test_expect_success 'the holder may still be given another nice' '
	job=$(wide a) && starve && lift_goes_to $job:main &&
	scontrol update job $job nice=11 && let_backfill_work && let_pass 60 &&
	nice_is $job 11 && lifted_are $job:main
'

test_expect_success 'a job that shrinks loses the lift' '
	scontrol update job $job numnodes=1 numtasks=1 numcpus=2 && lifted_are
'

test_expect_success SEVERAL_QOS 'a job with several QOS is lifted in all, and starts' '
	fill_nodes && job=$(wide b --qos=normal,spare) && queue small -c2 --array=1-9 &&
	starve && lift_goes_to $job:main && let_backfill_work &&
	is "$(sprio_field $job %Y | xargs)" "$LIFT $LIFT" &&
	real_priority_is $job $LIFT &&
	scancel $filler && wait_for job_is $job RUNNING
'

# It is the job that was started, not a new run of it.
runs_on() { job_is "$1" RUNNING && scontrol show job "$1" | grep -q " Restarts=0 "; }

test_expect_success 'under PreemptMode=WITHIN a lifted job is not preempted back' '
	drain_queue &&
	for i in 1 2 3 4; do run_job small -c2 -t600 --qos=contested || return; done &&
	job=$(wide c --qos=contested -t600) && queue small -c2 --qos=contested --array=1-4 &&
	starve && wait_for has_launched $job &&
	let_pass 200 && let_backfill_work && runs_on $job &&
	real_priority_is $job $LIFT
'

test_expect_success 'not after an update or a restart either' '
	scontrol update job $job comment=changed &&
	after_pass daemon restart slurmctld && let_pass 60 && let_backfill_work &&
	runs_on $job && real_priority_is $job $LIFT
'

test_expect_success 'a requeued job does not take the lift along' '
	scontrol requeue $job && wait_for job_is $job PENDING &&
	wait_for real_priority_is $job 200
'

# restart_with TICKET_CONF_LINE...
restart_with() {
	daemon stop slurmctld && printf '%s\n' "$@" >"$CLUSTER/etc/ticket.conf" &&
		after_pass daemon start slurmctld
}

test_expect_success 'under INCR_ONLY a lift does not outlive the guard' '
	conf_set PriorityFlags=INCR_ONLY && reconfigure &&
	fill_nodes && job=$(wide a) && starve && lift_goes_to $job:main &&
	restart_with "${POLICY[0]}" && real_priority_is $job 200
'

test_expect_success 'nor does one that had to top a priority set by hand' '
	reconfigure "${POLICY[@]}" && lift_goes_to $job:main &&
	queue small --priority=3000000000 && let_pass 60 &&
	wait_for real_priority_is $job 3000000001 &&
	restart_with "${POLICY[0]}" && real_priority_is $job 200
'

test_done
