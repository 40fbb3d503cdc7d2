#include "config.h"

#include "read/draft/tree_by_usage.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

/* What the children met so far say about an account. */
struct level {
	double usage, usage_slack;
	double norm_shares; /* at least */
	/* NormShares for each raw share, which siblings have in common. */
	double unit_low, unit_high;
	bool guessed; /* a child was placed because usage was unaccounted for */
};

struct nesting {
	struct tree_row *rows;
	size_t count;
	struct level *levels;
	bool may_guess;
	bool nested;
	const struct tree_row *assumed;
};

/* The account among whose children those of this one share. */
static int sharing_level(const struct nesting *n, int account)
{
	while (account > 0 && n->rows[account].uses_parent)
		account = n->rows[account].parent;
	return account;
}

static bool unit_of(const struct tree_row *row, double *low, double *high)
{
	const struct figure *norm = &row->recorded.norm_shares;

	*low = (norm->value - 1.01 * norm->below) / row->shares;
	*high = (norm->value + 1.01 * norm->above) / row->shares;
	return row->shares > 0 && !isnan(norm->value);
}

static void adopt(struct nesting *n, int parent, struct tree_row *row)
{
	const struct figure *usage = &row->recorded.raw_usage;
	struct level *level = &n->levels[parent];
	double low, high;

	row->parent = parent;
	if (!isnan(usage->value)) {
		level->usage += usage->value;
		level->usage_slack += usage->below + usage->above;
	}
	level = &n->levels[sharing_level(n, parent)];
	if (unit_of(row, &low, &high)) {
		level->norm_shares += low * row->shares;
		level->unit_low = fmax(level->unit_low, low);
		level->unit_high = fmin(level->unit_high, high);
	}
}

/* The usage that an account's children so far leave open; NAN if unknown. */
static double usage_left(const struct nesting *n, int account, double *slack)
{
	const struct figure *usage = &n->rows[account].recorded.raw_usage;

	*slack = n->levels[account].usage_slack + usage->below + usage->above;
	return usage->value - n->levels[account].usage;
}

static bool can_hold(const struct nesting *n, int account,
		     const struct tree_row *row)
{
	int sharing = sharing_level(n, account);
	const struct level *level = &n->levels[sharing];
	const struct figure *usage = &row->recorded.raw_usage;
	double slack, left = usage_left(n, account, &slack), low, high;

	if (usage->value - usage->below > left + slack)
		return false;
	if (row->uses_parent)
		return figures_agree(&row->recorded.norm_shares,
				     &n->rows[sharing].recorded.norm_shares);
	return !unit_of(row, &low, &high) ||
	       (low <= level->unit_high && high >= level->unit_low &&
		level->norm_shares + low * row->shares <= 1.0001);
}

/* EffectvUsage is NormUsage under the root, and under Fair Tree the part of
 * the parent's usage. */
static bool usage_confirms(const struct nesting *n, int account,
			   const struct tree_row *row)
{
	const struct recorded_assoc *recorded = &row->recorded;
	int sharing = sharing_level(n, account);
	double whole = n->rows[sharing].recorded.raw_usage.value;
	double part = recorded->raw_usage.value / whole;
	double slack = 2 * recorded->effective_usage.above + 2 / whole;

	if (!sharing && !(whole > 0)) {
		part = recorded->norm_usage.value;
		slack = 2 * recorded->effective_usage.above;
	}
	return part > slack &&
	       fabs(recorded->effective_usage.value - part) <= slack;
}

static bool unit_confirms(const struct nesting *n, int account,
			  const struct tree_row *row)
{
	double low, high;

	return unit_of(row, &low, &high) && low > 0 &&
	       isfinite(n->levels[sharing_level(n, account)].unit_high);
}

/* Keep the candidates that pass, if any do. */
static size_t narrow(const struct nesting *n, int *candidates, size_t count,
		     bool (*test)(const struct nesting *, int,
				  const struct tree_row *),
		     const struct tree_row *row)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (test(n, candidates[i], row))
			candidates[kept++] = candidates[i];
	return kept ? kept : count;
}

/* candidates run from the deepest up to the root. */
static int choose(struct nesting *n, int *candidates, size_t count,
		  const struct tree_row *row)
{
	double slack;

	count = narrow(n, candidates, count, can_hold, row);
	count = narrow(n, candidates, count, usage_confirms, row);
	count = narrow(n, candidates, count, unit_confirms, row);
	if (count == 1)
		return candidates[0];
	if (n->may_guess && row->recorded.raw_usage.value > 0 &&
	    usage_left(n, candidates[0], &slack) > slack &&
	    can_hold(n, candidates[0], row)) {
		n->levels[candidates[0]].guessed = true;
		return candidates[0];
	}
	if (!n->assumed)
		n->assumed = row;
	return candidates[count - 1];
}

static int place_all(struct nesting *n, struct diag *err)
{
	int last = 0;

	n->nested = false;
	n->assumed = NULL;
	for (size_t i = 0; i < n->count; i++)
		n->levels[i] = (struct level){ .unit_high = INFINITY };
	for (size_t i = 1; i < n->count; i++) {
		struct tree_row *row = &n->rows[i];
		int candidates[LIMIT_DEPTH + 1], parent = row->parent;
		size_t count = 0;

		for (int at = last; !row->user && at >= 0;
		     at = n->rows[at].parent) {
			if (tree_listing_check_depth(row, count, err) < 0)
				return -1;
			candidates[count++] = at;
		}
		if (!row->user) {
			parent = row->shown ? choose(n, candidates, count, row)
					    : 0;
			last = row->shown ? (int)i : 0;
			n->nested |= parent > 0;
		}
		adopt(n, parent, row);
	}
	return 0;
}

/* A guess stands if the account's usage then adds up. */
static bool guesses_hold(const struct nesting *n)
{
	double slack;

	for (size_t i = 0; i < n->count; i++)
		if (n->levels[i].guessed &&
		    usage_left(n, (int)i, &slack) > slack)
			return false;
	return true;
}

int tree_listing_nest_by_usage(struct tree_listing *listing,
			       const struct tree_row **assumed,
			       struct diag *err)
{
	struct nesting n = {
		.rows = listing->rows,
		.count = listing->count,
		.levels = array_create(listing->count, sizeof(struct level)),
		.may_guess = true,
	};
	int status = n.levels ? place_all(&n, err) : diag_no_memory(err);

	if (status == 0 && !guesses_hold(&n)) {
		n.may_guess = false;
		status = place_all(&n, err);
	}
	free(n.levels);
	*assumed = n.assumed;
	if (status == 0 && n.assumed && n.nested)
		return origin_fail(
			n.assumed->recorded.origin, err,
			"the tree has lost its indentation, and there "
			"is no telling which account holds %s; use the "
			"output of '%s', as it is",
			n.assumed->account, CLEAN_SSHARE);
	return status;
}
