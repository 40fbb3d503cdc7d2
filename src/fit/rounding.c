/* How far rounding of the inputs can move each result.
 *
 * The tree is ranked again with one group of rows at a time at either end of
 * its bounds, and the moves are added up. A row shares no group with its near
 * ancestors or neighbours, whose moves would cancel its own. */
#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "fit/fit_private.h"
#include "util/array.h"

#define DEPTHS 4
/* Large levels even out by themselves, and take longer to rank. */
#define POSITIONS(rows) ((rows) < 2000 ? 16U : 4U)
#define GROUPS(rows) (DEPTHS * POSITIONS(rows) + 1) /* one is the root's */
/* For the moves that do cancel, and for curvature. */
#define SAFETY 1.5
/* Where none can cancel: how much a result may bend, for each part by which an
 * input or the result itself moves. */
#define BEND 4
#define NOISE 1e-9

struct probe {
	double point; /* the value that is being moved */
	unsigned group;
	double factor, effective; /* at the point */
	struct bounds factor_move,
		effective_move; /* within the present group */
};

struct rounding {
	struct fit *fit;
	struct rank_options options;
	struct probe *probes;
	size_t count;
	double safety;
	/* NormUsage bounds each usage as a part of the root's, which then
	 * stays. */
	bool in_parts;
};

static void assign_groups(struct rounding *rounding)
{
	const struct fit_state *state = rounding->fit->state;

	if (rounding->count <= GROUPS(rounding->count)) {
		for (size_t i = 0; i < rounding->count; i++)
			rounding->probes[i].group = (unsigned)i;
		return;
	}
	rounding->probes[0].group = GROUPS(rounding->count) - 1;
	for (size_t i = 0; i < rounding->count; i++) {
		size_t count;
		const int *members =
			ranking_children(state->ranking, (int)i, &count);

		for (size_t k = 0; k < count; k++)
			rounding->probes[members[k]].group =
				state->tree[i].depth % DEPTHS *
					POSITIONS(rounding->count) +
				k % POSITIONS(rounding->count);
	}
}

static void run_and_note(struct rounding *rounding)
{
	struct ranking *ranking = rounding->fit->state->ranking;

	ranking_run(ranking, &rounding->options);

	const struct standing *standings = ranking_standings(ranking);
	for (size_t i = 0; i < rounding->count; i++) {
		struct probe *probe = &rounding->probes[i];

		probe->factor_move = bounds_join(
			probe->factor_move,
			bounds_point(standings[i].factor - probe->factor));
		probe->effective_move =
			bounds_join(probe->effective_move,
				    bounds_point(standings[i].effective_usage -
						 probe->effective));
	}
}

/* Only a move that comes on top of others can bend. */
static double safety_for(const struct rounding *rounding, struct bounds bounds,
			 struct bounds move)
{
	double moved = bounds.high - bounds.low;

	if (rounding->safety == SAFETY)
		return SAFETY;
	if (moved < 3 * NOISE)
		return 1;
	moved += move.high - move.low;
	return fmin(rounding->safety +
			    BEND * moved / fabs(bounds_middle(bounds)),
		    SAFETY);
}

static void add_move(const struct rounding *rounding, struct bounds *bounds,
		     struct bounds *move)
{
	double safety = safety_for(rounding, *bounds, *move);

	bounds->low += safety * move->low;
	bounds->high += safety * move->high;
	*move = bounds_point(0);
}

static void close_group(struct rounding *rounding)
{
	struct assoc_fit *tree = rounding->fit->state->tree;

	for (size_t i = 0; i < rounding->count; i++) {
		add_move(rounding, &tree[i].factor_bounds,
			 &rounding->probes[i].factor_move);
		add_move(rounding, &tree[i].effective_bounds,
			 &rounding->probes[i].effective_move);
	}
}

static struct bounds as_part(const struct rounding *rounding, size_t i)
{
	const struct assoc_fit *tree = rounding->fit->state->tree;
	struct bounds part = bounds_over(tree[i].usage, tree[0].usage);

	bounds_narrow(&part, share_bounds(&rounding->fit->model->assocs[i],
					  SHARE_NORM_USAGE));
	return bounds_times(part, bounds_point(rounding->probes[0].point));
}

/* The ends of a usage or of shares; unknown if it stays put. Under bands the
 * ranks have settled who ties and who has no usage at all. */
static struct bounds ends(const struct rounding *rounding, size_t i, bool usage)
{
	const struct assoc_fit *fitted = &rounding->fit->state->tree[i];
	struct bounds bounds = usage ? fitted->usage : fitted->shares;
	double point = rounding->probes[i].point;

	if (usage && rounding->in_parts)
		bounds = i ? as_part(rounding, i) : bounds_unknown();
	if (!isfinite(bounds.high) || bounds.high - bounds.low <= point * 1e-11)
		return bounds_unknown();
	if (algorithm_traits(rounding->options.algorithm)->splits_band &&
	    !isnan(fitted->best) &&
	    !rounding->fit->model->assocs[i].uses_parent) {
		if (point == 0)
			return bounds_unknown();
		bounds.low = fmax(bounds.low, point * 1e-3);
	}
	return bounds;
}

static double *value_of(const struct rounding *rounding, size_t i, bool usage)
{
	struct assoc *assoc = &rounding->fit->state->model->assocs[i];

	return usage ? &assoc->usage : &assoc->shares;
}

static bool moves_with_ties(const struct rounding *rounding, size_t i,
			    bool usage)
{
	return usage && rounding->fit->state->tree[i].tie >= 0 &&
	       !rounding->fit->model->assocs[i].uses_parent;
}

/* Put a group at one end; returns whether that moved anything. */
static bool move_group(struct rounding *rounding, unsigned group, bool usage,
		       bool high)
{
	bool moved = false;

	for (size_t i = 0; i < rounding->count; i++) {
		struct bounds bounds = rounding->probes[i].group == group
					       ? ends(rounding, i, usage)
					       : bounds_unknown();

		*value_of(rounding, i, usage) = rounding->probes[i].point;
		if (!bounds_known(bounds) ||
		    moves_with_ties(rounding, i, usage))
			continue;
		*value_of(rounding, i, usage) =
			high ? bounds.high : fmax(bounds.low, 0);
		moved = true;
	}
	return moved;
}

/* Tied rows move as one, by the same part of their usage, and so stay tied. */
static void move_ties(struct rounding *rounding)
{
	struct assoc *assocs = rounding->fit->state->model->assocs;
	double part = 0;

	for (size_t i = 0; i < rounding->count; i++) {
		struct bounds bounds = ends(rounding, i, true);

		if (moves_with_ties(rounding, i, true) && bounds_known(bounds))
			part = fmax(part,
				    (bounds.high - bounds.low) / bounds.high);
	}
	for (int sign = -1; part > 0 && sign <= 1; sign += 2) {
		for (size_t i = 0; i < rounding->count; i++)
			if (moves_with_ties(rounding, i, true))
				assocs[i].usage =
					assocs[i].shares *
					exact_ratio(
						rounding->probes[i].point /
						assocs[i].shares *
						(1 + sign * fmin(part, 0.01)));
		run_and_note(rounding);
	}
	close_group(rounding);
}

static void move_all(struct rounding *rounding, bool usage)
{
	for (size_t i = 0; i < rounding->count; i++)
		rounding->probes[i].point = *value_of(rounding, i, usage);
	if (usage)
		move_ties(rounding);
	for (unsigned group = 0; group < GROUPS(rounding->count); group++) {
		if (!move_group(rounding, group, usage, false))
			continue;
		run_and_note(rounding);
		move_group(rounding, group, usage, true);
		run_and_note(rounding);
		close_group(rounding);
	}
	move_group(rounding, GROUPS(rounding->count), usage, false);
}

static void move_separation(struct rounding *rounding, struct bounds weights)
{
	if (!(weights.low < weights.high))
		return;
	rounding->options.weight = weights.low;
	run_and_note(rounding);
	rounding->options.weight = weights.high;
	run_and_note(rounding);
	close_group(rounding);
}

/* Those taken to have no usage may have a little, and a band for it. */
static double base_margin(const struct rounding *rounding)
{
	const struct fit *fit = rounding->fit;

	for (size_t i = 0;
	     algorithm_traits(rounding->options.algorithm)->splits_band &&
	     i < rounding->count;
	     i++)
		if (fit->model->assocs[i].usage == 0 &&
		    fit->state->tree[i].usage.high > 0)
			return 2e-6;
	return NOISE;
}

/* In a small tree each row has a group of its own. Bands have steps in them. */
static double least_safety(const struct rounding *rounding)
{
	const struct fit *fit = rounding->fit;
	double widest = 0;

	if (rounding->count > GROUPS(rounding->count) || fit->partial ||
	    algorithm_traits(rounding->options.algorithm)->splits_band)
		return SAFETY;
	for (size_t i = 0; i < rounding->count; i++) {
		struct bounds usage = fit->state->tree[i].usage;

		if (fit->state->tree[i].printed_usage != 0 || !i)
			widest = fmax(widest, 1 - usage.low / usage.high);
	}
	return fmin(1 + BEND * widest, SAFETY);
}

static bool goes_by_parts(const struct fit *fit, enum algorithm algorithm)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (!bounds_known(share_bounds(&fit->model->assocs[i],
					       SHARE_NORM_USAGE)))
			return false;
	return !algorithm_traits(algorithm)->orders_siblings &&
	       fit->state->tree[0].usage.low > 0;
}

int fit_rounding(struct fit *fit, const struct rank_options *options,
		 struct bounds separation)
{
	struct rounding rounding = { fit, *options, NULL,
				     fit->model->assoc_count };
	struct assoc_fit *tree = fit->state->tree;

	double margin = base_margin(&rounding);

	ARRAY_CREATE(rounding.probes, rounding.count);
	if (!rounding.probes)
		return -1;
	ranking_run(fit->state->ranking, options);

	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	for (size_t i = 0; i < rounding.count; i++) {
		rounding.probes[i].factor = standings[i].factor;
		rounding.probes[i].effective = standings[i].effective_usage;
		tree[i].factor_bounds =
			bounds_widen(bounds_point(standings[i].factor), margin);
		tree[i].effective_bounds = bounds_widen(
			bounds_point(standings[i].effective_usage), NOISE);
	}
	rounding.safety = least_safety(&rounding);
	rounding.in_parts = goes_by_parts(fit, options->algorithm);
	assign_groups(&rounding);
	move_all(&rounding, true);
	move_all(&rounding, false);
	move_separation(&rounding, separation);
	ranking_run(fit->state->ranking, options);
	free(rounding.probes);
	return 0;
}
