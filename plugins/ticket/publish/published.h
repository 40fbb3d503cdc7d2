/* What slurmctld's threads see of the plugin between passes: the last pass's
 * cluster copy and job scores, and the jobs that were scored since.
 *
 * published_set() scores a submitted or updated job against that cluster copy,
 * and keeps its scores in a list of recent jobs. sprio.c looks a job up in that
 * list first, and then among the last pass's scores. A pass works on a result
 * of its own, which published_replace() has publish.h write in several holds.
 * Between two holds both results stand, and each association goes by the new
 * one from its own hold on. A job that changed while the pass ran is scored
 * once more in that hold. backfill.h tells slurmctld that priorities changed,
 * and puts back those that the backfill scheduler undoes.
 *
 * The job lock guards all of this. Changing it takes the job write lock, and
 * read locks on nodes and partitions. */
#ifndef TICKET_PUBLISH_PUBLISHED_H
#define TICKET_PUBLISH_PUBLISHED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/compat.h"
#include "publish/publish.h"
#include "score/pass_jobs.h"
#include "timing.h"
#include "copy/cluster_copy.h"

/* Score a new or changed job, and return its priority. *outdated is set when
 * the job makes a ranking pass worth while. */
uint32_t published_set(job_record_t *job, bool *outdated);

/* Score a job again at the age of the last pass, and write its priority. A held
 * or finished job is left alone. */
void published_rescore(job_record_t *job);

/* NULL until a job has been scored. */
const struct cluster_copy *published_cluster(void);

/* A job's latest scores and their published side. NULL unless they were made
 * for these places and fit the published cluster copy. */
struct job_scores *published_job_scores(const job_record_t *job,
					const struct job_places *places,
					bool *side);

/* A job's latest scores, or NULL. Only the plugin's thread, between passes, may
 * read their priorities. */
struct job_scores *published_latest(const job_record_t *job);

/* A pass's work, from the copy to the publishing. */
struct pass_result {
	struct cluster_copy *cluster; /* between passes, a spare one or NULL */
	struct pass_jobs jobs;        /* lasts from pass to pass */
	struct score_index index;     /* borrows its scores until published */
	struct scoring scoring;
	size_t read_count; /* of the jobs scored from their records */
	struct publish_plan plan;
	bool urgent;         /* see backfill_note_changes() */
	uint32_t highest_id; /* that publishing has looked for */
	/* The recent scores that publishing has replaced. */
	struct pass_jobs superseded;
};

/* Keep the pass from reusing the scores of jobs that have been scored since the
 * last pass. The job read lock is enough. */
void published_forbid_reuse(struct pass_jobs *jobs);

/* From here on, note which jobs change. The job read lock is enough. */
void published_watch(void);

/* Write a result's priorities by its plan, but score again the jobs that have
 * changed or appeared since published_watch(). The caller has taken the write
 * lock with timing_lock(), and this yields it between holds, unless the policy
 * has changed. The result is left with the cluster copy and the index that it
 * replaces. Returns how many jobs' priorities changed; or -1, with nothing
 * done, when the result is out of date as a whole. */
long published_replace(struct pass_result *result, struct timing *timing);

/* Whether a job's scores are newer than the last pass's. */
bool published_is_recent(uint32_t id);

/* Whether a pass is to score the job. */
bool published_scores(const job_record_t *job, const struct scoring *scoring);

void published_clear(void);

#endif
