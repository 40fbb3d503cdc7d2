/* Which jobs count, and the slack of each. */
#include "config.h"

#include "cmd/slack/slack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cmd/slack/slack_private.h"
#include "util/array.h"
#include "util/compare.h"

const char *const slack_by_names[] = {
	[SLACK_BY_CLUSTER] = "cluster", [SLACK_BY_ACCOUNT] = "account",
	[SLACK_BY_USER] = "user",       [SLACK_BY_PARTITION] = "partition",
	[SLACK_BY_NOTHING] = NULL,
};

int slack_compare_runs(const struct job_memory *a, const struct job_memory *b)
{
	int order = strcmp(a->id, b->id);

	if (!order)
		order = compare_names(a->cluster, b->cluster);
	if (!order)
		order = compare_names(a->user, b->user);
	if (!order)
		order = compare_numbers(a->start_time, b->start_time);
	if (!order)
		order = compare_numbers(a->submit_time, b->submit_time);
	/* Without a start, only its length tells a requeued run from a copy. */
	if (!order && isnan(a->start_time))
		order = compare_numbers(a->elapsed_secs, b->elapsed_secs);
	return order;
}

/* Of the copies of a run, the most complete comes last. */
static int by_run(const void *left, const void *right)
{
	const struct job_memory *a = (*(struct slack_job *const *)left)->run;
	const struct job_memory *b = (*(struct slack_job *const *)right)->run;
	int order = slack_compare_runs(a, b);

	if (!order)
		order = b->unfinished - a->unfinished;
	if (!order)
		order = compare_numbers(a->peak_mib, b->peak_mib);
	return order ? order : (a > b) - (a < b);
}

static double end_of(const struct job_memory *run)
{
	return isnan(run->end_time) ? run->start_time + run->elapsed_secs
				    : run->end_time;
}

static double start_of(const struct job_memory *run)
{
	return isnan(run->start_time) ? run->end_time - run->elapsed_secs
				      : run->start_time;
}

static enum slack_fate fate_of(const struct job_memory *run,
			       const struct slack_options *options)
{
	if (!run->has_job_row)
		return FATE_NO_JOB_ROW;
	if (run->unfinished)
		return FATE_UNFINISHED;
	if (run->odd_state)
		return FATE_ODD_STATE;
	if (end_of(run) < options->since || start_of(run) >= options->until)
		return FATE_OUTSIDE;
	if (run->elapsed_secs == 0 && !run->has_steps && !run->out_of_memory)
		return FATE_NEVER_RAN;
	if (run->elapsed_secs < options->least_secs)
		return FATE_SHORT;
	if (isnan(run->limit_mib))
		return FATE_NO_LIMIT;
	return run->peak_mib > 0 ? FATE_COUNTED : FATE_UNMEASURED;
}

/* The run time that lies in the period. Where the job was suspended is not
 * recorded, so that is spread evenly. */
static double secs_within(const struct job_memory *run,
			  const struct slack_options *options)
{
	double start = start_of(run), end = end_of(run);

	if (!(end > start))
		return run->elapsed_secs;
	return run->elapsed_secs *
	       ((fmin(end, options->until) - fmax(start, options->since)) /
		(end - start));
}

static double gpu_size_of(const struct job_memory *run,
			  const struct slack_options *options)
{
	double typed = NAN, other = NAN;

	for (size_t i = 0; i < options->gpu_size_count; i++) {
		const struct gpu_size *size = &options->gpu_sizes[i];

		if (!*size->type)
			other = size->mib;
		else if (run->gpu_type &&
			 !strcasecmp(size->type, run->gpu_type))
			typed = size->mib;
	}
	return isnan(typed) ? other : typed;
}

static void measure_gpus(struct slack_job *job,
			 const struct slack_options *options)
{
	const struct job_memory *run = job->run;
	double granted = run->gpus * gpu_size_of(run, options);

	job->gpu_relative = job->gpu_peak_use = NAN;
	/* Slurm also writes 0 for what it could not measure. */
	if (!(run->gpus > 0) ||
	    (run->gpu_peak_mib == 0 && run->gpu_util_percent == 0))
		return;
	job->gpu_peak_use = fmin(run->gpu_util_percent / (100 * run->gpus), 1);
	if (run->gpu_peak_mib > 0 && granted > 0)
		job->gpu_relative = fmax(1 - run->gpu_peak_mib / granted, 0);
}

static void measure_job(struct slack_job *job, const struct job_memory *run,
			const struct slack_options *options)
{
	const char *const groups[] = {
		[SLACK_BY_CLUSTER] = run->cluster,
		[SLACK_BY_ACCOUNT] = run->account,
		[SLACK_BY_USER] = run->user,
		[SLACK_BY_PARTITION] = run->partition,
		[SLACK_BY_NOTHING] = NULL,
	};
	double idle_mib = fmax(run->limit_mib - run->peak_mib, 0);

	*job = (struct slack_job){
		.run = run,
		.group = groups[options->by],
		.fate = fate_of(run, options),
		.unseen_nodes = run->nodes > 1 && !run->has_launched,
		.secs = secs_within(run, options),
		.relative = idle_mib / run->limit_mib,
	};
	job->idle_mib_secs = idle_mib * job->secs;
	measure_gpus(job, options);
}

/* Mark copies, and keep only the jobs that ran to an end. Returns how many. */
static size_t keep_ended(struct slack_job **jobs, size_t count)
{
	size_t kept = 0;

	ARRAY_SORT(jobs, count, by_run);
	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count &&
		    !slack_compare_runs(jobs[i]->run, jobs[i + 1]->run))
			jobs[i]->fate = FATE_REPEATED;
		if (jobs[i]->fate == FATE_COUNTED ||
		    jobs[i]->fate >= FATE_SHORT)
			jobs[kept++] = jobs[i];
	}
	return kept;
}

static double period_of(const struct slack_options *options,
			struct slack_job *const *jobs, size_t count)
{
	double first = NAN, last = NAN;

	for (size_t i = 0; i < count; i++) {
		first = fmin(first, start_of(jobs[i]->run));
		last = fmax(last, end_of(jobs[i]->run));
	}

	double secs = (isnan(options->until) ? last : options->until) -
		      (isnan(options->since) ? first : options->since);
	return secs > 0 ? secs : NAN;
}

static void count_fates(struct slack *slack)
{
	for (size_t i = 0; i < slack->input->count; i++) {
		const struct slack_job *job = &slack->jobs[i];

		slack->fates[job->fate]++;
		if (job->fate != FATE_COUNTED)
			continue;
		slack->over_limit += job->run->peak_mib > job->run->limit_mib;
		slack->unknown_tasks += job->run->unknown_tasks;
		slack->estimated +=
			job->run->estimated && !job->run->unknown_tasks;
		slack->unseen_nodes += job->unseen_nodes;
		slack->untimed += !!isnan(job->secs);
	}
}

int slack_measure(struct slack *slack, const struct memory_log *input,
		  const struct slack_options *options, struct diag *err)
{
	struct slack_job **order =
		array_create(input->count, sizeof(struct slack_job *));
	int status = -1;

	*slack = (struct slack){
		.input = input,
		.options = *options,
		.jobs = array_create(input->count, sizeof(*slack->jobs)),
	};
	if (!order || !slack->jobs) {
		free(order);
		return diag_no_memory(err);
	}
	for (size_t i = 0; i < input->count; i++) {
		order[i] = &slack->jobs[i];
		measure_job(order[i], &input->jobs[i], options);
	}

	size_t ended = keep_ended(order, input->count);
	slack->period_secs = period_of(options, order, ended);
	if (!slack_group_jobs(slack, order, ended, err))
		status = slack_find_offenders(slack, order, ended, err);
	count_fates(slack);
	free(order);
	return status;
}

void slack_release(struct slack *slack)
{
	free(slack->jobs);
	free(slack->groups);
	free(slack->offenders);
	free(slack->values);
	free(slack->weights);
}
