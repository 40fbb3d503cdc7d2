/* A pass of the plugin, which worker.c runs on its one thread with no lock
 * held:
 *
 * 1. Scan the queue for new, changed and purged jobs (score/job_scan.h), and
 *    reset, decay and charge usage (usage/accounting.h).
 * 2. Copy partitions, associations and QOS (copy/cluster_copy.h), and rank.
 * 3. Score (pass_score.h): most jobs from their last scores (score/reuse.h),
 *    the others from copies of their records. The guard then moves its lifts
 *    (guard/guard_pass.h).
 * 4. Publish the priorities, and the columns for sprio (publish/published.h).
 *
 * Who owns a job's scores (score/job_scores.h):
 * - Scores that a pass makes from a record belong to that pass until it
 *   publishes. If it fails, reuse_abandon() frees them.
 * - Published scores belong to the published score_index, and the job lock
 *   guards them. The next pass borrows them through its pass_jobs, and writes
 *   only the side that sprio does not read.
 * - Scores that a pass does not reuse are retired: sprio reads them until that
 *   pass has published, and then reuse_commit() frees them.
 * - Scores made between passes, for a job that is submitted or updated, belong
 *   to published.c's list of recent jobs, which the next pass frees. */
#ifndef TICKET_PASS_H
#define TICKET_PASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "copy/job_copy.h"
#include "publish/published.h"
#include "guard/guard_pass.h"
#include "score/pass_turns.h"
#include "score/reuse.h"
#include "score/job_scan.h"
#include "host/settings.h"
#include "timing.h"

enum pass_kind {
	PASS_RANKING, /* leaves usage alone */
	PASS_FULL,
	PASS_RESTART, /* the first under a new configuration */
};

/* What is kept from one pass to the next. It starts zeroed. */
struct pass {
	struct settings settings;
	struct job_scan scan;
	struct job_copy copy;
	struct reuse reuse;
	struct pass_result result;
	struct guard_pass guard_pass;
	struct turns *turns; /* NULL until a policy has them */

	struct timing timing;
	/* When usage was last charged. Ages stay as they were then, so that a
	 * ranking pass changes only the priorities that it has cause to. */
	time_t aged;
	bool published; /* the last pass was */
	bool side;      /* of the job scores, as last published */
	bool guarded;   /* a priority may still hold a lift */

	/* What tells whether the queue has moved since the last scan began. */
	bool takes_turns;
	time_t scanned, job_update;
	uint32_t jobs_started;

	/* Of the tree that was last published. */
	uint64_t fingerprint;
	size_t assoc_count;
};

/* Returns false when a ranking pass ought to follow: this one failed, or was
 * overtaken by events. */
bool pass_run(struct pass *pass, enum pass_kind kind);

/* Whether there are turns, and jobs may have come, started, ended or changed
 * since the last pass. */
bool pass_turns_are_stale(const struct pass *pass);

/* Put back the priorities that backfill has undone (publish/backfill.h). */
void pass_mend(struct pass *pass);

/* Charge usage up to now and save it, but leave the priorities. */
void pass_save(struct pass *pass);

/* Charge usage up to now and save it, before the controller stops. */
void pass_settle(struct pass *pass);

void pass_clear(struct pass *pass);

#endif
