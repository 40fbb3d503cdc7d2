/* The fairshare term of the jobs. A queue has far fewer owners than jobs, so
 * jobs that say the same are fitted as one group. */
#include "config.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"
#include "fit/fit_private.h"
#include "util/array.h"
#include "util/compare.h"

/* What makes two jobs one group. */
struct group_key {
	int assoc, partition;
	double points, shown;
	const char *user, *account; /* "" where the association is known */
	uint32_t group;
};

static struct group_key key_of(const struct job_group *group,
			       const struct job *job)
{
	return (struct group_key){
		job->assoc,
		job->partition,
		fmax(group->points.low, -INFINITY),
		fmax(group->shown.low, -INFINITY),
		job->assoc < 0 && job->user ? job->user : "",
		job->assoc < 0 && job->account ? job->account : "",
	};
}

static int compare_keys(const void *left, const void *right)
{
	const struct group_key *a = left, *b = right;
	int order = a->assoc != b->assoc ? a->assoc - b->assoc
					 : a->partition - b->partition;

	order = order ? order : compare_numbers(a->points, b->points);
	order = order ? order : compare_numbers(a->shown, b->shown);
	order = order ? order : strcmp(a->user, b->user);
	return order ? order : strcmp(a->account, b->account);
}

static bool shows_no_terms(const struct job *job)
{
	const struct recorded_job *row = job->recorded;
	int zeros = 0;

	if (!row || !row->in_sprio || row->tres_count)
		return false;
	for (int term = 0; term <= TERM_NICE; term++) {
		if (fabs(row->points[term].value) > 0)
			return false;
		zeros += term < TERM_WEIGHTED && row->points[term].value == 0;
	}
	for (int term = 0; term < TERM_WEIGHTED; term++)
		if (job_factor(job, term).low > 0)
			return false;
	return zeros > 0;
}

static double printed_priority(const struct recorded_job *row)
{
	return isnan(row->priority.value) ? row->listing->real_priority
					  : row->priority.value;
}

uint32_t job_bare_priority(const struct job *job)
{
	double priority =
		shows_no_terms(job) ? printed_priority(job->recorded) : 0;

	return priority > TERM_COUNT && priority <= JOB_PRIORITY_MAX
		       ? (uint32_t)priority
		       : 0;
}

bool job_is_blank(const struct job *job)
{
	return shows_no_terms(job) && !job->recorded->factors &&
	       isnan(printed_priority(job->recorded));
}

/* A priority set by hand shows no terms. Where no listing says so, that does,
 * unless the points can be in a column that was left out. */
static void spot_fixed_priority(const struct fit *fit, struct job *job)
{
	if (!job_bare_priority(job))
		return;
	for (int term = 0; !(fit->snapshot->shows & SHOWS_PLAIN_SPRIO) &&
			   term < TERM_WEIGHTED;
	     term++)
		/* Older releases have no ASSOC. */
		if (term != TERM_ASSOC &&
		    !bounds_known(job_points(job, term)) &&
		    fit->policy->weight[term] != 0)
			return;
	job->fixed_priority = job_bare_priority(job);
}

static struct job_group group_of(const struct fit *fit, size_t index)
{
	const struct job *job = &fit->model->jobs[index];
	struct job_group group = { .job = index, .assoc = job->assoc };

	group.points = group.shown = group.factor_bounds = bounds_unknown();
	if (job_is_current(fit, job) && !job_bare_priority(job) &&
	    !job_is_blank(job)) {
		group.points = job_points(job, TERM_FAIRSHARE);
		group.shown = job_factor(job, TERM_FAIRSHARE);
	}
	return group;
}

/* known is a tsearch() tree of the keys so far. */
static int file_job(struct fit *fit, void **known, size_t *room, size_t job)
{
	struct fit_state *state = fit->state;
	struct job_group group = group_of(fit, job);
	struct group_key key = key_of(&group, &fit->model->jobs[job]);
	struct group_key **found = tfind(&key, known, compare_keys);

	if (!found) {
		struct group_key *kept = malloc(sizeof(key));

		key.group = (uint32_t)state->group_count;
		if (!kept ||
		    ARRAY_RESERVE(state->groups, *room, key.group + 1) ||
		    !(found = tsearch(memcpy(kept, &key, sizeof(key)), known,
				      compare_keys))) {
			free(kept);
			return -1;
		}
		state->groups[state->group_count++] = group;
	}
	state->jobs[job].group = (*found)->group;
	return 0;
}

int fit_group_jobs(struct fit *fit)
{
	void *known = NULL;
	size_t room = 0;
	int result = 0;

	for (size_t i = 0; !result && i < fit->model->job_count; i++) {
		spot_fixed_priority(fit,
				    model_job_in_turn(fit->state->model, i));
		result = file_job(fit, &known, &room, i);
	}
	tdestroy(known, free);
	return result ? -1 : fit_mark_by_resource(fit);
}

void fit_mark_active(const struct fit *fit, bool *active)
{
	const struct fit_state *state = fit->state;

	/* priority/ticket shows who was active at the pass, whatever has
	 * started or been left out of the listing since. */
	bool shown =
		state->dialect == DIALECT_LEVEL && !isnan(state->tree[0].best);
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		active[i] = shown && fit->model->assocs[i].kind == KIND_USER &&
			    state->tree[i].best > 0;
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);
		int assoc = state->groups[state->jobs[i].group].assoc;
		bool counts =
			state->dialect == DIALECT_CLUSTER &&
					!policy_stated(fit->policy, "Active")
				? job->phase <= PHASE_HELD
				: job_counts(job, fit->policy);

		if (assoc >= 0 && counts)
			active[assoc] = true;
	}
}

bool job_group_fits(const struct job_group *group, struct bounds factor,
		    double weight)
{
	if (weight != 0 && !bounds_narrow(&factor, group->shown))
		return false;

	struct bounds points = bounds_scale(factor, weight);
	return bounds_narrow(&points, group->points);
}

static struct bounds factor_of(const struct fit *fit,
			       const struct job_group *group)
{
	if (group->assoc < 0 || group->by_resource)
		return bounds_unknown();
	return fit->state->tree[group->assoc].factor_bounds;
}

/* Slurm 2.6 scales to the best user of the cluster, who may not be shown. */
static bool scale_is_open(const struct fit *fit)
{
	return fit->partial && fit->state->dialect == DIALECT_CLUSTER &&
	       algorithm_traits(fit->state->tried)->needs_activity;
}

struct bounds fit_group_weight(const struct fit *fit, size_t *misses)
{
	const struct fit_state *state = fit->state;
	struct bounds weights = fit->weight_bounds[TERM_FAIRSHARE];

	if (fit->weight[TERM_FAIRSHARE] != BASIS_STATED || scale_is_open(fit)) {
		for (size_t i = 0; i < state->group_count; i++) {
			struct bounds factor =
				factor_of(fit, &state->groups[i]);

			if (!scale_is_open(fit) &&
			    state->groups[i].shown.low > 0)
				bounds_narrow(&factor, state->groups[i].shown);
			state->scratch[i] =
				bounds_over(state->groups[i].points, factor);
		}
		weights = bounds_consensus(state->scratch, state->group_count);
	}

	double weight = scale_is_open(fit) ? bounds_middle(weights)
					   : bounds_roundest(weights);
	*misses = 0;
	for (size_t i = 0; i < state->group_count; i++) {
		struct job_group group = state->groups[i];

		if (scale_is_open(fit))
			group.shown = bounds_unknown();
		*misses +=
			!job_group_fits(&group, factor_of(fit, &group), weight);
	}
	return weights;
}

/* The weight that the points show is the true one times the factor of the best
 * user shown. Unless the weight is given, only their product is known. */
static void scale_tickets(struct fit *fit, struct bounds weights)
{
	struct fit_state *state = fit->state;

	for (size_t i = 0; i < state->group_count; i++)
		state->scratch[i] = bounds_over(state->groups[i].points,
						state->groups[i].shown);
	fit_infer_weight(fit, TERM_FAIRSHARE,
			 bounds_consensus(state->scratch, state->group_count));
	if (fit->weight[TERM_FAIRSHARE] == BASIS_UNKNOWN &&
	    isfinite(weights.high)) {
		fit_infer_weight(fit, TERM_FAIRSHARE, weights);
		fit->weight[TERM_FAIRSHARE] = BASIS_ESTIMATED;
	}

	double weight = fit->policy->weight[TERM_FAIRSHARE];
	if (!(weight > 0) || !isfinite(weights.high) ||
	    bounds_holds(weights, weight))
		return;

	double scale = bounds_middle(weights) / weight;
	if (fit->weight[TERM_FAIRSHARE] != BASIS_ESTIMATED)
		scale = fmin(scale, 1);
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		state->tree[i].factor *= scale;
		state->tree[i].factor_bounds = bounds_times(
			state->tree[i].factor_bounds, bounds_point(scale));
	}
}

static int settle_weight(struct fit *fit)
{
	size_t misses;
	struct bounds weights = fit_group_weight(fit, &misses);

	if (scale_is_open(fit)) {
		scale_tickets(fit, weights);
		return 0;
	}
	fit_infer_weight(fit, TERM_FAIRSHARE, weights);
	if (!fit->model->assoc_count)
		return 0;
	if (fit_resolve_names(fit))
		return -1;
	fit_infer_weight(fit, TERM_FAIRSHARE, fit_group_weight(fit, &misses));
	return 0;
}

/* Tickets depend on every waiting user, so one who cannot be placed in the tree
 * leaves all of them open. */
static bool tickets_are_open(const struct fit *fit)
{
	const struct fit_state *state = fit->state;

	if (!algorithm_traits(fit->policy->algorithm)->needs_activity ||
	    (state->dialect == DIALECT_LEVEL && !isnan(state->tree[0].best)))
		return false;
	for (size_t i = 0; i < state->group_count; i++)
		if (state->groups[i].assoc < 0 &&
		    bounds_known(state->groups[i].points))
			return true;
	return false;
}

/* Where there is an honest cause, take the points that differ as recorded. */
static int excuse_groups(struct fit *fit)
{
	struct fit_state *state = fit->state;
	int cause = fit_groups_cause(fit);

	if (cause < 0 || cause == DOUBT_COUNT)
		return cause < 0 ? -1 : 0;
	state->doubts |= BIT(cause);
	for (size_t i = 0; i < state->group_count; i++)
		if (!job_group_fits(&state->groups[i],
				    state->groups[i].factor_bounds,
				    fit->policy->weight[TERM_FAIRSHARE]))
			state->groups[i].factor_bounds = bounds_unknown();
	return 0;
}

/* sprio names the user alone, who may be in an account that is not shown too.
 */
bool job_may_be_stray(const struct fit *fit, const struct job *job)
{
	return fit->partial && !scale_is_open(fit) && job->recorded &&
	       isnan(job->recorded->listing->submit_time);
}

static void weigh_groups(struct fit *fit)
{
	struct fit_state *state = fit->state;
	double weight = fit->policy->weight[TERM_FAIRSHARE];
	bool open = fit->model->assoc_count && tickets_are_open(fit);

	for (size_t i = 0; i < state->group_count; i++) {
		struct job_group *group = &state->groups[i];
		const struct job *job = &fit->model->jobs[group->job];

		if (group->assoc < 0)
			continue;
		if (job_group_fits(group, group->factor_bounds, weight)) {
			state->group_evidence +=
				group->points.low > 0 &&
				bounds_known(group->factor_bounds) &&
				(!fit->partial ||
				 group->factor_bounds.high < 1) &&
				state->tree[group->assoc].basis !=
					BASIS_RECORDED &&
				(job->user || !group->inferred);
		} else if (open || job_may_be_stray(fit, job)) {
			group->factor_bounds = bounds_unknown();
			group->assoc = open ? group->assoc : -1;
			state->found.strays++;
		}
	}
	for (size_t i = 0; i < fit->model->job_count; i++) {
		struct job *job = &state->model->jobs[i];

		if (job->assoc >= 0 &&
		    state->groups[state->jobs[i].group].assoc < 0) {
			job->assoc = -1;
			job->account = NULL;
		}
	}
}

/* Under Active=pending a user whose jobs are all held still has tickets. */
static void settle_active(struct fit *fit)
{
	struct policy *policy = fit->state->policy;
	SCRATCH(bool, eligible, fit->model->assoc_count);
	bool pending = fit->state->dialect == DIALECT_CLUSTER &&
		       fit->state->found.has_columns;

	for (size_t i = 0; eligible && i < fit->model->job_count; i++)
		if (fit->model->jobs[i].assoc >= 0 &&
		    fit->model->jobs[i].phase == PHASE_ELIGIBLE)
			eligible[fit->model->jobs[i].assoc] = true;
	for (size_t i = 0; eligible && i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);

		pending |= job->assoc >= 0 && job->phase <= PHASE_HELD &&
			   !eligible[job->assoc] &&
			   fit->state->tree[job->assoc].best > 0;
	}
	if (pending) {
		policy->active = ACTIVE_PENDING;
		fit->rule[TERM_FAIRSHARE] = BASIS_INFERRED;
	}
}

/* Wherever the model would not come to the factor by itself. */
static int give_factors(struct fit *fit)
{
	struct scorer *scorer = fit_scorer(fit, fit->policy);

	if (!scorer)
		return -1;
	for (int i = 0; (size_t)i < fit->model->assoc_count; i++) {
		const struct assoc_fit *fitted = &fit->state->tree[i];

		if (!isnan(fitted->factor) &&
		    (fitted->basis == BASIS_RECORDED ||
		     !(fabs(scorer_fairshare(scorer, i, -1) - fitted->factor) <
		       1e-12)))
			fit->state->model->assocs[i].given_fairshare =
				fitted->factor;
	}
	scorer_destroy(scorer);
	return 0;
}

static bool weight_rests_on_one_job(const struct fit *fit)
{
	const struct fit_state *state = fit->state;
	size_t count = 0;

	for (size_t i = 0; count < 2 && i < fit->model->job_count; i++) {
		const struct job_group *group =
			&state->groups[state->jobs[i].group];

		count += group->points.low > 0 &&
			 (group->factor_bounds.low > 0 || group->shown.low > 0);
	}
	return count == 1 && fit->weight[TERM_FAIRSHARE] != BASIS_STATED;
}

int fit_fairshare(struct fit *fit)
{
	struct fit_state *state = fit->state;

	if (settle_weight(fit))
		return -1;
	for (size_t i = 0; i < state->group_count; i++) {
		struct job_group *group = &state->groups[i];

		group->factor_bounds = factor_of(fit, group);
		group->basis = fit_fairshare_basis(fit, group->assoc);
	}
	for (size_t i = 0; i < fit->model->job_count; i++)
		state->model->jobs[i].assoc =
			state->groups[state->jobs[i].group].assoc;
	state->self_made[TERM_FAIRSHARE] = weight_rests_on_one_job(fit);
	if (!fit->model->assoc_count)
		return 0;
	if (algorithm_traits(fit->policy->algorithm)->needs_activity &&
	    !policy_stated(fit->policy, "Active"))
		settle_active(fit);
	if (fit_by_resource(fit))
		return -1;
	weigh_groups(fit);
	return excuse_groups(fit) || fit_drop_empty_rests(fit)
		       ? -1
		       : give_factors(fit);
}
