#include "config.h"

#include "publish/publish.h"

#include "host/prefetch.h"

static bool has_array(const struct pass_job *item, const job_record_t *job)
{
	return compat_priorities(job, item->scores->row_count) != NULL;
}

/* slurmctld does not tell the plugin of holds, starts and 'scontrol top'. A job
 * that has just started may take its priority, unless that is a lift. */
static inline bool is_overtaken(const struct pass_job *item,
				const job_record_t *job,
				const struct scoring *scoring)
{
	return job->priority != item->before || item->unsorted ||
	       (item->reused && item->several && !has_array(item, job)) ||
	       (scoring->floor == FLOOR_UNLIFTED &&
		IS_JOB_PENDING(job) != item->pending);
}

PREFETCHER prefetch_target(const struct pass_job *item)
{
	prefetch_stream(item);
	if (!item->changed && !item->threshold)
		return;
	PREFETCH(item->record, job_record_t, job_id);
	PREFETCH(item->record, job_record_t, priority);
	if (item->several)
		prefetch_array(item->scores,
			       sizeof(*item->scores) +
				       3 * sizeof(struct score_row));
}

/* Called once the record itself is in the cache. */
static inline void prefetch_priorities(const struct pass_job *item)
{
	const job_record_t *job = item->several && item->changed
					  ? find_job_record(item->id)
					  : NULL;

	if (job)
		compat_priorities_prefetch(job);
}

/* Neighbouring records mostly share a line of the page table, and the loop
 * would wait for those lines one by one. */
PREFETCHER prefetch_page_table(const struct pass_job *items, size_t count)
{
	for (size_t i = 0; i < count; i += 8)
		if (items[i].changed)
			PREFETCH(items[i].record, job_record_t, job_id);
}

size_t publish_jobs(struct pass_jobs *jobs, const struct scoring *scoring,
		    publish_afresh_f *afresh)
{
	size_t changes = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		struct pass_job *item = &jobs->items[i];
		job_record_t *job;

		if (i % 1024 == 0)
			prefetch_page_table(item, MIN(1024, jobs->count - i));
		if (i + PREFETCH_NEAR < jobs->count)
			prefetch_target(item + PREFETCH_NEAR);
		if (i + PREFETCH_NEAR / 2 < jobs->count)
			prefetch_priorities(item + PREFETCH_NEAR / 2);
		if ((!item->changed && !item->threshold) ||
		    !(job = find_job_record(item->id)))
			continue;
		if (is_overtaken(item, job, scoring)) {
			changes += afresh(job, scoring);
		} else {
			job->priority =
				pass_job_write(item, scoring->side, job);
			changes += item->changed;
		}
	}
	return changes;
}
