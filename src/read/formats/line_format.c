#include "config.h"

#include "read/formats/line_format.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "util/units.h"

#define DIGITS "0123456789"

bool text_begins_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* A name may begin with digits, and is then no line number. */
static size_t marks_length(const char *line)
{
	size_t length = prefix_length(line);

	while (length && isdigit((unsigned char)line[length - 1]) &&
	       (!isblank((unsigned char)line[length]) ||
		line[length + strspn(line + length, " ")] == ':'))
		length--;
	return length;
}

/* A date or a time of day, in brackets or not. */
static bool is_time(const char *word, size_t length)
{
	return strspn(word, DIGITS "[]-+/:.,TZ") == length && length >= 5 &&
	       isdigit((unsigned char)word[*word == '[']) &&
	       strcspn(word, "-/:.") < length;
}

/* The length of syslog's "Aug 29 12:06:01 host", or 0. */
static size_t syslog_length(const char *text)
{
	const char *at = text;

	if (!isupper((unsigned char)*text) || strcspn(text, " ") != 3)
		return 0;
	for (int word = 0; word < 4; word++) {
		at += strspn(at, " ");
		if ((word == 1 && !isdigit((unsigned char)*at)) ||
		    (word == 2 && !is_time(at, strcspn(at, " "))))
			return 0;
		at += strcspn(at, " ");
	}
	return (size_t)(at - text);
}

static bool is_level(const char *word, size_t length)
{
	return length == strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ|-") &&
	       !(word[length] &&
		 word[length + strspn(word + length, BLANKS)] == '=');
}

/* The length of a word that logs, pdsh or grep put before a line, or 0. *sure
 * says that such a word has been seen, and that this one is not of prose. */
static size_t stamp_word(const char *word, bool *sure)
{
	size_t length = strcspn(word, BLANKS "="),
	       file = strcspn(word, BLANKS ":");

	if (file > 5 && word[file] == ':' &&
	    !strncmp(word + file - 5, ".conf", 5)) {
		size_t number = strspn(word + file + 1, DIGITS);

		*sure = true;
		return file + 1 +
		       (number && word[file + 1 + number] == ':' ? number + 1
								 : 0);
	}
	if (!length || word[length] == '=' || *word == '"')
		return 0;
	if (is_time(word, length) ||
	    (*word == '[' && length > 2 && word[length - 1] == ']')) {
		*sure = true;
		return length;
	}
	if (word[length - 1] == ':' && strcspn(word, "'{") >= length) {
		*sure |= strcspn(word, DIGITS) < length;
		return length;
	}
	return *sure && is_level(word, length) ? length : 0;
}

static char *past_stamps(char *text, bool *labelled)
{
	char *at = text + syslog_length(text);
	bool sure = at > text;
	size_t length;

	while (at - text < PREFIX_MAX &&
	       (length = stamp_word(at + strspn(at, BLANKS), &sure)))
		at += strspn(at, BLANKS) + length;
	*labelled =
		at > text && (!sure || is_time(text, strcspn(text, BLANKS)) ||
			      syslog_length(text));
	return at;
}

struct offered_line offered_line_of(char *whole, size_t number, bool stamped)
{
	struct offered_line line = { .whole = whole, .number = number };
	char *start = whole + strspn(whole, BLANKS ">"), *end = start;
	size_t marks;

	if (stamped)
		end = past_stamps(start, &line.labelled);
	start = end > start ? end : whole;
	marks = marks_length(start);
	line.commented = memchr(start, '#', marks) != NULL;
	line.indent = strspn(start + marks, BLANKS);
	line.marks = (size_t)(start - whole) + marks;
	line.text = start + marks + line.indent;
	return line;
}

int record_begin(struct record *record, enum record_kind kind,
		 const struct offered_line *line, struct diag *err)
{
	*record = (struct record){
		.kind = kind,
		.text = record->text,
		.line = line->number,
		.commented = line->commented,
		.indent = line->indent,
	};
	record->text.length = 0;
	snprintf(record->prefix, sizeof(record->prefix), "%.*s",
		 (int)line->marks, line->whole);
	return record_add(record, "", line->text, line, err);
}

const char *record_text_of(const struct record *record,
			   const struct offered_line *line)
{
	size_t marks = prefix_match(line->whole, record->prefix);
	const char *text = line->whole + marks;

	/* Stamps differ in more than their numbers. */
	if (*record->prefix && !marks &&
	    (!wrap_is_full(&record->wrap) ||
	     2 * line->marks > strlen(record->prefix)))
		return line->text;
	return text + strspn(text, BLANKS);
}

int record_add(struct record *record, const char *seam, const char *text,
	       const struct offered_line *line, struct diag *err)
{
	size_t length = strlen(line->whole);

	if (buffer_add(&record->text, seam, strlen(seam), err) < 0 ||
	    buffer_add(&record->text, text, strlen(text), err) < 0)
		return -1;
	if (length > record->wrap.widest) {
		record->widest_from = record->text.length;
		record->full_lines = 0;
	}
	wrap_note(&record->wrap, length);
	record->full_lines += wrap_is_full(&record->wrap);
	record->lines++;
	record->last_line = line->number;
	return 1;
}
