#include "config.h"

#include "util/heap.h"

#include <stdbool.h>
#include <stdlib.h>

#include "util/array.h"

static bool precedes(struct heap_item a, struct heap_item b)
{
	return a.key < b.key || (a.key == b.key && a.id < b.id);
}

void heap_release(struct heap *heap)
{
	free(heap->items);
	*heap = (struct heap){ 0 };
}

int heap_push(struct heap *heap, double key, size_t id)
{
	struct heap_item item = { key, id };
	size_t hole = heap->count;

	if (ARRAY_RESERVE(heap->items, heap->room, hole + 1))
		return -1;
	heap->count++;
	while (hole && precedes(item, heap->items[(hole - 1) / 2])) {
		heap->items[hole] = heap->items[(hole - 1) / 2];
		hole = (hole - 1) / 2;
	}
	heap->items[hole] = item;
	return 0;
}

/* Put item in place of the least. */
static void sink(struct heap *heap, struct heap_item item)
{
	struct heap_item *items = heap->items;
	size_t hole = 0;

	for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
		if (child + 1 < heap->count &&
		    precedes(items[child + 1], items[child]))
			child++;
		if (!precedes(items[child], item))
			break;
		items[hole] = items[child];
		hole = child;
	}
	items[hole] = item;
}

struct heap_item heap_pop(struct heap *heap)
{
	struct heap_item least = heap->items[0];

	heap->count--;
	sink(heap, heap->items[heap->count]);
	return least;
}

void heap_rekey(struct heap *heap, double key)
{
	sink(heap, (struct heap_item){ key, heap->items[0].id });
}
