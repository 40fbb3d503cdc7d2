#include "config.h"

#include "util/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)64 * 1024)
#define ALIGNMENT 8

/* A name that is not found within this many slots is simply stored again, so
 * that names chosen to collide cannot make reading quadratic. */
#define PROBES_MAX 32

struct block {
	struct block *next;
	_Alignas(ALIGNMENT) char bytes[];
};

struct pool {
	struct block *blocks;
	char *free_bytes;
	size_t free_count;
	const char **names; /* open addressing; at most half full */
	size_t name_count, name_slots;
};

struct pool *pool_create(void)
{
	return calloc(1, sizeof(struct pool));
}

void pool_destroy(struct pool *pool)
{
	if (!pool)
		return;
	while (pool->blocks) {
		struct block *next = pool->blocks->next;

		free(pool->blocks);
		pool->blocks = next;
	}
	free(pool->names);
	free(pool);
}

static char *add_block(struct pool *pool, size_t size)
{
	struct block *block = calloc(1, sizeof(*block) + size);

	if (!block)
		return NULL;
	block->next = pool->blocks;
	pool->blocks = block;
	return block->bytes;
}

void *pool_alloc(struct pool *pool, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;
	size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT
		    : ALIGNMENT;
	if (size > BLOCK_BYTES / 8)
		return add_block(pool, size);
	if (size > pool->free_count) {
		char *bytes = add_block(pool, BLOCK_BYTES);

		if (!bytes)
			return NULL;
		pool->free_bytes = bytes;
		pool->free_count = BLOCK_BYTES;
	}
	pool->free_bytes += size;
	pool->free_count -= size;
	return pool->free_bytes - size;
}

const char *pool_text(struct pool *pool, const char *text, size_t length)
{
	char *copy = pool_alloc(pool, length + 1);

	if (copy && length)
		memcpy(copy, text, length);
	return copy;
}

/* The slot that holds the name, or a free one for it, or NULL. */
static const char **find_slot(const char **names, size_t slots,
			      const char *text, size_t length)
{
	uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
	hash ^= hash >> 32;
	for (size_t i = 0; i < PROBES_MAX; i++) {
		const char **slot = &names[(hash + i) & (slots - 1)];

		if (!*slot ||
		    (!strncmp(*slot, text, length) && !(*slot)[length]))
			return slot;
	}
	return NULL;
}

static int grow_names(struct pool *pool)
{
	size_t slots = pool->name_slots ? pool->name_slots * 2 : 64;
	const char **names = calloc(slots, sizeof(*names));

	if (!names)
		return -1;
	for (size_t i = 0; i < pool->name_slots; i++) {
		const char *name = pool->names[i];
		const char **slot =
			name ? find_slot(names, slots, name, strlen(name))
			     : NULL;

		if (slot)
			*slot = name;
	}
	free(pool->names);
	pool->names = names;
	pool->name_slots = slots;
	return 0;
}

const char *pool_name(struct pool *pool, const char *text, size_t length)
{
	length = strnlen(text, length);
	if (pool->name_count * 2 >= pool->name_slots && grow_names(pool))
		return NULL;

	const char **slot =
		find_slot(pool->names, pool->name_slots, text, length);
	if (!slot)
		return pool_text(pool, text, length);
	if (!*slot) {
		*slot = pool_text(pool, text, length);
		pool->name_count++;
	}
	return *slot;
}
