#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='a queue long enough for several slices, under the sanitizers'
SANITIZED_PLUGIN_ONLY=t
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

JOBS=4400

SUBMITTER=$TOP_BUILDDIR/testsuite/bench/pass-submit

test -x "$SUBMITTER" || skip_script "libslurm was not found"

cat >tree <<END
qos high Priority=10
account physics
account biology
user $ME Account=physics QOS=normal,high RawUsage=3000
user $ME Account=biology QOS=normal,high RawUsage=1000
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityMaxAge=1-0
PriorityWeightAge=100000
PriorityWeightFairshare=5000
PriorityWeightJobSize=700
PriorityWeightPartition=1000
PriorityWeightQOS=50
PriorityWeightTRES=cpu=160
MinJobAge=2
SchedulerParameters=defer,bf_interval=-1
NodeName=node1 CPUs=64 RealMemory=64000 Gres=gpu:4
PartitionName=cpu Nodes=ALL State=DOWN PriorityJobFactor=1
PartitionName=gpu Nodes=ALL State=DOWN PriorityJobFactor=4
PartitionName=long Nodes=ALL State=DOWN PriorityJobFactor=2
END

# queue_jobs FIRST COUNT
queue_jobs() {
	printf '%s\n' "$(id -u) physics" "$(id -u) biology" |
		in_cluster "$SUBMITTER" queue "$1" "$2" >/dev/null
}

# last_pass KEY: from its line in the log.
last_pass() {
	sed -n "s/.* full pass:.* $1=\([0-9]*\).*/\1/p" "$CLUSTER/log/slurmctld.log" | tail -n 1
}

all_age() {
	scontrol --oneliner show job >listed || return
	! grep -v " Priority=0 " listed | grep -q "=PENDING.* AccrueTime=Unknown" ||
		{ advance 2 && false; }
}

# A priority that does not follow from the job's columns would show in SITE.
sites() { sprio --noheader --format=%S | tr -d ' ' | sort -u; }

is_purged() { ! scontrol show job "$1" >/dev/null 2>&1 || { advance 31 && sleep 1 && false; }; }

# Every job has one of the priorities that sticket computes for it.
queue_is_right() {
	sticket_agrees &&
		squeue --noheader --format='%i %Q' |
		awk 'NR == FNR { shown[$1, $3]; next }
			$2 && !(($1, $2) in shown) { print; wrong = 1 }
			END { exit wrong }' computed -
}

# Jobs all over the queue, in one and in three partitions.
disturb() {
	local first=$((10 * ++round))
	scontrol hold "$(seq -s, $((first + 1)) 400 $JOBS)" &&
		scontrol update JobId="$(seq -s, $((first + 201)) 400 $JOBS)" Nice=$round &&
		scontrol update JobId="$(seq -s, $((first + 2)) 400 $JOBS)" Partition=cpu,long &&
		scancel $((first + 3)) $((first + 2003)) &&
		queue_jobs 0 2
}

test_expect_success 'a pass changes every priority' '
	MORE_SHIMS=$SHIMS/gate-shim.so plugin_up --no-slurmd --tree tree --conf slurm.conf \
		--controller-env "GATE_SHIM=$PWD/gate" &&
	queue_jobs 0 $JOBS && wait_for all_age &&
	let_pass 70 && let_pass 70 &&
	is "$(last_pass changed)" $JOBS &&
	test "$(last_pass reused)" -gt $((JOBS * 9 / 10)) &&
	queue_is_right
'

# One letter for each account: whether its jobs have their old priorities, new
# ones, or some of each.
note_progress() {
	is "$(sites)" 0 && squeue --noheader --format='%i %a %Q' | awk '
		NR == FNR { was[$1] = $2; next }
		{ seen[$2, was[$1] == $3 ? "o" : "n"] }
		END {
			for (i = split("biology physics", accounts); i; i--) {
				old = (accounts[i], "o") in seen
				printf "%s", old && (accounts[i], "n") in seen ? "?" : old ? "o" : "n"
			}
			print ""
		}' earlier - >>progress
}

# watch_pass: print the stages that one pass goes through.
watch_pass() {
	squeue --noheader --format='%i %Q' >earlier && : >progress &&
		at_each_step note_progress && uniq progress | paste -sd' '
}

test_expect_success 'each account is published in a hold of its own' '
	watch_pass >stages && grep -xE "oo (on|no) nn" stages
'

test_expect_success 'jobs that change in the middle of it are not overwritten' '
	at_each_step disturb &&
	is "$(squeue --noheader --format=%Q | grep -cx 0)" $((11 * round)) &&
	is "$(sites)" 0 &&
	wait_for all_age && let_pass 70 && queue_is_right
'

test_expect_success 'purged jobs leave it' '
	wait_for is_purged 13 && let_pass 70 && let_pass 70 &&
	is "$(last_pass jobs)" $((JOBS - 11 * round)) && queue_is_right
'

test_expect_success 'the sanitizers have nothing to say of the plugin' '
	daemon stop slurmctld && sanitizers_are_content
'

test_done
