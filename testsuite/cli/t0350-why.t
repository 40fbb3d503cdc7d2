#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='why and limits on a capture with limits'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# plugin/gpu-site.sh says how the site and its jobs were made.
site=$TOP_SRCDIR/contrib/examples/gpu-site
export TZ=UTC

ask() { sticket why "$@" >out && sticket why "$@" --json >out.json; }

job_is() { json_is out.json "(.jobs | length) == 1 and (.jobs[0] | $1)"; }

at() { date -d "$1" +%s; }

# changed FILE SED_COMMAND: the site, with one listing edited, in changed/.
changed() { rm -rf changed && cp -r "$site" changed && chmod -R u+w changed && also "$@"; }

also() { cp "changed/$1" before && sed -i "$2" "changed/$1" && ! cmp -s before "changed/$1"; }

limit_is() { job_is ".limit | [.name, .owner, .tres, .allowed, .used, .requested] == $1"; }

test_expect_success 'each job has its cause' '
	sticket why "$site" -P 2>/dev/null | cut -d"|" -f1,4,5 | sort -n >actual &&
	cat >expected <<-END &&
	JobID|Cause|Never
	5_[2-10%1]|limit|no
	6|limit|no
	7|limit|yes
	8|partition|yes
	9|limit|no
	10|resources|no
	11|priority|no
	12|resources|no
	13|reservation|no
	14|resources|no
	15|held|no
	16|begin_time|no
	17|partition|no
	18|dependency|no
	20|dependency|yes
	END
	test_cmp expected actual
'

test_expect_success 'a full limit: owner, figures, holders, and when it has room' '
	ask "$site" 6 && limit_is "[\"GrpTRES\", \"vision\", \"gres/gpu\", 5, 4, 2]" &&
	job_is ".waits_for == [\"2\", \"1\"]" && says "room for it by 2026-12-31 05:10" out
'

test_expect_success 'it is found whatever Slurm last said' '
	changed jobs.txt "/^JobId=[67] /s/Reason=[^ ]*/Reason=Priority/" &&
	ask changed 6 && limit_is "[\"GrpTRES\", \"vision\", \"gres/gpu\", 5, 4, 2]" &&
	ask changed 7 && job_is ".never and .start == null"
'

test_expect_success 'a reason that has gone stale is said to be so' '
	changed jobs.txt "/^JobId=11 /s/Reason=[^ ]*/Reason=AssocGrpGRES/" && ask changed 11 &&
	job_is ".cause == \"priority\" and .limit == null" && says "is from its last look" out
'

test_expect_success 'a job over the cap of its partition never starts' '
	ask "$site" 7 && limit_is "[\"MaxTRESPerUser\", \"gpu\", \"gres/gpu\", 6, 0, 8]" &&
	job_is ".never and .start == null and .waits_for == []" && says "Waiting will not help" out
'

test_expect_success 'a second limit is named too' '
	changed jobs.txt "/^JobId=6 /s/TimeLimit=[^ ]*/TimeLimit=3-00:00:00/" && ask changed 6 &&
	job_is ".never and .limit.name == \"MaxTime\"" &&
	says "Another limit stops job 6 too: account vision may hold 5 GPUs" out
'

# 45000 minutes are used, 3600 set aside, and 11520 asked for: 120 too many. At a
# half-life of 7 days, 45000 fade by 3.1 a minute.
test_expect_success 'under "safe" an allocation stops a job before it is spent' '
	ask "$site" 9 && job_is ".limit | .name == \"GrpTRESMins\" and .allowed == 60000 and
		(.used | near(45000; 5)) and (.promised | near(3600; 5)) and .requested == 11520" &&
	job_is ".start | near($(at "2026-12-31 01:10:53") + 60 * 120 / 3.1; 120)" &&
	changed config.txt "s/,safe//" && ask changed 9 && job_is ".limit == null"
'

test_expect_success 'an allocation that neither fades nor is reset can stop a job for good' '
	changed config.txt "/^PriorityDecayHalfLife/s/=.*/= 00:00:00/" &&
	also jobs.txt "/^JobId=9 /s/TimeLimit=[^ ]*/TimeLimit=3-00:00:00/" &&
	also partitions.txt "s/MaxTime=2-00/MaxTime=4-00/" && ask changed 9 &&
	job_is .never && says "neither fades nor is reset" out
'

test_expect_success 'nodes: who has them, which are drained, and the estimate of Slurm' '
	ask "$site" 10 && says "h2 is drained (\"bad fan\")" out &&
	job_is ".waits_for == [\"3\"] and .start == $(at "2026-12-31 21:10:45") and .start_basis == \"slurm\"" &&
	ask "$site" 11 && job_is ".ahead == 1 and .costliest_term == \"fairshare\"" &&
	ask "$site" 12 && job_is ".start == null and .never == false"
'

test_expect_success 'a reservation, a begin time, a dependency and a throttle give their times' '
	ask "$site" 13 && job_is ".start == $(at "2027-01-03 11:10:44")" && says "reservation upgrade" out &&
	ask "$site" 16 && job_is ".start == $(at "2027-01-01 01:10:46")" &&
	ask "$site" 18 && job_is ".waits_for == [\"2\"] and .start == $(at "2026-12-31 05:10:45")" &&
	ask "$site" 5 && job_is ".waits_for == [\"5_1\"] and .start == $(at "2026-12-31 01:40:46")"
'

test_expect_success 'a job that depends on one that can never start, never starts' '
	changed jobs.txt "/^JobId=18 /s/afterok:2/afterok:8/" && ask changed 18 &&
	job_is ".never and .waits_for == [\"8\"]"
'

test_expect_success 'a change that leaves a job held is not said to start it' '
	changed jobs.txt "/^JobId=8 /s/Priority=[0-9]*\(.*\)Reason=[^ ]*/Priority=0\1Reason=JobHeldUser/" &&
	sed -i "/^8|/d" changed/sprio.txt && ask changed 8 &&
	job_is ".cause == \"held\" and .never and ([.remedies[].effect] | unique) == [\"later\"]"
'

test_expect_success 'like jobs are told as one, and a running job is no error' '
	changed jobs.txt "/^JobId=15 /{p;s/=15 /=31 /p;s/=31 /=32 /}" && ask changed 15 31 32 2 &&
	says "Job 15, like 2 more, is held" out && says "Job 2 is not waiting: it runs on a1" out &&
	json_is out.json "[.jobs[] | [.id, .like, .cause]] ==
		[[\"2\", null, null], [\"15\", null, \"held\"], [\"31\", \"15\", \"held\"], [\"32\", \"15\", \"held\"]]"
'

test_expect_success 'a name stays one word in a command' '
	changed partitions.txt "s/^PartitionName=cpu /PartitionName=c;p\$u /" &&
	also jobs.txt "s/Partition=cpu /Partition=c;p\$u /" && also sprio.txt "s/|cpu|/|c;p\$u|/" &&
	ask changed 17 && command=$(jq -r ".jobs[0].remedies[0].command" out.json) &&
	test "$(eval "printf %s, $command")" = "scontrol,update,JobId=17,Partition=c;p\$u,"
'

test_expect_success 'an anonymised capture has the same answers' '
	sticket capture "$site" --anonymize -o sent >/dev/null &&
	figures="[.jobs[] | [.id, .cause, .never, .waits_for, (.limit | .name, .allowed, .used, .requested)]]" &&
	sticket why "$site" --json | jq -c "$figures" >expected &&
	sticket why sent --json | jq -c "$figures" >actual && test_cmp expected actual
'

test_expect_success 'limits: those of the user alone, with their use, and the prices' '
	sticket limits "$site" --user ada --json >out &&
	json_is out "[.limits[] | select(.owner_kind != \"partition\") | [.owner, .name, .allowed, .used]] == [
		[\"vision\", \"GrpTRES\", 5, 4], [\"gpu\", \"MaxTRESPerUser\", 6, 1], [\"scavenger\", \"GrpTRES\", 99, 0],
		[\"short\", \"MaxWall\", 60, null], [\"short\", \"MaxJobsPerUser\", 1, 0]]" &&
	json_is out "[.prices[] | select(.tres | test(\":\")) | [.partition, .tres, .billing]] ==
		[[\"a100\", \"gres/gpu:a100\", 16], [\"h100\", \"gres/gpu:h100\", 40]]" &&
	says "Use under QOS scavenger is free" out
'

# Three GPUs use up 15000 minutes in 5000. With a half-life of 7 days, use levels
# off at 3 * 10080 / ln 2 = 43600; with one of 14, it reaches 60000 after 12750.
test_expect_success 'when an allocation runs out allows for fading and for a reset' '
	runs_out() { sticket limits "$site" -u cho --json "${@/#/--set=Priority}" >out; } &&
	now=$(at "2026-12-31 01:10:53") &&
	runs_out && json_is out ".limits[0] | .rate == 3 and .runs_out == null" &&
	runs_out DecayHalfLife=14-0 && json_is out ".limits[0].runs_out | near($now + 60 * 12750; 3600)" &&
	runs_out DecayHalfLife=0 UsageResetPeriod=NONE && json_is out ".limits[0].runs_out | near($now + 60 * 5000; 120)" &&
	runs_out DecayHalfLife=0 UsageResetPeriod=MONTHLY && json_is out ".limits[0].runs_out == null" &&
	says "outlast the reset of 2027-01-01" out
'

test_expect_success 'the head of a department sees its labs, who holds what, and who waits' '
	sticket limits "$site" --account cs --json >out &&
	json_is out "[.members[] | [.user, .gpus, .gpu_kinds[0].type, .waiting, .never]] ==
		[[\"ben\", 3, \"a100\", 3, 0], [\"cho\", 3, \"h100\", 3, 1], [\"ada\", 1, \"a100\", 5, 1]]" &&
	json_is out "[.limits[] | select(.owner_kind == \"account\") | [.owner, .waiting]] == [[\"nlp\", 1], [\"vision\", 1]]"
'

test_expect_success 'the page for users shows what the commands print' '
	{ sticket why "$site" 6 && sticket limits "$site" --user cho; } >out &&
	sed -n "/^    [^\$.]/{s/ *\.\.\.\$//;p}" "$TOP_SRCDIR/doc/users.md" | tr -s " " >quotes &&
	test "$(wc -l <quotes)" -gt 10 &&
	while read -r quote; do
		says "$quote" out || return
	done <quotes
'

test_done
