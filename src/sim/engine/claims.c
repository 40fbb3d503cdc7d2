/* Backfill's reservations, made only as far as a decision needs them.
 *
 * In principle every job that cannot start reserves its earliest time, in
 * order. But a job that has room now depends only on the claims that could
 * begin on its nodes before it ends. Such a claim in turn depends only on the
 * earlier ones that could begin before it ends, and so on. Within a pass nodes
 * only fill up, so a claim that cannot begin before some time as things stand
 * never will. Most claims of a deep backlog are thus never met, and no start
 * changes. */
#include "config.h"

#include "sim/engine/allocator_private.h"

#include <math.h>

#include "util/array.h"

/* Past this depth of claims that depend on claims, all are met in order. */
#define NESTING_MAX 64

int allocator_claim(struct allocator *allocator, size_t shape, double secs)
{
	if (allocator->claim_count == allocator->claim_room &&
	    ARRAY_RESERVE(allocator->claims, allocator->claim_room,
			  allocator->claim_count + 1))
		return -1;
	allocator->claims[allocator->claim_count++] =
		(struct claim){ shape, secs, allocator->now };
	return 0;
}

/* Whether a claim may still begin before a time, by what searches for it and
 * for shorter ones of its shape have ruled out. */
static inline bool may_begin(struct allocator *allocator, struct claim *claim,
			     double before)
{
	if (claim->not_before >= before)
		return false;

	const struct shape_memo *memo = allocator_memo(allocator, claim->shape);

	for (size_t i = 0; i < memo->bound_count; i++)
		if (memo->bounds[i].secs <= claim->secs &&
		    memo->bounds[i].start > claim->not_before)
			claim->not_before = memo->bounds[i].start;
	return claim->not_before < before;
}

static void keep_bound(struct shape_memo *memo, struct start_bound bound)
{
	size_t kept = 0;

	for (size_t i = 0; i < memo->bound_count; i++)
		if (memo->bounds[i].secs < bound.secs ||
		    memo->bounds[i].start > bound.start)
			memo->bounds[kept++] = memo->bounds[i];
	if (kept < BOUNDS_MAX)
		memo->bounds[kept++] = bound;
	memo->bound_count = kept;
}

/* Move a claim's not_before on to when it can be met as things stand, on the
 * nodes in allocator->claimed; or to no less than before. */
static int search(struct allocator *allocator, struct claim *claim,
		  double before)
{
	const struct shape *shape = &allocator->workload->shapes[claim->shape];
	double window = allocator->now + rules_window_secs(allocator->rules);
	double start = claim->not_before;

	if (reservations_earliest(allocator->accesses[shape->access], shape,
				  claim->secs,
				  before < window ? before : window, &start,
				  allocator->claimed))
		return -1;
	if (isinf(start) && before < window)
		start = before;
	if (start > claim->not_before)
		keep_bound(allocator_memo(allocator, claim->shape),
			   (struct start_bound){ claim->secs, start });
	claim->not_before = start;
	return 0;
}

static void strike_off(struct allocator *allocator, struct claim *claim)
{
	claim->not_before = INFINITY;
	allocator->bookings++;
	while (allocator->first_claim < allocator->claim_count &&
	       isinf(allocator->claims[allocator->first_claim].not_before))
		allocator->first_claim++;
}

static int book(struct allocator *allocator, struct claim *claim)
{
	const struct workload *workload = allocator->workload;
	const struct shape *shape = &workload->shapes[claim->shape];

	for (size_t a = 0; a < workload->access_count; a++)
		for (size_t i = 0; i < shape->nodes; i++)
			if (reservations_reserve(allocator->accesses[a],
						 allocator->claimed[i], shape,
						 claim->not_before,
						 claim->not_before +
							 claim->secs))
				return -1;
	strike_off(allocator, claim);
	return 0;
}

/* Meet a claim, unless it turns out not to begin before a time. */
// NOLINTNEXTLINE(misc-no-recursion): NESTING_MAX bounds it
static int meet(struct allocator *allocator, size_t index, double before,
		int nesting)
{
	struct claim *claim = &allocator->claims[index];
	double settled = allocator->first_claim < index ? -INFINITY : INFINITY;

	while (may_begin(allocator, claim, before)) {
		if (search(allocator, claim, before))
			return -1;
		if (claim->not_before >= before)
			break;
		if (claim->not_before + claim->secs <= settled)
			return book(allocator, claim);
		settled = nesting < NESTING_MAX
				  ? claim->not_before + claim->secs
				  : INFINITY;
		for (size_t i = allocator->first_claim; i < index; i++)
			if (allocator->claims[i].not_before < settled &&
			    meet(allocator, i, settled, nesting + 1))
				return -1;
	}
	return 0;
}

/* Without backfill a claim takes all of its partition's nodes. */
static int close_partitions(struct allocator *allocator)
{
	const struct workload *workload = allocator->workload;
	bool any = allocator->first_claim < allocator->claim_count;

	while (allocator->first_claim < allocator->claim_count) {
		struct claim *claim =
			&allocator->claims[allocator->first_claim];

		for (size_t i = 0; i < workload->access_count; i++)
			if (reservations_close(
				    allocator->accesses[i],
				    workload->shapes[claim->shape].partition))
				return -1;
		strike_off(allocator, claim);
	}
	return any;
}

/* Whether a claim could begin on one of the count nodes that were found. */
static int could_take(struct allocator *allocator, struct claim *claim,
		      size_t count, double before, bool *could)
{
	const struct shape *shape = &allocator->workload->shapes[claim->shape];
	struct shape_memo *memo = allocator_memo(allocator, claim->shape);

	*could = false;
	if ((memo->search == allocator->searches &&
	     claim->secs >= memo->harmless_secs) ||
	    !may_begin(allocator, claim, before))
		return 0;
	for (size_t i = 0; i < count && !*could; i++)
		if (reservations_can_begin(allocator->accesses[shape->access],
					   allocator->found[i], shape,
					   claim->secs, before, could))
			return -1;
	if (!*could) {
		memo->search = allocator->searches;
		memo->harmless_secs = claim->secs;
	}
	return 0;
}

int allocator_meet_claims(struct allocator *allocator, size_t count,
			  double before)
{
	uint64_t bookings = allocator->bookings;

	if (allocator->rules->backfill == BACKFILL_NONE)
		return close_partitions(allocator);
	allocator->searches++;
	for (size_t i = allocator->first_claim;
	     i < allocator->claim_count && allocator->bookings == bookings;
	     i++) {
		bool could = allocator->claims[i].not_before < before;

		if ((could && could_take(allocator, &allocator->claims[i],
					 count, before, &could)) ||
		    (could && meet(allocator, i, before, 0)))
			return -1;
	}
	return allocator->bookings != bookings;
}
