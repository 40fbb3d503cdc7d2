#include "config.h"

#include "slices.h"

#include "core/guard.h"
#include "prefetch.h"

/* A slice's rows stay in the cache from copying to scoring. */
#define SLICE_JOBS 512

/* Records are asked for well ahead, and what they point to half as far. */
#define LAG (PREFETCH_AHEAD / 2)

struct slice {
	const struct roster_job *jobs;
	size_t count;
	/* For each job its last entry, if that will do; otherwise it is read.
	 */
	const struct entry *last[SLICE_JOBS];
	size_t unread;
};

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

PREFETCHER prefetch_parts(const job_record_t *job, const struct view *view)
{
	PREFETCH(job->details, compat_details_t, accrue_time);
	PREFETCH(job->details, compat_details_t, depend_list);
	PREFETCH(job->details, compat_details_t, max_cpus);
	PREFETCH(job->details, compat_details_t, nice);
	prefetch_array(job->tres_req_cnt,
		       view->model->tres_count * sizeof(uint64_t));
	if (view->assocs.count)
		__builtin_prefetch(&view->assocs.slots[idmap_home(
			&view->assocs, job->assoc_id)]);
	/* The list's nodes were most likely allocated right after it. */
	prefetch_array(job->part_ptr_list, 256);
}

static void slice_begin(struct slice *slice, struct pass *pass, size_t first)
{
	slice->jobs = pass->roster.jobs + first;
	slice->count = MIN(SLICE_JOBS, pass->roster.count - first);
	slice->unread = 0;
	for (size_t i = 0; i < slice->count; i++) {
		slice->last[i] =
			reuse_find(&pass->reuse, &pass->roster, first + i);
		slice->unread += slice->last[i] != NULL;
	}
}

static bool is_read(const struct slice *slice, size_t i)
{
	return i < slice->count && !slice->last[i];
}

/* Call visit for each place in the slice, with the job's record if it is to be
 * read and is still there. The job lock is held if any is to be read. */
static int slice_visit(const struct slice *slice, struct pass *pass,
		       int (*visit)(struct pass *, const struct slice *, size_t,
				    const job_record_t *))
{
	bool reads = slice->unread < slice->count;
	const job_record_t *found[LAG] = { 0 };
	int result = 0;

	if (reads)
		timing_lock(&pass->timing, READ_LOCK);
	for (size_t i = 0; !result && i < slice->count + LAG; i++) {
		const job_record_t **slot = &found[i % LAG];

		if (is_read(slice, i + LAG))
			prefetch_record(slice->jobs[i + LAG].hint);
		if (i >= LAG)
			result = visit(pass, slice, i - LAG, *slot);
		*slot = is_read(slice, i) ? find_job_record(slice->jobs[i].id)
					  : NULL;
		if (*slot)
			prefetch_parts(*slot, pass->draft.view);
	}
	if (reads) {
		timing_unlock(&pass->timing, READ_LOCK);
		timing_charge(&pass->timing, STAGE_COPY);
	}
	return result;
}

static int note_activity(struct pass *pass, const struct slice *slice, size_t i,
			 const job_record_t *job)
{
	struct view *view = pass->draft.view;
	struct job row = { .phase = PHASE_ELIGIBLE };
	int assoc = slice->last[i] ? slice->last[i]->assoc : -1;

	if (job) {
		row.phase = record_phase(job, pass->draft.now);
		assoc = idmap_get(&view->assocs, job->assoc_id);
	}
	if (assoc >= 0 && job_counts(&row, &view->policy))
		view->active[assoc] = true;
	return 0;
}

static void rewind_reuse(struct pass *pass)
{
	if (pass->reuse.last.signature != pass->draft.view->signature)
		pass->reuse.last.count = 0;
	pass->reuse.next = 0;
}

void slices_rank(struct pass *pass)
{
	struct view *view = pass->draft.view;
	struct slice slice;

	rewind_reuse(pass);
	for (size_t i = 0; view->policy.algorithm == ALGORITHM_TICKET &&
			   i < pass->roster.count;
	     i += SLICE_JOBS) {
		slice_begin(&slice, pass, i);
		slice_visit(&slice, pass, note_activity);
	}
	scorer_rank(view->scorer, view->active);
	timing_charge(&pass->timing, STAGE_RANK);
}

static int append_job(struct pass *pass, const struct slice *slice, size_t i,
		      const job_record_t *job)
{
	struct draft *draft = &pass->draft;
	struct entry *entry;

	if (slice->last[i])
		return reuse_append(&draft->sheet, slice->last[i],
				    &slice->jobs[i]);
	if (!job || !board_scores(job, draft))
		return 0;
	entry = sheet_copy(&draft->sheet, &pass->batch, draft->view, job,
			   draft->now);
	if (!entry)
		return -1;
	reuse_prepare(entry, job,
		      pass->batch.rows + pass->batch.count - entry->row_count,
		      draft->view);
	return 0;
}

/* rows is NULL for a reused job, which is never wide. */
static void offer_to_guard(struct pass *pass, const struct entry *entry,
			   const struct job *rows)
{
	static const struct job narrow = { .partition = -1 };
	const struct draft *draft = &pass->draft;

	for (size_t i = 0; i < entry->row_count; i++)
		guard_offer(pass->guard, draft->view->scorer,
			    rows ? &rows[i] : &narrow, (double)draft->now,
			    entry->first_row + i,
			    draft->sheet.priorities[entry->first_row + i]);
}

/* The slice's entries, from the given one on. */
static void score_entries(struct pass *pass, const struct slice *slice,
			  size_t next)
{
	struct draft *draft = &pass->draft;
	const struct entry *const *last = slice->last;
	const struct job *rows = pass->batch.rows;

	for (; next < draft->sheet.count; next++) {
		struct entry *entry = &draft->sheet.entries[next];

		if (entry->reused) {
			pass->reuse.count++;
			while (!*last)
				last++;
			reuse_score(&pass->reuse, *last++, &draft->sheet, entry,
				    draft->view, draft->now, draft->scoring);
		} else {
			sheet_score(&draft->sheet, entry, rows, draft->view,
				    draft->now, draft->scoring);
		}
		if (pass->guard)
			offer_to_guard(pass, entry,
				       entry->reused ? NULL : rows);
		if (!entry->reused)
			rows += entry->row_count;
	}
}

static int begin_sheet(struct pass *pass)
{
	struct draft *draft = &pass->draft;

	if (view_guards(draft->view)) {
		pass->guard = guard_create(draft->view->model->partition_count);
		if (!pass->guard)
			return -1;
		guard_begin(pass->guard);
	}
	rewind_reuse(pass);
	sheet_begin(&draft->sheet, draft->view);
	return sheet_reserve(
		&draft->sheet, pass->roster.count,
		MAX(pass->roster.count, pass->reuse.last.row_count));
}

int slices_score(struct pass *pass)
{
	struct draft *draft = &pass->draft;
	struct slice slice;

	if (begin_sheet(pass))
		return -1;
	for (size_t i = 0; i < pass->roster.count; i += SLICE_JOBS) {
		size_t next = draft->sheet.count;

		slice_begin(&slice, pass, i);
		if (batch_begin(&pass->batch, draft->view, SLICE_JOBS) ||
		    slice_visit(&slice, pass, append_job))
			return -1;
		score_entries(pass, &slice, next);
		timing_charge(&pass->timing, STAGE_SCORE);
	}
	if (pass->guard)
		lifts_apply(&draft->sheet, pass->guard);
	timing_charge(&pass->timing, STAGE_SCORE);
	return 0;
}
