#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='why and limits on pastes, and on captures that lack the limits'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

site=$DATA/cases/30-gpu-site/snap
hidden=$DATA/cases/32-hidden-jobs/snap
drained=$DATA/cases/36-drained-node/snap
tiers=$DATA/cases/43-first-but-lower-tier
paste=$DATA/cases/46-own-job-no-answer/input.txt

# ask ARGUMENT...: the answer in out, and in out.json.
ask() { sticket why "$@" >out && sticket why "$@" --json >out.json; }

job_is() { json_is out.json "(.jobs | length) == 1 and (.jobs[0] | $1)"; }

# with_reason REASON [SED_COMMAND]: the paste, as if Slurm had said that.
with_reason() { sed -e "s/Reason=Priority/Reason=$1/" -e "${2-}" "$paste" >changed && ask changed; }

test_expect_success 'the term that costs most places is named, not the widest gap' '
	ask "$site" 60 && job_is ".cause == \"priority\" and .costliest_term == \"fairshare\"" &&
	says "of them lead mostly on fairshare" out
'

test_expect_success 'a limit without figures: no place, no start, and what is lacking' '
	ask "$site" 59 &&
	job_is ".cause == \"limit\" and .never == null and .start == null and .ahead == null" &&
	job_is ".limit | [.name, .owner, .tres, .allowed, .requested] ==
		[\"MaxTRESPerUser\", null, \"gres/gpu\", null, 16]" &&
	says "a QOS has a limit on the GPUs that each user may hold at once" out &&
	says "scontrol -o show assoc_mgr" out
'

test_expect_success 'a job that Slurm has not looked at may yet meet a limit' '
	ask "$site" 134 && says "a limit may stop a job although Slurm has not named it yet" out &&
	job_is ".remedies == []" && says "lacks the reservations" out
'

test_expect_success 'behind hidden jobs there is no place, start or promise' '
	ask "$hidden" && job_is ".id == \"60\" and .cause == \"priority\" and
		.ahead == null and .start == null and .remedies == []" &&
	says "that you may not see" out && says PrivateData out
'

test_expect_success 'the free GPUs of a drained node start nothing' '
	ask "$drained" 29 30 36 &&
	json_is out.json "[.jobs[] | .start - $(date -ud 2026-12-29T21:16 +%s) >= 24 * 3600] == [true, true, true]" &&
	ask "$drained" 36 && job_is ".cause == \"resources\"" && says "a4 is drained" out
'

test_expect_success 'an array is one answer, and a task goes by its own name' '
	ask "$drained" --user vision/ada && job_is ".id == \"1_[13-200]\" and .cause == \"limit\"" &&
	ask "$drained" 1_77 && job_is ".id == \"1_77\"" && says "Job 1_77 waits" out
'

test_expect_success 'a higher tier on the same nodes goes first' '
	ask "$tiers/slurm.conf" "$tiers/sprio.txt" 101 && job_is ".cause == \"priority\" and .ahead == 2" &&
	says "partition owners, which shares its nodes and goes first" out
'

test_expect_success 'a job in two partitions is told where it is first' '
	ask "$tiers/slurm.conf" "$tiers/sprio.txt" 103 && job_is ".partition == \"owners\" and .ahead == 0"
'

test_expect_success 'a pasted job: the cause, the estimate, and what to ask for' '
	ask "$paste" &&
	job_is ".id == \"7310\" and .cause == \"priority\" and .never == false" &&
	says "Slurm expects it to start at 2026-02-04 10:00" out && says "sprio -l -p gpu" out
'

test_expect_success 'the same from a mail, or from standard input' '
	sticket why "$paste" >expected &&
	{ echo "Hi, why does this not start?" && echo && sed "s/^/> /; s/\$/\r/" "$paste"; } | sticket why - >out &&
	test_cmp expected out
'

while read -r reason cause never words; do
	test_expect_success "a pasted $reason" '
		with_reason "$reason" && job_is ".cause == \"$cause\" and .never == $never" && says "$words" out
	'
done <<'END'
Resources resources false is next in partition gpu
AssocGrpGRES limit null its account or user has a limit on the GPUs that it may hold at once
AssocGrpBillingMinutes limit null that it may use in all (GrpTRESMins)
QOSMaxJobsPerUserLimit limit null the jobs that each user may run at once
MaxCpuPerAccount limit null the CPUs that each account may hold at once
QOSMaxWallDurationPerJobLimit limit true a QOS has a limit on the time of a job (MaxWall)
QOSMinGRES limit true least GPUs of a job (MinTRES)
PartitionTimeLimit partition true partition gpu has a limit on the time of a job
PartitionDown partition false partition gpu is down
BadConstraints partition true cannot provide
ReqNodeNotAvail,_Reserved_for_maintenance reservation false are reserved
ReqNodeNotAvail,_UnavailableNodes:g[1-2] resources false Slurm names g[1-2]
Nodes_required_for_job_are_DOWN,_DRAINED_or_reserved resources false to come free
Licenses resources false waits for licences
JobHeldAdmin held false until an administrator releases it
launch_failed_requeued_held held false its launch failed on a node
DependencyNeverSatisfied dependency true can never start
BeginTime begin_time false waits for its begin time
InvalidAccount other true its account is gone
BurstBufferStageIn other false its burst buffer is not ready
Some_new_reason other false Slurm says "Some new reason"
END

test_expect_success 'limits speaks of the user of a paste, and only of the paste' '
	sticket limits "$paste" >out && says "In the input, nora has no job running; 1 job waits" out &&
	says "limits of accounts and QOS are unknown" out
'

test_expect_success 'without limits, a lab head still sees who holds which GPUs' '
	sticket limits "$site" --account cs --json >out &&
	held=$(grep "Account=cs_.*JobState=RUNNING" "$site/jobs.txt" |
		sed -n "s|.*[=,]gres/gpu=\([0-9]*\).*|\1|p" | jq -s add) &&
	json_is out "([.members[].gpus] | add) == $held and .members[0].gpu_kinds[0].type == \"h100\"" &&
	json_is out "all(.limits[]; .owner_kind == \"partition\")"
'

test_expect_success 'bad questions are refused, with the cause' '
	test_expect_code 2 sticket why "$site" 99999 2>err && grep 99999 err &&
	test_expect_code 2 sticket why "$site" --job abc 2>err && says "not a job id" err &&
	test_expect_code 2 sticket why "$site" 60 --user u051 2>err && says "not both" err &&
	test_expect_code 2 sticket why "$site" --user u05l 2>err && says "u05l" err &&
	test_expect_code 2 sticket why "$site/sshare.txt" 2>err && says "scontrol show job" err &&
	test_expect_code 2 sticket why 2>err && says "live cluster cannot be asked" err &&
	test_expect_code 2 sticket limits "$site" --account sc 2>err && says "no account" err
'

test_done
