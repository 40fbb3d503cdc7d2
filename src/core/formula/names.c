#include "config.h"

#include "core/formula/names.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "util/array.h"
#include "util/suggest.h"

static const struct formula_variable variables[] = {
	{ "fairshare_factor", { INPUT_FAIRSHARE_FACTOR } },
	{ "fairshare_tree_usage", { INPUT_FAIRSHARE_TREE_USAGE } },
	{ "fairshare_perc", { INPUT_FAIRSHARE_PERC } },
	{ "fair_share_perc", { INPUT_FAIRSHARE_PERC } },
	{ "queue_priority", { INPUT_QUEUE_PRIORITY } },
	{ "job_priority", { INPUT_JOB_PRIORITY } },
	{ "eligible_time", { INPUT_ELIGIBLE_TIME } },
	{ "accrue_type", { INPUT_ACCRUE_TYPE } },
	{ "walltime", { INPUT_WALLTIME } },
	{ "ncpus", { INPUT_NCPUS } },
	{ "ngpus", { INPUT_NGPUS } },
	{ "nodect", { INPUT_NODECT } },
	{ "mem", { INPUT_MEM } },
	{ "cpu", { INPUT_TRES, "cpu" } },
	{ "node", { INPUT_TRES, "node" } },
	{ "billing", { INPUT_TRES, "billing" } },
	{ "age", { INPUT_AGE } },
	{ "assoc", { INPUT_ASSOC } },
	{ "fairshare", { INPUT_FAIRSHARE } },
	{ "job_size", { INPUT_JOB_SIZE } },
	{ "partition", { INPUT_PARTITION } },
	{ "qos", { INPUT_QOS } },
	{ "turn", { INPUT_TURN } },
};

static const struct function functions[] = {
	{ "abs", OP_ABS, 1, 1 },       { "fabs", OP_ABS, 1, 1 },
	{ "ceil", OP_CEIL, 1, 1 },     { "floor", OP_FLOOR, 1, 1 },
	{ "sqrt", OP_SQRT, 1, 1 },     { "exp", OP_EXP, 1, 1 },
	{ "log", OP_LOG, 1, 2 },       { "log2", OP_LOG2, 1, 1 },
	{ "log10", OP_LOG10, 1, 1 },   { "pow", OP_POWER, 2, 2 },
	{ "min", OP_MIN, 2, INT_MAX }, { "max", OP_MAX, 2, INT_MAX },
};

const struct formula_variable *names_variable(const struct token *token)
{
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (token_is(token, variables[i].name))
			return &variables[i];
	return NULL;
}

const struct function *names_function(const struct token *token)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		if (token_is(token, functions[i].name))
			return &functions[i];
	return NULL;
}

const double *names_constant(const struct token *token)
{
	static const double e = M_E, pi = M_PI;

	return token_is(token, "e") ? &e : token_is(token, "pi") ? &pi : NULL;
}

int names_test(const struct token *token)
{
	if (token_is(token, "partition") || token_is(token, "queue"))
		return INPUT_IS_PARTITION;
	if (token_is(token, "qos"))
		return INPUT_IS_QOS;
	return token_is(token, "account") ? INPUT_IS_ACCOUNT : -1;
}

static const char *advice(const struct token *token)
{
	static const char *const table[][2] = {
		{ "^", "write ** for a power" },
		{ "=", "write == to compare" },
		{ "&&", "write 'and'" },
		{ "&", "write 'and'" },
		{ "||", "write 'or'" },
		{ "|", "write 'or'" },
		{ "!", "write 'not'" },
		{ "?", "write 'x if condition else y'" },
		{ "'", "the quote is never closed" },
		{ "\"", "the quote is never closed" },
		{ "account", "test it, as in account == 'physics'" },
		{ "queue", "test it, as in queue == 'gpu'" },
	};

	for (size_t i = 0; i < COUNT_OF(table); i++)
		if (token_is(token, table[i][0]))
			return table[i][1];
	if (token->kind == TOKEN_STRING)
		return "a quoted name follows partition, qos or account and "
		       "==, != or in";
	return NULL;
}

static void explain_name(const char *name, struct diag *err)
{
	struct suggestion near = { .typed = name };

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		suggest_offer(&near, variables[i].name);
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		suggest_offer(&near, functions[i].name);
	suggest_offer(&near, "account");
	diag_set(err, "unknown name '%s'%s", name,
		 near.best ? suggest_text(&near)
			   : "; write a TRES in full, as in gres/gpu or "
			     "tres('license/matlab')");
}

void names_explain(const struct token *token, const char *expected,
		   struct diag *err)
{
	char text[64];

	snprintf(text, sizeof(text), "%.*s", (int)token->length, token->text);
	for (char *p = text; *p; p++)
		if (*p < ' ' || *p > '~')
			*p = '?';
	if (advice(token))
		diag_set(err, "unexpected %s; %s", text, advice(token));
	else if (!expected)
		explain_name(text, err);
	else if (token->kind == TOKEN_END)
		diag_set(err, "expected %s, but the formula ends", expected);
	else
		diag_set(err, "expected %s, found '%s'", expected, text);
}
