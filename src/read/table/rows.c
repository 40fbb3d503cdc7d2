#include "config.h"

#include "read/table/rows.h"

#include <stdlib.h>
#include <string.h>

#include "read/table/rows_private.h"
#include "util/units.h"

#define CELL_LINES_MAX 200
#define FLOW_AHEAD 1024
#define STRAY_NUMBERS 4

struct rows *rows_create(struct input *input,
			 const struct layout *const *layouts)
{
	struct rows *rows = calloc(1, sizeof(*rows));

	if (!rows)
		return NULL;
	rows->layouts = layouts;
	rows->lines.input = input;
	return rows;
}

void rows_destroy(struct rows *rows)
{
	if (!rows)
		return;
	lines_release(&rows->lines);
	buffer_release(&rows->joined);
	buffer_release(&rows->spare);
	buffer_release(&rows->above);
	buffer_release(&rows->split.copy);
	free(rows);
}

void rows_on_other_line(struct rows *rows,
			int (*visit)(char *line, void *context, struct diag *),
			void *context)
{
	rows->visit = visit;
	rows->context = context;
}

void rows_keep_markup(struct rows *rows)
{
	rows->keeps_markup = true;
}

void rows_keep_lines(struct rows *rows, bool keep)
{
	rows->lines.literal = keep && !rows->lines.last_had_markup;
}

bool rows_skip_refused(struct rows *rows)
{
	bool refused = rows->refused;

	rows->refused = rows->flowing = false;
	rows->rest = NULL;
	rows->passed_line = 0;
	return refused;
}

int rows_refuse_json(const struct rows *rows, struct diag *err)
{
	if (!rows->json_line)
		return 0;
	return diag_fail(err,
			 "%s:%zu: this JSON is not read here; use sacct -P in "
			 "place of --json",
			 rows_name(rows), rows->json_line);
}

static int refuse(struct rows *rows, const struct layout *layout,
		  struct diag *err)
{
	struct diag cause = { "" };

	rows->refused = layout == rows->header.layout;
	if (err)
		cause = *err;
	if (layout->command)
		diag_set(err, "%s; use the output of '%s', as it is",
			 cause.text, layout->command);
	rows_locate(rows, -1, err);
	return -1;
}

/* sort leaves the header among the rows. */
static void note_row_above(struct rows *rows)
{
	const struct table_header *header = &rows->header;
	const char *text = rows->above.text;
	enum split_result result = SPLIT_PROSE;

	if (!rows->above_line || rows->left_line || header->count < 4)
		return;
	if (header->separator == '|')
		result = split_separator(&rows->split, header, text, NULL);
	else if (header->separator == ' ')
		result = split_blanks(&rows->split, header, text, false, NULL);
	if (result == SPLIT_ROW) {
		rows->left_line = rows->above_line;
		diag_set(&rows->left_cause, "it stands above the header, as "
					    "after sort; put the header first");
	}
	rows->above_line = 0;
}

static int keep_as_above(struct rows *rows, const char *line, struct diag *err)
{
	if (rows->progress != NO_TABLE || line_is_filler(line))
		return 0;
	rows->above.length = 0;
	rows->above_line = rows->line;
	return buffer_add(&rows->above, line, strnlen(line, FLOW_AHEAD), err);
}

static int begin_table(struct rows *rows, const char *line, struct diag *err)
{
	struct table_header *header = &rows->header;
	int status;

	*header = rows->candidate;
	rows->flowing = header->inline_rows;
	rows->lines.literal = rows->keeps_markup && !rows->lines.had_markup;
	note_row_above(rows);
	status = rows_mend_header(rows, &line, err);
	rows->rest = rows->flowing ? line + header->length : NULL;
	rows->progress = IN_TABLE;
	rows->table_count++;
	rows->header_line = rows->line;
	rows->row_count = rows->passed_line = 0;
	rows->with_point.line = rows->with_comma.line = rows->with_either.line =
		0;
	rows->mark = header->separator == ',' ? '.' : '\0';
	return status;
}

/* Returns 1 if a table begins in the text, 0 if not, or -1. */
static int try_header(struct rows *rows, const char *text, struct diag *err)
{
	const struct layout *layout;

	if (header_find(&rows->candidate, rows->layouts, text))
		return 1;
	layout = header_run_together(rows->layouts, text);
	if (!layout)
		return 0;
	diag_set(err,
		 "this %s table has lost its blanks, so there is no telling "
		 "where one cell ends and the next begins",
		 layout->name);
	return refuse(rows, layout, err);
}

/* Whether figures stand side by side in the first bytes of a text. */
static bool has_stray_figures(const char *text, size_t length)
{
	size_t run = 0;

	for (size_t at = 0; at < length && text[at] && run < STRAY_NUMBERS;) {
		size_t size = strcspn(text + at, BLANKS);

		if (size)
			run = strspn(text + at, "0123456789.") == size ? run + 1
								       : 0;
		at += size + strspn(text + at + size, BLANKS);
	}
	return run >= STRAY_NUMBERS;
}

/* Prose has ended a flowing table; another table may follow on the line. */
static int end_flow(struct rows *rows, const char *text, struct diag *err)
{
	int found = try_header(rows, text, err);

	rows->rest = NULL;
	rows->flowing = false;
	rows->progress = rows->row_count ? AFTER_PROSE : NO_TABLE;
	if (found < 0)
		return -1;
	if (has_stray_figures(text,
			      found ? rows->candidate.length : SIZE_MAX) ||
	    (rows->row_count &&
	     strspn(text, "0123456789.") == strcspn(text, BLANKS))) {
		diag_set(err,
			 "the table breaks off at '%.40s', and its figures "
			 "go on",
			 text);
		return refuse(rows, rows->header.layout, err);
	}
	return found ? begin_table(rows, text, err) : 0;
}

/* Each of the next three returns 1 for a row, 0 to go on, or -1. */
static int next_in_flow(struct rows *rows, struct diag *err)
{
	const char *text = rows->rest;
	enum split_result result;
	int joined = 1;

	for (;;) {
		text += ruler_length(text);
		if (!strncmp(text, "...", 3))
			text += strspn(text, ".");
		else if (joined > 0 && strnlen(text, FLOW_AHEAD) < FLOW_AHEAD)
			joined = rows_join(rows, &text, rows_carry_on, err);
		else
			break;
	}
	if (joined < 0)
		return -1;
	if (!*text) {
		rows->rest = NULL;
		return 0;
	}
	result = split_blanks(&rows->split, &rows->header, text, true, err);
	if (result == SPLIT_ROW) {
		rows->rest = text + rows->split.taken;
		return 1;
	}
	if (result == SPLIT_PROSE)
		return end_flow(rows, text, err);
	return result == SPLIT_BAD ? refuse(rows, rows->header.layout, err)
				   : -1;
}

/* A tab in place of each run of blanks leaves no trace of blank cells. */
static enum split_result split_tabs(struct rows *rows, const char *text,
				    struct diag *err)
{
	const struct table_header *header = &rows->header;
	enum split_result result =
		split_separator(&rows->split, header, text, err);
	int doubt = result == SPLIT_ROW
			    ? header->layout->doubt(rows->split.cells)
			    : -1;

	if (doubt >= 0 && doubt < DOUBT_UNLIKELY)
		return result;
	if (split_blanks(&rows->split, header, text, false, NULL) != SPLIT_ROW)
		return split_separator(&rows->split, header, text, err);
	for (size_t i = 0; i < header->layout->count; i++)
		rows->split.indent[i] = -1;
	return SPLIT_ROW;
}

/* Whether a row with | is short of cells after one that may hold line ends. */
static bool lacks_lines(const struct rows *rows, const char *text,
			const char *tail)
{
	const struct table_header *header = &rows->header;
	size_t bars = rows_count_bars(text);

	if (header->separator != '|' || bars + 1 >= header->count ||
	    rows_count_bars(tail) + 1 >= header->count)
		return false;
	for (size_t i = 0; i <= bars; i++)
		if (header->fields[i].column->flags & COLUMN_LINES)
			return true;
	return false;
}

/* Where a cell holds line ends, *line becomes the whole row. */
static enum split_result split_line(struct rows *rows, char **line,
				    const char *text, struct diag *err)
{
	enum split_result result;

	if (rows->header.separator == ' ')
		return split_blanks(&rows->split, &rows->header, text, false,
				    err);
	if (rows->header.separator == '\t' && rows->header.layout->doubt &&
	    !strstr(text, "\t\t") &&
	    (result = split_tabs(rows, text, err)) != SPLIT_OPEN)
		return result;
	for (int lines = 0; lines < CELL_LINES_MAX; lines++) {
		int joined;

		result =
			split_separator(&rows->split, &rows->header, text, err);
		if (result != SPLIT_OPEN &&
		    !(result == SPLIT_BAD && lacks_lines(rows, text, "")))
			return result;
		joined = rows_join(rows, &text,
				   result == SPLIT_BAD ? lacks_lines : NULL,
				   err);
		if (joined < 0)
			return SPLIT_FAILED;
		*line = rows->joined.text;
		if (!joined && result == SPLIT_BAD)
			return result;
		if (!joined)
			break;
	}
	diag_set(err, "this row does not end");
	refuse(rows, rows->header.layout, err);
	return SPLIT_FAILED;
}

/* Slurm's own separator is rare in prose, and blanks in its cells are. */
static bool is_row_stump(const struct rows *rows, const char *line)
{
	line += strspn(line, BLANKS);
	return rows->progress == IN_TABLE && rows->header.separator == '|' &&
	       strchr(line, '|') && !strpbrk(line, BLANKS);
}

static void leave_out(struct rows *rows, const char *line,
		      enum split_result result, const struct diag *err)
{
	if (rows->left_line || !err || rows->progress == NO_TABLE)
		return;
	if (result == SPLIT_BAD)
		rows->left_cause = *err;
	else if (result == SPLIT_ODD)
		diag_set(&rows->left_cause, "its cells do not fit the header");
	else if (is_row_stump(rows, line))
		diag_set(&rows->left_cause, "it breaks off");
	else
		return;
	rows->left_line = rows->line;
}

static void pass_over(struct rows *rows)
{
	if (!rows->passed_count++)
		rows->first_passed = rows->line;
}

/* A line that did not make a clean row; result says how near it came. */
static int take_other_line(struct rows *rows, char *line,
			   enum split_result result, struct diag *err)
{
	bool expected =
		rows->progress == IN_TABLE ||
		(!rows->row_count && rows->line <= rows->header_line + 3) ||
		(rows->progress == AFTER_GAP && result == SPLIT_BAD);
	int known = 0;

	rows->in_last_cell = false;
	if (rows->visit && result != SPLIT_ODD)
		known = rows->visit(line, rows->context, err);
	if (known)
		rows->progress = NO_TABLE;
	if (known && known != LINE_PARTLY_KNOWN)
		return known < 0 ? -1 : 0;
	if (result != SPLIT_ODD && !(result == SPLIT_BAD && expected) &&
	    strchr(line, '|') &&
	    (known = lines_unfold(&rows->lines, line, err)))
		return known < 0 ? -1 : 0;
	if (!rows->json_line && text_begins_json(line))
		rows->json_line = rows->line;
	take_out_elisions(line);
	known = try_header(rows, line, err);
	if (known < 0)
		return -1;
	if (known && !(result == SPLIT_BAD && rows->candidate.inline_rows &&
		       has_stray_figures(line, rows->candidate.length)))
		return begin_table(rows, line, err);
	if (result == SPLIT_ODD && rows->progress != AFTER_PROSE)
		return 1;
	if (result == SPLIT_BAD && expected)
		return refuse(rows, rows->header.layout, err);
	if (result == SPLIT_BAD && !rows->passed_line && err) {
		rows->passed_line = rows->line;
		rows->passed_cause = *err;
	}
	leave_out(rows, line, result, err);
	if (rows->progress != NO_TABLE && line[strspn(line, BLANKS)] != '#') {
		rows->progress = AFTER_PROSE;
		pass_over(rows);
	}
	return keep_as_above(rows, line, err);
}

static size_t word_count(const char *text, size_t most)
{
	size_t count = 0;

	for (; count < most && *(text += strspn(text, BLANKS)); count++)
		text += strcspn(text, BLANKS);
	return count;
}

/* A row that seems whole may go on, if its header did. Or the header may have
 * kept its line, and the rows lost theirs. */
static bool begins_flow(const struct rows *rows, const char *text,
			enum split_result result)
{
	size_t too_many = rows->header.count + 3;

	if (result == SPLIT_ROW)
		return rows->wrapped && rows->flowing;
	if (rows->flowing && !rows_carry_on(rows, "", text))
		return false;
	if (rows->wrapped && rows->flowing && rows->progress != AFTER_PROSE)
		return result == SPLIT_BAD ||
		       (strpbrk(text, "0123456789") && strstr(text, "   ") &&
			!strchr(text, '='));
	return result == SPLIT_BAD && rows->progress == IN_TABLE &&
	       (rows->flowing || word_count(text, too_many) == too_many);
}

/* A spreadsheet's #REF! and #N/A are cells, and faults. */
static bool is_comment(const char *text)
{
	size_t length =
		*text == '#' ? 1 + strspn(text + 1, "ADEFILMNRUV/0") : 0;

	return length && !(length >= strlen("#N/A") && text[length] &&
			   strchr("!?,;\t", text[length]));
}

static int flow_from(struct rows *rows, const char *text)
{
	rows->flowing = true;
	rows->rest = text;
	return 0;
}

static int take_pieces(struct rows *rows, const char *line, struct diag *err)
{
	int status = rows_take_pieces(rows, &line, err);
	bool figures = strstr(line, "   ") && strpbrk(line, "0123456789");

	if (status)
		return status;
	diag_set(err, "the lines of this wrapped row do not fit the ruler");
	return take_other_line(rows, rows->joined.text,
			       figures ? SPLIT_BAD : SPLIT_PROSE, err);
}

/* Free text, such as a job's name, can hold the same signs. */
static void take_out_emphasis(const struct rows *rows, char *text)
{
	const struct table_header *header = &rows->header;
	size_t own = 0;

	if (rows->lines.literal || !strchr(" |", header->separator) ||
	    !strpbrk(text, "*<#\342"))
		return;
	for (size_t i = 0; i < header->count; i++)
		if (header->fields[i].column->flags & COLUMN_FREE)
			own = header->separator == ' '
				      ? header->fields[header->count - 1].start
				      : SIZE_MAX;
	if (!own)
		take_out_bold(text);
	take_out_remark(text + strnlen(text, own), header->separator == ' ');
}

/* Whether a line that is no row is more of the last row's last cell. */
static bool continues_cell(struct rows *rows, const char *text,
			   enum split_result result)
{
	return rows->in_last_cell &&
	       !(result != SPLIT_PROSE && cell_fits(text, CELL_ID)) &&
	       !header_find(&rows->candidate, rows->layouts, text);
}

static bool ends_in_lines(const struct rows *rows)
{
	const struct table_header *header = &rows->header;
	const struct header_field *last = &header->fields[header->count - 1];

	return header->separator != ' ' &&
	       (last->column->flags & COLUMN_LINES) && last->index >= 0 &&
	       *rows->split.cells[last->index];
}

static int take_line(struct rows *rows, char *line, struct diag *err)
{
	struct table_header *header = &rows->header;
	enum split_result result = SPLIT_PROSE;
	const char *text = line;

	if (rows->progress == NO_TABLE)
		return take_other_line(rows, line, SPLIT_PROSE, err);
	text += rows_marks(rows, line);
	take_out_emphasis(rows, line + (text - line));
	if (line_is_filler(text)) {
		if (!rows->row_count && header->separator == ' ' &&
		    !rows->pieces)
			header_apply_ruler(header, text);
		if (rows->progress == IN_TABLE && rows->row_count)
			rows->progress = AFTER_GAP;
		return 0;
	}
	if (line_is_prompt(text) && !rows->flowing)
		return take_other_line(rows, line, SPLIT_PROSE, err);
	if (header->separator == ' ' &&
	    (strstr(text, "...") || strchr(text, '\342')))
		take_out_elisions(line + (text - line));
	if (rows->pieces)
		return take_pieces(rows, line, err);
	if (!rows->row_count && header->separator == ' ' &&
	    ruler_length(text) > strspn(text, BLANKS) + 2) {
		return flow_from(rows, text);
	}
	if (!is_comment(text) && rows->progress != AFTER_PROSE) {
		size_t marks = (size_t)(text - line);

		text = line;
		if (rows_mend_row(rows, &text, err) < 0)
			return -1;
		line = text == line ? line : rows->joined.text;
		text = line + marks;
	}
	if (!is_comment(text))
		result = split_line(rows, &line, text, err);
	if (result == SPLIT_FAILED)
		return -1;
	if (header->separator == ' ' && begins_flow(rows, text, result))
		return flow_from(rows, text);
	if (result != SPLIT_ROW && continues_cell(rows, text, result)) {
		pass_over(rows);
		return 0;
	}
	return result == SPLIT_ROW ? 1
				   : take_other_line(rows, line, result, err);
}

int rows_next(struct rows *rows, struct diag *err)
{
	int status = 0;

	while (!status) {
		char *line;
		size_t blanks;

		if (rows->rest) {
			status = next_in_flow(rows, err);
			continue;
		}
		status = lines_line(&rows->lines, &line, err);
		if (status <= 0)
			return status;
		rows->line = rows->lines.line_number;
		wrap_note(&rows->wrap, strlen(line));
		blanks = line[strspn(line, " ")] ? 0 : rows->wrap.last;
		status = take_line(rows, line, err);
		rows->lone_blanks = blanks;
	}
	if (status > 0 && rows->passed_line) {
		rows->line = rows->passed_line;
		diag_set(err, "%s", rows->passed_cause.text);
		return refuse(rows, rows->header.layout, err);
	}
	if (status > 0) {
		rows->progress = IN_TABLE;
		rows->row_count++;
		rows->in_last_cell = ends_in_lines(rows);
	}
	return status;
}
