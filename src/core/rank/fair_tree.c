#include "config.h"

#include "core/rank/rank_private.h"

#include <math.h>

/* Which siblings tie depends on rounding, so this keeps to Slurm's types: a
 * double for the shares, long doubles for the rest. */
static long double level_fs(const struct ranking *ranking, int index)
{
	const struct rank_node *node = &ranking->nodes[index];
	long double parent_usage = ranking->nodes[node->parent].usage;
	double s = ranking->standings[index].level_shares;

	if (node->uses_parent)
		return INFINITY;
	if (s == 0)
		return 0;
	if (node->usage == 0 || parent_usage == 0)
		return INFINITY;
	return s / (node->usage / parent_usage);
}

static int compare_level_fs(const struct ranking *ranking, int a, int b)
{
	long double x = level_fs(ranking, a), y = level_fs(ranking, b);

	return (x < y) - (x > y);
}

static int users_first(const struct ranking *ranking, int a, int b)
{
	int x = ranking->model->assocs[a].visit_order;
	int y = ranking->model->assocs[b].visit_order;

	if (ranking->nodes[a].leaf != ranking->nodes[b].leaf)
		return ranking->nodes[a].leaf ? -1 : 1;
	return (x > y) - (x < y);
}

static const struct rank_order by_level_fs = { compare_level_fs, users_first };

static double users_in(const struct ranking *ranking, int index)
{
	const struct assoc *assoc = &ranking->model->assocs[index];

	return assoc->kind == KIND_REST ? assoc->users
					: assoc->kind == KIND_USER;
}

/* Depth first, without a stack; 0 after the last. */
static int next_in_tree(const struct ranking *ranking, int at)
{
	const struct rank_node *nodes = ranking->nodes;

	if (nodes[at].count)
		return ranking->children[nodes[at].first];
	for (; at; at = nodes[at].parent) {
		const struct rank_node *parent = &nodes[nodes[at].parent];
		int next = ranking->spots[at].position + 1;

		if (next < parent->first + parent->count)
			return ranking->children[next];
	}
	return 0;
}

void rank_fair_tree(struct ranking *ranking, const struct rank_options *options)
{
	const struct rank_node *nodes = ranking->nodes;
	const struct rank_spot *spots = ranking->spots;
	double users = 0;

	(void)options;
	for (int i = 1; i < ranking->count; i++) {
		ranking->spots[i].key = -(double)level_fs(ranking, i);
		users += users_in(ranking, i);
	}
	for (int i = 0; i < ranking->count; i++)
		rank_sort_children(ranking, i, &by_level_fs);

	double rank = users, next_rank = users;
	bool tied = false; /* an account hands it down to its first child */
	for (int at = 0; (at = next_in_tree(ranking, at));) {
		int before = spots[at].position - 1;

		if (before >= nodes[nodes[at].parent].first)
			tied = spots[ranking->children[before]].group ==
			       spots[at].group;
		if (!nodes[at].leaf)
			continue;
		if (!tied)
			rank = next_rank;
		ranking->standings[at].factor = users > 0 ? rank / users : 0;
		next_rank -= users_in(ranking, at);
	}
}
