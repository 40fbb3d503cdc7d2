#include "config.h"

#include "cmd/whatif/solve.h"

#include <math.h>

#include "analysis/lookup.h"
#include "analysis/rerank.h"
#include "analysis/scenario.h"

static bool passes_with(struct rerank *rerank, const struct solution *solution,
			double shares)
{
	rerank->model->assocs[solution->subject].shares = shares;
	rerank_run(rerank);
	return rerank_is_ahead(rerank, solution->subject, solution->rival);
}

/* More shares never lower an association, so halve the range. */
static double least_shares(struct rerank *rerank,
			   const struct solution *solution)
{
	double too_few = -1, enough = SHARES_MAX;

	if (!passes_with(rerank, solution, enough))
		return NAN;
	while (enough - too_few > 1) {
		double middle = floor((too_few + enough) / 2);

		if (passes_with(rerank, solution, middle))
			enough = middle;
		else
			too_few = middle;
	}
	return enough;
}

static int search(struct rerank *rerank, struct solution *solution,
		  struct diag *err)
{
	const struct model *model = rerank->model;
	int subject = solution->subject, rival = solution->rival;

	if (lookup_is_within(model, subject, rival) ||
	    lookup_is_within(model, rival, subject))
		return diag_fail(err,
				 "%s cannot pass %s: one is part of the other",
				 lookup_label(model, subject).text,
				 lookup_label(model, rival).text);
	if (model->assocs[subject].uses_parent ||
	    (model->assocs[rival].uses_parent && !model->assocs[rival].user))
		return diag_fail(
			err,
			"%s has Fairshare=parent, so it has no "
			"shares of its own",
			lookup_label(model, model->assocs[subject].uses_parent
						    ? subject
						    : rival)
				.text);
	solution->waiting_assumed = rerank_assume_waiting(rerank, subject);
	solution->waiting_assumed |= rerank_assume_waiting(rerank, rival);
	solution->ahead_now =
		passes_with(rerank, solution, model->assocs[subject].shares);
	solution->shares = least_shares(rerank, solution);
	solution->fork = subject;
	if (!rerank_fork(rerank->ranking, &solution->fork, &rival))
		solution->fork = subject;
	return 0;
}

int solve_shares(struct solution *solution, const struct model *model,
		 const struct policy *policy, const char *subject,
		 const char *rival, const char *partition, struct diag *err)
{
	struct rerank rerank;
	int result;

	*solution = (struct solution){ 0 };
	solution->subject =
		lookup_assoc(model, subject, PREFER_ACCOUNT, partition, err);
	if (solution->subject < 0)
		return -1;
	solution->rival =
		lookup_assoc(model, rival, PREFER_ACCOUNT, partition, err);
	if (solution->rival < 0)
		return -1;
	result = rerank_begin(&rerank, model, policy, partition, err);
	if (result == 0)
		result = search(&rerank, solution, err);
	rerank_release(&rerank);
	return result;
}
