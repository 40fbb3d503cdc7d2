/* The starvation guard within one pass: which jobs are lifted. Needs no lock.
 */
#ifndef TICKET_SCORE_GUARD_PASS_H
#define TICKET_SCORE_GUARD_PASS_H

#include <stddef.h>
#include <stdint.h>

#include "core/score/guard.h"
#include "score/pass_jobs.h"

/* A cleared one is not held. */
struct contest {
	struct guard *guard; /* NULL unless the policy has one */
	size_t row_count;    /* entered so far */
	uint32_t *lifted;    /* job ids, one for each partition at most */
	size_t lifted_count;
};

/* -1 when memory runs out. */
int contest_begin(struct contest *contest, const struct view *view);

/* Enter each job that was read and scored, in the order of the sheet. Those
 * that are reused are never wide. */
void contest_enter(struct contest *contest, const struct entry *entry,
		   const struct job *rows, const struct scoring *scoring);

/* Lift the winners in the sheet, and list them. */
void contest_decide(struct contest *contest, struct sheet *sheet,
		    const struct scoring *scoring);

void contest_clear(struct contest *contest);

#endif
