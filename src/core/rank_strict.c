#include "config.h"

#include "core/rank_private.h"

#include <math.h>

/* Tickets fade to none below this part of an association's share, so that the
 * nearly idle take no room. */
#define FADE_BELOW 0.01

enum class {
	CLASS_FIRST,
	CLASS_BY_RATIO,
	CLASS_LAST
};

static enum class class_of(const struct rank_node *node) {
	if (node->uses_parent) return CLASS_FIRST;
		if (node->shares == 0) return CLASS_LAST;
		return node->usage == 0 ? CLASS_FIRST : CLASS_BY_RATIO;
}

static int sign_of_difference(double a, double b)
{
	return (a > b) - (a < b);
}

int ranking_compare(const struct ranking *ranking, int a, int b)
{
	const struct rank_node *x = &ranking->nodes[a], *y = &ranking->nodes[b];

	if (class_of(x) != CLASS_BY_RATIO || class_of(y) != CLASS_BY_RATIO)
		return (int)class_of(x) - (int)class_of(y);

	/* Cross-multiply; fma() recovers what each product lost to rounding. */
	double left = x->usage * y->shares, right = y->usage * x->shares;
	if (left != right)
		return sign_of_difference(left, right);
	return sign_of_difference(fma(x->usage, y->shares, -left),
				  fma(y->usage, x->shares, -right));
}

static const struct rank_order by_usage_per_share = { ranking_compare };

/* Sets the children's sort keys too. Returns their tickets in all. */
static double issue_tickets(struct ranking *ranking, const int *children,
			    int count)
{
	double shares = 0, usage = 0, total = 0;

	for (int i = 0; i < count; i++) {
		const struct rank_node *node = &ranking->nodes[children[i]];

		shares += node->usage > 0 ? node->shares : 0;
		usage += node->usage;
	}
	for (int i = 0; i < count; i++) {
		struct rank_node *node = &ranking->nodes[children[i]];
		double tickets = 0;

		node->key = class_of(node) == CLASS_LAST ? INFINITY : 0;
		if (class_of(node) == CLASS_BY_RATIO) {
			double s = node->shares / shares,
			       u = node->usage / usage;
			double earned = s * s / (s + u), cap = u / FADE_BELOW;

			node->key = node->usage / node->shares;
			tickets = earned < cap ? earned : cap;
		}
		ranking->standings[children[i]].tickets = tickets;
		total += tickets;
	}
	return total;
}

static void set_band(struct standing *standing, double low, double high)
{
	standing->band_low = low;
	standing->band_high = high;
	standing->factor = (low + high) / 2;
}

static void split_band(struct ranking *ranking, int account)
{
	const struct rank_node *nodes = ranking->nodes;
	const struct standing *band = &ranking->standings[account];
	const int *children = ranking->children + nodes[account].first;
	int count = nodes[account].count;
	double total = issue_tickets(ranking, children, count);
	double width = band->band_high - band->band_low;
	double high = band->band_high, spent = 0;

	rank_sort_children(ranking, account, &by_usage_per_share);

	int groups = nodes[children[count - 1]].group + 1;
	for (int first = 0, end = 0, group = 0; group < groups; group++) {
		for (; end < count && nodes[children[end]].group == group;
		     end++)
			spent += ranking->standings[children[end]].tickets;

		double used =
			total > 0 ? spent / total : (group + 1.0) / groups;
		double low = band->band_high - width * used;
		if (end == count || low < band->band_low)
			low = band->band_low;
		for (; first < end; first++)
			set_band(&ranking->standings[children[first]], low,
				 high);
		high = low;
	}
}

/* The most users that stand one above the other. */
static double longest_chain(struct ranking *ranking)
{
	struct rank_node *nodes = ranking->nodes;

	for (int i = ranking->count - 1; i >= 0; i--) {
		const int *children = ranking->children + nodes[i].first;
		double chain = nodes[i].leaf, in_group = 0;

		for (int k = 0; k < nodes[i].count; k++) {
			const struct rank_node *child = &nodes[children[k]];

			if (k && child->group != nodes[children[k - 1]].group) {
				chain += in_group;
				in_group = 0;
			}
			if (child->extreme > in_group)
				in_group = child->extreme;
		}
		nodes[i].extreme = chain + in_group;
	}
	return nodes[0].extreme;
}

/* Lower each user to a gap below all who are ordered before it. Walking
 * backwards over negated factors, the same raises them. A node's limit is the
 * most that its current group of children may have; its extreme is the least
 * that any user in it has so far. */
static void push_apart(struct ranking *ranking, bool backwards, double limit,
		       double gap)
{
	struct rank_walk walk = { .backwards = backwards };
	double sign = backwards ? -1 : 1;

	ranking->nodes[0].limit = sign * limit;
	ranking->nodes[0].extreme = INFINITY;
	while (rank_walk_next(ranking, &walk)) {
		struct rank_node *node = &ranking->nodes[walk.at];
		struct rank_node *parent = &ranking->nodes[node->parent];
		double *factor = &ranking->standings[walk.at].factor;

		if (walk.leaving) {
			if (node->extreme < parent->extreme)
				parent->extreme = node->extreme;
			continue;
		}
		if (parent->extreme - gap < parent->limit &&
		    !rank_walk_tied(ranking, &walk))
			parent->limit = parent->extreme - gap;
		node->limit = parent->limit;
		node->extreme = INFINITY;
		if (!node->leaf)
			continue;
		node->extreme = sign * *factor < node->limit ? sign * *factor
							     : node->limit;
		/* At the least weight that will do, the margins add up to a
		 * hair over 1. */
		*factor = sign * node->extreme > 1 ? 1 : sign * node->extreme;
	}
}

void rank_strict(struct ranking *ranking, const struct rank_options *options)
{
	set_band(&ranking->standings[0], 0, 1);
	for (int i = 0; i < ranking->count; i++)
		if (ranking->nodes[i].count)
			split_band(ranking, i);

	ranking->weight_needed = longest_chain(ranking);
	if (!(options->weight > 0 && options->weight >= ranking->weight_needed))
		return;

	/* A point, and a margin for rounding: 3 and 2 points must not come back
	 * from the factor as 2.9999999 and 2. */
	double gap = 1 / options->weight + 0x1p-48;
	push_apart(ranking, false, 1, gap);
	push_apart(ranking, true, gap, gap);
}
