#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='a pass that reuses scores gives what reading every job gives'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
qos high Priority=10
qos top Priority=20
account physics
user ann Account=physics RawUsage=3000 QOS=normal,high Priority=8
user bob Account=physics RawUsage=1000 QOS=normal,high Priority=2
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityMaxAge=1
PriorityWeightAge=100
PriorityWeightAssoc=400
PriorityWeightJobSize=1600
PriorityWeightPartition=1000
PriorityWeightQOS=5000
PriorityWeightTRES=cpu=160,gres/gpu=4000
NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:4
NodeName=node2 CPUs=16 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES State=DOWN PriorityJobFactor=1
PartitionName=fast Nodes=node1 State=DOWN PriorityJobFactor=4
END

echo 'Formula="1000 * fairshare_factor + 7 * ncpus + walltime / 60"' >ticket.conf

rows() { sprio --noheader --format='%i %r %Y %S %A %B %F %J %P %Q %N %60T' | sort; }

all_age() { ! scontrol show job | grep AccrueTime=Unknown; }

reused() {
	sed -n 's/.* full pass: .*reused=\([0-9]*\).*/\1/p' "$CLUSTER/log/slurmctld.log" | tail -n 1
}

# One pass in 32 reads these jobs again, so of two passes one must reuse them.
passes_reuse() {
	local first
	let_pass 70 && first=$(reused) && let_pass 70 &&
		test $((first + $(reused))) -gt 0
}

# The change shows, and lasts, as sticket computes it from the whole cluster.
follows() {
	rows >before && "$@" && wait_for all_age && let_pass 70 && let_pass 70 &&
		rows >passed && ! cmp -s before passed &&
		passes_reuse && rows >later &&
		test_cmp passed later && sticket_agrees
}

test_expect_success 'waiting jobs are reused' '
	plugin_up --no-slurmd --tree tree --conf slurm.conf --ticket-conf ticket.conf &&
	a=$(submit ann -c8 -t10 --gres=gpu:2 --qos=high --nice=7) &&
	b=$(submit bob -c2 -t20 -p main,fast) &&
	c=$(submit bob -c1 -t30) &&
	d=$(submit bob -c4 -t40) &&
	wait_for all_age && let_pass 70 && passes_reuse && sticket_agrees
'

test_expect_success 'usage' '
	follows sacctmgr -i modify user ann where Account=physics set RawUsage=0
'

test_expect_success 'the priority of a QOS that no job has' '
	follows sacctmgr -i modify qos top set Priority=40
'

test_expect_success 'the priority of an association' '
	follows sacctmgr -i modify user bob where Account=physics set Priority=5
'

test_expect_success 'the factor of a partition' '
	follows scontrol update PartitionName=fast PriorityJobFactor=8
'

test_expect_success 'the nodes of a partition' '
	follows scontrol update PartitionName=fast Nodes=node[1-2]
'

test_expect_success 'an update of a job' '
	follows scontrol update JobId=$b QOS=high
'

update_while_held() {
	scontrol hold "$1" && scontrol update JobId="$1" Nice=50 && scontrol release "$1"
}

test_expect_success 'an update of a held job' 'follows update_while_held $c'

test_expect_success 'scontrol top' 'follows scontrol top $c'

test_expect_success 'a priority set by hand stays' '
	scontrol update JobId=$d Priority=77 && passes_reuse && priority_is $d 77
'

reuses_all() { let_pass 70 && test "$(reused)" = "$1"; }

test_expect_success 'arrays and dependent jobs are reused, until a dependency is met' '
	scancel $d && array=$(submit bob --array=1-3 -t10) &&
	later=$(submit ann -t10 --dependency=afterany:$c) &&
	wait_for is_ageing $array && wait_for reuses_all 5 && was=$(job_field $later %Q) &&
	scancel $c && wait_for is_ageing $later && let_pass 70 &&
	priority_is $later $((was + 100)) && sticket_agrees
'

STALE="had changed unnoticed"

test_expect_success 'so far no job has changed unnoticed' 'is "$(log_count "$STALE")" 0'

# changed_silently MEMBER: queue $id, and have the site factor plugin change it.
changed_silently() {
	id=$(submit bob -c1 -t60 --comment="$1") && wait_for all_age &&
		let_pass 70 && let_pass 70 && was=$(job_field "$id" %Q) && let_pass 1000
}

# The formula gives a point for each minute, and half the CPUs on half the
# nodes are half of PriorityWeightJobSize.
test_expect_success 'a silent change of the time limit or the CPUs shows at once' '
	cp "$SHIMS/site_factor_counting.so" "$CLUSTER/plugins/" &&
	conf_set PrioritySiteFactorPlugin=site_factor/counting &&
	after_pass daemon restart slurmctld &&
	changed_silently time_limit && priority_is $id $((was + 540)) &&
	changed_silently total_cpus && test "$(sprio_field $id %J)" = 800
'

is_logged_later() { let_pass 70 && test "$(log_count "$STALE")" -gt 0; }

test_expect_success 'any other silent change is mended in its turn, and logged' '
	changed_silently nice && WAIT_SECS=300 wait_for is_logged_later &&
	priority_is $id $((was - 50)) && let_pass 70 &&
	is "$(log_count "1 job(s), JobId=$id first, $STALE")" 1
'

test_done
