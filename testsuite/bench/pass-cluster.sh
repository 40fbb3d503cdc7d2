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
		PriorityMaxAge=2-0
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
		SchedulerParameters=defer,bf_interval=-1,sched_interval=-1
		NodeName=n[1-2] Sockets=64 CoresPerSocket=128 RealMemory=1000000
		NodeName=g[1-2] CPUs=64 RealMemory=512000 Gres=gpu:8
		PartitionName=cpu Nodes=ALL PriorityJobFactor=10 State=DOWN
		PartitionName=gpu Nodes=g[1-2] PriorityJobFactor=40 State=DOWN
		PartitionName=long Nodes=ALL PriorityJobFactor=5 State=DOWN
		PartitionName=run Nodes=n[1-2] PriorityJobFactor=1
	END
}

submit() { sandbox run "$build/testsuite/bench/pass-submit" "$@" <"$dir/submitters"; }

# submit_all queue|allocate COUNT: from four clients.
submit_all() {
	local i pid pids=()
	for i in 0 1 2 3; do
		submit "$1" $(($2 * i / 4)) $(($2 * (i + 1) / 4 - $2 * i / 4)) >/dev/null &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
}

last_job_ages() { [[ $(sandbox run scontrol show job "$jobs") = *AccrueTime=2* ]]; }

all_run() { [ -z "$(sandbox run squeue -h -p run -t PD)" ]; }

# schedule_until CONDITION: jobs start, and begin to age, when the scheduler
# sees them. It is off otherwise, or each submission would walk the whole queue.
schedule_until() {
	local conf=$dir/cluster/etc/slurm.conf
	sed -i 's/sched_interval=-1/sched_interval=1/' "$conf"
	sandbox run scontrol reconfigure
	until "$1"; do sleep 2; done
	sed -i 's/sched_interval=1/sched_interval=-1/' "$conf"
}

database_is_current() { [[ $(sandbox run sdiag) =~ DBD\ Agent\ queue\ size:\ 0 ]]; }

# Stop the controller, and keep its state (but for the job scripts) as NAME.
keep_state() {
	sleep 6 # slurmctld sends new jobs to slurmdbd every 5 s
	until database_is_current; do sleep 1; done
	sandbox stop slurmctld
	mkdir "$dir/$1"
	find "$dir/cluster/state" -maxdepth 1 -type f -exec cp -t "$dir/$1" {} +
}

# restore_state PLUGIN NAME: for the controller's next start.
restore_state() {
	local cluster=$dir/cluster
	sandbox kill slurmctld
	find "$cluster/state" -maxdepth 1 -type f -delete
	cp "$dir/$2"/* "$cluster/state"
	sed -i "s|^PriorityType=.*|PriorityType=priority/$1|" "$cluster/etc/slurm.conf"
	: >"$cluster/etc/controller.env"
}

load_cluster() {
	say "loading $associations associations and $jobs jobs"
	print_tree >"$dir/tree"
	sandbox up "$@" --conf <(print_conf) --tree <(
		printf '%s\n' 'qos high Priority=100' 'modify qos normal set Priority=10'
		seq -f 'login u%.0f' 0 $((LOGINS - 1))
	) >&2
	sandbox stop slurmctld slurmdbd
	tree_sql | mariadb --no-defaults --socket="$dir/cluster/db/socket" slurm
	sandbox start slurmdbd
	write_usage
	awk -F '[: ]' 'NR == FNR { uid[$1] = $3; next } $5 in uid { print uid[$5], $4 }' \
		"$dir/cluster/etc/passwd" "$dir/tree" >"$dir/submitters"
	sandbox start slurmctld
	submit_all queue "$jobs"
	schedule_until last_job_ages
	keep_state pending
}

load_running_jobs() {
	say "starting $running jobs"
	restore_state multifactor pending
	sandbox start slurmctld
	sandbox restart slurmd # to have the nodes register at once
	submit_all allocate "$running"
	schedule_until all_run
	keep_state running
}
