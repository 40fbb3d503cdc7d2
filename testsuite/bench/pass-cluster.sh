# shellcheck shell=bash disable=SC2154 # testsuite/bench/pass sets the options
# The cluster that testsuite/bench/pass measures: its tree, usage and jobs.

LOGINS=100

sandbox() { "$top/contrib/sandbox" "$1" "$dir/cluster" "${@:2}"; }

# Print the tree in pre-order: id, left and right (Slurm's nested set), account,
# user and parent, with - for none. Ids 1 and 2 are the root and user root.
print_tree() {
	awk -v total="$associations" -v shape="$shape" -v logins="$LOGINS" '
		function add(account, user, parent) {
			row[++rows] = account " " user " " parent
			left[rows] = ++edge
			return rows
		}
		function finish(at) { right[at] = ++edge }
		function add_users(account, count, first, i) {
			for (i = 0; i < count && rows < total; i++)
				finish(add(account, "u" (shape == "flat" ? i : (first + i) % logins), "-"))
		}
		# Departments of 10 groups of 9 users; or chains of 60 accounts.
		function add_account(parent, depth, at, name, i) {
			name = "a" (rows + 1)
			at = add(name, "-", parent)
			if (shape == "deep" || depth == 2)
				add_users(name, 9, at)
			for (i = 0; i < (shape == "deep" ? depth < 60 : depth == 1 ? 10 : 0) && rows < total; i++)
				add_account(name, depth + 1)
			finish(at)
		}
		BEGIN {
			edge = 3
			if (shape == "flat")
				add_users("root", total)
			while (rows < total)
				add_account("root", 1)
			for (i = 1; i <= rows; i++)
				print i + 2, left[i], right[i], row[i]
		}'
}

# Straight into the database: sacctmgr would take hours. Only those who submit
# get a user record, for slurmdbd makes a query for each.
tree_sql() {
	awk -v logins="$LOGINS" '
		BEGIN { print "begin;" }
		{
			user = $5 == "-" ? "" : $5
			printf "insert into sandbox_assoc_table (creation_time, id_assoc, lft, rgt, acct, user, parent_acct, shares, priority, is_def) "
			printf "values (1, %d, %d, %d, \"%s\", \"%s\", \"%s\", %d, %d, %d);\n",
				$1, $2, $3, $4, user, $6 == "-" ? "" : $6, 1 + $1 * 7 % 20, 1 + $1 % 5, user != "" && !seen[user]
			if (user == "")
				printf "insert into acct_table (creation_time, name, description, organization) values (1, \"%s\", \"\", \"\");\n", $4
			else if (!seen[user]++ && substr(user, 2) + 0 < logins)
				printf "insert into user_table (creation_time, name) values (1, \"%s\");\n", user
		}
		END {
			printf "update sandbox_assoc_table set rgt = %d, qos = \",1,2,\" where id_assoc = 1;\n", 2 * NR + 4
			print "commit;"
		}' "$dir/tree"
}

write_usage() {
	awk '$5 != "-" { printf "user %s Account=%s RawUsage=%d\n", $5, $4, 1000 + $1 * 7919 % 1000003 }' \
		"$dir/tree" >"$dir/cluster/etc/tree"
	sandbox run bash -c '
		. "$1/contrib/lib/common.sh" && . "$1/contrib/lib/sandbox/tree.sh" &&
			root=$2 && printf %b "$(usage_escapes)" >"$2/state/assoc_usage"' \
		- "$top" "$dir/cluster"
}

print_conf() {
	cat <<-END
		PriorityType=priority/multifactor
		PriorityMaxAge=7-0
		PriorityWeightAge=100000
		PriorityWeightAssoc=3000
		PriorityWeightFairshare=1000000
		PriorityWeightJobSize=7000
		PriorityWeightPartition=5000
		PriorityWeightQOS=20000
		PriorityWeightTRES=CPU=1000,Mem=500,GRES/gpu=30000
		MaxJobCount=$((2 * jobs + 1000000))
		MaxDBDMsgs=$((4 * jobs + 100000))
		MessageTimeout=100
		SlurmdTimeout=0
		SchedulerParameters=defer,max_sched_time=50,build_queue_timeout=100000000,bf_interval=-1,sched_interval=-1
		NodeName=n1 Sockets=64 CoresPerSocket=128 RealMemory=1000000
		NodeName=g[1-2] CPUs=64 RealMemory=512000 Gres=gpu:8
		NodeName=r[1-2] Sockets=64 CoresPerSocket=128 RealMemory=1000000
		PartitionName=cpu Nodes=n1,g[1-2] PriorityJobFactor=10
		PartitionName=gpu Nodes=g[1-2] PriorityJobFactor=40
		PartitionName=long Nodes=n1,g[1-2] PriorityJobFactor=5
		PartitionName=run Nodes=r[1-2] PriorityJobFactor=1
	END
}

submit() { sandbox run "$build/testsuite/bench/pass-submit" "$@" <"$dir/submitters"; }

# submit_all queue|arrays|allocate COUNT: from four clients.
submit_all() {
	local i pid pids=()
	for i in 0 1 2 3; do
		submit "$1" $(($2 * i / 4)) $(($2 * (i + 1) / 4 - $2 * i / 4)) >/dev/null &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
}

# Each client's last job may have a dependency, and then does not age.
last_job_ages() {
	local id
	for ((id = jobs + 1; id >= jobs - 3 && id > 1; id--)); do
		[[ $(sandbox run scontrol show job "$id") != *AccrueTime=2* ]] || return 0
	done
	return 1
}

all_run() { [ -z "$(sandbox run squeue -h -p "$1" -t PD)" ]; }

# schedule_until CONDITION...: jobs start, and begin to age, when the scheduler
# sees them. It is off otherwise, or each submission would walk the whole queue.
schedule_until() {
	local conf=$dir/cluster/etc/slurm.conf
	sed -i 's/sched_interval=-1/sched_interval=1/' "$conf"
	sandbox run scontrol reconfigure
	until "$@"; do sleep 2; done
	sed -i 's/sched_interval=1/sched_interval=-1/' "$conf"
	sandbox run scontrol reconfigure
}

database_is_current() { [[ $(sandbox run sdiag) =~ DBD\ Agent\ queue\ size:\ 0 ]]; }

# keep_state NAME: stop the controller, and keep its state but for the scripts.
keep_state() {
	sleep 6 # slurmctld sends new jobs to slurmdbd every 5 s
	until database_is_current; do sleep 1; done
	sandbox stop slurmctld
	mkdir -p "$states/new"
	find "$dir/cluster/state" -maxdepth 1 -type f ! -name '*.old' -exec cp -t "$states/new" {} +
	mv "$states/new" "$states/$1"
}

# restore_state PLUGIN NAME: for the controller's next start.
restore_state() {
	local cluster=$dir/cluster
	sandbox kill slurmctld
	find "$cluster/state" -maxdepth 1 -type f -delete
	cp "$states/$2"/* "$cluster/state"
	sed -i "s|^PriorityType=.*|PriorityType=priority/$1|" "$cluster/etc/slurm.conf"
	: >"$cluster/etc/controller.env"
}

# slurmctld keeps a waiting job only if the folder for its script is there.
make_script_folders() {
	awk -v last=$((jobs + 1)) 'BEGIN { for (id = 2; id <= last; id++) print "hash." id % 10 "/job." id }' |
		(cd "$dir/cluster/state" && xargs mkdir -p)
}

# Bring up a cluster with the tree, and leave its controller stopped.
cluster_up() {
	print_tree >"$dir/tree"
	print_conf >"$dir/conf"
	printf '%s\n' 'qos high Priority=100' 'modify qos normal set Priority=10' >"$dir/logins"
	seq -f 'login u%.0f' 0 $((LOGINS - 1)) >>"$dir/logins"
	sandbox up --owner $$ --conf "$dir/conf" --tree "$dir/logins" >&2
	sandbox stop slurmctld slurmdbd
	tree_sql >"$dir/tree.sql"
	mariadb --no-defaults --socket="$dir/cluster/db/socket" slurm <"$dir/tree.sql"
	sandbox start slurmdbd
	awk -F '[: ]' 'NR == FNR { uid[$1] = $3; next } $5 in uid { print uid[$5], $4 }' \
		"$dir/cluster/etc/passwd" "$dir/tree" >"$dir/submitters"
}

# resume NAME: start the controller from a state, and have the nodes register.
resume() {
	restore_state multifactor "$1"
	sandbox start slurmctld
	sandbox restart slurmd
}

# Job 1 takes the queue's nodes, so that the others wait as in a full cluster.
load_empty() {
	write_usage
	sandbox start slurmctld
	sandbox restart slurmd
	sandbox run salloc --quiet --no-shell -p cpu -N3 --exclusive --mem=0 -t 7-0 &
	until [ -n "$(sandbox run squeue -h)" ]; do sleep 1; done
	schedule_until all_run cpu
	wait $!
}

load_pending() { resume empty && submit_all queue "$jobs" && schedule_until last_job_ages; }

load_arrays() { resume empty && submit_all arrays "$jobs" && schedule_until last_job_ages; }

load_running() {
	make_script_folders && resume pending &&
		submit_all allocate "$running" && schedule_until all_run run
}

# need_state NAME...: load those that have not been kept.
need_state() {
	local name
	for name; do
		[ ! -d "$states/$name" ] || continue
		say "loading the state '$name'"
		"load_$name"
		keep_state "$name"
	done
}
