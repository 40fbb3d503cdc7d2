/* A whole model scored under one policy. */
#ifndef CORE_SCORE_SCORES_H
#define CORE_SCORE_SCORES_H

#include "core/model.h"
#include "core/policy.h"
#include "core/score/scorer.h"
#include "core/term.h"
#include "util/diag.h"

struct scores {
	struct scorer *scorer; /* ranked; has the standings */
	struct terms *jobs;    /* one for each row of the model */
	struct demand *demand; /* of its jobs; NULL unless there are turns */
};

/* One pass at model->now, turns and starvation guard included. The model must
 * outlive the result. */
struct scores *scores_create(const struct model *model,
			     const struct policy *policy, struct diag *err);
void scores_destroy(struct scores *scores);

/* The first part of a pass alone: rank the scorer's tree, with the associations
 * active that its model's jobs make so. Returns -1 when memory runs out. */
int scores_rank(struct scorer *scorer);

/* The turn of each row of a ranked scorer's model, for free(). NULL when memory
 * runs out. */
double *scores_turns(const struct scorer *scorer);

#endif
