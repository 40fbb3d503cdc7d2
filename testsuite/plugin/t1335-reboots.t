#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='usage across a reboot with a wrong clock, a long outage and an upgrade'
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

DAY=86400 DAYS_70=$((70 * 86400))

# The time in testsuite/data/stored/state-1.
stopped_at=2117188860

cat >tree <<END
qos watched
account idle
account busy
user bob Account=idle RawUsage=1000000 TRESUsage=cpu=6000
user $ME Account=busy QOS=normal,watched
END

usage_is() { is_near "$(booked "$1" UsageRaw)" "$2" "$3"; }

test_expect_success 'after a crash of release 0.1.0, its file restores the usage' '
	sed "s/ RawUsage=.*//" tree >unused &&
	plugin_up --tree unused --set PriorityDecayHalfLife=7-0 \
		--set PriorityUsageResetPeriod=MONTHLY --set BatchStartTimeout=65000 &&
	down_while kill cp "$TOP_SRCDIR/testsuite/data/stored/state-1" \
		"$STATE/priority_ticket_state" &&
	usage_is idle/bob 1000000 0.5 && usage_is idle 1000000 0.5 &&
	is "$(booked idle/bob GrpTRESMins cpu)" 100 &&
	usage_is qos:watched 120 0.5
'

test_expect_success 'a clock 70 days ahead after a reboot neither resets nor decays' '
	register_nodes && let_pass 60 && run_job busy -c1 -t10 &&
	down_while stop reboot_with $DAYS_70 &&
	usage_is idle/bob 1000000 200
'

test_expect_success 'a running job is charged no more than its limit for that' '
	usage_is busy $((120 + 600)) 2
'

test_expect_success 'the doubt outlasts a restart and a second reboot' '
	down_while stop true && down_while kill reboot_with 0 && let_pass 60 &&
	usage_is idle/bob 1000000 300
'

# A day at a half-life of 7 leaves 0.90574.
test_expect_success 'once the clock is right, only the time that passed has counted' '
	jump_clock -$DAYS_70 && let_pass $((DAY + 60)) &&
	usage_is idle/bob 905740 400
'

test_expect_success 'a real outage of 6 days has decayed the usage a day later' '
	before=$(booked idle/bob UsageRaw) &&
	down_while stop reboot_with $((6 * DAY)) && down_while stop true &&
	let_pass $((DAY + 1)) &&
	usage_is idle/bob $((${before%.*} / 2)) 100
'

test_expect_success 'one over the end of the month has reset it by then' '
	down_while stop reboot_with $((30 * DAY)) &&
	test "$(booked idle/bob UsageRaw)" != 0 &&
	let_pass $((DAY + 1)) &&
	is "$(booked idle/bob UsageRaw)" 0
'

test_done
