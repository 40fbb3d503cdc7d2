#include "config.h"

#include "read/table/header.h"

#include <stdio.h>
#include <string.h>

#include "util/array.h"
#include "util/units.h"

#define DELIMITED_MAX 16384
#define HEADING_WORDS_MAX 3
#define RUN_TOGETHER_LEAST 16

static const struct column unlisted = { "", CELL_WORD, 0 };

/* A letter or digit in lower case; 0 for what names ignore. */
static unsigned char fold(char c)
{
	if (c >= 'A' && c <= 'Z')
		return (unsigned char)(c - 'A' + 'a');
	if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80))
		return (unsigned char)c;
	return 0;
}

/* How much of text the longest of the names covers; 0 if none begins it. */
static size_t name_covers(const char *names, const char *text, size_t length)
{
	size_t best = 0;

	while (*names) {
		size_t at = 0;

		for (; *names && *names != '|'; names++) {
			if (!fold(*names))
				continue;
			while (at < length && !fold(text[at]))
				at++;
			if (at == length || fold(text[at++]) != fold(*names))
				break;
		}
		if (!*names || *names == '|') {
			while (at < length && !fold(text[at]))
				at++;
			best = at > best ? at : best;
		}
		names += strcspn(names, "|");
		names += *names == '|';
	}
	return best;
}

/* The first column of that name which the header does not have yet, or -1. */
static int free_column(const struct table_header *header, const char *text,
		       size_t length)
{
	const struct layout *layout = header->layout;

	if (!length || length >= HEADING_MAX)
		return -1;
	for (size_t i = 0; i < layout->count; i++)
		if (header->place[i] < 0 &&
		    name_covers(layout->columns[i].names, text, length) ==
			    length)
			return (int)i;
	return -1;
}

static void begin(struct table_header *header, const struct layout *layout,
		  char separator)
{
	header->layout = layout;
	header->separator = separator;
	*header->delimiter = '\0';
	header->ruled = header->inline_rows = header->by_position = false;
	header->count = 0;
	for (size_t i = 0; i < LAYOUT_COLUMNS_MAX; i++) {
		header->place[i] = -1;
		header->blank_row[i] = NULL;
	}
}

/* Returns whether the layout lists it. */
static bool add_field(struct table_header *header, const char *line,
		      size_t start, size_t end)
{
	struct header_field *field = &header->fields[header->count];
	size_t first = start + strspn(line + start, BLANKS "\"");

	field->index = free_column(header, line + start, end - start);
	field->column = field->index < 0
				? &unlisted
				: &header->layout->columns[field->index];
	field->start = start;
	field->end = end;
	while (end > first && strchr(BLANKS "\"", line[end - 1]))
		end--;
	snprintf(field->heading, sizeof(field->heading), "%.*s",
		 end > first ? (int)(end - first) : 0, line + first);
	if (field->index >= 0) {
		header->place[field->index] = (int)header->count;
		header->blank_row[field->index] = "";
	}
	header->count++;
	return field->index >= 0;
}

static size_t listed_count(const struct table_header *header)
{
	size_t count = 0;

	for (size_t i = 0; i < header->count; i++)
		count += header->fields[i].index >= 0;
	return count;
}

static bool is_accepted(const struct table_header *header)
{
	const struct layout *layout = header->layout;
	bool present[LAYOUT_COLUMNS_MAX] = { false };

	for (size_t i = 0; i < layout->count; i++) {
		present[i] = header->place[i] >= 0;
		if (!present[i] && (layout->columns[i].flags & COLUMN_NEEDED))
			return false;
	}
	return listed_count(header) >= 2 &&
	       (!layout->accepts || layout->accepts(present));
}

static void set_prefix(struct table_header *header, const char *line,
		       size_t length)
{
	while (length && strchr(BLANKS, line[length - 1]))
		length--;
	if (length >= PREFIX_MAX)
		length = 0;
	memcpy(header->prefix, line, length);
	header->prefix[length] = '\0';
}

/* Rows have run into it, or tabs stand for the blanks of "Raw Shares". */
static bool is_garbled(const struct table_header *header, const char *line)
{
	for (size_t i = 1; i < header->count; i++) {
		const struct header_field *field = &header->fields[i];

		if (header->separator == '|' &&
		    cell_fits(field->heading, CELL_FRACTION))
			return true;
		if (header->separator == '\t' && *field->heading &&
		    *field[-1].heading && field[-1].index < 0 &&
		    free_column(header, line + field[-1].start,
				field->end - field[-1].start) >= 0)
			return true;
	}
	return false;
}

static bool split_at(struct table_header *header, const struct layout *layout,
		     const char *line, size_t skipped, char separator)
{
	size_t at = skipped;

	begin(header, layout, separator);
	set_prefix(header, line, skipped);
	do {
		size_t end = at;
		bool quoted = false;

		for (; line[end] && (quoted || line[end] != separator); end++)
			quoted ^= line[end] == '"';
		if (header->count == FIELDS_MAX)
			return false;
		/* Blanks that pad a heading do not count against it. */
		at += strspn(line + at, " ");
		header->length = end;
		while (end > at && line[end - 1] == ' ')
			end--;
		add_field(header, line, at, end);
		at = header->length;
	} while (line[at++]);
	if (is_garbled(header, line))
		return false;
	if (skipped && header->fields[0].index < 0 &&
	    *header->fields[0].heading)
		return false;
	return is_accepted(header);
}

/* A prompt or a log's time stamp may stand before the first heading. */
static size_t words_before(const char *line)
{
	size_t length = strcspn(line, "|");

	while (length && line[length - 1] == ' ')
		length--;

	while (length && line[length - 1] != ' ')
		length--;
	return length;
}

/* Tabs among runs of blanks only align, and part nothing. */
static bool may_separate(const char *line, char separator)
{
	const char *headings = line + prefix_length(line);

	return strchr(line, separator) &&
	       (separator != '\t' ||
		!(strstr(headings, "\t ") || strstr(headings, "  ")));
}

static bool find_delimited(struct table_header *header,
			   const struct layout *layout, const char *line)
{
	if (strnlen(line, DELIMITED_MAX) == DELIMITED_MAX)
		return false;
	for (const char *separator = "|;,\t"; *separator; separator++) {
		const size_t skips[] = { prefix_length(line),
					 *separator == '|' ? words_before(line)
							   : 0,
					 0 };

		if (!may_separate(line, *separator))
			continue;
		for (size_t i = 0; i < COUNT_OF(skips); i++)
			if ((skips[i] || i + 1 == COUNT_OF(skips)) &&
			    split_at(header, layout, line, skips[i],
				     *separator))
				return true;
	}
	return false;
}

/* Not blanks, quotes, a usual separator, or a sign that joins words. */
static bool is_own_delimiter(const char *text, size_t length)
{
	size_t signs = 0;

	for (size_t i = 0; i < length; i++)
		signs += text[i] != ' ';
	return signs && length < DELIMITER_MAX &&
	       strcspn(text, "\t\"") >= length &&
	       (signs > 1 || !strchr("|;,/-_.=", text[strspn(text, " ")]));
}

/* sacct and sprio take any signs to part their cells. Those after the first
 * heading must follow each other one too. */
static bool find_own_delimiter(struct table_header *header,
			       const struct layout *layout, const char *line)
{
	char delimiter[DELIMITER_MAX], bars[DELIMITED_MAX];
	size_t skipped = prefix_length(line), length = 0, size = skipped;
	const char *at = line + skipped + strspn(line + skipped, " ");

	while (fold(*at) && !(*at & 0x80))
		at++;
	while (at[length] && (!fold(at[length]) || (at[length] & 0x80)))
		length++;
	if (!is_own_delimiter(at, length) ||
	    strnlen(line, DELIMITED_MAX) == DELIMITED_MAX)
		return false;
	snprintf(delimiter, sizeof(delimiter), "%.*s", (int)length, at);
	memcpy(bars, line, skipped);
	for (at = line + skipped; *at;)
		if (!strncmp(at, delimiter, length)) {
			bars[size++] = '|';
			at += length;
		} else if (fold(*at) || *at == '_' ||
			   (*at == ' ' &&
			    (size == skipped || bars[size - 1] == ' '))) {
			bars[size++] = *at++;
		} else {
			return false;
		}
	bars[size] = '\0';
	if (!split_at(header, layout, bars, skipped, '|') || header->count < 3)
		return false;
	memcpy(header->delimiter, delimiter, length + 1);
	return true;
}

/* The end of the heading at start: a name may be several words. */
static size_t heading_end(const struct table_header *header, const char *line,
			  size_t start)
{
	size_t end = start + strcspn(line + start, BLANKS), best = end;

	for (int words = 1; words < HEADING_WORDS_MAX; words++) {
		if (!line[end] || !fold(line[end + 1]))
			break;
		end += 1 + strcspn(line + end + 1, BLANKS);
		if (free_column(header, line + start, end - start) >= 0)
			best = end;
	}
	return best;
}

static bool is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

/* Take as fields the words from start on that could be headings. Returns where
 * the next word begins. */
static size_t take_headings(struct table_header *header, const char *line,
			    size_t start, bool any_word)
{
	size_t at = start;

	while (line[at] && header->count < FIELDS_MAX) {
		size_t end = heading_end(header, line, at);
		bool word =
			any_word ? fold(line[at]) >= 'a' : is_capital(line[at]);

		if (!word && free_column(header, line + at, end - at) < 0)
			break;
		add_field(header, line, at, end);
		at = end + strspn(line + end, BLANKS);
	}
	if (header->count)
		header->length = header->fields[header->count - 1].end;
	return at;
}

/* A line of nothing but headings. */
static bool find_whole_line(struct table_header *header,
			    const struct layout *layout, const char *line)
{
	size_t start = prefix_length(line), capitals = 0;

	begin(header, layout, ' ');
	set_prefix(header, line, start);
	start += strspn(line + start, BLANKS);
	if (line[take_headings(header, line, start, true)])
		return false;
	for (size_t i = 0; i < header->count; i++)
		capitals += is_capital(*header->fields[i].heading);
	/* Not "the Account and User": headings are all in one style. */
	if (capitals < header->count &&
	    (capitals || listed_count(header) * 2 <= header->count) &&
	    listed_count(header) < header->count)
		return false;
	return is_accepted(header);
}

/* Headings at start, with other text before or after them. If they are not of
 * the layout, fewer of them are not either: *tried says where they end. */
static bool find_inside(struct table_header *header,
			const struct layout *layout, const char *line,
			size_t start, size_t *tried)
{
	size_t next;

	begin(header, layout, ' ');
	if (free_column(header, line + start,
			heading_end(header, line, start) - start) < 0)
		return false;
	*tried = next = take_headings(header, line, start, false);
	if (line[next] && !ruler_length(line + next)) {
		while (header->fields[header->count - 1].index < 0)
			header->count--;
		header->length = header->fields[header->count - 1].end;
	}
	header->inline_rows = line[next] != '\0';
	set_prefix(header, line,
		   header->inline_rows ? prefix_length(line) : start);
	return listed_count(header) >= 3 && is_accepted(header);
}

/* Bounds count from the end of the prefix, as they will in the rows. */
static bool found(struct table_header *header)
{
	size_t skipped = strlen(header->prefix);

	for (size_t i = 0; i < header->count; i++) {
		header->fields[i].start -= skipped;
		header->fields[i].end -= skipped;
	}
	return true;
}

bool header_find(struct table_header *header,
		 const struct layout *const *layouts, const char *line)
{
	size_t tried[LAYOUTS_MAX] = { 0 };

	for (size_t i = 0; layouts[i]; i++)
		if (find_own_delimiter(header, layouts[i], line) ||
		    find_delimited(header, layouts[i], line) ||
		    find_whole_line(header, layouts[i], line))
			return found(header);
	for (size_t at = prefix_length(line); line[at];) {
		at += strspn(line + at, BLANKS);
		for (size_t i = 0;
		     is_capital(line[at]) && i < LAYOUTS_MAX && layouts[i]; i++)
			if (at >= tried[i] && find_inside(header, layouts[i],
							  line, at, &tried[i]))
				return found(header);
		at += strcspn(line + at, BLANKS);
	}
	return false;
}

bool header_continues(const struct table_header *header, const char *line)
{
	const struct header_field *last = &header->fields[header->count - 1];
	size_t start = strspn(line, BLANKS);
	size_t length = heading_end(header, line, start) - start;
	char joined[2 * HEADING_MAX];

	if (!is_capital(line[start]) || length >= HEADING_MAX)
		return false;
	/* The break may fall inside "Raw Usage". */
	snprintf(joined, sizeof(joined), "%s%.*s", last->heading, (int)length,
		 line + start);
	return free_column(header, line + start, length) >= 0 ||
	       free_column(header, joined, strlen(joined)) >= 0;
}

bool header_breaks_in_word(const struct table_header *header, const char *line)
{
	const struct header_field *last = &header->fields[header->count - 1];
	size_t length = strcspn(line, BLANKS);
	char joined[2 * HEADING_MAX];

	if (!length || length >= HEADING_MAX)
		return false;
	snprintf(joined, sizeof(joined), "%s%.*s", last->heading, (int)length,
		 line);
	return free_column(header, joined, strlen(joined)) >= 0 &&
	       !(is_capital(*line) && line[1] >= 'a' &&
		 strchr(header->fields[header->count / 2].heading, ' '));
}

void header_apply_ruler(struct table_header *header, const char *line)
{
	struct header_field *fields = header->fields;
	size_t starts[FIELDS_MAX], ends[FIELDS_MAX], count = 0;
	size_t at = strspn(line, " ");

	/* A collapsed ruler keeps its widths, but no longer fits the header. */
	for (; line[at] == '-' && count < header->count; count++) {
		starts[count] = at;
		ends[count] = at += strspn(line + at, "-");
		if (count && fields[count].end != at &&
		    fields[count].start != starts[count])
			return;
		at += strspn(line + at, " ");
	}
	if (count < header->count)
		return;
	for (size_t i = 0; i < count; i++) {
		fields[i].start = starts[i];
		fields[i].end = ends[i];
	}
	header->ruled = true;
}

static bool is_run_together(const struct layout *layout, const char *word,
			    size_t length)
{
	size_t headings = 0, at = 0;

	for (; at < length && headings < 4; headings++) {
		size_t best = 0;

		for (size_t i = 0; i < layout->count; i++) {
			size_t covered = name_covers(layout->columns[i].names,
						     word + at, length - at);

			best = covered > best ? covered : best;
		}
		if (!best)
			return false;
		at += best;
	}
	return headings == 4;
}

const struct layout *header_run_together(const struct layout *const *layouts,
					 const char *line)
{
	while (*line) {
		size_t length = 0;

		while (fold(line[length]))
			length++;
		for (size_t i = 0; length >= RUN_TOGETHER_LEAST &&
				   is_capital(*line) && layouts[i];
		     i++)
			if (is_run_together(layouts[i], line, length))
				return layouts[i];
		line += length ? length : 1;
	}
	return NULL;
}
