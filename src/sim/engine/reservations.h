/* What is free on each node: now, and as time limits, closures and backfill's
 * reservations say it will be. Calls that return int give -1 when memory runs
 * out. */
#ifndef SIM_ENGINE_RESERVATIONS_H
#define SIM_ENGINE_RESERVATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/work/machine.h"

struct reservations;

struct reservations *reservations_create(const struct machine *machine);
void reservations_destroy(struct reservations *reservations);

/* Before the first pass. Closures are borrowed, and come by their ends. */
int reservations_add_closure(struct reservations *reservations,
			     const struct closure *closure);

/* What no job holds. */
const struct amounts *reservations_free(const struct reservations *reservations,
					size_t node);

/* Whether the shape fits now, whatever is reserved or closed. *memo, 0 at first
 * and kept for each shape, spares searching again while nothing that it could
 * use has been released. */
bool reservations_has_room(const struct reservations *reservations,
			   const struct shape *shape, uint64_t *memo);

/* Drop all reservations, for a scheduling pass at this time. */
int reservations_begin(struct reservations *reservations, double now);

/* Put in nodes the first ones, up to most, on which the shape's part can run
 * from now for secs and delay no reservation. Returns how many there are. */
size_t reservations_find(const struct reservations *reservations,
			 const struct shape *shape, double secs, size_t *nodes,
			 size_t most);

/* Set *can to whether a run of secs could begin on a node before a time. */
int reservations_can_begin(struct reservations *reservations, size_t node,
			   const struct shape *shape, double secs,
			   double before, bool *can);

/* Move *start on to the earliest stretch of secs that the shape fits in, and
 * set its nodes; or to INFINITY if none begins by latest. */
int reservations_earliest(struct reservations *reservations,
			  const struct shape *shape, double secs, double latest,
			  double *start, size_t *nodes);

/* Reserve the shape's part of one node. */
int reservations_reserve(struct reservations *reservations, size_t node,
			 const struct shape *shape, double from, double until);

/* Reserve all of a partition's nodes. */
int reservations_close(struct reservations *reservations, size_t partition);

/* Take a job's part of one node, from now to its limit at the latest. */
int reservations_hold(struct reservations *reservations, size_t node,
		      const struct shape *shape, double until);

/* Give it back. A new pass must begin before the next search. */
void reservations_release(struct reservations *reservations, size_t node,
			  const struct shape *shape, double until);

#endif
