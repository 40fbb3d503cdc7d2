/* Samples of jobs, and the distribution of slack in each group. */
#include "config.h"

#include "cmd/slack/slack_private.h"

#include <math.h>

#include "sim/stats/random.h"
#include "sim/stats/stats.h"
#include "util/array.h"
#include "util/compare.h"

const double slack_fractions[SLACK_QUANTILES] = { 0.1, 0.25, 0.5, 0.75, 0.9 };

/* Within a group the counted jobs come first, in an order that does not depend
 * on the input's, so that neither does a sample. */
static int by_group(const void *left, const void *right)
{
	const struct slack_job *a = *(struct slack_job *const *)left;
	const struct slack_job *b = *(struct slack_job *const *)right;
	int order = compare_names(a->group, b->group);

	if (!order)
		order = (int)a->fate - (int)b->fate;
	return order ? order : slack_compare_runs(a->run, b->run);
}

static int by_slack(const void *left, const void *right)
{
	const struct slack_job *a = *(struct slack_job *const *)left;
	const struct slack_job *b = *(struct slack_job *const *)right;
	int order = (a->fate != FATE_COUNTED) - (b->fate != FATE_COUNTED);

	if (!order)
		order = compare_numbers(a->relative, b->relative);
	return order ? order : slack_compare_runs(a->run, b->run);
}

static int by_idle_memory(const void *left, const void *right)
{
	const struct slack_group *a = left, *b = right;
	int order = compare_numbers(b->idle_mib_secs, a->idle_mib_secs);

	return order ? order : compare_names(a->name, b->name);
}

/* Returns how many of the group's jobs could have been drawn. */
static size_t draw(struct slack_job **jobs, size_t count, size_t sample,
		   struct rng *rng)
{
	size_t eligible = 0;

	while (eligible < count && jobs[eligible]->fate == FATE_COUNTED)
		eligible++;
	if (!sample)
		return eligible;
	rng_shuffle(rng, jobs, eligible, sizeof(struct slack_job *));
	for (size_t i = 0; i < eligible; i++)
		if (eligible < sample)
			jobs[i]->fate = FATE_SMALL_GROUP;
		else if (i >= sample)
			jobs[i]->fate = FATE_NOT_DRAWN;
	return eligible;
}

/* A weighted quantile is the least value that has that part of the weight at or
 * below it. */
static void find_spreads(struct slack_group *group)
{
	double total = 0, sum = 0;

	for (size_t i = 0; i < group->counted; i++) {
		total += group->weights[i];
		sum += group->weights[i] * group->values[i];
	}
	group->per_job.mean = stats_mean(group->values, group->counted);
	group->weighted.mean = total > 0 ? sum / total : NAN;
	for (size_t q = 0; q < SLACK_QUANTILES; q++) {
		double below = 0, value = NAN;

		for (size_t i = 0;
		     i < group->counted && below < slack_fractions[q] * total;
		     i++) {
			below += group->weights[i];
			value = group->values[i];
		}
		group->weighted.quantiles[q] = value;
		group->per_job.quantiles[q] = stats_quantile(
			group->values, group->counted, slack_fractions[q]);
	}
}

static void add_gpus(struct slack_group *group, const struct slack_job *job)
{
	if (!isnan(job->gpu_peak_use)) {
		group->gpu_jobs++;
		group->gpu_peak_use += job->gpu_peak_use;
	}
	if (!isnan(job->gpu_relative)) {
		group->gpu_sized++;
		group->gpu_relative += job->gpu_relative;
	}
}

/* The group's values go into the slack's arrays from *used on. */
static void sum_up(struct slack *slack, struct slack_group *group,
		   struct slack_job **jobs, size_t count, size_t *used)
{
	double *values = slack->values + *used,
	       *weights = slack->weights + *used;
	bool timed = false;

	ARRAY_SORT(jobs, count, by_slack);
	for (size_t i = 0; i < count; i++) {
		const struct slack_job *job = jobs[i];

		group->ended += job->run->has_state;
		group->out_of_memory +=
			job->run->has_state && job->run->out_of_memory;
		if (job->fate != FATE_COUNTED)
			continue;
		values[group->counted] = job->relative;
		/* fmax() turns an unknown run time into no weight. */
		weights[group->counted++] =
			fmax(job->run->limit_mib * job->secs, 0);
		group->idle_mib_secs += fmax(job->idle_mib_secs, 0);
		timed |= !isnan(job->secs);
		add_gpus(group, job);
	}
	*used += group->counted;
	group->values = values;
	group->weights = weights;
	find_spreads(group);
	if (!timed)
		group->idle_mib_secs = NAN;
	group->idle_nodes = group->idle_mib_secs / slack->period_secs /
			    slack->options.node_mib;
	group->gpu_peak_use =
		group->gpu_jobs ? group->gpu_peak_use / (double)group->gpu_jobs
				: NAN;
	group->gpu_relative =
		group->gpu_sized
			? group->gpu_relative / (double)group->gpu_sized
			: NAN;
}

/* Refuse a grouping or a sample that would show nothing. */
static int check_groups(const struct slack *slack, struct diag *err)
{
	const struct slack_options *options = &slack->options;
	size_t largest = 0;

	for (size_t i = 0; i < slack->group_count; i++)
		if (slack->groups[i].eligible > largest)
			largest = slack->groups[i].eligible;
	if (options->by != SLACK_BY_NOTHING && slack->group_count == 1 &&
	    !slack->groups->name)
		return diag_fail(err,
				 "--by %s: the input has no such column; add "
				 "it to sacct's -o",
				 slack_by_names[options->by]);
	if (largest && options->sample > largest)
		return diag_fail(err,
				 "--sample %zu: no group has more than %zu "
				 "jobs to draw from",
				 options->sample, largest);
	return 0;
}

int slack_group_jobs(struct slack *slack, struct slack_job **jobs, size_t count,
		     struct diag *err)
{
	size_t room = 0, used = 0, size;
	struct rng rng;

	ARRAY_CREATE(slack->values, 2 * count);
	ARRAY_CREATE(slack->weights, 2 * count);
	if (!slack->values || !slack->weights ||
	    ARRAY_RESERVE(slack->groups, room, 1))
		return diag_no_memory(err);
	ARRAY_SORT(jobs, count, by_group);
	rng_seed(&rng, slack->options.seed, 0);
	for (size_t first = 0; first < count; first += size) {
		struct slack_group group = { .name = jobs[first]->group };

		for (size = 1; first + size < count &&
			       jobs[first + size]->group == group.name;)
			size++;
		group.eligible =
			draw(jobs + first, size, slack->options.sample, &rng);
		sum_up(slack, &group, jobs + first, size, &used);
		if (ARRAY_PUSH(slack->groups, slack->group_count, room, group) <
		    0)
			return diag_no_memory(err);
		slack->all.eligible += group.eligible;
	}
	sum_up(slack, &slack->all, jobs, count, &used);
	ARRAY_SORT(slack->groups, slack->group_count, by_idle_memory);
	if (check_groups(slack, err))
		return -1;
	if (slack->options.by == SLACK_BY_NOTHING)
		slack->group_count = 0;
	return 0;
}
