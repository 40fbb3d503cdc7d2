/* Memory that is handed out in pieces and freed at once. */
#ifndef UTIL_POOL_H
#define UTIL_POOL_H

#include <stddef.h>

struct pool;

struct pool *pool_create(void);
void pool_destroy(struct pool *pool);

/* All of these return NULL when memory runs out. What they return lives as
 * long as the pool. */

/* Cleared, and aligned for doubles and pointers. */
void *pool_alloc(struct pool *pool, size_t size);

/* A terminated copy of length bytes. */
const char *pool_text(struct pool *pool, const char *text, size_t length);

/* The same for names that recur: equal names share one copy. */
const char *pool_name(struct pool *pool, const char *text, size_t length);

#endif
