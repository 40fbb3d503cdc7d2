/* What is published: the last pass's view and sheet, and the jobs scored since.
 * The job lock guards it. Changing it takes the write lock, and the node and
 * partition locks. */
#ifndef TICKET_BOARD_H
#define TICKET_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compat.h"
#include "roster.h"
#include "sheet.h"
#include "view.h"

/* Score a new or changed job, and return its priority. *outdated is set when
 * the job makes a ranking pass worth while. */
uint32_t board_set(job_record_t *job, bool *outdated);

/* NULL until a job has been scored. */
const struct view *board_view(void);

/* The last scores of a job, if they are for these places: the columns of its
 * first row, with those of the next *width further on. Otherwise NULL. */
const double *board_columns(const job_record_t *job,
			    const struct places *places, size_t *width);

/* A pass's work, from the copy to the publishing. */
struct draft {
	struct view *view;
	struct sheet sheet;
	time_t now;
	enum scoring scoring;
	uint32_t highest_id; /* of the jobs that it knows of */
};

/* Lend the last pass's sheet, which lasts until the next is published, and
 * unmark the jobs that it is out of date for. The job read lock is enough. */
struct sheet board_lend(struct roster *roster);

/* From here on, note which jobs change. The job read lock is enough. */
void board_watch(void);

/* Write a draft's priorities, but score again the jobs that have changed or
 * appeared since board_watch(). The draft is left with the view and the sheet
 * that it replaces. Returns how many jobs' priorities changed; or -1, with
 * nothing done, when the draft is out of date as a whole. */
long board_publish(struct draft *draft);

/* Whether a job's scores are newer than the last pass's sheet. */
bool board_is_recent(uint32_t id);

/* Whether a pass is to score the job. */
bool board_scores(const job_record_t *job, const struct draft *draft);

void board_clear(void);

#endif
