/* Streaming the rows of several inputs, with an account of what was not one. */
#ifndef READ_TABLE_ROW_WALK_H
#define READ_TABLE_ROW_WALK_H

#include "read/table/rows.h"

struct row_walk {
	const struct layout *const *layouts; /* as for rows_create() */
	const char *wanted; /* for "no table found; expected ..." */
	int (*visit)(struct rows *rows, void *context, struct diag *err);
	void *context;
	bool keeps_markup; /* see rows_keep_markup() */

	/* Results. A file in a folder may have no table; a named one must. */
	size_t files_passed;
	size_t lines_passed;      /* see rows_passed_over() */
	struct diag first_passed; /* "FILE:LINE" of the first such line */
};

/* Call visit with each row. Both stop at the first failure. */
int row_walk_input(struct row_walk *walk, struct input *input,
		   struct diag *err);
int row_walk_paths(struct row_walk *walk, const char *const *paths,
		   size_t count, struct diag *err);

#endif
