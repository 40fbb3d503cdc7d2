#include "config.h"

#include "board.h"

#include <stdlib.h>

#include "core/array.h"
#include "core/guard.h"
#include "roster.h"
#include "settings.h"

static struct board {
	struct view *view;
	struct sheet passed, recent;
	struct idmap recent_by_id;
	struct batch batch;

	/* The jobs that have changed during the pass under way. */
	bool watching, lost_track;
	uint32_t *changed_ids;
	size_t changed_count, changed_room;
} board;

const struct view *board_view(void)
{
	return board.view;
}

static void forget_recent(void)
{
	sheet_clear(&board.recent);
	idmap_clear(&board.recent_by_id);
}

void board_clear(void)
{
	forget_recent();
	view_destroy(board.view);
	sheet_clear(&board.passed);
	batch_clear(&board.batch);
	free(board.changed_ids);
	board = (struct board){ 0 };
}

static void carry_activity(struct view *view, const struct view *old)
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
	struct view *view;

	settings_get(&settings);
	/* The sheets' columns go with the policy of the last pass. */
	view = view_begin(board.view ? &board.view->policy : &settings.policy,
			  NULL);
	if (!view || view_finish(view, NULL)) {
		view_destroy(view);
		return;
	}
	if (board.view)
		carry_activity(view, board.view);
	scorer_rank(view->scorer, view->active);
	if (!board.view || view->weighted_count != board.view->weighted_count) {
		forget_recent();
		sheet_begin(&board.recent, view);
		sheet_begin(&board.passed, view);
	}
	view_destroy(board.view);
	board.view = view;
}

static bool view_has_qos(const slurmdb_qos_rec_t *qos)
{
	int at = idmap_get(&board.view->qoses, qos->id);

	return at >= 0 && board.view->model->qoses[at].priority ==
				  view_priority(qos->priority);
}

static bool view_fits(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	struct places *places = &board.batch.places;
	bool fits = true;

	if (!board.view)
		return false;
	if (places_list(places, job))
		return true;
	assoc_mgr_lock(&locks);
	for (size_t i = 0; fits && i < places->count; i++) {
		const struct place *place = &places->items[i];

		fits = (!place->part ||
			view_has_partition(board.view, place->part)) &&
		       (!place->qos || view_has_qos(place->qos));
	}
	assoc_mgr_unlock(&locks);
	return fits;
}

/* Its rows are left in the batch. NULL when memory runs out. */
static struct entry *score_now(job_record_t *job, time_t now,
			       enum scoring scoring)
{
	struct entry *entry;

	compat_sort_partitions(job);
	if (batch_begin(&board.batch, board.view, 1))
		return NULL;
	entry = sheet_copy(&board.recent, &board.batch, board.view, job, now);
	if (!entry || idmap_put(&board.recent_by_id, job->job_id,
				(int)(entry - board.recent.entries)))
		return NULL;
	sheet_score(&board.recent, entry, board.batch.rows, board.view, now,
		    scoring);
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
	const struct view *view = board.view;
	const struct job *rows = board.batch.rows;

	if (rows->assoc < 0)
		return job->assoc_ptr != NULL;
	if (view->policy.algorithm == ALGORITHM_TICKET &&
	    !view->active[rows->assoc] && job_counts(rows, &view->policy))
		return true;
	for (size_t i = 0; view_guards(view) && i < board.batch.count; i++)
		if (guard_is_starved(view->scorer, &rows[i], (double)now))
			return true;
	return false;
}

uint32_t board_set(job_record_t *job, bool *outdated)
{
	time_t now = time(NULL);
	struct entry *entry = NULL;

	note_change(job);
	if (job->direct_set_prio && job->priority) {
		sheet_note(&board.recent, job); /* not to be reused */
		compat_priorities_drop(job);
		return job->priority;
	}
	if (!job->details)
		return 0;
	*outdated = !view_fits(job);
	if (*outdated)
		renew_view();
	if (board.view)
		entry = score_now(job, now, SCORE_AFRESH);
	if (!entry || !entry->several)
		compat_priorities_drop(job);
	if (!entry) {
		/* Last in line until the next pass; 0 would hold it. */
		*outdated = true;
		return 1;
	}
	*outdated |= needs_ranking(job, now);
	entry->threshold = true;
	return sheet_write(&board.recent, entry, job);
}

static const double *columns_by_id(uint32_t id, const struct places *places,
				   size_t *width)
{
	int at = idmap_get(&board.recent_by_id, id);
	const struct sheet *sheet = at >= 0 ? &board.recent : &board.passed;
	const struct entry *entry =
		at >= 0 ? &sheet->entries[at] : sheet_find(sheet, id);

	if (!entry || entry->fixed || entry->shape != places->shape ||
	    entry->row_count != places->count)
		return NULL;
	*width = sheet->width;
	return sheet_columns(sheet, entry->first_row);
}

const double *board_columns(const job_record_t *job,
			    const struct places *places, size_t *width)
{
	const double *columns = columns_by_id(job->job_id, places, width);

	/* A task that has left its array took the array's priority along. */
	if (!columns && job->array_job_id)
		columns = columns_by_id(job->array_job_id, places, width);
	return columns;
}

bool board_is_recent(uint32_t id)
{
	return idmap_get(&board.recent_by_id, id) >= 0;
}

bool board_scores(const job_record_t *job, const struct draft *draft)
{
	if (!job->priority || !job->details || IS_JOB_FINISHED(job) ||
	    IS_JOB_POWER_UP_NODE(job))
		return false;
	return IS_JOB_PENDING(job) ||
	       (draft->view->policy.flags & FLAG_CALCULATE_RUNNING) ||
	       (draft->scoring == SCORE_UNLIFT &&
		job->priority >= GUARD_PRIORITY);
}

struct sheet board_lend(struct roster *roster)
{
	for (size_t i = 0; i < board.recent.count; i++)
		roster_unmark(roster, board.recent.entries[i].id);
	return board.passed;
}

void board_watch(void)
{
	board.watching = true;
	board.lost_track = false;
	board.changed_count = 0;
}

/* These return whether a priority changed. */
static bool publish_afresh(job_record_t *job, const struct draft *draft)
{
	struct entry *entry;

	if (!job || !board_scores(job, draft) || job->direct_set_prio)
		return false;
	entry = score_now(job, time(NULL), draft->scoring);
	if (!entry || !(entry->changed || entry->threshold))
		return false;
	job->priority = sheet_write(&board.recent, entry, job);
	return entry->changed;
}

static bool publish_entry(const struct entry *entry, const struct draft *draft)
{
	job_record_t *job = find_job_record(entry->id);

	if (!job)
		return false;
	/* Holds, starts and 'scontrol top' come without a word to us. A job
	 * that has just started may as well take its priority, unless that is a
	 * lift. */
	if (job->priority != entry->before || entry->unsorted ||
	    (entry->reused && entry->several &&
	     !compat_priorities(job, entry->row_count)) ||
	    (draft->scoring == SCORE_UNLIFT &&
	     (job->job_state & JOB_STATE_BASE) != entry->state))
		return publish_afresh(job, draft);
	if (entry->several || entry->threshold)
		job->priority = sheet_write(&board.passed, entry, job);
	else
		job->priority = board.passed.priorities[entry->first_row];
	return entry->changed;
}

PREFETCHER prefetch_entry(const struct entry *entry)
{
	if (!entry->changed)
		return;
	PREFETCH(entry->hint, job_record_t, job_id);
	PREFETCH(entry->hint, job_record_t, priority);
	if (entry->several)
		prefetch_array(entry->array_hint,
			       entry->row_count * sizeof(uint32_t));
}

static long publish_sheet(const struct draft *draft)
{
	const struct sheet *sheet = &board.passed;
	long changes = 0;

	for (size_t i = 0; i < sheet->count; i++) {
		const struct entry *entry = &sheet->entries[i];

		if (i + PREFETCH_AHEAD < sheet->count)
			prefetch_entry(entry + PREFETCH_AHEAD);
		if (entry->changed || entry->threshold)
			changes += publish_entry(entry, draft);
	}
	return changes;
}

static long publish_latecomers(const struct draft *draft)
{
	uint32_t id = draft->highest_id;
	job_record_t *job;
	long changes = 0;

	for (size_t i = 0; i < board.changed_count; i++) {
		struct entry *entry =
			sheet_find(&board.passed, board.changed_ids[i]);

		if (entry)
			entry->changed = entry->threshold = false;
		changes += publish_afresh(find_job_record(board.changed_ids[i]),
					  draft);
	}
	/* Tasks split from an array have new ids, and come without a word. */
	while ((job = roster_next_new(&id)))
		if (!board_is_recent(id))
			changes += publish_afresh(job, draft);
	return changes;
}

long board_publish(struct draft *draft)
{
	struct view *old_view = board.view;
	struct sheet old_sheet = board.passed;
	long changes;

	board.watching = false;
	if (board.lost_track || !view_has_all_partitions(draft->view))
		return -1;
	board.view = draft->view;
	board.passed = draft->sheet;
	forget_recent();
	sheet_begin(&board.recent, board.view);
	changes = publish_latecomers(draft);
	changes += publish_sheet(draft);
	/* Backfill starts over when this moves. */
	if (changes)
		last_job_update = time(NULL);
	draft->view = old_view;
	draft->sheet = old_sheet;
	return changes;
}
