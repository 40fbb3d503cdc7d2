/* A hash table from ids or addresses to array indices. A cleared one is empty.
 */
#ifndef TICKET_IDMAP_H
#define TICKET_IDMAP_H

#include <stddef.h>
#include <stdint.h>

struct idmap_slot {
	uint64_t key; /* 0 in a free slot */
	int index;
};

struct idmap {
	struct idmap_slot *slots;
	size_t count, room;
};

/* Add or replace. A key of 0 is ignored. These two return -1 when memory runs
 * out. */
int idmap_put(struct idmap *map, uint64_t key, int index);
int idmap_reserve(struct idmap *map, size_t count);

/* The index, or -1. */
int idmap_get(const struct idmap *map, uint64_t key);

/* Free its memory and leave it empty. */
void idmap_clear(struct idmap *map);

#endif
