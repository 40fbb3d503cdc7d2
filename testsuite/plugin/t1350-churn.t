#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='records change in the middle of a pass, under the sanitizers'
SANITIZED_PLUGIN_ONLY=t
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

cat >slurm.conf <<'END'
PriorityWeightAssoc=400
PriorityWeightPartition=1000
PriorityWeightQOS=50
PriorityWeightTRES=cpu=160,gres/gpu=4000
MinJobAge=2
PartitionName=main Nodes=ALL Default=YES
PartitionName=down Nodes=ALL State=DOWN
END

printf '%s\n' Algorithm=ticket StarveAfter=1 FairShareBy=down:gres/gpu >ticket.conf

generation=0 starved=

# Drop the last generation's job, account and QOS, and make new ones.
renew_associations() {
	local old=g$generation new=g$((++generation))
	scancel --name="$old" &&
		printf '%s\n' "add qos $new Priority=$generation" \
			"add account $new Parent=science Fairshare=$generation" \
			"add user $ME Account=$new QOS=$new" exit | sacctmgr -i >/dev/null &&
		wait_for submit_mine "$new" -J "$new" --qos="$new" -p "${1:-down}" --array=1-2 &&
		{ test "$old" = g0 || wait_for remove "$old"; }
}

# slurmdbd refuses until it has heard that the jobs have ended.
remove() {
	sacctmgr -i delete account "$1" >/dev/null && sacctmgr -i delete qos "$1" >/dev/null
}

renew_partitions() {
	local old=p$generation new=p$((++generation))
	scancel --name="$old" &&
		scontrol create PartitionName="$new" Nodes=ALL State=DOWN \
			PriorityJobFactor=$generation PriorityTier=$generation &&
		submit_mine brief -J "$new" -p "$new,down" &&
		{ ! scontrol show partition "$old" >/dev/null ||
			scontrol delete PartitionName="$old"; }
}

return_at_chosen_step() { test "$steps" != "$chosen" || slurmdbd_returns; }

return_at_steps() {
	for chosen; do
		daemon stop slurmdbd && down_while stop true &&
			at_each_step return_at_chosen_step || return
	done
}

# Only then does the guard lift it.
job_waits_its_turn() {
	job_field "$starved" %r | grep -qxE "None|Resources" ||
		{ scontrol update PartitionName=main State=UP && false; }
}

# A controller that has seen none of the changes comes to the same figures.
is_as_if_fresh() {
	register_nodes && let_pass 60 && wait_for job_waits_its_turn &&
		let_pass 60 && books_are_right &&
		sprio --long >before && test "$(wc -l <before)" -gt 2 &&
		down_while stop true && register_nodes && let_pass 60 &&
		wait_for job_waits_its_turn && let_pass 60 &&
		sprio --long >after && test_cmp before after
}

test_expect_success 'the sanitized plugin starts' '
	MORE_SHIMS=$SHIMS/gate-shim.so faults_up --conf slurm.conf --ticket-conf ticket.conf \
		--controller-env "GATE_SHIM=$PWD/gate" &&
	submit bob -p down --gres=gpu:1 && starved=$(submit_mine brief --exclusive)
'

test_expect_success 'associations and QOS come and go' '
	at_each_step renew_associations && is_as_if_fresh
'

test_expect_success 'partitions come and go' '
	at_each_step renew_partitions &&
	echo "PartitionName=p$generation Nodes=ALL State=DOWN" \
		"PriorityJobFactor=$generation PriorityTier=$generation" >>"$CLUSTER/etc/slurm.conf" &&
	is_as_if_fresh
'

test_expect_success 'slurmdbd returns, and all records are replaced' '
	return_at_steps 2 3 4 && is_as_if_fresh
'

# A running controller takes up other TRES in one case alone: when slurmdbd
# returns with a list that differs from the cached one. It drops what the
# database lacks, and then registers that again.
test_expect_success 'a TRES goes and comes back' '
	for step in 2 3 4; do
		sql "update tres_table set deleted = 1 where type = \"gres\"" &&
		return_at_steps $step || return
	done &&
	is "$(log_count "TRES in database does not match cache")" 3 &&
	is_as_if_fresh
'

# This one displaces gres/gpu.
test_expect_success 'a TRES is added during a crash' '
	down_while kill conf_set AccountingStorageTRES=gres/gpu,bb/a && books_are_right
'

test_expect_success 'a TRES that the policy needs is no longer counted' '
	down_while kill conf_set AccountingStorageTRES=cpu PriorityWeightTRES=cpu=160 &&
	books_are_right && submit bob -p down && let_pass 60 && books_are_right
'

test_expect_success 'the sanitizers have nothing to say of the plugin' '
	daemon stop slurmctld && sanitizers_are_content
'

test_done
