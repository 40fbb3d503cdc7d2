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

# queue_is USER=FACTOR...: standard input has these users, in this order, with
# these factors to a point. The weight is the site's own, 8070. The expected
# figures were worked out from the ticket, apart from this code. Under spread
# visitor008 has two points, as root, without shares, needs one below it.
queue_is() {
	local user fairshare priority expected=("$@") count=0
	while read -r user fairshare priority; do
		test "$user" = "${expected[count]%=*}" &&
			is_near "$priority" "$fairshare" 2 &&
			is_near "$fairshare" "$(awk "BEGIN { print 8070 * ${expected[count]#*=} }")" 1.5 ||
			return
		count=$((count + 1))
	done
	test "$count" = ${#expected[@]}
}

live_queue_is() { live_queue | queue_is "$@"; }

# gpu_queue_of SECTION: the users in the sprio of that section, best first.
gpu_queue_of() {
	awk -v title="=== $1" '
		/^=== / { wanted = index($0, title) == 1 }
		wanted && $2 == "gpu" && NF == 6 { print $3 }' demo.out | uniq | xargs
}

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

test_expect_success 'with no ticket.conf all of mat leads geo, by more than a full age' '
	queue_of "The same tree" >default &&
	queue_is alder=0.416363 birch=0.377538 cedar=0.360400 visitor008=0.000248 <default
'

test_expect_success 'and neither a held job nor a newcomer moves anybody' '
	queue_of "A newcomer in geo" | test_cmp default - &&
	queue_of "The newcomer'\''s job is released" >released &&
	grep -v ^newcomer released | test_cmp default - &&
	queue_is alder=0.416363 birch=0.377538 cedar=0.360400 newcomer=0.360277 \
		visitor008=0.000248 <released
'

test_expect_success 'Algorithm=ticket gives the reported figures' '
	queue_of "Algorithm=ticket" |
	queue_is alder=1 visitor008=0.417949 birch=0.049100 cedar=0.044700
'

test_expect_success 'with Active=pending, a held job makes a priority collapse' '
	queue_of "The newcomer submits a held job again" |
	queue_is alder=1 birch=0.049100 cedar=0.044700 visitor008=0.000691
'

test_expect_success 'a sweep leads, until the recommended policy puts it last' '
	test "$(gpu_queue_of "A sweep")" = "$(id -un) birch visitor008" &&
	test "$(gpu_queue_of "The recommended")" = "birch visitor008 birch visitor008 $(id -un)" &&
	sed -n "/^=== sticket recomputes/,\$p" demo.out | grep "^Verdict: match"
'

test_expect_success 'why names the jobs ahead, a full limit, and a job that can never start' '
	says "waits its turn in partition gpu, behind 3 jobs" demo.out && says "turns for those who hold less" demo.out &&
	says "account ours may hold 4 GPUs at once (GrpTRES), 4 GPUs are taken by your jobs" demo.out &&
	says "can never start as it is: partition gpu allows a job at most 1 day" demo.out &&
	grep "^account ours  *GPUs at once  *4  *4  *0 " demo.out
'

test_expect_success 'a job ran, and was charged its CPU seconds' '
	job=$(squeue --noheader --states=COMPLETED --format=%i) &&
	ran=$(job_field "$job" %M) &&
	test "${ran#0:}" -ge 3 &&
	is_near "$(awk "\$1 == \"ours\" && NF == 3 { print \$3 }" demo.out)" $((4 * 10#${ran#0:})) 1
'

test_expect_success 'under Algorithm=ticket the newcomer takes the tickets of geo' '
	in_cluster --user newcomer sbatch --chdir=/ --output=/dev/null --wrap=true &&
	echo Algorithm=ticket >"$CLUSTER/etc/ticket.conf" &&
	scontrol reconfigure &&
	wait_for live_queue_is alder=1 newcomer=0.417258 birch=0.049100 \
		cedar=0.044700 visitor008=0.000691
'

test_expect_success 'but by default a held job does not count' '
	scontrol hold "$(squeue --noheader --user=newcomer --format=%i)" &&
	scontrol reconfigure &&
	wait_for live_queue_is alder=1 visitor008=0.417949 birch=0.049100 cedar=0.044700
'

test_expect_success 'sticket computes the same priorities as live sprio' '
	echo >"$CLUSTER/etc/ticket.conf" &&
	scontrol reconfigure &&
	wait_for live_queue_is alder=0.416363 birch=0.377538 cedar=0.360400 visitor008=0.000248 &&
	in_cluster sticket replay --json >live.json &&
	json_is live.json ".verdict == \"match\" and .algorithm == \"spread\"" &&
	jq -r ".jobs[] | select(.priority > 0) | \"\(.id) \(.priority)\"" live.json | sort >computed &&
	test $(wc -l <computed) = 4 &&
	sprio --noheader --format="%i %Y" | awk "{ print \$1, \$2 }" | sort |
	test_cmp - computed
'

test_done
