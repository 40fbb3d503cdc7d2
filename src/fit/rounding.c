/* How far rounding of the inputs can move each result.
 *
 * The tree is ranked again with one group of rows at a time at either end of
 * its spans, and the moves are added up. A row shares no group with its near
 * ancestors or neighbours, whose moves would cancel its own. */
#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "fit/fit_detail.h"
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

struct envelope {
	struct fit *fit;
	struct rank_options options;
	struct probe *probes;
	size_t count;
	double safety;
	/* NormUsage bounds each usage as a part of the root's, which then
	 * stays. */
	bool in_parts;
};

static void assign_groups(struct envelope *envelope)
{
	const struct fit_detail *detail = envelope->fit->detail;

	if (envelope->count <= GROUPS(envelope->count)) {
		for (size_t i = 0; i < envelope->count; i++)
			envelope->probes[i].group = (unsigned)i;
		return;
	}
	envelope->probes[0].group = GROUPS(envelope->count) - 1;
	for (size_t i = 0; i < envelope->count; i++) {
		size_t count;
		const int *members =
			ranking_children(detail->ranking, (int)i, &count);

		for (size_t k = 0; k < count; k++)
			envelope->probes[members[k]].group =
				detail->nodes[i].depth % DEPTHS *
					POSITIONS(envelope->count) +
				k % POSITIONS(envelope->count);
	}
}

static void run_and_note(struct envelope *envelope)
{
	struct ranking *ranking = envelope->fit->detail->ranking;

	ranking_run(ranking, &envelope->options);

	const struct standing *standings = ranking_standings(ranking);
	for (size_t i = 0; i < envelope->count; i++) {
		struct probe *probe = &envelope->probes[i];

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
static double safety_for(const struct envelope *envelope, struct bounds span,
			 struct bounds move)
{
	double moved = span.high - span.low;

	if (envelope->safety == SAFETY)
		return SAFETY;
	if (moved < 3 * NOISE)
		return 1;
	moved += move.high - move.low;
	return fmin(envelope->safety + BEND * moved / fabs(bounds_middle(span)),
		    SAFETY);
}

static void add_move(const struct envelope *envelope, struct bounds *span,
		     struct bounds *move)
{
	double safety = safety_for(envelope, *span, *move);

	span->low += safety * move->low;
	span->high += safety * move->high;
	*move = bounds_point(0);
}

static void close_group(struct envelope *envelope)
{
	struct assoc_fit *nodes = envelope->fit->detail->nodes;

	for (size_t i = 0; i < envelope->count; i++) {
		add_move(envelope, &nodes[i].factor_span,
			 &envelope->probes[i].factor_move);
		add_move(envelope, &nodes[i].effective_span,
			 &envelope->probes[i].effective_move);
	}
}

static struct bounds as_part(const struct envelope *envelope, size_t i)
{
	const struct assoc_fit *nodes = envelope->fit->detail->nodes;
	struct bounds part = bounds_over(nodes[i].usage, nodes[0].usage);

	bounds_narrow(&part, share_bounds(&envelope->fit->model->assocs[i],
					  SHARE_NORM_USAGE));
	return bounds_times(part, bounds_point(envelope->probes[0].point));
}

/* The ends of a usage or of shares; unknown if it stays put. Under strict the
 * ranks have settled who ties and who has no usage at all. */
static struct bounds ends(const struct envelope *envelope, size_t i, bool usage)
{
	const struct assoc_fit *node = &envelope->fit->detail->nodes[i];
	struct bounds span = usage ? node->usage : node->shares;
	double point = envelope->probes[i].point;

	if (usage && envelope->in_parts)
		span = i ? as_part(envelope, i) : bounds_unknown();
	if (!isfinite(span.high) || span.high - span.low <= point * 1e-11)
		return bounds_unknown();
	if (envelope->options.algorithm == ALGORITHM_STRICT &&
	    !isnan(node->best) &&
	    !envelope->fit->model->assocs[i].uses_parent) {
		if (point == 0)
			return bounds_unknown();
		span.low = fmax(span.low, point * 1e-3);
	}
	return span;
}

static double *value_of(const struct envelope *envelope, size_t i, bool usage)
{
	struct assoc *assoc = &envelope->fit->detail->model->assocs[i];

	return usage ? &assoc->usage : &assoc->shares;
}

static bool moves_with_ties(const struct envelope *envelope, size_t i,
			    bool usage)
{
	return usage && envelope->fit->detail->nodes[i].tie >= 0 &&
	       !envelope->fit->model->assocs[i].uses_parent;
}

/* Put a group at one end; returns whether that moved anything. */
static bool move_group(struct envelope *envelope, unsigned group, bool usage,
		       bool high)
{
	bool moved = false;

	for (size_t i = 0; i < envelope->count; i++) {
		struct bounds span = envelope->probes[i].group == group
					     ? ends(envelope, i, usage)
					     : bounds_unknown();

		*value_of(envelope, i, usage) = envelope->probes[i].point;
		if (!bounds_known(span) || moves_with_ties(envelope, i, usage))
			continue;
		*value_of(envelope, i, usage) =
			high ? span.high : fmax(span.low, 0);
		moved = true;
	}
	return moved;
}

/* Tied rows move as one, by the same part of their usage, and so stay tied. */
static void move_ties(struct envelope *envelope)
{
	struct assoc *assocs = envelope->fit->detail->model->assocs;
	double part = 0;

	for (size_t i = 0; i < envelope->count; i++) {
		struct bounds span = ends(envelope, i, true);

		if (moves_with_ties(envelope, i, true) && bounds_known(span))
			part = fmax(part, (span.high - span.low) / span.high);
	}
	for (int sign = -1; part > 0 && sign <= 1; sign += 2) {
		for (size_t i = 0; i < envelope->count; i++)
			if (moves_with_ties(envelope, i, true))
				assocs[i].usage =
					assocs[i].shares *
					exact_ratio(
						envelope->probes[i].point /
						assocs[i].shares *
						(1 + sign * fmin(part, 0.01)));
		run_and_note(envelope);
	}
	close_group(envelope);
}

static void move_all(struct envelope *envelope, bool usage)
{
	for (size_t i = 0; i < envelope->count; i++)
		envelope->probes[i].point = *value_of(envelope, i, usage);
	if (usage)
		move_ties(envelope);
	for (unsigned group = 0; group < GROUPS(envelope->count); group++) {
		if (!move_group(envelope, group, usage, false))
			continue;
		run_and_note(envelope);
		move_group(envelope, group, usage, true);
		run_and_note(envelope);
		close_group(envelope);
	}
	move_group(envelope, GROUPS(envelope->count), usage, false);
}

static void move_separation(struct envelope *envelope, struct bounds weights)
{
	if (!(weights.low < weights.high))
		return;
	envelope->options.weight = weights.low;
	run_and_note(envelope);
	envelope->options.weight = weights.high;
	run_and_note(envelope);
	close_group(envelope);
}

/* Those that strict is told have no usage may have a little, and tickets for
 * it. */
static double base_margin(const struct envelope *envelope)
{
	const struct fit *fit = envelope->fit;

	for (size_t i = 0; envelope->options.algorithm == ALGORITHM_STRICT &&
			   i < envelope->count;
	     i++)
		if (fit->model->assocs[i].usage == 0 &&
		    fit->detail->nodes[i].usage.high > 0)
			return 2e-6;
	return NOISE;
}

/* In a small tree each row has a group of its own. strict has steps in it. */
static double least_safety(const struct envelope *envelope)
{
	const struct fit *fit = envelope->fit;
	double widest = 0;

	if (envelope->count > GROUPS(envelope->count) || fit->partial ||
	    envelope->options.algorithm == ALGORITHM_STRICT)
		return SAFETY;
	for (size_t i = 0; i < envelope->count; i++) {
		struct bounds usage = fit->detail->nodes[i].usage;

		if (fit->detail->nodes[i].printed_usage != 0 || !i)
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
	return !algorithm_is_ordered(algorithm) &&
	       fit->detail->nodes[0].usage.low > 0;
}

int fit_rounding(struct fit *fit, const struct rank_options *options,
		 struct bounds separation)
{
	struct envelope envelope = { fit, *options, NULL,
				     fit->model->assoc_count };
	struct assoc_fit *nodes = fit->detail->nodes;

	double margin = base_margin(&envelope);

	envelope.probes =
		array_create(envelope.count, sizeof(*envelope.probes));
	if (!envelope.probes)
		return -1;
	ranking_run(fit->detail->ranking, options);

	const struct standing *standings =
		ranking_standings(fit->detail->ranking);
	for (size_t i = 0; i < envelope.count; i++) {
		envelope.probes[i].factor = standings[i].factor;
		envelope.probes[i].effective = standings[i].effective_usage;
		nodes[i].factor_span =
			bounds_widen(bounds_point(standings[i].factor), margin);
		nodes[i].effective_span = bounds_widen(
			bounds_point(standings[i].effective_usage), NOISE);
	}
	envelope.safety = least_safety(&envelope);
	envelope.in_parts = goes_by_parts(fit, options->algorithm);
	assign_groups(&envelope);
	move_all(&envelope, true);
	move_all(&envelope, false);
	move_separation(&envelope, separation);
	ranking_run(fit->detail->ranking, options);
	free(envelope.probes);
	return 0;
}
