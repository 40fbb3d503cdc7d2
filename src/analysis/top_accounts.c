#include "config.h"

#include "analysis/top_accounts.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/compare.h"

/* The one child that has usage, if it is an account with rivals inside. */
static int sole_user_of(const struct model *model,
			const struct ranking *ranking, int account)
{
	size_t count, used = 0;
	const int *children = ranking_children(ranking, account, &count);
	int only = -1;

	for (size_t i = 0; i < count; i++) {
		if (model->assocs[children[i]].usage > 0) {
			only = children[i];
			used++;
		}
	}
	if (used != 1)
		return -1;
	ranking_children(ranking, only, &count);
	return count > 0 ? only : -1;
}

static int largest_first(const void *left, const void *right, void *context)
{
	const struct standing *standings = context;
	int a = *(const int *)left, b = *(const int *)right;
	double size_a =
		fmax(standings[a].level_usage, standings[a].level_shares);
	double size_b =
		fmax(standings[b].level_usage, standings[b].level_shares);
	int order = compare_numbers(size_b, size_a);

	return order ? order : compare_numbers(a, b);
}

int top_accounts_find(struct top_accounts *top, const struct model *model,
		      const struct ranking *ranking)
{
	const int *children;
	size_t count;

	*top = (struct top_accounts){ 0 };
	for (int next = 0; next >= 0; next = sole_user_of(model, ranking, next))
		top->trunk = next;
	children = ranking_children(ranking, top->trunk, &count);
	ARRAY_CREATE(top->items, count);
	ARRAY_CREATE(top->of, model->assoc_count);
	if (!top->items || !top->of)
		return -1;
	for (size_t i = 0; i < count; i++)
		top->items[top->count++] = children[i];
	qsort_r(top->items, count, sizeof(int), largest_first,
		(void *)ranking_standings(ranking));

	for (size_t i = 0; i < model->assoc_count; i++)
		top->of[i] = -1;
	for (size_t i = 0; i < count; i++)
		top->of[top->items[i]] = (int)i;
	for (size_t i = 1; i < model->assoc_count; i++)
		if (top->of[i] < 0)
			top->of[i] = top->of[model->assocs[i].parent];
	return 0;
}

void top_accounts_release(struct top_accounts *top)
{
	free(top->items);
	free(top->of);
}
