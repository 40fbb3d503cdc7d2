#include "config.h"

#include "cmd/forecast/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "cmd/whatif/answer.h"
#include "core/setting.h"
#include "render/output/table.h"
#include "util/array.h"
#include "util/units.h"

static const struct forecast_point *last_point(const struct forecast *forecast)
{
	return &forecast->points[forecast->point_count - 1];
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

static void add_goal(struct prose *lead, const struct forecast *forecast,
		     double secs, const char *const verbs[3],
		     const char *object)
{
	if (secs == 0)
		prose_sentence(lead, "It %s %s already.", verbs[0], object);
	else if (isfinite(secs))
		prose_sentence(
			lead, "It %s %s after %s, on %s.", verbs[1], object,
			word_span(secs).text,
			word_date(forecast->query.assume.start + secs).text);
	else if (isinf(secs))
		prose_sentence(lead, "It does not %s %s within %s.", verbs[2],
			       object,
			       word_span(forecast->query.search_secs).text);
}

void forecast_lead(struct prose *lead, const struct forecast_answer *answer)
{
	static const char *const reach[] = { "has reached", "reaches",
					     "reach" };
	static const char *const pass[] = { "is ahead of", "passes", "pass" };
	const struct forecast *forecast = answer->forecast;
	const struct forecast_point *first = forecast->points;
	const struct forecast_point *last = last_point(forecast);
	PROSE(target);

	add_condition(lead, answer);
	if (forecast->query.reach == REACH_BEST_CASE)
		prose_add(
			lead,
			"the fairshare factor of %s goes from %s to %s in %s.",
			lookup_label(forecast->model, forecast->assoc).text,
			word_factor(first->factor).text,
			word_factor(last->factor).text,
			word_span(last->secs).text);
	else if (forecast->query.reach == REACH_PLACES)
		prose_add(lead,
			  "its place among the %zu users shown goes from %s to "
			  "%s in %s.",
			  forecast->field, word_ordinal(first->place).text,
			  word_ordinal(last->place).text,
			  word_span(last->secs).text);
	else
		prose_add(lead,
			  "its fairshare factor goes from %s (%s of %zu) to %s "
			  "(%s) "
			  "in %s.",
			  word_factor(first->factor).text,
			  word_ordinal(first->place).text, forecast->field,
			  word_factor(last->factor).text,
			  word_ordinal(last->place).text,
			  word_span(last->secs).text);
	prose_add(&target, "%g", forecast->query.target);
	add_goal(lead, forecast, forecast->target_secs, reach, target.text);
	if (forecast->rival >= 0)
		add_goal(lead, forecast, forecast->pass_secs, pass,
			 lookup_label(forecast->model, forecast->rival).text);
	if (forecast->query.reach == REACH_BEST_CASE)
		prose_sentence(lead,
			       "That is the best case: the input does not show "
			       "what the others in those accounts use, which "
			       "'sshare -a -l -m -P' would.");
	else if (fit_guesses_tree(answer->fit))
		prose_sentence(
			lead, "%s",
			notes_estimate_lead(answer->fit, &forecast->policy));
}

static void note_on_decay(struct notes *notes,
			  const struct forecast_answer *answer)
{
	const struct forecast *forecast = answer->forecast;
	const struct policy *policy = &forecast->policy;
	double start = forecast->query.assume.start;

	if (policy->half_life_secs > 0)
		notes_add(notes,
			  "Usage halves every %s%s. Decay alone changes no "
			  "ratio: "
			  "only what the others go on using lifts a factor.",
			  word_span(policy->half_life_secs).text,
			  policy_stated(policy, "PriorityDecayHalfLife")
				  ? ""
				  : " (Slurm's default, as the input does not "
				    "say; --set PriorityDecayHalfLife changes "
				    "it)");
	else
		notes_add(notes, "Usage does not decay.");
	if (!policy_stated(policy, "PriorityUsageResetPeriod") &&
	    !fit_knows_setting(answer->fit, "PriorityUsageResetPeriod"))
		notes_add(notes,
			  "Usage is taken never to be reset, as the input does "
			  "not give PriorityUsageResetPeriod.");
	if (answer->rates_unknown)
		notes_add(notes, "Usage that is never reset either does not "
				 "tell how fast it grows. Say what the others "
				 "will use with --rate NAME=FIGURE.");
	if (isfinite(forecast->reset_secs))
		notes_add(notes, "All usage is next reset on %s, after %s.",
			  word_date(start + forecast->reset_secs).text,
			  word_span(forecast->reset_secs).text);
	if (answer->start_assumed)
		notes_add(notes,
			  "The input has no date, so the forecast starts "
			  "now; --from changes that.");
}

static void note_on_rates(struct notes *notes, const struct forecast *forecast)
{
	const struct assumptions *assume = &forecast->query.assume;

	for (size_t i = 0; i < assume->rate_count; i++)
		if (isnan(assume->rates[i].rate))
			notes_add(notes, "%s goes on as it has.",
				  assume->rates[i].name);
		else
			notes_add(notes, "%s keeps %g %s in use.",
				  assume->rates[i].name, assume->rates[i].rate,
				  forecast->tres[0] ? forecast->tres
						    : "billing units");
	if (assume->others == OTHERS_STEADY)
		notes_add(notes, "To go on as one has is to use the even rate "
				 "that would have built one's present usage.");
	if (forecast->running > 0)
		notes_add(
			notes,
			"The user's running jobs, which use %g, are charged up "
			"to their time limits.",
			forecast->running);
}

void forecast_notes(struct notes *notes, const struct forecast_answer *answer)
{
	const struct forecast *forecast = answer->forecast;
	const struct model *model = forecast->model;

	if (forecast->burden >= 0 && last_point(forecast)->place > 1)
		notes_add(
			notes,
			"Account %s is still over its share at the end, which "
			"holds the user back.",
			lookup_label(model, forecast->burden).text);
	notes_on_fairshare_by(notes, model, &forecast->policy);
	if (forecast->query.reach != REACH_BEST_CASE)
		note_on_rates(notes, forecast);
	note_on_decay(notes, answer);
	if (forecast->tres[0])
		notes_add(notes, "Partition %s ranks on the usage of %s.",
			  forecast->query.partition, forecast->tres);
	else if (forecast->policy.fairshare_by[0])
		notes_add(notes, "This is the ranking on RawUsage; --partition "
				 "chooses one of FairShareBy's.");
	if (algorithm_traits(forecast->policy.algorithm)->needs_activity)
		notes_add(notes,
			  "Under ticket the factor depends on who waits: those "
			  "who do now%s are taken to go on waiting.",
			  forecast->waiting_assumed ? ", and those named,"
						    : "");
	if (forecast->query.reach != REACH_BEST_CASE)
		notes_on_estimate(notes, answer->fit);
	if (!isnan(forecast->query.recorded) &&
	    forecast->query.reach != REACH_BEST_CASE)
		notes_add(notes, "Slurm's own figure at the start is %s.",
			  word_factor(forecast->query.recorded).text);
	notes_on_input(notes, answer->fit);
}

void forecast_table(struct output *out, const struct forecast *forecast)
{
	const struct table_column columns[] = {
		{ "DAY", COLUMN_NUMBER, false },
		{ "DATE", COLUMN_TEXT, false },
		{ "USAGE", COLUMN_NUMBER, !forecast->field },
		{ "FACTOR", COLUMN_NUMBER,
		  forecast->query.reach == REACH_PLACES },
		{ "PLACE", COLUMN_NUMBER, !forecast->field },
		{ "RIVAL", COLUMN_NUMBER,
		  forecast->rival < 0 ||
			  forecast->query.reach == REACH_PLACES },
		{ "EVENT", COLUMN_TEXT, isinf(forecast->reset_secs) },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < forecast->point_count; i++) {
		const struct forecast_point *point = &forecast->points[i];

		if (!table_row(table))
			continue;
		table_format(table, "%.4g", point->secs / DAY_SECS);
		table_text(table,
			   word_date(forecast->query.assume.start + point->secs)
				   .text);
		table_number(table, point->usage, 0);
		table_text(table, word_factor(point->factor).text);
		table_number(table, (double)point->place, 0);
		table_text(table, word_factor(point->rival_factor).text);
		table_text(table, point->reset ? "reset" : NULL);
	}
	table_end(table);
}

static void write_points(struct out_json *json, const struct forecast *forecast)
{
	out_json_array(json, "points");
	for (size_t i = 0; i < forecast->point_count; i++) {
		const struct forecast_point *point = &forecast->points[i];

		out_json_object(json, NULL);
		out_json_number(json, "secs", point->secs);
		out_json_number(json, "usage", point->usage);
		out_json_number(json, "fairshare", point->factor);
		out_json_number(json, "place",
				point->place ? (double)point->place : NAN);
		out_json_number(json, "rival_fairshare", point->rival_factor);
		out_json_bool(json, "reset", point->reset);
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_forecast(struct output *out,
			   const struct forecast_answer *answer,
			   const char *summary)
{
	const struct forecast *forecast = answer->forecast;
	const struct assoc *assoc = &forecast->model->assocs[forecast->assoc];
	struct out_json *json = out_json_begin(out);
	struct notes notes = { .out = out, .json = json };

	out_json_string(json, "summary", summary);
	out_json_string(json, "algorithm",
			algorithm_name(forecast->policy.algorithm));
	out_json_bool(json, "estimate", fit_guesses_tree(answer->fit));
	out_json_string(json, "account", assoc->account);
	out_json_string(json, "user", assoc->user);
	out_json_number(json, "recorded_fairshare",
			assoc->recorded ? assoc->recorded->fairshare.value
					: forecast->query.recorded);
	out_json_number(json, "start", floor(forecast->query.assume.start));
	out_json_number(json, "users",
			forecast->field ? (double)forecast->field : NAN);
	out_json_number(json, "target_secs", ceil(forecast->target_secs));
	out_json_number(json, "pass_secs", ceil(forecast->pass_secs));
	out_json_number(json, "reset_secs", ceil(forecast->reset_secs));
	write_points(json, forecast);
	out_json_array(json, "notes");
	forecast_notes(&notes, answer);
	out_json_close(json);
	out_json_end(json);
}

void forecast_render(struct output *out, const struct forecast_answer *answer)
{
	struct notes notes = { .out = out };
	PROSE(lead);

	forecast_lead(&lead, answer);
	if (out->format == FORMAT_JSON) {
		write_forecast(out, answer, lead.text);
		return;
	}
	output_paragraph(out, "%s", lead.text);
	forecast_table(out, answer->forecast);
	forecast_notes(&notes, answer);
}
