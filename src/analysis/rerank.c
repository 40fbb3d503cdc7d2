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

int trial_begin(struct trial *trial, const struct model *model,
		const struct policy *policy, const char *partition,
		struct diag *err)
{
	const struct standing *standings;

	*trial = (struct trial){ .model = model_copy(model),
				 .waiting = ladder_waiting(model, policy) };
	if (!trial->model || !trial->waiting)
		return diag_no_memory(err);
	if (needs_tres_usage(policy, partition, trial->tres))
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
	standings = trial_run(trial);
	for (size_t i = 0; i < model->assoc_count; i++)
		if (!isnan(standings[i].factor))
			return 0;
	return diag_fail(err, "the tree cannot be ranked; supply %s",
			 needs_for_tree(model));
}

void trial_release(struct trial *trial)
{
	ranking_destroy(trial->ranking);
	free(trial->waiting);
	model_destroy(trial->model);
}

bool trial_assume_waiting(struct trial *trial, int assoc)
{
	const struct model *model = trial->model;

	if (trial->waiting[assoc])
		return false;
	for (size_t i = (size_t)assoc; i < model->assoc_count; i++)
		if (who_is_within(model, (int)i, assoc))
			trial->waiting[i] = true;
	for (; assoc >= 0; assoc = model->assocs[assoc].parent)
		trial->waiting[assoc] = true;
	return trial->options.algorithm == ALGORITHM_TICKET;
}

const struct standing *trial_run(struct trial *trial)
{
	ranking_run(trial->ranking, &trial->options);
	return ranking_standings(trial->ranking);
}

bool trial_fork(const struct ranking *ranking, int *a, int *b)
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

bool trial_is_ahead(const struct trial *trial, int a, int b)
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
	return trial_fork(trial->ranking, &a, &b) &&
	       ranking_compare(trial->ranking, a, b) < 0;
}
