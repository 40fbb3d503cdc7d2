#!/bin/bash
test_description='names are shown whole, and apart, in every format and locale'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# tree NAME...: a listing with these users.
tree() {
	printf 'Account|User|RawShares|RawUsage\nroot|||%s\n' "$#"
	printf ' root|%s|1|1\n' "$@"
}

test_expect_success 'a name that looks like an escape differs from the byte' '
	tree "$(printf "a\033b")" "a\\x1bb" "DOM\\xavier" >odd &&
	printf "%s\n" "a\\x1bb" "a\\x5cx1bb" "DOM\\xavier" >expected &&
	sticket replay odd --json | jq -r ".associations[].user // empty" >out &&
	test_cmp expected out &&
	for command in replay "replay -P" "report -o -"; do
		sticket $command odd | grep -oFf expected | sort -u >out &&
		sort expected | test_cmp - out || return 1
	done
'

test_expect_success 'UTF-8 is kept and aligned whatever the locale' '
	tree jörg 山田 anna >wide &&
	for locale in C POSIX C.UTF-8 xx_XX.ISO-8859-1; do
		env LC_ALL=$locale sticket replay wide >out &&
		grep -E "(jörg|山田|anna) +1 " out >rows && test_line_count = 3 rows &&
		sed "s/jörg\|山田\|anna/X/" rows | cut -dX -f2 | sort -u >rest &&
		test_line_count = 1 rest || return 1
	done
'

test_expect_success 'a sentence is not cut, however long' '
	formula=$(printf "1+%.0s" $(seq 2040))7777 &&
	sticket whatif "$DATA/sound" --set "Formula=$formula" --json |
	jq -r .summary | grep "+7777.*jobs.*\.\$"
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
