#include "config.h"

#include "cmd/boundary/answer.h"

#include <math.h>
#include <stdio.h>

#include "render/simulation/answer.h"
#include "render/chart/chart.h"
#include "render/output/prose.h"
#include "render/output/table.h"
#include "util/array.h"

const char *const family_names[] = { "powers", "multiples", "trace", NULL };

static void describe(struct output *out, const struct boundary_spec *spec)
{
	const struct mixture_spec *mixture = &spec->mixture;

	output_paragraph(
		out,
		"A pool of %.0f at load %.3g, with %.3g jobs running at once; "
		"%.3g%% of jobs are large, over the background '%s'. Jobs run "
		"for %s on average. %zu seed%s at each of %zu horizons, from "
		"%zu to %zu jobs.",
		mixture->pool, mixture->load, mixture->concurrency,
		100 * mixture->frequency, family_names[mixture->family],
		axis_text(AXIS_SECONDS, mixture->mean_run_secs).text,
		spec->seed_count, prose_plural(spec->seed_count),
		spec->horizon_count, spec->jobs,
		spec->jobs << (spec->horizon_count - 1));
	render_rules(out, "Policy", &spec->rules);
	if (spec->rules.order == ORDER_PRIORITY && !spec->users)
		output_item(out, "Each job has a user of its own, so fairshare "
				 "plays no part; see --users.");
}

/* The row of one class of a cell; with SIZE_MAX, that of the cell, which shows
 * its large class. */
static void put_row(struct table *table, const struct boundary *boundary,
		    size_t index, size_t k)
{
	const struct boundary_cell *cell = &boundary->cells[index];
	bool whole = k == SIZE_MAX, known = cell->fate < FATE_OVERLOADED;
	const struct boundary_class *of =
		whole ? boundary_large(cell) : &cell->classes[k];
	enum fate fate = whole ? cell->fate : of->fate;

	if (!table_row(table))
		return;
	table_number(table, boundary->spec->widths[index], 4);
	table_number(table, whole ? NAN : cell->mix.widths[k], 0);
	table_number(table, of->jobs, 0);
	table_number(table, of->response[0], 1);
	table_number(table, of->response[boundary->spec->horizon_count - 1], 1);
	table_number(table, of->alpha, 2);
	table_number(table, of->bounds.low, 2);
	table_number(table, of->bounds.high, 2);
	table_number(table, cell->flow[0], 3);
	table_number(table, known ? cell->mix.widths[cell->worst] : NAN, 0);
	table_number(table, known ? cell->classes[cell->worst].alpha : NAN, 2);
	table_text(table, fate_name(fate));
	table_tone(table, fate == FATE_STABLE ? TONE_GOOD
			  : fate == FATE_STARVES || fate == FATE_OVERLOADED
				  ? TONE_BAD
				  : TONE_WARNING);
}

static void tabulate(struct output *out, const struct boundary *boundary,
		     bool by_class)
{
	const struct table_column columns[] = {
		{ "WIDTH", COLUMN_NUMBER, false },
		{ "CLASS", COLUMN_NUMBER, !by_class },
		{ "JOBS", COLUMN_NUMBER, false },
		{ "T_FIRST", COLUMN_NUMBER, false },
		{ "T_LAST", COLUMN_NUMBER, false },
		{ "ALPHA", COLUMN_NUMBER, false },
		{ "LOW", COLUMN_NUMBER, false },
		{ "HIGH", COLUMN_NUMBER, false },
		{ "FLOW", COLUMN_NUMBER, by_class },
		{ "WORST", COLUMN_NUMBER, by_class },
		{ "ITS_ALPHA", COLUMN_NUMBER, by_class },
		{ "VERDICT", COLUMN_TEXT, false },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < boundary->spec->cell_count; i++) {
		if (!by_class)
			put_row(table, boundary, i, SIZE_MAX);
		for (size_t k = 0; by_class && k < boundary->cells[i].mix.count;
		     k++)
			put_row(table, boundary, i, k);
	}
	table_end(table);
}

static struct phrase place(double width)
{
	if (isinf(width))
		return word_format("%s the grid",
				   width < 0 ? "below" : "above");
	return word_format("%.3f", width);
}

static void conclude(struct output *out, const char *subject,
		     const struct crossing *crossing)
{
	struct phrase interval = { "" };

	if (!isnan(crossing->bounds.low) && !isnan(crossing->bounds.high) &&
	    crossing->bounds.low != crossing->bounds.high)
		interval = word_format(" (90%% interval: %s to %s)",
				       place(crossing->bounds.low).text,
				       place(crossing->bounds.high).text);
	if (isnan(crossing->width))
		output_item(out, "%s: unknown, for want of jobs; raise --jobs.",
			    subject);
	else if (isinf(crossing->width))
		output_item(out, "%s: off the grid, as alpha is %s%s.", subject,
			    crossing->width < 0
				    ? "0.5 or more from the first width"
				    : "below 0.5 at every width",
			    interval.text);
	else
		output_item(out, "%s: %.3f of the pool%s.", subject,
			    crossing->width, interval.text);
}

static void explain(struct output *out, const struct boundary *boundary)
{
	output_paragraph(out, "The boundary, where alpha rises through 0.5:");
	conclude(out, "For the large class", &boundary->large);
	conclude(out, "For any class", &boundary->any);
	if (boundary->spec->seed_count < 8)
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

void render_boundary(struct output *out, const struct boundary *boundary)
{
	if (out->format == FORMAT_JSON) {
		render_boundary_json(out, boundary);
		return;
	}
	describe(out, boundary->spec);
	tabulate(out, boundary, false);
	explain(out, boundary);
	if (out->all_rows)
		tabulate(out, boundary, true);
}

static void draw_alpha(struct page *page, const struct boundary *boundary)
{
	const struct boundary_spec *spec = boundary->spec;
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

		alpha[i] = boundary_large(cell)->alpha;
		low[i] = boundary_large(cell)->bounds.low;
		high[i] = boundary_large(cell)->bounds.high;
		worst[i] = cell->mix.count ? cell->classes[cell->worst].alpha
					   : NAN;
	}
	chart_lines(page, &chart, series, COUNT_OF(series));
}

static void draw_response(struct page *page, const struct boundary *boundary)
{
	const struct boundary_spec *spec = boundary->spec;
	static const struct chart chart = {
		.title = "Response time of the large class, by width",
		.caption = "A level line has settled. Alpha is the slope.",
		.x = { .label = "jobs run", .log = true },
		.y = { .label = "mean run times", .log = true },
	};
	struct line_series series[BOUNDARY_CELLS_MAX];
	struct phrase names[BOUNDARY_CELLS_MAX];
	double horizons[BOUNDARY_HORIZONS_MAX];

	for (size_t i = 0; i < spec->horizon_count; i++)
		horizons[i] = (double)(spec->jobs << i);
	for (size_t i = 0; i < spec->cell_count; i++) {
		names[i] = place(spec->widths[i]);
		series[i] = (struct line_series){
			.name = names[i].text,
			.style = LINE_WITH_POINTS,
			.x = horizons,
			.y = boundary_large(&boundary->cells[i])->response,
			.count = spec->horizon_count,
		};
	}
	chart_lines(page, &chart, series, spec->cell_count);
}

void render_boundary_page(struct page *page, const struct boundary *boundary)
{
	struct output *out = page_output(page);

	out->all_rows = true;
	page_section(page, "The boundary");
	describe(out, boundary->spec);
	draw_alpha(page, boundary);
	tabulate(out, boundary, false);
	explain(out, boundary);
	page_section(page, "Every class");
	draw_response(page, boundary);
	tabulate(out, boundary, true);
}
