#!/bin/bash
# shellcheck disable=SC2016,SC2034,SC2154 # sharness evaluates the tests
test_description='the controller keeps its policy, and tells it to clients'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
account lab
user ann Account=lab RawUsage=9000
user bob Account=lab RawUsage=1000
END
printf '%s\n' Algorithm=classic 'Formula="max(100, 7 * ncpus)"' >policy

CONF=$CLUSTER/etc/ticket.conf KEPT=$CLUSTER/state/priority_ticket_policy
SAMPLES=$TOP_SRCDIR/testsuite/data/stored

parameters() { scontrol show config | sed -n 's/^PriorityParameters *= //p'; }

runs() { parameters | grep -F ";$1;"; }

site_is() { is "$(sprio_field "$job" %S)" "$1"; }

complaints() { log_count "error: priority/ticket: .*ticket.conf"; }

# complains COMMAND...: it causes a pass, and one error that names the file.
complains() {
	local before
	before=$(complaints) && after_pass "$@" && is "$(complaints)" $((before + 1))
}

# replay_is_classic [NAME=VALUE...]: its answer is left in the file out.
replay_is_classic() {
	in_cluster env "$@" "$STICKET" replay --json >out &&
		json_is out '.verdict == "match" and .algorithm == "classic"'
}

test_expect_success 'a site without a ticket.conf gets the defaults, and no complaint' '
	plugin_up --tree tree --daemonize --set PriorityParameters=own=1 \
		--set "PartitionName=main Nodes=ALL Default=YES State=DOWN" &&
	job=$(submit ann) && submit bob &&
	default=$(parameters | grep -o "Algorithm=[a-z_]*") &&
	after_pass daemon restart slurmctld && reconfigure &&
	is "$(complaints)" 0 && site_is 0
'

test_expect_success 'a reconfigured daemon tells its policy after the parameters of the site' '
	cp policy "$CONF" && reconfigure && site_is 100 &&
	parameters | grep "^own=1,priority_ticket=1;Algorithm=classic;[^ ,]*$" &&
	replay_is_classic && ! grep differs out
'

test_expect_success 'sticket goes by it after an edit that is not loaded, and says so' '
	echo Algorithm=ticket >"$CONF" &&
	replay_is_classic && grep "ticket.conf differs in Algorithm" out &&
	echo Algorithm=tickle >"$CONF" &&
	replay_is_classic && grep "differs.*ticket.conf:1: " out
'

test_expect_success 'so it does on a host that has no ticket.conf' '
	mkdir login && cp "$CLUSTER/etc/slurm.conf" login && mv "$CONF" bad &&
	replay_is_classic SLURM_CONF="$PWD/login/slurm.conf" && ! grep differs out &&
	echo Algorithm=ticket >"$CONF"
'

test_expect_success 'captures and saved listings have the policy that runs' '
	in_cluster "$STICKET" capture -o "$PWD/saved" >out 2>&1 &&
	grep differs out &&
	grep -x "Algorithm=\"classic\"" saved/ticket.conf &&
	sticket replay --json saved >out &&
	json_is out ".verdict == \"match\" and .algorithm == \"classic\"" &&
	sticket replay --json saved/{config,sshare,sprio}.txt saved/jobs.* "$CONF" >out &&
	json_is out ".verdict == \"match\" and .algorithm == \"classic\"" &&
	grep "differs in Algorithm" out
'

test_expect_success 'a missing file keeps the last good policy, again and again' '
	rm "$CONF" &&
	complains scontrol reconfigure && site_is 100 &&
	complains daemon restart slurmctld && site_is 100 &&
	daemon kill slurmctld && complains daemon start slurmctld &&
	runs Algorithm=classic
'

test_expect_success 'an empty file gives the defaults, even if slurm.conf has the old policy' '
	conf_set "PriorityParameters=$(parameters)" &&
	: >"$CONF" && reconfigure && runs $default &&
	! parameters | grep classic &&
	job=$(submit ann) && site_is 0
'

# upgrade_with SAMPLE: of what release 0.1.0 kept.
upgrade_with() {
	daemon stop slurmctld && cp "$SAMPLES/$1" "$KEPT" &&
		after_pass daemon start slurmctld
}

test_expect_success 'a policy that 0.1.0 kept stays in force, with its default algorithm' '
	rm "$CONF" && upgrade_with policy-1 &&
	runs Algorithm=strict && runs JobSize=gpu && site_is 42 &&
	test_cmp "$SAMPLES/policy-1" "$KEPT"
'

test_expect_success 'once the same file is loaded, the present default is what is kept' '
	tail -n +2 "$SAMPLES/policy-1" >"$CONF" && reconfigure && runs $default &&
	rm "$CONF" && complains daemon restart slurmctld &&
	runs $default && site_is 42
'

test_expect_success 'a site that ran 0.1.0 without a ticket.conf gets the present defaults' '
	before=$(complaints) && upgrade_with policy-1-no-file &&
	runs $default && is "$(complaints)" $before
'

test_done
