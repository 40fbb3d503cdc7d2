#!/bin/bash
# shellcheck disable=SC2034 # random-limits.sh reads these
test_description='sticket why agrees with slurmctld on random limits, as jobs may overrun their allocations'
SAFE=0
# shellcheck source=testsuite/plugin/random-limits.sh
. "$(dirname "$0")/random-limits.sh"
