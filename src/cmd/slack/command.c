#include "config.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/page_option.h"
#include "cmd/slack/answer.h"
#include "core/snapshot.h"
#include "read/logs/job_memory.h"
#include "read/table/cell.h"
#include "util/units.h"

#define GPU_SIZES_MAX 64
#define TIME_MOST 1e11

static const struct option_spec specs[] = {
	{ "by", 0, "WHAT", "group by cluster, account, user or partition" },
	{ "since", 0, "TIME",
	  "count from then, as 2026-03-01 (live: 7 days back)" },
	{ "until", 0, "TIME", "count up to then" },
	{ "min-elapsed", 0, "TIME", "leave out shorter jobs (0:60)" },
	{ "node-memory", 0, "SIZE", "one node's memory, as 512G" },
	{ "gpu-memory", 0, "[TYPE=]SIZE", "one GPU's memory; may be repeated" },
	{ "sample", 0, "N", "draw N jobs at random from each group" },
	{ "seed", 0, "S", "the sample's seed (1)" },
	{ "jobs", 0, NULL, "list every job too" },
	PAGE_OPTION,
	{ NULL },
};

/* A bare 80 is more likely a slip for 80G than meant as Slurm's 80M. */
static int read_size(const char *name, const char *text, double *mib,
		     struct diag *err)
{
	if (cell_size(text, NAN, mib, NULL) || !(*mib >= 1) || isinf(*mib))
		return diag_fail(
			err,
			"--%s: '%.60s' is not a size with a unit, such as 80G",
			name, text);
	return 0;
}

static int read_time(const struct args *args, const char *name, double *secs,
		     struct diag *err)
{
	const char *text = args_get(args, name);

	*secs = NAN;
	if (text && (!strchr(text, '-') || cell_time(text, secs, NULL) ||
		     !(*secs >= 0 && *secs < TIME_MOST)))
		return diag_fail(err,
				 "--%s: '%.60s' is not a time such as "
				 "2026-03-01 or 2026-03-01T14:00",
				 name, text);
	return 0;
}

static int read_sizes(const struct args *args, struct slack_options *options,
		      struct gpu_size *sizes, struct diag *err)
{
	const char *text = args_get(args, "node-memory");

	if (text && read_size("node-memory", text, &options->node_mib, err))
		return -1;
	options->gpu_sizes = sizes;
	for (size_t cursor = 0; (text = args_next(args, "gpu-memory", &cursor));
	     sizes++) {
		const char *sign = strchr(text, '=');

		if (options->gpu_size_count++ == GPU_SIZES_MAX)
			return diag_fail(err, "--gpu-memory: at most %d types",
					 GPU_SIZES_MAX);
		snprintf(sizes->type, sizeof(sizes->type), "%.*s",
			 sign ? (int)(sign - text) : 0, text);
		if (read_size("gpu-memory", sign ? sign + 1 : text, &sizes->mib,
			      err))
			return -1;
	}
	return 0;
}

static int read_period(const struct args *args, struct slack_options *options,
		       struct diag *err)
{
	if (read_time(args, "since", &options->since, err) ||
	    read_time(args, "until", &options->until, err))
		return -1;
	if (!args->input_count) {
		/* The second that has begun counts too. */
		options->until = fmin(options->until, (double)time(NULL) + 1);
		if (isnan(options->since))
			options->since = options->until - WEEK_SECS;
	}
	if (options->since >= options->until)
		return diag_fail(err, "--since must be before %s",
				 args_get(args, "until") ? "--until" : "now");
	return 0;
}

static int read_options(const struct args *args, struct slack_options *options,
			struct diag *err)
{
	int by = SLACK_BY_NOTHING;
	uint64_t sample = 0;

	if (args_choice(args, "by", slack_by_names, &by, err) ||
	    args_duration(args, "min-elapsed", &options->least_secs, err) ||
	    args_count(args, "sample", 1, LIMIT_JOBS, &sample, err) ||
	    args_count(args, "seed", 0, UINT32_MAX, &options->seed, err))
		return -1;
	if (args_get(args, "seed") && !sample)
		return diag_fail(err, "--seed needs --sample");
	options->by = by;
	options->sample = sample;
	return read_period(args, options, err);
}

static int read_jobs(const struct args *args, struct slack_options *options,
		     struct memory_log *jobs, struct diag *err)
{
	if (args->input_count) {
		if (memory_log_read(jobs, args->inputs, args->input_count, err))
			return -1;
		return jobs->count ? 0 : diag_fail(err, "the input has no job");
	}
	if (memory_log_ask(jobs, options->since, options->until, err))
		return diag_wrap(err,
				 "with no input, slack asks the live cluster");
	/* Without it there is only no figure in nodes, and the output says so.
	 */
	if (isnan(options->node_mib))
		options->node_mib = memory_log_ask_node();
	return 0;
}

static void fill_page(struct page *page, const void *slack)
{
	render_slack_page(page, slack);
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct slack_options options = { .least_secs = 60,
					 .node_mib = NAN,
					 .seed = 1 };
	struct gpu_size sizes[GPU_SIZES_MAX];
	struct memory_log jobs;
	struct slack slack = { .jobs = NULL };
	int status = -1;

	if (read_options(args, &options, err) ||
	    read_sizes(args, &options, sizes, err))
		return -1;
	if (!read_jobs(args, &options, &jobs, err) &&
	    !slack_measure(&slack, &jobs, &options, err))
		status = page_option_write(args, "Memory slack", fill_page,
					   &slack, err);
	if (!status)
		render_slack(out, &slack, args_get(args, "jobs"));
	slack_release(&slack);
	memory_log_release(&jobs);
	return status < 0 ? -1 : STATUS_FINE;
}

const struct command command_slack = {
	.name = "slack",
	.summary = "How much requested memory goes unused?",
	.synopsis = "[SACCT...] [OPTION...]",
	.examples =
		"sticket slack --by account --since 2026-03-01 -o slack.html\n"
		"sticket slack sacct.txt --node-memory 512G --gpu-memory "
		"a100=80G\n"
		"sticket slack sacct.txt --by partition --sample 500 --seed "
		"7\n",
	.options = specs,
	.run = run,
};
