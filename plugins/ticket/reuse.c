#include "config.h"

#include "reuse.h"

#include <string.h>

#include "core/guard.h"

/* Jobs take their turn in runs, so that prefetching works. */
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
static bool may_starve(const struct entry *entry, const struct job *rows,
		       const struct view *view)
{
	for (size_t i = 0; view_guards(view) && i < entry->row_count; i++)
		if (guard_is_wide(view->scorer, &rows[i]))
			return true;
	return false;
}

void reuse_prepare(struct entry *entry, const job_record_t *job,
		   const struct job *rows, const struct view *view)
{
	if (!view->keeps_scores || entry->fixed || entry->unsorted ||
	    !is_plain(job, rows) || may_starve(entry, rows, view))
		return;
	entry->mark = roster_mark(job);
	entry->assoc = rows->assoc;
	entry->accrue_time = (uint32_t)job->details->accrue_time;
	entry->site = (int32_t)rows->site;
	entry->nice = (int32_t)rows->nice;
}

/* The row whose priority the job has, or -1 if it was changed behind us. */
static int row_with(const struct sheet *sheet, const struct entry *entry,
		    uint32_t priority)
{
	const uint32_t *priorities = sheet->priorities + entry->first_row;

	if (priorities[entry->own] == priority)
		return (int)entry->own;
	for (uint32_t i = 0; i < entry->row_count; i++)
		if (priorities[i] == priority)
			return (int)i;
	return -1;
}

const struct entry *reuse_find(struct reuse *reuse, const struct roster *roster,
			       size_t place)
{
	const struct roster_job *job = &roster->jobs[place];
	const struct sheet *last = &reuse->last;

	while (reuse->next < last->count &&
	       last->entries[reuse->next].id < job->id)
		reuse->next++;
	if (reuse->next == last->count ||
	    (job->id / REREAD_RUN + reuse->turn) % REREAD_PASSES == 0)
		return NULL;

	const struct entry *entry = &last->entries[reuse->next];
	prefetch_stream(entry);
	prefetch_stream(job);
	if (entry->id != job->id || entry->hint != job->hint || !job->mark ||
	    entry->mark != job->mark ||
	    row_with(last, entry, job->priority) < 0)
		return NULL;
	return entry;
}

int reuse_append(struct sheet *sheet, const struct entry *last,
		 const struct roster_job *job)
{
	if (sheet_reserve(sheet, sheet->count + 1,
			  sheet->row_count + last->row_count))
		return -1;

	struct entry *entry = &sheet->entries[sheet->count++];
	prefetch_stream(entry);
	*entry = *last;
	entry->before = job->priority;
	entry->first_row = (uint32_t)sheet->row_count;
	entry->changed = false;
	entry->reused = true;
	sheet->row_count += last->row_count;
	return 0;
}

/* Copy a row's columns, and take the lasting points from them. */
static void recall(double *columns, const double *last, size_t width,
		   const struct view *view, struct terms *terms)
{
	double tres = 0;

	for (size_t i = 0; i < width; i += 8) {
		prefetch_stream(last + i);
		prefetch_stream(columns + i);
	}
	memcpy(terms->points, last, TERM_WEIGHTED * sizeof(*last));
	for (size_t i = COLUMN_TRES; i < width; i++) {
		columns[i] = last[i];
		if (i < COLUMN_TRES + view->weighted_count)
			tres += last[i];
	}
	terms->points[TERM_TRES] = tres;
}

void reuse_score(const struct reuse *reuse, const struct entry *last,
		 struct sheet *sheet, struct entry *entry,
		 const struct view *view, time_t now, enum scoring scoring)
{
	struct terms terms;
	struct job row; /* scorer_job_again() reads three members */

	row.assoc = entry->assoc;
	row.accrue_time = entry->accrue_time;
	terms.points[TERM_SITE] = entry->site;
	terms.points[TERM_NICE] = 0 - (double)entry->nice;
	entry->own = (uint32_t)row_with(&reuse->last, last, entry->before);
	for (size_t i = 0; i < entry->row_count; i++) {
		size_t from = last->first_row + i, at = entry->first_row + i;
		const double *kept = sheet_columns(&reuse->last, from);

		row.partition = sheet->partitions[at] =
			reuse->last.partitions[from];
		sheet->priorities[at] = reuse->last.priorities[from];
		recall(sheet->columns + at * sheet->width, kept, sheet->width,
		       view, &terms);
		scorer_job_again(view->scorer, &row, (double)now,
				 kept + COLUMN_TRES + view->weighted_count,
				 &terms);
		sheet_settle_row(sheet, entry, at, &terms, view, scoring);
	}
	sheet_settle(sheet, entry);
}
