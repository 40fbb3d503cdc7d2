#include "config.h"

#include "cmd/place/answer.h"

#include <math.h>
#include <string.h>

#include "render/chart/chart.h"
#include "render/output/file.h"
#include "render/output/out_json.h"
#include "render/output/prose.h"
#include "render/output/table.h"
#include "util/array.h"

#define GANTT_ROWS_EACH 30

const char *place_kind_name(enum place_kind kind)
{
	return kind == PLACE_CPU ? "cpu" : "gpu";
}

static double end_of(const struct place_view *view, size_t task)
{
	const struct place_slot *slot = &view->result->slots[task];

	return slot->start + view->problem->cost[slot->kind][task];
}

/* None if all times are whole; otherwise enough for five digits. */
static int decimals_of(const struct place_view *view)
{
	const struct task_times *times = view->times;

	for (size_t i = 0; i < times->count; i++)
		if (times->cpu[i] != floor(times->cpu[i]) ||
		    times->gpu[i] != floor(times->gpu[i]))
			return (int)fmax(
				1, 4 - floor(log10(view->result->lower_bound)));
	return 0;
}

void render_place_provenance(struct output *out)
{
	output_paragraph(
		out, "The algorithms were written without their authors' code "
		     "or the full papers, so results may differ from theirs. "
		     "Reconstructed by this project:");
	for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++)
		if (place_about(i)->reconstructed)
			output_item(out, "in %s, %s;", place_about(i)->name,
				    place_about(i)->reconstructed);
	output_item(out, "the second lower bound, and every rule for ties.");
}

static void show_summary(struct output *out, const struct place_view *view)
{
	const struct placement *result = view->result;
	const size_t *processors = view->problem->processors;
	const char *unit = view->times->in_secs ? " s" : "";
	double makespan = result->makespan[result->best];
	char distance[96] = "No schedule is shorter.";

	if (makespan > result->lower_bound)
		snprintf(distance, sizeof(distance),
			 "That is at most %.3g%% longer than the shortest "
			 "possible.",
			 100 * (makespan / result->lower_bound - 1));
	output_paragraph(out,
			 "%s ends soonest, at %.7g%s, with %zu of the tasks on "
			 "%zu CPU%s and %zu on %zu GPU%s. %s",
			 place_about(result->best)->name, makespan, unit,
			 result->tasks_on[PLACE_CPU], processors[PLACE_CPU],
			 prose_plural(processors[PLACE_CPU]),
			 result->tasks_on[PLACE_GPU], processors[PLACE_GPU],
			 prose_plural(processors[PLACE_GPU]), distance);
	output_paragraph(out,
			 "The lower bound is %.7g%s: the better of %.7g (area) "
			 "and %.7g (balance).",
			 result->lower_bound, unit, result->area_bound,
			 result->balance_bound);
}

static void show_algorithms(struct output *out, const struct place_view *view)
{
	static const struct table_column columns[] = {
		{ "Algorithm", COLUMN_TEXT },
		{ "Makespan", COLUMN_NUMBER },
		{ "OverBound", COLUMN_NUMBER },
		{ "Note", COLUMN_TEXT },
	};
	const struct placement *result = view->result;
	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	int decimals = decimals_of(view);

	for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++) {
		table_row(table);
		table_text(table, place_about(i)->name);
		table_number(table, result->makespan[i], decimals);
		table_number(table, result->makespan[i] / result->lower_bound,
			     3);
		if (isnan(result->makespan[i]))
			table_format(table,
				     "skipped: quadratic, and over %d tasks",
				     PLACE_QUADRATIC_MAX);
		else
			table_text(table,
				   placement_won_by(result, i) ? "best" : NULL);
	}
	table_end(table);
}

static void show_assignment(struct output *out, const struct place_view *view)
{
	static const struct table_column columns[] = {
		{ "Task", COLUMN_TEXT },        { "Kind", COLUMN_TEXT },
		{ "Processor", COLUMN_NUMBER }, { "Start", COLUMN_NUMBER },
		{ "End", COLUMN_NUMBER },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	int decimals = decimals_of(view);

	for (size_t i = 0; i < view->times->count; i++) {
		if (!table_row(table))
			continue;

		size_t task = view->result->order[i];
		const struct place_slot *slot = &view->result->slots[task];
		table_text(table, view->times->names[task]);
		table_text(table, place_kind_name(slot->kind));
		table_number(table, slot->processor, 0);
		table_number(table, slot->start, decimals);
		table_number(table, end_of(view, task), decimals);
	}
	table_end(table);
}

static void show_source(struct output *out, const struct task_times *times)
{
	static const struct table_column columns[] = {
		{ "LeftOut", COLUMN_TEXT }, { "CompletedOnlyOn", COLUMN_TEXT }
	};

	if (times->files_passed)
		output_paragraph(
			out,
			"Files passed over, having no table of tasks: %zu.",
			times->files_passed);
	if (times->jobs)
		output_paragraph(
			out,
			"Run times are the medians of %zu completed jobs, by "
			"job name. Left out: jobs that did not complete (%zu), "
			"and names that completed on one kind only (%zu).",
			times->jobs, times->jobs_incomplete, times->lone_count);
	if (!times->lone_count)
		return;

	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < times->lone_count; i++) {
		table_row(table);
		table_text(table, times->lone[i].name);
		table_text(table, place_kind_name(times->lone[i].on_gpu));
	}
	table_end(table);
}

static void write_algorithms(struct out_json *json,
			     const struct placement *result)
{
	out_json_array(json, "algorithms");
	for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++) {
		out_json_object(json, NULL);
		out_json_string(json, "name", place_about(i)->name);
		out_json_number(json, "makespan", result->makespan[i]);
		out_json_number(json, "over_bound",
				result->makespan[i] / result->lower_bound);
		out_json_bool(json, "skipped", isnan(result->makespan[i]));
		out_json_string(json, "reconstructed",
				place_about(i)->reconstructed);
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_assignment(struct out_json *json,
			     const struct place_view *view)
{
	out_json_array(json, "assignment");
	for (size_t i = 0; i < view->times->count; i++) {
		size_t task = view->result->order[i];
		const struct place_slot *slot = &view->result->slots[task];

		out_json_object(json, NULL);
		out_json_string(json, "task", view->times->names[task]);
		out_json_string(json, "kind", place_kind_name(slot->kind));
		out_json_number(json, "processor", slot->processor);
		out_json_number(json, "start", slot->start);
		out_json_number(json, "end", end_of(view, task));
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_source(struct out_json *json, const struct task_times *times)
{
	out_json_number(json, "files_passed_over", times->files_passed);
	out_json_number(json, "incomplete_jobs", times->jobs_incomplete);
	out_json_array(json, "left_out");
	for (size_t i = 0; i < times->lone_count; i++) {
		out_json_object(json, NULL);
		out_json_string(json, "task", times->lone[i].name);
		out_json_string(json, "completed_only_on",
				place_kind_name(times->lone[i].on_gpu));
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_placement(struct output *out, const struct place_view *view)
{
	const struct placement *result = view->result;
	struct out_json *json = out_json_begin(out);

	out_json_number(json, "tasks", view->times->count);
	out_json_number(json, "cpus", view->problem->processors[PLACE_CPU]);
	out_json_number(json, "gpus", view->problem->processors[PLACE_GPU]);
	out_json_number(json, "lower_bound", result->lower_bound);
	out_json_number(json, "area_bound", result->area_bound);
	out_json_number(json, "balance_bound", result->balance_bound);
	out_json_string(json, "best", place_about(result->best)->name);
	write_algorithms(json, result);
	write_assignment(json, view);
	write_source(json, view->times);
	out_json_end(json);
}

void render_placement(struct output *out, const struct place_view *view)
{
	if (out->format == FORMAT_JSON) {
		write_placement(out, view);
		return;
	}
	show_summary(out, view);
	show_algorithms(out, view);
	show_assignment(out, view);
	show_source(out, view->times);
	render_place_provenance(out);
}

static void draw_gantt(struct page *page, const struct place_view *view)
{
	static const char *const kinds[] = { "on its faster kind",
					     "on its slower kind" };
	const struct place_problem *problem = view->problem;
	SCRATCH(struct interval, bars, problem->count);
	struct phrase texts[PLACE_KINDS * GANTT_ROWS_EACH];
	const char *labels[COUNT_OF(texts)];
	size_t count = 0, rows = 0, first_row[PLACE_KINDS];
	bool cut = false;

	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++) {
		first_row[kind] = rows;
		cut |= problem->processors[kind] > GANTT_ROWS_EACH;
		for (unsigned i = 0;
		     i < problem->processors[kind] && i < GANTT_ROWS_EACH;
		     i++, rows++) {
			texts[rows] =
				word_format("%s %u", place_kind_name(kind), i);
			labels[rows] = texts[rows].text;
		}
	}
	for (size_t i = 0; bars && i < problem->count; i++) {
		size_t task = view->result->order[i];
		const struct place_slot *slot = &view->result->slots[task];
		double fastest =
			fmin(view->times->cpu[task], view->times->gpu[task]);

		if (slot->processor < GANTT_ROWS_EACH)
			bars[count++] = (struct interval){
				.row = first_row[slot->kind] + slot->processor,
				.start = slot->start,
				.end = end_of(view, task),
				.kind = problem->cost[slot->kind][task] >
					fastest,
				.label = view->times->names[task],
			};
	}

	struct chart chart = {
		.title = "The best schedule found",
		.caption = cut ? "Only the first processors of each kind "
				 "are drawn."
			       : NULL,
		.x = { "time",
		       view->times->in_secs ? AXIS_SECONDS : AXIS_PLAIN },
		.rules = &(struct chart_rule){ "lower bound",
					       view->result->lower_bound },
		.rule_count = 1,
	};
	page_output(page)->failed |= !bars;
	chart_intervals(page, &chart, &(struct chart_rows){ labels, rows },
			bars, count, kinds, COUNT_OF(kinds));
}

void render_placement_page(struct page *page, const struct place_view *view)
{
	struct output *out = page_output(page);

	page_section(page, "Schedule");
	show_summary(out, view);
	draw_gantt(page, view);
	page_section(page, "Algorithms");
	show_algorithms(out, view);
	render_place_provenance(out);
	page_section(page, "Tasks");
	show_assignment(out, view);
	show_source(out, view->times);
}

int render_task_list(const char *path, const struct place_view *view,
		     enum place_kind kind, struct diag *err)
{
	const struct placement *result = view->result;
	const size_t *tasks =
		result->order +
		(kind == PLACE_GPU ? result->tasks_on[PLACE_CPU] : 0);
	PROSE(list);

	for (size_t i = 0; i < result->tasks_on[kind]; i++)
		prose_add(&list, "%s\n", view->times->names[tasks[i]]);
	if (prose_failed())
		return diag_no_memory(err);
	return file_replace(path, list.text, list.length, err);
}
