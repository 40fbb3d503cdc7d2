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

int rerank_begin(struct rerank *rerank, const struct model *model,
		 const struct policy *policy, const char *partition,
		 struct diag *err)
{
	const struct standing *standings;

	*rerank = (struct rerank){ .model = model_copy(model),
				   .waiting = position_waiting(model, policy) };
	if (!rerank->model || !rerank->waiting)
		return diag_no_memory(err);
	if (missing_input_tres_usage(policy, partition, rerank->tres))
		take_tres_usage(rerank->model, rerank->tres);
	rerank->ranking = ranking_create(rerank->model);
	if (!rerank->ranking)
		return diag_no_memory(err);
	rerank->options =
		(struct rank_options){ .algorithm = policy->algorithm,
				       .dampening = policy->dampening,
				       .weight = policy->weight[TERM_FAIRSHARE],
				       .tres = RANK_RAW_USAGE,
				       .active = rerank->waiting };
	standings = rerank_run(rerank);
	for (size_t i = 0; i < model->assoc_count; i++)
		if (!isnan(standings[i].factor))
			return 0;
	return diag_fail(err, "the tree cannot be ranked; supply %s",
			 missing_input_for_tree(model));
}

void rerank_release(struct rerank *rerank)
{
	ranking_destroy(rerank->ranking);
	free(rerank->waiting);
	model_destroy(rerank->model);
}

bool rerank_assume_waiting(struct rerank *rerank, int assoc)
{
	const struct model *model = rerank->model;

	if (rerank->waiting[assoc])
		return false;
	for (size_t i = (size_t)assoc; i < model->assoc_count; i++)
		if (lookup_is_within(model, (int)i, assoc))
			rerank->waiting[i] = true;
	for (; assoc >= 0; assoc = model->assocs[assoc].parent)
		rerank->waiting[assoc] = true;
	return algorithm_traits(rerank->options.algorithm)->needs_activity;
}

const struct standing *rerank_run(struct rerank *rerank)
{
	ranking_run(rerank->ranking, &rerank->options);
	return ranking_standings(rerank->ranking);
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

bool rerank_is_ahead(const struct rerank *rerank, int a, int b)
{
	const struct standing *standings = ranking_standings(rerank->ranking);
	const struct assoc *assocs = rerank->model->assocs;
	enum algorithm algorithm = rerank->options.algorithm;

	/* An account's factor stops at 1; its tickets do not. */
	if (algorithm_traits(algorithm)->needs_activity)
		return standings[a].tickets > standings[b].tickets;
	if ((assocs[a].kind == KIND_USER && assocs[b].kind == KIND_USER) ||
	    !algorithm_traits(algorithm)->orders_siblings)
		return standings[a].factor > standings[b].factor;
	return rerank_fork(rerank->ranking, &a, &b) &&
	       ranking_compare(rerank->ranking, a, b) < 0;
}
