/* Checks for weights that have no effect. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/queue.h"
#include "core/setting.h"
#include "util/parse.h"

/* A queue is evidence against a term only when the term differs between this
 * many neighbours in it. */
#define PAIRS_ENOUGH 30

void check_weights(struct checker *c)
{
	if (c->policy->formula[0] || c->policy->tres_weights[0])
		return;
	for (int term = 0; term < TERM_WEIGHTED; term++)
		if (c->policy->weight[term] > 0)
			return;
	for (int term = 0; term < TERM_WEIGHTED; term++) {
		if (isnan(c->policy->weight[term])) {
			checker_lacks(c, NEEDS_CONFIG);
			return;
		}
	}
	checker_find(
		c,
		"Every PriorityWeight is 0, as by default, and there is no "
		"Formula. Jobs start in order of submission, whatever "
		"their owners' shares and usage.",
		"Start from PriorityWeightFairshare=1000000 and "
		"PriorityWeightAge=100000.");
}

static void find_idle(struct checker *c, enum term term, const char *reason,
		      const char *remedy)
{
	const char *name = setting_of_weight(term)->name;

	if (term != TERM_TRES)
		name = checker_text(c, "%s=%.0f", name,
				    c->policy->weight[term]);
	checker_find(c,
		     checker_text(c, "%s decides nothing: %s.", name, reason),
		     remedy);
}

struct spread {
	double least, most;
	size_t unknown;
};

static void spread_add(struct spread *spread, double value)
{
	spread->unknown += isnan(value) != 0;
	spread->least = fmin(spread->least, value);
	spread->most = fmax(spread->most, value);
}

/* The priorities of all associations, partitions or QOS. */
static struct spread spread_of(const struct model *model, enum term term)
{
	struct spread spread = { .least = NAN, .most = NAN };

	for (size_t i = 0; term == TERM_ASSOC && i < model->assoc_count; i++)
		if (model->assocs[i].kind != KIND_ACCOUNT)
			spread_add(&spread, model->assocs[i].priority);
	for (size_t i = 0; term == TERM_PARTITION && i < model->partition_count;
	     i++)
		spread_add(&spread, model->partitions[i].job_factor);
	for (size_t i = 0; term == TERM_QOS && i < model->qos_count; i++)
		spread_add(&spread, model->qoses[i].priority);
	return spread;
}

static bool find_all_alike(struct checker *c, enum term term, const char *what,
			   const char *needs)
{
	struct spread spread = spread_of(c->model, term);

	if (spread.least < spread.most)
		return false;
	if (spread.unknown > 0 || isnan(spread.least)) {
		checker_lacks(c, needs);
		return false;
	}
	find_idle(c, term, checker_text(c, "%s of %.0f", what, spread.most),
		  "Give them different values, or set the weight to 0.");
	return true;
}

static bool find_no_accounting(struct checker *c)
{
	const char *storage;

	if (c->model->assoc_count > 1)
		return false;
	storage = checker_setting(c, "AccountingStorageType");
	if (!storage || (storage[0] && !strstr(storage, "/none")))
		return false;
	find_idle(c, TERM_FAIRSHARE,
		  "without accounting there are no shares and no usage",
		  "Set AccountingStorageType=accounting_storage/slurmdbd.");
	return true;
}

/* Whether the configuration alone makes the term the same for all jobs. */
static bool find_constant(struct checker *c, enum term term)
{
	switch (term) {
	case TERM_FAIRSHARE:
		return find_no_accounting(c);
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

	for (size_t i = 1; i < queue->count; i++) {
		size_t a = queue->rows[i - 1], b = queue->rows[i];
		double lead = terms[a].points[term] - terms[b].points[term];

		if (jobs[a].partition != jobs[b].partition || lead == 0)
			continue;
		if (!(terms[a].total - terms[b].total - lead >= 1) && lead >= 1)
			return;
		pairs++;
	}
	if (pairs < PAIRS_ENOUGH)
		return;
	find_idle(
		c, term,
		checker_text(c,
			     "the other terms outweigh it, and the %zu waiting "
			     "jobs would stand in the same order without it",
			     queue->count),
		"Raise it until 'sticket whatif' shows the jobs move that "
		"should, or set it to 0.");
}

static bool find_age_spent(struct checker *c, const struct ordered_queue *queue)
{
	char age[DURATION_TEXT_MAX];

	if (queue->count < PAIRS_ENOUGH)
		return false;
	for (size_t i = 0; i < queue->count; i++)
		if (c->input->scores->jobs[queue->rows[i]].factor[TERM_AGE] !=
		    1)
			return false;
	find_idle(c, TERM_AGE,
		  checker_text(c,
			       "all %zu waiting jobs have passed "
			       "PriorityMaxAge=%s, and gain no more",
			       queue->count,
			       format_duration(c->policy->max_age_secs, age)),
		  "Raise PriorityMaxAge past the longest usual wait.");
	return true;
}

void check_idle_weight(struct checker *c)
{
	struct ordered_queue queue;

	c->failed |= queue_order(&queue, c->model, c->input->scores) < 0;
	for (int i = 0; i <= TERM_TRES && !c->failed; i++) {
		enum term term = (enum term)i;

		if (!checker_weighs(c, term) || find_constant(c, term) ||
		    (term == TERM_AGE && find_age_spent(c, &queue)))
			continue;
		find_outweighed(c, &queue, term);
		if (queue.unknown > 0 ||
		    !(c->input->snapshot->seen & (SEEN_JOBS | SEEN_SPRIO)))
			checker_lacks(c, NEEDS_JOBS);
	}
	queue_release(&queue);
}
