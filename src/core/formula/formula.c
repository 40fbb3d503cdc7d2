#include "config.h"

#include "core/formula/formula.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/formula/names.h"

/* Recursive descent over Python's grammar. Each parse_ function returns the
 * slot of its value, or -1 with the token left at the fault. */
struct parser {
	struct builder build;
	struct token token;
	int depth;
};

struct infix {
	const char *text;
	enum opcode op;
};

static int parse_expression(struct parser *p);
static int parse_unary(struct parser *p);

static void advance(struct parser *p)
{
	p->token = token_after(&p->token);
}

static bool take(struct parser *p, const char *text)
{
	if (!token_is(&p->token, text))
		return false;
	advance(p);
	return true;
}

static const struct infix *take_any(struct parser *p, const struct infix *list)
{
	for (; list->text; list++)
		if (take(p, list->text))
			return list;
	return NULL;
}

static int refuse(struct parser *p, const char *expected)
{
	names_explain(&p->token, expected, p->build.err);
	return -1;
}

/* Every recursion goes through here, which bounds the stack. */
static int nested(struct parser *p, int (*parse)(struct parser *))
{
	if (p->depth == FORMULA_DEPTH_MAX)
		return diag_fail(p->build.err,
				 "nested deeper than the limit of %d levels",
				 FORMULA_DEPTH_MAX);
	p->depth++;

	int slot = parse(p);
	p->depth--;
	return slot;
}

static int close_bracket(struct parser *p, int slot)
{
	return slot < 0 || take(p, ")") ? slot
					: refuse(p, "an operator or ')'");
}

static int parse_quoted(struct parser *p, enum formula_source source)
{
	struct token name = p->token;

	if (name.kind != TOKEN_STRING)
		return refuse(p, "a name in quotes");
	advance(p);
	return build_input(&p->build, source, name.text + 1, name.length - 2);
}

static int combine_arguments(struct parser *p, enum opcode op, int a, int b)
{
	if (op != OP_LOG)
		return build_binary(&p->build, op, a, b);
	a = build_unary(&p->build, OP_LOG, a);
	b = build_unary(&p->build, OP_LOG, b);
	return build_binary(&p->build, OP_DIVIDE, a, b);
}

static int parse_call(struct parser *p, const struct function *function)
{
	int count = 1;

	if (!take(p, "("))
		return refuse(p, "'(' after a function");

	int slot = nested(p, parse_expression);
	for (; slot >= 0 && count < function->most && take(p, ","); count++)
		slot = combine_arguments(p, function->op, slot,
					 nested(p, parse_expression));
	if (slot < 0)
		return -1;
	if (token_is(&p->token, ","))
		return diag_fail(p->build.err, "too many arguments for %s()",
				 function->name);
	if (count < function->least && token_is(&p->token, ")"))
		return diag_fail(p->build.err, "too few arguments for %s()",
				 function->name);
	if (count == 1)
		slot = build_unary(&p->build, function->op, slot);
	return close_bracket(p, slot);
}

static int parse_name(struct parser *p)
{
	const struct formula_variable *variable = names_variable(&p->token);
	const struct function *function = names_function(&p->token);
	const double *constant = names_constant(&p->token);

	if (take(p, "tres"))
		return take(p, "(")
			       ? close_bracket(p, parse_quoted(p, INPUT_TRES))
			       : refuse(p, "'(' after tres");
	if (!variable && !function && !constant)
		return refuse(p, NULL);
	advance(p);
	if (function)
		return parse_call(p, function);
	if (constant)
		return build_constant(&p->build, *constant);

	const char *name = variable->input.name;
	return build_input(&p->build, variable->input.source, name,
			   name ? strlen(name) : 0);
}

static int parse_atom(struct parser *p)
{
	struct token token = p->token;

	if (take(p, "("))
		return close_bracket(p, nested(p, parse_expression));
	if (token.kind == TOKEN_NAME)
		return parse_name(p);
	if (token.kind != TOKEN_NUMBER && token.kind != TOKEN_TRES)
		return refuse(p, "a number, a name or '('");
	if (isinf(token.number))
		return diag_fail(p->build.err, "the number is too large");
	advance(p);
	if (token.kind == TOKEN_TRES)
		return build_input(&p->build, INPUT_TRES, token.text,
				   token.length);
	return build_constant(&p->build, token.number);
}

static int parse_unary(struct parser *p)
{
	if (take(p, "+"))
		return nested(p, parse_unary);
	if (take(p, "-"))
		return build_unary(&p->build, OP_NEGATE,
				   nested(p, parse_unary));

	int base = parse_atom(p);
	if (base < 0 || !take(p, "**"))
		return base;
	return build_binary(&p->build, OP_POWER, base, nested(p, parse_unary));
}

/* Operands joined from left to right by any of the operators. */
static int parse_chain(struct parser *p, const struct infix *operators,
		       int (*parse)(struct parser *))
{
	const struct infix *found;
	int slot = parse(p);

	while (slot >= 0 && (found = take_any(p, operators)))
		slot = build_binary(&p->build, found->op, slot, parse(p));
	return slot;
}

static int parse_product(struct parser *p)
{
	static const struct infix list[] = {
		{ "*", OP_MULTIPLY },
		{ "/", OP_DIVIDE },
		{ "//", OP_FLOOR_DIVIDE },
		{ "%", OP_MODULO },
		{ NULL },
	};

	return parse_chain(p, list, parse_unary);
}

static int parse_sum(struct parser *p)
{
	static const struct infix list[] = { { "+", OP_ADD },
					     { "-", OP_SUBTRACT },
					     { NULL } };

	return parse_chain(p, list, parse_product);
}

/* "partition" and "qos" are numbers too, unless a quoted name follows. */
static bool at_name_test(const struct parser *p)
{
	struct token second = token_after(&p->token);

	if (names_test(&p->token) < 0)
		return false;
	if (token_is(&second, "in") || token_is(&second, "not"))
		return true;
	return (token_is(&second, "==") || token_is(&second, "!=")) &&
	       (token_after(&second).kind == TOKEN_STRING ||
		!names_variable(&p->token));
}

static int parse_name_list(struct parser *p, enum formula_source source)
{
	if (!take(p, "in"))
		return refuse(p, "'in'");
	if (!take(p, "("))
		return refuse(p, "a list such as ('a', 'b')");

	int slot = parse_quoted(p, source);
	while (slot >= 0 && take(p, ",") && !token_is(&p->token, ")"))
		slot = build_binary(&p->build, OP_OR, slot,
				    parse_quoted(p, source));
	return close_bracket(p, slot);
}

static int parse_name_test(struct parser *p)
{
	enum formula_source source = names_test(&p->token);

	advance(p);
	if (take(p, "=="))
		return parse_quoted(p, source);
	if (take(p, "!="))
		return build_unary(&p->build, OP_NOT, parse_quoted(p, source));
	if (take(p, "not"))
		return build_unary(&p->build, OP_NOT,
				   parse_name_list(p, source));
	return parse_name_list(p, source);
}

/* a < b < c means a < b and b < c. */
static int parse_comparison(struct parser *p)
{
	static const struct infix list[] = {
		{ "<", OP_LESS },
		{ "<=", OP_LESS_EQUAL },
		{ ">", OP_GREATER },
		{ ">=", OP_GREATER_EQUAL },
		{ "==", OP_EQUAL },
		{ "!=", OP_NOT_EQUAL },
		{ NULL },
	};

	if (at_name_test(p))
		return parse_name_test(p);

	int left = parse_sum(p), all = left;
	const struct infix *found = left < 0 ? NULL : take_any(p, list);
	for (bool first = true; found && all >= 0; first = false) {
		enum opcode op = found->op;
		int right = parse_sum(p);

		found = right < 0 ? NULL : take_any(p, list);

		int test = build_binary(&p->build, op, left, right);
		all = first ? test : build_binary(&p->build, OP_AND, all, test);
		left = right;
	}
	return all;
}

static int parse_not(struct parser *p)
{
	if (take(p, "not"))
		return build_unary(&p->build, OP_NOT, nested(p, parse_not));
	return parse_comparison(p);
}

static int parse_and(struct parser *p)
{
	static const struct infix list[] = { { "and", OP_AND }, { NULL } };

	return parse_chain(p, list, parse_not);
}

static int parse_or(struct parser *p)
{
	static const struct infix list[] = { { "or", OP_OR }, { NULL } };

	return parse_chain(p, list, parse_and);
}

static int parse_expression(struct parser *p)
{
	int value = parse_or(p);

	if (value < 0 || !take(p, "if"))
		return value;

	int condition = parse_or(p);
	if (condition < 0)
		return -1;
	if (!take(p, "else"))
		return refuse(p, "'else'");
	return build_select(&p->build, value, nested(p, parse_expression),
			    condition);
}

static int parse_whole(struct parser *p, const char *text)
{
	if (strnlen(text, FORMULA_LENGTH_MAX + 1) > FORMULA_LENGTH_MAX)
		return diag_fail(p->build.err,
				 "longer than the limit of %d bytes",
				 FORMULA_LENGTH_MAX);
	p->token = token_first(text);

	int slot = parse_expression(p);
	if (slot >= 0 && p->token.kind != TOKEN_END)
		slot = refuse(p, "an operator");
	if (slot < 0)
		return diag_wrap(p->build.err, "column %td",
				 p->token.text - text + 1);
	p->build.formula->result = (uint16_t)slot;
	return 0;
}

struct formula *formula_compile(const char *text, struct diag *err)
{
	struct formula *formula = calloc(1, sizeof(*formula));
	struct parser parser = { .build = { .formula = formula, .err = err } };

	if (!formula || !(formula->names = pool_create()))
		diag_set(err, "out of memory");
	else if (!parse_whole(&parser, text))
		return formula;
	formula_destroy(formula);
	return NULL;
}
