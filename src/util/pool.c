#include "config.h"

#include "util/pool.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)64 * 1024)
#define ALIGNMENT 8

struct block {
	struct block *next;
	_Alignas(ALIGNMENT) char bytes[];
};

struct pool {
	struct block *blocks;
	char *free_bytes;
	size_t free_count;
	void *names; /* a tsearch() tree of struct pool_name */
};

struct pool_name {
	const char *text;
	size_t length;
};

struct pool *pool_create(void)
{
	return calloc(1, sizeof(struct pool));
}

static void keep(void *name)
{
	(void)name;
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
	tdestroy(pool->names, keep);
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

static int compare_pool_names(const void *left, const void *right)
{
	const struct pool_name *a = left, *b = right;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->text, b->text, a->length);
}

const char *pool_name(struct pool *pool, const char *text, size_t length)
{
	struct pool_name key = { text, strnlen(text, length) }, *name;
	struct pool_name **found =
		tfind(&key, &pool->names, compare_pool_names);

	if (found)
		return (*found)->text;
	key.text = pool_text(pool, text, key.length);
	name = pool_alloc(pool, sizeof(*name));
	if (!key.text || !name)
		return NULL;
	*name = key;
	return tsearch(name, &pool->names, compare_pool_names) ? key.text
							       : NULL;
}
