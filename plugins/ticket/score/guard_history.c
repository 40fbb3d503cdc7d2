#include "config.h"

#include "score/guard_history.h"

#include <stdlib.h>

#include "copy/job_copy.h"
#include "util/array.h"

static uint32_t pending_tasks(const job_record_t *job)
{
	return job->array_recs ? job->array_recs->task_cnt : 0;
}

static void note_start(struct guard_history *history, uint32_t assoc_id,
		       time_t now)
{
	int at = idmap_get(&history->start_by_assoc, assoc_id);

	if (at < 0) {
		at = (int)history->start_count;
		if (!assoc_id ||
		    array_reserve(&history->starts, &history->start_room,
				  history->start_count + 1,
				  sizeof(*history->starts)) ||
		    idmap_put(&history->start_by_assoc, assoc_id, at))
			return;
		history->start_count++;
	}
	history->starts[at] = (struct lift_start){ assoc_id, now };
}

static bool has_started(const struct lift *lift, const job_record_t *job)
{
	if (IS_JOB_PENDING(job))
		return pending_tasks(job) < lift->tasks;
	return job->tres_alloc_cnt != NULL;
}

bool guard_history_watch(struct guard_history *history, time_t now)
{
	size_t count = history->count;

	history->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct lift lift = history->items[i];
		const job_record_t *job = find_job_record(lift.job_id);

		if (job && has_started(&lift, job))
			note_start(history, lift.assoc_id, now);
		else if (job && record_phase(job, now) == PHASE_ELIGIBLE &&
			 !record_is_blocked(job) && !job->direct_set_prio)
			history->items[history->count++] = lift;
	}
	return history->count < count;
}

void guard_history_recall(const struct guard_history *history,
			  struct cluster_copy *cluster)
{
	for (size_t i = 0; i < history->start_count; i++) {
		int at = idmap_get(&cluster->assocs,
				   history->starts[i].assoc_id);

		if (at >= 0)
			cluster->model->assocs[at].last_lift_start =
				(double)history->starts[i].time;
	}
}

void guard_history_replace(struct guard_history *history,
			   const uint32_t *job_ids, size_t count)
{
	history->count = 0;
	if (array_reserve(&history->items, &history->room, count + 1,
			  sizeof(*history->items)))
		return;
	for (size_t i = 0; i < count; i++) {
		const job_record_t *job = find_job_record(job_ids[i]);

		if (job)
			history->items[history->count++] =
				(struct lift){ job->job_id, job->assoc_id,
					       pending_tasks(job) };
	}
}

void guard_history_clear(struct guard_history *history)
{
	free(history->items);
	free(history->starts);
	idmap_clear(&history->start_by_assoc);
	*history = (struct guard_history){ 0 };
}
