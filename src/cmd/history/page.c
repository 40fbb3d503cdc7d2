/* A history as a page for a committee. */
#include "config.h"

#include "cmd/history/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "render/chart/chart.h"
#include "util/array.h"

/* The largest top-level accounts get a bar, and of those the first a chart. */
#define BARS_MAX 20
#define CHARTS_MAX 12

struct parties {
	size_t top[BARS_MAX]; /* their places among the top-level accounts */
	struct label labels[BARS_MAX];
	size_t count, left_out;
};

static void choose_parties(struct parties *parties,
			   const struct history *history)
{
	for (size_t i = 0; i < history->top.count; i++) {
		int row = history->top.items[i];

		if (!history_is_party(history, row))
			continue;
		if (parties->count == BARS_MAX) {
			parties->left_out++;
			continue;
		}
		parties->labels[parties->count] =
			lookup_label(history->model, row);
		parties->top[parties->count++] = i;
	}
}

static void draw_bars(struct page *page, const struct history *history,
		      const struct parties *parties)
{
	double entitled[BARS_MAX], delivered[BARS_MAX];
	const char *labels[BARS_MAX];
	const struct bar_series series[] = { { "Delivered", delivered },
					     { "Entitled", entitled } };
	const struct chart_rows rows = { labels, parties->count };
	const struct chart chart = {
		.title = "Share and delivery over the whole period",
		.x = { history_unit_words(history->request.unit),
		       AXIS_PERCENT },
	};

	for (size_t i = 0; i < parties->count; i++) {
		const struct history_row *row =
			&history->rows[history->top.items[parties->top[i]]];

		labels[i] = parties->labels[i].text;
		entitled[i] = row->entitled;
		delivered[i] = row->delivered;
	}
	chart_bars(page, &chart, &rows, series, COUNT_OF(series));
	if (parties->left_out)
		page_note(page, "%zu smaller accounts are in the tables only.",
			  parties->left_out);
}

static void draw_course(struct page *page, const struct history *history,
			size_t top, const char *name)
{
	const struct history_steps *steps = &history->steps;
	const struct history_row *row = &history->rows[history->top.items[top]];
	const char *verdict = history_verdict_words(row->verdict);
	const struct chart_rule rule = { "entitled", row->entitled, true };
	double x[HISTORY_STEPS_MAX + 1], y[HISTORY_STEPS_MAX + 1];
	const struct line_series series = {
		.style = LINE_STEPS, .x = x, .y = y, .count = steps->count + 1
	};
	struct chart chart = {
		.x = { .unit = AXIS_DATE,
		       .min = history->request.from,
		       .max = history->request.to },
		.y = { "delivered", AXIS_PERCENT, .from_zero = true },
		.rules = &rule,
		.rule_count = !isnan(row->entitled),
		.low = true,
	};
	PROSE(title);

	/* The last point ends the last step. */
	for (size_t i = 0; i <= steps->count; i++) {
		x[i] = fmin(chart.x.min + (double)i * steps->secs, chart.x.max);
		y[i] = steps->delivered[top * steps->count + i -
					(i == steps->count)];
	}
	prose_add(&title, "%s %s", name, verdict ? verdict : "");
	chart.title = title.text;
	chart_lines(page, &chart, &series, 1);
}

static void add_period(struct page *page, const struct history *history)
{
	struct output *out = page_output(page);
	struct parties parties = { .count = 0 };
	PROSE(lead);

	history_lead(&lead, history);
	output_paragraph(out, "%s", lead.text);
	choose_parties(&parties, history);
	if (parties.count && history->steps.count) {
		draw_bars(page, history, &parties);
		page_section(page, "Over time");
		output_paragraph(out,
				 "Each account's part of all %s delivered, in "
				 "steps of %s. The dashed line is its share.",
				 history_unit_words(history->request.unit),
				 word_span(history->steps.secs).text);
		for (size_t i = 0; i < parties.count && i < CHARTS_MAX; i++)
			draw_course(page, history, parties.top[i],
				    parties.labels[i].text);
	}
	page_section(page, "Shares");
	history_table(out, history, HISTORY_SHARES);
	page_section(page, "Hours");
	history_table(out, history, HISTORY_HOURS);
	if (!history->knows_waits)
		return;
	page_section(page, "Waits");
	history_table(out, history, HISTORY_WAITS);
}

static void add_past(struct page *page, const struct history *history)
{
	PROSE(lead);

	history_past_lead(&lead, history);
	page_section(page, "Standings on %s",
		     word_date(history->request.at).text);
	output_paragraph(page_output(page), "%s", lead.text);
	history_past_table(page_output(page), history);
}

void history_page(struct page *page, const struct history *history)
{
	struct notes notes = { .out = page_output(page) };

	notes.out->all_rows = true;
	add_period(page, history);
	if (history->past.model)
		add_past(page, history);
	history_notes(&notes, history);
}
