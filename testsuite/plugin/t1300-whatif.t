#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='what whatif foretells is what the cluster then does'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<'END'
account astro Fairshare=10
account bio Fairshare=10
user ann Account=astro RawUsage=60000 TRESUsage=cpu=60000,gres/gpu=60000
user al Account=astro Fairshare=3 RawUsage=90000 TRESUsage=cpu=90000,gres/gpu=30000
user bob Account=bio RawUsage=370000 TRESUsage=cpu=370000,gres/gpu=600
user bea Account=bio RawUsage=30000 TRESUsage=cpu=30000,gres/gpu=1200
login cy
END

# "USER PARTITION PRIORITY" for each job that sprio lists.
queue() { sprio --noheader --format='%u %r %Y' | awk '{ print $1, $2, $3 }' | sort; }

# foretell OPTION...: a forecast of the queue, which must differ from today's.
foretell() {
	in_cluster "$STICKET" whatif --json "$@" >told.json &&
		jq -r '.jobs[] | select(.priority > 0) |
			"\(.user) \(.partition) \(.priority)"' told.json |
		sort >told &&
		queue >before && test -s told && ! cmp -s before told
}

# comes_true [TICKET_CONF_LINE...]
comes_true() { reconfigure "$@" && queue >after && test_cmp told after; }

modify() { sacctmgr --immediate modify "$@"; }

test_expect_success 'four users wait' '
	plugin_up --tree tree --set PriorityDecayHalfLife=0 \
		--set PriorityUsageResetPeriod=NONE --set PriorityWeightJobSize=1000 \
		--set "PartitionName=wait Nodes=ALL Default=YES State=DOWN" \
		--set "PartitionName=run Nodes=ALL TRESBillingWeights=CPU=100,GRES/gpu=5000" &&
	ann=$(submit ann -c8 --gres=gpu:1) && al=$(submit al -c2 --gres=gpu:4) &&
	bob=$(submit bob -c1) && bea=$(submit bea -c4) &&
	reconfigure Algorithm=strict
'

test_expect_success 'one share less than --solve finds does not pass' '
	in_cluster "$STICKET" whatif --solve bio --pass astro --json >solved &&
	shares=$(jq .solution.shares_needed solved) &&
	foretell --shares bio=$((shares - 1)) &&
	modify account bio set Fairshare=$((shares - 1)) && comes_true &&
	outranks $ann $bea
'

test_expect_success 'the shares that it finds do' '
	foretell --shares bio=$shares &&
	modify account bio set Fairshare=$shares && comes_true &&
	outranks $bob $al
'

# Before any job runs, as sshare cuts the usage of a TRES to whole minutes.
test_expect_success 'another algorithm, job size, formula and FairShareBy' '
	set -- Algorithm=classic JobSize=gpu FairShareBy=wait:gres/gpu \
		"Formula=100*ngpus+ncpus" &&
	foretell "${@/#/--set=}" && comes_true "$@"
'

test_expect_success 'a job is charged as planned' '
	reconfigure Algorithm=strict &&
	{
		sshare --all --long --parsable2 && sprio --long &&
		scontrol show config && scontrol -o show job &&
		scontrol -o show partition
	} >earlier &&
	job=$(as_user bea sbatch --parsable --chdir=/ --output=/dev/null \
		-prun -c4 --gres=gpu:2 --wrap="sleep 2") &&
	wait_for job_is $job COMPLETED &&
	secs=$(job_field $job %M) &&
	foretell earlier --charge bea,partition=run,cpus=4,gpus=2,time=$secs &&
	comes_true
'

test_expect_success 'usage is cleared' '
	reconfigure Algorithm=ticket &&
	foretell --usage al=0 &&
	modify user al Account=astro set RawUsage=0 && comes_true
'

test_expect_success 'a new user queues a job' '
	foretell --add-user bio/cy,shares=2 --add-job bio/cy,partition=wait,cpus=2 &&
	sacctmgr --immediate add user cy Account=bio Fairshare=2 &&
	wait_for share_field bio cy RawShares &&
	cy=$(submit cy -c2) && comes_true
'

test_expect_success 'the job is held' '
	foretell --hold $cy && scontrol hold $cy && comes_true
'

test_expect_success 'a user is removed' '
	foretell --remove bob &&
	scancel $bob && wait_for job_is $bob CANCELLED &&
	wait_for sacctmgr --immediate delete user bob && comes_true
'

test_done
