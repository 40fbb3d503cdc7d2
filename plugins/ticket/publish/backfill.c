#include "config.h"

#include "publish/backfill.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "host/prefetch.h"
#include "publish/published.h"
#include "util/array.h"

#define HOLD_JOBS 2048

static struct backfill {
	/* Priorities have changed during a cycle that may not have ended. */
	atomic_bool exposed;
	bool update_owed; /* last_job_update has yet to move */
	/* The jobs that slurmctld has set meanwhile, the latest last. */
	struct set_job {
		uint32_t id;
		uint32_t by_hand; /* the priority, or 0 if it is ours */
	} * sets;
	size_t set_count, set_room;
} backfill;

static bool is_in_cycle(void)
{
	return slurmctld_diag_stats.bf_active;
}

void backfill_note_changes(bool urgent)
{
	if (is_in_cycle())
		backfill.exposed = true;
	backfill.update_owed = is_in_cycle() && !urgent;
	if (!backfill.update_owed)
		last_job_update = time(NULL);
}

void backfill_note_set(const job_record_t *job)
{
	/* A job that is being submitted is in no cycle's queue. */
	if (job->priority == NO_VAL || !(backfill.exposed || is_in_cycle()))
		return;
	backfill.exposed = true;
	if (!ARRAY_RESERVE(backfill.sets, backfill.set_room,
			   backfill.set_count + 1))
		backfill.sets[backfill.set_count++] = (struct set_job){
			job->job_id, job->direct_set_prio ? job->priority : 0
		};
}

bool backfill_needs_mending(void)
{
	return backfill.exposed;
}

/* Returns whether the priority had been undone. 'scontrol top' also changes
 * priorities in silence, but it changes nice with them. */
static bool mend_job(job_record_t *job, uint32_t by_hand)
{
	struct job_scores *scores;

	if (!job || !job->priority || !job->details || !IS_JOB_PENDING(job))
		return false;
	if (job->direct_set_prio) {
		if (!by_hand || job->priority == by_hand)
			return false;
		job->priority = by_hand;
		return true;
	}
	scores = published_latest(job);
	if (!scores || job_scores_row_with(scores, job->priority) >= 0 ||
	    job_scores_columns(scores, 0)->lasting.nice !=
		    NICE_OFFSET - (double)job->details->nice)
		return false;
	job->priority = scores->rows[scores->own].priority;
	return true;
}

/* The latest setting of each job counts. */
static size_t mend_set_jobs(void)
{
	struct idmap seen = { 0 };
	size_t mended = 0;

	for (size_t i = backfill.set_count; i--;) {
		struct set_job set = backfill.sets[i];

		if (idmap_get(&seen, set.id) >= 0)
			continue;
		if (idmap_put(&seen, set.id, 0))
			break;
		mended += mend_job(find_job_record(set.id), set.by_hand);
	}
	idmap_clear(&seen);
	return mended;
}

static size_t mend_passed_jobs(const struct pass_job *items, size_t count)
{
	size_t mended = 0;

	for (size_t i = 0; i < count; i++) {
		job_record_t *job;

		if (i + PREFETCH_NEAR < count) {
			const job_record_t *ahead =
				items[i + PREFETCH_NEAR].record;

			PREFETCH(ahead, job_record_t, job_id);
			PREFETCH(ahead, job_record_t, priority);
		}
		if (!items[i].scores || !(job = find_job_record(items[i].id)))
			continue;
		if (job->priority != items[i].priority ||
		    published_is_recent(items[i].id))
			mended += mend_job(job, 0);
	}
	return mended;
}

size_t backfill_mend(const struct pass_jobs *jobs, struct timing *timing)
{
	size_t mended;

	timing_lock(timing, WRITE_LOCK);
	mended = mend_set_jobs();
	/* A later cycle starts from priorities that the last one may have
	 * undone, so the watch ends only with a sweep that met no cycle. */
	bool met_cycle = is_in_cycle();
	for (size_t i = 0; i < jobs->count; i += HOLD_JOBS) {
		if (i)
			timing_yield(timing, WRITE_LOCK);
		mended += mend_passed_jobs(jobs->items + i,
					   MIN(HOLD_JOBS, jobs->count - i));
		met_cycle |= is_in_cycle();
	}
	if (!met_cycle) {
		backfill.exposed = false;
		backfill.set_count = 0;
	}
	if (mended || backfill.update_owed)
		backfill_note_changes(false);
	timing_unlock(timing, WRITE_LOCK);
	return mended;
}

void backfill_clear(void)
{
	free(backfill.sets);
	backfill.sets = NULL;
	backfill.set_count = backfill.set_room = 0;
	backfill.exposed = backfill.update_owed = false;
}
