#include "config.h"

#include "cmd/forecast/start.h"

#include <math.h>

#include "analysis/lookup.h"
#include "analysis/missing_input.h"
#include "analysis/rerank.h"

/* The most by which rounding of the input may move the first factor. */
#define START_ERROR 1e-3
/* The best case has so small a part of the shares that the cluster's usage
 * stays as it is. */
#define BEST_CASE_SHARES 1e-9

static int find_user(const struct forecast_query *query, const struct fit *fit)
{
	int user = lookup_assoc(fit->model, query->user, PREFER_USER,
				query->partition, NULL);

	return user >= 0 && fit->model->assocs[user].kind == KIND_USER ? user
								       : -1;
}

/* NAN when the tree cannot be ranked. */
static double model_factor(const struct fit *fit, int user)
{
	struct rerank rerank;
	double factor =
		rerank_begin(&rerank, fit->model, fit->policy, NULL, NULL) == 0
			? ranking_standings(rerank.ranking)[user].factor
			: NAN;

	rerank_release(&rerank);
	return factor;
}

int start_choose(struct forecast_query *query, const struct fit *fit,
		 const struct policy *policy, bool changed, struct diag *err)
{
	int user = find_user(query, fit);
	char tres[RESOURCE_NAME_MAX];

	query->reach =
		fit_hides_ranks(fit, policy) ? REACH_PLACES : REACH_FACTORS;
	query->recorded =
		user >= 0 &&
				policy_same_rule(fit->policy, policy,
						 TERM_FAIRSHARE) &&
				!missing_input_tres_usage(
					policy, query->partition, tres)
			? fit->model->assocs[user].given_fairshare
			: NAN;
	if (!isnan(query->recorded) && fit_guesses_tree(fit) &&
	    !(fabs(model_factor(fit, user) - query->recorded) <= START_ERROR))
		query->reach =
			algorithm_traits(policy->algorithm)->uses_dampening &&
					query->recorded > 0 && !changed &&
					!query->rival &&
					!query->assume.rate_count &&
					query->assume.others == OTHERS_STEADY
				? REACH_BEST_CASE
				: REACH_PLACES;
	if (changed)
		query->recorded = NAN;
	if (query->reach == REACH_PLACES && !isnan(query->target))
		return diag_fail(
			err,
			"--target: under %s a factor %s, and the input shows "
			"only some; supply 'sshare -a -l -m -P', or use --pass",
			algorithm_name(policy->algorithm),
			algorithm_traits(policy->algorithm)->counts_users
				? "is a rank among all users"
				: "depends on other accounts");
	return 0;
}

struct model *start_best_case(const struct forecast_query *query,
			      const struct fit *fit)
{
	const struct assoc *user = &fit->model->assocs[find_user(query, fit)];
	double effective = log2(1 / query->recorded) * fit->policy->dampening *
			   BEST_CASE_SHARES;
	double usage = effective > 0 ? fmax(user->usage, 1) : 0;
	struct model *model = model_create();

	if (!model || model_add_assoc(model, -1, "root", NULL) < 0 ||
	    model_add_assoc(model, 0, user->account, user->user) < 0 ||
	    model_add_assoc(model, 0, "root", NULL) < 0) {
		model_destroy(model);
		return NULL;
	}
	model->assocs[0].usage = effective > 0 ? usage / effective : 1;
	model->assocs[1].partition = user->partition;
	model->assocs[1].shares = BEST_CASE_SHARES;
	model->assocs[1].usage = usage;
	model->assocs[2].kind = KIND_REST;
	model->assocs[2].shares = 1 - BEST_CASE_SHARES;
	model->assocs[2].usage = model->assocs[0].usage - usage;
	return model;
}
