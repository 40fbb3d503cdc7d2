# shellcheck shell=bash disable=SC2154 # contrib/sandbox loads the state
# Giving a sandbox its accounts, users, QOS and past usage.

# tree_normalize FILE: check the tree on standard input, and print it without
# comments. The output of 'sshare -amP' becomes such a tree.
tree_normalize() {
	awk -v file="$1" '
		function fail(why) {
			printf "sandbox: %s:%d: %s\n", file, NR, why >"/dev/stderr"
			exit 1
		}
		function read_header(i) {
			for (i = split($0, cell, "|"); i > 0; i--)
				column[cell[i]] = i
			if (!("User" in column && "RawShares" in column && "RawUsage" in column))
				fail("sshare must show User, RawShares and RawUsage")
			sshare = 1
		}
		function field(name) { return name in column ? cell[column[name]] : "" }
		# An account keeps what its children do not have: that of deleted users.
		function read_row(account, depth, name) {
			split($0, cell, "|")
			depth = match(field("Account"), /[^ ]/) - 1
			account = substr(field("Account"), depth + 1)
			if (field("User") == "") {
				above[depth] = account
				name = "account " account (depth ? " Parent=" above[depth - 1] : "")
				row_of[account] = rows + 1
			} else {
				name = "user " field("User") " Account=" account \
					(field("Partition") == "" ? "" : " Partition=" field("Partition"))
			}
			if (seen[name]++)
				fail("twice the same association; give sshare -m to show partitions")
			line[++rows] = name " Fairshare=" field("RawShares")
			usage[rows] = field("RawUsage")
			if (depth)
				usage[row_of[above[depth - 1]]] -= field("RawUsage")
		}
		END {
			for (i = 1; i <= rows; i++)
				printf "%s RawUsage=%.0f\n", line[i], (usage[i] > 0 ? usage[i] : 0)
		}
		/^[ \t]*(#|$)/ { next }
		/^Account\|/ { read_header(); next }
		sshare { read_row(); next }
		$1 !~ /^(account|user|qos|coordinator|login|modify)$/ || NF < 2 {
			fail("expected account, user, qos, coordinator, login or modify, and a name")
		}
		{
			for (i = 3; i <= NF; i++)
				if (tolower($i) ~ /^(raw|wall)usage=/ && $i !~ /=[0-9]+(\.[0-9]*)?$/ ||
				    tolower($i) ~ /^tresusage=/ && $i "," !~ /^[^=]*=([^=,]+=[0-9.]+,)+$/)
					fail("not a usage: " $i)
			print
		}'
}

tree_logins() {
	awk '$1 == "user" || $1 == "login" { gsub(/,/, " ", $2); print $2 }'
}

# sacctmgr reads the list of QOS once, and drops a name that was added after
# that. So one run adds them all, and whatever names a QOS waits for the next.
# The QOS "normal" exists from the start.
qos_commands() {
	awk '$1 == "qos" && $2 != "normal" { print "add qos " $2 }' "$root/etc/tree"
}

# root's own association exists from the start, and can only be changed.
tree_commands() {
	awk '
		!NF || $1 == "login" || $1 == "account" && $2 == "root" { next }
		$1 == "modify" { print; next }
		{
			line = ""
			for (i = 3; i <= NF; i++)
				if (tolower($i) !~ /^(raw|tres|wall)usage=/)
					line = line " " $i
		}
		$1 == "qos" {
			if (line != "")
				print "modify qos " $2 " set" line
			next
		}
		$1 == "user" && $2 == "root" && sub(/ [Aa]ccount=root( |$)/, " ", line) {
			if (line ~ /=/)
				print "modify user root where Account=root set" line
			next
		}
		{ print "add " $1 " " $2 line }' "$root/etc/tree"
}

# Without namespaces each command takes over half a second, so add users together
# where they follow each other and differ only in name.
merge_users() {
	awk '
		function flush() {
			if (names != "")
				print "add user " substr(names, 2) options
			names = ""
		}
		$1 " " $2 != "add user" { flush(); print; next }
		{
			rest = substr($0, length("add user " $3) + 1)
			if (rest != options || length(names) > 500)
				flush()
			names = names "," $3
			options = rest
		}
		END { flush() }'
}

# Reading commands, sacctmgr reports a failure in words alone.
run_sacctmgr() {
	local log=$root/log/sacctmgr
	{ cat && echo exit; } | sacctmgr --immediate >>"$log.log" 2>"$log.err" &&
		[ ! -s "$log.err" ] && return
	{ grep . "$log.err" || tail -n 5 "$log.log"; } >&2
	die "sacctmgr refused the tree"
}

# protocol_version RELEASE: it went up by one with each series from 22.05.
protocol_version() {
	local release version=38
	for release in 23.02 23.11 24.05 24.11 25.05 25.11 26.05; do
		[[ $1 < $release ]] || version=$((version + 1))
	done
	echo $((version << 8))
}

# Print the controller's assoc_usage file, as escapes for printf. It is
# big-endian: version, time, and for each association its id, usage, usage by
# TRES and wall time. A string is its length with the NUL, the text and the NUL.
usage_escapes() {
	awk -v version="$(protocol_version "$(slurm_release)")" -v now="$(date +%s)" '
		function number(value, bytes) {
			while (bytes--)
				printf "\\x%02x", int(value / 256 ^ bytes) % 256
		}
		function string(text) {
			number(length(text) + 1, 4)
			printf "%s\\x00", text
		}
		function fail(why) {
			print "sandbox: " why ": " $0 >"/dev/stderr"
			exit 1
		}
		function by_tres_id(list, items, pair, i, result) {
			for (i = split(list, items, ","); i > 0; i--) {
				split(items[i], pair, "=")
				if (!(pair[1] in tres_id))
					fail("no such TRES " pair[1])
				result = result "," tres_id[pair[1]] "=" pair[2]
			}
			return substr(result, 2)
		}
		BEGIN { number(version, 2); number(now, 8) }
		{ split($0, cell, "|") }
		FILENAME == ARGV[1] { tres_id[cell[2] (cell[3] == "" ? "" : "/" cell[3])] = cell[1]; next }
		FILENAME == ARGV[2] { assoc_id[cell[2], cell[3], cell[4]] = cell[1]; next }
		tolower($0) ~ / (raw|tres|wall)usage=/ {
			split("", value)
			for (i = 3; i <= NF; i++) {
				at = index($i, "=")
				value[tolower(substr($i, 1, at - 1))] = tolower(substr($i, at + 1))
			}
			name = tolower($2)
			key = ($1 == "user" ? value["account"] SUBSEP name : name SUBSEP) \
				SUBSEP value["partition"]
			if ($1 !~ /^(user|account)$/ || !(key in assoc_id))
				fail("usage needs one association")
			number(assoc_id[key], 4)
			string(value["rawusage"] == "" ? "0" : value["rawusage"])
			string(by_tres_id(value["tresusage"]))
			number(value["wallusage"], 4)
		}' <(sacctmgr -nP show tres format=id,type,name) \
		<(sacctmgr -nP show assoc format=id,account,user,partition) \
		"$root/etc/tree"
}

# Only a controller can tell the database of TRES such as gres/gpu.
register_tres() {
	sed '/^PriorityType=/Id; /^PartitionName=/Id' "$SLURM_CONF" >"$root/etc/register.conf"
	printf '%s\n' PriorityType=priority/basic PartitionName=none >>"$root/etc/register.conf"
	# shellcheck disable=SC2034 # launch and await share it
	local -A launched=()
	launch slurmctld "SLURM_CONF=$root/etc/register.conf" slurmctld -D
	await controller_answers
	kill_daemon slurmctld
	rm -rf "$root"/state/* "$root"/log/slurmctld.* "$root/etc/register.conf"
}

# Before slurmctld starts: afterwards each change would wait for it.
tree_load() {
	local escapes
	{ echo "add cluster sandbox" && qos_commands; } | run_sacctmgr
	! grep -qiE '(gres|license|bb)/' "$root/etc/tree" || register_tres
	tree_commands | merge_users | run_sacctmgr
	grep -qiE ' (raw|tres|wall)usage=' "$root/etc/tree" || return 0
	escapes=$(usage_escapes)
	printf %b "$escapes" >"$root/state/assoc_usage"
}
