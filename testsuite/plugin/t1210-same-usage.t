#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='one workload gives the same books and priorities as priority/multifactor'
# shellcheck source=testsuite/plugin/twins.sh
. "$(dirname "$0")/twins.sh"

# Naming gres/gpu has the sandbox register it first. Otherwise multifactor in
# 24.11, given a weight for it, crashes the controller.
cat >tree <<END
qos double UsageFactor=2 Priority=10
qos lasting UsageFactor=0.5 Flags=NoDecay Priority=4
qos free UsageFactor=0
qos ofpart UsageFactor=3
account science Fairshare=3
account physics Parent=science Fairshare=2
account chem Parent=science Fairshare=5
account bio Fairshare=1 RawUsage=900
user $ME Account=physics QOS=normal,double,lasting,free Priority=5
user $ME Account=chem QOS=normal,double,lasting,free
user $ME Account=bio Fairshare=4
user ann Account=physics RawUsage=30000 QOS=normal,double,lasting Priority=8
user bob Account=chem RawUsage=10000 Fairshare=3 Priority=2
user cat Account=bio RawUsage=40000 TRESUsage=cpu=40000,gres/gpu=600 WallUsage=5000
END

# Jobs run in main and billed, and wait in slow and fast.
cat >slurm.conf <<'END'
PriorityDecayHalfLife=2:00:00
PriorityMaxAge=60
PriorityWeightAge=7001
PriorityWeightFairshare=100003
PriorityWeightAssoc=401
PriorityWeightJobSize=1601
PriorityWeightPartition=1009
PriorityWeightQOS=53
PriorityWeightTRES=cpu=163,mem=97,gres/gpu=4001
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:4
NodeName=node2 CPUs=16 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES
PartitionName=billed Nodes=ALL QOS=ofpart TRESBillingWeights=cpu=1.5,mem=1G,gres/gpu=8
PartitionName=slow Nodes=ALL State=DOWN PriorityJobFactor=2
PartitionName=fast Nodes=node1 State=DOWN PriorityJobFactor=5 PriorityTier=2
END

echo Algorithm=fair_tree >ticket.conf

# While usage grows, multifactor's classic and depth_oblivious mix figures from
# before and after a pass's charges. So those are compared once the jobs end.
agree() {
	same books && { test "$algorithm" != fair_tree || standings_agree; }
}

standings_agree() { same shares && same priorities; }

test_expect_success 'two clusters start' '
	twins_up --tree tree --conf slurm.conf --ticket-conf ticket.conf
'

for algorithm in fair_tree classic depth_oblivious; do
	test_expect_success "$algorithm: new jobs of every shape" '
		use_algorithm $algorithm &&
		both shares >/dev/null && tick 60 && both shares >/dev/null &&
		plain=$(same submit ann -p slow -c8 --gres=gpu:2 --qos=lasting) &&
		second=$(same submit ann -p slow -N2 --qos=lasting --nice=70) &&
		several=$(same submit bob -p slow,fast -c4 --mem=9G) &&
		array=$(same submit cat -p fast --array=1-3) &&
		held=$(same submit cat -p slow --hold) &&
		tick 60 &&
		same books && standings_agree
	'

	test_expect_success "$algorithm: running jobs, with UsageFactor, NoDecay and a partition QOS" '
		a=$(same run_job physics -c2 --gres=gpu:1 -t100 --qos=double -p billed) &&
		b=$(same run_job chem -c3 -t200 --qos=lasting) &&
		c=$(same run_job chem -t50 --qos=free) &&
		tasks=$(same submit_mine bio -t90 --array=1-2) &&
		both wait_for has_launched $tasks &&
		both wait_for has_launched $((tasks + 1)) &&
		same books &&
		tick 600 && agree &&
		is "$(booked qos:double GrpTRESRunMins cpu)" 360 &&
		is "$(booked qos:ofpart GrpTRESRunMins gres/gpu)" 180
	'

	test_expect_success "$algorithm: suspend, resume and a new time limit" '
		both scontrol suspend $b &&
		tick 300 && agree &&
		both scontrol resume $b &&
		both scontrol update job ${tasks}_1 TimeLimit=120 &&
		both scontrol update job ${tasks}_2 TimeLimit=40 &&
		same books &&
		tick 300 && agree
	'

	test_expect_success "$algorithm: a requeue and an end between passes" '
		advance 20 &&
		both scontrol requeuehold $a && both end_job $c &&
		both wait_for job_is $a PENDING &&
		same books &&
		is "$(booked qos:double GrpTRESRunMins cpu)" 0 &&
		tick 180 && agree
	'

	test_expect_success "$algorithm: the requeued job runs again" '
		rm "$OURS/home/$a.out" "$STOCK/home/$a.out" &&
		both scontrol update job $a StartTime=now &&
		both scontrol release $a &&
		both wait_for schedule_then has_launched $a &&
		tick 120 && agree
	'

	test_expect_success "$algorithm: all jobs end, and usage decays" '
		advance 45 &&
		both scancel --state=RUNNING &&
		both wait_for job_is $a CANCELLED &&
		same books >ended && ! grep RunMins ended &&
		tick 60 &&
		lasting=$(booked qos:lasting UsageRaw) &&
		before=$(booked bio/cat UsageRaw) &&
		tick 7200 &&
		is_near "$(booked bio/cat UsageRaw)" $((${before%.*} / 2)) 5 &&
		is "$(booked qos:lasting UsageRaw)" $lasting &&
		both shares >/dev/null && tick 60 &&
		same books && standings_agree
	'

	test_expect_success "$algorithm: hold, release, nice, site factor, a split array" '
		both scontrol hold $several &&
		both scontrol release $held &&
		both scontrol update job $plain Nice=-30 SiteFactor=500 &&
		both scontrol update job ${array}_2 Nice=9 &&
		same job_field $plain %Q && same job_field $held %Q &&
		tick 60 && standings_agree
	'

	test_expect_success "$algorithm: scontrol top, and a priority set by hand" '
		both scontrol release $several &&
		both scontrol update job $held Priority=77 &&
		outranks $plain $second &&
		both scontrol top $second &&
		outranks $second $plain &&
		same job_field $second %Q &&
		tick 60 && standings_agree &&
		is "$(job_field $held %Q)" 77 &&
		both drain_queue
	'
done

test_done
