/* The requests that leave the most memory idle, and what to ask for instead. */
#include "config.h"

#include "cmd/slack/slack_private.h"

#include <math.h>

#include "util/array.h"
#include "util/compare.h"

#define MIB_PER_GIB 1024

static int compare_requests(const struct job_memory *a,
			    const struct job_memory *b)
{
	int order = compare_numbers(a->limit_mib, b->limit_mib);

	if (!order)
		order = compare_numbers(a->nodes, b->nodes);
	if (!order)
		order = compare_names(a->user, b->user);
	if (!order)
		order = compare_names(a->name, b->name);
	return order ? order : compare_names(a->cluster, b->cluster);
}

static int by_request(const void *left, const void *right)
{
	const struct job_memory *a = (*(struct slack_job *const *)left)->run;
	const struct job_memory *b = (*(struct slack_job *const *)right)->run;
	int order = compare_requests(a, b);

	return order ? order : slack_compare_runs(a, b);
}

static int by_idle_memory(const void *left, const void *right)
{
	const struct slack_offender *a = left, *b = right;
	int order = compare_numbers(b->idle_mib_secs, a->idle_mib_secs);

	return order ? order : compare_requests(a->worst, b->worst);
}

/* Up to a figure that one would type: 300M, 12G. */
static double round_request(double mib)
{
	double step = mib > 4000 ? MIB_PER_GIB : 100;

	return ceil(mib / step) * step;
}

/* Every such job has a say, counted or not: one that was killed at once, or was
 * not drawn, still shows what the request must cover. */
static void advise(struct slack_offender *offender,
		   struct slack_job *const *jobs, size_t count)
{
	const struct job_memory *worst = offender->worst;
	bool killed = false, unseen = false, unknown_tasks = false;
	double node_peak_mib = 0;

	for (size_t i = 0; i < count; i++) {
		const struct job_memory *run = jobs[i]->run;

		killed |= run->out_of_memory;
		unknown_tasks |= run->unknown_tasks;
		unseen |=
			jobs[i]->unseen_nodes && jobs[i]->fate == FATE_COUNTED;
		node_peak_mib = fmax(node_peak_mib, run->node_peak_mib);
		offender->peak_mib = fmax(offender->peak_mib, run->peak_mib);
	}

	double mib = round_request(node_peak_mib * (1 + SLACK_MARGIN));
	if (killed)
		offender->advice = ADVICE_OUT_OF_MEMORY;
	else if (unknown_tasks)
		offender->advice = ADVICE_UNKNOWN_TASKS;
	else if (unseen)
		offender->advice = ADVICE_UNSEEN_NODES;
	else if (!(worst->nodes > 0))
		offender->advice = ADVICE_UNKNOWN_NODES;
	else if (mib * worst->nodes >= worst->limit_mib)
		offender->advice = ADVICE_KEEP;
	offender->suggested_mib = offender->advice == ADVICE_LOWER ? mib : NAN;
}

/* Returns whether these jobs, of one request, left memory idle. */
static bool sum_up(struct slack_offender *offender,
		   struct slack_job *const *jobs, size_t count)
{
	double most = 0;

	*offender = (struct slack_offender){ .advice = ADVICE_LOWER };
	for (size_t i = 0; i < count; i++) {
		const struct slack_job *job = jobs[i];

		if (job->fate != FATE_COUNTED || isnan(job->secs))
			continue;
		offender->jobs++;
		offender->idle_mib_secs += job->idle_mib_secs;
		if (job->idle_mib_secs > most) {
			most = job->idle_mib_secs;
			offender->worst = job->run;
		}
	}
	if (offender->worst)
		advise(offender, jobs, count);
	return offender->worst;
}

int slack_find_offenders(struct slack *slack, struct slack_job **jobs,
			 size_t count, struct diag *err)
{
	size_t room = 0, size;

	ARRAY_SORT(jobs, count, by_request);
	for (size_t first = 0; first < count; first += size) {
		for (size = 1; first + size < count &&
			       !compare_requests(jobs[first]->run,
						 jobs[first + size]->run);)
			size++;
		if (ARRAY_RESERVE(slack->offenders, room,
				  slack->offender_count + 1))
			return diag_no_memory(err);
		slack->offender_count +=
			sum_up(&slack->offenders[slack->offender_count],
			       jobs + first, size);
	}
	ARRAY_SORT(slack->offenders, slack->offender_count, by_idle_memory);
	return 0;
}
