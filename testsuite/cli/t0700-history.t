#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='sticket history, on logs that are small enough to add up in the head'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

export TZ=UTC

cat >tree <<'EOF'
Account|User|RawShares|RawUsage
root|||400
 root|root|1|0
 sci||2|200
  astro||3|100
   astro|ada|1|100
  bio||1|100
   bio|ben|1|100
 law||1|100
  law|lee|1|100
 art||1|100
  art|amy|1|100
EOF

HEADER='JobID|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|ElapsedRaw|AllocTRES'

# run ID ACCOUNT/USER STATE ELIGIBLE START END TRES [QOS [ELAPSED]]
# Times are hours from the start of March 2026; - has not come.
run() {
	local times=() hour hours=0
	for hour in "$4" "$5" "$6"; do
		if test "$hour" = -; then
			times+=(Unknown)
		else
			times+=("$(date -u -d "2026-03-01 UTC + $hour hours" +%FT%T)")
		fi
	done
	test "$5" = - || hours=${9:-$(($6 - $5))}
	printf '%s|' "$1" "${2#*/}" "${2%/*}" gpu "${8:-normal}" "$3" \
		"${times[0]/Unknown/2026-03-01T00:00:00}" "${times[@]}" $((hours * 3600))
	echo "$7"
}

gpus() { echo "billing=$(($1 * 10)),cpu=$(($1 * 2)),gres/gpu${2:+:$2=$1,gres/gpu}=$1,node=1"; }

# For ten hours ada holds 6 GPUs. lee waits 8 hours and then runs; amy runs
# briefly and never waits.
{
	echo "$HEADER"
	run 1 astro/ada COMPLETED 0 0 10 "$(gpus 6 a100)"
	run 2 bio/ben COMPLETED 0 2 10 "$(gpus 2 h100)"
	run 3 law/lee COMPLETED 0 8 9 "$(gpus 2)"
	run 4 art/amy COMPLETED 4 4 6 "$(gpus 1 a100)"
} >log

ask() { sticket history tree --json "$@" >out; }

# row ACCOUNT FILTER
row() { json_is out ".accounts[] | select(.account == \"$1\") | $2"; }

test_expect_success 'hours add up at every level, and typed GPUs count once' '
	ask --trace log &&
	json_is out "[.accounts[].account] == [\"root\", \"sci\", \"astro\", \"bio\", \"law\", \"art\"]" &&
	json_is out "[.accounts[].gpu_hours] == [80, 76, 60, 16, 2, 2]" &&
	row sci ".cpu_hours == 152 and .billing_hours == 760" &&
	row root ".gpu_hours_by_type == {a100: 62, h100: 16}"
'

test_expect_success 'delivered stands against shares that leave out the idle user root' '
	json_is out "[.accounts[].entitled] == [1, 0.5, 0.375, 0.125, 0.25, 0.25]" &&
	row sci ".delivered | near(0.95; 1e-9)" &&
	row bio ".delivered | near(0.2; 1e-9)"
'

test_expect_success 'the waits are those that were recorded' '
	row root ".started == 4 and .mean_wait_secs == 9000 and .median_wait_secs == 3600 and
		.longest_wait_secs == 28800" &&
	row bio ".median_wait_secs == 7200"
'

test_expect_success 'given less is told from asked for less' '
	row law ".waited_under_share_secs == 28800 and .verdict == \"given_less\"" &&
	row art ".waited_under_share_secs == 0 and .verdict == \"asked_for_less\"" &&
	sticket history tree --trace log >text &&
	says "Given less: law (2.5% for a share of 25%, waiting under it for 8 hours)" text &&
	says "Asked for less: art" text
'

test_expect_success 'waiting while over the share does not count' '
	row bio ".waited_under_share_secs == 7200" &&
	row sci ".waited_under_share_secs == 0 and .verdict == \"got_share\""
'

# For ten hours 100 GPUs are in use, and law's share is 25. A job of one GPU waits
# all that time and could have taken 10 GPU-hours; one of 40 GPUs, 250.
test_expect_success 'a long wait for little is not being given less' '
	for size in 1 40; do
		{
			echo "$HEADER" &&
			run 1 bio/ben COMPLETED 0 0 10 "$(gpus 100)" &&
			run 2 law/lee COMPLETED 0 10 11 "$(gpus $size)"
		} >little$size || return 1
	done &&
	ask --trace little1 --to 2026-03-01T10:00 &&
	row law "((.withheld - 0.01) | fabs) < 1e-9 and .verdict == \"asked_for_less\"" &&
	ask --trace little40 --to 2026-03-01T10:00 &&
	row law "((.withheld - 0.25) | fabs) < 1e-9 and .verdict == \"given_less\""
'

# amy holds 2 of 4 GPUs, and from hour 3 to 5 only 2 of 12.
test_expect_success 'an account falls under its share when others start' '
	{
		echo "$HEADER" &&
		run 1 art/amy COMPLETED 0 0 10 "$(gpus 2)" &&
		run 2 art/amy CANCELLED 1 - 9 "" &&
		run 3 law/lee COMPLETED 0 0 10 "$(gpus 2)" &&
		run 4 bio/ben COMPLETED 3 3 5 "$(gpus 8)"
	} >squeezed &&
	ask --trace squeezed &&
	row art ".waited_under_share_secs == 7200 and .started == 1"
'

test_expect_success 'the period cuts hours and waiting at its edges' '
	ask --trace log --from 2026-03-01T01:30 --to 2026-03-01T05:00 &&
	json_is out "[.accounts[].gpu_hours] == [28, 27, 21, 6, 0, 1]" &&
	row law ".waited_under_share_secs == 12600 and .started == 0 and .mean_wait_secs == null"
'

test_expect_success 'a saved log and the period are in the same zone, whichever it is' '
	TZ=JST-9 ask --trace log --from 2026-03-01T01:30 --to 2026-03-01T05:00 &&
	json_is out "[.accounts[].gpu_hours] == [28, 27, 21, 6, 0, 1]"
'

test_expect_success 'a job that runs through a change of the clocks counts its true hours' '
	{ echo "$HEADER" && run 1 law/lee COMPLETED 168 168 174 "$(gpus 1)" normal 5; } >spring &&
	TZ=EST5EDT,M3.2.0,M11.1.0 ask --trace spring --to 2026-03-08T04:00 &&
	row law ".gpu_hours == 3"
'

test_expect_success 'requeued, running, suspended, waiting and held jobs count rightly' '
	{
		echo "$HEADER" &&
		run 1 law/lee REQUEUED 0 0 2 "$(gpus 1)" &&
		run 1 law/lee COMPLETED 2 3 7 "$(gpus 1)" &&
		run 1.batch law/ COMPLETED 2 3 7 "$(gpus 1)" &&
		run 2 art/amy RUNNING 0 0 - "$(gpus 2)" normal 12 &&
		run 3 bio/ben COMPLETED 0 0 8 "$(gpus 1)" normal 5 &&
		run 4 bio/ben PENDING 9 - - "" &&
		run 5 astro/ada PENDING - - - ""
	} >states &&
	ask --trace states &&
	row law ".gpu_hours == 6 and .started == 2" &&
	row art ".gpu_hours == 24" &&
	row bio ".gpu_hours == 5 and .waited_under_share_secs == 3 * 3600" &&
	row astro ".waited_under_share_secs == 0" &&
	says "1 job had not ended" out
'

test_expect_success 'a job that two logs list counts once, as the later has it' '
	{ echo "$HEADER" && run 1 art/amy RUNNING 0 0 - "$(gpus 1)" normal 4 &&
		run 2 law/lee PENDING 1 - - ""; } >early &&
	{ echo "$HEADER" && run 1 art/amy COMPLETED 0 0 9 "$(gpus 1)" &&
		run 2 law/lee COMPLETED 1 6 7 "$(gpus 1)"; } >late &&
	ask --trace early --trace late &&
	row art ".gpu_hours == 9" &&
	row law ".gpu_hours == 1 and .waited_under_share_secs == 5 * 3600"
'

test_expect_success 'preemptible work stands apart, by the input or by name' '
	{ cat log && run 5 art/amy PREEMPTED 0 5 10 "$(gpus 4)" scavenger; } >scavenged &&
	printf "%s\n" "Name|Priority|Preempt|UsageFactor" "normal|0|scavenger|1" \
		"scavenger|0||1" "high|10|normal|1" >qos &&
	for way in qos --preemptible=scavenger; do
		ask --trace scavenged $way &&
		row art ".gpu_hours == 22 and .preemptible.gpu_hours == 20 and .started == 1 and
			(.delivered | near(0.025; 1e-9))" || return
	done &&
	ask --trace scavenged &&
	row art ".delivered | near(0.22; 1e-9)" &&
	says "1 run that counts as ordinary work ended by preemption" out
'

test_expect_success 'shares can be measured in GPUs' '
	{ cat log && run 5 art/amy COMPLETED 0 0 10 billing=80,cpu=80; } >mixed &&
	ask --trace mixed && row art ".delivered | near(820 / 1600; 1e-9)" &&
	ask --trace mixed --measure gpu && row art ".delivered | near(0.025; 1e-9)"
'

test_expect_success 'users come on request, and those who have gone have no entitlement' '
	{ cat log && run 5 bio/eve COMPLETED 0 0 1 "$(gpus 1)" &&
		run 6 old/tom COMPLETED 0 0 3 "$(gpus 1)"; } >gone &&
	ask --trace gone --by user &&
	row bio ".gpu_hours == 17" &&
	row old ".gpu_hours == 3 and .entitled == null and .verdict == null" &&
	json_is out "INDEX(.users[]; .user) | .eve.entitled == null and .ben.entitled == 0.125 and
		.ben.gpu_hours == 16"
'

test_expect_success 'what the log does not tell is unknown' '
	sticket history --trace log --json >out &&
	row bio ".gpu_hours == 16 and .entitled == null and .waited_under_share_secs == null" &&
	sed "1s/AllocTRES/NCPUS/; 2,\$s/|billing=.*/|4/" log >cpus &&
	ask --trace cpus && row law ".gpu_hours == null and .cpu_hours == 4" &&
	says "no billing for 4 jobs" out &&
	cut -d "|" -f 1,2,4- log >ownerless &&
	test_expect_code 2 ask --trace ownerless 2>err && says "column Account" err &&
	test_expect_code 2 ask 2>err && says "--trace" err
'

test_expect_success "a log of one user's jobs is suspected" '
	head -n 2 log >own && sticket history tree --trace own >text &&
	says "The log may be incomplete" text && says "75% of today" text
'

# ada bills 60 for ten hours, of which an exact half-life H leaves
# 60 H / ln 2 * (1 - 2^(-10 h / H)). A day later half of that is left.
test_expect_success '--at decays usage, ranks it, and says how far back to go' '
	ask --trace log --at 2026-03-02T10:00 --set PriorityDecayHalfLife=1-0 &&
	json_is out "INDEX(.associations[] | select(.user); .user) |
		(.ada.raw_usage / (60 * 86400 / (2 | log) * (1 - pow(2; -10 / 24)) / 2) | near(1; 0.003)) and
		.ada.recorded_fairshare == null and .ben.fairshare < .lee.fairshare and
		.ada.fairshare < .ben.fairshare" &&
	json_is out ".log_is_short and .log_needed_from == (\"2026-02-23T10:00:00Z\" | fromdate)" &&
	says "with today" out && says "UsageFactor of the QOS normal" out &&
	ask qos --trace log --at 2026-03-02T10:00 && ! grep UsageFactor out
'

test_expect_success '--at counts from the last reset, and up to the moment' '
	{ echo "$HEADER" && run 1 law/lee COMPLETED 0 20 40 "$(gpus 1)" &&
		run 2 law/lee COMPLETED 0 21 22 "$(gpus 1)"; } >overnight &&
	ask --trace overnight --at 2026-03-02T03:00 --set PriorityDecayHalfLife=0 \
		--set PriorityUsageResetPeriod=DAILY &&
	json_is out ".associations[] | select(.user == \"lee\").raw_usage == 10 * 3 * 3600" &&
	json_is out ".log_is_short == false"
'

test_expect_success 'one long job does not make the log reach back' '
	head -n 2 overnight >long &&
	sticket history tree --trace long --at 2026-03-02T03:00 \
		--set PriorityUsageResetPeriod=DAILY >text &&
	says "no job that ended before 2026-03-02 16:00" text && grep "law/lee .* 0\.[0-9]*$" text
'

# As Slurm 22.05 lists it: 4 GPUs for 2 hours, 2 for 3 and 1 for 4. The later rows
# have the first start.
test_expect_success 'a resized job counts once at each size, and waited once' '
	for starts in "1 1" "3 6"; do
		{
			echo "$HEADER" &&
			run 1 law/lee RESIZING 0 1 3 "$(gpus 4)" &&
			run 1 law/lee RESIZING 3 ${starts% *} 6 "$(gpus 2)" &&
			run 1 law/lee COMPLETED 6 ${starts#* } 10 "$(gpus 1)"
		} >resized &&
		ask --trace resized &&
		row law ".gpu_hours == 18 and .started == 1 and .mean_wait_secs == 3600" || return
	done
'

test_expect_success 'without Elapsed, a change of the clocks adds and takes no hour' '
	for day in 168:5 5880:7; do
		hour=${day%:*} &&
		{ echo "$HEADER" && run 1 law/lee COMPLETED $hour $hour $((hour + 6)) "$(gpus 1)"; } |
			cut -d "|" -f 1-10,12 >shifted &&
		TZ=EST5EDT,M3.2.0,M11.1.0 ask --trace shifted &&
		row law ".gpu_hours == ${day#*:}" || return
	done
'

test_expect_success 'a log without submissions gives the hours, and no waits' '
	cut -d "|" -f 1,3,9,10,12 log >bare && ask --trace bare &&
	json_is out "[.accounts[].gpu_hours] == [80, 76, 60, 16, 2, 2]" &&
	row sci ".verdict == \"got_share\"" &&
	row law "[.verdict, .started, .mean_wait_secs, .waited_under_share_secs] | all(. == null)" &&
	says "1 of 3 top-level accounts" out
'

test_expect_success 'a log that cannot give the hours is refused with the cause' '
	cut -d "|" -f 1-9,12 log >endless &&
	test_expect_code 2 ask --trace endless 2>err && says "column Elapsed" err &&
	sed "2,\$s/|/.0|/" log >floats &&
	test_expect_code 2 ask --trace floats 2>err && says "that of a step" err &&
	sed "1s/^/Cluster|/; 2,3s/^/east|/; 4,5s/^/west|/" log >two &&
	test_expect_code 2 ask --trace two 2>err && says "east and west" err &&
	sticket history --trace two --json >out && row root ".gpu_hours == 80" &&
	printf "%-5s %10s %19s %19s %20s\n" JobID Account Start End AllocTRES \
		----- ---------- ------------------- ------------------- -------------------- \
		1 law 2026-03-01T00:00:00 2026-03-01T01:00:00 billing=10,cpu=2,gr+ >narrow &&
	test_expect_code 2 ask --trace narrow 2>err && says "narrow:3:" err && says "sacct -P" err
'

# As above, law has a share of 25 GPUs for ten hours.
test_expect_success 'a job that never ran could have taken what it asked for' '
	for asked in "2 0.01 asked_for_less" "2_[1-20] 0.2 given_less"; do
		set -f && set -- $asked && set +f &&
		{
			echo "$HEADER|ReqTRES" &&
			run 1 bio/ben COMPLETED 0 0 10 "$(gpus 100)|$(gpus 100)" &&
			run "$1" law/lee PENDING 0 - - "|$(gpus 1)"
		} >stuck &&
		ask --trace stuck &&
		row law "(.withheld | near($2; 1e-9)) and .verdict == \"$3\" and .gpu_hours == 0" ||
			return
	done
'

test_expect_success 'a test job of root moves no entitlement, nor does letter case' '
	{ sed "s/|law|/|LAW|/; 5s,gres/gpu:a,GRES/GPU:A," log && run 5 root/root COMPLETED 0 0 1 billing=1,cpu=1; } >tested &&
	ask --trace tested &&
	json_is out "[.accounts[].entitled] == [1, 0.5, 0.375, 0.125, 0.25, 0.25]" &&
	row law ".gpu_hours == 2" && row root ".gpu_hours_by_type == {a100: 62, h100: 16}"
'

test_expect_success 'a period, a measure or a name that the log lacks is named' '
	ask --trace log --from 2026-01-01 --to 2026-04-01 &&
	json_is out ".summary | contains(\"span only 2026-03-01 00:00 to 2026-03-01 10:00\")" &&
	ask --trace cpus --measure gpu && json_is out ".summary | contains(\"no GPU-hours\")" &&
	ask --trace scavenged --preemptible scavenger,scav &&
	json_is out "[.notes[] | select(contains(\"no job of the log\"))] | length == 1"
'

test_expect_success '-P is one table of bare numbers, in which names stay text' '
	sed "s/amy/=amy/" tree >odd-tree && sed "s/amy/=amy/" log >odd-log &&
	sticket history odd-tree --trace odd-log --by user -P >table 2>err &&
	test "$(awk -F "|" "{ print NF }" table | sort -u | wc -l)" = 1 &&
	grep "^law|||root|0.025000|0.250000|28800|was given less|2.0000|" table &&
	grep "^art|.=amy|" table
'

test_expect_success 'the page has the sentences, a chart for each account, and no markup of the input' '
	sed "s/law/<x>law/" tree >odd-tree && sed "s/law/<x>law/" log >odd-log &&
	sticket history odd-tree --trace odd-log -o page.html >text &&
	grep "Given less: &lt;x&gt;law" page.html && ! grep "<x>law" page.html &&
	test "$(grep -c "<svg" page.html)" = 4
'

test_expect_success 'the benchmark runs, at a small size' '
	"$TOP_SRCDIR/testsuite/bench/history" 2000 >out && grep "^bytes_per_job [0-9]" out
'

test_done
