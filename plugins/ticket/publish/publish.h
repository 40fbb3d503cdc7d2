/* Writing a pass's priorities into Slurm's job records, in several holds of the
 * job lock. All jobs of an association are written in the same hold, so the
 * scheduler never sees a user's own jobs out of order. */
#ifndef TICKET_PUBLISH_PUBLISH_H
#define TICKET_PUBLISH_PUBLISH_H

#include <stdbool.h>

#include "score/pass_jobs.h"

/* Which jobs are written in which hold. It starts zeroed, and keeps its memory
 * from pass to pass. */
struct publish_plan {
	size_t hold_count; /* at least 1 */
	/* For each association, after one place for the jobs that have none. */
	uint32_t *holds;
	uint32_t *order; /* indices of the pass's jobs, hold after hold */
	size_t *ends;    /* of each hold in order */
	size_t hold_room, order_room, end_room;
};

/* Plan for the jobs that have something to write. Needs no lock. Returns -1
 * when memory runs out. */
int publish_plan_make(struct publish_plan *plan, const struct pass_jobs *jobs,
		      size_t assoc_count);
void publish_plan_clear(struct publish_plan *plan);

/* The hold of an association's jobs; assoc may be -1. */
static inline size_t publish_hold_of(const struct publish_plan *plan, int assoc)
{
	return plan->holds[assoc + 1];
}

/* Score a job from its record and write that. Returns whether it changed. */
typedef bool publish_afresh_f(job_record_t *job, const struct scoring *scoring);

/* Write the jobs of one hold, finding each record by its id. A job that has
 * changed since it was scored goes to afresh instead. Returns how many
 * priorities changed. Needs the job write lock, and the partition lock. */
size_t publish_hold(const struct publish_plan *plan, size_t hold,
		    const struct pass_jobs *jobs, const struct scoring *scoring,
		    publish_afresh_f *afresh);

#endif
