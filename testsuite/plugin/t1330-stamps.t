#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='damaged state files and wrong clocks neither wipe nor double usage'
# shellcheck source=testsuite/plugin/faults.sh
. "$(dirname "$0")/faults.sh"

OWN=$STATE/priority_ticket_state SHARED=$STATE/priority_last_decay_ran
DAYS_70=$((70 * 86400))

# stamp TIME: as both times of the shared file.
stamp() { printf %b "$(printf %016x "$1" "$1" | sed 's/../\\x&/g')" >"$SHARED"; }

# overwrite OFFSET: one byte of our file.
overwrite() { printf '\x7f' | dd of="$OWN" bs=1 seek="$1" conv=notrunc status=none; }

# logs PATTERN COMMAND...: it causes one such line.
logs() {
	local before
	before=$(log_count "$1") && "${@:2}" && is "$(log_count "$1")" $((before + 1))
}

without_own() { rm "$OWN" && eval "$1"; }

test_expect_success 'each state file of ours begins with its format' '
	faults_up && let_pass 600 && books_are_right &&
	is "$(head -c 8 "$OWN")" TICKETST &&
	is $(od -An -j8 -N8 --endian=big -td8 "$OWN") 1 &&
	is "$(head -n 1 "$STATE/priority_ticket_policy")" "# priority/ticket policy, format 1"
'

while IFS='|' read -r -u 3 name damage; do
	test_expect_success "the only stamp is $name" '
		let_pass 60 &&
		logs "absurd time" down_while stop without_own "$damage && advance 10" &&
		books_are_right
	'
done 3<<'END'
empty|truncate -s 0 "$SHARED"
cut short|truncate -s 5 "$SHARED"
ancient|stamp 1
negative|stamp -5
far ahead|stamp $(($(now) + DAYS_70))
END

test_expect_success 'after a crash, our file stands in for an ancient stamp' '
	let_pass 60 && down_while kill stamp 1 && books_are_right
'

while IFS='|' read -r -u 3 name damage; do
	test_expect_success "after a crash, our file is $name" '
		down_while stop true && let_pass 60 &&
		logs "priority_ticket_state.*ignoring" down_while kill eval "$damage" &&
		books_are_right
	'
done 3<<'END'
cut short|truncate -s -8 "$OWN"
changed in one byte|overwrite 160
of a later format|overwrite 15
END

test_expect_success 'a file that cannot be written is logged, and passes go on' '
	mkdir "$OWN.new" &&
	logs "cannot save" let_pass 60 &&
	rmdir "$OWN.new" &&
	books_are_right
'

for jump in -100 $DAYS_70 -$DAYS_70; do
	test_expect_success "the clock is out by $jump s, then right" '
		jump_clock $jump && let_pass 60 && books_are_right &&
		jump_clock $((-jump)) && let_pass 60 && books_are_right
	'
done

test_expect_success 'it goes ahead during a crash, and back during a restart' '
	down_while kill set_clock $((wall_ahead + DAYS_70 + 10)) $((steady_ahead + 10)) &&
	let_pass 60 && books_are_right &&
	down_while stop set_clock $((wall_ahead - DAYS_70)) $steady_ahead &&
	let_pass 60 && books_are_right
'

test_expect_success 'it is 70 days behind after a reboot, then right' '
	down_while kill reboot_with -$DAYS_70 &&
	let_pass 60 && books_are_right &&
	jump_clock $DAYS_70 && let_pass 60 && books_are_right
'

test_expect_success 'a day later that has still reset nothing' '
	let_pass 90000 && let_pass 60 &&
	is_near "$(booked idle/bob UsageRaw)" 999250 50
'

test_expect_success 'a clock that stays ahead for a day is believed' '
	jump_clock $DAYS_70 && let_pass 90000 &&
	is "$(booked idle/bob UsageRaw)" 0
'

test_done
