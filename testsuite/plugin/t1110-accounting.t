#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='the plugin charges, decays and resets usage, exactly once'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
qos double UsageFactor=2
account physics
user ann Account=physics QOS=normal,double
user bob Account=physics RawUsage=1000000
END

base=0

usage_of() { share_field physics "$1" RawUsage; }

# The seconds that a job has run, by the controller's clock.
run_secs() {
	local end=$((EPOCHSECONDS + wall_ahead))
	job_is "$1" RUNNING || end=$(date -d "$(job_field "$1" %e)" +%s)
	echo $((end - $(date -d "$(job_field "$1" %S)" +%s)))
}

# charged_once ID CPUS: ann's usage is $base and this job's, up to the last pass.
charged_once() {
	is_near "$(usage_of ann)" $((base + $2 * $(run_secs "$1"))) $(($2 * 5))
}

test_expect_success 'a job really runs, and is charged to the second' '
	plugin_up --tree tree --set PriorityDecayHalfLife=0 \
		--set PriorityUsageResetPeriod=NONE &&
	a=$(submit ann -c4 -t10 --wrap="sleep 2") &&
	wait_for job_is $a COMPLETED &&
	base=$((4 * $(run_secs $a))) &&
	test $base -ge 8 &&
	is "$(usage_of ann)" $base &&
	is "$(share_field physics "" RawUsage)" $((1000000 + base)) &&
	is "$(tres_field physics ann TRESRunMins cpu)" 0
'

test_expect_success 'a pass charges a running job and gives back run-minutes' '
	a=$(submit ann -c2 --gres=gpu:1 -t100 --qos=double) &&
	wait_for job_is $a RUNNING &&
	is "$(tres_field physics ann TRESRunMins cpu)" 400 &&
	let_pass 600 &&
	charged_once $a 4 &&
	is "$(tres_field physics ann GrpTRESRaw gres/gpu)" 20 &&
	is_near "$(tres_field physics ann TRESRunMins cpu)" 359 1
'

test_expect_success 'reconfiguring and restarting change neither' '
	reconfigure &&
	charged_once $a 4 &&
	is_near "$(tres_field physics ann TRESRunMins cpu)" 359 2 &&
	after_pass daemon restart slurmctld &&
	charged_once $a 4 &&
	is_near "$(tres_field physics ann TRESRunMins cpu)" 358 3
'

test_expect_success 'kill -9 loses nothing and doubles nothing' '
	let_pass 120 &&
	daemon kill slurmctld &&
	set_clock $((wall_ahead + 100)) $((steady_ahead + 100)) &&
	after_pass daemon start slurmctld &&
	is "$(log_count "usage is restored")" 1 &&
	charged_once $a 4 &&
	is "$(usage_of bob)" 1000000
'

test_expect_success 'a clock that goes back and returns charges nothing twice' '
	jump_clock -100 && jump_clock 100 &&
	is "$(log_count "the clock jumped")" 2 &&
	charged_once $a 4
'

test_expect_success 'the end of the job frees all its run-minutes' '
	drain_queue &&
	is "$(usage_of ann)" $((base + 4 * $(run_secs $a))) &&
	is "$(tres_field physics ann TRESRunMins cpu)" 0
'

test_expect_success 'usage halves in a half-life' '
	conf_set PriorityDecayHalfLife=1-0 && reconfigure &&
	let_pass 86400 &&
	is_near "$(usage_of bob)" 500000 200
'

test_expect_success 'a clock 70 days ahead neither decays nor resets it' '
	conf_set PriorityUsageResetPeriod=MONTHLY && reconfigure &&
	jump_clock $((70 * 86400)) && let_pass 60 && jump_clock $((-70 * 86400)) &&
	is_near "$(usage_of bob)" 499700 400
'

test_expect_success 'an absurd time stamp does not wipe it' '
	daemon stop slurmctld &&
	rm "$CLUSTER/state/priority_ticket_state" &&
	printf "\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\1" \
		>"$CLUSTER/state/priority_last_decay_ran" &&
	after_pass daemon start slurmctld &&
	is "$(log_count "absurd time")" 1 &&
	is_near "$(usage_of bob)" 499700 500
'

test_expect_success 'a reset period clears it' '
	conf_set PriorityDecayHalfLife=0 PriorityUsageResetPeriod=DAILY &&
	reconfigure &&
	let_pass $((25 * 3600)) &&
	is "$(usage_of bob)" 0
'

test_done
