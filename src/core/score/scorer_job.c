#include "config.h"

#include "core/score/scorer_private.h"

#include <math.h>

double scorer_fairshare(const struct scorer *scorer, int assoc, int partition)
{
	if (assoc < 0)
		return NAN;
	return scorer_partition(scorer, partition)->basis->factors[assoc];
}

static double age_factor(const struct policy *policy, const struct job *job,
			 double now)
{
	double waited = now - job->accrue_time;

	if (job->accrue_time == INFINITY)
		return 0;
	if (waited < 0)
		waited = 0;
	return waited >= policy->max_age_secs ? 1
					      : waited / policy->max_age_secs;
}

static double tres_points(const struct scorer *scorer,
			  const struct bound_partition *partition, uint32_t id,
			  double amount)
{
	double weight = scorer->tres_weights[id];
	double total = partition->tres_totals[id];

	if (weight == 0 || amount == 0)
		return 0;
	if (scorer->policy.flags & FLAG_NO_NORMAL_TRES)
		return amount * weight;
	return total == 0 ? 0 : amount / total * weight;
}

double scorer_tres_points(const struct scorer *scorer, const struct job *job,
			  int tres)
{
	return scorer->policy.weight[TERM_TRES] *
	       tres_points(scorer, scorer_partition(scorer, job->partition),
			   (uint32_t)tres, tres_list_get(&job->tres, tres));
}

static double tres_term(const struct scorer *scorer, const struct job *job,
			double *parts)
{
	const struct bound_partition *partition =
		scorer_partition(scorer, job->partition);
	double sum = 0 * scorer->policy.weight[TERM_TRES];

	if (scorer->weighs_tres && !job->tres.complete)
		sum = NAN;
	if (!scorer->weighs_tres && !parts)
		return sum;
	for (uint32_t i = 0; i < job->tres.count; i++) {
		double points =
			tres_points(scorer, partition, job->tres.items[i].id,
				    job->tres.items[i].amount);

		if (parts)
			parts[i] = points;
		sum += points;
	}
	return sum;
}

static double weighted(double factor, double weight)
{
	return weight == 0 || factor == 0 ? 0 : factor * weight;
}

static void take_given(const struct scorer *scorer, enum term term,
		       double points, struct terms *terms)
{
	if (term >= TERM_WEIGHTED) {
		terms->points[term] = points;
		return;
	}

	double then = scorer->model->given_policy->weight[term];
	double weight = scorer->policy.weight[term];
	if (then != 0)
		terms->factor[term] = points / then;
	if (weight == then || (isnan(weight) && isnan(then)))
		terms->points[term] = points;
	else
		terms->points[term] = weighted(terms->factor[term], weight);
}

static inline void apply_given(const struct scorer *scorer,
			       const struct job *job, enum term first,
			       enum term end, struct terms *terms)
{
	if (!job->given)
		return;
	for (enum term term = first; term < end; term++)
		if (scorer->keeps_given[term] &&
		    !isnan(job->given->points[term]))
			take_given(scorer, term, job->given->points[term],
				   terms);
}

void scorer_job_in_parts(const struct scorer *scorer, const struct job *job,
			 double now, struct terms *terms,
			 struct score_parts parts)
{
	const struct policy *policy = &scorer->policy;
	double *factor = terms->factor, *points = terms->points;

	if (job->fixed_priority || job->phase == PHASE_HELD) {
		uint32_t priority =
			job->phase == PHASE_HELD ? 0 : job->fixed_priority;

		*terms = (struct terms){ .total = priority,
					 .priority = priority };
		return;
	}
	factor[TERM_AGE] = age_factor(policy, job, now);
	factor[TERM_ASSOC] =
		job->assoc < 0 ? NAN : scorer->assoc_factors[job->assoc];
	factor[TERM_FAIRSHARE] =
		scorer_fairshare(scorer, job->assoc, job->partition);
	factor[TERM_JOB_SIZE] = scorer_size_factor(scorer, job);
	factor[TERM_PARTITION] =
		scorer_partition(scorer, job->partition)->factor;
	factor[TERM_QOS] = job->qos < 0 ? NAN : scorer->qos_factors[job->qos];
	for (int term = 0; term < TERM_WEIGHTED; term++)
		points[term] = weighted(factor[term], policy->weight[term]);
	points[TERM_TRES] = tres_term(scorer, job, parts.tres);
	points[TERM_SITE] = job->site;
	points[TERM_NICE] = 0 - job->nice;
	points[TERM_FORMULA] = points[TERM_LIFT] = 0;
	terms->formula_failed = false;

	apply_given(scorer, job, TERM_AGE, TERM_FORMULA, terms);
	if (scorer->formula)
		scorer_apply_formula(scorer, job, now, terms, parts.formula);
	apply_given(scorer, job, TERM_FORMULA, TERM_COUNT, terms);
	terms_add_up(terms);
}

void scorer_job(const struct scorer *scorer, const struct job *job, double now,
		struct terms *terms)
{
	scorer_job_in_parts(scorer, job, now, terms,
			    (struct score_parts){ NULL });
}

void scorer_job_again(const struct scorer *scorer, const struct job *job,
		      double now, const double *formula, struct terms *terms)
{
	const struct policy *policy = &scorer->policy;
	double *factor = terms->factor, *points = terms->points;

	factor[TERM_AGE] = age_factor(policy, job, now);
	factor[TERM_FAIRSHARE] =
		scorer_fairshare(scorer, job->assoc, job->partition);
	points[TERM_AGE] = weighted(factor[TERM_AGE], policy->weight[TERM_AGE]);
	points[TERM_FAIRSHARE] = weighted(factor[TERM_FAIRSHARE],
					  policy->weight[TERM_FAIRSHARE]);
	points[TERM_FORMULA] = points[TERM_LIFT] = 0;
	terms->formula_failed = false;
	if (scorer->formula)
		scorer_apply_formula_again(scorer, job, now, terms, formula);
	terms_add_up(terms);
}
