/* A policy bound to a model: scores one job at a time.
 *
 * scorer_create() works out all that does not depend on usage or on a job. A
 * pass then goes through these steps; scores.h takes them for a whole model,
 * and the plugin and the simulator for their own lists of jobs.
 *
 *   1. Add what waits and runs to a demand (demand.h).
 *   2. scorer_rank() ranks the tree, once for each resource of FairShareBy.
 *   3. scorer_job() gives a job its terms. Most of them last, so a caller may
 *      keep those and use scorer_job_again() in later passes.
 *   4. With turns, the jobs line up (turns.h) and are scored once more.
 *   5. The starvation guard (guard.h) lifts one job in each partition.
 *
 * scorer.c binds and ranks, scorer_job.c has the terms, scorer_size.c the sizes
 * and scorer_formula.c the values that a formula reads. */
#ifndef CORE_SCORE_SCORER_H
#define CORE_SCORE_SCORER_H

#include <stdbool.h>

#include "core/model.h"
#include "core/policy.h"
#include "core/rank/rank.h"
#include "core/score/demand.h"
#include "core/term.h"
#include "util/diag.h"

struct scorer;

/* The policy is copied. The model is borrowed: its jobs, shares and usage may
 * change while the scorer lives, the rest may not. Names in the policy that the
 * model lacks are no fault: such a TRES is 0, such a partition has no jobs. */
struct scorer *scorer_create(const struct model *model,
			     const struct policy *policy, struct diag *err);
void scorer_destroy(struct scorer *scorer);

const struct policy *scorer_policy(const struct scorer *scorer);
const struct model *scorer_model(const struct scorer *scorer);

/* Whether TurnWeight or the formula needs each job's turn. */
bool scorer_takes_turns(const struct scorer *scorer);

/* What a job adds to a demand. Needs no ranking. */
struct job_demand scorer_demand(const struct scorer *scorer,
				const struct job *job);

/* Rank the tree as it stands; needed before the calls below. Only an algorithm
 * that needs activity reads demand, and NULL is no jobs. Allocates nothing. */
void scorer_rank(struct scorer *scorer, const struct demand *demand);

/* Nothing below changes the scorer, allocates or locks, so threads may share
 * it. A job need not be a row of the model, but uses its indices. */

/* The ranking that a partition's jobs get; for -1 the one on RawUsage, which
 * sshare shows. */
const struct ranking *scorer_ranking(const struct scorer *scorer,
				     int partition);

/* The fairshare factor of an association's jobs in a partition, or in -1. */
double scorer_fairshare(const struct scorer *scorer, int assoc, int partition);

/* Every term of a job at time now, but for the starvation guard's. A term of
 * weight 0 is worth 0 even when its factor is unknown. The turn depends on the
 * other jobs, so here it is unknown; the calls below take it as an argument. */
void scorer_job(const struct scorer *scorer, const struct job *job, double now,
		struct terms *terms);

/* The part of a score that neither time, usage nor other jobs move, and all
 * that the moving terms need to know of the job. Plain data, which holds for
 * any scorer of the same policy, partitions, QOS and associations. */
struct lasting_terms {
	struct job_demand demand;
	double accrue_time;
	double assoc, job_size, partition, qos, tres, site, nice; /* points */
};

/* What went into a score. Any may be NULL, and none is filled for a job that is
 * held or has a priority set by hand. */
struct score_parts {
	double *tres;    /* the points of each item of job->tres */
	double *formula; /* the value of each of the formula's inputs */
	struct lasting_terms *lasting;
};

size_t scorer_formula_input_count(const struct scorer *scorer);

void scorer_job_in_parts(const struct scorer *scorer, const struct job *job,
			 double now, double turn, struct terms *terms,
			 struct score_parts parts);

/* Score a job again from the parts that an earlier score left. Of the factors
 * only the moving ones are set, and given terms play no part. */
void scorer_job_again(const struct scorer *scorer,
		      const struct lasting_terms *lasting,
		      const double *formula, double now, double turn,
		      struct terms *terms);

/* The part of the TRES term that comes from one TRES, as sprio lists it. */
double scorer_tres_points(const struct scorer *scorer, const struct job *job,
			  int tres);

/* PriorityWeightTRES for one TRES. */
double scorer_tres_weight(const struct scorer *scorer, int tres);

/* A job's size from 0 to 1 by any rule, before PriorityFavorSmall and
 * SMALL_RELATIVE_TO_TIME. */
double scorer_size(const struct scorer *scorer, const struct job *job,
		   enum size_rule rule);

#endif
