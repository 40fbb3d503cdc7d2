/* The words of a formula. */
#ifndef CORE_FORMULA_TOKEN_H
#define CORE_FORMULA_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

enum token_kind {
	TOKEN_END,
	TOKEN_NUMBER,
	TOKEN_NAME,
	TOKEN_TRES,   /* gres/gpu:a100 */
	TOKEN_STRING, /* with its quotes */
	TOKEN_SYMBOL, /* an operator, or any byte that is none of these */
};

struct token {
	enum token_kind kind;
	const char *text; /* inside the formula, not terminated */
	size_t length;
	double number;
};

/* The first token of text, and the one that follows another. */
struct token token_first(const char *text);
struct token token_after(const struct token *token);

/* Whether the token is this name or symbol. */
bool token_is(const struct token *token, const char *text);

#endif
