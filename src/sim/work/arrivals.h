/* The jobs that come to a simulated cluster in one run. */
#ifndef SIM_WORK_ARRIVALS_H
#define SIM_WORK_ARRIVALS_H

#include <stddef.h>

#include "sim/stats/random.h"
#include "sim/work/workload.h"

/* The work of one run. */
struct arrivals {
	struct job_list jobs; /* in order of submission */
	double renew_until;   /* when JOB_RENEWS stops */
	struct rng rng;       /* for the run times of renewed jobs */
	double stop_time;     /* INFINITY to run until all is done */
	size_t backlog_max;   /* stop if more jobs wait; 0 for no limit */
};

/* A run time for a job of which only the limit is known: between half of it and
 * all of it. */
double arrivals_draw_run(struct rng *rng, double limit_secs);

#endif
