/* The middle of a pass: ranking and scoring. Jobs that cannot be reused are
 * read in slices, one for each hold of the job lock. Both follow
 * reuse_choose(), and are called with no lock held. */
#ifndef TICKET_PASS_SCORE_H
#define TICKET_PASS_SCORE_H

#include "pass.h"

/* Rank the tree of the pass's cluster copy. */
void pass_rank(struct pass *pass);

/* Score the pass's jobs, lifts included. Returns -1 when memory runs out. */
int pass_score(struct pass *pass);

#endif
