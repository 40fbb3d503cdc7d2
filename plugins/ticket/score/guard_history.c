#include "config.h"

#include "score/guard_history.h"

#include <stdlib.h>

#include "copy/job_copy.h"
#include "util/array.h"

static uint32_t pending_tasks(const job_record_t *job)
{
	return job->array_recs ? job->array_recs->task_cnt : 0;
}

static void note_start(struct guard_history *lifts, uint32_t assoc_id,
		       time_t now)
{
	int at = idmap_get(&lifts->start_by_assoc, assoc_id);

	if (at < 0) {
		at = (int)lifts->start_count;
		if (!assoc_id ||
		    array_reserve(&lifts->starts, &lifts->start_room,
				  lifts->start_count + 1,
				  sizeof(*lifts->starts)) ||
		    idmap_put(&lifts->start_by_assoc, assoc_id, at))
			return;
		lifts->start_count++;
	}
	lifts->starts[at] = (struct lift_start){ assoc_id, now };
}

static bool has_started(const struct lift *lift, const job_record_t *job)
{
	if (IS_JOB_PENDING(job))
		return pending_tasks(job) < lift->tasks;
	return job->tres_alloc_cnt != NULL;
}

bool guard_history_watch(struct guard_history *lifts, time_t now)
{
	size_t count = lifts->count;

	lifts->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct lift lift = lifts->items[i];
		const job_record_t *job = find_job_record(lift.job_id);

		if (job && has_started(&lift, job))
			note_start(lifts, lift.assoc_id, now);
		else if (job && record_phase(job, now) == PHASE_ELIGIBLE &&
			 !record_is_blocked(job) && !job->direct_set_prio)
			lifts->items[lifts->count++] = lift;
	}
	return lifts->count < count;
}

void guard_history_recall(const struct guard_history *lifts,
			  struct cluster_copy *view)
{
	for (size_t i = 0; i < lifts->start_count; i++) {
		int at = idmap_get(&view->assocs, lifts->starts[i].assoc_id);

		if (at >= 0)
			view->model->assocs[at].last_lift_start =
				(double)lifts->starts[i].time;
	}
}

void guard_history_replace(struct guard_history *lifts, const uint32_t *job_ids,
			   size_t count)
{
	lifts->count = 0;
	if (array_reserve(&lifts->items, &lifts->room, count + 1,
			  sizeof(*lifts->items)))
		return;
	for (size_t i = 0; i < count; i++) {
		const job_record_t *job = find_job_record(job_ids[i]);

		if (job)
			lifts->items[lifts->count++] =
				(struct lift){ job->job_id, job->assoc_id,
					       pending_tasks(job) };
	}
}

void guard_history_clear(struct guard_history *lifts)
{
	free(lifts->items);
	free(lifts->starts);
	idmap_clear(&lifts->start_by_assoc);
	*lifts = (struct guard_history){ 0 };
}
