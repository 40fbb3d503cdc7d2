#include "config.h"

#include "read/text/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"

#define MARKUP "<&`\\"
#define BLANKS " \t"
#define DIGITS "0123456789"
#define REMARK_MAX 100
#define TAG_MAX 1024

enum tag_role {
	TAG_INLINE,
	TAG_BREAK,
	TAG_ROW,
	TAG_ROW_END,
	TAG_CELL,
	TAG_CELL_END,
};

static const struct {
	const char *name;
	enum tag_role opening, closing;
} tags[] = {
	{ "tr", TAG_ROW, TAG_ROW_END },
	{ "td", TAG_CELL, TAG_CELL_END },
	{ "th", TAG_CELL, TAG_CELL_END },
	{ "br", TAG_BREAK, TAG_BREAK },
	{ "p", TAG_INLINE, TAG_BREAK },
	{ "div", TAG_INLINE, TAG_BREAK },
	{ "li", TAG_INLINE, TAG_BREAK },
	{ "pre", TAG_BREAK, TAG_BREAK },
	{ "table", TAG_BREAK, TAG_BREAK },
	{ .name = "code" },
	{ .name = "span" },
	{ .name = "font" },
	{ .name = "tt" },
	{ .name = "a" },
	{ .name = "b" },
	{ .name = "i" },
	{ .name = "u" },
	{ .name = "em" },
	{ .name = "strong" },
	{ .name = "blockquote" },
	{ .name = "thead" },
	{ .name = "tbody" },
	{ .name = "html" },
	{ .name = "body" },
};

static const struct {
	const char *marked, *plain;
} spellings[] = {
	{ "&nbsp;", " " }, { "&#160;", " " },  { "&#xa0;", " " },
	{ "&#32;", " " },  { "&gt;", ">" },    { "&lt;", "<" },
	{ "&amp;", "&" },  { "&quot;", "\"" }, { "&#39;", "'" },
	{ "&#x27;", "'" }, { "&#43;", "+" },   { "&#124;", "|" },
	{ "\\_", "_" },    { "\\|", "|" },     { "\\-", "-" },
	{ "\\+", "+" },    { "`", "" },
};

int buffer_add(struct buffer *buffer, const char *text, size_t length,
	       struct diag *err)
{
	if (buffer->length + length > 2 * LIMIT_LINE_BYTES)
		return diag_fail(err,
				 "a row is longer than the limit of %zu MiB",
				 LIMIT_LINE_BYTES >> 20);
	if (array_reserve(&buffer->text, &buffer->room,
			  buffer->length + length + 1, 1) < 0)
		return diag_no_memory(err);
	memcpy(buffer->text + buffer->length, text, length);
	buffer->length += length;
	buffer->text[buffer->length] = '\0';
	return 0;
}

void lines_release(struct lines *feed)
{
	for (size_t i = 0; i < COUNT_OF(feed->ahead); i++)
		free(feed->ahead[i].line.text);
	free(feed->plain.text);
	free(feed->unfolded.text);
}

/* The length of the HTML tag at text, or 0. */
static size_t tag_length(const char *text, enum tag_role *role)
{
	bool closing = text[1] == '/';
	const char *name = text + 1 + closing, *end;
	size_t length = 0;

	while (isalpha((unsigned char)name[length]))
		length++;
	if (!name[length] || !strchr(" />", name[length]))
		return 0;
	for (size_t i = 0; i < COUNT_OF(tags); i++) {
		if (strlen(tags[i].name) != length ||
		    strncasecmp(name, tags[i].name, length) != 0)
			continue;
		end = memchr(name, '>', strnlen(name, TAG_MAX));
		*role = closing ? tags[i].closing : tags[i].opening;
		return end ? (size_t)(end - text) + 1 : 0;
	}
	return 0;
}

/* Move the text up to and including the next piece of markup to plain. */
static int convert_piece(struct lines *feed, enum tag_role *role,
			 struct diag *err)
{
	const char *at = feed->marked;
	size_t length = strcspn(at, MARKUP);

	*role = TAG_INLINE;
	if (!length && *at == '<' && (length = tag_length(at, role))) {
		feed->marked += length;
		return 0;
	}
	*role = TAG_INLINE;
	for (size_t i = 0; !length && i < COUNT_OF(spellings); i++) {
		size_t size = strlen(spellings[i].marked);

		if (!strncasecmp(at, spellings[i].marked, size)) {
			feed->marked += size;
			return buffer_add(&feed->plain, spellings[i].plain,
					  strlen(spellings[i].plain), err);
		}
	}
	length += !length;
	feed->marked += length;
	return buffer_add(&feed->plain, at, length, err);
}

/* A row of an HTML table may take many lines. */
static int continue_row(struct lines *feed, struct diag *err)
{
	char *line;
	size_t length;
	int status = input_line(feed->input, &line, &length, err);

	if (status > 0)
		feed->marked = line + strspn(line, BLANKS);
	return status;
}

/* Convert up to the next break. An HTML row gets a | after each cell. */
static int convert_line(struct lines *feed, struct diag *err)
{
	enum tag_role role = TAG_INLINE;
	bool in_row = false;
	size_t cell_start = 0;
	int status = 1;

	feed->plain.length = 0;
	if (buffer_add(&feed->plain, "", 0, err) < 0)
		return -1;
	while (status > 0 && role != TAG_ROW_END &&
	       (in_row || role != TAG_BREAK)) {
		if (!*feed->marked) {
			status = in_row ? continue_row(feed, err) : 0;
			continue;
		}
		if (convert_piece(feed, &role, err) < 0 ||
		    (role == TAG_CELL_END &&
		     buffer_add(&feed->plain, "|", 1, err) < 0))
			return -1;
		in_row |= role == TAG_ROW;
		if (role == TAG_CELL_END)
			cell_start = feed->plain.length;
		if (role == TAG_CELL && in_row)
			feed->plain.text[feed->plain.length = cell_start] =
				'\0';
	}
	if (status <= 0 || !*feed->marked)
		feed->marked = NULL;
	return status < 0 ? -1 : 1;
}

/* The quote that closes a string of JSON or else of CSV, or NULL. */
static const char *string_end(const char *at, bool json)
{
	for (at++; *at; at++)
		if ((json && *at == '\\' && at[1]) ||
		    (!json && *at == '"' && at[1] == '"'))
			at++;
		else if (*at == '"')
			return at[1 + (at[1] == ',' && json)] ? NULL : at;
	return NULL;
}

static void unquote(char *out, const char *at, const char *end, bool json)
{
	for (at++; at < end; at++) {
		bool escaped = *at == (json ? '\\' : '"');

		at += escaped;
		if (escaped && (*at == 'n' || *at == 't'))
			*out++ = *at == 'n' ? '\n' : '\t';
		else if (!escaped || *at != 'r')
			*out++ = *at;
	}
	*out = '\0';
}

/* A spreadsheet that took each line for one cell puts it in quotes, and a tool
 * that answers in JSON each line or all of them. Returns whether it was so. */
static bool take_off_quotes(char *line)
{
	char *start = line + strspn(line, " "), *value;
	const char *end;
	bool json;

	if (*start != '"')
		return false;
	value = strstr(start, "\": \"");
	if (value && strstr(value, "\\n") && value == strchr(start + 1, '"'))
		start = value + strlen("\": ");
	/* In JSON itself, a list of words has one on each line. */
	if (isalpha((unsigned char)start[1]) && !strpbrk(start, " |=;\\") &&
	    strcspn(start, ",") + 1 >= strlen(start))
		return false;
	json = start > line || strchr(start, '\\');
	end = string_end(start, json);
	if (!end && start == line && json)
		end = string_end(start, json = false);
	if (end)
		unquote(line, start, end, json);
	return end;
}

/* The next line of the input, or the first of those that it stands for. */
static int read_line(struct lines *feed, char **line, struct diag *err)
{
	size_t length;
	int status = input_line(feed->input, line, &length, err);

	feed->read_number = input_line_number(feed->input);
	if (status <= 0 || feed->literal || !take_off_quotes(*line))
		return status;
	feed->had_markup = true;
	feed->next_row = strchr(*line, '\n');
	if (feed->next_row) {
		*feed->next_row++ = '\0';
		feed->unfolded_line = feed->read_number;
	}
	return 1;
}

static int next_line(struct lines *feed, char **line, struct diag *err)
{
	int status;

	if (feed->next_row) {
		*line = feed->next_row;
		feed->next_row = strchr(*line, '\n');
		if (feed->next_row)
			*feed->next_row++ = '\0';
		return 1;
	}
	if (!feed->marked) {
		status = read_line(feed, line, err);
		if (status <= 0 || feed->literal || feed->next_row ||
		    !strpbrk(*line, MARKUP))
			return status;
		feed->had_markup = true;
		feed->marked = *line;
	}
	status = convert_line(feed, err);
	*line = feed->plain.text;
	return status;
}

static struct line_copy *copy_at(struct lines *feed, size_t skipped)
{
	return &feed->ahead[(feed->first_ahead + skipped) %
			    COUNT_OF(feed->ahead)];
}

int lines_line(struct lines *feed, char **line, struct diag *err)
{
	const struct line_copy *copy = copy_at(feed, 0);
	int status;

	if (!feed->ahead_count) {
		status = next_line(feed, line, err);
		feed->line_number = feed->read_number;
		return status;
	}
	feed->first_ahead++;
	feed->ahead_count--;
	feed->line_number = copy->number;
	*line = copy->line.text;
	return 1;
}

int lines_peek(struct lines *feed, size_t skipped, const char **line,
	       struct diag *err)
{
	/* So that only the first copies grow to hold long lines. */
	if (!feed->ahead_count)
		feed->first_ahead = 0;
	while (feed->ahead_count <= skipped) {
		struct line_copy *copy = copy_at(feed, feed->ahead_count);
		char *text;
		int status = next_line(feed, &text, err);

		if (status <= 0)
			return status;
		copy->line.length = 0;
		copy->number = feed->read_number;
		if (buffer_add(&copy->line, text, strlen(text), err) < 0)
			return -1;
		feed->ahead_count++;
	}
	*line = copy_at(feed, skipped)->line.text;
	return 1;
}

/* The bars in each row: the header ends at the first blank that follows one and
 * is not inside a heading, as in "Def QOS". */
static size_t bars_in_a_row(const char *line)
{
	size_t width = 0, bars = 0;
	bool figures = false, heading_goes_on = false;

	for (; *line; line++) {
		bars += *line == '|';
		figures |= bars && isdigit((unsigned char)*line);
		if (!figures && *line == ' ' && (!width || heading_goes_on))
			width = bars;
		if (!figures && *line == ' ')
			heading_goes_on =
				bars && isupper((unsigned char)line[1]);
		if (figures && !width)
			return 0;
	}
	return width >= 2 && bars >= 2 * width && bars % width == 0 ? width : 0;
}

int lines_unfold(struct lines *feed, const char *line, struct diag *err)
{
	size_t width = bars_in_a_row(line), bars = 0;
	char *at;

	/* A row that it has given already lies in the buffer. */
	if (!width || feed->ahead_count ||
	    !strpbrk(strchr(line, '|'), DIGITS) ||
	    feed->unfolded_line == feed->line_number)
		return 0;
	feed->unfolded.length = 0;
	if (buffer_add(&feed->unfolded, line, strlen(line), err) < 0)
		return -1;
	for (at = feed->unfolded.text; *at; at++) {
		bars += *at == '|';
		if (*at == ' ' && bars >= width) {
			*at = '\n';
			bars = 0;
		}
	}
	feed->next_row = feed->unfolded.text;
	feed->unfolded_line = feed->line_number;
	return 1;
}

size_t prefix_length(const char *line)
{
	size_t length = 0;

	for (size_t i = 0; i < PREFIX_MAX - 2 && line[i]; i++) {
		bool after_digit = i && isdigit((unsigned char)line[i - 1]);

		if (strchr(">#" DIGITS, line[i]) ||
		    (after_digit && strchr(":.)", line[i])))
			length = i + 1;
		else if (after_digit && !strncmp(line + i, " |", 2) &&
			 i + 4 < PREFIX_MAX)
			return i + 2;
		else if (!strchr(BLANKS, line[i]))
			break;
	}
	return length;
}

size_t prefix_match(const char *line, const char *prefix)
{
	const char *at = line;

	while (*(prefix += strspn(prefix, BLANKS))) {
		size_t digits = strspn(prefix, DIGITS);

		at += strspn(at, BLANKS);
		if (digits ? !isdigit((unsigned char)*at) : *at != *prefix)
			return 0;
		at += digits ? strspn(at, DIGITS) : 1;
		prefix += digits ? digits : 1;
	}
	return (size_t)(at - line);
}

size_t ruler_length(const char *text)
{
	const char *at = text + strspn(text, BLANKS);

	for (;;) {
		size_t dashes = strspn(at, "-=");

		if (!dashes || (at[dashes] && !strchr(BLANKS, at[dashes])))
			return (size_t)(at - text);
		at += dashes + strspn(at + dashes, BLANKS);
	}
}

/* As date, watch and squeue -l print it. */
static bool is_date_line(const char *line)
{
	char day[4] = "";

	if (*line < 'F' || *line > 'W' || strnlen(line, 8) < 8 ||
	    line[3] != ' ' || line[7] != ' ')
		return false;
	memcpy(day, line, 3);
	return strstr("Mon Tue Wed Thu Fri Sat Sun", day) && strchr(line, ':');
}

bool line_is_filler(const char *line)
{
	/* The last three bytes are an ellipsis. */
	static const char signs[] = BLANKS "-=+|:,;.\"~*<>#[]()\342\200\246";

	/* Most rows begin so, and strspn() is slow to start with this many. */
	line += strspn(line, " ");
	if (*line >= '0' && *line <= '9')
		return false;
	line += strspn(line, signs);
	if (!strncasecmp(line, "snip", 4))
		line += 4 + strspn(line + 4, signs);
	return !*line || is_date_line(line);
}

void take_out_bold(char *line)
{
	char *out = strstr(line, "**");

	if (!out || !strstr(out + 2, "**"))
		return;
	for (const char *at = out; *at; at++)
		if (at[0] == '*' && at[1] == '*')
			at++;
		else
			*out++ = *at;
	*out = '\0';
}

void take_out_remark(char *line, bool hash)
{
	/* The fourth is an arrow. */
	static const char *const signs[] = { " <-", " <=", " <<",
					     " \342\206\220", " # " };
	size_t length = strlen(line);
	char *tail = line + (length > REMARK_MAX ? length - REMARK_MAX : 0);

	for (size_t i = 0; i < COUNT_OF(signs) - !hash; i++) {
		char *sign = strstr(tail, signs[i]);

		if (sign && !strpbrk(sign + strspn(sign, " <="), "=|\"'") &&
		    sign > line + strspn(line, BLANKS))
			*sign = '\0';
	}
}
