/* Whom a job preempts. Running jobs are set aside in Slurm's order until it
 * fits, and then those that it turns out not to need are spared. */
#include "config.h"

#include "sim/engine/allocator_private.h"

#include "util/array.h"
#include "util/compare.h"

struct candidate_victim {
	double rank, tie_break; /* the least is preempted first */
	size_t allocation, job;
};

/* What a node is to the job. */
enum {
	NODE_UNUSABLE,
	NODE_USABLE,
	NODE_CHOSEN,
};

static int by_rank(const void *left, const void *right)
{
	const struct candidate_victim *a = left, *b = right;

	if (a->rank != b->rank)
		return compare_numbers(a->rank, b->rank);
	if (a->tie_break != b->tie_break)
		return compare_numbers(a->tie_break, b->tie_break);
	return a->job < b->job ? -1 : 1;
}

static const struct shape *shape_of(const struct allocator *allocator,
				    const struct allocation *allocation)
{
	return &allocator->workload->shapes[allocation->request->shape];
}

static size_t list_candidates(struct allocator *allocator, int preemptor)
{
	const struct preempt_rules *rules = &allocator->workload->preemption;
	size_t count = 0;

	for (size_t i = 0; i < allocator->allocation_count; i++) {
		const struct allocation *held = &allocator->allocations[i];

		if (!held->request ||
		    !preemption_allows(rules, preemptor,
				       held->request->preempt_class))
			continue;
		allocator->candidates[count++] = (struct candidate_victim){
			rules->youngest_first
				? -held->start
				: rules->classes[held->request->preempt_class]
					  .rank,
			(double)shape_of(allocator, held)->nodes, i, held->job
		};
	}
	ARRAY_SORT(allocator->candidates, count, by_rank);
	return count;
}

static bool fits(const struct allocator *allocator, const struct shape *shape,
		 size_t node)
{
	return amounts_fit(
		shape_need(shape, &allocator->workload->machine, node),
		&allocator->spare[node]);
}

/* Choose a node if the shape fits there and still lacks some. */
static void consider(struct allocator *allocator, const struct shape *shape,
		     size_t node, size_t *missing)
{
	if (*missing && allocator->roles[node] == NODE_USABLE &&
	    fits(allocator, shape, node)) {
		allocator->roles[node] = NODE_CHOSEN;
		--*missing;
	}
}

/* Count what a candidate holds as spare, or with -1 as taken again. */
static const struct allocation *set_aside(struct allocator *allocator,
					  size_t candidate, double times)
{
	const struct allocation *held =
		&allocator->allocations[allocator->candidates[candidate]
						.allocation];
	const struct shape *shape = shape_of(allocator, held);

	for (size_t i = 0; i < shape->nodes; i++)
		amounts_add(&allocator->spare[held->nodes[i]],
			    shape_need(shape, &allocator->workload->machine,
				       held->nodes[i]),
			    times);
	return held;
}

static bool can_stay(struct allocator *allocator, const struct shape *shape,
		     size_t candidate)
{
	const struct allocation *held = set_aside(allocator, candidate, -1);

	for (size_t i = 0; i < shape_of(allocator, held)->nodes; i++) {
		if (allocator->roles[held->nodes[i]] == NODE_CHOSEN &&
		    !fits(allocator, shape, held->nodes[i])) {
			set_aside(allocator, candidate, 1);
			return false;
		}
	}
	return true;
}

static void make_room(struct allocator *allocator, const struct shape *shape,
		      size_t missing, struct vacancy *vacancy)
{
	size_t count = list_candidates(
		allocator,
		allocator->workload->accesses[shape->access].preemptor);
	size_t next = 0;

	while (missing && next < count) {
		const struct allocation *held = set_aside(allocator, next++, 1);

		for (size_t i = 0; i < shape_of(allocator, held)->nodes; i++)
			consider(allocator, shape, held->nodes[i], &missing);
	}
	vacancy->victims = allocator->victims;
	while (next--)
		if (!can_stay(allocator, shape, next))
			allocator->victims[vacancy->victim_count++] =
				allocator->candidates[next].allocation;
}

int allocator_choose_victims(struct allocator *allocator,
			     const struct shape *shape, size_t count,
			     struct vacancy *vacancy)
{
	size_t missing = shape->nodes, kept = 0;

	if (ARRAY_RESERVE(allocator->candidates, allocator->candidate_room,
			  allocator->allocation_count) ||
	    ARRAY_RESERVE(allocator->victims, allocator->victim_room,
			  allocator->allocation_count))
		return -1;
	for (size_t i = 0; i < count; i++) {
		size_t node = allocator->found[i];

		allocator->roles[node] = NODE_USABLE;
		allocator->spare[node] =
			*reservations_free(allocator->accesses[0], node);
		consider(allocator, shape, node, &missing);
	}
	if (missing)
		make_room(allocator, shape, missing, vacancy);
	for (size_t i = 0; i < count; i++) {
		size_t node = allocator->found[i];

		if (allocator->roles[node] == NODE_CHOSEN)
			allocator->found[kept++] = node;
		allocator->roles[node] = NODE_UNUSABLE;
	}
	return 0;
}
