/* Scored jobs: their priorities, and the columns that sprio is to show. */
#ifndef TICKET_SHEET_H
#define TICKET_SHEET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "batch.h"
#include "core/term.h"
#include "view.h"

/* A row's columns: the terms up to TERM_WEIGHTED, SITE, the view's
 * weighted TRES, and then its kept inputs. */
#define COLUMN_SITE TERM_WEIGHTED
#define COLUMN_TRES (COLUMN_SITE + 1)

struct entry {
	uint32_t id;
	uint32_t before;    /* the job's priority when it was copied */
	uint32_t first_row; /* its rows follow each other */
	uint32_t row_count; /* 0: there was nothing to score */
	uint32_t own;       /* from first_row; see struct places */
	uint32_t shape;     /* likewise */
	uint8_t state;      /* the job's, without flags */
	bool several : 1;   /* it has an array of priorities */
	bool fixed : 1;     /* its priority was set by hand */
	bool changed : 1;   /* there is something to write */
	bool unsorted : 1;  /* its partitions are not in their final order */
	bool threshold : 1; /* its QOS has a UsageThreshold */
	bool reused : 1;    /* it was not read from its record; see reuse.h */
	/* To score it again: its roster_mark(), or 0 if that will not do. */
	uint32_t mark;
	int assoc;
	uint32_t accrue_time;
	int32_t site, nice;
	const void *hint; /* its record and its array, only to prefetch */
	const void *array_hint;
};

/* Jobs that went wrong in one way, for a single line in the log. */
struct faults {
	size_t count;
	uint32_t first_id, last_id;
};

/* A cleared sheet is empty. */
struct sheet {
	struct entry *entries;
	size_t count, room;
	/* For each row. Until it is scored, the priority is the present one. */
	uint32_t *priorities;
	int *partitions;
	double *columns;
	size_t row_count, priority_room, partition_room, column_room;
	double *parts; /* scratch: one for each TRES */
	size_t part_room;
	uint64_t signature; /* of the view */
	size_t width;       /* columns in a row */
	struct faults overflows, formula_faults;
};

/* Empty it, keeping its memory, for jobs scored by this view. */
void sheet_begin(struct sheet *sheet, const struct view *view);
void sheet_clear(struct sheet *sheet);

/* Append an entry without rows. These two return NULL when memory runs out. */
struct entry *sheet_note(struct sheet *sheet, const job_record_t *job);

/* Make room for this many entries and rows in all; -1 when memory runs out. */
int sheet_reserve(struct sheet *sheet, size_t entries, size_t rows);

/* Append a job to a sheet, and its rows to a batch. Needs the job and partition
 * locks. */
struct entry *sheet_copy(struct sheet *sheet, struct batch *batch,
			 const struct view *view, const job_record_t *job,
			 time_t now);

enum scoring {
	SCORE_AFRESH, /* whatever the job had, as after an update */
	SCORE_ON,     /* heed INCR_ONLY */
	SCORE_UNLIFT, /* the same, but a lift is no floor */
};

/* Score an entry from its rows in the batch. Needs no lock. */
void sheet_score(struct sheet *sheet, struct entry *entry,
		 const struct job *rows, const struct view *view, time_t now,
		 enum scoring scoring);

/* Settle one row of an entry from its terms, and the entry after its last. */
void sheet_settle_row(struct sheet *sheet, struct entry *entry, size_t at,
		      const struct terms *terms, const struct view *view,
		      enum scoring scoring);

static inline void sheet_settle(const struct sheet *sheet, struct entry *entry)
{
	bool single_fits = false;

	/* The scheduler moves the single priority from row to row. */
	for (size_t i = 0; !entry->changed && i < entry->row_count; i++)
		single_fits |= sheet->priorities[entry->first_row + i] ==
			       entry->before;
	entry->changed = !entry->fixed && (entry->changed || !single_fits);
}

/* The entry of a job in a sheet that was filled in order of id, or NULL. */
struct entry *sheet_find(const struct sheet *sheet, uint32_t id);

static inline const double *sheet_columns(const struct sheet *sheet, size_t row)
{
	return sheet->columns + row * sheet->width;
}

/* Give the job all but its single priority, which is returned. Needs the job
 * write lock. */
uint32_t sheet_write(const struct sheet *sheet, const struct entry *entry,
		     job_record_t *job);

#endif
