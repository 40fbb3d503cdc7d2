/* Finding the algorithm that accounts for the figures best. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "core/setting.h"
#include "fit/fit_private.h"
#include "util/array.h"

#define DAMPENING_MAX 65535
#define TELLING_USERS_MAX 20000
#define WITH_E                                                                 \
	(BIT(ALGORITHM_CLASSIC) | BIT(ALGORITHM_DEPTH_OBLIVIOUS) |             \
	 BIT(ALGORITHM_TICKET))

struct search {
	struct fit *fit;
	bool stated;
	struct bounds
		weight; /* of fairshare, as far as it is known beforehand */
	struct theory best;
	bool found, best_is_last;
	unsigned barred, rivals; /* a bit for each algorithm */
};

static bool has_loose_top(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->state->tree[i].loose && !fit->state->tree[i].owner)
			return true;
	return false;
}

static int consider(struct search *search, struct theory theory)
{
	size_t group_misses;

	if (fit_try(search->fit, &theory))
		return -1;
	search->best_is_last = false;
	if (search->found && theory.misses > search->best.misses)
		return 0;
	fit_group_weight(search->fit, &group_misses);
	theory.misses += group_misses;
	/* Too little is checked of a nested account to say which comes closest.
	 */
	if (search->found && theory.misses &&
	    search->fit->state->dialect == DIALECT_CLUSTER &&
	    has_loose_top(search->fit))
		return 0;
	/* Slurm's own tickets take the factors out of sshare's hands. Guessed
	 * shares are too little to go by for that. */
	if (search->found && search->fit->lacks_shares &&
	    search->fit->state->dialect == DIALECT_CLUSTER &&
	    algorithm_traits(theory.algorithm)->needs_activity &&
	    (theory.misses || !theory.evidence))
		return 0;
	if (!search->found || theory.misses < search->best.misses) {
		search->best = theory;
		search->found = search->best_is_last = true;
		search->rivals = 0;
	} else if (!theory.misses &&
		   theory.algorithm != search->best.algorithm) {
		search->rivals |= BIT(theory.algorithm);
	}
	return 0;
}

/* The dampening that most rows imply by their own E and S. */
static double implied_dampening(const struct fit *fit)
{
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	struct bounds *implied = fit->state->scratch;
	size_t count = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		double factor = share_figure(assoc, SHARE_FAIRSHARE).value;
		double ratio = share_figure(assoc, SHARE_EFFECTIVE).value /
			       share_figure(assoc, SHARE_NORM_SHARES).value;

		if (fit->state->dialect == DIALECT_LEVEL || !isfinite(ratio))
			ratio = standings[i].effective_usage /
				standings[i].shares;
		if (factor > 0 && factor < 1 && isfinite(ratio))
			implied[count++] =
				bounds_point(round(-ratio / log2(factor)));
	}
	return bounds_consensus(implied, count).low;
}

static int consider_dampenings(struct search *search, struct theory theory)
{
	if (consider(search, theory))
		return -1;
	if (policy_stated(search->fit->policy, "FairShareDampeningFactor"))
		return 0;

	double dampening = implied_dampening(search->fit);
	if (!(dampening > 1 && dampening <= DAMPENING_MAX))
		return 0;
	theory.dampening = dampening;
	return consider(search, theory);
}

/* Separation leaves users exactly one point apart, or one point above 0. */
static struct bounds weight_from_gaps(const struct fit *fit)
{
	struct bounds *factors = fit->state->scratch;
	double gap = 1, last = 0;
	size_t count = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].kind == KIND_USER &&
		    fit->state->tree[i].best > 0)
			factors[count++] =
				bounds_point(fit->state->tree[i].best);
	bounds_sort(factors, count);
	for (size_t k = 0; k < count; k++) {
		if (factors[k].low > last)
			gap = fmin(gap, factors[k].low - last);
		last = factors[k].low;
	}
	return bounds_whole((struct bounds){ 1 / (gap + 1e-6),
					     1 / fmax(gap - 1e-6, 1e-7) });
}

/* How many users get their FairShare under a weight, near enough. */
static size_t users_placed(const struct fit *fit, enum algorithm algorithm,
			   double weight)
{
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	size_t placed = 0;

	ranking_run(fit->state->ranking,
		    &(struct rank_options){ .algorithm = algorithm,
					    .weight = weight,
					    .tres = RANK_RAW_USAGE });
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		placed += fit->model->assocs[i].kind == KIND_USER &&
			  fabs(standings[i].factor - fit->state->tree[i].best) <
				  2e-6;
	return placed;
}

static double users_shown(const struct model *model)
{
	size_t users = 0;

	for (size_t i = 0; i < model->assoc_count; i++)
		users += model->assocs[i].kind == KIND_USER;
	return (double)users;
}

static int consider_separations(struct search *search, struct theory theory)
{
	static const double weights[] = { 0, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7 };
	size_t likeliest = 0, most = 0;

	theory.separation = search->weight;
	if (isfinite(search->weight.high))
		return consider(search, theory);
	/* A full trial costs dozens of rankings, so begin with the best. */
	if (fit_place_usage(search->fit, theory.algorithm))
		return -1;
	for (size_t k = 0; k < COUNT_OF(weights); k++) {
		size_t placed =
			users_placed(search->fit, theory.algorithm, weights[k]);

		likeliest = placed > most ? k : likeliest;
		most = placed > most ? placed : most;
	}
	for (size_t k = 0; k < COUNT_OF(weights) && (!k || search->best.misses);
	     k++) {
		theory.separation = bounds_point(
			weights[(likeliest + k) % COUNT_OF(weights)]);
		if (consider(search, theory))
			return -1;
	}
	theory.separation = weight_from_gaps(search->fit);
	/* Under a weight as low as that, bands would pass for ranks. */
	return search->best.misses && theory.separation.low >
					      users_shown(search->fit->model)
		       ? consider(search, theory)
		       : 0;
}

static bool has_loose_rows(const struct fit *fit)
{
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (fit->state->tree[i].loose)
			return true;
	return fit->state->blind;
}

static bool can_recompute(const struct fit *fit, enum algorithm algorithm)
{
	if (fit->state->dialect == DIALECT_CLUSTER)
		return true;
	if (algorithm_traits(algorithm)->orders_siblings)
		return !fit->partial && !fit->state->blind;
	return !has_loose_rows(fit);
}

static int consider_algorithm(struct search *search, enum algorithm algorithm)
{
	struct theory theory = { algorithm, search->fit->policy->dampening };

	if (!can_recompute(search->fit, algorithm))
		return 0;
	if (algorithm_traits(algorithm)->splits_band)
		return consider_separations(search, theory);
	if (algorithm_traits(algorithm)->uses_dampening)
		return consider_dampenings(search, theory);
	return consider(search, theory);
}

static bool is_candidate(const struct search *search, enum algorithm algorithm)
{
	const struct fit *fit = search->fit;

	if (search->barred & BIT(algorithm))
		return false;
	if (search->stated)
		return algorithm == fit->policy->algorithm;
	if (policy_runs(fit->policy, RUNS_TICKET))
		return true;
	if (fit->state->dialect == DIALECT_CLUSTER)
		return !algorithm_traits(algorithm)->orders_siblings;
	return algorithm == algorithm_from_flags(0) ||
	       !policy_runs(fit->policy, RUNS_MULTIFACTOR);
}

/* The first of those that fit equally wins, so the likeliest come first: the
 * one that the plugin runs by default, then those that order siblings. */
static int consider_all(struct search *search)
{
	static const enum algorithm order[ALGORITHM_COUNT] = {
		ALGORITHM_FAIR_TREE,       ALGORITHM_SPREAD,
		ALGORITHM_STRICT,          ALGORITHM_CLASSIC,
		ALGORITHM_DEPTH_OBLIVIOUS, ALGORITHM_TICKET,
	};
	const struct policy *policy = search->fit->policy;
	enum algorithm first =
		policy_runs(policy, RUNS_TICKET) ? policy->algorithm : order[0];

	search->found = false;
	if (is_candidate(search, first) && consider_algorithm(search, first))
		return -1;
	for (size_t k = 0; k < ALGORITHM_COUNT; k++)
		if (order[k] != first && is_candidate(search, order[k]) &&
		    consider_algorithm(search, order[k]))
			return -1;
	return 0;
}

/* Whether the best theory is right, whatever a few figures may say. */
static bool convinces(const struct search *search)
{
	const struct theory *best = &search->best;

	/* Who else has tickets or a rank is not known, so a miss proves
	 * nothing. */
	if (search->fit->partial && best->misses &&
	    search->fit->state->dialect == DIALECT_LEVEL &&
	    (algorithm_traits(best->algorithm)->needs_activity ||
	     !search->fit->state->may_show_e))
		return false;
	return search->found && best->evidence >= 2 &&
	       best->evidence > best->misses;
}

static enum algorithm likeliest_order(const struct search *search, double users)
{
	const struct fit *fit = search->fit;
	enum algorithm bands =
		algorithm_traits(fit->policy->algorithm)->splits_band
			? fit->policy->algorithm
			: algorithm_default(0);

	if (search->stated)
		return fit->policy->algorithm;
	if (policy_runs(fit->policy, RUNS_MULTIFACTOR))
		return ALGORITHM_FAIR_TREE;
	if (fit_distinct_factors(fit) < 4)
		return policy_runs(fit->policy, RUNS_TICKET)
			       ? bands
			       : ALGORITHM_FAIR_TREE;
	return isnan(users) ? bands : ALGORITHM_FAIR_TREE;
}

/* Whether EffectvUsage is a part of the account's usage, though one is wrong:
 * that one is near it, or another row bears it out. */
static bool a_row_shows_its_part(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		const struct assoc_fit *fitted = &fit->state->tree[i];
		double part = fitted->recomputed[SHARE_EFFECTIVE];
		struct figure shown =
			share_figure(&fit->model->assocs[i], SHARE_EFFECTIVE);

		if (fitted->owner && (fitted->checked & BIT(SHARE_EFFECTIVE)) &&
		    fitted->printed_usage > 0 &&
		    fabs(shown.value - part) < 0.01 * part)
			return true;
	}
	return false;
}

/* Put an order in the place of the best theory, unless EffectvUsage turns out
 * to be that of an algorithm which has an E. */
static int consider_instead(struct search *search, struct theory order)
{
	struct theory before = search->best;
	bool found = search->found &&
		     !algorithm_traits(before.algorithm)->orders_siblings;

	search->found = false;
	if (consider(search, order))
		return -1;
	if (search->stated || !search->fit->state->may_show_e ||
	    !search->best.misses)
		return 0;
	if (!found || before.misses) {
		if (search->best.misses < 2 &&
		    a_row_shows_its_part(search->fit))
			return 0;
		order.algorithm = found ? before.algorithm : ALGORITHM_CLASSIC;
		before = order;
	}
	search->fit->state->found.user_count = NAN;
	return consider(search, before);
}

/* Whether the factors are ranks, and not the single points that bands leave
 * between users: those at the bottom are like the last ranks of any count. */
static bool steps_tell(const struct fit *fit, double users)
{
	return users < TELLING_USERS_MAX &&
	       fit->state->tree[0].best * users > users_shown(fit->model) + 0.5;
}

/* Ranks depend on every user of the cluster. Where some may be missing, take
 * the factors as recorded and check their order. */
static int consider_order_alone(struct search *search)
{
	struct fit *fit = search->fit;
	struct fit_state *state = fit->state;
	double users = fit_user_count(fit);
	struct theory theory = { likeliest_order(search, users),
				 fit->policy->dampening, .as_recorded = true };
	bool ranks = algorithm_traits(theory.algorithm)->counts_users;
	bool ordered = algorithm_traits(theory.algorithm)->orders_siblings;
	bool hides = !search->found || (ordered && state->has_childless) ||
		     (fit->partial &&
		      (ordered ||
		       algorithm_traits(theory.algorithm)->needs_activity));

	if (ranks && !policy_runs(fit->policy, RUNS_TICKET))
		state->found.quirks[QUIRK_UNRANKED] = fit_count_unranked(fit);
	if (!state->found.quirks[QUIRK_UNRANKED] && search->found &&
	    !search->best.misses && !fit->partial)
		return 0;
	if (ranks && users == users_shown(fit->model) && !fit->partial &&
	    !state->blind)
		return 0;
	state->miscounted = !hides && !state->found.quirks[QUIRK_UNRANKED] &&
			    ranks && users > users_shown(fit->model) &&
			    search->best.evidence == 0 &&
			    fit_distinct_factors(fit) > 1;
	if (!hides && !state->found.quirks[QUIRK_UNRANKED] &&
	    !state->miscounted)
		return 0;
	state->found.user_count = ranks ? users : NAN;
	fit->partial |= !state->found.quirks[QUIRK_UNRANKED] && !state->blind;
	if (consider_instead(search, theory))
		return -1;
	/* The order is the same under all of them, unless steps tell of ranks.
	 */
	if (search->stated || policy_runs(fit->policy, RUNS_MULTIFACTOR) ||
	    !algorithm_traits(search->best.algorithm)->orders_siblings ||
	    (ranks &&
	     (steps_tell(fit, users) || state->found.quirks[QUIRK_UNRANKED])))
		return 0;
	for (enum algorithm other = 0; other < ALGORITHM_COUNT; other++)
		if (algorithm_traits(other)->splits_band &&
		    other != search->best.algorithm)
			search->rivals |= BIT(other);
	return 0;
}

/* The algorithms under which an account could be nested with nothing to show
 * it, but that its members' figures do not follow. Under depth_oblivious its
 * EffectvUsage can be its NormUsage at any depth. */
static unsigned may_start_deeper(const struct search *search)
{
	const struct fit *fit = search->fit;

	if (fit->model->assocs[0].recorded)
		return 0;
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (!isnan(share_figure(&fit->model->assocs[i],
					SHARE_NORM_USAGE)
				   .value))
			return BIT(ALGORITHM_DEPTH_OBLIVIOUS) &
			       BIT(search->best.algorithm);
	return WITH_E;
}

static int search_theories(struct search *search)
{
	struct fit *fit = search->fit;
	struct theory recorded = { ALGORITHM_CLASSIC, .as_recorded = true };
	size_t misses;

	search->weight = fit->weight_bounds[TERM_FAIRSHARE];
	if (!bounds_known(search->weight)) {
		if (fit_try(fit, &recorded))
			return -1;
		search->weight = fit_group_weight(fit, &misses);
	}
	if (consider_all(search))
		return -1;
	return fit->state->dialect == DIALECT_LEVEL && !convinces(search)
		       ? consider_order_alone(search)
		       : 0;
}

/* Leave the rows as the best theory has them. */
static int return_to_best(const struct search *search)
{
	struct theory again = search->best;

	return search->best_is_last ? 0 : fit_try(search->fit, &again);
}

static bool all_agree(const struct search *search)
{
	for (size_t i = 0; i < search->fit->model->assoc_count; i++)
		if (search->fit->state->tree[i].missed)
			return false;
	return search->found && !search->best.misses;
}

/* Let the accounts shown hang from others that are not. */
static void allow_nesting(struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		fit->state->tree[i].loose = true;
}

/* Search again among some algorithms, with more left open, and
 * keep the result only if it accounts for every figure. Returns whether it
 * does, or -1. */
static int consider_allowing(struct search *search, void (*allow)(struct fit *),
			     unsigned algorithms)
{
	struct fit_state *state = search->fit->state;
	size_t count = search->fit->model->assoc_count;
	SCRATCH(struct assoc_fit, kept, count);
	struct search again = *search;

	if (!kept)
		return -1;
	memcpy(kept, state->tree, count * sizeof(*kept));
	allow(search->fit);
	again.barred = ~algorithms;

	bool failed =
		consider_all(&again) || (again.found && return_to_best(&again));
	bool agree = !failed && all_agree(&again);
	if (agree)
		*search = again;
	else
		memcpy(state->tree, kept, count * sizeof(*kept));
	search->best_is_last = agree;
	return failed || return_to_best(search) ? -1 : agree;
}

/* A stated algorithm that fails where another fits is wrong, and not stale. */
static int consider_others(struct search *search)
{
	struct search open = *search;

	open.stated = false;
	if (consider_all(&open))
		return -1;
	search->fit->state->other_fits = open.found && !open.best.misses;
	search->best_is_last = false;
	return return_to_best(search);
}

/* After much new usage every algorithm misses most figures. Factors that follow
 * from E still show that it is none of those which order siblings. */
static int keep_to_e(struct search *search)
{
	struct fit *fit = search->fit;

	if (search->stated || !fit->state->may_show_e ||
	    search->best.as_recorded || search->best.misses < 2 ||
	    !algorithm_traits(search->best.algorithm)->orders_siblings ||
	    !fit_factors_follow_from_e(fit))
		return 0;

	struct search again = *search;
	again.barred = ~WITH_E;
	if (consider_all(&again))
		return -1;
	if (again.found)
		*search = again;
	return return_to_best(search);
}

/* What else could account for the figures that the best theory misses. */
static int consider_more(struct search *search)
{
	struct fit *fit = search->fit;
	int agree = keep_to_e(search);

	if (!agree && fit->state->dialect == DIALECT_CLUSTER &&
	    search->best.misses && may_start_deeper(search))
		agree = consider_allowing(search, allow_nesting,
					  may_start_deeper(search));
	if (!agree &&
	    !algorithm_traits(search->best.algorithm)->orders_siblings &&
	    !search->best.as_recorded && fit_may_have_drifted(fit)) {
		agree = consider_allowing(search, fit_allow_drift, WITH_E);
		fit->state->drifted |= agree > 0;
	}
	if (agree < 0)
		return -1;
	return search->stated && search->best.misses ? consider_others(search)
						     : 0;
}

static bool states_ticket_conf(const struct fit *fit)
{
	const struct policy *policy = fit->policy;
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == IN_TICKET_CONF &&
		    policy_stated(policy, setting->name))
			return true;
	return fit->snapshot->seen & SEEN_TICKET_CONF;
}

/* Write an inferred algorithm into the policy as its plugin would have it. */
static void name_algorithm(struct fit *fit, enum algorithm algorithm)
{
	struct policy *policy = fit->state->policy;
	bool ours = policy_runs(policy, RUNS_TICKET) ||
		    states_ticket_conf(fit) ||
		    (fit->state->dialect == DIALECT_LEVEL &&
		     algorithm != algorithm_from_flags(0));

	if (ours) {
		fit->state->found.lacks_conf = !states_ticket_conf(fit);
		policy_set(policy, "Algorithm", algorithm_name(algorithm),
			   NULL);
		return;
	}
	policy->plugin = RUNS_MULTIFACTOR;
	policy->flags |= algorithm_traits(algorithm)->stock_flag;
	policy->algorithm = algorithm;
}

/* The figures that another theory could have excused, had they been wrong. */
static void mark_unproven(const struct search *search)
{
	struct fit *fit = search->fit;
	struct assoc_fit *tree = fit->state->tree;
	size_t parts = 0;
	unsigned figures = 0;

	for (size_t i = 1; i < fit->model->assoc_count; i++)
		parts += tree[i].owner && tree[i].printed_usage > 0 &&
			 fit->model->assocs[i].recorded;
	if (fit_lacks_scale(fit))
		figures |= BIT(SHARE_EFFECTIVE) | BIT(SHARE_LEVEL_FS);
	if (search->best.as_recorded && !search->stated && parts < 2)
		figures |= BIT(SHARE_EFFECTIVE);
	if (!algorithm_traits(search->best.algorithm)->orders_siblings &&
	    fit_has_dominant(fit))
		figures |= BIT(SHARE_EFFECTIVE) | BIT(SHARE_FAIRSHARE);
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		tree[i].unproven |= figures;
}

static void adopt(struct search *search)
{
	struct fit *fit = search->fit;
	struct policy *policy = fit->state->policy;
	const struct theory *best = &search->best;

	fit->state->theory = *best;
	fit->rivals = search->rivals;
	if (!search->stated) {
		if (best->algorithm != policy->algorithm ||
		    fit->algorithm != BASIS_STATED)
			fit->algorithm = BASIS_INFERRED;
		name_algorithm(fit, best->algorithm);
	}
	if (fit->dampening != BASIS_STATED &&
	    !isnan(fit->state->tree[0].best) &&
	    algorithm_traits(best->algorithm)->uses_dampening)
		fit->dampening = BASIS_INFERRED;
	policy->dampening = best->dampening;
	/* LevelFS is still that of the pass before they came. */
	for (size_t i = 0; fit->state->found.quirks[QUIRK_UNRANKED] &&
			   i < fit->model->assoc_count;
	     i++) {
		struct assoc_fit *fitted = &fit->state->tree[i];

		fitted->checked &= ~(fitted->missed & BIT(SHARE_LEVEL_FS));
		fitted->missed &= ~BIT(SHARE_LEVEL_FS);
		fitted->unproven |= BIT(SHARE_LEVEL_FS);
	}
}

static bool has_groups(const struct fit_state *state)
{
	for (size_t i = 0; i < state->group_count; i++)
		if (bounds_known(state->groups[i].points) ||
		    bounds_known(state->groups[i].shown))
			return true;
	return false;
}

/* The input has no result to fit: the policy stands, and the tree is ranked.
 * Unless it says what runs, that is stock Slurm. */
static int accept_policy(struct fit *fit)
{
	struct theory *theory = &fit->state->theory;

	if (!policy_stated(fit->policy, "PriorityType") &&
	    !states_ticket_conf(fit)) {
		fit->state->policy->plugin = RUNS_MULTIFACTOR;
		fit->state->policy->algorithm =
			algorithm_from_flags(fit->policy->flags);
	}
	*theory =
		(struct theory){ fit->policy->algorithm, fit->policy->dampening,
				 fit->weight_bounds[TERM_FAIRSHARE] };
	if (fit->policy->plugin == RUNS_BASIC) {
		*theory = (struct theory){ ALGORITHM_CLASSIC, 1,
					   .as_recorded = true };
		fit->algorithm = BASIS_DEFAULT;
	}
	return fit->model->assoc_count ? fit_try(fit, theory) : 0;
}

int fit_algorithm(struct fit *fit)
{
	struct fit_state *state = fit->state;
	struct policy *policy = state->policy;
	struct search search = { .fit = fit };

	search.stated = policy_stated(policy, "Algorithm") ||
			(policy->plugin == RUNS_TICKET &&
			 (fit->snapshot->seen & SEEN_TICKET_CONF)) ||
			(policy_runs(policy, RUNS_MULTIFACTOR) &&
			 policy_stated(policy, "PriorityFlags"));
	if (search.stated || (policy_runs(policy, RUNS_MULTIFACTOR) &&
			      fit_knows_setting(fit, "PriorityFlags")))
		fit->algorithm = BASIS_STATED;
	if (policy_stated(policy, "FairShareDampeningFactor"))
		fit->dampening = BASIS_STATED;
	state->found.lacks_conf =
		policy_runs(policy, RUNS_TICKET) && !states_ticket_conf(fit);
	if (!fit->model->assoc_count || policy->plugin == RUNS_BASIC ||
	    (!state->found.has_columns && (state->blind || !has_groups(state))))
		return accept_policy(fit);
	if (search_theories(&search) || return_to_best(&search))
		return -1;
	if (consider_more(&search))
		return -1;
	mark_unproven(&search);
	adopt(&search);
	return 0;
}
