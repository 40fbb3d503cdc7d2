# shellcheck shell=bash
# Sourced by the plugin's tests in place of lib.sh: driving passes, moving the
# controller's clocks, and reading sprio.

# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

CLOCK=$PWD/clock
SHIMS=$TOP_BUILDDIR/testsuite/plugin/.libs

if test -n "${SANITIZED_PLUGIN_ONLY-}"; then
	PLUGIN=$TOP_BUILDDIR/../build-sanitize/${PLUGIN#"$TOP_BUILDDIR"/}
	test -f "$PLUGIN" || skip_script "the plugin is not built in build-sanitize/"
fi
asan=$(ldd "$PLUGIN" | awk '/libasan/ { print $3 }')
test -z "$asan" || test_set_prereq SANITIZED

# slurm_is_since RELEASE
slurm_is_since() { [[ ! $(slurmctld -V | cut -d' ' -f2) < $1 ]]; }

# set_clock WALL STEADY: how many seconds ahead the controller's clocks are.
set_clock() {
	wall_ahead=$1 steady_ahead=$2
	printf '%19d %19d %19d\n' "$1" "$2" "${stopped_at:-0}" 1<>"$CLOCK"
}

# stop_clock, before plugin_up: time passes only when the test says so, and the
# books are exact however busy the machine is. Ranking passes are rare then,
# and after a start the scheduler waits for a minute to pass.
stop_clock() {
	stopped_at=$(date -d "$(($(date +%Y) + 2))-02-02 12:00" +%s)
}

# The controller's time of day.
now() { echo $((${stopped_at:-$EPOCHSECONDS} + wall_ahead)); }

# shimmed_up [OPTION...]: cluster_up, with passes logged and clocks that move.
# A PLUGIN built with the sanitizers reports to sanitizer.PID. The leaks of
# slurmctld itself are reported too, so they do not change its exit status.
# Slurm has no frame pointers, so only slow unwinding sees past its allocator.
shimmed_up() {
	local options=exitcode=0:halt_on_error=0:fast_unwind_on_malloc=0:malloc_context_size=5
	cluster_up --set DebugFlags=Priority --set SlurmdTimeout=0 \
		--controller-env "CLOCK_SHIM=$CLOCK" \
		--controller-env "LD_PRELOAD=${asan:+$asan:}$SHIMS/clock-shim.so${MORE_SHIMS:+:$MORE_SHIMS}" \
		--controller-env "ASAN_OPTIONS=$options:log_path='$PWD/sanitizer'" \
		--controller-env LSAN_OPTIONS=log_threads=1 \
		"$@"
}

plugin_up() { set_clock 0 0 && shimmed_up "$@" && wait_for has_passed full 0; }

# After the controller has stopped: leaks were looked for, and no report names
# the plugin. Slurm has races of its own while it reconfigures.
sanitizers_are_content() {
	grep -q "Processing thread" sanitizer.* &&
		! grep -E -B 6 -A 12 "runtime error|plugins/ticket|priority_ticket|src/(core|util)/" \
			sanitizer.* &&
		! grep -A 12 "runtime error" "$CLUSTER/log/slurmctld.out"
}

# log_count PATTERN: in the log of the CONTROLLER [slurmctld].
log_count() { grep -c -- "$1" "$CLUSTER/log/${CONTROLLER:-slurmctld}.log" || true; }

# passes full|ranking
passes() { log_count "priority/ticket: $1 pass"; }

has_passed() { test "$(passes "$1")" -gt "$2"; }

# after_pass COMMAND...: run it, and wait for the full pass that it causes.
after_pass() {
	local before
	before=$(passes full) && "$@" && wait_for has_passed full "$before"
}

# Either plugin writes this file at the end of a pass.
is_up_to_date() {
	test "$(od -An -N8 --endian=big -td8 "$CLUSTER/state/priority_last_decay_ran" |
		tr -d ' ')" = "$(now)"
}

# advance SECONDS: they pass at once.
advance() { set_clock $((wall_ahead + $1)) $((steady_ahead + $1)); }

# let_pass SECONDS: it takes 60 or more to be sure of a pass.
let_pass() { after_pass advance "$1"; }

at_gate_or_done() { test -d gate/waiting || has_passed full "$1"; }

# at_each_step COMMAND: of one full pass, which takes the gate shim.
at_each_step() {
	local before
	steps=0
	before=$(passes full) && mkdir gate && advance 60 || return
	while wait_for at_gate_or_done "$before" && ! has_passed full "$before"; do
		{ "$1" && rmdir gate/waiting; } || break
		steps=$((steps + 1))
	done
	mv gate gate.open && rm -r gate.open &&
		has_passed full "$before" && test $steps -ge 5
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
# sshare may load the plugin, and then needs the sanitizers' library too.
sticket_agrees() {
	sprio --noheader --format='%i %r %Y' | awk '{ print $1, $2, $3 }' | sort >live &&
		test -s live &&
		in_cluster env ${asan:+"LD_PRELOAD=$asan" ASAN_OPTIONS=detect_leaks=0} \
			"$STICKET" replay --json >replay.json &&
		json_is replay.json '.verdict == "match"' &&
		jq -r '.jobs[] | "\(.id) \(.partition) \(.priority)"' replay.json |
		sort >computed &&
		test_cmp live computed
}

# is_ageing ID: the scheduler has seen the job. It dates the age back, so a pass
# that came before, on a clock that a test has moved, is out by all that time.
is_ageing() { scontrol --oneliner show job "$1" | grep -q ' AccrueTime=[0-9]'; }

# outranks ID ID
outranks() { test "$(job_field "$1" %Q)" -gt "$(job_field "$2" %Q)"; }

# tres_field ACCOUNT USER GrpTRESRaw|TRESRunMins TRES
tres_field() {
	share_field "$1" "$2" "$3" | tr , '\n' | sed -n "s|^$4=||p"
}

# Whose jobs can run in any sandbox.
ME=$(id -un)

has_launched() { test -e "$CLUSTER/home/$1.out"; }

# submit_mine ACCOUNT [SBATCH_OPTION...]: as submit, for has_launched.
submit_mine() { submit "$ME" -A "$1" --output="$CLUSTER/home/%j.out" "${@:2}"; }

# run_job ACCOUNT [SBATCH_OPTION...]: print the id of a job that has reached its
# node. Slurm gives up on a launch during which the clock moves.
run_job() {
	local id
	id=$(submit_mine "$@") && wait_for has_launched "$id" && echo "$id"
}

# A restarted controller whose clock is stopped does not get round to asking.
register_nodes() { daemon restart slurmd; }

# end_job ID
end_job() { scancel "$1" && wait_for job_is "$1" CANCELLED; }

# books: all that the controller has counted, as lines such as
#   physics/ann GrpTRESMins cpu 20
#   qos:high UsageRaw - 1200.000000
#   qos:high/physics MaxTRESRunMinsPA cpu 40
# Those that are 0 are left out.
books() {
	scontrol show assoc_mgr flags=assoc,qos | awk '
		function put(key, tres, value) {
			sub(/^[^(]*\(/, "", value)
			sub(/\)$/, "", value)
			if (value + 0)
				print owner member, key, tres, value
		}
		{
			for (i = 1; i <= NF; i++) {
				key = value = $i
				sub(/=.*/, "", key)
				sub(/^[^=]*=/, "", value)
				name = value
				sub(/\(.*/, "", name)
				if (key == "Account" && key != $i) {
					owner = name
					member = ""
				} else if (key == "UserName") {
					member = name == "" ? "" : "/" name
				} else if (key == "QOS") {
					owner = "qos:" name
					member = ""
				} else if (NF == 1 && key == $i) {
					member = "/" name
				} else if (key ~ /^(UsageRaw|GrpWall)/) {
					split(value, parts, "/")
					put(key ~ /Raw/ ? "UsageRaw" : key, "-", parts[1])
				} else if (key ~ /^(GrpTRES(Run)?Mins|MaxTRESRunMinsP[AU])$/) {
					for (k = split(value, parts, ","); k > 0; k--)
						put(key, substr(parts[k], 1, index(parts[k], "=") - 1), parts[k])
				}
			}
		}' | sort
}

# booked OWNER KEY [TRES]: one figure of the books.
booked() {
	books | awk -v line="$1 $2 ${3:--}" '
		$1 " " $2 " " $3 == line { value = $4 }
		END { printf "%.15g\n", value }'
}

# Cancel every job, and wait until the nodes are free.
drain_queue() {
	squeue --noheader --format=%A | sort -u >jobs.left
	test ! -s jobs.left || scancel "$(paste -sd, jobs.left)" || return
	wait_for queue_is_empty
}

queue_is_empty() { test -z "$(squeue --noheader)"; }
