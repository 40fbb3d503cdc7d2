/* Starting a what-if from the recorded factors of a partial tree.
 *
 * The model of such a tree can order its users as Slurm does, and still give
 * them other factors. Each user then pairs a model's factor with a recorded
 * one, and the factors after a change are read off the line through the pairs.
 * So whoever keeps its place keeps its factor, and two users who change places
 * exchange theirs. */
#ifndef CMD_WHATIF_ANCHOR_H
#define CMD_WHATIF_ANCHOR_H

#include <stdbool.h>

#include "analysis/edit.h"
#include "core/model.h"
#include "core/score/scorer.h"
#include "util/diag.h"

/* Whether the model has recorded factors, and no others or not all of the tree.
 */
bool anchor_is_needed(const struct model *model);

/* Set given_fairshare in the edited model. before is the original, ranked. */
int anchor_factors(const struct scorer *before, const struct edit *edit,
		   struct diag *err);

#endif
