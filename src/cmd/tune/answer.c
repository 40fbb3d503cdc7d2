#include "config.h"

#include "cmd/tune/answer.h"

#include <math.h>

#include "render/output/table.h"
#include "util/array.h"

static void setting_table(struct output *out, const struct tuning *tuning)
{
	static const struct table_column columns[] = {
		{ "SETTING", COLUMN_TEXT, false },
		{ "TODAY", COLUMN_TEXT, false },
		{ "TUNED", COLUMN_TEXT, false },
		{ "FILE", COLUMN_TEXT, false },
	};
	const struct policy *today = &tuning->pair[0].rules.policy;
	const struct policy *new = &tuning->pair[1].rules.policy;
	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	const struct setting *setting;
	char value[POLICY_TEXT_MAX + 1];

	for (size_t i = 0; (setting = setting_at(i)); i++) {
		if (setting == setting_find("PriorityType")
			    ? today->plugin == new->plugin
			    : !policy_changes(today, new, setting))
			continue;
		table_row(table);
		table_text(table, setting->name);
		table_text(table, policy_get(today, setting, value));
		table_text(table, policy_get(new, setting, value));
		table_text(table, setting->file == IN_TICKET_CONF
					  ? "ticket.conf"
					  : "slurm.conf");
	}
	table_end(table);
}

static void figure_table(struct output *out, const struct tuning *tuning)
{
	const struct simulation *judged = &tuning->judged;
	size_t after = tuning_after(tuning);
	const struct table_column columns[] = {
		{ "MEASURE", COLUMN_TEXT, false },
		{ "TODAY", COLUMN_NUMBER, false },
		{ "TUNED", COLUMN_NUMBER, !after },
		{ "DIFFERENCE", COLUMN_NUMBER, !after },
		{ "+/-", COLUMN_NUMBER, !after || judged->run_count == 1 },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	bool parsable = out->format == FORMAT_PARSABLE;
	struct quantity headlines[HEADLINES_MAX];

	simulation_headlines(judged, headlines);
	for (const struct quantity *of = headlines; of->key; of++) {
		double today = simulation_estimate(judged, 0, of->index).mean;
		struct estimate by =
			simulation_difference(judged, after, of->index);

		if ((isnan(today) && !parsable) || !table_row(table))
			continue;
		table_text(table, parsable ? of->key : of->name);
		simulation_put_value(out, table, of->unit, today);
		simulation_put_value(
			out, table, of->unit,
			simulation_estimate(judged, after, of->index).mean);
		simulation_put_value(out, table, of->unit, by.mean);
		simulation_put_value(out, table, of->unit, by.margin);
	}
	table_end(table);
}

void tuning_lead(struct output *out, const struct tuning *tuning)
{
	PROSE(outcome);
	PROSE(unfollowed);
	PROSE(outweighed);

	tuning_say_outcome(&outcome, tuning);
	simulation_say_unfollowed(&unfollowed, tuning->workload);
	tuning_say_outweighed(&outweighed, tuning);
	output_paragraph(out, "%s", outcome.text);
	if (unfollowed.length)
		output_item(out, "%s", unfollowed.text);
	if (outweighed.length)
		output_item(out, "%s", outweighed.text);
}

void tuning_tables(struct output *out, const struct tuning *tuning)
{
	if (tuning_after(tuning))
		setting_table(out, tuning);
	if (tuning->judged.variation.part_from > 0)
		output_paragraph(
			out,
			"For the jobs of the later half, from %s into the log:",
			word_span(tuning->judged.variation.part_from).text);
	figure_table(out, tuning);
}

static void describe_search(struct output *out, const struct tuning *tuning)
{
	size_t tried = tuning->search.simulation.variant_count - 1;
	PROSE(bounds);

	output_item(
		out,
		tuning_is_of_log(tuning)
			? "The search tried %zu policies on the earlier half "
			  "of the "
			  "jobs. Figures are those of the later half as it is; "
			  "margins come from runs in which each user's weeks "
			  "or "
			  "days are shuffled."
			: "The search tried %zu policies. Figures are means of "
			  "other runs than its own.",
		tried);
	tuning_say_bounds(&bounds, &tuning->aims);
	output_item(out, "%s", bounds.text);
	for (size_t i = 0; i < tuning->rejection_count; i++) {
		PROSE(rejection);

		tuning_say_rejection(&rejection, tuning,
				     &tuning->rejections[i]);
		output_item(out, "%s", rejection.text);
	}
}

void tuning_method(struct output *out, const struct tuning *tuning)
{
	const struct simulation *all =
		tuning_is_of_log(tuning) ? &tuning->whole : &tuning->judged;
	PROSE(trust);

	simulation_describe_work(out, all);
	if (tuning_has_searched(tuning))
		describe_search(out, tuning);
	simulation_say_trust(&trust, all);
	if (trust.length)
		output_item(out, "%s", trust.text);
	else if (tuning_is_of_log(tuning))
		output_item(out,
			    "The log has no start times, so nothing tells how "
			    "well the model fits this site.");
	simulation_describe_input(out, all);
	render_rules(out, "Today", &tuning->pair[0].rules);
}

void tuning_answer(struct output *out, const struct tuning *tuning)
{
	if (out->format == FORMAT_JSON) {
		tuning_json(out, tuning);
		return;
	}
	tuning_lead(out, tuning);
	tuning_tables(out, tuning);
	tuning_method(out, tuning);
}
