/* A hash table from ids or addresses to array indices. It starts zeroed. */
#ifndef TICKET_HOST_IDMAP_H
#define TICKET_HOST_IDMAP_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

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

/* Add a word to a hash. The state file's checksum is made of these steps. */
static inline uint64_t idmap_mix(uint64_t sum, uint64_t word)
{
	sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
	return sum ^ sum >> 32;
}

static inline uint64_t idmap_mix_real(uint64_t sum, double value)
{
	uint64_t word;

	memcpy(&word, &value, sizeof(word));
	return idmap_mix(sum, word);
}

static inline uint64_t idmap_mix_text(uint64_t sum, const char *text)
{
	for (; text && *text; text++)
		sum = idmap_mix(sum, (unsigned char)*text);
	return idmap_mix(sum, 0);
}

/* Where the search for a key begins, in a map that is not empty. The product's
 * top bits spread consecutive ids with hardly a collision. */
static inline size_t idmap_home(const struct idmap *map, uint64_t key)
{
	return (size_t)(key * 0x9e3779b97f4a7c15U >>
			(64 - __builtin_ctzll(map->room)));
}

/* The key's slot, or the free one where it belongs. */
static inline struct idmap_slot *idmap_probe(const struct idmap *map,
					     uint64_t key)
{
	for (size_t at = idmap_home(map, key);; at++) {
		struct idmap_slot *slot = &map->slots[at & (map->room - 1)];

		if (slot->key == key || !slot->key)
			return slot;
	}
}

/* Ask for the memory in which a search for the key begins. */
static inline __attribute__((always_inline)) void
idmap_prefetch(const struct idmap *map, uint64_t key)
{
	if (map->room)
		__builtin_prefetch(&map->slots[idmap_home(map, key)]);
}

/* The index, or -1. A pass makes several of these for each job. */
static inline int idmap_get(const struct idmap *map, uint64_t key)
{
	const struct idmap_slot *slot =
		map->count ? idmap_probe(map, key) : NULL;

	return slot && slot->key ? slot->index : -1;
}

/* Free its memory and leave it empty. */
void idmap_clear(struct idmap *map);

#endif
