/* The starvation guard's rule: which job of each partition is lifted, and how
 * far.
 *
 * A job is starved when it is wide and has waited for StarveAfter, counted from
 * when it became eligible and from when its association last had a lifted job
 * start. Of the starved jobs that can run, the one that holds the partition's
 * lift keeps it; a free lift goes to the oldest. */
#ifndef CORE_SCORE_GUARD_H
#define CORE_SCORE_GUARD_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/model.h"
#include "core/score/scorer.h"

/* A lifted job's priority, unless another is as high. A fixed figure keeps it
 * above jobs that arrive between passes, and fits sprio's SITE. */
#define GUARD_PRIORITY 2000000000U

bool guard_is_wide(const struct scorer *scorer, const struct job *job);

/* Whether one of the two clocks, started at since, has run out. */
static inline bool guard_has_waited(double starve_after_secs, double since,
				    double now)
{
	return now - since >= starve_after_secs;
}

/* Whether the job is eligible, wide and has waited for long enough. The holder
 * of a lift is not asked about its association's clock. */
bool guard_is_starved(const struct scorer *scorer, const struct job *job,
		      double now);

/* Whether the job is to be lifted if it can run and no other comes first. A
 * holder that runs has a claim too, but stands in nobody's way. */
bool guard_has_claim(const struct scorer *scorer, const struct job *job,
		     double now);

/* What orders the claims of one partition. row is the caller's number for the
 * job; among equally old jobs the lower one comes first. */
struct guard_claim {
	bool holds;
	double eligible_time;
	size_t row;
};

struct guard_claim guard_claim_of(const struct job *job, size_t row);

/* Negative if a comes first. */
int guard_claim_compare(const struct guard_claim *a,
			const struct guard_claim *b);

/* The priority of a job that is not lifted, which leaves room at the very top.
 */
static inline uint32_t guard_leave_room(const struct policy *policy,
					uint32_t priority)
{
	return priority - (priority == JOB_PRIORITY_MAX &&
			   isfinite(policy->starve_after_secs));
}

/* The lifted priority, given the highest that a waiting job has without it. */
uint32_t guard_lift_above(uint32_t highest);

/* All of that for a queue in which job.blocked tells who cannot run: begin,
 * offer every row, then adjust the priorities. */
struct guard;

struct guard *guard_create(size_t partition_count);
void guard_destroy(struct guard *guard);
void guard_begin(struct guard *guard);

void guard_offer(struct guard *guard, const struct scorer *scorer,
		 const struct job *job, double now, size_t row,
		 uint32_t priority);

/* Whether a waiting row is lifted in the partition, and which. */
bool guard_lifted(const struct guard *guard, int partition, size_t *row);

/* A row's priority after lifting. */
uint32_t guard_adjust(const struct guard *guard, const struct scorer *scorer,
		      const struct job *job, size_t row, uint32_t priority);

#endif
