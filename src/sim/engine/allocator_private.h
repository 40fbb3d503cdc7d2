/* An allocator's insides, for allocator.c and victims.c. */
#ifndef SIM_ENGINE_ALLOCATOR_PRIVATE_H
#define SIM_ENGINE_ALLOCATOR_PRIVATE_H

#include <stdint.h>

#include "sim/engine/allocator.h"
#include "sim/engine/reservations.h"

/* A reservation that is owed. It is made only when it could be in the way of a
 * later job that has room to start. */
struct claim {
	size_t shape;
	double secs;
};

#define BOUNDS_MAX 24

/* No run of a shape that takes secs or more can begin before start. */
struct start_bound {
	double secs, start;
};

/* What is remembered of a shape, each with the count at which it was true. */
struct shape_memo {
	uint64_t releases; /* for reservations_has_room() */
	uint64_t change, search, pass;
	bool has_room;
	double harmless_secs; /* claims this long cannot be in the way */
	struct start_bound bounds[BOUNDS_MAX]; /* none implies another */
	size_t bound_count;
};

struct allocator {
	const struct workload *workload;
	const struct rules *rules;
	struct reservations **accesses; /* the first has every running job */
	struct shape_memo *memos;
	uint64_t changes, searches, passes; /* counted from 1 */
	double now;

	struct allocation *allocations;
	size_t allocation_count, allocation_room;
	size_t *unused, unused_count, unused_room; /* their numbers */

	struct claim *claims;
	size_t claim_count, claim_room, claims_met;

	/* Scratch. These have an item for each node. */
	size_t *found, *claimed;
	struct amounts *spare;
	unsigned char *roles;
	struct candidate_victim *candidates;
	size_t *victims, candidate_room, victim_room;
};

/* Of the first count nodes of allocator->found, keep those that a shape is to
 * take, and list the allocations that are in its way there. */
int allocator_choose_victims(struct allocator *allocator,
			     const struct shape *shape, size_t count,
			     struct vacancy *vacancy);

#endif
