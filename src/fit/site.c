/* What priority/ticket adds to sprio's SITE: the turn, the formula and the
 * guard's lift. */
#include "config.h"

#include <math.h>

#include "core/score/guard.h"
#include "fit/job_check_private.h"

/* How much a formula may magnify the doubt in a usage. */
#define FORMULA_GAIN 4

/* The turn's and the formula's points, and what SITE would show of them. */
struct added {
	double turn, formula, column;
};

bool fit_adds_to_site(const struct fit *fit)
{
	return *fit->policy->formula || fit->policy->turn_weight != 0;
}

static struct added added_at(const struct job_check *check, double now)
{
	struct job job = *check->job;
	struct terms terms;

	job.site = 0;
	job.given = &check->given;
	scorer_job_in_parts(check->scorer, &job, now, check->turn, &terms,
			    (struct score_parts){ NULL });

	struct added added = { terms.points[TERM_TURN],
			       terms.points[TERM_FORMULA] };
	added.column = isnan(terms.total) ? added.turn + added.formula
					  : terms_site_column(&terms);
	return added;
}

/* By what part of itself the usage behind a job's factors may be off. */
static double usage_doubt(const struct job_check *check)
{
	const struct fit *fit = check->fit;
	const struct standing *standings = ranking_standings(
		scorer_ranking(check->scorer, check->job->partition));
	const struct job_group *group =
		&fit->state->groups[check->result->group];
	double doubt = fit->partial ? 1e-3 : 1e-6;

	if (group->by_resource && check->job->assoc >= 0)
		return fmin((group->factor_bounds.high -
			     group->factor_bounds.low) /
				    standings[check->job->assoc].factor,
			    1) +
		       doubt;
	for (int i = check->job->assoc; i > 0; i = fit->state->tree[i].owner) {
		const struct assoc_fit *fitted = &fit->state->tree[i];
		double scale =
			fitted->printed_usage > 0
				? fitted->usage.high
				: fit->state->tree[fitted->owner].usage.high;

		doubt = fmax(doubt,
			     (fitted->usage.high - fitted->usage.low) / scale);
	}
	return doubt;
}

/* What SITE can show, given the doubt in the time and in the usage. */
static struct bounds added_bounds(const struct job_check *check,
				  struct added added)
{
	struct bounds bounds =
		bounds_join(bounds_point(added.turn + added.formula),
			    bounds_point(added.column));
	const struct bounds *now = &check->fit->state->now;

	if (!*check->fit->policy->formula)
		return bounds_widen(bounds, 1);
	bounds = bounds_join(
		bounds,
		bounds_point(added.turn + added_at(check, now->low).formula));
	bounds = bounds_join(
		bounds,
		bounds_point(added.turn + added_at(check, now->high).formula));
	return bounds_widen(bounds, 1 + fabs(added.formula) * FORMULA_GAIN *
						    usage_doubt(check));
}

/* Then the plugin sends PRIORITY by itself, and SITE tells nothing. */
static bool exceeds_site(const struct job_check *check)
{
	return fabs(points_or_zero(check->terms.points[TERM_TURN]) +
		    check->terms.points[TERM_FORMULA]) > INT32_MAX;
}

void job_check_add_unshown(struct job_check *check)
{
	if (exceeds_site(check))
		check->adds[TERM_SITE] = added_bounds(
			check, added_at(check, check->fit->model->now));
}

static bool is_lifted(const struct job_check *check)
{
	const struct fit *fit = check->fit;

	return (isfinite(fit->policy->starve_after_secs) ||
		fit->state->found.lacks_conf) &&
	       check->job->recorded->priority.value >= GUARD_PRIORITY &&
	       check->job->site > GUARD_PRIORITY / 2.0;
}

static void take_lift(struct job_check *check, struct added added, double shown)
{
	if (isnan(added.turn))
		job_check_give(check, TERM_TURN, bounds_point(0),
			       BASIS_UNKNOWN);
	if (isnan(added.formula))
		job_check_give(check, TERM_FORMULA, bounds_point(0),
			       BASIS_UNKNOWN);
	job_check_give(check, TERM_LIFT,
		       bounds_point(shown - points_or_zero(added.turn) -
				    points_or_zero(added.formula)),
		       BASIS_RECORDED);
	check->fit->state->found.lifted_jobs++;
}

/* Put SITE down to the turn, as far as its weight goes and the formula leaves
 * room, or else to the formula. */
static void take_as_recorded(struct job_check *check, struct added added,
			     double shown, bool turn_holds)
{
	const struct policy *policy = check->fit->policy;
	double turn = added.turn;

	if (policy->turn_weight != 0 && !(turn_holds && *policy->formula)) {
		turn = shown - points_or_zero(added.formula);
		if (*policy->formula)
			turn = fmin(fmax(turn, 0), policy->turn_weight);
		job_check_give(check, TERM_TURN, bounds_point(turn),
			       BASIS_RECORDED);
	}
	if (*policy->formula)
		job_check_give(check, TERM_FORMULA, bounds_point(shown - turn),
			       BASIS_RECORDED);
}

/* Each start, end or submission moves the turns of others, and the plugin
 * follows some seconds later. So any turn can be that of an earlier queue. */
static bool may_be_earlier_turn(const struct job_check *check,
				struct added added, double shown)
{
	struct bounds turns = { -1, check->fit->policy->turn_weight + 1 };

	if (!scorer_takes_turns(check->scorer))
		return false;
	/* A formula can make anything of the turn. */
	if (*check->fit->policy->formula) {
		struct job_check other = *check;

		other.turn = check->turn > 0.5 ? 0 : 1;
		if (added_at(&other, check->fit->model->now).formula !=
		    added.formula)
			return true;
	}
	return bounds_holds(turns, shown - added.formula);
}

static void check_added(struct job_check *check, struct added added,
			double shown)
{
	struct fit *fit = check->fit;
	double sum = added.turn + added.formula;

	if (fabs(sum - shown) <= 1) {
		if (fit->policy->turn_weight != 0)
			job_check_note(check, TERM_TURN, true);
		if (*fit->policy->formula)
			job_check_note(check, TERM_FORMULA, true);
	} else if (isnan(sum) || !job_is_current(fit, check->job)) {
		take_as_recorded(check, added, shown, !isnan(added.turn));
	} else if (bounds_holds(added_bounds(check, added), shown)) {
		take_as_recorded(check, added, shown, true);
	} else if (may_be_earlier_turn(check, added, shown)) {
		take_as_recorded(check, added, shown, false);
		fit->state->found.quirks[QUIRK_TURNS_MOVED]++;
	} else {
		check->job->site = shown - added.column;
		check->result->basis[TERM_SITE] = BASIS_INFERRED;
		check->result->own_site = true;
		fit->state->found.own_sites++;
	}
}

void job_check_site(struct job_check *check)
{
	struct job *job = check->job;
	unsigned char *basis = check->result->basis;
	struct added added = { 0 };
	double shown = job->site;

	if (fit_adds_to_site(check->fit))
		added = added_at(check, check->fit->model->now);
	basis[TERM_TURN] = isnan(added.turn) ? BASIS_UNKNOWN : BASIS_RECOMPUTED;
	basis[TERM_FORMULA] =
		isnan(added.formula) ? BASIS_UNKNOWN : BASIS_RECOMPUTED;
	basis[TERM_LIFT] = BASIS_DEFAULT;
	if (!bounds_known(job_points(job, TERM_SITE)) &&
	    (basis[TERM_SITE] != BASIS_INFERRED || !job->recorded->in_sprio))
		return;

	bool lifted = !exceeds_site(check) && is_lifted(check);
	if (!lifted && !fit_adds_to_site(check->fit))
		return;
	job->site = 0;
	if (lifted) {
		take_lift(check, added, shown);
		return;
	}
	basis[TERM_SITE] = BASIS_DEFAULT;
	if (!exceeds_site(check))
		check_added(check, added, shown);
}
