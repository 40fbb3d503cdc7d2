/* An allocator's insides, for allocator.c, claims.c and victims.c. */
#ifndef SIM_ENGINE_ALLOCATOR_PRIVATE_H
#define SIM_ENGINE_ALLOCATOR_PRIVATE_H

#include <math.h>
#include <stdint.h>

#include "sim/engine/allocator.h"
#include "sim/engine/reservations.h"

/* A reservation that is owed to a job that cannot start. */
struct claim {
	size_t shape;
	double secs;
	double not_before; /* INFINITY once it is met, or if it never will be */
};

#define BOUNDS_MAX 24

/* No run of a shape that takes secs or more can begin before start. */
struct start_bound {
	double secs, start;
};

/* What is remembered of a shape. Each part holds while the allocator's count of
 * that name stays what it was. */
struct shape_memo {
	uint64_t releases; /* for reservations_has_room() */

	uint64_t change;
	bool has_room;

	uint64_t booking;
	double hopeful_secs; /* a job this short finds free nodes */

	uint64_t search;
	double harmless_secs; /* a claim this long cannot be in the way */

	uint64_t pass;
	double hopeless_secs; /* a job this long finds no free nodes */
	size_t bound_count;
	struct start_bound bounds[BOUNDS_MAX];
};

struct allocator {
	const struct workload *workload;
	const struct rules *rules;
	struct reservations **accesses; /* the first has every running job */
	struct shape_memo *memos;
	uint64_t changes, bookings, searches, passes; /* counted from 1 */
	double now;

	struct allocation *allocations;
	size_t allocation_count, allocation_room;
	size_t *unused, unused_count, unused_room; /* their numbers */

	struct claim *claims;
	size_t claim_count, claim_room;
	size_t first_claim; /* all before it are met */

	/* Scratch. These have an item for each node. */
	size_t *found, *claimed;
	struct amounts *spare;
	unsigned char *roles;
	struct candidate_victim *candidates;
	size_t *victims, candidate_room, victim_room;
};

/* A shape's memo, whose part for the pass is true. */
static inline struct shape_memo *allocator_memo(struct allocator *allocator,
						size_t shape)
{
	struct shape_memo *memo = &allocator->memos[shape];

	if (memo->pass != allocator->passes) {
		memo->pass = allocator->passes;
		memo->hopeless_secs = INFINITY;
		memo->bound_count = 0;
	}
	return memo;
}

/* Meet claims that could take the first count nodes of allocator->found before
 * a time. Returns 1 once it has met any, 0 if none is in the way, or -1. */
int allocator_meet_claims(struct allocator *allocator, size_t count,
			  double before);

/* Of the first count nodes of allocator->found, keep those that a shape is to
 * take, and list the allocations that are in its way there. */
int allocator_choose_victims(struct allocator *allocator,
			     const struct shape *shape, size_t count,
			     struct vacancy *vacancy);

#endif
