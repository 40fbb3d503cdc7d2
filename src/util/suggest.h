/* The known name nearest to a mistyped one. */
#ifndef UTIL_SUGGEST_H
#define UTIL_SUGGEST_H

#include <stddef.h>

#include "util/diag.h"

/* Start from { .typed = name }, offer every candidate, then read best: NULL
 * when nothing was near enough. Letter case is ignored. */
struct suggestion {
	const char *typed;
	const char *best;
	size_t distance;
	char text[128];
};

void suggest_offer(struct suggestion *suggestion, const char *candidate);

/* "; did you mean 'BEST'?" or "", to end a message with. */
const char *suggest_text(struct suggestion *suggestion);

/* The index of text among words, which end with NULL, in any letter case; or
 * -1, with a message that lists them. */
int suggest_choose(const char *const *words, const char *text,
		   struct diag *err);

#endif
