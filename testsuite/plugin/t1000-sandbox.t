#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='contrib/sandbox keeps its promises'
STOCK_SLURM_ONLY=yes
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

stock=(--set PriorityType=priority/multifactor --set PriorityDecayHalfLife=0
	--set PriorityUsageResetPeriod=NONE)
cat >tree <<'END'
qos low Priority=0
qos high Priority=10 Preempt=low,spare
qos normal Preempt=high Priority=5
account physics Fairshare=3 QOS=normal,high
qos spare
account lab Parent=physics   Fairshare=7
user ann Account=physics RawUsage=7200 TRESUsage=cpu=3600,gres/gpu=900
user bob Account=lab RawUsage=12345678901
login eve
END

# The daemons' process ids as this script sees them, one a line. Everything
# that a sandbox starts inherits the mark, and is found without its help.
export TEST_MARK=$$.$RANDOM
marked() {
	grep -lszxF "TEST_MARK=$TEST_MARK" /proc/[0-9]*/environ | cut -d/ -f3 |
		while read -r pid; do
			grep -qszE '^SANDBOX_ID=' "/proc/$pid/environ" && echo "$pid"
		done
}

nothing_runs() { test -z "$(marked)"; }

has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# The addresses on which the marked daemons listen.
listeners() {
	local pid
	for pid in $(marked); do
		find "/proc/$pid/fd" -lname 'socket:*' -printf '%l\n' | tr -dc '0-9\n' |
			awk 'NR == FNR { ours[$1]; next }
				$10 in ours && $4 == "0A" { print substr($2, 1, length($2) - 5) }' \
				- "/proc/$pid"/net/tcp*
	done 2>/dev/null | sort -u
}

CLUSTER="$PWD/a folder with a name far too long for a socket $(printf %0100d 0)"

test_expect_success 'a cluster starts in a folder with an awkward name' '
	cksum /etc/passwd /etc/group /etc/hosts >system.before &&
	cluster_up "${stock[@]}" --tree tree --backup --set PrivateData=jobs \
		--set "NodeName=cpu[1-2] CPUs=4 RealMemory=1000" \
		--set "NodeName=big NodeAddr=big CPUs=8 RealMemory=1000 Gres=gpu:a100:2,gpu:t4:1" \
		--set "PartitionName=all Nodes=ALL Default=YES" \
		--set SlurmctldTimeout=4 --set StateSaveLocation=/nowhere \
		--conf <(echo SuspendProgram=/bin/false) --controller-env ONLY_HERE=yes 2>err &&
	grep "left out.*SuspendProgram" err &&
	grep "left out.*StateSaveLocation" err &&
	test "$(sinfo -h -o "%P %D %t")" = "all* 3 idle"
'

test_expect_success 'it has the tree and usage that were given' '
	test "$(share_field lab "" RawShares)" = 7 &&
	test "$(share_field lab bob RawUsage)" = 12345678901 &&
	test "$(share_field physics "" RawUsage)" = 12345686101 &&
	share_field physics ann GrpTRESRaw%200 | grep "^cpu=60,.*gres/gpu=15,"
'

test_expect_success 'a QOS may name one from any line' '
	sacctmgr -nP show qos format=name,priority,preempt | sort >actual &&
	printf "%s\n" "high|10|low,spare" "low|0|" "normal|5|high" "spare|0|" |
	test_cmp - actual
'

test_expect_success 'its users are not on the system' '
	in_cluster id eve &&
	test_must_fail getent passwd eve &&
	cksum /etc/passwd /etc/group /etc/hosts | test_cmp system.before -
'

test_expect_success 'it listens on loopback alone' '
	listeners >actual &&
	printf "%s\n" 0100007F 0200007F | test_cmp - actual
'

test_expect_success 'only the controller has the extra environment' '
	in_cluster grep -qz ONLY_HERE=yes "/proc/$(daemon status slurmctld)/environ" &&
	test_must_fail in_cluster grep -qz ONLY_HERE "/proc/$(daemon status slurmdbd)/environ"
'

test_expect_success REAL_USERS 'a job runs as its user on a typed GPU, in private' '
	job=$(submit ann --gres=gpu:t4:1 --wrap="id -un >\$HOME/who; sleep 600") &&
	wait_for test -s "$CLUSTER/home/who" &&
	test "$(cat "$CLUSTER/home/who")" = ann &&
	test "$(job_field "$job" %N)" = big &&
	test "$(as_user ann squeue -h -o %i)" = "$job" &&
	test -z "$(as_user bob squeue -h)"
'

test_expect_success 'one daemon can be killed, stopped and started' '
	job=$(submit bob --hold) &&
	daemon stop slurmdbd &&
	test_must_fail daemon status slurmdbd &&
	daemon start slurmdbd &&
	daemon restart slurmctld &&
	job_is "$job" PENDING &&
	daemon kill slurmctld &&
	test_must_fail daemon status slurmctld
'

test_expect_success 'the backup takes over' '
	wait_for job_is "$job" PENDING &&
	grep "Running as primary" "$CLUSTER/log/backup.log"
'

test_expect_success 'a second up is refused, and harms nothing' '
	test_must_fail "$SANDBOX" up "$CLUSTER" "${stock[@]}" 2>err &&
	grep "already up" err &&
	daemon status backup
'

test_expect_success 'down leaves nothing running, and can be repeated' '
	test -n "$(marked)" &&
	cluster_down &&
	nothing_runs &&
	cluster_down &&
	test_must_fail sinfo 2>err &&
	grep "not up" err
'

# As root, this part is run by "daemon", from a copy that it can read. From 25.11
# Slurm refuses "nobody".
scratch=$(mktemp -d)
cleanup 'rm -rf "$scratch"'
cp -r "$TOP_SRCDIR/contrib" tree "$scratch"
unprivileged=(env -C "$scratch")
if test "$EUID" = 0; then
	chown -R daemon "$scratch"
	unprivileged+=(setpriv --reuid=daemon --regid="$(id -g daemon)" --clear-groups)
fi
plain() { "${unprivileged[@]}" contrib/sandbox "$@"; }

test_expect_success 'without root, two clusters start together' '
	sed -i "s/ TRESUsage=.*//" "$scratch/tree" &&
	{ plain up one "${stock[@]}" --owner $$ --no-slurmdbd & } &&
	plain up two "${stock[@]}" --owner $$ --tree tree --no-slurmd &&
	wait $! &&
	test "$(listeners)" = 0100007F
'

test_expect_success 'without root, other users queue jobs and our own run' '
	plain run two --user bob sbatch --wrap=true &&
	test "$(plain run two squeue -h -o "%u %a")" = "bob lab" &&
	plain run one sbatch --output=job.out \
		--wrap="echo \$\$ \$PPID; exec env -i sleep 600" &&
	wait_for test -s "$scratch/job.out"
'

test_expect_success 'down ends jobs too, and spares the other cluster' '
	read -r job stepd <"$scratch/job.out" &&
	! has_ended "$job" &&
	plain down one &&
	has_ended "$job" && has_ended "$stepd" &&
	plain run two scontrol ping
'

test_expect_success 'the output of sshare serves as a tree' '
	plain run two sshare -aP -o Account,User,RawShares,RawUsage >expected &&
	cluster_up "${stock[@]}" --tree expected --no-slurmd &&
	sshare -aP -o Account,User,RawShares,RawUsage | test_cmp expected - &&
	cluster_down
'

test_expect_success 'deleting the folder ends the cluster' '
	rm -r "$scratch/two" &&
	wait_for nothing_runs
'

test_expect_success 'a failed start says why and leaves nothing running' '
	test_must_fail cluster_up --no-slurmdbd --set PriorityType=priority/absent 2>err &&
	grep priority/absent err &&
	nothing_runs
'

# As a terminal does it: to a process group, and SIGINT not ignored.
interrupt_up() {
	rm -rf interrupted
	set -m
	env --default-signal=INT "$SANDBOX" up interrupted "${stock[@]}" &
	set +m
	wait_for test -e interrupted/log/mariadbd.out && kill -s "$1" -- -$! && ! wait $!
}

test_expect_success 'Ctrl-C leaves nothing running' '
	interrupt_up INT &&
	nothing_runs
'

test_expect_success 'nor does kill -9' '
	interrupt_up KILL &&
	wait_for nothing_runs
'

test_expect_success 'bad input is refused before anything starts' '
	mkdir taken && touch taken/thesis &&
	test_must_fail "$SANDBOX" up taken "${stock[@]}" &&
	test "$(ls -A taken)" = thesis &&
	echo "user ann RawUsage=lots" >bad &&
	test_expect_code 2 "$SANDBOX" up fresh --tree bad 2>err &&
	grep "bad:1: not a usage" err &&
	test_expect_code 2 "$SANDBOX" up fresh --frobnicate &&
	test ! -e fresh
'

test_done
