/* Scoring a waiting job from its card, without reading its record.
 *
 * Reading a job misses the cache some 17 times, and for most jobs only age and
 * fairshare move between passes. A score is reused only while
 * - the cluster has the same signature (view.h);
 * - the job is a plain one, whose age cannot stop by itself;
 * - slurmctld has not asked for its priority, nor changed it;
 * - it has the same mark (roster.h).
 * Should a release change a job in some other way, that shows within
 * REREAD_PASSES passes, for every job is read again in its turn. */
#ifndef TICKET_SCORE_REUSE_H
#define TICKET_SCORE_REUSE_H

#include "score/pass_jobs.h"

#define REREAD_PASSES 32

/* A cleared one reuses nothing. */
struct reuse {
	uint64_t signature; /* of the view for which the cards hold, or 0 */
	unsigned turn;      /* counts the passes */
	/* Where in the sheet the jobs are that this pass has to read. */
	size_t *unread;
	size_t unread_count, unread_room;
	size_t count; /* of those that it reuses */
	/* The published cards that it has no use for. */
	struct job_scores **retired;
	size_t retired_count, retired_room;
};

/* Note in a copied entry what it takes to reuse it, if the job allows that.
 * This alone needs the job lock. */
void reuse_prepare(struct pass_job *entry, const job_record_t *job,
		   const struct job *rows, const struct cluster_copy *view);

/* Decide for each entry that job_scan_all() has left whether it is reused; list
 * the others that may need a score, and drop those of purged jobs. -1 when
 * memory runs out. */
int reuse_choose(struct reuse *reuse, struct pass_jobs *sheet,
		 const struct scoring *scoring);

/* Score the reused entries, and give a deck with room enough the cards that the
 * sheet has so far. */
void reuse_score(struct pass_jobs *sheet, struct score_index *deck,
		 struct scoring *scoring);

/* After a pass that has published, or one that has not: free the cards that the
 * board does not have. */
void reuse_commit(struct reuse *reuse);
void reuse_abandon(struct reuse *reuse, struct pass_jobs *sheet);

void reuse_clear(struct reuse *reuse);

#endif
