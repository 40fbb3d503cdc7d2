#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='turns, with the scheduler working: one array cannot hold every GPU'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

test_have_prereq REAL_USERS || skip_script "other users cannot run jobs here"

cat >tree <<'END'
account vision
account speech
account robots
user ann Account=vision RawUsage=1000
user bob Account=speech RawUsage=50000
user cat Account=robots RawUsage=90000
END

# No full pass comes by itself, so all that moves is the work of ranking passes.
cat >slurm.conf <<'END'
PriorityCalcPeriod=1440
PriorityWeightAge=0
PriorityWeightFairshare=10000
SchedulerParameters=bf_interval=2,sched_interval=2
NodeName=node1 CPUs=24 RealMemory=64000 Gres=gpu:6
PartitionName=gpu Nodes=ALL Default=YES DefMemPerCPU=100
END

gpu_job() { submit "$1" --gres=gpu:1 -t60 "${@:2}"; }

# The GPUs that ann, bob and cat hold.
held() {
	squeue --noheader --states=RUNNING --format=%u |
		awk '{ count[$1]++ } END { print count["ann"] + 0, count["bob"] + 0, count["cat"] + 0 }'
}

is_full() { test "$(squeue --noheader --states=RUNNING | wc -l)" = 6; }

is_gone() { test -z "$(squeue --noheader --states=RUNNING,COMPLETING --format=%i | grep -x "$1")"; }

# end_one USER: and wait until its GPU is taken again.
end_one() {
	local id
	id=$(squeue --noheader --user="$1" --states=RUNNING --format=%i --sort=i | sed -n 1p) &&
		scancel "$id" && wait_for is_gone "$id" && wait_for is_full
}

# turn_is ID POINTS: in SITE, of a row that adds up to the real priority.
turn_is() {
	is_near "$(sprio_field "$1" %S)" "$2" 1 &&
		is "$(sprio_field "$1" %Y)" "$(squeue --noheader --states=PENDING --format='%A %Q' |
			awk -v id="$1" '$1 == id { print $2 }')"
}

test_expect_success 'without turns, the best fairshare takes all that comes free' '
	plugin_up --tree tree --conf slurm.conf &&
	sweep=$(gpu_job ann --array=1-200) && wait_for is_full &&
	waiting=$(gpu_job bob) && end_one ann && end_one ann && is "$(held)" "6 0 0" &&
	scancel $waiting
'

test_expect_success 'and starts and ends cause no pass' '
	before=$(passes ranking) && end_one ann && is "$(passes ranking)" $before
'

# Alone, ann is due everything and holds it. Her array counts as the middle one
# of the 6 tasks that fit: 1 / (1 + 1 + 2.5/6).
test_expect_success 'a waiting array is scored as its middle task' '
	reconfigure TurnWeight=60000 && wait_for turn_is $sweep 24828
'

# Each is due a third, and each job is a sixth: 1, 2/3, 1/2 and 2/5.
test_expect_success 'two others submit, and their jobs line up' '
	bob=() cat=() &&
	for i in 1 2 3 4; do bob+=("$(gpu_job bob)") && cat+=("$(gpu_job cat)") || return; done &&
	wait_for turn_is ${bob[1]} 40000 && turn_is ${bob[0]} 60000 &&
	wait_for turn_is ${cat[3]} 24000 && turn_is ${cat[2]} 30000 &&
	wait_for turn_is $sweep 11429 &&
	test "$(sprio_field $sweep %F)" -gt "$(sprio_field ${bob[0]} %F)"
'

test_expect_success 'an update leaves a job its place in the line' '
	scontrol update JobId=${bob[1]} Comment=mine && turn_is ${bob[1]} 40000
'

test_expect_success 'what comes free goes to them until they hold their due' '
	end_one ann && is "$(held)" "5 1 0" && end_one ann && is "$(held)" "4 1 1" &&
	end_one ann && end_one ann && is "$(held)" "2 2 2"
'

# ann has a third running: (1/3) / (1/3 + 1/3 + 2.5/6).
test_expect_success 'turns follow the starts and ends' '
	wait_for turn_is $sweep 18462 && wait_for turn_is ${bob[2]} 30000
'

test_expect_success 'sticket computes the same numbers' 'wait_for sticket_agrees'

test_expect_success 'and they follow a hold, and a limit' '
	scontrol hold ${bob[2]} && wait_for turn_is ${bob[3]} 30000 &&
	sacctmgr -i modify user bob set MaxJobs=1 && scancel ${bob[0]} &&
	wait_for is_gone ${bob[0]} && wait_for is_full && is "$(held)" "2 1 3" &&
	wait_for sticket_agrees
'

# A task that is cancelled leaves the array's record where it is. With two left,
# and ann's due a third: (1/3) / (1/3 + 1/3 + 0.5/6).
test_expect_success 'an array shrinks, and moves up' '
	scontrol release ${bob[2]} && sacctmgr -i modify user bob set MaxJobs=-1 &&
	wait_for turn_is $sweep 18462 &&
	third=$(squeue --noheader --array --user=ann --states=PENDING --format=%K | sort -n | sed -n 3p) &&
	scancel "${sweep}_[$third-200]" && wait_for turn_is $sweep 26667
'

test_expect_success 'no full pass was needed for any of it' 'is "$(passes full)" 2'

test_done
