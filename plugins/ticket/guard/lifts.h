/* Which jobs hold a lift, and keeping their priorities so.
 *
 * Scoring asks lifts_cover() about every row, so a lift is written by whatever
 * writes the job's priority. Only the plugin's thread adds or ends lifts, under
 * the job write lock; so that thread may ask without a lock. Everything else
 * here needs the job write lock, and read on nodes and partitions. */
#ifndef TICKET_GUARD_LIFTS_H
#define TICKET_GUARD_LIFTS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "core/score/scorer.h"
#include "guard/starts.h"
#include "host/compat.h"

/* Whether a row of the job with this id is to have the lifted priority. */
bool lifts_cover(uint32_t job_id, const struct job *row,
		 const struct scorer *scorer, time_t now);

/* The lifted priority. */
uint32_t lifts_priority(void);

/* Whether lifts_review() has anything to do. */
bool lifts_exist(void);

/* Whether a waiting job holds the partition's lift. */
bool lifts_taken(const char *partition);

/* Lift a waiting job, or the next task of an array, and return that job's id.
 * Returns 0, with nothing lifted, when memory runs out or, if asked to verify,
 * when the published policy does not find the job starved. */
uint32_t lifts_give(job_record_t *job, const char *partition, bool verify);

/* Let a job that was lifted before a restart, and now runs, keep what it may.
 */
void lifts_adopt(job_record_t *job);

/* End the lift of each job that has started or cannot run, and mend whatever
 * slurmctld has done to the other holders' priorities. What backfill writes
 * back into a former holder is mended as for any job (publish/backfill.h). */
void lifts_review(struct lift_starts *starts);

void lifts_end_all(void);

/* From the next review on, lift to just above this priority. */
void lifts_stay_above(uint32_t highest);

/* A job is about to be scored from its record: see guard/top.h. */
void lifts_before_scoring(job_record_t *job);

/* slurmctld has asked for a job's priority, and is told this one. */
void lifts_after_update(const job_record_t *job, uint32_t priority);

void lifts_clear(void);

#endif
