#!/bin/bash
test_description='the policies in contrib/examples do what they say'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

EXAMPLES=$TOP_SRCDIR/contrib/examples

# try EXAMPLE JOB...: whatif on the sound cluster, with these jobs added.
try() {
	local example=$1
	shift
	cp "$DATA/sound/slurm.conf" . && # away from its ticket.conf
		sticket whatif slurm.conf "$DATA/sound/sshare.txt" --json \
			${example:+--policy "$EXAMPLES/$example.conf"} "${@/#/--add-job=}" >out
}

# leads A B: job A has the higher priority.
leads() {
	json_is out "INDEX(.jobs[]; .id) | .[\"$1\"].priority > .[\"$2\"].priority and .[\"$2\"].priority > 0"
}

test_expect_success 'check finds nothing in any example' '
	for example in "$EXAMPLES"/*.conf; do
		sticket check "$DATA/sound" --policy "$example" --json >out &&
		json_is out ".findings == []" || return 1
	done
'

test_expect_success 'gpu-job-size: 8 GPUs pass 1 GPU with more CPUs' '
	set -- ada,id=1,partition=gpu,gpus=1,cpus=48 ada,id=2,partition=gpu,gpus=8,cpus=8 &&
	try "" "$@" && leads 1 2 &&
	try gpu-job-size "$@" && leads 2 1 &&
	json_is out "[.jobs[].factors.job_size] == [100000 / 16, 100000 / 2]"
'

test_expect_success 'fairshare-by-resource: CPU hours cost no GPU priority' '
	set -- cy,id=1,partition=gpu,gpus=1 ada,id=2,partition=gpu,gpus=1 \
		cy,id=3,partition=cpu ada,id=4,partition=cpu &&
	try "" "$@" && leads 2 1 &&
	try fairshare-by-resource "$@" && leads 1 2 && leads 4 3
'

# cy has the least GPU usage, and so the best fairshare there.
test_expect_success 'gpu-recommended: a first job passes the end of a sweep' '
	set -- cy,id={1,2,3,4,5},partition=gpu,gpus=4 ada,id=6,partition=gpu,gpus=4 &&
	try fairshare-by-resource "$@" && leads 5 6 &&
	try gpu-recommended "$@" && leads 1 6 && leads 6 5 &&
	json_is out "[.jobs[0, 2, 5].factors.turn] == [200000, 100000, 200000]"
'

# ada has 40% of the usage, alone in her account, on a sixth of the shares.
test_expect_success 'pbs-formula: the formula is the priority' '
	try pbs-formula ada,id=1,partition=gpu,gpus=2,age=10:00:00 &&
	json_is out ".jobs[0].priority | near(1000000 * pow(2; -0.4 * 6) + 5000 + 4000; 1)"
'

test_expect_success 'starvation-guard: a wide job leads after two days' '
	set -- eve,id=1,partition=cpu cy,id=2,partition=cpu,cpus=512,nodes=8 &&
	try starvation-guard "$1" "$2,age=1-23" && leads 1 2 &&
	try starvation-guard "$1" "$2,age=2-1" && leads 2 1 &&
	try "" "$1" "$2,age=2-1" && leads 1 2
'

test_done
