/* From options to the policies that simulate and boundary try. */
#ifndef CMD_SIMULATE_VARIANTS_H
#define CMD_SIMULATE_VARIANTS_H

#include <stddef.h>

#include "cli/command.h"
#include "cmd/simulate/simulation.h"
#include "core/snapshot.h"
#include "sim/engine/rules.h"
#include "util/diag.h"

/* Apply --order, --backfill and --depth to rules, which holds the defaults. */
int rules_from_args(struct rules *rules, const struct args *args,
		    struct diag *err);

/* Fill in weights: the recommended ones if nothing states any, and for unknown
 * ones a guess, with a note in the snapshot. -1 when memory runs out. */
int rules_complete(struct rules *rules, struct snapshot *snapshot);

struct variants {
	struct variant *at;
	size_t count, room;
};

/* The base and each --vs, each of them under every combination of the values of
 * --sweep. The caller frees variants->at, whatever the result. */
int variants_from_args(struct variants *variants, const struct rules *base,
		       const struct args *args, struct diag *err);

#endif
