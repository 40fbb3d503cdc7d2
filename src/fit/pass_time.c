/* The time of the last pass, which no listing gives: each age implies it. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"
#include "util/units.h"

struct bounds fit_implied_time(const struct fit *fit, const struct job *job)
{
	double weight = fit->policy->weight[TERM_AGE];
	struct bounds age =
		bounds_over(job_points(job, TERM_AGE), bounds_point(weight));

	if (weight == 0 || !isfinite(job->accrue_time))
		return bounds_unknown();
	bounds_narrow(&age, job_factor(job, TERM_AGE));
	if (!bounds_known(age))
		return age;
	return (struct bounds){
		age.low <= 0 ? -INFINITY
			     : job->accrue_time +
				       age.low * fit->policy->max_age_secs,
		age.high >= 1 ? INFINITY
			      : job->accrue_time +
					age.high * fit->policy->max_age_secs,
	};
}

static double latest_event(const struct model *model)
{
	double latest = NAN;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = model_job_in_turn(model, i);

		if (job->phase == PHASE_ELIGIBLE && isfinite(job->accrue_time))
			latest = fmax(latest, job->accrue_time);
		if (job->recorded &&
		    isfinite(job->recorded->listing->submit_time))
			latest = fmax(latest,
				      job->recorded->listing->submit_time);
		if (job->recorded && job->phase >= PHASE_RUNNING &&
		    isfinite(job->recorded->listing->start_time))
			latest = fmax(latest,
				      job->recorded->listing->start_time);
	}
	return latest;
}

double fit_pass_gap(const struct fit *fit)
{
	return 2 * fit->policy->calc_period_secs;
}

/* What most jobs allow, and in earliest the first time that both figures of a
 * job's age give. */
static struct bounds implied_by_most(const struct fit *fit, bool whole,
				     struct bounds *earliest)
{
	struct bounds *times = fit->state->scratch;
	double ageless = NAN;
	size_t count = 0;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);

		if (!isfinite(job->accrue_time) || !job_is_current(fit, job))
			continue;

		struct bounds time = fit_implied_time(fit, job);
		/* A job without age may have been changed since the pass. */
		if (isinf(time.low) && isfinite(time.high)) {
			ageless = fmin(ageless, time.high);
			continue;
		}
		if (job_factor(job, TERM_AGE).low > 0 &&
		    time.high < earliest->high)
			*earliest = time;
		times[count++] = whole ? bounds_whole(time) : time;
	}

	struct bounds time = bounds_consensus(times, count);
	if (!isnan(ageless))
		bounds_narrow(&time, (struct bounds){ -INFINITY, ageless });
	return time;
}

struct bounds fit_pass_time(const struct fit *fit)
{
	struct bounds earliest = bounds_point(INFINITY);
	struct bounds time = implied_by_most(fit, false, &earliest);

	/* Slurm counts in seconds. Two ages a point apart meet between them. */
	if (bounds_known(time) && !bounds_known(bounds_whole(time)) &&
	    fit->weight[TERM_AGE] == BASIS_STATED) {
		struct bounds second = implied_by_most(fit, true, &earliest);

		time = bounds_known(second) ? second : time;
	}
	/* Jobs that were changed since the pass can outnumber the rest. */
	if (earliest.high < time.low && earliest.high - earliest.low < 1 &&
	    bounds_known(bounds_whole(earliest)) &&
	    time.low - earliest.high < fit_pass_gap(fit))
		time = earliest;
	bounds_narrow(&time, bounds_whole(time));
	return time;
}

void fit_time(struct fit *fit)
{
	struct fit_state *state = fit->state;
	double stated = fit->model->now, period = fit->policy->calc_period_secs;
	struct bounds time = fit_pass_time(fit);

	state->latest_event = fmax(latest_event(fit->model), stated);
	if (!isnan(stated) &&
	    (!bounds_known(time) || bounds_holds(time, stated))) {
		fit->now = BASIS_STATED;
		state->now = bounds_widen(bounds_point(stated), period);
		bounds_narrow(&state->now, time);
	} else if (isfinite(time.low) && isfinite(time.high)) {
		double middle = bounds_middle(time);

		fit->now = BASIS_INFERRED;
		state->now = time;
		state->model->now = bounds_holds(time, floor(middle))
					    ? floor(middle)
					    : middle;
	} else if (!isnan(state->latest_event)) {
		/* The ages are all at an end of their range, or there are none.
		 */
		fit->now = BASIS_ESTIMATED;
		state->model->now = fmin(fmax(fmax(state->latest_event,
						   fit->snapshot->taken_time),
					      time.low),
					 time.high);
		state->now = (struct bounds){
			fmin(state->latest_event, fit->model->now) - period,
			fit->model->now + 365 * DAY_SECS
		};
		bounds_narrow(&state->now, time);
	}
}
