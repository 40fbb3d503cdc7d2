# Spearman's coefficient between the first start of each job in the output of
# 'sticket simulate --starts --json' and in $log, which is that of 'sacct -P'.
def ranks: . as $all | map(. as $x |
	([$all[] | select(. < $x)] | length) +
	([$all[] | select(. == $x)] | length - 1) / 2 -
	($all | length - 1) / 2);
def dot($a; $b): [$a, $b] | transpose | map(.[0] * .[1]) | add;

($log | split("\n") | map(split("|"))) as $rows |
($rows[0] | index("Start")) as $column |
(.starts | group_by(.id) | map(min_by(.start_secs))) as $jobs |
($jobs | map(.id as $id | [$rows[] | select(.[0] == $id)[$column]] | min) | ranks) as $a |
($jobs | map(.start_secs) | ranks) as $b |
{ jobs: ($a | length), rho: (dot($a; $b) / (dot($a; $a) * dot($b; $b) | sqrt)) }
