#include "config.h"

#include "core/score/scores.h"

#include <math.h>
#include <stdlib.h>

#include "core/score/guard.h"
#include "core/score/turns.h"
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

static int add_to_line(struct turns *turns, const struct scorer *scorer,
		       const struct job *job)
{
	struct job_demand demand = scorer_demand(scorer, job);
	struct terms terms;

	scorer_job_in_parts(scorer, job, scorer_model(scorer)->now, TURN_FIRST,
			    &terms, (struct score_parts){ NULL });
	/* Given points of an earlier turn must not set the order. */
	terms.points[TERM_TURN] = scorer_policy(scorer)->turn_weight;
	terms_add_up(&terms);
	terms_drop_unknown(&terms);
	return turns_add(turns, &demand, terms.total,
			 job->id ? (uint32_t)strtoul(job->id, NULL, 10) : 0);
}

static double *turns_of(const struct scorer *scorer,
			const struct demand *demand)
{
	const struct model *model = scorer_model(scorer);
	struct turns *turns = turns_create();
	double *factors = NULL;
	int status = turns && demand ? 0 : -1;

	for (size_t i = 0; !status && i < model->job_count; i++)
		status = add_to_line(turns, scorer, &model->jobs[i]);
	if (!status && !turns_run(turns, demand))
		ARRAY_CREATE(factors, model->job_count);
	for (size_t i = 0; factors && i < model->job_count; i++)
		factors[i] = turns_factor(turns, i);
	turns_destroy(turns);
	return factors;
}

double *scores_turns(const struct scorer *scorer)
{
	struct demand *demand = demand_of(scorer);
	double *factors = turns_of(scorer, demand);

	demand_destroy(demand);
	return factors;
}

/* A lift that was recorded is among the given points. */
static uint32_t unlifted_priority(const struct terms *terms)
{
	return terms->points[TERM_LIFT] > 0
		       ? priority_from_total(terms->total -
					     terms->points[TERM_LIFT])
		       : terms->priority;
}

static int lift_starved(struct scores *scores, const struct model *model)
{
	struct guard *guard = guard_create(model->partition_count);

	if (!guard)
		return -1;
	guard_begin(guard);
	for (size_t i = 0; i < model->job_count; i++)
		guard_offer(guard, scores->scorer, &model->jobs[i], model->now,
			    i, unlifted_priority(&scores->jobs[i]));
	for (size_t i = 0; i < model->job_count; i++) {
		struct terms *terms = &scores->jobs[i];
		uint32_t priority =
			guard_adjust(guard, scores->scorer, &model->jobs[i], i,
				     terms->priority);

		if (priority == terms->priority)
			continue;
		terms->points[TERM_LIFT] += priority - floor(terms->total);
		terms->total = terms->priority = priority;
	}
	guard_destroy(guard);
	return 0;
}

static int score_jobs(struct scores *scores, const struct model *model)
{
	double *turns = NULL;

	ARRAY_CREATE(scores->jobs, model->job_count);
	if (!scores->jobs || scores_rank(scores->scorer))
		return -1;
	if (scorer_takes_turns(scores->scorer)) {
		scores->demand = demand_of(scores->scorer);
		turns = turns_of(scores->scorer, scores->demand);
		if (!turns)
			return -1;
	}
	for (size_t i = 0; i < model->job_count; i++)
		scorer_job_in_parts(scores->scorer, model_job_in_turn(model, i),
				    model->now, turns ? turns[i] : NAN,
				    &scores->jobs[i],
				    (struct score_parts){ NULL });
	free(turns);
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
		demand_destroy(scores->demand);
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
	demand_destroy(scores->demand);
	scorer_destroy(scores->scorer);
	free(scores->jobs);
	free(scores);
}
