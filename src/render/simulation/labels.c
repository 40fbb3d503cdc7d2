/* What the figures and groups of a simulation are called, and their order. */
#include "config.h"

#include "render/simulation/answer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/compare.h"
#include "util/heap.h"

#define QUANTITY(key, header, name, unit, index)                               \
	{                                                                      \
		key, key "_margin", header, name, unit, index                  \
	}

const struct quantity group_quantities[] = {
	QUANTITY("mean_wait_secs", "MEAN_WAIT", "mean wait", AXIS_SECONDS,
		 MEASURE_MEAN_WAIT),
	QUANTITY("p99_wait_secs", "P99_WAIT", "99th percentile wait",
		 AXIS_SECONDS, MEASURE_P99_WAIT),
	QUANTITY("max_wait_secs", "LONGEST", "longest wait", AXIS_SECONDS,
		 MEASURE_MAX_WAIT),
	QUANTITY("mean_bounded_slowdown", "SLOWDOWN", "mean bounded slowdown",
		 AXIS_PLAIN, MEASURE_SLOWDOWN),
	QUANTITY("delivered_share", "DELIVERED", "delivered share",
		 AXIS_PERCENT, MEASURE_DELIVERED),
	{ NULL },
};

const struct oddity_name oddity_names[ODD_COUNT] = {
	[ODD_NO_SUBMIT_TIME] = { "no_submit_time", "no time of submission" },
	[ODD_NO_RUN_TIME] = { "no_run_time", "no run time" },
	[ODD_NO_SIZE] = { "no_size", "none of the cluster's CPUs or GPUs" },
	[ODD_TOO_WIDE] = { "too_wide", "too wide for the machine" },
	[ODD_NO_PARTITION] = { "no_partition", "no nodes in their partition" },
	[ODD_NOT_ELIGIBLE] = { "not_eligible",
			       "held, deferred or stopped by a limit" },
	[ODD_CUT_SHORT] = { "ended_at_limit", "ended at their time limit" },
	[ODD_STILL_RUNNING] = { "still_running",
				"still running when the log was taken" },
};

void simulation_headlines(const struct simulation *simulation,
			  struct quantity headlines[HEADLINES_MAX])
{
	const struct quantity others[] = {
		QUANTITY("light_mean_wait_secs", "LIGHT",
			 "mean wait of light accounts", AXIS_SECONDS,
			 measure_index(GROUP_LIGHT, MEASURE_MEAN_WAIT)),
		QUANTITY("wide_mean_wait_secs", "WIDE",
			 "mean wait of wide jobs", AXIS_SECONDS,
			 measure_index(GROUP_WIDE, MEASURE_MEAN_WAIT)),
		QUANTITY("utilization", "UTILISATION", "utilisation",
			 AXIS_PERCENT,
			 TOTAL_UTILIZATION + simulation->workload->leading),
		QUANTITY("share_error", "SHARE_ERROR", "share error",
			 AXIS_PLAIN, TOTAL_SHARE_ERROR),
		QUANTITY("first_job_wait_secs", "FIRST_JOB",
			 "mean wait of first jobs", AXIS_SECONDS,
			 TOTAL_FIRST_JOB_WAIT),
		{ NULL },
	};
	size_t count = 0;

	for (; group_quantities[count].index != MEASURE_DELIVERED; count++) {
		headlines[count] = group_quantities[count];
		headlines[count].index += measure_index(GROUP_ALL, 0);
	}
	for (size_t i = 0; i < COUNT_OF(others); i++)
		headlines[count++] = others[i];
}

struct confidence_interval width_class_bounds(size_t width_class)
{
	double most = floor(ldexp(1, (int)width_class - 1));

	return (struct confidence_interval){ most ? floor(most / 2) + 1 : 0,
					     most };
}

const char *simulation_assoc_label(const struct simulation *simulation,
				   int index, char buffer[GROUP_LABEL_MAX])
{
	const struct assoc *assoc = &simulation->workload->model->assocs[index];

	if (!assoc->user || !assoc->parent)
		return assoc->user ? assoc->user : assoc->account;
	snprintf(buffer, GROUP_LABEL_MAX, "%s/%s", assoc->account, assoc->user);
	return buffer;
}

const char *simulation_group_label(const struct simulation *simulation,
				   size_t group, char buffer[GROUP_LABEL_MAX])
{
	const struct grouping *grouping = &simulation->grouping;
	size_t first_owner = group_of_owner(grouping, 0);

	if (group < first_owner) {
		struct confidence_interval of =
			width_class_bounds(group - GROUP_FIRST_WIDTH);

		snprintf(buffer, GROUP_LABEL_MAX,
			 of.low < of.high ? "%.0f-%.0f" : "%.0f", of.low,
			 of.high);
		return buffer;
	}
	return simulation_assoc_label(
		simulation, grouping->owners[group - first_owner].assoc,
		buffer);
}

size_t *simulation_groups(const struct simulation *simulation, bool owners,
			  size_t *count)
{
	const struct grouping *grouping = &simulation->grouping;
	size_t first = owners ? group_of_owner(grouping, 0) : GROUP_FIRST_WIDTH;
	size_t all = owners ? grouping->owner_count : grouping->width_count;
	size_t *groups = array_create(all, sizeof(*groups));
	struct heap order = { 0 };

	for (size_t group = first; groups && group < first + all; group++) {
		double served = simulation_estimate(
					simulation, 0,
					measure_index(group, MEASURE_DELIVERED))
					.mean;
		double jobs =
			simulation_estimate(simulation, 0,
					    measure_index(group, MEASURE_JOBS))
				.mean;

		if ((owners || jobs > 0) &&
		    heap_push(&order, owners && served > 0 ? -served : 0,
			      group)) {
			free(groups);
			groups = NULL;
		}
	}
	for (*count = 0; groups && order.count;)
		groups[(*count)++] = heap_pop(&order).id;
	heap_release(&order);
	return groups;
}

static int by_start(const void *left, const void *right)
{
	const struct sim_job *a = *(const struct sim_job *const *)left;
	const struct sim_job *b = *(const struct sim_job *const *)right;

	int order = compare_numbers(-b->start, -a->start);

	if (order)
		return order;
	return (a > b) - (a < b);
}

const struct sim_job **simulation_starts(const struct simulation *simulation,
					 size_t variant, size_t *count)
{
	const struct job_list *jobs = &simulation->schedules[variant];
	const struct sim_job **starts =
		array_create(jobs->count, sizeof(const struct sim_job *));

	*count = 0;
	if (!starts)
		return NULL;
	for (size_t i = 0; i < jobs->count; i++)
		if (!(jobs->at[i].flags & JOB_RUNNING))
			starts[(*count)++] = &jobs->at[i];
	ARRAY_SORT(starts, *count, by_start);
	return starts;
}
