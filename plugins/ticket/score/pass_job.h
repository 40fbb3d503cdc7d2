/* One job on its way through a pass: copied, scored, written.
 *
 * job_scan.h keeps a pass_job for every job of the queue, in a list
 * (pass_jobs.h) that lasts from pass to pass. reuse.h decides for each whether
 * its scores (job_scores.h) still hold but for age and fairshare. If so,
 * pass_job_score_again() scores the job without its record. If not,
 * pass_job_copy() reads the record under the job lock, and pass_job_score()
 * scores the copy with no lock held. With turns, pass_turns.h then lines all
 * jobs up and finishes their scores. A row that holds a lift of the starvation
 * guard (guard/lifts.h) gets the lifted priority. Last, pass_job_write()
 * gives the record its priorities. */
#ifndef TICKET_SCORE_PASS_JOB_H
#define TICKET_SCORE_PASS_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "copy/job_copy.h"
#include "score/job_scores.h"
#include "copy/cluster_copy.h"

#define CHANGE_HASH_BITS 23

/* How much of a job's record its change hash covers. Each step costs the scan
 * another miss of the cache. */
enum hash_depth {
	HASH_PLAIN,
	HASH_REASON,  /* and whether a limit blocks it, for turns */
	HASH_DETAILS, /* and its phase, age and tasks */
};

/* Kept small, because every step of a pass goes through all jobs. */
struct pass_job {
	uint32_t id;
	uint32_t before;   /* the job's priority when it was scored */
	uint32_t priority; /* the single one that it is to have */
	int assoc;         /* in the cluster copy, or -1; set with the scores */
	/* Its job_scan_hash(), or 0 if its scores are not to be reused. */
	unsigned change_hash : CHANGE_HASH_BITS;
	enum hash_depth depth : 2;
	bool pending : 1;   /* when it was copied */
	bool several : 1;   /* it has an array of priorities */
	bool fixed : 1;     /* its priority was set by hand */
	bool unsorted : 1;  /* its partitions are not in their final order */
	bool threshold : 1; /* its QOS has a UsageThreshold */
	bool reused : 1;    /* it is not read from its record; see reuse.h */
	bool changed : 1;   /* there is something to write */
	struct job_scores *scores; /* NULL when there was nothing to score */
	/* Once the job lock is released, this address serves only to
	 * prefetch. */
	const job_record_t *record;
};

/* Jobs that went wrong in one way, for a single line in the log. */
struct faults {
	size_t count;
	uint32_t first_id, last_id;
};

/* Count a job, unless it is the one last counted. */
void faults_count(struct faults *faults, uint32_t id);

enum scoring_floor {
	FLOOR_NONE,     /* ignore the old priority, as in an update */
	FLOOR_KEPT,     /* heed INCR_ONLY */
	FLOOR_UNLIFTED, /* the same, but a lift is no floor */
};

/* How jobs are to be scored, and what went wrong with them. */
struct scoring {
	const struct cluster_copy *cluster;
	time_t now;
	time_t aged; /* jobs have the age that they had at this time */
	enum scoring_floor floor;
	bool side;        /* of the job scores, to write */
	uint32_t highest; /* of the waiting jobs' priorities, without lifts */
	struct faults overflows, formula_faults;
};

/* A job without scores. Needs the job lock. */
static inline struct pass_job pass_job_of(const job_record_t *job)
{
	return (struct pass_job){ .id = job->job_id,
				  .before = job->priority,
				  .pending = IS_JOB_PENDING(job),
				  .record = job };
}

/* Fill item, with newly allocated scores, and append the job's rows to copy.
 * Needs the job and partition locks. Returns -1, and leaves no scores, when
 * memory runs out. */
int pass_job_copy(struct pass_job *item, struct job_copy *copy,
		  const job_record_t *job, const struct scoring *scoring);

/* Score a job from the rows that pass_job_copy() appended. With turns this
 * leaves it a turn of 0, and its priority to pass_job_score_again(). Needs no
 * lock. */
void pass_job_score(struct pass_job *item, struct job_copy *copy,
		    const struct job *rows, struct scoring *scoring);

/* Score a job from its lasting terms and its turn alone. Needs no lock. */
void pass_job_score_again(struct pass_job *item, struct scoring *scoring);

/* Give the job all but its single priority, which is returned. Needs the job
 * write lock. Allocates only for an array that is missing or outdated. */
uint32_t pass_job_write(const struct pass_job *item, bool side,
			job_record_t *job);

#endif
