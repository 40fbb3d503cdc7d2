/* Dealing the text of a row to the fields of its header. Private to the table
 * reader. */
#ifndef READ_TABLE_SPLIT_H
#define READ_TABLE_SPLIT_H

#include <stdbool.h>
#include <stddef.h>

#include "read/table/header.h"
#include "read/text/lines.h"
#include "util/diag.h"

/* Start from zeros; release copy. */
struct split {
	const char *cells[LAYOUT_COLUMNS_MAX];
	int indent[LAYOUT_COLUMNS_MAX];
	size_t taken; /* the bytes of text that made the row */
	struct buffer copy;
};

enum split_result {
	SPLIT_FAILED = -1, /* for want of memory */
	SPLIT_ROW,
	SPLIT_ODD,   /* a row, unless it is another table's header */
	SPLIT_OPEN,  /* the start of a row whose cell holds a line end */
	SPLIT_BAD,   /* meant as a row; err has the cause */
	SPLIT_PROSE, /* nothing like one */
};

enum split_result split_separator(struct split *split,
				  const struct table_header *header,
				  const char *line, struct diag *err);

/* With flowing, more rows may follow in the text, and positions mean nothing.
 */
enum split_result split_blanks(struct split *split,
			       const struct table_header *header,
			       const char *text, bool flowing,
			       struct diag *err);

/* Whether the cells of this type are numbers. */
bool split_is_numeric(enum cell_type type);

/* Make each cell that the header has blank, and the others NULL. */
void split_clear(const char **cells, const struct table_header *header);

/* A field that no row leaves blank, but this one does; or NULL. */
const struct header_field *split_unfilled(const char *const *cells,
					  const struct table_header *header);

#endif
