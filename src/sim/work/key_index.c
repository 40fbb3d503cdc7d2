#include "config.h"

#include "sim/work/key_index.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct indexed_key {
	const void *bytes;
	size_t size;
	int number;
};

static int by_bytes(const void *left, const void *right)
{
	const struct indexed_key *a = left, *b = right;

	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return memcmp(a->bytes, b->bytes, a->size);
}

int *key_index_slot(struct key_index *index, const void *bytes, size_t size)
{
	struct indexed_key key = { bytes, size, KEY_IS_NEW };
	struct indexed_key **found = tfind(&key, &index->tree, by_bytes);

	if (found)
		return &(*found)->number;

	struct indexed_key *kept = malloc(sizeof(key) + size);

	if (!kept)
		return NULL;
	key.bytes = memcpy(kept + 1, bytes, size);
	*kept = key;
	if (tsearch(kept, &index->tree, by_bytes))
		return &kept->number;
	free(kept);
	return NULL;
}

void key_index_release(struct key_index *index)
{
	tdestroy(index->tree, free);
	index->tree = NULL;
}
