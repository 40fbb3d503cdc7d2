/* Fairshare points that the tree does not give, though sshare agrees with
 * itself. They may be those of another pass, or of a longer queue. */
#include "config.h"

#include "fit/fit_private.h"

/* What the groups that differ from the tree have in common. */
struct survey {
	size_t compared, differ; /* associations */
	bool split;     /* the jobs of one association differ from each other */
	bool off_scale; /* no pass of this algorithm gives such points */
	struct bounds weights; /* those under which all groups would fit */
	bool one_weight;
	const struct job_group *last; /* of those that differ */
};

static bool is_possible(const struct fit *fit, const struct job_group *group,
			double users)
{
	double weight = fit->policy->weight[TERM_FAIRSHARE];
	struct bounds factor = bounds_over(group->points, bounds_point(weight));

	if (!bounds_narrow(&factor, group->shown) || factor.low > 1)
		return false;
	return !algorithm_traits(fit->policy->algorithm)->counts_users ||
	       !(users > 0) ||
	       bounds_known(bounds_whole(bounds_scale(factor, users)));
}

/* seen has room for the points of each association. */
static struct survey survey_groups(const struct fit *fit, struct bounds *seen)
{
	const struct fit_state *state = fit->state;
	struct survey survey = { .weights = bounds_unknown(),
				 .one_weight = true };
	double users = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		seen[i] = bounds_unknown();
		users += fit->model->assocs[i].kind == KIND_USER;
	}
	users = fit->partial ? state->found.user_count : users;
	for (size_t i = 0; i < state->group_count; i++) {
		const struct job_group *group = &state->groups[i];

		if (group->assoc < 0 || !bounds_known(group->points) ||
		    !bounds_known(group->factor_bounds))
			continue;

		bool first =
			!bounds_known(seen[group->assoc]) || group->by_resource;
		bool differs =
			!job_group_fits(group, group->factor_bounds,
					fit->policy->weight[TERM_FAIRSHARE]);
		survey.compared += first;
		survey.differ += first && differs;
		survey.split |=
			!group->by_resource &&
			!bounds_narrow(&seen[group->assoc], group->points);
		survey.off_scale |= differs && !is_possible(fit, group, users);
		survey.last = differs ? group : survey.last;
		survey.one_weight &= bounds_narrow(
			&survey.weights,
			bounds_over(group->points, group->factor_bounds));
	}
	return survey;
}

/* Only jobs that run or end move one usage against another. */
static bool may_have_run(const struct fit *fit, bool *seen_to)
{
	for (size_t i = 0; i < fit->model->job_count; i++)
		*seen_to |= fit->model->jobs[i].phase >= PHASE_RUNNING;
	return *seen_to || !fit->state->quiet;
}

/* Whether a user could go from one rank to the other, and leave all who wait
 * where they are. The pass that first ranks a user moves everybody. */
static bool passes_nobody(const struct fit *fit, const struct job_group *mover)
{
	double weight = fit->policy->weight[TERM_FAIRSHARE];
	struct bounds from = bounds_scale(mover->factor_bounds, weight);
	struct bounds way = bounds_join(from, mover->points);

	for (size_t i = 0; i < fit->state->group_count; i++) {
		const struct job_group *group = &fit->state->groups[i];

		if (group->assoc != mover->assoc &&
		    bounds_meets(group->points, way))
			return false;
	}
	return mover->points.low > 0;
}

static bool other_pass_explains(const struct fit *fit,
				const struct survey *survey)
{
	bool seen_to_run = false;

	if (fit->snapshot->seen & SEEN_QUEUE_MOVED)
		return true;
	if (survey->split || !may_have_run(fit, &seen_to_run))
		return false;
	/* A pass moves several factors. One alone needs a further sign. */
	if (survey->differ > 1 || survey->compared == 1)
		return true;
	return algorithm_traits(fit->policy->algorithm)->counts_users
		       ? passes_nobody(fit, survey->last)
		       : seen_to_run;
}

int fit_groups_cause(const struct fit *fit)
{
	struct survey survey = survey_groups(fit, fit->state->scratch);
	int hidden = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (fit->state->tree[i].missed)
			return DOUBT_COUNT;
	/* If one other weight gives them all, it is the weight that is wrong.
	 */
	if (!survey.differ || survey.off_scale || fit->state->other_fits ||
	    (survey.one_weight && survey.differ > 1))
		return DOUBT_COUNT;
	if (fit->state->found.own_tickets && !survey.split &&
	    !(fit->snapshot->seen & (SEEN_JOBS | SEEN_SQUEUE)))
		hidden = fit_hidden_jobs_explain(fit);
	if (hidden)
		return hidden < 0 ? -1 : DOUBT_HIDDEN_JOBS;
	return other_pass_explains(fit, &survey) ? DOUBT_OTHER_PASS
						 : DOUBT_COUNT;
}
