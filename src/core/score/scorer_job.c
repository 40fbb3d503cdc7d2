#include "config.h"

#include "core/score/scorer_private.h"

#include <math.h>

double scorer_fairshare(const struct scorer *scorer, int assoc, int partition)
{
	if (assoc < 0)
		return NAN;
	return scorer_partition(scorer, partition)->basis->factors[assoc];
}

static double age_factor(const struct policy *policy,
			 const struct lasting_terms *lasting, double now)
{
	double waited = scorer_waited(lasting, now);

	if (lasting->accrue_time == INFINITY)
		return 0;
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
	if (term == TERM_TURN && scorer->policy.turn_weight != 0)
		terms->turn = points / scorer->policy.turn_weight;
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

static inline void weigh(const struct scorer *scorer, enum term term,
			 double factor, struct terms *terms)
{
	terms->factor[term] = factor;
	terms->points[term] = weighted(factor, scorer->policy.weight[term]);
}

static void set_lasting_terms(const struct scorer *scorer,
			      const struct job *job, double *tres_parts,
			      struct terms *terms)
{
	weigh(scorer, TERM_ASSOC,
	      job->assoc < 0 ? NAN : scorer->assoc_factors[job->assoc], terms);
	weigh(scorer, TERM_JOB_SIZE, scorer_size_factor(scorer, job), terms);
	weigh(scorer, TERM_PARTITION,
	      scorer_partition(scorer, job->partition)->factor, terms);
	weigh(scorer, TERM_QOS,
	      job->qos < 0 ? NAN : scorer->qos_factors[job->qos], terms);
	terms->points[TERM_TRES] = tres_term(scorer, job, tres_parts);
	terms->points[TERM_SITE] = job->site;
	terms->points[TERM_NICE] = 0 - job->nice;
}

/* This does not see the job, so a first score and a later one cannot differ. */
static inline void set_moving_terms(const struct scorer *scorer,
				    const struct lasting_terms *lasting,
				    double now, double turn,
				    struct terms *terms)
{
	const struct job_demand *job = &lasting->demand;

	weigh(scorer, TERM_AGE, age_factor(&scorer->policy, lasting, now),
	      terms);
	weigh(scorer, TERM_FAIRSHARE,
	      scorer_fairshare(scorer, job->assoc, job->partition), terms);
	terms->turn = turn;
	terms->points[TERM_TURN] = weighted(turn, scorer->policy.turn_weight);
	terms->points[TERM_FORMULA] = terms->points[TERM_LIFT] = 0;
	terms->formula_failed = false;
}

static void add_formula(const struct scorer *scorer, const struct job *job,
			const struct lasting_terms *lasting, double now,
			double *keep, struct terms *terms)
{
	double inputs[FORMULA_INPUTS_MAX];

	scorer_keep_inputs(scorer, job, terms, keep ? keep : inputs);
	scorer_apply_formula(scorer, lasting, keep ? keep : inputs, now, terms);
}

void scorer_job_in_parts(const struct scorer *scorer, const struct job *job,
			 double now, double turn, struct terms *terms,
			 struct score_parts parts)
{
	const double *points = terms->points;

	if (job->fixed_priority || job->phase == PHASE_HELD) {
		uint32_t priority =
			job->phase == PHASE_HELD ? 0 : job->fixed_priority;

		*terms = (struct terms){ .total = priority,
					 .priority = priority };
		return;
	}
	set_lasting_terms(scorer, job, parts.tres, terms);

	const struct lasting_terms lasting = {
		scorer_demand(scorer, job), job->accrue_time,
		points[TERM_ASSOC],         points[TERM_JOB_SIZE],
		points[TERM_PARTITION],     points[TERM_QOS],
		points[TERM_TRES],          points[TERM_SITE],
		points[TERM_NICE],
	};
	if (parts.lasting)
		*parts.lasting = lasting;
	set_moving_terms(scorer, &lasting, now, turn, terms);
	apply_given(scorer, job, TERM_AGE, TERM_FORMULA, terms);
	if (scorer->formula)
		add_formula(scorer, job, &lasting, now, parts.formula, terms);
	apply_given(scorer, job, TERM_FORMULA, TERM_COUNT, terms);
	terms_add_up(terms);
}

void scorer_job(const struct scorer *scorer, const struct job *job, double now,
		struct terms *terms)
{
	scorer_job_in_parts(scorer, job, now, NAN, terms,
			    (struct score_parts){ NULL });
}

void scorer_job_again(const struct scorer *scorer,
		      const struct lasting_terms *lasting,
		      const double *formula, double now, double turn,
		      struct terms *terms)
{
	double *points = terms->points;

	points[TERM_ASSOC] = lasting->assoc;
	points[TERM_JOB_SIZE] = lasting->job_size;
	points[TERM_PARTITION] = lasting->partition;
	points[TERM_QOS] = lasting->qos;
	points[TERM_TRES] = lasting->tres;
	points[TERM_SITE] = lasting->site;
	points[TERM_NICE] = lasting->nice;
	set_moving_terms(scorer, lasting, now, turn, terms);
	if (scorer->formula)
		scorer_apply_formula(scorer, lasting, formula, now, terms);
	terms_add_up(terms);
}
