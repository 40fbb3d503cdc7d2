#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='the age of jobs that are submitted just before a pass'

# slurmctld gives a job its AccrueTime only when the scheduler first sees it, which
# under a stream of submissions is up to batch_sched_delay later, and then dates
# it back. A pass in between leaves an age of 0 that the listings do not explain,
# under priority/multifactor too.

# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<END
account physics
user $ME Account=physics
user ann Account=physics RawUsage=1000
user bob Account=physics RawUsage=3000
END

# A second of age is 10 points. Passes are 60 minutes apart, the scheduler's runs 90.
cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityCalcPeriod=60
PriorityMaxAge=1-0
PriorityWeightAge=864000
SchedulerParameters=batch_sched_delay=100000,sched_interval=5400,bf_interval=-1
END

age_is() { is "$(sprio_field "$1" %A)" "$2"; }

has_aged() { test "$(sprio_field "$1" %A)" -ge "$2"; }

replay_matches() { in_cluster "$STICKET" replay --json >out && json_is out '.verdict == "match"'; }

# Leaves $late, which was submitted two minutes before a pass and first seen after it.
miss_a_pass() {
	local early
	early=$(submit ann -t10) &&
		let_pass 5400 && wait_for is_ageing "$early" && advance 3480 &&
		late=$(submit bob -t10) && let_pass 120 && has_aged "$early" 90000 &&
		! is_ageing "$late" && advance 1800 && wait_for is_ageing "$late" &&
		age_is "$late" 0
}

stream() {
	local count=0
	until test -e stop; do
		submit ann -t10 && submit bob -t10 && sleep 0.3 &&
			sacctmgr -i modify user bob set Fairshare=$((++count % 2 + 1)) || return
	done >/dev/null
}

test_expect_success 'a job that the scheduler has not seen by a pass has no age' '
	plugin_up --tree tree --conf slurm.conf --no-slurmd && miss_a_pass
'

test_expect_success 'replay knows that' replay_matches

test_expect_success 'the next ranking pass gives it the age that it had at the full one' '
	sacctmgr -i modify user bob set Fairshare=2 && wait_for has_aged $late 1200 &&
	is "$(passes full)" 3 && wait_for sticket_agrees
'

# Every ranking pass would open that gap, if it took ages at its own time.
test_expect_success 'under a stream of submissions, ranking passes age no new job' '
	conf_set SchedulerParameters=batch_sched_delay=3 PriorityCalcPeriod=1440 && reconfigure &&
	newest=$(submit ann -t10) && before=$(passes ranking) &&
	{ stream & } && test_when_finished ": >stop; wait $!" &&
	wait_for has_passed ranking $((before + 5)) && wait_for is_ageing $newest &&
	wait_for has_passed ranking "$(passes ranking)" &&
	is "$(sprio --noheader --format="%i %A" | awk "\$1 >= $newest { print \$2 }" | sort -u)" 0
'

test_done
