#include "config.h"

#include "sim/work/keymap.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"

static uint64_t fold(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word ^ (word >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
	return (hash ^ (hash >> 29)) + 1;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	const unsigned char *next = bytes;
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		hash = fold(hash, word);
		next += sizeof(word);
	}
	for (; size; size--)
		hash = fold(hash, *next++);
	return hash;
}

void keymap_release(struct keymap *map)
{
	free(map->keys);
	free(map->values);
	*map = (struct keymap){ .key_size = map->key_size };
}

/* Where the key is, or has now been put. There must be a free slot. */
static int *place(struct keymap *map, const void *key)
{
	size_t size = map->key_size;
	size_t slot = hash_bytes(0, key, size) & (map->room - 1);

	while (map->values[slot] != KEYMAP_NEW) {
		if (!memcmp(map->keys + slot * size, key, size))
			return &map->values[slot];
		slot = (slot + 1) & (map->room - 1);
	}
	memcpy(map->keys + slot * size, key, size);
	map->count++;
	return &map->values[slot];
}

static int grow(struct keymap *map)
{
	struct keymap larger = { .key_size = map->key_size,
				 .room = map->room ? 2 * map->room : 64 };

	larger.keys = array_create(larger.room, map->key_size);
	larger.values = array_create(larger.room, sizeof(*larger.values));
	if (!larger.keys || !larger.values) {
		keymap_release(&larger);
		return -1;
	}
	for (size_t i = 0; i < larger.room; i++)
		larger.values[i] = KEYMAP_NEW;
	for (size_t i = 0; i < map->room; i++)
		if (map->values[i] != KEYMAP_NEW)
			*place(&larger, map->keys + i * map->key_size) =
				map->values[i];
	keymap_release(map);
	*map = larger;
	return 0;
}

int *keymap_slot(struct keymap *map, const void *key)
{
	if (2 * map->count >= map->room && grow(map))
		return NULL;
	return place(map, key);
}
