/* A priority queue: the least key first, and among equal keys the least id. */
#ifndef UTIL_HEAP_H
#define UTIL_HEAP_H

#include <stddef.h>

struct heap_item {
	double key; /* never NAN */
	size_t id;
};

/* A cleared struct is an empty heap. items[0] is the least while count is not
 * 0. Setting count to 0 empties it. */
struct heap {
	struct heap_item *items;
	size_t count, room;
};

void heap_release(struct heap *heap);

/* Returns -1 when memory runs out, which cannot happen while the heap holds
 * fewer items than it once did. */
int heap_push(struct heap *heap, double key, size_t id);

/* Remove the least item, which must exist. */
struct heap_item heap_pop(struct heap *heap);

/* Give the least item a new key. */
void heap_rekey(struct heap *heap, double key);

#endif
