#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket explain'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

SNAPSHOTS=$DATA/snapshots

# on_paste NUMBER OPTION...
on_paste() { sticket explain "$DATA/pastes/$1"-*.txt "${@:2}" >out; }

test_expect_success 'an idle user is ranked higher in the tree' '
	on_paste 02 --user tavrin &&
	says "fairshare factor of 0.290000" out && says "it has used nothing" out &&
	says "decided higher in the tree, which the input does not show" out
'

test_expect_success 'a heavy user outranks an idle one through its account' '
	on_paste 03 --user yarnell --vs qor &&
	says "c41-dunmarrow-zt/qor outranks c77-pellowvane-zt/yarnell" out &&
	says "(LevelFS 0.188518)" out && says "(LevelFS 0.091516)" out &&
	says "whatever their own usage (239299739 for" out &&
	on_paste 03 --user yarnell --vs qor --json &&
	json_is out ".winner == \"qor\" and .decided_by == \"fairshare\""
'

test_expect_success 'with two associations the account charged decides' '
	on_paste 04 --user brovk7 &&
	says "0.065429 under commons and 0.900598 under tarnwickp-lab" out &&
	says "The account that a job is charged to decides" out
'

test_expect_success 'a rank is not a measure of use' '
	on_paste 10 --user kt2907 &&
	says "0.269231, as 152 of what appear to be 208 user associations rank higher" out &&
	says "has used 1/22.7 of its share" out &&
	says "0.5 does not mean \"on target\"" out
'

test_expect_success 'a wrapped priority is last, not first' '
	on_paste 11 --job 10065 &&
	says "4294957826 shown for job 10065 is -9470 wrapped" out &&
	says "last, not first" out &&
	on_paste 11 --job 10066 --vs 9968 --json &&
	json_is out ".winner == \"9968\" and .decided_by == \"nice\""
'

test_expect_success 'a term that is cut off is not zero' '
	on_paste 12 --job 3351270 --json &&
	json_is out ".subjects[0].job.points.tres | near(13 + 22 + 137; 4)"
'

test_expect_success 'the largest term decides nothing' '
	on_paste 14 --job 4026478 &&
	says "2nd of 3" out &&
	says "partition term is 87.1% to 99.6% of each priority but is equal for all" out &&
	on_paste 14 --job 4026478 --vs 3991335 &&
	says "by 51952: 35183 from age and 16768 from fairshare. The age term decides." out
'

test_expect_success 'sprio alone compares users by their jobs' '
	on_paste 14 --user orin --vs hesk7 --json &&
	json_is out ".winner == \"hesk7\" and .decided_by == \"age\""
'

test_expect_success 'a tie has no deciding term' '
	sticket explain "$TICKET/paste.txt" --job 2302256 --vs 2302255 --json >out &&
	json_is out ".winner == null and has(\"decided_by\") and .decided_by == null"
'

# job_with REASON
job_with() {
	sed -n "s/^JobId=\([0-9]*\) .* Reason=$1 .*/\1/p" \
		"$SNAPSHOTS/24-job-states/jobs.txt" | head -n 1
}

while read -r reason words; do
	test_expect_success "$reason comes first" '
		job=$(job_with $reason) &&
		sticket explain "$SNAPSHOTS/24-job-states" --job $job >out &&
		head -n 1 out | grep "^Job $job $words"
	'
done <<'END'
JobHeldUser is held
Dependency waits for a dependency
BeginTime waits for its begin time
END

test_expect_success 'a pbsfs listing gets the values that OpenPBS pins' '
	cat >pbsfs <<-END &&
		Fairshare usage units are in: cput
		TREEROOT  : Grp: -1     cgrp: 0    Shares: -1     Usage: 1201   Perc: 100.000%
		group2    : Grp: 0      cgrp: 20   Shares: 60     Usage: 1001   Perc: 60.000%
		pbsuser3  : Grp: 20     cgrp: 22   Shares: 40     Usage: 1000   Perc: 24.000%
		pbsuser2  : Grp: 20     cgrp: 21   Shares: 60     Usage: 1      Perc: 36.000%
		group1    : Grp: 0      cgrp: 10   Shares: 40     Usage: 201    Perc: 40.000%
		pbsuser1  : Grp: 10     cgrp: 12   Shares: 50     Usage: 100    Perc: 20.000%
		pbsuser   : Grp: 10     cgrp: 11   Shares: 50     Usage: 100    Perc: 20.000%
		unknown   : Grp: 0      cgrp: 1    Shares: 0      Usage: 1      Perc:  0.000%
	END
	sticket explain pbsfs --user pbsuser3 -P >out &&
	grep "|PERC|TREE_USAGE|PBS_FACTOR" out &&
	grep "^ group2|60|1001|.*0.600000|0.833472|0.381798" out &&
	grep "^  pbsuser3|40|1000|.*0.240000|0.832973|0.090201" out
'

test_expect_success 'mistyped names get a suggestion' '
	test_expect_code 2 sticket explain "$TICKET/paste.txt" --user adler 2>err &&
	grep "did you mean .mat/alder." err &&
	test_expect_code 2 sticket explain "$TICKET/paste.txt" --job 2320256 2>err &&
	grep "did you mean .2302256." err
'

test_expect_success 'it needs one question' '
	test_expect_code 2 sticket explain "$TICKET/paste.txt" &&
	test_expect_code 2 sticket explain "$TICKET/paste.txt" --job 1 --user a &&
	test_expect_code 2 sticket explain "$TICKET/paste.txt" --user alder --vs mat/alder
'

# By jobs.txt there, 5_7 has id 6 and 16+1 has 17; 5 is 5_[1-6,8,10-20].
test_expect_success 'a job is found by the id that squeue shows, in a capture too' '
	sticket capture "$SNAPSHOTS/24-job-states" -o states >/dev/null &&
	for input in "$SNAPSHOTS/24-job-states" states; do
		for pair in 5_7:6 5_8:5 5_20:5 16+1:17; do
			sticket explain "$input" --job ${pair%:*} >out &&
			says "Slurm lists ${pair%:*} under job id ${pair#*:}." out || return
		done &&
		test_expect_code 2 sticket explain "$input" --job 5_21 || return
	done
'

test_expect_success 'no term is named for a running job, whose priority is old' '
	sticket explain "$SNAPSHOTS/24-job-states" --job 1 --vs 4 --json >out &&
	json_is out ".decided_by == null"
'

test_expect_success 'a sum that is cut at either end is named' '
	sticket explain "$SNAPSHOTS/21-all-factors" --job 2 --vs 7 >out &&
	says "but no priority is lower than 1." out &&
	sticket explain "$SNAPSHOTS"/23-* --job 1 --vs 2 >out &&
	says "but no priority is higher than 4294967295." out
'

test_expect_success 'sprio alone cannot show a task, and the array is named' '
	test_expect_code 2 sticket explain "$SNAPSHOTS/24-job-states/sprio-l.txt" --job 5_3 2>err &&
	grep "it is part of job 5$" err
'

test_done
