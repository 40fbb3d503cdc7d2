#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='priorities change while a backfill cycle is under way'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

JOBS=12

cat >tree <<END
account physics Fairshare=100
user $ME Account=physics
user ann Account=physics RawUsage=1000
user bob Account=physics RawUsage=3000
user cat Account=physics RawUsage=100000
END

# Backfill lets go of its locks before each job, so a cycle takes some seconds.
# The main scheduler is off, as each of its runs would cut a cycle short.
SLOWLY=sched_interval=-1,bf_interval=1,bf_max_time=300,bf_yield_interval=1,bf_yield_sleep=150000

cat >slurm.conf <<END
PriorityCalcPeriod=1440
PriorityWeightAge=0
PriorityWeightFairshare=100000
SchedulerParameters=$SLOWLY
NodeName=node1 CPUs=4 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES
END

echo Algorithm=classic >ticket.conf

# backfill_figure NAME: from sdiag.
backfill_figure() { sdiag | sed -n "/^Backfilling/,\$s/^\s*$1: *//p" | head -n 1; }

cycles() { backfill_figure "Total cycles"; }

in_cycle() { [[ $(sdiag) = *"data obtained in the middle of backfilling"* ]]; }

cycle_ended() { test "$(cycles)" -gt "$1"; }

is_idle() { ! in_cycle; }

# A reset in the middle of a cycle would make that one look short.
reset_between_cycles() {
	is_idle && sdiag --reset && is_idle && test "$(cycles)" = 0
}

# A change that leaves the priorities gives backfill a reason for a new cycle.
begin_cycle() {
	wait_for is_idle && ended=$(cycles) &&
		scontrol update NodeName=node1 Comment="$((++nudges))" && wait_for in_cycle
}

set_shares() { sacctmgr -i modify user bob where Account=physics set Fairshare="$1" >/dev/null; }

# change_shares_for COUNT: until more cycles than that have ended since sdiag was
# reset. Print how many jobs a cycle reached on average.
change_shares_for() {
	local shares=1 deadline=$((SECONDS + 300))
	until cycle_ended "$1"; do
		test $SECONDS -lt $deadline && set_shares $((++shares % 4 + 1)) || return
	done
	backfill_figure "Depth Mean"
}

# SITE would show any part of the real priority that the other columns lack.
all_stand() { test "$(sprio --noheader --format=%S | tr -d ' ' | sort -u)" = 0; }

changing_passes() { log_count "ranking pass: .*changed=[1-9]"; }

mendings() { log_count "backfill had undone"; }

# Four cycles in a row reach every job, while passes change priorities. A node's
# answer to a ping ends a cycle under any plugin, so there are three tries.
cycles_run_whole() {
	local before
	for _ in 1 2 3; do
		wait_for reset_between_cycles && before=$(changing_passes) || return
		is "$(change_shares_for 3)" $JOBS &&
			test "$(changing_passes)" -ge $((before + 4)) && return
	done
	return 1
}

test_expect_success 'jobs wait behind one that takes the node' '
	plugin_up --tree tree --conf slurm.conf --ticket-conf ticket.conf &&
	run_job physics -c4 -t60 &&
	for i in $(seq $((JOBS / 2))); do
		first=$(submit ann -c4 -t10) && last=$(submit bob -c4 -t10) || return
	done
'

test_expect_success 'a stream of sacctmgr changes cuts no cycle short' '
	cycles_run_whole
'

test_expect_success 'what those cycles wrote back is put right' '
	wait_for is_idle && wait_for all_stand && test "$(mendings)" -gt 0 &&
	wait_for sticket_agrees
'

# Shares set each user's due, and nothing but turns makes a priority here.
test_expect_success 'nor do the passes for turns cut one short' '
	conf_set PriorityWeightFairshare=0 && reconfigure TurnWeight=100000 && begin_cycle &&
	cycles_run_whole && wait_for is_idle && wait_for sticket_agrees &&
	conf_set PriorityWeightFairshare=100000 && reconfigure Algorithm=classic
'

test_expect_success 'under bf_continue, what a full pass published is put right too' '
	conf_set SchedulerParameters=$SLOWLY,bf_continue PriorityWeightAge=86400 \
		PriorityMaxAge=1-0 PriorityCalcPeriod=2 && reconfigure &&
	begin_cycle && before=$(mendings) &&
	was=$(job_field $last %Q) && let_pass 120 &&
	wait_for is_idle && wait_for all_stand && test "$(mendings)" -gt $before &&
	test "$(job_field $last %Q)" -ge $((was + 120))
'

test_expect_success 'and so are an update and a priority set by hand' '
	set_shares 4 && conf_set PriorityWeightAge=0 && reconfigure &&
	other=$((last - 2)) && was=$(job_field $other %Q) && begin_cycle &&
	scontrol update JobId=$other Nice=500 && scontrol update JobId=$last Priority=7 &&
	wait_for cycle_ended $ended && wait_for priority_is $last 7 && wait_for all_stand &&
	priority_is $other $((was - 500))
'

# Changes of shares start no cycle here, and the nudge that does may end another.
stock_depth_is() {
	wait_for reset_between_cycles && begin_cycle && is "$(change_shares_for 0)" "$1"
}

test_expect_success 'under multifactor the cycles go as deep' '
	conf_set PriorityType=priority/multifactor SchedulerParameters=$SLOWLY &&
	daemon restart slurmctld && register_nodes && begin_cycle &&
	wait_for stock_depth_is $JOBS
'

test_done
