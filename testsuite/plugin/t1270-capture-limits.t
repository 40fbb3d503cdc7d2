#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description="a capture keeps a real cluster's limits, reservations and states, and can hide its names"
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

# Every name that the site chooses has "zq" in it. The database keeps its own in
# lower case, however slurm.conf spells them.
cat >tree <<END
qos zqcap MaxTRESPerUser=gres/gpu:zqchip=3 MaxJobsPerAccount=9
qos zqshort MaxWall=60 Priority=5 Flags=NoDecay
qos zqspare UsageFactor=0 PreemptMode=requeue
modify qos zqshort set Preempt=zqspare
account zqdept GrpTRES=license/zqlic=5
account zqlab Parent=zqdept GrpTRES=gres/gpu=3 GrpTRESMins=cpu=900000
account zqother
user $ME Account=zqlab
user zqann Account=zqlab QOS=normal,zqshort,zqspare DefaultQOS=normal RawUsage=9000
user zqbob Account=zqother MaxSubmitJobs=20 RawUsage=1000
user zqcy Account=zqother Partition=ZqGPU MaxSubmitJobs=2
END

cat >slurm.conf <<'END'
PriorityWeightFairshare=100000
PriorityWeightAge=0
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityWeightTRES=License/zqlic=100,GRES/gpu:zqchip=400
AccountingStorageEnforce=associations,limits,qos,safe
AccountingStorageTRES=gres/gpu,gres/gpu:zqchip,license/zqlic
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
PreemptType=preempt/qos
PreemptMode=REQUEUE
Licenses=zqlic:1,zquntracked:4
NodeName=zqg[1-2] CPUs=16 RealMemory=64000 Gres=gpu:zqchip:4 Feature=ZqFast,zqrack
NodeName=zqc[1-3] CPUs=8 RealMemory=32000 Feature=zqrack
PartitionName=ZqGPU Nodes=zqg[1-2] QOS=ZqCap MaxTime=2-0 TRESBillingWeights=CPU=1,GRES/gpu:zqchip=16
PartitionName=zqcpu Nodes=zqc[1-2] Default=YES AllowAccounts=ZqLab,zqother DenyQos=zqspare Alternate=zqold
PartitionName=zqold Nodes=zqc3 State=DOWN
END

live() { in_cluster "$STICKET" "$@"; }

all_have_reasons() { ! squeue -h -t PD -o %r | grep -qx None; }

test_expect_success 'a cluster at which jobs wait for many causes' '
	cluster_up --tree tree --conf slurm.conf &&
	scontrol update NodeName=zqg2 State=DRAIN Reason="zqann broke it" &&
	running=$(run_job zqlab -p ZqGPU --gres=gpu:zqchip:2 -L zqlic -J zqname --comment=zqsecret -t 600) &&
	scontrol create reservation ReservationName=ZqUpgrade StartTime=now+3days Duration=600 \
		Flags=MAINT Users=zqbob Nodes="zqc[1-2]" &&
	scontrol create reservation ReservationName=zqcourse StartTime=now+9days Duration=60 \
		Accounts=zqlab PartitionName=ZqGPU Nodes=zqg1 &&
	full=$(submit zqann -A ZqLab -q Normal -p ZqGPU --gres=gpu:2 -C "ZqFast&zqrack" -t 60) &&
	large=$(submit zqbob -p ZqGPU --gres=gpu:zqchip:4 -t 60) &&
	long=$(submit zqann -q zqshort -t 90) &&
	drained=$(submit zqcy -p ZqGPU -w zqg2 -t 60) &&
	blocked=$(submit zqann -t 5-0 -x zqc2) &&
	submit zqann --reservation=zqcourse -p ZqGPU -t 10 &&
	submit zqbob -L zqlic:1,zquntracked:2 -t 10 && submit zqbob -p zqold -t 10 &&
	submit zqbob -d "afterok:$running" --array=1-4%2 -t 10 &&
	submit zqann --hold -J zqseries -t 10 && submit zqann -d singleton -J zqseries -t 10 &&
	wait_for all_have_reasons && waiting=$(squeue -h -t PD -o %A | xargs)
'

# answers FOLDER: what does not change with the clock.
answers() {
	# shellcheck disable=SC2086,SC2154 # a list of ids, from the first test
	sticket why "$1" $waiting --json | jq -c '.jobs[] | [.id, .cause, .never, .waits_for, .limit]' &&
		for user in zqann zqbob zqcy; do
			test ! -f "$1.key" || user=$(awk -F'|' -v name=$user '$3 == name { print $2 }' "$1.key")
			sticket limits "$1" --user "$user" --json | jq -c '(.limits[] |
				[.name, .owner, .tres, .allowed, if .name | test("Mins") then 0 else .used end]),
				(.prices[] | [.partition, .tres, .billing])'
		done
}

test_expect_success "a plain capture has the limits, the node's state and the reservation" '
	live capture -o "$PWD/plain" >out && answers plain >expected &&
	grep "^\[\"$full\",\"limit\",false,\[\"$running\"\].*GrpTRES.*zqlab" expected &&
	grep "^\[\"$large\",\"limit\",true,.*MaxTRESPerUser.*zqcap.*zqchip" expected &&
	grep "^\[\"$long\",\"limit\",true,.*MaxWall.*zqshort" expected &&
	grep "^\[\"$blocked\",\"reservation\"" expected &&
	grep "MaxSubmitJobs\",\"zqcy\",null,2,1" expected &&
	sticket why plain "$drained" >out && says "zqann broke it" out
'

test_expect_success 'written anew, it gives the same answers' '
	sticket capture plain -o anew >out && answers anew >actual && test_cmp expected actual &&
	sticket why anew "$drained" >out && says "zqann broke it" out
'

test_expect_success 'anonymized, it has no name left, and the same answers by its key' '
	live capture -o "$PWD/direct" --anonymize >out && sticket capture plain -o sent --anonymize >out &&
	test -s direct/limits.txt && ! grep -ri -e zq -e "$CLUSTER" direct sent &&
	awk -F"|" "NR > 2 { print \"s/\" \$2 \"/\" \$3 \"/g\" }" sent.key >names.sed &&
	answers sent | sed -f names.sed >actual && test_cmp expected actual
'

test_done
