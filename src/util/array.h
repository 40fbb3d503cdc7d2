/* Growing arrays.
 *
 * util/ is plumbing that knows nothing of Slurm or of priorities. The plugin
 * links it too, so nothing here prints, exits or keeps global state.
 *
 *   array    arrays that grow, with the overflow checks in one place
 *   pool     memory that is freed at once; a model keeps its names in one
 *   heap     a priority queue, for the simulator
 *   compare  orders in which the unknown (NULL, NAN) has a place
 *   parse    numbers and durations as Slurm writes them, in any locale
 *   units    seconds in an hour and so on
 *   diag     a failing function fills the caller's struct diag; callers put
 *            their context in front, and only a command or the plugin shows it
 *   suggest  the "did you mean" of such messages */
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
