# shellcheck shell=bash
# Sourced by the tests that need a real cluster, after test_description and in
# place of ../lib.sh. Without Slurm or the plugin, the whole script is skipped.
#
# Prerequisite REAL_USERS: other users' jobs run, and the controller believes
# who they are (PrivateData). Without it they can only queue jobs.

# shellcheck source=testsuite/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

SANDBOX=$TOP_SRCDIR/contrib/sandbox
PLUGIN=$TOP_BUILDDIR/plugins/ticket/.libs/priority_ticket.so
PATH=$PATH:/usr/sbin:/sbin

# The folder of the cluster that the helpers act on: etc/slurm.conf,
# etc/ticket.conf, etc/controller.env, log/slurmctld.log, log/slurmctld.out
# (standard error), state/. Set it, as for one call, to run several at once.
CLUSTER=$PWD/cluster

skip_script() {
	# shellcheck disable=SC2034 # sharness reads it
	skip_all=$1
	test_done
}

for program in munged mariadbd slurmdbd slurmctld slurmd sbatch; do
	command -v "$program" >/dev/null || skip_script "$program is not installed"
done
test -f "$PLUGIN" || test -n "${STOCK_SLURM_ONLY-}" ||
	skip_script "the plugin is not built"

if unshare --net --mount --uts --pid --fork --mount-proc true 2>/dev/null; then
	test_set_prereq REAL_USERS
fi

# cluster_up [OPTION...]: as for 'sandbox up', in place of any that is running.
# It goes down when the script ends, however that happens.
cluster_up() {
	local plugin=()
	test ! -f "$PLUGIN" || plugin=(--plugin "$PLUGIN")
	cluster_down &&
		cleanup "CLUSTER=$(printf %q "$CLUSTER") cluster_down" &&
		"$SANDBOX" up "$CLUSTER" --owner $$ "${plugin[@]}" "$@"
}

cluster_down() {
	test ! -f "$CLUSTER/sandbox" || "$SANDBOX" down "$CLUSTER"
}

# daemon start|stop|kill|restart|status NAME...
daemon() { "$SANDBOX" "$1" "$CLUSTER" "${@:2}"; }

# add_login NAME...: before 'sacctmgr add user' on a running cluster.
add_login() { "$SANDBOX" adduser "$CLUSTER" "$@"; }

in_cluster() { "$SANDBOX" run "$CLUSTER" "$@"; }

as_user() { "$SANDBOX" run "$CLUSTER" --user "$@"; }

# Slurm's commands reach the cluster, as its administrator.
for program in sacct sacctmgr salloc sbatch scancel scontrol sdiag sinfo sprio \
	squeue srun sshare; do
	eval "$program() { in_cluster $program \"\$@\"; }"
done

# submit USER [SBATCH_OPTION...]: queue a job and print its id. It sleeps until
# it is ended, unless --wrap gives it something else to do.
submit() {
	as_user "$1" sbatch --parsable --chdir=/ --output=/dev/null \
		--wrap='sleep 3600' "${@:2}"
}

# conf_set KEY=VALUE...: edit slurm.conf; reconfiguring is up to the caller.
conf_set() {
	local setting
	for setting; do
		sed -i "/^${setting%%=*}=/Id" "$CLUSTER/etc/slurm.conf" &&
			echo "$setting" >>"$CLUSTER/etc/slurm.conf" || return
	done
}

# wait_for COMMAND...: try until it succeeds, for WAIT_SECS [60] at most.
wait_for() {
	local deadline=$((SECONDS + ${WAIT_SECS:-60}))
	until "$@"; do
		if test "$SECONDS" -ge "$deadline"; then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.3
	done
}

# job_field ID FORMAT: what squeue shows of a job, such as %Q or %r.
job_field() { squeue --noheader --states=all --jobs="$1" --format="$2"; }

# job_is ID STATE
job_is() { test "$(job_field "$1" %T)" = "$2"; }

# share_field ACCOUNT USER COLUMN: one cell of sshare; '' for the account's row.
share_field() {
	sshare --all --noheader --parsable2 --format="Account,User,$3" |
		awk -F'|' -v account="$1" -v user="$2" '
			{ sub(/^ */, "", $1) }
			$1 == account && $2 == user { print $3; found = 1 }
			END { exit !found }'
}

# is_near VALUE EXPECTED TOLERANCE
is_near() {
	awk -v value="$1" -v expected="$2" -v tolerance="$3" 'BEGIN {
		if (value ~ /^ *-?[0-9.]/ && (value - expected) ^ 2 <= tolerance ^ 2)
			exit 0
		printf "\"%s\" is not within %s of %s\n", value, tolerance, expected
		exit 1
	}' >&2
}
