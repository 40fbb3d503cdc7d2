#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket reads and captures a real cluster'
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

cat >tree <<'END'
qos urgent Priority=10
account institute_for_advanced_studies Fairshare=3
account lab Parent=institute_for_advanced_studies Fairshare=7
user annabelle_long Account=institute_for_advanced_studies RawUsage=7200 TRESUsage=cpu=3600
user bobby Account=lab RawUsage=900000 TRESUsage=cpu=60000 Priority=5
END
echo Algorithm=classic >ticket.conf

live() { in_cluster "$STICKET" "$@"; }

is_match() { live replay --json >live.json && json_is live.json '.verdict == "match"'; }

priorities() { jq -c '[.jobs[] | select(.recorded_priority) | [.id, .priority]] | sort' "$@"; }

test_expect_success 'a cluster with two waiting jobs and a held one' '
	cluster_up --tree tree --ticket-conf ticket.conf --no-slurmd \
		--set PriorityDecayHalfLife=0 --set PriorityUsageResetPeriod=NONE \
		--set PriorityWeightFairshare=100000 --set PriorityWeightAge=0 \
		--set PriorityWeightAssoc=300 --set PriorityWeightJobSize=1000 \
		--set PriorityWeightTRES=CPU=1000 --set PrivateData=usage &&
	submit annabelle_long --job-name="secret Account=x" --comment=confidential &&
	submit bobby --ntasks=2 && submit bobby --hold
'

test_expect_success 'replay with no input matches what squeue shows' '
	wait_for is_match &&
	json_is live.json ".algorithm == \"classic\" and .jobs[0].user == \"annabelle_long\"" &&
	squeue -h -o "[\"%i\", %Q]" | jq -sc "map(select(.[1] > 0)) | sort" >expected &&
	priorities live.json >actual && test_cmp expected actual
'

test_expect_success 'the default listings, saved by hand, say the same' '
	{ sshare -al && sprio -l && scontrol show config && scontrol show job &&
		scontrol show partition && scontrol show node && sacctmgr show qos &&
		sacctmgr show assoc tree && squeue -l && sacct -a; } >listings &&
	sticket replay --json listings ticket.conf >out && json_is out ".verdict == \"match\"" &&
	priorities out >actual && test_cmp expected actual
'

test_expect_success 'a capture has ticket.conf and the last pass, and replays' '
	live capture -o "$PWD/plain" --json >out &&
	json_is out ".last_pass_time | near($(date +%s); 600)" &&
	grep -x "Algorithm=\"classic\"" plain/ticket.conf &&
	sticket replay --json plain | priorities >actual && test_cmp expected actual
'

test_expect_success 'so does an anonymized one, which names nobody' '
	live capture -o "$PWD/sent" --anonymize >out &&
	sticket replay --json sent >out && json_is out ".verdict == \"match\"" &&
	priorities out >actual && test_cmp expected actual &&
	! grep -rE "annabelle|bobby|institute|urgent|secret|confidential|$CLUSTER" sent &&
	grep "|annabelle_long$" sent.key
'

test_expect_success REAL_USERS 'a user whom PrivateData keeps from the tree is told' '
	cp "$STICKET" "$CLUSTER/sticket" &&
	test_expect_code 2 as_user bobby "$CLUSTER/sticket" replay 2>err &&
	grep "PrivateData=usage hides" err
'

test_done
