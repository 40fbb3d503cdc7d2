/* Where a pass spends its time, and how long it holds the job lock. */
#ifndef TICKET_TIMING_H
#define TICKET_TIMING_H

#include "host/compat.h"

enum stage {
	STAGE_FIND,
	STAGE_ACCOUNT,
	STAGE_TREE,
	STAGE_RANK,
	STAGE_COPY,
	STAGE_SCORE,
	STAGE_PUBLISH,
	STAGE_SHARES,
	STAGE_SAVE,
	STAGE_COUNT,
};

struct timing {
	double cpu_secs[STAGE_COUNT];
	double longest_read_secs, longest_write_secs;
	double last_cpu_secs, locked_at;
};

void timing_begin(struct timing *timing);

/* Add the CPU time since the last call to a stage. */
void timing_charge(struct timing *timing, enum stage stage);

/* The CPU time of all stages together. */
double timing_cpu_secs(const struct timing *timing);

/* The job lock at this level, with read locks on partitions and, for writing,
 * on nodes. */
void timing_lock(struct timing *timing, lock_level_t level);
void timing_unlock(struct timing *timing, lock_level_t level);

/* End a hold and begin the next, so that whoever waits for the lock gets it. */
void timing_yield(struct timing *timing, lock_level_t level);

/* Log the pass in one line, under DebugFlags=Priority. */
void timing_log(const struct timing *timing, const char *kind, size_t jobs,
		long changes, size_t reused);

#endif
