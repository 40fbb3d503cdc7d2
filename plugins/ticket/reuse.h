/* Scoring a waiting job from the last pass's sheet, without reading its record.
 *
 * Reading a job misses the cache some 17 times, and for most jobs only age and
 * fairshare move between passes. A score is reused only while
 * - the cluster has the same signature (view.h);
 * - the job is a plain one, whose age cannot stop by itself;
 * - slurmctld has not asked for its priority, nor changed it;
 * - it has the same mark (roster.h).
 * Should a release change a job in some other way, that shows within
 * REREAD_PASSES passes, for every job is read again in its turn. */
#ifndef TICKET_REUSE_H
#define TICKET_REUSE_H

#include "roster.h"
#include "sheet.h"

#define REREAD_PASSES 32

struct reuse {
	struct sheet last; /* borrowed from the board; empty to reuse nothing */
	size_t next;       /* the first entry not yet passed */
	size_t count;      /* of the jobs reused in this pass */
	unsigned turn;     /* counts the passes */
};

/* Note in a copied entry what it takes to reuse it, if the job allows that.
 * Needs the job lock. */
void reuse_prepare(struct entry *entry, const job_record_t *job,
		   const struct job *rows, const struct view *view);

/* The last entry of the job at a place in the roster, if it can be reused. Ask
 * in the roster's order. */
const struct entry *reuse_find(struct reuse *reuse, const struct roster *roster,
			       size_t place);

/* Append an entry for the job, and later score it. The first returns -1 when
 * memory runs out. Neither needs a lock. */
int reuse_append(struct sheet *sheet, const struct entry *last,
		 const struct roster_job *job);
void reuse_score(const struct reuse *reuse, const struct entry *last,
		 struct sheet *sheet, struct entry *entry,
		 const struct view *view, time_t now, enum scoring scoring);

#endif
