/* Scoring a waiting job from its earlier scores, without reading its record.
 *
 * Reading a job misses the cache some 17 times, and for most jobs only age and
 * fairshare move between passes. Scores are reused only while
 * - the cluster has the same signature (cluster_copy.h);
 * - the job is a plain one, whose age cannot stop by itself;
 * - slurmctld has not asked for its priority, nor changed it;
 * - it has the same change hash (job_scan.h).
 * Should a release change a job in some other way, that shows within
 * REREAD_PASSES passes, for every job is read again in its turn. */
#ifndef TICKET_SCORE_REUSE_H
#define TICKET_SCORE_REUSE_H

#include "score/pass_jobs.h"

#define REREAD_PASSES 32

/* Zeroed, it reuses nothing. */
struct reuse {
	uint64_t signature; /* of the cluster copy last used, or 0 */
	unsigned turn;      /* counts the passes */
	/* The indices of the jobs that this pass has to read. */
	size_t *unread;
	size_t unread_count, unread_room;
	size_t count; /* of the jobs that this pass reuses */
	/* The published scores that this pass does not reuse. */
	struct job_scores **retired;
	size_t retired_count, retired_room;
};

/* Keep with a copied job what it takes to reuse its scores, if the job allows
 * that. Only this function needs the job lock. */
void reuse_prepare(struct pass_job *item, const job_record_t *job,
		   const struct job *rows, const struct cluster_copy *cluster);

/* Decide for each scanned job whether it is reused; list the others that may
 * need a score, and drop the purged ones. Returns -1 when memory runs out. */
int reuse_choose(struct reuse *reuse, struct pass_jobs *jobs,
		 const struct scoring *scoring);

/* Score the reused jobs, and fill an index, which must have room for all jobs,
 * with the scores that they have so far. */
void reuse_score(struct pass_jobs *jobs, struct score_index *index,
		 struct scoring *scoring);

/* After a pass that has published, or one that has not: free the scores that
 * are not in the published index. */
void reuse_commit(struct reuse *reuse);
void reuse_abandon(struct reuse *reuse, struct pass_jobs *jobs);

void reuse_clear(struct reuse *reuse);

#endif
