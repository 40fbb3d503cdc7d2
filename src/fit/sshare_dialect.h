/* What the normalised columns of sshare mean in one input. */
#ifndef FIT_SSHARE_DIALECT_H
#define FIT_SSHARE_DIALECT_H

#include "fit/fit_private.h"

/* By the figures where they tell, and else by PriorityFlags. */
enum sshare_dialect sshare_dialect_find(const struct model *model,
					const struct policy *policy);

/* Set loose in the rows, which must have their owners. */
void sshare_dialect_mark_loose(struct fit *fit);

/* classic's factor over bounds of E and S. */
struct bounds decayed_bounds(struct bounds effective, struct bounds shares,
			     double dampening);

#endif
