#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='sticket history against sreport and sshare, after real jobs'
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

test_have_prereq REAL_USERS || skip_script "other users' jobs cannot run"

cat >tree <<'EOF'
qos double UsageFactor=2
account sci Fairshare=3
account lab Parent=sci
account law
user ada Account=lab QOS=normal,double
user ben Account=sci
user lee Account=law
EOF

export TZ=UTC

stamp() { date -d "@$1" +%FT%T; }

has_run() { test "$(sacct -anXP -j "$1" -o ElapsedRaw | grep . || echo 0)" -ge "$2"; }

all_ended() { ! sacct -anXDP -o State | grep -qE 'RUNNING|PENDING'; }

hides_jobs() { scontrol show config | grep -q "^PrivateData.*jobs"; }

passes() { grep -c 'full pass' "$CLUSTER/log/slurmctld.log"; }

more_passes_than() { test "$(passes)" -gt "$1"; }

# The billing has a fraction, which sacct cuts off and the controller charges.
test_expect_success 'jobs run, wait, are requeued and are cancelled' '
	cluster_up --tree tree --set PriorityDecayHalfLife=120 --set DebugFlags=Priority \
		--set "NodeName=node1 CPUs=16 RealMemory=64000 Gres=gpu:a100:2,gpu:t4:2" \
		--set "PartitionName=main Nodes=ALL Default=YES TRESBillingWeights=CPU=10.5,GRES/gpu=100" &&
	began=$(date +%s) &&
	first=$(submit ada --qos=double --gres=gpu:a100:2 --mem=1G -c 3) &&
	again=$(submit ben --gres=gpu:t4:1 --mem=1G) &&
	submit lee --gres=gpu:4 --mem=1G -c 2 --wrap="sleep 5" &&
	wait_for has_run $again 6 &&
	scontrol requeuehold $again &&
	wait_for has_run $first 12 &&
	scancel $first &&
	wait_for job_is $again PENDING &&
	scontrol release $again &&
	scontrol update JobId=$again StartTime=now &&
	WAIT_SECS=200 wait_for job_is $again RUNNING &&
	wait_for has_run $again 4 &&
	scancel $again &&
	wait_for all_ended &&
	test "$(sacct -anXDP -o JobID,Start | grep -c "^$again|2")" = 2
'

test_expect_success '--at gives the usage and the factors of an sshare saved then' '
	before=$(passes) && scontrol reconfigure && wait_for more_passes_than $before &&
	sshare -alP >sshare.txt && then=$(stamp $(date +%s)) &&
	in_cluster "$STICKET" history --at $then --json >at.json &&
	json_is at.json ".log_is_short == false" &&
	for user in lab/ada sci/ben law/lee; do
		row=".associations[] | select(.user == \"${user#*/}\")" &&
		IFS="|" read -r usage factor < <(grep "${user/\//|}|" sshare.txt | cut -d "|" -f 5,8) &&
		json_is at.json "$row | (.raw_usage / $usage | near(1; 0.01)) and
			(.fairshare | near($factor; 0.01 * $factor + 1e-5))" || return
	done
'

# sreport reads whole hours, which slurmdbd adds up when it is asked to.
test_expect_success 'the hours of every account are those of sreport' '
	from=$(stamp $((began / 3600 * 3600))) && to=$(stamp $(($(date +%s) / 3600 * 3600 + 3600))) &&
	sacctmgr -i rollup $from $to &&
	in_cluster sreport -nP -t seconds -T cpu,gres/gpu,gres/gpu:a100,billing \
		cluster AccountUtilizationByUser Start=$from End=$to \
		Format=Account,Login,TRESName,Used >sreport.txt &&
	cat sreport.txt &&
	in_cluster "$STICKET" history --from $from --json >live.json &&
	for account in root sci lab law; do
		for pair in cpu=cpu_hours gres/gpu=gpu_hours billing=billing_hours \
			gres/gpu:a100=gpu_hours_by_type.a100; do
			secs=$(sed -n "s,^$account||${pair%=*}|,,p" sreport.txt) && test "$secs" -gt 0 &&
			json_is live.json ".accounts[] | select(.account == \"$account\").${pair#*=} * 3600 |
				near($secs; $secs / 100)" || return
		done
	done
'

test_expect_success 'a log that was saved in another zone gives the same' '
	TZ=JST-9 sacct -aXDP -S now-1hours \
		-o JobID,User,Account,Partition,QOS,State,Submit,Eligible,Start,End,Elapsed,AllocTRES >log &&
	TZ=JST-9 sticket history sshare.txt --trace log --json >saved.json &&
	hours="[.accounts[] | [.account, .gpu_hours, .cpu_hours, .delivered]]" &&
	test "$(jq -c "$hours" saved.json)" = "$(jq -c "$hours" live.json)"
'

test_expect_success 'under PrivateData=jobs only an operator gets a history, and the queue' '
	conf_set PrivateData=jobs && scontrol reconfigure && cp "$STICKET" "$CLUSTER/sticket" &&
	wait_for hides_jobs &&
	test_expect_code 2 as_user lee "$CLUSTER/sticket" history 2>err && says "PrivateData=jobs hides" err &&
	as_user lee "$CLUSTER/sticket" metrics >out && ! grep ^sticket_jobs_running out &&
	in_cluster "$STICKET" metrics >out && grep ^sticket_jobs_running out
'

test_done
