#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='what a pass keeps does not outlive a change'
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

# A point for each second of age, and for each unit of PriorityJobFactor.
cat >slurm.conf <<'END'
PriorityFlags=NO_NORMAL_PART
PriorityMaxAge=1-0
PriorityWeightAge=86400
PriorityWeightFairshare=1000
PriorityWeightPartition=1
NodeName=node1 CPUs=4 RealMemory=64000 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES
PartitionName=low Nodes=ALL State=DOWN PriorityJobFactor=100
PartitionName=high Nodes=ALL State=DOWN PriorityJobFactor=900
END

echo Algorithm=classic >ticket.conf

old='' both=''

# waiting_job [SBATCH_OPTION...]: print the id of a job that has begun to age.
waiting_job() {
	local id
	id=$(submit_mine brief "$@") && wait_for is_ageing "$id" && echo "$id"
}

# SITE would show any part of the real priority that the other columns lack.
# shows ID FORMAT EXPECTED
shows() {
	is "$(sprio_field "$1" "$2" | paste -sd' ')" "$3" &&
		is "$(sprio_field "$1" %S | sort -u)" 0
}

shows_age() {
	local since
	since=$(scontrol show job "$1" | sed -n 's/.*AccrueTime=//p') &&
		shows "$1" %A $(($(now) - $(date -d "$since" +%s)))
}

# Passes take two views, and two sides of each card, in turn.
lasts() { let_pass 60 && "$@" && let_pass 60 && "$@" && let_pass 60 && "$@"; }

test_expect_success 'waiting jobs age' '
	MORE_SHIMS=$SHIMS/gate-shim.so faults_up --conf slurm.conf --ticket-conf ticket.conf \
		--controller-env "GATE_SHIM=$PWD/gate" &&
	old=$(waiting_job -p low) && both=$(waiting_job -p high,low) &&
	lasts shows_age $old && shows $both %P "900 100"
'

# Either all is from before the pass, or all from after it. An array is read
# every time, which gives the pass a step between scoring and publishing.
adds_up() { shows "$both" %P "900 100" && shows "$old" %P 100; }

test_expect_success 'sprio shows nothing of a pass until it is published' '
	submit_mine brief -p low --array=1-2 &&
	at_each_step adds_up && at_each_step adds_up && shows_age $old
'

# Below idle, brief has an eighth of the shares and a quarter of the effective
# usage. The move leaves Slurm's list of associations in its order.
fairshare_is() { is_near "$(sprio_field "$old" %F)" "$1" 3 && shows_age "$old"; }

test_expect_success 'an account moves to another parent, and back' '
	sacctmgr -i modify account science set Parent=idle && lasts fairshare_is 250 &&
	sacctmgr -i modify account science set Parent=root && lasts fairshare_is 997 &&
	books_are_right
'

raise_factor() { scontrol update PartitionName=low PriorityJobFactor=$((++factor)); }

# The pass has scored the cards by the time that it is refused.
test_expect_success 'a pass that partitions overtake leaves no trace' '
	factor=100 && at_each_step raise_factor &&
	test "$(log_count "full pass: .*changed=-1")" -gt 0 &&
	lasts shows $both %P "900 $factor" && shows_age $old && books_are_right
'

renew_high() {
	printf "%s\n" "delete PartitionName=high" \
		"create PartitionName=high Nodes=ALL State=DOWN PriorityJobFactor=900" exit |
		scontrol
}

test_expect_success 'a partition is deleted and created again' '
	renew_high && lasts shows $both %P $factor
'

test_expect_success 'a job starts and is requeued between two passes' '
	blocker=$(run_job brief -c2) && again=$(waiting_job -c2) && lasts shows_age $again &&
	end_job $blocker && wait_for has_launched $again &&
	scontrol requeue $again && wait_for job_is $again PENDING &&
	blocker=$(run_job brief -c2) &&
	let_pass 180 && wait_for is_ageing $again && lasts shows_age $again
'

test_expect_success 'slurmdbd returns, and the records of the QOS are replaced' '
	daemon stop slurmdbd && down_while stop true && let_pass 60 &&
	slurmdbd_returns && let_pass 60 && age=$(sprio_field $old %A) &&
	advance 20 && shows $old %A $age
'

# With bob's usage gone, science has all that there is. It takes a restart:
# slurmctld counts the root's usage twice once slurmdbd has returned.
test_expect_success 'under INCR_ONLY a reused job keeps its priority' '
	down_while stop conf_set PriorityFlags=NO_NORMAL_PART,INCR_ONLY && let_pass 60 &&
	highest=$(job_field $old %Q) &&
	sacctmgr -i modify user bob where Account=idle set RawUsage=0 &&
	lasts priority_is $old $highest && test "$(sprio_field $old %F)" -lt 200
'

test_done
