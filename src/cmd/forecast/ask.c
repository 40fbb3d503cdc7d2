/* From options to a forecast. */
#include "config.h"

#include "cmd/forecast/ask.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <stdlib.h>

#include "cli/options.h"
#include "cmd/forecast/start.h"
#include "core/setting.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/units.h"

#define HALF_LIVES_SHOWN 4
#define DAYS_SHOWN 28 /* where nothing decays */
#define DAYS_SEARCHED 365
#define DAYS_MAX 3650
#define ROWS_WANTED 14
#define RATE_MAX 1e15

static int read_rate(struct given_rate *given, const char *text,
		     struct pool *pool, struct diag *err)
{
	const char *equals = strrchr(text, '=');

	given->rate = NAN;
	if (!equals || equals == text ||
	    (strcmp(equals + 1, "steady") != 0 &&
	     (parse_number(equals + 1, &given->rate) < 0 || given->rate < 0 ||
	      given->rate > RATE_MAX)))
		return diag_fail(err,
				 "--rate: expected NAME=FIGURE or NAME=steady, "
				 "not '%s'",
				 text);
	given->name = pool_text(pool, text, (size_t)(equals - text));
	return given->name ? 0 : diag_no_memory(err);
}

static int read_assumptions(struct assumptions *assume, struct pool *pool,
			    const struct args *args, struct diag *err)
{
	static const char *const words[] = { "steady", "running", "idle",
					     NULL };
	struct given_rate *rates =
		pool_alloc(pool, (args->option_count + 1) * sizeof(*rates));
	int others = OTHERS_STEADY;
	size_t cursor = 0;

	if (!rates)
		return diag_no_memory(err);
	if (args_choice(args, "others", words, &others, err) < 0)
		return -1;
	assume->others = (enum others)others;
	assume->rates = rates;
	for (const char *text; (text = args_next(args, "rate", &cursor));)
		if (read_rate(&rates[assume->rate_count++], text, pool, err) <
		    0)
			return -1;
	return 0;
}

/* Saved listings show the site's wall clock, which the readers take for UTC.
 * Live ones and JSON are absolute. */
static double time_of_input(const struct fit *fit)
{
	double now = fit->model->now;
	struct tm date;
	time_t clock;

	if (!(now > 0 && now < UINT32_MAX) ||
	    fit->snapshot->seen & SEEN_ABSOLUTE_TIMES)
		return now;
	clock = (time_t)now;
	if (!gmtime_r(&clock, &date))
		return now;
	date.tm_isdst = -1;
	return (double)mktime(&date);
}

static int read_start(struct asked_forecast *asked, double *start,
		      const struct args *args, struct diag *err)
{
	*start = time_of_input(asked->answer.fit);
	if (args_time(args, "from", start, err))
		return -1;
	asked->answer.start_assumed = isnan(*start);
	if (isnan(*start))
		*start = (double)time(NULL);
	return 0;
}

/* The shortest round step that keeps the table short. */
static double step_for(double span_secs)
{
	static const double days[] = { 1 / 1440.0, 1 / 144.0, 1 / 24.0, 0.25,
				       0.5,        1,         2,        7,
				       14,         30 };

	for (size_t i = 0; i < COUNT_OF(days); i++)
		if (span_secs <= ROWS_WANTED * days[i] * DAY_SECS)
			return days[i] * DAY_SECS;
	return 365 * DAY_SECS / 4;
}

static int read_query(struct forecast_query *query, const struct policy *policy,
		      const struct args *args, struct diag *err)
{
	double days = policy->half_life_secs > 0
			      ? fmin(HALF_LIVES_SHOWN * policy->half_life_secs /
					     DAY_SECS,
				     DAYS_SEARCHED)
			      : DAYS_SHOWN;

	*query = (struct forecast_query){ .user = args_get(args, "user"),
					  .rival = args_get(args, "pass"),
					  .partition =
						  args_get(args, "partition"),
					  .target = NAN };
	if (args_number(args, "target", 0, 1, &query->target, err) < 0 ||
	    args_number(args, "days", 0.0001, DAYS_MAX, &days, err) < 0)
		return -1;
	query->span_secs = days * DAY_SECS;
	query->search_secs = args_get(args, "days") ? query->span_secs
						    : DAYS_SEARCHED * DAY_SECS;
	query->step_secs = step_for(query->span_secs);
	return args_duration(args, "step", &query->step_secs, err);
}

static bool forgets(const struct policy *policy)
{
	return policy->half_life_secs > 0 || policy->reset >= RESET_DAILY;
}

/* Usage that is never forgotten tells no rate, so steady cannot be had. */
static enum others others_without_rates(const struct model *model)
{
	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i].phase == PHASE_RUNNING &&
		    model->jobs[i].assoc >= 0 && model->jobs[i].tres.complete)
			return OTHERS_RUNNING;
	return OTHERS_IDLE;
}

/* A rate that was given for the user stands for all that the user runs. */
static int count_queue(struct asked_forecast *asked,
		       const struct snapshot *snapshot,
		       const struct policy *past, struct diag *err)
{
	const struct forecast *plain = asked->forecast;
	struct queued_work *queued = &asked->answer.queued;
	struct forecast_query query = plain->query;

	if (edit_limits(&asked->limits, snapshot->limits, asked->edit.model,
			&asked->scenario, err) < 0)
		return -1;
	if (plain->own_rate || asked->best_case)
		return 0;
	if (queued_work_find(queued, snapshot, plain->model,
			     asked->limits ? asked->limits : snapshot->limits,
			     &plain->policy, plain->assoc, err) < 0)
		return -1;
	if (!queued->count)
		return 0;
	query.assume.queued = queued->runs;
	query.assume.queued_count = queued->count;
	asked->with_queue = forecast_create(plain->model, past, &plain->policy,
					    &query, err);
	asked->answer.with_queue = asked->with_queue;
	return asked->with_queue ? 0 : -1;
}

int ask_forecast(struct asked_forecast *asked, const struct loaded *loaded,
		 const struct args *args, struct diag *err)
{
	const struct model *model = loaded->fit->model;
	struct forecast_query query;
	struct policy policy, past = loaded->own;

	*asked = (struct asked_forecast){
		.answer = { .fit = loaded->fit, .scenario = &asked->scenario },
		.pool = pool_create()
	};
	if (!asked->pool)
		return diag_no_memory(err);
	if (ask_changes(&asked->scenario, &policy, loaded, args, err) < 0 ||
	    read_query(&query, &policy, args, err) < 0 ||
	    read_assumptions(&query.assume, asked->pool, args, err) < 0 ||
	    read_start(asked, &query.assume.start, args, err) < 0 ||
	    load_check_partition(model, &policy, args, err) < 0 ||
	    edit_apply(&asked->edit, model, &asked->scenario, &policy, err) < 0)
		return -1;
	/* Where the input tells no rates, a setting says how things have been.
	 */
	if (!policy_stated(&past, "PriorityDecayHalfLife") || !forgets(&past)) {
		past.half_life_secs = policy.half_life_secs;
		past.reset = policy.reset;
	}
	asked->answer.rates_unknown =
		!forgets(&past) && !args_get(args, "others");
	if (asked->answer.rates_unknown)
		query.assume.others = others_without_rates(asked->edit.model);
	if (start_choose(&query, loaded->fit, &policy,
			 asked->edit.tree_changed || asked->edit.jobs_changed,
			 err) < 0)
		return -1;
	if (query.reach == REACH_BEST_CASE &&
	    !(asked->best_case = start_best_case(&query, loaded->fit)))
		return diag_no_memory(err);
	asked->forecast = forecast_create(asked->best_case ? asked->best_case
							   : asked->edit.model,
					  &past, &policy, &query, err);
	asked->answer.forecast = asked->forecast;
	return asked->forecast
		       ? count_queue(asked, loaded->snapshot, &past, err)
		       : -1;
}

void ask_forecast_release(struct asked_forecast *asked)
{
	forecast_destroy(asked->forecast);
	forecast_destroy(asked->with_queue);
	free(asked->answer.queued.runs);
	limits_destroy(asked->limits);
	model_destroy(asked->best_case);
	edit_release(&asked->edit);
	scenario_release(&asked->scenario);
	pool_destroy(asked->pool);
}
