#include "config.h"

#include "cmd/boundary/answer.h"

#include <math.h>
#include <stdio.h>

#include "render/simulation/answer.h"
#include "render/chart/chart.h"
#include "render/output/prose.h"
#include "render/output/table.h"
#include "util/array.h"

#define WORDS_MAX 48

const char *const family_names[] = { "powers", "multiples", "trace", NULL };

static const struct boundary_class unknown_class = {
	.jobs = NAN,
	.response = { NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN },
	.alpha = NAN,
	.bounds = { NAN, NAN },
};

static const struct boundary_class *large_of(const struct boundary_cell *cell)
{
	return boundary_large(cell) ? boundary_large(cell) : &unknown_class;
}

static void describe(struct output *out, const struct boundary_spec *spec)
{
	const struct mixture_spec *mixture = &spec->mixture;
	char run[AXIS_TEXT_MAX];

	output_paragraph(
		out,
		"A pool of %.0f at load %.3g, with %.3g jobs running at once; "
		"%.3g%% of jobs are large, over the background '%s'. Jobs run "
		"for %s on average. %zu seed%s at each of %zu horizons, from "
		"%zu to %zu jobs.",
		mixture->pool, mixture->load, mixture->concurrency,
		100 * mixture->frequency, family_names[mixture->family],
		axis_text(AXIS_SECONDS, mixture->mean_run_secs, run),
		spec->seed_count, prose_plural(spec->seed_count),
		spec->horizon_count, spec->jobs,
		spec->jobs << (spec->horizon_count - 1));
	render_rules(out, "Policy", &spec->rules);
	if (spec->rules.order == ORDER_PRIORITY && !spec->users)
		output_item(out, "Each job has a user of its own, so fairshare "
				 "plays no part; see --users.");
}

static void put_class(struct table *table, const struct boundary_spec *spec,
		      const struct boundary_class *class)
{
	table_number(table, class->jobs, 0);
	table_number(table, class->response[0], 1);
	table_number(table, class->response[spec->horizon_count - 1], 1);
	table_number(table, class->alpha, 2);
	table_number(table, class->bounds.low, 2);
	table_number(table, class->bounds.high, 2);
}

static void put_fate(struct table *table, enum fate fate)
{
	table_text(table, fate_name(fate));
	table_tone(table, fate == FATE_STABLE ? TONE_GOOD
			  : fate == FATE_STARVES || fate == FATE_OVERLOADED
				  ? TONE_BAD
				  : TONE_WARNING);
}

static void cell_row(struct table *table, const struct boundary_spec *spec,
		     const struct boundary_cell *cell)
{
	bool known = cell->fate < FATE_OVERLOADED;

	put_class(table, spec, large_of(cell));
	table_number(table, cell->flow[0], 3);
	table_number(table, known ? cell->mix.widths[cell->worst] : NAN, 0);
	table_number(table, known ? cell->classes[cell->worst].alpha : NAN, 2);
	put_fate(table, cell->fate);
}

static void tabulate(struct output *out, const struct boundary_spec *spec,
		     const struct boundary *boundary)
{
	static const struct table_column columns[] = {
		{ "WIDTH", COLUMN_NUMBER, false },
		{ "JOBS", COLUMN_NUMBER, false },
		{ "T_FIRST", COLUMN_NUMBER, false },
		{ "T_LAST", COLUMN_NUMBER, false },
		{ "ALPHA", COLUMN_NUMBER, false },
		{ "LOW", COLUMN_NUMBER, false },
		{ "HIGH", COLUMN_NUMBER, false },
		{ "FLOW", COLUMN_NUMBER, false },
		{ "WORST", COLUMN_NUMBER, false },
		{ "ITS_ALPHA", COLUMN_NUMBER, false },
		{ "VERDICT", COLUMN_TEXT, false },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < spec->cell_count; i++) {
		if (!table_row(table))
			continue;
		table_number(table, spec->widths[i], 4);
		cell_row(table, spec, &boundary->cells[i]);
	}
	table_end(table);
}

static void tabulate_classes(struct output *out,
			     const struct boundary_spec *spec,
			     const struct boundary *boundary)
{
	static const struct table_column columns[] = {
		{ "WIDTH", COLUMN_NUMBER, false },
		{ "CLASS", COLUMN_NUMBER, false },
		{ "JOBS", COLUMN_NUMBER, false },
		{ "T_FIRST", COLUMN_NUMBER, false },
		{ "T_LAST", COLUMN_NUMBER, false },
		{ "ALPHA", COLUMN_NUMBER, false },
		{ "LOW", COLUMN_NUMBER, false },
		{ "HIGH", COLUMN_NUMBER, false },
		{ "VERDICT", COLUMN_TEXT, false },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < spec->cell_count; i++) {
		const struct boundary_cell *cell = &boundary->cells[i];

		for (size_t k = 0; k < cell->mix.count; k++) {
			if (!table_row(table))
				continue;
			table_number(table, spec->widths[i], 4);
			table_number(table, cell->mix.widths[k], 0);
			put_class(table, spec, &cell->classes[k]);
			put_fate(table, cell->classes[k].fate);
		}
	}
	table_end(table);
}

static const char *place(double width, char words[WORDS_MAX])
{
	if (isinf(width))
		return width < 0 ? "below the grid" : "above the grid";
	snprintf(words, WORDS_MAX, "%.3f", width);
	return words;
}

static void conclude(struct output *out, const char *subject,
		     const struct crossing *crossing)
{
	char low[WORDS_MAX], high[WORDS_MAX], interval[3 * WORDS_MAX] = "";

	if (!isnan(crossing->bounds.low) && !isnan(crossing->bounds.high) &&
	    crossing->bounds.low != crossing->bounds.high)
		snprintf(interval, sizeof(interval),
			 " (90%% interval: %s to %s)",
			 place(crossing->bounds.low, low),
			 place(crossing->bounds.high, high));
	if (isnan(crossing->width))
		output_item(out, "%s: unknown, for want of jobs; raise --jobs.",
			    subject);
	else if (isinf(crossing->width))
		output_item(out, "%s: off the grid, as alpha is %s%s.", subject,
			    crossing->width < 0
				    ? "0.5 or more from the first width"
				    : "below 0.5 at every width",
			    interval);
	else
		output_item(out, "%s: %.3f of the pool%s.", subject,
			    crossing->width, interval);
}

static void explain(struct output *out, const struct boundary_spec *spec,
		    const struct boundary *boundary)
{
	output_paragraph(out, "The boundary, where alpha rises through 0.5:");
	conclude(out, "For the large class", &boundary->large);
	conclude(out, "For any class", &boundary->any);
	if (spec->seed_count < 8)
		output_item(out,
			    "With fewer than 8 seeds the intervals are too "
			    "narrow to trust.");
	output_paragraph(
		out,
		"T is the large class's mean response, in run times, at the "
		"first and last horizon; JOBS counts it in a run of the first. "
		"Alpha is 0 when T has settled and 1 when it grows in step "
		"with the horizon; LOW to HIGH holds 90%% of resampled seeds. "
		"The verdict covers every class, of which WORST has the "
		"highest alpha; --all lists them.");
	output_paragraph(
		out,
		"Do not judge by FLOW, the part of large jobs that ends in "
		"time: it stays put while a class diverges, and can be above "
		"0.9 for one that starves.");
}

void render_boundary(struct output *out, const struct boundary_spec *spec,
		     const struct boundary *boundary)
{
	if (out->format == FORMAT_JSON) {
		render_boundary_json(out, spec, boundary);
		return;
	}
	describe(out, spec);
	tabulate(out, spec, boundary);
	explain(out, spec, boundary);
	if (out->all_rows)
		tabulate_classes(out, spec, boundary);
}

static void draw_alpha(struct page *page, const struct boundary_spec *spec,
		       const struct boundary *boundary)
{
	double alpha[BOUNDARY_CELLS_MAX], worst[BOUNDARY_CELLS_MAX];
	double low[BOUNDARY_CELLS_MAX], high[BOUNDARY_CELLS_MAX];
	const struct chart_rule rules[] = {
		{ "starves above", BOUNDARY_ALPHA, true },
		{ "boundary", boundary->large.width, false },
	};
	const struct chart chart = {
		.title = "How response time grows with the horizon",
		.caption = "Whiskers hold 90% of resampled seeds.",
		.x = { .label = "width of the large class",
		       .unit = AXIS_PERCENT },
		.y = { .label = "alpha" },
		.rules = rules,
		.rule_count = isfinite(boundary->large.width) ? 2 : 1,
	};
	const struct line_series series[] = {
		{ "large class", LINE_WITH_POINTS, spec->widths, alpha, low,
		  high, NULL, spec->cell_count },
		{ "worst class", LINE_PLAIN, spec->widths, worst, NULL, NULL,
		  NULL, spec->cell_count },
	};

	for (size_t i = 0; i < spec->cell_count; i++) {
		const struct boundary_cell *cell = &boundary->cells[i];

		alpha[i] = large_of(cell)->alpha;
		low[i] = large_of(cell)->bounds.low;
		high[i] = large_of(cell)->bounds.high;
		worst[i] = cell->mix.count ? cell->classes[cell->worst].alpha
					   : NAN;
	}
	chart_lines(page, &chart, series, COUNT_OF(series));
}

static void draw_response(struct page *page, const struct boundary_spec *spec,
			  const struct boundary *boundary)
{
	static const struct chart chart = {
		.title = "Response time of the large class, by width",
		.caption = "A level line has settled. Alpha is the slope.",
		.x = { .label = "jobs run", .log = true },
		.y = { .label = "mean run times", .log = true },
	};
	struct line_series series[BOUNDARY_CELLS_MAX];
	char names[BOUNDARY_CELLS_MAX][WORDS_MAX];
	double horizons[BOUNDARY_HORIZONS_MAX];

	for (size_t i = 0; i < spec->horizon_count; i++)
		horizons[i] = (double)(spec->jobs << i);
	for (size_t i = 0; i < spec->cell_count; i++)
		series[i] = (struct line_series){
			.name = place(spec->widths[i], names[i]),
			.style = LINE_WITH_POINTS,
			.x = horizons,
			.y = large_of(&boundary->cells[i])->response,
			.count = spec->horizon_count,
		};
	chart_lines(page, &chart, series, spec->cell_count);
}

void render_boundary_page(struct page *page, const struct boundary_spec *spec,
			  const struct boundary *boundary)
{
	struct output *out = page_output(page);

	out->all_rows = true;
	page_section(page, "The boundary");
	describe(out, spec);
	draw_alpha(page, spec, boundary);
	tabulate(out, spec, boundary);
	explain(out, spec, boundary);
	page_section(page, "Every class");
	draw_response(page, spec, boundary);
	tabulate_classes(out, spec, boundary);
}
