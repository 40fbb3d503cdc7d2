/* The weights and rules of the terms other than fairshare. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "core/setting.h"
#include "fit/fit_private.h"
#include "util/array.h"

/* So many different figures of one term are evidence enough. */
#define DISTINCT_MAX 4

/* How a term's recorded figures fare under one policy. */
struct trial {
	struct bounds weights;
	size_t compared, misses, distinct;
	size_t with_points;
};

static const unsigned raw_flags[TERM_WEIGHTED + 1] = {
	[TERM_ASSOC] = FLAG_NO_NORMAL_ASSOC,
	[TERM_PARTITION] = FLAG_NO_NORMAL_PART,
	[TERM_QOS] = FLAG_NO_NORMAL_QOS,
	[TERM_TRES] = FLAG_NO_NORMAL_TRES,
};

static bool is_shown(const struct job *job, enum term term)
{
	return bounds_known(job_points(job, term)) ||
	       bounds_known(job_factor(job, term)) ||
	       (term == TERM_TRES && job->recorded &&
		job->recorded->tres_count);
}

/* Whether the job's record has anything that the term could follow from. */
static bool is_described(const struct model *model, const struct job *job,
			 enum term term)
{
	switch (term) {
	case TERM_AGE:
		return !isnan(job->accrue_time);
	case TERM_ASSOC:
		return job->assoc >= 0 &&
		       !isnan(model->assocs[job->assoc].priority);
	case TERM_PARTITION:
		return job->partition >= 0 &&
		       !isnan(model->partitions[job->partition].job_factor);
	case TERM_QOS:
		return job->qos >= 0 && !isnan(model->qoses[job->qos].priority);
	default:
		return job->tres.complete || !isnan(job->cpus);
	}
}

/* Each job's factor, or for TRES its points; NAN where none is to be compared.
 */
static int compute_factors(const struct fit *fit, const struct policy *policy,
			   enum term term, double *factors)
{
	struct scorer *scorer = NULL;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);
		struct terms terms;

		factors[i] = NAN;
		if (!is_described(fit->model, job, term) ||
		    !job_is_current(fit, job) || !is_shown(job, term))
			continue;
		if (!scorer && !(scorer = fit_scorer(fit, policy)))
			return -1;
		scorer_job(scorer, job, fit->model->now, &terms);
		factors[i] = term == TERM_TRES ? terms.points[term]
					       : terms.factor[term];
	}
	scorer_destroy(scorer);
	return 0;
}

static struct bounds implied_weights(const struct fit *fit, enum term term,
				     const double *factors)
{
	struct bounds *weights = fit->state->scratch;
	size_t count = 0;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);
		struct bounds factor = factors ? bounds_computed(factors[i])
					       : bounds_unknown();

		if (!bounds_known(factor))
			factor = job_factor(job, term);
		if (factor.low > 0 && job_is_current(fit, job))
			weights[count++] =
				bounds_over(job_points(job, term), factor);
	}
	return bounds_consensus(weights, count);
}

/* The part of a TRES cell that was not cut off is a floor. */
static struct bounds recorded_points(const struct job *job, enum term term)
{
	struct bounds points = job_points(job, term);

	if (term != TERM_TRES || !(job->recorded->cut & CUT_TRES))
		return points;
	points = (struct bounds){ 0, INFINITY };
	for (size_t k = 0; k < job->recorded->tres_count; k++)
		points.low += tres_part_floor(&job->recorded->tres[k]);
	return points;
}

static void count_misses(const struct fit *fit, enum term term,
			 const double *factors, struct trial *trial)
{
	double weight = bounds_roundest(trial->weights), seen[DISTINCT_MAX];

	for (size_t i = 0; i < fit->model->job_count; i++) {
		if (isnan(factors[i]))
			continue;

		const struct job *job = &fit->model->jobs[i];
		struct job_group group = { .points = recorded_points(job, term),
					   .shown = job_factor(job, term) };
		bool fits = job_group_fits(&group, bounds_computed(factors[i]),
					   weight);
		size_t k = 0;

		trial->compared++;
		trial->with_points += factors[i] > 0;
		trial->misses += !fits;
		while (k < trial->distinct && seen[k] != factors[i])
			k++;
		if (fits && k == trial->distinct && k < DISTINCT_MAX &&
		    group.points.low > 0 && weight > 0)
			seen[trial->distinct++] = factors[i];
	}
}

static int try_rule(const struct fit *fit, const struct policy *policy,
		    enum term term, double *factors, struct trial *trial)
{
	*trial = (struct trial){ fit->weight_bounds[term] };
	if (compute_factors(fit, policy, term, factors))
		return -1;
	if (fit->weight[term] != BASIS_STATED && term != TERM_TRES)
		trial->weights = implied_weights(fit, term, factors);
	count_misses(fit, term, factors, trial);
	return 0;
}

/* Slurm 22.05 prints NO_NORMAL_ALL when any of the four flags is set. */
static bool flags_are_open(const struct fit *fit, enum term term)
{
	return !policy_stated(fit->policy, "PriorityFlags") ||
	       (term != TERM_JOB_SIZE && fit->state->all_raw);
}

/* Change a policy into one of those that the input leaves open for a term, by
 * the bits of number. Returns false if the input rules that one out. */
static bool vary(const struct fit *fit, enum term term, unsigned number,
		 struct policy *policy)
{
	if (number & 1) {
		if (term == TERM_AGE || !flags_are_open(fit, term))
			return false;
		policy->flags ^= term == TERM_JOB_SIZE
					 ? FLAG_SMALL_RELATIVE_TO_TIME
					 : raw_flags[term];
	}
	if (number > 1 && term != TERM_JOB_SIZE)
		return false;
	if (number & 2) {
		if (policy_stated(policy, "PriorityFavorSmall"))
			return false;
		policy->favor_small = true;
	}
	if (number >> 2)
		policy->job_size = (enum size_rule)(number >> 2);
	return number < 4 || fit->state->found.lacks_conf;
}

/* Whether the input gives all the settings that the term depends on. */
static bool is_all_stated(const struct fit *fit, enum term term)
{
	const char *other =
		term == TERM_AGE ? "PriorityMaxAge" : "PriorityFlags";

	return fit->weight[term] == BASIS_STATED &&
	       fit_knows_setting(fit, other);
}

/* A job's factor of a term before it is divided by the cluster's highest. */
static double raw_priority(const struct model *model, const struct job *job,
			   enum term term)
{
	if (term == TERM_ASSOC)
		return model->assocs[job->assoc].priority;
	return term == TERM_QOS ? model->qoses[job->qos].priority
				: model->partitions[job->partition].job_factor;
}

/* Whether all jobs have the factors that one higher priority than any that the
 * input shows would give them. */
static bool highest_is_hidden(const struct fit *fit, enum term term,
			      const double *factors)
{
	struct bounds highest = bounds_unknown();
	double shown = 0;

	if (!raw_flags[term] || term == TERM_TRES ||
	    (fit->policy->flags & raw_flags[term]) ||
	    (term == TERM_ASSOC && !fit->partial))
		return false;
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = &fit->model->jobs[i];
		struct bounds factor = bounds_over(job_points(job, term),
						   fit->weight_bounds[term]);

		if (!(factors[i] > 0) || job->fixed_priority)
			continue;

		double raw = raw_priority(fit->model, job, term);
		shown = raw / factors[i];
		if (!bounds_narrow(&factor, job_factor(job, term)) ||
		    !bounds_narrow(&highest,
				   bounds_over(bounds_point(raw), factor)))
			return false;
	}
	return bounds_whole(highest).low > shown && isfinite(highest.high);
}

static int fit_term(struct fit *fit, enum term term, double *factors)
{
	struct fit_state *state = fit->state;
	const struct policy stated = *fit->policy;
	struct trial best = { bounds_unknown(), 0, SIZE_MAX };
	size_t parameters = fit->weight[term] != BASIS_STATED ||
			    (term == TERM_AGE && fit->now != BASIS_STATED);

	for (unsigned number = 0;
	     number < 4 * (SIZE_BILLING + 1) && best.misses; number++) {
		struct policy policy = stated;
		struct trial trial;

		if (!vary(fit, term, number, &policy))
			continue;
		if (try_rule(fit, &policy, term, factors, &trial))
			return -1;
		/* Another rule must do much better than the one that is given.
		 */
		if (number && (2 * trial.misses >= best.misses ||
			       trial.compared < best.compared))
			continue;
		best = trial;
		*state->policy = policy;
		fit->rule[term] = number ? BASIS_INFERRED : fit->rule[term];
	}
	state->found.demoted[term] =
		2 * best.misses > best.compared && !is_all_stated(fit, term);
	if (best.misses && compute_factors(fit, &stated, term, factors))
		return -1;
	if (best.misses && highest_is_hidden(fit, term, factors)) {
		state->doubts |= BIT(DOUBT_HIDDEN_HIGHEST);
		state->found.demoted[term] = true;
	}
	state->tested[term] = best.with_points;
	state->self_made[term] = best.with_points == 1 &&
				 (parameters || !is_all_stated(fit, term));
	if (state->found.demoted[term]) {
		*state->policy = stated;
		fit->rule[term] = BASIS_UNKNOWN;
		best = (struct trial){ implied_weights(fit, term, NULL) };
	}
	if (term != TERM_TRES)
		fit_infer_weight(fit, term, best.weights);
	parameters += fit->rule[term] == BASIS_INFERRED;
	state->term_evidence +=
		best.distinct > parameters ? best.distinct - parameters : 0;
	return 0;
}

/* What any job has to offer for each term. */
struct survey {
	bool listed; /* by a sprio whose columns need not have been chosen */
	bool shown[TERM_WEIGHTED + 1];
	bool telling[TERM_WEIGHTED + 1]; /* of its weight or its rule */
};

static struct survey survey_jobs(const struct model *model)
{
	struct survey survey = { false };

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = model_job_in_turn(model, i);

		survey.listed |= job->recorded && job->recorded->in_sprio &&
				 (job->recorded->factors ||
				  !isnan(job->recorded->priority.value));
		for (int term = 0; term <= TERM_TRES; term++) {
			survey.shown[term] =
				survey.shown[term] || is_shown(job, term);
			survey.telling[term] =
				survey.telling[term] ||
				(job->recorded && job->recorded->factors) ||
				is_described(model, job, term);
		}
	}
	return survey;
}

/* Plain sprio leaves out the columns whose weight is 0. */
static void spot_absent_columns(struct fit *fit, const struct survey *survey)
{
	for (int term = 0; survey->listed && term <= TERM_TRES; term++) {
		if (survey->shown[term] || fit->weight[term] != BASIS_UNKNOWN)
			continue;
		fit->state->found.absent[term] = true;
		fit_infer_weight(fit, term, bounds_point(term == TERM_TRES));
	}
}

int fit_rules(struct fit *fit)
{
	SCRATCH(double, factors, fit->model->job_count);
	struct survey survey = survey_jobs(fit->model);
	int result = factors ? 0 : -1;

	fit->state->all_raw =
		(fit->policy->flags & FLAG_NO_NORMAL_ALL) == FLAG_NO_NORMAL_ALL;
	memcpy(fit->state->shown, survey.shown, sizeof(survey.shown));
	spot_absent_columns(fit, &survey);
	if (survey.telling[TERM_AGE])
		fit_infer_weight(fit, TERM_AGE,
				 implied_weights(fit, TERM_AGE, NULL));
	fit_time(fit);
	for (int term = 0; !result && term <= TERM_TRES; term++)
		if (term != TERM_FAIRSHARE && !fit->state->found.absent[term] &&
		    survey.telling[term])
			result = fit_term(fit, term, factors);
	return result;
}
