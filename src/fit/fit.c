#include "config.h"

#include "fit/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/score/scores.h"
#include "core/setting.h"
#include "fit/fit_private.h"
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
		       algorithm_traits(policy->algorithm)->counts_users;
	return job_is_scored(job, policy);
}

void fit_infer_weight(struct fit *fit, enum term term, struct bounds weights)
{
	if (fit->weight[term] == BASIS_STATED || !isfinite(weights.high))
		return;
	fit->state->policy->weight[term] = bounds_roundest(weights);
	fit->weight[term] = BASIS_INFERRED;
	fit->weight_bounds[term] = weights;
}

struct scorer *fit_scorer(const struct fit *fit, const struct policy *policy)
{
	struct scorer *scorer = scorer_create(fit->model, policy, NULL);

	if (scorer && !scores_rank(scorer))
		return scorer;
	scorer_destroy(scorer);
	return NULL;
}

static struct fit *fit_create(const struct snapshot *snapshot)
{
	struct fit *fit = calloc(1, sizeof(*fit));
	struct fit_state *state = calloc(1, sizeof(*state));
	struct model *model = model_copy(snapshot->model);
	struct policy *policy =
		model ? pool_alloc(model->pool, sizeof(*policy)) : NULL;

	if (!fit || !state || !policy) {
		free(fit);
		free(state);
		model_destroy(model);
		return NULL;
	}
	*policy = snapshot->policy;
	fit->state = state;
	fit->snapshot = snapshot;
	fit->model = state->model = model;
	fit->policy = state->policy = policy;
	fit->algorithm = fit->dampening = BASIS_DEFAULT;
	for (int term = 0; term <= TERM_TRES; term++) {
		double weight = fit->policy->weight[term];

		fit->weight[term] =
			isnan(weight) ? BASIS_UNKNOWN : BASIS_STATED;
		fit->weight_bounds[term] = bounds_point(weight);
		fit->rule[term] = BASIS_DEFAULT;
	}
	state->found.user_count = NAN;
	if (isnan(model->now))
		model->now = snapshot->last_pass_time;
	state->now = bounds_point(model->now);
	return fit;
}

/* Each account can gain one child. */
static int allocate(struct fit_state *state)
{
	size_t assocs = state->model->assoc_count;
	size_t jobs = state->model->job_count;

	for (size_t i = 0; i < state->model->assoc_count; i++)
		assocs += state->model->assocs[i].kind == KIND_ACCOUNT;
	ARRAY_CREATE(state->tree, assocs);
	ARRAY_CREATE(state->jobs, jobs);
	ARRAY_CREATE(state->scratch, assocs > jobs ? assocs : jobs);
	return state->tree && state->jobs && state->scratch ? 0 : -1;
}

static int run_steps(struct fit *fit)
{
	struct model *model = fit->state->model;
	struct policy *given = pool_alloc(model->pool, sizeof(*given));

	if (!given || allocate(fit->state))
		return -1;
	if (model->assoc_count && (fit_tree(fit) || fit_usage(fit)))
		return -1;
	if (fit_group_jobs(fit) || fit_algorithm(fit))
		return -1;
	fit->state->found.own_tickets =
		algorithm_traits(fit->policy->algorithm)->needs_activity &&
		fit->state->dialect == DIALECT_CLUSTER;
	if (model->assoc_count && fit_since_pass(fit))
		return -1;
	if (model->assoc_count)
		fit_forget_guesses(fit);
	if (fit_fairshare(fit))
		return -1;
	/* Scoring needs it for given_fairshare while the rest is settled. */
	model->given_policy = fit->state->given_policy = given;
	*given = *fit->policy;
	if (fit_rules(fit))
		return -1;
	*given = *fit->policy;
	return fit_jobs(fit);
}

struct fit *fit_snapshot(const struct snapshot *snapshot, struct diag *err)
{
	struct fit *fit = fit_create(snapshot);

	if (fit && !run_steps(fit)) {
		fit_judge(fit);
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
	ranking_destroy(fit->state->ranking);
	free(fit->state->tree);
	free(fit->state->groups);
	free(fit->state->jobs);
	free(fit->state->scratch);
	model_destroy(fit->state->model);
	free(fit->state);
	free(fit);
}

struct model *fit_model(struct fit *fit)
{
	return fit->state->model;
}

enum basis fit_fairshare_basis(const struct fit *fit, int assoc)
{
	return assoc < 0 ? BASIS_UNKNOWN : fit->state->tree[assoc].basis;
}

enum basis fit_term_basis(const struct fit *fit, size_t job, enum term term)
{
	return (enum basis)fit->state->jobs[job].basis[term];
}

bool fit_knows_setting(const struct fit *fit, const char *name)
{
	const struct snapshot *snapshot = fit->snapshot;

	if (policy_stated(&snapshot->policy, name))
		return true;
	if (setting_find(name)->file == IN_TICKET_CONF)
		return (snapshot->seen & SEEN_TICKET_CONF) ||
		       policy_runs(&snapshot->policy, RUNS_MULTIFACTOR);
	/* No slurm.conf works without a controller, and no excerpt on priority
	 * names one. */
	return (snapshot->seen & SEEN_SLURM_CONF) &&
	       !(snapshot->seen & SEEN_LOST_INCLUDE) &&
	       (snapshot_setting(snapshot, "SlurmctldHost") ||
		snapshot_setting(snapshot, "ControlMachine"));
}

bool fit_weighs_in_vain(const struct fit *fit, enum term term)
{
	size_t listed = 0;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = &fit->model->jobs[i];

		if (job->fixed_priority || !bounds_known(job_points(job, term)))
			continue;
		if (job->recorded->points[term].value != 0)
			return false;
		listed++;
	}
	return listed && (fit->policy->weight[term] > 0 ||
			  (fit->snapshot->shows & SHOWS_PLAIN_SPRIO));
}

double fit_given_shares(const struct fit *fit, int assoc)
{
	const struct model *input = fit->snapshot->model;

	return (size_t)assoc < input->assoc_count ? input->assocs[assoc].shares
						  : NAN;
}

double fit_ranked_users(const struct fit *fit)
{
	return fit->state->found.user_count;
}

bool fit_guesses_tree(const struct fit *fit)
{
	return fit->partial || fit->lacks_shares || fit->lacks_usage;
}

bool fit_hides_ranks(const struct fit *fit, const struct policy *policy)
{
	return fit->partial &&
	       algorithm_traits(policy->algorithm)->counts_users;
}

bool fit_lacks_queue(const struct fit *fit, const struct policy *policy)
{
	const unsigned queues = SEEN_SPRIO | SEEN_JOBS | SEEN_SQUEUE;

	if (!algorithm_traits(policy->algorithm)->needs_activity ||
	    fit->model->job_count || (fit->snapshot->seen & queues) ||
	    !fit->model->assoc_count)
		return false;
	/* priority/ticket shows the factors themselves. */
	return fit->state->dialect != DIALECT_LEVEL ||
	       isnan(fit->state->tree[0].best) ||
	       !policy_same_rule(fit->policy, policy, TERM_FAIRSHARE);
}

bool fit_is_estimate(const struct fit *fit, const struct policy *policy)
{
	if (fit->state->theory.as_recorded &&
	    policy_same_rule(fit->policy, policy, TERM_FAIRSHARE))
		return false;
	return fit_guesses_tree(fit);
}
