#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cmd/check/answer.h"
#include "core/setting.h"
#include "render/output/table.h"
#include "util/array.h"
#include "analysis/queue.h"

size_t report_row(struct report_rows *rows, const char *format, ...)
{
	size_t row = rows->rows.count++;
	va_list args;

	va_start(args, format);
	vsnprintf(rows->texts[row].text, sizeof(rows->texts[row].text), format,
		  args);
	va_end(args);
	rows->labels[row] = rows->texts[row].text;
	rows->rows.labels = rows->labels;
	return row;
}

void report_bars(const struct report *report, const struct chart *chart,
		 const struct report_rows *rows, const char *first,
		 const char *second)
{
	const struct bar_series series[] = { { first, rows->values[0] },
					     { second, rows->values[1] } };

	if (rows->rows.count > 0)
		chart_bars(report->page, chart, &rows->rows, series,
			   second ? 2 : 1);
}

bool report_is_idle_root(const struct model *model, int assoc)
{
	const struct assoc *row = &model->assocs[assoc];

	return row->user && strcmp(row->user, "root") == 0 && !(row->usage > 0);
}

static void draw_figures(const struct report *report)
{
	const struct model *model = report->model;
	size_t kinds[KIND_REST + 1] = { 0 };
	struct job_tally waiting = { 0 };

	for (size_t i = 1; i < model->assoc_count; i++)
		kinds[model->assocs[i].kind] +=
			!assoc_is_unseen(&model->assocs[i]);
	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i].phase < PHASE_RUNNING)
			job_tally_add(&waiting, &model->jobs[i]);
	page_figure(report->page,
		    report->shown->algorithm_known ? "algorithm"
						   : "algorithm, assumed",
		    "%s", algorithm_name(report->shown->policy->algorithm));
	if (model->assoc_count > 0) {
		page_figure(report->page, "accounts", "%zu",
			    kinds[KIND_ACCOUNT]);
		page_figure(report->page, "user associations", "%zu",
			    kinds[KIND_USER]);
	}
	if (model->job_count > 0)
		page_figure(report->page, "waiting jobs", "%zu", waiting.jobs);
	if (waiting.tasks > waiting.jobs)
		page_figure(report->page, "tasks in them", "%zu",
			    waiting.tasks);
	page_figure(report->page,
		    report->checks->count == 1 ? "finding" : "findings", "%zu",
		    report->checks->count);
}

/* The top account with most usage for each share, which fairshare puts last.
 * One whose excess is under half a percent of the cluster is not worth naming.
 */
static void name_most_served(const struct report *report)
{
	const struct model *model = report->model;
	const struct standing *standings = report->standings;
	double most = 1;
	int found = -1;

	for (size_t i = 0; i < report->branches.count; i++) {
		int branch = report->branches.items[i];
		const struct standing *at = &standings[branch];

		if (at->level_usage - at->level_shares > 0.005 &&
		    at->level_usage / at->level_shares > most &&
		    !model->assocs[branch].uses_parent &&
		    !assoc_is_unseen(&model->assocs[branch])) {
			most = at->level_usage / at->level_shares;
			found = branch;
		}
	}
	if (found >= 0)
		output_paragraph(
			report->out,
			"Of the top-level accounts, %s is furthest over its "
			"share, with %s of the usage on %s of the shares.",
			lookup_label(model, found).text,
			word_percent(standings[found].level_usage).text,
			word_percent(standings[found].level_shares).text);
}

/* A what-if or a forecast brings these notes itself. */
static void draw_notes(const struct report *report)
{
	struct notes notes = { .out = report->out };

	if (report->whatif || report->forecast)
		return;
	notes_on_estimate(&notes, report->fit);
	notes_on_input(&notes, report->fit);
}

/* Whether a value is worth a row: chosen by someone, and not merely "off". */
static bool is_in_play(const struct policy *policy,
		       const struct setting *setting, const char *value)
{
	char fallback[POLICY_TEXT_MAX + 1];
	struct policy defaults;

	policy_init(&defaults);
	if (!value || !policy_get(&defaults, setting, fallback))
		return false;
	if (strcmp(value, fallback) != 0 ||
	    strcmp(setting->name, "Algorithm") == 0)
		return true;
	return policy_stated(policy, setting->name) && value[0] &&
	       strcmp(value, "0") != 0;
}

static void add_setting(struct table *table, const struct report *report,
			const struct setting *setting)
{
	const struct policy *old = report->shown->old;
	char text[2][POLICY_TEXT_MAX + 1];
	const char *is = policy_get(report->shown->policy, setting, text[0]);
	const char *was = old ? policy_get(old, setting, text[1]) : is;
	bool changed = is && (!was || strcmp(is, was) != 0);

	if (!changed && !is_in_play(report->shown->policy, setting, is))
		return;
	table_row(table);
	table_text(table, setting->name);
	if (!report->shown->algorithm_known &&
	    !strcmp(setting->name, "Algorithm"))
		table_format(table, "%s (assumed)", is);
	else
		table_text(table, is);
	if (changed)
		table_tone(table, TONE_WARNING);
	table_text(table, !changed ? NULL : was ? was : "unknown");
	table_text(table, setting->help);
}

static void draw_policy(const struct report *report)
{
	const struct table_column columns[] = {
		{ .name = "Setting" },
		{ .name = "Value" },
		{ .name = "Before", .hidden = !report->shown->old },
		{ .name = "Meaning" },
	};
	const struct setting *setting;
	struct table *table;

	page_section(report->page, "The policy");
	table = table_begin(report->out, columns, COUNT_OF(columns));
	for (size_t i = 0; (setting = setting_at(i)); i++)
		add_setting(table, report, setting);
	table_end(table);
	page_note(report->page,
		  "As the input states it, or as its figures imply. A "
		  "setting that is left out is off, at its default, or "
		  "unknown.");
}

static void draw_sections(const struct report *report)
{

	if (report->model->now > 0)
		page_note(report->page, "As of %s.",
			  word_date(report->model->now).text);
	draw_figures(report);
	if (report->whatif)
		output_paragraph(report->out,
				 "This page shows the cluster as it would be "
				 "after a change. Nothing has been changed.");
	name_most_served(report);
	draw_notes(report);
	if (report->whatif)
		report_whatif(report);
	if (report->forecast)
		report_forecast(report);
	page_section(report->page, "Findings");
	findings_lead(report->out, report->checks, report->shown);
	findings_draw(report->page, report->checks);
	if (report->branches.count > 0) {
		report_tree(report);
		report_factors(report);
	}
	report_gpus(report);
	report_limits(report);
	report_queue(report);
	draw_policy(report);
}

void report_draw(struct page *page, const void *result)
{
	struct report report = *(const struct report *)result;
	const struct ranking *ranking =
		scorer_ranking(report.shown->scores->scorer, -1);

	report.page = page;
	report.out = page_output(page);
	report.model = report.shown->model;
	report.scores = report.shown->scores;
	report.scorer = report.scores->scorer;
	report.standings = ranking_standings(ranking);
	if (report.model->assoc_count > 1 &&
	    !isnan(report.standings[1].usage) &&
	    top_accounts_find(&report.branches, report.model, ranking) < 0)
		report.out->failed = true;
	draw_sections(&report);
	top_accounts_release(&report.branches);
}
