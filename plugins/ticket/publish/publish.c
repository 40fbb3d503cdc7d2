#include "config.h"

#include "publish/publish.h"

#include <stdlib.h>
#include <string.h>

#include "host/prefetch.h"
#include "util/array.h"

/* A hold takes associations until it would have more jobs than this. */
#define HOLD_JOBS 4096

/* The records of a hold may lie far apart, so each needs a walk of the page
 * table. Asking for more of them ahead than this has the processor drop
 * requests. */
#define AHEAD 6

static bool is_to_write(const struct pass_job *item)
{
	return item->changed || item->threshold;
}

/* Turn the count of jobs of each association that order lists into its hold,
 * and note in ends where each hold begins. */
static void share_out(struct publish_plan *plan, size_t count)
{
	size_t hold = 0, total = 0;

	plan->ends[0] = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t *own = &plan->holds[plan->order[i]];
		size_t jobs = *own, taken = total - plan->ends[hold];

		if (taken && taken + jobs > HOLD_JOBS)
			plan->ends[++hold] = total;
		*own = (uint32_t)hold;
		total += jobs;
	}
	plan->hold_count = hold + 1;
}

int publish_plan_make(struct publish_plan *plan, const struct pass_jobs *jobs,
		      size_t assoc_count)
{
	const struct pass_job *items = jobs->items;
	size_t listed = 0;

	/* Two holds in a row have more than HOLD_JOBS between them. */
	if (ARRAY_RESERVE(plan->holds, plan->hold_room, assoc_count + 1) ||
	    ARRAY_RESERVE(plan->order, plan->order_room, jobs->count + 1) ||
	    ARRAY_RESERVE(plan->ends, plan->end_room,
			  2 * (jobs->count / HOLD_JOBS + 1)))
		return -1;
	memset(plan->holds, 0, (assoc_count + 1) * sizeof(*plan->holds));
	/* Associations go in the order of their first jobs. Those that submit
	 * at the same times then share a hold, and their records lie close. */
	for (size_t i = 0; i < jobs->count; i++)
		if (is_to_write(&items[i]) &&
		    !plan->holds[items[i].assoc + 1]++)
			plan->order[listed++] = (uint32_t)(items[i].assoc + 1);
	share_out(plan, listed);
	for (uint32_t i = 0; i < jobs->count; i++)
		if (is_to_write(&items[i]))
			plan->order[plan->ends[publish_hold_of(
				plan, items[i].assoc)]++] = i;
	return 0;
}

void publish_plan_clear(struct publish_plan *plan)
{
	free(plan->holds);
	free(plan->order);
	free(plan->ends);
	*plan = (struct publish_plan){ 0 };
}

/* slurmctld does not tell the plugin of holds, starts and 'scontrol top'. A job
 * that has just started may take its priority, unless that is a lift. */
static inline bool is_overtaken(const struct pass_job *item,
				const job_record_t *job,
				const struct scoring *scoring)
{
	/* Volatile, or GCC reads it in any case, and that misses the cache. */
	const volatile job_record_t *seldom_read = job;

	return job->priority != item->before || item->unsorted ||
	       (scoring->floor == FLOOR_UNLIFTED &&
		IS_JOB_PENDING(seldom_read) != item->pending);
}

static bool has_array(const struct pass_job *item, const job_record_t *job)
{
	return compat_priorities(job, item->scores->row_count) != NULL;
}

PREFETCHER prefetch_target(const struct pass_job *item)
{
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
	const job_record_t *job =
		item->several ? find_job_record(item->id) : NULL;

	if (job)
		compat_priorities_prefetch(job);
}

size_t publish_hold(const struct publish_plan *plan, size_t hold,
		    const struct pass_jobs *jobs, const struct scoring *scoring,
		    publish_afresh_f *afresh)
{
	bool same_partitions =
		cluster_copy_has_all_partitions(scoring->cluster);
	size_t end = plan->ends[hold], changes = 0;
	const struct pass_job *items = jobs->items;
	const uint32_t *order = plan->order;

	for (size_t i = hold ? plan->ends[hold - 1] : 0; i < end; i++) {
		const struct pass_job *item = &items[order[i]];
		job_record_t *job;

		if (i + 3 * AHEAD < end)
			__builtin_prefetch(&items[order[i + 3 * AHEAD]]);
		if (i + AHEAD < end)
			prefetch_target(&items[order[i + AHEAD]]);
		if (i + AHEAD / 2 < end)
			prefetch_priorities(&items[order[i + AHEAD / 2]]);
		if (!is_to_write(item) || !(job = find_job_record(item->id)))
			continue;
		if (is_overtaken(item, job, scoring) ||
		    (item->several &&
		     (!same_partitions ||
		      (item->reused && !has_array(item, job))))) {
			changes += afresh(job, scoring);
		} else {
			job->priority =
				pass_job_write(item, scoring->side, job);
			changes += item->changed;
		}
	}
	return changes;
}
