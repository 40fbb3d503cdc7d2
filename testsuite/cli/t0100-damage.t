#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='tables as people save them give the result of the clean ones'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

deep=$DATA/snapshots/03-ft-deep

result() {
	sticket replay --json "$@" | jq -c '[.algorithm, .verdict,
		(.associations[] | [.account, .user, .parent, .raw_shares, .raw_usage, .recorded_fairshare]),
		(.jobs[] | [.id, .recorded_priority, .priority])]'
}

# same_after FILTER [SSHARE [SPRIO]]: each table goes through the filter.
same_after() {
	eval "$1" <"$deep/${2:-sshare-al.txt}" >tree &&
		eval "$1" <"$deep/${3:-sprio-l.txt}" >queue &&
		result tree queue >actual &&
		test_cmp expected actual
}

test_expect_success 'the clean tables match' '
	result "$deep/sshare-al.txt" "$deep/sprio-l.txt" >expected &&
	json_is expected ".[:2] == [\"fair_tree\", \"match\"] and length == 2 + 29 + 16"
'

while IFS=: read -r name filter; do
	test_expect_success "$name" 'same_after "$filter"'
done <<'END'
prompts and prose:sed -e '1i Hi, here are 2 tables\n[me@login ~]$ sshare -a -l' -e '$a [me@login ~]$\nThanks'
quoted twice:sed 's/^/> > /'
commented out:sed 's/^/# /'
numbered by cat:cat -n
numbered by grep:grep -n ''
in a log:sed 's/^/2025-08-29 12.06 [INFO] /'
as HTML on one line:sed 's/ /\&nbsp;/g; s/$/<br>/; 1s/^/<code>/' | tr -d '\n'
in a Markdown fence:sed -e '1i ```' -e '$a ```'
with thousands commas:sed -E 's/ ([0-9]+)([0-9]{3}) / \1,\2 /g; s/ ([0-9]+)([0-9]{3}),/ \1,\2,/g'
blanks collapsed:tr -s ' '
on one line:tr -s ' \n' ' '
on one line, then wrapped:tr -s ' \n' ' ' | fold -s -w 72
a tab for each gap:sed 's/  */\t/g'
no-break spaces:sed 's/ /\xc2\xa0/g'
doubled line ends:sed G
CRLF and a byte order mark:sed 's/$/\r/; 1s/^/\xef\xbb\xbf/'
CR alone:tr '\n' '\r'
UTF-16:iconv -t UTF-16
UTF-32:iconv -t UTF-32
gzip:gzip
END

while IFS=: read -r name filter; do
	test_expect_success "-P, $name" 'same_after "$filter" sshare-alP.txt sprio-o.txt'
done <<'END'
as -p:sed 's/$/|/'
with padded headings:sed '1s/|/ | /g; 1s/^/ /'
on one line:tr '\n' ' '
as a Markdown table:sed 's/|/ | /g; s/^/| /; s/$/ |/; 1a |---|---|'
as an HTML table:sed 's,|,</td><td>,g; s,^,<tr><td>,; s,$,</td></tr>,'
as CSV:sed 's/[^|]*/"&"/g; s/|/,/g'
with semicolons and decimal commas:tr '|.' ';,'
with tabs, trimmed cells and no trailing zeros:sed -E 's/^ +//; s/(\.[0-9]*[1-9])0+\|/\1|/g; s/\.0+\|/|/g' | tr '|' '\t'
END

# users FILE: the bytes of the users' names in a capture of it.
users() {
	rm -rf saved && sticket capture "$1" -o saved >/dev/null &&
		LC_ALL=C awk -F '|' 'NR > 1 && $2 != "" { print $2 }' saved/sshare.txt | tr -d '"'
}

test_expect_success 'names in Windows-1252 keep their bytes, in HTML too' '
	printf "Account|User|RawShares|RawUsage\nlab||1|9\n lab|\212imon|1|5\n lab|\216imon|1|4\n" >tree &&
	printf "\212imon\n\216imon\n" >names &&
	users tree | test_cmp names - &&
	LC_ALL=C sed "s/$/<br>/" tree >page && users page | test_cmp names -
'

cat >spelt <<'END'
"Account|User|RawShares|RawUsage\nlab||1|9\n lab|j\u00f6rg|1|5\n"
<p> lab|s&#246;ren|1|2</p><p> lab|ren&eacute;|1|2</p>
END

test_expect_success 'escapes of JSON and entities of HTML are decoded' '
	printf "j\303\266rg\ns\303\266ren\nren\303\251\n" >names &&
	users spelt | test_cmp names -
'

test_expect_success 'UTF-16 needs its byte order mark, and all its bytes' '
	iconv -t UTF-16LE "$deep/sshare-al.txt" >bare &&
	test_expect_code 2 sticket replay bare 2>err && grep "UTF-16 without a byte order mark" err &&
	iconv -t UTF-16 "$deep/sshare-al.txt" | head -c -1 >odd &&
	test_expect_code 2 sticket replay odd 2>err && grep "odd: it begins as UTF-16" err
'

test_expect_success 'both tables in one text, on standard input' '
	cat "$deep/sprio-l.txt" "$deep/sshare-al.txt" | result - >actual &&
	test_cmp expected actual
'

test_expect_success 'a row of totals is passed over' '
	sed "\$a Total||100|1|99||||||" "$deep/sshare-alP.txt" >tree &&
	result tree "$deep/sprio-l.txt" >actual &&
	test_cmp expected actual
'

test_expect_success 'names edited by hand' '
	sed "s/ ada / adalovelace1815 /" "$deep/sshare-al.txt" >tree &&
	sed "s/ ada / adalovelace1815 /" "$deep/sprio-l.txt" >queue &&
	result tree queue | sed s/adalovelace1815/ada/g >actual &&
	test_cmp expected actual
'

# refused FILE PATTERN
refused() {
	test_expect_code 2 sticket replay "$1" >out 2>err && test_must_be_empty out &&
		grep -- "$2" err
}

test_expect_success 'with no blanks at all it is refused' '
	tr -d " " <"$deep/sshare-a.txt" >tree &&
	refused tree "tree:1: .*lost its blanks.*sshare -a -l -m -P"
'

test_expect_success 'a bad figure is named' '
	sed s/4788000/47880o0/ "$deep/sshare-a.txt" >tree &&
	sed s/4788000/47880o0/ "$deep/sshare-alP.txt" >parsable &&
	refused tree "tree:6: RawUsage: .47880o0. is not a number" &&
	refused parsable "parsable:5: RawUsage: .47880o0. is not a number"
'

test_expect_success 'a bad figure in the middle of one long line' '
	tr -s " \n" " " <tree >line && refused line "line:1: "
'

test_expect_success 'a file that breaks off inside a row' '
	head -c -30 "$deep/sprio-o.txt" >queue && refused queue "queue:17: this row has"
'

test_expect_success 'a nested tree that was sorted is refused' '
	{ head -n 1 "$deep/sshare-alP.txt" && sed 1d "$deep/sshare-alP.txt" | sort -t"|" -k5n; } >tree &&
	refused tree "not in the order of the tree"
'

test_expect_success 'an idle account in a nested tree without indentation' '
	cat >tree <<-END &&
	Account,User,RawShares,RawUsage
	root,,,10
	science,,1,10
	physics,,1,10
	physics,ann,1,10
	idle,,1,0
	END
	refused tree "tree:6: .*no telling which account holds idle"
'

test_done
