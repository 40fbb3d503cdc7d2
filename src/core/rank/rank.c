#include "config.h"

#include "core/rank/rank.h"

#include <math.h>
#include <stdlib.h>

#include "core/rank/rank_private.h"
#include "util/array.h"

static rank_function *const rank_by[] = {
#define ALGORITHM(id, name, function, ...) function,
#include "core/algorithms.def"
};

/* Fairshare=parent accounts are seen through: they do not compete, and their
 * children join those of the nearest ordinary ancestor. */
static void link_nodes(struct ranking *ranking)
{
	const struct assoc *assocs = ranking->model->assocs;
	struct rank_node *nodes = ranking->nodes;
	struct rank_spot *spots = ranking->spots;
	int used = 0;

	for (int i = 0; i < ranking->count; i++) {
		int parent = model_ordinary_parent(ranking->model, i);

		nodes[i].parent = parent;
		nodes[i].leaf = assocs[i].kind != KIND_ACCOUNT;
		nodes[i].uses_parent = i && assocs[i].uses_parent;
		nodes[i].competes =
			i && (nodes[i].leaf || !nodes[i].uses_parent);
		if (nodes[i].competes)
			spots[i].position = nodes[parent].count++;
	}
	for (int i = 0; i < ranking->count; i++) {
		nodes[i].first = used;
		used += nodes[i].count;
		spots[i].leaf = nodes[i].leaf;
		spots[i].has_children = nodes[i].count;
		if (!nodes[i].competes)
			continue;
		spots[i].position += nodes[nodes[i].parent].first;
		ranking->members[spots[i].position] = i;
		ranking->children[spots[i].position] = i;
	}
}

struct ranking *ranking_create(const struct model *model)
{
	struct ranking *ranking = calloc(1, sizeof(*ranking));
	size_t count = model->assoc_count;

	if (!ranking)
		return NULL;
	ranking->model = model;
	ranking->count = (int)count;
	ARRAY_CREATE(ranking->nodes, count);
	ARRAY_CREATE(ranking->standings, count);
	ARRAY_CREATE(ranking->spots, count);
	ARRAY_CREATE(ranking->members, count);
	ARRAY_CREATE(ranking->children, count);
	ARRAY_CREATE(ranking->scratch, count);
	if (!ranking->nodes || !ranking->standings || !ranking->spots ||
	    !ranking->members || !ranking->children || !ranking->scratch) {
		ranking_destroy(ranking);
		return NULL;
	}
	link_nodes(ranking);
	return ranking;
}

void ranking_destroy(struct ranking *ranking)
{
	if (!ranking)
		return;
	free(ranking->nodes);
	free(ranking->standings);
	free(ranking->spots);
	free(ranking->members);
	free(ranking->children);
	free(ranking->scratch);
	free(ranking);
}

/* Negative amounts count as none, and infinite ones are unknown. */
static double sane(double amount)
{
	return isinf(amount) ? NAN : amount < 0 ? 0 : amount;
}

/* Returns whether all that competes is known. */
static bool load_nodes(struct ranking *ranking, int tres)
{
	bool known = true;

	for (int i = 0; i < ranking->count; i++) {
		const struct assoc *assoc = &ranking->model->assocs[i];
		struct rank_node *node = &ranking->nodes[i];

		node->shares =
			!i || node->uses_parent ? 0 : sane(assoc->shares);
		node->usage =
			sane(tres == RANK_RAW_USAGE
				     ? assoc->usage
				     : tres_list_get(&assoc->tres_usage, tres));
		node->child_shares = 0;
		if (node->competes)
			ranking->nodes[node->parent].child_shares +=
				node->shares;
		if ((!i || node->competes) && isnan(node->shares + node->usage))
			known = false;
	}
	return known;
}

static double part_of(double part, double whole)
{
	return whole == 0 ? 0 * part : part > whole ? 1 : part / whole;
}

static void normalise(struct ranking *ranking, int i)
{
	const struct rank_node *node = &ranking->nodes[i];
	const struct rank_node *parent = &ranking->nodes[node->parent];
	const struct standing *above = &ranking->standings[node->parent];
	double s = part_of(node->shares, parent->child_shares);
	double u = part_of(node->usage, parent->usage);
	struct standing *standing = &ranking->standings[i];

	*standing = (struct standing){
		s,
		u,
		s * above->shares,
		part_of(node->usage, ranking->nodes[0].usage),
		s == 0 ? 0 : s / u,
		u,
		NAN,
		NAN,
		NAN,
		NAN,
	};
	if (node->uses_parent) {
		standing->level_shares = above->level_shares;
		standing->shares = above->shares;
		standing->level_fs = node->leaf ? INFINITY : NAN;
	}
}

static void show_ancestors_through(struct ranking *ranking)
{
	for (int i = 1; i < ranking->count; i++) {
		struct standing *standing = &ranking->standings[i];
		const struct standing *above =
			&ranking->standings[ranking->nodes[i].parent];

		if (ranking->nodes[i].competes)
			continue;
		standing->band_low = above->band_low;
		standing->band_high = above->band_high;
		standing->factor = above->factor;
	}
}

void ranking_run(struct ranking *ranking, const struct rank_options *options)
{
	ranking->weight_needed = NAN;
	if (!ranking->count)
		return;

	bool known = load_nodes(ranking, options->tres);
	ranking->standings[0] =
		(struct standing){ 1, 1, 1, 1, NAN, 1, NAN, NAN, NAN, NAN };
	for (int i = 1; i < ranking->count; i++)
		normalise(ranking, i);
	if (!known)
		return;
	rank_by[options->algorithm](ranking, options);
	show_ancestors_through(ranking);
}

const struct standing *ranking_standings(const struct ranking *ranking)
{
	return ranking->standings;
}

int ranking_parent(const struct ranking *ranking, int assoc)
{
	return ranking->nodes[assoc].parent;
}

const int *ranking_children(const struct ranking *ranking, int assoc,
			    size_t *count)
{
	*count = (size_t)ranking->nodes[assoc].count;
	return ranking->children + ranking->nodes[assoc].first;
}

double ranking_weight_needed(const struct ranking *ranking)
{
	return ranking->weight_needed;
}
