#!/bin/bash

test_description='the benchmarks of the simulator run, at a small size'

# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

BENCH=$TOP_SRCDIR/testsuite/bench

awk 'BEGIN {
	print "; MaxProcs: 8"
	for (i = 1; i <= 60; i++)
		print i, i * 300, -1, 400 + i * 7, 1 + i % 8, -1, -1, -1, 900, -1, 1,
			i, i % 20 ? i % 2 : 2, -1, -1, -1, -1, -1
}' >log.swf

test_expect_success 'simulate times both orders under both kinds of backfill' '
	"$BENCH/simulate" log.swf 1 >out &&
	test "$(grep -cE "^(easy|conservative) +(fifo|priority) +60 " out)" = 4
'

test_expect_success 'tune gives a row for each goal, and for each other log' '
	GOALS="mean wide" OTHERS=log.swf "$BENCH/tune" log.swf --seeds 2 >out &&
	test "$(grep -cE "^\| log.swf \| (mean|wide| \| the same) " out)" = 4
'

test_expect_success 'speed compares two builds' '
	PHILLY_CLUSTER=cpus=8 SIZES="20 200" "$BENCH/simulate-speed" "$(command -v sticket)" log.swf log.swf 1 >out &&
	test "$(grep -cE "^\| .* \| [0-9.]+ \| [0-9.]+ \| [0-9.]+ \|$" out)" = 4 &&
	grep "results under EASY are the same" out
'

test_expect_success 'algorithms makes its tables' '
	AGES=10000 "$BENCH/algorithms" trace --trace log.swf --seeds 2 >out &&
	test "$(grep -c "^| 0.1 | [0-9.]* ± " out)" = 6 &&
	AGES=0 "$BENCH/algorithms" saturation 2 2 >out &&
	test "$(grep -c "^| 0 | [0-9.]* ± " out)" = 2
'

# So few jobs cannot meet every expectation.
test_expect_success 'boundary judges every expectation' '
	test_expect_code 1 "$BENCH/boundary" 200 1 >out &&
	test "$(grep -cE "^  (holds|FAILS) " out)" = 28
'

test_done
