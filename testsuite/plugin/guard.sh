# shellcheck shell=bash
# Sourced in place of passes.sh by the tests of the starvation guard. The policy
# favours narrow jobs, both schedulers work, and the partition main has four nodes
# of two CPUs. All jobs are our own, so that they run in any sandbox; each account
# has its own second clock.

# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "${BASH_SOURCE[0]}")/passes.sh"

LIFT=2000000000
POLICY=('Formula="1200 / ncpus"' StarveAfter=5 StarveWidth=0.5)

# guard_up [OPTION...]: the file tree may hold QOS.
guard_up() {
	local account
	for account in small a b c; do
		printf '%s\n' "account $account" "user $ME Account=$account ${USER_QOS-}"
	done >>tree
	printf '%s\n' "${POLICY[@]}" >ticket.conf &&
		plugin_up --tree tree --ticket-conf ticket.conf \
			--set PriorityWeightFairshare=0 --set BatchStartTimeout=65000 \
			--set SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1 \
			--set "NodeName=n[1-3] CPUs=2 RealMemory=1000" \
			--set "NodeName=n4 CPUs=2 RealMemory=1000 Features=fast Gres=gpu:1" \
			--set "PartitionName=main Nodes=ALL Default=YES" "$@"
}

# Empty the queue, and then fill all nodes with one job, $filler.
fill_nodes() { drain_queue && filler=$(run_job small -N4 -c2 -t600 "$@"); }

is_eligible() { scontrol --oneliner show job "$1" | grep -q ' EligibleTime=[0-9]'; }

# queue ACCOUNT SBATCH_OPTION...: print the id of a job that the scheduler has seen.
queue() {
	local id
	id=$(submit_mine "$1" -t60 "${@:2}") && wait_for is_eligible "$id" && echo "$id"
}

# wide ACCOUNT [SBATCH_OPTION...]: such a job, for three of the four nodes.
wide() { queue "$1" -N3 -c2 "${@:2}"; }

# More than StarveAfter passes.
starve() { let_pass 360; }

# lifted_are [ID:PARTITION...]: the rows of sprio that are lifted.
lifted_are() {
	is "$(sprio --noheader --format='%i %r %Y' |
		awk -v lift=$LIFT '$3 >= lift { print $1 ":" $2 }' | sort -u | xargs)" \
		"$(printf '%s\n' "$@" | sort | xargs)"
}

# lift_goes_to [ID:PARTITION...]: well before the next period's pass.
lift_goes_to() { WAIT_SECS=40 wait_for lifted_are "$@"; }

real_priority_is() { is "$(job_field "$1" %Q)" "$2"; }

backfill_cycles() { sdiag | awk '/^Backfilling/ { on = 1 } on && /Total cycles/ { print $3; exit }'; }

# The test's own submissions keep backfill going.
has_cycled() {
	test "$(backfill_cycles)" -ge "$1" ||
		{ scancel "$(submit_mine small --hold)" && false; }
}

# Wait until backfill has been through the whole queue as it now is.
let_backfill_work() { wait_for has_cycled $(($(backfill_cycles) + 2)); }
