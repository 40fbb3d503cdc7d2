#!/bin/bash
test_description='sticket check: each finding fires, and stays silent'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# spoil [SED-SCRIPT [TICKET.CONF [SLURM.CONF-LINE]]]: a changed copy of the
# sound cluster, in c/.
spoil() {
	rm -rf c && cp -R "$DATA/sound" c && chmod -R u+w c &&
		sed -i "$1" c/* &&
		{ test -z "$2" || echo "$2" >c/ticket.conf; } &&
		echo "$3" >>c/slurm.conf
}

# finds ID PATTERN ARG...: that is the only id, and its message matches.
finds() {
	local id=$1 pattern=$2
	shift 2
	test_expect_code 1 sticket check --json "$@" >out && cat out &&
		json_is out "[.findings[].id] | unique == [\"$id\"]" &&
		jq -r '.findings[].message' out | grep -E -e "$pattern"
}

silent() {
	sticket check --json "$@" >out && json_is out '.findings == []'
}

# status_is ID STATUS: in the last output.
status_is() {
	json_is out ".checks[] | select(.name == \"$1\") | .status == \"$2\""
}

test_expect_success 'a sound cluster passes every check that needs no limits' '
	silent "$DATA/sound" &&
	json_is out "all(.checks[]; .status == \"passed\" or (.needs | test(\"limits\")))" &&
	sticket check "$DATA/sound" | grep "^Nothing was found wrong"
'

test_expect_success 'configuration files alone: the rest is named, not passed' '
	silent "$DATA/sound/slurm.conf" "$DATA/sound/ticket.conf" &&
	status_is gpus-unbilled passed && status_is account-inversion not-run &&
	status_is weight-never-decides not-run &&
	sticket check "$DATA"/sound/*.conf >text &&
	grep "^Not checked" text && grep "account-inversion.*:" text && grep sshare text
'

test_expect_success 'ticket.conf alone raises no alarm, nor does an excerpt' '
	silent "$DATA/sound/ticket.conf" && status_is overflow not-run &&
	grep ^Priority "$DATA/sound/slurm.conf" >excerpt &&
	silent excerpt && status_is limits-not-enforced not-run
'

test_expect_success 'what a missing Include may hold is not taken to be unset' '
	spoil "/^AccountingStorage/d; /^PartitionName=gpu/d" "" "Include elsewhere.conf" &&
	silent c --set FairShareBy=gpu:gres/gpu &&
	status_is unknown-name not-run && status_is limits-not-enforced not-run
'

test_expect_success 'a bare tree is not judged by a guessed algorithm' '
	silent "$DATA/sound/sshare.txt" && status_is account-inversion not-run &&
	json_is out ".algorithm == null" &&
	silent "$DATA/sound/sshare.txt" --set Algorithm=strict &&
	status_is account-inversion passed
'

test_expect_success 'account-inversion: in the support ticket, and cured' '
	finds account-inversion "geo/visitor008 .* outranks mat/cedar" "$TICKET/paste.txt" &&
	silent "$TICKET/paste.txt" --policy "$TICKET/cure.conf" &&
	status_is account-inversion passed
'

test_expect_success 'account-inversion: under classic, if fairshare counts' '
	finds account-inversion "though .* is the more served" "$DATA/sound" --set Algorithm=classic &&
	silent "$DATA/sound" --set Algorithm=classic --set PriorityWeightFairshare=0 &&
	silent "$DATA/sound" --set Algorithm=fair_tree
'

test_expect_success 'plugin-not-loaded, but not for a setting that is only tried' '
	spoil s,priority/ticket,priority/multifactor, &&
	finds plugin-not-loaded "never reads" c/*.conf --ignore cpu-work-costs-gpu-priority &&
	finds plugin-not-loaded "never reads" c --ignore gpus-unsized,cpu-work-costs-gpu-priority &&
	silent c/*.conf --set PriorityType=priority/ticket &&
	rm c/ticket.conf && silent c --policy "$DATA/sound/ticket.conf"
'

test_expect_success 'flags-hide-factor, with our plugin only' '
	for flag in NO_FAIR_TREE DEPTH_OBLIVIOUS; do
		finds flags-hide-factor $flag "$DATA"/sound/*.conf --set PriorityFlags=$flag \
			--set Algorithm=fair_tree || return 1
	done &&
	silent "$DATA"/sound/*.conf --set PriorityFlags=NO_FAIR_TREE --set Algorithm=classic &&
	status_is flags-hide-factor passed &&
	silent "$DATA/sound" --set PriorityFlags=MAX_TRES &&
	spoil "s,priority/ticket,priority/multifactor,; /JobSize/d; /Name=gpu/d" "" PriorityFlags=NO_FAIR_TREE &&
	silent c/slurm.conf &&
	finds flags-hide-factor NO_FAIR_TREE c/slurm.conf --set Algorithm=strict
'

test_expect_success 'unknown-name, with a suggestion' '
	finds unknown-name "partition .gpus.*mean .gpu" "$DATA/sound" --set FairShareBy=gpus:gres/gpu,gpu:gres/gpu &&
	finds unknown-name "FairShareBy .* TRES" "$DATA/sound" --set FairShareBy=gpu:gres/gpus &&
	finds unknown-name "PriorityWeightTRES .*license/x" "$DATA/sound" --set PriorityWeightTRES=cpu=1,license/x=1 &&
	finds unknown-name "QOS .urgnt.*mean .urgent" "$DATA/sound" --set "Formula=qos == '\''urgnt'\''" &&
	finds unknown-name "account .boi" "$DATA/sound" --set "Formula=account == '\''boi'\''"
'

test_expect_success 'unknown-name: not for known names, nor without the lists' '
	silent "$DATA/sound" --set FairShareBy=gpu:gres/gpu,cpu:cpu \
		--set PriorityWeightTRES=Mem=1,GRES/gpu:a100=1 \
		--set "Formula=(qos == '\''urgent'\'') + (account == '\''bio'\'')" &&
	status_is unknown-name passed &&
	silent "$DATA/sound/ticket.conf" --set FairShareBy=gpus:gres/gpus &&
	status_is unknown-name not-run
'

test_expect_success 'overflow: from 2^32, and through NO_NORMAL flags' '
	silent "$DATA/sound" --set PriorityWeightFairshare=4294817295 &&
	finds overflow "up to 4294967296," "$DATA/sound" --set PriorityWeightFairshare=4294817296 &&
	silent "$DATA/sound" --set PriorityWeightQOS=50000000 &&
	finds overflow "up to 5001150000," "$DATA/sound" --set PriorityWeightQOS=50000000 \
		--set PriorityFlags=NO_NORMAL_QOS
'

test_expect_success 'overflow: the job that Slurm itself clamped' '
	test_expect_code 1 sticket check --json "$DATA"/snapshots/23-*/ >out &&
	json_is out "any(.findings[]; .id == \"overflow\" and (.message | test(\"jobs? 2 \")))"
'

test_expect_success 'threshold-out-of-reach' '
	spoil /^StarveAfter/d "" SchedulerParameters=defer,bf_min_prio_reserve=1150001 &&
	finds threshold-out-of-reach "at most 1150000" c &&
	sed -i s/1150001/1150000/ c/slurm.conf && silent c
'

test_expect_success 'old-scale: priority thresholds, when priorities change' '
	for line in SchedulerParameters=bf_min_prio_reserve=5000 \
		PreemptParameters=min_exempt_priority=5000 PreemptMode=WITHIN
	do
		spoil /^StarveAfter/d "" $line && echo PreemptType=preempt/qos >>c/slurm.conf &&
		finds old-scale "${line#*=}" c --set Algorithm=fair_tree &&
		finds old-scale "${line#*=}" c --set PriorityWeightAge=1000 &&
		silent c --set StarveWidth=0.5 || return 1
	done
'

test_expect_success 'old-scale: UsageThreshold, when the factor changes' '
	spoil "s/^urgent|100|||/urgent|100|EnforceUsageThreshold|0.45|/" &&
	finds old-scale "urgent .* 6 users, that was . and would be 2" c --set Algorithm=fair_tree &&
	silent c --set PriorityWeightAge=1000 && status_is old-scale passed &&
	silent c && status_is old-scale not-run
'

test_expect_success 'no-weights, unless a formula stands in' '
	spoil /^PriorityWeight/d && finds no-weights "order of submission" c &&
	silent c --set Formula=eligible_time
'

test_expect_success 'weight-never-decides: all alike, or no accounting' '
	finds weight-never-decides "every partition" "$DATA/sound" --set PriorityWeightPartition=9 &&
	spoil "s/Default=YES/PriorityJobFactor=2/" && silent c --set PriorityWeightPartition=9 &&
	silent c --set PriorityWeightQOS=9 &&
	spoil "s/^urgent|100/urgent|10/" &&
	finds weight-never-decides "every QOS .* of 10" c --set PriorityWeightQOS=9 &&
	spoil "/^AccountingStorage\(Type\|Enforce\)/d" &&
	finds weight-never-decides "without accounting" c/*.conf
'

test_expect_success 'weight-too-small: six users need six points' '
	spoil /^PriorityWeight/d "" PriorityWeightFairshare=6 &&
	silent c --set Algorithm=fair_tree &&
	finds weight-too-small "at least 6" c --set Algorithm=fair_tree --set PriorityWeightFairshare=5 &&
	silent c && finds weight-too-small "under spread" c --set PriorityWeightFairshare=5
'

test_expect_success 'age-overpowers-fairshare, sooner under strict' '
	finds age-overpowers-fairshare "strict is weakest" "$DATA"/sound/*.conf \
		--set PriorityWeightAge=1000000 --set Algorithm=strict &&
	silent "$DATA"/sound/*.conf --set PriorityWeightAge=1000000 --set Algorithm=fair_tree &&
	finds age-overpowers-fairshare "wait of 3-12:00:00" "$DATA"/sound/*.conf \
		--set PriorityWeightAge=2000000 --set Algorithm=fair_tree
'

test_expect_success 'age-overpowers-fairshare, from recorded points alone' '
	finds age-overpowers-fairshare "Age gives up to 1000:" "$TICKET/paste.txt" --set Algorithm=strict &&
	silent "$TICKET/paste.txt" --policy "$TICKET/cure.conf"
'

GPUS_ONLY='/^FairShareBy/d; /Name=cpu/d'

test_expect_success 'gpus-unbilled: all, or one type' '
	spoil "s/ TRESBillingWeights.*//; $GPUS_ONLY" &&
	finds gpus-unbilled "gres/gpu in partition gpu" c &&
	silent c --set FairShareBy=gpu:gres/gpu &&
	silent c --set PriorityWeightFairshare=0 &&
	spoil "s,gpu=16,gpu:a100=16,; $GPUS_ONLY" && finds gpus-unbilled "gres/gpu:h100 in" c &&
	spoil "s/gpu=16/gpu:a100=16,GRES\/gpu:h100=32/; $GPUS_ONLY" && silent c
'

test_expect_success 'gpus-unsized, unless some term sees them' '
	spoil /^JobSize/d && finds gpus-unsized "partition gpu," c &&
	for cure in JobSize=gpu JobSize=billing PriorityWeightJobSize=0 \
		PriorityWeightTRES=GRES/gpu=1000 Formula=ngpus
	do
		silent c --set $cure || return 1
	done &&
	spoil "/^JobSize/d; s/ Gres=.*//" && silent c
'

test_expect_success 'limits-not-enforced' '
	spoil s/,limits// && finds limits-not-enforced "only at the next pass" c &&
	spoil "s/,limits//; s,priority/ticket,priority/multifactor," && rm c/ticket.conf &&
	test_expect_code 1 sticket check c/slurm.conf >out &&
	says "of every job is never charged" out &&
	spoil /^AccountingStorageEnforce/d && finds limits-not-enforced "lacks" c &&
	spoil s/associations,limits,qos/safe/ && silent c
'

test_expect_success 'half-life-short, against a limit that is set' '
	finds half-life-short "partition cpu is 7-00:00:00.* 76% " "$DATA/sound" \
		--set PriorityDecayHalfLife=1-04:00:00 &&
	json_is out ".findings[0].remedy | endswith(\"at least 7-00:00:00.\")" &&
	silent "$DATA/sound" --set PriorityDecayHalfLife=7-0 &&
	silent "$DATA/sound" --set PriorityDecayHalfLife=0 &&
	spoil s/MaxTime=7-0/MaxTime=UNLIMITED/ && silent c --set PriorityDecayHalfLife=2-0
'

test_expect_success 'wide-jobs-unprotected, until the guard is on' '
	spoil /^StarveAfter/d && silent c &&
	finds wide-jobs-unprotected "Neither waiting nor size" c \
		--set PriorityWeightAge=0 --set PriorityWeightJobSize=0 &&
	spoil /^StarveAfter/d "" PriorityFavorSmall=YES && silent c &&
	finds wide-jobs-unprotected PriorityFavorSmall c --set PriorityWeightAge=1000 &&
	silent c --set PriorityWeightAge=1000 --set StarveAfter=1-0
'

CASES=$DATA/cases

# remedy_says TEXT: in the last output.
remedy_says() {
	jq -r '.findings[].remedy' out >remedies && says "$1" remedies
}

test_expect_success 'a default that an excerpt may have left out is not a fact' '
	finds age-overpowers-fairshare "0.5% of PriorityMaxAge .00:50:24 if .* assumed" \
		"$CASES"/06-*/input.txt &&
	json_is out ".algorithm == null" &&
	finds age-overpowers-fairshare "wait of 07:12:00 makes" "$CASES"/06-*/input.txt \
		--set PriorityMaxAge=60-0 &&
	grep -E "^(Accounting|PriorityWeight)" "$DATA/sound/slurm.conf" | sed s/,limits// >excerpt &&
	finds limits-not-enforced "PriorityCalcPeriod" excerpt && ! grep "5 minutes" out
'

test_expect_success 'a partition that starts no job is passed over' '
	silent "$CASES"/07-*/input.txt && status_is gpus-unbilled passed &&
	sed s/State=DOWN/State=INACTIVE/ "$CASES"/07-*/input.txt >conf && silent conf &&
	sed s/State=DOWN/State=UP/ "$CASES"/07-*/input.txt >conf &&
	finds gpus-unbilled "in partition repair" conf &&
	test_expect_code 1 sticket check conf >text && ! grep Nobody text
'

test_expect_success 'the remedy of no-weights is whole: following it leaves no finding' '
	finds no-weights "Every PriorityWeight is 0" "$CASES"/08-*/input.txt &&
	remedy_says "first set up slurmdbd" && remedy_says PriorityType= &&
	{ grep -v ^AccountingStorageType "$CASES"/08-*/input.txt &&
	  grep -o "[A-Za-z]*=[a-z0-9_/]*" remedies; } >conf &&
	silent conf
'

test_expect_success 'fairshare that has a weight and gives no job a point' '
	finds weight-never-decides "gives 0 points to every job" "$CASES"/19-*/input.txt &&
	sed "/804/s/0         31$/1         30/" "$CASES"/19-*/input.txt >some && silent some &&
	head -n 3 "$CASES"/19-*/input.txt >one && silent one
'

test_expect_success 'weights under priority/basic, stated or by an old default' '
	finds weights-ignored "do nothing" "$CASES"/44-*/slurm.conf &&
	json_is out "all(.checks[]; .needs == null or (.needs | test(\"basic\") | not))" &&
	silent "$CASES"/44-*/slurm.conf --set PriorityType=priority/multifactor &&
	finds priority-type-unset "depends on the release.* 23.02" "$CASES"/44-*/old.conf &&
	silent "$CASES"/44-*/old.conf --set PriorityType=priority/multifactor &&
	grep ^PriorityWeight "$CASES"/44-*/old.conf >excerpt &&
	silent excerpt && status_is priority-type-unset not-run &&
	grep -v ^PriorityWeight "$CASES"/44-*/slurm.conf >conf &&
	finds no-weights "priority/basic" conf && remedy_says PriorityType=
'

test_expect_success 'a queue one minute old says nothing about the weight of age' '
	test_expect_code 1 sticket check "$CASES"/30-*/snap >text &&
	! grep PriorityWeightAge text && says "PriorityWeightPartition=1000 decides nothing" text
'

test_expect_success 'cpu-work-costs-gpu-priority, and its remedy' '
	test_expect_code 1 sticket check "$CASES"/36-*/snap >text &&
	says "heavy CPU users lose their place" text && says "hold 12 GPUs of a100" text &&
	says FairShareBy=a100:gres/gpu,h100:gres/gpu text &&
	{ sticket check "$CASES"/36-*/snap --json --set FairShareBy=a100:gres/gpu,h100:gres/gpu >out || :; } &&
	status_is cpu-work-costs-gpu-priority passed &&
	spoil "/^FairShareBy/d; s/Default=YES/TRESBillingWeights=CPU=0/" && silent c &&
	spoil "s/^FairShareBy.*/FairShareBy=cpu:cpu/" &&
	finds cpu-work-costs-gpu-priority "partition cpu" c && remedy_says =cpu:cpu,gpu:gres/gpu
'

test_expect_success 'guard-window-short, only with the guard and backfill' '
	spoil /^SchedulerParameters/d &&
	finds guard-window-short "looks 1-00:00:00 ahead.* partition cpu is 7-00" c &&
	remedy_says bf_window=10080 &&
	spoil s/=10080/=10079/ && finds guard-window-short "6-23:59:00" c &&
	spoil "/^SchedulerParameters/d; /^StarveAfter/d" && silent c &&
	spoil "/^SchedulerParameters/d; s,sched/backfill,sched/builtin," && silent c
'

test_expect_success 'guard-preempts, by the cluster, a QOS or a partition' '
	spoil "" "" PreemptType=preempt/qos && echo PreemptMode=REQUEUE >>c/slurm.conf && silent c &&
	sed -i "/^Name/s/\$/|PreemptMode/; /^normal/s/\$/|cluster/; /^urgent/s/\$/|within,requeue/" c/qos.txt &&
	finds guard-preempts "WITHIN in QOS urgent" c &&
	spoil "" "" PreemptMode=REQUEUE,WITHIN && silent c &&
	echo PreemptType=preempt/qos >>c/slurm.conf && finds guard-preempts "WITHIN in slurm.conf" c &&
	spoil "s/Default=YES/PreemptMode=PRIORITY,REQUEUE/" "" PreemptType=preempt/partition_prio &&
	finds guard-preempts "PRIORITY in partition cpu" c &&
	sed -i /^StarveAfter/d c/ticket.conf && silent c
'

test_expect_success 'the advice leads to the recommended policy, and then ends' '
	test_expect_code 1 sticket check "$CASES"/36-*/snap >text &&
	sed -n "s/^    \([A-Za-z]*=\)/\1/p" text >advice &&
	printf "%s\n" Algorithm=spread TurnWeight=200000 \
		FairShareBy=a100:gres/gpu,h100:gres/gpu JobSize=dominant >expected &&
	test_cmp expected advice &&
	silent "$CASES"/36-*/snap --policy advice && json_is out ".recommended == []" &&
	silent "$DATA/sound" && json_is out ".recommended == [\"TurnWeight=2000000\"]" &&
	silent "$DATA/sound" --policy "$TOP_SRCDIR/contrib/examples/gpu-recommended.conf" &&
	json_is out ".recommended == []" &&
	spoil "s/ Gres=.*//" && silent c && json_is out ".recommended == []"
'

test_expect_success 'TurnWeight counts as a weight' '
	finds overflow "up to 4295150000," "$DATA"/sound/*.conf --set TurnWeight=4294000000 &&
	spoil /^PriorityWeight/d && silent c --set TurnWeight=1000 &&
	spoil s,priority/ticket,priority/multifactor, TurnWeight=5 &&
	finds plugin-not-loaded "never reads" c/*.conf --ignore gpus-unsized,cpu-work-costs-gpu-priority
'

test_expect_success 'where strict lets age decide, the remedy is spread, and works' '
	finds age-overpowers-fairshare "longest wait wins" "$TICKET/paste.txt" --set Algorithm=strict &&
	remedy_says Algorithm=spread && silent "$TICKET/paste.txt" --set Algorithm=spread &&
	silent "$DATA"/sound/*.conf --set PriorityWeightAge=1000000 --set Algorithm=spread
'

test_expect_success '--ignore takes ids, and suggests one' '
	silent "$TICKET/paste.txt" --ignore overflow,account-inversion &&
	status_is account-inversion ignored &&
	test_expect_code 2 sticket check "$DATA/sound" --ignore overflw 2>err &&
	grep "did you mean .overflow" err
'

test_expect_success 'text and -P give id, reason and remedy' '
	test_expect_code 1 sticket check "$TICKET/paste.txt" >text &&
	grep "^warning: .*\[account-inversion\]" text && grep "Remedy: Algorithm=spread" text &&
	test_expect_code 1 sticket check -P "$TICKET/paste.txt" >table &&
	grep "^account-inversion|found|warning|Under ticket.*|Algorithm=spread" table &&
	grep "^overflow|not-run||||." table
'

test_expect_success 'the manual and the man page have every id' '
	silent "$DATA/sound" &&
	for id in $(jq -r ".checks[].name" out); do
		tr -d "\\\\" <"$TOP_SRCDIR/doc/man/sticket-check.1.in" | grep -x -e "fB${id}fP" || return 1
	done
'

test_done
