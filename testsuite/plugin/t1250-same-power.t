#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='a job whose node powers up is charged as under priority/multifactor'
# shellcheck source=testsuite/plugin/twins.sh
. "$(dirname "$0")/twins.sh"

cat >tree <<END
qos double UsageFactor=2
account physics
account bio
user $ME Account=physics QOS=normal,double
user $ME Account=bio
END

echo Algorithm=fair_tree >ticket.conf

node_is() { sinfo --noheader --format=%T | grep -qx "$1" || { advance 1 && false; }; }

powered_down() { node_is idle~ && stock node_is idle~; }

power_down() {
	both daemon stop slurmd &&
		both scontrol update NodeName=node1 State=POWER_DOWN && wait_for powered_down
}

# With -b slurmd says that its node has just booted.
boot() { in_cluster slurmd -b -N node1; }

launched() { both has_launched "$1" || { advance 5 && sleep 0.5 && false; }; }

# The clusters may see the node a few seconds apart.
charged_since_boot() {
	local secs=$(($(now) - $(date -d "$(job_field "$1" %S)" +%s)))
	test $secs -lt 300 &&
		is "$(booked physics UsageRaw)" $((4 * secs)) &&
		test "$(booked physics GrpTRESRunMins cpu)" = $((4 * (1800 - secs) / 60))
}

test_expect_success 'the wait for the node costs nothing, and uses up no run-minutes' '
	twins_up --tree tree --ticket-conf ticket.conf --set PriorityDecayHalfLife=0 \
		--set PriorityUsageResetPeriod=YEARLY --set SuspendTime=100000 \
		--set SuspendProgram=/bin/true --set ResumeProgram=/bin/true \
		--set SuspendTimeout=1 --set ResumeTimeout=60000 &&
	power_down &&
	job=$(same submit_mine physics -c2 -t30 --qos=double) &&
	given_up=$(same submit_mine bio -c3 -t30) &&
	both wait_for schedule_then job_is $job CONFIGURING &&
	both wait_for schedule_then job_is $given_up CONFIGURING &&
	tick 600 && same books && same shares &&
	is "$(booked physics UsageRaw)" 0 &&
	is "$(booked physics GrpTRESRunMins cpu)" 120
'

# Both charge the time since the last pass. multifactor then never gives back
# the run-minutes of the wait.
test_expect_success 'a job that is cancelled while it waits' '
	advance 20 && both scancel $given_up && tick 60 &&
	is "$(same booked bio UsageRaw)" 60 &&
	is "$(booked bio GrpTRESRunMins cpu)" 0 &&
	is "$(stock booked bio GrpTRESRunMins cpu)" 30
'

test_expect_success 'once the node is up, the job is charged from then on' '
	both boot && wait_for launched $job &&
	tick 120 && both charged_since_boot $job &&
	both drain_queue &&
	is "$(same booked physics GrpTRESRunMins cpu)" 0
'

test_done
