/* How full limits are. */
#ifndef ANALYSIS_WAIT_FILL_H
#define ANALYSIS_WAIT_FILL_H

#include <stddef.h>

#include "analysis/wait/wait.h"

struct limit_fill {
	/* Its use is NAN if that is hidden, or the limit is on one job. */
	struct limit_standing limit;
	const char *owner;
	/* For a limit on each user, account or association: which this is. */
	const char *user, *account;
	double fraction; /* what is used or promised, of what is allowed */
	size_t waiting;  /* the jobs that it stops */
};

/* Start from zeros; free items. */
struct limit_fills {
	struct limit_fill *items;
	size_t count, room;
};

/* Every limit that jobs share, once for each group, user or account that has a
 * job or an association under it; the fullest first. Returns 0, or -1 when
 * memory runs out. */
int limit_fills_all(struct waits *waits, struct limit_fills *fills);

/* Add every limit that binds one kind of job, unless it is there already. */
int limit_fills_add(struct waits *waits, const char *account, const char *user,
		    int partition, int qos, struct limit_fills *fills);

/* What running jobs add to an allocation's use in a minute. */
double limit_fill_rate(const struct waits *waits,
		       const struct limit_fill *fill);

#endif
