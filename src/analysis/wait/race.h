/* Which waiting jobs are in the race for nodes, so that a place in the queue
 * means something for them. This applies wait.h to a fitted or edited
 * model. */
#ifndef ANALYSIS_WAIT_RACE_H
#define ANALYSIS_WAIT_RACE_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/queue.h"
#include "analysis/wait/wait.h"
#include "core/snapshot.h"

struct race {
	struct snapshot
		*snapshot;   /* a shallow copy, with the model and limits */
	struct waits *waits; /* its rows are the model's */
};

/* All three must outlive the race; limits may be NULL. Returns -1 when memory
 * runs out. Call race_release() whatever the result. */
int race_begin(struct race *race, const struct snapshot *snapshot,
	       const struct model *model, const struct limits *limits);
void race_release(struct race *race);

/* Whether a row is eligible, and stopped by no limit. A job that waits for
 * nodes or a partition to come back keeps its place. */
bool race_has(const struct race *race, size_t row);

/* Take the other rows out of a queue. */
void race_filter(const struct race *race, struct ordered_queue *queue);

#endif
