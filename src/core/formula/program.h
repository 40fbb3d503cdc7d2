/* A compiled formula. Private to the formula*.c files. */
#ifndef CORE_FORMULA_PROGRAM_H
#define CORE_FORMULA_PROGRAM_H

#include <stdint.h>

#include "core/formula/formula.h"
#include "util/pool.h"

/* One for each constant, input and step: about one for each byte at most. */
#define SLOTS_MAX (FORMULA_LENGTH_MAX + 64)

enum opcode {
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_FLOOR_DIVIDE,
	OP_MODULO,
	OP_POWER,
	OP_MIN,
	OP_MAX,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_AND,
	OP_OR,
	OP_ADD_PRODUCT, /* a + b * c, rounded twice */
	OP_SELECT,      /* a if c else b */
	OP_NEGATE,
	OP_NOT,
	OP_ABS,
	OP_CEIL,
	OP_FLOOR,
	OP_SQRT,
	OP_EXP,
	OP_LOG,
	OP_LOG2,
	OP_LOG10,
};

/* slot[to] = op(slot[a], slot[b], slot[c]); unused operands repeat a. */
struct formula_step {
	uint16_t op, to, a, b, c;
};

/* Straight-line code, so it always ends. There are no jumps: both sides of a
 * condition are computed, a fault gives NAN, and NAN spreads through every
 * operation but the side that is not chosen. */
struct formula {
	struct formula_step *steps;
	size_t step_count, step_room;
	struct formula_input inputs[FORMULA_INPUTS_MAX];
	uint16_t input_slots[FORMULA_INPUTS_MAX];
	size_t input_count;
	double initial[SLOTS_MAX]; /* the constants; NAN in other slots */
	size_t slot_count;
	uint16_t result;
	struct pool *names;
};

/* Building a program. Each call returns the slot that holds its value, or -1
 * with the builder's err set. An operand of -1 fails again, quietly. */
struct builder {
	struct formula *formula;
	struct diag *err;
};

int build_constant(struct builder *builder, double value);
int build_input(struct builder *builder, enum formula_source source,
		const char *name, size_t length);
int build_unary(struct builder *builder, enum opcode op, int a);
int build_binary(struct builder *builder, enum opcode op, int a, int b);
int build_select(struct builder *builder, int a, int b, int condition);

#endif
