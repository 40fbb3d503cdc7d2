#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='the plugin gives priorities that sprio, squeue and sshare agree on'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
qos high Priority=10
qos low Priority=4
account physics Fairshare=3
account bio Fairshare=1
user ann Account=physics RawUsage=3000 QOS=normal,high,low Priority=8
user bob Account=physics RawUsage=1000 QOS=normal,high,low Priority=2
user cat Account=bio RawUsage=4000
coordinator Account=physics Names=bob
login eve
END

# The partitions are down, so that the jobs wait.
cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityMaxAge=10
PriorityWeightFairshare=100000
PriorityWeightAssoc=400
PriorityWeightJobSize=1600
PriorityWeightPartition=1000
PriorityWeightQOS=50
PriorityWeightTRES=cpu=160,gres/gpu=4000
NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:4
NodeName=node2 CPUs=16 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES State=DOWN PriorityJobFactor=1
PartitionName=fast Nodes=node1 State=DOWN PriorityJobFactor=4 PriorityTier=2
END

echo Algorithm=fair_tree >ticket.conf

test_expect_success 'it links only libc and libm' '
	readelf -d "$PLUGIN" | sed -n "s/.*(NEEDED).*\[\(.*\)\.so.*/\1/p" >needed &&
	grep -x libc needed &&
	! grep -vxE "lib(c|m|pthread|asan|ubsan)|ld-linux.*" needed
'

test_expect_success 'it exports only what Slurm looks up' '
	nm -D --defined-only "$PLUGIN" | awk "{ print \$3 }" >exports &&
	grep -x priority_p_set exports &&
	! grep -vxE "init|fini|plugin_(name|type|version)|priority_p_.*|__odr.*" exports
'

test_expect_success 'a pass runs as soon as the controller has started' '
	plugin_up --no-slurmd --tree tree --conf slurm.conf --ticket-conf ticket.conf
'

# Fair Tree ranks root, bob, ann, cat: 4/4, 3/4, 2/4 and 1/4.
test_expect_success 'sshare shows the standings' '
	is "$(share_field physics bob FairShare)" 0.750000 &&
	is "$(share_field physics ann FairShare)" 0.500000 &&
	is "$(share_field bio cat FairShare)" 0.250000 &&
	is "$(share_field physics ann NormUsage)" 0.375000 &&
	is "$(share_field physics ann EffectvUsage)" 0.750000 &&
	is "$(share_field physics "" LevelFS)" 1.200000
'

# 50000 + 400 + 1600 * (1/2 + 8/32) / 2 + 250 + 20 + 160 * 8/32 + 4000 * 2/4 - 7
test_expect_success 'a new job has every term at once' '
	a=$(submit ann -c8 --gres=gpu:2 --qos=low --nice=7) &&
	priority_is $a 53303 &&
	is "$(sprio_field $a "%F|%B|%J|%P|%Q|%N|%S")" "50000|400|600|250|20|7|0" &&
	is "$(sprio_field $a %100T)" cpu=40,gres/gpu=2000 &&
	sprio -l -j $a | grep " 53303 "
'

test_expect_success 'sprio -n divides by the weights that sprio -w shows' '
	is "$(sprio_field $a %f -n)" 0.5000000 &&
	is "$(sprio_field $a %q -n)" 0.4000000 &&
	sprio -w | grep "Weights.* 100000 .* 1600 "
'

# In fast: 750 more for the partition, and 40 more for twice the part of its CPUs.
test_expect_success 'a job has a priority in each of its partitions' '
	b=$(submit ann -c8 --gres=gpu:2 --qos=low --nice=7 -p main,fast) &&
	is "$(sprio_field $b %Y -p main)" 53303 &&
	is "$(sprio_field $b %Y -p fast)" 54093 &&
	job_field $b %Q | grep -xE "53303|54093"
'

test_expect_success 'sticket computes the same numbers' sticket_agrees

test_expect_success 'they are the same after a restart, which calls no set' '
	sprio -l >before &&
	after_pass daemon restart slurmctld &&
	sprio -l >after &&
	test_cmp before after
'

test_expect_success 'sprio filters by user, job and partition' '
	c=$(submit cat) &&
	is "$(sprio -h -u cat -o %i | xargs)" $c &&
	is "$(sprio -h -j $a -o %i | xargs)" $a &&
	is "$(sprio -h -p fast -o %i | xargs)" $b
'

test_expect_success 'a pass with nothing to change changes nothing' '
	let_pass 60 &&
	grep "full pass" "$CLUSTER/log/slurmctld.log" | tail -n 1 |
		grep "jobs=3 changed=0 "
'

test_expect_success 'a hold and a priority set by hand outlast a pass' '
	was=$(job_field $c %Q) &&
	scontrol hold $c &&
	scontrol update job $b priority=77 &&
	let_pass 60 &&
	is "$(job_field $c %Q)" 0 &&
	is "$(job_field $b %Q)" 77 &&
	is "$(sprio_field $b %Y | xargs)" "77 77" &&
	scontrol release $c &&
	is "$(job_field $c %Q)" $was &&
	scancel $c
'

test_expect_success 'a site factor shows in SITE' '
	scontrol update job $a sitefactor=100 &&
	priority_is $a 53403 &&
	is "$(sprio_field $a %S)" 100
'

test_expect_success 'a task split from its array keeps true columns' '
	d=$(submit cat --array=1-3) &&
	wait_for priority_is $d "$(job_field $d %Q)" &&
	scontrol update job ${d}_2 comment=split &&
	squeue -h -r -j $d -o "%A %Q" | sort -u >real &&
	is "$(wc -l <real)" 2 &&
	sprio -h -u cat -o "%i %Y" | awk "{ print \$1, \$2 }" | sort >shown &&
	test_cmp real shown &&
	scancel $d
'

test_expect_success 'jobs age, up to PriorityMaxAge' '
	conf_set PriorityWeightAge=6000 && reconfigure &&
	young=$(sprio_field $a %A) &&
	let_pass 120 &&
	is_near $(($(sprio_field $a %A) - young)) 1200 100 &&
	let_pass 600 &&
	priority_is $a 59403
'

test_expect_success 'under INCR_ONLY sprio adds up to the priority that stayed' '
	conf_set PriorityFlags=INCR_ONLY PriorityWeightAge=1000 && reconfigure &&
	priority_is $a 59403 &&
	is "$(sprio_field $a "%A|%S")" "1000|5100"
'

test_expect_success 'an overflow is cut, shown as cut, and logged once a pass' '
	conf_set PriorityWeightAge=4294967000 &&
	sed -i "/^PriorityFlags=/d" "$CLUSTER/etc/slurm.conf" &&
	reconfigure &&
	priority_is $a 4294967295 &&
	lines=$(log_count "exceeds 32 bits") &&
	let_pass 60 &&
	is "$(log_count "exceeds 32 bits")" $((lines + 1)) &&
	conf_set PriorityWeightAge=0 && reconfigure
'

fairshare_is() { is "$(sprio_field "$1" %F)" "$2"; }

# The ranks are now root, bob, ann, eve, cat.
test_expect_success 'a new user is ranked within seconds, with no full pass' '
	full=$(passes full) &&
	sacctmgr -i add user eve Account=bio &&
	e=$(wait_for submit eve) &&
	WAIT_SECS=10 wait_for fairshare_is $e 40000 &&
	fairshare_is $a 60000 &&
	is "$(share_field bio eve FairShare)" 0.400000 &&
	is "$(passes full)" $full
'

test_expect_success 'so is a change of shares' '
	sacctmgr -i modify account bio set Fairshare=30 &&
	WAIT_SECS=10 wait_for fairshare_is $e 80000 &&
	is "$(passes full)" $full
'

test_expect_success 'under ticket, so is an idle user who submits' '
	scancel $e && reconfigure Algorithm=ticket &&
	fairshare_is $a 100000 &&
	full=$(passes full) &&
	e=$(submit eve) &&
	WAIT_SECS=10 wait_for fairshare_is $e 100000 &&
	test "$(sprio_field $a %F)" -lt 100000 &&
	is "$(passes full)" $full
'

test_expect_success 'a new partition counts at once' '
	scontrol create PartitionName=new Nodes=ALL State=DOWN PriorityJobFactor=2 &&
	n=$(submit cat -p new) &&
	is "$(sprio_field $n %P)" 500 &&
	scontrol update job $n partition=main
'

# bio has 30 of 34 shares and half the usage, and cat half of its shares and all
# of its usage: 2^(-(1/2) / (15/34)).
test_expect_success !SANITIZED 'sshare loads the plugin to compute FairShare' '
	conf_set PriorityFlags=NO_FAIR_TREE && reconfigure Algorithm=classic &&
	is_near "$(share_field bio cat FairShare)" 0.455861 0.000001 &&
	fairshare_is $n 45586 &&
	is "$(log_count "sshare cannot show")" 0 &&
	reconfigure Algorithm=strict &&
	is "$(log_count "sshare cannot show")" 1
'

users_seen_by() { as_user "$1" sprio -h -o %u | sort -u | xargs; }

test_expect_success REAL_USERS 'PrivateData=jobs hides rows from strangers' '
	is "$(users_seen_by cat)" "ann cat eve" &&
	conf_set PrivateData=jobs && reconfigure &&
	is "$(users_seen_by cat)" cat &&
	is "$(users_seen_by bob)" ann &&
	is "$(users_seen_by root)" "ann cat eve"
'

test_done
