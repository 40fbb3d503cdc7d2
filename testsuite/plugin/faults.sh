# shellcheck shell=bash
# Sourced in place of passes.sh by the tests of faults. One job of 2 CPUs runs
# throughout, on a stopped clock, so what it owes is known to the second. An
# idle user's old usage shows any decay or reset that should not be.

# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "${BASH_SOURCE[0]}")/passes.sh"

STATE=$CLUSTER/state

# faults_up [OPTION...]
faults_up() {
	cat >tree <<-END
		qos watched
		qos double UsageFactor=2
		account science
		account steady Parent=science
		account brief Parent=science
		account idle
		user $ME Account=steady QOS=normal,watched
		user $ME Account=brief QOS=normal,double
		user bob Account=idle RawUsage=1000000
	END
	stop_clock &&
		plugin_up --tree tree --set PriorityDecayHalfLife=1000-0 \
			--set PriorityUsageResetPeriod=MONTHLY --set MinJobAge=1000000000 \
			--set BatchStartTimeout=65000 "$@" &&
		let_pass 60 &&
		steady_job=$(run_job steady -c2 --qos=watched) &&
		secs_unseen=-60
}

# Seconds that the job has really run. A test that reboots adds to secs_unseen.
secs_passed() { echo $((steady_ahead + secs_unseen)); }

# Just after a pass: every second is charged once, and nothing is wiped.
books_are_right() {
	local secs
	secs=$(secs_passed) && books >books.now &&
		figure_is "steady/$ME" UsageRaw - $((2 * secs)) 0.5 &&
		figure_is steady UsageRaw - $((2 * secs)) 0.5 &&
		figure_is qos:watched UsageRaw - $((2 * secs)) 0.5 &&
		figure_is steady GrpTRESMins cpu $((2 * secs / 60)) 1 &&
		figure_is steady GrpWall - $((secs / 60)) 1 &&
		figure_is idle/bob UsageRaw - 1000000 100 &&
		job_is "$steady_job" RUNNING
}

# figure_is OWNER KEY TRES EXPECTED TOLERANCE
figure_is() {
	is_near "$(awk -v line="$1 $2 $3" '$1 " " $2 " " $3 == line { print $4 }' books.now)" \
		"$4" "$5"
}

# Slurm saves its jobs at most every 5 s, and only after a change.
save_jobs() {
	touch saved && submit_mine brief --hold >/dev/null && advance 5 &&
		wait_for test "$STATE/job_state" -nt saved
}

# down_while stop|kill COMMAND...: run it while there is no controller.
down_while() {
	daemon "$1" slurmctld && "${@:2}" && after_pass daemon start slurmctld
}

# reboot_with SECONDS: the time since boot starts again, and the clock is out.
reboot_with() {
	secs_unseen=$((secs_unseen + 100000)) &&
		set_clock $((wall_ahead + $1)) $((steady_ahead - 100000))
}

sql() {
	in_cluster mariadb --no-defaults -e "$1" \
		--socket="$(in_cluster printenv SANDBOX_ROOT)/db/socket" slurm
}

# The controller tries slurmdbd again when it has news, and 10 s have passed.
has_learnt() {
	scontrol show assoc_mgr flags=qos | grep -qF "$1" && return
	scancel "$(submit_mine brief --hold)" && advance 11 && false
}

# slurmdbd_returns: to a controller that started without it, which then replaces
# all its associations and QOS. A limit changed behind its back shows when.
slurmdbd_returns() {
	local limit=$((1000 + ++returns))
	sql "update qos_table set grp_jobs = $limit where name = 'double'" &&
		daemon start slurmdbd && wait_for has_learnt "GrpJobs=$limit("
}
