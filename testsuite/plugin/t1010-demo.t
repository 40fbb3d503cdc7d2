#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description="contrib/demo: the support ticket in a real slurmctld"
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

# queue_of SECTION: "user fairshare priority" from the sprio in that section.
queue_of() {
	awk -v title="=== $1" '
		/^=== / { wanted = index($0, title) == 1 }
		wanted && $2 == "queue" && NF == 5 { print $3, $5, $4 }' demo.out
}

live_queue() { sprio --noheader --sort=-y --format='%.20u %F %Y'; }

# queue_is UNIT TOLERANCE USER=FACTOR...: standard input has these users, in this
# order, with these factors in such units. The weight is 100,000,000.
queue_is() {
	local user fairshare priority expected=("${@:3}") count=0
	while read -r user fairshare priority; do
		test "$user" = "${expected[count]%=*}" &&
			is_near "$priority" "$fairshare" 1 &&
			is_near "$(awk "BEGIN { printf \"%.8f\", $fairshare / 1e8 / $1 }")" \
				"${expected[count]#*=}" "$2" || return
		count=$((count + 1))
	done
	test "$count" = ${#expected[@]}
}

# The expected figures were worked out from the ticket, apart from this code.
ticket_is() { queue_is 1 0.000001 "$@"; }
strict_is() { queue_is 0.000001 0.02 "$@"; }
live_ticket_is() { live_queue | ticket_is "$@"; }

test_expect_success 'the demo runs' '
	cleanup cluster_down &&
	"$TOP_SRCDIR/contrib/demo" --sticket "$STICKET" --plugin "$PLUGIN" \
		--keep "$CLUSTER" >demo.out &&
	grep "^PriorityType *= priority/ticket" demo.out
'

test_expect_success 'it replays the recorded ticket' '
	sed "/^=== The same tree/q" demo.out >recorded &&
	grep "^Verdict: match" recorded &&
	grep "^geo/visitor008 .* 3373 *3373 " recorded
'

test_expect_success 'Algorithm=ticket gives the reported ratios' '
	queue_of "The same tree" |
	ticket_is alder=1 visitor008=0.417949 birch=0.049100 cedar=0.044700
'

test_expect_success 'with Active=pending, a held job makes a priority collapse' '
	queue_of "A newcomer in geo" |
	ticket_is alder=1 birch=0.049100 cedar=0.044700 visitor008=0.000691
'

test_expect_success 'by default all of mat leads geo' '
	queue_of "The default" >default &&
	strict_is alder=293.58 birch=251.39 cedar=247.93 visitor008=13.75 <default
'

test_expect_success 'and neither a held job nor a newcomer moves anybody' '
	queue_of "The newcomer submits a held job again" | test_cmp default - &&
	queue_of "The newcomer'\''s job is released" >released &&
	grep -v ^newcomer released | test_cmp default - &&
	strict_is alder=293.58 birch=251.39 cedar=247.93 newcomer=246.27 \
		visitor008=13.75 <released
'

test_expect_success 'a job ran, and was charged its CPU seconds' '
	job=$(squeue --noheader --states=COMPLETED --format=%i) &&
	ran=$(job_field "$job" %M) &&
	test "${ran#0:}" -ge 3 &&
	is_near "$(share_field others "$(id -un)" RawUsage)" $((4 * 10#${ran#0:})) 1
'

test_expect_success 'sticket computes the same priorities as live sprio' '
	in_cluster sticket replay --json >live.json &&
	json_is live.json ".verdict == \"match\" and .algorithm == \"strict\"" &&
	jq -r ".jobs[] | \"\(.id) \(.priority)\"" live.json | sort >computed &&
	test $(wc -l <computed) = 5 &&
	sprio --noheader --format="%i %Y" | awk "{ print \$1, \$2 }" | sort |
	test_cmp - computed
'

test_expect_success 'under Algorithm=ticket the newcomer takes the tickets of geo' '
	echo Algorithm=ticket >"$CLUSTER/etc/ticket.conf" &&
	scontrol reconfigure &&
	wait_for live_ticket_is alder=1 newcomer=0.417258 birch=0.049100 \
		cedar=0.044700 visitor008=0.000691
'

test_expect_success 'but by default a held job does not count' '
	scontrol hold "$(squeue --noheader --user=newcomer --format=%i)" &&
	scontrol reconfigure &&
	wait_for live_ticket_is alder=1 visitor008=0.417949 birch=0.049100 cedar=0.044700
'

test_done
