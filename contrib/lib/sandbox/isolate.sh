# shellcheck shell=bash disable=SC2154 # contrib/sandbox sets the options
# Keeping a sandbox apart from the machine, entering it, and ending it.
#
# With root, it has network, mount, host name and process namespaces of its own
# (mode "namespaces"). Otherwise it takes free ports, and nss_wrapper gives it
# its users and hosts (mode "wrappers").
#
# Inside, the folder is known as $root: a short name without blanks, which
# sockets and Slurm's configuration need and DIR need not be.

readonly PORTS_PER_SANDBOX=32
readonly FIRST_UID=200001

# DIR/sandbox marks the folder as ours, and holds what later commands need.
save_sandbox() {
	local name
	echo format=1 >"$dir/sandbox.new"
	for name in id mode keeper init root port with_backup with_slurmd \
		with_slurmdbd daemonize; do
		printf '%s=%q\n' "$name" "${!name-}"
	done >>"$dir/sandbox.new"
	mv "$dir/sandbox.new" "$dir/sandbox"
}

load_sandbox() {
	[ -f "$dir/sandbox" ] || die "$dir is not a sandbox"
	[ -O "$dir/sandbox" ] || die "$dir belongs to another user"
	local first
	read -r first <"$dir/sandbox" || true
	[ "$first" = format=1 ] || die "$dir is not a sandbox of this version"
	# shellcheck source=/dev/null
	. "$dir/sandbox"
}

is_alive() {
	local stat
	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null &&
		[[ ${stat##*) } != Z* || -n $(find "/proc/$1/task" -mindepth 1 \
			-maxdepth 1 ! -name "$1" 2>/dev/null) ]]
}

is_inside() { [ "${SANDBOX_ID-}" = "$id" ]; }

is_up() {
	is_inside || grep -qszxF "SANDBOX_ID=$id" "/proc/$keeper/environ"
}

# Our processes carry SANDBOX_ID. slurmstepd overwrites its environment, but
# stays in the folder where the daemons were started. The keeper, which is one
# of them, leaves out itself and its helpers.
our_processes() {
	local process spared=-1
	! is_inside || spared=$$
	{
		grep -lszxF "SANDBOX_ID=$id" /proc/[0-9]*/environ || true
		for process in /proc/[0-9]*; do
			[ ! "$process/cwd" -ef "${anchor:-$dir/run/.cwd}" ] ||
				echo "$process"
		done
		echo
		grep -sH '^PPid:' /proc/[0-9]*/status || true
	} | awk -F '[/\t]' -v self=$spared '
		!NF { parents = 1; next }
		!parents { ours[$3]; next }
		{ parent[$3] = $NF }
		END {
			for (pid in parent) {
				found = 0
				for (p = pid; p in parent && p != self; p = parent[p])
					if (p in ours)
						found = 1
				if (found && p != self)
					print pid
			}
		}'
}

kill_our_processes() {
	local pid
	for pid in $(our_processes); do
		kill -KILL "$pid" 2>/dev/null && killed+=("$pid")
	done
	for pid in "${killed[@]}"; do
		! is_alive "$pid" || return 1
	done
	[ -z "$(our_processes)" ]
}

end_processes() {
	local killed=()
	trap '' INT TERM HUP
	wait_until 30 kill_our_processes || die "some processes will not end"
	trap - INT TERM HUP
}

# The keeper lives as long as the sandbox. It ends the rest when the owner has
# gone or the folder is deleted, which no trap in the owner could promise.
keep() {
	local owner fd
	exec {fd}<run/.cwd
	anchor=/proc/$$/fd/$fd
	while read -r owner <run/owner; do
		# The owner may have handed over just before it ended.
		[ -z "$owner" ] || is_alive "$owner" ||
			[ "$owner" != "$(cat run/owner)" ] || break
		sleep 1
	done
	end_processes
}

hand_over() {
	echo "$1" >"$dir/run/owner.new"
	mv "$dir/run/owner.new" "$dir/run/owner"
}

# Process 1 of the namespaces. A private /run hides the machine's own munge,
# MariaDB and name service cache.
init_namespaces() {
	local file
	ip link set lo up
	# Name look-ups fail on a host whose only address is 127.0.0.1.
	ip address add 127.0.0.2/8 dev lo
	# Each request to slurmdbd would wait 40 ms for a delayed acknowledgement.
	ip route change table local local 127.0.0.1 dev lo quickack 1 || true
	echo primary >/proc/sys/kernel/hostname
	mount -n -t tmpfs -o mode=755 tmpfs /run
	mkdir "$root"
	mount -n --no-canonicalize --bind . "$root"
	for file in passwd group hosts; do
		mount -n --bind "$root/etc/$file" "/etc/$file"
	done
	: >run/isolated
	while :; do
		sleep infinity &
		wait
	done
}

# detach LOG COMMAND...: start COMMAND in a session of its own, without the
# caller's files: whoever reads our output must not wait for a daemon.
detach() {
	(
		exec </dev/null >>"$1" 2>&1
		for fd in /proc/"$BASHPID"/fd/*; do
			fd=${fd##*/}
			[ "$fd" -le 2 ] || exec {fd}>&-
		done
		exec setsid "${@:2}"
	) &
	disown $!
}

namespaces_ready() {
	is_alive "$1" || die "cannot set up namespaces: $(cat "$dir/log/sandbox.log")"
	[ -e "$dir/run/isolated" ]
}

start_namespaces() {
	root=/run/sandbox port=6817
	save_sandbox
	detach "$dir/log/sandbox.log" env -C "$dir" "SANDBOX_ID=$id" \
		"${UNSHARE[@]}" "$self" _init .
	wait_until 60 namespaces_ready $! || die "cannot set up namespaces"
	init=$(grep -ls "^PPid:.$!\$" /proc/[0-9]*/status | cut -d/ -f3) || true
}

# Below the ephemeral range. Sandboxes that start together begin at different
# blocks, as their keepers' process ids differ.
choose_ports() {
	local try i hex used blocks=600
	used=" $(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null |
		awk 'sub(/.*:/, "", $2) { printf "%s ", $2 }')" || true
	for ((try = 0; try < blocks; try++)); do
		port=$((12000 + (keeper + try) % blocks * PORTS_PER_SANDBOX))
		for ((i = 0; i < PORTS_PER_SANDBOX; i++)); do
			printf -v hex %04X $((port + i))
			[[ $used != *" $hex "* ]] || continue 2
		done
		return
	done
	die "no free ports"
}

start_wrappers() {
	local library program
	for library in libnss_wrapper.so libuid_wrapper.so; do
		[ -z "$(LD_PRELOAD=$library env true 2>&1)" ] ||
			die "$library is missing: run contrib/install-packages cluster"
	done
	root=/proc/$keeper/cwd
	choose_ports
	mkdir "$dir/run/bin"
	for program in sbatch salloc srun; do
		write_submitter "$program"
	done
}

# Without root we cannot be another user. But we are the cluster's administrator,
# who may submit in another's name, if the command takes us for root.
write_submitter() {
	cat >"$dir/run/bin/$1" <<-END
		#!/bin/sh
		export LD_PRELOAD=\$LD_PRELOAD:libuid_wrapper.so UID_WRAPPER=1 UID_WRAPPER_ROOT=1
		exec '$(command -v "$1")' --uid="\$USER" --gid="\$USER" "\$@"
	END
	chmod +x "$dir/run/bin/$1"
}

readonly UNSHARE=(unshare --net --mount --uts --pid --fork --kill-child --mount-proc)

isolate() {
	id=$(</proc/sys/kernel/random/uuid) keeper='' init=''
	# Root in a container is often refused namespaces.
	is_root && have ip && [ -f /etc/hosts ] && "${UNSHARE[@]}" true 2>/dev/null ||
		mode=wrappers
	write_names
	mkdir "$dir/run/.cwd"
	hand_over $$
	save_sandbox
	detach "$dir/log/sandbox.log" env -C "$dir" "SANDBOX_ID=$id" "$self" _keep .
	keeper=$!
	wait_until 60 is_up || die "cannot start in $dir"
	"start_$mode"
	save_sandbox
}

write_names() {
	local uid_name gid
	uid_name=$(id -un 2>/dev/null) || uid_name=sandbox
	gid=$(id -g)
	{
		echo "root:x:0:0::/root:/bin/sh"
		is_root || echo "$uid_name:x:$EUID:$gid::${HOME-/}:/bin/sh"
		[ "$uid_name" = nobody ] || echo "nobody:x:65534:65534::/:/bin/false"
	} >"$dir/etc/passwd"
	awk -F: '{ print $1 ":x:" $4 ":" }' "$dir/etc/passwd" >"$dir/etc/group"
	printf '%s\n' '127.0.0.1 localhost' '127.0.0.1 primary' '127.0.0.2 backup' \
		>"$dir/etc/hosts"
}

# add_logins NAME...: users that exist in the sandbox alone. The files may be
# mounted, so they are appended to and never replaced.
add_logins() {
	local name uid
	local -A known
	while IFS=: read -r name _; do known[$name]=1; done <"$dir/etc/passwd"
	for name; do
		[[ $name =~ ^[[:alnum:]_][[:alnum:]_.@+-]*$ ]] ||
			die "'$name' cannot be a user's name"
		[ -z "${known[$name]-}" ] || continue
		uid=$((FIRST_UID + ${#known[@]}))
		known[$name]=1
		echo "$name:x:$uid:$uid::$root/home:/bin/sh" >>"$dir/etc/passwd"
		echo "$name:x:$uid:" >>"$dir/etc/group"
	done
}

enter_namespaces() {
	is_inside || command=(nsenter --target "$init" --net --mount --uts --pid
		--root env -C "$PWD")
	[ "$uid" = "$EUID" ] ||
		command+=(setpriv --reuid "$uid" --regid "$gid" --clear-groups)
}

# The library is preloaded last, so that a sanitizer's runtime can be first.
enter_wrappers() {
	export NSS_WRAPPER_PASSWD=$root/etc/passwd NSS_WRAPPER_GROUP=$root/etc/group \
		NSS_WRAPPER_HOSTS=$root/etc/hosts NSS_WRAPPER_HOSTNAME=primary \
		NSS_WRAPPER_DISABLE_DEEPBIND=1 UID_WRAPPER_DISABLE_DEEPBIND=1
	is_inside || export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}libnss_wrapper.so
	[ "$uid" = "$EUID" ] || PATH=$root/run/bin:$PATH
}

# enter USER COMMAND...: become COMMAND within the cluster; '' is ourselves.
enter() {
	local user=$1 uid=$EUID gid home command=()
	shift
	if [ -n "$user" ]; then
		IFS=: read -r _ _ uid gid _ home _ < <(awk -F: -v user="$user" \
			'$1 == user' "$dir/etc/passwd") ||
			die "there is no user '$user' in $dir"
		export USER=$user LOGNAME=$user HOME=$home
	fi
	"enter_$mode"
	# These could point Slurm's commands at a real cluster.
	is_inside || unset SLURM_CONF_SERVER SLURM_CLUSTERS SLURM_JWT SLURM_JOB_ID \
		SLURM_JOBID
	export SANDBOX_ID=$id SANDBOX_ROOT=$root SLURM_CONF=$root/etc/slurm.conf
	exec "${command[@]}" "$@"
}
