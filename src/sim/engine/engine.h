/* One run of a simulated cluster. Decisions are taken when jobs arrive or end;
 * at one instant all ends come first, then all arrivals, then the decision.
 *
 * - engine.c keeps the clock, and starts, ends and requeues jobs.
 * - deferred.h keeps a job back until its dependencies are met.
 * - backlog.h then holds it, in a lane of jobs that are alike.
 * - decision.c walks the waiting jobs from the best down, under the backfill of
 *   rules.h, and passes over those that limiter.h stops.
 * - ranker.h orders them, by the core's scorer, turns (lineup.h) and guard.
 * - ledger.h books and decays the usage that the scorer ranks on.
 * - allocator.h finds nodes on which a job delays no better one (claims.c), and
 *   the jobs that it preempts there (victims.c). reservations.h is its
 *   timetable of each node.
 * - srpt.h takes the place of all these under the order srpt. */
#ifndef SIM_ENGINE_ENGINE_H
#define SIM_ENGINE_ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/engine/rules.h"
#include "sim/work/arrivals.h"
#include "sim/work/workload.h"
#include "util/diag.h"

struct schedule {
	/* An entry for each run of a job, in the order in which they became
	 * eligible, and last the jobs that never did. Under srpt a job has one,
	 * whose start is its end less its run time, so that pauses count as
	 * waiting. */
	struct job_list jobs;
	bool overloaded; /* backlog_max stopped the run */
};

/* The caller releases schedule->jobs, whatever the result. */
int engine_run(const struct workload *workload, const struct rules *rules,
	       const struct arrivals *arrivals, struct schedule *schedule,
	       struct diag *err);

#endif
