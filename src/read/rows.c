#include "config.h"

#include "read/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "read/feed.h"
#include "read/header.h"
#include "read/split.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define CELL_LINES_MAX 200
#define FLOW_AHEAD 1024
#define STRAY_NUMBERS 4

/* How far the text has come since the header. */
enum progress {
	NO_TABLE,
	IN_TABLE,
	AFTER_GAP,   /* blank lines or the like since the last row */
	AFTER_PROSE, /* more rows may come, but other text is no fault */
};

struct rows {
	const struct layout *const *layouts;
	struct sieve sieve;
	struct feed feed;
	int (*visit)(char *, void *, struct diag *);
	void *context;

	struct header header, candidate;
	size_t table_count, row_count, header_line;
	size_t passed_count, first_passed;
	enum progress progress;
	bool flowing; /* line ends say nothing about where rows end */
	char mark;

	const char *rest; /* what is unread of a flowing line, or NULL */
	struct buffer joined, spare;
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

struct rows *rows_create(struct input *input,
			 const struct layout *const *layouts)
{
	struct rows *rows = calloc(1, sizeof(*rows));

	if (!rows)
		return NULL;
	rows->layouts = layouts;
	rows->feed.input = input;
	sieve_init(&rows->sieve, layouts);
	return rows;
}

void rows_destroy(struct rows *rows)
{
	if (!rows)
		return;
	feed_release(&rows->feed);
	free(rows->joined.text);
	free(rows->spare.text);
	free(rows->split.copy.text);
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

static int refuse(const struct rows *rows, const struct layout *layout,
		  struct diag *err)
{
	struct diag cause = { "" };

	if (err)
		cause = *err;
	if (layout->command)
		diag_set(err, "%s; use the output of '%s', as it is",
			 cause.text, layout->command);
	rows_locate(rows, -1, err);
	return -1;
}

/* Make *text our own, and add the next line if wanted() says so, or is NULL.
 * Returns whether it did, or -1. */
static int join_next(struct rows *rows, const char **text,
		     bool (*wanted)(const struct header *, const char *),
		     struct diag *err)
{
	struct buffer joined = rows->spare;
	const char *tail;
	char *line;
	int status;

	joined.length = 0;
	status = buffer_add(&joined, *text, strlen(*text), err);
	rows->spare = rows->joined;
	rows->joined = joined;
	if (status < 0)
		return -1;
	*text = joined.text;
	status = feed_line(&rows->feed, &line, err);
	if (status <= 0)
		return status;
	tail = line + prefix_match(line, rows->header.prefix);
	if (wanted && !wanted(&rows->header, tail)) {
		feed_hold(&rows->feed, line);
		return 0;
	}
	if (buffer_add(&rows->joined, " ", 1, err) < 0 ||
	    buffer_add(&rows->joined, tail, strlen(tail), err) < 0)
		return -1;
	*text = rows->joined.text;
	return 1;
}

/* Whether a line can be the wrapped rest of a row or of a ruler. */
static bool carries_on(const struct header *header, const char *line)
{
	const char *word = line + strspn(line, BLANKS);

	(void)header;
	/* Slurm's Key=Value listings begin with a capital; TRES do not. */
	if (*word >= 'A' && *word <= 'Z' && strchr(word, '='))
		return false;
	return *word && !strchr(word, '|');
}

static int begin_table(struct rows *rows, const char *line, struct diag *err)
{
	struct header *header = &rows->header;
	int joined = 1;

	*header = rows->candidate;
	rows->flowing = header->inline_rows;
	rows->feed.literal = rows->keeps_markup && !rows->feed.had_markup;
	while (header->separator == ' ' && !header->inline_rows &&
	       (joined = join_next(rows, &line, header_continues, err)) > 0 &&
	       header_find(&rows->candidate, rows->layouts, line)) {
		*header = rows->candidate;
		rows->flowing = true;
	}
	rows->rest = rows->flowing ? line + header->length : NULL;
	rows->progress = IN_TABLE;
	rows->table_count++;
	rows->header_line = rows->line;
	rows->row_count = rows->passed_line = 0;
	rows->mark = header->separator == ',' ? '.' : '\0';
	return joined < 0 ? -1 : 0;
}

/* Returns 1 if a table begins in the text, 0 if not, or -1. */
static int try_header(struct rows *rows, const char *text, struct diag *err)
{
	const struct layout *layout;

	if (!sieve_passes(&rows->sieve, text))
		return 0;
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
			joined = join_next(rows, &text, carries_on, err);
		else
			break;
	}
	if (joined < 0)
		return -1;
	if (!*text) {
		rows->rest = NULL;
		return 0;
	}
	result = split_words(&rows->split, &rows->header, text, true, err);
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
	const struct header *header = &rows->header;
	enum split_result result =
		split_delimited(&rows->split, header, text, err);
	int doubt = result == SPLIT_ROW
			    ? header->layout->doubt(rows->split.cells)
			    : -1;

	if (doubt >= 0 && doubt < DOUBT_UNLIKELY)
		return result;
	if (split_words(&rows->split, header, text, false, NULL) != SPLIT_ROW)
		return split_delimited(&rows->split, header, text, err);
	for (size_t i = 0; i < header->layout->count; i++)
		rows->split.indent[i] = -1;
	return SPLIT_ROW;
}

static enum split_result split_line(struct rows *rows, const char *text,
				    struct diag *err)
{
	enum split_result result;

	if (rows->header.separator == ' ')
		return split_words(&rows->split, &rows->header, text, false,
				   err);
	if (rows->header.separator == '\t' && rows->header.layout->doubt &&
	    !strstr(text, "\t\t") &&
	    (result = split_tabs(rows, text, err)) != SPLIT_OPEN)
		return result;
	for (int lines = 0; lines < CELL_LINES_MAX; lines++) {
		int joined;

		result =
			split_delimited(&rows->split, &rows->header, text, err);
		if (result != SPLIT_OPEN)
			return result;
		joined = join_next(rows, &text, NULL, err);
		if (joined < 0)
			return SPLIT_FAILED;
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

/* A line that did not make a clean row; result says how near it came. */
static int take_other_line(struct rows *rows, char *line,
			   enum split_result result, struct diag *err)
{
	bool expected =
		rows->progress == IN_TABLE ||
		(!rows->row_count && rows->line <= rows->header_line + 3) ||
		(rows->progress == AFTER_GAP && result == SPLIT_BAD);
	int known = 0;

	if (rows->visit && result != SPLIT_ODD)
		known = rows->visit(line, rows->context, err);
	if (known) {
		rows->progress = NO_TABLE;
		return known < 0 ? -1 : 0;
	}
	if (result != SPLIT_ODD && !(result == SPLIT_BAD && expected) &&
	    strchr(line, '|') && (known = feed_unfold(&rows->feed, line, err)))
		return known < 0 ? -1 : 0;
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
		if (!rows->passed_count++)
			rows->first_passed = rows->line;
	}
	return 0;
}

static size_t word_count(const char *text, size_t most)
{
	size_t count = 0;

	for (; count < most && *(text += strspn(text, BLANKS)); count++)
		text += strcspn(text, BLANKS);
	return count;
}

static int take_line(struct rows *rows, char *line, struct diag *err)
{
	struct header *header = &rows->header;
	enum split_result result = SPLIT_PROSE;
	const char *text = line;

	if (rows->progress == NO_TABLE)
		return take_other_line(rows, line, SPLIT_PROSE, err);
	if (*header->prefix)
		text += prefix_match(line, header->prefix);
	if (line_is_filler(text)) {
		if (!rows->row_count && header->separator == ' ')
			header_apply_ruler(header, text);
		if (rows->progress == IN_TABLE && rows->row_count)
			rows->progress = AFTER_GAP;
		return 0;
	}
	if (!rows->row_count && header->separator == ' ' &&
	    ruler_length(text) > strspn(text, BLANKS) + 2) {
		rows->flowing = true;
		rows->rest = text;
		return 0;
	}
	if (*text != '#')
		result = split_line(rows, text, err);
	if (result == SPLIT_FAILED)
		return -1;
	if (result == SPLIT_ROW)
		return 1;
	/* The header may have kept its line, and the rows lost theirs. */
	if (result == SPLIT_BAD && header->separator == ' ' &&
	    rows->progress == IN_TABLE &&
	    (rows->flowing ||
	     word_count(text, header->count + 3) == header->count + 3)) {
		rows->flowing = true;
		rows->rest = text;
		return 0;
	}
	return take_other_line(rows, line, result, err);
}

int rows_next(struct rows *rows, struct diag *err)
{
	int status = 0;

	while (!status) {
		char *line;

		if (rows->rest) {
			status = next_in_flow(rows, err);
			continue;
		}
		status = feed_line(&rows->feed, &line, err);
		if (status <= 0)
			return status;
		rows->line = rows->feed.line_number;
		status = take_line(rows, line, err);
	}
	if (status > 0 && rows->passed_line) {
		rows->line = rows->passed_line;
		diag_set(err, "%s", rows->passed_cause.text);
		return refuse(rows, rows->header.layout, err);
	}
	if (status > 0) {
		rows->progress = IN_TABLE;
		rows->row_count++;
	}
	return status;
}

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
	return input_name(rows->feed.input);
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
	diag_prefix(err, "%s:%zu", input_name(rows->feed.input), rows->line);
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

int rows_printed(struct rows *rows, int column, struct printed *printed,
		 struct diag *err)
{
	const char *text = cell_or_blank(rows, column);
	enum cell_type type = rows->header.layout->columns[column].type;
	char mark = rows->mark;
	int status;

	if (!*text) {
		*printed = (struct printed){ NAN, 0 };
		return 0;
	}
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

int rows_time(const struct rows *rows, int column, double *secs,
	      struct diag *err)
{
	return located(rows, column,
		       cell_time(cell_or_blank(rows, column), secs, err), err);
}

int rows_duration(const struct rows *rows, int column, double *secs,
		  struct diag *err)
{
	return located(rows, column,
		       cell_duration(cell_or_blank(rows, column), secs, err),
		       err);
}
