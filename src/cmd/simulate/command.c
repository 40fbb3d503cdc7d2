#include "config.h"

#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/page_option.h"
#include "cli/workers.h"
#include "render/simulation/answer.h"
#include "cli/simulation/shards.h"
#include "analysis/simulation/simulation.h"
#include "cli/simulation/variants.h"
#include "cli/simulation/work.h"
#include "sim/work/site.h"
#include "util/array.h"

#define DEFAULT_RUNS 8

static const struct option_spec options[] = {
	{ "trace", 0, "FILE", "run a log: sacct's output, SWF or CSV" },
	{ "column", 0, "FIELD=HEADER[:UNIT]", "name a column of a CSV log" },
	{ "from", 0, "TIME",
	  "live: run the log from this time on (30 days ago)" },
	{ "queue", 0, NULL, "live: run the jobs that wait now, not the log" },
	{ "saturate", 0, NULL, "give each user who waits work without end" },
	{ "duration", 0, "TIME", "how long to measure under --saturate" },
	{ "generate", 0, "N", "run N made-up jobs" },
	{ "load", 0, "FRACTION", "the load that they offer (0.85)" },
	{ "run-time", 0, "TIME",
	  "their mean run time, and the limit of jobs without one (1:00:00)" },
	{ "cluster", 0, "SPEC",
	  "add nodes: [PARTITION:]nodes=N,cpus=N,mem=SIZE,gpus=N,time=TIME" },
	{ "billing", 0, "WEIGHTS", "TRESBillingWeights for every partition" },
	{ "order", 0, "ORDER", "priority (default), fifo, shortest or srpt" },
	{ "backfill", 0, "KIND",
	  "conservative (default), easy, none or greedy" },
	{ "depth", 0, "N", "how many jobs conservative backfill plans (500)" },
	{ "limit", 0, "OWNER:LIMIT=VALUE",
	  "change a limit, or with none remove it" },
	{ "vs", 0, "POLICY", "compare with a file or 'Key=Value ...'" },
	{ "sweep", 0, "Key=a,b,c", "try each value of a setting or limit" },
	{ "seeds", 0, "N", "runs of each policy (1 or 8)" },
	{ "seed", 0, "N", "start the random numbers from N (1)" },
	{ "by", 0, "LEVEL", "group by top (default), account or user" },
	{ "wide", 0, "FRACTION", "from where a job counts as wide (0.5)" },
	{ "starts", 0, NULL, "list when each job starts" },
	PAGE_OPTION,
	WORKERS_OPTION,
	{ "batch", 0, "N", "print a batch script for a job array of N shards" },
	{ "shard", 0, "I/N", "run one part and save it" },
	{ "merge", 0, NULL, "give the results of the saved parts" },
	{ "shard-dir", 0, "DIR", "where they are saved (sticket-shards)" },
	{ NULL },
};

static bool has(const struct args *args, const char *name)
{
	return args_get(args, name);
}

static bool is_sharded(const struct args *args)
{
	return has(args, "batch") || has(args, "shard") || has(args, "merge");
}

static bool names_its_work(const struct args *args)
{
	return has(args, "trace") || has(args, "saturate") ||
	       has(args, "generate") || has(args, "queue");
}

static bool lists_starts(const struct simulation *simulation,
			 const struct args *args)
{
	return !is_sharded(args) &&
	       (has(args, "starts") || (simulation->workload->queued.count &&
					!simulation->variation.saturate));
}

static bool is_live(const struct args *args)
{
	return !args->input_count && !has(args, "generate") &&
	       (!has(args, "trace") || has(args, "saturate"));
}

static bool reads_stdin(const struct args *args)
{
	for (size_t i = 0; i < args->input_count; i++)
		if (!strcmp(args->inputs[i], "-"))
			return true;
	for (size_t i = 0; i < args->option_count; i++)
		if (!strcmp(args->options[i].value, "-"))
			return true;
	return false;
}

static int check_options(const struct args *args, struct diag *err)
{
	static const char *const clashes[][2] = {
		{ "generate", "trace" }, { "generate", "saturate" },
		{ "batch", "shard" },    { "batch", "merge" },
		{ "shard", "merge" },    { "starts", "batch" },
		{ "starts", "shard" },   { "starts", "merge" },
		{ "queue", "trace" },    { "queue", "saturate" },
		{ "queue", "generate" },
	};
	static const char *const needs[][2] = { { "column", "trace" },
						{ "duration", "saturate" },
						{ "load", "generate" } };

	for (size_t i = 0; i < COUNT_OF(clashes); i++)
		if (has(args, clashes[i][0]) && has(args, clashes[i][1]))
			return diag_fail(err, "--%s cannot be used with --%s",
					 clashes[i][0], clashes[i][1]);
	for (size_t i = 0; i < COUNT_OF(needs); i++)
		if (has(args, needs[i][0]) && !has(args, needs[i][1]))
			return diag_fail(err, "--%s needs --%s", needs[i][0],
					 needs[i][1]);
	if (has(args, "from") && (args->input_count || names_its_work(args)))
		return diag_fail(err,
				 "--from is only for the live cluster's log");
	if ((is_sharded(args) && is_live(args)) ||
	    (has(args, "batch") && reads_stdin(args)))
		return diag_fail(err, "shards must all read the same files; "
				      "'sticket capture' saves a live cluster");
	return 0;
}

/* Refuse what cannot be run, and point out what will not do as was meant. */
static int review(const struct variants *variants, const struct args *args,
		  struct snapshot *snapshot, struct diag *err)
{
	bool by_priority = false, by_fairshare = false;

	for (size_t i = 0; i < variants->count; i++) {
		const struct rules *rules = &variants->at[i].rules;

		if (rules->order == ORDER_SRPT && has(args, "saturate"))
			return diag_fail(err, "srpt cannot be used with "
					      "--saturate, where it would only "
					      "ever run the shortest jobs");
		if (rules->order == ORDER_SRPT &&
		    snapshot_note(
			    snapshot,
			    "The order srpt is a yardstick: it follows no "
			    "limit, dependency or reservation."))
			return diag_no_memory(err);
		if (rules->order != ORDER_PRIORITY)
			continue;
		by_priority = true;
		by_fairshare |= rules->policy.weight[TERM_FAIRSHARE] > 0 ||
				rules->policy.formula[0];
	}
	if (by_priority && !by_fairshare &&
	    snapshot_note(snapshot, "PriorityWeightFairshare is 0, so the "
				    "algorithm plays no part."))
		return diag_no_memory(err);
	return 0;
}

/* The policy that takes longest to settle. */
static const struct policy *slowest(const struct variants *variants)
{
	const struct policy *worst = &variants->at[0].rules.policy;

	for (size_t i = 1; i < variants->count; i++) {
		const struct policy *policy = &variants->at[i].rules.policy;

		if (run_variation_time_scale(policy) >
		    run_variation_time_scale(worst))
			worst = policy;
	}
	return worst;
}

static int choose_variants(struct variants *variants,
			   struct simulated_work *work, const struct args *args,
			   struct diag *err)
{
	struct rules base = { .policy = work->loaded.changed };

	if (policy_guess_plugin(&base.policy, work->loaded.snapshot, args) ||
	    rules_follow_site(&base, work->loaded.snapshot))
		return diag_no_memory(err);
	if (rules_from_args(&base, args, err))
		return -1;
	if (rules_complete(&base, work->loaded.snapshot))
		return diag_no_memory(err);
	if (variants_from_args(variants, &base, args, err))
		return -1;
	return review(variants, args, work->loaded.snapshot, err);
}

/* A cluster that keeps no log has its queue run instead. */
static int fetch_log(struct simulated_work *work, const struct args *args,
		     struct diag *err)
{
	struct snapshot *snapshot = work->loaded.snapshot;

	if (args->input_count || names_its_work(args))
		return 0;
	if (!site_has(snapshot, "AccountingStorageType",
		      "accounting_storage/none") &&
	    !site_has(snapshot, "AccountingStorageType", "(null)") &&
	    work_fetch_log(work, args, err))
		return -1;
	if (!work->trace &&
	    snapshot_note(snapshot, "The cluster's log has no job that has "
				    "ended, so this is its present queue."))
		return diag_no_memory(err);
	return 0;
}

static int prepare(struct simulation *simulation, struct variants *variants,
		   struct simulated_work *work, const struct args *args,
		   struct diag *err)
{
	static const char *const levels[] = { "top", "account", "user", NULL };
	uint64_t runs = variants->count > 1 || has(args, "saturate") ||
					has(args, "generate")
				? DEFAULT_RUNS
				: 1;
	int level = OWNER_TOP;
	double wide = 0.5;

	if (args_count(args, "seeds", 1, SIMULATION_RUNS_MAX, &runs, err) ||
	    args_choice(args, "by", levels, &level, err) ||
	    args_number(args, "wide", 0, 1, &wide, err) ||
	    work_build(work, args, slowest(variants), &simulation->variation,
		       err) ||
	    variants_edit_limits(variants, work->workload, err))
		return -1;
	simulation->workload = work->workload;
	simulation->variants = variants->at;
	simulation->variant_count = variants->count;
	simulation->run_count = runs;
	simulation->keeps_schedules =
		lists_starts(simulation, args) ||
		(has(args, "output") && !is_sharded(args));
	return simulation_prepare(simulation, level, wide, err);
}

static void fill_page(struct page *page, const void *result)
{
	render_simulation_page(page, result);
}

static int show(const struct simulation *simulation, const struct args *args,
		const struct workers *workers, struct output *out,
		struct diag *err)
{
	struct policy_comparison comparison;
	struct simulated simulated = { simulation, &comparison,
				       lists_starts(simulation, args) };
	int status = comparison_make(&comparison, simulation, workers, err);

	if (!status)
		status = page_option_write(args, "Simulation", fill_page,
					   &simulated, err);
	if (!status)
		render_simulation(out, &simulated);
	comparison_release(&comparison);
	return status < 0 ? -1 : STATUS_FINE;
}

static int carry_out(struct simulation *simulation, const struct args *args,
		     struct output *out, struct diag *err)
{
	const char *folder = args_get(args, "shard-dir");
	const char *part = args_get(args, "shard");
	struct shard shard = { 1, 1 };
	struct workers workers;
	uint64_t batch = 0;

	if (!folder)
		folder = "sticket-shards";
	if (workers_from_args(&workers, args, err) ||
	    args_count(args, "batch", 1, SHARDS_MAX, &batch, err) ||
	    (part && shard_parse(part, &shard, err)))
		return -1;
	if (batch)
		return shards_script(out, args, batch, err);
	if (has(args, "merge")
		    ? shards_merge(simulation, folder, err)
		    : simulation_run(simulation, shard, &workers, err))
		return -1;
	return part ? shard_save(simulation, shard, folder, err)
		    : show(simulation, args, &workers, out, err);
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct simulation simulation = { 0 };
	struct variants variants = { 0 };
	struct simulated_work work;

	if (check_options(args, err))
		return -1;

	bool failed = work_read(&work, args, is_live(args), err) ||
		      fetch_log(&work, args, err) ||
		      choose_variants(&variants, &work, args, err) ||
		      prepare(&simulation, &variants, &work, args, err) ||
		      carry_out(&simulation, args, out, err);

	simulation_release(&simulation);
	variants_release(&variants);
	work_release(&work);
	return failed ? -1 : STATUS_FINE;
}

const struct command command_simulate = {
	.name = "simulate",
	.summary = "What would this policy do to a month of our jobs?",
	.synopsis = "[INPUT...] [--trace FILE | --saturate | --generate N] "
		    "[OPTION...]",
	.examples =
		"sticket simulate snapshot/\n"
		"sticket simulate snapshot/ --saturate --vs Algorithm=spread\n"
		"sticket simulate snapshot/ --trace sacct.txt -o month.html\n"
		"sticket simulate --generate 5000 --sweep "
		"PriorityWeightAge=0,10000,100000\n",
	.options = options,
	.run = run,
};
