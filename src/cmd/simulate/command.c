#include "config.h"

#include "cli/command.h"

#include <stdlib.h>

#include "cli/options.h"
#include "cli/page_option.h"
#include "cli/workers.h"
#include "core/setting.h"
#include "render/simulation/answer.h"
#include "cli/simulation/shards.h"
#include "analysis/simulation/simulation.h"
#include "cli/simulation/variants.h"
#include "cli/simulation/work.h"

#define DEFAULT_RUNS 8

static const struct option_spec options[] = {
	WORK_OPTIONS,
	{ "queue", 0, NULL, "live: run the jobs that wait now, not the log" },
	{ "order", 0, "ORDER", "priority (default), fifo, shortest or srpt" },
	BACKFILL_OPTIONS,
	{ "limit", 0, "OWNER:LIMIT=VALUE",
	  "change a limit, or with none remove it" },
	{ "vs", 0, "POLICY", "compare with a file or 'Key=Value ...'" },
	{ "sweep", 0, "Key=a,b,c", "try each value of a setting or limit" },
	{ "seeds", 0, "N", "runs of each policy (1 or 8)" },
	{ "seed", 0, "N", "start the random numbers from N (1)" },
	GROUPING_OPTIONS,
	{ "starts", 0, NULL, "list when each job starts" },
	PAGE_OPTION,
	WORKERS_OPTION,
	SHARDS_OPTIONS,
	{ NULL },
};

static bool has(const struct args *args, const char *name)
{
	return args_get(args, name);
}

static bool lists_starts(const struct simulation *simulation,
			 const struct args *args)
{
	return !shards_are_asked_for(args) &&
	       (has(args, "starts") || (simulation->workload->queued.count &&
					!simulation->variation.saturate));
}

static int check_options(const struct args *args, struct diag *err)
{
	static const char *const clashes[][2] = {
		{ "starts", "batch" },
		{ "starts", "shard" },
		{ "starts", "merge" },
		{ "queue", "trace" },
		{ "queue", "saturate" },
		{ "queue", "generate" },
		{ NULL },
	};

	return args_check_clashes(args, clashes, err) ||
			       work_check_options(args, err) ||
			       shards_check_options(args, err)
		       ? -1
		       : 0;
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
	struct rules base;

	if (rules_from_input(&base, &work->loaded, args, err) ||
	    variants_from_args(variants, &base, args, err))
		return -1;
	return review(variants, args, work->loaded.snapshot, err);
}

static int prepare(struct simulation *simulation, struct variants *variants,
		   struct simulated_work *work, const struct args *args,
		   struct diag *err)
{
	uint64_t runs = variants->count > 1 || has(args, "saturate") ||
					has(args, "generate")
				? DEFAULT_RUNS
				: 1;
	enum owner_level level;
	double wide;

	if (args_count(args, "seeds", 1, SIMULATION_RUNS_MAX, &runs, err) ||
	    work_grouping(args, &level, &wide, err) ||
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
		(has(args, "output") && !shards_are_asked_for(args));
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

/* Show the rows of release 0.1.0 as what they are. */
static int adopt_old_rows(struct simulation *simulation,
			  struct variants *variants, const struct args *args)
{
	for (size_t i = 0; i < variants->count; i++) {
		struct policy *policy = &variants->at[i].rules.policy;

		if (!policy_stated(policy, "Algorithm") &&
		    (!args->input_count || policy->plugin == RUNS_TICKET))
			policy->algorithm = ALGORITHM_STRICT;
	}
	free(simulation->recorded);
	simulation->recorded = NULL;
	return snapshot_note(simulation->workload->snapshot,
			     "These shards are from release 0.1.0, and so are "
			     "the figures: its "
			     "model has no limits, preemption or reservations, "
			     "and runs strict "
			     "where nothing says otherwise. Whether they come "
			     "from these very "
			     "inputs and options cannot be checked.");
}

static int carry_out(struct simulation *simulation, struct variants *variants,
		     const struct args *args, struct output *out,
		     struct diag *err)
{
	struct workers workers;

	if (workers_from_args(&workers, args, err))
		return -1;

	int whole =
		shards_run(simulation, "simulate", args, &workers, out, err);

	if (whole > 0 && simulation->of_first_release &&
	    adopt_old_rows(simulation, variants, args))
		return diag_no_memory(err);
	return whole > 0 ? show(simulation, args, &workers, out, err) : whole;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct simulation simulation = { 0 };
	struct variants variants = { 0 };
	struct simulated_work work;

	if (check_options(args, err))
		return -1;

	bool failed = work_read(&work, args, work_is_live(args), err) ||
		      work_fetch_log(&work, args, err) ||
		      choose_variants(&variants, &work, args, err) ||
		      prepare(&simulation, &variants, &work, args, err) ||
		      carry_out(&simulation, &variants, args, out, err);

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
