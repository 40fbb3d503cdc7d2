#include "config.h"

#include "cmd/place/answer.h"

#include <inttypes.h>

#include "render/chart/chart.h"
#include "render/output/out_json.h"
#include "render/output/prose.h"
#include "render/output/table.h"
#include "util/array.h"

static void show_method(struct output *out, const struct place_study *study)
{
	output_paragraph(
		out,
		"Each setting has %zu random instances, from seed %" PRIu64
		". Costs are gamma draws, with a mean of 1 on a GPU; CV is "
		"their standard deviation over their mean. "
		"Makespans are given over the lower bound. An algorithm wins "
		"when none does better, so several can.",
		study->instances, study->seed);
}

/* Only what changes within the experiment. */
static struct phrase describe(const struct place_experiment *experiment,
			      size_t index)
{
	const struct place_setting *own = &experiment->trials[index].setting;
	bool tasks = false, processors = false, mean = false, variation = false;
	struct phrase rest = { "" };

	for (size_t i = 0; i < experiment->trial_count; i++) {
		const struct place_setting *other =
			&experiment->trials[i].setting;

		tasks |= other->tasks != own->tasks;
		processors |= other->processors[PLACE_GPU] !=
			      own->processors[PLACE_GPU];
		mean |= other->cpu_mean != own->cpu_mean;
		variation |= other->variation[PLACE_CPU] !=
			     own->variation[PLACE_CPU];
	}
	if (processors)
		rest = word_format("%zu+%zu", own->processors[PLACE_CPU],
				   own->processors[PLACE_GPU]);
	else if (variation)
		rest = word_format("CV %g/%g", own->variation[PLACE_CPU],
				   own->variation[PLACE_GPU]);
	else if (mean)
		rest = word_format("CPU mean %g", own->cpu_mean);
	if (!tasks)
		return rest;
	return word_format("%zu tasks%s%s", own->tasks,
			   processors || variation ? ", " : "", rest.text);
}

static void show_medians(struct output *out,
			 const struct place_experiment *experiment)
{
	enum {
		SETTING_COLUMNS = 5
	};
	struct table_column columns[SETTING_COLUMNS + PLACE_ALGORITHMS] = {
		{ "Experiment", COLUMN_TEXT, out->format != FORMAT_PARSABLE },
		{ "Tasks", COLUMN_NUMBER },
		{ "CPU+GPU", COLUMN_NUMBER },
		{ "CPUMean", COLUMN_NUMBER },
		{ "CV", COLUMN_NUMBER },
	};

	for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++)
		columns[SETTING_COLUMNS + a] =
			(struct table_column){ place_about(a)->name,
					       COLUMN_NUMBER };
	if (out->format == FORMAT_TEXT) { /* to fit the width */
		columns[SETTING_COLUMNS + PLACE_BALANCED_ESTIMATE].name =
			"BalEst";
		columns[SETTING_COLUMNS + PLACE_BALANCED_MAKESPAN].name =
			"BalMake";
	}

	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < experiment->trial_count; i++) {
		const struct place_trial *trial = &experiment->trials[i];
		const struct place_setting *setting = &trial->setting;

		table_row(table);
		table_text(table, experiment->name);
		table_number(table, setting->tasks, 0);
		table_format(table, "%zu+%zu", setting->processors[PLACE_CPU],
			     setting->processors[PLACE_GPU]);
		table_format(table, "%g", setting->cpu_mean);
		table_format(table, "%g/%g", setting->variation[PLACE_CPU],
			     setting->variation[PLACE_GPU]);
		for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++)
			table_number(table, trial->outcomes[a].ratios.median,
				     3);
	}
	table_end(table);
}

static void show_wins(struct output *out, const struct place_study *study)
{
	static const struct table_column columns[] = {
		{ "Algorithm", COLUMN_TEXT }, { "Wins%", COLUMN_NUMBER }
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++) {
		table_row(table);
		table_text(table, place_about(a)->name);
		table_number(table, 100 * study->wins[a], 1);
	}
	table_end(table);
}

static void write_outcome(struct out_json *json, enum place_algorithm algorithm,
			  const struct place_outcome *outcome)
{
	out_json_object(json, NULL);
	out_json_string(json, "name", place_about(algorithm)->name);
	out_json_number(json, "min", outcome->ratios.low);
	out_json_number(json, "q1", outcome->ratios.q1);
	out_json_number(json, "median", outcome->ratios.median);
	out_json_number(json, "q3", outcome->ratios.q3);
	out_json_number(json, "max", outcome->ratios.high);
	out_json_number(json, "wins", outcome->wins);
	out_json_close(json);
}

static void write_trial(struct out_json *json, const char *experiment,
			const struct place_trial *trial)
{
	const struct place_setting *setting = &trial->setting;

	out_json_object(json, NULL);
	out_json_string(json, "experiment", experiment);
	out_json_number(json, "tasks", setting->tasks);
	out_json_number(json, "cpus", setting->processors[PLACE_CPU]);
	out_json_number(json, "gpus", setting->processors[PLACE_GPU]);
	out_json_number(json, "cpu_mean", setting->cpu_mean);
	out_json_number(json, "cpu_cv", setting->variation[PLACE_CPU]);
	out_json_number(json, "gpu_cv", setting->variation[PLACE_GPU]);
	out_json_array(json, "algorithms");
	for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++)
		write_outcome(json, a, &trial->outcomes[a]);
	out_json_close(json);
	out_json_close(json);
}

static void write_study(struct output *out, const struct place_study *study)
{
	struct out_json *json = out_json_begin(out);

	out_json_number(json, "instances", study->instances);
	out_json_number(json, "seed", study->seed);
	out_json_array(json, "algorithms");
	for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++) {
		out_json_object(json, NULL);
		out_json_string(json, "name", place_about(a)->name);
		out_json_number(json, "wins", study->wins[a]);
		out_json_string(json, "reconstructed",
				place_about(a)->reconstructed);
		out_json_close(json);
	}
	out_json_close(json);
	out_json_array(json, "settings");
	for (size_t i = 0; i < PLACE_EXPERIMENTS; i++) {
		const struct place_experiment *experiment =
			&study->experiments[i];

		for (size_t j = 0; j < experiment->trial_count; j++)
			write_trial(json, experiment->name,
				    &experiment->trials[j]);
	}
	out_json_close(json);
	out_json_end(json);
}

void render_place_study(struct output *out, const struct place_study *study)
{
	if (out->format == FORMAT_JSON) {
		write_study(out, study);
		return;
	}
	show_method(out, study);
	for (size_t i = 0; i < PLACE_EXPERIMENTS; i++) {
		output_paragraph(out,
				 "%s (medians):", study->experiments[i].title);
		show_medians(out, &study->experiments[i]);
	}
	output_paragraph(out, "How often each wins, over all settings:");
	show_wins(out, study);
	render_place_provenance(out);
}

static void draw_boxes(struct page *page,
		       const struct place_experiment *experiment)
{
	static const struct chart chart = {
		.title = "Makespan over the lower bound",
		.caption = "Boxes hold the middle half of the instances, and "
			   "whiskers all of them.",
		.x = { "makespan / lower bound" },
	};
	struct box boxes[PLACE_ALGORITHMS][PLACE_TRIALS_MAX];
	struct box_series series[PLACE_ALGORITHMS];
	struct phrase texts[PLACE_TRIALS_MAX];
	const char *labels[PLACE_TRIALS_MAX];

	for (size_t i = 0; i < experiment->trial_count; i++) {
		texts[i] = describe(experiment, i);
		labels[i] = texts[i].text;
	}
	for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++) {
		series[a] =
			(struct box_series){ place_about(a)->name, boxes[a] };
		for (size_t i = 0; i < experiment->trial_count; i++)
			boxes[a][i] = experiment->trials[i].outcomes[a].ratios;
	}
	chart_boxes(page, &chart,
		    &(struct chart_rows){ labels, experiment->trial_count },
		    series, PLACE_ALGORITHMS);
}

static void draw_wins(struct page *page, const struct place_study *study)
{
	static const struct chart chart = {
		.title = "How often each algorithm wins",
		.x = { "part of all instances", AXIS_PERCENT, .max = 1 },
	};
	const char *labels[PLACE_ALGORITHMS];

	for (enum place_algorithm a = 0; a < PLACE_ALGORITHMS; a++)
		labels[a] = place_about(a)->name;
	chart_bars(page, &chart,
		   &(struct chart_rows){ labels, PLACE_ALGORITHMS },
		   &(struct bar_series){ "wins", study->wins }, 1);
}

void render_place_study_page(struct page *page, const struct place_study *study)
{
	struct output *out = page_output(page);

	page_section(page, "Wins");
	show_method(out, study);
	draw_wins(page, study);
	render_place_provenance(out);
	for (size_t i = 0; i < PLACE_EXPERIMENTS; i++) {
		page_section(page, "%s", study->experiments[i].title);
		draw_boxes(page, &study->experiments[i]);
		page_heading(page, "Settings and medians");
		show_medians(out, &study->experiments[i]);
	}
}
