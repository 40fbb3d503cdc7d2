/* Formula: PBS's job_sort_formula and more, compiled once.
 *
 * token.c cuts the text into tokens. formula.c parses them by recursive
 * descent, asks names.c what each name means, and has program.c append
 * instructions for a stack machine. Length and nesting are limited and the
 * language has no loops, so an evaluation takes bounded time and a fixed stack.
 *
 * A formula knows nothing of jobs. Compiling lists the inputs that it reads,
 * and the caller gives a value for each: score/scorer_formula.c does so for a
 * job. A new variable needs a formula_source here, a row in names.c and its
 * value there. */
#ifndef CORE_FORMULA_FORMULA_H
#define CORE_FORMULA_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

#include "util/diag.h"

#define FORMULA_LENGTH_MAX 4096
#define FORMULA_DEPTH_MAX 64
#define FORMULA_INPUTS_MAX 1100 /* more than the longest formula can name */

enum formula_source {
	/* The factors, in the order of enum term. */
	INPUT_AGE,
	INPUT_ASSOC,
	INPUT_FAIRSHARE,
	INPUT_JOB_SIZE,
	INPUT_PARTITION,
	INPUT_QOS,
	/* Those that have no PriorityWeight. */
	INPUT_TURN,
	INPUT_FAIRSHARE_PERC,
	INPUT_FAIRSHARE_TREE_USAGE,
	INPUT_FAIRSHARE_FACTOR,
	INPUT_QUEUE_PRIORITY,
	INPUT_JOB_PRIORITY,
	INPUT_ELIGIBLE_TIME,
	INPUT_ACCRUE_TYPE,
	INPUT_WALLTIME,
	INPUT_NCPUS,
	INPUT_NGPUS,
	INPUT_NODECT,
	INPUT_MEM,
	/* These come with a name. */
	INPUT_TRES,
	INPUT_IS_PARTITION,
	INPUT_IS_QOS,
	INPUT_IS_ACCOUNT,
};

struct formula_input {
	enum formula_source source;
	const char *name;
};

struct formula;

/* Compile text once for many evaluations. The caller frees the result with
 * formula_destroy(). On failure returns NULL and err names the column. */
struct formula *formula_compile(const char *text, struct diag *err);
void formula_destroy(struct formula *formula);

/* What the formula reads, each once. */
const struct formula_input *formula_inputs(const struct formula *formula,
					   size_t *count);

/* Evaluate with a finite value for each input. Allocates nothing, takes time in
 * step with the formula's length, and is safe from several threads. Returns
 * false, with *value 0, on an arithmetic fault. */
bool formula_evaluate(const struct formula *formula, const double *inputs,
		      double *value);

#endif
