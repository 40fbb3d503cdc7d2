#!/bin/bash

test_description='sticket simulate on snapshots, side by side and in shards'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/cli/simulate.sh
. "$TOP_SRCDIR/testsuite/cli/simulate.sh"

BUSY=$DATA/snapshots/27-busy-cluster-partitions-up

small() { sticket simulate --generate 400 --cluster gpus=16 --seeds 4 "$@"; }

# Running jobs hold every CPU for ten hours, less the two minutes they have had.
test_expect_success 'a queue waits for the jobs that are running' '
	sticket simulate "$BUSY" --json >queue.json &&
	json_is queue.json ".running_left_out == 0 and .jobs > 0 and
		.jobs == (.starts | length) and
		(.starts[0].start_secs | near(36000 - 118; 120))" &&
	sticket simulate "$BUSY" >out &&
	grep "JOBID.*START" out
'

test_expect_success 'a queue that waits for something else says so' '
	sticket simulate "$DATA/snapshots/03-ft-deep" --json >out.json &&
	json_is out.json ".max_wait_secs == 0 and
		any(.notes[]; test(\"not simulated .16., such as PartitionDown\"))"
'

cat >tree <<EOF
Account|User|RawShares|RawUsage
root||1|0
 big||3|0
  big|ann|1|0
 small||1|0
  small|bob|1|0
  small|cyd|1|0
  small|dee|1|0
EOF

saturate() {
	sticket simulate tree --saturate --cluster cpus=2 --seeds 2 --json \
		--set PriorityDecayHalfLife=1-0 "$@"
}

# Taking turns gives the account of three users 3/4, where 1/4 is due.
test_expect_success 'under saturation fifo serves users, and strict shares' '
	saturate --sweep Order=fifo,priority >out.json &&
	json_is out.json "(.share_error | near(0.5; 0.02)) and .utilization > 0.999 and
		.policies[1].share_error < 0.02 and
		(.policies[1].accounts[0].delivered_share | near(0.75; 0.02)) and
		.policies[1].differences.share_error.verdict == \"lower\""
'

test_expect_success '--by user divides the entitlement' '
	saturate --by user >out.json &&
	json_is out.json ".policies[0].accounts[1] | .user == \"bob\" and
		(.entitled_share | near(1 / 12; 1e-9)) and
		(.delivered_share | near(1 / 12; 0.01))"
'

test_expect_success 'the support ticket saturates a stated default cluster' '
	sticket simulate "$TICKET/sshare.txt" "$TICKET/sprio.txt" --saturate --json \
		--seeds 1 --set PriorityDecayHalfLife=6:00:00 --vs Algorithm=strict >out.json &&
	json_is out.json ".policies[0].algorithm == \"ticket\" and
		.share_error > 0.05 and .policies[1].share_error < 0.02 and
		any(.notes[]; test(\"default: one pool of 16\"))"
'

test_expect_success 'the generator offers the load that is asked for' '
	sticket simulate --generate 5000 --load 0.5 --order fifo --seeds 4 --json >out.json &&
	json_is out.json ".jobs == 5000 and (.utilization | near(0.5; 0.05))"
'

test_expect_success 'numbers depend on the seed, and not on the threads' '
	small --json --threads 1 >one.json &&
	small --json --threads 3 >three.json &&
	small --json --seed 2 >other.json &&
	test_cmp one.json three.json &&
	! cmp -s one.json other.json
'

test_expect_success 'sweeps multiply, after any --vs' '
	echo Algorithm=classic >rival.conf &&
	small --json --seeds 1 --vs rival.conf --sweep PriorityWeightAge=0,5 \
		--sweep "Formula=\"max(1,2)\",ngpus" >out.json &&
	json_is out.json "(.policies | length) == 8 and (.policies[6] |
		.label == \"rival.conf PriorityWeightAge=5 Formula=max(1,2)\" and
		.algorithm == \"classic\" and .settings.PriorityWeightAge == \"5\")"
'

test_expect_success 'one run decides nothing' '
	json_is out.json "[.policies[1:][].differences.mean_wait_secs] |
		any(.difference != 0) and all(.verdict == \"undecided\" and .margin == null)"
'

# Student t for three degrees of freedom is 3.1824.
test_expect_success 'a difference comes with the spread of its paired runs' '
	small --json --order fifo --vs Backfill=none --vs Order=fifo >out.json &&
	json_is out.json "([.policies[0, 1].runs | map(.mean_wait_secs)] | transpose |
		map(.[1] - .[0])) as \$by | (\$by | add / 4) as \$mean |
		.policies[1].differences.mean_wait_secs | (.difference | near(\$mean; 1e-3)) and
		(.margin | near(3.1824 * (\$by | map(pow(. - \$mean; 2)) | add / 12 | sqrt); 1e-3))" &&
	json_is out.json ".policies[2].differences.mean_wait_secs ==
		{ difference: 0, margin: 0, verdict: \"undecided\" }"
'

test_expect_success 'resamples of a trace keep its work and move its waits' '
	awk "BEGIN { print \"submit,duration,cpus,user\"
		for (i = 0; i < 300; i++) print i * i * 10, 900 + i * 7, 1 + i % 3, \"u\" i % 5 }" |
		tr " " , >log.csv &&
	sticket simulate --trace log.csv --cluster cpus=3 --json >once.json &&
	sticket simulate --trace log.csv --cluster cpus=3 --json --seeds 3 >out.json &&
	json_is out.json ".jobs == 300 and .mean_wait_secs_margin > 0 and
		.policies[0].runs[0].mean_wait_secs == $(jq .mean_wait_secs once.json) and
		all(.policies[0].accounts[]; .delivered_share_margin < 1e-9)"
'

test_expect_success 'text, -P and HTML show the comparison' '
	small --sweep Backfill=easy,none -o page.html >out &&
	grep "Backfill=none.*mean wait.*\(higher\|undecided\)" out &&
	grep "Delivered against entitled share" page.html &&
	test "$(grep -c "<svg" page.html)" -ge 4 &&
	small -P >out &&
	grep "^mean_wait_secs|[0-9.]*|[0-9.]*$" out
'

sweep() { small --json --sweep Algorithm=strict,ticket "$@"; }

test_expect_success 'a merge notices missing shards' '
	sweep --shard 2/3 &&
	test_expect_code 2 sweep --merge 2>err &&
	grep "missing 2 of 3 shards: 1,3$" err
'

test_expect_success 'all the shards give the numbers of one process' '
	sweep --shard 1/3 &&
	sweep --shard 3/3 &&
	sweep --merge >merged.json &&
	sweep >direct.json &&
	test_cmp direct.json merged.json
'

test_expect_success 'shards of other options, or damaged ones, are refused' '
	test_expect_code 2 sweep --merge --set PriorityMaxAge=1-0 2>err &&
	grep "other inputs or options" err &&
	sed -i "5s/.*/0123456789abcdef/" sticket-shards/shard-1-of-3 &&
	test_expect_code 2 sweep --merge 2>err &&
	grep "shard-1-of-3.*damaged" err &&
	sed -i "6,\$d" sticket-shards/shard-1-of-3 &&
	test_expect_code 2 sweep --merge 2>err &&
	grep "cut short" err
'

test_expect_success 'the batch script survives quotes, and more shards than runs' '
	sweep --batch 9 --shard-dir "o$(printf \\047)d \$dir" >array.sh &&
	grep -x "#SBATCH --array=1-9" array.sh &&
	for task in 1 2 3 4 5 6 7 8 9; do
		(cd / && SLURM_ARRAY_TASK_ID=$task sh "$OLDPWD/array.sh") || return
	done &&
	sh array.sh merge >merged.json &&
	test_cmp direct.json merged.json
'

test_expect_success 'bad usage is refused' '
	refused "cannot be used with" --generate 5 --saturate &&
	refused "srpt cannot" tree --saturate --order srpt &&
	refused "no eligible job" tree &&
	refused "did you mean" --generate 5 --sweep Algoritm=strict &&
	refused "a value is missing" --generate 5 --sweep PriorityWeightAge=1,,2 &&
	refused "a shard is I/N" --generate 5 --shard 4/3 &&
	refused "same files" --batch 2
'

test_done
