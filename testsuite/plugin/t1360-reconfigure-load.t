#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='50 reconfigurations under a stream of submissions, under the sanitizers'
SANITIZED_PLUGIN_ONLY=t
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<END
qos high Priority=10
account steady
account busy
user $ME Account=steady
user $ME Account=busy QOS=normal,high
END

cat >slurm.conf <<'END'
PriorityDecayHalfLife=0
PriorityUsageResetPeriod=NONE
PriorityWeightPartition=1000
PriorityWeightQOS=50
PriorityWeightTRES=cpu=160,gres/gpu=4000
PartitionName=main Nodes=ALL Default=YES
PartitionName=slow Nodes=ALL State=DOWN PriorityJobFactor=2
PartitionName=fast Nodes=ALL State=DOWN PriorityJobFactor=5 PriorityTier=2
END

# These two run inside the cluster, to save entering it for each command.
cat >stream <<'END'
while test ! -e calm; do
	for shape in '-p slow,fast --qos=high' '-p slow --array=1-3' '-p fast --gres=gpu:1'; do
		sbatch --parsable -A busy --output=/dev/null --wrap=true $shape >>accepted
		sleep 0.02
	done
	sprio --long >/dev/null
	sshare --all >/dev/null
done
END

policies=(Algorithm=strict Algorithm=ticket 'Formula=1+' Algorithm=fair_tree
	'StarveAfter=0:01' Formula=ncpus Algorithm=classic JobSize=gpu)

storm() {
	local round
	for ((round = 0; round < 50; round++)); do
		echo "${policies[round % ${#policies[@]}]}" >"$CLUSTER/etc/ticket.conf" &&
			scontrol reconfigure && sleep 0.1 || return
	done
}

test_expect_success 'the controller answers throughout' '
	plugin_up --tree tree --conf slurm.conf &&
	job=$(run_job steady -c2 -t100) &&
	{ in_cluster sh stream & } && streamer=$! &&
	wait_for test -s accepted &&
	{ storm; result=$?; touch calm; wait $streamer; is $result 0; } &&
	test "$(log_count "priority/ticket: Algorithm=")" -ge 44 &&
	test "$(wc -l <accepted)" -ge 6
'

test_expect_success 'every job is there, and sprio shows its real priority' '
	reconfigure Algorithm=strict &&
	squeue -h -t PENDING -o %F | sort -u >queued &&
	sort -u accepted | comm -23 - queued >lost && test_must_be_empty lost &&
	squeue -h -t PENDING -o "%i %Q" | grep -v _ | sort -u >real &&
	test -s real &&
	sprio -h -o "%i %Y" | awk "{ print \$1, \$2 }" | sort -u >shown &&
	comm -23 real shown >wrong && test_must_be_empty wrong
'

test_expect_success 'the running job is charged to the second' '
	end_job $job &&
	secs=$(($(date -d "$(job_field $job %e)" +%s) - $(date -d "$(job_field $job %S)" +%s))) &&
	is "$(booked steady UsageRaw)" $((2 * secs)) &&
	is "$(booked steady GrpTRESRunMins cpu)" 0
'

test_expect_success 'the sanitizers have nothing to say of the plugin' '
	daemon stop slurmctld && sanitizers_are_content
'

test_done
