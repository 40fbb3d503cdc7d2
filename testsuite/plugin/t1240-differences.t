#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='where the books differ from priority/multifactor, they do as the manual says'
# shellcheck source=testsuite/plugin/twins.sh
. "$(dirname "$0")/twins.sh"

cat >tree <<END
qos double UsageFactor=2
account resized
account extended
account suspended
account unlimited
account crashed
user $ME Account=resized
user $ME Account=extended QOS=normal,double
user $ME Account=suspended
user $ME Account=unlimited
user $ME Account=crashed
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
NodeName=node[1-2] CPUs=16 RealMemory=64000
END

# differ OURS STOCK OWNER KEY [TRES]
differ() { is "$(booked "${@:3}")" "$1" && is "$(stock booked "${@:3}")" "$2"; }

test_expect_success 'two clusters start' '
	twins_up --tree tree --conf slurm.conf
'

# 8 CPUs for 630 s, then 4 for 570 s.
test_expect_success 'a job that shrinks is charged once for each second' '
	job=$(same run_job resized -N2 -n2 -c4 -t100) &&
	tick 600 && advance 30 &&
	both scontrol update job $job NumNodes=1 &&
	same books &&
	tick 570 &&
	differ 7320 7440 resized UsageRaw &&
	differ 320 360 resized GrpTRESRunMins cpu &&
	both end_job $job &&
	differ 0 40 resized GrpTRESRunMins cpu
'

test_expect_success 'a new time limit counts with the UsageFactor' '
	job=$(same run_job extended -t100 --qos=double) &&
	both scontrol update job $job TimeLimit=200 &&
	tick 600 &&
	if slurm_is_since 24.11; then theirs=380; else theirs=280; fi &&
	differ 380 $theirs extended GrpTRESRunMins cpu &&
	both end_job $job
'

test_expect_success 'a restart does not give a suspended job its run-minutes back' '
	job=$(same run_job suspended -t100) &&
	tick 600 &&
	both scontrol suspend $job &&
	set_both &&
	differ 89 99 suspended GrpTRESRunMins cpu &&
	both end_job $job
'

test_expect_success 'without limits, TRES and the last interval are charged too' '
	set_both AccountingStorageEnforce=associations &&
	job=$(same run_job unlimited -c2 -t100) &&
	tick 600 && advance 30 && both end_job $job &&
	tick 60 && tick 60 &&
	differ 1260 1200 unlimited UsageRaw &&
	differ 21 0 unlimited GrpTRESMins cpu &&
	differ 0 0 unlimited GrpTRESRunMins cpu
'

jobs_are_saved() { test "$CLUSTER/state/job_state" -nt started; }

test_expect_success 'a crash loses nothing' '
	set_both &&
	job=$(same run_job crashed -t100) &&
	touch started && both submit_mine crashed --hold &&
	tick 120 && both wait_for jobs_are_saved && both daemon kill slurmctld &&
	after_pass both daemon start slurmctld && pass_after 60 &&
	differ 180 60 crashed UsageRaw &&
	both end_job $job
'

test_expect_success 'a reset period that is turned on waits for its boundary' '
	tick $((2 * 86400)) &&
	set_both PriorityUsageResetPeriod=DAILY &&
	differ 1260 0 unlimited UsageRaw
'

test_done
