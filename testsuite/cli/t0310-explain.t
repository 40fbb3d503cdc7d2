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
	says "fairshare factor of 0.290000" out && says "tavrin has used nothing" out &&
	says "decided higher in the tree, which the input does not show" out
'

test_expect_success 'a heavy user outranks an idle one through its account' '
	on_paste 03 --user yarnell --vs qor &&
	says "c41-dunmarrow-zt/qor outranks c77-pellowvane-zt/yarnell" out &&
	says "has used 5.3 times its share" out && says "has used 10.9 times its share" out &&
	says "whatever their own usage, though c41-dunmarrow-zt/qor has used more" out &&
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
	says "has used 1/22.7 of their share" out &&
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

CASES=$DATA/cases
SITE=$CASES/30-gpu-site/snap

# opening: the first paragraph of "out" is at most three sentences, in "lead".
opening() {
	sed '/^$/,$d' out >lead && test "$(grep -oE '\.( |$)' lead | wc -l)" -le 3 &&
		! grep -E 'LevelFS|RawUsage|\bband|\bit has used' lead
}

# Of the 18 rows above job 60 in sprio.txt, 2 have QOS high and one is job 59.
test_expect_success 'the term that costs most places is named, not the widest' '
	sticket explain "$SITE" --job 60 >out && opening &&
	says "18th of 33" lead && says "Of the 17 jobs ahead, 15 lead mostly on fairshare" lead &&
	! grep QOS lead && says "limits, which the input does not show" out
'

test_expect_success 'a job that is not in the race has no place' '
	sticket explain "$SITE" --job 59 >out && opening &&
	says "waits for a limit" lead && says "no place in the race" lead && ! grep 1st lead &&
	for input in "$SITE --job 59" "$SNAPSHOTS/24-job-states --job $(job_with Dependency)"; do
		sticket explain $input --json >out &&
		json_is out ".subjects[0].job | .in_queue.place == null and (.in_race | not)" || return 1
	done
'

test_expect_success 'with the limits of that site, jobs 59 and 134 can never start' '
	printf "%s\n" "Name|Priority|MaxTRESPU" "normal|10|gres/gpu=12" >qos &&
	printf "%s\n" "Cluster|Account|User|Par Name|Share|GrpTRES" "sandbox|root|||1|" \
		"sandbox|chem_lab1||chem|1|gres/gpu=4" "sandbox|chem_lab1|u075||1|" >assoc &&
	sticket explain "$SITE" qos assoc --job 59 >out && opening &&
	says "Job 59 can never start" lead && says "hold 12 GPUs at once (MaxTRESPerUser), and it asks for 16" lead &&
	sticket explain "$SITE" qos assoc --job 134 >out && opening &&
	says "Job 134 can never start as submitted: account chem_lab1 may hold 4 GPUs" lead &&
	says "no place in the race" lead
'

test_expect_success 'under dominant, 8 GPUs are larger than 1' '
	sticket explain "$SITE" --job 61 --vs 62 --set JobSize=dominant --json >out &&
	json_is out "[.subjects[].job.points.job_size] | .[1] == 250 and .[0] == 31.25"
'

test_expect_success 'a higher tier on the same nodes goes first' '
	sticket explain "$CASES"/43-* --job 101 >out && opening &&
	says "2 jobs go before it" lead && says "partition owners" lead &&
	for rival in 102 103; do
		sticket explain "$CASES"/43-* --job 101 --vs $rival >out && opening &&
		head -n 1 lead | grep "^Job $rival goes before job 101" && says PriorityTier lead || return 1
	done &&
	sticket explain "$CASES"/43-* --job 102 --vs 103 --json >out &&
	json_is out ".first_by_tier == null" &&
	sed "/=open/s/n.1-4./n[1-2]/; /=owners/s/n.1-4./n[3-4]/" "$CASES"/43-*/slurm.conf >apart &&
	sticket explain apart "$CASES"/43-*/sprio.txt --job 101 >out && ! grep Tier out
'

test_expect_success 'one pasted job gets what the paste says, and one request' '
	sticket explain "$CASES"/46-*/input.txt --job 7310 >out && opening &&
	says "waits behind jobs of higher priority that the input does not show" lead &&
	says "start at 2026-02-04 10:00" lead && says "sprio -l -p gpu" lead &&
	! grep -E "^TERM|sprio -w|sshare" out &&
	printf "%s\n" "JOBID PARTITION NAME USER ST START_TIME NODES SCHEDNODES NODELIST(REASON)" \
		"7310 gpu train nora PD 2026-02-04T10:00:00 1 (null) (Priority)" >start &&
	sticket explain start --job 7310 >out && opening &&
	says "waits behind jobs" lead && says "start at 2026-02-04 10:00" lead && says "sprio -l -p gpu" lead
'

test_expect_success 'a task is called as it was asked for' '
	sticket explain "$SNAPSHOTS/24-job-states" --job 5_8 >out && opening && grep "^Job 5_8 " lead
'

# Account bio holds 4 of the 48 GPUs of a100.
test_expect_success 'turns are explained by what is held and due' '
	sticket explain "$SITE" --job 100 --set Algorithm=spread --set TurnWeight=40000 >out &&
	says "account bio holds 8.33%, with 15% due" out && grep "^turn .* 40000 " out &&
	says "Under spread the factor is the part of all recent usage" out
'

test_done
