/* Lists of jobs, and an index of their scores. */
#ifndef TICKET_SCORE_PASS_JOBS_H
#define TICKET_SCORE_PASS_JOBS_H

#include <stddef.h>
#include <stdint.h>

#include "host/prefetch.h"
#include "score/pass_job.h"

/* Zeroed, the list is empty. A pass's list has every job, in order of id. */
struct pass_jobs {
	struct pass_job *items;
	size_t count, room;
	uint32_t highest_id; /* that has been looked for */
};

/* Make room for this many jobs in all. Returns -1 when memory runs out. */
int pass_jobs_reserve(struct pass_jobs *jobs, size_t count);

/* Append a job without scores. Returns NULL when memory runs out. */
struct pass_job *pass_jobs_note(struct pass_jobs *jobs,
				const job_record_t *job);

/* Find a job in a list that is in order of id; NULL if it is not there. */
struct pass_job *pass_jobs_find(const struct pass_jobs *jobs, uint32_t id);

/* For a loop over all jobs' scores that has come to an index. */
PREFETCHER pass_jobs_prefetch(const struct pass_jobs *jobs, size_t at,
			      const struct cluster_copy *cluster)
{
	const struct pass_job *ahead;

	if (at + PREFETCH_AHEAD >= jobs->count)
		return;
	ahead = &jobs->items[at + PREFETCH_AHEAD];
	prefetch_array(ahead->scores,
		       job_scores_bytes(cluster, ahead->several ? 3 : 1));
}

/* Put the list in order of id. */
void pass_jobs_sort(struct pass_jobs *jobs);

/* Free the list and all its jobs' scores. */
void pass_jobs_clear(struct pass_jobs *jobs);

/* The scores of a pass's jobs, in the same order, for sprio to find while the
 * next pass works on the list. Zeroed, the index is empty. */
struct score_index {
	struct score_slot {
		uint32_t id;
		bool fixed;
		struct job_scores *scores; /* may be NULL */
	} * slots;
	size_t count, room;
	bool side;
};

/* A job's scores, if they have columns; otherwise NULL. */
struct job_scores *score_index_find(const struct score_index *index,
				    uint32_t id);

/* Free the index and all its scores. */
void score_index_clear(struct score_index *index);

#endif
