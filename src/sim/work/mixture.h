/* The workload of the starvation study: Poisson arrivals with exponential run
 * times, known exactly, in a large class and a background of narrower ones. */
#ifndef SIM_WORK_MIXTURE_H
#define SIM_WORK_MIXTURE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/trace.h"
#include "util/diag.h"

#define MIXTURE_CLASSES_MAX 24
#define MIXTURE_POOL_MAX 1000000

enum family {
	FAMILY_POWERS,    /* 1, 2, 4, ... up to a quarter of the pool */
	FAMILY_MULTIPLES, /* u, 2u, 4u and 8u, with u to suit */
	FAMILY_TRACE,     /* those of a trace */
};

/* Widths in ascending order, and their weights. */
struct classes {
	double widths[MIXTURE_CLASSES_MAX], odds[MIXTURE_CLASSES_MAX];
	size_t count;
};

struct mixture_spec {
	double pool, load;
	double concurrency; /* the mean number of running jobs */
	double frequency;   /* the part of all jobs that is large */
	double mean_run_secs;
	enum family family;
	struct classes observed; /* for FAMILY_TRACE */
};

/* Make the classes for a large one of this width, which comes last. The weight
 * of the background's i-th is multiplied by theta^i, with theta such that load
 * and concurrency come out. Returns theta, or NAN if there is none. */
double mixture_solve(const struct mixture_spec *spec, double width,
		     struct classes *classes);

/* Take all but the pool from a trace, on GPUs or on CPUs. Large jobs take half
 * the pool or more. As run times are alike in the model, jobs are weighted by
 * theirs. */
int mixture_from_trace(struct mixture_spec *spec, const struct trace *trace,
		       bool gpus, struct diag *err);

#endif
