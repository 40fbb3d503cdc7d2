/* Checking the columns of sshare against one theory of the tree. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"
#include "fit/sshare_dialect.h"
#include "util/array.h"

/* A check with more room than this says little of the algorithm. */
#define TELLING_WIDTH 0.01
/* Nor does one with this part of the factor's distance from 0 or 1. */
#define ROUGH_PART 0.2
/* The most by which the model may stand off a recorded factor. */
#define START_ERROR 1e-3
/* In a tree larger than this, a theory that is plainly wrong gets no envelope.
 */
#define SMALL_TREE 256

/* Returns whether the figure was there to check, and agreed. */
static bool check(struct fit *fit, int i, enum share_figure which,
		  struct bounds range)
{
	struct assoc_fit *fitted = &fit->state->tree[i];
	struct bounds recorded = share_bounds(&fit->model->assocs[i], which);

	if (!bounds_known(recorded) || !bounds_known(range) ||
	    (range.low <= 0 && isinf(range.high)))
		return false;
	fitted->checked |= BIT(which);
	fitted->recomputed[which] = bounds_middle(range);
	if (bounds_meets(recorded, range))
		return true;
	if ((fitted->excusable & BIT(which)) && fit->state->odd == ODD_LONE &&
	    bounds_meets(bounds_widen(recorded, recorded.high - recorded.low),
			 range)) {
		fit->state->drifted = true;
		return false;
	}
	fitted->missed |= BIT(which);
	return false;
}

/* An envelope is lopsided, so show the ranking's own E, not its middle. */
static bool check_effective(struct fit *fit, int i, struct bounds range)
{
	double own = ranking_standings(fit->state->ranking)[i].effective_usage;
	bool agrees = check(fit, i, SHARE_EFFECTIVE, range);

	if (bounds_holds(range, own))
		fit->state->tree[i].recomputed[SHARE_EFFECTIVE] = own;
	return agrees;
}

/* A Fairshare=parent row shows the shares of its owner. */
static const struct assoc_fit *shareholder(const struct fit *fit, int i)
{
	const struct assoc_fit *tree = fit->state->tree;

	return &tree[fit->model->assocs[i].uses_parent ? tree[i].owner : i];
}

static struct bounds part_of(const struct fit *fit, int i, int whole)
{
	const struct assoc_fit *tree = fit->state->tree;

	return fit_cap_part(fit, i, whole,
			    bounds_over(tree[i].usage, tree[whole].usage));
}

static struct bounds norm_usage(const struct fit *fit, int i)
{
	return part_of(fit, i, 0);
}

static void check_level_columns(struct fit *fit, int i)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	const struct assoc_fit *fitted = &fit->state->tree[i];
	struct bounds usage = part_of(fit, i, fitted->owner);

	if (fitted->loose && !fitted->owner) {
		usage = share_bounds(assoc, SHARE_EFFECTIVE);
		/* Or it is under the root after all, and that is ticket's
		 * floor. */
		if (bounds_meets(usage,
				 bounds_times(fitted->level_shares,
					      bounds_point(RANK_TICKET_FLOOR))))
			usage = bounds_join(
				usage, share_bounds(assoc, SHARE_NORM_USAGE));
	} else {
		if (fitted->owner || !assoc->uses_parent)
			check(fit, i, SHARE_NORM_SHARES,
			      shareholder(fit, i)->level_shares);
		if (!fit->state->may_show_e)
			bounds_narrow(&usage,
				      share_bounds(assoc, SHARE_EFFECTIVE));
	}
	if (!assoc->uses_parent)
		check(fit, i, SHARE_LEVEL_FS,
		      fitted->level_shares.high == 0
			      ? bounds_point(0)
			      : bounds_over(fitted->level_shares, usage));
}

static void check_level_effective(struct fit *fit, int i,
				  const struct theory *theory)
{
	const struct assoc_fit *fitted = &fit->state->tree[i];

	if (fitted->loose && !fitted->owner)
		return;
	if (algorithm_traits(theory->algorithm)->orders_siblings)
		check(fit, i, SHARE_EFFECTIVE, part_of(fit, i, fitted->owner));
	else if (!theory->as_recorded)
		check_effective(fit, i, fitted->effective_bounds);
}

void fit_check_columns(struct fit *fit)
{
	struct bounds *parts = fit->state->scratch;

	parts[0] = bounds_point(1);
	for (int i = 1; (size_t)i < fit->model->assoc_count; i++) {
		const struct assoc_fit *fitted = &fit->state->tree[i];

		/* The ratios must agree with each other as well, however
		 * roughly RawUsage gives their scale. */
		parts[i] = norm_usage(fit, i);
		bounds_narrow(&parts[i],
			      bounds_times(parts[fitted->owner],
					   printed_level_usage(fit, i)));
		check(fit, i, SHARE_NORM_USAGE, parts[i]);
		bounds_narrow(&parts[i], share_bounds(&fit->model->assocs[i],
						      SHARE_NORM_USAGE));
		if (fit->state->dialect == DIALECT_LEVEL)
			check_level_columns(fit, i);
		else if (fitted->owner || !fitted->loose)
			check(fit, i, SHARE_NORM_SHARES,
			      shareholder(fit, i)->norm_shares);
	}
}

/* Check FairShare, and count a pass that was no foregone conclusion. */
static bool check_fairshare(struct fit *fit, int i, struct bounds range,
			    struct theory *theory)
{
	double recorded =
		share_figure(&fit->model->assocs[i], SHARE_FAIRSHARE).value;

	if (!check(fit, i, SHARE_FAIRSHARE, range))
		return false;
	theory->evidence += i > 0 && recorded > 0 && recorded < 1 &&
			    range.high - range.low < TELLING_WIDTH;
	return true;
}

/* Where the column is the factor itself, it sharpens what is known of it. It is
 * also where every command starts, if the model is but one guess of many that
 * fit. */
static void check_factor(struct fit *fit, int i, struct bounds range,
			 struct theory *theory)
{
	struct assoc_fit *fitted = &fit->state->tree[i];
	struct bounds recorded =
		share_bounds(&fit->model->assocs[i], SHARE_FAIRSHARE);

	if (check_fairshare(fit, i, range, theory)) {
		if (fit->partial ||
		    !bounds_narrow(&fitted->factor_bounds, recorded))
			fitted->factor_bounds = recorded;
		if ((fit->state->grown || fit_guesses_tree(fit)) &&
		    !bounds_holds(bounds_widen(recorded, START_ERROR),
				  fitted->factor)) {
			fit_take_as_recorded(fit, i);
			fitted->unproven |= BIT(SHARE_FAIRSHARE);
		}
	}
	fitted->recomputed[SHARE_FAIRSHARE] = fitted->factor;
}

void fit_take_as_recorded(struct fit *fit, int i)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	struct assoc_fit *fitted = &fit->state->tree[i];

	fitted->factor = share_figure(assoc, SHARE_FAIRSHARE).value;
	fitted->factor_bounds = share_bounds(assoc, SHARE_FAIRSHARE);
	fitted->basis = isnan(fitted->factor) ? BASIS_UNKNOWN : BASIS_RECORDED;
	/* Its jobs get the root's factor, whatever sshare shows. */
	if (assoc->kind == KIND_USER && assoc->uses_parent &&
	    fit->state->dialect == DIALECT_CLUSTER &&
	    share_figure(assoc, SHARE_NORM_SHARES).value == 1 &&
	    algorithm_traits(fit->state->tried)->uses_dampening) {
		fitted->factor =
			rank_classic_factor(1, 1, fit->policy->dampening);
		fitted->factor_bounds =
			fit->dampening == BASIS_STATED
				? bounds_computed(fitted->factor)
				: bounds_unknown();
		fitted->basis = BASIS_ESTIMATED;
	}
}

/* The row's own E and S are all there is to go by. */
static void check_loose_row(struct fit *fit, int i, struct theory *theory)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	struct assoc_fit *fitted = &fit->state->tree[i];

	struct bounds own = decayed_bounds(
		share_bounds(assoc, SHARE_EFFECTIVE),
		share_bounds(assoc, SHARE_NORM_SHARES), theory->dampening);

	double recorded = share_figure(assoc, SHARE_FAIRSHARE).value;

	/* Where E prints as almost 0, no one value stands for its range. */
	if (bounds_holds(own, recorded) &&
	    own.high - own.low > ROUGH_PART * fmin(recorded, 1 - recorded) &&
	    recorded > 0 && recorded < 1) {
		check(fit, i, SHARE_FAIRSHARE, own);
		fitted->recomputed[SHARE_FAIRSHARE] = NAN;
		fitted->unproven |= BIT(SHARE_FAIRSHARE);
	} else if (algorithm_traits(theory->algorithm)->needs_activity &&
		   !bounds_known(share_bounds(assoc, SHARE_NORM_USAGE))) {
		/* It holds under the others too, and nothing tests ticket's E.
		 */
		check(fit, i, SHARE_FAIRSHARE, own);
	} else {
		check_fairshare(fit, i, own, theory);
	}
	if (i == 0)
		return;
	fit_take_as_recorded(fit, i);

	struct bounds effective =
		fit_nested_effective(fit, i, theory->algorithm);
	if (fitted->loose &&
	    !bounds_narrow(&effective, share_bounds(assoc, SHARE_EFFECTIVE))) {
		check(fit, i, SHARE_EFFECTIVE, effective);
		fitted->recomputed[SHARE_EFFECTIVE] =
			share_bounds(assoc, SHARE_EFFECTIVE).high <
					effective.low
				? effective.low
				: effective.high;
	}
	if (algorithm_traits(theory->algorithm)->needs_activity) {
		/* At any depth E is U, or a floor. */
		struct bounds usage = share_bounds(assoc, SHARE_NORM_USAGE);

		if (bounds_known(usage) && !assoc->uses_parent)
			check(fit, i, SHARE_EFFECTIVE,
			      (struct bounds){
				      usage.low,
				      fmax(usage.high, RANK_TICKET_FLOOR) });
		fitted->factor_bounds = bounds_unknown();
		fitted->basis = BASIS_ESTIMATED;
		fitted->factor = NAN;
	}
}

/* At ticket's floor the row's own shares cancel out of E/S, and their rounding
 * with them. Unknown for a row that may be above it. */
static struct bounds column_at_floor(const struct fit *fit, int i)
{
	const struct assoc_fit *fitted = &fit->state->tree[i];

	if (!fitted->owner || !(norm_usage(fit, i).high <
				RANK_TICKET_FLOOR * fitted->level_shares.low))
		return bounds_unknown();
	return decayed_bounds(bounds_computed(RANK_TICKET_FLOOR),
			      fit->state->tree[fitted->owner].norm_shares, 1);
}

/* Slurm 2.6 shows not a job's factor but 2^(-E/S), and later releases S/E. */
static void check_ticket_column(struct fit *fit, int i, struct bounds effective,
				struct theory *theory)
{
	struct bounds shares = shareholder(fit, i)->norm_shares;
	struct bounds recorded =
		share_bounds(&fit->model->assocs[i], SHARE_FAIRSHARE);
	const struct standing *standing =
		&ranking_standings(fit->state->ranking)[i];
	double value = NAN;
	struct bounds column = decayed_bounds(effective, shares, 1);
	struct bounds ratio = bounds_over(
		shares,
		bounds_join(effective, fit->state->tree[i].effective_bounds));

	bounds_narrow(&column, column_at_floor(fit, i));
	if (!bounds_meets(column, recorded) && bounds_meets(ratio, recorded))
		column = ratio;
	else
		value = rank_classic_factor(standing->effective_usage,
					    standing->shares, 1);
	check_fairshare(fit, i, column, theory);
	if (bounds_holds(column, value))
		fit->state->tree[i].recomputed[SHARE_FAIRSHARE] = value;
}

static void check_cluster_row(struct fit *fit, int i, struct theory *theory)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	struct assoc_fit *fitted = &fit->state->tree[i];
	struct bounds effective = fitted->effective_bounds;
	struct bounds recorded = share_bounds(assoc, SHARE_EFFECTIVE);
	bool ticket = algorithm_traits(theory->algorithm)->needs_activity;

	/* Stock Slurm shows U just under the root, whatever the row's jobs get.
	 */
	bool own_usage = !fitted->owner && (ticket || assoc->uses_parent) &&
			 !bounds_meets(effective, recorded);
	if (own_usage)
		effective = norm_usage(fit, i);
	else if (!fitted->owner && !ticket && !assoc->uses_parent)
		bounds_narrow(&effective,
			      share_bounds(assoc, SHARE_NORM_USAGE));
	if (check_effective(fit, i, effective))
		bounds_narrow(&effective, recorded);
	if (ticket) {
		check_ticket_column(fit, i, effective, theory);
		return;
	}

	struct bounds column = decayed_bounds(
		effective, shareholder(fit, i)->norm_shares, theory->dampening);
	if (own_usage) {
		fit->state->found.quirks[QUIRK_ROOT_PARENT] +=
			check_fairshare(fit, i, column, theory) &&
			assoc->kind == KIND_USER;
		return;
	}
	bounds_narrow(&column, fitted->factor_bounds);
	check_factor(fit, i, column, theory);
}

/* Under strict, members that have but a trace of usage split a band that nobody
 * else competes for. Only LevelFS shows in what ratio. */
static bool splits_by_traces(const struct fit *fit, int i)
{
	const struct assoc_fit *tree = fit->state->tree;

	for (; i > 0; i = tree[i].owner) {
		const struct assoc_fit *owner = &tree[tree[i].owner];

		if (!owner->has_earner && owner->printed_usage > 0 &&
		    tree[i].printed_usage == 0 && tree[i].tie < 0 &&
		    !fit->model->assocs[i].uses_parent &&
		    tree[i].level_shares.high > 0 &&
		    tree[i].level_shares.high < 1 &&
		    !bounds_known(share_bounds(&fit->model->assocs[i],
					       SHARE_LEVEL_FS)))
			return true;
	}
	return false;
}

/* Under depth_oblivious a trace of usage can cost as much as plenty, and how
 * much it is does not show. Beside real usage the envelope has its limit. */
static bool has_faded(const struct fit *fit, int i, const struct theory *theory)
{
	const struct assoc_fit *fitted = shareholder(fit, i);
	const struct assoc *assoc = &fit->model->assocs[i];

	if (algorithm_traits(theory->algorithm)->splits_band)
		return splits_by_traces(fit, i);
	return theory->algorithm == ALGORITHM_DEPTH_OBLIVIOUS &&
	       fitted->depth > 1 && fitted->printed_usage == 0 &&
	       fitted->norm_shares.high > 0 &&
	       fitted->usage.high > 2 * fitted->usage.low &&
	       (share_figure(assoc, SHARE_FAIRSHARE).value < 1 ||
		share_figure(assoc, SHARE_EFFECTIVE).value > 0) &&
	       !(fit->state->tree[fitted->owner].has_earner &&
		 1 - share_bounds(assoc, SHARE_FAIRSHARE).high >
			 1.01 * (1 - fit->state->tree[i].factor_bounds.low));
}

/* Where the factor is a function of the row's own E, that sharpens it. */
static struct bounds level_factor(const struct fit *fit, int i,
				  const struct theory *theory)
{
	const struct assoc_fit *fitted = &fit->state->tree[i];
	struct bounds effective = fitted->effective_bounds, factor;

	if (!algorithm_traits(theory->algorithm)->uses_dampening)
		return fitted->factor_bounds;
	bounds_narrow(&effective,
		      share_bounds(&fit->model->assocs[i], SHARE_EFFECTIVE));
	factor = decayed_bounds(effective, shareholder(fit, i)->norm_shares,
				theory->dampening);
	bounds_narrow(&factor, fitted->factor_bounds);
	return factor;
}

static void check_row(struct fit *fit, int i, struct theory *theory)
{
	const struct fit_state *state = fit->state;
	bool cluster = state->dialect == DIALECT_CLUSTER;

	/* With NO_FAIR_TREE sshare cannot show priority/ticket's factor. */
	if (cluster && policy_runs(fit->policy, RUNS_TICKET))
		return;
	bool faded = has_faded(fit, i, theory);
	bool alone = i == 0 || state->tree[i].loose || state->blind;
	if (!cluster && faded) {
		fit_take_as_recorded(fit, i);
		state->tree[i].effective_bounds = bounds_unknown();
	} else if (!cluster ||
		   algorithm_traits(theory->algorithm)->orders_siblings) {
		if (fit->model->assocs[i].kind == KIND_USER)
			check_factor(fit, i, level_factor(fit, i, theory),
				     theory);
	} else if (alone || faded) {
		check_loose_row(fit, i, theory);
	} else {
		check_cluster_row(fit, i, theory);
	}
}

/* Rank with tied siblings made alike: Fair Tree's ties hang on the last bit of
 * a quotient, which the printed figures do not give. */
static int run_fair_tree(struct fit *fit, const struct rank_options *options)
{
	struct assoc *assocs = fit->state->model->assocs;
	const struct assoc_fit *tree = fit->state->tree;
	struct bounds *kept = fit->state->scratch;
	int again = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		kept[i] = (struct bounds){ assocs[i].shares, assocs[i].usage };
		if (tree[i].tie >= 0 && !assocs[i].uses_parent &&
		    assocs[i].usage > 0) {
			assocs[i].shares = assocs[tree[i].tie].shares;
			assocs[i].usage = assocs[tree[i].tie].usage;
		}
	}
	ranking_run(fit->state->ranking, options);
	if (fit->state->has_childless &&
	    (again = fit_place_empty_accounts(fit)) > 0)
		ranking_run(fit->state->ranking, options);
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		assocs[i].shares = kept[i].low;
		assocs[i].usage = kept[i].high;
	}
	return again < 0 ? -1 : 0;
}

/* Take the factors of the last run. Returns whether they are worth an envelope.
 */
static bool take_factors(struct fit *fit)
{
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	size_t near = 0, far = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		struct assoc_fit *fitted = &fit->state->tree[i];
		double gap = fabs(
			standings[i].factor -
			share_figure(&fit->model->assocs[i], SHARE_FAIRSHARE)
				.value);

		fitted->factor = standings[i].factor;
		fitted->factor_bounds =
			bounds_widen(bounds_point(fitted->factor), 1e-9);
		fitted->effective_bounds = bounds_widen(
			bounds_point(standings[i].effective_usage), 1e-9);
		fitted->basis = isnan(fitted->factor) ? BASIS_UNKNOWN
				: fit->partial        ? BASIS_ESTIMATED
						      : BASIS_RECOMPUTED;
		near += gap <= TELLING_WIDTH;
		far += gap > TELLING_WIDTH;
	}
	return fit->model->assoc_count <= SMALL_TREE || near >= far;
}

static int rank_theory(struct fit *fit, const struct theory *theory,
		       bool *active)
{
	struct rank_options options = {
		.algorithm = theory->algorithm,
		.dampening = theory->dampening,
		.weight = bounds_roundest(theory->separation),
		.tres = RANK_RAW_USAGE,
		.active = active,
	};
	bool old_tickets =
		algorithm_traits(theory->algorithm)->needs_activity &&
		fit->state->dialect == DIALECT_CLUSTER;

	if (old_tickets && fit_ticket_names(fit, &options, active))
		return -1;
	if (algorithm_traits(theory->algorithm)->needs_activity)
		fit_mark_active(fit, active);
	if (algorithm_traits(theory->algorithm)->splits_band &&
	    fit_tell_idle(fit, &options))
		return -1;
	if (algorithm_traits(theory->algorithm)->counts_users) {
		if (run_fair_tree(fit, &options))
			return -1;
	} else {
		ranking_run(fit->state->ranking, &options);
	}
	if (!take_factors(fit) && !old_tickets)
		return 0;
	/* The recorded ranks have settled all that rounding leaves open. */
	if (algorithm_traits(theory->algorithm)->counts_users &&
	    !isnan(fit->state->tree[0].best))
		return 0;
	if (fit_rounding(fit, &options, theory->separation))
		return -1;
	return algorithm_traits(theory->algorithm)->needs_activity &&
			       !old_tickets
		       ? fit_allow_faint_users(fit, &options)
		       : 0;
}

static int recompute(struct fit *fit, struct theory *theory)
{
	SCRATCH(bool, active, fit->model->assoc_count);
	int result = active ? rank_theory(fit, theory, active) : -1;

	for (int i = 0; !result && (size_t)i < fit->model->assoc_count; i++)
		check_row(fit, i, theory);
	return result;
}

int fit_try(struct fit *fit, struct theory *theory)
{
	struct fit_state *state = fit->state;
	unsigned own =
		BIT(SHARE_FAIRSHARE) | BIT(SHARE_ORDER) | BIT(SHARE_EFFECTIVE);

	state->tried = theory->algorithm;
	theory->misses = theory->evidence =
		state->found.quirks[QUIRK_ROOT_PARENT] = 0;
	for (size_t i = 0; i < state->group_count; i++) {
		if (state->groups[i].inferred)
			state->groups[i].assoc = -1;
		state->groups[i].inferred = false;
	}
	for (int i = 0; (size_t)i < fit->model->assoc_count; i++) {
		state->tree[i].checked &= ~own;
		state->tree[i].missed &= ~own;
		fit_take_as_recorded(fit, i);
	}
	if (fit_place_usage(fit, theory->algorithm))
		return -1;
	if (theory->as_recorded
		    ? algorithm_traits(theory->algorithm)->orders_siblings &&
			      fit_check_order(fit, theory)
		    : recompute(fit, theory))
		return -1;
	for (int i = 0; (size_t)i < fit->model->assoc_count; i++) {
		if (i && state->dialect == DIALECT_LEVEL)
			check_level_effective(fit, i, theory);
		theory->misses += (state->tree[i].missed & own) != 0;
	}
	return 0;
}
