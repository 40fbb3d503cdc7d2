#include "config.h"

#include "core/conf.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/units.h"

/* A file may have been saved with CRLF. */
#define SPACING BLANKS "\r"

struct scanner {
	const char *next, *end;
	size_t line;
};

/* Append one line of the file to out, without its comment and outer blanks. */
static char *copy_line(struct scanner *in, char *out)
{
	const char *stop = memchr(in->next, '\n', (size_t)(in->end - in->next));
	const char *start = out;

	if (!stop)
		stop = in->end;
	for (const char *p = in->next; p < stop && *p != '#'; p++) {
		if (*p == '\\' && p + 1 < stop && p[1] == '#')
			p++;
		*out++ = *p;
	}
	while (out > start && out[-1] && strchr(SPACING, out[-1]))
		out--;
	in->next = stop + (stop < in->end);
	in->line++;
	return out;
}

/* Join a line and its continuations. Returns the length. */
static size_t join_lines(struct scanner *in, char *buffer)
{
	char *out = copy_line(in, buffer);

	while (out > buffer && out[-1] == '\\') {
		out--;
		if (in->next == in->end)
			break;
		out = copy_line(in, out);
	}
	*out = '\0';
	return (size_t)(out - buffer);
}

static int take_value(char **cursor, struct conf_entry *entry, struct diag *err)
{
	char *p = *cursor, *end;

	if (*p == '"') {
		end = strchr(++p, '"');
		if (!end)
			return diag_fail(
				err, "the quote after %.60s= is never closed",
				entry->key);
	} else {
		end = p + strcspn(p, SPACING);
	}
	entry->value = p;
	*cursor = end + (*end != '\0');
	*end = '\0';
	return 0;
}

static int take_pair(char **cursor, struct conf_entry *entry, struct diag *err)
{
	char *key = *cursor;
	size_t length = strcspn(key, SPACING "=");
	char *p = key + length + strspn(key + length, SPACING);

	if (!entry->position && length == 7 && *p && *p != '=' &&
	    !strncasecmp(key, "Include", length)) {
		entry->key = "Include";
		*cursor = p;
		return take_value(cursor, entry, err);
	}
	if (*p != '=' || !length)
		return diag_fail(err, "expected Key=Value, found '%.40s'%s",
				 key,
				 entry->position ? "; put a value with blanks "
						   "in double quotes"
						 : "");
	key[length] = '\0';
	entry->key = key;
	*cursor = p + 1 + strspn(p + 1, SPACING);
	return take_value(cursor, entry, err);
}

/* The whole line is split before any of it is visited: "Formula=1+ 2" should be
 * blamed on its blank, not on the formula "1+". */
static int parse_line(char *line, size_t number,
		      int (*visit)(const struct conf_entry *, void *,
				   struct diag *),
		      void *context, struct diag *err)
{
	struct conf_entry entry = { .line = number };

	for (; *(line += strspn(line, SPACING)); entry.position++)
		if (take_pair(&line, &entry, err) ||
		    (visit && visit(&entry, context, err)))
			return -1;
	return 0;
}

int conf_parse(const char *text, size_t length, const char *name,
	       int (*visit)(const struct conf_entry *, void *, struct diag *),
	       void *context, struct diag *err)
{
	struct scanner in = { .next = text, .end = text + length };
	char *line = malloc(2 * (length + 1));
	int status = 0;

	if (!line)
		return diag_no_memory(err);
	if (length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
		in.next += 3;
	while (!status && in.next < in.end) {
		size_t number = in.line + 1;
		size_t size = join_lines(&in, line);
		char *trial = memcpy(line + size + 1, line, size + 1);

		if (strlen(line) != size)
			status = diag_fail(err, "a NUL byte; save the file as "
						"plain UTF-8 text");
		else if (parse_line(trial, number, NULL, NULL, err) ||
			 parse_line(line, number, visit, context, err))
			status = -1;
		if (status)
			diag_prefix(err, "%s:%zu", name, number);
	}
	free(line);
	return status;
}
