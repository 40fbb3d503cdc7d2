# shellcheck shell=bash
# What all the scripts in contrib/ and testsuite/ share.

# Debian keeps the daemons off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

say() { echo "${0##*/}: $*" >&2; }

die() {
	say "$*"
	exit 1
}

die_usage() {
	say "$*"
	echo "Try '$0 --help'." >&2
	exit 2
}

# Print the comment that opens the running script.
show_help() { sed -n '2,/^$/s/^# \{0,1\}//p' "$0"; }

have() { command -v "$1" >/dev/null 2>&1; }

is_root() { [ "$EUID" -eq 0 ]; }

# Whether a Debian package is installed.
is_installed() {
	# shellcheck disable=SC2016 # a field of dpkg's
	dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# quietly LOG COMMAND...: show COMMAND's output only if it fails.
quietly() {
	local log=$1
	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	return 1
}

# wait_until SECONDS COMMAND...
wait_until() {
	local deadline=$((SECONDS + $1))
	until "${@:2}"; do
		[ "$SECONDS" -lt "$deadline" ] || return 1
		sleep 0.05
	done
}

# The release of the installed Slurm, such as 22.05.8.
slurm_release() {
	SLURM_CONF=/dev/null slurmctld -V | grep -oE '[0-9]+\.[0-9]+\.[0-9]+'
}

# make_variable NAME: its value in build/Makefile, from the top of the source.
make_variable() {
	make -s -C build --no-print-directory --eval='print-%: ; @echo $($*)' "print-$1" |
		tail -n 1 # after what make says if it must renew the Makefile
}

# The folder of the installed Slurm's own plugins.
slurm_plugin_dir() {
	local library
	library=$(ldd "$(command -v slurmctld)" | awk '/libslurmfull/ { print $3 }')
	[ -n "$library" ] || die "cannot find Slurm's plugins"
	echo "${library%/*}"
}
