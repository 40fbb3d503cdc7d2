#!/bin/bash

test_description='sticket tune chooses on one half of a log, and judges on the other'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# days FROM UNTIL [SECS]: each day the user whose sweep is longest ago, and who so
# has the best fairshare, fills 4 GPUs for 12 hours. An hour later, or SECS, two
# others need ten minutes each. Only turns let them in.
days() {
	awk -v OFS=, -v from="$1" -v until="$2" -v later="${3-3600}" 'BEGIN {
		for (day = from; day < until; day++) {
			for (i = 0; i < 24; i++)
				print "u" day % 6, 86400 * day, 6000 + 100 * i, 1
			print "u" (day + 4) % 6, 86400 * day + later, 600, 1
			print "u" (day + 5) % 6, 86400 * day + later + 100, 600, 1
		}
	}'
}

log() { echo user,submit,run,gpus && cat; }

# tune_on LOG OPTION...
tune_on() { sticket tune --trace "$1" --cluster gpus=4 --tries 12 "${@:2}"; }

# refused PATTERN OPTION...
refused() {
	test_expect_code 2 sticket tune "${@:2}" >out 2>err &&
		test_must_be_empty out && grep -e "$1" err
}

days 0 36 | log >sweeps.csv

test_expect_success 'where sweeps hold up first jobs, it chooses turns' '
	tune_on sweeps.csv --json -o tuned.conf >tuned.json &&
	json_is tuned.json ".schema == 1 and .improved and .swap_plugin and
		(.settings.TurnWeight | tonumber > 0) and all(.settings[]; type == \"string\") and
		.before.algorithm == \"fair_tree\" and
		.after.first_job_wait_secs < .before.first_job_wait_secs / 2"
'

test_expect_success 'the figures are those of the later half' '
	sticket simulate --trace sweeps.csv --cluster gpus=4 --vs tuned.conf --seeds 1 --starts --json |
		jq "[.starts | group_by(.policy)[] | map(select(.submit_secs >= 18 * 86400) |
			.start_secs - .submit_secs) | add / length]" >means &&
	json_is tuned.json ".judged_from_secs == 18 * 86400 and .before.jobs == 18 * 26 and
		.after.jobs == 18 * 26 and $(cat means) as [\$before, \$after] |
		(.before.mean_wait_secs | near(\$before; 1e-6)) and (.after.mean_wait_secs | near(\$after; 1e-6))"
'

test_expect_success 'the answer opens with the change, the gain, the price and how sure it is' '
	tune_on sweeps.csv >out &&
	sed "/^$/q" out >lead &&
	says "With priority/ticket, set" lead && says "TurnWeight=" lead &&
	says "which the search did not see, that cuts the wait of a user" lead &&
	says "worse" lead && says "of 8 runs" lead &&
	says "the longest wait by 50%" out && says "utilisation by 2 points" out &&
	tune_on sweeps.csv -P >out &&
	grep "^TurnWeight|0|[1-9][0-9]*|ticket.conf$" out && grep "^first_job_wait_secs|" out
'

test_expect_success 'the file holds the policy that was judged' '
	sticket simulate --trace sweeps.csv --cluster gpus=4 --policy tuned.conf --json |
		jq ".policies[0].settings | del(.PriorityType)" >actual &&
	jq ".after.settings | del(.PriorityType)" tuned.json >expected &&
	test_cmp expected actual &&
	tune_on sweeps.csv -o - >piped.conf &&
	test_cmp tuned.conf piped.conf
'

# After 11 hours the whole sweep has started, and no order helps.
test_expect_success 'so do the settings, though the plugin has another default algorithm' '
	jq -r ".settings | to_entries[] | \"\(.key)=\(.value)\"" tuned.json >settings.conf &&
	sticket simulate --trace sweeps.csv --cluster gpus=4 --set PriorityType=priority/ticket \
		--policy settings.conf --json | jq ".policies[0].settings | del(.PriorityType)" >actual &&
	test_cmp expected actual
'

test_expect_success 'the search does not see the later half, and a gain must hold there' '
	{ days 0 18 && days 18 36 39600; } | log >late.csv &&
	tune_on late.csv --json >out.json &&
	json_is out.json ".outcome == \"rejected\" and .rejected[0].cause == \"no_gain\" and
		(.improved | not) and .settings == {} and .after == .before and
		(.summary | test(\"nothing beats it\")) and (.tried | length > 12)" &&
	jq .tried tuned.json >expected && jq .tried out.json >actual &&
	test_cmp expected actual
'

# The sweep's jobs take half of the GPUs, so each job that is let in halves its pace.
widen() { awk -F, -v OFS=, '$3 == 600 { $3 = 6000; print; next } { $3 /= 2; $4 = 2; print }'; }

test_expect_success 'the search keeps to a bound' '
	days 0 36 | widen | log >wide.csv &&
	tune_on wide.csv --bound Wide=5% --bound longest=none --json >out.json &&
	json_is out.json ".bounds.wide == 0.05 and .bounds.longest == null and
		.after.wide_mean_wait_secs <= 1.05 * .before.wide_mean_wait_secs and
		((1.05 * .tried[0].wide_mean_wait_secs) as \$most |
		.tried | map(select(.wide_mean_wait_secs > \$most)) |
		length > 0 and all(.keeps_bounds | not))"
'

test_expect_success 'a finalist that breaks one on the later half is rejected, unless it is moved' '
	{ days 0 18 && days 18 36 | widen; } | log >wide.csv &&
	tune_on wide.csv --bound wide=5% >out &&
	says "Keep today" out && says "as the wait of wide jobs goes from" out &&
	tune_on wide.csv --bound wide=none --bound longest=none --json >out.json &&
	json_is out.json ".improved and .after.wide_mean_wait_secs > 1.05 * .before.wide_mean_wait_secs and
		(.summary | test(\"The price: .*wide jobs\"))"
'

test_expect_success 'with no queue nothing is to be gained, and the file is a ticket.conf' '
	sticket tune --trace sweeps.csv --cluster gpus=64 >out &&
	says "Nothing is to be gained" out &&
	mkdir same && sticket tune --trace sweeps.csv --cluster gpus=64 --json -o same/ticket.conf >out.json &&
	json_is out.json "(.improved | not) and .outcome == \"no_queue\" and .settings == {} and .tried == []" &&
	sticket simulate same --generate 10 --cluster gpus=4 --json >out.json &&
	json_is out.json ".policies[0].algorithm == \"fair_tree\""
'

test_expect_success 'a queue in only one half is no ground to say that nothing beats today' '
	days 0 18 | awk -F, -v OFS=, "{ \$2 = NR * 3000; \$3 = 10; print }" >quiet &&
	{ cat quiet && days 18 36; } | log >busy-late.csv &&
	tune_on busy-late.csv >out && says "too small or too rare" out &&
	{ days 0 18 && awk -F, -v OFS=, "{ \$2 += 18 * 86400; print }" quiet; } | log >busy-early.csv &&
	tune_on busy-early.csv >out && says "only 0 seconds in the later half" out
'

test_expect_success 'a short log, or a goal that it cannot measure, changes nothing' '
	days 0 2 | log >short.csv &&
	tune_on short.csv >out && says "give a longer log" out &&
	tune_on sweeps.csv --goal wide >out && says "no job is wide" out &&
	tune_on sweeps.csv --goal shares --json >out.json &&
	json_is out.json ".outcome == \"no_figure\" and (.improved | not)"
'

# One account has nine times the shares of another, and they are served alike.
test_expect_success 'under priority/basic, fairshare is turned on for the shares' '
	printf "%s\n" "Account|User|RawShares|RawUsage" "root|||0" " a||9|0" "  a|ann|1|0" \
		" b||1|0" "  b|bob|1|0" >tree &&
	sticket tune tree --set PriorityType=priority/basic --set PriorityDecayHalfLife=1-0 --cluster cpus=2 \
		--saturate --duration 8-0 --goal shares --bound longest=none --bound wide=none \
		--tries 6 --seeds 3 --json -o shares.conf >out.json &&
	json_is out.json ".improved and .swap_plugin and .before.order == \"fifo\" and
		(.before.share_error | near(0.4; 0.03)) and .after.share_error < 0.1" &&
	sed -n "/For slurm.conf/,\$p" shares.conf | grep "^PriorityWeightFairshare=100000$"
'

test_expect_success 'FairShareBy is tried only where more than GPUs is billed' '
	json_is tuned.json "all(.tried[].settings; has(\"FairShareBy\") | not)" &&
	sed "1s/$/,cpus,partition/; 2,\$s/$/,1,gpu/" sweeps.csv >mixed.csv &&
	echo u1,0,80000,0,8,cpu >>mixed.csv &&
	sticket tune --trace mixed.csv --cluster gpu:gpus=4,cpus=8 --cluster cpu:cpus=8 \
		--tries 1 --seeds 2 --json >out.json &&
	json_is out.json "any(.tried[].settings; .FairShareBy == \"gpu:gres/gpu\")"
'

test_expect_success 'a weight of the site that would be outweighed is named' '
	tune_on sweeps.csv --set PriorityWeightFairshare=1000 --set PriorityWeightQOS=1200 >out &&
	says "PriorityWeightQOS outweighs" out
'

test_expect_success 'threads and shards give the same choice' '
	tune_on sweeps.csv --threads 3 --json >out.json &&
	test_cmp tuned.json out.json &&
	tune_on sweeps.csv --batch 2 >array.sh &&
	SLURM_ARRAY_TASK_ID=1 sh array.sh &&
	test_expect_code 2 sh array.sh merge 2>err && grep "missing 1 of 2 shards: 2" err &&
	SLURM_ARRAY_TASK_ID=2 sh array.sh &&
	sh array.sh merge --json >out.json &&
	test_cmp tuned.json out.json &&
	test_expect_code 2 sh array.sh merge --seed 2 2>err && grep "other inputs or options" err
'

test_expect_success 'the page draws the trade-off, with names as text' '
	sed "s/^u1,/u1<2,/" sweeps.csv >marked.csv &&
	tune_on marked.csv -o page.html -o beside.conf >out &&
	grep -q "The gain against the longest wait" page.html && grep -q "<svg" page.html &&
	grep -q "u1&lt;2" page.html && ! grep -q "u1<2" page.html &&
	test_cmp tuned.conf beside.conf
'

command -v script >/dev/null && test_set_prereq SCRIPT
test_expect_success SCRIPT 'progress shows on a terminal only' '
	script -qec "sticket tune --trace sweeps.csv --cluster gpus=4 --tries 2 >out" typescript </dev/null >/dev/null &&
	grep -q "% searching" typescript && ! grep -q searching out &&
	tune_on sweeps.csv --tries 2 >out 2>err && test_must_be_empty err
'

test_expect_success 'bad usage is refused, and the log is never overwritten' '
	refused "first-job" --trace sweeps.csv --goal longest &&
	refused "percentage" --trace sweeps.csv --bound longest=2 &&
	refused "percentage" --trace sweeps.csv --bound longest=-5% &&
	refused "NAME is longest" --trace sweeps.csv --bound tall=5% &&
	refused "no room" --trace sweeps.csv -o - --json &&
	refused "no log of jobs" "$DATA/sound" &&
	refused "a log of jobs, not a listing.*--trace" sweeps.csv &&
	test_expect_code 2 tune_on sweeps.csv --tries 1 -o sweeps.csv &&
	days 0 36 | log | cmp - sweeps.csv
'

test_done
