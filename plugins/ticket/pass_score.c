#include "config.h"

#include "pass_score.h"

#include "util/array.h"
#include "host/prefetch.h"

/* A slice's rows stay in the cache from copying to scoring. */
#define SLICE_JOBS 512

/* Records are asked for well ahead, and what they point to half as far. */
#define LAG (PREFETCH_AHEAD / 2)

/* Some of the jobs that have to be read: where they are in the sheet. */
struct slice {
	const size_t *places;
	size_t count;
};

typedef int visit_f(struct pass *pass, struct pass_job *entry,
		    const job_record_t *job);

PREFETCHER prefetch_record(const void *hint)
{
	PREFETCH(hint, job_record_t, array_recs);
	PREFETCH(hint, job_record_t, assoc_id);
	PREFETCH(hint, job_record_t, bit_flags);
	PREFETCH(hint, job_record_t, details);
	PREFETCH(hint, job_record_t, job_id);
	PREFETCH(hint, job_record_t, job_state);
	PREFETCH(hint, job_record_t, part_ptr_list);
	PREFETCH(hint, job_record_t, priority);
	PREFETCH(hint, job_record_t, qos_ptr);
	PREFETCH(hint, job_record_t, site_factor);
	PREFETCH(hint, job_record_t, state_reason);
	PREFETCH(hint, job_record_t, total_cpus);
	PREFETCH(hint, job_record_t, tres_req_cnt);
	PREFETCH(hint, job_record_t, tres_alloc_cnt);
}

PREFETCHER prefetch_parts(const job_record_t *job,
			  const struct cluster_copy *view)
{
	PREFETCH(job->details, compat_details_t, accrue_time);
	PREFETCH(job->details, compat_details_t, depend_list);
	PREFETCH(job->details, compat_details_t, max_cpus);
	PREFETCH(job->details, compat_details_t, nice);
	prefetch_array(job->tres_req_cnt,
		       view->model->tres_count * sizeof(uint64_t));
	idmap_prefetch(&view->assocs, job->assoc_id);
	/* The list's nodes were most likely allocated right after it. */
	prefetch_array(job->part_ptr_list, 256);
}

static struct slice slice_at(const struct reuse *reuse, size_t first)
{
	return (struct slice){ reuse->unread + first,
			       MIN(SLICE_JOBS, reuse->unread_count - first) };
}

/* Visit each job of a slice that is still there, in one hold of the job lock.
 */
static int slice_visit(struct slice slice, struct pass *pass, visit_f *visit)
{
	struct pass_job *entries = pass->draft.sheet.entries;
	const job_record_t *found[LAG] = { 0 };
	int result = 0;

	timing_lock(&pass->timing, READ_LOCK);
	for (size_t i = 0; !result && i < slice.count + LAG; i++) {
		const job_record_t **slot = &found[i % LAG];

		if (i + LAG < slice.count)
			prefetch_record(entries[slice.places[i + LAG]].record);
		if (*slot)
			result = visit(pass, &entries[slice.places[i - LAG]],
				       *slot);
		*slot = i < slice.count
				? find_job_record(entries[slice.places[i]].id)
				: NULL;
		if (*slot)
			prefetch_parts(*slot, pass->draft.view);
	}
	timing_unlock(&pass->timing, READ_LOCK);
	timing_charge(&pass->timing, STAGE_COPY);
	return result;
}

static int note_activity(struct pass *pass, struct pass_job *entry,
			 const job_record_t *job)
{
	struct cluster_copy *view = pass->draft.view;
	struct job row = { .phase =
				   record_phase(job, pass->draft.scoring.now) };
	int assoc = idmap_get(&view->assocs, job->assoc_id);

	(void)entry;
	if (assoc >= 0 && job_counts(&row, &view->policy))
		view->active[assoc] = true;
	return 0;
}

/* A job that is reused is eligible, and so counts. */
static void find_activity(struct pass *pass)
{
	const struct pass_jobs *sheet = &pass->draft.sheet;

	for (size_t i = 0; i < pass->reuse.unread_count; i += SLICE_JOBS)
		slice_visit(slice_at(&pass->reuse, i), pass, note_activity);
	for (size_t i = 0; i < sheet->count; i++) {
		const struct pass_job *entry = &sheet->entries[i];

		if (i + PREFETCH_AHEAD < sheet->count)
			__builtin_prefetch(entry[PREFETCH_AHEAD].card);
		if (entry->reused)
			pass->draft.view->active[entry->card->assoc] = true;
	}
}

void pass_rank(struct pass *pass)
{
	struct cluster_copy *view = pass->draft.view;

	if (view->policy.algorithm == ALGORITHM_TICKET)
		find_activity(pass);
	scorer_rank(view->scorer, view->active);
	timing_charge(&pass->timing, STAGE_RANK);
}

static int copy_job(struct pass *pass, struct pass_job *entry,
		    const job_record_t *job)
{
	struct job_copy *batch = &pass->batch;
	size_t first_row = batch->count;

	if (!published_scores(job, &pass->draft.scoring))
		return 0;
	if (pass_job_copy(entry, batch, job, &pass->draft.scoring))
		return -1;
	reuse_prepare(entry, job, batch->rows + first_row, pass->draft.view);
	return 0;
}

static void score_slice(struct pass *pass, struct slice slice)
{
	struct pass_result *draft = &pass->draft;
	const struct job *rows = pass->batch.rows;

	for (size_t i = 0; i < slice.count; i++) {
		struct pass_job *entry = &draft->sheet.entries[slice.places[i]];

		if (!entry->card)
			continue;
		pass_job_score(entry, &pass->batch, rows, &draft->scoring);
		if (pass->contest.guard)
			guard_pass_enter(&pass->contest, entry, rows,
					 &draft->scoring);
		rows += entry->card->row_count;
		draft->deck.slots[slice.places[i]] =
			(struct deck_slot){ entry->id, entry->fixed,
					    entry->card };
		draft->read_count++;
	}
	timing_charge(&pass->timing, STAGE_SCORE);
}

int pass_score(struct pass *pass)
{
	struct pass_result *draft = &pass->draft;

	if (guard_pass_begin(&pass->contest, draft->view) ||
	    array_reserve(&draft->deck.slots, &draft->deck.room,
			  draft->sheet.count + 1, sizeof(*draft->deck.slots)))
		return -1;
	reuse_score(&draft->sheet, &draft->deck, &draft->scoring);
	timing_charge(&pass->timing, STAGE_SCORE);
	for (size_t i = 0; i < pass->reuse.unread_count; i += SLICE_JOBS) {
		struct slice slice = slice_at(&pass->reuse, i);

		if (job_copy_begin(&pass->batch, draft->view, SLICE_JOBS) ||
		    slice_visit(slice, pass, copy_job))
			return -1;
		score_slice(pass, slice);
	}
	if (pass->contest.guard)
		guard_pass_decide(&pass->contest, &draft->sheet,
				  &draft->scoring);
	timing_charge(&pass->timing, STAGE_SCORE);
	return 0;
}
