/* One figure that does not follow from RawUsage, while all others do. A small
 * job that ended since the pass can do that to the figures which notice it
 * first. Those are excused, and so they are never called recomputed. */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fit/fit_private.h"

/* In units of usage: what the cutting of two RawUsage figures can hide. */
#define CUT_DOUBT 2

/* The controller lists a job for MinJobAge after its end. */
static bool no_job_has_ended(const struct fit *fit)
{
	const char *kept = snapshot_setting(fit->snapshot, "MinJobAge");
	const char *hidden = snapshot_setting(fit->snapshot, "PrivateData");

	if (!(fit->snapshot->seen & SEEN_JOBS) || !kept ||
	    (hidden && strstr(hidden, "jobs")))
		return false;
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);

		if (job->phase == PHASE_FINISHED || !job->recorded ||
		    isnan(job->recorded->listing->real_priority))
			return false;
	}
	return (double)strtol(kept, NULL, 10) >=
	       fmin(fit->policy->calc_period_secs,
		    fit->snapshot->taken_time - fit_pass_time(fit).low);
}

static struct bounds raw_part(const struct fit *fit, int i, int whole)
{
	return fit_cap_part(fit, i, whole,
			    bounds_over(fit_raw_usage(fit, (size_t)i),
					fit_raw_usage(fit, (size_t)whole)));
}

/* What RawUsage makes of a figure. Unknown unless it is a ratio of usages. */
static struct bounds by_raw_usage(const struct fit *fit, int i,
				  enum share_figure which)
{
	const struct fit_state *state = fit->state;
	const struct assoc_fit *fitted = &state->tree[i];
	bool own = !fit->model->assocs[i].uses_parent;
	bool level = state->dialect == DIALECT_LEVEL;
	struct bounds part = raw_part(fit, i, fitted->owner);

	if (which == SHARE_NORM_USAGE)
		return raw_part(fit, i, 0);
	if (which == SHARE_LEVEL_FS)
		return level && own && fitted->level_shares.low > 0
			       ? bounds_over(fitted->level_shares, part)
			       : bounds_unknown();
	return (level && !state->may_show_e) || (!fitted->owner && own)
		       ? part
		       : bounds_unknown();
}

static double last_digit(struct figure figure)
{
	double width = figure.below + figure.above;

	if (isinf(figure.value) || (width > 0.9e-6 && width < 1.1e-6))
		return 1e-6;
	return pow(10, round(log10(width)));
}

/* By what part of itself a usage must change to move the figure by a digit. */
static double grain(const struct fit *fit, int i, enum share_figure which)
{
	struct figure figure = share_figure(&fit->model->assocs[i], which);
	struct bounds value = by_raw_usage(fit, i, which);

	if (isnan(figure.value) || !(value.low > 0) ||
	    fit->state->tree[i].printed_usage == 0)
		return NAN;
	return last_digit(figure) / value.low;
}

/* Whether it would be rounded otherwise after so small a change. */
static bool is_on_edge(const struct fit *fit, int i, enum share_figure which,
		       double change)
{
	struct figure figure = share_figure(&fit->model->assocs[i], which);
	double digit = last_digit(figure);
	struct bounds value = by_raw_usage(fit, i, which);

	return round(value.low * (1 - change) / digit) !=
	       round(value.high * (1 + change) / digit);
}

/* The row's finest figure, and coarse ones that a change may move first. This
 * goes by RawUsage and not by what they show, which is in doubt. */
static unsigned first_to_notice(const struct fit *fit, int i)
{
	double usage = fit->state->tree[i].printed_usage, finest = NAN;
	unsigned figures = 0;

	for (int which = SHARE_NORM_USAGE; which <= SHARE_LEVEL_FS; which++)
		finest = fmin(finest, grain(fit, i, which));
	for (int which = SHARE_NORM_USAGE; which <= SHARE_LEVEL_FS; which++) {
		double own = grain(fit, i, which);

		if (own == finest ||
		    (own * usage > 2 * CUT_DOUBT &&
		     is_on_edge(fit, i, which, finest + CUT_DOUBT / usage)))
			figures |= BIT(which);
	}
	return figures;
}

void fit_find_odd(struct fit *fit)
{
	bool quiet = no_job_has_ended(fit), excusable = false;
	size_t count = 0;

	fit->state->quiet = quiet;
	for (int i = 1; (size_t)i < fit->model->assoc_count; i++) {
		struct assoc_fit *fitted = &fit->state->tree[i];

		fitted->excusable = quiet ? 0 : first_to_notice(fit, i);
		for (int which = SHARE_NORM_USAGE; which <= SHARE_LEVEL_FS;
		     which++) {
			struct bounds shown =
				share_bounds(&fit->model->assocs[i], which);

			if (bounds_narrow(&shown, by_raw_usage(fit, i, which)))
				continue;
			count++;
			excusable = fitted->excusable & BIT(which);
		}
	}
	fit->state->odd = count > 1        ? ODD_SEVERAL
			  : excusable      ? ODD_LONE
			  : count || quiet ? ODD_WRONG
					   : ODD_NONE;
}
