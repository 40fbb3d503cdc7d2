#include "config.h"

#include "score/guard_pass.h"

#include <stdlib.h>

#include "util/array.h"

/* For the rows of reused jobs, which cannot win. */
#define NO_ROW SIZE_MAX

int guard_pass_begin(struct guard_pass *contest,
		     const struct cluster_copy *view)
{
	size_t partitions = view->model->partition_count;

	if (!cluster_copy_guards(view))
		return 0;
	contest->guard = guard_create(partitions);
	contest->lifted = array_create(partitions, sizeof(*contest->lifted));
	if (!contest->guard || !contest->lifted)
		return -1;
	guard_begin(contest->guard);
	return 0;
}

void guard_pass_enter(struct guard_pass *contest, const struct pass_job *entry,
		      const struct job *rows, const struct scoring *scoring)
{
	for (size_t i = 0; i < entry->card->row_count; i++)
		guard_offer(contest->guard, scoring->view->scorer, &rows[i],
			    (double)scoring->now, contest->row_count++,
			    entry->card->rows[i].priority);
}

/* A lift must top the reused jobs too. */
static uint32_t highest_reused(const struct pass_jobs *sheet)
{
	uint32_t highest = 0;

	for (size_t i = 0; i < sheet->count; i++) {
		const struct pass_job *entry = &sheet->entries[i];

		if (!entry->reused)
			continue;
		highest = MAX(highest, entry->priority);
		for (size_t k = 0; entry->several && k < entry->card->row_count;
		     k++)
			highest = MAX(highest, entry->card->rows[k].priority);
	}
	return highest;
}

static void adjust(struct guard_pass *contest, struct pass_job *entry,
		   size_t first_row)
{
	struct job_scores *card = entry->card;

	for (size_t i = 0; i < card->row_count; i++) {
		struct card_row *row = &card->rows[i];
		size_t number = entry->reused ? NO_ROW : first_row + i, winner;
		uint32_t plain = row->priority;

		if (row->partition < 0)
			continue;
		if (guard_lifted(contest->guard, row->partition, &winner) &&
		    winner == number)
			contest->lifted[contest->lifted_count++] = entry->id;
		row->priority = guard_adjust(contest->guard, row->partition,
					     number, plain);
		/* A job that stays lifted has not changed. */
		if (row->priority != plain)
			entry->changed = entry->several ||
					 row->priority != entry->before;
	}
	entry->priority = card->rows[card->own].priority;
}

void guard_pass_decide(struct guard_pass *contest, struct pass_jobs *sheet,
		       const struct scoring *scoring)
{
	static const struct job narrow = { .partition = -1 };
	uint32_t highest = highest_reused(sheet);
	size_t next_row = 0;

	guard_offer(contest->guard, scoring->view->scorer, &narrow,
		    (double)scoring->now, NO_ROW, highest);
	for (size_t i = 0; i < sheet->count; i++) {
		struct pass_job *entry = &sheet->entries[i];

		/* Others give way only at the very top of the range. */
		if (!entry->card ||
		    (entry->reused && highest < JOB_PRIORITY_MAX))
			continue;
		if (!entry->fixed)
			adjust(contest, entry, next_row);
		if (!entry->reused)
			next_row += entry->card->row_count;
	}
}

void guard_pass_clear(struct guard_pass *contest)
{
	if (contest->guard)
		guard_destroy(contest->guard);
	free(contest->lifted);
	*contest = (struct guard_pass){ 0 };
}
