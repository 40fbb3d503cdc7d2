#!/bin/bash

test_description='the simulator against a controller with limits, arrays, dependencies and preemption

SEEDS="1 2 3 4 5" runs more workloads than the first.'

# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

test_have_prereq REAL_USERS || skip_script "other users' jobs cannot run"

cat >tree <<EOF
qos scavenger PreemptMode=requeue
qos spot PreemptMode=cancel
modify qos normal set Preempt=scavenger,spot
account light Fairshare=1 GrpTRES=gres/gpu=4
account heavy Fairshare=1
account urgent Fairshare=1
user fay Account=urgent
user ann Account=light RawUsage=100000
user bob Account=light RawUsage=400000
user cyd Account=heavy RawUsage=3000000 MaxJobs=2
user dee Account=heavy RawUsage=9000000
user eve Account=heavy RawUsage=20000000 QOS=normal,scavenger,spot
EOF

cat >nodes <<EOF
NodeName=g[1-2] CPUs=16 RealMemory=64000 Gres=gpu:4
PartitionName=gpu Nodes=g[1-2] Default=YES
SchedulerParameters=bf_interval=1,bf_resolution=1,sched_interval=1,batch_sched_delay=0,sched_min_interval=0
PreemptType=preempt/qos
PreemptMode=REQUEUE
EOF

# workload SEED: USER GPUS SECONDS KIND, where KIND is one, array, after (the job
# before it) or a QOS.
workload() {
	awk -v x="$1" 'function draw(n) { x = x * 75 % 65537; return int(x / 7) % n + 1 }
	BEGIN {
		x = 1000 + 37 * x
		split("ann bob cyd dee", users)
		split("1 1 1 2 2", gpus)
		for (i = 1; i <= 28; i++)
			print users[draw(4)], i % 9 ? gpus[draw(5)] : 1, 2 + draw(4),
				i % 9 == 0 ? "array" : i % 4 == 0 ? "after" : "one"
		print "eve", 1, 20, "scavenger"
		print "eve", 1, 20, "spot"
	}'
}

# Last comes a job of the whole cluster, which waits until both of eve's have
# started, and so preempts them.
submit_workload() {
	local user gpus secs kind id extra
	while read -r user gpus secs kind; do
		case $kind in
		one) extra=() ;;
		array) extra=(--array=1-4%2) ;;
		after) extra=(--dependency="afterany:$id") ;;
		*) extra=(--qos="$kind") ;;
		esac
		id=$(submit "$user" --gres="gpu:$gpus" --mem=1G --time=10 "${extra[@]}" \
			--wrap="sleep $secs" </dev/null) || return
	done < <(workload "$1")
	submit fay --nodes=2 --gres=gpu:4 --mem=1G --time=10 --wrap="sleep 3" \
		--dependency="after:$((id - 1)):$id" >/dev/null
}

queue_is_empty() { test -z "$(squeue --noheader)"; }

# log_is_complete FIRST_ID
log_is_complete() {
	sacct -aXDP -o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,State,AllocTRES |
		awk -F"|" -v first="$1" 'NR == 1 || $1 + 0 >= first' >sacct.txt &&
		test "$(grep -cE "\|(COMPLETED|PREEMPTED|CANCELLED[^|]*)\|" sacct.txt)" -ge 41 &&
		! grep -qE "RUNNING|PENDING" sacct.txt
}

agreement() {
	sticket simulate "$@" --trace sacct.txt --starts --json >simulated.json &&
		jq --rawfile log sacct.txt -f "$TOP_SRCDIR/testsuite/plugin/agreement.jq" simulated.json
}

# A requeued job waits until its credential has expired.
test_expect_success 'start a cluster of two GPU nodes' '
	cluster_up --tree tree --conf nodes &&
	sed -i "/^AuthInfo=/s/$/,cred_expire=10/" "$CLUSTER/etc/slurm.conf" &&
	daemon restart slurmctld slurmd
'

# As in t1500, a first job holds every GPU until the rest are queued.
for seed in ${SEEDS:-1}; do
	test_expect_success "workload $seed runs, and a job is preempted" '
		gate=$(submit dee --nodes=2 --gres=gpu:4 --mem=1G --time=30) &&
		wait_for job_is "$gate" RUNNING &&
		sleep 1 &&
		submit_workload "$seed" &&
		in_cluster sticket capture -o "before-$seed" &&
		scancel "$gate" &&
		WAIT_SECS=300 wait_for queue_is_empty &&
		wait_for log_is_complete "$gate" &&
		cp sacct.txt "sacct-$seed.txt" &&
		grep -E "PREEMPTED|REQUEUED" sacct.txt
	'

	test_expect_success "the simulator starts workload $seed in much the same order" '
		agreement "before-$seed" | tee agreement.json &&
		json_is agreement.json ".jobs == 41 and .rho >= 0.9" &&
		json_is simulated.json ".not_followed == [] and .policies[0].preemptions > 0"
	'
done

test_expect_success 'it does worse without the limits' '
	agreement "before-$seed" --limit light:GrpTRES=gres/gpu=none --limit cyd:MaxJobs=none |
		tee loose.json &&
	json_is loose.json ".rho < $(jq .rho agreement.json)"
'

test_expect_success 'live, simulate and tune fetch the log' '
	in_cluster sticket simulate --json >live.json &&
	json_is live.json ".jobs >= 39 and .recorded.jobs == .jobs and .recorded.mean_wait_secs > 0" &&
	in_cluster sticket tune --tries 2 --json >tune.json &&
	json_is tune.json ".recorded == $(jq -c .recorded live.json)"
'

test_done
