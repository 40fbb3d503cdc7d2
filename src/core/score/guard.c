#include "config.h"

#include "core/score/guard.h"

#include <stdlib.h>

/* Lets a job of exactly StarveWidth count, however its size was rounded. */
#define WIDTH_SLACK 1e-12

struct leader {
	bool found;
	struct guard_claim claim;
};

struct guard {
	uint32_t highest; /* of the waiting rows, before lifting */
	size_t count;
	struct leader partitions[];
};

bool guard_is_wide(const struct scorer *scorer, const struct job *job)
{
	return scorer_size(scorer, job, SIZE_DOMINANT) >=
	       scorer_policy(scorer)->starve_width - WIDTH_SLACK;
}

bool guard_is_starved(const struct scorer *scorer, const struct job *job,
		      double now)
{
	double after = scorer_policy(scorer)->starve_after_secs;
	const struct assoc *assocs = scorer_model(scorer)->assocs;

	if (job->phase != PHASE_ELIGIBLE || job->fixed_priority ||
	    isinf(after) || !guard_has_waited(after, job->eligible_time, now))
		return false;
	if (job->assoc >= 0 && job->lift != LIFT_HELD &&
	    !guard_has_waited(after, assocs[job->assoc].last_lift_start, now))
		return false;
	return guard_is_wide(scorer, job);
}

static bool runs_lifted(const struct scorer *scorer, const struct job *job)
{
	return job->phase == PHASE_RUNNING && job->lift == LIFT_HELD &&
	       !job->fixed_priority &&
	       isfinite(scorer_policy(scorer)->starve_after_secs);
}

bool guard_has_claim(const struct scorer *scorer, const struct job *job,
		     double now)
{
	return job->partition >= 0 && job->lift != LIFT_BARRED &&
	       (runs_lifted(scorer, job) || guard_is_starved(scorer, job, now));
}

struct guard_claim guard_claim_of(const struct job *job, size_t row)
{
	return (struct guard_claim){ job->lift == LIFT_HELD, job->eligible_time,
				     row };
}

int guard_claim_compare(const struct guard_claim *a,
			const struct guard_claim *b)
{
	if (a->holds != b->holds)
		return a->holds ? -1 : 1;
	if (a->eligible_time != b->eligible_time)
		return a->eligible_time < b->eligible_time ? -1 : 1;
	return (a->row > b->row) - (a->row < b->row);
}

uint32_t guard_lift_above(uint32_t highest)
{
	return priority_from_total(fmax(highest + 1.0, GUARD_PRIORITY));
}

struct guard *guard_create(size_t partition_count)
{
	struct guard *guard = calloc(
		1, sizeof(*guard) + partition_count * sizeof(struct leader));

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
	for (size_t i = 0; i < guard->count; i++)
		guard->partitions[i].found = false;
}

void guard_offer(struct guard *guard, const struct scorer *scorer,
		 const struct job *job, double now, size_t row,
		 uint32_t priority)
{
	struct guard_claim claim = guard_claim_of(job, row);
	struct leader *leader;

	if (job->phase < PHASE_HELD && priority > guard->highest)
		guard->highest = priority;
	/* A holder was found able to run, whatever its pending reason says. */
	if (job->phase != PHASE_ELIGIBLE || job->partition < 0 ||
	    (job->blocked && !claim.holds))
		return;
	leader = &guard->partitions[job->partition];
	if ((!leader->found ||
	     guard_claim_compare(&claim, &leader->claim) < 0) &&
	    guard_has_claim(scorer, job, now))
		*leader = (struct leader){ true, claim };
}

bool guard_lifted(const struct guard *guard, int partition, size_t *row)
{
	if (partition < 0 || !guard->partitions[partition].found)
		return false;
	*row = guard->partitions[partition].claim.row;
	return true;
}

uint32_t guard_adjust(const struct guard *guard, const struct scorer *scorer,
		      const struct job *job, size_t row, uint32_t priority)
{
	uint32_t lift = guard_lift_above(guard->highest);
	size_t lifted;

	if (runs_lifted(scorer, job) ||
	    (guard_lifted(guard, job->partition, &lifted) && lifted == row))
		return lift > priority ? lift : priority;
	return job->fixed_priority
		       ? priority
		       : guard_leave_room(scorer_policy(scorer), priority);
}
