/* One run of a simulated cluster. Decisions are taken when jobs arrive or end;
 * at one instant all ends come first, then all arrivals, then the decision.
 *
 * - engine.c keeps the clock, and in each decision walks the waiting jobs from
 *   the best down, under the backfill of rules.h.
 * - backlog.h holds the waiting jobs, in a lane for each shape.
 * - ranker.h orders them, by the core's scorer and starvation guard.
 * - ledger.h books and decays the usage that the scorer ranks on.
 * - reservations.h knows what is free on each node, now and later, and so
 *   whether a job can start without delaying a better one.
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
	/* The jobs that arrived and any renewed ones, in order of
	 * submission. A preempted job's start is its end less its run time, so
	 * that its pauses count as waiting. */
	struct job_list jobs;
	bool overloaded; /* backlog_max stopped the run */
};

/* The caller releases schedule->jobs, whatever the result. */
int engine_run(const struct workload *workload, const struct rules *rules,
	       const struct arrivals *arrivals, struct schedule *schedule,
	       struct diag *err);

#endif
