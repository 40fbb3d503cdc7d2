/* What the placement algorithms share. */
#ifndef CMD_PLACE_PLACE_PRIVATE_H
#define CMD_PLACE_PLACE_PRIVATE_H

#include "cmd/place/place.h"
#include "util/heap.h"

struct placer_task {
	double cost[PLACE_KINDS];
	size_t id;
};

/* A problem, sorted once for all algorithms. The sorted arrays carry the costs,
 * so that a pass over a million tasks reads memory in order. */
struct placer {
	size_t count;
	double processors[PLACE_KINDS];
	size_t usable[PLACE_KINDS]; /* no more processors than tasks */
	double horizon;             /* no less than the best makespan */
	/* All finite: where a task cannot run, more than any schedule takes. */
	double *cost[PLACE_KINDS];
	struct placer_task *by_ratio; /* ascending CPU / GPU cost, then id */
	/* Descending cost on the kind, then id. The key is minus the cost. */
	struct heap_item *longest[PLACE_KINDS];
	struct heap loads[PLACE_KINDS];
	uint8_t *kinds; /* the allocation being tried, by task */
};

static inline enum place_kind place_other(enum place_kind kind)
{
	return kind == PLACE_CPU ? PLACE_GPU : PLACE_CPU;
}

/* Returns -1 when memory runs out. Release it whatever the result. */
int placer_init(struct placer *placer, const struct place_problem *problem);
void placer_release(struct placer *placer);

/* Ascending key, then id. */
void placer_sort(struct heap_item *items, size_t count);

/* Make every processor idle. */
void placer_clear(struct placer *placer);

/* Put a task on the least loaded processor of a kind, and return its end. Here
 * and below, slots may be NULL. */
double placer_append(struct placer *placer, enum place_kind kind, size_t task,
		     double cost, struct place_slot *slots);

/* The makespan of the allocation in placer->kinds, with the longest tasks
 * placed first. spans, unless NULL, gets that of each kind. */
double placer_lpt(struct placer *placer, double spans[PLACE_KINDS],
		  struct place_slot *slots);

/* The algorithms, as place_run(). */
double place_balanced_estimate(struct placer *placer, struct place_slot *slots);
double place_balanced_makespan(struct placer *placer, struct place_slot *slots);
double place_balancing(struct placer *placer, struct place_slot *slots);
double place_dual_hp(struct placer *placer, struct place_slot *slots);
double place_dada(struct placer *placer, struct place_slot *slots);
double place_clb2c(struct placer *placer, struct place_slot *slots);
double place_hetero_prio(struct placer *placer, struct place_slot *slots);

/* Fill in the area and the bounds. */
void place_bounds(struct placer *placer, struct placement *result);

#endif
