#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='job ids wrap and are given out again, under the sanitizers'
SANITIZED_PLUGIN_ONLY=t
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

# Ids 1000 to 1007, for seven jobs at most.
# A job has 1000 points and one for each second, less its nice.
cat >slurm.conf <<'END'
FirstJobId=1000
MaxJobId=1008
MaxJobCount=8
PriorityMaxAge=1-0
PriorityWeightAge=86400
PriorityWeightFairshare=0
PriorityWeightPartition=1000
PartitionName=main Nodes=ALL Default=YES
PartitionName=down Nodes=ALL State=DOWN
END

declare -A born nice

# queue ID NICE: the next job must get that id.
queue() {
	is "$(submit_mine brief -p down --nice="$2")" "$1" && wait_for is_ageing "$1" &&
		born[$1]=$(now) nice[$1]=$2
}

is_purged() { ! scontrol show job "$1" >/dev/null 2>&1; }

# slurmctld looks for old jobs once a minute.
purge() {
	local id
	scancel "$@" || return
	for id; do
		unset "born[$id]"
		wait_for is_purged_later "$id" || return
	done
}

is_purged_later() { is_purged "$1" || { let_pass 61 && false; }; }

all_are_right() {
	local id
	for id in "${!born[@]}"; do
		is_near "$(job_field "$id" %Q)" $((1000 + $(now) - born[$id] - nice[$id])) 1 &&
			is "$(sprio_field "$id" %S)" 0 || return
	done
	books_are_right
}

passes_are_right() { let_pass 60 && all_are_right && let_pass 60 && all_are_right; }

test_expect_success 'the last ids are given out' '
	faults_up --conf slurm.conf --set MinJobAge=2 &&
	for id in 1 2 3 4 5 6; do queue 100$id $id || return; done &&
	passes_are_right && purge 1001 1002 1003 1005 &&
	queue 1007 7 && passes_are_right
'

test_expect_success 'new jobs below and among the old ones are scored' '
	queue 1001 11 && passes_are_right &&
	queue 1002 12 && passes_are_right
'

test_expect_success 'one that runs is charged once' '
	is "$(run_job brief -c1)" 1003 && passes_are_right &&
	is_near "$(booked brief UsageRaw)" 120 0.5
'

test_expect_success 'the highest id goes, and comes back' '
	purge 1004 1007 && queue 1004 14 && queue 1005 15 && purge 1001 &&
	queue 1007 17 && passes_are_right
'

test_expect_success 'the sanitizers have nothing to say of the plugin' '
	daemon stop slurmctld && sanitizers_are_content
'

test_done
