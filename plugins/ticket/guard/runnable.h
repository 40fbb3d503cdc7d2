/* Whether a waiting job could run in a partition if other jobs made room for
 * it.
 *
 * A job's pending reason cannot tell: it is that of the last partition tried,
 * and outlives its cause. So this puts slurmctld's own tests to the job, as the
 * scheduler does, and looks at the nodes that are in service. */
#ifndef TICKET_GUARD_RUNNABLE_H
#define TICKET_GUARD_RUNNABLE_H

#include <time.h>

#include "host/compat.h"

enum runnable {
	RUNNABLE_YES,
	RUNNABLE_NOT_NOW,
	RUNNABLE_NOT_HERE, /* it has left the partition, or is not let in */
};

/* Needs the scheduler's locks: write on jobs, read on the rest. The job is left
 * as it was. */
enum runnable runnable_in(job_record_t *job, const char *partition, time_t now);

#endif
