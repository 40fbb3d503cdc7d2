#include "config.h"

#include "sim/engine/allocator_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"

static int open_access(struct allocator *allocator, size_t index)
{
	const struct workload *workload = allocator->workload;
	int reservation = workload->accesses[index].reservation;

	allocator->accesses[index] = reservations_create(&workload->machine);
	if (!allocator->accesses[index])
		return -1;
	for (size_t i = 0; i < workload->closure_count; i++)
		if (closure_binds(&workload->closures[i], reservation) &&
		    reservations_add_closure(allocator->accesses[index],
					     &workload->closures[i]))
			return -1;
	return 0;
}

struct allocator *allocator_create(const struct workload *workload,
				   const struct rules *rules)
{
	struct allocator *allocator = array_create(1, sizeof(*allocator));
	size_t nodes = workload->machine.node_count;

	if (!allocator)
		return NULL;
	*allocator = (struct allocator){
		.workload = workload,
		.rules = rules,
		.accesses = array_create(workload->access_count,
					 sizeof(struct reservations *)),
		.memos = array_create(workload->shape_count,
				      sizeof(struct shape_memo)),
		.changes = 1,
		.found = array_create(nodes, sizeof(size_t)),
		.claimed = array_create(nodes, sizeof(size_t)),
		.spare = array_create(nodes, sizeof(struct amounts)),
		.roles = array_create(nodes, 1),
	};

	bool failed = !allocator->accesses || !allocator->memos ||
		      !allocator->found || !allocator->claimed ||
		      !allocator->spare || !allocator->roles;

	for (size_t i = 0; !failed && i < workload->access_count; i++)
		failed = open_access(allocator, i);
	if (!failed)
		return allocator;
	allocator_destroy(allocator);
	return NULL;
}

void allocator_destroy(struct allocator *allocator)
{
	if (!allocator)
		return;
	for (size_t i = 0;
	     allocator->accesses && i < allocator->workload->access_count; i++)
		reservations_destroy(allocator->accesses[i]);
	for (size_t i = 0; i < allocator->allocation_count; i++)
		free(allocator->allocations[i].nodes);
	free(allocator->accesses);
	free(allocator->memos);
	free(allocator->allocations);
	free(allocator->unused);
	free(allocator->claims);
	free(allocator->found);
	free(allocator->claimed);
	free(allocator->spare);
	free(allocator->roles);
	free(allocator->candidates);
	free(allocator->victims);
	free(allocator);
}

bool allocator_has_room(struct allocator *allocator, size_t index)
{
	const struct shape *shape = &allocator->workload->shapes[index];
	struct shape_memo *memo = &allocator->memos[index];

	if (memo->change != allocator->changes) {
		memo->change = allocator->changes;
		memo->has_room = reservations_has_room(
			allocator->accesses[shape->access], shape,
			&memo->releases);
	}
	return memo->has_room;
}

const struct amounts *allocator_pool(const struct allocator *allocator)
{
	return reservations_free(allocator->accesses[0], 0);
}

int allocator_begin(struct allocator *allocator, double now)
{
	allocator->now = now;
	allocator->passes++;
	allocator->claim_count = allocator->claims_met = 0;
	for (size_t i = 0; i < allocator->workload->access_count; i++)
		if (reservations_begin(allocator->accesses[i], now))
			return -1;
	return 0;
}

int allocator_claim(struct allocator *allocator, size_t shape, double secs)
{
	if (allocator->claim_count == allocator->claim_room &&
	    array_reserve(&allocator->claims, &allocator->claim_room,
			  allocator->claim_count + 1, sizeof(struct claim)))
		return -1;
	allocator->claims[allocator->claim_count++] =
		(struct claim){ shape, secs };
	return 0;
}

static int close_partition(struct allocator *allocator, size_t partition)
{
	for (size_t i = 0; i < allocator->workload->access_count; i++)
		if (reservations_close(allocator->accesses[i], partition))
			return -1;
	return 0;
}

/* Within a pass nodes only fill up, so what one search rules out stays so. */
static double bound_of(struct allocator *allocator, const struct claim *claim)
{
	struct shape_memo *memo = &allocator->memos[claim->shape];
	double start = allocator->now;

	if (memo->pass != allocator->passes) {
		memo->pass = allocator->passes;
		memo->bound_count = 0;
	}
	for (size_t i = 0; i < memo->bound_count; i++)
		if (memo->bounds[i].secs <= claim->secs && memo->bounds[i].start > start)
			start = memo->bounds[i].start;
	return start;
}

static void keep_bound(struct shape_memo *memo, struct start_bound bound)
{
	size_t kept = 0;

	for (size_t i = 0; i < memo->bound_count; i++)
		if (memo->bounds[i].secs < bound.secs || memo->bounds[i].start > bound.start)
			memo->bounds[kept++] = memo->bounds[i];
	if (kept < BOUNDS_MAX)
		memo->bounds[kept++] = bound;
	memo->bound_count = kept;
}

/* Set *start and allocator->claimed to when and where a claim can be met as
 * things stand; *start to INFINITY if not by latest. */
static int search(struct allocator *allocator, const struct claim *claim,
		  double latest, double *start)
{
	const struct shape *shape = &allocator->workload->shapes[claim->shape];
	double known = *start = bound_of(allocator, claim);

	if (reservations_earliest(allocator->accesses[shape->access], shape,
				  claim->secs, latest, start, allocator->claimed))
		return -1;

	struct start_bound bound = { claim->secs,
				     *start > latest ? nextafter(latest, INFINITY) : *start };

	if (bound.start > known)
		keep_bound(&allocator->memos[claim->shape], bound);
	return 0;
}

static int meet(struct allocator *allocator, const struct claim *claim)
{
	const struct workload *workload = allocator->workload;
	const struct shape *shape = &workload->shapes[claim->shape];
	double start;

	if (allocator->rules->backfill == BACKFILL_NONE)
		return close_partition(allocator, shape->partition);
	if (search(allocator, claim,
		   allocator->now + rules_window_secs(allocator->rules), &start))
		return -1;
	for (size_t a = 0; isfinite(start) && a < workload->access_count; a++)
		for (size_t i = 0; i < shape->nodes; i++)
			if (reservations_reserve(allocator->accesses[a],
						 allocator->claimed[i], shape,
						 start, start + claim->secs))
				return -1;
	return 0;
}

/* Whether a claim might be met on one of the count nodes that were found,
 * before a time. Meeting others first can only make it later. */
static int might_take(struct allocator *allocator, const struct claim *claim,
		      size_t count, double before, bool *might)
{
	const struct shape *shape = &allocator->workload->shapes[claim->shape];
	struct shape_memo *memo = &allocator->memos[claim->shape];
	double start = 0;

	*might = allocator->rules->backfill == BACKFILL_NONE;
	if (*might || (memo->search == allocator->searches &&
		       claim->secs >= memo->harmless_secs))
		return 0;
	for (size_t i = bound_of(allocator, claim) < before ? count : 0; i-- && !*might;)
		if (reservations_can_begin(allocator->accesses[shape->access],
					   allocator->found[i], shape, claim->secs,
					   before, might))
			return -1;
	if (*might && shape->nodes > 1 && search(allocator, claim, before, &start))
		return -1;
	*might = *might && start < before;
	memo->search = allocator->searches;
	memo->harmless_secs = claim->secs;
	return 0;
}

/* Meet the claims up to the first that might be in the way. Returns 1 if there
 * was one, 0 if not, or -1. */
static int meet_next_obstacle(struct allocator *allocator, size_t count,
			      double before)
{
	size_t end = allocator->claims_met;
	bool found = false;

	allocator->searches++;
	while (!found && end < allocator->claim_count)
		if (might_take(allocator, &allocator->claims[end++], count,
			       before, &found))
			return -1;
	while (found && allocator->claims_met < end)
		if (meet(allocator,
			 &allocator->claims[allocator->claims_met++]))
			return -1;
	return found;
}

int allocator_find(struct allocator *allocator, size_t index, double secs,
		   struct vacancy *vacancy)
{
	const struct workload *workload = allocator->workload;
	const struct shape *shape = &workload->shapes[index];
	bool preempts = workload->accesses[shape->access].preemptor >= 0;
	size_t count;
	int met;

	*vacancy = (struct vacancy){ NULL };
	do {
		count = reservations_find(allocator->accesses[shape->access],
					  shape, secs, allocator->found,
					  preempts ? SIZE_MAX : shape->nodes);
		if (count < shape->nodes)
			return 0;
		met = meet_next_obstacle(allocator, count,
					 allocator->now + secs);
	} while (met > 0);
	if (met)
		return -1;
	vacancy->nodes = allocator->found;
	return preempts ? allocator_choose_victims(allocator, shape, count,
						   vacancy)
			: 0;
}

bool allocator_may_find(struct allocator *allocator, size_t index, double secs)
{
	const struct shape *shape = &allocator->workload->shapes[index];

	return allocator_has_room(allocator, index) &&
	       reservations_find(allocator->accesses[shape->access], shape,
				 secs, allocator->claimed,
				 shape->nodes) == shape->nodes;
}

/* Whether a running job is in the way of an access's jobs. */
static bool obstructs(const struct workload *workload,
		      const struct allocation *allocation, size_t access)
{
	return !preemption_allows(&workload->preemption,
				  workload->accesses[access].preemptor,
				  allocation->request->preempt_class);
}

/* An allocation that is not in use, or NULL. */
static struct allocation *take_unused(struct allocator *allocator)
{
	size_t count = allocator->allocation_count + 1;

	if (allocator->unused_count)
		return &allocator->allocations
				[allocator->unused[--allocator->unused_count]];
	if (array_reserve(&allocator->allocations, &allocator->allocation_room,
			  count, sizeof(struct allocation)) ||
	    array_reserve(&allocator->unused, &allocator->unused_room, count,
			  sizeof(size_t)))
		return NULL;
	allocator->allocation_count = count;
	return memset(&allocator->allocations[count - 1], 0,
		      sizeof(struct allocation));
}

int allocator_hold(struct allocator *allocator, struct allocation allocation,
		   const size_t *nodes, size_t *number)
{
	const struct workload *workload = allocator->workload;
	const struct shape *shape =
		&workload->shapes[allocation.request->shape];
	struct allocation *kept = take_unused(allocator);

	if (!kept || array_reserve(&kept->nodes, &kept->node_room, shape->nodes,
				   sizeof(*nodes)))
		return -1;
	allocation.nodes =
		memcpy(kept->nodes, nodes, shape->nodes * sizeof(*nodes));
	allocation.node_room = kept->node_room;
	*kept = allocation;
	*number = (size_t)(kept - allocator->allocations);
	allocator->changes++;
	for (size_t a = 0; a < workload->access_count; a++)
		for (size_t i = 0;
		     i < shape->nodes && obstructs(workload, kept, a); i++)
			if (reservations_hold(allocator->accesses[a], nodes[i],
					      shape, kept->until))
				return -1;
	return 0;
}

const struct allocation *allocator_allocation(const struct allocator *allocator,
					      size_t number)
{
	return &allocator->allocations[number];
}

void allocator_release(struct allocator *allocator, size_t number)
{
	const struct workload *workload = allocator->workload;
	struct allocation *held = &allocator->allocations[number];
	const struct shape *shape = &workload->shapes[held->request->shape];

	for (size_t a = 0; a < workload->access_count; a++)
		for (size_t i = 0;
		     i < shape->nodes && obstructs(workload, held, a); i++)
			reservations_release(allocator->accesses[a],
					     held->nodes[i], shape,
					     held->until);
	held->request = NULL;
	allocator->unused[allocator->unused_count++] = number;
	allocator->changes++;
}
