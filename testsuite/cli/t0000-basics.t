#!/bin/bash
test_description='sticket itself: help, version and bad usage'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

test_expect_success '--version gives the version of configure.ac' '
	version=$(sed -n "s/^AC_INIT.*\[\([0-9.]*\)\].*/\1/p" "$TOP_SRCDIR/configure.ac") &&
	test "$(sticket --version)" = "sticket $version"
'

test_expect_success '--help lists the settings' '
	sticket --help >out &&
	grep StarveAfter out && grep PriorityWeightFairshare out
'

test_expect_success '--help groups the commands by who needs them' '
	sticket --help | awk "/^For /{ who = \$2 } !NF { who = 0 } who && /^ /{ print who \$1 }" >out &&
	grep -x users:explain out && grep -x administrators:check out &&
	grep -x studies:simulate out &&
	sticket --complete "" >expected && cut -d: -f2 out | test_cmp expected -
'

test_expect_success 'no command is bad usage, on standard error' '
	test_expect_code 2 sticket >out 2>err &&
	test_must_be_empty out && grep "^Usage:" err
'

test_expect_success 'a message passes no terminal escape' '
	test_expect_code 2 sticket "$(printf "x\033[2Jy")" 2>err &&
	grep -F "unknown command '\''x\\x1b[2Jy'\''" err
'

test_expect_success 'output that cannot be written is an error' '
	test_expect_code 2 sticket --help >/dev/full 2>err &&
	grep "cannot write" err
'

test_done
