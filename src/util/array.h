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

/* For the macros below. */
void array_free_at(void *items);
void array_sort(void *items, size_t count, size_t size,
		int (*compare)(const void *, const void *));

/* The same for a typed array, so that the size cannot be wrong. The arguments
 * but for the value are evaluated more than once. */
/* NOLINTBEGIN(bugprone-sizeof-expression,bugprone-macro-parentheses) */
#define ARRAY_RESERVE(items, room, count)                                      \
	array_reserve((void *)&(items), &(room), count, sizeof(*(items)))
#define ARRAY_PUSH(items, count, room, ...)                                    \
	(ARRAY_RESERVE(items, room, (count) + 1) < 0                           \
		 ? -1                                                          \
		 : ((items)[(count)++] = (__VA_ARGS__), 0))
#define ARRAY_CREATE(items, count)                                             \
	((items) = array_create(count, sizeof(*(items))))
/* An empty array may be NULL. */
#define ARRAY_SORT(items, count, compare)                                      \
	array_sort((void *)(items), count, sizeof(*(items)), compare)
/* Declare a cleared array, or NULL, that is freed when its block ends. */
#define SCRATCH(type, name, count)                                             \
	__attribute__((cleanup(array_free_at))) type *name =                   \
		array_create(count, sizeof(type))
/* NOLINTEND(bugprone-sizeof-expression,bugprone-macro-parentheses) */

#endif
