/* Under tickets every user who waits moves the others, also one whom the input
 * does not show to be waiting. */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fit/fit_private.h"
#include "util/array.h"

/* sshare prints a smaller factor as 0. */
#define FAINT_FACTOR 5e-7
#define ROUNDS_MAX 16

/* Of the users who are active only in guess, drop those whose factor would
 * show. Returns whether there were any. */
static bool drop_visible(const struct fit *fit, const bool *sure, bool *guess)
{
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	bool any = false;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (guess[i] && !sure[i] &&
		    !(standings[i].factor < FAINT_FACTOR)) {
			guess[i] = false;
			any = true;
		}
	return any;
}

int fit_allow_faint_users(struct fit *fit, const struct rank_options *options)
{
	size_t count = fit->model->assoc_count;
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	SCRATCH(bool, guess, count);
	struct rank_options with = *options;
	int round = 0;

	if (!guess)
		return -1;
	for (size_t i = 0; i < count; i++)
		guess[i] = options->active[i] ||
			   (fit->model->assocs[i].kind == KIND_USER &&
			    fit->state->tree[i].best == 0);
	with.active = guess;
	do
		ranking_run(fit->state->ranking, &with);
	while (drop_visible(fit, options->active, guess) &&
	       ++round < ROUNDS_MAX);
	for (size_t i = 0; round < ROUNDS_MAX && i < count; i++) {
		struct assoc_fit *fitted = &fit->state->tree[i];

		fitted->factor_bounds = bounds_widen(
			fitted->factor_bounds,
			fabs(standings[i].factor - fitted->factor));
	}
	ranking_run(fit->state->ranking, options);
	return 0;
}

/* The least part of its account's tickets that a further row would take. */
static double least_effect(const struct fit *fit, bool *active)
{
	size_t count = fit->model->assoc_count;
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	bool *all = active + count;
	double least = INFINITY;

	fit_mark_active(fit, active);
	for (size_t i = count; i-- > 1;)
		active[fit->state->tree[i].owner] |= active[i];
	memset(all, true, count);
	ranking_run(fit->state->ranking,
		    &(struct rank_options){ .algorithm = fit->policy->algorithm,
					    .tres = RANK_RAW_USAGE,
					    .active = all });
	for (size_t i = 1; i < count; i++) {
		int owner = fit->state->tree[i].owner;

		if (!active[i] && (owner || !fit->partial) && active[owner] &&
		    standings[i].tickets > 0)
			least = fmin(least, standings[i].tickets /
						    standings[owner].tickets);
	}
	return least;
}

/* A further user takes the same part from each of its siblings, and no less
 * than least_effect(). */
int fit_hidden_jobs_explain(const struct fit *fit)
{
	const struct fit_state *state = fit->state;
	struct bounds *scales = state->scratch, all = bounds_unknown();
	bool *active;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		scales[i] = bounds_unknown();
	for (size_t i = 0; i < state->group_count; i++) {
		const struct job_group *group = &state->groups[i];
		struct bounds scale =
			bounds_over(group->points, group->factor_bounds);

		if (group->assoc < 0 || !isfinite(scale.high))
			continue;
		if (!bounds_narrow(&scales[state->tree[group->assoc].owner],
				   scale))
			return 0;
		all = bounds_join(all, bounds_point(bounds_middle(scale)));
	}
	ARRAY_CREATE(active, 2 * fit->model->assoc_count);
	if (!active)
		return -1;

	double least = least_effect(fit, active);
	free(active);
	return 1 - all.low / fmax(all.high,
				  fit->partial
					  ? 0
					  : fit->policy
						    ->weight[TERM_FAIRSHARE]) >=
	       least / 2;
}
