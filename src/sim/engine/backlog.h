/* The waiting jobs. Those of one shape share a lane, so that a scheduler which
 * finds no room for one can pass over thousands. */
#ifndef SIM_ENGINE_BACKLOG_H
#define SIM_ENGINE_BACKLOG_H

#include <stdbool.h>
#include <stddef.h>

#include "util/heap.h"

/* The least key goes first, and among equal keys the least job. */
struct waiter {
	double key;
	size_t job;
	double secs; /* its time limit */
};

struct backlog_lane {
	struct waiter *waiters; /* in order, from first up to end */
	size_t first, end, room;
	size_t cursor; /* of the walk */
	size_t slot;   /* its place in busy */
};

struct backlog {
	struct backlog_lane *lanes;
	size_t lane_count;
	size_t *busy; /* the lanes that have jobs, in no order */
	size_t busy_count;
	size_t waiting;
	struct heap walk; /* the next job of each lane */
};

/* Those that return int give -1 when memory runs out. */
int backlog_init(struct backlog *queue, size_t lane_count);
void backlog_release(struct backlog *queue);

/* These end a walk. */
int backlog_add(struct backlog *queue, size_t lane, struct waiter waiter);
/* Restore a lane's order after its keys were changed. */
void backlog_sort(struct backlog *queue, size_t lane);

/* A walk visits the jobs of all lanes in order. */
int backlog_walk(struct backlog *queue);

/* The job that the walk has reached, and its lane; NULL at the end. */
const struct waiter *backlog_peek(const struct backlog *queue, size_t *lane);

/* The lane of each item of queue->walk. */
size_t backlog_walk_lane(const struct backlog *queue, size_t index);

/* Remove that job from the queue. */
void backlog_take(struct backlog *queue);

/* Pass over that job, and over those straight behind it in its lane whose limit
 * is at least secs: with 0 the rest of the lane, with INFINITY none. */
void backlog_pass(struct backlog *queue, double secs);

#endif
