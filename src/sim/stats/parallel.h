/* Running independent tasks on all cores. */
#ifndef SIM_STATS_PARALLEL_H
#define SIM_STATS_PARALLEL_H

#include <stddef.h>

#include "util/diag.h"

#define PARALLEL_THREADS_MAX 1024

/* How to run them. A cleared struct uses every core and shows nothing. */
struct workers {
	size_t threads; /* 0: as many as this process may run on */
	/* Called after each task, by one thread at a time. In the last call
	 * done equals count, even after a failure. */
	void (*progress)(const char *title, size_t done, size_t count);
	const char *title; /* of what is being done, or NULL */
};

/* Call task() for each index below count. For results that do not depend on the
 * thread count, a task writes only to a slot of its own and seeds its own
 * generator from the index. After a failure no more tasks begin, and err has
 * the message of the lowest index that failed. */
int parallel_run(const struct workers *workers, size_t count,
		 int (*task)(size_t index, void *context, struct diag *err),
		 void *context, struct diag *err);

#endif
