/* Recognising the header of a table. Private to the table reader. */
#ifndef READ_TABLE_HEADER_H
#define READ_TABLE_HEADER_H

#include <stdbool.h>
#include <stddef.h>

#include "read/table/rows.h"
#include "read/text/lines.h"

#define FIELDS_MAX 256
#define HEADING_MAX 48
#define DELIMITER_MAX 16

/* A column as the input has it. */
struct header_field {
	const struct column *column; /* a stand-in if the layout has none */
	int index;                   /* in the layout, or -1 */
	size_t start, end;           /* of its heading or its dashes */
	char heading[HEADING_MAX];
};

struct table_header {
	const struct layout *layout;
	char separator;
	char delimiter[DELIMITER_MAX]; /* what stands for |, or "" */
	bool ruled;       /* the fields' bounds are those of a ruler */
	bool by_position; /* cells that miss it are no row */
	bool inline_rows; /* rows or a ruler follow on the same line */
	size_t length;    /* of the line, up to the end of the last heading */
	char prefix[PREFIX_MAX];
	struct header_field fields[FIELDS_MAX];
	size_t count;
	int place[LAYOUT_COLUMNS_MAX];
	const char
		*blank_row[LAYOUT_COLUMNS_MAX]; /* "" where there is a place */
};

/* Find the first header in a line. */
bool header_find(struct table_header *header,
		 const struct layout *const *layouts, const char *line);

/* Whether a line begins with a heading that the header still lacks. */
bool header_continues(const struct table_header *header, const char *line);

/* Whether a line begins with the end of the last heading. */
bool header_breaks_in_word(const struct table_header *header, const char *line);

/* Take the fields' bounds from a line, if it is their ruler. */
void header_apply_ruler(struct table_header *header, const char *line);

/* The layout of a header in the line that has lost all its blanks, or NULL. */
const struct layout *header_run_together(const struct layout *const *layouts,
					 const char *line);

#endif
