#include "config.h"

#include "score/pass_jobs.h"

#include <stdlib.h>

#include "util/array.h"

int sheet_reserve(struct sheet *sheet, size_t count)
{
	return array_reserve(&sheet->entries, &sheet->room, count,
			     sizeof(*sheet->entries));
}

struct entry *sheet_note(struct sheet *sheet, const job_record_t *job)
{
	if (sheet_reserve(sheet, sheet->count + 1))
		return NULL;
	sheet->entries[sheet->count] = entry_of(job);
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

struct entry *sheet_find(const struct sheet *sheet, uint32_t id)
{
	return find(sheet->entries, sheet->count, sizeof(*sheet->entries), id);
}

void sheet_sort(struct sheet *sheet)
{
	qsort(sheet->entries, sheet->count, sizeof(*sheet->entries),
	      compare_ids);
}

void sheet_clear(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->count; i++)
		free(sheet->entries[i].card);
	free(sheet->entries);
	*sheet = (struct sheet){ 0 };
}

struct card *deck_find(const struct deck *deck, uint32_t id)
{
	const struct deck_slot *slot =
		find(deck->slots, deck->count, sizeof(*slot), id);

	return slot && !slot->fixed ? slot->card : NULL;
}

void deck_clear(struct deck *deck)
{
	for (size_t i = 0; i < deck->count; i++)
		free(deck->slots[i].card);
	free(deck->slots);
	*deck = (struct deck){ 0 };
}
