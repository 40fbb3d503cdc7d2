#!/bin/bash
test_description='sticket slack and place on real jobs'
# shellcheck disable=SC2034 # lib.sh reads it
STOCK_SLURM_ONLY=yes
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

# dd fills a buffer of that many MiB, and holds it while its pipe stays full.
cat >hold <<'EOF'
#!/bin/sh
dd if=/dev/zero bs="$1M" count=1 iflag=fullblock 2>/dev/null | sleep 6
EOF
chmod +x hold

run_job() { sbatch --parsable --output=/dev/null "$@"; }

# completed COUNT: that many jobs, and no step is still open.
completed() {
	test "$(sacct -anXP -o State | grep -c COMPLETED)" = "$1" &&
		! sacct -anP -o State | grep -qv COMPLETED
}

test_expect_success 'two jobs with known footprints run' '
	cluster_up --set PriorityType=priority/multifactor \
		--set JobAcctGatherType=jobacct_gather/linux \
		--set JobAcctGatherFrequency=task=1 &&
	one=$(run_job -J hold --mem=1000M --wrap "./hold 250") &&
	two=$(run_job -J hold --mem=400M --gres=gpu:1 -n 2 --wrap "srun ./hold 100") &&
	wait_for completed 2
'

# The shell, dd and sleep add a few MiB to each task.
test_expect_success 'live, their slack is what they did not fill' '
	in_cluster "$STICKET" slack --min-elapsed 0 --json >live.json &&
	jq -c ".jobs[]" live.json &&
	json_is live.json ".jobs[] | select(.id == \"$one\").relative_slack | near(0.74; 0.01)" &&
	json_is live.json ".jobs[] | select(.id == \"$two\").relative_slack | near(0.475; 0.025)" &&
	json_is live.json ".node_mib == 64000 and .total.idle_nodes > 0 and
		[.offenders[].suggested_mib_per_node] == [300, 300]"
'

test_expect_success 'saved output gives the same, from MaxRSS and in fixed width too' '
	sacct -a -o JobID,State,Elapsed,NTasks,ReqMem,MaxRSS >sacct.txt &&
	sticket slack sacct.txt --min-elapsed 0 --json >saved.json &&
	for job in 0 1; do
		json_is saved.json ".jobs[$job].relative_slack |
			near($(jq ".jobs[$job].relative_slack" live.json); 0.01)" || return
	done
'

test_expect_success 'place pairs the runs of a name with and without a GPU' '
	sacct -a -X -P -o JobID,State,ElapsedRaw,AllocTRES,JobName |
	sticket place - --cpus 1 --gpus 1 --json >place.json &&
	json_is place.json "[.assignment[].task] == [\"hold\"] and .lower_bound >= 6"
'

test_done
