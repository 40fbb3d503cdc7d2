#include "config.h"

#include "cmd/slack/answer.h"

#include <math.h>

#include "render/chart/chart.h"
#include "render/output/table.h"
#include "util/array.h"

#define OFFENDERS_SHOWN 10
#define CURVES_DRAWN 7
#define BARS_DRAWN 20

static const char *name_of(const struct slack_group *group)
{
	return group->name ? group->name : "(none)";
}

/* As Slurm reads it; always in M for programs. */
static void put_size(struct table *table, const struct output *out, double mib)
{
	if (out->format == FORMAT_PARSABLE || mib < 10240)
		table_format(table, "%.0fM", ceil(mib));
	else
		table_format(table, "%.*fG", fmod(mib, 1024) != 0, mib / 1024);
}

static const char *at_most(const struct slack *slack)
{
	return slack_is_upper_bound(slack) ? "at most " : "";
}

static void add_idle_memory(struct prose *prose, const struct slack *slack)
{
	const struct slack_group *all = &slack->all;

	prose_sentence(prose, "In all, %s%.1f GiB-hours lay idle",
		       at_most(slack), GIB_HOURS(all->idle_mib_secs));
	if (isnan(slack->period_secs)) {
		prose_add(prose, "; for nodes' worth, give Start and End "
				 "columns, or --since and --until.");
		return;
	}
	prose_add(prose, " in %s: %.1f GiB on average",
		  word_span(slack->period_secs).text,
		  all->idle_mib_secs / slack->period_secs / 1024);
	if (isnan(all->idle_nodes))
		prose_add(prose, "; --node-memory gives that in nodes.");
	else
		prose_add(prose, ", or %.2f nodes' worth at %.6g GiB a node.",
			  all->idle_nodes, slack->options.node_mib / 1024);
}

static void show_summary(struct output *out, const struct slack *slack)
{
	const struct slack_group *all = &slack->all;
	PROSE(prose);

	if (!all->counted)
		prose_add(&prose, "No job's slack can be measured.");
	else
		prose_add(&prose,
			  "At its peak, the median job left %s%s of its "
			  "memory unused.",
			  at_most(slack),
			  word_percent(all->per_job.quantiles[SLACK_MEDIAN])
				  .text);
	if (!isnan(all->idle_mib_secs))
		add_idle_memory(&prose, slack);
	if (slack->unknown_tasks)
		prose_sentence(&prose,
			       "These are upper bounds: MaxRSS is one task's "
			       "memory, and the input lacks NTasks for %zu "
			       "job%s.",
			       slack->unknown_tasks,
			       prose_plural(slack->unknown_tasks));
	if (all->ended)
		prose_sentence(
			&prose,
			"Memory ran out for %zu of %zu finished job%s (%s).",
			all->out_of_memory, all->ended,
			prose_plural(all->ended),
			word_percent(slack_oom_rate(all)).text);
	if (all->gpu_sized)
		prose_sentence(&prose,
			       "GPU memory slack averages %s over %zu job%s.",
			       word_percent(all->gpu_relative).text,
			       all->gpu_sized, prose_plural(all->gpu_sized));
	if (all->gpu_jobs)
		prose_sentence(
			&prose,
			"Peak GPU utilisation averages %s; a low peak shows an "
			"idle GPU, but a high one need not show a busy one.",
			word_percent(all->gpu_peak_use).text);
	output_paragraph(out, "%s", prose.text);
}

static void show_spreads(struct output *out, const struct slack_group *all)
{
	static const struct table_column columns[] = {
		{ "Slack%", COLUMN_TEXT },   { "Mean", COLUMN_NUMBER },
		{ "P10", COLUMN_NUMBER },    { "P25", COLUMN_NUMBER },
		{ "Median", COLUMN_NUMBER }, { "P75", COLUMN_NUMBER },
		{ "P90", COLUMN_NUMBER },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (int weighted = 0; weighted < 2; weighted++) {
		const struct slack_spread *spread =
			weighted ? &all->weighted : &all->per_job;

		table_row(table);
		table_text(table, weighted ? "weighted by memory and time"
					   : "per job");
		table_number(table, 100 * spread->mean, 1);
		for (size_t i = 0; i < SLACK_QUANTILES; i++)
			table_number(table, 100 * spread->quantiles[i], 1);
	}
	table_end(table);
}

static void put_group(struct table *table, const char *name,
		      const struct slack_group *group)
{
	table_row(table);
	table_text(table, name);
	table_number(table, group->counted, 0);
	table_number(table, group->eligible, 0);
	table_number(table, 100 * group->per_job.mean, 1);
	table_number(table, 100 * group->per_job.quantiles[SLACK_MEDIAN], 1);
	table_number(table, 100 * group->weighted.mean, 1);
	table_number(table, 100 * slack_oom_rate(group), 1);
	table_number(table, GIB_HOURS(group->idle_mib_secs), 1);
	table_number(table, group->idle_nodes, 2);
	table_number(table, 100 * group->gpu_relative, 1);
	table_number(table, 100 * group->gpu_peak_use, 1);
}

static void show_groups(struct output *out, const struct slack *slack)
{
	static const char *const headings[] = { "Cluster", "Account", "User",
						"Partition", "Group" };
	bool trim = out->format == FORMAT_TEXT;
	const struct table_column columns[] = {
		{ headings[slack->options.by], COLUMN_TEXT },
		{ "Jobs", COLUMN_NUMBER },
		{ "OutOf", COLUMN_NUMBER, trim && !slack->options.sample },
		{ "Mean%", COLUMN_NUMBER },
		{ "Median%", COLUMN_NUMBER },
		{ "Weighted%", COLUMN_NUMBER },
		{ "OOM%", COLUMN_NUMBER },
		{ "IdleGiBh", COLUMN_NUMBER },
		{ "Nodes", COLUMN_NUMBER,
		  trim && isnan(slack->all.idle_nodes) },
		{ "GPUSlack%", COLUMN_NUMBER, trim && !slack->all.gpu_sized },
		{ "GPUPeak%", COLUMN_NUMBER, trim && !slack->all.gpu_jobs },
	};

	if (trim && !slack->group_count)
		return;

	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	put_group(table, "(all)", &slack->all);
	for (size_t i = 0; i < slack->group_count; i++)
		put_group(table, name_of(&slack->groups[i]), &slack->groups[i]);
	table_end(table);
}

static void put_offender(struct table *table, const struct output *out,
			 const struct slack_offender *offender)
{
	double mib = offender->suggested_mib;
	bool in_gib = fmod(mib, 1024) == 0;

	table_row(table);
	table_text(table, offender->worst->user);
	table_text(table, offender->worst->name);
	table_number(table, offender->jobs, 0);
	table_text(table, offender->worst->id);
	table_number(table, offender->worst->nodes, 0);
	put_size(table, out, offender->worst->limit_mib);
	put_size(table, out, offender->peak_mib);
	table_number(table, GIB_HOURS(offender->idle_mib_secs), 1);
	if (offender->advice != ADVICE_LOWER)
		table_text(table, slack_advice_label(offender->advice)->text);
	else
		table_format(table, "%s%.0f%c",
			     out->format == FORMAT_TEXT ? "--mem=" : "",
			     in_gib ? mib / 1024 : mib, in_gib ? 'G' : 'M');
}

static void show_offenders(struct output *out, const struct slack *slack)
{
	bool trim = out->format == FORMAT_TEXT, named = false;
	size_t count = slack->offender_count;

	if (trim && !count)
		return;
	if (trim && !out->all_rows && count > OFFENDERS_SHOWN)
		count = OFFENDERS_SHOWN;
	for (size_t i = 0; i < count; i++)
		named |= slack->offenders[i].worst->name != NULL;
	output_paragraph(
		out,
		"The requests that left most idle (%zu of %zu). A suggestion "
		"is for each node: the highest peak of such jobs, plus %.0f%%.",
		count, slack->offender_count, 100 * SLACK_MARGIN);

	const struct table_column columns[] = {
		{ "User", COLUMN_TEXT },
		{ "JobName", COLUMN_TEXT, trim && !named },
		{ "Jobs", COLUMN_NUMBER },
		{ "Worst", COLUMN_TEXT },
		{ "Nodes", COLUMN_NUMBER },
		{ "Limit", COLUMN_NUMBER },
		{ "Peak", COLUMN_NUMBER },
		{ "IdleGiBh", COLUMN_NUMBER },
		{ "Suggestion", COLUMN_TEXT },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < count; i++)
		put_offender(table, out, &slack->offenders[i]);
	table_end(table);
}

static void put_job(struct table *table, const struct output *out,
		    const struct slack_job *job)
{
	bool counted = job->fate == FATE_COUNTED;

	table_text(table, job->run->id);
	table_text(table, job->run->user);
	if (counted && job->run->unknown_tasks)
		table_text(table, "unknown_tasks");
	else if (counted && job->unseen_nodes)
		table_text(table, "unseen_nodes");
	else
		table_text(table, slack_fate_label(job->fate)->key);
	if (!counted)
		return;
	put_size(table, out, job->run->limit_mib);
	put_size(table, out, job->run->peak_mib);
	table_number(table, 100 * job->relative, 1);
	table_number(table, GIB_HOURS(job->idle_mib_secs), 1);
	table_number(table, 100 * job->gpu_relative, 1);
}

static void show_jobs(struct output *out, const struct slack *slack)
{
	const struct table_column columns[] = {
		{ "JobID", COLUMN_TEXT },
		{ "User", COLUMN_TEXT },
		{ "Status", COLUMN_TEXT },
		{ "Limit", COLUMN_NUMBER },
		{ "Peak", COLUMN_NUMBER },
		{ "Slack%", COLUMN_NUMBER },
		{ "IdleGiBh", COLUMN_NUMBER },
		{ "GPUSlack%", COLUMN_NUMBER,
		  out->format == FORMAT_TEXT && !slack->all.gpu_sized },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < slack->input->count; i++)
		if (table_row(table))
			put_job(table, out, &slack->jobs[i]);
	table_end(table);
}

static void show_selection(struct output *out, const struct slack *slack)
{
	static const struct table_column columns[] = {
		{ "Jobs", COLUMN_NUMBER }, { "Status", COLUMN_TEXT }
	};
	static const struct table_column note = { "Note", COLUMN_TEXT };
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (enum slack_fate fate = 0; fate < SLACK_FATES; fate++) {
		if (fate != FATE_COUNTED && !slack->fates[fate])
			continue;
		table_row(table);
		table_number(table, slack->fates[fate], 0);
		table_text(table, slack_fate_label(fate)->text);
	}
	table_end(table);
	if (out->format == FORMAT_TEXT) {
		output_break(out);
		slack_notes(&(struct slack_notes){ .out = out }, slack);
		return;
	}
	table = table_begin(out, &note, 1);
	slack_notes(&(struct slack_notes){ .table = table }, slack);
	table_end(table);
}

void render_slack(struct output *out, const struct slack *slack, bool each_job)
{
	if (out->format == FORMAT_JSON) {
		render_slack_json(out, slack);
		return;
	}
	show_summary(out, slack);
	if (slack->all.counted || out->format == FORMAT_PARSABLE)
		show_spreads(out, &slack->all);
	show_groups(out, slack);
	show_offenders(out, slack);
	show_selection(out, slack);
	if (each_job)
		show_jobs(out, slack);
}

static void draw_spread(struct page *page, const char *title, const char *part,
			const struct cdf_series *series, size_t count)
{
	const struct chart chart = {
		.title = title,
		.caption = "The further right a curve rises, the more was "
			   "asked for in vain.",
		.x = { "slack at the peak", AXIS_PERCENT, .max = 1 },
		.y = { part },
	};

	chart_cdf(page, &chart, series, count);
}

static void draw_group_spreads(struct page *page, const struct slack *slack,
			       bool weighted)
{
	struct cdf_series series[CURVES_DRAWN];
	size_t count = 0;

	for (size_t i = 0; i < slack->group_count && count < CURVES_DRAWN;
	     i++) {
		const struct slack_group *group = &slack->groups[i];

		if (group->counted)
			series[count++] = (struct cdf_series){
				name_of(group), group->values,
				weighted ? group->weights : NULL, group->counted
			};
	}
	draw_spread(page,
		    weighted ? "The groups with most idle memory, weighted"
			     : "The groups with most idle memory, per job",
		    weighted ? "part of the memory-time" : "part of the jobs",
		    series, count);
}

static void draw_idle_memory(struct page *page, const struct slack *slack)
{
	static const struct chart chart = { .title = "Idle memory",
					    .x = { "GiB-hours" } };
	const char *labels[BARS_DRAWN];
	double values[BARS_DRAWN];
	size_t count = 0;

	for (; count < slack->group_count && count < BARS_DRAWN; count++) {
		labels[count] = name_of(&slack->groups[count]);
		values[count] = GIB_HOURS(slack->groups[count].idle_mib_secs);
	}
	chart_bars(page, &chart, &(struct chart_rows){ labels, count },
		   &(struct bar_series){ "idle", values }, 1);
}

void render_slack_page(struct page *page, const struct slack *slack)
{
	struct output *out = page_output(page);
	const struct slack_group *all = &slack->all;
	const struct cdf_series series[] = {
		{ "per job", all->values, NULL, all->counted },
		{ "weighted by memory and time", all->values, all->weights,
		  all->counted },
	};
	bool timed = !isnan(all->weighted.mean);

	page_section(page, "Slack");
	show_summary(out, slack);
	if (all->counted) {
		draw_spread(page, "All counted jobs", "part at or below",
			    series, 1 + timed);
		show_spreads(out, all);
	}
	if (all->counted && slack->group_count) {
		page_section(page, "By %s", slack_by_names[slack->options.by]);
		draw_group_spreads(page, slack, false);
		if (timed) {
			draw_group_spreads(page, slack, true);
			draw_idle_memory(page, slack);
		}
		show_groups(out, slack);
	}
	if (slack->offender_count) {
		page_section(page, "Requests to lower");
		show_offenders(out, slack);
	}
	page_section(page, "How jobs were chosen");
	show_selection(out, slack);
}
