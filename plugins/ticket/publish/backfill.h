/* Getting along with the backfill scheduler, whose cycle lets go of the job
 * lock now and then, so that priorities can change in the middle of it.
 *
 * Without bf_continue, a cycle that finds last_job_update moved gives up. So
 * priorities that change between periods move it only when no cycle is under
 * way. A cycle that goes on writes into each job that it reaches the priority
 * which the job had when the cycle began. So for as long as such a cycle lasts,
 * and once after it, the plugin's thread puts the published priorities back.
 *
 * The job lock guards all of this. */
#ifndef TICKET_PUBLISH_BACKFILL_H
#define TICKET_PUBLISH_BACKFILL_H

#include <stdbool.h>

#include "score/pass_jobs.h"
#include "timing.h"

/* Note that priorities have changed. urgent moves last_job_update at once, even
 * if that ends a cycle. Needs the job write lock. */
void backfill_note_changes(bool urgent);

/* Note that slurmctld has asked for a job's priority, or was given one by hand.
 * Needs the job write lock. */
void backfill_note_set(const job_record_t *job);

/* Whether backfill_mend() has anything to do. Needs no lock. */
bool backfill_needs_mending(void);

/* Put back the priorities that a cycle has undone, and return their count. jobs
 * are the last pass's, which must have been published. Takes the job lock. */
size_t backfill_mend(const struct pass_jobs *jobs, struct timing *timing);

void backfill_clear(void);

#endif
