/* The turns of the waiting jobs, by the core's rule (core/score/turns.h).
 *
 * A pass cannot afford to line up a whole deep backlog. So the first jobs of a
 * lane each take their own place, and those further back go in batches that
 * grow with their depth. A batch takes as much room in the line as its jobs,
 * and all of them get the turn of its first. Calls that return int give -1 when
 * memory runs out. */
#ifndef SIM_ENGINE_LINEUP_H
#define SIM_ENGINE_LINEUP_H

#include <stddef.h>

#include "sim/engine/backlog.h"

/* The turn of a lane's waiters from one of them on. */
struct turn_step {
	double rank;
	uint32_t job, serial;
	double turn;
};

/* In the order of the lane. A zeroed struct is empty; free at. */
struct turn_steps {
	struct turn_step *at;
	size_t count, room;
};

/* How many jobs the batch has that begins at this depth of a lane. */
size_t lineup_batch(size_t depth);

/* Append a step. Its turn is cut to that of the one before. */
int lineup_add(struct turn_steps *steps, const struct waiter *waiter,
	       double turn);

double lineup_turn(const struct turn_steps *steps, const struct waiter *waiter);

#endif
