#include "config.h"

#include "core/formula/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"

static int new_slot(struct builder *builder, double initial)
{
	size_t slot = builder->formula->slot_count;

	if (slot == SLOTS_MAX)
		return diag_fail(builder->err, "the formula is too complex");
	builder->formula->initial[slot] = initial;
	return (int)builder->formula->slot_count++;
}

int build_constant(struct builder *builder, double value)
{
	struct formula *formula = builder->formula;

	for (size_t i = 0; i < formula->slot_count; i++)
		if (formula->initial[i] == value)
			return (int)i;
	return new_slot(builder, value);
}

int build_input(struct builder *builder, enum formula_source source,
		const char *name, size_t length)
{
	struct formula *formula = builder->formula;

	if (name && !(name = pool_name(formula->names, name, length)))
		return diag_no_memory(builder->err);
	for (size_t i = 0; i < formula->input_count; i++)
		if (formula->inputs[i].source == source &&
		    formula->inputs[i].name == name)
			return formula->input_slots[i];
	if (formula->input_count == FORMULA_INPUTS_MAX)
		return diag_fail(builder->err,
				 "the formula has too many names");

	int slot = new_slot(builder, NAN);
	if (slot < 0)
		return -1;
	formula->inputs[formula->input_count] =
		(struct formula_input){ source, name };
	formula->input_slots[formula->input_count++] = (uint16_t)slot;
	return slot;
}

static int build_step(struct builder *builder, enum opcode op, int a, int b,
		      int c)
{
	struct formula *formula = builder->formula;

	if (a < 0 || b < 0 || c < 0)
		return -1;
	if (ARRAY_RESERVE(formula->steps, formula->step_room,
			  formula->step_count + 1))
		return diag_no_memory(builder->err);

	int to = new_slot(builder, NAN);
	if (to < 0)
		return -1;
	formula->steps[formula->step_count++] =
		(struct formula_step){ op, to, a, b, c };
	return to;
}

int build_unary(struct builder *builder, enum opcode op, int a)
{
	return build_step(builder, op, a, a, a);
}

/* Most formulas are weighted sums, and this halves their steps. */
static bool add_to_product(struct builder *builder, int a, int product)
{
	struct formula *formula = builder->formula;

	if (a < 0 || !formula->step_count)
		return false;

	struct formula_step *last = &formula->steps[formula->step_count - 1];
	if (last->op != OP_MULTIPLY || last->to != product)
		return false;
	*last = (struct formula_step){ OP_ADD_PRODUCT, last->to, a, last->a,
				       last->b };
	return true;
}

int build_binary(struct builder *builder, enum opcode op, int a, int b)
{
	if (op == OP_ADD && add_to_product(builder, a, b))
		return b;
	return build_step(builder, op, a, b, a);
}

int build_select(struct builder *builder, int a, int b, int condition)
{
	return build_step(builder, OP_SELECT, a, b, condition);
}

void formula_destroy(struct formula *formula)
{
	if (!formula)
		return;
	pool_destroy(formula->names);
	free(formula->steps);
	free(formula);
}

const struct formula_input *formula_inputs(const struct formula *formula,
					   size_t *count)
{
	*count = formula->input_count;
	return formula->inputs;
}

/* Python raises an error where C returns an infinity. */
static double checked(double value)
{
	return isinf(value) ? NAN : value;
}

/* For operations that would otherwise swallow a fault in an operand. */
static double unless_fault(double a, double b, double value)
{
	return isunordered(a, b) ? NAN : value;
}

/* With the sign of the divisor, as in Python. */
static double modulo(double a, double b)
{
	double rest = fmod(a, b);

	return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double apply(enum opcode op, double a, double b, const double *c)
{
	switch (op) {
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return b == 0 ? NAN : a / b;
	case OP_FLOOR_DIVIDE:
		return round((a - modulo(a, b)) / b);
	case OP_MODULO:
		return modulo(a, b);
	case OP_POWER:
		return unless_fault(a, b, checked(pow(a, b)));
	case OP_MIN:
		return unless_fault(a, b, b < a ? b : a);
	case OP_MAX:
		return unless_fault(a, b, b > a ? b : a);
	case OP_LESS:
		return unless_fault(a, b, a < b);
	case OP_LESS_EQUAL:
		return unless_fault(a, b, a <= b);
	case OP_GREATER:
		return unless_fault(a, b, a > b);
	case OP_GREATER_EQUAL:
		return unless_fault(a, b, a >= b);
	case OP_EQUAL:
		return unless_fault(a, b, a == b);
	case OP_NOT_EQUAL:
		return unless_fault(a, b, a != b);
	case OP_AND:
		return unless_fault(a, a, a == 0 ? a : b);
	case OP_OR:
		return a != 0 ? a : b;
	case OP_ADD_PRODUCT:
		return a + b * *c;
	case OP_SELECT:
		return unless_fault(*c, *c, *c != 0 ? a : b);
	case OP_NEGATE:
		return -a;
	case OP_NOT:
		return unless_fault(a, a, a == 0);
	case OP_ABS:
		return fabs(a);
	case OP_CEIL:
		return checked(ceil(a));
	case OP_FLOOR:
		return checked(floor(a));
	case OP_SQRT:
		return sqrt(a);
	case OP_EXP:
		return checked(exp(a));
	case OP_LOG:
		return checked(log(a));
	case OP_LOG2:
		return checked(log2(a));
	case OP_LOG10:
		return checked(log10(a));
	}
	return NAN;
}

bool formula_evaluate(const struct formula *formula, const double *inputs,
		      double *value)
{
	const struct formula_step *step = formula->steps;
	double slots[SLOTS_MAX];

	memcpy(slots, formula->initial, formula->slot_count * sizeof(*slots));
	for (size_t i = 0; i < formula->input_count; i++)
		slots[formula->input_slots[i]] = inputs[i];
	for (size_t left = formula->step_count; left; left--, step++) {
		double result = apply(step->op, slots[step->a], slots[step->b],
				      &slots[step->c]);

		/* A running sum stays in a register. */
		for (; left > 1 && step[1].op == OP_ADD_PRODUCT &&
		       step[1].a == step->to;
		     left--) {
			slots[step->to] = result;
			step++;
			result += slots[step->b] * slots[step->c];
		}
		slots[step->to] = result;
	}

	bool sound = isfinite(slots[formula->result]);
	*value = sound ? slots[formula->result] : 0;
	return sound;
}
