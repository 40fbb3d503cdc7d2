#include "config.h"

#include "render/simulation/answer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"
#include "render/output/prose.h"
#include "render/output/table.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/units.h"

static double mean_of(const struct simulation *simulation, size_t variant,
		      size_t index)
{
	return simulation_estimate(simulation, variant, index).mean;
}

static double recorded_of(const struct simulation *simulation, size_t index)
{
	return simulation->recorded ? simulation->recorded[index] : NAN;
}

void simulation_put_value(struct output *out, struct table *table,
			  enum axis_unit unit, double value)
{
	if (isnan(value) || out->format == FORMAT_PARSABLE)
		table_number(table, value, unit == AXIS_SECONDS ? 1 : 6);
	else if (unit == AXIS_PERCENT)
		table_format(table, "%.1f%%", round(1000 * value) / 10 + 0.0);
	else if (unit == AXIS_PLAIN)
		table_number(table, value, fabs(value) < 1 ? 4 : 1);
	else
		table_text(table, axis_text(unit, value).text);
}

/* The algorithm, and each setting that counts and is not at its default. */
static void list_settings(struct prose *prose, const struct rules *rules)
{
	const struct setting *setting;
	struct policy plain;

	policy_init(&plain);
	if (rules->order == ORDER_PRIORITY)
		prose_add(prose, ", Algorithm=%s",
			  algorithm_name(rules->policy.algorithm));
	for (size_t i = 0; (setting = setting_at(i)); i++) {
		char own[POLICY_TEXT_MAX + 1], usual[POLICY_TEXT_MAX + 1];

		if (!strcmp(setting->name, "Algorithm") ||
		    !strcmp(setting->name, "PriorityType") ||
		    (rules->order != ORDER_PRIORITY &&
		     !strstr(setting->name, "Starve")) ||
		    !policy_get(&rules->policy, setting, own) ||
		    (policy_get(&plain, setting, usual) && !strcmp(own, usual)))
			continue;
		prose_add(prose, ", %s=%s", setting->name, own);
	}
}

void render_rules(struct output *out, const char *subject,
		  const struct rules *rules)
{
	PROSE(settings);

	if (rules->order == ORDER_SRPT) {
		output_paragraph(out, "%s: order srpt, with preemption.",
				 subject);
		return;
	}
	list_settings(&settings, rules);
	if (isfinite(rules_window_secs(rules)))
		prose_add(&settings, ", bf_window=%.0f",
			  rules->window_secs / MINUTE_SECS);
	if (rules->backfill == BACKFILL_CONSERVATIVE &&
	    rules->depth != RULES_DEPTH)
		prose_add(&settings, ", bf_max_job_test=%zu", rules->depth);
	output_paragraph(out, "%s: order %s, backfill %s%s.", subject,
			 order_names[rules->order],
			 backfill_names[rules->backfill], settings.text);
}

static void describe_machine(const struct workload *workload, char *text,
			     size_t size)
{
	const struct amounts *all = &workload->machine.total;
	size_t nodes = workload->machine.usable_count;
	char cpus[48] = "", gpus[48] = "";

	if (all->of[RESOURCE_CPU] > 0)
		snprintf(cpus, sizeof(cpus), "%.0f CPU%s%s",
			 all->of[RESOURCE_CPU],
			 prose_plural((size_t)all->of[RESOURCE_CPU]),
			 all->of[RESOURCE_GPU] > 0 ? " and " : "");
	if (all->of[RESOURCE_GPU] > 0)
		snprintf(gpus, sizeof(gpus), "%.0f GPU%s",
			 all->of[RESOURCE_GPU],
			 prose_plural((size_t)all->of[RESOURCE_GPU]));
	snprintf(text, size, "%s%s in %zu %s%s", cpus, gpus, nodes,
		 workload->pooled ? "pool" : "node", prose_plural(nodes));
}

static void describe_runs(struct output *out,
			  const struct simulation *simulation)
{
	const struct run_variation *variation = &simulation->variation;
	size_t runs = simulation->run_count;

	if (variation->saturate)
		output_item(out,
			    "Users who wait always have work. The first %s "
			    "are not measured.",
			    axis_text(AXIS_SECONDS, variation->from).text);
	else if (simulation->workload->queued.count)
		output_item(out,
			    "No new job comes and every job runs to its "
			    "limit%s. Waits count from now.",
			    runs > 1 ? ", or after the first run to between "
				       "half and all of it"
				     : "");
	if (runs > 1 && simulation_is_of_log(simulation))
		output_item(out,
			    "Figures are those of the log as it is. Margins "
			    "come from %zu runs, in the others of which each "
			    "user's weeks or days are shuffled.",
			    runs);
	else if (runs > 1)
		output_item(out, "Figures are means of %zu runs.", runs);
}

void simulation_describe_input(struct output *out,
			       const struct simulation *simulation)
{
	static const struct {
		enum run_total total;
		const char *text;
	} counts[] = {
		{ TOTAL_UNPLACED,
		  "Running jobs that found no room on these nodes "
		  "and are left out, so that starts are too early" },
		{ TOTAL_STUCK, "Never started, as a limit, a dependency or a "
			       "reservation stops them, and so not measured" },
		{ TOTAL_PREEMPTED, "Runs ended by preemption" },
	};
	const size_t *oddities = simulation->workload->oddities;
	const struct snapshot *snapshot = simulation->workload->snapshot;

	for (int odd = 0; odd < ODD_COUNT; odd++)
		if (oddities[odd])
			output_item(out, "%s, %s: %zu.",
				    odd < ODD_SKIPS ? "Skipped" : "Cut short",
				    oddity_names[odd].text, oddities[odd]);
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (mean_of(simulation, 0, counts[i].total) > 0)
			output_item(
				out, "%s: %.0f.", counts[i].text,
				ceil(mean_of(simulation, 0, counts[i].total)));
	for (size_t i = 0; i < snapshot->note_count; i++)
		output_item(out, "%s", snapshot->notes[i]);
}

void simulation_describe_work(struct output *out,
			      const struct simulation *simulation)
{
	double jobs = round(
		mean_of(simulation, 0, measure_index(GROUP_ALL, MEASURE_JOBS)));
	char machine[160];

	describe_machine(simulation->workload, machine, sizeof(machine));
	output_paragraph(
		out, "Simulated %.0f job%s over %s on %s.", jobs,
		jobs == 1 ? "" : "s",
		axis_text(AXIS_SECONDS, mean_of(simulation, 0, TOTAL_SPAN_SECS))
			.text,
		machine);
}

void simulation_preamble(struct output *out, const struct simulated *simulated)
{
	const struct simulation *simulation = simulated->simulation;
	PROSE(outcome);
	PROSE(unfollowed);
	PROSE(trust);

	simulation_say_outcome(&outcome, simulated);
	simulation_say_unfollowed(&unfollowed, simulation->workload);
	simulation_say_trust(&trust, simulation);
	if (outcome.length)
		output_paragraph(out, "%s", outcome.text);
	simulation_describe_work(out, simulation);
	if (unfollowed.length)
		output_item(out, "%s", unfollowed.text);
	if (trust.length)
		output_item(out, "%s", trust.text);
	describe_runs(out, simulation);
	simulation_describe_input(out, simulation);
	render_rules(out, simulation->variant_count > 1 ? "Baseline" : "Policy",
		     &simulation->variants[0].rules);
}

static void one_policy(struct output *out, const struct simulation *simulation,
		       const struct quantity *headlines)
{
	const struct table_column columns[] = {
		{ "MEASURE", COLUMN_TEXT, false },
		{ "VALUE", COLUMN_NUMBER, false },
		{ "+/-", COLUMN_NUMBER, simulation->run_count == 1 },
		{ "RECORDED", COLUMN_NUMBER, !simulation->recorded },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	bool parsable = out->format == FORMAT_PARSABLE;

	for (const struct quantity *of = headlines; of->key; of++) {
		struct estimate value =
			simulation_estimate(simulation, 0, of->index);

		if ((isnan(value.mean) && !parsable) || !table_row(table))
			continue;
		table_text(table, parsable ? of->key : of->name);
		simulation_put_value(out, table, of->unit, value.mean);
		simulation_put_value(out, table, of->unit, value.margin);
		simulation_put_value(out, table, of->unit,
				     recorded_of(simulation, of->index));
	}
	table_end(table);
}

static void all_policies(struct output *out,
			 const struct simulation *simulation,
			 const struct quantity *headlines)
{
	struct table_column columns[HEADLINES_MAX] = { { "POLICY", COLUMN_TEXT,
							 false } };

	for (size_t i = 0; headlines[i].key; i++)
		columns[i + 1] = (struct table_column){ headlines[i].header,
							COLUMN_NUMBER, false };

	struct table *table = table_begin(out, columns, HEADLINES_MAX);

	for (size_t v = 0; v < simulation->variant_count; v++) {
		if (!table_row(table))
			continue;
		table_text(table, simulation->variants[v].label);
		for (const struct quantity *of = headlines; of->key; of++)
			simulation_put_value(out, table, of->unit,
					     mean_of(simulation, v, of->index));
	}
	if (simulation->recorded && out->format != FORMAT_PARSABLE &&
	    table_row(table)) {
		table_text(table, "(recorded)");
		for (const struct quantity *of = headlines; of->key; of++)
			simulation_put_value(
				out, table, of->unit,
				recorded_of(simulation, of->index));
	}
	table_end(table);
}

static void differences(struct output *out, const struct simulation *simulation,
			const struct quantity *headlines)
{
	static const struct table_column columns[] = {
		{ "POLICY", COLUMN_TEXT, false },
		{ "MEASURE", COLUMN_TEXT, false },
		{ "DIFFERENCE", COLUMN_NUMBER, false },
		{ "+/-", COLUMN_NUMBER, false },
		{ "VERDICT", COLUMN_TEXT, false },
	};

	output_paragraph(
		out, "Against %s, run by run%s:", simulation->variants[0].label,
		simulation->run_count > 1
			? ", with 95% confidence intervals"
			: " (one run decides nothing; see --seeds)");

	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t v = 1; v < simulation->variant_count; v++) {
		for (const struct quantity *of = headlines; of->key; of++) {
			struct estimate by =
				simulation_difference(simulation, v, of->index);

			if (isnan(by.mean) || !table_row(table))
				continue;
			table_text(table, simulation->variants[v].label);
			table_text(table, out->format == FORMAT_PARSABLE
						  ? of->key
						  : of->name);
			simulation_put_value(out, table, of->unit, by.mean);
			simulation_put_value(out, table, of->unit, by.margin);
			table_text(table, estimate_verdict(by));
		}
	}
	table_end(table);
}

void simulation_summary(struct output *out, const struct simulation *simulation)
{
	struct quantity headlines[HEADLINES_MAX];

	simulation_headlines(simulation, headlines);
	if (simulation->variant_count == 1)
		one_policy(out, simulation, headlines);
	else
		all_policies(out, simulation, headlines);
	output_paragraph(
		out,
		"Light accounts %s; wide jobs take %.0f%% of their partition "
		"or more; a first job is one whose user has no other.%s",
		simulation->variation.saturate
			? "are those that do not always have work"
			: "have a tenth of the work between them",
		100 * simulation->grouping.wide,
		isnan(mean_of(simulation, 0, TOTAL_SHARE_ERROR))
			? " There is no share error, as fewer than two "
			  "accounts always have work waiting; see --saturate."
			: "");
	if (simulation->variant_count > 1)
		differences(out, simulation, headlines);
}

static void group_row(struct output *out, struct table *table,
		      const struct simulation *simulation, size_t group,
		      size_t variant)
{
	const struct grouping *grouping = &simulation->grouping;
	size_t first_owner = group_of_owner(grouping, 0);
	char label[GROUP_LABEL_MAX];

	table_text(table, simulation_group_label(simulation, group, label));
	table_text(table, simulation->variants[variant].label);
	table_number(table,
		     mean_of(simulation, variant,
			     measure_index(group, MEASURE_JOBS)),
		     0);
	for (const struct quantity *of = group_quantities; of->key; of++)
		simulation_put_value(
			out, table, of->unit,
			mean_of(simulation, variant,
				measure_index(group, 0) + of->index));
	simulation_put_value(
		out, table, AXIS_PERCENT,
		group < first_owner
			? NAN
			: grouping->owners[group - first_owner].entitled);
	simulation_put_value(
		out, table, AXIS_SECONDS,
		recorded_of(simulation,
			    measure_index(group, MEASURE_MEAN_WAIT)));
}

void simulation_group_table(struct output *out,
			    const struct simulation *simulation, bool owners)
{
	bool gpus = simulation->workload->leading == RESOURCE_GPU;
	struct table_column columns[MEASURE_COUNT + 4] = {
		{ owners ? "ACCOUNT"
		  : gpus ? "GPUS"
			 : "CPUS",
		  COLUMN_TEXT, false },
		{ "POLICY", COLUMN_TEXT, simulation->variant_count == 1 },
		{ "JOBS", COLUMN_NUMBER, false },
	};
	size_t used = 3, count;
	size_t *groups = simulation_groups(simulation, owners, &count);

	for (const struct quantity *of = group_quantities; of->key; of++)
		columns[used++] = (struct table_column){ of->header,
							 COLUMN_NUMBER, false };
	columns[used++] =
		(struct table_column){ "ENTITLED", COLUMN_NUMBER, !owners };
	columns[used++] = (struct table_column){ "RECORDED_WAIT", COLUMN_NUMBER,
						 !simulation->recorded };

	struct table *table = table_begin(out, columns, used);

	out->failed |= !groups;
	for (size_t i = 0; groups && i < count; i++)
		for (size_t v = 0; v < simulation->variant_count; v++)
			if (table_row(table))
				group_row(out, table, simulation, groups[i], v);
	table_end(table);
	free(groups);
}

static void put_time(struct output *out, struct table *table, double secs)
{
	char text[DURATION_TEXT_MAX];

	if (out->format == FORMAT_PARSABLE || isnan(secs))
		table_number(table, secs, 1);
	else
		table_text(table, format_duration(round(secs), text));
}

static void start_row(struct output *out, struct table *table,
		      const struct workload *workload,
		      const struct sim_job *job)
{
	const struct model *model = workload->model;
	int partition = workload->requests[job->request].ask.partition;

	table_text(table, job->id);
	table_text(table, model->assocs[job->assoc].user);
	table_text(table, model->assocs[job->assoc].account);
	table_text(table, model->partitions[partition].name);
	put_time(out, table, job->submit);
	put_time(out, table, job->start);
	put_time(out, table, job->end);
	table_text(table, job->flags & JOB_RUNS_AGAIN  ? "requeued"
			  : job->flags & JOB_PREEMPTED ? "cancelled"
						       : NULL);
}

void simulation_start_table(struct output *out,
			    const struct simulation *simulation)
{
	const struct table_column columns[] = {
		{ "POLICY", COLUMN_TEXT, simulation->variant_count == 1 },
		{ "JOBID", COLUMN_TEXT, false },
		{ "USER", COLUMN_TEXT, false },
		{ "ACCOUNT", COLUMN_TEXT, false },
		{ "PARTITION", COLUMN_TEXT, false },
		{ "SUBMIT", COLUMN_NUMBER, false },
		{ "START", COLUMN_NUMBER, false },
		{ "END", COLUMN_NUMBER, false },
		{ "PREEMPTED", COLUMN_TEXT,
		  !simulation->workload->preemption.class_count },
	};

	output_paragraph(out, "Each job, in time from the beginning%s:",
			 simulation->run_count > 1 ? " of the first run" : "");
	for (size_t v = 0; v < simulation->variant_count; v++) {
		size_t count;
		const struct sim_job **starts =
			simulation_starts(simulation, v, &count);
		struct table *table =
			table_begin(out, columns, COUNT_OF(columns));

		out->failed |= !starts;
		for (size_t i = 0; starts && i < count; i++) {
			if (!table_row(table))
				continue;
			table_text(table, simulation->variants[v].label);
			start_row(out, table, simulation->workload, starts[i]);
		}
		table_end(table);
		free(starts);
	}
}

void render_simulation(struct output *out, const struct simulated *simulated)
{
	const struct simulation *simulation = simulated->simulation;

	if (out->format == FORMAT_JSON) {
		simulation_json(out, simulated);
		return;
	}
	simulation_preamble(out, simulated);
	simulation_summary(out, simulation);
	simulation_group_table(out, simulation, false);
	simulation_group_table(out, simulation, true);
	if (simulated->starts)
		simulation_start_table(out, simulation);
}
