# shellcheck shell=bash
# Sourced by every sharness script, after test_description. To run one by hand:
#   testsuite/cli/t0000-basics.t --verbose

: "${TOP_SRCDIR:=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}"
: "${TOP_BUILDDIR:=$TOP_SRCDIR/build}"
export TOP_SRCDIR TOP_BUILDDIR
export STICKET=$TOP_BUILDDIR/sticket
export DATA=$TOP_SRCDIR/testsuite/data
export TICKET=$TOP_SRCDIR/contrib/examples/ticket
export PATH=$TOP_BUILDDIR:$PATH

# No test may find the machine's own cluster.
export SLURM_CONF=/dev/null

# A sanitizer's report must not pass for one of sticket's own exit statuses.
export ASAN_OPTIONS=exitcode=99${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:exitcode=99

# json_is FILE FILTER: the jq filter is true of the file. In the filter,
# "VALUE | near(EXPECTED; TOLERANCE)" compares numbers.
json_is() {
	local near='def near($x; $d): type == "number" and (. - $x | fabs) <= $d;'
	test "$(jq "$near $2" "$1")" = true || {
		echo "not true of $1: $2" >&2
		return 1
	}
}

# says TEXT FILE: the file holds the text, however its lines are wrapped.
says() {
	tr -s '\n ' ' ' <"$2" | grep -qF -- "$1" || {
		echo "$2 does not say: $1" >&2
		cat "$2" >&2
		return 1
	}
}

# Scratch folders go into the build tree: the source may be read-only.
SHARNESS_TEST_SRCDIR=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$TOP_BUILDDIR/testsuite"
cd "$TOP_BUILDDIR/testsuite" || exit 1
# shellcheck source=/dev/null
. "${SHARNESS:-/usr/share/sharness/sharness.sh}"

# Without --verbose sharness drops what tests print. Keep it, and show the end of
# it, as TAP comments, after a test that fails.
if test -z "${verbose-}"; then
	TEST_OUTPUT=$PWD.output
	exec 3>>"$TEST_OUTPUT" 4>&3
	eval "sharness_$(declare -f test_expect_success)"
	test_expect_success() {
		# shellcheck disable=SC2154 # sharness counts them
		local failures_so_far=$test_failure
		: >"$TEST_OUTPUT"
		sharness_test_expect_success "$@"
		test "$test_failure" = "$failures_so_far" ||
			tail -n 40 "$TEST_OUTPUT" | cut -c 1-400 | sed 's/^/# | /'
	}
fi

# understood FILE...: all that sticket has read, as it writes it again.
understood() {
	rm -rf saved && sticket capture "$@" -o saved >out && cat saved/* | grep -v PlainSprio
}

# As a mail client wraps: at blanks only, which it drops.
mail_wrap() {
	awk '{ while (length($0) > 72) {
			for (at = 73; at > 1 && substr($0, at, 1) != " "; at--);
			if (at == 1 || substr($0, 1, at) !~ /[^ ]/) { if (!match(substr($0, 73), / /)) break; at = 72 + RSTART }
			line = substr($0, 1, at); sub(/ +$/, "", line); print line
			$0 = substr($0, at); sub(/^ +/, "") } print }'
}
