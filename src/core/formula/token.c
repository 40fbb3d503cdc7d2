#include "config.h"

#include "core/formula/token.h"

#include <string.h>

#include "util/array.h"
#include "util/parse.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

/* No variable has the name of a TRES type, so its slash cannot be a division.
 */
static size_t tres_length(const char *text)
{
	static const char *const types[] = { "gres/", "license/", "bb/", "fs/",
					     "ic/" };

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		size_t length = strlen(types[i]);

		if (strncmp(text, types[i], length) != 0)
			continue;

		size_t name = strspn(text + length, LETTERS DIGITS ":.@");
		return name ? length + name : 0;
	}
	return 0;
}

static size_t symbol_length(const char *text)
{
	static const char *const pairs[] = { "**", "//", "<=", ">=",
					     "==", "!=", "&&", "||" };

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (!strncmp(text, pairs[i], 2))
			return 2;
	return 1;
}

struct token token_first(const char *text)
{
	double number = 0;
	size_t length;

	text += strspn(text, " \t\r\n");
	if (!*text)
		return (struct token){ TOKEN_END, text, 0 };
	if (strchr(DIGITS ".", *text) &&
	    (length = parse_number_prefix(text, &number)))
		return (struct token){ TOKEN_NUMBER, text, length, number };
	if ((length = tres_length(text)))
		return (struct token){ TOKEN_TRES, text, length };
	if (strchr(LETTERS, *text))
		return (struct token){ TOKEN_NAME, text,
				       strspn(text, LETTERS DIGITS) };

	const char *close =
		strchr("'\"", *text) ? strchr(text + 1, *text) : NULL;
	if (close)
		return (struct token){ TOKEN_STRING, text,
				       (size_t)(close - text) + 1 };
	return (struct token){ TOKEN_SYMBOL, text, symbol_length(text) };
}

struct token token_after(const struct token *token)
{
	return token_first(token->text + token->length);
}

bool token_is(const struct token *token, const char *text)
{
	return token->length == strlen(text) &&
	       !memcmp(token->text, text, token->length);
}
