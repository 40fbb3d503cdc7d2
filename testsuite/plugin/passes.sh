# shellcheck shell=bash
# Sourced by the plugin's tests in place of lib.sh: driving passes, moving the
# controller's clocks, and reading sprio.

# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

CLOCK=$PWD/clock

asan=$(ldd "$PLUGIN" | awk '/libasan/ { print $3 }')
test -z "$asan" || test_set_prereq SANITIZED

# set_clock WALL STEADY: how many seconds ahead the controller's clocks are.
set_clock() {
	wall_ahead=$1 steady_ahead=$2
	printf '%19d %19d\n' "$1" "$2" 1<>"$CLOCK"
}

# plugin_up [OPTION...]: cluster_up, with passes logged and clocks that move.
# A PLUGIN built with the sanitizers reports to sanitizer.PID. The leaks of
# slurmctld itself are reported too, so they do not change its exit status.
plugin_up() {
	local shim=$TOP_BUILDDIR/testsuite/plugin/.libs/clock-shim.so
	set_clock 0 0 &&
		cluster_up --set DebugFlags=Priority --set SlurmdTimeout=0 \
			--controller-env "CLOCK_SHIM=$CLOCK" \
			--controller-env "LD_PRELOAD=${asan:+$asan:}$shim" \
			--controller-env "ASAN_OPTIONS=exitcode=0:log_path='$PWD/sanitizer'" \
			"$@" &&
		wait_for has_passed full 0
}

# log_count PATTERN
log_count() { grep -c -- "$1" "$CLUSTER/log/slurmctld.log" || true; }

# passes full|ranking
passes() { log_count "priority/ticket: $1 pass"; }

has_passed() { test "$(passes "$1")" -gt "$2"; }

# after_pass COMMAND...: run it, and wait for the full pass that it causes.
after_pass() {
	local before
	before=$(passes full) && "$@" && wait_for has_passed full "$before"
}

# let_pass SECONDS: at once; it takes 60 or more to be sure of a pass.
let_pass() {
	after_pass set_clock $((wall_ahead + $1)) $((steady_ahead + $1))
}

# jump_clock SECONDS
jump_clock() { after_pass set_clock $((wall_ahead + $1)) "$steady_ahead"; }

# reconfigure [TICKET_CONF_LINE...]: with no lines, ticket.conf stays.
reconfigure() {
	test $# = 0 || printf '%s\n' "$@" >"$CLUSTER/etc/ticket.conf" || return
	after_pass scontrol reconfigure
}

# sprio_field ID FORMAT [OPTION...]: one line for each of the job's rows.
sprio_field() {
	sprio --noheader --jobs="$1" --format="$2" "${@:3}" | tr -d ' '
}

# is VALUE EXPECTED
is() {
	test "$1" = "$2" || {
		echo "\"$1\" is not \"$2\"" >&2
		return 1
	}
}

# priority_is ID PRIORITY: by squeue and by sprio.
priority_is() {
	is "$(job_field "$1" %Q)" "$2" && is "$(sprio_field "$1" %Y)" "$2"
}

# sticket_agrees: from the cluster's own output it computes every row of sprio.
sticket_agrees() {
	sprio --noheader --format='%i %r %Y' | awk '{ print $1, $2, $3 }' | sort >live &&
		test -s live &&
		in_cluster "$STICKET" replay --json >replay.json &&
		json_is replay.json '.verdict == "match"' &&
		jq -r '.jobs[] | "\(.id) \(.partition) \(.priority)"' replay.json |
		sort >computed &&
		test_cmp live computed
}

# outranks ID ID
outranks() { test "$(job_field "$1" %Q)" -gt "$(job_field "$2" %Q)"; }

# tres_field ACCOUNT USER GrpTRESRaw|TRESRunMins TRES
tres_field() {
	share_field "$1" "$2" "$3" | tr , '\n' | sed -n "s|^$4=||p"
}

# Cancel every job, and wait until the nodes are free.
drain_queue() {
	squeue --noheader --format=%A | sort -u >jobs.left
	test ! -s jobs.left || scancel "$(paste -sd, jobs.left)" || return
	wait_for queue_is_empty
}

queue_is_empty() { test -z "$(squeue --noheader)"; }
