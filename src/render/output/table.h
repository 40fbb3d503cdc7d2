/* Tables: aligned for a terminal, or with -P separated by bars. */
#ifndef RENDER_OUTPUT_TABLE_H
#define RENDER_OUTPUT_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "render/output/output.h"
#include "util/diag.h"

/* An aligned table stops after this many rows, unless --all is given. */
#define TABLE_ROWS_SHOWN 60

enum column_kind {
	COLUMN_TEXT,
	COLUMN_NUMBER,
	COLUMN_TREE, /* text that shows each row's depth */
};

struct table_column {
	const char *name;
	enum column_kind kind;
	bool hidden; /* its cells are given and dropped */
};

struct table;

/* The columns must outlive the table. If memory runs out at any point,
 * out->failed is set and the calls do nothing, so callers check nothing. */
struct table *table_begin(struct output *out,
			  const struct table_column *columns, size_t count);

/* Start a row. Returns false when the row will not be shown: its cells may then
 * be skipped. */
bool table_row(struct table *table);

/* The same in a tree, whose rows come in pre-order from depth 0. */
bool table_row_at(struct table *table, size_t depth);

/* Fill the row's next cell. NULL and NAN leave it empty. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double value, int decimals);
void table_format(struct table *table, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Colour the last cell, where colour is on. */
void table_tone(struct table *table, enum tone tone);

/* Print what is left to print, and free the table. */
void table_end(struct table *table);

#endif
