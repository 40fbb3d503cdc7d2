#!/bin/bash
test_description='bash completion'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../../contrib/completion/sticket
. "$TOP_SRCDIR/contrib/completion/sticket"

export COMMANDS
COMMANDS=$(sticket --complete '' | grep .) || exit 1

# Stands in for the builtin, which works only while readline is completing.
compopt() {
	options+="$* "
}

# completes LINE EXPECTED: what Tab at the end of the line offers.
completes() {
	local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' =:'
	options=
	_sticket sticket
	echo "${COMPREPLY[*]}"
	test "${COMPREPLY[*]}" = "$2"
}

test_expect_success 'commands and options' '
	completes "sticket che" check &&
	completes "sticket --v" --version &&
	completes "sticket check dir --ig" --ignore &&
	completes "sticket check --json --p" "--policy --parsable2"
'

test_expect_success 'every option of every command, as --help lists it' '
	for command in $COMMANDS; do
		sticket "$command" --help | sed -n "s/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p" >expected &&
		sticket --complete "$command" - >offered &&
		test_cmp expected offered || return 1
	done
'

test_expect_success 'settings, in any case, and their values' '
	completes "sticket check --set starve" "StarveAfter= StarveWidth=" &&
	[[ $options = *nospace* ]] &&
	completes "sticket check --set Algorithm=f" fair_tree &&
	[[ $options != *nospace* ]] &&
	completes "sticket check --set=JobS" JobSize= &&
	completes "sticket check --set=jobsize=d" dominant &&
	completes "sticket check --set PriorityFlags=MAX_TRES,INC" MAX_TRES,INCR_ONLY
'

test_expect_success 'the ids of checks' '
	completes "sticket check --ignore overflow,gpus-" "overflow,gpus-unbilled overflow,gpus-unsized"
'

test_expect_success 'files are left to bash, and only files' '
	completes "sticket check " "" && test -z "$options" &&
	completes "sticket check --policy " "" && test -z "$options" &&
	completes "sticket check --set Formula=" "" && [[ $options = *"+o default"* ]] &&
	completes "sticket nonsense --x" ""
'

test_done
