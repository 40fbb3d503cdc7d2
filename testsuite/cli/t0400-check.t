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

test_expect_success 'a sound cluster passes every check' '
	silent "$DATA/sound" &&
	json_is out "all(.checks[]; .status == \"passed\")" &&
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
	finds plugin-not-loaded "never reads" c/*.conf &&
	finds plugin-not-loaded "never reads" c --ignore gpus-unsized &&
	silent c/*.conf --set PriorityType=priority/ticket &&
	rm c/ticket.conf && silent c --policy "$DATA/sound/ticket.conf"
'

test_expect_success 'flags-hide-factor, with our plugin only' '
	for flag in NO_FAIR_TREE DEPTH_OBLIVIOUS; do
		finds flags-hide-factor $flag "$DATA/sound" --set PriorityFlags=$flag \
			--set Algorithm=spread || return 1
	done &&
	silent "$DATA/sound" --set PriorityFlags=MAX_TRES &&
	spoil "s,priority/ticket,priority/multifactor,; /JobSize/d" "" PriorityFlags=NO_FAIR_TREE &&
	silent c/slurm.conf &&
	finds flags-hide-factor NO_FAIR_TREE c/slurm.conf --set Algorithm=strict
'

test_expect_success 'unknown-name, with a suggestion' '
	finds unknown-name "partition .gpus.*mean .gpu" "$DATA/sound" --set FairShareBy=gpus:gres/gpu &&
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
	spoil "" JobSize=gpu SchedulerParameters=defer,bf_min_prio_reserve=1150001 &&
	finds threshold-out-of-reach "at most 1150000" c &&
	sed -i s/1150001/1150000/ c/slurm.conf && silent c
'

test_expect_success 'old-scale: priority thresholds, when priorities change' '
	for line in SchedulerParameters=bf_min_prio_reserve=5000 \
		PreemptParameters=min_exempt_priority=5000 PreemptType=preempt/job_prio
	do
		spoil "" "" $line &&
		finds old-scale "${line#*=}" c --set Algorithm=fair_tree &&
		finds old-scale "${line#*=}" c --set PriorityWeightAge=1000 &&
		silent c --set Algorithm=spread --set StarveAfter=1-0 || return 1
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
	finds age-overpowers-fairshare "strict is weakest" "$DATA"/sound/*.conf --set PriorityWeightAge=1000000 &&
	silent "$DATA"/sound/*.conf --set PriorityWeightAge=1000000 --set Algorithm=fair_tree &&
	finds age-overpowers-fairshare "wait of 3-12:00:00" "$DATA"/sound/*.conf \
		--set PriorityWeightAge=2000000 --set Algorithm=fair_tree
'

test_expect_success 'age-overpowers-fairshare, from recorded points alone' '
	finds age-overpowers-fairshare "Age gives up to 1000:" "$TICKET/paste.txt" --set Algorithm=strict &&
	silent "$TICKET/paste.txt" --policy "$TICKET/cure.conf"
'

test_expect_success 'gpus-unbilled: all, or one type' '
	spoil "s/ TRESBillingWeights.*//" &&
	finds gpus-unbilled "gres/gpu in partition gpu" c &&
	silent c --set FairShareBy=gpu:gres/gpu &&
	silent c --set PriorityWeightFairshare=0 &&
	spoil "s,gpu=16,gpu:a100=16," && finds gpus-unbilled "gres/gpu:h100 in" c &&
	spoil "s/gpu=16/gpu:a100=16,GRES\/gpu:h100=32/" && silent c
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

test_expect_success '--ignore takes ids, and suggests one' '
	silent "$TICKET/paste.txt" --ignore overflow,account-inversion &&
	status_is account-inversion ignored &&
	test_expect_code 2 sticket check "$DATA/sound" --ignore overflw 2>err &&
	grep "did you mean .overflow" err
'

test_expect_success 'text and -P give id, reason and remedy' '
	test_expect_code 1 sticket check "$TICKET/paste.txt" >text &&
	grep "^warning: .*\[account-inversion\]" text && grep "Remedy: Algorithm=strict" text &&
	test_expect_code 1 sticket check -P "$TICKET/paste.txt" >table &&
	grep "^account-inversion|found|warning|Under ticket.*|Algorithm=strict" table &&
	grep "^overflow|not-run||||." table
'

test_expect_success 'the manual and the man page have every id' '
	silent "$DATA/sound" &&
	for id in $(jq -r ".checks[].name" out); do
		tr -d "\\\\" <"$TOP_SRCDIR/doc/man/sticket-check.1.in" | grep -x -e "fB${id}fP" || return 1
	done
'

test_done
