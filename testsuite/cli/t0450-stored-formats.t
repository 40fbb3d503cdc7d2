#!/bin/bash
test_description='Scenario 1, shard 1 and JSON schema 1, as release 0.1.0 had them'
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

SCENARIO=$DATA/stored/scenario-1
SCHEMA=$DATA/stored/json-schema-1

test_expect_success 'a scenario with every key gives what it gave' '
	sticket whatif "$DATA/sound" --scenario "$SCENARIO/every-key.scenario" --json |
	jq -c "(.associations[] | [.account, .user, .raw_shares, (.raw_usage | round)]),
		(.jobs[] | [.id, .priority])" >actual &&
	test_cmp "$SCENARIO/result.txt" actual
'

SHARDS=$DATA/stored/shards-1

merge() {
	sticket simulate --trace "$SHARDS/log.csv" --cluster cpus=2 --vs Order=fifo --seeds 3 --merge "$@"
}

test_expect_success 'a whole set of shards gives what it gave' '
	merge --shard-dir "$SHARDS" --json >out.json &&
	jq -c ".policies[] | [.algorithm, .mean_wait_secs, .mean_wait_secs_margin, .utilization,
		.differences.mean_wait_secs.difference, [.accounts[].max_wait_secs]]" out.json >actual &&
	test_cmp "$SHARDS/result.txt" actual &&
	json_is out.json ".first_job_wait_secs == null" &&
	merge --shard-dir "$SHARDS" -o page.html >out &&
	says "from release 0.1.0" out && says "means of 3 runs" out
'

test_expect_success 'but not for another simulation, nor beside new ones' '
	test_expect_code 2 merge --shard-dir "$SHARDS" --seeds 2 2>err && grep "other inputs" err &&
	mkdir sticket-shards && cp "$SHARDS/shard-1-of-2" sticket-shards &&
	sticket simulate --trace "$SHARDS/log.csv" --cluster cpus=2 --vs Order=fifo --seeds 3 --shard 2/2 &&
	test_expect_code 2 merge 2>err && grep "another release" err
'

# The path and type of each value that is known, with [] for any index.
shape() {
	jq -r 'paths(. != null) as $path |
		($path | map(if type == "number" then "[]" else . end) | join(".")) +
		" " + (getpath($path) | type)' "$1" | grep -v '^notes\.' | sort -u
}

while read -r command arguments <&8; do
	test_expect_success "$command --json has every key that it had" "
		{ (cd \"\$DATA\" && sticket $command $arguments --json) >now.json || test \$? = 1; } &&
		json_is now.json '.schema == 1' &&
		shape \"\$SCHEMA/$command.json\" >old && test -s old && shape now.json >new &&
		comm -23 old new >lost && test_must_be_empty lost
	"
done 8<"$SCHEMA/commands.txt"

test_done
