/* What each association has waiting and running: all that a job's score takes
 * from the rest of the queue. */
#ifndef CORE_SCORE_DEMAND_H
#define CORE_SCORE_DEMAND_H

#include <stdbool.h>
#include <stdint.h>

#include "core/model.h"
#include "core/policy.h"

/* What one job in one partition adds; scorer_demand() fills it in. */
struct job_demand {
	int assoc, partition; /* a job without an association adds nothing */
	enum job_phase phase : 8;
	bool blocked : 1;
	/* How many tasks count for turns: 1 but for a waiting array, and 0 when
	 * there are no turns. */
	uint32_t tasks;
	/* One task's part of the partition, times its QOS's UsageFactor. */
	double size;
};

/* Whether the job moves the turns of others. The root's jobs have no level. */
static inline bool demand_takes_part(const struct job_demand *job)
{
	return job->tasks && job->assoc > 0 && job->partition >= 0 &&
	       (job->phase == PHASE_RUNNING ||
		(job->phase == PHASE_ELIGIBLE && !job->blocked));
}

/* Slurm gives a waiting array one priority and starts its tasks in a run, so it
 * is scored as its middle task. This is what comes before that one. */
static inline double demand_half_array(const struct job_demand *job)
{
	return job->size * (job->tasks - 1) / 2;
}

struct demand;

/* With no jobs yet. Model and policy must outlive it, and the model's tree keep
 * its shape, and its shares while there are jobs. NULL when memory runs out. */
struct demand *demand_create(const struct model *model,
			     const struct policy *policy);
void demand_destroy(struct demand *demand);

/* Forget all jobs. */
void demand_clear(struct demand *demand);

/* Returns -1, having added nothing, when memory runs out. */
int demand_add(struct demand *demand, const struct job_demand *job);

/* Ask for the memory that adding this job will need. */
void demand_prefetch(const struct demand *demand, const struct job_demand *job);

/* Take back a job exactly as it was added. */
void demand_remove(struct demand *demand, const struct job_demand *job);

/* For each association: whether it has a job that counts; see job_counts(). */
const bool *demand_active(const struct demand *demand);

/* Where an association stands in a partition, in fractions of that. It is busy
 * when it, or one below it, has a job there that takes part. */
struct holding {
	/* Its share among its busy siblings, times its parent's due; as if it
	 * were busy itself. NAN when shares, or any job's size, are unknown. */
	double due;
	double running; /* of it and those below it */
	double waiting; /* of its own jobs alone */
};

struct holding demand_holding(const struct demand *demand, int assoc,
			      int partition);

/* The turn of a job that is not in the demand, were it to join the end of its
 * user's line. Quick enough for each submission, as it leaves out the waiting
 * jobs of the account's other users; turns.h has the exact rule. */
double demand_next_turn(const struct demand *demand,
			const struct job_demand *job);

const struct model *demand_model(const struct demand *demand);

/* For each association its nearest ancestor that is not Fairshare=parent. Only
 * once a job has taken part. */
const int *demand_parents(const struct demand *demand);

#endif
