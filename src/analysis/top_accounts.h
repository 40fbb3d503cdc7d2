/* The top-level accounts: the first rivals on the way down from the root. */
#ifndef ANALYSIS_TOP_ACCOUNTS_H
#define ANALYSIS_TOP_ACCOUNTS_H

#include <stddef.h>

#include "core/model.h"
#include "core/rank/rank.h"

struct top_accounts {
	/* Their parent: the root, unless one account holds all usage, in which
	 * case the rivals are inside it. */
	int trunk;
	/* The largest part of the trunk's usage or shares comes first. */
	int *items;
	size_t count;
	/* For each association, the index in items of its top account, or -1.
	 */
	int *of;
};

/* The tree must have been ranked. Returns -1 when memory runs out. Call
 * top_accounts_release() whatever the result. */
int top_accounts_find(struct top_accounts *top, const struct model *model,
		      const struct ranking *ranking);
void top_accounts_release(struct top_accounts *top);

#endif
