#include "config.h"

#include "score/reuse.h"

#include <stdlib.h>

#include "util/array.h"
#include "core/score/guard.h"
#include "host/prefetch.h"
#include "score/job_scan.h"

/* Jobs take their turn in runs, which keeps their cards together. */
#define REREAD_RUN 64

static bool is_plain(const job_record_t *job, const struct job *row)
{
	const compat_details_t *details = job->details;

	return row->phase == PHASE_ELIGIBLE && row->assoc >= 0 &&
	       !job->array_recs && details->begin_time &&
	       details->accrue_time > 0 && details->accrue_time <= UINT32_MAX &&
	       (!details->depend_list || list_is_empty(details->depend_list));
}

/* The guard has to know what a wide job waits for. */
static bool may_starve(const struct pass_job *entry, const struct job *rows,
		       const struct cluster_copy *view)
{
	for (size_t i = 0;
	     cluster_copy_guards(view) && i < entry->card->row_count; i++)
		if (guard_is_wide(view->scorer, &rows[i]))
			return true;
	return false;
}

void reuse_prepare(struct pass_job *entry, const job_record_t *job,
		   const struct job *rows, const struct cluster_copy *view)
{
	if (!view->keeps_scores || entry->fixed || entry->unsorted ||
	    !is_plain(job, rows) || may_starve(entry, rows, view))
		return;
	entry->mark = job_scan_mark(job);
	entry->card->assoc = rows->assoc;
	entry->card->accrue_time = (uint32_t)job->details->accrue_time;
	entry->card->site = (int32_t)rows->site;
	entry->card->nice = (int32_t)rows->nice;
}

static bool is_due(const struct reuse *reuse, const struct pass_job *entry)
{
	return (entry->id / REREAD_RUN + reuse->turn) % REREAD_PASSES == 0;
}

/* Whether published_scores() can hold for a job that is not pending. */
static bool scoring_reaches_started(const struct scoring *scoring)
{
	return (scoring->view->policy.flags & FLAG_CALCULATE_RUNNING) ||
	       scoring->floor == FLOOR_UNLIFTED;
}

int reuse_choose(struct reuse *reuse, struct pass_jobs *sheet,
		 const struct scoring *scoring)
{
	const struct cluster_copy *view = scoring->view;
	bool reads_started = scoring_reaches_started(scoring);
	bool holds = reuse->signature == view->signature;
	struct pass_job *entries = sheet->entries;
	size_t count = sheet->count, kept = 0, reused = 0;

	reuse->signature = view->signature;
	reuse->turn++;
	if (array_reserve(&reuse->unread, &reuse->unread_room, count + 1,
			  sizeof(*reuse->unread)) ||
	    array_reserve(&reuse->retired, &reuse->retired_room,
			  reuse->retired_count + count + 1,
			  sizeof(struct job_scores *)))
		return -1;
	for (size_t i = 0; i < count; i++) {
		struct pass_job *entry = &entries[i];

		prefetch_stream(entry);
		if (holds && entry->mark && !is_due(reuse, entry)) {
			/* A store would have the line written back. */
			if (!entry->reused)
				entry->reused = true;
			reused++;
			if (kept++ != i)
				entries[kept - 1] = *entry;
			continue;
		}
		if (entry->card)
			reuse->retired[reuse->retired_count++] = entry->card;
		if (!entry->record)
			continue;
		if (entry->pending || reads_started)
			reuse->unread[reuse->unread_count++] = kept;
		entries[kept++] = (struct pass_job){ .id = entry->id,
						     .record = entry->record };
	}
	sheet->count = kept;
	reuse->count = reused;
	return 0;
}

void reuse_commit(struct reuse *reuse)
{
	for (size_t i = 0; i < reuse->retired_count; i++)
		free(reuse->retired[i]);
	reuse->retired_count = reuse->unread_count = 0;
}

void reuse_abandon(struct reuse *reuse, struct pass_jobs *sheet)
{
	for (size_t i = 0; i < reuse->unread_count; i++) {
		struct pass_job *entry = &sheet->entries[reuse->unread[i]];

		free(entry->card);
		entry->card = NULL;
		entry->mark = 0;
	}
	reuse->unread_count = 0;
	/* The cards may hold priorities that no job was given. */
	reuse->signature = 0;
}

void reuse_score(struct pass_jobs *sheet, struct score_index *deck,
		 struct scoring *scoring)
{
	size_t bytes = job_scores_bytes(scoring->view, 1);

	for (size_t i = 0; i < sheet->count; i++) {
		struct pass_job *entry = &sheet->entries[i];

		prefetch_stream(entry);
		if (i + PREFETCH_AHEAD < sheet->count) {
			const struct pass_job *ahead = entry + PREFETCH_AHEAD;

			prefetch_array(ahead->card,
				       ahead->several ? 3 * bytes : bytes);
		}
		prefetch_stream(&deck->slots[i]);
		deck->slots[i] =
			(struct deck_slot){ entry->id, false, entry->card };
		if (entry->reused)
			pass_job_score_again(entry, scoring);
	}
	deck->count = sheet->count;
	deck->side = scoring->side;
}

void reuse_clear(struct reuse *reuse)
{
	free(reuse->unread);
	free(reuse->retired);
	*reuse = (struct reuse){ 0 };
}
