/* What is free on each node: now, and as time limits and reservations say it
 * will be. Calls that return int give -1 when memory runs out. */
#ifndef SIM_ENGINE_RESERVATIONS_H
#define SIM_ENGINE_RESERVATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/work/machine.h"

struct reservations;

struct reservations *reservations_create(const struct machine *machine);
void reservations_destroy(struct reservations *reservations);

const struct amounts *reservations_free(const struct reservations *reservations,
					size_t node);

/* Whether the shape fits now, whatever is reserved. *memo, 0 at first and kept
 * for each shape, spares searching again while nothing that it could use has
 * been released. */
bool reservations_has_room(const struct reservations *reservations,
			   const struct shape *shape, uint64_t *memo);

/* Drop all reservations, for a scheduling pass at this time. */
void reservations_begin(struct reservations *reservations, double now);

/* The first nodes on which the shape can run from now for secs and delay no
 * reservation; NULL if there are too few. Valid until the next search. */
const size_t *reservations_find(struct reservations *reservations,
				const struct shape *shape, double secs);

/* Reserve the earliest stretch of secs that the shape fits in. */
int reservations_reserve(struct reservations *reservations,
			 const struct shape *shape, double secs);

/* Reserve all of a partition's nodes. */
int reservations_close(struct reservations *reservations, size_t partition);

/* Take a job's part of one node, from now to its limit at the latest. */
int reservations_hold(struct reservations *reservations, size_t node,
		      const struct shape *shape, double until);

/* Give it back, between passes. */
void reservations_release(struct reservations *reservations, size_t node,
			  const struct shape *shape, double until);

#endif
