#include "config.h"

#include "score/pass_jobs.h"

#include <stdlib.h>

#include "util/array.h"

int pass_jobs_reserve(struct pass_jobs *sheet, size_t count)
{
	return array_reserve(&sheet->entries, &sheet->room, count,
			     sizeof(*sheet->entries));
}

struct pass_job *pass_jobs_note(struct pass_jobs *sheet,
				const job_record_t *job)
{
	if (pass_jobs_reserve(sheet, sheet->count + 1))
		return NULL;
	sheet->entries[sheet->count] = pass_job_of(job);
	return &sheet->entries[sheet->count++];
}

/* Entries and slots both begin with their id. */
static int compare_ids(const void *a, const void *b)
{
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

	return (x > y) - (x < y);
}

static void *find(const void *items, size_t count, size_t size, uint32_t id)
{
	return count ? bsearch(&id, items, count, size, compare_ids) : NULL;
}

struct pass_job *pass_jobs_find(const struct pass_jobs *sheet, uint32_t id)
{
	return find(sheet->entries, sheet->count, sizeof(*sheet->entries), id);
}

void pass_jobs_sort(struct pass_jobs *sheet)
{
	qsort(sheet->entries, sheet->count, sizeof(*sheet->entries),
	      compare_ids);
}

void pass_jobs_clear(struct pass_jobs *sheet)
{
	for (size_t i = 0; i < sheet->count; i++)
		free(sheet->entries[i].card);
	free(sheet->entries);
	*sheet = (struct pass_jobs){ 0 };
}

struct job_scores *score_index_find(const struct score_index *deck, uint32_t id)
{
	const struct deck_slot *slot =
		find(deck->slots, deck->count, sizeof(*slot), id);

	return slot && !slot->fixed ? slot->card : NULL;
}

void score_index_clear(struct score_index *deck)
{
	for (size_t i = 0; i < deck->count; i++)
		free(deck->slots[i].card);
	free(deck->slots);
	*deck = (struct score_index){ 0 };
}
