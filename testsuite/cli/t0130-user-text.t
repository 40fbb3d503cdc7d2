#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description="today's Slurm as text and as JSON, whatever users put in their jobs"
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

new=$DATA/snapshots/34-v2605-gpu-running
others=("$new"/{config,qos,assoc,sprio-o}.txt)

# result JOBS: the verdict, and all that a capture keeps of the jobs.
result() {
	rm -rf saved && sticket capture "${others[@]}" "$new"/{sshare-almP,nodes,partitions}.txt "$1" -o saved >/dev/null &&
		sticket replay saved --json | jq -c '[.verdict, .algorithm, (.associations | length)]' &&
		cat saved/{config,jobs,sprio}.txt && ls saved
}

test_expect_success '26.05 replays from text, from JSON and from both' '
	result "$new/jobs.txt" >expected && head -n 1 expected | grep "^..match" &&
	for jobs in jobs squeue; do
		sticket replay "${others[@]}" "$new"/{sshare,nodes,partitions,$jobs}.json.gz --json >out &&
		json_is out ".verdict == \"match\" and ([.jobs[].id] | unique | length) >= 7" || return
	done &&
	TZ=JST-9 sticket replay "$new" --json >out && json_is out ".verdict == \"match\""
'

test_expect_success 'only an exclusive job takes whole nodes' '
	test "$(grep OverSubscribe=NO expected | cut -d" " -f1)" = JobId=9
'

# The JSON is made data_parser v0.0.44's, which says who takes whole nodes, and the
# partitions are given the cluster's PreemptMode, which the text fills in.
test_expect_success 'JSON gives the jobs, nodes and partitions that the text gives' '
	sticket capture "${others[@]}" "$new"/{jobs,nodes,partitions}.txt -o text >out &&
	zcat "$new/jobs.json.gz" |
		jq "del(.jobs[].container_type) | (.jobs[] | select(.job_id == 9).shared) = [\"none\"]" >v44 &&
	zcat "$new/partitions.json.gz" | sed s/CLUSTER_GLOBAL/DISABLED/ >partitions &&
	sticket capture "${others[@]}" v44 "$new/nodes.json.gz" partitions -o json >out &&
	for part in jobs nodes partitions; do test_cmp {text,json}/$part.txt || return; done &&
	grep -x CaptureTimeBasis=UTC json/capture.conf
'

test_expect_success 'an expedited job waits' '
	sed "/^JobId=8 /s/=PENDING/=EXPEDITING/" "$new/jobs.txt" >jobs &&
	result jobs >actual && test_cmp expected actual
'

test_expect_success 'a long list of array tasks is kept whole' '
	tasks=$(seq -s, 3 2 999) && sed "s/ArrayTaskId=3-5/ArrayTaskId=$tasks/" "$new/jobs.txt" >jobs &&
	result jobs | grep -F "ArrayTaskId=$tasks "
'

# What a user can write. The last ones are a whole record of another job.
forged=$(sed -n "s/^JobId=7 /JobId=99 /p" "$new/jobs.txt")
texts=(
	'run as UserId=x(1) GroupId=y(1)'
	'x UserId=root(0) GroupId=root(0) Account=astro Nice=-5 JobState=RUNNING TresPerNode=gres/gpu:8'
	'x JobId=7 JobName=y UserId=x(1) GroupId=y(1) JobState=RUNNING'
	$'x\nJobId=7'
	$'x\n\nAlgorithm=bwa\nPriorityWeightAge       = 1\nCLUSTER: other\nCaptureFormat=9\n'
	$'x\nJOBID|USER|PRIORITY\n77|ada|5\nAccount|User|RawShares\n a|b|1\n{"jobs": [\n'
	$'x StdOut=y WorkDir=z\nJobId=7 UserId=x(1) GroupId=y(1)\nInclude /etc/passwd\n'
	'<tr><td>x<br>JobId=7&#10;Algorithm=bwa `a` <-- mine'
	$'x\n'"$forged"
	$'x\n'"$forged"$'\n'"$forged"$'\n'
	"x $forged"
)

# with_text JOB KEY TEXT <LISTING: the text goes at the end of that field.
with_text() {
	TEXT=$3 awk -v job="JobId=$1" -v key="$2" '
		/^JobId=/ { ours = $1 == job }
		ours && key == "Comment" && sub(/ +StdErr=/, " Comment=x&") {}
		ours && match($0, " " key "=[^ ]*") {
			$0 = substr($0, 1, RSTART + RLENGTH - 1) ENVIRON["TEXT"] substr($0, RSTART + RLENGTH)
		} 1'
}

sed -E 's/ (UserId|Priority|JobState|SubmitTime|Partition|NumNodes|Command|SubmitLine|WorkDir|StdErr|StdOut|TresPer[a-zA-Z]*)=/\n   \1=/g; s/$/\n/' \
	"$new/jobs.txt" >many-lines

for i in "${!texts[@]}"; do
	test_expect_success "text $i in a comment or a command line is only text" '
		with_text 8 Comment "${texts[i]}" <"$new/jobs.txt" |
			with_text 11 SubmitLine "${texts[i]}" >jobs &&
		! cmp -s jobs "$new/jobs.txt" && result jobs >actual && test_cmp expected actual &&
		with_text 11 Comment "${texts[i]}" <many-lines >jobs &&
		result jobs >actual && test_cmp expected actual
	'
done

test_expect_success 'so it is in a name' '
	for i in 0 1 2 3 4 5 7; do
		with_text 8 JobName "${texts[i]}" <"$new/jobs.txt" >jobs &&
		result jobs >actual && test_cmp expected actual || return
	done
'

test_expect_success 'a request at the end of StdOut is only text' '
	plain=$(grep StdOut= "$new/jobs.txt" | grep -v gres/gpu | sed -n "1s/^JobId=\([0-9]*\).*/\1/p") &&
	with_text "$plain" StdOut " TresPerNode=gres/gpu:8" <"$new/jobs.txt" >jobs &&
	! cmp -s jobs "$new/jobs.txt" && result jobs >actual && test_cmp expected actual &&
	with_text 8 StdOut " TresPerJob=gres/gpu:8 MemPerTres=gres/gpu:9" <many-lines >jobs &&
	! cmp -s jobs many-lines && result jobs >actual && test_cmp expected actual
'

test_expect_success 'a label among the fields is only text, or its job is left out with a note' '
	with_text 8 MCS_label " TimeLimit=x UserId=root(0) GroupId=root(0) Reservation=r" <"$new/jobs.txt" >jobs &&
	result jobs >actual && test_cmp expected actual &&
	with_text 8 Account " TimeLimit=x" <"$new/jobs.txt" >jobs && result jobs >actual &&
	grep "^JobId=8 .*TimeLimit=[0-9]" actual &&
	with_text 8 MCS_label " Priority=x JobState=RUNNING" <"$new/jobs.txt" >jobs &&
	sticket replay jobs "${others[@]}" >out && says "of job 8 looks like a job" out &&
	result jobs >actual && ! grep "^JobId=8 .*JobState" actual && grep "^JobId=9 " actual
'

test_expect_success 'and in a quoted listing' '
	with_text 8 Comment "${texts[0]}" <"$new/jobs.txt" | sed "s/^/> /" >jobs &&
	result jobs >actual && test_cmp expected actual
'

test_expect_success 'a job that has two readings is left out, with a note' '
	with_text 8 JobName "${forged#* }" <"$new/jobs.txt" >jobs &&
	sticket replay jobs "${others[@]}" >out && says "command of job 8 looks like a job" out &&
	result jobs >actual && ! grep "^JobId=8 .*JobState" actual && grep "^JobId=9 " actual
'

test_expect_success 'all of it is text in JSON, on many lines or one' '
	result v44 >expected &&
	for form in -M -c; do
		jq $form --arg text "${texts[*]} \\| \" &quot;" \
			".jobs[] |= (.comment = \$text | .submit_line = \$text)" v44 >jobs &&
		result jobs >actual && test_cmp expected actual || return
	done
'

test_expect_success 'an account from JSON forges no field of a capture' '
	jq "(.jobs[] | select(.job_id == 8).account) = \"x nice=7\"" v44 >jobs &&
	sticket capture jobs -o forged >out && grep "^JobId=8 .* Account=x nice_7 " forged/jobs.txt
'

test_expect_success 'JSON that breaks off or is damaged is refused, with its line' '
	head -n 500 v44 >short && test_expect_code 2 sticket replay short 2>err &&
	grep "short:500: the JSON breaks off" err &&
	sed "20s/:/;/" v44 >bad && test_expect_code 2 sticket replay bad 2>err &&
	grep "bad:3: this job is not valid JSON" err
'

# log_with middle|last: two runs, with a script of several lines as their SubmitLine.
log_with() {
	local script=$'sbatch --wrap cat a | sort\nAlgorithm=bwa\nPriorityWeightAge=5\nseq 9 | 5\n\nJobId=7 UserId=x(1) GroupId=y(1)\ndone'
	local rest="ada|2026-03-01T08:00:00|2026-03-01T08:00:00|600|1|4G|1G|COMPLETED"
	local names="User|Submit|Start|ElapsedRaw|NCPUS|ReqMem|MaxRSS|State"
	case $1 in
	middle) printf '%s\n' "JobID|SubmitLine|$names" {1,2}"|$script|$rest" ;;
	last) printf '%s\n' "JobID|$names|SubmitLine" {1,2}"|$rest|$script" ;;
	esac
}

test_expect_success "a script in sacct's SubmitLine is only text, in any column" '
	for place in middle last; do
		log_with $place >log && sticket slack log --json >out &&
			json_is out "[.jobs[] | [.id, .relative_slack]] == [[\"1\", 0.75], [\"2\", 0.75]]" &&
			cat log "$new/sshare-alP.txt" >paste && sticket replay paste >out &&
			says "Verdict: match" out && ! grep -e PriorityWeightAge -e "left out" out || return
	done
'

test_done
