#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='crashes, outages and a change of plugin lose no usage'
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

test_expect_success 'kill -9: running and finished jobs are charged once' '
	faults_up --set "PartitionName=main Nodes=ALL Default=YES" \
		--set "PartitionName=down Nodes=ALL State=DOWN" &&
	early=$(run_job brief -c3) && late=$(run_job brief -c5 --qos=double) &&
	let_pass 100 && advance 10 && end_job $early &&
	let_pass 90 && advance 20 && end_job $late && save_jobs &&
	down_while kill advance 40 &&
	books_are_right &&
	is_near "$(booked brief UsageRaw)" $((3 * 110 + 10 * 220)) 0.5 &&
	is_near "$(booked qos:double UsageRaw)" 2200 0.5
'

test_expect_success 'a second crash does not charge them again' '
	down_while kill advance 7 && let_pass 60 &&
	books_are_right &&
	is_near "$(booked brief UsageRaw)" 2530 0.5 &&
	is_near "$(booked science UsageRaw)" $((2530 + 2 * $(secs_passed))) 0.5
'

test_expect_success 'nor does one after slurmctld has saved usage by itself' '
	touch before && let_pass 400 &&
	wait_for test "$STATE/assoc_usage" -nt before &&
	let_pass 60 && down_while kill advance 7 &&
	books_are_right
'

test_expect_success 'a job requeued just before a crash loses only the time since the pass' '
	register_nodes && let_pass 60 && job=$(run_job brief -t100) &&
	let_pass 100 && advance 20 &&
	scontrol requeuehold $job && wait_for job_is $job PENDING && save_jobs &&
	down_while kill true &&
	is_near "$(booked brief UsageRaw)" $((2530 + 110)) 10.5 &&
	is "$(booked brief GrpTRESRunMins cpu)" 0
'

test_expect_success 'while slurmdbd is down, passes go on' '
	down_while stop true && register_nodes && let_pass 60 &&
	sacctmgr -i add account late && sacctmgr -i add user $ME Account=late &&
	job=$(wait_for run_job late -c4) &&
	daemon stop slurmdbd &&
	let_pass 100 && end_job $job && save_jobs && let_pass 60 &&
	books_are_right &&
	is_near "$(booked late UsageRaw)" 400 0.5
'

test_expect_success 'a crash then keeps all usage, that of the newest account too' '
	down_while kill advance 30 &&
	books_are_right &&
	is_near "$(booked late UsageRaw)" 400 0.5
'

test_expect_success 'and so does the return of slurmdbd' '
	slurmdbd_returns &&
	let_pass 60 && books_are_right &&
	down_while kill advance 30 && books_are_right &&
	is_near "$(booked late UsageRaw)" 400 0.5
'

has_saved() { ! cmp -s state.before "$STATE/priority_ticket_state"; }

# saves COMMAND...: usage is saved after it, with no period passing.
saves() {
	cp "$STATE/priority_ticket_state" state.before && "$@" && advance 5 &&
		wait_for has_saved
}

test_expect_success 'a crash just after RawUsage=0 does not undo it' '
	let_pass 60 &&
	saves sacctmgr -i modify account late set RawUsage=0 &&
	down_while kill true && books_are_right &&
	is "$(booked late UsageRaw)" 0 &&
	saves sacctmgr -i modify qos double set RawUsage=0 &&
	down_while kill true && books_are_right &&
	is "$(booked qos:double UsageRaw)" 0
'

queue() { squeue --noheader --format='%i %T %Q' --sort=i; }

switch_to_multifactor() {
	daemon stop slurmctld && conf_set PriorityType=priority/multifactor &&
		advance 60 && daemon start slurmctld && wait_for is_up_to_date
}

test_expect_success 'a switch to multifactor keeps usage and queue' '
	reconfigure Algorithm=fair_tree &&
	submit bob -p down && submit_mine brief -p down &&
	queue >queue.before &&
	switch_to_multifactor &&
	books_are_right &&
	queue >queue.after && test_cmp queue.before queue.after
'

test_expect_success 'and so does the switch back' '
	advance 200 && wait_for is_up_to_date && advance 20 &&
	conf_set PriorityType=priority/ticket &&
	down_while stop advance 30 &&
	books_are_right &&
	queue >queue.after && test_cmp queue.before queue.after
'

test_expect_success 'our old stamp is not taken for a damaged one of multifactor' '
	switch_to_multifactor &&
	advance 200 && wait_for is_up_to_date &&
	conf_set PriorityType=priority/ticket &&
	down_while stop truncate -s 0 "$STATE/priority_last_decay_ran" &&
	books_are_right
'

test_done
