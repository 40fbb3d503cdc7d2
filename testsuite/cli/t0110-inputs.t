#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='files, folders, includes, --map, limits and hostile input'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

flat=$DATA/snapshots/01-ft-flat-realjobs
names=$DATA/snapshots/16-ft-long-names

# refused PATTERN ARGUMENT...
refused() { test_expect_code 2 sticket replay "${@:2}" 2>err && grep -- "$1" err; }

test_expect_success 'a folder may hold anything else' '
	mkdir -p mixed/sub && gzip <"$flat/sshare-a.txt" >mixed/a && cp "$flat/sprio-l.txt" mixed/b.json &&
	echo "The Account and User columns look wrong." >mixed/notes &&
	head -c 5000 /dev/zero >mixed/core && mkfifo mixed/pipe &&
	sticket replay --json mixed >out &&
	json_is out ".verdict == \"match\" and (.jobs | length) > 0"
'

test_expect_success 'a named input must hold something' '
	: >empty &&
	refused "notes: found no rows" mixed/notes && refused "empty: found no rows" empty &&
	refused "sub: found no rows" mixed/sub && refused "core: not text" mixed/core &&
	refused "missing: No such file" missing &&
	head -c 200 mixed/a >short.gz && refused "short.gz: the gzip data is cut short" short.gz
'

test_expect_success 'slurm.conf follows Include, and finds ticket.conf' '
	mkdir -p etc/conf.d &&
	printf "%s\n" ClusterName=c PriorityType=priority/ticket "include /etc/slurm/conf.d/%c.conf" >etc/slurm.conf &&
	echo PriorityWeightFairshare=7000 >etc/conf.d/c.conf && echo Algorithm=classic >etc/ticket.conf &&
	sticket whatif --json etc/slurm.conf "$flat/sshare-a.txt" "$flat/jobs.txt" --set PriorityWeightAge=0 >out &&
	json_is out ".algorithm == \"classic\" and all(.jobs[].factors.fairshare; . <= 7000)
		and any(.jobs[].factors.fairshare; . > 1000)"
'

test_expect_success 'a fault in either file has its place' '
	printf "\nPriorityWeightAge=lots\n" >etc/conf.d/c.conf && refused "c.conf:2: PriorityWeightAge" etc/slurm.conf &&
	echo "Include ../slurm.conf" >etc/conf.d/c.conf && refused "Include is past the limit" etc/slurm.conf &&
	printf "JobSize=gpu\nAlgoritm=ticket\n" >policy && refused "policy:2: .*did you mean .Algorithm" policy &&
	printf "JobSize=gpu\nAlgorithm ticket\n" >policy && refused "policy:2: " policy
'

test_expect_success '--map says whose a job is' '
	sticket replay --json "$names/sshare-alP.txt" "$names/sprio-l.txt" \
		--map 1=institute_for_advanced_studies_east/researcher_one >out &&
	json_is out ".verdict == \"match\" and .jobs[0].user == \"researcher_one\"" &&
	test_expect_code 1 sticket replay "$names/sshare-alP.txt" "$names/sprio-l.txt" \
		--map research=researcher_two >out
'

test_expect_success '--map completes a name in the tree' '
	sticket replay --json "$names/sshare-a.txt" --map elevencha+=elevenchars >out &&
	json_is out "any(.associations[]; .user == \"elevenchars\" and .raw_usage == 9000)"
'

test_expect_success 'a --map that leads nowhere is refused' '
	refused "is not CUT=NAME" "$names" --map research &&
	refused "no job or cut name .nobody" "$names" --map nobody=ada &&
	refused "no such user" "$names" --map 1=astro/nobody &&
	refused "3 rows of the tree" "$names/sshare-a.txt" --map researche+=researcher_one
'

test_expect_success 'no terminal escape passes through a name' '
	printf "Account|User|RawShares|RawUsage\nlab||1|5\n lab|a\033]0;x\007\302\233b|1|5\n" >tree &&
	printf "%s\n" "{\"shares\":[{\"name\":\"c\\u001b[2J\\u0007d\",\"parent\":\"lab\",\"type\":[\"USER\"],\"usage\":1}]}" >json &&
	sticket whatif tree json --set Algorithm=classic --json | jq -r ".associations[].user" >out &&
	grep -xF "a?]0;x??b" out && grep -xF "c?d" out
'

# chain DEPTH: a tree with a user at that depth.
chain() {
	awk -v depth="$1" 'BEGIN {
		print "Account|User|RawShares|RawUsage\nroot|||1"
		for (i = 1; i < depth; i++) printf "%" i "sa%d||1|1\n", "", i
		printf "%" depth "sa%d|u|1|1\n", "", depth - 1
	}'
}

test_expect_success 'the limit on depth' '
	chain 64 >tree && sticket whatif tree --set Algorithm=classic >out &&
	chain 65 >tree && refused "tree:67: .*depth is more than the limit of 64" tree
'

# The sanitizers reserve terabytes, and are too slow for a million rows.
if (ulimit -v 100000 && sticket --version) >/dev/null 2>&1; then
	test_set_prereq CAPPED
fi

test_expect_success 'the limit on size' '
	truncate -s 1025M huge && refused "huge: larger than the limit of 1 GiB" huge
'

test_expect_success CAPPED 'the same after decompression, in little memory' '
	yes "1 ann 5" | head -c 16M | gzip >part.gz &&
	for i in $(seq 65); do cat part.gz; done >bomb.gz &&
	(ulimit -v 100000 && refused "bomb.gz: larger than the limit of 1 GiB" bomb.gz)
'

test_expect_success CAPPED 'the limit on associations, in little memory' '
	{ echo "Account|User|RawShares|RawUsage" && seq -f "lab|u%.0f|1|1" 1000001; } |
		(ulimit -v 100000 && refused "limit of 1,000,000 associations" -)
'

test_expect_success CAPPED 'the limit on jobs, in little memory' '
	{ echo "JOBID|PRIORITY" && seq 10000001 | sed "s/\$/|1/"; } >queue &&
	(ulimit -v 100000 && refused "limit of 10,000,000 jobs" queue)
'

test_expect_success CAPPED 'the limit on nodes' '
	echo "NodeName=n[0-999999999]x[0-999999999]" >conf && refused "limit of 1000000 nodes" conf
'

test_expect_success 'a slurm.conf of a few lines finds ticket.conf too' '
	mkdir few && echo PriorityType=priority/ticket >few/slurm.conf &&
	echo Algorithm=stict >few/ticket.conf && refused "few/ticket.conf:1: " few/slurm.conf
'

test_expect_success 'a job listing that was cut down is read; a log is not' '
	sed "s/ GroupId=[^ ]*//" "$flat/jobs.txt" >trimmed &&
	sticket replay --json "$flat/jobs.txt" | jq .jobs >expected &&
	sticket replay --json trimmed | jq .jobs >actual && test_cmp expected actual &&
	echo "JobId=7 InitPrio=10 usec=200" >log && refused "log: found no rows" log
'

test_expect_success 'a last row that cannot be read is not dropped in silence' '
	printf "%s\n" "Account|User|RawShares|RawUsage" "root|||9" " a||1|9" "  a|x|1|9" >tree &&
	{ cat tree && echo "and the last one:" && echo "  a|y|one|5"; } >odd &&
	{ cat tree && echo "and the last one:" && echo "  a|y|1"; } >short &&
	{ cat tree && echo "  a|y"; } >stump &&
	{ cat tree && echo "Thanks, and see sshare | head"; } >signed &&
	for place in odd:6 short:6 stump:5; do
		sticket whatif ${place%:*} >out && says "$place looks like a row" out || return
	done &&
	sticket whatif signed >out && ! grep "looks like" out
'

test_expect_success 'a member with more usage than its account is pointed out' '
	sed "s/x|1|9/x|1|90/" tree >excess && sticket whatif excess >out &&
	says "excess:4 has more usage than a," out &&
	sticket whatif tree >out && ! grep "more usage" out
'

test_done
