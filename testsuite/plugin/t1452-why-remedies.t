#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and lib.sh reads it
test_description='each remedy that sticket why offers has the effect that it promises'
STOCK_SLURM_ONLY=1
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=testsuite/plugin/gpu-site.sh
. "$TOP_SRCDIR/testsuite/plugin/gpu-site.sh"

site_job+=(
	[two_accounts]='fay -A vision -p a100 --gpus=a100:3 -t 60'
	[many_cpus]='eve -A vision -c 12 -t 60'
	[many_tasks]='eve -A vision -N1 -n 12 -t 60'
	[much_memory]='eve -A vision --mem=30G -t 60'
	[many_nodes]='eve -A vision -N2 -n4 -t 60'
	[over_lab]='ben -p a100 --gpus=6 -t 60'
	[course]='fay -A bio --reservation=course -c 16 -t 60'
	[array]='ada -p h100 --gres=gpu:1 -t 2-0 --array=1-3'
)

is_gone() { test -z "$(squeue -h -n "$1")"; }

cancel() { squeue -h -n "$1" -o %F | sort -u | in_cluster xargs scancel && wait_for is_gone "$1"; }

runs() { squeue -h -t R -n "$1" | grep -q .; }

# offers NAME KIND:EFFECT...: why offers the job's own user just these.
offers() {
	sticket_as "${site_job[$1]%% *}" why "${id[$1]}" --json >why.json &&
		jq -r '[.jobs[0].remedies[] | "\(.kind):\(.effect)"] | join(" ")' why.json >offered &&
		test "$(cat offered)" = "${*:2}"
}

# apply NAME INDEX: as the user would, by the command or else by the option.
apply() {
	local command option
	command=$(jq -r ".jobs[0].remedies[$2].command // empty" why.json) &&
		option=$(jq -r ".jobs[0].remedies[$2].option // empty" why.json) &&
		echo "trying: ${command:-sbatch $option}" || return
	if test -n "$command"; then
		as_user "${site_job[$1]%% *}" sh -c "$command"
	else
		# shellcheck disable=SC2086 # there may be several
		cancel "$1" && queue "$1" $option
	fi
}

# A job that does not start at once must start when the running ones have ended.
has_effect() {
	case $2 in
	starts) wait_for runs "$1" && cancel "$1" && return ;;
	queues) wait_for reason_is "$1" 'Priority|Resources' ;;
	later) wait_for reason_is "$1" '(Assoc|QOS).*' ;;
	*) false ;;
	esac && test "$2" != starts &&
		cancel train,tune,llm,fit && wait_for runs "$1" && cancel "$1" && start_running_jobs
}

# tries NAME KIND:EFFECT...: each is tried on a new job.
tries() {
	local index=0 remedy
	for remedy in "${@:2}"; do
		if test "$1" = orphan; then queue_orphan; else queue "$1"; fi &&
			wait_for all_have_reasons || return
		wait_for offers "$@" || { cat offered && return 1; }
		apply "$1" $((index++)) && has_effect "$1" "${remedy#*:}" || return
	done
}

test_expect_success 'set up' site_up

test_expect_success 'a full lab: fewer GPUs, or a QOS that switches its limit off' '
	tries lab_full gpus:starts qos:starts &&
	json_is why.json "[.jobs[0].remedies[].preemptible] == [false, true]"
'

test_expect_success 'GPUs for the whole job, by type; and another account' '
	tries two_accounts gpus:starts account:starts
'

test_expect_success 'over a cap for good: the most that could ever start' '
	tries too_large nodes:starts gpus:queues &&
	tries over_lab gpus:starts gpus:later
'

test_expect_success 'too long for its partition, also as an array' '
	tries too_long time:starts partition:starts && tries array time:starts partition:starts
'

test_expect_success 'an allocation that is nearly spent' 'tries allocation gpus:starts time:starts'

test_expect_success 'fewer CPUs, tasks or nodes, or less memory; but no account that is shut' '
	tries many_cpus cpus:starts && tries many_tasks cpus:starts &&
	tries many_nodes nodes:starts && tries much_memory memory:starts
'

test_expect_success 'busy nodes: as many GPUs as are free, or another partition' '
	tries next gpus:starts partition:starts
'

test_expect_success 'behind a large job: a time limit that backfill can use' '
	queue next && wait_for reason_is next Resources &&
	tries behind time:starts partition:starts && cancel next
'

test_expect_success 'a drained node, maintenance, a partition that is down' '
	tries drained any_node:starts && tries maintenance time:starts && tries closed partition:starts
'

test_expect_success 'a hold, and a dependency that has failed' '
	tries held release:starts && tries orphan dependency:starts
'

test_expect_success 'in a reservation, only its own jobs are in the way' '
	scontrol create reservation ReservationName=course StartTime=now Duration=120 Users=fay Nodes=c2 &&
	queue course && wait_for runs course && first=${id[course]} &&
	outside=$(submit dev -c 16 -t 60) && queue course && wait_for reason_is course Resources &&
	sticket_as fay why "${id[course]}" --json >out &&
	json_is out ".jobs[0] | .cause == \"resources\" and .ahead == 0 and .waits_for == [\"$first\"]" &&
	sticket_as dev why "$outside" --json >out &&
	json_is out ".jobs[0] | .ahead == 0 and .waits_for == [\"${id[fit]}\"]"
'

test_expect_success 'of two reservations, the one that keeps it out longest is named' '
	queue maintenance -c 16 && sticket_as ben why "${id[maintenance]}" >out &&
	says "maintenance reservation upgrade" out && says "(in 3.4 days), when the reservation ends" out
'

test_done
