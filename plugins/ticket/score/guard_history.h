/* The starvation guard between passes: which jobs are lifted, and when each
 * association last had a lifted job start. Used by the plugin's thread alone.
 */
#ifndef TICKET_SCORE_GUARD_HISTORY_H
#define TICKET_SCORE_GUARD_HISTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/idmap.h"
#include "copy/cluster_copy.h"

struct lift {
	uint32_t job_id, assoc_id;
	uint32_t tasks; /* of its array, still pending */
};

struct lift_start {
	uint32_t assoc_id;
	time_t time;
};

/* Zeroed, the history is empty. */
struct guard_history {
	struct lift *items;
	size_t count, room;
	struct lift_start *starts;
	size_t start_count, start_room;
	struct idmap start_by_assoc;
};

/* Whether a lifted job has started or stopped qualifying since the last call.
 * Needs the job lock. */
bool guard_history_watch(struct guard_history *history, time_t now);

/* Give the model each association's last start. */
void guard_history_recall(const struct guard_history *history,
			  struct cluster_copy *cluster);

/* Watch these jobs from now on. Needs the job lock. */
void guard_history_replace(struct guard_history *history,
			   const uint32_t *job_ids, size_t count);

void guard_history_clear(struct guard_history *history);

#endif
