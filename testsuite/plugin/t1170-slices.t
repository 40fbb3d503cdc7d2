#!/bin/bash
# shellcheck disable=SC2016,SC2034,SC2154 # sharness evaluates the tests
test_description='running jobs are charged in slices, while others start and end'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

JOBS=600

SUBMITTER=$TOP_BUILDDIR/testsuite/bench/pass-submit

test -x "$SUBMITTER" || skip_script "libslurm was not found"

# Three quarters of a second is a fraction, which must not add up.
cat >tree <<END
modify qos normal set UsageFactor=0.75
account physics
user $ME Account=physics
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
NodeName=node1 Sockets=8 CoresPerSocket=128 RealMemory=64000
PartitionName=run Nodes=ALL Default=YES
END

# allocate COUNT: jobs of one CPU each.
allocate() { in_cluster "$SUBMITTER" allocate 0 "$1" <<<"$(id -u) physics" >/dev/null; }

all_run() { is "$(squeue --noheader --states=RUNNING | wc -l)" $JOBS; }

# A second passes. One job of the first slice and one of the last make way.
replace_jobs() {
	round=$((round + 1))
	advance 1 && scancel $round $((JOBS - round)) && allocate 2 && wait_for all_run
}

# The CPU-minutes that the running jobs have left, by their own times.
minutes_left() {
	SLURM_TIME_FORMAT=%s squeue --noheader --states=RUNNING --format=%e |
		awk -v now="$(now)" '{ left += $1 - now } END { printf "%.0f\n", left * 0.75 / 60 }'
}

# The same number of CPUs has been in use throughout.
is_charged_once() {
	is_near "$(booked physics UsageRaw)" $((JOBS * 3 * ($(now) - began) / 4)) 0.01 &&
		is_near "$(booked physics GrpTRESRunMins cpu)" "$(minutes_left)" $((JOBS / 60)) &&
		is_near "$(booked qos:normal GrpTRESRunMins cpu)" "$(minutes_left)" $((JOBS / 60))
}

recounts() { log_count "run-minutes of all jobs again"; }

test_expect_success 'more jobs run than one hold charges' '
	stop_clock &&
	MORE_SHIMS=$SHIMS/gate-shim.so plugin_up --tree tree --conf slurm.conf \
		--controller-env "GATE_SHIM=$PWD/gate" &&
	let_pass 60 && began=$(now) && allocate $JOBS && wait_for all_run &&
	for i in 1 2 3 4; do let_pass 61 || return; done && is_charged_once
'

test_expect_success 'starts and ends between the slices are charged once' '
	at_each_step replace_jobs && let_pass 61 && is_charged_once
'

test_expect_success 'so they are across a reconfiguration' '
	reconfigure && let_pass 61 && is_charged_once
'

test_expect_success 'none of that needed all jobs in one hold' 'is "$(recounts)" 0'

test_expect_success 'a new UsageFactor does, once' '
	sacctmgr -i modify qos normal set UsageFactor=1.5 && let_pass 61 && let_pass 61 &&
	is_near "$(booked physics GrpTRESRunMins cpu)" $((2 * $(minutes_left))) $((JOBS / 60)) &&
	is "$(recounts)" 1
'

test_done
