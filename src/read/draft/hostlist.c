#include "config.h"

#include "read/draft/hostlist.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST_MAX 256
#define DIGITS_MAX 9

struct expansion {
	int (*visit)(const char *, void *, struct diag *);
	void *context;
	const char *list;
	char name[HOST_MAX + DIGITS_MAX + 1];
};

static int malformed(const struct expansion *e, struct diag *err)
{
	return diag_fail(err, "'%.80s' is not a list of hosts", e->list);
}

/* Returns how many digits it had; 0 if it is no number. */
static int take_number(const char **cursor, long *value)
{
	size_t digits = strspn(*cursor, "0123456789");

	*value = strtol(*cursor, NULL, 10);
	*cursor += digits;
	return digits <= DIGITS_MAX ? (int)digits : 0;
}

/* name has used bytes so far; the rest comes from the text at at. */
static int expand(struct expansion *e, size_t used, const char *at,
		  struct diag *err)
{
	size_t plain = strcspn(at, "[,");
	const char *close;

	if (used + plain >= HOST_MAX)
		return malformed(e, err);
	memcpy(e->name + used, at, plain);
	used += plain;
	at += plain;
	e->name[used] = '\0';
	if (*at != '[')
		return used ? e->visit(e->name, e->context, err) : 0;
	close = strchr(at, ']');
	while (close && at < close) {
		long first, last;
		int width;

		at++;
		width = take_number(&at, &first);
		last = first;
		if (*at == '-' && (at++, !take_number(&at, &last)))
			width = 0;
		if (!width || last < first || (*at != ',' && *at != ']'))
			return malformed(e, err);
		for (; first <= last; first++) {
			int size = snprintf(e->name + used, DIGITS_MAX + 1,
					    "%0*ld", width, first);

			if (expand(e, used + (size_t)size, close + 1, err) < 0)
				return -1;
		}
	}
	return close ? 0 : malformed(e, err);
}

int hostlist_each(const char *list,
		  int (*visit)(const char *name, void *context, struct diag *),
		  void *context, struct diag *err)
{
	struct expansion e = { visit, context, list, "" };

	while (*list) {
		if (expand(&e, 0, list, err) < 0)
			return -1;
		for (int open = 0; *list && (open || *list != ','); list++)
			open = *list == '[' || (open && *list != ']');
		list += *list == ',';
	}
	return 0;
}
