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
uint32_t published_set(job_record_t *job, bool *outdated);

/* NULL until a job has been scored. */
const struct cluster_copy *published_cluster(void);

/* A job's last card and its published side, if the card is for these places and
 * fits the view. Otherwise NULL. */
struct job_scores *published_job_scores(const job_record_t *job,
					const struct job_places *places,
					bool *side);

/* A pass's work, from the copy to the publishing. */
struct pass_result {
	struct cluster_copy *view; /* between passes, a spare one or NULL */
	struct pass_jobs sheet;    /* lasts from pass to pass */
	struct score_index deck;   /* only the published one owns its cards */
	struct scoring scoring;
	size_t read_count; /* of the jobs scored from their records */
	struct pass_jobs
		superseded; /* the recent scores that publishing has replaced */
};

/* Take the mark from the jobs that have been scored since the last pass. The
 * job read lock is enough. */
void published_unmark(struct pass_jobs *sheet);

/* From here on, note which jobs change. The job read lock is enough. */
void published_watch(void);

/* Write a draft's priorities, but score again the jobs that have changed or
 * appeared since published_watch(). The draft is left with the view and the
 * deck that it replaces, and the caller dismisses the crew. Returns how many
 * jobs' priorities changed; or -1, with nothing done, when the draft is out of
 * date as a whole. */
long published_replace(struct pass_result *draft, struct crew *crew);

/* Whether a job's scores are newer than the last pass's. */
bool published_is_recent(uint32_t id);

/* Whether a pass is to score the job. */
bool published_scores(const job_record_t *job, const struct scoring *scoring);

void published_clear(void);

#endif
