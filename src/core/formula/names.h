/* The vocabulary of a formula. Private to the formula*.c files. */
#ifndef CORE_FORMULA_NAMES_H
#define CORE_FORMULA_NAMES_H

#include "core/formula/program.h"
#include "core/formula/token.h"

struct formula_variable {
	const char *name;
	struct formula_input input;
};

struct function {
	const char *name;
	enum opcode op;
	int least, most; /* arguments */
};

/* Each returns NULL for any other token. */
const struct formula_variable *names_variable(const struct token *token);
const struct function *names_function(const struct token *token);
const double *names_constant(const struct token *token);

/* What "NAME == 'text'" tests, or -1. */
int names_test(const struct token *token);

/* Say why a token cannot stand where it does, and what might; expected
 * completes "expected ...", and is NULL for a name that is not known. */
void names_explain(const struct token *token, const char *expected,
		   struct diag *err);

#endif
