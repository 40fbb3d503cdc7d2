/* Jobs that are not eligible yet: they wait for other jobs, or for a time.
 * Calls that return int give -1 when memory runs out. */
#ifndef SIM_ENGINE_DEFERRED_H
#define SIM_ENGINE_DEFERRED_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/work/workload.h"
#include "util/heap.h"

struct deferred {
	const struct dependencies *dependencies;
	struct job_list
		jobs;    /* a submit of NAN marks one that was given back */
	struct heap due; /* of those jobs, by when they become eligible */
	size_t *missing; /* for each condition: the events to come */
	struct gate_state *gates;
	size_t *behind, behind_room; /* for each job: the next at its gate */
};

/* Release it whatever the result. */
int deferred_init(struct deferred *deferred,
		  const struct dependencies *dependencies);
void deferred_release(struct deferred *deferred);

/* Keep a job until its submit time, and until its gate has opened. */
int deferred_add(struct deferred *deferred, const struct sim_job *job);

/* A job has started, or has ended for good. */
int deferred_signal(struct deferred *deferred, const struct sim_job *job,
		    bool started, double now);

/* When the next job becomes eligible; INFINITY if none is known to. */
double deferred_next_time(const struct deferred *deferred);

/* Give that job back, with that time as its submit time. */
struct sim_job deferred_pop(struct deferred *deferred);

#endif
