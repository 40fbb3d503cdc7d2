#!/bin/bash

test_description='the simulator against a real controller, and as a job array'

# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

cat >tree <<EOF
account light Fairshare=1
account heavy Fairshare=1
user ann Account=light RawUsage=10000
user bob Account=light RawUsage=40000
user cyd Account=heavy RawUsage=300000
user dee Account=heavy RawUsage=900000
EOF

cat >nodes <<EOF
NodeName=g[1-2] CPUs=16 RealMemory=64000 Gres=gpu:4
PartitionName=gpu Nodes=g[1-2] Default=YES
SchedulerParameters=bf_interval=1,bf_resolution=1,sched_interval=1,batch_sched_delay=0,sched_min_interval=0
PriorityWeightJobSize=100000
EOF

# USER NODES GPUS_ON_EACH SECONDS MINUTES_ASKED, from a fixed sequence. With more
# than two limits, a second either way changes what backfill can start, and the
# result varies too much for a test.
workload() {
	awk 'function draw(n) { x = x * 75 % 65537; return x % n + 1 }
	BEGIN {
		x = 7
		split("ann bob cyd dee", users)
		split("1 1 1 1 2 2 2 4", gpus)
		for (i = 1; i <= 50; i++) {
			wide = i % 17 == 0
			print users[draw(4)], 1 + wide, wide ? 4 : gpus[draw(8)],
				1 + draw(5), (draw(3) == 1 ? 2 : 10)
		}
	}'
}

submit_workload() {
	local user nodes gpus secs minutes
	while read -r user nodes gpus secs minutes; do
		submit "$user" --nodes="$nodes" --gres="gpu:$gpus" --mem=1G \
			--time="$minutes" --wrap="sleep $secs" </dev/null || return
	done < <(workload)
}

queue_is_empty() { test -z "$(squeue --noheader)"; }

log_is_complete() {
	sacct -aXP -o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,Elapsed,Timelimit,AllocTRES,State >sacct.txt &&
		test "$(grep -c 'COMPLETED$' sacct.txt)" = 50
}

# Spearman's coefficient between the real starts and those of a simulation.
agreement() {
	sticket simulate before --trace sacct.txt --starts --json "$@" |
		jq --rawfile log sacct.txt -f "$TOP_SRCDIR/testsuite/plugin/agreement.jq"
}

test_expect_success 'start a cluster of two GPU nodes' '
	echo JobSize=gpu >ticket.conf &&
	cluster_up --tree tree --conf nodes --ticket-conf ticket.conf &&
	mkdir before &&
	cp ticket.conf before &&
	sshare -alP >before/sshare &&
	scontrol show config >before/config &&
	scontrol -o show partitions >before/partitions &&
	scontrol -o show nodes >before/nodes
'

# A first job holds every GPU until the rest are queued. On a busy machine the
# pace of sbatch would otherwise decide which jobs meet in the queue. sacct
# counts in seconds, so it shows that job as the first only if it is a second ahead.
test_expect_success REAL_USERS 'fifty GPU jobs run' '
	gate=$(submit dee --nodes=2 --gres=gpu:4 --mem=1G --time=30) &&
	wait_for job_is "$gate" RUNNING &&
	sleep 1 &&
	submit_workload >ids &&
	sleep 2 &&
	scancel "$gate" &&
	WAIT_SECS=300 wait_for queue_is_empty &&
	wait_for log_is_complete
'

test_expect_success REAL_USERS 'the simulator starts them in much the same order' '
	agreement | tee priority.json &&
	json_is priority.json ".jobs == 51 and .rho >= 0.9"
'

test_expect_success REAL_USERS 'which it does not without the priorities' '
	agreement --order fifo | tee fifo.json &&
	json_is fifo.json ".jobs == 51 and .rho < 0.8"
'

sweep() {
	sticket simulate --generate 300 --seeds 3 --json \
		--sweep Algorithm=strict,fair_tree "$@"
}

test_expect_success 'a job array that lost a task does not merge' '
	sweep --batch 3 >array.sh &&
	sbatch --wait --array=1,3 --mem=1G array.sh &&
	test_expect_code 2 sh array.sh merge 2>err &&
	grep "missing 1 of 3 shards: 2$" err
'

test_expect_success 'the whole array gives the numbers of one process' '
	sbatch --wait --mem=1G array.sh &&
	sh array.sh merge >merged.json &&
	sweep >direct.json &&
	json_is merged.json ".policies | length == 2" &&
	test_cmp direct.json merged.json
'

test_done
