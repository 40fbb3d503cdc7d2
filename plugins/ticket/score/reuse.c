#include "config.h"

#include "score/reuse.h"

#include <stdlib.h>

#include "util/array.h"
#include "core/score/guard.h"
#include "host/prefetch.h"
#include "score/job_scan.h"

/* Jobs are read again in runs of ids, which keeps their scores close in
 * memory. */
#define REREAD_RUN 64

/* Whether the job's phase, age and tasks stay as they are for as long as it
 * waits and nobody updates it. */
static bool is_plain(const job_record_t *job, const struct job *row)
{
	const compat_details_t *details = job->details;

	return row->phase == PHASE_ELIGIBLE && !job->array_recs &&
	       details->begin_time && details->accrue_time > 0 &&
	       (!details->depend_list || list_is_empty(details->depend_list));
}

/* The guard has to know what a wide job waits for. */
static bool may_starve(const struct pass_job *item, const struct job *rows,
		       const struct cluster_copy *cluster)
{
	for (size_t i = 0;
	     cluster_copy_guards(cluster) && i < item->scores->row_count; i++)
		if (guard_is_wide(cluster->scorer, &rows[i]))
			return true;
	return false;
}

void reuse_prepare(struct pass_job *item, const job_record_t *job,
		   const struct job *rows, const struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;

	if (!cluster->keeps_scores || item->fixed || item->unsorted ||
	    !item->pending || rows->assoc < 0 ||
	    may_starve(item, rows, cluster))
		return;
	if (!is_plain(job, rows))
		item->depth = HASH_DETAILS;
	else if (cluster->takes_turns)
		item->depth = HASH_REASON;
	item->change_hash = job_scan_hash(job, item->depth, scoring->now);
}

static bool is_due(const struct reuse *reuse, const struct pass_job *item)
{
	return (item->id / REREAD_RUN + reuse->turn) % REREAD_PASSES == 0;
}

static void plan_audit(struct reuse *reuse, size_t at,
		       const struct pass_job *item)
{
	if (!ARRAY_RESERVE(reuse->audits, reuse->audit_room,
			   reuse->audit_count + 1))
		reuse->audits[reuse->audit_count++] =
			(struct audit){ at, *item };
}

/* Whether the pass has a use for jobs that are not pending. */
static bool scoring_reaches_started(const struct scoring *scoring)
{
	return (scoring->cluster->policy.flags & FLAG_CALCULATE_RUNNING) ||
	       scoring->floor == FLOOR_UNLIFTED ||
	       scoring->cluster->takes_turns;
}

int reuse_choose(struct reuse *reuse, struct pass_jobs *jobs,
		 const struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;
	bool reads_started = scoring_reaches_started(scoring);
	bool holds = reuse->signature == cluster->signature;
	struct pass_job *items = jobs->items;
	size_t count = jobs->count, kept = 0, reused = 0;

	reuse->signature = cluster->signature;
	reuse->turn++;
	reuse->audit_count = 0;
	if (ARRAY_RESERVE(reuse->unread, reuse->unread_room, count + 1) ||
	    ARRAY_RESERVE(reuse->retired, reuse->retired_room,
			  reuse->retired_count + count + 1))
		return -1;
	for (size_t i = 0; i < count; i++) {
		struct pass_job *item = &items[i];

		prefetch_stream(item);
		if (holds && item->change_hash && !is_due(reuse, item)) {
			/* A store would have the line written back. */
			if (!item->reused)
				item->reused = true;
			reused++;
			if (kept++ != i)
				items[kept - 1] = *item;
			continue;
		}
		if (holds && item->change_hash)
			plan_audit(reuse, kept, item);
		if (item->scores)
			reuse->retired[reuse->retired_count++] = item->scores;
		if (!item->record)
			continue;
		if (item->pending || reads_started)
			reuse->unread[reuse->unread_count++] = kept;
		items[kept++] = (struct pass_job){ .id = item->id,
						   .record = item->record };
	}
	jobs->count = kept;
	reuse->count = reused;
	return 0;
}

static bool lasting_terms_equal(const struct lasting_terms *a,
				const struct lasting_terms *b)
{
	return a->demand.assoc == b->demand.assoc &&
	       a->demand.phase == b->demand.phase &&
	       a->demand.tasks == b->demand.tasks &&
	       a->demand.size == b->demand.size &&
	       a->accrue_time == b->accrue_time && a->assoc == b->assoc &&
	       a->job_size == b->job_size && a->partition == b->partition &&
	       a->qos == b->qos && a->tres == b->tres && a->site == b->site &&
	       a->nice == b->nice;
}

static bool same_lasting_terms(struct job_scores *a, struct job_scores *b)
{
	if (a->shape != b->shape || a->row_count != b->row_count)
		return false;
	for (size_t i = 0; i < a->row_count; i++)
		if (!lasting_terms_equal(&job_scores_columns(a, i)->lasting,
					 &job_scores_columns(b, i)->lasting))
			return false;
	return true;
}

struct faults reuse_audit(const struct reuse *reuse,
			  const struct pass_jobs *jobs)
{
	struct faults stale = { 0 };

	for (size_t i = 0; i < reuse->audit_count; i++) {
		const struct pass_job *was = &reuse->audits[i].was;
		const struct pass_job *is = &jobs->items[reuse->audits[i].at];

		/* Any other job has changed in a way that a scan notices. */
		if (is->change_hash == was->change_hash &&
		    job_scores_row_with(was->scores, is->before) >= 0 &&
		    !same_lasting_terms(was->scores, is->scores))
			faults_count(&stale, is->id);
	}
	return stale;
}

void reuse_commit(struct reuse *reuse)
{
	for (size_t i = 0; i < reuse->retired_count; i++)
		free(reuse->retired[i]);
	reuse->retired_count = reuse->unread_count = 0;
}

void reuse_abandon(struct reuse *reuse, struct pass_jobs *jobs)
{
	for (size_t i = 0; i < reuse->unread_count; i++) {
		struct pass_job *item = &jobs->items[reuse->unread[i]];

		free(item->scores);
		item->scores = NULL;
		item->change_hash = 0;
	}
	reuse->unread_count = 0;
	/* The scores may hold priorities that no job was given. */
	reuse->signature = 0;
}

void reuse_score(struct pass_jobs *jobs, struct score_index *index,
		 struct scoring *scoring)
{
	for (size_t i = 0; i < jobs->count; i++) {
		struct pass_job *item = &jobs->items[i];

		prefetch_stream(item);
		prefetch_stream(&index->slots[i]);
		index->slots[i] =
			(struct score_slot){ item->id, false, item->scores };
		if (!item->reused || scoring->cluster->takes_turns)
			continue;
		pass_jobs_prefetch(jobs, i, scoring->cluster);
		pass_job_score_again(item, scoring);
	}
	index->count = jobs->count;
	index->side = scoring->side;
}

void reuse_clear(struct reuse *reuse)
{
	free(reuse->unread);
	free(reuse->retired);
	free(reuse->audits);
	*reuse = (struct reuse){ 0 };
}
