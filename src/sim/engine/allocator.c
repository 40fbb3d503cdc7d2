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

bool allocator_pool_frees(struct allocator *allocator, size_t index,
			  double secs)
{
	bool can;

	return reservations_can_begin(allocator->accesses[0], 0,
				      &allocator->workload->shapes[index], 0,
				      allocator->now + secs, &can) ||
	       can;
}

int allocator_begin(struct allocator *allocator, double now)
{
	allocator->now = now;
	allocator->passes++;
	allocator->claim_count = allocator->first_claim = 0;
	allocator->bookings++;
	for (size_t i = 0; i < allocator->workload->access_count; i++)
		if (reservations_begin(allocator->accesses[i], now))
			return -1;
	return 0;
}

/* Put in nodes those on which a job could start if no more claims were met, up
 * to most. Returns how many, or 0 if they are too few. */
static size_t find_free(struct allocator *allocator, size_t index, double secs,
			size_t *nodes, size_t most)
{
	const struct shape *shape = &allocator->workload->shapes[index];
	struct shape_memo *memo = allocator_memo(allocator, index);

	if (secs >= memo->hopeless_secs)
		return 0;

	size_t count = reservations_find(allocator->accesses[shape->access],
					 shape, secs, nodes, most);

	if (count >= shape->nodes)
		return count;
	memo->hopeless_secs = secs;
	return 0;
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
		count = find_free(allocator, index, secs, allocator->found,
				  preempts ? SIZE_MAX : shape->nodes);
		if (!count)
			return 0;
		met = allocator_meet_claims(allocator, count,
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
	struct shape_memo *memo = &allocator->memos[index];

	if (memo->booking == allocator->bookings && secs <= memo->hopeful_secs)
		return true;
	if (!allocator_has_room(allocator, index) ||
	    !find_free(allocator, index, secs, allocator->claimed,
		       allocator->workload->shapes[index].nodes))
		return false;
	memo->booking = allocator->bookings;
	memo->hopeful_secs = secs;
	return true;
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
	allocator->bookings++;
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
