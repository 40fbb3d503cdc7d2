/* Which of its two dialects sshare used, and which rows hang loose. */
#include "config.h"

#include "fit/sshare_dialect.h"

#include <math.h>

#include "core/setting.h"
#include "fit/fit_private.h"

static bool printed(const struct assoc *assoc, enum share_figure which)
{
	return !isnan(share_figure(assoc, which).value);
}

/* Positive for the level dialect, negative for the other. */
static int row_vote(const struct model *model, const struct assoc *assoc)
{
	const struct assoc *parent = &model->assocs[assoc->parent];
	struct bounds shares = share_bounds(assoc, SHARE_NORM_SHARES);
	struct bounds above = share_bounds(parent, SHARE_NORM_SHARES);
	double fairshare = share_figure(assoc, SHARE_FAIRSHARE).value;

	if (share_figure(assoc, SHARE_LEVEL_FS).value > 0)
		return 2;
	if (assoc->parent > 0 && shares.low > above.high)
		return 2;
	return assoc->kind == KIND_ACCOUNT && fairshare > 0 ? -2 : 0;
}

/* Without account rows only the users' own figures can tell: Fair Tree's
 * factor is no function of them, the others' is. */
static bool factors_follow_from_rows(const struct model *model)
{
	size_t follow = 0, others = 0;

	for (size_t i = 1; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];
		struct bounds factor = decayed_bounds(
			share_bounds(assoc, SHARE_EFFECTIVE),
			share_bounds(assoc, SHARE_NORM_SHARES), 1);
		struct bounds recorded = share_bounds(assoc, SHARE_FAIRSHARE);

		if (!bounds_known(factor) || !bounds_known(recorded))
			continue;
		if (bounds_meets(factor, recorded))
			follow += recorded.high < 1;
		else
			others += 1 + (recorded.high >= 1);
	}
	return follow > others;
}

/* Among siblings NormShares is a part of a whole number of shares. */
static bool shares_are_of_levels(const struct model *model)
{
	for (size_t i = 1; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];
		struct bounds total =
			bounds_over(bounds_computed(assoc->shares),
				    share_bounds(assoc, SHARE_NORM_SHARES));

		if (total.low > 0 && isfinite(total.high) &&
		    !bounds_known(bounds_whole(total)))
			return false;
	}
	return true;
}

enum sshare_dialect sshare_dialect_find(const struct model *model,
					const struct policy *policy)
{
	double root = share_figure(model->assocs, SHARE_NORM_SHARES).value;
	long votes = isnan(root) ? 0 : root == 0 ? 3 : -3;

	for (size_t i = 1; i < model->assoc_count; i++)
		votes += row_vote(model, &model->assocs[i]);
	if (votes)
		return votes > 0 ? DIALECT_LEVEL : DIALECT_CLUSTER;
	if (algorithm_from_flags(policy->flags) != ALGORITHM_FAIR_TREE)
		return DIALECT_CLUSTER;
	if (policy_stated(policy, "PriorityFlags"))
		return DIALECT_LEVEL;
	return factors_follow_from_rows(model) || !shares_are_of_levels(model)
		       ? DIALECT_CLUSTER
		       : DIALECT_LEVEL;
}

struct bounds decayed_bounds(struct bounds effective, struct bounds shares,
			     double dampening)
{
	if (!bounds_known(effective) || !bounds_known(shares))
		return bounds_unknown();
	return (struct bounds){
		rank_classic_factor(effective.high, fmax(shares.low, 0),
				    dampening),
		rank_classic_factor(fmax(effective.low, 0), shares.high,
				    dampening),
	};
}

/* Whether the rows under an unseen root could have one parent. */
static bool tops_agree(const struct fit *fit)
{
	const struct model *model = fit->model;
	struct bounds total = bounds_unknown(), usage = bounds_unknown();

	for (size_t i = 1; i < model->assoc_count; i++) {
		const struct assoc *top = &model->assocs[i];

		if (fit->state->tree[i].owner != 0 || !top->recorded)
			continue;
		if (!top->uses_parent &&
		    !bounds_narrow(
			    &total,
			    bounds_over(bounds_computed(top->shares),
					share_bounds(top, SHARE_NORM_SHARES))))
			return false;
		if (!bounds_narrow(
			    &usage,
			    bounds_over(bounds_of(top->recorded->raw_usage),
					share_bounds(top, SHARE_EFFECTIVE))))
			return false;
	}
	/* Just under the root, NormShares is a part of a whole number. */
	return !bounds_known(total) || bounds_known(bounds_whole(total));
}

/* sshare -A starts at any depth. Just under the root the two usage columns are
 * the same. */
static bool is_loose_top(const struct assoc *top, bool agree)
{
	if (top->uses_parent ||
	    (printed(top, SHARE_NORM_USAGE) && !printed(top, SHARE_EFFECTIVE)))
		return true;
	if (printed(top, SHARE_NORM_USAGE) && printed(top, SHARE_EFFECTIVE))
		return share_figure(top, SHARE_NORM_USAGE).value !=
			       share_figure(top, SHARE_EFFECTIVE).value ||
		       (!agree &&
			share_figure(top, SHARE_NORM_USAGE).value == 0);
	return !agree;
}

void sshare_dialect_mark_loose(struct fit *fit)
{
	const struct assoc *assocs = fit->model->assocs;
	struct assoc_fit *tree = fit->state->tree;
	bool rootless = !assocs[0].recorded;
	bool agree = !rootless || tops_agree(fit);
	size_t tops = 0;

	for (size_t i = 1; i < fit->model->assoc_count; i++)
		tops += !tree[i].owner;

	/* Under depth_oblivious the two usage columns can be alike at any
	 * depth. */
	bool nested =
		!agree && tops == 1 && fit->state->dialect == DIALECT_CLUSTER;

	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		int owner = tree[i].owner;

		if (owner == 0)
			tree[i].loose =
				rootless && assocs[i].recorded &&
				(nested || is_loose_top(&assocs[i], agree));
		else
			tree[i].loose =
				tree[owner].loose || !assocs[owner].recorded;
		if (tree[assocs[i].parent].loose)
			tree[i].loose = true;
	}
}
