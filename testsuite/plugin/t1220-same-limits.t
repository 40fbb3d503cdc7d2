#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='limits, preemption and resets act as under priority/multifactor'
# shellcheck source=testsuite/plugin/twins.sh
. "$(dirname "$0")/twins.sh"

cat >tree <<END
qos thrifty Flags=EnforceUsageThreshold UsageThreshold=300
qos rivals PreemptMode=within,cancel
qos high Priority=10
qos capped GrpTRESMins=cpu=18
account mins GrpTRESMins=cpu=18
account running GrpTRESRunMins=cpu=100
account wall GrpWall=9
account light
account heavy
user $ME Account=mins
user $ME Account=running
user $ME Account=wall
user $ME Account=light QOS=normal,thrifty,rivals,high,capped
user $ME Account=heavy QOS=normal,thrifty,rivals RawUsage=100000000
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=DAILY
PriorityWeightFairshare=1001
PriorityWeightQOS=53
PreemptType=preempt/qos
PreemptMode=CANCEL
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
NodeName=node[1-2] CPUs=16 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES
PartitionName=down Nodes=ALL State=DOWN
END

echo Algorithm=fair_tree >ticket.conf

standings_agree() { same shares && both priorities && test_cmp stock.out ours.out; }

# While jobs run, multifactor's classic and depth_oblivious mix figures from
# before and after a pass's charges.
agree() {
	same books && { test "$algorithm" != fair_tree || standings_agree; }
}

agree_at_rest() { both shares >/dev/null && tick 60 && same books && standings_agree; }

make_heavy() {
	both run_job heavy -c16 -t70 && tick 3600 && both drain_queue && tick 60 &&
		agree_at_rest
}

blocked() { both wait_for schedule_then reason_is "$@"; }

starts() { both wait_for schedule_then has_launched "$1"; }

test_expect_success 'two clusters start' '
	twins_up --tree tree --conf slurm.conf --ticket-conf ticket.conf
'

# Every job needs a time limit. Without one it would count for a year or for
# ever, by which of Slurm's schedulers starts it.
for algorithm in fair_tree classic depth_oblivious; do
	test_expect_success "$algorithm: GrpTRESRunMins blocks a job until another has run long enough" '
		use_algorithm $algorithm && make_heavy &&
		first=$(same run_job running -c2 -t30) &&
		second=$(same submit_mine running -c2 -t28) &&
		blocked $second AssocGrpCPURunMinutesLimit &&
		tick 420 && agree &&
		both schedule_then job_is $second PENDING &&
		tick 60 &&
		starts $second && agree &&
		is "$(booked running GrpTRESRunMins cpu)" 100 &&
		both drain_queue
	'

	test_expect_success "$algorithm: GrpTRESMins and GrpWall block jobs once they are used up" '
		both run_job mins -c2 -t9 && both run_job wall -t9 &&
		both run_job light -c2 -t9 --qos=capped &&
		tick 500 && advance 40 && both drain_queue &&
		mins=$(same submit_mine mins -t1) &&
		wall=$(same submit_mine wall -t1) &&
		capped=$(same submit_mine light -t1 --qos=capped) &&
		blocked $mins AssocGrpCPUMinutesLimit &&
		blocked $wall AssocGrpWallLimit &&
		blocked $capped QOSGrpCPUMinutesLimit &&
		tick 60 && agree_at_rest
	'

	test_expect_success "$algorithm: UsageThreshold blocks the heavy user alone" '
		heavy=$(same submit_mine heavy -t60 --qos=thrifty) &&
		light=$(same submit_mine light -t60 --qos=thrifty) &&
		starts $light &&
		blocked $heavy QOSUsageThreshold &&
		tick 60 && agree &&
		blocked $heavy QOSUsageThreshold &&
		both end_job $light &&
		tick 60 && agree_at_rest
	'

	test_expect_success "$algorithm: the reset at midnight releases them all" '
		tick $(($(date -d "$(date -d @$(now) +%F) tomorrow" +%s) - $(now))) &&
		starts $mins && starts $wall && starts $capped && starts $heavy &&
		both drain_queue
	'

	test_expect_success "$algorithm: a job of higher priority preempts, and one of lower does not" '
		make_heavy &&
		victim=$(same run_job heavy -N2 --exclusive -t60 --qos=rivals) &&
		lower=$(same submit_mine heavy -t60 --qos=rivals --nice=50) &&
		blocked $lower Resources &&
		tick 120 && both schedule_then job_is $victim RUNNING &&
		both end_job $lower &&
		higher=$(same submit_mine light -t60 --qos=rivals) &&
		starts $higher &&
		both job_is $victim PREEMPTED &&
		tick 60 && agree &&
		both drain_queue
	'
done

# Only backfill starts one, and it waits for the clock.
backfilled() { both has_launched "$1" || { advance 2 && sleep 1 && false; }; }

# The clusters may start it a few seconds apart. In 26.05 multifactor bills it
# nothing, as the partition has no TRESBillingWeights.
charged_for_its_time() {
	local secs=$(($(now) - $(date -d "$(job_field "$1" %S | head -n 1)" +%s)))
	local billing=5
	test "$CLUSTER" = "$OURS" || ! slurm_is_since 26.05 || billing=0
	is "$(booked running UsageRaw)" $((billing * secs)) &&
		is "$(booked running GrpTRESRunMins cpu)" $((5 * (900 - secs) / 60))
}

test_expect_success 'a heterogeneous job is charged for each part, and not for trial runs' '
	het=$(same submit_mine running -c2 -t15 : -A running -c3 -t15 --wrap="sleep 3600") &&
	wait_for backfilled $het &&
	tick 120 &&
	both charged_for_its_time $het &&
	both drain_queue &&
	is "$(same booked running GrpTRESRunMins cpu)" 0
'

# next_boundary PERIOD
next_boundary() {
	local year month day
	read -r year month day < <(date -d "@$(now)" '+%Y %-m %-d')
	case $1 in
	WEEKLY) day=$((day + 7 - $(date -d "@$(now)" +%w))) ;;
	MONTHLY) month=$((month + 1)) day=1 ;;
	QUARTERLY) month=$(((month + 2) / 3 * 3 + 1)) day=1 ;;
	YEARLY) month=13 day=1 ;;
	esac
	date -d "$year-01-01 +$((month - 1)) months +$((day - 1)) days" +%s
}

test_expect_success 'PriorityUsageResetPeriod=NOW clears usage once' '
	job=$(same run_job light -c2 -t 360-0) &&
	tick 60 &&
	set_both PriorityUsageResetPeriod=NOW &&
	tick 60 && agree &&
	is "$(booked light UsageRaw)" 240
'

for period in WEEKLY MONTHLY QUARTERLY YEARLY; do
	test_expect_success "$period clears it at the boundary, and not a minute before" '
		set_both PriorityUsageResetPeriod=$period &&
		used=$(booked light UsageRaw) &&
		secs=$(($(next_boundary $period) - 60 - $(now))) &&
		tick $secs && same books &&
		is "$(booked light UsageRaw)" $((used + 2 * secs)) &&
		tick 60 && same books &&
		is "$(booked light UsageRaw)" 120
	'
done

test_done
