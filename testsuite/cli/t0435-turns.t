#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description="turns and dominant sizes, from Slurm's own listing of jobs"
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# job ID USER STATE GPUS [ARRAY [SHARING]]: as scontrol lists it. The partition has 16
# GPUs on 2 nodes, and the account bio has the users ada and ben.
job() {
	echo "JobId=$1 ${5:+$5 }JobName=x UserId=$2(1) GroupId=$2(1) Priority=9 Nice=0 Account=bio" \
		"QOS=normal JobState=$3 Reason=None EligibleTime=2026-01-01T00:00:00" \
		"Partition=gpu NumNodes=1 NumCPUs=1 TRES=cpu=1,node=1,gres/gpu=$4 ${6-}"
}

# points TERM ID POINTS: what the job in the file "listed" gets.
points() {
	sticket whatif "$DATA/sound/slurm.conf" "$DATA/sound/sshare.txt" listed --json \
		--set TurnWeight=1000 --set JobSize=dominant --set PriorityWeightJobSize=1600 >out &&
		json_is out "INDEX(.jobs[]; .id)[\"$2\"].factors.$1 | near($3; 0.001)"
}

array() {
	job 2 ada RUNNING 4 && job 7 ada PENDING 2 "ArrayJobId=7 ArrayTaskId=$1"
}

test_expect_success 'an array has the turn of its middle task' '
	array 1-3,8-9 >listed && points turn 7 "1000 * 16 / (16 + 4 + 4)"
'

test_expect_success 'among those that the partition can hold' '
	array 1-2000 >listed && points turn 7 "1000 * 16 / (16 + 4 + 7)"
'

test_expect_success 'and that its throttle lets run' '
	array 1-2000%2 >listed && points turn 7 "1000 * 16 / (16 + 4 + 1)"
'

test_expect_success 'nodes count only for a job that takes them whole' '
	{
		job 1 ada PENDING 1 "" OverSubscribe=OK &&
		job 2 ada PENDING 8 "" OverSubscribe=OK &&
		job 3 ada PENDING 1 "" OverSubscribe=NO &&
		job 4 ada PENDING 1 "" "OverSubscribe=NO Exclusive=NO"
	} >listed &&
	points job_size 1 100 && points job_size 2 800 &&
	points job_size 3 800 && points job_size 4 100
'

test_done
