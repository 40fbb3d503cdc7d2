#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/formula/formula.h"
#include "unit.h"

/* Python 3 gives these values; NAN where it raises an error. */
static const struct {
	const char *text;
	double value;
} values[] = {
	{ "-2**2", -4 },
	{ "2**-1", 0.5 },
	{ "2**3**2", 512 },
	{ "7/2", 3.5 },
	{ "-7//2", -4 },
	{ "-7%2", 1 },
	{ "7%-2", -1 },
	{ "7.5//2", 3 },
	{ "1+2*3-4/8", 6.5 },
	{ "10-2-3", 5 },
	{ "2*3+4*5+(1+1)*(2+2*2)+7", 45 },
	{ "+-+1", -1 },
	{ ".5e1+1.", 6 },
	{ "pow(2, 10)", 1024 },
	{ "ceil(1.2)+floor(-1.2)", 0 },
	{ "fabs(-2)*abs(-3)", 6 },
	{ "sqrt(16)+exp(0)", 5 },
	{ "log(e)+log2(8)+log10(100)+log(81, 3)", 10 },
	{ "min(3, 1, 2)+max(1, 5, 4)", 6 },
	{ "floor(pi*100)", 314 },
	{ "1<2<3", 1 },
	{ "3>2>2", 0 },
	{ "1 < 1+1 <= 2*1 != 5", 1 },
	{ "(1==1)+(1>=2)", 1 },
	{ "1 if 0 else 2 if 0 else 3", 3 },
	{ "0 or 5", 5 },
	{ "2 and 3", 3 },
	{ "not 0 and not 1 > 2", 1 },
	{ "4 if 1 else 1/0", 4 },
	{ "0 and 1/0", 0 },
	{ "1 or 1/0", 1 },
	{ "2 < 1 < 1/0", 0 },
	{ "1/0", NAN },
	{ "1//0", NAN },
	{ "1%0", NAN },
	{ "sqrt(-1)", NAN },
	{ "log(0)", NAN },
	{ "0**-1", NAN },
	{ "10**400.0", NAN },
	{ "exp(1000)", NAN },
	{ "log(2, 1)", NAN },
	{ "min(1, 1/0)", NAN },
	{ "(1/0)**0", NAN },
	{ "1/0 < 1", NAN },
	{ "1/0 or 1", NAN },
	{ "1 if 1/0 else 1", NAN },
	{ "not 1/0", NAN },
	{ "1/0 and 0", NAN },
};

START_TEST(arithmetic_is_pythons)
{
	struct diag err = { "" };
	struct formula *formula = formula_compile(values[_i].text, &err);
	bool faults = isnan(values[_i].value);
	double value;

	ck_assert_msg(formula, "%s: %s", values[_i].text, err.text);
	ck_assert_int_eq(formula_evaluate(formula, NULL, &value), !faults);
	ck_assert_double_eq_tol(value, faults ? 0 : values[_i].value, 1e-12);
	formula_destroy(formula);
}
END_TEST

static const char *const refusals[][2] = {
	{ "2^3", "column 2: unexpected ^; write ** for a power" },
	{ "1 + fair_share_factor",
	  "column 5: unknown name 'fair_share_factor'; did you mean "
	  "'fairshare_factor'?" },
	{ "NCPUS", "did you mean 'ncpus'?" },
	{ "sqr(4)", "did you mean 'sqrt'?" },
	{ "(1+2", "column 5: expected an operator or ')'" },
	{ "1 2", "column 3: expected an operator, found '2'" },
	{ "1+", "column 3: expected a number" },
	{ "", "column 1: expected a number" },
	{ "pow(2)", "too few arguments for pow()" },
	{ "sqrt(1, 2)", "column 7: too many arguments" },
	{ "1 if 2", "expected 'else'" },
	{ "qos = 'high'", "column 5: unexpected =; write == to compare" },
	{ "account == physics", "column 12: expected a name in quotes" },
	{ "1 + 'gpu'", "a quoted name follows" },
	{ "1e999", "too large" },
	{ "1 \033[2J", "found '?'" },
};

static void check_refusal(const char *text, const char *message)
{
	struct diag err = { "" };

	ck_assert_ptr_null(formula_compile(text, &err));
	ck_assert_msg(strstr(err.text, message), "got: %s", err.text);
}

START_TEST(a_bad_formula_is_explained)
{
	check_refusal(refusals[_i][0], refusals[_i][1]);
}
END_TEST

static const char *repeated(const char *before, int times, const char *after)
{
	static char text[2 * FORMULA_LENGTH_MAX];
	char *end = text;

	for (int i = 0; i < times; i++)
		end = stpcpy(end, before);
	end = stpcpy(end, "1");
	for (int i = 0; i < times; i++)
		end = stpcpy(end, after);
	return text;
}

static double value_of(const char *text)
{
	struct formula *formula = formula_compile(text, NULL);
	double value;

	ck_assert_ptr_nonnull(formula);
	ck_assert(formula_evaluate(formula, NULL, &value));
	formula_destroy(formula);
	return value;
}

START_TEST(limits_are_exact)
{
	ck_assert_double_eq(value_of(repeated("1+(", 64, ")")), 65);
	check_refusal(repeated("(", 65, ")"), "64 levels");
	check_refusal(repeated("-", 4000, ""), "64 levels");
	check_refusal(repeated("2**", 1000, ""), "64 levels");
	ck_assert_double_eq(value_of(repeated("1+", 2047, "")), 2048);
	ck_assert_double_eq(value_of(repeated("1<=", 1365, "")), 1);
	check_refusal(repeated("1+", 2048, ""), "4096 bytes");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, arithmetic_is_pythons, 0, COUNT_OF(values));
	tcase_add_loop_test(tests, a_bad_formula_is_explained, 0,
			    COUNT_OF(refusals));
	tcase_add_test(tests, limits_are_exact);
}
