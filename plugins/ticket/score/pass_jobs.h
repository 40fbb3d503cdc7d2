/* Lists of entries, and of their cards. */
#ifndef TICKET_SCORE_PASS_JOBS_H
#define TICKET_SCORE_PASS_JOBS_H

#include <stddef.h>
#include <stdint.h>

#include "score/pass_job.h"

/* A cleared sheet is empty. That of a pass has every job, in order of id. */
struct sheet {
	struct entry *entries;
	size_t count, room;
	uint32_t highest_id; /* that has been looked for */
};

/* Make room for this many entries in all; -1 when memory runs out. */
int sheet_reserve(struct sheet *sheet, size_t count);

/* Append an entry without a card. NULL when memory runs out. */
struct entry *sheet_note(struct sheet *sheet, const job_record_t *job);

/* The entry of a job in the sheet of a pass, or NULL. */
struct entry *sheet_find(const struct sheet *sheet, uint32_t id);

/* Put it in order of id. */
void sheet_sort(struct sheet *sheet);

/* Free it with all its cards. */
void sheet_clear(struct sheet *sheet);

/* The cards of a pass's sheet, in the same order, for sprio to find while the
 * next pass works on the sheet. A cleared deck is empty. */
struct deck {
	struct deck_slot {
		uint32_t id;
		bool fixed;
		struct card *card; /* may be NULL */
	} * slots;
	size_t count, room;
	bool side;
};

/* A job's card, if it has columns; otherwise NULL. */
struct card *deck_find(const struct deck *deck, uint32_t id);

/* Free it with all its cards. */
void deck_clear(struct deck *deck);

#endif
