/* spread and strict. The root owns the band from 0 to 1, and each account hands
 * its band out from the top, least served member first, in widths that follow
 * their tickets. The two differ in the tickets, and in where in its band a
 * user's factor lies. */
#include "config.h"

#include "core/rank/rank_private.h"

#include <math.h>

/* Under strict, tickets fade to none below this part of an association's share,
 * so that the nearly idle take no room. */
#define FADE_BELOW 0.01

enum sibling_class {
	CLASS_FIRST,
	CLASS_BY_RATIO,
	CLASS_LAST
};

static enum sibling_class class_of(const struct rank_node *node)
{
	if (node->uses_parent)
		return CLASS_FIRST;
	if (node->shares == 0)
		return CLASS_LAST;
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

struct band_rule {
	/* Of a child with a part s of its used siblings' shares, and a part u
	 * above 0 of their usage. */
	double (*tickets)(double s, double u);
	double height; /* of the factor in the band, from 0 to 1 */
};

static double spread_tickets(double s, double u)
{
	(void)s;
	return u;
}

static double strict_tickets(double s, double u)
{
	double earned = s * s / (s + u), cap = u / FADE_BELOW;

	return earned < cap ? earned : cap;
}

/* Sets the children's sort keys too. Returns their tickets in all. They come by
 * index, so that rounding does not depend on the order that the last run left.
 */
static double issue_tickets(struct ranking *ranking, const int *children,
			    int count, struct band_rule rule)
{
	double shares = 0, usage = 0, total = 0;

	for (int i = 0; i < count; i++) {
		const struct rank_node *node = &ranking->nodes[children[i]];

		shares += node->usage > 0 ? node->shares : 0;
		usage += node->usage;
	}
	for (int i = 0; i < count; i++) {
		const struct rank_node *node = &ranking->nodes[children[i]];
		struct rank_spot *spot = &ranking->spots[children[i]];
		double tickets = 0;

		spot->key = class_of(node) == CLASS_LAST ? INFINITY : 0;
		if (class_of(node) == CLASS_BY_RATIO)
			spot->key = node->usage / node->shares;
		if (node->usage > 0)
			tickets = rule.tickets(
				shares > 0 ? node->shares / shares : 0,
				node->usage / usage);
		ranking->standings[children[i]].tickets = spot->tickets =
			tickets;
		total += tickets;
	}
	return total;
}

static void set_band(struct ranking *ranking, int index, double low,
		     double high, struct band_rule rule)
{
	ranking->standings[index].band_low = low;
	ranking->standings[index].band_high = high;
	ranking->spots[index].factor =
		low * (1 - rule.height) + high * rule.height;
}

static void split_band(struct ranking *ranking, int account,
		       struct band_rule rule)
{
	const struct rank_node *nodes = ranking->nodes;
	const struct rank_spot *spots = ranking->spots;
	const struct standing *band = &ranking->standings[account];
	const int *children = ranking->children + nodes[account].first;
	int count = nodes[account].count;
	double total = issue_tickets(
		ranking, ranking->members + nodes[account].first, count, rule);
	double width = band->band_high - band->band_low;
	double high = band->band_high, spent = 0;

	rank_sort_children(ranking, account, &by_usage_per_share);

	int groups = spots[children[count - 1]].group + 1;
	for (int first = 0, end = 0, group = 0; group < groups; group++) {
		for (; end < count && spots[children[end]].group == group;
		     end++)
			spent += spots[children[end]].tickets;

		double used =
			total > 0 ? spent / total : (group + 1.0) / groups;
		double low = band->band_high - width * used;
		if (end == count || low < band->band_low)
			low = band->band_low;
		for (; first < end; first++)
			set_band(ranking, children[first], low, high, rule);
		high = low;
	}
}

/* What split_band() comes to when nobody competes, as in many accounts. */
static void hand_down(struct ranking *ranking, int account,
		      struct band_rule rule)
{
	const struct standing *band = &ranking->standings[account];
	int child = ranking->children[ranking->nodes[account].first];
	const struct rank_node *node = &ranking->nodes[child];

	ranking->standings[child].tickets =
		node->usage > 0 ? rule.tickets(node->shares > 0, 1) : 0;
	set_band(ranking, child, band->band_low, band->band_high, rule);
}

/* The most users that stand one above the other. */
static double longest_chain(struct ranking *ranking)
{
	struct rank_node *nodes = ranking->nodes;
	const struct rank_spot *spots = ranking->spots;

	for (int i = ranking->count - 1; i >= 0; i--) {
		if (i && !spots[i].has_children)
			continue;

		const int *children = ranking->children + nodes[i].first;
		double chain = nodes[i].leaf, in_group = 0;

		for (int k = 0; k < nodes[i].count; k++) {
			const struct rank_spot *child = &spots[children[k]];
			double own = child->has_children
					     ? nodes[children[k]].extreme
					     : child->leaf;

			if (k && child->group != spots[children[k - 1]].group) {
				chain += in_group;
				in_group = 0;
			}
			if (own > in_group)
				in_group = own;
		}
		nodes[i].extreme = chain + in_group;
	}
	return nodes[0].extreme;
}

/* Separation lowers each user to a gap below all who are ordered before it.
 * Going backwards over negated factors, the same raises them. An account's
 * limit is the most that its current group of children may have; its extreme is
 * the least that any user in it has so far. */
struct push {
	int step; /* 1, or -1 to go backwards */
	double gap;
};

static double lesser(double a, double b)
{
	return a < b ? a : b;
}

/* Push an account's children from a position on, up to one that has children of
 * its own. Returns that one, or -1 after the last. */
static int push_children(struct ranking *ranking, struct rank_node *account,
			 int position, struct push push)
{
	double limit = account->limit, extreme = account->extreme;
	int end = account->first + (push.step > 0 ? account->count : -1);
	int inner = -1;

	for (; position != end && inner < 0; position += push.step) {
		int child = ranking->children[position];
		struct rank_spot *spot = &ranking->spots[child];

		if (spot->group != account->current_group)
			limit = lesser(extreme - push.gap, limit);
		account->current_group = spot->group;
		if (spot->has_children)
			inner = child;
		if (!spot->leaf)
			continue;

		double pushed = lesser(push.step * spot->factor, limit);

		/* At the least weight that will do, the margins add up to a
		 * hair over 1. */
		spot->factor = lesser(push.step * pushed, 1);
		extreme = lesser(pushed, extreme);
	}
	account->limit = limit;
	account->extreme = extreme;
	return inner;
}

/* Returns the position of the first child to push. */
static int enter(struct rank_node *account, double limit, struct push push)
{
	account->limit = limit;
	account->extreme = INFINITY;
	account->current_group = -1;
	return account->first + (push.step > 0 ? 0 : account->count - 1);
}

/* Depth first, without a stack. Returns the extreme of all users. */
static double push_apart(struct ranking *ranking, double limit,
			 struct push push)
{
	struct rank_node *nodes = ranking->nodes, *account = nodes;
	int position = enter(account, limit, push);

	for (;;) {
		int inner = push_children(ranking, account, position, push);

		if (inner >= 0) {
			position = enter(&nodes[inner], account->limit, push);
			account = &nodes[inner];
		} else if (account != nodes) {
			struct rank_node *parent = &nodes[account->parent];

			parent->extreme =
				lesser(account->extreme, parent->extreme);
			position = ranking->spots[account - nodes].position +
				   push.step;
			account = parent;
		} else {
			return account->extreme;
		}
	}
}

static void separate(struct ranking *ranking, double weight)
{
	/* A point, and a margin for rounding: 3 and 2 points must not come back
	 * from the factor as 2.9999999 and 2. */
	double gap = 1 / weight + 0x1p-48;

	/* Nobody needs raising unless the last was pushed too low. */
	if (push_apart(ranking, 1, (struct push){ 1, gap }) < gap)
		push_apart(ranking, -gap, (struct push){ -1, gap });
}

static void rank_by_bands(struct ranking *ranking,
			  const struct rank_options *options,
			  struct band_rule rule)
{
	set_band(ranking, 0, 0, 1, rule);
	for (int i = 0; i < ranking->count; i++) {
		if (!ranking->spots[i].has_children)
			continue;
		if (ranking->nodes[i].count == 1)
			hand_down(ranking, i, rule);
		else
			split_band(ranking, i, rule);
	}

	ranking->weight_needed = longest_chain(ranking);
	if (options->weight > 0 && options->weight >= ranking->weight_needed)
		separate(ranking, options->weight);
	for (int i = 0; i < ranking->count; i++)
		ranking->standings[i].factor = ranking->spots[i].factor;
}

/* The low end of a band is the part of all usage that lies below it. */
void rank_spread(struct ranking *ranking, const struct rank_options *options)
{
	rank_by_bands(ranking, options,
		      (struct band_rule){ spread_tickets, 0 });
}

void rank_strict(struct ranking *ranking, const struct rank_options *options)
{
	rank_by_bands(ranking, options,
		      (struct band_rule){ strict_tickets, 0.5 });
}
