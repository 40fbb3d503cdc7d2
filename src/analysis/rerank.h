/* A tree to rank again and again with other shares or usage. */
#ifndef ANALYSIS_RERANK_H
#define ANALYSIS_RERANK_H

#include <stdbool.h>

#include "core/model.h"
#include "core/policy.h"
#include "core/rank/rank.h"
#include "util/diag.h"

struct rerank {
	/* A copy, whose shares and usage may be changed. Under FairShareBy its
	 * usage is that of the partition's TRES. */
	struct model *model;
	char tres[RESOURCE_NAME_MAX]; /* that TRES, or "" */
	bool *waiting;                /* see position_waiting() */
	struct ranking *ranking;
	struct rank_options options;
};

/* Prepare the ranking of a partition, or with NULL the one on RawUsage, and
 * run it. Fails, saying what to supply, when the tree cannot be ranked. Call
 * rerank_release() whatever the result. */
int rerank_begin(struct rerank *rerank, const struct model *model,
		 const struct policy *policy, const char *partition,
		 struct diag *err);
void rerank_release(struct rerank *rerank);

/* Give an association a waiting job unless it has one: under ticket it has no
 * factor without. An account gives one to each of its users. Returns whether
 * that can change the ranking. */
bool rerank_assume_waiting(struct rerank *rerank, int assoc);

const struct standing *rerank_run(struct rerank *rerank);

/* Whether a is strictly ahead of b after the last run. Neither may lie above
 * the other. */
bool rerank_is_ahead(const struct rerank *rerank, int a, int b);

/* Replace a and b by the two rivals, at or above them, whose paths from the
 * root part. Returns false when one lies above the other. */
bool rerank_fork(const struct ranking *ranking, int *a, int *b);

#endif
