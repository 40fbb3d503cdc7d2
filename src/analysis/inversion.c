#include "config.h"

#include "analysis/inversion.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

/* The best and the worst user at or below an association, or -1. */
struct extremes {
	int best, worst;
};

struct finder {
	const struct model *model;
	const struct ranking *ranking;
	const double *factors;
	struct extremes *extremes;
	struct inversion *found;
	size_t count;
};

static void take_in(const double *factors, struct extremes *all,
		    struct extremes more)
{
	if (more.best < 0)
		return;
	if (all->best < 0 || factors[more.best] >= factors[all->best])
		all->best = more.best;
	if (all->worst < 0 || factors[more.worst] <= factors[all->worst])
		all->worst = more.worst;
}

static void find_extremes(struct finder *finder)
{
	const struct assoc *assocs = finder->model->assocs;

	for (int i = 0; (size_t)i < finder->model->assoc_count; i++) {
		int own = assocs[i].kind == KIND_USER &&
					  !isnan(finder->factors[i])
				  ? i
				  : -1;

		finder->extremes[i] = (struct extremes){ own, own };
	}
	for (size_t i = finder->model->assoc_count; i-- > 1;)
		take_in(finder->factors, &finder->extremes[assocs[i].parent],
			finder->extremes[i]);
}

static int less_served_first(const void *left, const void *right, void *ranking)
{
	int a = *(const int *)left, b = *(const int *)right;
	int order = ranking_compare(ranking, a, b);

	return order ? order : a - b;
}

static int widest_first(const void *a, const void *b)
{
	const struct inversion *x = a, *y = b;

	if (x->gap != y->gap)
		return x->gap < y->gap ? 1 : -1;
	return x->more_served - y->more_served;
}

/* Of two siblings, or -1s, the one whose worst user is worse. */
static int lower(const struct finder *finder, int a, int b)
{
	if (a < 0 || b < 0)
		return a < 0 ? b : a;
	return finder->factors[finder->extremes[b].worst] <
			       finder->factors[finder->extremes[a].worst]
		       ? b
		       : a;
}

static void compare(struct finder *finder, int more_served, int less_served)
{
	if (less_served < 0)
		return;

	int winner = finder->extremes[more_served].best;
	int loser = finder->extremes[less_served].worst;
	double gap = finder->factors[winner] - finder->factors[loser];
	if (gap > 0)
		finder->found[finder->count++] =
			(struct inversion){ more_served, less_served, winner,
					    loser, gap };
}

static void search_level(struct finder *finder, int *siblings, size_t count)
{
	const struct assoc *assocs = finder->model->assocs;
	int lowest = -1, lowest_account = -1;

	qsort_r(siblings, count, sizeof(*siblings), less_served_first,
		(void *)finder->ranking);
	for (size_t k = 0, passed = 0; k < count; k++) {
		int assoc = siblings[k];

		for (;
		     passed < k && ranking_compare(finder->ranking,
						   siblings[passed], assoc) < 0;
		     passed++) {
			lowest = lower(finder, lowest, siblings[passed]);
			if (assocs[siblings[passed]].kind == KIND_ACCOUNT)
				lowest_account = lower(finder, lowest_account,
						       siblings[passed]);
		}
		compare(finder, assoc,
			assocs[assoc].kind == KIND_ACCOUNT ? lowest
							   : lowest_account);
	}
}

/* A Fairshare=parent user has no usage per share of its own to be judged by. */
static bool is_comparable(const struct finder *finder, int assoc)
{
	const struct assoc *row = &finder->model->assocs[assoc];

	return finder->extremes[assoc].best >= 0 && !row->uses_parent &&
	       !isnan(row->shares + row->usage);
}

struct inversion *inversions_find(const struct model *model,
				  const struct ranking *ranking,
				  const double *factors, size_t *count)
{
	SCRATCH(int, siblings, model->assoc_count);
	struct finder finder = {
		model,
		ranking,
		factors,
		array_create(model->assoc_count, sizeof(*finder.extremes)),
		array_create(model->assoc_count, sizeof(*finder.found)),
	};

	if (siblings && finder.extremes && finder.found) {
		find_extremes(&finder);
		for (size_t i = 0; i < model->assoc_count; i++) {
			size_t children, listed = 0;
			const int *members =
				ranking_children(ranking, (int)i, &children);

			for (size_t k = 0; k < children; k++)
				if (is_comparable(&finder, members[k]))
					siblings[listed++] = members[k];
			search_level(&finder, siblings, listed);
		}
		ARRAY_SORT(finder.found, finder.count, widest_first);
	} else {
		free(finder.found);
		finder.found = NULL;
	}
	*count = finder.count;
	free(finder.extremes);
	return finder.found;
}
