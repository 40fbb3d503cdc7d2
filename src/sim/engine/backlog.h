/* The waiting jobs, in lanes. All jobs of a lane have one shape, so that a
 * scheduler which finds no room for one can pass over thousands. A lane is
 * always in order, so only the jobs that a walk reaches need a key. */
#ifndef SIM_ENGINE_BACKLOG_H
#define SIM_ENGINE_BACKLOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/heap.h"

struct waiter {
	double rank; /* its place in its lane: the least first, then by serial
		      */
	uint32_t job, serial;
	double secs; /* its time limit */
	double key;  /* what key_of() gave, if that was in the present epoch */
	uint64_t epoch;
};

struct backlog_lane {
	size_t shape;
	struct waiter *waiters; /* in order, from first up to end */
	size_t first, end, room;
	double shortest; /* no waiter's secs is less */
	size_t cursor;   /* of the walk */
	size_t slot;     /* its place in busy */
};

/* A zeroed struct is empty. */
struct backlog {
	struct backlog_lane *lanes;
	size_t lane_count, lane_room;
	size_t *busy; /* the lanes that have jobs, in no order */
	size_t busy_count, busy_room;
	size_t waiting;
	struct heap walk; /* the next job of each lane */

	/* A waiter's place among all lanes: the least first, then by serial. It
	 * must not fall along a lane. If this is NULL, it is the rank. */
	double (*key_of)(void *context, size_t lane, const struct waiter *);
	void *context;
	uint64_t epoch; /* with key_of, from 1: raise it when any key changes */
};

/* Those that return int give -1 when memory runs out. */
void backlog_release(struct backlog *queue);

/* Add a lane, whose number is the lane_count before. */
int backlog_add_lane(struct backlog *queue, size_t shape);

/* These end a walk. */
int backlog_add(struct backlog *queue, size_t lane, struct waiter waiter);
/* Restore a lane's order after its ranks were changed. */
void backlog_sort(struct backlog *queue, size_t lane);

/* A walk visits the jobs of all lanes in order. */
int backlog_walk(struct backlog *queue);

/* The lane of each item of queue->walk. */
static inline size_t backlog_walk_lane(const struct backlog *queue,
				       size_t index)
{
	return (uint32_t)queue->walk.items[index].id;
}

/* The job that the walk has reached, and its lane; NULL at the end. */
const struct waiter *backlog_peek(const struct backlog *queue, size_t *lane);

/* How many jobs the walk will now visit in a row in that lane: at least 1, and
 * at most the given number. */
size_t backlog_streak(struct backlog *queue, size_t most);

/* Remove that job from the queue. */
void backlog_take(struct backlog *queue);

/* Pass over so many jobs of that lane, and then over those straight behind them
 * whose limit is at least secs: with 0 the rest of the lane, with INFINITY
 * none. */
void backlog_pass(struct backlog *queue, size_t count, double secs);

#endif
