#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='the trial starts of a heterogeneous job leave the counters as they were'
# shellcheck source=testsuite/plugin/passes.sh
. "$(dirname "$0")/passes.sh"

cat >tree <<END
qos shared
account lab
user $ME Account=lab
END

# Slurm 26.05 tries the limits as such a job is submitted, and backfill does later.
test_expect_success 'submitting one takes no run-minutes from a running job, and adds none' '
	stop_clock &&
	plugin_up --tree tree --set "PartitionName=main Nodes=ALL Default=YES QOS=shared" &&
	let_pass 60 && run_job lab -c14 -t100 && let_pass 60 &&
	is "$(booked lab GrpTRESRunMins cpu)" $((14 * 99)) &&
	is "$(booked qos:shared GrpTRESRunMins cpu)" $((14 * 99)) &&
	books >before &&
	sbatch -Alab --chdir=/ --output=/dev/null -t50 -c3 : -Alab -t50 -c4 --wrap=true &&
	books >after && test_cmp before after
'

test_done
