#include "config.h"

#include "sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/guard.h"

void sheet_begin(struct sheet *sheet, const struct view *view)
{
	sheet->count = sheet->row_count = 0;
	sheet->signature = view->signature;
	sheet->width = COLUMN_TRES + view->weighted_count + view->kept_inputs;
	sheet->overflows = sheet->formula_faults = (struct faults){ 0 };
}

void sheet_clear(struct sheet *sheet)
{
	free(sheet->entries);
	free(sheet->priorities);
	free(sheet->partitions);
	free(sheet->columns);
	free(sheet->parts);
	*sheet = (struct sheet){ 0 };
}

struct entry *sheet_note(struct sheet *sheet, const job_record_t *job)
{
	struct entry *entry;

	if (sheet->count == sheet->room &&
	    array_reserve(&sheet->entries, &sheet->room, sheet->count + 1,
			  sizeof(*entry)))
		return NULL;
	entry = &sheet->entries[sheet->count++];
	*entry = (struct entry){
		.id = job->job_id,
		.before = job->priority,
		.first_row = (uint32_t)sheet->row_count,
		.state = job->job_state & JOB_STATE_BASE,
		.hint = job,
	};
	return entry;
}

static int reserve_rows(struct sheet *sheet, size_t count)
{
	if (count <= sheet->priority_room && count <= sheet->partition_room &&
	    count * sheet->width <= sheet->column_room)
		return 0;
	if (count > UINT32_MAX ||
	    array_reserve(&sheet->priorities, &sheet->priority_room, count,
			  sizeof(uint32_t)) ||
	    array_reserve(&sheet->partitions, &sheet->partition_room, count,
			  sizeof(int)))
		return -1;
	return array_reserve(&sheet->columns, &sheet->column_room,
			     count * sheet->width, sizeof(double));
}

int sheet_reserve(struct sheet *sheet, size_t entries, size_t rows)
{
	if (entries > sheet->room &&
	    array_reserve(&sheet->entries, &sheet->room, entries,
			  sizeof(*sheet->entries)))
		return -1;
	return reserve_rows(sheet, rows);
}

static bool is_sorted(const struct places *places)
{
	for (size_t i = 1; i < places->count; i++)
		if (places->items[i].part && places->items[i - 1].part &&
		    places->items[i].part->priority_tier >
			    places->items[i - 1].part->priority_tier)
			return false;
	return true;
}

struct entry *sheet_copy(struct sheet *sheet, struct batch *batch,
			 const struct view *view, const job_record_t *job,
			 time_t now)
{
	const struct places *places = &batch->places;
	const uint32_t *array = NULL;
	struct entry *entry;

	if (batch_add(batch, view, job, now) ||
	    (view->model->tres_count > sheet->part_room &&
	     array_reserve(&sheet->parts, &sheet->part_room,
			   view->model->tres_count, sizeof(double))) ||
	    reserve_rows(sheet, sheet->row_count + places->count))
		return NULL;
	entry = sheet_note(sheet, job);
	if (!entry)
		return NULL;
	entry->row_count = (uint32_t)places->count;
	entry->own = (uint32_t)places->own;
	entry->shape = places->shape;
	entry->fixed = job->direct_set_prio && job->priority;
	if (places->several) {
		entry->several = true;
		entry->array_hint = array =
			compat_priorities(job, places->count);
		entry->unsorted = COMPAT_SORTS_PARTITIONS && !is_sorted(places);
		entry->changed = !array || entry->unsorted ||
				 compat_priorities_outdated(job);
	}
	for (size_t i = 0; i < places->count; i++)
		sheet->priorities[sheet->row_count++] = array ? array[i]
							: i == places->own
								? job->priority
								: 0;
	return entry;
}

static void count_fault(struct faults *faults, uint32_t id)
{
	if (faults->count && faults->last_id == id)
		return;
	if (!faults->count++)
		faults->first_id = id;
	faults->last_id = id;
}

/* A job without an association, say, gets nothing for the terms that need one.
 */
static void drop_unknown_terms(struct terms *terms)
{
	for (int term = 0; term < TERM_COUNT; term++)
		if (isnan(terms->points[term]))
			terms->points[term] = 0;
	terms_add_up(terms);
}

static void fill_tres_columns(double *columns, const struct view *view,
			      const struct job *row, const double *parts)
{
	for (size_t i = 0; i < view->weighted_count; i++)
		columns[i] = 0;
	for (uint32_t i = 0; i < row->tres.count; i++) {
		int column = view->tres_columns[row->tres.items[i].id];

		if (column >= 0 && !isnan(parts[i]))
			columns[column] = parts[i];
	}
}

void sheet_settle_row(struct sheet *sheet, struct entry *entry, size_t at,
		      const struct terms *terms, const struct view *view,
		      enum scoring scoring)
{
	double *columns = sheet->columns + at * sheet->width;
	uint32_t present = sheet->priorities[at], floor = present;
	bool plain = terms->points[TERM_FORMULA] == 0 && !terms->overflowed;

	if (terms->overflowed)
		count_fault(&sheet->overflows, entry->id);
	if (terms->formula_failed)
		count_fault(&sheet->formula_faults, entry->id);
	for (int term = 0; term < COLUMN_SITE; term++)
		columns[term] = terms->points[term];
	columns[COLUMN_SITE] =
		plain ? terms->points[TERM_SITE] : terms_site_column(terms);
	if (scoring == SCORE_AFRESH ||
	    (scoring == SCORE_UNLIFT && present >= GUARD_PRIORITY))
		floor = 0;
	sheet->priorities[at] =
		policy_next_priority(&view->policy, floor, terms->priority);
	entry->changed |= sheet->priorities[at] != present;
}

static void score_row(struct sheet *sheet, struct entry *entry, size_t at,
		      const struct job *row, const struct view *view,
		      time_t now, enum scoring scoring)
{
	double *tres_columns = sheet->columns + at * sheet->width + COLUMN_TRES;
	struct score_parts parts = { sheet->parts };
	struct terms terms;

	if (view->kept_inputs)
		parts.formula = tres_columns + view->weighted_count;
	scorer_job_in_parts(view->scorer, row, (double)now, &terms, parts);
	if (isnan(terms.total)) {
		drop_unknown_terms(&terms);
		entry->mark = 0;
	}
	fill_tres_columns(tres_columns, view, row, sheet->parts);
	if (row->qos >= 0 &&
	    !isnan(view->model->qoses[row->qos].usage_threshold))
		entry->threshold = true;
	sheet_settle_row(sheet, entry, at, &terms, view, scoring);
}

void sheet_score(struct sheet *sheet, struct entry *entry,
		 const struct job *rows, const struct view *view, time_t now,
		 enum scoring scoring)
{
	for (size_t i = 0; i < entry->row_count; i++) {
		size_t at = entry->first_row + i;

		sheet->partitions[at] = rows[i].partition;
		if (entry->fixed)
			sheet->priorities[at] = entry->before;
		else
			score_row(sheet, entry, at, &rows[i], view, now,
				  scoring);
	}
	sheet_settle(sheet, entry);
}

struct entry *sheet_find(const struct sheet *sheet, uint32_t id)
{
	size_t low = 0, high = sheet->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (sheet->entries[middle].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low < sheet->count && sheet->entries[low].id == id
		       ? &sheet->entries[low]
		       : NULL;
}

uint32_t sheet_write(const struct sheet *sheet, const struct entry *entry,
		     job_record_t *job)
{
	size_t own = entry->first_row + entry->own;

	if (entry->several)
		memcpy(compat_priorities_make(job, entry->row_count),
		       sheet->priorities + entry->first_row,
		       entry->row_count * sizeof(uint32_t));
	/* The only factor that slurmctld reads from the record. */
	if (entry->threshold && job->prio_factors)
		job->prio_factors->priority_fs =
			sheet_columns(sheet, own)[TERM_FAIRSHARE];
	return sheet->priorities[own];
}
