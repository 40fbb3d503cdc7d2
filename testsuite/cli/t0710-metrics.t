#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='sticket metrics on saved listings'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

SITE=$DATA/cases/30-gpu-site/snap
RULES=$TOP_SRCDIR/contrib/prometheus/alerts.yml

! command -v promtool >/dev/null || test_set_prereq PROMTOOL

# total PATTERN: the sum of the samples in "out" that begin so.
total() { grep "^$1" out | awk '{ sum += $NF } END { print sum + 0 }'; }

test_expect_success 'the factors are those of sshare' '
	sshare=$(echo "$DATA"/snapshots/21-*/sshare-alP.txt) &&
	sticket metrics "$sshare" >out &&
	awk -F "|" "NR > 1 && \$2 { sub(/^ */, \"\", \$1); print \$1, \$2, \$8 }" "$sshare" | sort >expected &&
	sed -n "s/^sticket_fairshare{account=\"\(.*\)\",user=\"\(.*\)\"}/\1 \2/p" out |
	awk "{ printf \"%s %s %.6f\n\", \$1, \$2, \$3 }" | sort >actual &&
	test -s expected && test_cmp expected actual
'

test_expect_success 'what the input does not tell has no sample' '
	! grep -E "^sticket_(gpus|jobs|oldest|limit)" out &&
	! grep "check=\"gpus-unbilled\"" out
'

test_expect_success 'jobs and GPUs are those that scontrol lists' '
	sticket metrics "$SITE" >out &&
	cat "$SITE"/* | grep "^JobId=" >jobs &&
	test "$(total sticket_jobs_running)" = "$(grep -c JobState=RUNNING jobs)" &&
	test "$(total sticket_gpus_held)" = "$(grep JobState=RUNNING jobs |
		grep -oE " TRES=[^ ]*gres/gpu=[0-9]+" | awk -F = "{ sum += \$NF } END { print sum }")" &&
	test "$(total sticket_user_gpus_held)" = "$(total sticket_gpus_held)" &&
	test "$(total sticket_jobs_waiting)" -gt 2000 &&
	test "$(total "sticket_jobs_waiting.*dependency")" -ge "$(grep -c Reason=Dependency jobs)"
'

test_expect_success 'the findings are those of check, and do not change the exit status' '
	test_expect_code 1 sticket check "$SITE" --json >check.json &&
	test "$(total sticket_check_findings)" = "$(jq ".findings | length" check.json)"
'

test_expect_success '--no-users leaves no user' '
	sticket metrics "$SITE" --no-users >out &&
	! grep "user=" out && grep -q ^sticket_account_usage_ratio out
'

printf '%b\n' 'Account|User|RawShares|RawUsage' 'root|||7' ' a"b\\c||1|7' \
	'  a"b\\c|j\0366rg|1|1' '  a"b\\c|j\0344rg|1|2' '  a"b\\c|x"}9|1|3' \
	'  a"b\\c|twice|1|1' '  a"b\\c|twice|1|0' >odd

test_expect_success 'odd names stay text, apart, and come once' '
	sticket metrics odd >out &&
	grep "^sticket_fairshare" out | sed "s/ [^ ]*\$//" >actual &&
	printf "sticket_fairshare{account=\"a\\\\\"b\\\\\\\\c\",user=\"%s\"}\n" \
		"j\\\\xf6rg" "j\\\\xe4rg" "x\\\"}9" twice >expected &&
	test_cmp expected actual
'

test_expect_success PROMTOOL 'promtool accepts the metrics and the rules' '
	for input in odd "$SITE" "$DATA/sound" "$TICKET/paste.txt"; do
		sticket metrics "$input" >out && promtool check metrics <out || return
	done &&
	promtool check rules "$RULES"
'

test_expect_success PROMTOOL 'an alert fires on a failed run, and on a stopped timer' '
	cat >alerts-test.yml <<-EOF &&
	{rule_files: ["$RULES"], tests: [{interval: 1m,
	  input_series: [{series: sticket_up, values: 0x60},
	    {series: sticket_last_run_timestamp_seconds, values: 0x60}],
	  promql_expr_test: [
	    {expr: count(ALERTS), eval_time: 10m, exp_samples: [{value: 1}]},
	    {expr: "count(ALERTS{alertstate=\"firing\"})", eval_time: 40m, exp_samples: [{value: 2}]}]}]}
	EOF
	promtool test rules alerts-test.yml
'

test_expect_success '-o replaces the file in one step, for all to read' '
	umask 022 && mkdir text && sticket metrics "$SITE" -o text/s.prom >out &&
	test_must_be_empty out && ln text/s.prom held &&
	sticket metrics odd -o text/s.prom &&
	grep -q twice text/s.prom && ! grep twice held &&
	test "$(ls text)" = s.prom && test "$(stat -c %a text/s.prom)" = 644
'

test_expect_success 'a failed run leaves no figures behind' '
	test_expect_code 2 sticket metrics missing -o text/s.prom &&
	grep -x "sticket_up 0" text/s.prom && test "$(grep -vc "^#" text/s.prom)" = 2
'

test_expect_success 'a failed run replaces no other file' '
	cp odd before &&
	test_expect_code 2 sticket metrics missing odd -o odd &&
	test_cmp before odd
'

test_expect_success '--json and -P have the same samples' '
	count=$(sticket metrics "$SITE" | grep -vc "^#") &&
	sticket metrics "$SITE" --json >out && json_is out ".metrics | length == $count" &&
	test "$(sticket metrics "$SITE" -P | grep -c ^sticket_)" = $count
'

test_done
