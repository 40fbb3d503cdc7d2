/* Growing arrays. */
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Make room for count items of the given size. items is the address of the
 * array's pointer, which may be NULL at first. New items are not cleared.
 * Returns -1, with the array untouched, when memory runs out. */
int array_reserve(void *items, size_t *capacity, size_t count, size_t size);

/* A cleared array for free(). NULL only when memory runs out, even for a
 * count of 0. */
void *array_create(size_t count, size_t size);

#endif
