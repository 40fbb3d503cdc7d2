#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='why answers in a queue that is too long to list whole, as its benchmark checks'
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

! slurmctld -V | grep -q " 22\.05\." || test_set_prereq SLURM_22_05

test_expect_success REAL_USERS,SLURM_22_05 'for a turn, for a user and for a limit' '
	"$TOP_SRCDIR/testsuite/bench/why" --jobs 2400 --runs 1 >out &&
	test "$(grep -c " | [0-9]*\.[0-9]* |$" out)" = 3
'

test_done
