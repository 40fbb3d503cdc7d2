#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='A part of a listing gives what it records, and no more'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

CASES=$DATA/cases
SNAPSHOTS=$DATA/snapshots
export TZ=UTC

# 2^(-0.645/2) is 0.80, and 2^(-3/2^1.585) is 0.5.
test_expect_success 'a forecast from an own row starts at its classic factor' '
	sticket forecast "$CASES"/01-*/input.txt -u nora --target 0.8 --json >out &&
	json_is out "(.points[0].fairshare | near(0.639472; 1e-6)) and
		(.target_secs / 604800 | near(1; 0.01)) and .points[0].place == null and
		(.summary | test(\"best case\"))" &&
	sticket forecast "$CASES"/01-*/input2.txt -u nora --target 0.5 --json >out &&
	json_is out "(.points[0].fairshare | near(0.125; 1e-6)) and
		(.target_secs / 604800 | near(1.585; 0.001))"
'

test_expect_success 'that row is three times its share, in an account that is unknown' '
	sticket explain "$CASES"/01-*/input2.txt -u nora >out &&
	says "has used 3.0 times their share" out &&
	grep "nora  *1  *90000000  *0.030000  *0.125000" out &&
	! grep -e 1.000000 -e 0.500000 -e "lacks shares" out
'

test_expect_success 'what would follow from a change to it is unknown' '
	sticket whatif "$CASES"/01-*/input2.txt --usage nora=50% --json >out &&
	json_is out ".user_moves[0] | .before.fairshare == 0.125 and .after.fairshare == null" &&
	json_is out ".summary | test(\"sshare -a\")" &&
	test_expect_code 2 sticket forecast "$CASES"/01-*/input2.txt -u nora --others idle 2>err &&
	grep "sshare -a" err
'

test_expect_success 'the parents of an own row get no figures' '
	sticket replay "$CASES"/02-*/input.txt >out &&
	grep "^root *$" out &&
	grep "nora  *1  *22701 " out &&
	! grep -i -e "shares are absent" -e "lacks shares" out &&
	sticket explain "$CASES"/02-*/input.txt -u nora >out &&
	grep "campus *$" out &&
	! grep "lacks shares" out &&
	sticket replay "$CASES"/02-*/input.txt --json >out &&
	json_is out ".associations[0] | .raw_shares == null and .raw_usage == null"
'

test_expect_success 'a factor that is equal for all jobs decides nothing' '
	sticket explain "$CASES"/03-*/input.txt -j 503 --vs 501 --json >out &&
	json_is out ".decided_by == null and .margins.partition == 0 and
		(.summary | test(\"columns shown do not explain\"))" &&
	sticket replay "$CASES"/03-*/input.txt >out &&
	says "The columns shown do not explain that" out &&
	! grep 1009 out
'

test_expect_success 'in a nested account the figures that do not fit are blamed' '
	test_expect_code 1 sticket replay "$CASES"/04-*/input.txt --json >out &&
	json_is out ".algorithm == \"classic\" and
		[.mismatches[] | [.association, .figure]] ==
		[[\"optics/nora\", \"EffectvUsage\"], [\"optics/omar\", \"EffectvUsage\"],
		 [\"optics/pia\", \"EffectvUsage\"]] and
		(.mismatches[2].recomputed | near(0.00167; 1e-5)) and
		any(.notes[]; test(\"3 of 19 shares\"))" &&
	sticket explain "$CASES"/04-*/input.txt -u nora >out &&
	says "optics has used 2.2 times its share" out &&
	grep "optics .* 0.221089" out &&
	! grep 0.978 out
'

test_expect_success 'an honest nested account is no mismatch, whatever its shares' '
	sticket replay "$CASES"/05-*/whole-tree.txt &&
	for shares in 1 2 3 4 5 6; do
		sed "/^optics/s/ 1 / $shares /" "$CASES"/05-*/input.txt >part.txt &&
		sticket replay part.txt || return 1
	done
'

test_expect_success 'an excerpt of the configuration does not state the algorithm' '
	sticket replay "$CASES"/06-*/input.txt --json >out &&
	json_is out ".algorithm == null and all(.settings[]; .name != \"Algorithm\")" &&
	sticket replay "$CASES"/42-*/slurm.conf --json >out &&
	json_is out ".algorithm == \"fair_tree\""
'

test_expect_success 'an assumed PriorityMaxAge is named' '
	sticket replay "$SNAPSHOTS"/04-*/{sprio-l,sprio-w,jobs}.txt >out &&
	sticket explain "$SNAPSHOTS"/04-*/{sprio-w,jobs}.txt -j 2 >out &&
	says "default PriorityMaxAge" out &&
	sticket explain "$SNAPSHOTS"/04-*/{config,jobs}.txt -j 2 >out &&
	! grep "PriorityMaxAge" out
'

test_expect_success 'a bare tree is taken to run stock Fair Tree' '
	cut -d"|" -f1,2,3,5 "$SNAPSHOTS"/03-*/sshare-alP.txt >tree.txt &&
	sticket whatif tree.txt --set Algorithm=strict --json >out &&
	json_is out ".algorithm_before == \"fair_tree\" and
		any(.user_moves[]; .before.fairshare != .after.fairshare) and
		any(.notes[]; test(\"fair_tree is assumed\"))"
'

test_expect_success 'fairshare that has a weight and gives no points is said' '
	sticket replay "$CASES"/19-*/input.txt >out &&
	says "Fairshare has a weight, yet it gives every job listed 0 points" out &&
	grep "^JobID.*FAIRSHARE" out
'

test_expect_success 'an EffectvUsage of 0 gives no total, and no recomputed factor' '
	sticket replay "$CASES"/22-*/input.txt >out &&
	grep "^root *$" out &&
	sticket replay "$CASES"/22-*/input.txt --json >out &&
	json_is out "all(.associations[]; .recomputed_fairshare == null and
		.fairshare == .recorded_fairshare)"
'

test_expect_success 'names that sprio cuts are no mismatch under tickets' '
	for sprio in sprio sprio-full; do
		sticket replay "$CASES"/33-*/{sshare,$sprio}.txt --json >out &&
		json_is out ".verdict == \"match\" and .algorithm == \"ticket\"" || return 1
	done
'

test_expect_success 'a capture of 0.1.0 that names no algorithm ran strict' '
	sticket replay "$CASES"/36-*/snap --json >out &&
	json_is out ".verdict == \"match\" and .algorithm == \"strict\"" &&
	sticket whatif "$CASES"/36-*/snap --set Algorithm=spread --json >out &&
	json_is out ".algorithm_before == \"strict\""
'

test_expect_success 'columns that sprio -o leaves out are unknown, and no nice' '
	cut -d"|" -f1-4,8 "$SNAPSHOTS"/21-*/sprio-o.txt >sprio.txt &&
	sticket replay sprio.txt --json >out &&
	json_is out "all(.jobs[].factors; .nice == 0 and .age == null and .qos == null)"
'

test_expect_success 'a negative TRES term needs no nice' '
	sticket replay "$CASES"/42-* --json >out &&
	json_is out "all(.jobs[]; .factors.nice == 0 and .priority == .recorded_priority and
		.check == \"match\") and .notes == []" &&
	sticket explain "$CASES"/42-* -j 501 --vs 502 --json >out &&
	json_is out ".margins.tres == 1500 and .margins.nice == 0"
'

# The users of cosmo hold ranks 6 and 7 of 17.
test_expect_success 'a what-if in one account starts from the recorded ranks' '
	grep -E "^Account|^ *cosmo[|]" "$SNAPSHOTS"/03-*/sshare-alP.txt | sed "s/^   //" >part.txt &&
	user=$(sticket replay part.txt --json |
		jq -r "[.associations[] | select(.user)] | max_by(.fairshare).user") &&
	sticket whatif part.txt --usage "$user=1e9" --json >out &&
	json_is out "([.user_moves[].before.fairshare] | sort) ==
		([.associations[].recorded_fairshare | values] | sort) and
		any(.user_moves[]; .overtook > 0)"
'

test_done
