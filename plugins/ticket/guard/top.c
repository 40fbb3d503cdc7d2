#include "config.h"

#include "guard/top.h"

#include <stdlib.h>

#include "publish/published.h"

static bool goes_with(const job_record_t *job, const job_record_t *holder)
{
	return job != holder && job->user_id == holder->user_id &&
	       job->assoc_ptr == holder->assoc_ptr &&
	       job->part_ptr == holder->part_ptr &&
	       job->qos_ptr == holder->qos_ptr && !job->part_ptr_list &&
	       IS_JOB_PENDING(job) && job->details && job->priority;
}

static uint32_t published_nice(const job_record_t *job)
{
	struct job_places places = { 0 };
	struct job_scores *scores = NULL;
	bool side;

	if (published_cluster() && !job_places_list(&places, job))
		scores = published_job_scores(job, &places, &side);
	free(places.items);
	if (!scores)
		return job->details->nice;
	return (uint32_t)(NICE_OFFSET -
			  job_scores_columns(scores, 0)->lasting.nice);
}

bool top_restore(job_record_t *job, const job_record_t *holder)
{
	uint32_t nice;

	if (!goes_with(job, holder))
		return false;
	/* Setting a priority by hand clears the nice. */
	nice = job->direct_set_prio ? NICE_OFFSET : published_nice(job);
	if (nice == job->details->nice)
		return false;
	/* The command keeps the sum of the two, in 32 bits. */
	if (job->direct_set_prio)
		job->priority =
			MAX(1, MIN(job->priority,
				   job->priority + job->details->nice - nice));
	job->details->nice = nice;
	return true;
}

struct undoing {
	const job_record_t *holder;
	size_t count;
};

static int undo_for(void *job, void *context)
{
	struct undoing *undoing = context;

	if (top_restore(job, undoing->holder)) {
		published_rescore(job);
		undoing->count++;
	}
	return 0;
}

void top_undo(job_record_t *holder, uint32_t holder_nice)
{
	struct undoing undoing = { holder };

	holder->details->nice = holder_nice;
	list_for_each(job_list, undo_for, &undoing);
	published_rescore(holder);
	if (undoing.count)
		say_info(
			"'scontrol top' would have passed the lift of JobId=%u "
			"on; it is taken back for %zu other job(s)",
			holder->job_id, undoing.count);
}
