#include "config.h"

#include "host/idmap.h"

#include <stdlib.h>

int idmap_reserve(struct idmap *map, size_t count)
{
	struct idmap wider = { .count = map->count, .room = 16 };

	if (2 * count <= map->room)
		return 0;
	while (wider.room < 2 * count)
		wider.room *= 2;
	wider.slots = calloc(wider.room, sizeof(*wider.slots));
	if (!wider.slots)
		return -1;
	for (size_t i = 0; i < map->room; i++)
		if (map->slots[i].key)
			*idmap_probe(&wider, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = wider;
	return 0;
}

int idmap_put(struct idmap *map, uint64_t key, int index)
{
	struct idmap_slot *slot;

	if (!key)
		return 0;
	if (idmap_reserve(map, map->count + 1))
		return -1;
	slot = idmap_probe(map, key);
	map->count += !slot->key;
	*slot = (struct idmap_slot){ key, index };
	return 0;
}

void idmap_clear(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){ 0 };
}
