/* The report's section on the limits that are nearly full. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/wait/fill.h"
#include "render/output/limit_words.h"
#include "render/output/table.h"
#include "util/array.h"

#define NEARLY_FULL 0.8

/* A limit of 0 is a ban, and is always full. */
static bool is_shown(const struct limit_fill *fill)
{
	return fill->waiting > 0 ||
	       (fill->fraction >= NEARLY_FULL && fill->limit.allowed > 0);
}

static void add_fill(struct table *table, const struct waits *waits,
		     const struct limit_fill *fill)
{
	const struct limit_standing *limit = &fill->limit;
	PROSE(text);

	prose_limit(&text, waits, limit);
	table_text(table, text.text);
	table_text(table, fill->user ? fill->user : fill->account);
	table_text(table,
		   word_limit_amount(waits->model, limit, limit->used).text);
	table_text(table, word_percent(fill->fraction).text);
	table_tone(table, fill->fraction >= 1 ? TONE_BAD : TONE_WARNING);
	table_number(table, (double)fill->waiting, 0);
}

static void draw_fills(const struct report *report,
		       const struct limit_fills *fills)
{
	static const struct table_column columns[] = {
		{ "Limit", COLUMN_TEXT },          { "For", COLUMN_TEXT },
		{ "Used", COLUMN_NUMBER },         { "Full", COLUMN_NUMBER },
		{ "Jobs stopped", COLUMN_NUMBER },
	};
	struct output *out = report->out;
	struct table *table;
	size_t shown = 0, unknown = 0;

	for (size_t i = 0; i < fills->count; i++) {
		shown += is_shown(&fills->items[i]);
		unknown += isnan(fills->items[i].fraction) != 0;
	}
	page_section(report->page, "Limits");
	output_paragraph(out,
			 "%zu of the %zu limits that jobs share %s at least "
			 "%.0f%% full, or stop%s a job.",
			 shown, fills->count, shown == 1 ? "is" : "are",
			 100 * NEARLY_FULL, shown == 1 ? "s" : "");
	if (unknown)
		page_note(report->page,
			  "The input does not show the use of %zu.", unknown);
	if (!shown)
		return;
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < fills->count; i++)
		if (is_shown(&fills->items[i]) && table_row(table))
			add_fill(table, report->race->waits, &fills->items[i]);
	table_end(table);
}

void report_limits(const struct report *report)
{
	struct limit_fills fills = { 0 };

	if (limit_fills_all(report->race->waits, &fills) < 0)
		report->out->failed = true;
	else if (fills.count > 0)
		draw_fills(report, &fills);
	free(fills.items);
}
