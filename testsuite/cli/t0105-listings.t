#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='every kind of listing, in each form that people save it in'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

case=$DATA/snapshots/21-all-factors

# in_columns FILE: a table with | as sacctmgr and sacct print it without.
in_columns() {
	awk -F'|' 'NR == FNR { for (i = 1; i <= NF; i++) if (length($i) >= w[i]) w[i] = length($i) + 1; next }
		{ for (i = 1; i <= NF; i++) printf "%*s ", w[i], $i; print "" }
		FNR == 1 { for (i = 1; i <= NF; i++) { s = sprintf("%*s", w[i], ""); gsub(/ /, "-", s); printf "%s ", s }; print "" }' "$1" "$1"
}

# on_many_lines FILE: records as scontrol prints them without -o.
on_many_lines() {
	sed -E 's/ (UserId|Priority|JobState|SubmitTime|NumNodes|TRES|TRESBillingWeights|AllowGroups|Nodes|State|CPUAlloc|Gres|RealMemory)=/\n   \1=/g; G' "$1"
}

cp "$case"/*.txt . && chmod u+w ./*.txt
on_many_lines jobs.txt >jobs-long.txt
on_many_lines partitions.txt >partitions-long.txt
on_many_lines nodes.txt >nodes-long.txt
in_columns qos.txt >qos-fixed.txt
in_columns assoc.txt >assoc-fixed.txt
cp "$DATA/snapshots/26-ft-decay-running/sacct.txt" . && in_columns sacct.txt >sacct-fixed.txt
cp "$DATA/snapshots/31-v2411-all-factors/sshare.json" sshare-json.txt
grep ^Priority config.txt | grep -v SiteFactor >priority.txt
cat {dump,sprio-w,squeue,partitions-long,qos,sprio-o,jobs,nodes,sshare-al,config}.txt >all.txt
for file in *.txt; do understood "$file" >"${file%.txt}.expected"; done

# same_after FILTER LISTING...
same_after() {
	local name
	for name in "${@:2}"; do
		eval "$1" <"$name.txt" >damaged && understood damaged >actual &&
			test -s "$name.expected" && test_cmp "$name.expected" actual || return
	done
}

records='jobs partitions nodes jobs-long partitions-long nodes-long'
while IFS=: read -r name listings filter; do
	test_expect_success "$name" 'same_after "$filter" $listings'
done <<END
wrapped by a mail client:all assoc $records:mail_wrap
wrapped, then quoted:all partitions:mail_wrap | sed 's/^/> /'
quoted, then wrapped:assoc qos dump:sed 's/^/> /' | mail_wrap
broken by a terminal:all assoc sacct sprio qos-fixed assoc-fixed sacct-fixed $records:fold -w 80
by a wider one that drops blanks:all sacct sshare-almP assoc-fixed:fold -w 120 | sed 's/ *\$//'
broken, then quoted:jobs dump sshare-al:fold -w 90 | sed 's/^/> /'
broken at blanks where it can be:all sshare-almP:fold -s -w 76
on one line:dump config priority assoc jobs:tr '\n' ' '
on one line, then wrapped:dump config partitions:tr -s ' \n' ' ' | fold -s -w 72
blanks collapsed:all sacct-fixed qos-fixed:tr -s ' '
in a log:all sshare-json:sed 's/^/2025-08-29 12.06.01 [INFO] /'
in syslog:all:sed 's/^/Aug 29 12:06:01 ctl dump.sh[412]: /'
from pdsh:all:sed 's/^/ctl01: /'
commented out:dump config jobs-long:sed 's/^/# /'
numbered as by bat:sshare-al jobs-long:nl -ba -s ' | '
each line one cell of a spreadsheet:all sshare-json:sed 's/"/""/g; s/.*/"&"/'
a list of strings in JSON:all:jq -Rn '{ stdout_lines: [inputs] }'
one string in JSON:all:jq -Rs '{ stdout: . }'
with a remark:sshare-al sprio-l sprio-o jobs-long priority:sed '4s/\$/  <-- my 2 cents/'
with a name in bold:sshare-al sprio-l:sed 's/ ada / **ada** /'
line ends in the name of a job:jobs jobs-long:sed '1s/JobName=job/JobName=one\\ntwo words\\nthree/'
with a word after it:partitions-long dump priority sshare-almP:sed '\$a Thanks'
END

test_expect_success 'rows whose TRES wrap, under a header that does not' '
	printf "%s\n" "          JOBID PARTITION   PRIORITY       SITE        AGE  FAIRSHARE TRES" \
		"              1 gpu             1393          0         33        100 cpu=10,mem=1250" \
		"              2 gpu              133          0         33        100" >left.txt &&
	understood left.txt >left.expected && grep "|cpu=10,mem=1250|" left.expected &&
	same_after "fold -s -w 76" left && same_after "fold -w 83" left
'

test_expect_success 'a slurm.conf whose lines were wrapped' '
	grep -v "^#" "$DATA/inputs/slurm.conf" >conf.txt && understood conf.txt >conf.expected &&
	same_after "sed -E \"s/ (PriorityJobFactor|RealMemory)=/\n\1=/\"" conf &&
	same_after "sed G" conf && same_after "sed s/^/slurm.conf:/" conf
'

test_expect_success 'a partition of slurm.conf may begin as scontrol does' '
	printf "%s\n" PartitionName=DEFAULT\ PriorityJobFactor=7 \
		"PartitionName=p AllowGroups=ALL AllowAccounts=ALL" SchedulerType=sched/builtin >conf &&
	understood conf >actual && grep "^PartitionName=p .*PriorityJobFactor=7 " actual &&
	grep "^SchedulerType=.sched/builtin." actual
'

test_expect_success 'the log of a controller is passed over' '
	mkdir logs && cp sshare-al.txt logs && cat >logs/slurmctld.log <<-END &&
	[2025-08-29T12:06:01.120] priority/ticket: Algorithm=classic
	[2025-08-29T12:06:01.125] PriorityWeightAge=5
	[2025-08-29T12:06:02.000] JobId=7 has a bad account
	Aug 29 12:06:03 ctl slurmctld[412]: NodeName=c1 CPUs=4
	END
	understood logs >actual && test_cmp sshare-al.expected actual
'

test_expect_success 'a dash stands for no user' '
	same_after "sed s/\^\ astro\|\|/\ astro\|-\|/" sshare-almP && grep -q "astro|-|" damaged
'

test_expect_success 'what is left out is named' '
	{ sed -n 5p sshare-a.txt && sed 5d sshare-a.txt; } >sorted &&
	understood sorted >actual && says "sorted:1 looks like a row" out && says "above the header" out &&
	printf "%s\n" "We have" PriorityWeightAge=5 "PriorityWeightQOS=7 since May" >mail &&
	understood mail >actual && says "mail:3 begins like a line of slurm.conf" out
'

# refused FILTER LISTING PATTERN
refused() {
	eval "$1" <"$2.txt" >damaged && test_expect_code 2 sticket replay damaged 2>err && grep -- "$3" err
}

test_expect_success 'what is in doubt is refused, with the cause' '
	refused "tr -d \" \"" partitions "damaged:1: .*lost its blanks" &&
	refused "tr \"\n\" \" \"" all "several kinds have run together" &&
	refused "sed \"3s/  *\\\$/ cpu=4/\" | tr \"\n\" \" \"" qos-fixed "no telling which are blank.*sacctmgr -P show qos" &&
	refused "tr \"\n\" \" \"" conf "no telling where its comments end" &&
	refused "sed \"\\\$s/airshare=.*//\"" dump "breaks off at .F."
'

test_expect_success 'a wide table that mail has wrapped is refused, with the cause' '
	refused mail_wrap assoc-fixed "no telling which are blank.*sacctmgr -P show assoc" &&
	refused "fold -s -w 60" sacct-fixed "no telling which .*blank.*sacct -P"
'

test_expect_success 'no listing is lost for sharing its line with another' '
	for pair in jobs,partitions sshare-al,jobs squeue,sprio-o sshare-al,sprio-o nodes,sprio-l \
		dump,sshare-al sprio-l,config qos,assoc; do
		cat "${pair%,*}.txt" "${pair#*,}.txt" >pair.txt &&
		refused "tr \"\n\" \" \"" pair "damaged:1: .*run together.*sticket capture" || return
	done
'

test_expect_success 'a long paragraph may name settings and headings' '
	{ printf "Is JOBID PARTITION right, given PriorityWeightAge here? %.0s" {1..9} && echo && cat sshare-al.txt; } >mail &&
	understood mail >actual && test_cmp sshare-al.expected actual
'

test_expect_success 'the fault of a spreadsheet in the first cell is no comment' '
	printf "%s\n" JOBID,PRIORITY,AGE 1,5,5 "#REF!,6,6" >sheet.txt &&
	refused cat sheet "damaged:3: JOBID: .#REF!. is not a job id"
'

test_expect_success 'a long line of headings is no table, and is soon known as none' '
	yes Cluster | head -n 100000 | tr "\n" " " >words.txt && refused cat words "found no rows"
'

test_expect_success 'a log of jobs in place of a cluster is pointed to --trace' '
	test_expect_code 2 sticket simulate "$TOP_SRCDIR/testsuite/fuzz/jobs/swf" 2>err &&
	grep "a log of jobs.*--trace" err
'

test_done
