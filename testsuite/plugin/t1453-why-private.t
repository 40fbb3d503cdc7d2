#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and lib.sh reads it
test_description='why and limits answer an ordinary user under each PrivateData, and leak nothing'
STOCK_SLURM_ONLY=1
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=testsuite/plugin/gpu-site.sh
. "$TOP_SRCDIR/testsuite/plugin/gpu-site.sh"

# What each job was built to wait for, and whether that is for ever.
sort >expected <<'END'
after dependency false
allocation limit false
behind priority false
closed partition false
drained resources false
held held false
lab_full limit false
licence resources false
maintenance reservation false
next resources false
orphan dependency true
sweep limit false
tomorrow begin_time false
too_large limit true
too_long partition true
END

make_private() {
	local for_database
	for_database=$(tr , '\n' <<<"$1" | grep -vE '^(nodes|partitions)$' | paste -sd,)
	conf_set "PrivateData=$1" &&
		sed -i /^PrivateData=/d "$CLUSTER/etc/slurmdbd.conf" &&
		echo "${for_database:+PrivateData=$for_database}" >>"$CLUSTER/etc/slurmdbd.conf" &&
		sacctmgr -i reconfigure && scontrol reconfigure && wait_for is_private "$1"
}

is_private() { scontrol show config | grep -qx "PrivateData *= $1"; }

causes_hold() {
	local user
	for user in ada ben cho dev; do
		sticket_as $user why --json >$user.json || return
	done
	jq -r '.jobs[] | "\(.id | sub("_.*"; "")) \(.cause) \(.never)"' {ada,ben,cho,dev}.json |
		awk 'NR == FNR { name[$1] = $2; next } { $1 = name[$1]; print }' names - | sort |
		sed "${ACCOUNTS_HIDDEN:+/^lab_full\|^allocation/s/null/false/}" >causes &&
		cmp -s expected causes
}

# What ada learns about herself and others. Her own words come back in
# refusals, so those are kept apart.
ask_everything() {
	local question
	for question in "why ${id[allocation]}" "why -u dev" "limits -A vision" "limits -A cs" \
		"limits -A cs --json" "limits -A nlp" "limits -u cho"; do
		# shellcheck disable=SC2086 # it is several words
		sticket_as ada $question || test $? = 2 || return
	done >answers 2>refusals
	cat ada.json lab lab.json limits.json >>answers
}

# answers_under SETTING
answers_under() {
	make_private "$1" || return
	wait_for causes_hold || test_cmp expected causes || return
	sticket_as ada why "${id[lab_full]}" --json >lab.json &&
		sticket_as ada why "${id[lab_full]}" >lab &&
		json_is lab.json '.jobs[0].limit | [.name, .tres, .requested] == ["GrpTRES", "gres/gpu", 2] and
			([.owner, .allowed] | . == ["vision", 5] or (env.ACCOUNTS_HIDDEN and . == [null, null]))' &&
		sticket_as ada limits --json >limits.json
}

# The jobs of ben, cho and dev, and who has them.
names_no_other_job() { ! grep -E "\bben\b|(cho|dev)'s|\"(${id[train]}|${id[llm]}|${id[next]})\"" answers; }

# nlp has used 45000 GPU-minutes of 60000.
shows_no_usage_of_nlp() { ! grep -E '\b(450[0-9][0-9]|75[01]|24[89]|250)\b' answers; }

shows_no_limit_of_nlp() { ! grep -E '\b60000\b|\b1000 (GPU| )' answers; }

test_expect_success 'set up' 'site_up && fill_queue && squeue -h -o "%F %j" >names'

test_expect_success 'with nothing private, all is told' '
	answers_under none && ask_everything &&
	json_is lab.json ".jobs[0] | .limit.used == 4 and .waits_for == [\"${id[tune]}\", \"${id[train]}\"]" &&
	! grep hides answers && test_must_be_empty refusals &&
	! names_no_other_job && ! shows_no_usage_of_nlp && ! shows_no_limit_of_nlp
'

test_expect_success 'jobs: the use of a limit is told, but not whose jobs fill it' '
	answers_under jobs && ask_everything && names_no_other_job &&
	json_is lab.json ".jobs[0] | .limit.used == 4 and .waits_for == [\"${id[tune]}\"]" &&
	says "taken by your job ${id[tune]} and by jobs that you may not see" lab &&
	says "hides from you other people'\''s jobs" lab &&
	says "no job ${id[allocation]}, and hides other people" refusals &&
	json_is cho.json "any(.jobs[]; .cause == \"priority\" and .ahead == null)"
'

test_expect_success 'a coordinator sees the lab, and is not taken to see everybody' '
	sticket_as ben limits -A vision --json >out &&
	json_is out "[.members[] | [.user, .gpus]] == [[\"ben\", 3], [\"ada\", 1]]" &&
	says "hides from you other people'\''s jobs" out
'

test_expect_success 'usage: the use of a limit is summed from the jobs' '
	answers_under usage && ask_everything && shows_no_usage_of_nlp &&
	json_is lab.json ".jobs[0].limit.used == 4" &&
	json_is cho.json "any(.jobs[].limit; .name == \"GrpTRESMins\" and .used == null)" &&
	says "hides from you the usage" lab
'

test_expect_success 'users: no limits or usage of other labs' '
	answers_under users && ask_everything && shows_no_usage_of_nlp && shows_no_limit_of_nlp &&
	json_is lab.json ".jobs[0].limit.used == 4"
'

test_expect_success 'accounts, events' '
	answers_under accounts,events && json_is lab.json ".jobs[0].limit.used == 4"
'

test_expect_success 'nodes: no promise of a start' '
	answers_under nodes && says "hides from you the nodes" lab &&
	! grep -E "bad fan|start at once" {ada,ben,cho,dev}.json
'

test_expect_success 'partitions: the QOS of the partition is still found' '
	answers_under partitions && says "hides from you the partitions" lab &&
	json_is dev.json "any(.jobs[].limit; .owner == \"gpu\" and .allowed == 6 and .requested == 8)" &&
	json_is limits.json ".prices == []"
'

test_expect_success 'reservations: no promise of a start in a hidden one' '
	answers_under reservations && says "hides from you the reservations" lab &&
	! grep -E "upgrade|start at once" {ada,ben,cho,dev}.json
'

# Later releases of slurmdbd then keep even her own account's limits from her.
test_expect_success 'all at once: her own use is known, and her lab'\''s is not' '
	ACCOUNTS_HIDDEN=1 answers_under accounts,events,jobs,nodes,partitions,reservations,usage,users && ask_everything &&
	names_no_other_job && shows_no_usage_of_nlp && shows_no_limit_of_nlp &&
	json_is lab.json ".jobs[0].limit.used == null" && says "hidden from you" lab &&
	json_is limits.json "any(.limits[]; .name == \"MaxJobsPerUser\" and .used == 0)"
'

test_expect_success 'the administrator still sees all' '
	in_cluster sticket why "${id[lab_full]}" >out &&
	says "ben'\''s job ${id[train]}" out && ! grep hides out
'

test_done
