# shellcheck shell=bash
# A small GPU site at which a job waits for each of the common causes. Sourced
# after lib.sh. contrib/examples/gpu-site is a capture of it.

test_have_prereq REAL_USERS || skip_script "other users' jobs cannot run"

cat >tree <<'END'
qos normal Priority=1
qos gpu MaxTRESPerUser=gres/gpu=6
qos short MaxWall=60 MaxJobsPerUser=1 Priority=1
qos scavenger UsageFactor=0 GrpTRES=gres/gpu=99
modify qos normal set Preempt=scavenger
account cs
account vision Parent=cs GrpTRES=gres/gpu=5
account nlp Parent=cs GrpTRESMins=gres/gpu=60000
account bio
user ada Account=vision QOS=normal,short,scavenger DefaultQOS=normal RawUsage=9000000
user ben Account=vision RawUsage=3000000
user cho Account=nlp RawUsage=500000 TRESUsage=gres/gpu=2700000
user dev Account=bio MaxSubmitJobs=20
user eve Account=vision MaxTRES=cpu=8,mem=16000,node=1
user eve Account=bio MaxJobs=0
user fay Account=vision
user fay Account=bio
coordinator Account=vision Names=ben
END

cat >slurm.conf <<'END'
PriorityType=priority/multifactor
PriorityWeightFairshare=100000
PriorityWeightAge=1000
AccountingStorageEnforce=associations,limits,qos,safe
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1,bf_window=5760
PreemptType=preempt/qos
PreemptMode=REQUEUE
Licenses=matlab:1
NodeName=a[1-2] CPUs=32 RealMemory=256000 Gres=gpu:a100:4
NodeName=h[1-2] CPUs=32 RealMemory=256000 Gres=gpu:h100:4
NodeName=c[1-3] CPUs=16 RealMemory=64000
PartitionName=a100 Nodes=a[1-2] QOS=gpu MaxTime=2-0 TRESBillingWeights=CPU=1,GRES/gpu=16
PartitionName=h100 Nodes=h[1-2] MaxTime=1-0 TRESBillingWeights=CPU=1,GRES/gpu=40
PartitionName=cpu Nodes=c[1-2] MaxTime=7-0 Default=YES
PartitionName=old Nodes=c3 State=DOWN
END

# Each job's user and options.
declare -A id site_job=(
	[train]='ben -p a100 --gres=gpu:3 -t 10:00:00'
	[tune]='ada -p a100 --gres=gpu:1 -t 4:00:00'
	[llm]='cho -p h100 --gres=gpu:3 -t 20:00:00'
	[fit]='dev -L matlab -t 2:00:00'
	[sweep]='dev --array=1-10%1 -t 30'
	[lab_full]='ada -p a100 --gres=gpu:2 -t 8:00:00'
	[too_large]='dev -p a100 -N2 --gres=gpu:4 -t 60'
	[too_long]='ada -p h100 --gres=gpu:1 -t 2-0'
	[allocation]='cho -p a100 --gres=gpu:4 -t 2-0'
	[next]='dev -p h100 --gres=gpu:4 -t 12:00:00'
	[behind]='cho -p h100 --gres=gpu:1 -t 1-0'
	[drained]='dev -p h100 -w h2 --gres=gpu:1 -t 60'
	[maintenance]='ben -t 5-0'
	[licence]='ben -L matlab -t 60'
	[held]='ada --hold -t 60'
	[tomorrow]='ada --begin=now+1day -t 60'
	[closed]='ben -p old -t 60'
	[after]='ada -t 60'
	[orphan]='cho -t 60'
	[failing]='cho --wrap=false -t 1 --hold'
)

# queue NAME [SBATCH_OPTION...]: submit one of those, as ${id[NAME]}.
queue() {
	# shellcheck disable=SC2086 # the options are words
	id[$1]=$(submit ${site_job[$1]} --job-name="$1" "${@:2}")
}

all_run() { test -z "$(squeue -h -t PD,CF,CG -n train,tune,llm,fit)"; }

all_have_reasons() { ! squeue -h -t PD -o %r | grep -qx None; }

start_running_jobs() {
	queue train -w a1 && queue tune -w a1 && queue llm && queue fit -w c1 && wait_for all_run
}

site_up() {
	cluster_up --tree tree --conf slurm.conf "$@" &&
		scontrol update NodeName=h2 State=DRAIN Reason='bad fan' &&
		scontrol create reservation ReservationName=upgrade StartTime=now+3days \
			Duration=600 Flags=MAINT Users=root Nodes='c[1-2]' >/dev/null &&
		start_running_jobs
}

# A job that depends on the success of one that has failed.
queue_orphan() {
	queue failing && queue orphan -d "afterok:${id[failing]}" &&
		scontrol release "${id[failing]}" && wait_for reason_is orphan DependencyNeverSatisfied
}

reason_is() { [[ $(job_field "${id[$1]}" %r) =~ ^($2)$ ]]; }

fill_queue() {
	local name
	for name in sweep lab_full too_large too_long allocation next behind drained \
		maintenance licence held tomorrow closed; do
		queue "$name" || return
	done
	queue after -d "afterok:${id[tune]}" && queue_orphan && wait_for all_have_reasons
}

# sticket_as USER ARGUMENT...: the build tree may be closed to other users.
sticket_as() {
	test -f "$CLUSTER/sticket" || cp "$STICKET" "$CLUSTER" || return
	as_user "$1" "$CLUSTER/sticket" "${@:2}"
}
