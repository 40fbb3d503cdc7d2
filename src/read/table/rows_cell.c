/* What the table reader tells of its table and its row. */
#include "config.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read/table/rows_private.h"

#define DIGITS "0123456789"

size_t rows_table_count(const struct rows *rows)
{
	return rows->table_count;
}

size_t rows_passed_over(const struct rows *rows, size_t *first_line)
{
	*first_line = rows->first_passed;
	return rows->passed_count;
}

size_t rows_left_out(const struct rows *rows, const char **cause)
{
	*cause = rows->left_cause.text;
	return rows->left_line;
}

const char *rows_name(const struct rows *rows)
{
	return input_name(rows->lines.input);
}

const struct layout *rows_layout(const struct rows *rows)
{
	return rows->header.layout;
}

int rows_place(const struct rows *rows, int column)
{
	return rows->header.layout ? rows->header.place[column] : -1;
}

const char *rows_header(const struct rows *rows, int column)
{
	int place = rows_place(rows, column);

	return place < 0 ? NULL : rows->header.fields[place].heading;
}

char rows_separator(const struct rows *rows)
{
	return rows->header.separator;
}

size_t rows_line(const struct rows *rows)
{
	return rows->line;
}

const char *rows_cell(const struct rows *rows, int column)
{
	return rows->split.cells[column];
}

int rows_indent(const struct rows *rows, int column)
{
	return rows->split.indent[column];
}

void rows_locate(const struct rows *rows, int column, struct diag *err)
{
	if (column >= 0 && rows_header(rows, column))
		diag_prefix(err, "%s", rows_header(rows, column));
	diag_prefix(err, "%s:%zu", input_name(rows->lines.input), rows->line);
}

static int located(const struct rows *rows, int column, int status,
		   struct diag *err)
{
	if (status < 0)
		rows_locate(rows, column, err);
	return status;
}

static const char *cell_or_blank(const struct rows *rows, int column)
{
	return rows->split.cells[column] ? rows->split.cells[column] : "";
}

/* As 1.200, but not 0.125. */
static bool may_group_by_point(const char *text)
{
	size_t head = strspn(text, DIGITS);

	return head >= 1 && head <= 3 && *text != '0' && text[head] == '.' &&
	       strspn(text + head + 1, DIGITS) == 3 && !text[head + 4];
}

/* Keep track of decimal marks. Cells that show both leave 1.500 with two
 * readings, and so does a comma after 1.500 was taken to have decimals. */
static int check_marks(struct rows *rows, int column, const char *text,
		       struct diag *err)
{
	const struct marked_cell *point = &rows->with_point,
				 *comma = &rows->with_comma;
	const struct marked_cell *either = &rows->with_either;
	enum cell_type type = rows->header.layout->columns[column].type;
	char shown = cell_decimal_mark(text, type);
	struct marked_cell *cell = shown == '.'   ? &rows->with_point
				   : shown == ',' ? &rows->with_comma
						  : &rows->with_either;

	if (!shown || cell->line)
		return 0;
	snprintf(cell->text, sizeof(cell->text), "%s", text);
	cell->line = rows->line;
	if (!either->line || !comma->line ||
	    (!point->line && !(cell == comma && rows->mark == '.')))
		return 0;
	if (!point->line)
		point = either;
	return rows_fail(
		rows, column, err,
		"the decimal marks disagree: '%s' on line %zu has a comma, "
		"and '%s' on line %zu a point. So '%s' on line %zu has "
		"two readings; use one mark throughout",
		comma->text, comma->line, point->text, point->line,
		either->text, either->line);
}

int rows_printed(struct rows *rows, int column, struct printed *printed,
		 struct diag *err)
{
	const char *text = cell_or_blank(rows, column);
	enum cell_type type = rows->header.layout->columns[column].type;
	char mark = rows->mark;
	int status;

	*printed = (struct printed){ NAN, 0 };
	if (!*text)
		return 0;
	if (check_marks(rows, column, text, err) < 0)
		return -1;
	/* Spreadsheets write semicolons where the comma marks decimals. */
	if (!mark && rows->header.separator == ';' && !strchr(text, '.'))
		mark = ',';
	if (!mark && rows->header.separator == ';' && !split_is_numeric(type) &&
	    may_group_by_point(text))
		return rows_fail(rows, column, err,
				 "in '%s' the point may mark thousands or "
				 "decimals; save the table with commas between "
				 "its cells, or without thousands separators",
				 text);
	status = cell_number(text, type, &mark, printed, err);
	if (printed->step < 1 && printed->step > 0)
		rows->mark = mark;
	return located(rows, column, status, err);
}

int rows_number(struct rows *rows, int column, double *value, struct diag *err)
{
	struct printed printed;
	int status = rows_printed(rows, column, &printed, err);

	*value = printed.value;
	return status;
}

/* Note the order that a line's dates must have, such as 25/12/2026. */
static bool note_date_order(const char *line, void *context)
{
	unsigned *order = context;

	for (const char *at = line; (at = strpbrk(at, DIGITS));
	     at += strspn(at, DIGITS "/-")) {
		char *end;
		long first = strtol(at, &end, 10), second;
		char sign = *end;

		if (first > 31 || (sign != '/' && sign != '-') ||
		    !isdigit((unsigned char)end[1]))
			continue;
		second = strtol(end + 1, &end, 10);
		if (*end == sign && strspn(end + 1, DIGITS) == 4)
			*order |= (first > 12 ? DAY_FIRST : 0) |
				  (second > 12 ? MONTH_FIRST : 0);
	}
	return *order == ORDER_MIXED;
}

int rows_time(struct rows *rows, int column, double *secs, struct diag *err)
{
	const char *text = cell_or_blank(rows, column);
	unsigned order = ORDER_UNKNOWN;

	if (cell_time_in_order(text, rows->date_order, secs, err) == 0)
		return 0;
	if (rows->date_order == ORDER_UNKNOWN) {
		input_scan(rows->lines.input, note_date_order, &order);
		rows->date_order = order ? (enum date_order)order : ORDER_MIXED;
	}
	return located(rows, column,
		       cell_time_in_order(text, rows->date_order, secs, err),
		       err);
}

int rows_duration(const struct rows *rows, int column, double *secs,
		  struct diag *err)
{
	return located(rows, column,
		       cell_duration(cell_or_blank(rows, column), secs, err),
		       err);
}
