/* Users who are ranked against the order of their accounts. */
#ifndef ANALYSIS_INVERSION_H
#define ANALYSIS_INVERSION_H

#include <stddef.h>

#include "core/model.h"
#include "core/rank/rank.h"

/* Two siblings, of which at least one is an account, and a user of each. All
 * are indices of associations; a sibling that is a user stands for itself. */
struct inversion {
	int more_served, less_served;
	int winner; /* the best user of more_served */
	int loser;  /* the worst user of less_served, who has a lower factor */
	double gap; /* between their factors */
};

/* Find, for each sibling that has any, its widest inversion over a less-served
 * one; the widest of all comes first. factors has one for each association: NAN
 * leaves a user out, as for those who do not wait. The ranking must have been
 * run, by any algorithm. Takes n log n time. The result is for free(); NULL
 * when memory runs out. */
struct inversion *inversions_find(const struct model *model,
				  const struct ranking *ranking,
				  const double *factors, size_t *count);

#endif
