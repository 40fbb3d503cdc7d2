/* Bytes that can be read again at any offset: a file, or what came through a
 * pipe. Beyond a few megabytes the latter goes to a nameless temporary file. */
#ifndef READ_TEXT_SPOOL_H
#define READ_TEXT_SPOOL_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/diag.h"

struct spool;

/* Empty; NULL when memory runs out. */
struct spool *spool_create(void);

/* All that is left to read from fd, which stays the caller's. */
struct spool *spool_from_fd(int fd, struct diag *err);
void spool_destroy(struct spool *spool);

/* Refuses to grow past LIMIT_INPUT_BYTES. */
int spool_add(struct spool *spool, const void *bytes, size_t length,
	      struct diag *err);

uint64_t spool_size(const struct spool *spool);

/* Returns the bytes read, 0 at the end, or -1. */
ssize_t spool_read(const struct spool *spool, uint64_t offset, void *buffer,
		   size_t size, struct diag *err);

/* Fail, naming the limit, if an input of this size is too large. */
int spool_check_size(uint64_t size, struct diag *err);

#endif
