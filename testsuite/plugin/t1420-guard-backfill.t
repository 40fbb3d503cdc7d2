#!/bin/bash
# shellcheck disable=SC2016,SC2034,SC2154 # sharness evaluates the tests
test_description='a lift holds while backfill writes old priorities back'
# shellcheck source=testsuite/plugin/guard.sh
. "$(dirname "$0")/guard.sh"

# Backfill lets go of the locks for 2 s before each job, and then gives it the
# priority that it had when the cycle began.
SLOW=bf_continue,bf_interval=1,bf_max_time=600,bf_yield_interval=1,bf_yield_sleep=2000000

has_logged() { test "$(log_count "$1")" -gt "$2"; }

# after_logging PATTERN COMMAND...: run it, and wait for one more such line.
after_logging() {
	local before
	before=$(log_count "$1") && "${@:2}" && wait_for has_logged "$1" "$before"
}

# The change of a held job makes sure that another cycle comes.
cycle_begins() {
	after_logging "backfill.*: beginning" scontrol update job "$held" comment=$RANDOM
}

test_expect_success 'a lift that moves in mid-cycle is written again when it is undone' '
	guard_up --set SchedulerParameters=batch_sched_delay=0,$SLOW \
		--set SlurmctldDebug=verbose --set DebugFlags=Priority,Backfill &&
	fill_nodes && held=$(submit_mine small --hold) &&
	first=$(wide a) && second=$(wide b) && third=$(wide c) &&
	starve && lift_goes_to $first:main &&
	cycle_begins &&
	after_logging "test for JobId=$second Prio=200 " scancel $first &&
	WAIT_SECS=10 wait_for lifted_are $second:main &&
	after_logging "test for JobId=$second Prio=$LIFT " true &&
	lifted_are $second:main
'

test_expect_success 'a priority set by hand in mid-cycle does not come back as a lift' '
	cycle_begins &&
	after_logging "test for JobId=$second " scontrol update job $second priority=77 &&
	WAIT_SECS=10 wait_for real_priority_is $second 77 &&
	lift_goes_to $third:main
'

test_expect_success 'a job that has lost the lift in mid-cycle does not get it back' '
	cycle_begins && cycle_begins &&
	after_logging "test for JobId=$third Prio=$LIFT " \
		scontrol update job $third numnodes=1 numtasks=1 numcpus=2 &&
	WAIT_SECS=10 wait_for real_priority_is $third 600
'

test_done
