#include "config.h"

#include "read/text/wrap.h"

#include <string.h>

#include "util/units.h"

void wrap_note(struct wrap *wrap, size_t length)
{
	wrap->last = length;
	if (length > wrap->widest)
		wrap->widest = length;
}

bool wrap_may_continue(const struct wrap *wrap, const char *next)
{
	next += strspn(next, BLANKS);
	return wrap->last <= WRAP_MOST &&
	       wrap->last + 1 + strcspn(next, BLANKS) > WRAP_LEAST;
}

bool wrap_is_full(const struct wrap *wrap)
{
	return wrap->last == wrap->widest && wrap->last >= WRAP_LEAST &&
	       wrap->last <= WRAP_MOST;
}

bool is_one_word(const char *text)
{
	text += strcspn(text, BLANKS);
	return !text[strspn(text, BLANKS)];
}

bool wrap_is_stump(const char *line)
{
	return *line && is_one_word(line) && !strpbrk(line, "@$#>|") &&
	       (strpbrk(line, "0123456789=_/") ||
		(strcspn(line, BLANKS) == 1 && strchr("KMGTP", *line)));
}
