# shellcheck shell=bash
# Sourced in place of passes.sh by the tests that run priority/multifactor and
# the plugin side by side, in two clusters that share one stopped clock. They
# see the same events at the same seconds, so their figures can be compared to
# the last digit. A plain command goes to the plugin's cluster.

# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "${BASH_SOURCE[0]}")/passes.sh"

OURS=$PWD/ours STOCK=$PWD/stock
CLUSTER=$OURS

stock() { CLUSTER=$STOCK "$@"; }

# both COMMAND...: in each cluster at once. Prints what it printed in ours.
both() {
	local other result=0
	stock "$@" >stock.out &
	other=$!
	("$@") >ours.out || result=1
	wait "$other" || result=1
	cat ours.out
	return $result
}

# same COMMAND...: it prints something, and the same in both.
same() { both "$@" && test -s ours.out && test_cmp stock.out ours.out >&2; }

twin_up() {
	local which=()
	test "$CLUSTER" = "$OURS" ||
		which=(--set PriorityType=priority/multifactor --set DebugFlags=NO_CONF_HASH)
	shimmed_up "${which[@]}" --set MinJobAge=1000000000 \
		--set BatchStartTimeout=65000 "$@"
}

# twins_start [OPTION...]
twins_start() {
	stop_clock && set_clock 0 0 &&
		cleanup "cluster_down; stock cluster_down" &&
		both twin_up "$@"
}

twins_up() { twins_start "$@" && both wait_for is_up_to_date && tick 60; }

# It is the scheduler that starts the age of a job.
jobs_accrue() {
	scontrol --oneliner show job >"$CLUSTER.jobs" || return
	! grep -vE " (Priority=0|Reason=BeginTime) " "$CLUSTER.jobs" |
		grep -q "JobState=PENDING.* AccrueTime=Unknown" || schedule_then false
}

# tick SECONDS: let 60 or more pass, and wait for one pass in each.
tick() { both wait_for jobs_accrue && pass_after "$1"; }

pass_after() {
	advance "$1" && wait_for is_up_to_date && stock wait_for is_up_to_date
}

restart_with() {
	conf_set "$@" && daemon stop slurmctld || return
	if test "$CLUSTER" = "$OURS"; then
		after_pass daemon start slurmctld
	else
		daemon start slurmctld
	fi && register_nodes
}

# set_both KEY=VALUE...: by a restart, after which multifactor has no stale
# shares. A minute passes.
set_both() { both restart_with "$@" && pass_after 60; }

# use_algorithm fair_tree|classic|depth_oblivious: in both, from fair_tree on.
use_algorithm() {
	echo "Algorithm=$1" >"$OURS/etc/ticket.conf" || return
	case $1 in
	classic) set_both PriorityFlags=NO_FAIR_TREE ;;
	depth_oblivious) set_both PriorityFlags=DEPTH_OBLIVIOUS ;;
	esac
}

# All that sprio and squeue show of the priorities.
priorities() {
	sprio --noheader --format='%i %r %u %Y %S %A %B %F %J %P %Q %N %100T' |
		tr -s ' ' | sort &&
		squeue --noheader --states=PENDING --priority --format='%i %P %Q' | sort
}

shares() { sshare --all --long --parsable2 | cut -d'|' -f1-9; }

reason_is() { test "$(job_field "$1" %r)" = "$2"; }

# With a stopped clock the scheduler runs only when it is asked to.
schedule_then() { scontrol update PartitionName=main State=UP && "$@"; }
