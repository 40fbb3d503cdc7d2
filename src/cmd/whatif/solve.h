/* A what-if backwards: the shares that one association needs to pass
 * another. */
#ifndef CMD_WHATIF_SOLVE_H
#define CMD_WHATIF_SOLVE_H

#include <stdbool.h>

#include "core/model.h"
#include "core/policy.h"
#include "util/diag.h"

struct solution {
	int subject, rival;
	bool ahead_now;
	/* The least shares that put the subject ahead; NAN when none do. */
	double shares;
	/* The account, at or above the subject, that meets the rival's side. */
	int fork;
	bool waiting_assumed; /* see rerank_assume_waiting() */
};

/* partition, which may be NULL, chooses the ranking under FairShareBy. */
int solve_shares(struct solution *solution, const struct model *model,
		 const struct policy *policy, const char *subject,
		 const char *rival, const char *partition, struct diag *err);

#endif
