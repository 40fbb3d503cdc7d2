#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket replays what a running controller prints'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
qos high Priority=10
account physics Fairshare=3
account optics Parent=physics Fairshare=2
account bio Fairshare=2
user ann Account=physics RawUsage=3000.7 TRESUsage=cpu=900000000,gres/gpu=6000000 QOS=normal,high Priority=8
user bob Account=physics Fairshare=2 RawUsage=1000 TRESUsage=cpu=60000000,gres/gpu=900000000
user cat Account=optics RawUsage=0.25 TRESUsage=cpu=6000000,gres/gpu=300000000
user dan Account=optics RawUsage=700
user eve Account=bio RawUsage=4000 TRESUsage=cpu=600000000,gres/gpu=60000000
user fay Account=bio
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=1-0
PriorityCalcPeriod=10
PriorityMaxAge=60
PriorityWeightAge=1000
PriorityWeightFairshare=100000
PriorityWeightAssoc=400
PriorityWeightJobSize=1600
PriorityWeightPartition=1000
PriorityWeightQOS=50
PriorityWeightTRES=cpu=160,gres/gpu=4000
NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES State=DOWN PriorityJobFactor=1
PartitionName=gpu Nodes=ALL State=DOWN PriorityJobFactor=4
PartitionName=open Nodes=ALL PriorityJobFactor=2
END

# replays FILTER [INPUT...]: a match of which the filter is true.
replays() {
	in_cluster "$STICKET" replay --json "${@:2}" >replay.json
	json_is replay.json '.verdict == "match"' && json_is replay.json "$1" && return
	in_cluster "$STICKET" replay "${@:2}"
	return 1
}

# Every term is worked out afresh, and comes to the priority that sprio shows.
all_recomputed='(.jobs | length) == 7 and all(.jobs[];
	(.priority - .recorded_priority | fabs) <= 1 and (.basis |
	[.age, .assoc, .fairshare, .job_size, .partition, .qos, .tres] |
	unique) == ["recomputed"])'

# The controller shows its policy in the configuration too.
save_without_policy() {
	in_cluster "$STICKET" capture -o "$1" && rm "$1/ticket.conf" &&
		sed -i /^PriorityParameters/d "$1/config.txt"
}

save_tables() {
	sshare -a -l >sshare.txt && sshare -a >sshare-short.txt && sprio -l >sprio.txt
}

# The same from the cluster and from the two tables that people post.
replays_as() {
	replays ".algorithm == \"$1\" and $all_recomputed" &&
		save_tables &&
		replays ".algorithm == \"$1\"" sshare.txt sprio.txt &&
		replays ".algorithm == \"$1\"" sshare-short.txt sprio.txt
}

run_a_job() {
	local id
	id=$(submit "$1" --partition=open -c8) &&
		wait_for job_is "$id" RUNNING &&
		sleep 2 &&
		scancel "$id" &&
		wait_for job_is "$id" CANCELLED
}

test_expect_success 'a cluster with a queue' '
	plugin_up --tree tree --conf slurm.conf &&
	submit ann -c8 --qos=high --nice=7 &&
	submit ann -pgpu --gres=gpu:1 -c4 &&
	submit bob -pmain,gpu --gres=gpu:4 -c2 &&
	submit cat -pgpu --gres=gpu:2 &&
	submit eve -c16 &&
	last=$(submit eve -pgpu --gres=gpu:3) &&
	submit fay --hold &&
	wait_for is_ageing $last &&
	let_pass 700
'

for algorithm in spread strict ticket fair_tree classic depth_oblivious; do
	test_expect_success "$algorithm" '
		reconfigure Algorithm=$algorithm &&
		replays_as $algorithm
	'
done

test_expect_success 'Active=pending is inferred from a held job' '
	reconfigure Algorithm=ticket Active=pending &&
	save_without_policy pending &&
	replays "any(.settings[]; .name == \"Active\" and .value == \"pending\")" pending
'

test_expect_success 'a formula, JobSize and FairShareBy are recomputed' '
	reconfigure JobSize=gpu FairShareBy=gpu:gres/gpu \
		"Formula=\"100 * ngpus + 5000 * fairshare_factor + eligible_time / 60\"" &&
	replays "$all_recomputed and all(.jobs[];
		.basis.formula == \"recomputed\" and .factors.formula > 0 and
		.factors.site == 0)"
'

test_expect_success 'without ticket.conf they are inferred, or taken as recorded' '
	save_without_policy unknown &&
	replays "[.settings[] | select(.basis == \"inferred\") | .value] ==
		[\"spread\", \"gpu:gres/gpu\", \"gpu\"]" unknown &&
	save_tables &&
	sticket replay --json sshare.txt sprio.txt >replay.json &&
	json_is replay.json ".verdict == \"undetermined\" and .algorithm == \"spread\""
'

test_expect_success 'another formula is a mismatch' '
	test_expect_code 1 in_cluster "$STICKET" replay --set "Formula=ngpus"
'

test_expect_success REAL_USERS 'a lifted job' '
	small=$(submit dan -popen) &&
	wait_for job_is $small RUNNING &&
	wide=$(submit eve -popen -c16) &&
	wait_for is_ageing $wide &&
	let_pass 700 &&
	reconfigure StarveAfter=1 StarveWidth=0.9 &&
	replays "all(.jobs[]; (.factors.lift > 0) == (.id == \"$wide\") and
		(.priority - .recorded_priority | fabs) <= 1)" &&
	scancel $wide $small &&
	wait_for job_is $small CANCELLED
'

test_expect_success REAL_USERS 'a job that runs and ends between passes' '
	reconfigure Algorithm=strict &&
	before=$(share_field physics bob RawUsage) &&
	run_a_job bob &&
	test "$(share_field physics bob RawUsage)" -gt "$before" &&
	replays "any(.quirks[]; .id == \"usage_since_pass\")" &&
	let_pass 700 &&
	replays ".quirks == []"
'

test_expect_success 'a job that is submitted between passes' '
	late=$(submit dan -c3) &&
	replays "any(.jobs[]; .id == \"$late\" and .check == \"match\")" &&
	scancel $late
'

stock_ranked() { test "$(sprio -h -o %F | sort -u | wc -l)" -gt 2; }

for flags in fair_tree:ACCRUE_ALWAYS classic:NO_FAIR_TREE; do
	test_expect_success "priority/multifactor with ${flags#*:}" '
		daemon stop slurmctld &&
		rm -f "$CLUSTER/etc/ticket.conf" &&
		conf_set PriorityType=priority/multifactor PriorityFlags=${flags#*:} &&
		daemon start slurmctld &&
		wait_for stock_ranked &&
		replays_as ${flags%:*}
	'
	test_expect_success REAL_USERS 'and once a job has ended there' '
		run_a_job eve &&
		replays ".algorithm == \"${flags%:*}\""
	'
done

test_done
