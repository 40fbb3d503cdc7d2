#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='files as people have them are read, or refused for their real cause'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

cases=$DATA/cases
bars=$cases/09-sacct-bar-in-constraints
deep=$DATA/snapshots/03-ft-deep

# refused PATTERN ARGUMENT...
refused() { test_expect_code 2 sticket "${@:2}" 2>err && grep -- "$1" err; }

slack_is_right() {
	sticket slack "$1" --json >out && json_is out "[.jobs[].relative_slack] | sort == [0.5, 0.75]"
}

test_expect_success "a bar in sacct's free text, in one column or in several" '
	slack_is_right "$bars/input.txt" && slack_is_right "$bars/input2.txt" &&
	sticket simulate --trace "$bars/input.txt" --json >out && json_is out ".jobs == 2" &&
	sed "4{s/^optics|/&a|7|b/; s/|fit|/|fit|all|/; s/nora$/a|b/}" "$bars/input.txt" >many &&
	slack_is_right many
'

test_expect_success 'sacct with any --delimiter' '
	for delimiter in , ";" ^ "~" @ "#" "!" "|||" "::" "^|^" "<>" " ; " "§"; do
		sed "s/ice|sky/ice-sky/; s/|/$delimiter/g; s/ice-sky/ice|sky/" "$bars/input.txt" >own &&
		slack_is_right own || return
	done
'

test_expect_success "sacct's JSON is named as such" '
	json=$cases/11-json-not-named/input.txt &&
	refused "JSON is not read.*-P" slack "$json" &&
	refused "JSON is not read.*-P" simulate --trace "$json" &&
	refused "JSON is not read.*-P" replay "$json"
'

test_expect_success 'so are rows of sshare without their header' '
	refused "input.txt:2: .*row of sshare without its header" replay "$cases/12-grepped-no-header/input.txt"
'

test_expect_success 'sshare without the User column gives the accounts' '
	sticket replay "$cases/13-accounts-only-columns/input.txt" --json >out &&
	json_is out ".verdict != \"mismatch\" and any(.associations[]; .account == \"optics\" and .user == null)" &&
	cut -d"|" -f1,3- "$deep/sshare-alP.txt" >accounts && sticket replay accounts --json >out &&
	json_is out ".verdict != \"mismatch\" and all(.associations[]; .user == null)" &&
	printf "Account|RawUsage|FairShare\noptics|5|0.25\n" >own && refused "without the User column" replay own
'

test_expect_success 'columns that were cut out by hand' '
	sticket replay "$cases/14-elided-columns/input.txt" --json >out &&
	json_is out ".verdict != \"mismatch\" and
		[.associations[] | select(.user) | [.user, .raw_usage]] == [[\"nora\", 54618], [\"omar\", 855517]]"
'

test_expect_success 'a row of squeue with a word for each heading is read' '
	sticket replay "$cases/15-stray-squeue-blocks-all/input.txt" --json >out &&
	json_is out ".jobs[0].partition == \"dev\" and any(.associations[]; .recorded_fairshare == 0.288889)"
'

test_expect_success 'a side listing that cannot be read is left out, unless it is all there is' '
	printf "%s\n" "JobID|State|Start|Elapsed" "5|RUNNING|noon|1:00" "6|PENDING" >side &&
	cat side "$deep/sshare-al.txt" >paste && sticket replay paste >out &&
	says "Verdict: match" out && says "2 rows of squeue or sacct could not be read" out &&
	refused "side:2: Start: .noon. is not a time" replay side
'

while IFS= read -r text; do
	test_expect_success "beside a paste: ${text:0:50}" '
		{ printf "%b\n" "$text" && cat "$deep/sshare-a.txt" && printf "\n%b\n\n" "$text" &&
			cat "$deep/sprio-l.txt" && printf "%b\n" "$text"; } >paste &&
		sticket replay paste --json >out && json_is out ".verdict == \"match\" and (.jobs | length) == 16"
	'
done <<'END'
I have 3 jobs, 100 shares and 0.25 of 12 nodes: 1 2 3 4
12 of 16 jobs got 0 points on 3 May
PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\ncpu*         up 7-00:00:00     12  alloc c[1-12]\ngpu          up 2-00:00:00      4    mix g[1-4]
Filesystem     1K-blocks    Used Available Use% Mounted on\n/dev/sda1       41152736 8123456  30915344  21% /
  Cluster     Login     Proper Name         Account     Used   Energy\n--------- --------- --------------- --------------- -------- --------\n     pond      nora            Nora          optics     1200        0
PriorityWeightAge=what should this be?
Algorithm=bwa is what my job runs
JobId=7 is the one that never starts
[ann@login1 run_8]$ sprio -M gpu -j 3000015 -p 2 4
END

test_expect_success 'an old 0 for no flags' '
	sticket replay "$cases/17-old-flags-zero/input.txt" >out && says "PriorityWeightAge 10000 stated" out
'

test_expect_success 'a prompt is no row' '
	sticket replay "$cases/18-prompt-taken-for-row/input.txt" >out && says "13607 13607" out &&
	! grep "looks like" out
'

test_expect_success 'a TRES cell that was summed by hand is the term, in a capture too' '
	sticket capture "$cases/21-sprio-tres-number/input.txt" -o summed >out &&
	sticket replay summed --json >out && json_is out ".jobs[0] | .factors.tres == 2 and .priority == 2876"
'

test_expect_success 'negative TRES terms and expected starts are kept' '
	sticket capture "$cases/42-negative-tres-invented-nice" -o negative >out &&
	grep "^501|.*|gres/gpu=-2000" negative/sprio.txt &&
	printf "%s\n" "JOBID PARTITION NAME USER ST START_TIME NODES SCHEDNODES NODELIST(REASON)" \
		"7311 gpu train nora PD 2026-02-05T11:00:00 1 (null) (Priority)" >expected-start &&
	sticket capture "$cases/46-own-job-no-answer/input.txt" expected-start -o starts >out &&
	grep "^JobId=7310 .* StartTime=2026-02-04T10:00:00" starts/jobs.txt &&
	grep "^JobId=7311 .* StartTime=2026-02-05T11:00:00" starts/jobs.txt
'

test_expect_success 'decimal marks that disagree are refused where a number has two readings' '
	marks=$cases/35-mixed-decimal-marks/input.csv &&
	refused "420,5. on line 2 .*120.25. on line 4 .*1.500. on line 4" place "$marks" --cpus 2 --gpus 1 &&
	grep -v "1.500\|2.400" "$marks" >plain && echo "fold;1.5;120.25" >>plain &&
	sticket place plain --cpus 2 --gpus 1 >out
'

# log DATE DATE: two jobs for one CPU, each of 48 hours.
log() { printf "JobID|User|Submit|Start|ElapsedRaw|NCPUS\n1|a|%s|%s|172800|1\n2|a|%s|%s|172800|1\n" "$1" "$1" "$2" "$2"; }

test_expect_success 'one date settles the order of day and month for the file' '
	log "12/03/2026 10:00" "13/03/2026 10:00" >day-first &&
	log "03/12/2026 10:00 AM" "03/13/2026 10:00 AM" >month-first &&
	for file in day-first month-first; do
		sticket simulate --trace $file --cluster cpus=1 --json >out &&
		json_is out ".mean_wait_secs == 43200" || return
	done &&
	log "11/03/2026 10:00" "12/03/2026 10:00" >either &&
	refused "either:2: .*without guessing" simulate --trace either --cluster cpus=1
'

# Two names that differ only in a byte that is not UTF-8.
in_latin() { zcat -f "$1" | LC_ALL=C sed -E 's/([|"=])ada([|"(])/\1\xe4x\2/g; s/([|"=])cy([|"(])/\1\xf6x\2/g'; }

test_expect_success 'a byte that is not UTF-8 merges no names, in any kind of listing' '
	new=$DATA/snapshots/34-v2605-gpu-running &&
	for file in "$new"/{jobs.txt,jobs.json.gz,sprio-o.txt,assoc.txt,sshare.json.gz}; do
		in_latin "$file" >latin && sticket replay latin --json >out &&
			grep -F "\"\\\\xe4x\"" out && grep -F "\"\\\\xf6x\"" out || return
	done &&
	in_latin "$DATA/snapshots/01-ft-flat-realjobs/sacct.txt" >latin &&
	sticket slack latin --min-elapsed 0 --by user -P >out && grep "^.xe4x|1|" out && grep "^.xf6x|1|" out
'

test_expect_success 'thousands in a log may be parted by blanks' '
	printf "%s\n" "id;submit;run;cpus" "a;0;36 000;1" "b;0;36 000;1" >spaced &&
	sticket simulate --trace spaced --cluster cpus=1 --json >out && json_is out ".mean_wait_secs == 18000"
'

test_expect_success 'numbers that a tool has quoted in JSON are numbers' '
	json=$DATA/snapshots/31-v2411-all-factors/sshare.json && understood "$json" >expected &&
	jq "(.. | numbers) |= tostring" "$json" >quoted && understood quoted >actual && test_cmp expected actual
'

test_expect_success "of several clusters' associations, the named one is used, or else a note says which" '
	printf "%s\n" "Cluster|Account|User|ParentName|Share" "east|root|||1" "east|lab||root|3" \
		"west|root|||1" "west|lab||root|7" >both &&
	sticket replay both >out && says "those of east are used" out &&
	echo ClusterName=west >name && sticket replay both name --json >out && ! grep "several clusters" out &&
	json_is out "[.associations[].raw_shares] == [7]"
'

test_expect_success 'the limit on kinds of TRES holds in every listing' '
	kinds=$(seq -s, -f "gres/k%.0f=1" 1001) &&
	echo "NodeName=n Gres=$(seq -s, -f "k%.0f:1" 1001)" >nodes &&
	echo "AccountingStorageTRES=${kinds//=1}" >tracked && echo PriorityWeightAge=1 >>tracked &&
	printf "Account|User|GrpTRESRaw\na|u|%s\n" "$kinds" >tree &&
	{ echo "JOBID|PRIORITY|TRES" && seq 1001 | sed "s,.*,&|1|gres/k&=1,"; } >queue &&
	printf "JobID|State|Submit|Start|ElapsedRaw|ReqMem|MaxRSS|AllocTRES\n1|RUNNING|1|1|1|1G||cpu=1,%s\n" "$kinds" >log &&
	for file in nodes tracked tree queue log; do
		refused "limit of 1,\?000 kinds of TRES" replay $file || return
	done &&
	refused "limit of 1,\?000 kinds of TRES" simulate --trace log
'

test_done
