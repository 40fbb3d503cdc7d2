# shellcheck shell=bash disable=SC2154 # contrib/sandbox loads the state
# Starting and stopping a sandbox's daemons. All of this runs inside it.

readonly PATIENCE_SECS=120

# A daemon's instances: slurmd has one for each node.
instances() {
	case $1 in
	slurmd) $with_slurmd && sed 's/^/slurmd-/' "$root/etc/nodes" ;;
	slurmdbd | mariadbd) $with_slurmdbd && echo "$1" ;;
	backup) $with_backup && echo "$1" ;;
	slurmctld | munged) echo "$1" ;;
	*) false ;;
	esac || die "this sandbox has no daemon '$1'"
}

# Newer controllers change their process id when they reconfigure, so ask the
# file each time. After a crash the number in it may be another program's.
# Debian's, once it has executed itself again, goes by its real name: *-wlm.
instance_pid() {
	local pid name program=${1%%-*}
	{ read -r pid <"$root/run/$1.pid" && read -r name <"/proc/$pid/comm"; } \
		2>/dev/null &&
		[ "${name%-wlm}" = "${program/backup/slurmctld}" ] && is_alive "$pid" &&
		echo "$pid"
}

# launch INSTANCE [NAME=VALUE...] COMMAND...
launch() {
	detach "$root/log/$1.out" env -C "$root/run/.cwd" "${@:2}"
	launched[$1]=$!
}

still_starting() {
	local name
	for name in "${!launched[@]}"; do
		is_alive "${launched[$name]}" && continue
		tail -n 8 "$root/log/$name.out" >&2
		die "$name ended as it started"
	done
	"$@"
}

await() {
	wait_until "$PATIENCE_SECS" still_starting "$@" ||
		die "${!launched[*]} did not start in $PATIENCE_SECS s"
}

# is_listening HOST PORT, for the address 127.0.0.HOST.
is_listening() {
	local pattern
	printf -v pattern ' (%02X00007F|7F0000%02X):%04X 0+:0+ 0A ' "$1" "$1" "$2"
	grep -qE "$pattern" /proc/net/tcp
}

# --force: munged dislikes most of the places where a folder may be.
start_munged() {
	rm -f "$root"/run/munge.sock*
	launch munged munged --foreground --force --num-threads=4 \
		--group-update-time=-1 --origin=127.0.0.1 \
		--key-file="$root/etc/munge.key" --socket="$root/run/munge.sock" \
		--pid-file="$root/run/munged.pid" --seed-file="$root/run/munge.seed" \
		--log-file="$root/log/munged.log"
	await test -S "$root/run/munge.sock"
}

sql() { mariadb --no-defaults --socket="$root/db/socket" "$@"; }

sql_answers() { [ -S "$root/db/socket" ] && sql -e 'do 1' 2>/dev/null; }

# mariadb-install-db would take longer than all the rest of the start. Of its
# tables slurmdbd needs only the one for stored procedures.
create_database() {
	local share
	share=$(dirname "$(command -v mariadbd)")/../share
	{
		echo 'create database slurm; create database mysql; use mysql;'
		grep -hs '^CREATE TABLE IF NOT EXISTS proc ' \
			"$share"/{mariadb,mysql}/m*_system_tables.sql || true
		echo 'select count(*) from proc;'
	} | sql >/dev/null || die "cannot create the database"
}

# There are no passwords: the only way in is a socket in a private folder.
# The data are disposable, so nothing waits for the disk.
start_mariadbd() {
	local as_root=()
	! is_root || as_root=(--user=root)
	mkdir -p "$root"/db/{data,tmp}
	launch mariadbd mariadbd --no-defaults "${as_root[@]}" \
		--datadir="$root/db/data" --tmpdir="$root/db/tmp" \
		--socket="$root/db/socket" --pid-file="$root/run/mariadbd.pid" \
		--skip-networking --skip-grant-tables --debug-no-sync \
		--innodb-buffer-pool-size=64M --innodb-log-file-size=8M \
		--innodb-file-per-table=0 --innodb-doublewrite=0 \
		--innodb-flush-log-at-trx-commit=2 --innodb-flush-method=nosync \
		--innodb-use-native-aio=0 --innodb-stats-persistent=0 \
		--innodb-undo-tablespaces=0 --innodb-lock-wait-timeout=900 \
		--aria-pagecache-buffer-size=4M --key-buffer-size=1M
	await sql_answers
	[ -d "$root/db/data/slurm" ] || create_database
}

start_slurmdbd() {
	launch slurmdbd "MYSQL_UNIX_PORT=$root/db/socket" slurmdbd -D
	await is_listening 1 $((port + 1))
}

# A program that puts itself in the background goes on under another process id.
follow_daemon() {
	if wait_until 30 instance_pid "$1" >/dev/null; then
		launched[$1]=$(instance_pid "$1")
	fi
}

# launch_controller INSTANCE COMMAND...
launch_controller() {
	local setting environment=() options=()
	while IFS= read -r setting; do
		[[ $setting != LD_PRELOAD=* ]] || setting+=${LD_PRELOAD:+:$LD_PRELOAD}
		[ -z "$setting" ] || environment+=("$setting")
	done <"$root/etc/controller.env"
	[ "${daemonize-}" = true ] || options+=(-D)
	# Newer ones refuse to follow a controller that died before its first full save.
	[[ -e $root/state/resv_state || $(slurm_release) < 25.05.0 ]] || options+=(-i)
	launch "$1" "${@:2:$#-2}" env "${environment[@]}" "SLURM_CONF=${!#}" \
		slurmctld "${options[@]}"
	[ "${daemonize-}" != true ] || follow_daemon "$1"
}

controller_answers() {
	is_listening 1 "$port" && [[ $(scontrol ping 2>&1) == *"primary is UP"* ]]
}

start_slurmctld() {
	launch_controller slurmctld "$SLURM_CONF"
	await controller_answers
	# A backup never takes over from a controller that has left no heartbeat.
	! $with_backup || await test -s "$root/state/heartbeat"
}

# A controller finds its role by its host name.
start_backup() {
	local rename=(NSS_WRAPPER_HOSTNAME=backup)
	[ "$mode" = wrappers ] || rename=(unshare --uts sh -c
		'echo backup >/proc/sys/kernel/hostname && exec "$@"' sh)
	launch_controller backup "${rename[@]}" "$root/etc/backup.conf"
	await is_listening 2 "$port"
}

nodes_registered() {
	local nodes
	nodes=$(scontrol --oneliner show nodes) &&
		[[ $nodes != *SlurmdStartTime=None* && $nodes != *NOT_RESPONDING* ]]
}

start_slurmd() {
	local name
	for name in $(instances slurmd); do
		instance_pid "$name" >/dev/null && continue
		mkdir -p "$root/spool/${name#*-}"
		launch "$name" slurmd -D -N "${name#*-}"
	done
	await nodes_registered
}

status_daemon() {
	local name names
	names=$(instances "$1") || exit
	for name in $names; do
		instance_pid "$name" || return
	done
}

start_daemon() {
	local -A launched=()
	instances "$1" >/dev/null
	status_daemon "$1" >/dev/null || "start_$1"
}

has_ended() { ! is_alive "$1"; }

# signal_daemon SIGNAL DAEMON
signal_daemon() {
	local name names pid
	names=$(instances "$2")
	for name in $names; do
		pid=$(instance_pid "$name") || continue
		kill -s "$1" "$pid"
		wait_until "$PATIENCE_SECS" has_ended "$pid" ||
			die "$name did not stop in $PATIENCE_SECS s"
	done
}

stop_daemon() { signal_daemon TERM "$1"; }

kill_daemon() { signal_daemon KILL "$1"; }

restart_daemon() {
	stop_daemon "$1"
	start_daemon "$1"
}
