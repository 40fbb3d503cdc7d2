#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='what forecast foretells is what the cluster then does'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

test_have_prereq REAL_USERS || skip_script "other users' jobs cannot run here"

cat >tree <<'END'
account astro
account bio
user ann Account=astro RawUsage=200000
user bob Account=bio RawUsage=10000
END
echo Algorithm=classic >ticket.conf

factor_of() { share_field "$1" "$2" FairShare; }

ann_leads() {
	awk -v ann="$(factor_of astro ann)" -v bob="$(factor_of bio bob)" \
		'BEGIN { exit !(ann > bob) }'
}

# start USER [SBATCH_OPTION...]: print the id of a job that has reached its node.
start() {
	local id
	id=$(submit "$@" --output="$CLUSTER/home/%j.out") &&
		wait_for has_launched "$id" && echo "$id"
}

# It must read the same time of day as the controller.
forecast() {
	in_cluster env CLOCK_SHIM="$CLOCK" LD_PRELOAD="${asan:+$asan:}$SHIMS/clock-shim.so" \
		"$STICKET" forecast "$@"
}

# agrees STEP
agrees() {
	local usage
	usage=$(jq ".points[$1].usage" told) &&
		is_near "$(share_field astro ann RawUsage)" "$usage" \
			"$(jq -n "$usage / 1000")" &&
		is_near "$(factor_of astro ann)" "$(jq ".points[$1].fairshare" told)" 0.0005 &&
		is_near "$(factor_of bio bob)" "$(jq ".points[$1].rival_fairshare" told)" 0.0005
}

# Her job's limit falls on a pass. OverTimeLimit has the pass come first; the
# other way round, the job's last minutes would decay once more.
test_expect_success 'ann has used much and lets a job end; bob goes on running' '
	stop_clock &&
	plugin_up --tree tree --ticket-conf ticket.conf \
		--set BatchStartTimeout=65000 --set OverTimeLimit=10 \
		--set PriorityDecayHalfLife=60 --set PriorityCalcPeriod=10 &&
	let_pass 600 &&
	ann=$(start ann -c4 -t20) && bob=$(start bob -c12 -t600) &&
	forecast --user ann --pass bob --others running \
		--days 0.125 --step 10 --json >told &&
	due=$(jq ".pass_secs / 600 | ceil" told) &&
	test $due -gt 3 && test $due -lt 18
'

test_expect_success 'usage and factors follow it while her job runs' '
	let_pass 600 && agrees 1 &&
	let_pass 600 && agrees 2 &&
	end_job $ann
'

test_expect_success 'and afterwards, with ann behind until the pass foretold' '
	step=3 &&
	while test $step -lt $due && let_pass 600 && agrees $step && ! ann_leads
	do
		step=$((step + 1))
	done &&
	is $step $due &&
	let_pass 600 && agrees $due && ann_leads
'

test_done
