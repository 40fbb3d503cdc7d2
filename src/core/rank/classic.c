#include "config.h"

#include "core/rank/rank_private.h"

#include <math.h>

/* How hard a parent that is off its target holds its children with it. */
#define OBLIVIOUS_PULL 5

double rank_classic_factor(double effective_usage, double shares,
			   double dampening)
{
	return shares <= 0 ? 0 : exp2(-effective_usage / shares / dampening);
}

static double classic_usage(const struct standing *own,
			    const struct standing *above, double sibling_shares,
			    bool pbs)
{
	if (pbs && (above->shares == 0 || sibling_shares == 0))
		return own->usage;
	if (sibling_shares == 0)
		return above->effective_usage;
	return own->usage +
	       (above->effective_usage - own->usage) * own->level_shares;
}

double rank_oblivious_ratio(double parent_ratio, double level_ratio)
{
	double pull = OBLIVIOUS_PULL * log(parent_ratio);
	double k = pull * log(level_ratio) >= 0 ? 1 : 1 / (1 + pull * pull);

	return parent_ratio * pow(level_ratio, k);
}

static double oblivious_usage(const struct standing *own,
			      const struct standing *above,
			      double sibling_usage)
{
	if (own->shares == 0 || own->usage == 0 || above->shares == 0 ||
	    above->effective_usage == 0)
		return own->usage;

	double parent_ratio = above->effective_usage / above->shares;
	double level_ratio = own->usage / sibling_usage / own->level_shares;
	return rank_oblivious_ratio(parent_ratio, level_ratio) * own->shares;
}

static double effective_usage(const struct ranking *ranking, int index,
			      const struct rank_options *options)
{
	const struct rank_node *node = &ranking->nodes[index];
	const struct rank_node *parent = &ranking->nodes[node->parent];
	const struct standing *own = &ranking->standings[index];
	const struct standing *above = &ranking->standings[node->parent];

	if (node->uses_parent)
		return above->effective_usage;
	if (!node->parent)
		return own->usage;
	if (options->algorithm == ALGORITHM_DEPTH_OBLIVIOUS)
		return oblivious_usage(own, above, parent->child_usage);
	return classic_usage(own, above, parent->child_shares, options->pbs);
}

void rank_classic(struct ranking *ranking, const struct rank_options *options)
{
	struct rank_node *nodes = ranking->nodes;

	for (int i = 0; i < ranking->count; i++) {
		nodes[i].child_usage = 0;
		if (i && !nodes[i].uses_parent)
			nodes[nodes[i].parent].child_usage +=
				ranking->standings[i].usage;
	}
	for (int i = 0; i < ranking->count; i++) {
		struct standing *standing = &ranking->standings[i];

		if (i)
			standing->effective_usage =
				effective_usage(ranking, i, options);
		standing->factor = rank_classic_factor(
			standing->effective_usage, standing->shares,
			options->dampening);
	}
}
