#include "config.h"

#include "cli/command.h"

#include <string.h>
#include <strings.h>

#include "cli/options.h"
#include "cli/simulation/shards.h"
#include "cli/simulation/variants.h"
#include "cli/simulation/work.h"
#include "cli/workers.h"
#include "cmd/tune/answer.h"
#include "cmd/tune/policy_file.h"
#include "util/array.h"

#define DEFAULT_TRIES 40
#define DEFAULT_RUNS 8

static const char *goal_at(size_t index)
{
	return index < AIM_GOAL_COUNT ? aim_names[index] : NULL;
}

static const struct option_spec options[] = {
	{ "goal", 0, "G",
	  "cut first-job (default), light, wide, mean or shares", goal_at },
	{ "bound", 0, "NAME=PERCENT",
	  "how much worse longest, wide, shares or utilization may get" },
	{ "output", 'o', "FILE",
	  "write the policy; to FILE.html, a page with charts" },
	WORK_OPTIONS,
	BACKFILL_OPTIONS,
	{ "tries", 0, "N", "policies in the first round of the search (40)" },
	{ "seeds", 0, "N", "runs by which a choice is judged (8)" },
	{ "seed", 0, "N", "start the random numbers from N (1)" },
	GROUPING_OPTIONS,
	WORKERS_OPTION,
	SHARDS_OPTIONS,
	{ NULL },
};

static bool writes_to_stdout(const struct args *args)
{
	const char *path;

	for (size_t cursor = 0; (path = args_next(args, "output", &cursor));)
		if (!strcmp(path, "-"))
			return true;
	return false;
}

static int check_options(const struct args *args, struct diag *err)
{
	static const char *const clashes[][2] = { { "saturate", "trace" },
						  { NULL } };

	if (writes_to_stdout(args) &&
	    (args_get(args, "json") || args_get(args, "parsable2")))
		return diag_fail(err, "with -o -, standard output has no room "
				      "for --json or -P");
	return args_check_clashes(args, clashes, err) ||
			       work_check_options(args, err) ||
			       shards_check_options(args, err)
		       ? -1
		       : 0;
}

static int read_aims(struct aims *aims, const struct args *args,
		     struct diag *err)
{
	const char *goals[AIM_GOAL_COUNT + 1], *text;
	int goal;

	aims_init(aims);
	goal = aims->goal;
	for (size_t i = 0; i < COUNT_OF(goals); i++)
		goals[i] = goal_at(i);
	if (args_choice(args, "goal", goals, &goal, err))
		return -1;
	aims->goal = goal;
	for (size_t cursor = 0; (text = args_next(args, "bound", &cursor));)
		if (aims_set_bound(aims, text, err))
			return diag_wrap(err, "--bound %.60s", text);
	return 0;
}

static int read_options(struct tuning *tuning, const struct args *args,
			struct diag *err)
{
	uint64_t tries = DEFAULT_TRIES, runs = DEFAULT_RUNS;

	if (check_options(args, err) || read_aims(&tuning->aims, args, err) ||
	    args_count(args, "tries", 1, SEARCH_TRIES_MAX, &tries, err) ||
	    args_count(args, "seeds", 1, SIMULATION_RUNS_MAX, &runs, err))
		return -1;
	tuning->tries = tries;
	tuning->run_count = runs;
	return work_grouping(args, &tuning->level, &tuning->wide, err);
}

static int prepare(struct tuning *tuning, struct simulated_work *work,
		   const struct args *args, struct diag *err)
{
	struct rules today;

	if (work_read(work, args, work_is_live(args), err) ||
	    work_fetch_log(work, args, err))
		return -1;
	if (!work->trace && !args_get(args, "saturate") &&
	    !args_get(args, "generate"))
		return diag_fail(
			err, "%s; use --trace, --saturate or --generate",
			args->input_count ? "there is no log of jobs to tune on"
					  : "the cluster's log has no job that "
					    "has ended");
	if (rules_from_input(&today, &work->loaded, args, err) ||
	    work_build(work, args, &today.policy, &tuning->variation, err))
		return -1;
	tuning->workload = work->workload;
	return tuning_prepare(tuning, &today, err);
}

/* Returns 1 if there is a result, 0 after a script or a shard, or -1. */
static int carry_out(struct tuning *tuning, const struct args *args,
		     struct output *out, struct diag *err)
{
	struct workers workers;

	if (workers_from_args(&workers, args, err))
		return -1;
	if (!args_get(args, "batch") && !args_get(args, "shard")) {
		int hope = tuning_begin(tuning, &workers, err);

		if (hope <= 0)
			return hope ? -1 : 1;
	}
	workers.title = "searching";

	int whole = shards_run(&tuning->search.simulation, "tune", args,
			       &workers, out, err);

	return whole > 0 && tuning_finish(tuning, &workers, err) ? -1 : whole;
}

static int write_page(const struct tuning *tuning, const char *path,
		      const struct args *args, struct diag *err)
{
	struct page *page = page_create("Tuning", err);

	if (!page)
		return -1;
	page_output(page)->all_rows = args_get(args, "all");
	tuning_page(page, tuning);

	int status = page_save(page, path, err);

	page_destroy(page);
	return status;
}

/* The answer goes first, so that a file that cannot be written does not cost
 * the result of a long search. */
static int show(const struct tuning *tuning, const struct args *args,
		struct output *out, struct diag *err)
{
	const char *path;

	if (!writes_to_stdout(args))
		tuning_answer(out, tuning);
	for (size_t cursor = 0; (path = args_next(args, "output", &cursor));) {
		const char *ending = strrchr(path, '.');

		if (ending && (!strcasecmp(ending, ".html") ||
			       !strcasecmp(ending, ".htm"))
			    ? write_page(tuning, path, args, err)
			    : tuning_write_policy(tuning, path, err))
			return -1;
	}
	return 0;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	SCRATCH(struct tuning, tuning, 1);
	struct simulated_work work = { 0 };

	if (!tuning)
		return diag_no_memory(err);

	int result = read_options(tuning, args, err) ||
				     prepare(tuning, &work, args, err)
			     ? -1
			     : carry_out(tuning, args, out, err);

	if (result > 0)
		result = show(tuning, args, out, err);
	tuning_release(tuning);
	work_release(&work);
	return result ? -1 : STATUS_FINE;
}

const struct command command_tune = {
	.name = "tune",
	.summary = "Which policy serves our jobs best?",
	.synopsis =
		"[INPUT...] [--trace FILE] [--goal G] [-o FILE] [OPTION...]",
	.examples =
		"sticket tune snapshot/ --trace sacct.txt -o tuned.conf -o "
		"tuned.html\n"
		"sticket tune --generate 1000 --goal wide --bound mean=10%\n",
	.options = options,
	.run = run,
};
