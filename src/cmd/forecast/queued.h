/* The work that a user has waiting, and how it is taken to run. */
#ifndef CMD_FORECAST_QUEUED_H
#define CMD_FORECAST_QUEUED_H

#include "analysis/projection.h"
#include "analysis/queue.h"
#include "core/snapshot.h"

struct queued_work {
	/* The waiting jobs, but for the held and those that can never start. */
	struct job_tally tally;
	size_t unsized; /* of those, without a known size or time limit */
	double gpu_hours, cpu_hours; /* of the rest, to their time limits */
	/* They start at once, and run as fast as their partitions and their
	 * arrays' throttles allow. For free(). */
	struct queued_run *runs;
	size_t count;
};

/* model is the snapshot's, fitted and perhaps edited. */
int queued_work_find(struct queued_work *work, const struct snapshot *snapshot,
		     const struct model *model, const struct limits *limits,
		     const struct policy *policy, int assoc, struct diag *err);

#endif
