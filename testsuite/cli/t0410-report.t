#!/bin/bash
test_description='sticket report'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# sections_are FILE TITLES
sections_are() {
	test "$(sed -n 's/^<h2[^>]*>\(.*\)<.*/\1/p' "$1" | paste -sd,)" = "$2"
}

# Every element is closed, in order, and is one that the page is known to use.
well_formed() {
	grep -o '<[^>]*>' "$1" | awk '
		BEGIN { known = "^(html|head|title|style|body|h[123]|nav|a|main|footer|p|pre|b|i|" \
			"div|span|aside|details|summary|table|thead|tbody|tr|th|td|figure|" \
			"figcaption|svg|g|text|rect|circle)$" }
		/^<(!DOCTYPE|meta) / || /^<path [^<]*\/>$/ { next }
		{ name = $1; gsub(/[<>\/]/, "", name) }
		name !~ known || (/^<\// && open[depth--] != name) { print "bad: " $0; exit 1 }
		!/^<\// { open[++depth] = name }
		END { if (depth || !NR) exit 1 }' &&
		! grep -E '"[^"]*\b(nan|inf)\b[^"]*"[ />]' "$1"
}

test_expect_success 'a snapshot gives every section' '
	sticket report "$DATA"/snapshots/21-*/ -o page.html >out &&
	grep "^Wrote page.html" out && well_formed page.html &&
	sections_are page.html "Findings,Shares and usage,Fairshare,GPUs,The queue,The policy"
'

test_expect_success 'it needs no network and no script' '
	! grep -E -i "<script|<link|<img|src=|url\(|@import|https?:|href=\"[^#]" page.html &&
	grep "prefers-color-scheme:dark" page.html
'

test_expect_success 'the queue has the priorities that sprio printed' '
	awk "NR > 1 { print \$1, \$4 }" "$DATA"/snapshots/20-*/sprio-l.txt | sort >expected &&
	sticket report "$DATA"/snapshots/20-*/ -o - |
	sed -n "/<h2.*The queue/,/<h2/ { /^<tr><td class/ s/<[^>]*>/ /gp }" |
	awk "{ print \$2, \$4 }" | sort >actual &&
	test_cmp expected actual
'

test_expect_success 'the ticket: its finding, and the cure as a what-if' '
	sticket report "$TICKET/paste.txt" -o before.html &&
	grep "geo/visitor008 .* outranks mat/cedar" before.html &&
	! grep "The bands" before.html &&
	sticket report "$TICKET/paste.txt" -o after.html --set Algorithm=strict &&
	well_formed after.html && grep "The bands" after.html && grep estimates after.html &&
	grep "mat/cedar passes geo/visitor008" after.html && ! grep "visitor008 .* outranks" after.html
'

test_expect_success 'a change of the tree shows in the whole page' '
	sticket report "$DATA/sound" -o page.html &&
	grep "chem is furthest over its share, with 55.* on 33" page.html &&
	sticket report "$DATA/sound" -o page.html --shares chem=8 &&
	grep "bio is furthest over its share, with 40.* on 10" page.html
'

test_expect_success 'a forecast says what the command says' '
	set -- "$DATA/sound" --user cy --pass ada --target 0.3 --from 2026-01-01 &&
	sticket report "$@" -o page.html && well_formed page.html &&
	sticket forecast "$@" --json | jq -r .summary >summary &&
	grep -F -f summary page.html && grep ">target<" page.html &&
	test_expect_code 2 sticket report "$DATA/sound" -o page.html --target 0.3 2>err &&
	grep "goes with --user" err
'

test_expect_success 'jobs and tasks are counted one way throughout' '
	sticket report "$DATA"/cases/30-*/snap -o site.html && well_formed site.html &&
	sed "s/<[^>]*>/ /g" site.html >words &&
	jobs=$(grep -c JobState=PENDING "$DATA"/cases/30-*/snap/jobs.txt) &&
	tasks=$(grep JobState=PENDING "$DATA"/cases/30-*/snap/jobs.txt | awk "
		match(\$0, /ArrayTaskId=[0-9]+-[0-9]+/) {
			split(substr(\$0, RSTART + 12, RLENGTH - 12), range, /-/)
			sum += range[2] - range[1]
		}
		END { print sum + NR }") &&
	says "$jobs waiting jobs $tasks tasks in them" words && says "All $jobs $tasks" words &&
	! grep -E "\b8[015] (waiting |pending )?jobs" words
'

test_expect_success 'the account with most usage for each share is named, and root is none' '
	says "socsci is furthest over its share" words &&
	! grep "<text[^>]*>root/root" site.html
'

test_expect_success 'usage has its period and decay, where the input gives them' '
	says "up to 2026-12-2" words && says "It is decayed: work counts half after 14 days" words &&
	sticket report "$DATA/sound/sshare.txt" -o page.html &&
	says "the input does not say how fast" page.html && ! grep "7 days" page.html &&
	sed "s/HalfLife=14-0/HalfLife=0\nPriorityUsageResetPeriod=MONTHLY/" "$DATA/sound/slurm.conf" >conf &&
	sticket report conf "$DATA/sound/sshare.txt" -o page.html &&
	says "since the last reset (MONTHLY). It is not decayed." page.html
'

test_expect_success 'the users who stand out are named beside their dots' '
	{
		echo "Account|User|RawShares|RawUsage" && echo "root|||100" &&
		seq 24 | sed "s/.*/ root|user&|1|2/" && echo " root|hog|1|52"
	} >tree &&
	sticket report tree -o page.html &&
	says "Furthest above it: root/hog (13.0 times)." page.html &&
	grep "halo[^>]*>hog<" page.html && ! grep "halo[^>]*>user" page.html
'

test_expect_success 'spread has its bands, and turns their term and chart' '
	sticket report "$DATA"/cases/30-*/snap -o page.html --set Algorithm=spread --set TurnWeight=20000 &&
	well_formed page.html && says "left end of its own" page.html &&
	grep "</i>turn</span>" page.html && says "what each busy account is due" page.html &&
	! grep -E "busy account is due|</i>turn<" site.html
'

test_expect_success 'thin inputs give the sections that they can' '
	sticket report "$DATA"/sound/*.conf -o page.html --set JobSize=gpu &&
	sections_are page.html "Findings,The policy" &&
	sticket report "$DATA/sound/sshare.txt" -o page.html && grep "algorithm, assumed" page.html &&
	sticket report "$TICKET/sprio.txt" -o page.html &&
	sections_are page.html "Findings,The queue,The policy"
'

test_expect_success 'odd trees and pastes give sound pages' '
	for input in "$DATA"/pastes/{01,04,09,11,12,14}-* "$DATA"/snapshots/{07,11,14,24}-*/; do
		sticket report "$input" -o page.html && well_formed page.html &&
		sticket report "$input" -o page.html --set Algorithm=strict &&
		well_formed page.html || return 1
	done
'

test_expect_success 'names cannot become markup' '
	sed "s/chem/<script>x/; s/ada/\"onload=\&/" "$DATA/sound/sshare.txt" >tree &&
	sed "s/=sound/=<img>/" "$DATA/sound/slurm.conf" >conf &&
	sticket report tree conf -o page.html --set Algorithm=classic --user cy &&
	well_formed page.html && ! grep "\"onload" page.html &&
	grep "&lt;script&gt;x" page.html && grep "&quot;onload=&amp;" page.html &&
	grep "<title>.*&lt;img&gt;" page.html
'

test_expect_success 'a failure leaves the old file, and nothing else' '
	mkdir dir && echo old >dir/page.html &&
	test_expect_code 2 sticket report "$DATA/sound" -o dir/page.html --user nobody &&
	(
		trap "" XFSZ && ulimit -f 2 &&
		test_expect_code 2 sticket report "$DATA/sound" -o dir/page.html 2>&1 | grep -q "too large"
	) &&
	test "$(ls -A dir)" = page.html && test "$(cat dir/page.html)" = old
'

test_expect_success 'permissions, links and pipes are kept' '
	chmod 640 dir/page.html && ln -s dir/page.html link &&
	sticket report "$DATA/sound" -o link &&
	test -L link && test "$(stat -c %a dir/page.html)" = 640 &&
	(umask 077 && sticket report "$DATA/sound" -o private.html) &&
	test "$(stat -c %a private.html)" = 600 &&
	sticket report "$DATA/sound" -o >(cat >piped) && wait $! && test_cmp piped link
'

test_expect_success 'bad usage: no file, no folder, two things on standard output' '
	test_expect_code 2 sticket report "$DATA/sound" 2>err && grep "needs -o" err &&
	test_expect_code 2 sticket report "$DATA/sound" -o no/page.html 2>err &&
	grep "cannot write no/page.html" err &&
	test_expect_code 2 sticket report "$DATA/sound" -o - --json
'

test_expect_success '--json names the file and the findings' '
	sticket report "$TICKET/paste.txt" -o page.html --json >out &&
	json_is out ".file == \"page.html\" and .findings[0].id == \"account-inversion\""
'

test_expect_success 'a larger cluster is cut with a count, and whole with --all' '
	"$TOP_SRCDIR/testsuite/bench/cluster" big 1000 2000 &&
	sticket report big -o page.html && well_formed page.html &&
	grep "lighter accounts are left out" page.html && grep "more; --all" page.html &&
	test "$(wc -c <page.html)" -lt 600000 &&
	sticket report big -o page.html --all && ! grep -e --all page.html &&
	test "$(grep -c "^<tr><td class=\"n\">" page.html)" = 2000
'

test_expect_success 'the benchmark runs' '
	"$TOP_SRCDIR/testsuite/bench/report" 100 >out && grep -E "^ *100 +1000 " out
'

test_done
