/* The starvation guard within one pass: which jobs are lifted. Needs no lock.
 */
#ifndef TICKET_SCORE_GUARD_PASS_H
#define TICKET_SCORE_GUARD_PASS_H

#include <stddef.h>
#include <stdint.h>

#include "core/score/guard.h"
#include "score/pass_jobs.h"

/* A cleared one is not held. */
struct guard_pass {
	struct guard *guard; /* NULL unless the policy has one */
	size_t row_count;    /* entered so far */
	uint32_t *lifted;    /* job ids, one for each partition at most */
	size_t lifted_count;
};

/* -1 when memory runs out. */
int guard_pass_begin(struct guard_pass *contest,
		     const struct cluster_copy *view);

/* Enter each job that was read and scored, in the order of the sheet. Those
 * that are reused are never wide. */
void guard_pass_enter(struct guard_pass *contest, const struct pass_job *entry,
		      const struct job *rows, const struct scoring *scoring);

/* Lift the winners in the sheet, and list them. */
void guard_pass_decide(struct guard_pass *contest, struct pass_jobs *sheet,
		       const struct scoring *scoring);

void guard_pass_clear(struct guard_pass *contest);

#endif
