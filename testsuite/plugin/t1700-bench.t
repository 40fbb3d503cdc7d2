#!/bin/bash
test_description='the benchmark of a pass runs, at a small size'
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

! slurmctld -V | grep -q " 22\.05\." || test_set_prereq SLURM_22_05

test_expect_success REAL_USERS,SLURM_22_05 'it checks the priorities and gives its figures' '
	"$TOP_SRCDIR/testsuite/bench/pass" --associations 60 --jobs 600 --passes 3 --json >out &&
	json_is out ".jobs == 600 and .running.jobs == 60" &&
	json_is out "[.cpu_ratio, .write_hold_ratio, .any_hold_ratio, .formula.cost,
		.turns.cpu_ratio, .arrays.cpu_ratio, .running.any_hold_ratio,
		.ours.submission_ms.median, .replay.bytes_per_job] | all(. > 0)"
'

test_done
