#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='the commands of the README and the walk-through print what they show'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

sed -n '/^A first use/,/^Figures/p' "$TOP_SRCDIR/README" >first-use

# stepN.command, the folder to run it in as stepN.dir, and in stepN.quotes a line
# for each stretch of its output.
awk '
	function finish() {
		if (quote != "")
			print substr(quote, 2) >("step" step ".quotes")
		quote = ""
	}
	/^    \$ / {
		finish()
		print substr($0, 7) >("step" ++step ".command")
		print (FILENAME == "first-use" ? ".." : ".") >("step" step ".dir")
		quoting = 1
		next
	}
	quoting && /^    / && $1 != "..." { $1 = $1; quote = quote " " $0; next }
	/^[^ ]/ { quoting = 0 }
	{ finish() }
	END { finish() }' "$TOP_SRCDIR/doc/walkthrough.md" first-use

shows_quotes() {
	local quote
	test -s "$1" || return
	while read -r quote; do
		says "$quote" out || return
	done <"$1"
}

for step in step*.command; do
	test_expect_success "$(cat "$step")" '
		command=$(cat $step) &&
		status=0 && { [[ $command != "sticket check"* ]] || status=1; } &&
		(cd "$TICKET/$(cat ${step%.command}.dir)" && test_expect_code $status $command) >out &&
		shows_quotes ${step%.command}.quotes
	'
done

test_done
