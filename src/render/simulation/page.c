#include "config.h"

#include "render/simulation/answer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "render/chart/chart.h"

/* More would not be told apart. The tables have the rest. */
#define SERIES_MAX 8
#define ROWS_MAX 20
#define POINTS_MAX 32

struct column_data {
	double values[POINTS_MAX], low[POINTS_MAX], high[POINTS_MAX];
};

static size_t at_most(size_t count, size_t most)
{
	return count < most ? count : most;
}

static void set_point(struct column_data *data, size_t index,
		      struct estimate estimate)
{
	data->values[index] = estimate.mean;
	data->low[index] = estimate.mean - estimate.margin;
	data->high[index] = estimate.mean + estimate.margin;
	if (data->low[index] < 0)
		data->low[index] = 0;
}

static void headline_figures(struct page *page,
			     const struct simulation *simulation)
{
	struct quantity headlines[HEADLINES_MAX];

	simulation_headlines(simulation, headlines);
	for (const struct quantity *of = headlines; of->key; of++) {
		double mean =
			simulation_estimate(simulation, 0, of->index).mean;

		if (!isnan(mean))
			page_figure(page, of->name, "%s",
				    axis_text(of->unit, mean).text);
	}
}

static void draw_groups(struct page *page, const struct simulation *simulation,
			const struct chart *chart, const size_t *groups,
			size_t count, enum measure measure)
{
	const struct grouping *grouping = &simulation->grouping;
	size_t drawn = at_most(simulation->variant_count, SERIES_MAX);
	char texts[ROWS_MAX][GROUP_LABEL_MAX];
	const char *labels[ROWS_MAX];
	const struct chart_rows rows = { labels, at_most(count, ROWS_MAX) };
	struct column_data data[SERIES_MAX];
	struct bar_series series[SERIES_MAX + 1];
	double entitled[ROWS_MAX];

	for (size_t i = 0; i < rows.count; i++)
		labels[i] =
			simulation_group_label(simulation, groups[i], texts[i]);
	for (size_t v = 0; v < drawn; v++) {
		series[v] = (struct bar_series){ simulation->variants[v].label,
						 data[v].values, data[v].low,
						 data[v].high };
		for (size_t i = 0; i < rows.count; i++)
			set_point(&data[v], i,
				  simulation_estimate(
					  simulation, v,
					  measure_index(groups[i], measure)));
	}
	if (measure == MEASURE_DELIVERED) {
		for (size_t i = 0; i < rows.count; i++)
			entitled[i] =
				grouping->owners[groups[i] -
						 group_of_owner(grouping, 0)]
					.entitled;
		series[drawn++] =
			(struct bar_series){ "entitled", entitled, NULL, NULL };
	}
	chart_bars(page, chart, &rows, series, drawn);
}

void simulation_group_section(struct page *page,
			      const struct simulation *simulation, bool owners)
{
	bool gpus = simulation->workload->leading == RESOURCE_GPU;
	const struct chart waits = {
		.title = owners ? "Mean wait by account"
			 : gpus ? "Mean wait by number of GPUs"
				: "Mean wait by number of CPUs",
		.caption = simulation->run_count > 1
				   ? "Whiskers are 95% confidence intervals."
				   : NULL,
		.x = { .label = "mean wait", .unit = AXIS_SECONDS },
	};
	static const struct chart shares = {
		.title = "Delivered against entitled share",
		.caption = "An account gets no more than it asks for, so the "
			   "two can agree only where it always has work.",
		.x = { .label = "part of all that was billed",
		       .unit = AXIS_PERCENT },
	};
	size_t count;
	size_t *groups = simulation_groups(simulation, owners, &count);

	page_section(page, owners ? "By account" : "By width");
	page_output(page)->failed |= !groups;
	if (!groups)
		return;
	if (owners)
		draw_groups(page, simulation, &shares, groups, count,
			    MEASURE_DELIVERED);
	draw_groups(page, simulation, &waits, groups, count, MEASURE_MEAN_WAIT);
	free(groups);
	simulation_group_table(page_output(page), simulation, owners);
}

struct curve {
	char name[sizeof(((struct variant *)NULL)->label)];
	double wide[POINTS_MAX];
	struct column_data light;
	const char *labels[POINTS_MAX];
};

/* Take the variants from *next on that differ in their last setting only. */
static struct line_series trace_curve(const struct simulation *simulation,
				      struct curve *curve, size_t *next)
{
	const struct variant *first = &simulation->variants[*next];
	size_t count = 0;

	snprintf(curve->name, sizeof(curve->name), "%.*s",
		 first->step_at ? (int)first->step_at : -1, first->label);
	for (; *next < simulation->variant_count && count < POINTS_MAX;
	     ++*next, count++) {
		const struct variant *variant = &simulation->variants[*next];

		if (variant->step_at != first->step_at ||
		    strncmp(variant->label, first->label, first->step_at) != 0)
			break;
		curve->labels[count] = variant->label + variant->step_at;
		curve->wide[count] =
			simulation_estimate(
				simulation, *next,
				measure_index(GROUP_WIDE, MEASURE_MEAN_WAIT))
				.mean;
		set_point(
			&curve->light, count,
			simulation_estimate(
				simulation, *next,
				measure_index(GROUP_LIGHT, MEASURE_MEAN_WAIT)));
	}
	return (struct line_series){ .name = curve->name,
				     .style = LINE_WITH_POINTS,
				     .x = curve->wide,
				     .y = curve->light.values,
				     .low = curve->light.low,
				     .high = curve->light.high,
				     .labels = curve->labels,
				     .count = count };
}

static void draw_trade(struct page *page, const struct simulation *simulation)
{
	static const struct chart chart = {
		.title = "Light accounts against wide jobs",
		.caption = "Lower and further left is better for both.",
		.x = { .label = "mean wait of wide jobs",
		       .unit = AXIS_SECONDS },
		.y = { .label = "mean wait of light accounts",
		       .unit = AXIS_SECONDS },
	};
	struct curve curves[SERIES_MAX];
	struct line_series series[SERIES_MAX];
	size_t count = 0, next = 0;

	do
		series[count] = trace_curve(simulation, &curves[count], &next);
	while (++count < SERIES_MAX && next < simulation->variant_count);
	if (!isnan(curves[0].wide[0] + curves[0].light.values[0]))
		chart_lines(page, &chart, series, count);
}

static double *waits_of(const struct job_list *jobs, size_t *count)
{
	double *waits = calloc(jobs->count + 1, sizeof(*waits));

	*count = 0;
	for (size_t i = 0; waits && i < jobs->count; i++)
		if (!(jobs->at[i].flags & JOB_RUNNING) &&
		    !isnan(jobs->at[i].start))
			waits[(*count)++] =
				fmax(jobs->at[i].start - jobs->at[i].submit, 1);
	return waits;
}

static void draw_waits(struct page *page, const struct simulation *simulation)
{
	static const struct chart chart = {
		.title = "How long jobs wait",
		.caption = "Of the first run. Jobs that start at once are "
			   "drawn at one second.",
		.x = { .label = "wait", .unit = AXIS_SECONDS, .log = true },
		.y = { .label = "jobs that wait no longer" },
	};
	size_t count = at_most(simulation->variant_count, SERIES_MAX);
	struct cdf_series series[SERIES_MAX] = { { NULL } };
	double *waits[SERIES_MAX];

	for (size_t v = 0; v < count; v++) {
		series[v] = (struct cdf_series){
			.name = simulation->variants[v].label
		};
		waits[v] =
			waits_of(&simulation->schedules[v], &series[v].count);
		series[v].values = waits[v];
		page_output(page)->failed |= !waits[v];
	}
	chart_cdf(page, &chart, series, count);
	while (count)
		free(waits[--count]);
}

void render_simulation_page(struct page *page,
			    const struct simulated *simulated)
{
	const struct simulation *simulation = simulated->simulation;

	page_section(page, "Summary");
	simulation_preamble(page_output(page), simulated);
	if (simulation->variant_count == 1)
		headline_figures(page, simulation);
	else
		draw_trade(page, simulation);
	simulation_summary(page_output(page), simulation);
	if (simulation->keeps_schedules)
		draw_waits(page, simulation);
	simulation_group_section(page, simulation, false);
	simulation_group_section(page, simulation, true);
	if (simulated->starts) {
		page_section(page, "Jobs");
		simulation_start_table(page_output(page), simulation);
	}
}
