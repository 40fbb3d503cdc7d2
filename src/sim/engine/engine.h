/* One run of a simulated cluster. Decisions are taken when jobs arrive or end;
 * at one instant all ends come first, then all arrivals, then the decision. */
#ifndef SIM_ENGINE_ENGINE_H
#define SIM_ENGINE_ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/engine/rules.h"
#include "sim/work/arrivals.h"
#include "sim/work/workload.h"
#include "util/diag.h"

struct schedule {
	/* Those of the feed that arrived and any renewed ones, in order of
	 * submission. A preempted job's start is its end less its run time, so
	 * that its pauses count as waiting. */
	struct job_list jobs;
	bool overloaded; /* backlog_max stopped the run */
};

/* The caller releases schedule->jobs, whatever the result. */
int engine_run(const struct workload *workload, const struct rules *rules,
	       const struct arrivals *feed, struct schedule *schedule,
	       struct diag *err);

#endif
