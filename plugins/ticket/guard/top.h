/* Taking back a 'scontrol top' that involved a lifted job.
 *
 * That command shares out the priorities of a user's waiting jobs anew, and
 * makes the change last by moving their nice values; no plugin hears of it.
 * With a lift among those priorities, other jobs would keep some two billion
 * points for good. But a job's published scores still have the nice that it had
 * before. Both functions need the job write lock, and read on nodes and
 * partitions. */
#ifndef TICKET_GUARD_TOP_H
#define TICKET_GUARD_TOP_H

#include <stdbool.h>
#include <stdint.h>

#include "host/compat.h"

/* Give a job its nice back, if the command would have taken it together with
 * the holder of the lift. Returns whether that changed it. */
bool top_restore(job_record_t *job, const job_record_t *holder);

/* The same for all jobs, with their priorities. holder_nice is the holder's own
 * from before. The caller must not be walking the job list. */
void top_undo(job_record_t *holder, uint32_t holder_nice);

#endif
