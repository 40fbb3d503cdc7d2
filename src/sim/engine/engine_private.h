/* An engine's insides, for engine.c and decision.c. Calls that return int give
 * -1 when memory runs out. */
#ifndef SIM_ENGINE_ENGINE_PRIVATE_H
#define SIM_ENGINE_ENGINE_PRIVATE_H

#include "sim/engine/backlog.h"
#include "sim/engine/deferred.h"
#include "sim/engine/engine.h"
#include "sim/engine/limiter.h"
#include "sim/engine/allocator.h"
#include "sim/engine/ranker.h"
#include "sim/work/key_index.h"
#include "util/heap.h"

struct engine {
	const struct workload *workload;
	const struct rules *rules;
	const struct arrivals *arrivals;
	struct job_list *jobs;
	struct rng rng;
	double now;
	size_t arrived;       /* how many of the arrivals */
	uint32_t serials;     /* how many jobs have been given one */
	size_t closures_past; /* how many of the workload's have ended */
	double idle_secs;     /* since a job last came, started or ended */

	struct deferred deferred;
	struct backlog queue;
	struct key_index lanes;
	struct ranker *ranker;
	struct limiter *limiter; /* NULL when nothing is limited */
	struct allocator *allocator;
	struct heap ends; /* a job and then its allocation */

	/* Of one decision: the jobs that could not start. */
	size_t *blocked; /* for each partition */
	size_t blocked_in_all;
};

/* Start the jobs that can start now. */
int engine_decide(struct engine *engine);

/* Start a job that has left the queue, once its victims are preempted. Returns
 * 1 if that brought new jobs, room or order, so that the walk must begin again.
 */
int engine_start(struct engine *engine, size_t job,
		 const struct vacancy *vacancy);

#endif
