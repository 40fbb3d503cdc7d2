#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='policies for GPU clusters, and reloading them'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
account lab
user cruncher Account=lab RawUsage=9000000 TRESUsage=cpu=9000000,gres/gpu=60
user trainer Account=lab RawUsage=60000 TRESUsage=cpu=60000,gres/gpu=30000
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityWeightFairshare=0
PriorityWeightJobSize=16000
NodeName=gpu[1-2] CPUs=64 Sockets=2 CoresPerSocket=32 RealMemory=64000 Gres=gpu:a100:8
NodeName=cpu[1-2] CPUs=2 RealMemory=64000
PartitionName=gpu Nodes=gpu[1-2] Default=YES State=DOWN
PartitionName=cpu Nodes=cpu[1-2] State=DOWN
END

# Each way of asking gets 8 of the partition's 16 GPUs.
all_ways_count() {
	local way id
	for way in --gres=gpu:8 --gres=gpu:a100:8 --gpus=8 --gpus=a100:8 \
		"-N2 --gpus-per-node=4" "-N2 --gres=gpu:4" "-n4 --gpus-per-task=2" \
		"-n4 --gpus-per-task=a100:2" \
		"-N1 --sockets-per-node=2 --gpus-per-socket=4"; do
		echo "$way"
		# shellcheck disable=SC2086 # some ways take several options
		id=$(submit trainer $way) && priority_is "$id" 8000 || return
	done
}

test_expect_success 'JobSize=slurm puts many CPUs before many GPUs' '
	plugin_up --tree tree --conf slurm.conf &&
	few=$(submit cruncher -c48 --gres=gpu:1) &&
	many=$(submit trainer -c8 --gres=gpu:8) &&
	outranks $few $many
'

test_expect_success 'JobSize=gpu reverses that as soon as it is loaded' '
	reconfigure JobSize=gpu &&
	priority_is $few 1000 &&
	priority_is $many 8000
'

test_expect_success 'every way of asking for GPUs counts' all_ways_count

test_expect_success 'under FairShareBy, CPU hours cost no GPU priority' '
	conf_set PriorityWeightFairshare=3000 PriorityWeightJobSize=0 &&
	both=$(submit cruncher -p gpu,cpu) &&
	reconfigure Algorithm=fair_tree FairShareBy=gpu:gres/gpu &&
	outranks $few $many &&
	is "$(sprio_field $both %Y -p gpu)" 2000 &&
	is "$(sprio_field $both %Y -p cpu)" 1000 &&
	is "$(share_field lab cruncher FairShare)" 0.333333
'

test_expect_success 'a formula shows in SITE, on top of the site factor' '
	conf_set PriorityWeightFairshare=0 &&
	scontrol update job $many sitefactor=5 &&
	reconfigure "Formula=\"100 * ngpus + ncpus / 16\"" &&
	priority_is $many 805 &&
	is "$(sprio_field $many %S)" 805 &&
	priority_is $few 103
'

test_expect_success 'sticket computes the same numbers' sticket_agrees

test_expect_success 'a bad file is logged, and changes nothing' '
	reconfigure JobSize=gpu "Formula=ngpus^2" &&
	grep "ticket.conf:2: .*\*\*" "$CLUSTER/log/slurmctld.log" &&
	priority_is $many 805
'

test_expect_success 'nor does it after a restart' '
	after_pass daemon restart slurmctld &&
	priority_is $many 805 &&
	priority_is "$(submit trainer -c16 --gpus=2)" 201
'

test_expect_success 'with no earlier good policy the controller does not start' '
	daemon stop slurmctld &&
	rm "$CLUSTER/state/priority_ticket_policy" &&
	lines=$(log_count "ticket.conf:2: ") &&
	! daemon start slurmctld &&
	test "$(log_count "ticket.conf:2: ")" -gt $lines &&
	rm "$CLUSTER/etc/ticket.conf" &&
	after_pass daemon start slurmctld &&
	priority_is $many 5
'

test_expect_success 'sticket follows a formula that SITE cannot hold' '
	for formula in 3e9 1e30 -1e12; do
		reconfigure Formula=$formula && sticket_agrees || return
	done
'

test_expect_success 'a formula that fails is 0, and logged once a pass' '
	reconfigure "Formula=\"1000 / (ngpus - 8)\"" &&
	priority_is $many 5 &&
	is "$(log_count "Formula failed for 10 job")" 1
'

narrow_stream() {
	local i
	for i in 1 2 3 4; do
		small[i]=$(submit cruncher -p cpu -c2 -t60) || return
	done
	wait_for job_is "${small[2]}" RUNNING
}

# Room for one small job comes free again and again, but never all of it.
test_expect_success 'small jobs hold back a whole-partition job' '
	drain_queue &&
	sed -i "/^PartitionName=cpu/s/State=DOWN//" "$CLUSTER/etc/slurm.conf" &&
	scontrol update PartitionName=cpu State=UP &&
	reconfigure "Formula=\"1000 / ncpus\"" &&
	narrow_stream &&
	wide=$(submit trainer -p cpu -N2 -c2 -t60) &&
	let_pass 600 &&
	scancel ${small[1]} &&
	wait_for job_is ${small[3]} RUNNING &&
	job_is $wide PENDING
'

test_expect_success 'the guard lifts it, in SITE, and it starts' '
	next=$(submit trainer -p cpu -N2 -c2 -t60) &&
	let_pass 600 &&
	reconfigure "Formula=\"1000 / ncpus\"" StarveAfter=5 StarveWidth=0.75 &&
	priority_is $wide 2000000000 &&
	is "$(sprio_field $wide %S)" 2000000000 &&
	priority_is $next 250 &&
	scancel ${small[2]} && wait_for job_is ${small[2]} CANCELLED &&
	scancel ${small[3]} &&
	wait_for job_is $wide RUNNING &&
	job_is ${small[4]} PENDING
'

real_priority_is() { is "$(job_field "$1" %Q)" "$2"; }

test_expect_success 'the lift ends, and the same user must wait again' '
	WAIT_SECS=10 wait_for real_priority_is $wide 250 &&
	let_pass 120 &&
	priority_is $next 250 &&
	let_pass 240 &&
	priority_is $next 2000000000
'

test_expect_success 'a job that a limit blocks is not lifted' '
	sacctmgr -i modify user trainer set MaxJobs=1 &&
	let_pass 60 &&
	wait_for real_priority_is $next 250 && job_is $next PENDING &&
	sacctmgr -i modify user trainer set MaxJobs=-1 &&
	let_pass 60 &&
	wait_for real_priority_is $next 2000000000
'

test_expect_success 'GPUs count where they are not a TRES' '
	drain_queue &&
	echo JobSize=gpu >ticket.conf &&
	sed "s/TRESUsage=.*//" tree >plain-tree &&
	plugin_up --no-slurmd --tree plain-tree --conf slurm.conf \
		--ticket-conf ticket.conf --set AccountingStorageTRES=cpu &&
	! sacctmgr show tres | grep gpu &&
	all_ways_count
'

test_expect_success 'and without slurmdbd' '
	plugin_up --no-slurmd --no-slurmdbd --conf slurm.conf \
		--ticket-conf ticket.conf --set PriorityWeightAge=1000 &&
	add_login trainer &&
	a=$(submit trainer --gpus=8) &&
	wait_for is_ageing $a &&
	let_pass 86400 &&
	priority_is $a 8000
'

test_done
