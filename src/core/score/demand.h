/* What each association has waiting and running: all that a job's score takes
 * from the rest of the queue. */
#ifndef CORE_SCORE_DEMAND_H
#define CORE_SCORE_DEMAND_H

#include <stdbool.h>

#include "core/model.h"
#include "core/policy.h"

/* What one job in one partition adds; scorer_demand() fills it in. */
struct job_demand {
	int assoc, partition; /* a job without an association adds nothing */
	enum job_phase phase : 8;
	bool blocked : 1;
};

struct demand;

/* With no jobs yet. Model and policy must outlive it, and the model's tree keep
 * its shape. NULL when memory runs out. */
struct demand *demand_create(const struct model *model,
			     const struct policy *policy);
void demand_destroy(struct demand *demand);

/* Forget all jobs. */
void demand_clear(struct demand *demand);

/* Returns -1, having added nothing, when memory runs out. */
int demand_add(struct demand *demand, const struct job_demand *job);

/* Take back a job exactly as it was added. */
void demand_remove(struct demand *demand, const struct job_demand *job);

/* For each association: whether it has a job that counts; see job_counts(). */
const bool *demand_active(const struct demand *demand);

#endif
