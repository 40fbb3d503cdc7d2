#include "config.h"

#include "util/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define COMPARED_MAX 64

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b,
			    size_t b_length)
{
	size_t rows[3][COMPARED_MAX + 1] = { { 0 } };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3];
		const size_t *last = rows[(i + 2) % 3];
		const size_t *older = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = least(least(last[j], row[j - 1]) + 1,
				       last[j - 1] + !same(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) &&
			    same(a[i - 2], b[j - 1]))
				row[j] = least(row[j], older[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggest_offer(struct suggestion *suggestion, const char *candidate)
{
	size_t typed = strnlen(suggestion->typed, COMPARED_MAX);
	size_t length = strnlen(candidate, COMPARED_MAX);
	size_t distance =
		edit_distance(suggestion->typed, typed, candidate, length);

	if (distance > 1 + typed / 3 || distance >= length)
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

const char *suggest_text(struct suggestion *suggestion)
{
	if (!suggestion->best)
		return "";
	snprintf(suggestion->text, sizeof(suggestion->text),
		 "; did you mean '%.100s'?", suggestion->best);
	return suggestion->text;
}

int suggest_choose(const char *const *words, const char *text, struct diag *err)
{
	struct suggestion near = { .typed = text };
	char list[512] = "";

	for (int i = 0; words[i]; i++)
		if (!strcasecmp(words[i], text))
			return i;
	for (int i = 0; words[i]; i++) {
		size_t used = strlen(list);

		suggest_offer(&near, words[i]);
		snprintf(list + used, sizeof(list) - used, "%s%s",
			 i ? ", " : "", words[i]);
	}
	return diag_fail(err, "'%.60s' is not one of %s%s", text, list,
			 suggest_text(&near));
}
