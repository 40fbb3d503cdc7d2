#!/bin/bash

test_description='sticket simulate follows limits, dependencies, preemption and reservations'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/cli/simulate.sh
. "$TOP_SRCDIR/testsuite/cli/simulate.sh"

# conf SETTING...: two nodes of 4 GPUs, on which jobs go by age.
conf() {
	printf "%s\n" ClusterName=pond PriorityType=priority/multifactor PriorityWeightAge=1000 \
		SelectType=select/cons_tres AccountingStorageTRES=gres/gpu \
		AccountingStorageEnforce=limits "NodeName=n[1-2] CPUs=8 Gres=gpu:4" \
		"PartitionName=main Nodes=n[1-2] Default=YES" "$@" >slurm.conf
}

# log ID,USER,QOS,SUBMIT,RUN,GPUS[,PARTITION]...: each job runs to its limit.
log() {
	echo id,user,qos,submit,run,gpus,partition,account >log.csv &&
		printf "%s\n" "$@" |
		awk -F, '{ print $0 (NF < 7 ? ",main" : "") ",lab" }' >>log.csv
}

# job ID MINUTES GPUS [KEY=VALUE...]: a pending job as scontrol lists it. The
# pairs take the place of those with the same keys.
job() {
	local pair line
	line="JobId=$1 JobName=x UserId=ann(1001) Priority=1 Nice=0 Account=lab QOS=normal \
JobState=PENDING Reason=None Dependency=(null) Requeue=1 TimeLimit=$(printf %02d:%02d:00 $(($2 / 60)) $(($2 % 60))) \
SubmitTime=2026-01-01T00:00:00 EligibleTime=2026-01-01T00:00:00 StartTime=Unknown \
Partition=main NodeList= NumNodes=1 NumCPUs=1 TRES=cpu=1,node=1,gres/gpu=$3"
	for pair in "${@:4}"; do
		case $line in
		*" ${pair%%=*}="*) line=$(echo "$line" | sed -E "s| ${pair%%=*}=[^ ]*| $pair|") ;;
		*) line+=" $pair" ;;
		esac
	done
	echo "$line"
}

# after ID MINUTES GPUS DEPENDENCY [KEY=VALUE...]
after() { job "${@:1:3}" Reason=Dependency EligibleTime=Unknown "Dependency=$4" "${@:5}"; }

# queue_starts_are LIST INPUT...: with the file "jobs", as of its submission.
queue_starts_are() {
	{ echo "Configuration data as of 2026-01-01T00:00:00" && echo "ClusterName = pond"; } >now &&
		starts_are "$1" slurm.conf now jobs "${@:2}"
}

cat >assocs <<EOF
Cluster|Account|User|Partition|ParentName|Share|GrpTRES|MaxJobs
pond|root||||1||
pond|lab|||root|1||
pond|lab|ann|||1||
pond|lab|bob|||1||
EOF
printf "%s\n" "Name|Priority|Preempt|PreemptMode|MaxTRESPU" "normal|0|low|cluster|gres/gpu=2" \
	"low|0||cluster|" "other|0||cluster|" >qos

test_expect_success 'a cap holds a user back, and nobody behind that user' '
	conf && log a,ann,normal,0,100,2 b,ann,normal,1,100,2 c,bob,normal,2,500,2 &&
	set -- slurm.conf assocs qos --trace log.csv &&
	starts_are 0,100,2 "$@" &&
	json_is out.json ".not_followed == []" &&
	starts_are 0,1,2 "$@" --limit normal:MaxTRESPU=gres/gpu=none &&
	starts_are 0,100,200 "$@" --limit lab:GrpTRES=gres/gpu=3
'

test_expect_success 'limits that are not enforced stop nothing' '
	sed s/=limits/=associations/ slurm.conf >lax.conf &&
	starts_are 0,1,2 lax.conf assocs qos --trace log.csv
'

test_expect_success '--vs and --sweep change and remove a limit' '
	set -- slurm.conf assocs qos --trace log.csv --seeds 1 --json &&
	sticket simulate "$@" --vs "normal:MaxTRESPU=gres/gpu=none TurnWeight=100000" >out.json &&
	json_is out.json "[.policies[].max_wait_secs] == [99, 0] and
		.policies[1].settings.TurnWeight == \"100000\"" &&
	sticket simulate "$@" --sweep normal:MaxTRESPU=gres/gpu=2,4,none >out.json &&
	json_is out.json "[.policies[].max_wait_secs] == [99, 0, 0] and
		.policies[1].label == \"normal:MaxTRESPU=gres/gpu=4\"" &&
	refused "nobody" "$@" --vs nobody:MaxJobs=1
'

test_expect_success 'a limit can be tried on a log alone' '
	starts_are 0,100,2 --trace log.csv --cluster gpus=8 --limit ann:MaxJobs=1 &&
	starts_are 0,100,2 --trace log.csv --cluster gpus=8 --limit normal:MaxTRESPU=gres/gpu=3
'

test_expect_success 'jobs that a limit never lets start are told of first' '
	sticket simulate slurm.conf assocs qos --trace log.csv --vs bob:MaxTRES=gres/gpu=1 >out &&
	head -1 out | grep "^Under bob:MaxTRES=gres/gpu=1, lab/bob starves" &&
	starts_are 0,100,null slurm.conf assocs qos --trace log.csv --limit bob:MaxTRES=gres/gpu=1 &&
	json_is out.json ".jobs == 2 and .policies[0].never_started == 1"
'

# The first holds 60 of the 100 GPU-minutes, and frees one each minute. Passes
# are 5 minutes apart.
test_expect_success 'a limit on minutes lets a job in as time passes' '
	log a,ann,other,0,3600,1 b,ann,other,0,3600,1 &&
	starts_are 0,1200 slurm.conf assocs qos --trace log.csv --limit lab:GrpTRESRunMins=gres/gpu=100
'

test_expect_success 'an array keeps to its throttle, its running tasks counted' '
	{ job 2 10 1 ArrayJobId=1 ArrayTaskId=0 ArrayTaskThrottle=2 JobState=RUNNING NodeList=n1 \
		StartTime=2025-12-31T23:55:00 &&
		job 1 10 1 ArrayJobId=1 ArrayTaskId=1-3%2 ArrayTaskThrottle=2; } >jobs &&
	queue_starts_are 0,300,600
'

test_expect_success 'jobs wait for their dependencies' '
	{ job 1 10 1 && job 2 30 1 &&
		after 3 5 1 "afterok:1(unfulfilled),afterany:2(unfulfilled)" &&
		after 4 5 1 "afterok:1(unfulfilled)?afterany:2(unfulfilled)" &&
		after 5 5 1 "after:3+2(unfulfilled)" &&
		after 6 5 1 "afternotok:1(unfulfilled)" &&
		after 7 5 1 "afterok:99(unfulfilled)" &&
		job 8 5 1 Reason=BeginTime EligibleTime=2026-01-01T02:00:00; } >jobs &&
	queue_starts_are 0,0,1800,600,1920,null,null,7200 &&
	json_is out.json ".max_wait_secs == 0"
'

test_expect_success 'equal priorities go by submission, after a dependency too' '
	{ job 1 10 8 NumNodes=2 && after 2 10 8 afterany:1 NumNodes=2 && job 3 10 8 NumNodes=2; } >jobs &&
	queue_starts_are 0,1200,600 --set PriorityWeightAge=1000000 &&
	queue_starts_are 0,600,1200 --set PriorityWeightAge=0 &&
	queue_starts_are 0,600,1200 --set PriorityType=priority/basic
'

test_expect_success 'and then by id, wherever sacct lists the tasks of an array' '
	printf "%s\n" id,submit,run,cpus 9,0,10,1 11,0,10,1 10_1,0,10,1 10_2,0,10,1 >tasks.csv &&
	starts_are 10,20,30,0 --trace tasks.csv --cluster cpus=1
'

test_expect_success 'on a whole array, task by task, and by name' '
	{ job 1 10 1 ArrayJobId=1 ArrayTaskId=1-2%1 ArrayTaskThrottle=1 &&
		after 2 5 1 "afterok:1_*(unfulfilled)" &&
		after 3 5 1 "aftercorr:1_*(unfulfilled)" ArrayJobId=3 ArrayTaskId=1-2 &&
		job 4 7 1 JobName=chain &&
		after 5 7 1 "singleton(unfulfilled)" JobName=chain; } >jobs &&
	queue_starts_are 0,600,1200,600,1200,0,420
'

# The reservation takes n1 from 01:00 to 03:00.
test_expect_success 'a reservation keeps others out, and its own jobs in' '
	echo "ReservationName=class StartTime=2026-01-01T01:00:00 EndTime=2026-01-01T03:00:00" \
		"Duration=02:00:00 Nodes=n1 NodeCnt=1 CoreCnt=8 Flags=SPEC_NODES Users=ann State=INACTIVE" >reserved &&
	{ job 1 300 4 && job 2 90 4 && job 3 30 4 && job 4 10 1 Reservation=class Reason=Reservation; } >jobs &&
	queue_starts_are 0,10800,0,3600 reserved
'

test_expect_success 'a preempted job is cancelled, and no more than need be' '
	conf PreemptType=preempt/qos PreemptMode=CANCEL &&
	log a,bob,low,0,900,1 b,bob,low,0,900,3 c,bob,other,0,900,4 d,ann,normal,100,50,2 &&
	starts_are 0,0,0,100 slurm.conf assocs qos --trace log.csv &&
	json_is out.json "[.starts[] | select(.preempted) | .id, .end_secs] == [\"b\", 100]"
'

test_expect_success 'or requeued, to start over two minutes later' '
	conf PreemptType=preempt/qos PreemptMode=REQUEUE &&
	starts_are 0,0,220,0,100 slurm.conf assocs qos --trace log.csv &&
	json_is out.json ".jobs == 4 and .policies[0].preemptions == 1 and .span_secs == 1120" &&
	conf PreemptType=preempt/qos PreemptMode=REQUEUE AuthInfo=cred_expire=70 &&
	starts_are 0,0,170,0,100 slurm.conf assocs qos --trace log.csv
'

test_expect_success 'nobody is preempted while a node has room' '
	log a,bob,low,0,900,4 d,ann,normal,100,50,2 &&
	starts_are 0,100 slurm.conf assocs qos --trace log.csv &&
	json_is out.json ".policies[0].preemptions == 0"
'

test_expect_success 'a higher tier preempts, but not a partition that is exempt' '
	set -- PreemptType=preempt/partition_prio PreemptMode=CANCEL \
		"PartitionName=owner Nodes=n[1-2] PriorityTier=5" &&
	log a,bob,other,0,900,8 b,ann,other,100,50,8,owner &&
	conf "$@" && starts_are 0,100 slurm.conf --trace log.csv &&
	sed -i "s/Default=YES/& PreemptMode=OFF/" slurm.conf &&
	starts_are 0,900 slurm.conf --trace log.csv
'

test_expect_success 'the runs of a requeued job in sacct -D are one job' '
	conf PreemptType=preempt/qos PreemptMode=REQUEUE &&
	cat >runs <<-EOF &&
	JobID|User|Account|Partition|QOS|Submit|Start|Elapsed|Timelimit|State|AllocTRES
	1|bob|lab|main|low|2026-01-01T00:00:00|2026-01-01T00:00:00|00:10:00|01:00:00|PREEMPTED|cpu=2,gres/gpu=8,node=2
	1|bob|lab|main|low|2026-01-01T00:10:00|2026-01-01T00:15:00|00:30:00|01:00:00|COMPLETED|cpu=2,gres/gpu=8,node=2
	2|ann|lab|main|normal|2026-01-01T00:10:00|2026-01-01T00:10:00|00:05:00|01:00:00|COMPLETED|cpu=1,gres/gpu=1,node=1
	EOF
	starts_are 0,900,600 slurm.conf assocs qos --trace runs &&
	json_is out.json ".jobs == 2 and .recorded.jobs == 2 and .recorded.max_wait_secs == 300" &&
	conf && sticket simulate slurm.conf --trace runs --json >out.json &&
	json_is out.json ".jobs == 3"
'

# b needs every GPU, two days from now; c would be in its way for a third day.
test_expect_success 'no reservation is made beyond bf_window' '
	log a,ann,other,0,172800,4 b,ann,other,1,100,8 c,ann,other,2,259200,4 &&
	conf && starts_are 0,259202,2 slurm.conf --trace log.csv &&
	conf SchedulerParameters=bf_continue,bf_window=4320 &&
	starts_are 0,172800,172900 slurm.conf --trace log.csv &&
	sticket simulate slurm.conf --trace log.csv --sweep bf_window=60,4320 --seeds 1 --json >out.json &&
	json_is out.json "[.policies[].max_wait_secs] == [259201, 172898]"
'

test_expect_success 'backfill tries only bf_max_job_test jobs' '
	log a,ann,other,0,900,4 b,ann,other,1,100,8 c,ann,other,2,100,8 d,ann,other,3,100,1 &&
	conf SchedulerParameters=bf_max_job_test=3 && starts_are 0,900,1000,3 slurm.conf --trace log.csv &&
	conf SchedulerParameters=bf_max_job_test=2 && starts_are 0,900,1000,1100 slurm.conf --trace log.csv
'

test_expect_success 'what cannot be followed is named in the first lines' '
	conf PreemptType=preempt/qos PreemptMode=SUSPEND,GANG TopologyPlugin=topology/tree \
		SchedulerParameters=bf_max_job_user=5 &&
	sticket simulate slurm.conf qos --trace log.csv | head -6 >out &&
	for what in suspending "gang scheduling" topology bf_max_job_user "limits that the input"; do
		says "$what" out || return
	done
'

# Ann sweeps. Without turns her older jobs take both GPUs that come free.
test_expect_success 'turns share out what comes free, under a formula too' '
	log a,ann,other,0,600,2 b,ann,other,1,600,1 c,ann,other,1,600,1 d,bob,other,2,600,1 &&
	set -- --trace log.csv --cluster gpus=2 --set PriorityWeightAge=1000 &&
	starts_are 0,600,600,1200 "$@" &&
	starts_are 0,600,1200,600 "$@" --set TurnWeight=1000 &&
	starts_are 0,600,1200,600 "$@" --set "Formula=1000*turn"
'

test_done
