#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket replay while jobs are submitted, changed, started and ended'
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

# For a longer soak, set it in the environment.
: "${POLLS:=20}"

cat >tree <<END
qos high Priority=10
account physics Fairshare=3
account optics Parent=physics Fairshare=2
account bio Fairshare=2
user ann Account=physics RawUsage=3000000 QOS=normal,high
user bob Account=physics Fairshare=2 RawUsage=1000000 QOS=normal,high
user cat Account=optics RawUsage=250000 QOS=normal,high
user dan Account=optics RawUsage=700000 QOS=normal,high
user eve Account=bio RawUsage=4000000 QOS=normal,high
user $(id -un) Account=bio RawUsage=20000
END

# With a prime for the weight of age, no wait makes up exactly for another term. Such
# ties fall by the last bit, which decides who takes the earlier turn.
cat >slurm.conf <<'END'
PriorityDecayHalfLife=1-0
PriorityCalcPeriod=1
PriorityMaxAge=60
PriorityWeightAge=10007
PriorityWeightFairshare=100000
PriorityWeightJobSize=1600
PriorityWeightPartition=1000
PriorityWeightQOS=500
PriorityWeightTRES=cpu=160
NodeName=node1 CPUs=16 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES PriorityJobFactor=1
PartitionName=other Nodes=ALL PriorityJobFactor=4
PartitionName=quick Nodes=ALL PriorityTier=2
END

users=(ann bob cat dan eve)
changes=(Partition=other Partition=main QOS=high QOS=normal Nice=7 Nice=0
	TimeLimit=20 'Partition=main,other')

queue_one() { submit "${users[RANDOM % 5]}" --time=30 -c$((13 + RANDOM % 4)) >>ids; }

# The waiting jobs never fit beside the one that fill_up starts; short ones do.
churn() {
	local id
	while test -e churning; do
		queue_one
		for _ in 1 2 3; do
			id=$(shuf -n1 ids)
			scontrol update job "$id" "${changes[RANDOM % ${#changes[@]}]}"
		done
		case $((RANDOM % 6)) in
		0) scontrol hold "$id" && scontrol release "$id" ;;
		1) scancel "$id" ;;
		2) submit "$(id -un)" -pquick --time=1 --wrap='sleep 1' ;;
		esac
		sleep 0.1
	done >/dev/null 2>&1
}

fill_up() {
	local id
	id=$(submit "$(id -un)" -pquick -c4) && wait_for job_is "$id" RUNNING &&
		for _ in $(seq 20); do queue_one || return; done
}

soak() {
	local churner poll
	touch churning
	churn &
	churner=$!
	for poll in $(seq "$POLLS"); do
		in_cluster "$STICKET" replay --json >"$1.$poll.json"
		jq -c '[.verdict, .explanation[0], .mismatches[:3]]' "$1.$poll.json"
		sleep 0.3
	done >verdicts
	rm churning
	wait "$churner"
	grep -v '^\["match"' verdicts
	echo "$1: $(grep -c '^\["match"' verdicts) of $POLLS polls match" | tee -a counts
	! grep '^\["mismatch"' verdicts &&
		test $((4 * $(grep -c '^\["match"' verdicts))) -ge $((3 * POLLS)) &&
		grep -q updated_since_pass "$1".*.json
}

test_expect_success 'a cluster with a queue' '
	cluster_up --tree tree --conf slurm.conf --set PriorityType=priority/multifactor &&
	fill_up
'

test_expect_success 'priority/multifactor' 'soak multifactor'

test_expect_success 'priority/ticket with turns' '
	daemon stop slurmctld &&
	conf_set PriorityType=priority/ticket &&
	echo TurnWeight=100000 >"$CLUSTER/etc/ticket.conf" &&
	daemon start slurmctld &&
	soak ticket
'

test_expect_success 'once the queue rests, every turn is recomputed' '
	is_recomputed() {
		in_cluster "$STICKET" replay --json >replay.json &&
		json_is replay.json ".verdict == \"match\" and any(.jobs[]; .factors.turn > 0) and
			all(.jobs[]; .basis.turn == \"recomputed\" and .factors.site == 0)"
	} &&
	WAIT_SECS=150 wait_for is_recomputed
'

test_expect_success 'a wrong weight is still a mismatch' '
	test_expect_code 1 in_cluster "$STICKET" replay --set PriorityWeightFairshare=50000 &&
	test_expect_code 1 in_cluster "$STICKET" replay --set PriorityWeightJobSize=800
'

test_done
