#include "config.h"

#include "publish/published.h"

#include <stdlib.h>

#include "util/array.h"
#include "core/score/guard.h"
#include "publish/publish.h"
#include "score/job_scan.h"
#include "host/settings.h"

static struct published {
	struct cluster_copy *view;
	struct score_index passed;
	struct pass_jobs recent; /* on the first side of their cards */
	struct idmap recent_by_id;
	struct job_copy batch;

	/* The jobs that have changed during the pass under way. */
	bool watching, lost_track;
	uint32_t *changed_ids;
	size_t changed_count, changed_room;
} board;

const struct cluster_copy *published_cluster(void)
{
	return board.view;
}

void published_clear(void)
{
	pass_jobs_clear(&board.recent);
	idmap_clear(&board.recent_by_id);
	cluster_copy_destroy(board.view);
	score_index_clear(&board.passed);
	job_copy_clear(&board.batch);
	free(board.changed_ids);
	board = (struct published){ 0 };
}

static void carry_activity(struct cluster_copy *view,
			   const struct cluster_copy *old)
{
	for (size_t i = 0; i < old->assocs.room; i++) {
		const struct idmap_slot *slot = &old->assocs.slots[i];
		int at = idmap_get(&view->assocs, slot->key);

		if (at >= 0)
			view->active[at] = old->active[slot->index];
	}
}

/* For a job that cannot wait for a pass: there has been none, or its partition
 * or QOS is new or has changed. */
static void renew_view(void)
{
	struct settings settings;
	struct cluster_copy *view;

	settings_get(&settings);
	/* The cards' columns go with the policy of the last pass. */
	view = cluster_copy_begin(
		board.view ? &board.view->policy : &settings.policy, NULL);
	if (!view || cluster_copy_finish(view, NULL)) {
		cluster_copy_destroy(view);
		return;
	}
	if (board.view)
		carry_activity(view, board.view);
	scorer_rank(view->scorer, view->active);
	cluster_copy_destroy(board.view);
	board.view = view;
}

static bool view_has_qos(const slurmdb_qos_rec_t *qos)
{
	int at = idmap_get(&board.view->qoses, qos->id);

	return at >= 0 && board.view->model->qoses[at].priority ==
				  cluster_copy_priority(qos->priority);
}

static bool view_fits(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	struct job_places *places = &board.batch.places;
	bool fits = true;

	if (!board.view)
		return false;
	if (job_places_list(places, job))
		return true;
	assoc_mgr_lock(&locks);
	for (size_t i = 0; fits && i < places->count; i++) {
		const struct job_place *place = &places->items[i];

		fits = (!place->part ||
			cluster_copy_has_partition(board.view, place->part)) &&
		       (!place->qos || view_has_qos(place->qos));
	}
	assoc_mgr_unlock(&locks);
	return fits;
}

/* Its rows are left in the batch. NULL when memory runs out. */
static struct pass_job *score_now(job_record_t *job, time_t now,
				  enum scoring_floor floor)
{
	struct scoring scoring = { board.view, now, floor };
	struct pass_job *entry = pass_jobs_note(&board.recent, job);

	compat_sort_partitions(job);
	if (!entry || job_copy_begin(&board.batch, board.view, 1) ||
	    pass_job_copy(entry, &board.batch, job, &scoring) ||
	    idmap_put(&board.recent_by_id, job->job_id,
		      (int)(entry - board.recent.entries)))
		return NULL;
	pass_job_score(entry, &board.batch, board.batch.rows, &scoring);
	return entry;
}

static void note_change(const job_record_t *job)
{
	if (!board.watching)
		return;
	if (array_reserve(&board.changed_ids, &board.changed_room,
			  board.changed_count + 1, sizeof(uint32_t)))
		board.lost_track = true;
	else
		board.changed_ids[board.changed_count++] = job->job_id;
}

static bool needs_ranking(const job_record_t *job, time_t now)
{
	const struct cluster_copy *view = board.view;
	const struct job *rows = board.batch.rows;

	if (rows->assoc < 0)
		return job->assoc_ptr != NULL;
	if (view->policy.algorithm == ALGORITHM_TICKET &&
	    !view->active[rows->assoc] && job_counts(rows, &view->policy))
		return true;
	for (size_t i = 0; cluster_copy_guards(view) && i < board.batch.count;
	     i++)
		if (guard_is_starved(view->scorer, &rows[i], (double)now))
			return true;
	return false;
}

uint32_t published_set(job_record_t *job, bool *outdated)
{
	time_t now = time(NULL);
	struct pass_job *entry = NULL;

	note_change(job);
	if (job->direct_set_prio && job->priority) {
		pass_jobs_note(&board.recent, job); /* not to be reused */
		compat_priorities_drop(job);
		return job->priority;
	}
	if (!job->details)
		return 0;
	*outdated = !view_fits(job);
	if (*outdated)
		renew_view();
	if (board.view)
		entry = score_now(job, now, FLOOR_NONE);
	if (!entry || !entry->several)
		compat_priorities_drop(job);
	if (!entry) {
		/* Last in line until the next pass; 0 would hold it. */
		*outdated = true;
		return 1;
	}
	*outdated |= needs_ranking(job, now);
	entry->threshold = true;
	return pass_job_write(entry, false, job);
}

static struct job_scores *
card_by_id(uint32_t id, const struct job_places *places, bool *side)
{
	int at = idmap_get(&board.recent_by_id, id);
	struct job_scores *card = at >= 0 ? board.recent.entries[at].card
					  : score_index_find(&board.passed, id);

	*side = at < 0 && board.passed.side;
	if (!card || card->shape != places->shape ||
	    card->row_count != places->count ||
	    card->column_bytes != job_scores_column_bytes(board.view))
		return NULL;
	return card;
}

struct job_scores *published_job_scores(const job_record_t *job,
					const struct job_places *places,
					bool *side)
{
	struct job_scores *card = card_by_id(job->job_id, places, side);

	/* A task that has left its array took the array's priority along. */
	if (!card && job->array_job_id)
		card = card_by_id(job->array_job_id, places, side);
	return card;
}

bool published_is_recent(uint32_t id)
{
	return idmap_get(&board.recent_by_id, id) >= 0;
}

bool published_scores(const job_record_t *job, const struct scoring *scoring)
{
	if (!job->priority || !job->details || IS_JOB_FINISHED(job) ||
	    IS_JOB_POWER_UP_NODE(job))
		return false;
	return IS_JOB_PENDING(job) ||
	       (scoring->view->policy.flags & FLAG_CALCULATE_RUNNING) ||
	       (scoring->floor == FLOOR_UNLIFTED &&
		job->priority >= GUARD_PRIORITY);
}

void published_unmark(struct pass_jobs *sheet)
{
	for (size_t i = 0; i < board.recent.count; i++) {
		struct pass_job *entry =
			pass_jobs_find(sheet, board.recent.entries[i].id);

		if (entry)
			entry->mark = 0;
	}
}

void published_watch(void)
{
	board.watching = true;
	board.lost_track = false;
	board.changed_count = 0;
}

/* Returns whether the priority changed. */
static bool publish_afresh(job_record_t *job, const struct scoring *scoring)
{
	struct pass_job *entry;

	if (!job || !published_scores(job, scoring) || job->direct_set_prio)
		return false;
	entry = score_now(job, time(NULL), scoring->floor);
	if (!entry || !(entry->changed || entry->threshold))
		return false;
	job->priority = pass_job_write(entry, false, job);
	return entry->changed;
}

static size_t publish_latecomers(struct pass_result *draft)
{
	const struct scoring *scoring = &draft->scoring;
	uint32_t id = draft->sheet.highest_id;
	job_record_t *job;
	size_t changes = 0;

	for (size_t i = 0; i < board.changed_count; i++) {
		struct pass_job *entry =
			pass_jobs_find(&draft->sheet, board.changed_ids[i]);

		if (entry) {
			entry->changed = entry->threshold = false;
			entry->mark = 0;
		}
		changes += publish_afresh(find_job_record(board.changed_ids[i]),
					  scoring);
	}
	/* Tasks split from an array have new ids, and come without a word. */
	while ((job = job_scan_next_new(&id)))
		if (!published_is_recent(id))
			changes += publish_afresh(job, scoring);
	return changes;
}

long published_replace(struct pass_result *draft, struct crew *crew)
{
	struct cluster_copy *old_view = board.view;
	struct score_index old_deck = board.passed;
	size_t changes;

	board.watching = false;
	if (board.lost_track || !cluster_copy_has_all_partitions(draft->view))
		return -1;
	board.view = draft->view;
	draft->view = old_view;
	board.passed = draft->deck;
	draft->deck = old_deck;
	draft->superseded = board.recent;
	board.recent = (struct pass_jobs){ 0 };
	idmap_clear(&board.recent_by_id);
	changes = publish_latecomers(draft);
	changes += publish_jobs(&draft->sheet, &draft->scoring, publish_afresh,
				crew);
	/* Once the lock is let go, a submission may replace the view. */
	draft->scoring.view = NULL;
	/* Backfill starts over when this moves. */
	if (changes)
		last_job_update = time(NULL);
	return (long)changes;
}
