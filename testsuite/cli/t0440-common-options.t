#!/bin/bash
test_description='what all commands have in common'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

ESCAPE=$'\033'
export COMMANDS
COMMANDS=$(sticket --complete '' | grep .) || exit 1

# on_terminal [VARIABLE=VALUE...] COMMAND...: its output goes to "out".
on_terminal() {
	SHELL=/bin/bash script -qc "$(printf '%q ' env -u NO_COLOR TERM=xterm "$@")" \
		/dev/null </dev/null >out
}

test_expect_success 'every command has examples, whose options it takes' '
	for command in $COMMANDS; do
		sticket "$command" --help | sed "1,/^Examples:/d" |
		grep -o "sticket $command[^|>#]*" >examples &&
		sed "s/^sticket//; s/\$/ --version/" examples | xargs -L 1 sticket >out &&
		test "$(grep -c "^sticket [0-9]" out)" = "$(wc -l <examples)" || return 1
	done
'

test_expect_success 'every command and option is in its man page, or in one that this names' '
	cd "$TOP_BUILDDIR/doc/man" && test_when_finished "cd \"$OLDPWD\"" &&
	for command in $COMMANDS; do
		grep -F "fB$command\\" sticket.1 &&
		pages=$(tr -d "\\\\" <"sticket-$command.1" | grep -oP "^sticket-[a-z]+|sticket-[a-z]+(?=fP\\(1)" | sed "s/\$/.1/") &&
		cat sticket.1 $pages | tr -d "\\\\" >"$OLDPWD/man" || return 1
		for option in $(sticket --complete "$command" -); do
			grep -q -E -e "$option([^a-z-]|f[BIPR]|\$)" "$OLDPWD/man" || { echo "$option"; return 1; }
		done
	done
'

test_expect_success 'every command suggests a command, an option and a setting' '
	for command in $COMMANDS; do
		test_expect_code 2 sticket "${command}x" 2>err && grep "mean .$command" err &&
		test_expect_code 2 sticket "$command" --jsno 2>err && grep "mean .*json" err || return 1
	done &&
	test_expect_code 2 sticket check "$DATA/sound" --set Algorithm=strcit 2>err &&
	grep "mean .strict" err
'

test_expect_success 'a mistyped user gets a suggestion' '
	for command in explain forecast "report -o page.html"; do
		test_expect_code 2 sticket $command "$TICKET/paste.txt" --user cedra 2>err &&
		grep "mean .*cedar" err || return 1
	done
'

test_expect_success 'colour only on a terminal that wants it' '
	for command in check "whatif --set Algorithm=strict" replay; do
		set -- sticket $command "$TICKET/paste.txt" &&
		on_terminal "$@" && grep -q "$ESCAPE" out &&
		on_terminal NO_COLOR= "$@" && grep -q "$ESCAPE" out &&
		on_terminal NO_COLOR=1 "$@" && grep -q cedar out && ! grep "$ESCAPE" out &&
		on_terminal TERM=dumb "$@" && ! grep "$ESCAPE" out &&
		on_terminal "$@" -P && ! grep "$ESCAPE" out &&
		on_terminal "$@" --json && ! grep "$ESCAPE" out &&
		! TERM=xterm "$@" | grep "$ESCAPE" || return 1
	done
'

test_expect_success 'a long table is cut with a count, but not by --all or -P' '
	{
		echo "Account|User|RawShares|RawUsage" && echo "root|||5050" &&
		seq 100 | sed "s/.*/ root|user&|1|&/"
	} >long &&
	for command in replay "whatif --set Algorithm=classic"; do
		sticket $command long >out && grep -E "and 4[01] more; --all" out &&
		sticket $command long --all >out && ! grep "more; --all" out &&
		test "$(grep -o "user[0-9]\+" out | sort -u | wc -l)" = 100 || return 1
	done &&
	test "$(sticket whatif long --set Algorithm=classic -P | grep -c "user[0-9]")" = 100
'

test_expect_success '-P has no cell that a spreadsheet would run' '
	sed "s/chem/@SUM/; s/bio/=1+1/; s/astro/-2+3/" "$DATA"/snapshots/21-*/sshare-alP.txt >tree &&
	for command in replay "whatif --set Algorithm=classic" "explain --user di"; do
		sticket $command tree -P >out && grep -F "'\''=1+1" out &&
		! grep -E "(^|\|) *([=@+]|-2\+)" out || return 1
	done
'

test_expect_success '-o never replaces an input' '
	cp "$DATA/sound/sshare.txt" input &&
	for command in report slack "place --cpus 1 --gpus 1" "simulate --trace" "boundary --trace"; do
		test_expect_code 2 sticket $command input -o ./input 2>err &&
		grep "is an input" err && test_cmp "$DATA/sound/sshare.txt" input || return 1
	done
'

# spares FILE ARG...: with -o FILE, the command refuses and leaves it as it was.
spares() {
	local file=$1
	shift
	cp "$file" before &&
		test_expect_code 2 sticket "$@" -o "$file" 2>err &&
		says "is an input" err && test_cmp before "$file"
}

test_expect_success '... nor any other file that was read' '
	cp -R "$DATA/sound" site && chmod -R u+w site &&
	spares site/qos.txt report site &&
	spares site/ticket.conf report site/slurm.conf &&
	grep ^NodeName site/slurm.conf >site/nodes.inc &&
	sed -i "/^NodeName/d; 2a Include nodes.inc" site/slurm.conf &&
	spares site/nodes.inc report site/slurm.conf &&
	spares input report - <input &&
	ln input hard && spares hard report input &&
	ln -s input soft && spares soft report input &&
	echo Scenario=1 >plan && spares plan report input --scenario plan &&
	echo JobSize=gpu >policy && spares policy report input --policy policy &&
	spares policy simulate site --generate 20 --seeds 1 --vs policy &&
	echo old >page.html && sticket report site -o page.html && grep -q "<html" page.html
'

test_expect_success '... in any command that writes a file' '
	cp "$DATA/snapshots/01-ft-flat-realjobs/sacct.txt" log &&
	spares log history input --trace log && spares input history input --trace log &&
	spares site/qos.txt metrics site && spares policy metrics site --policy policy &&
	spares log tune input --trace log && spares policy tune input --trace log --policy policy &&
	writers=0 && for command in $(sticket --complete ""); do
		sticket $command --help | grep -q -e "--output FILE" || continue
		writers=$((writers + 1)) && cp site/qos.txt before &&
			test_expect_code 2 sticket $command site -o site/qos.txt 2>err &&
			test_cmp before site/qos.txt || return
	done && test $writers -ge 8
'

test_done
