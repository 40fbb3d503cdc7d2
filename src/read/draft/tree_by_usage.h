/* Which account is inside which, when a listing has lost its indentation. The
 * order of the rows leaves few candidates, and the figures rule out the rest.
 */
#ifndef READ_DRAFT_TREE_BY_USAGE_H
#define READ_DRAFT_TREE_BY_USAGE_H

#include <stdbool.h>

#include "read/draft/tree_listing.h"

/* Give a parent to each shown account of a listing whose users have theirs.
 * *assumed becomes an account that was put under the root for want of a sign
 * of any nesting, or NULL. Fails where a nested tree has two readings. */
int tree_listing_nest_by_usage(struct tree_listing *listing,
			       const struct tree_row **assumed,
			       struct diag *err);

#endif
