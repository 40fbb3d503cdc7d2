# shellcheck shell=bash disable=SC2154 # contrib/sandbox sets the options
# Writing a sandbox's configuration into DIR/etc.
#
# slurmctld listens on $port, slurmdbd on the next, and the nodes after that.

is_set() { grep -qiE "^\s*$1=" <<<"$settings"; }

find_plugin() {
	local built=$contrib/../build/plugins/ticket/.libs/priority_ticket.so
	system_plugins=$(slurm_plugin_dir)
	[[ -n $plugin || ! -f $built ]] || plugin=$built
	[[ -n $plugin || -f $system_plugins/priority_ticket.so ]] ||
		is_set PriorityType ||
		die "there is no plugin: run contrib/build, or give --plugin FILE"
}

# read_conf FILE: with continued lines joined. It may be a real cluster's
# slurm.conf, whose scripts would act on the real nodes.
read_conf() {
	sed -e :a -e '/\\$/{N;s/\\\n//;ba' -e '}' -- "$1" | awk '
		tolower($0) !~ /^[ \t]*[a-z]*(program|(prolog|epilog)(slurmctld)?|ctldprimary[a-z]*)=/ { print; next }
		{ print "sandbox: left out, to stay private: " $0 >"/dev/stderr" }'
}

# What makes the cluster private, and so cannot be changed.
private_settings() {
	cat <<-END
		ClusterName=sandbox
		SlurmctldHost=primary(127.0.0.1)
		SlurmctldPort=$port
		SlurmdPort=$((port + 2))
		CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
		SlurmUser=$admin
		SlurmdUser=$admin
		AuthType=auth/munge
		CredType=cred/munge
		AuthInfo=socket=$root/run/munge.sock
		PluginDir=$root/plugins:$system_plugins
		StateSaveLocation=$root/state
		SlurmdSpoolDir=$root/spool/%n
		SlurmctldPidFile=$root/run/slurmctld.pid
		SlurmdPidFile=$root/run/slurmd-%n.pid
		SlurmctldLogFile=$root/log/slurmctld.log
		SlurmdLogFile=$root/log/slurmd-%n.log
		SlurmdParameters=config_overrides
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MailProg=/bin/true
	END
	! $with_backup || echo "SlurmctldHost=backup(127.0.0.2)"
	! $with_slurmdbd || cat <<-END
		AccountingStorageType=accounting_storage/slurmdbd
		AccountingStorageHost=127.0.0.1
		AccountingStoragePort=$((port + 1))
		AccountingStoragePass=$root/run/munge.sock
	END
}

default_settings() {
	cat <<-END
		PriorityType=priority/ticket
		PriorityCalcPeriod=1
		PriorityWeightFairshare=1000000
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core_Memory
		DefMemPerCPU=100
		SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
		MpiDefault=none
		ReturnToService=2
		KillWait=2
		MessageTimeout=30
		NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:4
		PartitionName=main Nodes=ALL Default=YES
	END
	! $with_backup || echo SlurmctldTimeout=10
	# Without "limits" a job's last interval is never charged.
	! $with_slurmdbd || echo AccountingStorageEnforce=associations,limits,qos
}

# The given lines, after those defaults whose keys they leave alone.
chosen_settings() {
	awk -v fixed="$(private_settings | cut -d= -f1 | tr '\n' ' ')" '
		function key_of(line) {
			sub(/^[ \t]*/, "", line)
			sub(/[ \t=].*/, "", line)
			return tolower(line)
		}
		BEGIN {
			split(tolower(fixed), names, " ")
			for (i in names)
				private[names[i]]
			elsewhere = "^(include|control(machine|addr)|backup|slurmctldaddr|" \
				"accountingstorage(type|.*host|port|pass)|jobcomp)"
		}
		{ key = key_of($0) }
		NR == FNR && (key == "" || key ~ /^#/) { next }
		NR == FNR && (key in private || key ~ elsewhere) {
			print "sandbox: left out, to stay private: " $0 >"/dev/stderr"
			next
		}
		NR == FNR {
			# Slurm complains of a key that is given twice.
			if (key in given && key !~ /^(nodename|partitionname|nodeset|downnodes)$/)
				delete lines[given[key]]
			lines[given[key] = ++count] = $0
			next
		}
		!(key in given) { defaults[++kept] = $0 }
		END {
			for (i = 1; i <= kept; i++)
				print defaults[i]
			for (i = 1; i <= count; i++)
				if (i in lines)
					print lines[i]
		}' <(echo "$settings") <(default_settings)
}

# stand_in_gres NODE GRES: an empty file for each device of gpu:a100:2,gpu:t4:4.
stand_in_gres() {
	local item name kind count first=0 i
	for item in ${2//,/ }; do
		[[ $item =~ ^([^:]+)(:([^:]+))?:([0-9]+)$ ]] ||
			die "cannot stand in for Gres=$item; write NAME[:TYPE]:COUNT"
		name=${BASH_REMATCH[1]} kind=${BASH_REMATCH[3]} count=${BASH_REMATCH[4]}
		gres_names+=("$name")
		tres_names+=("gres/$name" "gres/$name${kind:+:$kind}")
		[ "$name" = gpu ] || continue
		for ((i = first; i < first + count; i++)); do
			: >"$dir/spool/stand-in.gpu$i"
		done
		echo "NodeName=$1 Name=gpu${kind:+ Type=$kind}" \
			"File=$root/spool/stand-in.gpu[$first-$((i - 1))]" >>"$dir/etc/gres.conf"
		first=$i
	done
}

# place_nodes LINE: a NodeName line for each node, on a loopback port.
# Each keeps its own host name: Slurm refuses two nodes on one host unless it was
# built with --enable-multiple-slurmd.
place_nodes() {
	local word names='' gres='' rest='' nodes node words
	read -ra words <<<"${1%%#*}"
	for word in "${words[@]}"; do
		case ${word,,} in
		nodename=*) names=${word#*=} ;;
		nodeaddr=* | nodehostname=* | bcastaddr=* | port=*) ;;
		gres=*) gres=${word#*=} ;;
		*) rest+=" $word" ;;
		esac
	done
	if [ "${names,,}" = default ]; then
		default_gres=${gres:-$default_gres}
		echo "NodeName=DEFAULT$rest"
		return
	fi
	gres=${gres:-$default_gres}
	stand_in_gres "$names" "$gres"
	nodes=$(SLURM_CONF=$dir/etc/slurm.conf scontrol show hostnames "$names")
	for node in $nodes; do
		echo "NodeName=$node NodeAddr=127.0.0.1" \
			"Port=$node_port$rest${gres:+ Gres=$gres}"
		$with_slurmd || continue
		echo "$node" >>"$dir/etc/nodes"
		((node_port++ < port + PORTS_PER_SANDBOX)) ||
			die "more than $((PORTS_PER_SANDBOX - 2)) nodes need --no-slurmd"
	done
}

join_unique() { printf '%s\n' "$@" | sort -u | paste -sd,; }

write_slurm_conf() {
	local line gres_names=() tres_names=() default_gres='' node_port=$((port + 2))
	# scontrol reads the file to expand node names, before it is complete.
	private_settings | grep -v -e ^PluginDir -e User= >"$dir/etc/slurm.conf"
	{
		private_settings
		while read -r line; do
			case ${line,,} in
			nodename=*) place_nodes "$line" ;;
			*) echo "$line" ;;
			esac
		done < <(chosen_settings)
		if [ ${#gres_names[@]} -gt 0 ]; then
			is_set GresTypes || echo "GresTypes=$(join_unique "${gres_names[@]}")"
			is_set AccountingStorageTRES || ! $with_slurmdbd ||
				echo "AccountingStorageTRES=$(join_unique "${tres_names[@]}")"
		fi
	} >"$dir/etc/slurm.conf.new"
	mv "$dir/etc/slurm.conf.new" "$dir/etc/slurm.conf"
}

write_slurmdbd_conf() {
	(umask 077 && cat >"$dir/etc/slurmdbd.conf") <<-END
		DbdHost=primary
		DbdAddr=127.0.0.1
		DbdPort=$((port + 1))
		CommunicationParameters=NoInAddrAny
		SlurmUser=$admin
		AuthType=auth/munge
		AuthInfo=socket=$root/run/munge.sock
		PidFile=$root/run/slurmdbd.pid
		LogFile=$root/log/slurmdbd.log
		StorageType=accounting_storage/mysql
		StorageHost=localhost
		StorageUser=slurm
		StorageLoc=slurm
	END
}

# Two controllers on one machine cannot share a log or a process id file.
write_backup_conf() {
	cat >"$dir/etc/backup.conf" <<-END
		Include $root/etc/slurm.conf
		SlurmctldPidFile=$root/run/backup.pid
		SlurmctldLogFile=$root/log/backup.log
	END
}

write_configuration() {
	local admin
	admin=$(awk -F: -v uid="$EUID" '$3 == uid { print $1; exit }' "$dir/etc/passwd")
	write_slurm_conf
	! $with_slurmdbd || write_slurmdbd_conf
	! $with_backup || write_backup_conf
	[[ $(slurm_release) < 24.05.0 ]] || echo CgroupPlugin=disabled >"$dir/etc/cgroup.conf"
	(umask 077 && head -c 128 /dev/urandom >"$dir/etc/munge.key")
	[ -z "$ticket_conf" ] || echo "$ticket_conf" >"$dir/etc/ticket.conf"
	[ -z "$plugin" ] || install -m 755 "$plugin" "$dir/plugins/priority_ticket.so"
	printf %s "$controller_env" >"$dir/etc/controller.env"
	echo "$tree" >"$dir/etc/tree"
	# shellcheck disable=SC2046 # one argument a name
	add_logins $(tree_logins <<<"$tree")
}
