#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket capture, and the live cluster behind stand-in commands'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

factors=$DATA/snapshots/21-all-factors

figures() {
	sticket replay --json "$@" | jq -c '[.algorithm, .verdict,
		(.associations[] | [.raw_shares, .raw_usage, .fairshare, .recorded_fairshare]),
		(.jobs[] | [.id, .priority, .recorded_priority, .factors])]'
}

# replays_the_same INPUT...: and no name of the key is left in the folder.
replays_the_same() {
	rm -rf saved saved.key &&
		sticket capture "$@" -o saved --anonymize >out &&
		figures "$@" >expected && figures saved >actual && test_cmp expected actual &&
		awk -F'|' 'NR > 2 && $3 !~ /^(parent|inf|2024)$/ { print $3 }' saved.key >real &&
		test -s real && ! grep -rwFf real saved
}

for case in 08-classic-parent 14-ft-partition-assocs 21-all-factors 24-job-states; do
	test_expect_success "anonymized, $case replays the same" '
		replays_the_same "$DATA/snapshots/$case"
	'
done

test_expect_success 'so do cut names, and the ticket' '
	replays_the_same "$DATA"/snapshots/16-ft-long-names/{sshare-a,sprio-l}.txt &&
	replays_the_same "$TICKET/paste.txt" &&
	json_is actual ".[:2] == [\"ticket\", \"match\"]" &&
	replays_the_same "$DATA/inputs/pbsfs.txt"
'

test_expect_success 'hosts, job names and paths are gone, and the key is private' '
	replays_the_same "$DATA/snapshots/16-ft-long-names" &&
	! grep -rE "my job|/srv/|\<(ctl|c1|g2|demo)\>" saved &&
	test "$(stat -c %a saved.key)" = 600 &&
	grep -x CaptureFormat=1 saved/capture.conf &&
	grep -x CaptureLastPass=2026-12-25T10:21:15 saved/capture.conf
'

test_expect_success 'names in the formula change with the rest' '
	cat >policy <<-\END &&
	PriorityType=priority/ticket
	Formula="100 * (qos == '\''high'\'') + 10 * (account in ('\''astro'\'', '\''x'\'')) + (partition == '\''gpu'\'')"
	END
	rm -rf saved saved.key && sticket capture "$factors" --policy policy -o saved --anonymize >out &&
	! grep -E "high|astro" saved/ticket.conf &&
	sticket whatif saved --set PriorityWeightAge=1 --json >out &&
	json_is out ".jobs[] | select(.id == \"1\") | .factors.formula == 111"
'

test_expect_success 'nothing is overwritten, and a failure leaves nothing' '
	test_expect_code 2 sticket capture "$factors" -o saved 2>err && grep "not empty" err &&
	test_expect_code 2 sticket capture "$factors" -o new --anonymize --key saved.key 2>err &&
	grep "File exists" err && test -s saved.key &&
	test_expect_code 2 sticket capture "$factors" -o new --anonymize --key new/../new/key 2>err &&
	grep "is inside new" err &&
	test_expect_code 2 sticket capture missing -o new --anonymize 2>err &&
	test ! -e new && test ! -e new.key
'

test_expect_success 'a capture of a later format is refused' '
	sed -i s/CaptureFormat=1/CaptureFormat=2/ saved/capture.conf &&
	test_expect_code 2 sticket replay saved 2>err && grep "format 2.*use a newer one" err
'

# Slurm's commands, answering from the folder $CASE.
mkdir bin
cat >bin/scontrol <<'END'
#!/bin/sh
PATH=/usr/bin:/bin
case "${0##*/} $*" in
"scontrol"*config) cat "$CASE/config.txt" ;;
"scontrol"*) for last; do :; done && cat "$CASE/${last}s.txt" ;;
"sacctmgr"*) cat "$CASE/$3.txt" ;;
"sshare"*) eval "${SSHARE-}" && cat "$CASE/sshare-almP.txt" ;;
"sprio"*) test -z "${SPRIO_FORMAT-}" && cat "$CASE/sprio-o.txt" ;;
esac
END
chmod +x bin/scontrol
for program in sacctmgr sshare sprio; do ln -s scontrol "bin/$program"; done
export CASE=$factors
live() { PATH=$PWD/bin "$STICKET" "$@"; }

test_expect_success 'with no input the cluster is asked' '
	SPRIO_FORMAT=%i live replay --json >out &&
	json_is out ".verdict == \"match\" and (.jobs | length) == 14"
'

test_expect_success 'a plain capture keeps what Slurm printed' '
	live capture -o plain --json >out && json_is out ".job_rows == 14 and .key == null" &&
	test_cmp "$factors/jobs.txt" plain/jobs.txt &&
	figures "$factors" >expected && figures plain >actual && test_cmp expected actual
'

test_expect_success 'listings that a pass fell between are taken again' '
	SSHARE="echo >>calls && { test \$(wc -l <calls) -gt 1 || echo earlier; }" live capture -o again >out &&
	test $(wc -l <calls) = 4 && ! grep earlier again/sshare.txt
'

test_expect_success 'a command that is missing, fails or hangs is named' '
	test_expect_code 2 env PATH=/nowhere "$STICKET" replay 2>err &&
	grep "no input was given.*scontrol was not found" err &&
	SSHARE="echo no controller >&2; exit 1" test_expect_code 2 live replay 2>err &&
	grep "sshare.*failed: no controller" err &&
	STICKET_TIMEOUT=1 SSHARE="exec sleep 60" test_expect_code 2 live replay 2>err &&
	grep "no answer within 1 s" err
'

test_expect_success 'PrivateData=usage is named' '
	cp -r "$factors" private && chmod -R u+w private &&
	sed -i "/^PrivateData/s/none/usage/" private/config.txt &&
	CASE=$PWD/private live replay >out &&
	sed -i -n "1p; /|ada|/p" private/sshare-almP.txt &&
	CASE=$PWD/private test_expect_code 2 live replay 2>err && grep "PrivateData=usage hides" err
'

test_expect_success 'listings that contradict each other still do when rewritten' '
	awk -F"|" -v OFS="|" "\$2 == \"ada\" { \$5 += 500 } 1" "$factors/sshare-alP.txt" >later &&
	sticket capture "$factors/sshare-alP.txt" later -o torn --anonymize >out &&
	! grep -rw ada torn &&
	test_expect_code 1 sticket replay torn >out && says "contradict each other: the RawUsage" out
'

test_done
