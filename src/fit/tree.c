/* Completing a tree's shares from the normalised columns. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "fit/fit_private.h"
#include "fit/sshare_dialect.h"

/* What a level's shares add up to when the input gives none of them. */
#define NOMINAL_SHARES 1000

/* Those that divide an account's shares among them. */
struct level {
	int owner;
	const int *members;
	size_t count;
	double shown; /* the sum of the shares that are given */
	size_t given, missing;
};

static void start_row(struct fit *fit, int i)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	struct assoc_fit *tree = fit->state->tree, *fitted = &tree[i];
	int parent = assoc->parent;
	double fairshare = share_figure(assoc, SHARE_FAIRSHARE).value;

	*fitted = (struct assoc_fit){
		.owner = parent,
		.rest = -1,
		.childless = assoc->kind == KIND_ACCOUNT,
		.shares = bounds_point(assoc->shares),
		.level_shares = bounds_point(i ? NAN : 1),
		.norm_shares = bounds_point(i ? NAN : 1),
		.printed_usage = assoc->usage,
		.best = assoc->kind == KIND_USER ? fairshare : NAN,
		.worst = assoc->kind == KIND_USER ? fairshare : NAN,
	};
	if (parent > 0 && fit->model->assocs[parent].uses_parent)
		fitted->owner = tree[parent].owner;
	if (parent >= 0)
		fitted->depth = tree[fitted->owner].depth + 1;
	for (int which = 0; which < SHARE_ORDER; which++)
		if (!isnan(share_figure(assoc, which).value))
			fit->state->found.has_columns = true;
}

/* Pass the users' factors up, and for now their usage where it is missing. */
static void gather(struct fit *fit)
{
	struct assoc *assocs = fit->state->model->assocs;
	struct assoc_fit *tree = fit->state->tree;

	for (size_t i = fit->model->assoc_count; i-- > 1;) {
		int parent = assocs[i].parent;

		fit->state->has_childless |= tree[i].childless;
		tree[parent].childless = false;
		if (!assocs[i].uses_parent && assocs[i].shares != 0 &&
		    assocs[i].usage != 0)
			tree[tree[i].owner].has_earner = true;
		tree[parent].best = fmax(tree[parent].best, tree[i].best);
		tree[parent].worst = fmin(tree[parent].worst, tree[i].worst);
		if (isnan(tree[parent].printed_usage) &&
		    !isnan(assocs[i].usage))
			assocs[parent].usage =
				fmax(assocs[parent].usage, 0) + assocs[i].usage;
	}
}

/* s as NormShares gives it. */
static struct bounds printed_level_shares(const struct fit *fit, int i)
{
	const struct assoc_fit *tree = fit->state->tree;
	struct bounds figure =
		share_bounds(&fit->model->assocs[i], SHARE_NORM_SHARES);

	if (fit->state->dialect == DIALECT_LEVEL)
		return figure;
	return bounds_over(figure, tree[tree[i].owner].norm_shares);
}

/* s as LevelFS gives it, where there is no NormShares. */
static struct bounds implied_level_shares(const struct fit *fit, int i)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	const struct assoc *owner =
		&fit->model->assocs[fit->state->tree[i].owner];
	struct bounds level_fs = share_bounds(assoc, SHARE_LEVEL_FS);
	struct bounds shares = printed_level_shares(fit, i);

	if (bounds_known(shares) || !isfinite(level_fs.high) ||
	    !assoc->recorded || !owner->recorded ||
	    fit->state->dialect != DIALECT_LEVEL)
		return shares;
	return bounds_times(level_fs,
			    bounds_over(bounds_of(assoc->recorded->raw_usage),
					bounds_of(owner->recorded->raw_usage)));
}

/* The shares of the whole level, those not shown included. */
static struct bounds level_total(struct fit *fit, const struct level *level)
{
	struct bounds *totals = fit->state->scratch;
	struct bounds shown = { level->shown,
				level->missing ? INFINITY : level->shown };
	size_t count = 0, complete = 0;

	for (size_t k = 0; k < level->count; k++) {
		int i = level->members[k];
		const struct assoc *assoc = &fit->model->assocs[i];

		if (assoc->uses_parent || !(assoc->shares > 0))
			continue;
		totals[count] = bounds_over(bounds_computed(assoc->shares),
					    implied_level_shares(fit, i));
		complete += bounds_holds(totals[count], level->shown);
		count += bounds_known(totals[count]);
	}

	for (size_t k = 0; count == 1 && k < level->count; k++)
		fit->state->tree[level->members[k]].unproven |=
			BIT(SHARE_NORM_SHARES);

	struct bounds total = bounds_whole(bounds_consensus(totals, count));
	if (!(total.high > level->shown) || (fit->snapshot->seen & SEEN_PBS))
		return shown;
	/* Neither rounding nor one wrong figure may pass for a sibling that is
	 * not shown. */
	if (!fit->partial && !level->missing && complete > 0 &&
	    complete + 1 >= count)
		return shown;
	total.low = fmax(total.low, level->shown);
	return total;
}

/* A guess at s for one whose shares are not given, or NAN. */
static double guess_level_shares(const struct fit *fit, int i)
{
	const struct assoc *assocs = fit->model->assocs;
	struct bounds printed = printed_level_shares(fit, i);
	double level_fs = share_figure(&assocs[i], SHARE_LEVEL_FS).value;
	double usage =
		assocs[i].usage / assocs[fit->state->tree[i].owner].usage;

	if (isfinite(printed.high))
		return fmax(bounds_middle(printed), 0);
	return usage > 0 && isfinite(level_fs) ? fmin(level_fs * usage, 1)
					       : NAN;
}

/* Fill in the shares that are not given. Returns the level's sum with them. */
static double guess_shares(struct fit *fit, const struct level *level,
			   double total)
{
	struct assoc *assocs = fit->state->model->assocs;
	double sum = level->shown;
	size_t count = level->given;

	for (size_t k = 0; k < level->count; k++) {
		int i = level->members[k];

		if (assocs[i].uses_parent || !isnan(assocs[i].shares))
			continue;
		fit->lacks_shares |= assocs[i].recorded || !fit->partial;
		assocs[i].shares = guess_level_shares(fit, i) * total;
		if (!level->given)
			fit->state->tree[i].shares =
				bounds_times(printed_level_shares(fit, i),
					     bounds_point(total));
		if (!isfinite(fit->state->tree[i].shares.high)) {
			fit->state->tree[i].shares = bounds_unknown();
			fit->state->blind = true;
		}
		if (!isnan(assocs[i].shares)) {
			sum += assocs[i].shares;
			count++;
		}
	}

	double typical = sum > 0 ? sum / (double)count : 1;
	for (size_t k = 0; k < level->count; k++) {
		struct assoc *assoc = &assocs[level->members[k]];

		if (!assoc->uses_parent && isnan(assoc->shares)) {
			/* Those of a row without usage move no order. */
			fit->state->tree[level->members[k]].guessed_shares =
				!assoc->recorded || assoc->usage != 0;
			assoc->shares = typical;
			sum += typical;
		}
	}
	return sum;
}

/* None if that will do, or else a multiple of what those shown hold each. */
static double likeliest_shares(struct bounds shares, double unit)
{
	double multiple = round(bounds_middle(shares) / unit) * unit;

	if (shares.low == 0 || isinf(shares.high))
		return shares.low;
	return bounds_holds(shares, multiple) && multiple == floor(multiple)
		       ? multiple
		       : round(bounds_middle(shares));
}

static int add_rest(struct fit *fit, int owner, struct bounds shares,
		    double unit)
{
	struct model *model = fit->state->model;
	int rest = model_add_assoc(model, owner, model->assocs[owner].account,
				   NULL);

	if (rest < 0)
		return -1;
	model->assocs[rest].kind = KIND_REST;
	model->assocs[rest].priority = 0;
	model->assocs[rest].shares = likeliest_shares(shares, unit);
	start_row(fit, rest);
	fit->state->tree[rest].shares = shares;
	fit->state->tree[owner].rest = rest;
	fit->state->blind |= isinf(shares.high);
	fit->partial = true;
	return 0;
}

static void normalise(struct fit *fit, int i, struct bounds total)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	struct assoc_fit *fitted = &fit->state->tree[i];
	const struct assoc_fit *owner = &fit->state->tree[fitted->owner];
	struct bounds printed = share_bounds(assoc, SHARE_NORM_SHARES);
	bool level = fit->state->dialect == DIALECT_LEVEL;

	if (assoc->uses_parent)
		return;
	fitted->level_shares =
		fitted->shares.high == 0
			? bounds_point(0)
			: bounds_over(bounds_widen(fitted->shares,
						   fitted->shares.high * 1e-12),
				      total);
	if (level && fitted->loose && fitted->owner == 0)
		fitted->level_shares = printed;
	fitted->norm_shares =
		bounds_times(owner->norm_shares, fitted->level_shares);
	if (level)
		return;
	if (fitted->loose &&
	    (fitted->owner == 0 || !bounds_known(fitted->norm_shares)))
		fitted->norm_shares = printed;
	bounds_narrow(&fitted->norm_shares, printed);
}

/* Without NormShares only several members who have all of their account's usage
 * are a sign that none is left out. */
static bool level_is_open(const struct fit *fit, const struct level *level)
{
	const struct assoc *assocs = fit->model->assocs;
	double usage = 0;

	for (size_t k = 0; k < level->count; k++) {
		int i = level->members[k];

		if (bounds_known(implied_level_shares(fit, i)) ||
		    bounds_known(share_bounds(&assocs[i], SHARE_NORM_SHARES)))
			return false;
		if (assocs[i].kind == KIND_USER || !assocs[i].uses_parent)
			usage += assocs[i].usage + 1;
	}
	if (level->count == 1 && !assocs[level->owner].recorded)
		return true;
	return fit->partial &&
	       (!level->owner || level->count < 2 ||
		!(usage >= fit->state->tree[level->owner].printed_usage));
}

static int complete_level(struct fit *fit, struct level *level)
{
	fit->state->tree[level->owner].open_level = level_is_open(fit, level);

	for (size_t k = 0; k < level->count; k++) {
		const struct assoc *assoc =
			&fit->model->assocs[level->members[k]];

		if (assoc->uses_parent)
			continue;
		level->missing += isnan(assoc->shares) != 0;
		level->given += !isnan(assoc->shares);
		level->shown += fmax(assoc->shares, 0);
	}

	struct bounds total = level->shown > 0 || !level->missing
				      ? level_total(fit, level)
				      : bounds_point(NOMINAL_SHARES);
	double sum = level->shown;
	if (level->missing)
		sum = guess_shares(fit, level, total.low);
	for (size_t k = 0; k < level->count; k++)
		normalise(fit, level->members[k], total);

	struct bounds rest = { fmax(total.low - sum, 0), total.high - sum };
	if (level->missing &&
	    (rest.low < 1 || sum == (double)level->missing ||
	     isnan(fit->state->tree[level->owner].printed_usage)))
		return 0;
	return rest.high > 0
		       ? add_rest(fit, level->owner, rest,
				  sum / (double)(level->given + level->missing))
		       : 0;
}

/* Parents come before their children, and so do their levels. */
static int complete_levels(struct fit *fit)
{
	struct model bare = *fit->model;

	bare.job_count = 0;

	struct model *shown = model_copy(&bare);
	struct ranking *ranking = shown ? ranking_create(shown) : NULL;
	int result = ranking ? 0 : -1;

	for (size_t i = 0; !result && i < shown->assoc_count; i++) {
		struct level level = { .owner = (int)i };

		level.members = ranking_children(ranking, (int)i, &level.count);
		if (level.count)
			result = complete_level(fit, &level);
	}
	ranking_destroy(ranking);
	model_destroy(shown);
	return result;
}

/* As without sshare -a: the root's own user is missing, and an account shows
 * usage but nobody who could have had it. */
static bool hides_users(const struct fit *fit)
{
	bool unowned = false;

	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];

		if (assoc->kind == KIND_USER && !strcmp(assoc->user, "root"))
			return false;
		unowned |= fit->state->tree[i].childless && assoc->recorded &&
			   assoc->usage != 0;
	}
	return unowned && fit->model->assocs[0].recorded;
}

int fit_tree(struct fit *fit)
{
	struct fit_state *state = fit->state;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		start_row(fit, (int)i);
	gather(fit);
	state->dialect = sshare_dialect_find(fit->model, fit->policy);
	sshare_dialect_mark_loose(fit);
	fit->partial =
		(state->found.has_columns && !fit->model->assocs[0].recorded) ||
		hides_users(fit);
	if (complete_levels(fit))
		return -1;
	/* In the cluster's dialect each figure goes by all the shares above it.
	 */
	for (size_t i = 1; fit->partial && state->dialect == DIALECT_CLUSTER &&
			   i < fit->model->assoc_count;
	     i++) {
		const struct assoc_fit *owner =
			&state->tree[state->tree[i].owner];

		state->tree[i].loose |=
			fit->model->assocs[i].kind != KIND_REST &&
			(owner->open_level || owner->loose);
	}
	state->ranking = ranking_create(fit->model);
	return state->ranking ? 0 : -1;
}

int fit_drop_empty_rests(struct fit *fit)
{
	struct fit_state *state = fit->state;
	struct model *model = state->model;
	size_t kept = 0;

	/* Rests come last, and nothing but their owners refers to them. */
	for (size_t i = 0; i < model->assoc_count; i++) {
		bool rest = model->assocs[i].kind == KIND_REST;
		bool empty = rest && model->assocs[i].shares == 0;

		if (rest)
			state->tree[state->tree[i].owner].rest =
				empty ? -1 : (int)kept;
		if (empty)
			continue;
		model->assocs[kept] = model->assocs[i];
		state->tree[kept++] = state->tree[i];
	}
	if (kept == model->assoc_count)
		return 0;
	model->assoc_count = kept;
	ranking_destroy(state->ranking);
	state->ranking = ranking_create(model);
	return state->ranking ? 0 : -1;
}
