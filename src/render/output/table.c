#include "config.h"

#include "render/output/table.h"

#include <libsmartcols.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/output/html.h"
#include "render/output/text.h"
#include "util/parse.h"

#define DEPTH_SHOWN 128

struct table {
	struct output *out;
	const struct table_column *columns;
	size_t column_count;
	size_t rows;
	size_t given, shown; /* the cells of this row so far */
	size_t depth;
	bool row_shown;
	/* Only when aligned; -P prints each cell at once. */
	struct libscols_table *aligned;
	struct libscols_line *line;
	struct libscols_line *path[DEPTH_SHOWN];
	bool is_tree;
	/* Only in a page: the last cell, which may yet get a tone. */
	char *held;
	enum column_kind held_kind;
};

static bool add_columns(struct table *table)
{
	static const int flags[] = {
		[COLUMN_NUMBER] = SCOLS_FL_RIGHT, [COLUMN_TREE] = SCOLS_FL_TREE
	};

	table->aligned = scols_new_table();
	if (!table->aligned)
		return false;
	/* Never cut a figure to fit the terminal. */
	scols_table_set_termforce(table->aligned, SCOLS_TERMFORCE_NEVER);
	scols_table_set_stream(table->aligned, table->out->stream);
	scols_table_set_column_separator(table->aligned, "  ");
	scols_table_enable_colors(table->aligned, table->out->colour);
	scols_table_enable_ascii(table->aligned, !text_terminal_is_utf8());
	scols_table_enable_noencoding(table->aligned, 1);
	for (size_t i = 0; i < table->column_count; i++) {
		const struct table_column *column = &table->columns[i];

		if (column->hidden)
			continue;
		table->is_tree |= column->kind == COLUMN_TREE;
		if (!scols_table_new_column(table->aligned, column->name, 0,
					    flags[column->kind]))
			return false;
	}
	return true;
}

struct table *table_begin(struct output *out,
			  const struct table_column *columns, size_t count)
{
	struct table *table = calloc(1, sizeof(*table));

	if (!table) {
		out->failed = true;
		return NULL;
	}
	table->out = out;
	table->columns = columns;
	table->column_count = count;
	output_break(out);
	if (out->html) {
		html_table_begin(out, columns, count);
		return table;
	}
	if (out->format == FORMAT_TEXT) {
		out->failed |= !add_columns(table);
		return table;
	}
	table_row(table);
	for (size_t i = 0; i < count; i++)
		table_text(table, columns[i].name);
	return table;
}

static void release_cell(struct table *table, const char *class)
{
	if (table->held)
		html_table_cell(table->out, table->held_kind, table->depth,
				class, table->held);
	free(table->held);
	table->held = NULL;
}

static void finish_row(struct table *table)
{
	if (!table->row_shown || table->aligned)
		return;
	for (size_t i = table->given; i < table->column_count; i++)
		table_text(table, NULL);
	release_cell(table, NULL);
	fputs(table->out->html ? "</tr>\n" : "\n", table->out->stream);
}

static bool is_cut(const struct table *table)
{
	return table->out->format == FORMAT_TEXT && !table->out->all_rows &&
	       table->rows > TABLE_ROWS_SHOWN;
}

static bool add_line(struct table *table, size_t depth)
{
	if (!table->is_tree)
		depth = 0;
	if (depth >= DEPTH_SHOWN)
		depth = DEPTH_SHOWN - 1;
	table->line = scols_table_new_line(
		table->aligned, depth ? table->path[depth - 1] : NULL);
	table->path[depth] = table->line;
	table->out->failed |= !table->line;
	return table->line;
}

bool table_row_at(struct table *table, size_t depth)
{
	if (!table || table->out->failed)
		return false;
	finish_row(table);
	table->rows++;
	table->given = table->shown = 0;
	table->depth = depth;
	table->row_shown =
		!is_cut(table) && (!table->aligned || add_line(table, depth));
	if (table->row_shown && table->out->html)
		fputs("<tr>", table->out->stream);
	return table->row_shown;
}

bool table_row(struct table *table)
{
	return table_row_at(table, 0);
}

/* A spreadsheet runs a cell that starts with one of these, blanks aside. */
static bool looks_like_formula(const char *text)
{
	double number;

	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text) && parse_number(text, &number);
}

static void print_parsable(struct table *table, enum column_kind kind,
			   const char *text)
{
	FILE *stream = table->out->stream;

	if (table->shown)
		fputc('|', stream);
	if (kind == COLUMN_TREE) /* as sshare -P shows depth */
		fprintf(stream, "%*s", (int)table->depth, "");
	if (looks_like_formula(text))
		fputc('\'', stream);
	for (; *text; text++)
		if (*text == '|')
			fputs("\\x7c", stream);
		else
			putc_unlocked(*text, stream);
}

/* Whether the next cell is to be shown; if not, it is passed over. */
static bool wants_cell(struct table *table)
{
	if (!table || !table->row_shown || table->out->failed ||
	    table->given == table->column_count)
		return false;
	if (!table->columns[table->given].hidden)
		return true;
	table->given++;
	return false;
}

static void hold_cell(struct table *table, const char *text)
{
	release_cell(table, NULL);
	table->held = strdup(text);
	table->held_kind = table->columns[table->given].kind;
	table->out->failed |= !table->held;
}

static void put_clean(struct table *table, const char *clean)
{
	if (clean && !table->aligned)
		print_parsable(table, table->columns[table->given].kind, clean);
	else if (!clean ||
		 scols_line_set_data(table->line, table->shown, clean))
		table->out->failed = true;
}

/* text is NULL if memory ran out. */
static void put_cell(struct table *table, const char *text)
{
	char *clean = NULL;

	if (text && table->out->html)
		hold_cell(table, text);
	else if (!text || text_is_plain(text))
		put_clean(table, text);
	else
		put_clean(table, clean = text_clean(text));
	free(clean);
	table->given++;
	table->shown++;
}

void table_text(struct table *table, const char *text)
{
	if (wants_cell(table))
		put_cell(table, text ? text : "");
}

void table_number(struct table *table, double value, int decimals)
{
	char text[64] = "";

	if (!wants_cell(table))
		return;
	if (fabs(value) >= 1e21)
		snprintf(text, sizeof(text), "%.6g", value);
	else if (!isnan(value))
		snprintf(text, sizeof(text), "%.*f", decimals, value);
	/* What rounds to zero has no sign. */
	put_cell(table,
		 text + (*text == '-' && !text[1 + strspn(text + 1, "0.")]));
}

void table_format(struct table *table, const char *format, ...)
{
	va_list args;

	if (!wants_cell(table))
		return;
	va_start(args, format);

	char *text = text_format(format, args);
	va_end(args);
	put_cell(table, text);
	free(text);
}

void table_tone(struct table *table, enum tone tone)
{
	static const char *const colours[] = { "green", "yellow", "red" };

	if (!table || !table->row_shown || !table->shown ||
	    table->columns[table->given - 1].hidden)
		return;
	release_cell(table, html_tone_class(tone));
	if (table->aligned)
		scols_cell_set_color(
			scols_line_get_cell(table->line, table->shown - 1),
			colours[tone]);
}

void table_end(struct table *table)
{
	if (!table)
		return;

	struct output *out = table->out;
	finish_row(table);
	if (out->html)
		html_table_end(out);
	else if (table->aligned && !out->failed)
		out->failed = scols_print_table(table->aligned) != 0;
	if (is_cut(table) && !out->failed)
		fprintf(out->stream,
			"%s... and %zu more; --all shows every row%s\n",
			out->html ? "<p class=\"note\">" : "",
			table->rows - TABLE_ROWS_SHOWN,
			out->html ? "</p>" : "");
	scols_unref_table(table->aligned);
	free(table);
}
