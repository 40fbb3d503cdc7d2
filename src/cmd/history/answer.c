#include "config.h"

#include "cmd/history/answer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "util/array.h"

/* A table is built by going through its cells twice: for the headings, and
 * then for each row. */
struct history_cells {
	struct table *table; /* NULL while the headings are gathered */
	struct table_column *columns;
	size_t count;
	bool plain; /* for a spreadsheet: bare numbers, and every column */
	bool page;
};

/* Beside those of the GPU types. */
#define COLUMNS_MAX 24

/* A committee reads the page, so its headings are words. */
static const char *page_heading_for(const char *name)
{
	static const char *const words[][2] = {
		{ "ACCOUNT", "Account" },
		{ "DELIVERED", "Delivered" },
		{ "ENTITLED", "Entitled" },
		{ "WAITED_UNDER_SHARE", "Waited under its share" },
		{ "VERDICT", "Verdict" },
		{ "GPU_HOURS", "GPU-hours" },
		{ "CPU_HOURS", "CPU-hours" },
		{ "BILLING_HOURS", "Billing hours" },
		{ "PREEMPTIBLE_GPU_HOURS", "Preemptible GPU-hours" },
		{ "PREEMPTIBLE_CPU_HOURS", "Preemptible CPU-hours" },
		{ "STARTED", "Jobs started" },
		{ "MEDIAN_WAIT", "Median wait" },
		{ "MEAN_WAIT", "Mean wait" },
		{ "LONGEST_WAIT", "Longest wait" },
		{ "SHARES", "Shares" },
		{ "RAW_USAGE", "Raw usage" },
		{ "USAGE", "Usage" },
		{ "FAIRSHARE", "Fairshare" },
	};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (!strcmp(name, words[i][0]))
			return words[i][1];
	return name;
}

static bool heading(struct history_cells *cells, const char *name,
		    enum column_kind kind)
{
	if (!cells->table)
		cells->columns[cells->count++] = (struct table_column){
			cells->page ? page_heading_for(name) : name, kind
		};
	return !cells->table;
}

static void text_cell(struct history_cells *cells, const char *name,
		      enum column_kind kind, const char *text)
{
	if (!heading(cells, name, kind))
		table_text(cells->table, text);
}

static void number_cell(struct history_cells *cells, const char *name,
			double value, int decimals, struct phrase words)
{
	if (heading(cells, name, COLUMN_NUMBER))
		return;
	if (cells->plain || isnan(value))
		table_number(cells->table, value, decimals);
	else
		table_text(cells->table, words.text);
}

static void hours_cell(struct history_cells *cells, const char *name,
		       double hours)
{
	number_cell(cells, name, hours, 4, word_amount(hours));
}

static void part_cell(struct history_cells *cells, const char *name,
		      double part)
{
	number_cell(cells, name, part, 6, word_percent(part));
}

static void span_cell(struct history_cells *cells, const char *name,
		      const char *plain_name, double secs)
{
	number_cell(cells, cells->plain ? plain_name : name, secs, 0,
		    word_span(fmax(secs, 0)));
}

static void name_cells(struct history_cells *cells, const struct model *model,
		       int at)
{
	const struct assoc *assoc = &model->assocs[at];

	if (!cells->plain) {
		text_cell(cells, "ACCOUNT", COLUMN_TREE,
			  assoc->user ? lookup_label(model, at).text
				      : assoc->account);
		return;
	}
	text_cell(cells, "ACCOUNT", COLUMN_TEXT, assoc->account);
	text_cell(cells, "USER", COLUMN_TEXT, assoc->user);
	text_cell(cells, "PARTITION", COLUMN_TEXT, assoc->partition);
	text_cell(cells, "PARENT", COLUMN_TEXT,
		  at ? model->assocs[assoc->parent].account : NULL);
}

static void hours_cells(struct history_cells *cells,
			const struct history *history, int at)
{
	static const char *const apart[] = { "PREEMPTIBLE_BILLING_HOURS",
					     "PREEMPTIBLE_GPU_HOURS",
					     "PREEMPTIBLE_CPU_HOURS" };
	const struct history_row *row = &history->rows[at];
	enum share_unit leading =
		history->rows[0].hours[UNIT_GPU] > 0 ? UNIT_GPU : UNIT_CPU;

	if (cells->plain || leading == UNIT_GPU)
		hours_cell(cells, "GPU_HOURS", row->hours[UNIT_GPU]);
	for (size_t i = 0; i < history->gpu_type_count; i++)
		hours_cell(cells, history->gpu_types[i].name,
			   history->gpu_types[i].hours[at]);
	hours_cell(cells, "CPU_HOURS", row->hours[UNIT_CPU]);
	hours_cell(cells, "BILLING_HOURS", row->hours[UNIT_BILLING]);
	for (enum share_unit unit = 0; unit < UNIT_COUNT; unit++)
		if (cells->plain || (history->apart_count && unit == leading))
			hours_cell(cells, apart[unit],
				   row->preemptible_hours[unit]);
}

static void period_cells(struct history_cells *cells,
			 const struct history *history, int at, unsigned parts)
{
	const struct history_row *row = &history->rows[at];

	name_cells(cells, history->model, at);
	if (parts & HISTORY_SHARES) {
		part_cell(cells, "DELIVERED", row->delivered);
		part_cell(cells, "ENTITLED", row->entitled);
		span_cell(cells, "WAITED_UNDER_SHARE",
			  "WAITED_UNDER_SHARE_SECS",
			  row->waited_under_share_secs);
		text_cell(cells, "VERDICT", COLUMN_TEXT,
			  history_verdict_words(row->verdict));
	}
	if (parts & HISTORY_HOURS)
		hours_cells(cells, history, at);
	if (parts & HISTORY_WAITS) {
		number_cell(cells, "STARTED",
			    history->knows_waits ? (double)row->started : NAN,
			    0, word_amount((double)row->started));
		span_cell(cells, "MEDIAN_WAIT", "MEDIAN_WAIT_SECS",
			  row->median_wait_secs);
		span_cell(cells, "MEAN_WAIT", "MEAN_WAIT_SECS",
			  row->mean_wait_secs);
		span_cell(cells, "LONGEST_WAIT", "LONGEST_WAIT_SECS",
			  row->longest_wait_secs);
	}
}

static void past_cells(struct history_cells *cells,
		       const struct history *history, int at, unsigned parts)
{
	const struct past_standings *past = &history->past;
	const struct assoc *assoc = &past->model->assocs[at];
	const struct standing *standing = &ranking_standings(
		scorer_ranking(past->scores->scorer, -1))[at];

	(void)parts;
	name_cells(cells, past->model, at);
	part_cell(cells, "SHARES", assoc->uses_parent ? NAN : standing->shares);
	number_cell(cells, "RAW_USAGE", assoc->usage, 0,
		    word_amount(assoc->usage));
	part_cell(cells, "USAGE", standing->usage);
	number_cell(cells, "FAIRSHARE", assoc->user ? standing->factor : NAN, 6,
		    word_factor(standing->factor));
}

static size_t depth_of(const struct history *history, int row)
{
	size_t depth = 0;

	while ((row = history->model->assocs[row].parent) >= 0)
		depth += !row || !assoc_is_unseen(&history->model->assocs[row]);
	return depth;
}

static void print_table(struct output *out, const struct history *history,
			void (*fill)(struct history_cells *,
				     const struct history *, int, unsigned),
			unsigned parts, size_t row_count)
{
	struct history_cells cells = {
		.columns = array_create(COLUMNS_MAX + history->gpu_type_count,
					sizeof(*cells.columns)),
		.plain = out->format == FORMAT_PARSABLE,
		.page = out->html,
	};

	if (cells.columns) {
		fill(&cells, history, 0, parts);
		cells.table = table_begin(out, cells.columns, cells.count);
	}
	out->failed |= !cells.table;
	for (size_t i = 0; cells.table && i < history->shown_count; i++) {
		int row = history->order[i];

		if ((size_t)row < row_count &&
		    table_row_at(cells.table, depth_of(history, row)))
			fill(&cells, history, row, parts);
	}
	table_end(cells.table);
	free(cells.columns);
}

void history_table(struct output *out, const struct history *history,
		   unsigned parts)
{
	print_table(out, history, period_cells, parts,
		    history->model->assoc_count);
}

void history_past_table(struct output *out, const struct history *history)
{
	print_table(out, history, past_cells, 0, history->today_count);
}

void history_print(struct output *out, const struct history *history)
{
	struct notes notes = { .out = out };
	PROSE(lead);

	if (history->past.model)
		history_past_lead(&lead, history);
	else
		history_lead(&lead, history);
	output_paragraph(out, "%s", lead.text);
	if (history->past.model) {
		history_past_table(out, history);
	} else if (out->format == FORMAT_PARSABLE) {
		history_table(out, history,
			      HISTORY_SHARES | HISTORY_HOURS | HISTORY_WAITS);
	} else {
		history_table(out, history, HISTORY_SHARES);
		history_table(out, history, HISTORY_HOURS);
		if (history->knows_waits)
			history_table(out, history, HISTORY_WAITS);
	}
	history_notes(&notes, history);
}
