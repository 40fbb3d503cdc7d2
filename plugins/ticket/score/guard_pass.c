#include "config.h"

#include "score/guard_pass.h"

#include <stdlib.h>

#include "util/array.h"

/* For the rows of reused jobs, which cannot win. */
#define NO_ROW SIZE_MAX

int guard_pass_begin(struct guard_pass *guard_pass,
		     const struct cluster_copy *cluster)
{
	size_t partitions = cluster->model->partition_count;

	if (!cluster_copy_guards(cluster))
		return 0;
	guard_pass->guard = guard_create(partitions);
	guard_pass->lifted =
		array_create(partitions, sizeof(*guard_pass->lifted));
	if (!guard_pass->guard || !guard_pass->lifted)
		return -1;
	guard_begin(guard_pass->guard);
	return 0;
}

void guard_pass_enter(struct guard_pass *guard_pass,
		      const struct pass_job *item, const struct job *rows,
		      const struct scoring *scoring)
{
	for (size_t i = 0; i < item->scores->row_count; i++)
		guard_offer(guard_pass->guard, scoring->cluster->scorer,
			    &rows[i], (double)scoring->now,
			    guard_pass->row_count++,
			    item->scores->rows[i].priority);
}

/* A lift must top the reused jobs too. */
static uint32_t highest_reused(const struct pass_jobs *jobs)
{
	uint32_t highest = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct pass_job *item = &jobs->items[i];

		if (!item->reused)
			continue;
		highest = MAX(highest, item->priority);
		for (size_t k = 0; item->several && k < item->scores->row_count;
		     k++)
			highest = MAX(highest, item->scores->rows[k].priority);
	}
	return highest;
}

static void adjust(struct guard_pass *guard_pass, struct pass_job *item,
		   size_t first_row)
{
	struct job_scores *scores = item->scores;

	for (size_t i = 0; i < scores->row_count; i++) {
		struct score_row *row = &scores->rows[i];
		size_t number = item->reused ? NO_ROW : first_row + i, winner;
		uint32_t plain = row->priority;

		if (row->partition < 0)
			continue;
		if (guard_lifted(guard_pass->guard, row->partition, &winner) &&
		    winner == number)
			guard_pass->lifted[guard_pass->lifted_count++] =
				item->id;
		row->priority = guard_adjust(guard_pass->guard, row->partition,
					     number, plain);
		/* A job that stays lifted has not changed. */
		if (row->priority != plain)
			item->changed =
				item->several || row->priority != item->before;
	}
	item->priority = scores->rows[scores->own].priority;
}

void guard_pass_decide(struct guard_pass *guard_pass, struct pass_jobs *jobs,
		       const struct scoring *scoring)
{
	static const struct job narrow = { .partition = -1 };
	uint32_t highest = highest_reused(jobs);
	size_t next_row = 0;

	guard_offer(guard_pass->guard, scoring->cluster->scorer, &narrow,
		    (double)scoring->now, NO_ROW, highest);
	for (size_t i = 0; i < jobs->count; i++) {
		struct pass_job *item = &jobs->items[i];

		/* Others give way only at the very top of the range. */
		if (!item->scores ||
		    (item->reused && highest < JOB_PRIORITY_MAX))
			continue;
		if (!item->fixed)
			adjust(guard_pass, item, next_row);
		if (!item->reused)
			next_row += item->scores->row_count;
	}
}

void guard_pass_clear(struct guard_pass *guard_pass)
{
	if (guard_pass->guard)
		guard_destroy(guard_pass->guard);
	free(guard_pass->lifted);
	*guard_pass = (struct guard_pass){ 0 };
}
