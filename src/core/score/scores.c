#include "config.h"

#include "core/score/scores.h"

#include <math.h>
#include <stdlib.h>

#include "core/score/guard.h"
#include "util/array.h"

/* That of the model's jobs. NULL when memory runs out. */
static struct demand *demand_of(const struct scorer *scorer)
{
	const struct model *model = scorer_model(scorer);
	struct demand *demand = demand_create(model, scorer_policy(scorer));

	for (size_t i = 0; demand && i < model->job_count; i++) {
		struct job_demand job = scorer_demand(scorer, &model->jobs[i]);

		if (demand_add(demand, &job)) {
			demand_destroy(demand);
			return NULL;
		}
	}
	return demand;
}

int scores_rank(struct scorer *scorer)
{
	enum algorithm algorithm = scorer_policy(scorer)->algorithm;
	struct demand *demand = NULL;

	if (algorithm_traits(algorithm)->needs_activity &&
	    !(demand = demand_of(scorer)))
		return -1;
	scorer_rank(scorer, demand);
	demand_destroy(demand);
	return 0;
}

static int lift_starved(struct scores *scores, const struct model *model)
{
	struct guard *guard = guard_create(model->partition_count);

	if (!guard)
		return -1;
	guard_begin(guard);
	for (size_t i = 0; i < model->job_count; i++)
		guard_offer(guard, scores->scorer, &model->jobs[i], model->now,
			    i, scores->jobs[i].priority);
	for (size_t i = 0; i < model->job_count; i++) {
		struct terms *terms = &scores->jobs[i];
		uint32_t priority = guard_adjust(
			guard, model->jobs[i].partition, i, terms->priority);

		if (priority == terms->priority ||
		    model->jobs[i].fixed_priority)
			continue;
		terms->points[TERM_LIFT] += priority - floor(terms->total);
		terms->total = terms->priority = priority;
	}
	guard_destroy(guard);
	return 0;
}

static int score_jobs(struct scores *scores, const struct model *model)
{
	scores->jobs = array_create(model->job_count, sizeof(*scores->jobs));
	if (!scores->jobs || scores_rank(scores->scorer))
		return -1;
	for (size_t i = 0; i < model->job_count; i++)
		scorer_job(scores->scorer, model_job_in_turn(model, i),
			   model->now, &scores->jobs[i]);
	if (isinf(scorer_policy(scores->scorer)->starve_after_secs))
		return 0;
	return lift_starved(scores, model);
}

struct scores *scores_create(const struct model *model,
			     const struct policy *policy, struct diag *err)
{
	struct scorer *scorer = scorer_create(model, policy, err);

	if (!scorer)
		return NULL;

	struct scores *scores = calloc(1, sizeof(*scores));
	if (scores) {
		scores->scorer = scorer;
		if (!score_jobs(scores, model))
			return scores;
		free(scores->jobs);
		free(scores);
	}
	scorer_destroy(scorer);
	diag_set(err, "out of memory");
	return NULL;
}

void scores_destroy(struct scores *scores)
{
	if (!scores)
		return;
	scorer_destroy(scores->scorer);
	free(scores->jobs);
	free(scores);
}
