#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='sticket replay on tables as people post them'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# replay NUMBER VERDICT ALGORITHM
replay() {
	sticket replay --json "$DATA/pastes/$1"-*.txt >replay.json &&
		holds ".verdict == \"$2\" and (.algorithm | tostring) == \"$3\"" &&
		sticket replay "$DATA/pastes/$1"-*.txt | tr -s '\n ' ' ' >out
}

holds() { json_is replay.json "$1"; }

says() {
	grep -qF -- "$1" out || {
		cat out
		return 1
	}
}

test_expect_success 'partition associations in a partial classic tree' '
	replay 01 match classic &&
	holds "[.associations[] | select(.user == \"lab0412\").fairshare * 1e6 | round] ==
		[0, 0, 392681, 392681, 0, 0, 0]" &&
	says "The 7 rows of lab0412/lab0412 are per-partition associations" &&
	says "sshare -m" &&
	says "7417 of 10001 shares (0.741626)"
'

test_expect_success 'an idle user who ranks low' '
	replay 02 match fair_tree &&
	holds "(.associations | length) == 7 and .associations[0].recorded_fairshare == null" &&
	says "steps of 1/300" &&
	says "has used nothing (LevelFS inf) and yet has a factor of only 0.29" &&
	says "decided higher in the tree"
'

test_expect_success 'a heavy user ahead of an idle one, and no shares' '
	replay 03 match fair_tree &&
	says "qor (usage 239299739) outranks c77-pellowvane-zt/yarnell (usage 0)" &&
	says "0.188518, is above the 0.091516" &&
	says "steps of 1/955" &&
	says "yarnell has RawUsage 0 but a finite LevelFS" &&
	says "Shares are absent, so a what-if cannot be computed exactly"
'

test_expect_success 'the order of a partial tree is checked' '
	sed s/0.080628/0.070157/ "$DATA"/pastes/03-*.txt >false.txt &&
	test_expect_code 1 sticket replay false.txt
'

test_expect_success 'one user in two accounts' '
	replay 04 undetermined fair_tree &&
	says "8685 of 15783 shares" &&
	says "0.065429 under commons and 0.900598 under tarnwickp-lab"
'

test_expect_success 'a table without blanks is refused; its true rows fit classic' '
	test_expect_code 2 sticket replay "$DATA"/pastes/07-*.txt 2>err &&
	grep "txt:2: .*sshare .*-P" err &&
	cat >true.txt <<-END &&
	Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare
	prxab_k7mole4t||2777|0.000408|39273|0.000151|0.774251
	prxab_tavrelu5||3703|0.000545|3021621|0.000878|0.326898
	END
	sticket replay --json true.txt >replay.json &&
	holds ".verdict == \"match\" and .algorithm == \"classic\""
'

test_expect_success 'users who have not been ranked yet' '
	replay 09 undetermined fair_tree &&
	says "601 of 602 shares" &&
	says "probably added after the last PriorityCalcPeriod"
'

test_expect_success 'a user far under the share' '
	replay 10 undetermined fair_tree &&
	says "has used 1/22.7 of its share" &&
	says "152 of about 208 associations rank higher" &&
	says "0.5 does not mean on target"
'

test_expect_success 'a negative priority that wrapped around' '
	replay 11 undetermined null &&
	says "Jobs 10065 and 10066 are last, not first" &&
	says "4294957826 - 2^32 = -9470"
'

test_expect_success 'a GPU term that is cut off, and weights from sprio -n' '
	replay 12 undetermined null &&
	holds "[.settings[].value] == [\"1000\", \"10000\", \"1000\", \"1000\"]" &&
	says "cut off, not zero" &&
	says "about 137 points" &&
	says "%200T"
'

test_expect_success 'the largest term decides nothing' '
	replay 14 undetermined null &&
	says "partition term is 87.1% to 99.6% of each priority" &&
	says "It leads job 4026478, the next in its partition, by 51952: 35183 from age, 16768 from fairshare. So age decides."
'

test_done
