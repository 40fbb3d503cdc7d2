#!/bin/bash
test_description='names are shown whole, and apart, in every format and locale'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# tree NAME...: a listing with these users.
tree() {
	printf 'Account|User|RawShares|RawUsage\nroot|||%s\n' "$#"
	printf ' root|%s|1|1\n' "$@"
}

test_expect_success 'bytes that are not UTF-8 are escaped, and merge no names' '
	tree "$(printf "\212imon")" "$(printf "\216imon")" "\\x8aimon" >odd &&
	printf "%s\n" "\\x8aimon" "\\x8eimon" "\\x5cx8aimon" >expected &&
	sticket replay odd --json | jq -r ".associations[].user // empty" >out &&
	test_cmp expected out &&
	for command in replay "whatif -P" "report -o -"; do
		sticket $command odd | grep -oFf expected | sort -u >out &&
		sort expected | test_cmp - out || return 1
	done
'

test_expect_success 'UTF-8 is kept and aligned whatever the locale' '
	tree jörg 山田 anna >wide &&
	for locale in C POSIX C.UTF-8 xx_XX.ISO-8859-1; do
		env LC_ALL=$locale sticket replay wide >out &&
		grep -E "(jörg|山田|anna) +1 " out >rows && test "$(wc -l <rows)" = 3 &&
		sed "s/jörg\|山田\|anna/X/" rows | cut -dX -f2 | sort -u >rest &&
		test "$(wc -l <rest)" = 1 || return 1
	done
'

test_expect_success 'options may be bundled, but not abbreviated' '
	sticket replay -PV | grep "^sticket [0-9]" &&
	test_expect_code 2 sticket replay --js 2>err && grep "unknown option .--js" err &&
	test_expect_code 2 sticket replay -Pz 2>err && grep "unknown option .-Pz" err &&
	test_expect_code 2 sticket replay --json=1 2>err && grep "takes no value" err &&
	test_expect_code 2 sticket replay --set 2>err && grep "needs KEY=VALUE" err &&
	cp "$DATA/sound/sshare.txt" ./--json &&
	POSIXLY_CORRECT=1 sticket replay ./--json -P >expected &&
	sticket replay -P -- --json >out && test_cmp expected out
'

test_done
