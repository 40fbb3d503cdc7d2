/* Applies the core's limits, and the throttles of arrays, to the jobs of one
 * run. Jobs of a lane have the same limits. Calls that return int give -1 when
 * memory runs out. */
#ifndef SIM_ENGINE_LIMITER_H
#define SIM_ENGINE_LIMITER_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/engine/allocator.h"
#include "sim/engine/rules.h"
#include "sim/work/workload.h"

struct limiter;

/* Whether anything is limited, so that a run needs a limiter. */
bool limiter_is_needed(const struct workload *workload,
		       const struct rules *rules);

struct limiter *limiter_create(const struct workload *workload,
			       const struct rules *rules);
void limiter_destroy(struct limiter *limiter);

/* Take note of the next lane, whose jobs are like this one. */
int limiter_add_lane(struct limiter *limiter, const struct sim_job *job);

/* Move the clock on, before anything else happens at that time. */
void limiter_advance(struct limiter *limiter, double now);

/* Whether a lane's job with this time limit may start now. */
bool limiter_allows(struct limiter *limiter, size_t lane, double secs);

/* Whether a job was refused since the clock moved that the passing of time
 * alone may let in. */
bool limiter_awaits_time(const struct limiter *limiter);

int limiter_start(struct limiter *limiter, size_t lane,
		  const struct allocation *allocation);
void limiter_end(struct limiter *limiter, size_t lane,
		 const struct allocation *allocation);

#endif
