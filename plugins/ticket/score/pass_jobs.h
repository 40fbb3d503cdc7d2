/* Lists of entries, and of their cards. */
#ifndef TICKET_SCORE_PASS_JOBS_H
#define TICKET_SCORE_PASS_JOBS_H

#include <stddef.h>
#include <stdint.h>

#include "score/pass_job.h"

/* A cleared sheet is empty. That of a pass has every job, in order of id. */
struct pass_jobs {
	struct pass_job *entries;
	size_t count, room;
	uint32_t highest_id; /* that has been looked for */
};

/* Make room for this many entries in all; -1 when memory runs out. */
int pass_jobs_reserve(struct pass_jobs *sheet, size_t count);

/* Append an entry without a card. NULL when memory runs out. */
struct pass_job *pass_jobs_note(struct pass_jobs *sheet,
				const job_record_t *job);

/* The entry of a job in the sheet of a pass, or NULL. */
struct pass_job *pass_jobs_find(const struct pass_jobs *sheet, uint32_t id);

/* Put it in order of id. */
void pass_jobs_sort(struct pass_jobs *sheet);

/* Free it with all its cards. */
void pass_jobs_clear(struct pass_jobs *sheet);

/* The cards of a pass's sheet, in the same order, for sprio to find while the
 * next pass works on the sheet. A cleared deck is empty. */
struct score_index {
	struct deck_slot {
		uint32_t id;
		bool fixed;
		struct job_scores *card; /* may be NULL */
	} * slots;
	size_t count, room;
	bool side;
};

/* A job's card, if it has columns; otherwise NULL. */
struct job_scores *score_index_find(const struct score_index *deck,
				    uint32_t id);

/* Free it with all its cards. */
void score_index_clear(struct score_index *deck);

#endif
