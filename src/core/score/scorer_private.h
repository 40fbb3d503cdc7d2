/* A scorer's insides. Private to the scorer*.c files. */
#ifndef CORE_SCORE_SCORER_PRIVATE_H
#define CORE_SCORE_SCORER_PRIVATE_H

#include "core/formula/formula.h"
#include "core/score/scorer.h"

/* The tree ranked on one kind of usage. */
struct usage_ranking {
	int tres;
	struct ranking *ranking;
	struct ranking
		*classic; /* only for a formula that reads PBS's values */
	/* The factors alone: every job looks one up, and these fit a cache. */
	double *factors;
};

struct bound_partition {
	const struct usage_ranking *basis;
	double factor;
	double cpus, billing;
	/* Points for each unit of a TRES are weight / total. */
	double *tres_totals;
};

struct scorer {
	const struct model *model;
	struct policy policy;

	struct usage_ranking *bases; /* the first is on RawUsage */
	size_t basis_count;
	struct bound_partition *partitions;
	struct bound_partition no_partition; /* all unknown */
	double *tres_totals;
	double *qos_factors;
	double *assoc_factors;
	double *tres_weights;
	bool weighs_tres, takes_turns;
	bool *is_gres;
	int cpu, mem, node; /* TRES ids, or -1 */
	bool keeps_given[TERM_COUNT];

	struct formula *formula;
	int *formula_ids; /* for each input: its TRES, partition or QOS */
	bool formula_reads_tree;
};

static inline const struct bound_partition *
scorer_partition(const struct scorer *scorer, int partition)
{
	return partition < 0 ? &scorer->no_partition
			     : &scorer->partitions[partition];
}

/* Seconds of age. */
static inline double scorer_waited(const struct lasting_terms *lasting,
				   double now)
{
	if (lasting->accrue_time == INFINITY || lasting->accrue_time > now)
		return 0;
	return now - lasting->accrue_time;
}

/* The job's amount of a TRES, or else the fallback. */
double scorer_amount(const struct job *job, int tres, double fallback);

/* What the job is billed in its partition. */
double scorer_billing(const struct scorer *scorer, const struct job *job);

/* The job size factor. */
double scorer_size_factor(const struct scorer *scorer, const struct job *job);

/* Compile the policy's formula and find what it names in the model. */
int scorer_bind_formula(struct scorer *scorer, struct diag *err);

/* Fill in those of the formula's inputs that last. terms has the lasting
 * factors and points. */
void scorer_keep_inputs(const struct scorer *scorer, const struct job *job,
			const struct terms *terms, double *kept);

/* Set the formula's points. terms has the moving factors. */
void scorer_apply_formula(const struct scorer *scorer,
			  const struct lasting_terms *lasting,
			  const double *kept, double now, struct terms *terms);

#endif
