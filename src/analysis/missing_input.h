/* What an input lacks for a policy, and what to supply. */
#ifndef ANALYSIS_MISSING_INPUT_H
#define ANALYSIS_MISSING_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"
#include "core/score/scores.h"
#include "core/term.h"

struct missing_input {
	/* For each term, how many of the queue's jobs have it unknown. For
	 * TERM_LIFT, those that may or may not be starved. */
	size_t jobs[TERM_COUNT];
	/* What would make the term known, to follow "supply". */
	const char *remedy[TERM_COUNT];
};

void missing_input_find(struct missing_input *missing,
			const struct model *model, const struct scores *scores);

/* The same remedy for a tree that cannot be ranked. */
const char *missing_input_for_tree(const struct model *model);

/* The TRES that FairShareBy gives a partition, copied to tres. False when the
 * partition, which may be NULL, ranks on RawUsage. */
bool missing_input_tres_usage(const struct policy *policy,
			      const char *partition,
			      char tres[RESOURCE_NAME_MAX]);

#endif
