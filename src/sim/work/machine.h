/* The simulated hardware, and how a job is spread over it. */
#ifndef SIM_WORK_MACHINE_H
#define SIM_WORK_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

#define MACHINE_NODES_MAX 1000000

enum resource {
	RESOURCE_CPU,
	RESOURCE_MEM,
	RESOURCE_GPU,
	RESOURCE_COUNT
};

/* Whole numbers, so that sums are exact. Memory is in MiB. */
struct amounts {
	double of[RESOURCE_COUNT];
};

static inline bool amounts_fit(const struct amounts *need,
			       const struct amounts *free)
{
	return need->of[RESOURCE_CPU] <= free->of[RESOURCE_CPU] &&
	       need->of[RESOURCE_GPU] <= free->of[RESOURCE_GPU] &&
	       need->of[RESOURCE_MEM] <= free->of[RESOURCE_MEM];
}

static inline void amounts_add(struct amounts *sum, const struct amounts *more,
			       double times)
{
	for (int r = 0; r < RESOURCE_COUNT; r++)
		sum->of[r] += times * more->of[r];
}

struct node_set {
	size_t *nodes;
	size_t count, room;
	struct amounts total;
};

/* A resource that no node has is not counted: jobs may ask for any amount. A
 * pool without topology is one large node. */
struct machine {
	struct amounts *nodes;
	size_t node_count, node_room;
	size_t usable_count;         /* of the nodes that take jobs */
	struct node_set *partitions; /* as in the model; they may overlap */
	size_t partition_count;
	struct amounts total; /* of the nodes that take jobs */
	bool memory_is_free; /* a job must fit a node's, but holds none of it */
};

/* A part of a node that jobs cannot have for a time. Reservations are numbered
 * from 1. */
struct closure {
	size_t node;
	double from, until;
	struct amounts amounts;
	int not_for, only_for; /* the jobs of that reservation, unless 0 */
};

static inline bool closure_binds(const struct closure *closure, int reservation)
{
	return closure->only_for
		       ? closure->only_for == reservation
		       : !reservation || closure->not_for != reservation;
}

/* What a job takes: the same on each of some nodes of one partition. */
struct shape {
	size_t partition;
	size_t nodes;
	size_t whole; /* not 0: it takes all of each node that holds its part */
	size_t access; /* the workload's */
	struct amounts each;
};

static inline const struct amounts *shape_need(const struct shape *shape,
					       const struct machine *machine,
					       size_t node)
{
	return shape->whole && amounts_fit(&shape->each, &machine->nodes[node])
		       ? &machine->nodes[node]
		       : &shape->each;
}

/* These return -1 when memory runs out. */
int machine_init(struct machine *machine, size_t partition_count);
int machine_add_node(struct machine *machine, const struct amounts *size,
		     bool takes_jobs);
/* Put the node added last in a partition. */
int machine_join(struct machine *machine, size_t partition);

void machine_release(struct machine *machine);

/* Spread a request evenly, rounding up, over the fewest nodes that hold it and
 * no fewer than asked for, if there are that many. If only unlike nodes hold it
 * between them, it takes the whole partition. false when it is too wide. */
bool machine_shape(const struct machine *machine, size_t partition,
		   double nodes, const struct amounts *total,
		   struct shape *shape);

#endif
