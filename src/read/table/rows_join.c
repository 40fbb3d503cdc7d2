/* Putting together the lines into which a table's header and rows were broken.
 */
#include "config.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "read/table/rows_private.h"
#include "util/array.h"
#include "util/units.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define PIECES_MAX 200

static int own_text(struct rows *rows, size_t blanks, const char **text,
		    struct diag *err)
{
	struct buffer *spare = &rows->spare;
	int status = 0;

	if (!blanks && *text == rows->joined.text)
		return 0;
	spare->length = 0;
	while (blanks-- && status == 0)
		status = buffer_add(spare, " ", 1, err);
	if (status < 0 || buffer_add(spare, *text, strlen(*text), err) < 0 ||
	    buffer_set(&rows->joined, spare->text, err) < 0)
		return -1;
	*text = rows->joined.text;
	return 0;
}

/* Whether the line before tail was broken where it had no blank. */
static bool is_seamless(const struct rows *rows, const char *tail)
{
	const struct buffer *text = &rows->joined;

	if (rows->header.separator == '|')
		return wrap_is_full(&rows->wrap) || !rows->wrap.last;
	if (!text->length || text->text[text->length - 1] == ' ' ||
	    !(isalnum((unsigned char)*tail) ||
	      (*tail && strchr(".,:=/+-_()", *tail))))
		return false;
	return rows->width ? rows->wrap.last == rows->width
			   : rows->open_width &&
				     rows->wrap.last > rows->header_width;
}

size_t rows_marks(const struct rows *rows, const char *line)
{
	size_t length = 0;

	if (*rows->header.prefix)
		return prefix_match(line, rows->header.prefix);
	/* A long header may have been wrapped away from its own. */
	while (line[length] == '>')
		length += 1 + (line[length + 1] == ' ');
	return length;
}

/* Whether a line can be all or the rest of a last cell of TRES. */
static bool may_end_with(const struct rows *rows, const char *line)
{
	static const char *const starts[] = { "cpu=",     "mem=",    "node=",
					      "billing=", "energy=", "gres/",
					      "license/", "bb/" };
	const struct table_header *header = &rows->header;

	if (header->fields[header->count - 1].column->type != CELL_TRES)
		return false;
	if (is_seamless(rows, line) && wrap_is_stump(line))
		return true;
	line += strspn(line, BLANKS);
	for (size_t i = 0;
	     isalpha((unsigned char)*line) && i < COUNT_OF(starts); i++)
		if (!strncasecmp(line, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* A later line without the table's prefix. */
static int peek(struct rows *rows, size_t skipped, const char **tail,
		struct diag *err)
{
	const char *line;
	int status = lines_peek(&rows->lines, skipped, &line, err);
	size_t marks;

	if (status <= 0)
		return status;
	marks = rows_marks(rows, line);
	*tail = line + marks +
		(marks && *rows->header.prefix && line[marks] == ' ');
	return 1;
}

static int take(struct rows *rows, bool seamless, const char *tail,
		const char **text, struct diag *err)
{
	char *line;

	lines_line(&rows->lines, &line, err);
	wrap_note(&rows->wrap, strlen(line));
	if (buffer_add(&rows->joined, " ", !seamless, err) < 0 ||
	    buffer_add(&rows->joined, tail, strlen(tail), err) < 0)
		return -1;
	*text = rows->joined.text;
	return 1;
}

int rows_join(struct rows *rows, const char **text,
	      bool (*wanted)(const struct rows *, const char *, const char *),
	      struct diag *err)
{
	const char *tail;
	int status = own_text(rows, 0, text, err) < 0
			     ? -1
			     : peek(rows, 0, &tail, err);

	if (status <= 0 || (wanted && !wanted(rows, *text, tail)))
		return status < 0 ? -1 : 0;
	return take(rows, wanted && is_seamless(rows, tail), tail, text, err);
}

size_t rows_count_bars(const char *text)
{
	size_t bars = 0;

	while ((text = strchr(text, '|'))) {
		bars++;
		text++;
	}
	return bars;
}

/* An empty table is a header alone, and the next may follow at once. */
static bool begins_table(const struct rows *rows, const char *line)
{
	struct table_header header;

	return header_find(&header, rows->layouts, line) &&
	       (header.fields[0].column->flags & COLUMN_FILLED);
}

bool rows_carry_on(const struct rows *rows, const char *text, const char *line)
{
	const char *word = line + strspn(line, BLANKS);

	(void)text;
	if (!*word)
		return *line && rows->wrapped;
	/* Slurm's Key=Value listings begin with a capital; most TRES do not. */
	if (isupper((unsigned char)*word) && strchr(word, '='))
		return may_end_with(rows, word);
	/* A prompt, a comment, JSON, or another of Slurm's listings. */
	if (strchr("$#{", *word) || strchr(word, '|') || strstr(word, " - '") ||
	    strstr(word, "Configuration data as of"))
		return false;
	return !isupper((unsigned char)*word) || !begins_table(rows, line);
}

/* Whether a line is more headings of a table with |, and no row. */
static bool has_more_headings(const struct rows *rows, const char *text,
			      const char *tail)
{
	const char *bar = strchr(tail, '|');

	(void)text;
	if (!*tail || !wrap_may_continue(&rows->wrap, tail) ||
	    tail[strspn(tail, LETTERS "| ")])
		return false;
	if (!bar)
		return is_one_word(tail) && wrap_is_full(&rows->wrap);

	return (!bar[1] || isupper((unsigned char)bar[1])) &&
	       !strstr(tail, "||") &&
	       (wrap_is_full(&rows->wrap) ||
		rows_count_bars(tail) + 1 < rows->header.count) &&
	       !begins_table(rows, tail);
}

static int mend_delimited_header(struct rows *rows, const char **text,
				 struct diag *err)
{
	int joined;

	for (int i = 0;
	     i < PIECES_MAX &&
	     (joined = rows_join(rows, text, has_more_headings, err)) > 0;
	     i++)
		if (header_find(&rows->candidate, rows->layouts, *text)) {
			rows->header = rows->candidate;
			rows->wrapped = true;
		}
	return joined < 0 ? -1 : 0;
}

/* Those that no layout lists: words that all begin with a capital. */
static bool has_other_headings(const struct rows *rows, const char *line)
{
	size_t words = 0;

	if (line[strspn(line, LETTERS " ")])
		return false;
	for (const char *at = line; *(at += strspn(at, " "));
	     at += strcspn(at, " "), words++)
		if (!isupper((unsigned char)*at))
			return false;
	return words >= (rows->wrapped ? 1 : 2) && !begins_table(rows, line);
}

/* A terminal breaks inside a heading, or keeps the blanks at the break. */
static bool note_break(struct rows *rows, const char *text, const char *tail)
{
	size_t length = rows->wrap.last;
	bool trailing = text[strlen(text) - 1] == ' ';
	bool inside = !trailing && wrap_is_full(&rows->wrap) &&
		      header_breaks_in_word(&rows->header, tail);

	if (!inside && !header_continues(&rows->header, tail) &&
	    !has_other_headings(rows, tail))
		return false;
	if ((inside || trailing) && wrap_is_full(&rows->wrap))
		rows->width = length;
	rows->open_width |=
		*tail == ' ' && length >= WRAP_LEAST - HEADING_MAX / 2;
	rows->header_width = rows->wrap.widest;
	return true;
}

/* Put a text and later lines side by side in spare, each as wide as the
 * terminal was. Returns 0 if one is wider. */
static int lay_out(struct rows *rows, const char *text, size_t skipped,
		   size_t count, struct diag *err)
{
	struct buffer *out = &rows->spare;

	out->length = 0;
	for (size_t i = 0; i < count; i++) {
		int status = i || !text ? peek(rows, skipped++, &text, err) : 1;

		if (status <= 0)
			return status < 0 ? -1 : i > 0;
		if (strlen(text) > rows->width)
			return 0;
		while (out->length < i * rows->width)
			if (buffer_add(out, " ", 1, err) < 0)
				return -1;
		if (buffer_add(out, text, strlen(text), err) < 0)
			return -1;
	}
	return 1;
}

/* The lines that the header takes, if a ruler follows them, and the length of
 * the ruler's first. */
static int count_pieces(struct rows *rows, size_t *length, struct diag *err)
{
	for (size_t pieces = 1; 2 * pieces <= LINES_AHEAD; pieces++) {
		const char *line;
		int status = peek(rows, pieces - 1, &line, err);

		if (status <= 0 || strpbrk(line, "0123456789") ||
		    (*length = strlen(line)) > WRAP_MOST)
			return status < 0 ? -1 : 0;
		if (*line == '-')
			return *length >= WRAP_LEAST &&
					       !line[ruler_length(line)]
				       ? (int)pieces
				       : 0;
	}
	return 0;
}

static int fits_its_ruler(struct rows *rows, const char *text, size_t pieces,
			  struct diag *err)
{
	struct table_header *header = &rows->candidate;
	int status = lay_out(rows, text, 0, pieces, err);

	if (status <= 0 ||
	    !header_find(header, rows->layouts, rows->spare.text) ||
	    header->inline_rows)
		return status < 0 ? -1 : 0;
	status = lay_out(rows, NULL, pieces - 1, pieces, err);
	if (status > 0 && line_is_filler(rows->spare.text))
		header_apply_ruler(header, rows->spare.text);
	if (status <= 0 || !header->ruled)
		return status < 0 ? -1 : 0;
	/* A mail client may have broken these two at the same places. */
	header->by_position = true;
	for (size_t row = 0; row < 3 && (row + 3) * pieces <= LINES_AHEAD;
	     row++) {
		status = lay_out(rows, NULL, (row + 2) * pieces - 1, pieces,
				 err);
		if (status <= 0)
			return status < 0 ? -1 : row > 0;
		if (split_blanks(&rows->split, header, rows->spare.text, false,
				 NULL) != SPLIT_ROW)
			return row > 0 &&
			       !strpbrk(rows->spare.text, "0123456789");
	}
	return 1;
}

/* A terminal breaks every line at the same columns, and the ruler proves where.
 * Blank cells and indentation then survive. Returns whether it is so, or -1. */
static int mend_by_ruler(struct rows *rows, const char *text, struct diag *err)
{
	size_t length = 0, marks = rows_marks(rows, text);
	int pieces = count_pieces(rows, &length, err), status = 0;
	char *line;

	if (pieces < 2)
		return pieces < 0 ? -1 : 0;
	text += marks + (marks && text[marks] == ' ');
	/* The ruler's first line may have lost a blank at its end. */
	for (size_t lost = 0; !status && lost <= 1; lost++) {
		rows->width = length + lost;
		status = fits_its_ruler(rows, text, (size_t)pieces, err);
	}
	if (status <= 0) {
		rows->width = 0;
		return status;
	}
	memcpy(rows->candidate.prefix, rows->header.prefix, PREFIX_MAX);
	rows->header = rows->candidate;
	rows->pieces = (size_t)pieces;
	for (int i = 1; i < 2 * pieces; i++)
		lines_line(&rows->lines, &line, err);
	return 1;
}

int rows_take_pieces(struct rows *rows, const char **text, struct diag *err)
{
	size_t marks = rows_marks(rows, *text);
	enum split_result result;
	char *line;
	int status;

	if (own_text(rows, 0, text, err) < 0)
		return -1;
	marks += marks && *rows->header.prefix && (*text)[marks] == ' ';
	status = lay_out(rows, *text + marks, 0, rows->pieces, err);
	if (status <= 0)
		return status;
	result = split_blanks(&rows->split, &rows->header, rows->spare.text,
			      false, err);
	for (size_t i = 1; result == SPLIT_ROW && i < rows->pieces; i++)
		lines_line(&rows->lines, &line, err);
	return result == SPLIT_FAILED ? -1 : result == SPLIT_ROW;
}

int rows_mend_header(struct rows *rows, const char **text, struct diag *err)
{
	struct table_header *header = &rows->header;
	const char *tail;
	int status;

	rows->wrap = (struct wrap){ rows->wrap.last, rows->wrap.last };
	rows->width = rows->pieces = 0;
	rows->open_width = rows->wrapped = false;
	if (header->separator == '|' && !*header->delimiter)
		return mend_delimited_header(rows, text, err);
	if (header->separator != ' ' || header->inline_rows)
		return 0;
	status = own_text(rows, 0, text, err) < 0
			 ? -1
			 : mend_by_ruler(rows, *text, err);
	if (status)
		return status < 0 ? -1 : 0;
	while (!header->inline_rows) {
		status = own_text(rows, 0, text, err) < 0
				 ? -1
				 : peek(rows, 0, &tail, err);
		if (status <= 0 || !note_break(rows, *text, tail))
			return status < 0 ? -1 : 0;
		if (take(rows,
			 header_breaks_in_word(header, tail) && rows->width &&
				 is_seamless(rows, tail),
			 tail, text, err) < 0)
			return -1;
		if (!header_find(&rows->candidate, rows->layouts, *text))
			break;
		*header = rows->candidate;
		rows->flowing = rows->wrapped = true;
	}
	return 0;
}

/* Whether a line is more of a row: cells that it lacks, or the end of its last.
 */
static bool has_more_cells(const struct rows *rows, const char *text,
			   const char *tail)
{
	size_t wanted = rows->header.count - 1,
	       bars = rows_count_bars(text + rows_marks(rows, text));
	enum cell_type last = rows->header.fields[wanted].column->type;

	if (!*tail || !wrap_may_continue(&rows->wrap, tail) ||
	    bars + rows_count_bars(tail) > wanted)
		return false;
	if (bars < wanted)
		return true;
	if (!wrap_is_full(&rows->wrap) || !is_one_word(tail))
		return false;
	if (split_is_numeric(last))
		return !tail[strspn(tail, "0123456789.+-eE")] ||
		       strstr("inf", tail);
	return last == CELL_TRES ? wrap_is_stump(tail)
				 : rows->wrapped && !strpbrk(tail, "@$#>");
}

/* The last heading stands at the left of its column, so the header may fit
 * where a row does not. */
static int mend_last_tres(struct rows *rows, const char **text,
			  struct diag *err)
{
	const char *tail;
	int status;
	bool begun;

	/* It ends where a heading at the right does. */
	if (rows->wrap.last == rows->header.length)
		return 0;
	status = own_text(rows, 0, text, err) < 0 ? -1
						  : peek(rows, 0, &tail, err);

	if (status <= 0 || !wrap_may_continue(&rows->wrap, tail))
		return status;
	begun = wrap_is_full(&rows->wrap) &&
		rows->wrap.last > rows->header.length &&
		(*text)[rows->joined.length - 1] != ' ';
	if (begun && (wrap_is_stump(tail) ||
		      (islower((unsigned char)*tail) && is_one_word(tail))))
		return take(rows, true, tail, text, err);
	if (may_end_with(rows, tail) &&
	    is_one_word(tail + strspn(tail, BLANKS)) && !strchr(*text, '='))
		return take(rows, false, tail, text, err);
	return 0;
}

int rows_mend_row(struct rows *rows, const char **text, struct diag *err)
{
	const struct table_header *header = &rows->header;
	const struct column *last = header->fields[header->count - 1].column;
	size_t blanks = rows->lone_blanks, bars;
	bool mended = false;
	int joined = 1;

	if (header->separator == ' ' && !rows->wrapped &&
	    last->type == CELL_TRES && !(last->flags & COLUMN_SPARE))
		return mend_last_tres(rows, text, err) < 0 ? -1 : 0;
	if (header->separator != '|' || *header->delimiter ||
	    rows->wrap.last > WRAP_MOST)
		return 0;
	/* Most rows are whole, and leave no doubt of it. */
	bars = rows_count_bars(*text + rows_marks(rows, *text));
	if (!bars || bars >= header->count ||
	    (bars + 1 == header->count && !wrap_is_full(&rows->wrap)))
		return 0;
	for (int i = 0;
	     i < PIECES_MAX &&
	     (joined = rows_join(rows, text, has_more_cells, err)) > 0;
	     i++)
		mended = rows->wrapped = true;
	if (joined < 0)
		return -1;
	/* The indentation may have been the only place to break it. */
	return mended && **text != ' ' ? own_text(rows, blanks, text, err) : 0;
}
