/* From whatever an administrator has to a snapshot. */
#ifndef READ_READ_H
#define READ_READ_H

#include <stddef.h>

#include "core/snapshot.h"
#include "read/draft/map.h"
#include "read/text/input.h"
#include "util/diag.h"

/* The parts of a snapshot, until all of them are in. */
struct draft;

struct draft *read_begin(void);
void read_abandon(struct draft *draft);

/* Add all the listings in one input. Returns 1, 0 if it held none, or -1. */
int read_input(struct draft *draft, struct input *input, struct diag *err);

/* Add files, folders and "-". A named file with no listing is refused. */
int read_paths(struct draft *draft, const char *const *paths, size_t count,
	       struct diag *err);

/* Merge the parts. The draft is gone afterwards, whatever the result. */
struct snapshot *read_finish(struct draft *draft, struct diag *err);

#endif
