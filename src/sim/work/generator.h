/* Made-up jobs: Poisson arrivals, widths that are powers of two, run times with
 * a long tail, limits that overstate them, and users of unequal appetite. */
#ifndef SIM_WORK_GENERATOR_H
#define SIM_WORK_GENERATOR_H

#include <stddef.h>

#include "sim/stats/random.h"
#include "sim/work/workload.h"
#include "util/diag.h"

#define GENERATOR_WIDTHS_MAX 32

struct generator {
	size_t jobs; /* 0: no generator */
	double load, mean_run_secs;

	/* Set by generator_prepare(). */
	int requests[GENERATOR_WIDTHS_MAX];
	double weights[GENERATOR_WIDTHS_MAX];
	size_t width_count;
	const int *users; /* the model's pool holds them */
	size_t user_count;
	double mean_gap_secs, max_secs;
};

/* Fit the generator to the workload's largest partition and to its users. A
 * tree without users gets four accounts of four. */
int generator_prepare(struct generator *generator, struct workload *workload,
		      struct diag *err);

/* Append the jobs. -1 when memory runs out. */
int generator_draw(const struct generator *generator, struct rng *rng,
		   struct job_list *jobs);

#endif
