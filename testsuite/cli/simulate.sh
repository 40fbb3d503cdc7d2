# shellcheck shell=bash
# What the tests of sticket simulate share.

# starts_are LIST OPTION...: the start of each run of each job, in the order of
# their ids. The whole answer is left in out.json.
starts_are() {
	sticket simulate --starts --json "${@:2}" >out.json &&
		json_is out.json "[.starts | sort_by(.id)[].start_secs] | . == [$1] or (debug | false)"
}

# refused PATTERN OPTION...
refused() {
	test_expect_code 2 sticket simulate "${@:2}" >out 2>err &&
		test_must_be_empty out && grep -e "$1" err
}
