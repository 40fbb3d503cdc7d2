# The figures of testsuite/bench/pass, from its files of samples.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def spread: { median: median, least: min, most: max };
def samples($name): $ARGS.named[$name];

def pass_figures: {
	cpu_ms: map(.cpu_ms) | spread,
	write_hold_ms: map(.write_hold_ms) | spread,
	any_hold_ms: map([.read_hold_ms, .write_hold_ms] | max) | spread,
	# The same holds in the thread's CPU time, which a busy machine moves less.
	write_hold_cpu_ms: map(.write_hold_cpu_ms) | spread,
	any_hold_cpu_ms: map([.read_hold_cpu_ms, .write_hold_cpu_ms] | max) | spread,
	save_ms: map(.save_ms) | spread,
};

# For each pass, the slowest of the submissions that it overlapped.
def slowest_submissions($plugin): [
	samples($plugin + ".busy_passes")[] as $pass
	| [samples($plugin + ".stream")[]
		| select(.began <= $pass.ended and .ended >= $pass.began)
		| .ended - .began]
	| max // empty
];

def side($plugin): (samples($plugin + ".passes") | pass_figures + {
	# The least, because slurmctld's own saving comes and goes.
	heap_bytes: map(.heap_bytes) | min,
}) + if samples($plugin + ".running") | not then {} else {
	running: samples($plugin + ".running") | pass_figures,
	arrays: samples($plugin + ".arrays") | pass_figures,
	submission_ms: samples($plugin + ".submissions") | map(.ended - .began) | spread,
	slowest_submission_ms: slowest_submissions($plugin) | spread,
	sprio_ms: samples($plugin + ".sprio_ms") | spread,
	sprio_request_ms: samples($plugin + ".sprio_request_ms") | spread,
} end;

def ratios($stock; $ours): {
	cpu_ratio: ($stock.cpu_ms.median / $ours.cpu_ms.median),
	write_hold_ratio: ($stock.write_hold_ms.median / $ours.write_hold_ms.median),
	any_hold_ratio: ($stock.any_hold_ms.median / $ours.any_hold_ms.median),
};

def result: side("multifactor") as $stock | side("ticket") as $ours
	| { schema: 1, $associations, $jobs, $tree, priorities_checked: true }
	+ ratios($stock; $ours)
	+ { turns: (samples("ticket.turns") | pass_figures | . + ratios($stock; .)) }
	+ { extra_bytes_per_job: (($ours.heap_bytes - $stock.heap_bytes) / $jobs), $stock, $ours }
	+ if $ours.running | not then {} else {
		running: ({ jobs: $running } + ratios($stock.running; $ours.running)),
		arrays: ratios($stock.arrays; $ours.arrays),
		formula: (samples("ticket.formula") | pass_figures
			| . + { cost: (.cpu_ms.median / $ours.cpu_ms.median) }),
		replay: {
			ms: samples("replay_ms") | spread,
			part_of_sprio: ((samples("replay_ms") | median) / $ours.sprio_ms.median),
			bytes_per_job: (samples("replay_kib")[0] * 1024 / $jobs),
		},
	} end;

def short: if . >= 100 then round elif . >= 10 then (. * 10 | round) / 10
	else (. * 100 | round) / 100 end | tostring;
def pad($width): . + " " * ([$width - length, 1] | max);
def cell: "\(.median | short) (\(.least | short) to \(.most | short))" | pad(26);
def row($name; figure): select(.ours | figure)
	| ($name | pad(36)) + (.stock | figure | cell) + (.ours | figure | cell)
	+ ((.stock | figure.median) / (.ours | figure.median) | short);

def text:
	"\(.associations) associations (\(.tree)), \(.jobs) pending jobs; the priorities are right",
	"",
	("Median (range) in ms" | pad(36)) + ("multifactor" | pad(26)) + ("ticket" | pad(26)) + "Ratio",
	row("CPU time of a pass"; .cpu_ms),
	row("Longest write hold"; .write_hold_ms),
	row("  in CPU time"; .write_hold_cpu_ms),
	row("Longest hold, read or write"; .any_hold_ms),
	row("  in CPU time"; .any_hold_cpu_ms),
	row("Saving state, CPU time"; .save_ms),
	(.ours = .turns | row("With turns: CPU time"; .cpu_ms), row("  longest hold"; .any_hold_ms)),
	row("With \($running) running: CPU time"; .running.cpu_ms),
	row("  longest write hold"; .running.write_hold_ms),
	row("  longest hold"; .running.any_hold_ms),
	row("  in CPU time"; .running.any_hold_cpu_ms),
	row("Arrays and dependencies: CPU time"; .arrays.cpu_ms),
	row("  longest hold"; .arrays.any_hold_ms),
	row("A submission"; .submission_ms),
	row("Slowest submission during a pass"; .slowest_submission_ms),
	row("sprio -l"; .sprio_ms),
	row("  of which in slurmctld"; .sprio_request_ms),
	"",
	"Heap: \(.extra_bytes_per_job | round) bytes a job more than multifactor",
	(.formula // empty | "A 30-term formula: \(.cpu_ms.median | short) ms, \(.cost | short) times our pass"),
	(.replay // empty | "sticket replay: \(.ms.median | short) ms, \(.part_of_sprio | short) of sprio -l; \(.bytes_per_job | round) bytes a job");

result | if $json then . else text end
