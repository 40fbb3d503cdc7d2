#include "config.h"

#include "core/score/guard.h"

#include <math.h>
#include <stdlib.h>

struct candidate {
	bool found;
	size_t row;
	double eligible_time;
	uint32_t priority;
};

struct guard {
	uint32_t highest; /* of the rows that are not lifted */
	bool lifts;
	size_t count;
	struct candidate partitions[];
};

bool guard_is_wide(const struct scorer *scorer, const struct job *job)
{
	return scorer_size(scorer, job, SIZE_DOMINANT) >
	       scorer_policy(scorer)->starve_width;
}

bool guard_is_starved(const struct scorer *scorer, const struct job *job,
		      double now)
{
	const struct policy *policy = scorer_policy(scorer);

	if (job->phase != PHASE_ELIGIBLE || job->fixed_priority ||
	    !(now - job->eligible_time >= policy->starve_after_secs))
		return false;
	if (job->assoc >= 0 &&
	    now - scorer_model(scorer)->assocs[job->assoc].last_lift_start <
		    policy->starve_after_secs)
		return false;
	return guard_is_wide(scorer, job);
}

struct guard *guard_create(size_t partition_count)
{
	struct guard *guard = calloc(
		1, sizeof(*guard) + partition_count * sizeof(struct candidate));

	if (guard)
		guard->count = partition_count;
	return guard;
}

void guard_destroy(struct guard *guard)
{
	free(guard);
}

void guard_begin(struct guard *guard)
{
	guard->highest = 0;
	guard->lifts = false;
	for (size_t i = 0; i < guard->count; i++)
		guard->partitions[i].found = false;
}

static bool is_older(const struct candidate *a, const struct candidate *b)
{
	if (!b->found)
		return true;
	if (a->eligible_time != b->eligible_time)
		return a->eligible_time < b->eligible_time;
	return a->row < b->row;
}

void guard_offer(struct guard *guard, const struct scorer *scorer,
		 const struct job *job, double now, size_t row,
		 uint32_t priority)
{
	struct candidate offered = { true, row, job->eligible_time, priority };

	if (job->partition >= 0 && !job->blocked &&
	    is_older(&offered, &guard->partitions[job->partition]) &&
	    guard_is_starved(scorer, job, now)) {
		struct candidate *best = &guard->partitions[job->partition];

		/* The one that it displaces is an ordinary row again. */
		priority = best->found ? best->priority : 0;
		*best = offered;
		guard->lifts = true;
	}
	if (priority > guard->highest)
		guard->highest = priority;
}

bool guard_lifted(const struct guard *guard, int partition, size_t *row)
{
	if (partition < 0 || !guard->partitions[partition].found)
		return false;
	*row = guard->partitions[partition].row;
	return true;
}

uint32_t guard_adjust(const struct guard *guard, int partition, size_t row,
		      uint32_t priority)
{
	size_t lifted;

	if (!guard_lifted(guard, partition, &lifted) || lifted != row)
		return priority -
		       (guard->lifts && priority == JOB_PRIORITY_MAX);

	uint32_t lift =
		priority_from_total(fmax(guard->highest + 1.0, GUARD_PRIORITY));
	return lift > priority ? lift : priority;
}
