#include "config.h"

#include "fit/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/score/scores.h"
#include "core/setting.h"
#include "fit/fit_detail.h"
#include "util/array.h"

const char *basis_name(enum basis basis)
{
	static const char *const names[] = {
		"unknown",   "default",  "stated",     "inferred",
		"estimated", "recorded", "recomputed",
	};

	return names[basis];
}

bool assoc_is_unseen(const struct assoc *assoc)
{
	return assoc->kind == KIND_REST ||
	       (assoc->kind == KIND_ACCOUNT && !assoc->recorded &&
		!strcmp(assoc->account, UNSHOWN_ACCOUNT));
}

struct figure share_figure(const struct assoc *assoc, enum share_figure which)
{
	const struct recorded_assoc *row = assoc->recorded;

	if (!row)
		return (struct figure){ NAN, 0, 0 };
	switch (which) {
	case SHARE_NORM_SHARES:
		return row->norm_shares;
	case SHARE_NORM_USAGE:
		return row->norm_usage;
	case SHARE_EFFECTIVE:
		return row->effective_usage;
	case SHARE_LEVEL_FS:
		return row->level_fs;
	default:
		return row->fairshare;
	}
}

struct bounds share_bounds(const struct assoc *assoc, enum share_figure which)
{
	return bounds_of(share_figure(assoc, which));
}

bool algorithm_is_ordered(enum algorithm algorithm)
{
	return algorithm == ALGORITHM_STRICT ||
	       algorithm == ALGORITHM_FAIR_TREE;
}

bool policy_runs(const struct policy *policy, enum priority_plugin plugin)
{
	return policy->plugin == plugin &&
	       policy_stated(policy, "PriorityType");
}

bool job_is_current(const struct fit *fit, const struct job *job)
{
	const struct policy *policy = fit->policy;

	/* Stock Fair Tree goes on scoring a job for as long as it is listed. */
	if (job->phase == PHASE_FINISHED && job->recorded &&
	    job->recorded->in_sprio && !job->fixed_priority)
		return (policy->flags & FLAG_CALCULATE_RUNNING) &&
		       policy->plugin == RUNS_MULTIFACTOR &&
		       policy->algorithm == ALGORITHM_FAIR_TREE;
	return job_is_scored(job, policy);
}

void fit_infer_weight(struct fit *fit, enum term term, struct bounds weights)
{
	if (fit->weight[term] == BASIS_STATED || !isfinite(weights.high))
		return;
	fit->detail->policy->weight[term] = bounds_roundest(weights);
	fit->weight[term] = BASIS_INFERRED;
	fit->weight_span[term] = weights;
}

struct scorer *fit_scorer(const struct fit *fit, const struct policy *policy)
{
	struct scorer *scorer = scorer_create(fit->model, policy, NULL);

	if (scorer && !scores_rank(scorer))
		return scorer;
	scorer_destroy(scorer);
	return NULL;
}

static struct fit *fit_create(struct snapshot *snapshot)
{
	struct model *model = snapshot->model;
	struct fit *fit = calloc(1, sizeof(*fit));
	struct fit_detail *detail = calloc(1, sizeof(*detail));

	if (!fit || !detail) {
		free(fit);
		free(detail);
		return NULL;
	}
	fit->detail = detail;
	fit->snapshot = snapshot;
	fit->model = detail->model = model;
	fit->policy = detail->policy = &snapshot->policy;
	fit->algorithm = fit->dampening = BASIS_DEFAULT;
	for (int term = 0; term <= TERM_TRES; term++) {
		double weight = fit->policy->weight[term];

		fit->weight[term] =
			isnan(weight) ? BASIS_UNKNOWN : BASIS_STATED;
		fit->weight_span[term] = bounds_point(weight);
		fit->rule[term] = BASIS_DEFAULT;
	}
	detail->user_count = NAN;
	if (isnan(model->now))
		model->now = snapshot->last_pass_time;
	detail->now = bounds_point(model->now);
	return fit;
}

/* Each account can gain one child. */
static int allocate(struct fit_detail *detail)
{
	size_t assocs = detail->model->assoc_count;
	size_t jobs = detail->model->job_count;

	for (size_t i = 0; i < detail->model->assoc_count; i++)
		assocs += detail->model->assocs[i].kind == KIND_ACCOUNT;
	detail->nodes = array_create(assocs, sizeof(*detail->nodes));
	detail->jobs = array_create(jobs, sizeof(*detail->jobs));
	detail->scratch = array_create(assocs > jobs ? assocs : jobs,
				       sizeof(*detail->scratch));
	return detail->nodes && detail->jobs && detail->scratch ? 0 : -1;
}

static int run_steps(struct fit *fit)
{
	struct model *model = fit->detail->model;
	struct policy *given = pool_alloc(model->pool, sizeof(*given));

	if (!given || allocate(fit->detail))
		return -1;
	if (model->assoc_count && (fit_tree(fit) || fit_usage(fit)))
		return -1;
	if (fit_owner_factors(fit) || fit_algorithm(fit) || fit_fairshare(fit))
		return -1;
	/* Scoring needs it for given_fairshare while the rest is settled. */
	model->given_policy = given;
	*given = *fit->policy;
	if (fit_rules(fit))
		return -1;
	*given = *fit->policy;
	return fit_jobs(fit);
}

struct fit *fit_snapshot(struct snapshot *snapshot, struct diag *err)
{
	struct fit *fit = fit_create(snapshot);

	if (fit && !run_steps(fit)) {
		free(fit->detail->scratch);
		fit->detail->scratch = NULL;
		return fit;
	}
	fit_destroy(fit);
	diag_set(err, "out of memory");
	return NULL;
}

void fit_destroy(struct fit *fit)
{
	if (!fit)
		return;
	ranking_destroy(fit->detail->ranking);
	free(fit->detail->nodes);
	free(fit->detail->claims);
	free(fit->detail->jobs);
	free(fit->detail->scratch);
	free(fit->detail);
	free(fit);
}

enum basis fit_fairshare_basis(const struct fit *fit, int assoc)
{
	return assoc < 0 ? BASIS_UNKNOWN : fit->detail->nodes[assoc].basis;
}

enum basis fit_term_basis(const struct fit *fit, size_t job, enum term term)
{
	return (enum basis)fit->detail->jobs[job].basis[term];
}

double fit_ranked_users(const struct fit *fit)
{
	return fit->detail->user_count;
}

bool fit_guesses_tree(const struct fit *fit)
{
	return fit->partial || fit->lacks_shares || fit->lacks_usage;
}

bool fit_hides_ranks(const struct fit *fit, const struct policy *policy)
{
	return fit->partial && policy->algorithm == ALGORITHM_FAIR_TREE;
}

bool fit_lacks_queue(const struct fit *fit, const struct policy *policy)
{
	const unsigned queues = SEEN_SPRIO | SEEN_JOBS | SEEN_SQUEUE;

	if (policy->algorithm != ALGORITHM_TICKET || fit->model->job_count ||
	    (fit->snapshot->seen & queues) || !fit->model->assoc_count)
		return false;
	/* priority/ticket shows the factors themselves. */
	return fit->detail->layout != LAYOUT_LEVEL ||
	       isnan(fit->detail->nodes[0].best) ||
	       !policy_same_rule(fit->policy, policy, TERM_FAIRSHARE);
}

bool fit_is_estimate(const struct fit *fit, const struct policy *policy)
{
	if (fit->detail->theory.as_recorded &&
	    policy_same_rule(fit->policy, policy, TERM_FAIRSHARE))
		return false;
	return fit_guesses_tree(fit);
}
