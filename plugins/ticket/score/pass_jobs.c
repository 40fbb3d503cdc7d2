#include "config.h"

#include "score/pass_jobs.h"

#include <stdlib.h>

#include "util/array.h"

int pass_jobs_reserve(struct pass_jobs *jobs, size_t count)
{
	return ARRAY_RESERVE(jobs->items, jobs->room, count);
}

struct pass_job *pass_jobs_note(struct pass_jobs *jobs, const job_record_t *job)
{
	if (pass_jobs_reserve(jobs, jobs->count + 1))
		return NULL;
	jobs->items[jobs->count] = pass_job_of(job);
	return &jobs->items[jobs->count++];
}

/* A pass_job and a score_slot both begin with their id. */
static int compare_ids(const void *a, const void *b)
{
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

	return (x > y) - (x < y);
}

static void *find(const void *items, size_t count, size_t size, uint32_t id)
{
	return count ? bsearch(&id, items, count, size, compare_ids) : NULL;
}

struct pass_job *pass_jobs_find(const struct pass_jobs *jobs, uint32_t id)
{
	return find(jobs->items, jobs->count, sizeof(*jobs->items), id);
}

void pass_jobs_sort(struct pass_jobs *jobs)
{
	ARRAY_SORT(jobs->items, jobs->count, compare_ids);
}

void pass_jobs_clear(struct pass_jobs *jobs)
{
	for (size_t i = 0; i < jobs->count; i++)
		free(jobs->items[i].scores);
	free(jobs->items);
	*jobs = (struct pass_jobs){ 0 };
}

struct job_scores *score_index_find(const struct score_index *index,
				    uint32_t id)
{
	const struct score_slot *slot =
		find(index->slots, index->count, sizeof(*slot), id);

	return slot && !slot->fixed ? slot->scores : NULL;
}

void score_index_clear(struct score_index *index)
{
	for (size_t i = 0; i < index->count; i++)
		free(index->slots[i].scores);
	free(index->slots);
	*index = (struct score_index){ 0 };
}
