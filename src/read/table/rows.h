/* The one table reader. It finds tables in a text by their headers and gives
 * their rows in turn, in bounded memory.
 *
 * Cells may be parted by |, comma, semicolon, tab or other signs, with CSV's
 * quotes, or by blanks, aligned or not. It sees through prose, quoting marks,
 * line numbers, HTML, Markdown, lost and added line ends, and a spreadsheet's
 * numbers.
 *
 * rows.c offers each line outside a table to header.c, which looks for the
 * headings of a layout. Under a header, rows_join.c puts wrapped lines together
 * again, and split_separator.c or split_blanks.c deals a line's words to the
 * columns. A line that makes no row goes to the caller's visitor, or is prose.
 * rows_cell.c gives the cells of the current row, which cell.c reads as
 * numbers, times and sizes. row_walk.c does all that for a list of paths. */
#ifndef READ_TABLE_ROWS_H
#define READ_TABLE_ROWS_H

#include <stdbool.h>
#include <stddef.h>

#include "read/table/cell.h"
#include "read/text/input.h"
#include "util/diag.h"

#define LAYOUTS_MAX 16 /* for one reader */
#define LAYOUT_COLUMNS_MAX 64

/* A row of this much doubt is read only if its cells are under the headings. */
#define DOUBT_UNLIKELY 100

enum {
	COLUMN_NEEDED = 1 << 0, /* a header without it is not this table */
	COLUMN_FILLED = 1 << 1, /* no row leaves it blank */
	COLUMN_FREE =
		1 << 2, /* may hold the separator, and lose what follows */
	COLUMN_SPARE = 1 << 3,   /* listed for its type only: nobody reads it */
	COLUMN_PRINTED = 1 << 4, /* blank only where a separator shows it */
	COLUMN_SUMMED = 1 << 5,  /* a list that people replace by its sum */
	COLUMN_LINES = 1 << 6,   /* free text that often holds line ends */
};

struct column {
	/* Its headers, as in "NCPUS|AllocCPUS". Only letters, in any case,
	 * and digits count. A header that recurs takes the next column that has
	 * its name. */
	const char *names;
	enum cell_type type;
	unsigned flags;
};

/* A kind of table. Callers name a column by its index in columns. Columns of
 * the input that are not listed are passed over. */
struct layout {
	const char *name;    /* for messages: "sshare" */
	const char *command; /* what prints it beyond doubt, or NULL */
	const struct column *columns;
	size_t count;

	/* The rest is optional. Given which columns a header has: is it ours?
	 */
	bool (*accepts)(const bool *present);
	/* Where blanks part the cells, empty ones leave no trace. Given one way
	 * to deal a row's words, as rows_cell() would give them: how unlikely
	 * is it, from 0, or -1 if it cannot be? */
	int (*doubt)(const char *const *cells);
	/* Its cells are seldom blank, so a word for each heading is that. */
	bool fills_cells;
};

struct rows;

/* layouts ends with NULL; the first that fits a header takes it. The input and
 * the layouts must outlive the reader. NULL when memory runs out. */
struct rows *rows_create(struct input *input,
			 const struct layout *const *layouts);
void rows_destroy(struct rows *rows);

/* Offer each line that is not a row to visit, which returns 1 if it
 * knows the line (that ends the table before it), 0 if not, or -1. */
#define LINE_PARTLY_KNOWN 2 /* in place of 1: tables may follow on the line */
void rows_on_other_line(struct rows *rows,
			int (*visit)(char *line, void *context, struct diag *),
			void *context);

/* If no markup comes up to a header, take none out of its rows: their names may
 * be any text. */
void rows_keep_markup(struct rows *rows);

/* From a visitor: give the next lines as they are, or stop doing so. It has no
 * effect where the line just offered had markup. */
void rows_keep_lines(struct rows *rows, bool keep);

/* Move to the next row of any table. Returns 1, 0 at the end, or -1 for a line
 * that is plainly a row and cannot be read. */
int rows_next(struct rows *rows, struct diag *err);

/* After rows_next() has failed: if that was for a row, and not for the input or
 * the visitor, make ready to go on after it and return true. */
bool rows_skip_refused(struct rows *rows);

/* For an input without tables: if it has JSON, say that this is not read, and
 * return -1. */
int rows_refuse_json(const struct rows *rows, struct diag *err);

/* How many headers have been met, and the layout of the last; NULL if none. */
size_t rows_table_count(const struct rows *rows);
const struct layout *rows_layout(const struct rows *rows);

/* How many lines after a header were taken for prose, comments aside, and the
 * number of the first. */
size_t rows_passed_over(const struct rows *rows, size_t *first_line);

/* The first line that came close to a row and was passed over, with the cause;
 * or 0. */
size_t rows_left_out(const struct rows *rows, const char **cause);

/* That of the input. */
const char *rows_name(const struct rows *rows);

/* A column's place in the header from 0, or -1 if it is not there. */
int rows_place(const struct rows *rows, int column);

/* A column's header as it was written, or NULL. */
const char *rows_header(const struct rows *rows, int column);

/* What parts the cells; ' ' for blanks. */
char rows_separator(const struct rows *rows);

/* The line on which the row begins. */
size_t rows_line(const struct rows *rows);

/* A cell without outer blanks, until the next row: "" if it is blank, NULL if
 * the table has no such column. */
const char *rows_cell(const struct rows *rows, int column);

/* The blanks before a cell, or -1 if the text has lost them. Only differences
 * between rows mean anything. */
int rows_indent(const struct rows *rows, int column);

/* These give NAN for a cell that is absent, blank or a word such as "Unknown",
 * and fail with file, line and column. See cell.h for the forms. A date such as
 * 01/02/2024 is read in the order that the input's other dates have. */
int rows_number(struct rows *rows, int column, double *value, struct diag *err);
int rows_printed(struct rows *rows, int column, struct printed *printed,
		 struct diag *err);
int rows_time(struct rows *rows, int column, double *secs, struct diag *err);
int rows_duration(const struct rows *rows, int column, double *secs,
		  struct diag *err);

/* Put "FILE:LINE: HEADER: " before the message in err; column may be -1. */
void rows_locate(const struct rows *rows, int column, struct diag *err);
#define rows_wrap(rows, column, err) (rows_locate(rows, column, err), -1)
#define rows_fail(rows, column, err, ...)                                      \
	(diag_set(err, __VA_ARGS__), rows_locate(rows, column, err), -1)

#endif
