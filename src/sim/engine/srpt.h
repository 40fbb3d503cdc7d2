/* Preemptive greedy SRPT: at each event the whole machine is dealt out anew, to
 * the jobs with the least time left that fit. Pausing and moving are free. */
#ifndef SIM_ENGINE_SRPT_H
#define SIM_ENGINE_SRPT_H

#include "sim/engine/engine.h"
#include "sim/work/workload.h"

/* For engine_run(). Jobs are not renewed. -1 when memory runs out. */
int srpt_run(const struct workload *workload, const struct arrivals *arrivals,
	     struct schedule *schedule);

#endif
