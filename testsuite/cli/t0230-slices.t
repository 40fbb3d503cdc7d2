#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='No command invents anything of a slice of a real listing'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# One slice in so many is tried. EVERY=1 in the environment tries them all.
: "${EVERY:=61}"
export TZ=UTC

TREE_COLUMNS='
RawShares,NormShares,RawUsage,EffectvUsage,FairShare
RawShares,NormShares,RawUsage,NormUsage,EffectvUsage,FairShare,LevelFS
RawShares,RawUsage,FairShare
RawShares,RawUsage
RawUsage,FairShare,LevelFS
RawShares,FairShare
NormShares,EffectvUsage,FairShare
NormShares,RawUsage,NormUsage,FairShare
FairShare'

# cut_tree FILE NUMBER: write slices, and print "FILE ACCOUNT/USER" for each. The rows
# are those of sshare -a, -U, -u USER, -a -A ACCOUNT, and of a whole branch.
cut_tree() {
	awk -F'|' -v every="$EVERY" -v sets="$TREE_COLUMNS" -v turn="$2" '
		function write(label,   s, i, k, n, names, file, line, subject) {
			for (s = 2; s <= split(sets, set, "\n"); s++) {
				if (++turn % every)
					continue
				file = "slices/" turn "-" label ".txt"
				n = split(set[s], names, ",")
				line = "Account|User|Partition," set[s]
				gsub(/,/, "|", line)
				print line >file
				subject = ""
				for (i = 2; i <= NR; i++) {
					if (!(i in indent))
						continue
					line = sprintf("%" indent[i] "s", "") account[i] "|" user[i] "|" cell[i, at["Partition"]]
					for (k = 1; k <= n; k++)
						line = line "|" cell[i, at[names[k]]]
					print line >file
					if (user[i] != "" && cell[i, at["Partition"]] == "")
						subject = account[i] "/" user[i]
				}
				close(file)
				if (subject != "")
					print file, subject
			}
			split("", indent)
		}
		NR == 1 { for (k = 1; k <= NF; k++) at[$k] = k; next }
		{
			depth[NR] = match($1, /[^ ]/) - 1
			account[NR] = substr($1, depth[NR] + 1)
			user[NR] = $2
			for (k = 1; k <= NF; k++)
				cell[NR, k] = $k
		}
		END {
			for (i = 2; i <= NR; i++)
				indent[i] = depth[i]
			write("whole")
			for (r = 3; r <= NR; r++) {
				if (user[r] == "") {
					for (i = r; i == r || depth[i] > depth[r]; i++)
						indent[i] = depth[i] - depth[r]
					write("branch")
					for (i = r; i <= NR; i++)
						if (account[i] == account[r])
							indent[i] = i > r
					write("account")
				} else if (!seen[user[r]]++) {
					for (i = 2; i <= NR; i++)
						if (user[i] == user[r])
							indent[i] = 0
					write("own")
					for (i = 2; i <= NR; i++)
						if (user[i] == user[r] || user[i] == "")
							indent[i] = depth[i]
					write("path")
				}
			}
		}' "$1"
}

QUEUE_COLUMNS='
PRIORITY,SITE,AGE,ASSOC,FAIRSHARE,JOBSIZE,PARTITION,QOS,NICE,TRES
PRIORITY
PRIORITY,FAIRSHARE
PRIORITY,AGE,FAIRSHARE,QOS
AGE,FAIRSHARE,JOBSIZE
PRIORITY,AGE,JOBSIZE,PARTITION,NICE'

# cut_queue SNAPSHOT NUMBER: write slices of sprio, with all jobs or those of one
# user, and print "FILE JOB OTHER-INPUT..." for each. Beside it stands nothing, the
# configuration, the user's own rows of sshare, one account, the tree, or all.
cut_queue() {
	awk -F'|' -v every="$EVERY" -v sets="$QUEUE_COLUMNS" -v turn="$2" -v from="$1" '
		function add_tree(file, user, whole_account,   i, f, account) {
			print "\n" tree[1] >file
			for (i = 2; i in tree; i++)
				if (split(tree[i], f, "|") && f[2] == user)
					account = f[1]
			for (i = 2; i in tree; i++)
				if (split(tree[i], f, "|") && (whole_account ? f[1] == account : f[2] == user))
					print (whole_account && f[2] != "" ? " " : "") tree[i] >file
		}
		function write(user, beside, others,   s, i, k, n, names, file, line, job) {
			for (s = 2; s <= split(sets, set, "\n"); s++) {
				if (++turn % every)
					continue
				file = "slices/" turn "-" beside ".txt"
				n = split(set[s], names, ",")
				for (i = 1; i <= rows; i++) {
					if (i > 1 && user != "" && cell[i, 3] != user)
						continue
					line = (job = cell[i, 1]) "|" cell[i, 2] "|" cell[i, 3]
					for (k = 1; k <= n; k++)
						line = line "|" cell[i, at[names[k]]]
					print line >file
				}
				if (user != "" && beside ~ /own|account/)
					add_tree(file, user, beside == "account")
				close(file)
				gsub(/[^ ]+/, from "/&.txt", others)
				print file, job, others
				gsub(from "/|[.]txt", "", others)
			}
		}
		NR != FNR { sub(/^ +/, ""); tree[FNR] = $0; next }
		NR == 1 { for (k = 4; !("TRES" in at); k++) at[$k] = k }
		{
			rows = NR
			for (k = 1; k <= NF; k++)
				cell[NR, k] = $k
		}
		END {
			for (r = 1; r <= rows; r++) {
				if (seen[user = r > 1 ? cell[r, 3] : ""]++)
					continue
				write(user, "alone", "")
				write(user, "config", "config")
				write(user, "own", "")
				write(user, "own", "config")
				write(user, "account", "config")
				write(user, "tree", "sshare-alP")
				write(user, "all", "sshare-alP config jobs partitions nodes qos assoc")
			}
		}' "$1/sprio-o.txt" "$1/sshare-alP.txt"
}

# ask COMMAND [OPTION...]: on $slice, as a JSON object with the answer in it.
ask() {
	local status message header
	read -r header <"$slice"
	printf '{"command": "%s", "slice": "%s", "subject": "%s", "header": "%s", "answer": [' \
		"$1" "$slice" "$subject" "$header"
	# shellcheck disable=SC2086 # several files
	sticket "$1" "$slice" $others --json "${@:2}" 2>err
	status=$?
	read -r message <err
	printf '], "status": %d, "asks": %s}\n' $status \
		"$([[ $message = *"sshare -a"* ]] && echo true || echo false)"
}

# The rules print what breaks them. $truth is Slurm's own whole listing.
cat >common.jq <<'END'
def table($truth): $truth | split("\n") | map(select(. != "") | split("|")) | .[0] as $names |
	.[1:] | map([$names, .] | transpose | map({key: .[0], value: .[1]}));
def breaks($what; $shown; $true; $room):
	select($shown != null and $true != null and ($shown - $true | fabs) > $room) |
	"\($what) is \($shown), not \($true)";
def blame($run): "\($run.command) \($run.slice) \($run.subject): \(.)";
END

cat >tree.jq <<'END'
include "common";
def key: "\(.account)/\(.user // ""):\(.partition // "")";
(table($truth) | map(from_entries |
	{key: "\(.Account | sub("^ +"; ""))/\(.User):\(.Partition)", value: .}) | from_entries) as $rows |
def true_figure($column): $rows[key][$column] // "" | tonumber? // null;
def holds($column; $shown; $room): breaks("\($column) of \(key)"; $shown; true_figure($column); $room);
# The jobs of a parent user under the root do not get what sshare shows.
def starts($shown): select($rows[key] | .RawShares != "parent" or .NormShares != "1.000000") |
	holds("FairShare"; $shown; 2e-3);
inputs | . as $run | .answer[0] as $answer |
(.subject | split("/") | {account: .[0], user: .[1]}) as $subject |
(.header | test("FairShare")) as $has_factor |
if .status > 1 then select(.status > 2 or (.asks | not) or .command == "replay") | "refused"
elif .command == "replay" then $answer |
	(select(.verdict == "mismatch") | "mismatch"),
	(.associations[] | holds("RawShares"; .raw_shares; 0), holds("RawUsage"; .raw_usage; 0),
		(select($has_factor and .user) | starts(.fairshare)))
# Shares and usage alone cannot be told from a small tree that is whole.
elif $has_factor | not then empty
elif .command == "explain" then $answer.subjects[0] | select(.name | test(":") | not) |
	(.fairshare as $factor | $subject | starts($factor)),
	(.path[] | true_figure("LevelFS") as $true | select($true != null and $true < 100) |
		select($answer.estimate | not) | holds("LevelFS"; .level_fs; $true / 20))
elif .command == "forecast" then $subject | starts($answer.points[0].fairshare)
elif .command == "whatif" then $answer.user_moves[] | starts(.before.fairshare)
else empty end | blame($run)
END

cat >queue.jq <<'END'
include "common";
# The weighted columns come first. A job with several QOS has a row for each.
(table($truth) | map(.[0:2] as $key | .[2:] | reverse | from_entries |
		{key: "\($key[0].value) \($key[1].value)", value: .}) |
	group_by(.key) | map(select(length == 1)[0]) | from_entries) as $rows |
def true_figure($column): $rows["\(.id) \(.partition)"][$column] // "" | tonumber? // null;
def holds($column; $shown; $room): breaks("\($column) of job \(.id)"; $shown; true_figure($column); $room);
{age: "AGE", assoc: "ASSOC", fairshare: "FAIRSHARE", job_size: "JOBSIZE", partition: "PARTITION",
	qos: "QOS", nice: "NICE", site: "SITE"} as $columns |
inputs | . as $run | .answer[0] as $answer |
if .status > 1 then select(.status > 2 or (.asks | not) or .command == "replay") | "refused"
elif .command == "replay" then $answer |
	(select(.verdict == "mismatch") | "mismatch"),
	(.jobs[] | select(.id == $run.subject) |
		(select(($run.header | test("PRIORITY")) and true_figure("PRIORITY") < 4294967295) |
			holds("PRIORITY"; .priority; 2)),
		# Few columns cannot show that a priority was set by hand.
		(select(true_figure("FAIRSHARE") + true_figure("AGE") != 0) | ($columns | keys[]) as $term |
			select(.basis[$term] | IN("stated", "recorded", "recomputed")) |
			holds($columns[$term]; .factors[$term]; 1.5)))
else empty end | blame($run)
END

# follows RULES TRUTH
follows() {
	jq -nr -L . --rawfile truth "$2" -f "$1" answers >broken && cat broken && test ! -s broken &&
		test -s answers
}

tree_holds() {
	local slice subject others=
	rm -rf slices && mkdir slices && cut_tree "$1/sshare-almP.txt" "$2" >list || return
	while read -r slice subject; do
		ask replay
		ask explain --user "$subject"
		ask forecast --user "$subject" --days 1 --step 1-0
		ask whatif --usage "$subject=50%"
		ask check
		ask report --output page.html
	done <list >answers
	follows tree.jq "$1/sshare-almP.txt"
}

queue_holds() {
	local slice subject others
	rm -rf slices whole && mkdir slices && ln -s "$1" whole && cut_queue whole "$2" >list || return
	while read -r slice subject others; do
		ask replay
		ask explain --job "$subject"
		ask why "$subject"
		ask whatif --set PriorityWeightAge=2000
		ask check
		ask report --output page.html
	done <list >answers
	follows queue.jq "$1/sprio-o.txt"
}

number=0
for snapshot in "$DATA"/snapshots/*; do
	# Slurm's own figures are wrong there.
	[[ $snapshot != *first-pass ]] || continue
	number=$((number + 7))
	test_expect_success "slices of ${snapshot##*/}" '
		tree_holds "$snapshot" $number &&
		queue_holds "$snapshot" $number
	'
done

test_done
