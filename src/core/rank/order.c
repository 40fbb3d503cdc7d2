#include "config.h"

#include "core/rank/rank_private.h"

#include <string.h>

#define INSERTION_SORT_MAX 12

static bool precedes(const struct ranking *ranking,
		     const struct rank_order *order, int a, int b)
{
	double key_a = ranking->spots[a].key, key_b = ranking->spots[b].key;

	if (key_a != key_b)
		return key_a < key_b;

	int result = order->exact(ranking, a, b);
	if (!result && order->among_ties)
		result = order->among_ties(ranking, a, b);
	return result ? result < 0 : a < b;
}

static void insertion_sort(const struct ranking *ranking,
			   const struct rank_order *order, int *items,
			   int count)
{
	for (int i = 1; i < count; i++) {
		int item = items[i], at = i;

		for (; at && precedes(ranking, order, item, items[at - 1]);
		     at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

/* Not qsort(): this allocates nothing, and is linear on the order that the last
 * run left. */
static void merge_sort(const struct ranking *ranking,
		       const struct rank_order *order, int *items, int count)
{
	int half = count / 2, *left = ranking->scratch;

	if (count <= INSERTION_SORT_MAX) {
		insertion_sort(ranking, order, items, count);
		return;
	}
	merge_sort(ranking, order, items, half);
	merge_sort(ranking, order, items + half, count - half);
	if (precedes(ranking, order, items[half - 1], items[half]))
		return;
	memcpy(left, items, (size_t)half * sizeof(*left));
	for (int i = 0, j = half, out = 0; i < half;)
		if (j < count && precedes(ranking, order, items[j], left[i]))
			items[out++] = items[j++];
		else
			items[out++] = left[i++];
}

void rank_sort_children(struct ranking *ranking, int account,
			const struct rank_order *order)
{
	const struct rank_node *nodes = ranking->nodes;
	struct rank_spot *spots = ranking->spots;
	int first = nodes[account].first;
	unsigned group = 0;
	int *children = ranking->children + first;

	merge_sort(ranking, order, children, nodes[account].count);
	for (int i = 0; i < nodes[account].count; i++) {
		if (i &&
		    (spots[children[i - 1]].key != spots[children[i]].key ||
		     order->exact(ranking, children[i - 1], children[i])))
			group++;
		spots[children[i]].position = first + i;
		spots[children[i]].group = group;
	}
}
