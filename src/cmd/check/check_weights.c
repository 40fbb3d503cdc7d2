/* Checks for weights that have no effect. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <string.h>

#include "analysis/queue.h"
#include "core/setting.h"
#include "render/output/prose.h"

/* A queue is evidence against a term only when the term differs between this
 * many neighbours in it. */
#define PAIRS_ENOUGH 30

/* A queue says whether age decides only once a job has this part of all that
 * age can give. */
#define AGE_ENOUGH 0.1

static bool has_weights(const struct policy *policy)
{
	for (int term = 0; term < TERM_WEIGHTED; term++)
		if (policy->weight[term] > 0)
			return true;
	return policy->formula[0] || policy->tres_weights[0] ||
	       policy->turn_weight > 0;
}

/* Whether slurm.conf leaves the plugin to Slurm's default, and no figure of the
 * running cluster shows which that is. */
static bool type_is_unset(struct checker *c)
{
	const char *type;

	if (c->input->type_set ||
	    (c->input->old && c->input->old->plugin != c->policy->plugin) ||
	    (c->input->snapshot->seen & (SEEN_SPRIO | SEEN_SPRIO_WEIGHTS)))
		return false;
	type = checker_setting(c, "PriorityType");
	return type && !type[0];
}

void check_basic(struct checker *c)
{
	if (c->policy->plugin == RUNS_BASIC && has_weights(c->policy)) {
		checker_find(c, "PriorityType is priority/basic, which starts "
				"jobs in order of submission. The "
				"PriorityWeight settings do nothing.");
		checker_remedy(c,
			       "Set PriorityType=priority/ticket, or "
			       "priority/multifactor, and restart slurmctld.");
	}
}

void check_type(struct checker *c)
{
	if (has_weights(c->policy) && type_is_unset(c)) {
		checker_find(
			c, "slurm.conf has weights but no PriorityType, whose "
			   "default depends on the release. Up to Slurm 23.02 "
			   "it is priority/basic, under which the weights do "
			   "nothing and jobs start in order of submission; "
			   "from 23.11 it is priority/multifactor.");
		checker_remedy(c,
			       "State PriorityType=priority/ticket, or "
			       "priority/multifactor, and restart slurmctld.");
	}
}

/* All that fairshare needs, in the order in which to set it up. */
static const char *steps_to_fairshare(struct checker *c)
{
	const char *accounts = "", *type = "";

	if (checker_lacks_accounting(c))
		accounts =
			"Fairshare needs accounts, so first set up slurmdbd, "
			"with AccountingStorageType=accounting_storage/"
			"slurmdbd and AccountingStorageEnforce=limits. ";
	if (c->policy->plugin == RUNS_BASIC || type_is_unset(c))
		type = "Set PriorityType=priority/ticket, or "
		       "priority/multifactor. ";
	return checker_text(c,
			    "%s%sStart from PriorityWeightFairshare=100000 and "
			    "PriorityWeightAge=30000.",
			    accounts, type);
}

void check_weights(struct checker *c)
{
	bool basic = c->policy->plugin == RUNS_BASIC;

	if (has_weights(c->policy))
		return;
	for (int term = 0; !basic && term < TERM_WEIGHTED; term++) {
		if (isnan(c->policy->weight[term])) {
			checker_lacks(c, NEEDS_CONFIG);
			return;
		}
	}
	checker_find(c,
		     "%s. Jobs start in order of submission, whatever their "
		     "owners' shares and usage.",
		     basic ? "PriorityType is priority/basic"
			   : "Every PriorityWeight is 0, as by default, and "
			     "there is no Formula");
	checker_remedy(c, "%s", steps_to_fairshare(c));
}

static void find_idle(struct checker *c, enum term term, const char *reason,
		      const char *remedy)
{
	const char *name = setting_of_weight(term)->name;

	if (term != TERM_TRES && c->policy->weight[term] > 0)
		name = checker_text(c, "%s=%.0f", name,
				    c->policy->weight[term]);
	checker_find(c, "%s decides nothing: %s.", name, reason);
	checker_remedy(c, "%s", remedy);
}

static void range_add(struct priority_range *range, double value)
{
	range->unknown += isnan(value) != 0;
	range->least = fmin(range->least, value);
	range->most = fmax(range->most, value);
}

struct priority_range checker_priorities(const struct model *model,
					 enum term term, bool accounts)
{
	struct priority_range range = { .least = NAN, .most = NAN };

	for (size_t i = 0; term == TERM_ASSOC && i < model->assoc_count; i++)
		if (accounts || model->assocs[i].kind != KIND_ACCOUNT)
			range_add(&range, model->assocs[i].priority);
	for (size_t i = 0; term == TERM_PARTITION && i < model->partition_count;
	     i++)
		range_add(&range, model->partitions[i].job_factor);
	for (size_t i = 0; term == TERM_QOS && i < model->qos_count; i++)
		range_add(&range, model->qoses[i].priority);
	return range;
}

static bool find_all_alike(struct checker *c, enum term term, const char *what,
			   const char *needs)
{
	struct priority_range range = checker_priorities(c->model, term, false);

	if (range.least < range.most)
		return false;
	if (range.unknown > 0 || isnan(range.least)) {
		checker_lacks(c, needs);
		return false;
	}
	find_idle(c, term, checker_text(c, "%s of %.0f", what, range.most),
		  "Give them different values, or set the weight to 0.");
	return true;
}

/* Whether the configuration alone makes the term the same for all jobs. */
static bool find_constant(struct checker *c, enum term term)
{
	switch (term) {
	case TERM_FAIRSHARE:
		if (!checker_lacks_accounting(c))
			return false;
		find_idle(c, term,
			  "without accounting there are no shares and no usage",
			  "Set "
			  "AccountingStorageType=accounting_storage/slurmdbd.");
		return true;
	case TERM_ASSOC:
		return find_all_alike(
			c, term, "every association has a Priority",
			"the associations (sacctmgr -P show assoc)");
	case TERM_PARTITION:
		return checker_has_partitions(c) &&
		       find_all_alike(c, term,
				      "every partition has a PriorityJobFactor",
				      NEEDS_PARTITIONS);
	case TERM_QOS:
		return checker_has_qos(c) &&
		       find_all_alike(c, term, "every QOS has a Priority",
				      NEEDS_QOS);
	default:
		return false;
	}
}

/* If every job would still lead the next without the term, the order is the
 * same without it. */
static void find_outweighed(struct checker *c,
			    const struct ordered_queue *queue, enum term term)
{
	const struct terms *terms = c->input->scores->jobs;
	const struct job *jobs = c->model->jobs;
	size_t pairs = 0;
	double most = 0;

	for (size_t i = 1; i < queue->count; i++) {
		size_t a = queue->rows[i - 1], b = queue->rows[i];
		double lead = terms[a].points[term] - terms[b].points[term];

		most = fmax(most,
			    fmax(terms[a].points[term], terms[b].points[term]));
		if (jobs[a].partition != jobs[b].partition || lead == 0)
			continue;
		if (!(terms[a].total - terms[b].total - lead >= 1) && lead >= 1)
			return;
		pairs++;
	}
	if (pairs < PAIRS_ENOUGH)
		return;
	if (term == TERM_AGE && most < AGE_ENOUGH * c->policy->weight[term]) {
		checker_lacks(c, "an older queue (this one is too young to "
				 "judge the weight of age)");
		return;
	}
	find_idle(c, term,
		  "the other terms outweigh it, and the waiting jobs would "
		  "stand in the same order without it",
		  "Raise it until 'sticket whatif' shows the jobs move that "
		  "should, or set it to 0.");
}

static bool find_age_spent(struct checker *c, const struct ordered_queue *queue)
{
	const char *limit = "";

	if (queue->count < PAIRS_ENOUGH)
		return false;
	for (size_t i = 0; i < queue->count; i++)
		if (c->input->scores->jobs[queue->rows[i]].factor[TERM_AGE] !=
		    1)
			return false;
	if (checker_knows(c, "PriorityMaxAge"))
		limit = checker_text(
			c, "=%s", word_duration(c->policy->max_age_secs).text);
	find_idle(c, TERM_AGE,
		  checker_text(c,
			       "all waiting jobs have passed PriorityMaxAge%s, "
			       "and gain no more",
			       limit),
		  "Raise PriorityMaxAge past the longest usual wait.");
	return true;
}

/* Whether sprio shows fairshare to have a weight and give no points, and the
 * policy does not change that. */
static bool fairshare_is_in_vain(const struct checker *c)
{
	const struct policy *old = c->input->old;
	double weight = c->policy->weight[TERM_FAIRSHARE];

	if (old && (!policy_same_rule(old, c->policy, TERM_FAIRSHARE) ||
		    (!isnan(weight) && old->weight[TERM_FAIRSHARE] != weight)))
		return false;
	return fit_weighs_in_vain(c->input->fit, TERM_FAIRSHARE);
}

/* The jobs of one user show only where that user stands. */
static bool find_no_points(struct checker *c)
{
	const struct job *first = NULL;
	bool several_owners = false;

	if (!fairshare_is_in_vain(c))
		return false;
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct job *job = &c->model->jobs[i];

		if (!job->recorded || !job->recorded->in_sprio)
			continue;
		first = first ? first : job;
		several_owners |= job->user && first->user
					  ? strcmp(job->user, first->user) != 0
					  : strcmp(job->id, first->id) != 0;
	}
	if (several_owners)
		find_idle(c, TERM_FAIRSHARE,
			  "fairshare has a weight, but gives 0 points to every "
			  "job in sprio",
			  "Look at the owners in 'sshare -a -l'. Their factor "
			  "is near 0 if they have no shares, or far more usage "
			  "than shares; or there is no accounting; or the "
			  "weight is too small.");
	return several_owners;
}

void check_idle_weight(struct checker *c)
{
	struct ordered_queue queue;

	c->failed |= queue_order(&queue, c->model, c->input->scores) < 0;
	for (int i = 0; i <= TERM_TRES && !c->failed; i++) {
		enum term term = (enum term)i;

		if ((term == TERM_FAIRSHARE && find_no_points(c)) ||
		    !checker_weighs(c, term) || find_constant(c, term) ||
		    (term == TERM_AGE && find_age_spent(c, &queue)))
			continue;
		find_outweighed(c, &queue, term);
		if (queue.unknown > 0 ||
		    !(c->input->snapshot->seen & (SEEN_JOBS | SEEN_SPRIO)))
			checker_lacks(c, NEEDS_JOBS);
	}
	queue_release(&queue);
}
