#include "config.h"

#include "read/text/lines.h"

#include <ctype.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "read/text/html.h"
#include "read/text/scrub.h"
#include "util/array.h"
#include "util/units.h"

#define DIGITS "0123456789"
#define REMARK_MAX 100

int buffer_add(struct buffer *buffer, const char *text, size_t length,
	       struct diag *err)
{
	FILE *out = buffer->stream;

	if (buffer->length + length > 2 * LIMIT_LINE_BYTES)
		return diag_fail(err,
				 "a row is longer than the limit of %zu MiB",
				 LIMIT_LINE_BYTES >> 20);
	if (!out)
		out = buffer->stream =
			open_memstream(&buffer->text, &buffer->size);
	if (!out || fseek(out, (long)buffer->length, SEEK_SET) < 0 ||
	    fwrite(text, 1, length, out) < length || fputc('\0', out) < 0 ||
	    fflush(out) != 0)
		return diag_no_memory(err);
	buffer->length += length;
	return 0;
}

int buffer_set(struct buffer *buffer, const char *text, struct diag *err)
{
	buffer->length = 0;
	return buffer_add(buffer, text, strlen(text), err);
}

void buffer_release(struct buffer *buffer)
{
	if (buffer->stream)
		fclose(buffer->stream);
	free(buffer->text);
}

void lines_release(struct lines *lines)
{
	for (size_t i = 0; i < COUNT_OF(lines->ahead); i++)
		buffer_release(&lines->ahead[i].line);
	buffer_release(&lines->html);
	buffer_release(&lines->unfolded);
	free(lines->plain);
}

/* Take out backticks, and the backslashes of Markdown's escapes. Returns
 * whether there were any. */
static bool take_out_markdown(char *line)
{
	char *out = strpbrk(line, "`\\");
	const char *at = out;

	if (!out)
		return false;
	for (; *at; at++)
		if (*at != '`' &&
		    !(*at == '\\' && at[1] && strchr("_|-+", at[1])))
			*out++ = *at;
	*out = '\0';
	return out != at;
}

/* A row of an HTML table may take many lines. */
static int convert_html(struct lines *lines, char **line, struct diag *err)
{
	bool open = html_row_is_open(*line, false);
	int status = buffer_set(&lines->html, *line, err);
	size_t length;

	while (open && status >= 0 &&
	       (status = input_line(lines->input, line, &length, err)) > 0) {
		size_t indent = strspn(*line, BLANKS);

		open = html_row_is_open(*line, true);
		status = buffer_add(&lines->html, *line + indent,
				    length - indent, err);
	}
	if (status < 0)
		return -1;
	free(lines->plain);
	*line = lines->plain = html_to_text(lines->html.text);
	return *line ? 0 : diag_no_memory(err);
}

/* If the text at start is one string of JSON, put its value in line. */
static bool unquote_json(char *line, const char *start)
{
	json_tokener *tokener = json_tokener_new();
	json_object *string =
		tokener ? json_tokener_parse_ex(tokener, start, -1) : NULL;
	const char *rest = string ? start + tokener->char_offset : NULL;
	bool whole = rest && !rest[*rest == ','];

	/* Each escape is longer than what it stands for. */
	if (whole)
		snprintf(line, strlen(line), "%s",
			 json_object_get_string(string));
	json_object_put(string);
	if (tokener)
		json_tokener_free(tokener);
	return whole;
}

/* The same for a line that is one cell of CSV. */
static bool unquote_csv(char *line)
{
	const char *start = line + strspn(line, " "), *end = start + 1;

	while ((end = strchr(end, '"')) && end[1] == '"')
		end += 2;
	if (!end || end[1])
		return false;
	for (start++; start < end; start += 1 + (*start == '"'))
		*line++ = *start;
	*line = '\0';
	return true;
}

/* A spreadsheet that took each line for one cell puts it in quotes, and a tool
 * that answers in JSON each line or all of them. Returns whether it was so. */
static bool take_off_quotes(char *line)
{
	char *start = line + strspn(line, " "), *value;

	if (*start != '"')
		return false;
	value = strstr(start, "\": \"");
	if (value && strstr(value, "\\n") && value == strchr(start + 1, '"'))
		start = value + strlen("\": ");
	/* In JSON itself, a list of words has one on each line. */
	if (isalpha((unsigned char)start[1]) && !strpbrk(start, " |=;\\") &&
	    strcspn(start, ",") + 1 >= strlen(start))
		return false;
	if (start > line)
		return unquote_json(line, start);
	return (strchr(line, '\\') && unquote_json(line, line)) ||
	       unquote_csv(line);
}

/* Read a line, and make next_row the rows that it stands for, if it has quotes
 * or markup. */
static int read_line(struct lines *lines, char **line, struct diag *err)
{
	size_t length;
	int status = input_line(lines->input, line, &length, err);
	bool marked;

	lines->read_number = input_line_number(lines->input);
	lines->last_had_markup = false;
	if (status <= 0 || lines->literal || text_begins_json(*line))
		return status;
	marked = take_off_quotes(*line);
	if (strchr(*line, '\n')) {
		lines->unfolded_line = lines->read_number;
	} else if (html_is_in(*line)) {
		marked = true;
		if (convert_html(lines, line, err) < 0)
			return -1;
	}
	if (take_out_markdown(*line) || marked) {
		lines->had_markup = lines->last_had_markup = true;
		lines->next_row = *line;
	}
	return 1;
}

static int next_line(struct lines *lines, char **line, struct diag *err)
{
	int status = lines->next_row ? 1 : read_line(lines, line, err);
	size_t length;

	if (status <= 0 || !lines->next_row)
		return status;
	*line = lines->next_row;
	length = strcspn(*line, "\n");
	lines->next_row = (*line)[length] ? *line + length + 1 : NULL;
	/* Escapes and entities can spell out any character. */
	scrub_text(*line, length);
	return 1;
}

static struct line_copy *copy_at(struct lines *lines, size_t skipped)
{
	return &lines->ahead[(lines->first_ahead + skipped) %
			     COUNT_OF(lines->ahead)];
}

int lines_line(struct lines *lines, char **line, struct diag *err)
{
	const struct line_copy *copy = copy_at(lines, 0);
	int status;

	if (!lines->ahead_count) {
		status = next_line(lines, line, err);
		lines->line_number = lines->read_number;
		return status;
	}
	lines->first_ahead++;
	lines->ahead_count--;
	lines->line_number = copy->number;
	*line = copy->line.text;
	return 1;
}

int lines_peek(struct lines *lines, size_t skipped, const char **line,
	       struct diag *err)
{
	/* So that only the first copies grow to hold long lines. */
	if (!lines->ahead_count)
		lines->first_ahead = 0;
	while (lines->ahead_count <= skipped) {
		struct line_copy *copy = copy_at(lines, lines->ahead_count);
		char *text;
		int status = next_line(lines, &text, err);

		if (status <= 0)
			return status;
		copy->number = lines->read_number;
		if (buffer_set(&copy->line, text, err) < 0)
			return -1;
		lines->ahead_count++;
	}
	*line = copy_at(lines, skipped)->line.text;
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

int lines_unfold(struct lines *lines, const char *line, struct diag *err)
{
	size_t width = bars_in_a_row(line), bars = 0;
	char *at;

	/* A row that it has given already lies in the buffer. */
	if (!width || lines->ahead_count ||
	    !strpbrk(strchr(line, '|'), DIGITS) ||
	    lines->unfolded_line == lines->line_number)
		return 0;
	if (buffer_set(&lines->unfolded, line, err) < 0 ||
	    (lines->next_row &&
	     (buffer_add(&lines->unfolded, "\n", 1, err) < 0 ||
	      buffer_add(&lines->unfolded, lines->next_row,
			 strlen(lines->next_row), err) < 0)))
		return -1;
	for (at = lines->unfolded.text; *at && *at != '\n'; at++) {
		bars += *at == '|';
		if (*at == ' ' && bars >= width) {
			*at = '\n';
			bars = 0;
		}
	}
	lines->next_row = lines->unfolded.text;
	lines->unfolded_line = lines->line_number;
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

bool text_begins_json(const char *text)
{
	return *text == '{' &&
	       strchr("\"\r\n", text[1 + strspn(text + 1, " ")]);
}

bool line_is_prompt(const char *line)
{
	const char *sign;

	line += strspn(line, BLANKS);
	sign = line + strcspn(line, "$#|");
	if (!*sign || *sign == '|' || sign - line > PREFIX_MAX ||
	    (sign[1] && sign[1] != ' ') || isdigit((unsigned char)*line))
		return false;
	/* As "$", "bash-5.1$", "[ann@login ~]$" and "root@head:/tmp#" are. */
	return memchr(line, '@', (size_t)(sign - line))
		       ? sign[-1] != ' ' || *sign == '$'
		       : *sign == '$' &&
				 !memchr(line, ' ', (size_t)(sign - line));
}

void take_out_elisions(char *line)
{
	for (char *at = line; *(at += strspn(at, BLANKS));) {
		size_t length = strcspn(at, BLANKS);

		if (length >= 3 &&
		    (strspn(at, ".") == length ||
		     !strncmp(at, "\342\200\246", length) ||
		     !strncmp(at, "[...]", length > 5 ? length : 5)))
			memset(at, ' ', length);
		at += length;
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
