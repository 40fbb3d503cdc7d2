#include "config.h"

#include "cmd/forecast/forecast.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/lookup.h"
#include "analysis/rerank.h"
#include "util/array.h"

/* Factors need not rise steadily, so a goal is sought at this many moments
 * before the first stretch that ends in it is halved. */
#define SEARCH_STEPS 64
#define PRECISION_SECS 1.0

struct work {
	struct forecast *forecast;
	struct rerank rerank;
	struct projection projection;
};

static const struct standing *rank_at(struct work *work, double secs)
{
	projection_move(&work->projection, secs);
	return rerank_run(&work->rerank);
}

static bool reaches_target(struct work *work, double secs)
{
	return rank_at(work, secs)[work->forecast->assoc].factor >=
	       work->forecast->query.target;
}

static bool passes_rival(struct work *work, double secs)
{
	rank_at(work, secs);
	return rerank_is_ahead(&work->rerank, work->forecast->assoc,
			       work->forecast->rival);
}

/* The next moment to try: steps grow with the distance, and stop on both sides
 * of a reset, where the order jumps. */
static double next_probe(const struct work *work, double secs)
{
	const struct forecast_query *query = &work->forecast->query;
	double reset = projection_next_reset(&work->projection, secs);
	double next = secs + fmax(fmax(query->span_secs, secs) / SEARCH_STEPS,
				  PRECISION_SECS);

	if (reset - PRECISION_SECS > secs)
		reset -= PRECISION_SECS;
	return fmin(fmin(next, reset), query->search_secs);
}

static double first_time(struct work *work,
			 bool (*holds)(struct work *, double))
{
	double early = 0, late = 0;

	while (!holds(work, late)) {
		if (late >= work->forecast->query.search_secs)
			return INFINITY;
		early = late;
		late = next_probe(work, late);
	}
	while (late - early > PRECISION_SECS) {
		double middle = (early + late) / 2;

		if (holds(work, middle))
			late = middle;
		else
			early = middle;
	}
	return late;
}

static struct forecast_point point_at(struct work *work, double secs)
{
	struct forecast *forecast = work->forecast;
	const struct standing *standings = rank_at(work, secs);
	const struct model *model = work->rerank.model;
	struct forecast_point point = {
		.secs = secs,
		.usage = model->assocs[forecast->assoc].usage,
		.factor = standings[forecast->assoc].factor,
		.rival_factor = forecast->rival >= 0
					? standings[forecast->rival].factor
					: NAN,
		.place = 1
	};

	forecast->field = 0;
	for (size_t i = 0; i < model->assoc_count; i++) {
		if (model->assocs[i].kind != KIND_USER ||
		    (algorithm_traits(forecast->policy.algorithm)
			     ->needs_activity &&
		     !work->rerank.waiting[i]))
			continue;
		forecast->field++;
		point.place += standings[i].factor > point.factor;
	}
	if (forecast->query.reach == REACH_PLACES) {
		point.factor = point.rival_factor = NAN;
	} else if (forecast->query.reach == REACH_BEST_CASE) {
		point.usage = NAN;
		point.place = forecast->field = 0;
	}
	return point;
}

static int find_burden(const struct work *work)
{
	const struct ranking *ranking = work->rerank.ranking;
	const struct standing *standings = ranking_standings(ranking);
	int burden = -1;

	for (int at = ranking_parent(ranking, work->forecast->assoc);
	     at > 0 && at != work->forecast->common;
	     at = ranking_parent(ranking, at))
		if (standings[at].level_usage > standings[at].level_shares)
			burden = at;
	return burden;
}

static int trace(struct work *work, struct diag *err)
{
	struct forecast *forecast = work->forecast;
	const struct forecast_query *query = &forecast->query;
	double steps = ceil(query->span_secs / query->step_secs - 1e-9);
	double reset = forecast->reset_secs;

	if (!(steps <= FORECAST_STEPS_MAX))
		return diag_fail(err,
				 "a forecast has at most %d steps; give a "
				 "longer --step",
				 FORECAST_STEPS_MAX);
	forecast->point_count = (size_t)fmax(steps, 1) + 1;
	ARRAY_CREATE(forecast->points, forecast->point_count);
	if (!forecast->points)
		return diag_no_memory(err);
	for (size_t i = 0; i < forecast->point_count; i++) {
		double secs =
			fmin((double)i * query->step_secs, query->span_secs);

		forecast->points[i] = point_at(work, secs);
		forecast->points[i].reset = reset <= secs;
		reset = projection_next_reset(&work->projection, secs);
	}
	forecast->burden = find_burden(work);
	return 0;
}

static int find_people(struct forecast *forecast, struct diag *err)
{
	const struct forecast_query *query = &forecast->query;
	const struct model *model = forecast->model;

	forecast->assoc = lookup_assoc(model, query->user, PREFER_USER,
				       query->partition, err);
	if (forecast->assoc < 0)
		return -1;
	if (model->assocs[forecast->assoc].kind != KIND_USER)
		return diag_fail(err,
				 "'%s' is an account; name one of its users",
				 query->user);
	forecast->rival = -1;
	if (!query->rival)
		return 0;
	forecast->rival = lookup_assoc(model, query->rival, PREFER_USER,
				       query->partition, err);
	if (forecast->rival < 0)
		return -1;
	if (lookup_is_within(model, forecast->assoc, forecast->rival))
		return diag_fail(err,
				 "%s cannot pass %s: one is part of the "
				 "other",
				 query->user, query->rival);
	return 0;
}

static int run(struct work *work, const struct policy *past, struct diag *err)
{
	struct forecast *forecast = work->forecast;
	const struct forecast_query *query = &forecast->query;

	if (find_people(forecast, err) < 0 ||
	    rerank_begin(&work->rerank, forecast->model, &forecast->policy,
			 query->partition, err) < 0 ||
	    projection_begin(&work->projection, &work->rerank, forecast->assoc,
			     past, &forecast->policy, &query->assume, err) < 0)
		return -1;
	forecast->branch[0] = forecast->assoc;
	forecast->branch[1] = forecast->rival;
	forecast->common =
		forecast->rival >= 0 && rerank_fork(work->rerank.ranking,
						    &forecast->branch[0],
						    &forecast->branch[1])
			? ranking_parent(work->rerank.ranking,
					 forecast->branch[0])
			: -1;
	forecast->waiting_assumed =
		rerank_assume_waiting(&work->rerank, forecast->assoc);
	if (forecast->rival >= 0)
		forecast->waiting_assumed |=
			rerank_assume_waiting(&work->rerank, forecast->rival);
	snprintf(forecast->tres, sizeof(forecast->tres), "%s",
		 work->rerank.tres);
	forecast->own_rate = work->projection.own_rate;
	for (size_t i = 0; i < work->projection.last_job_count; i++)
		forecast->running += work->projection.last_jobs[i].rate;
	forecast->reset_secs = projection_next_reset(&work->projection, 0);
	forecast->target_secs =
		isnan(query->target) ? NAN : first_time(work, reaches_target);
	forecast->pass_secs =
		forecast->rival < 0 ? NAN : first_time(work, passes_rival);
	if (trace(work, err) < 0)
		return -1;
	if (query->reach == REACH_PLACES && forecast->field < 2 &&
	    !query->rival)
		return diag_fail(
			err,
			"the factor of %s depends on users whom the input does "
			"not show; supply 'sshare -a -l -m -P'",
			query->user);
	return 0;
}

struct forecast *forecast_create(const struct model *model,
				 const struct policy *past,
				 const struct policy *policy,
				 const struct forecast_query *query,
				 struct diag *err)
{
	struct forecast *forecast = calloc(1, sizeof(*forecast));
	struct work work = { .forecast = forecast };

	if (!forecast) {
		(void)diag_no_memory(err);
		return NULL;
	}
	forecast->query = *query;
	forecast->model = model;
	forecast->policy = *policy;
	if (run(&work, past, err) < 0) {
		forecast_destroy(forecast);
		forecast = NULL;
	}
	projection_release(&work.projection);
	rerank_release(&work.rerank);
	return forecast;
}

void forecast_destroy(struct forecast *forecast)
{
	if (forecast)
		free(forecast->points);
	free(forecast);
}
