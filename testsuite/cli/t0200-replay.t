#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket replay on the support ticket and on recorded clusters'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

SNAPSHOTS=$DATA/snapshots

# The listings give local times.
export TZ=UTC

# replay STATUS INPUT...: into replay.json.
replay() { test_expect_code "$1" sticket replay --json "${@:2}" >replay.json; }

holds() { json_is replay.json "$1"; }

# says TEXT: in the output, wherever its lines were wrapped.
says() { tr -s '\n ' ' ' <out | grep -qF -- "$1"; }

points='([.jobs[] | {key: .user, value: (.factors.fairshare | round)}] | from_entries) ==
	{alder: 8070, visitor008: 3373, birch: 396, cedar: 361}'

test_expect_success 'the ticket matches, as two tables and as the paste' '
	replay 0 "$TICKET/sshare.txt" "$TICKET/sprio.txt" &&
	holds ".verdict == \"match\" and .algorithm == \"ticket\" and $points" &&
	holds "all(.jobs[]; .priority == .recorded_priority)" &&
	replay 0 "$TICKET/paste.txt" &&
	holds ".verdict == \"match\" and .algorithm == \"ticket\" and $points"
'

test_expect_success 'its factors are those of jobs, and marked as estimates' '
	holds ".partial and (.associations[] | select(.user == \"birch\") |
		(.fairshare | near(0.0491; 1e-6)) and .recorded_fairshare == 0 and
		.basis == \"estimated\")"
'

test_expect_success 'it says who outranks whom, and why, before any table' '
	sticket replay "$TICKET/paste.txt" | sed "/^Waiting user/,\$d" >out &&
	says "geo has used 2.6 times as much" &&
	says "geo/visitor008 (3373 fairshare points) outranks mat/birch (396) and mat/cedar (361)" &&
	says "Those of mat are split 3 ways" &&
	says "even if the only job is held"
'

while read -r file edit; do
	test_expect_success "the ticket with $edit is a mismatch" '
		cp "$TICKET/sshare.txt" "$TICKET/sprio.txt" . &&
		chmod u+w $file &&
		sed -i "$edit" $file &&
		! cmp -s $file "$TICKET/$file" &&
		replay 1 sshare.txt sprio.txt &&
		holds ".verdict == \"mismatch\" and .mismatches != []"
	'
done <<'END'
sprio.txt /1970336/s/3373/3380/
sprio.txt /1970336/s/3573/3673/
sprio.txt /birch/s/454\(.*\)396/554\1496/
sprio.txt /1970336/s/3573\(.*\)3373/3575\13375/
sprio.txt /birch/s/454\(.*\)396/456\1398/
sshare.txt s/0.349027/0.359027/
sshare.txt /banyan/s/0.014460/0.014463/2
sshare.txt /acacia/s/0.406123/0.406223/
sshare.txt s/0.137712/0.137715/2
sshare.txt s/0.360400/0.460400/2
sshare.txt s/461633029/561633029/
sshare.txt s/461633029/361633029/
sshare.txt s/4074644021/4174644021/
sshare.txt /cherry/s/8192/4096/
END

# Plain sprio names no user, which leaves the weight open.
while read -r case sshare sprio edit; do
	test_expect_success "$case with $edit is a mismatch" '
		cat "$SNAPSHOTS"/$case-*/{$sshare,$sprio}.txt >true.txt &&
		sed "$edit" true.txt >false.txt &&
		replay 0 true.txt &&
		replay 1 false.txt
	'
done <<'END'
03 sshare-a sprio-l s/0.005770/0.005773/
03 sshare-a sprio-l s/0.541710/0.541713/
03 sshare-al sprio s/0.823529/0.823532/
04 sshare-a sprio-l /^ *2 cpu/s/55506\(.*\)55485/55508\155487/
21 sshare-al sprio s/0.375000/0.374997/
21 sshare-al sprio-l s/0.429875/0.429878/
21 sshare-a sprio-l /^ *2 cpu/s/63650/63655/
END

test_expect_success 'without NICE any PRIORITY passes, so it is not called recomputed' '
	replay 0 "$SNAPSHOTS"/04-*/{sshare-a,sprio}.txt &&
	holds "all(.jobs[]; .basis.priority == \"estimated\")" &&
	sed s/55506/55406/ "$SNAPSHOTS"/04-*/sprio.txt >nice.txt &&
	sticket replay "$SNAPSHOTS"/04-*/sshare-a.txt nice.txt >out &&
	says "The columns of 1 job do not add up to PRIORITY"
'

test_expect_success 'a stated algorithm is held to' '
	replay 1 "$TICKET/paste.txt" --set Algorithm=classic &&
	replay 1 "$TICKET/paste.txt" --set Algorithm=fair_tree &&
	replay 1 "$SNAPSHOTS"/03-* --set PriorityWeightFairshare=5000
'

algorithm_of() {
	case $1 in
	*classic* | *no-normal*) echo classic ;;
	*oblivious*) echo depth_oblivious ;;
	*) echo fair_tree ;;
	esac
}

# Stock Slurm keeps more of the usage than it prints, which can cost a point.
as_recorded='all(.jobs[]; .priority - ([.recorded_priority, 4294967295] | min) | fabs <= 1)'

for snapshot in "$SNAPSHOTS"/*; do
	name=${snapshot##*/}
	test "$name" != 28-oblivious-first-pass || continue
	test_expect_success "$name matches, whole and from sshare and sprio" '
		matches=".verdict == \"match\" and $as_recorded and
			.algorithm == \"$(algorithm_of $name)\"" &&
		replay 0 "$snapshot" &&
		holds "$matches and all(.jobs[]; .basis.fairshare == \"recomputed\" or
			.recorded_priority == 777777)" &&
		replay 0 "$snapshot/sshare-a.txt" "$snapshot/sprio-l.txt" &&
		holds "$matches"
	'
done

test_expect_success 'the first pass of depth_oblivious is a mismatch that is named' '
	for input in "" sshare-a.txt; do
		replay 1 "$SNAPSHOTS"/28-*/$input &&
		holds ".algorithm == \"depth_oblivious\" and .quirks[0].id == \"first_pass\"" ||
		return 1
	done
'

test_expect_success 'with the whole folder every term is recomputed' '
	replay 0 "$SNAPSHOTS"/21-* &&
	holds "[.jobs[].basis | .age, .assoc, .job_size, .partition, .qos, .tres] |
		unique == [\"recomputed\"]" &&
	holds ".last_pass == (\"2026-12-25T10:19:17\" | strptime(\"%FT%T\") | mktime)" &&
	holds ".ask_for == []"
'

test_expect_success 'dampening, weight and flags are inferred' '
	replay 0 "$SNAPSHOTS"/09-*/{sshare-a,sprio-l}.txt &&
	holds "[.settings[] | select(.basis == \"inferred\") | {key: .name, value}] |
		from_entries | .FairShareDampeningFactor == \"2\" and
		.PriorityWeightFairshare == \"100000\"" &&
	holds ".quirks[0].id == \"parent_under_root\"" &&
	replay 0 "$SNAPSHOTS"/23-* &&
	holds ".settings[] | select(.name == \"PriorityFlags\").value | split(\",\") | sort ==
		[\"NO_FAIR_TREE\", \"NO_NORMAL_QOS\", \"NO_NORMAL_TRES\"]"
'

test_expect_success 'sizes that the scheduler raised are taken as recorded' '
	replay 0 "$SNAPSHOTS"/27-* &&
	holds "[.jobs[] | select(.basis.job_size == \"recorded\").id] == [\"8\", \"12\", \"13\"]"
'

test_expect_success 'cut names are told apart by their figures' '
	replay 0 "$SNAPSHOTS"/16-*/{sshare-alP,sprio-l}.txt &&
	jq -c "[.jobs[] | [.id, .account, .user]]" replay.json >actual &&
	replay 0 "$SNAPSHOTS"/16-* &&
	jq -c "[.jobs[] | [.id, .account, .user]]" replay.json >expected &&
	test_cmp expected actual
'

test_expect_success 'listings that contradict each other are a mismatch' '
	sed "/ ada /s/0.375000/0.500000/" "$SNAPSHOTS"/21-*/sshare-a.txt >other.txt &&
	replay 1 "$SNAPSHOTS"/21-*/sshare-al.txt other.txt
'

test_expect_success 'a job that ended since the pass is no mismatch' '
	awk -F"|" -v OFS="|" "\$1 == \"root\" || (\$1 ~ /astro/ && \$2 ~ /^(bo)?\$/) { \$5 += 80000 } 1" \
		"$SNAPSHOTS"/21-*/sshare-alP.txt >busy.txt &&
	replay 0 busy.txt "$SNAPSHOTS"/21-*/sprio-l.txt &&
	holds ".verdict == \"match\" and .quirks[0].id == \"usage_since_pass\"" &&
	sed "/|bo|/s/100000/130000/" busy.txt >false.txt &&
	replay 1 false.txt
'

test_expect_success 'where one figure alone speaks for that, it is undetermined' '
	sed s/0.160942/0.160939/ "$SNAPSHOTS"/03-*/sshare-a.txt >lone.txt &&
	replay 0 lone.txt &&
	holds ".verdict == \"undetermined\" and (.ask_for[0].reason | test(\"after a pass\"))"
'

test_expect_success 'unless the listing of jobs shows that none has ended' '
	replay 1 lone.txt "$SNAPSHOTS"/03-*/{config,jobs,sprio-l}.txt &&
	sticket replay -P "$SNAPSHOTS"/03-*/sshare-a.txt >alone &&
	grep "^||bio/ada|EffectvUsage|.*|estimated|ok$" alone &&
	sticket replay -P "$SNAPSHOTS"/03-*/{sshare-a,config,jobs,sprio-l}.txt >listed &&
	grep "^||bio/ada|EffectvUsage|.*|recomputed|ok$" listed
'

test_expect_success 'the first job of a cluster has ended since the pass' '
	cat >first.txt <<-END &&
	Account|User|RawShares|NormShares|RawUsage|NormUsage|EffectvUsage|FairShare|LevelFS
	root|||0.000000|640||1.000000||
	 root|root|1|0.500000|0|0.000000|0.000000|1.000000|inf
	 lab||1|0.500000|640|0.000000|0.000000||inf
	  lab|ann|1|0.500000|640|0.000000|0.000000|1.000000|inf
	  lab|bob|1|0.500000|0|0.000000|0.000000|1.000000|inf
	END
	replay 0 first.txt &&
	holds "[.quirks[].id] == [\"usage_since_pass\"]"
'

test_expect_success 'new shares beside the LevelFS of the last pass' '
	replay 0 "$DATA/quirks/stale-shares.txt" &&
	holds ".verdict == \"undetermined\" and [.quirks[].id] == [\"stale_shares\"] and
		(.ask_for[0].reason | test(\"next pass\"))"
'

test_expect_success 'the shares of Fair Tree beside the factors of classic' '
	replay 1 "$DATA/quirks/stale-layout.txt" &&
	holds "[.quirks[].id] == [\"stale_layout\"]"
'

test_expect_success 'jobs that were changed after the pass, on cores of two threads' '
	replay 0 "$DATA/quirks/changed-jobs.txt" &&
	holds ".verdict == \"match\" and
		[.quirks[].id] == [\"raised_cpus\", \"updated_since_pass\"] and
		[.jobs[] | select(.basis.age == \"recorded\").id] == [\"2\", \"5\", \"7\"] and
		all(.jobs[].basis; .age != \"recomputed\" and .job_size != \"recomputed\")" &&
	sed "/^Configuration/s/:..$/:25/" "$DATA/quirks/changed-jobs.txt" >early.txt &&
	replay 1 early.txt
'

# One CPU more is worth 111.6 points. Job 3 is plain; job 14 has GPUs.
test_expect_success 'only a job with a reason for more CPUs may have their size' '
	cat "$SNAPSHOTS"/27-*/{sshare-alP,config,partitions,nodes,sprio-l,jobs}.txt >true.txt &&
	replay 0 true.txt &&
	holds "[.jobs[] | select(.id == (\"3\", \"14\")).basis.job_size] == [\"recomputed\", \"estimated\"]" &&
	sed "s/15338/15450/; /^ *14 gpu/s/6362/6473/" true.txt >gpus.txt &&
	replay 0 gpus.txt &&
	holds ".verdict == \"match\"" &&
	sed "s/ 9905/10017/; s/=9905/=10017/; /^ *3 cpu/s/6362/6473/" true.txt >plain.txt &&
	replay 1 plain.txt &&
	sed -i "/^JobId=3 /s/OverSubscribe=OK/OverSubscribe=NO/" plain.txt &&
	replay 0 plain.txt
'

test_expect_success 'an AGE that no whole second gives is a mismatch' '
	sed "/^ *16 cpu/s/ 22 / 21 /" "$SNAPSHOTS"/04-*/sprio-l.txt >younger.txt &&
	replay 1 "$SNAPSHOTS"/04-*/{sshare-al,config,jobs}.txt younger.txt
'

test_expect_success 'a weight that one job gives proves nothing of that job' '
	head -n 2 "$SNAPSHOTS"/04-*/sprio-l.txt >one.txt &&
	replay 0 "$SNAPSHOTS"/04-*/sshare-a.txt one.txt &&
	holds ".jobs[0].basis.fairshare == \"inferred\""
'

test_expect_success 'under ticket nobody has a factor until it is known who waits' '
	replay 0 "$TICKET/sshare.txt" &&
	holds ".algorithm == \"ticket\" and all(.associations[]; .fairshare == null)"
'

test_expect_success 'a job that was changed after the pass has a later age' '
	cp "$SNAPSHOTS"/21-*/{sshare-alP,config,partitions,nodes,qos,assoc}.txt . &&
	sed "/^ *2 cpu/s/63650\(.*\) 10 /63660\1 20 /" "$SNAPSHOTS"/21-*/sprio-l.txt >older.txt &&
	sed s/=63650/=63660/ "$SNAPSHOTS"/21-*/jobs.txt >jobs.txt &&
	inputs=$(echo {sshare-alP,config,partitions,nodes,qos,assoc,older,jobs}.txt) &&
	replay 1 $inputs &&
	sed -i "/^JobId=4 /s/\(SubmitTime=[^ ]*\):11/\1:30/" jobs.txt &&
	replay 0 $inputs &&
	holds ".verdict == \"match\" and [.quirks[].id] == [\"updated_since_pass\"] and
		[.jobs[] | select(.basis.age == \"recorded\").id] == [\"2\"]"
'

test_expect_success 'priority/basic has nothing to replay' '
	sed s,priority/multifactor,priority/basic, "$SNAPSHOTS"/21-*/config.txt >basic.txt &&
	replay 0 basic.txt "$SNAPSHOTS"/21-*/{sshare-alP,jobs}.txt &&
	holds ".verdict == \"undetermined\" and .algorithm == null and .mismatches == [] and
		(.explanation[0] | test(\"priority/basic\"))"
'

test_expect_success 'what sshare shows without -a is no mismatch' '
	for case in 03 04 05; do
		awk -F"|" "NR == 1 || \$2 ~ /^(ada)?\$/" "$SNAPSHOTS"/$case-*/sshare-alP.txt >own.txt &&
		replay 0 own.txt &&
		holds ".partial" || return 1
	done
'

test_expect_success 'nor is one account from deep in the tree, or one user' '
	for case in 03 04 05; do
		for rows in " (astro|cosmo|stars)[|]" "[|]ada[|]"; do
			grep -E "^Account|$rows" "$SNAPSHOTS"/$case-*/sshare-alP.txt |
				sed "s/^   //" >part.txt &&
			replay 0 part.txt || return 1
		done
	done
'

test_expect_success 'algorithms that fit equally are all named' '
	cat >flat.txt <<-END &&
	Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare
	root|||1.000000|4000000|1.000000|0.500000
	 root|ann|1|0.500000|1000000|0.250000|0.707107
	 root|bob|1|0.500000|3000000|0.750000|0.353553
	END
	replay 0 flat.txt &&
	holds ".algorithm == \"classic\" and .also_fits == [\"ticket\", \"depth_oblivious\"]"
'

test_expect_success 'a tree without results is undetermined, and says what to ask for' '
	cut -d"|" -f1,2,3,5 "$SNAPSHOTS"/03-*/sshare-alP.txt >tree.txt &&
	replay 0 tree.txt &&
	holds ".verdict == \"undetermined\" and .algorithm == null and
		.ask_for[0].command == \"sshare -a -l -m -P\""
'

test_expect_success '-P is one table of every figure' '
	sticket replay -P "$SNAPSHOTS"/21-* >out 2>err &&
	grep -x "sticket: verdict: match" err &&
	grep -x "1|gpu|astro/ada|JOBSIZE|1125|1125.0|recomputed|ok" out &&
	test "$(awk -F"|" "{ print NF }" out | sort -u)" = 8
'

test_expect_success 'pbsfs: Perc is checked, and tree usage and factor are shown' '
	replay 0 "$DATA/inputs/pbsfs.txt" &&
	holds ".verdict == \"match\" and (.associations[] | select(.user == \"pbsuser3\") |
		(.fairshare_perc | near(0.24; 1e-9)) and
		(.fairshare_tree_usage | near(0.832973; 1e-6)) and
		(.fairshare_factor | near(0.090201; 1e-6)))" &&
	sticket replay "$DATA/inputs/pbsfs.txt" | grep "pbsuser2 .* 0.500416 *0.381553" &&
	sed s/24.000%/20.000%/ "$DATA/inputs/pbsfs.txt" >false.txt &&
	replay 1 false.txt
'

test_done
