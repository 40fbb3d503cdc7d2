/* Where jobs run: the nodes that running jobs hold, the claims of waiting jobs
 * that cannot start, and whom a job must preempt to start.
 *
 * Each node access of the workload has reservations of its own, in which the
 * jobs that it may preempt hold nothing. Calls that return int give -1 when
 * memory runs out. */
#ifndef SIM_ENGINE_ALLOCATOR_H
#define SIM_ENGINE_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/engine/rules.h"
#include "sim/work/workload.h"

/* A job on its nodes. */
struct allocation {
	size_t job;
	const struct sim_request *request; /* NULL once it is released */
	double start, until;               /* it ends by until */
	size_t *nodes, node_room;
};

struct allocator;

struct allocator *allocator_create(const struct workload *workload,
				   const struct rules *rules);
void allocator_destroy(struct allocator *allocator);

/* Whether a shape fits now, whatever is claimed. */
bool allocator_has_room(struct allocator *allocator, size_t shape);

/* What is free of a machine of one node. */
const struct amounts *allocator_pool(const struct allocator *allocator);

/* In a pass that has no claims yet: whether time limits may leave room for a
 * shape there in less than secs. True, too, when memory runs out. */
bool allocator_pool_frees(struct allocator *allocator, size_t shape,
			  double secs);

/* Drop all claims, for a scheduling pass at this time. */
int allocator_begin(struct allocator *allocator, double now);

/* A job that cannot start claims the earliest time at which it can. */
int allocator_claim(struct allocator *allocator, size_t shape, double secs);

/* Where a job can start now and delay no claim. Valid until the next search. */
struct vacancy {
	const size_t *nodes;   /* NULL if there is no such place */
	const size_t *victims; /* the allocations that must be released first */
	size_t victim_count;
};

int allocator_find(struct allocator *allocator, size_t shape, double secs,
		   struct vacancy *vacancy);

/* false if that search is sure to fail. Quick, and ends no vacancy. */
bool allocator_may_find(struct allocator *allocator, size_t shape, double secs);

/* Put a job on nodes, which are copied. *number is the allocation's, until it
 * is released. */
int allocator_hold(struct allocator *allocator, struct allocation allocation,
		   const size_t *nodes, size_t *number);
const struct allocation *allocator_allocation(const struct allocator *allocator,
					      size_t number);

/* A new pass must begin before the next search. */
void allocator_release(struct allocator *allocator, size_t number);

#endif
