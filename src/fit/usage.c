/* Bounding each usage by every figure that bears on it. RawUsage is cut to an
 * integer, and the normalised columns often say much more. */
#include "config.h"

#include <math.h>

#include "core/setting.h"
#include "fit/fit_private.h"

/* Stands for "more than nothing": decay never quite ends. */
#define TRACE_OF_USAGE 1e-250
/* The root's usage when the input has only fractions of it. */
#define NOMINAL_USAGE 1e9

static struct bounds usage_by_level_fs(const struct fit *fit, int assoc)
{
	const struct assoc *row = &fit->model->assocs[assoc];
	struct bounds shares = fit->state->tree[assoc].level_shares;
	struct bounds level_fs = share_bounds(row, SHARE_LEVEL_FS);

	if (row->uses_parent || !(shares.low > 0 && level_fs.low > 0))
		return bounds_unknown();
	return bounds_over(shares, level_fs);
}

struct bounds printed_level_usage(const struct fit *fit, int assoc)
{
	const struct assoc *row = &fit->model->assocs[assoc];
	const struct assoc_fit *fitted = &fit->state->tree[assoc];
	struct bounds usage = fit->state->may_show_e
				      ? bounds_unknown()
				      : share_bounds(row, SHARE_EFFECTIVE);
	if (fit->state->dialect != DIALECT_LEVEL ||
	    (fitted->loose && !fitted->owner))
		return bounds_unknown();
	bounds_narrow(&usage, usage_by_level_fs(fit, assoc));
	return usage;
}

struct bounds printed_norm_usage(const struct fit *fit, int assoc)
{
	const struct assoc *row = &fit->model->assocs[assoc];
	const struct assoc_fit *fitted = &fit->state->tree[assoc];
	struct bounds usage = share_bounds(row, SHARE_NORM_USAGE);

	if (bounds_known(usage) || fitted->owner || fitted->loose ||
	    row->uses_parent)
		return usage;
	/* Just under the root E is U, but that ticket has a floor for it. */
	usage = share_bounds(row, SHARE_EFFECTIVE);
	if (bounds_known(usage) && fit->state->may_show_e &&
	    usage.low <= RANK_TICKET_FLOOR * fitted->level_shares.high)
		usage.low = 0;
	return usage;
}

struct bounds fit_raw_usage(const struct fit *fit, size_t i)
{
	const struct recorded_assoc *row = fit->model->assocs[i].recorded;
	double printed = fit->state->tree[i].printed_usage;

	if (row && !isnan(row->raw_usage.value)) {
		struct bounds bounds = bounds_of(row->raw_usage);

		return (struct bounds){ fmax(bounds.low, 0), bounds.high };
	}
	return isnan(printed) ? (struct bounds){ 0, INFINITY }
			      : bounds_point(printed);
}

struct bounds fit_cap_part(const struct fit *fit, int assoc, int whole,
			   struct bounds part)
{
	const struct assoc_fit *tree = fit->state->tree;
	const double most = 1 + 1e-12;

	if (!(part.high > most && tree[whole].printed_usage > 0 &&
	      tree[assoc].printed_usage <= tree[whole].printed_usage))
		return part;
	return (struct bounds){ fmin(part.low, 1), most };
}

/* Narrow a part and its whole by their ratio. Returns whether they can agree.
 */
static bool relate(struct bounds *part, struct bounds ratio,
		   struct bounds *whole)
{
	if (!bounds_known(ratio))
		return true;
	if (!bounds_narrow(part, bounds_times(ratio, *whole)))
		return false;
	bounds_narrow(whole, bounds_over(*part, ratio));
	if (ratio.low > 0 && whole->high > 0) {
		whole->low =
			fmax(whole->low, fmin(TRACE_OF_USAGE, whole->high));
		part->low = fmax(part->low, ratio.low * whole->low);
	}
	return true;
}

static bool relate_row(struct fit *fit, int i, bool fixed_root)
{
	struct assoc_fit *tree = fit->state->tree;
	struct bounds root = tree[0].usage;
	struct bounds part = printed_level_usage(fit, i);
	bool level = relate(&tree[i].usage, part, &tree[tree[i].owner].usage);
	bool whole = relate(&tree[i].usage, printed_norm_usage(fit, i),
			    fixed_root ? &root : &tree[0].usage);

	return level && whole &&
	       (!bounds_known(part) ||
		bounds_narrow(&part, usage_by_level_fs(fit, i)));
}

/* Up the tree and down again, twice. Returns how many rows cannot agree. */
static size_t propagate(struct fit *fit, bool fixed_root)
{
	int count = (int)fit->model->assoc_count;
	size_t conflicts = 0;

	for (int round = 0; round < 2; round++) {
		for (int i = count - 1; i > 0; i--)
			relate_row(fit, i, fixed_root);
		conflicts = 0;
		for (int i = 1; i < count; i++)
			conflicts += !relate_row(fit, i, fixed_root);
	}
	return conflicts;
}

static size_t bound_as_printed(struct fit *fit)
{
	struct assoc_fit *tree = fit->state->tree;
	struct bounds *roots = fit->state->scratch;
	size_t count = fit->model->assoc_count;

	for (size_t i = 0; i < count; i++) {
		tree[i].usage = fit_raw_usage(fit, i);
		roots[i] = i ? bounds_over(tree[i].usage,
					   printed_norm_usage(fit, (int)i))
			     : bounds_unknown();
	}
	if (isnan(fit->model->assocs[0].usage))
		tree[0].usage = bounds_point(NOMINAL_USAGE);
	else if (isnan(tree[0].printed_usage))
		bounds_narrow(&tree[0].usage, bounds_consensus(roots, count));
	return propagate(fit, false);
}

/* Whether every row tells what part of its account's usage it had at the pass.
 */
static bool shows_parts(const struct fit *fit)
{
	if (fit->state->dialect != DIALECT_LEVEL)
		return false;
	for (int i = 1; (size_t)i < fit->model->assoc_count; i++)
		if (bounds_known(printed_level_usage(fit, i)))
			return true;
	return false;
}

/* Keep the two narrowest. */
static void note_bound(struct bounds sharpest[2], struct bounds bound)
{
	for (int k = 0; k < 2; k++) {
		struct bounds kept = sharpest[k];

		if (bound.high - bound.low < kept.high - kept.low) {
			sharpest[k] = bound;
			bound = kept;
		}
	}
}

/* The root's usage at the last pass, if some row has not grown since. Stock's
 * classic works a user's figures out when asked, so only the top level tells.
 */
static struct bounds root_at_last_pass(struct fit *fit)
{
	const struct assoc_fit *tree = fit->state->tree;
	struct bounds *parts = fit->state->scratch;
	struct bounds root = fit_raw_usage(fit, 0);
	bool level = shows_parts(fit);

	struct bounds sharpest[2] = { { 0, INFINITY }, { 0, INFINITY } };
	struct bounds lowest = { 0, INFINITY };

	parts[0] = bounds_point(1);
	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		parts[i] = bounds_times(parts[tree[i].owner],
					printed_level_usage(fit, (int)i));
		if (level || !tree[i].owner)
			bounds_narrow(&parts[i],
				      printed_norm_usage(fit, (int)i));

		struct bounds bound =
			bounds_over(fit_raw_usage(fit, i), parts[i]);
		if (bound.low > 0 && bound.high < lowest.high)
			lowest = bound;
		if (bound.low > 0)
			note_bound(sharpest, bound);
	}
	/* A short job of a light user shows in its own row, and is lost in the
	 * rounding of all others. */
	if (lowest.high < root.high)
		root = lowest;
	else if (level && isfinite(lowest.high) && fit->state->odd >= ODD_LONE)
		root.low = fmin(root.low, lowest.low);
	/* An account that has nearly all the usage keeps its part however it
	 * grows. */
	if (!level)
		root.low = fmin(root.low,
				fmax(sharpest[1].low,
				     root.low * (1 - UNSEEN_GROWTH / 2)));
	return root;
}

static struct bounds growth(const struct fit *fit, size_t i)
{
	return bounds_minus(fit_raw_usage(fit, i), fit->state->tree[i].usage);
}

/* A job's usage goes to every ancestor alike, so an account has grown by what
 * its members have. slack allows for an error of scale. */
static bool growth_adds_up(struct fit *fit, double slack)
{
	const struct assoc *assocs = fit->model->assocs;
	const struct assoc_fit *tree = fit->state->tree;
	struct bounds *sums = fit->state->scratch;
	size_t count = fit->model->assoc_count;

	for (size_t i = 0; i < count; i++)
		sums[i] = bounds_unknown();
	for (size_t i = count; i-- > 0;) {
		struct bounds own = growth(fit, i);
		int parent = assocs[i].parent;

		if (bounds_known(sums[i]) && isfinite(tree[i].printed_usage) &&
		    !bounds_meets(bounds_widen(own, slack * tree[i].usage.high),
				  sums[i]))
			return false;
		if (parent < 0)
			break;
		if (isnan(tree[i].printed_usage))
			own = (struct bounds){ 0, INFINITY };
		sums[parent] = bounds_known(sums[parent])
				       ? bounds_plus(sums[parent], own)
				       : own;
	}
	return true;
}

static size_t count_grown(const struct fit *fit)
{
	size_t grown = 0;

	for (size_t i = 1; i < fit->model->assoc_count; i++)
		grown += growth(fit, i).low > 0;
	return grown;
}

/* A job that ends is charged at once, while the other columns keep the values
 * of the last pass. Returns how many rows have grown, or 0 if that does not
 * explain the figures. */
static size_t bound_before_growth(struct fit *fit)
{
	struct assoc_fit *tree = fit->state->tree;
	struct bounds root = root_at_last_pass(fit),
		      now = fit_raw_usage(fit, 0);
	bool level = shows_parts(fit);
	double grown = isfinite(now.high) ? now.high - root.low
					  : root.high * UNSEEN_GROWTH;

	if (!(root.low > 0) ||
	    (fit->partial && grown > root.high * UNSEEN_GROWTH))
		return 0;
	tree[0].usage = root;
	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		tree[i].usage = fit_raw_usage(fit, i);
		tree[i].usage.low = fmax(tree[i].usage.low - grown, 0);
		if (!level && !tree[i].owner && !relate_row(fit, (int)i, false))
			return 0;
	}
	if ((level && propagate(fit, false)) || !growth_adds_up(fit, 1e-7))
		return 0;

	size_t count = count_grown(fit);
	if (level)
		return count;
	tree[0].usage.high += grown;
	return propagate(fit, true) ? 0 : count ? count : count_grown(fit);
}

/* Whether the columns are those of a pass at which nobody had any usage. */
static bool was_idle_at_pass(const struct fit *fit)
{
	for (int i = 1; (size_t)i < fit->model->assoc_count; i++)
		if (printed_level_usage(fit, i).low > 0 ||
		    printed_norm_usage(fit, i).low > 0)
			return false;
	return fit->state->odd == ODD_SEVERAL;
}

static size_t bound_as_idle(struct fit *fit)
{
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (i || fit->model->assocs[0].recorded)
			fit->state->tree[i].usage = bounds_point(0);
	return count_grown(fit);
}

bool fit_lacks_scale(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].recorded &&
		    share_figure(&fit->model->assocs[i], SHARE_NORM_USAGE)
				    .value != 0)
			return false;
	return !fit->model->assocs[0].recorded && !fit->state->quiet;
}

static size_t bound_without_scale(struct fit *fit)
{
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		fit->state->tree[i].usage =
			(struct bounds){ 0, fit_raw_usage(fit, i).high };
	return propagate(fit, false) ? 0 : count_grown(fit);
}

/* Whether one job can have done it all: no two siblings have grown. */
static bool grew_by_one_job(const struct fit *fit)
{
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		size_t count, grown = 0;
		const int *members =
			ranking_children(fit->state->ranking, (int)i, &count);

		for (size_t k = 0; k < count; k++)
			grown += growth(fit, (size_t)members[k]).low > 0;
		if (grown > 1)
			return false;
	}
	return true;
}

static bool bounds_agree(struct fit *fit)
{
	struct fit_state *state = fit->state;
	size_t conflicts = bound_as_printed(fit);

	fit_find_odd(fit);
	state->grown = conflicts && state->odd != ODD_WRONG
			       ? bound_before_growth(fit)
			       : 0;
	if (conflicts && !state->grown && was_idle_at_pass(fit))
		state->grown = bound_as_idle(fit);
	/* A lone row that is off may as well be wrong. It is, if all the others
	 * would have had to grow in step. */
	if (state->grown && conflicts == 1 && !grew_by_one_job(fit))
		state->grown = 0;
	state->drifted =
		state->grown && (conflicts == 1 || state->odd == ODD_LONE);
	if (conflicts && !state->grown && fit_lacks_scale(fit)) {
		state->grown = bound_without_scale(fit);
		state->drifted = state->grown;
	}
	if (conflicts && !state->grown)
		bound_as_printed(fit);
	return !conflicts || state->grown;
}

static bool is_near(double a, double b)
{
	return fabs(a - b) < 0.01 * b;
}

/* Whether most rows below the top show a part of their account's usage as their
 * EffectvUsage. Under an account that has it all, that could be an E too. */
static bool effective_is_a_part(const struct fit *fit)
{
	const struct assoc_fit *tree = fit->state->tree;
	long votes = 0;

	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		double usage = tree[i].printed_usage;
		double shown =
			share_figure(&fit->model->assocs[i], SHARE_EFFECTIVE)
				.value;

		if (!tree[i].owner || !(usage > 0 && shown > 0))
			continue;

		int owner = tree[i].owner;
		double above = share_figure(&fit->model->assocs[owner],
					    SHARE_EFFECTIVE)
				       .value;
		if (!is_near(shown, usage / tree[owner].printed_usage))
			votes--;
		else if (above < 0.98)
			votes++;
	}
	return votes > 1;
}

/* Any EffectvUsage passes for a part of the account's usage if nearly all usage
 * may have come since the pass. */
static bool grew_implausibly(const struct fit *fit)
{
	return fit->state->grown && fit->state->tree[0].usage.high > 0 &&
	       2 * fit->state->tree[0].usage.high < fit_raw_usage(fit, 0).low;
}

static void bound_usage(struct fit *fit)
{
	const struct policy *policy = fit->policy;
	bool stated = policy_stated(policy, "Algorithm");

	fit->state->may_show_e =
		stated && !algorithm_traits(policy->algorithm)->orders_siblings;

	bool agree = bounds_agree(fit);
	if ((agree && !grew_implausibly(fit)) || stated ||
	    policy_runs(policy, RUNS_MULTIFACTOR) ||
	    fit->state->dialect != DIALECT_LEVEL || effective_is_a_part(fit))
		return;
	fit->state->may_show_e = true;
	if (bounds_agree(fit) || !agree)
		return;
	fit->state->may_show_e = false;
	bounds_agree(fit);
}

/* Share what an account's listed members leave of its usage among those whose
 * usage no figure bounds. */
static void bound_the_unknown(struct fit *fit, int owner)
{
	struct assoc *assocs = fit->state->model->assocs;
	struct assoc_fit *tree = fit->state->tree;
	size_t count;
	const int *members =
		ranking_children(fit->state->ranking, owner, &count);
	double left = assocs[owner].usage, room = tree[owner].usage.high,
	       shares = 0;

	for (size_t k = 0; k < count; k++) {
		int i = members[k];

		if (isinf(tree[i].usage.high)) {
			shares += fmax(assocs[i].shares, 1);
			continue;
		}
		if (isnan(tree[i].printed_usage))
			assocs[i].usage = bounds_middle(tree[i].usage);
		left -= assocs[i].usage;
		room -= tree[i].usage.low;
	}
	for (size_t k = 0; k < count; k++) {
		int i = members[k];

		if (!isinf(tree[i].usage.high))
			continue;
		if (assocs[i].kind != KIND_REST) {
			fit->state->blind = true;
			tree[i].guessed_usage =
				isnan(assocs[i].usage) || fit->partial;
		}
		if (isnan(assocs[i].usage))
			assocs[i].usage = fmax(left, 0) *
					  fmax(assocs[i].shares, 1) / shares;
		tree[i].usage.high = fmax(room, assocs[i].usage);
		tree[i].printed_usage = assocs[i].usage;
	}
}

/* Whether a row that should have a usage has none. */
static bool lacks_usage(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].kind != KIND_REST &&
		    (fit->model->assocs[i].recorded || !fit->partial) &&
		    isnan(fit->model->assocs[i].usage))
			return true;
	return false;
}

int fit_usage(struct fit *fit)
{
	struct fit_state *state = fit->state;
	struct assoc *root = state->model->assocs;

	fit->lacks_usage = lacks_usage(fit);
	if (isnan(root->usage) && !state->found.has_columns) {
		for (size_t i = 0; i < fit->model->assoc_count; i++)
			state->tree[i].usage = bounds_unknown();
		state->blind = true;
		return 0;
	}
	bound_usage(fit);
	fit_check_columns(fit);
	if (isinf(state->tree[0].usage.high)) {
		root->usage = fmax(root->usage, state->tree[0].usage.low);
		state->tree[0].usage = bounds_point(root->usage);
		state->blind |= fit->partial;
		state->tree[0].guessed_usage = fit->partial;
	} else if (isnan(state->tree[0].printed_usage)) {
		root->usage = bounds_middle(state->tree[0].usage);
	}
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		bound_the_unknown(fit, (int)i);
	return 0;
}
