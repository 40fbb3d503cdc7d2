#include "config.h"

#include "util/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int array_reserve(void *items, size_t *capacity, size_t count, size_t size)
{
	void *memory;

	if (count <= *capacity)
		return 0;
	if (count > SIZE_MAX / 2 / size)
		return -1;

	size_t room = *capacity + *capacity / 2 + 8;
	if (room < count)
		room = count;
	memcpy(&memory, items, sizeof(memory));
	memory = realloc(memory, room * size);
	if (!memory)
		return -1;
	memcpy(items, &memory, sizeof(memory));
	*capacity = room;
	return 0;
}

void *array_create(size_t count, size_t size)
{
	return calloc(count ? count : 1, size);
}

void array_free_at(void *items)
{
	void *memory;

	memcpy(&memory, items, sizeof(memory));
	free(memory);
}

void array_sort(void *items, size_t count, size_t size,
		int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}
