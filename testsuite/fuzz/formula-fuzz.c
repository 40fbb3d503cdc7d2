/* Any text either compiles and evaluates, or is refused with a reason. */
#include "config.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/formula/formula.h"
#include "core/setting.h"
#include "util/array.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void evaluate(const struct formula *formula, size_t offset)
{
	static const double samples[] = { 0, 1, -1, 0.5, 1e308, 5e-324, 86400 };
	double inputs[FORMULA_INPUTS_MAX], value;
	size_t count;

	formula_inputs(formula, &count);
	for (size_t i = 0; i < count; i++)
		inputs[i] = samples[(i + offset) % COUNT_OF(samples)];

	bool sound = formula_evaluate(formula, inputs, &value);
	if (!isfinite(value) || (!sound && value != 0))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct diag err = { "" };
	struct policy policy;

	if (!text)
		return 0;

	struct formula *formula = formula_compile(text, &err);
	if (formula)
		evaluate(formula, size);
	else if (!strstr(err.text, "column ") && !strstr(err.text, "limit"))
		abort();
	formula_destroy(formula);
	free(text);

	policy_init(&policy);
	policy_read(&policy, (const char *)data, size, "fuzz", &err);
	return 0;
}
