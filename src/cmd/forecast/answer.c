#include "config.h"

#include "cmd/forecast/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "core/setting.h"
#include "render/output/table.h"
#include "util/array.h"
#include "util/units.h"

static const struct forecast_point *last_point(const struct forecast *forecast)
{
	return &forecast->points[forecast->point_count - 1];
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
			"holds %s back.",
			lookup_label(model, forecast->burden).text,
			model->assocs[forecast->assoc].user);
	notes_on_fairshare_by(notes, model, &forecast->policy);
	if (forecast->query.reach != REACH_BEST_CASE)
		note_on_rates(notes, forecast);
	if (answer->with_queue)
		notes_add(notes, "The queued jobs are taken to start now, as "
				 "fast as their partitions could hold them, "
				 "and to run to their time limits.");
	if (answer->with_queue && answer->queued.unsized)
		notes_add(notes,
			  "Of them, %zu cannot be counted, for want of a size "
			  "or a time limit.",
			  answer->queued.unsized);
	if (forecast->policy.turn_weight > 0)
		notes_add(
			notes,
			"This is fairshare alone. Turns add up to %.0f points "
			"for a user who holds little, whatever the past usage.",
			forecast->policy.turn_weight);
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

void forecast_table(struct output *out, const struct forecast_answer *answer)
{
	const struct forecast *forecast = answer->forecast,
			      *queued = answer->with_queue;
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
		{ "FACTOR_WITH_QUEUE", COLUMN_NUMBER,
		  !queued || forecast->query.reach == REACH_PLACES },
		{ "PLACE_WITH_QUEUE", COLUMN_NUMBER, !queued },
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
		if (queued) {
			table_text(table,
				   word_factor(queued->points[i].factor).text);
			table_number(table, (double)queued->points[i].place, 0);
		}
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

static void write_queue(struct out_json *json,
			const struct forecast_answer *answer)
{
	const struct forecast *then = answer->with_queue;

	if (!answer->queued.tally.jobs) {
		out_json_string(json, "queued", NULL);
		return;
	}
	out_json_object(json, "queued");
	out_json_number(json, "jobs", (double)answer->queued.tally.jobs);
	out_json_number(json, "tasks", (double)answer->queued.tally.tasks);
	out_json_number(json, "gpu_hours",
			then ? answer->queued.gpu_hours : NAN);
	out_json_number(json, "cpu_hours",
			then ? answer->queued.cpu_hours : NAN);
	out_json_number(json, "target_secs",
			then ? ceil(then->target_secs) : NAN);
	out_json_number(json, "pass_secs", then ? ceil(then->pass_secs) : NAN);
	if (then)
		write_points(json, then);
	else
		out_json_string(json, "points", NULL);
	out_json_close(json);
}

static void write_forecast(struct output *out,
			   const struct forecast_answer *answer,
			   const struct opening *opening)
{
	const struct forecast *forecast = answer->forecast;
	const struct assoc *assoc = &forecast->model->assocs[forecast->assoc];
	struct out_json *json = out_json_begin(out);
	struct notes notes = { .out = out, .json = json };

	out_json_string(json, "summary", opening->lead.text);
	out_json_string(json, "reasons", opening->reasons.text);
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
	out_json_string(
		json, "paths_part_below",
		forecast->common < 0
			? NULL
			: forecast->model->assocs[forecast->common].account);
	write_points(json, forecast);
	write_queue(json, answer);
	out_json_array(json, "notes");
	forecast_notes(&notes, answer);
	out_json_close(json);
	out_json_end(json);
}

void forecast_render(struct output *out, const struct forecast_answer *answer)
{
	struct notes notes = { .out = out };
	OPENING(opening);

	forecast_open(&opening, answer);
	if (out->format == FORMAT_JSON) {
		write_forecast(out, answer, &opening);
		return;
	}
	opening_print(out, &opening);
	forecast_table(out, answer);
	forecast_notes(&notes, answer);
}
