/* Checks on how high priorities go, and on thresholds that depend on that. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <string.h>

#include "core/setting.h"
#include "util/array.h"

static double largest_amount(const struct model *model, const char *name)
{
	int id = model_find_tres(model, name);
	double most = NAN;

	for (size_t i = 0; i < model->partition_count; i++)
		most = fmax(most,
			    tres_list_get(&model->partitions[i].tres, id));
	return most;
}

static double tres_reach(const struct checker *c)
{
	const char *cursor = c->policy->tres_weights;
	char name[RESOURCE_NAME_MAX];
	double weight, sum = 0;

	while (tres_text_next(&cursor, FIGURES_WEIGHTS, name, &weight, NULL) >
	       0)
		sum += fmax(weight, 0) *
		       (c->policy->flags & FLAG_NO_NORMAL_TRES
				? largest_amount(c->model, name)
				: 1);
	return sum;
}

/* The most points that a term can give; NAN if unknown. */
static double term_reach(const struct checker *c, enum term term)
{
	static const unsigned raw_flags[TERM_WEIGHTED] = {
		[TERM_ASSOC] = FLAG_NO_NORMAL_ASSOC,
		[TERM_PARTITION] = FLAG_NO_NORMAL_PART,
		[TERM_QOS] = FLAG_NO_NORMAL_QOS,
	};
	double weight = c->policy->weight[term];

	if (term == TERM_TRES)
		return weight * tres_reach(c);
	if (weight > 0 && c->policy->flags & raw_flags[term])
		return weight * checker_priorities(c->model, term, true).most;
	return weight;
}

/* The sum over the terms that are known. *whole says whether all are. */
static double priority_reach(const struct checker *c, bool *whole)
{
	double sum = fmax(c->policy->turn_weight, 0);

	*whole = true;
	for (int term = 0; term <= TERM_TRES; term++) {
		double reach = term_reach(c, (enum term)term);

		*whole &= !isnan(reach);
		sum += isnan(reach) ? 0 : reach;
	}
	return sum;
}

static void lack_reach(struct checker *c)
{
	for (int term = 0; term <= TERM_TRES; term++)
		checker_weighs(c, (enum term)term);
	checker_lacks(c, "the QOS, partitions and associations that "
			 "NO_NORMAL flags weigh");
}

void check_overflow(struct checker *c)
{
	static const char remedy[] = "Divide all weights by the same figure: "
				     "only their ratios matter.";
	struct name_list clamped = { 0 };
	size_t scored = 0;
	bool whole;
	double reach = priority_reach(c, &whole);

	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct terms *terms = &c->input->scores->jobs[i];

		scored += !isnan(terms->total);
		if (terms->overflowed &&
		    job_is_scored(&c->model->jobs[i], c->policy))
			names_add(&clamped, c->model->jobs[i].id);
	}
	if (clamped.count > 0) {
		checker_find(c,
			     "The priority of job%s %s passes %u and is cut to "
			     "it. Among such jobs no term counts any more.",
			     clamped.count > 1 ? "s" : "",
			     names_text(c, &clamped), JOB_PRIORITY_MAX);
		checker_remedy(c, "%s", remedy);
	} else if (reach > JOB_PRIORITY_MAX) {
		checker_find(
			c,
			"The terms can add up to %.0f, but a priority ends at "
			"%u. Among jobs that pass it no term counts any more.",
			reach, JOB_PRIORITY_MAX);
		checker_remedy(c, "%s", remedy);
	} else if (!whole) {
		lack_reach(c);
	} else if (c->policy->formula[0] && scored == 0) {
		checker_lacks(c, NEEDS_JOBS);
	}
}

/* A priority at which Slurm treats jobs differently. */
struct threshold {
	const char *setting, *name;
	const char *effect; /* for the jobs that reach it */
};

static const struct threshold thresholds[] = {
	{ "SchedulerParameters", "bf_min_prio_reserve",
	  "have resources reserved for them" },
	{ "PreemptParameters", "min_exempt_priority",
	  "are exempt from preemption" },
};

/* 0 when it is not set, or unknown. */
static double threshold_value(struct checker *c, const struct threshold *which)
{
	return checker_parameter(c, which->setting, which->name);
}

static size_t jobs_reaching(const struct model *model,
			    const struct scores *scores, double threshold,
			    size_t *known)
{
	size_t count = 0;

	*known = 0;
	for (size_t i = 0; i < model->job_count; i++) {
		if (model->jobs[i].phase != PHASE_ELIGIBLE)
			continue;
		*known += !isnan(scores->jobs[i].total);
		count += scores->jobs[i].priority >= threshold;
	}
	return count;
}

/* A threshold out of reach is a way to exempt only jobs raised by hand, so
 * preemption's is left alone. */
void check_reach(struct checker *c)
{
	double value = threshold_value(c, &thresholds[0]);
	size_t known;
	bool whole;
	double reach = priority_reach(c, &whole);

	if (value <= fmax(reach, 1) || isfinite(c->policy->starve_after_secs) ||
	    jobs_reaching(c->model, c->input->scores, value, &known) > 0)
		return;
	if (!whole) {
		lack_reach(c);
	} else if (c->policy->formula[0]) {
		checker_lacks(c, "a waiting job that shows the formula to "
				 "reach bf_min_prio_reserve");
	} else {
		checker_find(
			c,
			"bf_min_prio_reserve is %.0f, but the weights give at "
			"most %.0f. Resources are reserved for no job, so "
			"small jobs can hold back a large one for ever.",
			value, reach);
		checker_remedy(
			c, "Lower it in SchedulerParameters, or take it out.");
	}
}

static bool priority_changed(const struct policy *old, const struct policy *new)
{
	for (int term = 0; term <= TERM_TRES; term++) {
		double was = old->weight[term], is = new->weight[term];

		if (was != is && !(isnan(was) && isnan(is)))
			return true;
		if (is != 0 && !policy_same_rule(old, new, (enum term)term))
			return true;
	}
	return old->turn_weight != new->turn_weight ||
	       strcmp(old->formula, new->formula) != 0 ||
	       (strstr(new->formula, "fairshare") &&
		!policy_same_rule(old, new, TERM_FAIRSHARE));
}

static size_t users_below(const struct model *model,
			  const struct scores *scores, double threshold,
			  size_t *known)
{
	size_t count = 0;

	*known = 0;
	for (size_t i = 0; i < model->assoc_count; i++) {
		double factor = scorer_fairshare(scores->scorer, (int)i, -1);

		if (model->assocs[i].kind != KIND_USER)
			continue;
		*known += !isnan(factor);
		count += factor < threshold;
	}
	return count;
}

/* " Of the N WHAT, A did before and B do now.", if the input can tell. */
static const char *
before_and_after(struct checker *c, const struct scores *old, double threshold,
		 size_t (*count)(const struct model *, const struct scores *,
				 double, size_t *),
		 const char *what)
{
	size_t known_before, known;
	size_t before = count(c->model, old, threshold, &known_before);
	size_t after = count(c->model, c->input->scores, threshold, &known);

	if (known == 0 || known != known_before)
		return "";
	return checker_text(c, " Of the %zu %s, that was %zu and would be %zu.",
			    known, what, before, after);
}

static void check_usage_thresholds(struct checker *c, const struct scores *old)
{
	if (!checker_has_qos(c))
		return;
	for (size_t i = 0; i < c->model->qos_count; i++) {
		const struct qos *qos = &c->model->qoses[i];

		if (!(qos->usage_threshold > 0))
			continue;
		checker_find(
			c,
			"QOS %s has UsageThreshold=%g, chosen for the old "
			"fairshare factor. With its flag "
			"EnforceUsageThreshold, users below it cannot run.%s",
			qos->name, qos->usage_threshold,
			before_and_after(c, old, qos->usage_threshold,
					 users_below, "users"));
		checker_remedy(c,
			       "Choose it again from the factors that 'sticket "
			       "whatif' shows, and change both together.");
	}
}

static void check_priority_thresholds(struct checker *c,
				      const struct scores *old)
{
	const char *preempt = checker_priority_preemption(c);

	for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
		double value = threshold_value(c, &thresholds[i]);

		if (value <= 1)
			continue;
		checker_find(c,
			     "%s=%.0f was chosen for the old priorities. Only "
			     "jobs that reach it %s.%s",
			     thresholds[i].name, value, thresholds[i].effect,
			     before_and_after(c, old, value, jobs_reaching,
					      "waiting jobs"));
		checker_remedy(c,
			       "Choose it again, in %s, from the priorities "
			       "that 'sticket whatif' shows.",
			       thresholds[i].setting);
	}
	if (preempt) {
		checker_find(c,
			     "%s preempts by job priority, so the change also "
			     "decides which running jobs are stopped.",
			     preempt);
		checker_remedy(c, "See who overtakes whom with 'sticket "
				  "whatif', or preempt by QOS or partition.");
	}
}

/* With one policy there is no telling which scale a threshold was chosen for.
 */
static void lack_old_policy(struct checker *c)
{
	bool any = false;

	for (size_t i = 0; i < COUNT_OF(thresholds); i++)
		any |= threshold_value(c, &thresholds[i]) > 1;
	for (size_t i = 0; i < c->model->qos_count; i++)
		any |= c->model->qoses[i].usage_threshold > 0;
	if (any)
		checker_lacks(c, "the old policy as input, and the new one by "
				 "--policy or --set");
}

void check_scale(struct checker *c)
{
	const struct policy *policy = c->input->old;
	struct scores *old;

	if (!policy) {
		lack_old_policy(c);
		return;
	}
	old = scores_create(c->model, policy, NULL);
	if (!old) {
		c->failed = true;
		return;
	}
	if (!policy_same_rule(policy, c->policy, TERM_FAIRSHARE))
		check_usage_thresholds(c, old);
	if (priority_changed(policy, c->policy))
		check_priority_thresholds(c, old);
	scores_destroy(old);
}
