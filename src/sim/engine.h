/* One run of a simulated cluster. Decisions are taken when jobs arrive or end;
 * at one instant all ends come first, then all arrivals, then the decision. */
#ifndef SIM_ENGINE_H
#define SIM_ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/diag.h"
#include "sim/random.h"
#include "sim/rules.h"
#include "sim/workload.h"

/* The work of one run. */
struct feed {
	struct job_list jobs; /* in order of submission */
	double renew_until;   /* when JOB_RENEWS stops */
	struct rng rng;       /* for the run times of renewed jobs */
	double stop_time;     /* INFINITY to run until all is done */
	size_t backlog_max;   /* stop if more jobs wait; 0 for no limit */
};

struct schedule {
	/* Those of the feed that arrived and any renewed ones, in order of
	 * submission. A preempted job's start is its end less its run time, so
	 * that its pauses count as waiting. */
	struct job_list jobs;
	bool overloaded; /* backlog_max stopped the run */
};

/* The caller releases schedule->jobs, whatever the result. */
int engine_run(const struct workload *workload, const struct rules *rules,
	       const struct feed *feed, struct schedule *schedule,
	       struct diag *err);

/* A run time for a job of which only the limit is known: between half of it and
 * all of it. */
double engine_draw_run(struct rng *rng, double limit_secs);

#endif
