/* What the input cannot give is unknown. While the fit searches it needs a
 * figure for every share and usage, and makes up those that nothing bounds. No
 * command may see them, nor any factor that rests on them. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"

/* Whether the rows under an unseen root cannot be ranked as its members. One
 * account in the level dialect can: the root then stands for its parent. */
static bool root_is_made_up(const struct fit *fit)
{
	const struct assoc_fit *tree = fit->state->tree;
	size_t tops = 0;
	bool loose = false;

	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		if (tree[i].owner || fit->model->assocs[i].kind == KIND_REST)
			continue;
		tops++;
		loose |= tree[i].loose;
	}
	if (!algorithm_traits(fit->policy->algorithm)->orders_siblings)
		return loose || tree[0].guessed_usage;
	return loose && tops > 1;
}

bool fit_knows_level(const struct fit *fit, int assoc)
{
	const struct assoc_fit *fitted = &fit->state->tree[assoc];
	const struct assoc *row = &fit->model->assocs[assoc];

	if (row->uses_parent)
		return true;
	if (fit->state->tree[fitted->owner].open_level ||
	    (fit->partial && fit->lacks_shares) ||
	    (fit->state->doubts & BIT(DOUBT_UNSEEN_PARENT)))
		return false;
	if (!fit->partial || fit->model->assocs[fitted->owner].recorded)
		return true;
	/* With NormUsage the root is the cluster's, and not this row's parent.
	 */
	if (fitted->loose && !fitted->owner &&
	    bounds_known(share_bounds(row, SHARE_NORM_USAGE)))
		return false;
	return bounds_known(share_bounds(row, SHARE_EFFECTIVE));
}

void fit_forget_guesses(struct fit *fit)
{
	struct assoc *assocs = fit->state->model->assocs;
	struct assoc_fit *tree = fit->state->tree;
	bool any = root_is_made_up(fit);

	if (any) {
		assocs[0].usage = fit->snapshot->model->assocs[0].usage;
		tree[0].guessed_usage = true;
	}
	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		if (assocs[i].kind == KIND_REST &&
		    tree[tree[i].owner].guessed_usage &&
		    isnan(assocs[tree[i].owner].usage))
			tree[i].guessed_shares = tree[i].guessed_usage = true;
		if (tree[i].guessed_shares)
			assocs[i].shares = NAN;
		if (tree[i].guessed_usage)
			assocs[i].usage = NAN;
		any |= tree[i].guessed_shares || tree[i].guessed_usage;
	}
	for (int i = 0; any && (size_t)i < fit->model->assoc_count; i++) {
		fit_take_as_recorded(fit, i);
		if (fit->state->found.own_tickets) {
			tree[i].factor = NAN;
			tree[i].factor_bounds = bounds_unknown();
			tree[i].basis = BASIS_UNKNOWN;
		}
	}
}
