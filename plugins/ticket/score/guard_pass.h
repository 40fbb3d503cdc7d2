/* The starvation guard within one pass: which jobs are lifted. Needs no lock.
 */
#ifndef TICKET_SCORE_GUARD_PASS_H
#define TICKET_SCORE_GUARD_PASS_H

#include <stddef.h>
#include <stdint.h>

#include "core/score/guard.h"
#include "score/pass_jobs.h"

/* A zeroed struct means that the guard is off. */
struct guard_pass {
	struct guard *guard; /* NULL unless the policy has one */
	size_t row_count;    /* entered so far */
	uint32_t *lifted;    /* job ids, one for each partition at most */
	size_t lifted_count;
};

/* -1 when memory runs out. */
int guard_pass_begin(struct guard_pass *guard_pass,
		     const struct cluster_copy *cluster);

/* Enter each job that was read and scored, in the order of the pass's jobs.
 * Reused jobs are never wide, and are not entered. */
void guard_pass_enter(struct guard_pass *guard_pass,
		      const struct pass_job *item, const struct job *rows,
		      const struct scoring *scoring);

/* Lift the winning jobs, and list their ids. */
void guard_pass_decide(struct guard_pass *guard_pass, struct pass_jobs *jobs,
		       const struct scoring *scoring);

void guard_pass_clear(struct guard_pass *guard_pass);

#endif
