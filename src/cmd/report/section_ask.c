/* The report's sections on a what-if and on a forecast. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/units.h"

#define MOVERS_SHOWN 12

/* The first moves that changed a value, before and after. */
static void draw_moves(const struct report *report, const struct chart *chart,
		       const struct moves *moves)
{
	const struct whatif *whatif = report->whatif->whatif;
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
		rows.values[0][row] = move->at[BEFORE].value;
		rows.values[1][row] = move->at[AFTER].value;
	}
	report_bars(report, chart, &rows, "Before", "After");
}

void report_whatif(const struct report *report)
{
	const struct whatif *whatif = report->whatif->whatif;
	struct notes notes = { .out = report->out };
	OPENING(opening);
	bool users_moved = false;

	page_section(report->page, "What changes");
	whatif_open(&opening, report->whatif);
	opening_print(notes.out, &opening);
	for (size_t i = 0; i < whatif->order_count; i++) {
		const struct user_order *order = &whatif->orders[i];
		PROSE(title);
		struct chart chart = { .x.label = "fairshare factor" };

		prose_add(&title, "The users who move most");
		if (order->partition)
			prose_add(&title, " in partition %s", order->partition);
		chart.title = title.text;
		draw_moves(report, &chart, &order->users);
		users_moved |= order->users.changed > 0;
	}
	if (!users_moved)
		draw_moves(report,
			   &(struct chart){ .title = "The jobs that move most",
					    .x.label = "priority" },
			   &whatif->jobs);
	page_fold(report->page, "The figures, and who overtakes whom");
	whatif_tables(notes.out, whatif);
	page_close(report->page);
	whatif_notes(&notes, report->whatif);
}

/* figures has room for four for each point. */
static void draw_forecast(struct page *page,
			  const struct forecast_answer *answer, double *figures)
{
	const struct forecast *forecast = answer->forecast;
	size_t count = forecast->point_count;
	double *days = figures, *own = days + count, *other = own + count,
	       *queued = other + count;
	bool has_rival = forecast->rival >= 0;
	struct label user = lookup_label(forecast->model, forecast->assoc);
	struct label rival =
		lookup_label(forecast->model, has_rival ? forecast->rival : 0);
	size_t lines = has_rival ? 2 : 1;
	struct line_series series[3] = {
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
		if (answer->with_queue)
			queued[i] = answer->with_queue->points[i].factor;
	}
	if (answer->with_queue)
		series[lines++] =
			(struct line_series){ "with the queued jobs run",
					      LINE_WITH_POINTS, days, queued,
					      .count = count };
	prose_add(&title, "The factor of %s", user.text);
	chart.title = title.text;
	chart_lines(page, &chart, series, lines);
}

void report_forecast(const struct report *report)
{
	const struct forecast *forecast = report->forecast->forecast;
	double *figures =
		array_create(forecast->point_count, 4 * sizeof(*figures));
	struct notes notes = { .out = report->out };
	OPENING(opening);

	page_section(report->page, "Forecast");
	forecast_open(&opening, report->forecast);
	opening_print(notes.out, &opening);
	if (figures && forecast->query.reach != REACH_PLACES)
		draw_forecast(report->page, report->forecast, figures);
	notes.out->failed |= !figures;
	free(figures);
	page_fold(report->page, "The figures");
	forecast_table(notes.out, report->forecast);
	page_close(report->page);
	forecast_notes(&notes, report->forecast);
}
