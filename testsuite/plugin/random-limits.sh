# shellcheck shell=bash disable=SC2016 # sharness evaluates the tests
# sticket why against slurmctld, on random limits and jobs. Sourced after
# test_description, with SAFE set to 0 or 1. SEED chooses another cluster.
#
# Jobs come in waves, held. why says which would start if released, and then
# they are. It is never shown Slurm's reason for a job that a limit stops.

# shellcheck disable=SC2034 # lib.sh reads it
STOCK_SLURM_ONLY=1
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=testsuite/plugin/lib.sh
. "$here/lib.sh"
test_have_prereq REAL_USERS || skip_script "other users' jobs cannot run"

later=0
[[ $(slurmctld -V | cut -d" " -f2) < 24.11.0 ]] || later=1
awk -v seed="${SEED:-1}" -v safe="$SAFE" -v later="$later" -f "$here/random-limits.awk"

cat >slurm.conf <<END
PriorityType=priority/multifactor
PriorityCalcPeriod=600
AccountingStorageEnforce=associations,limits,qos$( ((SAFE)) && echo ,safe)
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,default_queue_depth=1000
NodeName=n[1-3] Sockets=2 CoresPerSocket=512 ThreadsPerCore=2 RealMemory=999000 Gres=gpu:999
PartitionName=DEFAULT Nodes=ALL TRESBillingWeights=CPU=1,GRES/gpu=8
PartitionName=plain Default=YES
PartitionName=loose QOS=loose
PartitionName=tight QOS=tight
PartitionName=brief MaxTime=50
PartitionName=narrow MaxNodes=1
PartitionName=wide MinNodes=2
PartitionName=shut State=DOWN
END

# From Slurm's reason to the kind of owner and the name of the limit.
cat >compare.jq <<'END'
def named:
	if . == "PartitionTimeLimit" then "partition MaxTime"
	elif . == "PartitionNodeLimit" then "partition Nodes"
	else (if test("^Assoc") then "assoc " else "qos " end) + (
		if test("GrpJob") then "GrpJobs"
		elif test("GrpWall") then "GrpWall"
		elif test("Grp.*RunMin") then "GrpTRESRunMins"
		elif test("Grp.*Minutes") then "GrpTRESMins"
		elif test("Grp") then "GrpTRES"
		elif test("MaxWall") then "MaxWall"
		elif test("MaxJobsPer") then "MaxJobsPer" + capture("Per(?<x>User|Account)").x
		elif test("MaxJobs") then "MaxJobs"
		elif test("RunMinsPer") then "MaxTRESRunMinsPer" + capture("Per(?<x>User|Account)").x
		elif test("Max.*Min.*PerJob") then "MaxTRESMins"
		elif test("PerJob") then "MaxTRES"
		elif test("Max.*Per") then "MaxTRESPer" + capture("Per(?<x>User|Account|Node)").x
		elif test("QOSMin") then "MinTRES"
		else "no limit" end)
	end;
def ours:
	if . == null then "nothing" else
	(.owner_kind | sub("account|user"; "assoc")) + " " + (.name | sub("M..Nodes"; "Nodes")) end;

# Of several limits that fail, why names one that can never be met.
($reasons | split("\n") | map(select(. != "") | split(" ") | { (.[0]): .[1] }) | add) as $said
| .jobs[] | ($said[.id] | named) as $theirs
| if $theirs == (.limit | ours) then "same \($theirs)"
  elif .never and ($theirs | test("no limit") | not) then "never \(.limit | ours)"
  else "DIFFERENT: job \(.id) has \($said[.id]); \(.limit)" end
END

# The cluster as why sees it in why.json, and Slurm's reasons apart from it.
look() {
	rm -rf seen && in_cluster sticket capture -o "$PWD/seen" >/dev/null &&
		rm seen/jobs.* && scontrol -o show job >seen/jobs.txt &&
		sed -n 's/^JobId=\([0-9]*\) .* JobState=PENDING Reason=\([^ ]*\) .*/\1 \2/p' \
			seen/jobs.txt >reasons &&
		sed -i '/ Reason=JobHeld/!s/ Reason=[^ ]* / Reason=None /' seen/jobs.txt &&
		sticket why seen --json >why.json
}

# The scheduler takes a moment to look at every job again.
agrees() {
	look && jq -r --rawfile reasons reasons -f compare.jq why.json >verdicts &&
		! grep -q DIFFERENT verdicts
}

settle() {
	wait_for agrees || { grep DIFFERENT verdicts && return 1; }
	cat verdicts >>all-verdicts
}

# sbatch_each: for each line of "USER OPTION...", submit a job and print its id.
sbatch_each() {
	local user
	cat >to-submit
	for user in ann bob; do
		sed -n "s|^$user |sbatch --parsable -D / -o /dev/null --wrap='exec sleep 3000' |p" to-submit |
			as_user "$user" bash -e || return
	done
}

submit_wave() {
	awk -v wave="$1" '$1 == wave { $1 = ""; print substr($0, 2), "-H -J", NR }' jobs | sbatch_each | sort >wave
}

run_wave() {
	submit_wave "$1" && look &&
		jq -r '.jobs[] | select(.cause == "held" and
			any(.remedies[]; .kind == "release" and .effect != "later")) | .id' why.json |
		sort >expected &&
		scontrol release "$(paste -sd, wave)" && settle &&
		squeue -h -t R -o %i | sort | comm -12 - wave >started &&
		test_cmp expected started && cat started >>all-started
}

# Raise each limit that why names, for the owner that it names.
raise_limits() {
	jq -r '.jobs[] | .account as $account | .limit
		| (if .name | test("^Min") then 0 else 50000000 end) as $value
		| (if .tres then "\(.name)=\(.tres)=\($value)"
		   elif .name | test("Wall|Time") then "\(.name)=500000"
		   else "\(.name)=\([$value, 60000] | min)" end) as $setting
		| if .owner_kind == "partition" then "update PartitionName=\(.owner) \($setting)"
		  elif .owner_kind == "user" then "modify user \(.owner) where account=\($account) set \($setting)"
		  else "modify \(.owner_kind) \(.owner) set \($setting)" end' why.json | sort -u >raises &&
		{ grep ^update raises; echo exit; } | scontrol >/dev/null &&
		{ grep ^modify raises; echo exit; } | sacctmgr -i >/dev/null
}

named_limits() {
	jq -c '.jobs[] | [.id, (.limit | .owner_kind, .owner, .name, .tres)]' why.json | sort
}

# try_remedies N: in each cell, the Nth remedy that promises a start, on a copy
# of its job. A job's name is its line in "jobs".
try_remedies() {
	jq -r --argjson n "$1" '[.jobs[] | { id, account } + (.remedies[] | select(.effect == "starts"))]
		| group_by(.account)[] | .[$n] // empty | "\(.id) \(.kind) \(.option)"' offered.json >round &&
		while read -r job _ option; do
			sed -n "$(sed -n "s/^$job //p" lines)s/^[0-9]* \(.*\)/\1 $option -J tried/p" jobs
		done <round >tried &&
		sbatch_each <tried >/dev/null || return
	wait_for none_tried_waits || { squeue -n tried -t PD -o '%a %r' && cat round tried && return 1; }
	cat round >>all-tried && scancel -n tried && wait_for none_tried_is_left
}

none_tried_waits() { test -z "$(squeue -h -n tried -t PD)"; }

none_tried_is_left() { test -z "$(squeue -h -n tried)"; }

# room_under NAME ACCOUNT: what 'limits' says that ann has left, after a job of bob's.
room_under() {
	submit_ageing bob "$2" &&
		in_cluster sticket limits -u "$2/ann" --json |
		jq -e --arg name "$1" '.limits[] | select(.name == $name) | .allowed - .used'
}

ages() { [[ $(scontrol show job "$1") = *AccrueTime=2* ]]; }

submit_ageing() { last=$(submit "$1" -A "$2" -p shut) && wait_for ages "$last"; }

submits_so_many() {
	local room
	room=$(room_under "$@") &&
		test_must_fail submit ann -A "$2" -p shut --array="0-$room" &&
		submit ann -A "$2" -p shut --array="1-$room"
}

ages_so_many() {
	local room last next
	room=$(room_under "$@") &&
		for ((; room > 0; room--)); do submit_ageing ann "$2" || return; done &&
		next=$(submit ann -A "$2" -p shut) && in_cluster sticket why "$last" "$next" >out &&
		says "Job $next gains no priority from waiting" out && says "($1)" out &&
		! grep "Job $last gains" out && echo "$next" >>not-ageing
}

test_expect_success 'set up' '
	cluster_up --tree tree --conf slurm.conf &&
	test "$(wc -l <jobs)" -ge 200
'

for wave in 1 2 3 4 5 6; do
	test_expect_success "wave $wave: the jobs start that why expects, and it names what stops the rest" "
		run_wave $wave
	"
done

test_expect_success 'many jobs started, and every kind of limit stopped some' '
	echo "$(wc -l <all-started) of $(wc -l <jobs) started" &&
	test "$(wc -l <all-started)" -ge 50 && test "$(wc -l <reasons)" -ge 50 &&
	sed -n "s/^same //p" all-verdicts | sort -u >kinds &&
	test "$(wc -l <kinds)" = $((26 + 2 * later))
'

test_expect_success 'the remedies that promise a start give one' '
	cp why.json offered.json && squeue -h -o "%i %j" >lines &&
	for round in $(seq 0 "${REMEDY_ROUNDS:-3}"); do
		try_remedies "$round" || return
	done &&
	cut -d" " -f2 all-tried | sort | uniq -c && test "$(wc -l <all-tried)" -ge 20
'

test_expect_success 'raising the limit that it names starts a job, or shows the next' '
	settle &&
	for round in 1 2 3 4 5 6 7 8; do
		test -s reasons || break
		echo "round $round: $(wc -l <reasons) wait" &&
		named_limits >before && raise_limits && settle && named_limits >after &&
		comm -12 before after >same && test_must_be_empty same || return
	done &&
	test "$(squeue -h -t R | wc -l)" = "$(wc -l <jobs)"
'

test_expect_success 'as many jobs can be submitted, or gain age, as limits says' '
	test "$(wc -l <counts)" = 10 &&
	while read -r name account <&8; do
		echo "$name in $account" &&
		case $name in
		*Submit*) submits_so_many "$name" "$account" ;;
		*) ages_so_many "$name" "$account" ;;
		esac || return
	done 8<counts &&
	for job in $(cat not-ageing); do
		! ages "$job" || return
	done
'

test_done
