#!/bin/bash
test_description='Scenario 1 and JSON schema 1, as release 0.1.0 had them'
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
