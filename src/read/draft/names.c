#include "config.h"

#include "read/draft/names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct name_slot {
	const char *name;
	uint32_t length, hash;
	int scope, index;
};

void names_release(struct name_table *names)
{
	free(names->slots);
	*names = (struct name_table){ 0 };
}

static uint32_t hash_of(int scope, const char *name, size_t length)
{
	/* The address differs from run to run, so no input can aim at it. */
	static const char seed;
	uint64_t hash = (uintptr_t)&seed ^ (uint64_t)(unsigned)scope << 32;
	size_t i = 0;

	for (uint32_t word; i + sizeof(word) <= length; i += sizeof(word)) {
		memcpy(&word, name + i, sizeof(word));
		hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
		hash ^= hash >> 32;
	}
	for (; i < length; i++)
		hash = (hash ^ (unsigned char)name[i]) * 0x100000001b3U;
	return (uint32_t)((hash ^ hash >> 31) * 0x9e3779b97f4a7c15U >> 32);
}

static struct name_slot *probe(const struct name_table *names,
			       const struct name_slot *key)
{
	for (size_t at = key->hash;; at++) {
		struct name_slot *slot = &names->slots[at & (names->size - 1)];

		if (!slot->name ||
		    (slot->hash == key->hash && slot->scope == key->scope &&
		     slot->length == key->length &&
		     !memcmp(slot->name, key->name, key->length)))
			return slot;
	}
}

static int grow(struct name_table *names)
{
	struct name_table larger = { .size = names->size ? 2 * names->size : 64,
				     .count = names->count };

	larger.slots = calloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return -1;
	for (size_t i = 0; i < names->size; i++)
		if (names->slots[i].name)
			*probe(&larger, &names->slots[i]) = names->slots[i];
	free(names->slots);
	*names = larger;
	return 0;
}

static struct name_slot key_of(int scope, const char *name, size_t length)
{
	return (struct name_slot){ name, (uint32_t)length,
				   hash_of(scope, name, length), scope, -1 };
}

int *names_place(struct name_table *names, int scope, const char *name,
		 size_t length)
{
	struct name_slot key = key_of(scope, name, length), *slot;

	if (5 * names->count >= 4 * names->size && grow(names) < 0)
		return NULL;
	slot = probe(names, &key);
	if (!slot->name) {
		*slot = key;
		names->count++;
	}
	return &slot->index;
}

int names_find(const struct name_table *names, int scope, const char *name,
	       size_t length)
{
	struct name_slot key = key_of(scope, name, length);
	const struct name_slot *slot = names->size ? probe(names, &key) : NULL;

	return slot && slot->name ? slot->index : -1;
}
