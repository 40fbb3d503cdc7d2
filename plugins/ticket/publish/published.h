/* What is published: the last pass's view and deck, and the jobs scored since.
 * The job lock guards it. Changing it takes the write lock, and the node and
 * partition locks. */
#ifndef TICKET_PUBLISH_PUBLISHED_H
#define TICKET_PUBLISH_PUBLISHED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/compat.h"
#include "host/crew.h"
#include "score/pass_jobs.h"
#include "copy/cluster_copy.h"

/* Score a new or changed job, and return its priority. *outdated is set when
 * the job makes a ranking pass worth while. */
uint32_t board_set(job_record_t *job, bool *outdated);

/* NULL until a job has been scored. */
const struct view *board_view(void);

/* A job's last card and its published side, if the card is for these places and
 * fits the view. Otherwise NULL. */
struct card *board_card(const job_record_t *job, const struct places *places,
			bool *side);

/* A pass's work, from the copy to the publishing. */
struct draft {
	struct view *view;  /* between passes, a spare one or NULL */
	struct sheet sheet; /* lasts from pass to pass */
	struct deck deck;   /* only the published one owns its cards */
	struct scoring scoring;
	size_t read_count; /* of the jobs scored from their records */
	struct sheet
		superseded; /* the recent scores that publishing has replaced */
};

/* Take the mark from the jobs that have been scored since the last pass. The
 * job read lock is enough. */
void board_unmark(struct sheet *sheet);

/* From here on, note which jobs change. The job read lock is enough. */
void board_watch(void);

/* Write a draft's priorities, but score again the jobs that have changed or
 * appeared since board_watch(). The draft is left with the view and the deck
 * that it replaces, and the caller dismisses the crew. Returns how many jobs'
 * priorities changed; or -1, with nothing done, when the draft is out of date
 * as a whole. */
long board_publish(struct draft *draft, struct crew *crew);

/* Whether a job's scores are newer than the last pass's. */
bool board_is_recent(uint32_t id);

/* Whether a pass is to score the job. */
bool board_scores(const job_record_t *job, const struct scoring *scoring);

void board_clear(void);

#endif
