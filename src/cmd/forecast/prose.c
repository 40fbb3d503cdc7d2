/* The sentences that a forecast opens with. */
#include "config.h"

#include "cmd/forecast/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "cmd/whatif/answer.h"

static const char *user_of(const struct forecast *forecast)
{
	return forecast->model->assocs[forecast->assoc].user;
}

static void add_condition(struct prose *lead,
			  const struct forecast_answer *answer)
{
	static const char *const others[] = {
		[OTHERS_STEADY] = "go on as they have",
		[OTHERS_RUNNING] = "keep as much running as they have now",
		[OTHERS_IDLE] = "run nothing",
	};
	const struct forecast *forecast = answer->forecast;
	const struct assumptions *assume = &forecast->query.assume;
	PROSE(changes);

	if (whatif_describe(&changes, answer->scenario, answer->fit->policy,
			    &forecast->policy))
		prose_add(lead, "With %s, if ", changes.text);
	else
		prose_add(lead, "If ");
	if (forecast->query.reach == REACH_BEST_CASE) {
		prose_add(lead,
			  "nobody in account %s or the accounts above it runs "
			  "anything more, and the cluster stays as busy, ",
			  forecast->model->assocs[forecast->assoc].account);
		return;
	}
	prose_add(lead, "%s %s and the others %s%s, ",
		  lookup_label(forecast->model, forecast->assoc).text,
		  forecast->own_rate ? "uses the rate given"
				     : "starts no more jobs",
		  others[assume->others],
		  assume->rate_count > forecast->own_rate
			  ? " (but for the rates given)"
			  : "");
}

static void add_course(struct prose *lead, const struct forecast *forecast)
{
	const struct forecast_point *first = forecast->points;
	const struct forecast_point *last = first + forecast->point_count - 1;
	enum forecast_reach reach = forecast->query.reach;

	if (reach == REACH_BEST_CASE) {
		prose_add(
			lead,
			"the fairshare factor of %s goes from %s to %s in %s.",
			lookup_label(forecast->model, forecast->assoc).text,
			word_factor(first->factor).text,
			word_factor(last->factor).text,
			word_span(last->secs).text);
		return;
	}
	if (first->place == last->place)
		prose_add(lead, "%s is %s of %zu users%s now, and still in %s",
			  user_of(forecast), word_ordinal(first->place).text,
			  forecast->field,
			  reach == REACH_PLACES ? " shown" : "",
			  word_span(last->secs).text);
	else
		prose_add(lead, "%s goes from %s to %s of %zu users%s in %s",
			  user_of(forecast), word_ordinal(first->place).text,
			  word_ordinal(last->place).text, forecast->field,
			  reach == REACH_PLACES ? " shown" : "",
			  word_span(last->secs).text);
	if (reach == REACH_FACTORS)
		prose_add(lead, " (the fairshare factor goes from %s to %s)",
			  word_factor(first->factor).text,
			  word_factor(last->factor).text);
	prose_add(lead, ".");
}

static void add_goal(struct prose *prose, const struct forecast *forecast,
		     double secs, const char *const verbs[3],
		     const char *object)
{
	if (secs == 0)
		prose_add(prose, "%s %s already", verbs[0], object);
	else if (isfinite(secs))
		prose_add(prose, "%s %s after %s, on %s", verbs[1], object,
			  word_span(secs).text,
			  word_date(forecast->query.assume.start + secs).text);
	else
		prose_add(prose, "does not %s %s within %s", verbs[2], object,
			  word_span(forecast->query.search_secs).text);
}

static bool has_goal(const struct forecast *forecast)
{
	return forecast->rival >= 0 || !isnan(forecast->query.target);
}

/* What the user does, to follow the user's name. */
static void add_goals(struct prose *prose, const struct forecast *forecast)
{
	static const char *const reach[] = { "has reached", "reaches",
					     "reach" };
	static const char *const pass[] = { "is ahead of", "passes", "pass" };
	PROSE(target);

	if (!isnan(forecast->query.target)) {
		prose_add(&target, "%g", forecast->query.target);
		add_goal(prose, forecast, forecast->target_secs, reach,
			 target.text);
	}
	if (forecast->rival < 0)
		return;
	prose_add(prose, "%s", target.length ? ", and " : "");
	add_goal(prose, forecast, forecast->pass_secs, pass,
		 lookup_label(forecast->model, forecast->rival).text);
}

static void add_queue(struct prose *prose, const struct forecast_answer *answer)
{
	const struct queued_work *queued = &answer->queued;
	const struct forecast *then = answer->with_queue;
	const struct forecast_point *last;
	bool gpus = queued->gpu_hours > 0;

	prose_sentence(prose, "But %s has %s queued", user_of(answer->forecast),
		       word_jobs(queued->tally.jobs, queued->tally.tasks).text);
	if (!then) {
		prose_add(
			prose,
			", whose size or time limit the input does not show.");
		return;
	}
	last = &then->points[then->point_count - 1];
	prose_add(
		prose, ", up to %s %s-hours; if that runs too, %s is %s in %s",
		word_amount(gpus ? queued->gpu_hours : queued->cpu_hours).text,
		gpus ? "GPU" : "CPU", user_of(then),
		word_ordinal(last->place).text, word_span(last->secs).text);
	if (has_goal(then)) {
		prose_add(prose, ", and ");
		add_goals(prose, then);
	}
	prose_add(prose, ".");
}

static void add_fork(struct prose *prose, const struct forecast *forecast)
{
	const struct model *model = forecast->model;

	if (forecast->common > 0)
		prose_sentence(prose, "The two part within account %s",
			       lookup_label(model, forecast->common).text);
	else
		prose_sentence(prose, "The two part at the top of the tree");
	prose_add(prose, ", where %s%s stands against %s%s.",
		  model->assocs[forecast->branch[0]].user ? "" : "account ",
		  lookup_label(model, forecast->branch[0]).text,
		  model->assocs[forecast->branch[1]].user ? "" : "account ",
		  lookup_label(model, forecast->branch[1]).text);
}

void forecast_open(struct opening *opening,
		   const struct forecast_answer *answer)
{
	const struct forecast *forecast = answer->forecast;
	bool estimate = fit_guesses_tree(answer->fit) ||
			forecast->query.reach == REACH_BEST_CASE;
	struct prose *prose;

	opening->room -= estimate;
	prose = opening_next(opening);
	add_condition(prose, answer);
	add_course(prose, forecast);
	if (has_goal(forecast)) {
		prose = opening_next(opening);
		prose_sentence(prose, "Then %s ", user_of(forecast));
		add_goals(prose, forecast);
		prose_add(prose, ".");
	}
	if (answer->queued.tally.jobs)
		add_queue(opening_next(opening), answer);
	if (forecast->common >= 0)
		add_fork(opening_next(opening), forecast);
	if (forecast->query.reach == REACH_BEST_CASE)
		prose_sentence(&opening->lead,
			       "That is the best case: the input does not show "
			       "what the others in those accounts use, which "
			       "'sshare -a -l -m -P' would.");
	else if (estimate)
		prose_sentence(
			&opening->lead, "%s",
			notes_estimate_lead(answer->fit, &forecast->policy));
}
