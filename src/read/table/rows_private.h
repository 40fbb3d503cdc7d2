/* The state of the table reader. rows.c finds tables and their rows,
 * rows_join.c mends broken lines, and rows_cell.c reads the row that they have
 * found. */
#ifndef READ_TABLE_ROWS_PRIVATE_H
#define READ_TABLE_ROWS_PRIVATE_H

#include "read/table/header.h"
#include "read/table/rows.h"
#include "read/table/split.h"
#include "read/text/lines.h"
#include "read/text/wrap.h"

/* How far the text has come since the header. */
enum row_progress {
	NO_TABLE,
	IN_TABLE,
	AFTER_GAP,   /* blank lines or the like since the last row */
	AFTER_PROSE, /* more rows may come, but other text is no fault */
};

/* A number that bears on the table's decimal mark. */
struct marked_cell {
	char text[32];
	size_t line; /* 0 if there is none */
};

struct rows {
	const struct layout *const *layouts;
	struct lines lines;
	int (*visit)(char *, void *, struct diag *);
	void *context;

	struct table_header header, candidate;
	size_t table_count, row_count, header_line;
	size_t passed_count, first_passed;
	enum row_progress progress;
	bool in_last_cell; /* the next lines may be more of it */
	bool flowing;      /* line ends say nothing about where rows end */
	char mark;
	/* The first with each mark, and the first that could have either. */
	struct marked_cell with_point, with_comma, with_either;
	enum date_order date_order; /* once a date has needed it */
	bool refused;               /* the last failure was that of a row */
	size_t json_line;           /* the first that begins JSON, or 0 */

	const char *rest; /* what is unread of a flowing line, or NULL */
	struct buffer joined, spare;
	/* Of the lines that the table was broken into. width is that of a
	 * terminal that did so, or 0; open_width says only that it is more than
	 * the header's lines have. */
	struct wrap wrap;
	size_t width, header_width;
	bool open_width, wrapped;
	size_t pieces; /* the lines of each row, if they keep its columns; or 0
			*/
	size_t lone_blanks;  /* of the line before, if it had nothing else */
	struct buffer above; /* the last line of prose */
	size_t above_line;
	struct split split;
	size_t line;

	/* A bad row after prose may be of another table, unless good ones
	 * follow. */
	size_t passed_line;
	struct diag passed_cause;
	size_t left_line;
	struct diag left_cause;
	bool keeps_markup;
};

/* The length of the marks before a row. */
size_t rows_marks(const struct rows *rows, const char *line);

/* Whether a line can be the wrapped rest of a row or of a ruler. */
bool rows_carry_on(const struct rows *rows, const char *text, const char *line);

/* Each of these may make *text the reader's own, until the next call. */

/* Add the next line if wanted() says so, or is NULL. Returns whether it did, or
 * -1. */
int rows_join(struct rows *rows, const char **text,
	      bool (*wanted)(const struct rows *, const char *, const char *),
	      struct diag *err);

/* Add the rest of a header that was wrapped, and read it again. Returns 0 or
 * -1. */
int rows_mend_header(struct rows *rows, const char **text, struct diag *err);

/* The same for a row. */
int rows_mend_row(struct rows *rows, const char **text, struct diag *err);

/* Where a row takes several pieces: split the one that begins with a line, and
 * take the others. Returns whether it is one, or -1. */
int rows_take_pieces(struct rows *rows, const char **line, struct diag *err);

size_t rows_count_bars(const char *text);

#endif
