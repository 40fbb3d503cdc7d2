#include "config.h"

#include "cli/command.h"

#include <stdlib.h>

#include "cli/options.h"
#include "cli/page_option.h"
#include "cli/workers.h"
#include "cmd/boundary/answer.h"
#include "cmd/boundary/boundary.h"
#include "cli/simulation/variants.h"
#include "cli/simulation/work.h"
#include "sim/work/sizing.h"
#include "util/parse.h"
#include "util/units.h"

#define DEFAULT_WIDTHS "0.5,0.625,0.6875,0.75,0.8125,0.875,1"
#define DEFAULT_FREQUENCY 0.02

static const struct option_spec options[] = {
	{ "pool", 0, "N", "the GPUs or CPUs in the pool (256)" },
	{ "load", 0, "FRACTION", "the load that is offered (0.85)" },
	{ "concurrency", 0, "C", "the mean number of running jobs (10)" },
	{ "frequency", 0, "P", "the part of all jobs that is large (0.02)" },
	{ "width", 0, "LIST", "their widths to try, as fractions of the pool" },
	{ "background", 0, "FAMILY",
	  "the other widths: powers (default), multiples or trace" },
	{ "run-time", 0, "TIME", "the mean run time (1:00:00)" },
	{ "trace", 0, "FILE", "take the defaults of those above from a log" },
	{ "column", 0, "FIELD=HEADER[:UNIT]", "name a column of a CSV log" },
	{ "order", 0, "ORDER", "srpt (default), priority, fifo or shortest" },
	{ "backfill", 0, "KIND",
	  "easy (default), conservative, none or greedy" },
	{ "depth", 0, "N", "how many jobs conservative backfill plans (500)" },
	{ "users", 0, "N", "deal the background to N users (0: one a job)" },
	{ "jobs", 0, "N", "the jobs of the first horizon (30000)" },
	{ "horizons", 0, "N", "how many horizons, each twice the last (4)" },
	{ "seeds", 0, "N", "runs at each width and horizon (8)" },
	{ "seed", 0, "N", "start the random numbers from N (1)" },
	PAGE_OPTION,
	WORKERS_OPTION,
	{ NULL },
};

static int read_widths(struct boundary_spec *spec, const char *list,
		       struct diag *err)
{
	double width, last = 0;
	char item[64];
	int more;

	while ((more = parse_list_item(&list, item, sizeof(item))) > 0) {
		if (spec->cell_count == BOUNDARY_CELLS_MAX ||
		    parse_number(item, &width) || width <= last || width > 1)
			break;
		last = spec->widths[spec->cell_count++] = width;
	}
	if (!more && spec->cell_count)
		return 0;
	return diag_fail(err,
			 "--width takes up to %d ascending fractions above 0 "
			 "and up to 1, such as 0.5,0.75,1",
			 BOUNDARY_CELLS_MAX);
}

static int from_trace(struct mixture_spec *mixture,
		      const struct simulated_work *work, bool has_pool,
		      struct diag *err)
{
	struct node_group pool;

	if (sizing_choose(work->loaded.snapshot, work->trace, &pool))
		return diag_no_memory(err);
	if (!has_pool && !work->trace->processors)
		return diag_fail(err, "the trace does not say how large its "
				      "cluster is; give --pool");
	if (!has_pool)
		mixture->pool = pool.cpus;
	if (mixture->pool > MIXTURE_POOL_MAX)
		return diag_fail(err, "the pool is above the limit of %d",
				 MIXTURE_POOL_MAX);
	return mixture_from_trace(mixture, work->trace, pool.gpus > 0, err);
}

static int check_mixture(const struct mixture_spec *mixture, bool has_trace,
			 struct diag *err)
{
	if (mixture->family == FAMILY_TRACE && !has_trace)
		return diag_fail(err, "--background trace needs --trace");
	if (mixture->load >= 1)
		return diag_fail(err,
				 "at a load of %.3g every policy starves some "
				 "class; give a --load below 1",
				 mixture->load);
	if (mixture->frequency == 0)
		return diag_fail(err,
				 "no job of the trace takes half the pool; "
				 "say how many would with --frequency");
	if (mixture->mean_run_secs < 1)
		return diag_fail(err, "--run-time must be a second or more");
	return 0;
}

static int read_mixture(struct mixture_spec *mixture,
			const struct simulated_work *work,
			const struct args *args, struct diag *err)
{
	uint64_t pool = 256;

	if (args_count(args, "pool", 2, MIXTURE_POOL_MAX, &pool, err))
		return -1;
	*mixture = (struct mixture_spec){ .pool = (double)pool,
					  .load = 0.85,
					  .concurrency = 10,
					  .frequency = DEFAULT_FREQUENCY,
					  .mean_run_secs = HOUR_SECS };
	if (work->trace &&
	    from_trace(mixture, work, args_get(args, "pool"), err))
		return -1;

	int family = mixture->family;

	if (args_number(args, "load", 0.01, 1, &mixture->load, err) ||
	    args_number(args, "concurrency", 0.01, MIXTURE_POOL_MAX,
			&mixture->concurrency, err) ||
	    args_number(args, "frequency", 1e-6, 0.99, &mixture->frequency,
			err) ||
	    args_duration(args, "run-time", &mixture->mean_run_secs, err) ||
	    args_choice(args, "background", family_names, &family, err))
		return -1;
	mixture->family = family;
	return check_mixture(mixture, work->trace, err);
}

static int read_effort(struct boundary_spec *spec, const struct args *args,
		       struct diag *err)
{
	uint64_t jobs = 30000, horizons = 4, seeds = 8, users = 0;

	spec->seed = 1;
	if (args_count(args, "jobs", 100, LIMIT_JOBS, &jobs, err) ||
	    args_count(args, "horizons", 2, BOUNDARY_HORIZONS_MAX, &horizons,
		       err) ||
	    args_count(args, "seeds", 1, BOUNDARY_SEEDS_MAX, &seeds, err) ||
	    args_count(args, "seed", 0, UINT32_MAX, &spec->seed, err) ||
	    args_count(args, "users", 0, 100000, &users, err))
		return -1;
	if (jobs << (horizons - 1) > LIMIT_JOBS)
		return diag_fail(
			err, "the last horizon is above the limit of %d jobs",
			LIMIT_JOBS);
	spec->jobs = jobs;
	spec->horizon_count = horizons;
	spec->seed_count = seeds;
	spec->users = users;
	return 0;
}

/* Whoever gives a policy means to have it tried. */
static int read_rules(struct rules *rules, const struct simulated_work *work,
		      const struct args *args, struct diag *err)
{
	bool has_policy = args->input_count || load_has_settings(args);

	*rules = (struct rules){ .order = has_policy ? ORDER_PRIORITY
						     : ORDER_SRPT,
				 .backfill = BACKFILL_EASY,
				 .policy = work->loaded.changed };
	if (rules_from_args(rules, args, err))
		return -1;
	return rules_complete(rules, work->loaded.snapshot)
		       ? diag_no_memory(err)
		       : 0;
}

static void fill_page(struct page *page, const void *boundary)
{
	render_boundary_page(page, boundary);
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	const char *widths = args_get(args, "width");
	struct boundary_spec spec = { 0 };
	struct workers workers;
	struct simulated_work work;
	bool failed =
		work_read(&work, args, false, err) ||
		read_mixture(&spec.mixture, &work, args, err) ||
		read_rules(&spec.rules, &work, args, err) ||
		read_widths(&spec, widths ? widths : DEFAULT_WIDTHS, err) ||
		read_effort(&spec, args, err) ||
		workers_from_args(&workers, args, err);

	work_release(&work);
	if (failed)
		return -1;

	struct boundary *boundary = boundary_find(&spec, &workers, err);
	int status = boundary ? page_option_write(args, "Starvation boundary",
						  fill_page, boundary, err)
			      : -1;

	if (!status)
		render_boundary(out, boundary);
	free(boundary);
	return status < 0 ? -1 : STATUS_FINE;
}

const struct command command_boundary = {
	.name = "boundary",
	.summary = "How wide can a job be before this policy starves it?",
	.synopsis = "[INPUT...] [OPTION...]",
	.examples =
		"sticket boundary --concurrency 15 --frequency 0.02\n"
		"sticket boundary --order shortest --set StarveAfter=5:00:00\n"
		"sticket boundary --trace sacct.txt --pool 128 --order fifo\n",
	.options = options,
	.run = run,
};
