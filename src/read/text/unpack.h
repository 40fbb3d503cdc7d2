/* The bytes of a spool in order, decompressed if they are gzip's. */
#ifndef READ_TEXT_UNPACK_H
#define READ_TEXT_UNPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "read/text/spool.h"
#include "util/diag.h"

struct unpack;

/* The spool must outlive it. NULL when memory runs out. */
struct unpack *unpack_create(const struct spool *spool);
void unpack_destroy(struct unpack *unpack);

bool unpack_is_gzip(const struct unpack *unpack);
void unpack_rewind(struct unpack *unpack);

/* Fills the buffer, except at the end. Returns the bytes read, or -1. */
ssize_t unpack_read(struct unpack *unpack, void *buffer, size_t size,
		    struct diag *err);

#endif
