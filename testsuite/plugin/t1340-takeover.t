#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='a backup controller takes the books over, and gives them back'
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

backup() { CONTROLLER=backup "$@"; }

# The backup counts the primary's silence by the clock.
took_over() { backup has_passed full "$1" || { advance 4 && sleep 1 && false; }; }

take_over() {
	local before
	before=$(backup passes full) && daemon kill slurmctld &&
		wait_for took_over "$before"
}

test_expect_success 'a backup in waiting runs no pass' '
	faults_up --backup --set MessageTimeout=10 &&
	brief=$(run_job brief -c3) &&
	let_pass 100 && advance 10 && end_job $brief && save_jobs &&
	is "$(backup passes full)" 0
'

for time in first second; do
	test_expect_success "it takes over from a crash for the $time time" '
		take_over && backup let_pass 60 &&
		books_are_right &&
		is_near "$(booked brief UsageRaw)" 330 0.5
	'

	test_expect_success 'the primary returns, and the backup stops its passes' '
		advance 20 && after_pass daemon start slurmctld &&
		count=$(backup passes full) &&
		let_pass 60 && books_are_right &&
		is "$(backup passes full)" $count
	'
done

test_expect_success 'a backup that finds no ticket.conf runs the policy of the primary' '
	reconfigure Algorithm=classic && rm "$CLUSTER/etc/ticket.conf" &&
	take_over &&
	scontrol show config | grep "^PriorityParameters.*;Algorithm=classic;" &&
	grep -x Algorithm=classic "$STATE/priority_ticket_policy"
'

test_done
