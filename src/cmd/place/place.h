/* Placing independent tasks on CPUs and GPUs so that the last ends soonest. A
 * task takes one processor and is not interrupted.
 *
 * place.c runs every algorithm of its table on one problem, and keeps the best
 * schedule. The algorithms are in greedy.c, balanced.c and dual.c, which also
 * has the lower bounds; list.c has the sorting and list scheduling that they
 * share. sticket-place(1) names their sources.
 *
 * study.c solves many random problems to compare the algorithms. answer.c and
 * answer_study.c write the two kinds of result. */
#ifndef CMD_PLACE_PLACE_H
#define CMD_PLACE_PLACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/diag.h"

#define PLACE_PROCESSORS_MAX 1000000
/* The quadratic algorithms are skipped past this many tasks. */
#define PLACE_QUADRATIC_MAX 5000

enum place_kind {
	PLACE_CPU,
	PLACE_GPU,
	PLACE_KINDS
};

struct place_problem {
	/* Each task's run time on each kind: above 0, and INFINITY on at most
	 * one kind, where it cannot run. */
	const double *cost[PLACE_KINDS];
	size_t count;                   /* at least 1 */
	size_t processors[PLACE_KINDS]; /* at least 1 of each */
};

enum place_algorithm {
	PLACE_BALANCED_ESTIMATE,
	PLACE_BALANCED_MAKESPAN,
	PLACE_BALANCING,
	PLACE_DUAL_HP,
	PLACE_DADA,
	PLACE_CLB2C,
	PLACE_HETERO_PRIO,
	PLACE_ALGORITHMS
};

struct place_about {
	const char *name;
	bool quadratic;
	const char *reconstructed; /* the step that is ours, or NULL */
};

const struct place_about *place_about(enum place_algorithm algorithm);

struct place_slot {
	double start;
	uint32_t processor; /* among those of its kind, from 0 */
	enum place_kind kind;
};

/* Run one algorithm, whatever the size, and fill a slot for each task. Returns
 * the makespan, or NAN when memory runs out. */
double place_run(const struct place_problem *problem,
		 enum place_algorithm algorithm, struct place_slot *slots);

struct placement {
	double makespan[PLACE_ALGORITHMS]; /* NAN if it was skipped */
	/* No schedule is shorter than any of these. */
	double area;          /* if tasks could be split at will */
	double area_bound;    /* that, or the longest task at its fastest */
	double balance_bound; /* if only tasks that fit could be split */
	double lower_bound;   /* the better of the two bounds */
	/* The first algorithm with the least makespan, and its schedule. */
	enum place_algorithm best;
	struct place_slot *slots; /* by task */
	size_t *order;            /* the tasks by kind, then by start */
	size_t tasks_on[PLACE_KINDS];
};

/* Run every algorithm. Call placement_release() whatever the result. */
int place_compare(const struct place_problem *problem, struct placement *result,
		  struct diag *err);
void placement_release(struct placement *result);

/* Whether the algorithm is as good as the best, rounding aside. */
bool placement_won_by(const struct placement *result,
		      enum place_algorithm algorithm);

#endif
