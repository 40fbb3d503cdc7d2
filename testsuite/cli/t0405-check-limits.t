#!/bin/bash
test_description='check, report, explain and whatif on a cluster with limits'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

cat >assoc <<'END'
Cluster|Account|User|Par Name|Partition|Share|GrpTRES|GrpTRESMins|MaxJobs|QOS
sound|root||||1||||normal
sound|bio||root||1|gres/gpu=4|||normal
sound|bio|ada|||1|||3|normal,urgent
sound|bio|ben|||1||||normal
sound|chem||root||1||||normal
sound|chem|cy|||1||||normal
sound|chem|dee|||1||||normal
sound|geo||root||1||||normal
sound|geo|eve|||9||||normal
sound|geo|fay|||1||||normal
END

# job ID USER ACCOUNT STATE GPUS: as scontrol lists it.
job() {
	local start=Unknown reason=Priority
	test "$4" = RUNNING && start=2026-03-01T11:00:00 reason=None
	echo "JobId=$1 UserId=$2(1) Priority=$((9000 - $1)) Nice=0 Account=$3 QOS=normal JobState=$4" \
		"Reason=$reason TimeLimit=04:00:00 SubmitTime=2026-03-01T08:00:00" \
		"EligibleTime=2026-03-01T08:00:00 AccrueTime=2026-03-01T08:00:00 StartTime=$start" \
		"LastSchedEval=2026-03-01T12:00:00 Partition=gpu NumNodes=1 NumCPUs=8" \
		"TRES=cpu=8,mem=32G,node=1,gres/gpu=$5"
}

# site [NORMAL [URGENT]]: the sound cluster in c/, with the limits above and
# with these cells for its two QOS.
site() {
	rm -rf c && cp -R "$DATA/sound" c && chmod -R u+w c && cp assoc c/ &&
		printf '%s\n' "Name|Priority|UsageFactor|Flags|GrpTRES|MaxTRESPU|MaxJobsPU|MinTRES" \
			"normal|10|1.000000|${1:-||||}" "urgent|100|2.000000|${2:-||||}" >c/qos.txt
}

# finds ID TEXT: that is the only finding in c/, and says so.
finds() {
	test_expect_code 1 sticket check c --json >out &&
		json_is out "[.findings[].id] | unique == [\"$1\"]" &&
		jq -r '.findings[].message' out >messages && says "$2" messages
}

test_expect_success 'sound limits pass every check' '
	site && sticket check c --json >out && json_is out "all(.checks[]; .status == \"passed\")"
'

test_expect_success 'without limits in the input, their checks are not passed' '
	sticket check "$DATA/sound" --json >out &&
	json_is out "[.checks[] | select(.status != \"passed\").needs] | unique ==
		[\"the limits (scontrol -o show assoc_mgr)\"]"
'

test_expect_success 'limit-never-met: a minimum above a cap, or above the cluster' '
	site "" "||gres/gpu=2||gres/gpu=3" &&
	finds limit-never-met "MinTRES=gres/gpu=3 of QOS urgent is above MaxTRESPerUser=gres/gpu=2" &&
	site "" "||||gres/gpu=17" && finds limit-never-met "above what the cluster has" &&
	site "" "||gres/gpu=3||gres/gpu=3" && sticket check c
'

test_expect_success 'AccountingStorageEnforce=2 is the old spelling of limits' '
	site "" "||||gres/gpu=17" && sed -i s/associations,limits,qos/2/ c/slurm.conf &&
	grep Enforce=2 c/slurm.conf && finds limit-never-met "above what the cluster has"
'

test_expect_success 'limit-out-of-reach: above the cluster, or above the account' '
	site "||gres/gpu=17||" && finds limit-out-of-reach "QOS normal (above the whole cluster)" &&
	site "||gres/gpu=16||" && sticket check c &&
	sed -i "/|ben|/s/|1||/|1|gres\/gpu=5|/" c/assoc &&
	finds limit-out-of-reach "user bio/ben (above GrpTRES=gres/gpu=4 of account bio)"
'

test_expect_success 'limit-switched-off: by a looser QOS that the user may use' '
	site "" "|gres/gpu=8|||" &&
	finds limit-switched-off "=8 of QOS urgent switches off the tighter GrpTRES=gres/gpu=4 of account bio" &&
	sed -i s/normal,urgent/normal/ c/assoc && sticket check c &&
	site "" "|gres/gpu=2|||" && sticket check c &&
	site "" "||gres/gpu=8||" && sticket check c &&
	site "" "|||9|" && finds limit-switched-off "MaxJobs=3 of user bio/ada"
'

test_expect_success '... or by the QOS of a partition, unless the job'\''s goes first' '
	site "||gres/gpu=2||" "||gres/gpu=8||" && sticket check c &&
	sed -i "s/^PartitionName=gpu/& QOS=urgent/" c/slurm.conf &&
	finds limit-switched-off "the tighter MaxTRESPerUser=gres/gpu=2 of QOS normal" &&
	sed -i "s/^normal|10|1.000000|/&OverPartQOS/" c/qos.txt && sticket check c
'

test_expect_success 'jobs-never-start' '
	site && job 3 ben bio PENDING 8 >>c/jobs.txt &&
	finds jobs-never-start "Job 3 asks for 8 GPUs, but account bio may hold 4 GPUs at once"
'

# words_of PAGE: its text, without markup.
words_of() { sed "s/<[^>]*>/ /g" "$1" >words; }

test_expect_success 'report: GPUs held, limits nearly full, and who is in the race' '
	site "||gres/gpu=8||" &&
	{ job 3 ben bio RUNNING 4 && job 4 ben bio PENDING 8 &&
	  job 5 eve geo RUNNING 2 && job 6 eve geo PENDING 1; } >>c/jobs.txt &&
	sticket report c -o page.html && words_of page.html &&
	says "Running jobs hold 6 of the cluster&#39;s 16 GPUs. The user with most is bio/ben, with 4." words &&
	says "bio 4 1 job 10 2 jobs geo 2 1 job 1 1 job" words &&
	says "account bio may hold 4 GPUs at once (GrpTRES) 4 GPUs 100% 2" words &&
	! grep "QOS normal lets" words &&
	says "In the race for nodes 2 2 Can never start as submitted 1 1 Stopped by a limit 1 1 All 4 4" words &&
	says "Partition gpu: 1 job in the race" words
'

# queue: bio holds 3 of its 4 GPUs, and ben and cy wait for 2 each.
queue() {
	site "" && { job 1 ada bio RUNNING 3 && job 2 ben bio PENDING 2 &&
		job 3 cy chem PENDING 2; } >c/jobs.txt
}

test_expect_success 'whatif: a changed limit frees or stops jobs' '
	queue && sticket whatif c --limit bio:GrpTRES=gres/gpu=5 >out &&
	says "job 2 no longer waits for a limit" out &&
	sticket whatif c --limit bio:GrpTRES=gres/gpu=none --json >out &&
	json_is out ".freed == [\"2\"] and .stopped == []" &&
	printf "%s\n" Scenario=1 Limit=normal:MaxTRESPU=gres/gpu=1 >scenario &&
	sticket whatif c --scenario scenario --json >out &&
	json_is out ".freed == [] and .stopped == [\"3\"]" &&
	test_expect_code 2 sticket whatif c --limit boi:GrpTRES=gres/gpu=1 2>err &&
	says "did you mean '\''bio'\''" err
'

# plans OPTION JOB TEST: what whatif says of that job in partition gpu.
plans() {
	sticket whatif c "$1" "$2,partition=gpu" "${@:4}" --json >out &&
		json_is out ".planned[0] | $3"
}

test_expect_success 'whatif: a planned job has its cost, and the limit that it breaks' '
	queue &&
	plans --add-job ben,gpus=5,time=2:00:00 \
		".gpu_hours == 10 and .fate == \"never\" and .limit.owner == \"bio\"" &&
	plans --add-job ben,gpus=2,time=2:00:00 \
		".fate == \"waits\" and .limit.used == 3 and .limit.requested == 2" &&
	plans --add-job ben,gpus=1,time=2:00:00 ".limit == null" &&
	plans --add-job cy,gpus=1,time=3-0 ".fate == \"never\" and .limit.name == \"MaxTime\""
'

test_expect_success 'whatif: an allocation must hold all copies, and hidden use is not 0' '
	queue && allocation=(--limit chem:GrpTRESMins=gres/gpu=6000) &&
	plans --charge cy,gpus=4,time=10:00:00,count=2 ".fate == null" "${allocation[@]}" &&
	plans --charge cy,gpus=4,time=10:00:00,count=3 \
		".gpu_hours == 120 and .fate == \"overruns\" and .limit.used == null" "${allocation[@]}"
'

test_done
