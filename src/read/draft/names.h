/* A map from a name, within a numbered scope, to an index. */
#ifndef READ_DRAFT_NAMES_H
#define READ_DRAFT_NAMES_H

#include <stddef.h>

/* Start from zeros. The names are borrowed. */
struct name_table {
	void *root;
	size_t count;
};

void names_release(struct name_table *names);

/* Where the index of the first length bytes of name is kept; -1 is there at
 * first. NULL when memory runs out. */
int *names_place(struct name_table *names, int scope, const char *name,
		 size_t length);

/* The index, or -1. */
int names_find(const struct name_table *names, int scope, const char *name,
	       size_t length);

#endif
