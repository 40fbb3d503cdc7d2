#include "config.h"

#include "analysis/rerank.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/lookup.h"
#include "analysis/missing_input.h"
#include "analysis/position.h"

static void take_tres_usage(struct model *model, const char *name)
{
	int tres = model_find_tres(model, name);

	for (size_t i = 0; i < model->assoc_count; i++)
		model->assocs[i].usage =
			tres_list_get(&model->assocs[i].tres_usage, tres);
}

int rerank_begin(struct rerank *trial, const struct model *model,
		 const struct policy *policy, const char *partition,
		 struct diag *err)
{
	const struct standing *standings;

	*trial = (struct rerank){ .model = model_copy(model),
				  .waiting = position_waiting(model, policy) };
	if (!trial->model || !trial->waiting)
		return diag_no_memory(err);
	if (missing_input_tres_usage(policy, partition, trial->tres))
		take_tres_usage(trial->model, trial->tres);
	trial->ranking = ranking_create(trial->model);
	if (!trial->ranking)
		return diag_no_memory(err);
	trial->options =
		(struct rank_options){ .algorithm = policy->algorithm,
				       .dampening = policy->dampening,
				       .weight = policy->weight[TERM_FAIRSHARE],
				       .tres = RANK_RAW_USAGE,
				       .active = trial->waiting };
	standings = rerank_run(trial);
	for (size_t i = 0; i < model->assoc_count; i++)
		if (!isnan(standings[i].factor))
			return 0;
	return diag_fail(err, "the tree cannot be ranked; supply %s",
			 missing_input_for_tree(model));
}

void rerank_release(struct rerank *trial)
{
	ranking_destroy(trial->ranking);
	free(trial->waiting);
	model_destroy(trial->model);
}

bool rerank_assume_waiting(struct rerank *trial, int assoc)
{
	const struct model *model = trial->model;

	if (trial->waiting[assoc])
		return false;
	for (size_t i = (size_t)assoc; i < model->assoc_count; i++)
		if (lookup_is_within(model, (int)i, assoc))
			trial->waiting[i] = true;
	for (; assoc >= 0; assoc = model->assocs[assoc].parent)
		trial->waiting[assoc] = true;
	return trial->options.algorithm == ALGORITHM_TICKET;
}

const struct standing *rerank_run(struct rerank *trial)
{
	ranking_run(trial->ranking, &trial->options);
	return ranking_standings(trial->ranking);
}

bool rerank_fork(const struct ranking *ranking, int *a, int *b)
{
	/* An ancestor has the smaller index. */
	while (*a != *b) {
		int above_a = ranking_parent(ranking, *a);
		int above_b = ranking_parent(ranking, *b);

		if (above_a == above_b)
			return true;
		if (above_a > above_b)
			*a = above_a;
		else
			*b = above_b;
	}
	return false;
}

bool rerank_is_ahead(const struct rerank *trial, int a, int b)
{
	const struct standing *standings = ranking_standings(trial->ranking);
	const struct assoc *assocs = trial->model->assocs;
	enum algorithm algorithm = trial->options.algorithm;

	/* An account's factor stops at 1; its tickets do not. */
	if (algorithm == ALGORITHM_TICKET)
		return standings[a].tickets > standings[b].tickets;
	if ((assocs[a].kind == KIND_USER && assocs[b].kind == KIND_USER) ||
	    (algorithm != ALGORITHM_STRICT && algorithm != ALGORITHM_FAIR_TREE))
		return standings[a].factor > standings[b].factor;
	return rerank_fork(trial->ranking, &a, &b) &&
	       ranking_compare(trial->ranking, a, b) < 0;
}
