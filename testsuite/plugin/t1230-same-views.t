#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='privacy, flags and site factors are as under priority/multifactor'
# shellcheck source=testsuite/plugin/twins.sh
. "$(dirname "$0")/twins.sh"

cat >tree <<END
qos high Priority=10
qos low Priority=3
account physics Fairshare=3
account bio
user $ME Account=physics
user ann Account=physics RawUsage=3000 QOS=normal,high,low Priority=4
user bob Account=physics RawUsage=1000
user cat Account=bio RawUsage=4000
user opal Account=bio AdminLevel=Operator
coordinator Account=physics Names=bob
login eve
END

cat >slurm.conf <<'END'
PriorityMaxAge=60
PriorityWeightAge=7001
PriorityWeightFairshare=100003
PriorityWeightAssoc=401
PriorityWeightJobSize=1601
PriorityWeightPartition=1009
PriorityWeightQOS=53
PriorityWeightTRES=cpu=163
PrivateData=jobs
PartitionName=main Nodes=ALL Default=YES
PartitionName=slow Nodes=ALL State=DOWN PriorityJobFactor=2
PartitionName=fast Nodes=ALL State=DOWN PriorityJobFactor=5 PriorityTier=2
END

echo Algorithm=fair_tree >ticket.conf

! slurm_is_since 24.11 || test_set_prereq SEVERAL_QOS

users_seen_by() { as_user "$1" sprio -h -o %u | sort -u | xargs echo sees; }

sees() { is "$(same users_seen_by "$1")" "sees${2:+ $2}"; }

test_expect_success 'two clusters start' '
	twins_up --tree tree --conf slurm.conf --ticket-conf ticket.conf &&
	a=$(same submit ann -p slow,fast -c8 -t30 --qos=low) &&
	c=$(same submit cat -p slow -t5) &&
	tick 60 && same priorities
'

test_expect_success REAL_USERS 'PrivateData: owner, coordinator, operator and stranger' '
	sees ann ann && sees bob ann && sees opal "ann cat" && sees eve ""
'

test_expect_success SEVERAL_QOS 'a job with several QOS has a priority for each' '
	q=$(same submit ann -p slow,fast -t30 --qos=low,high) &&
	is "$(sprio_field $q %Y | sort -u | wc -l)" 4 &&
	tick 60 && same priorities && both end_job $q
'

test_expect_success 'sshare shows no placeholder for a user that no pass has seen' '
	both sacctmgr -i add user eve Account=bio &&
	both wait_for share_field bio eve RawShares &&
	shares | grep "|eve|" >new && cat new && ! grep -E "[0-9]{9}" new &&
	tick 60 && same shares
'

install_site_factor() { cp "$SHIMS/site_factor_counting.so" "$CLUSTER/plugins/"; }

test_expect_success 'a site factor plugin is asked at submission and on each pass' '
	both install_site_factor &&
	set_both PrioritySiteFactorPlugin=site_factor/counting &&
	both drain_queue &&
	s=$(same submit ann -p slow) &&
	is "$(same sprio_field $s %S)" 100 &&
	tick 60 && tick 60 && same priorities &&
	is "$(sprio_field $s %S)" 102 &&
	both drain_queue
'

for algorithm in classic depth_oblivious; do
	test_expect_success REAL_USERS "$algorithm: PrivateData hides the same" '
		use_algorithm $algorithm &&
		both submit ann -p slow && both submit cat -p slow &&
		sees ann ann && sees bob ann && sees opal "ann cat" && sees eve "" &&
		both drain_queue
	'
done

# With this flag multifactor lists finished jobs too.
priorities_from() { priorities | awk -v first="$1" '$1 >= first'; }

test_expect_success 'CALCULATE_RUNNING keeps the priority of a running job fresh' '
	echo Algorithm=fair_tree >"$OURS/etc/ticket.conf" &&
	set_both PrioritySiteFactorPlugin=site_factor/none \
		PriorityFlags=CALCULATE_RUNNING,SMALL_RELATIVE_TO_TIME,MAX_TRES &&
	a=$(same submit ann -p slow,fast -c8 -t30 --qos=low) &&
	r=$(same run_job physics -c8 -t100) &&
	was=$(same job_field $r %Q) &&
	tick 1200 && same priorities_from $a &&
	is "$(sprio -h -o %i | sort -u | wc -l)" 2 && same books &&
	test "$(same job_field $r %Q)" != $was
'

test_expect_success 'the other flags' '
	set_both PriorityFavorSmall=YES PriorityFlags=NO_NORMAL_ALL,ACCRUE_ALWAYS,INCR_ONLY &&
	both submit cat -p fast -c3 --begin="$(date -d @$(($(now) + 9000)) +%FT%T)" &&
	tick 600 && same priorities
'

test_expect_success REAL_USERS 'PrivateData with MCS labels' '
	set_both MCSPlugin=mcs/account MCSParameters=enforced,noselect,privatedata &&
	both drain_queue &&
	both submit ann -p slow && both submit cat -p slow &&
	sees eve cat && sees bob ann && sees opal "ann cat"
'

test_expect_success 'without slurmdbd, age and fairshare count for nothing' '
	twins_start --no-slurmdbd --no-slurmd --conf slurm.conf &&
	a=$(same submit $ME -p slow,fast -c8 --nice=3) &&
	let_pass 600 && same priorities &&
	is "$(sprio_field $a "%A|%F|%P" -p fast)" "0|0|1009"
'

test_done
