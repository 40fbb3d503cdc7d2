#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='sticket replay on tables as people post them'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# replay NUMBER VERDICT ALGORITHM
replay() {
	sticket replay --json "$DATA/pastes/$1"-*.txt >replay.json &&
		holds ".verdict == \"$2\" and (.algorithm | tostring) == \"$3\"" &&
		sticket replay -P "$DATA/pastes/$1"-*.txt >figures 2>err &&
		sticket replay "$DATA/pastes/$1"-*.txt | tr -s '\n ' ' ' >out
}

# gives ROW FIGURE VALUE [TOLERANCE]: it was worked out as that, and agrees.
gives() {
	awk -F'|' -v row="$1" -v figure="$2" -v value="$3" -v within="${4:-0}" '
		($1 == row || $3 == row) && $4 == figure && $8 == "ok" &&
		($6 - value) ^ 2 <= within ^ 2 { found = 1 }
		END { exit !found }' figures
}

# ranks USERS: each user's recorded factor as a rank among so many.
ranks() {
	echo "([.associations[] | select(.user) |
		{key: .user, value: (.recorded_fairshare * $1 * 100 | round / 100)}] | from_entries)"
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
	holds "all(.settings[]; .name != \"FairShareDampeningFactor\" or .value == \"1\")" &&
	gives vok FairShare 0.392681 &&
	gives root FairShare 0.5 &&
	gives lab0412 NormShares 0.247175 &&
	gives lab0412 FairShare 0.392681 &&
	gives lab0412/lab0412 FairShare 0.392681 &&
	gives lab0412/lab0412 FairShare 0 &&
	says "The 7 rows of lab0412/lab0412 are per-partition associations" &&
	says "sshare -m" &&
	says "7417 of 10001 shares (0.741626)"
'

test_expect_success 'an idle user who ranks low' '
	replay 02 match fair_tree &&
	holds "(.associations | length) == 7 and .associations[0].recorded_fairshare == null" &&
	holds "[.associations[].raw_usage] | .[0] == 1376 and (.[1:] | add) == 1376" &&
	gives marlow-qa/wimsel NormShares 0.043478 &&
	gives marlow-qa/wimsel LevelFS 0.173913 1e-5 &&
	gives marlow-qa/zorva LevelFS 0.170455 1e-5 &&
	gives marlow-qa/pandrell LevelFS 0.087848 1e-5 &&
	holds "$(ranks 300) | [.wimsel, .zorva, .pandrell, .tavrin, .holdrupe] == [76, 75, 74, 87, 87]" &&
	says "steps of 1/300" &&
	says "has used nothing (LevelFS inf) and yet has a factor of only 0.29" &&
	says "decided higher in the tree"
'

test_expect_success 'a heavy user ahead of an idle one, and no shares' '
	replay 03 match fair_tree &&
	says "qor (usage 239299739) outranks c77-pellowvane-zt/yarnell (usage 0)" &&
	says "0.188518, is above the 0.091516" &&
	says "steps of 1/955" &&
	holds "$(ranks 955) | [.\"lindowmer+\", .vix, .yarnell, .qor, .ulmo] == [1, 2, 24, 75, 79]" &&
	grep -F "/ulmo|LevelFS|15085.000000|" figures &&
	grep -F "/yarnell|LevelFS|193130000.000000|" figures &&
	says "yarnell has RawUsage 0 but a finite LevelFS" &&
	says "Shares are absent, so a what-if cannot be computed exactly"
'

test_expect_success 'the order of a partial tree is checked' '
	sed s/0.080628/0.070157/ "$DATA"/pastes/03-*.txt >false.txt &&
	test_expect_code 1 sticket replay false.txt
'

test_expect_success 'one user in two accounts' '
	replay 04 undetermined fair_tree &&
	gives commons LevelFS 0.67312 1e-5 &&
	grep -F "tarnwickp-lab/brovk7|FairShare|0.900598|" figures &&
	! grep -F "tarnwickp-lab/brovk7|LevelFS" figures &&
	says "8685 of 15783 shares" &&
	says "0.065429 under commons and 0.900598 under tarnwickp-lab"
'

test_expect_success 'its blank GrpTRESMins shifts nothing, and its cut TRESRunMins is no usage' '
	test "$(grep -c "|LevelFS|" figures)" = 3 &&
	gives commons/brovk7 LevelFS 30.235898 0.05 &&
	gives tarnwickp-lab LevelFS 3.503870 1e-3 &&
	sticket capture "$DATA"/pastes/04-*.txt --anonymize -o saved >said &&
	! grep -r "gpu\|21750135" saved &&
	printf "JOBID|PARTITION|USER|ACCOUNT|FAIRSHARE\n1|gpu|brovk7|commons|654\n" >job.txt &&
	sticket replay --json "$DATA"/pastes/04-*.txt job.txt --set FairShareBy=gpu:gres/gpu \
		--set PriorityWeightFairshare=10000 >replay.json &&
	holds "any(.ask_for[]; .command | test(\"GrpTRESRaw\")) and
		(.jobs[0] | .basis.fairshare == \"recorded\" and .factors.fairshare == 654)"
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
	holds ".verdict == \"match\" and .algorithm == \"classic\" and
		(.associations[0].recomputed_fairshare | near(0.7737; 1e-3)) and
		(.associations[1].recomputed_fairshare | near(0.3274; 1e-3))"
'

test_expect_success 'users who have not been ranked yet' '
	replay 09 undetermined fair_tree &&
	says "601 of 602 shares" &&
	holds "[.associations[] | select(.recorded_fairshare == 0).user] == [\"dorvath\", \"imber\", \"tal\"] and
		all(.associations[] | select(.user and .recorded_fairshare != 0); .recorded_fairshare == 1) and
		[.quirks[].id] == [\"unranked_users\"]" &&
	says "probably added after the last PriorityCalcPeriod"
'

test_expect_success 'a user far under the share' '
	replay 10 undetermined fair_tree &&
	holds ".associations[] | select(.account == \"norv\" and .user == null) |
		.raw_usage == 6181868410096 and .recorded_fairshare == null" &&
	gives norv LevelFS 0.5 &&
	gives norv/kt2907 NormShares 0.004831 &&
	gives norv/kt2907 LevelFS 22.689 1e-3 &&
	holds "$(ranks 208) | .kt2907 == 56" &&
	says "has used 1/22.7 of its share" &&
	says "152 of about 208 associations rank higher" &&
	says "0.5 does not mean on target"
'

test_expect_success 'a negative priority that wrapped around' '
	replay 11 undetermined null &&
	gives 9968 PRIORITY 8955 &&
	gives 10065 PRIORITY -9470 &&
	says "Jobs 10065 and 10066 are last, not first" &&
	says "4294957826 - 2^32 = -9470"
'

test_expect_success 'a GPU term that is cut off, and weights from sprio -n' '
	replay 12 undetermined null &&
	holds "[.settings[].value] == [\"1000\", \"10000\", \"1000\", \"1000\"]" &&
	holds ".settings[1] | (.least | near(8500; 50)) and (.most | near(10400; 50))" &&
	holds "[.jobs[].recorded_priority] == [1264]" &&
	says "cut off, not zero" &&
	says "about 137 points" &&
	says "%200T"
'

# 0.00000029 is cut from a part of 2^32 - 1, and so stands for 1245 to 1288.
test_expect_success 'its normalised PRIORITY is the same 1264' '
	tail -n 2 "$DATA"/pastes/12-*.txt >normalised.txt &&
	sticket replay --json normalised.txt >replay.json &&
	holds ".jobs[0].recorded_priority | . >= 1245 and . <= 1264" &&
	for wrong in 27 31; do
		sed s/0.00000029/0.000000$wrong/ "$DATA"/pastes/12-*.txt >false.txt &&
		test_expect_code 1 sticket replay false.txt || return 1
	done
'

test_expect_success 'the largest term decides nothing' '
	replay 14 undetermined null &&
	gives 3991335 PRIORITY 430376 &&
	gives 4026427 PRIORITY 376508 &&
	gives 4026478 PRIORITY 378424 &&
	holds "[.jobs | sort_by(-.priority)[].id] == [\"3991335\", \"4026478\", \"4026427\"]" &&
	says "partition term is 87.1% to 99.6% of each priority" &&
	says "It leads job 4026478, the next in its partition, by 51952: 35183 from age, 16768 from fairshare. So age decides."
'

test_done
