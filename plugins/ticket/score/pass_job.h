/* One job on its way through a pass: copied, scored, written. */
#ifndef TICKET_SCORE_PASS_JOB_H
#define TICKET_SCORE_PASS_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "copy/job_copy.h"
#include "score/job_scores.h"
#include "copy/cluster_copy.h"

#define ENTRY_MARK_BITS 24

/* Small, because every step of a pass goes through all of them. */
struct pass_job {
	uint32_t id;
	uint32_t before;   /* the job's priority when it was scored */
	uint32_t priority; /* the single one that it is to have */
	/* Its job_scan_mark(), or 0 if it is not to be reused. */
	unsigned mark : ENTRY_MARK_BITS;
	bool pending : 1;   /* when it was copied */
	bool several : 1;   /* it has an array of priorities */
	bool fixed : 1;     /* its priority was set by hand */
	bool unsorted : 1;  /* its partitions are not in their final order */
	bool threshold : 1; /* its QOS has a UsageThreshold */
	bool reused : 1;    /* it is not read from its record; see reuse.h */
	bool changed : 1;   /* there is something to write */
	bool put_off : 1;   /* publishing has yet to deal with it */
	struct job_scores *card; /* NULL when there was nothing to score */
	/* Once the job lock has been let go, this is only to prefetch. */
	const job_record_t *record;
};

/* Jobs that went wrong in one way, for a single line in the log. */
struct faults {
	size_t count;
	uint32_t first_id, last_id;
};

enum scoring_floor {
	FLOOR_NONE,     /* whatever the job had, as after an update */
	FLOOR_KEPT,     /* heed INCR_ONLY */
	FLOOR_UNLIFTED, /* the same, but a lift is no floor */
};

/* How jobs are to be scored, and what went wrong with them. */
struct scoring {
	const struct cluster_copy *view;
	time_t now;
	enum scoring_floor floor;
	bool side; /* of the cards */
	struct faults overflows, formula_faults;
};

/* An entry without a card. Needs the job lock. */
static inline struct pass_job pass_job_of(const job_record_t *job)
{
	return (struct pass_job){ .id = job->job_id,
				  .before = job->priority,
				  .pending = IS_JOB_PENDING(job),
				  .record = job };
}

/* Fill an entry, with a new card, and append the job's rows to a batch. Needs
 * the job and partition locks. -1, and no card, when memory runs out. */
int pass_job_copy(struct pass_job *entry, struct job_copy *batch,
		  const job_record_t *job, const struct scoring *scoring);

/* Score it from those rows, of which the first is given. Needs no lock. */
void pass_job_score(struct pass_job *entry, struct job_copy *batch,
		    const struct job *rows, struct scoring *scoring);

/* Score it from its card alone. Needs no lock. */
void pass_job_score_again(struct pass_job *entry, struct scoring *scoring);

/* Give the job all but its single priority, which is returned. Needs the job
 * write lock. Allocates only for an array that is missing or outdated. */
uint32_t pass_job_write(const struct pass_job *entry, bool side,
			job_record_t *job);

#endif
