/* How the runs of a simulation differ: each draws its work from the seed and
 * its own number, so every policy meets the same work. */
#ifndef SIM_WORK_RUN_VARIATION_H
#define SIM_WORK_RUN_VARIATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/work/arrivals.h"
#include "sim/work/generator.h"
#include "sim/work/workload.h"
#include "util/diag.h"

struct run_variation {
	uint64_t seed;
	struct generator generator;
	bool saturate;
	/* Under saturation, the stretch of time that is measured. */
	double from, until;
	/* A part of a log: the jobs that come from one time up to another, or
	 * with 0 up to the end. Those before it run as they are, unmeasured, so
	 * that it begins with the usage and the queue that they leave. */
	double part_from, part_until;
};

/* The half-life of usage, or a week without one; but no less than many passes.
 */
double run_variation_time_scale(const struct policy *policy);

/* Choose that stretch for a workload of renewing jobs: it begins when the usage
 * in the snapshot has faded, and lasts for secs, or if that is 0 for several of
 * the policy's time scales. Jobs are made longer if a run would have too many.
 */
int run_variation_settle(struct run_variation *variation,
			 struct workload *workload, const struct policy *policy,
			 double secs, struct diag *err);

/* Run 0 has a trace as it is, and a queue's jobs running to their limits. In
 * the others each user's weeks are shuffled, and run times are drawn. The
 * caller releases arrivals->jobs, whatever the result. -1 when memory runs out.
 */
int run_variation_draw(const struct run_variation *variation,
		       const struct workload *workload, size_t run,
		       struct arrivals *arrivals);

#endif
