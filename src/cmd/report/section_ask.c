/* The report's sections on a what-if and on a forecast. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/units.h"

#define MOVERS_SHOWN 12

/* The first moves that changed a value, before and after. */
static void draw_moves(struct page *page, const struct chart *chart,
		       const struct whatif *whatif, const struct moves *moves)
{
	double before[MOVERS_SHOWN], after[MOVERS_SHOWN];
	const struct bar_series series[] = {
		{ .name = "Before", .values = before },
		{ .name = "After", .values = after },
	};
	struct report_rows rows = { 0 };

	for (size_t i = 0; i < moves->count && rows.rows.count < MOVERS_SHOWN;
	     i++) {
		const struct move *move = &moves->items[i];
		size_t row;

		if (!move_changed(move) ||
		    !(move->at[BEFORE].competes || move->at[AFTER].competes))
			continue;
		if (moves == &whatif->jobs)
			row = report_row(&rows, "job %s",
					 whatif_job_id(whatif, move));
		else
			row = report_row(&rows, "%s",
					 whatif_user(whatif, move).text);
		before[row] = move->at[BEFORE].value;
		after[row] = move->at[AFTER].value;
	}
	if (rows.rows.count > 0)
		chart_bars(page, chart, &rows.rows, series, COUNT_OF(series));
}

void report_whatif(struct page *page, const struct report *report)
{
	const struct whatif *whatif = report->whatif->whatif;
	struct notes notes = { .out = page_output(page) };
	PROSE(lead);
	bool users_moved = false;

	page_section(page, "What changes");
	whatif_lead(&lead, report->whatif);
	output_paragraph(notes.out, "%s", lead.text);
	for (size_t i = 0; i < whatif->order_count; i++) {
		const struct user_order *order = &whatif->orders[i];
		PROSE(title);
		struct chart chart = { .x.label = "fairshare factor" };

		prose_add(&title, "The users who move most");
		if (order->partition)
			prose_add(&title, " in partition %s", order->partition);
		chart.title = title.text;
		draw_moves(page, &chart, whatif, &order->users);
		users_moved |= order->users.changed > 0;
	}
	if (!users_moved)
		draw_moves(page,
			   &(struct chart){ .title = "The jobs that move most",
					    .x.label = "priority" },
			   whatif, &whatif->jobs);
	page_fold(page, "The figures, and who overtakes whom");
	whatif_tables(notes.out, whatif);
	page_close(page);
	whatif_notes(&notes, report->whatif);
}

/* figures has room for three for each point. */
static void draw_forecast(struct page *page, const struct forecast *forecast,
			  double *figures)
{
	size_t count = forecast->point_count;
	double *days = figures, *own = days + count, *other = own + count;
	bool has_rival = forecast->rival >= 0;
	struct label user = lookup_label(forecast->model, forecast->assoc);
	struct label rival =
		lookup_label(forecast->model, has_rival ? forecast->rival : 0);
	const struct line_series series[] = {
		{ user.text, LINE_WITH_POINTS, days, own, .count = count },
		{ rival.text, LINE_WITH_POINTS, days, other, .count = count },
	};
	const struct chart_rule target = { "target", forecast->query.target,
					   true };
	PROSE(title);
	struct chart chart = {
		.x = { "days from now",
		       .max = forecast->query.span_secs / DAY_SECS },
		.y = { "fairshare factor", .from_zero = true },
		.rules = &target,
		.rule_count = !isnan(target.value),
	};

	for (size_t i = 0; i < count; i++) {
		days[i] = forecast->points[i].secs / DAY_SECS;
		own[i] = forecast->points[i].factor;
		other[i] = forecast->points[i].rival_factor;
	}
	prose_add(&title, "The factor of %s", user.text);
	chart.title = title.text;
	chart_lines(page, &chart, series, has_rival ? 2 : 1);
}

void report_forecast(struct page *page, const struct report *report)
{
	const struct forecast *forecast = report->forecast->forecast;
	double *figures =
		array_create(forecast->point_count, 3 * sizeof(*figures));
	struct notes notes = { .out = page_output(page) };
	PROSE(lead);

	page_section(page, "Forecast");
	forecast_lead(&lead, report->forecast);
	output_paragraph(notes.out, "%s", lead.text);
	if (figures && forecast->query.reach != REACH_PLACES)
		draw_forecast(page, forecast, figures);
	notes.out->failed |= !figures;
	free(figures);
	page_fold(page, "The figures");
	forecast_table(notes.out, forecast);
	page_close(page);
	forecast_notes(&notes, report->forecast);
}
