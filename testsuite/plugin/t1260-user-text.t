#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description="what users put in their jobs does not disturb sticket on a live cluster"
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
account physics
user ann Account=physics RawUsage=3000
user bob Account=physics RawUsage=1000
END

cat >slurm.conf <<'END'
PriorityWeightFairshare=100000
PriorityWeightJobSize=1600
NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:4
NodeName=node2 CPUs=16 RealMemory=64000 State=FUTURE
PartitionName=main Nodes=node1 Default=YES State=DOWN
END

# The jobs as sticket has them, less what changes while they wait.
jobs_read() {
	rm -rf saved && in_cluster "$STICKET" capture --set PriorityWeightAge=0 -o saved >out &&
		sed -E 's/ (Reason|AccrueTime|MinMemory[A-Za-z]*)=[^ ]*//g' saved/jobs.txt | sort
}

# replays COUNT: as a match, with that many jobs.
replays() {
	in_cluster "$STICKET" replay --json >replay.json &&
		json_is replay.json ".verdict == \"match\" and ([.jobs[].id] | unique | length) == $1"
}

test_expect_success 'a cluster with a few jobs, and a node that is yet to come' '
	cluster_up --tree tree --conf slurm.conf --no-slurmd &&
	first=$(submit ann -c 2 --nice=5 --time=10) && submit bob --gres=gpu:2 --exclusive &&
	submit bob --array="$(seq -s, 1 7 300 | sed s/,8,/,9,/)" &&
	wait_for replays 3 && jobs_read >expected &&
	grep "ArrayTaskId=1,9,15,.*,295 " expected && grep -x CaptureCPUs=32 saved/capture.conf
'

test_expect_success 'the comment that imitates a user' '
	submit ann --comment "run as UserId=x(1) GroupId=y(1)" >id && wait_for replays 4 &&
	jobs_read >expected && grep "^JobId=$(cat id) .*UserId=ann" expected
'

test_expect_success 'a comment or a name with line ends and settings' '
	scontrol update job "$first" Comment="$(printf "a\n\nAlgorithm=bwa\nCLUSTER: b")" \
		Name="$(printf "a\nPriorityWeightAge=x")" &&
	jobs_read >actual && test_cmp expected actual && wait_for replays 4
'

test_expect_success 'a comment that ends its record and imitates a whole further one' '
	forged=$(scontrol -o show job "$(cat id)" | sed "s/^JobId=[0-9]*/JobId=99/; s/ Comment=.*//") &&
	scontrol update job "$first" Comment="$(printf "a StdOut=b\n%s" "${forged:0:1000}")" &&
	scontrol -o show job | grep "^JobId=99 " &&
	jobs_read >actual && test_cmp expected actual && wait_for replays 4 &&
	in_cluster "$STICKET" capture -o plain >out &&
	sticket replay plain --json >out && json_is out "all(.jobs[]; .id != \"99\")"
'

# Without an association, and where none is enforced, a job keeps any account.
test_expect_success 'an account or a label that imitates fields and rows' '
	conf_set AccountingStorageEnforce=nosteps && daemon restart slurmctld && add_login eve &&
	scontrol update job "$first" Comment=plain && count=4 &&
	for text in "x TimeLimit=never" "x JobState=RUNNING UserId=bob(1) GroupId=y(1) Nice=x" \
		"$(printf "x|y\nJobId=99 UserId=bob(1) GroupId=y(1) JobState=PENDING\n99|bob|<tr>\"")"; do
		last=$(submit eve --account="$text" --mcs-label="$text" --time=7) && count=$((count + 1)) &&
		jobs_read >actual && test "$(wc -l <actual)" = $count &&
		grep "^JobId=$last .*UserId=eve.*JobState=PENDING.*TimeLimit=00:07:00" actual &&
		in_cluster "$STICKET" why "$last" --json >out && json_is out "[.jobs[].id] == [\"$last\"]" &&
		in_cluster "$STICKET" why --user eve --json >out &&
		json_is out ".jobs | length == $count - 4" || return
	done &&
	test_expect_code 2 in_cluster "$STICKET" why 99 2>err && grep "no job 99" err
'

# sacct lists a job once the database has it.
is_logged() { in_cluster "$STICKET" slack --json >out && json_is out "any(.left_out[]; .id == \"$1\")"; }

test_expect_success 'nor do they disturb the log' '
	scancel --user=eve && wait_for is_logged "$last" && json_is out "all(.left_out[]; .id != \"99\")"
'

test_done
