/* The report's section on shares and usage. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "render/output/table.h"
#include "util/array.h"
#include "util/compare.h"
#include "core/setting.h"

/* How many accounts of a large tree get a table of their own. */
#define ACCOUNTS_SHOWN 40
/* The users who are named in the chart of all: so many at most, from so many
 * times their share. */
#define OUTLIERS_NAMED 5
#define OUTLIER_TIMES 2

struct tree_section {
	struct page *page;
	const struct model *model;
	const struct scorer *scorer;
	const struct standing *standings;
	/* The children of i, heaviest first, are order[first[i]] up to
	 * order[first[i + 1]]. */
	int *order;
	size_t *first;
};

static void draw_branches(const struct tree_section *section,
			  const struct top_accounts *branches)
{
	double shares[REPORT_CHART_ROWS] = { 0 };
	double usage[REPORT_CHART_ROWS] = { 0 };
	const struct bar_series series[] = {
		{ .name = "Shares", .values = shares },
		{ .name = "Usage", .values = usage },
	};
	const struct chart chart = {
		.title = "Shares against usage, at the top of the tree",
		.caption =
			"An account whose usage is longer than its shares is "
			"over-served, and its users' priority falls.",
		.x.unit = AXIS_PERCENT,
	};
	struct report_rows rows = { 0 };
	size_t row = 0, left = 0;

	for (size_t i = 0; i < branches->count; i++)
		left += !report_is_idle_root(section->model,
					     branches->items[i]);
	for (size_t i = 0; i < branches->count; i++) {
		int branch = branches->items[i];
		const struct standing *at = &section->standings[branch];

		if (report_is_idle_root(section->model, branch))
			continue;
		if (rows.rows.count + 1 < REPORT_CHART_ROWS ||
		    (rows.rows.count < REPORT_CHART_ROWS && left == 1))
			row = report_row(
				&rows, "%s",
				lookup_label(section->model, branch).text);
		else if (rows.rows.count < REPORT_CHART_ROWS)
			row = report_row(&rows, "%zu others", left);
		left--;
		if (!section->model->assocs[branch].uses_parent)
			shares[row] += at->level_shares;
		usage[row] += at->level_usage;
	}
	chart_bars(section->page, &chart, &rows.rows, series, COUNT_OF(series));
}

static double times_share(const struct standing *standings, int assoc)
{
	return standings[assoc].usage / standings[assoc].shares;
}

static int most_served_first(const void *left, const void *right, void *context)
{
	int a = *(const int *)left, b = *(const int *)right;
	int order = compare_numbers(times_share(context, b),
				    times_share(context, a));

	return order ? order : compare_numbers(a, b);
}

/* Name the first users, who stand out. Returns how many. */
static size_t name_outliers(const struct tree_section *section,
			    const int *users, size_t count,
			    struct prose *caption)
{
	size_t named = 0;

	while (named < count && named < OUTLIERS_NAMED &&
	       times_share(section->standings, users[named]) >= OUTLIER_TIMES)
		named++;
	if (named)
		prose_sentence(caption, "Furthest above it: ");
	for (size_t i = 0; i < named; i++)
		prose_add(caption, "%s%s (%.1f times)%s", prose_joint(i, named),
			  lookup_label(section->model, users[i]).text,
			  times_share(section->standings, users[i]),
			  i + 1 == named ? "." : "");
	return named;
}

static void plot_users(const struct tree_section *section, const int *users,
		       size_t count)
{
	struct chart chart = {
		.title = "Every user who has usage",
		.x = { "part of all shares", AXIS_PERCENT, .log = true },
		.y = { "usage over shares", AXIS_PLAIN, .log = true },
		.rules = &(const struct chart_rule){ "as entitled", 1, true },
		.rule_count = 1,
	};
	double *x = array_create(count, 2 * sizeof(*x));
	const char **labels = array_create(count, sizeof(*labels));
	struct line_series dots = { .style = LINE_POINTS_ONLY, .count = count };
	PROSE(caption);

	prose_add(&caption, "Users above the line have used more of the "
			    "cluster than their shares entitle them to.");
	dots.named = name_outliers(section, users, count, &caption);
	chart.caption = caption.text;
	if (x && labels) {
		for (size_t i = 0; i < count; i++) {
			x[i] = section->standings[users[i]].shares;
			x[count + i] =
				times_share(section->standings, users[i]);
			labels[i] = section->model->assocs[users[i]].user;
		}
		dots.x = x;
		dots.y = x + count;
		dots.labels = labels;
		chart_lines(section->page, &chart, &dots, 1);
	}
	page_output(section->page)->failed |= !x || !labels;
	free(labels);
	free(x);
}

/* Few users need no picture: their table says it all. */
static void draw_users(const struct tree_section *section)
{
	int *users = array_create(section->model->assoc_count, sizeof(*users));
	size_t count = 0;

	page_output(section->page)->failed |= !users;
	for (int i = 0; users && i < (int)section->model->assoc_count; i++) {
		const struct assoc *assoc = &section->model->assocs[i];
		const struct standing *at = &section->standings[i];

		if (assoc->kind == KIND_USER && !assoc->uses_parent &&
		    at->usage > 0 && at->shares > 0)
			users[count++] = i;
	}
	if (count > REPORT_CHART_ROWS) {
		qsort_r(users, count, sizeof(*users), most_served_first,
			(void *)section->standings);
		plot_users(section, users, count);
	}
	free(users);
}

/* The usage came about under the input's own policy, whatever is tried. */
static void tell_period(struct page *page, const struct fit *fit)
{
	const struct policy *policy = fit->policy;
	char period[POLICY_TEXT_MAX + 1];
	PROSE(text);

	prose_add(&text, "Usage is what fairshare counts");
	if (fit->model->now > 0)
		prose_add(&text, ", up to %s", word_date(fit->model->now).text);
	if (policy->reset >= RESET_DAILY)
		prose_add(&text, ", since the last reset (%s)",
			  policy_get(policy,
				     setting_find("PriorityUsageResetPeriod"),
				     period));
	if (!fit_knows_setting(fit, "PriorityDecayHalfLife"))
		prose_add(&text,
			  ". As a rule it is decayed, so that older work "
			  "counts less; the input does not say how fast.");
	else if (policy->half_life_secs > 0)
		prose_add(&text,
			  ". It is decayed: work counts half after %s, so "
			  "the figures mostly cover the last %s.",
			  word_span(policy->half_life_secs).text,
			  word_span(3 * policy->half_life_secs).text);
	else
		prose_add(&text, ". It is not decayed.");
	output_paragraph(page_output(page),
			 "%s For the hours delivered in a given period, use "
			 "'sticket history'.",
			 text.text);
}

static int heaviest_first(const void *left, const void *right, void *context)
{
	const struct assoc *assocs = context;
	int a = *(const int *)left, b = *(const int *)right;
	int order = compare_numbers(assocs[b].usage, assocs[a].usage);

	return order ? order : compare_numbers(a, b);
}

static int by_parent(const void *left, const void *right, void *context)
{
	const struct assoc *assocs = context;
	int a = assocs[*(const int *)left].parent;
	int b = assocs[*(const int *)right].parent;

	return a != b ? compare_numbers(a, b)
		      : heaviest_first(left, right, context);
}

static void index_children(struct tree_section *section)
{
	size_t count = section->model->assoc_count;

	for (size_t i = 1; i < count; i++) {
		section->order[i - 1] = (int)i;
		section->first[section->model->assocs[i].parent + 1]++;
	}
	for (size_t i = 0; i < count; i++)
		section->first[i + 1] += section->first[i];
	qsort_r(section->order, count - 1, sizeof(int), by_parent,
		section->model->assocs);
}

static void add_cells(const struct tree_section *section, struct table *table,
		      int index)
{
	const struct assoc *assoc = &section->model->assocs[index];
	const struct standing *at = &section->standings[index];
	double served =
		assoc->uses_parent ? NAN : at->level_usage / at->level_shares;

	if (assoc->kind == KIND_USER && !assoc->partition)
		table_text(table, assoc->user);
	else if (assoc->kind == KIND_USER)
		table_format(table, "%s (%s)", assoc->user, assoc->partition);
	else if (assoc->kind == KIND_ACCOUNT)
		table_format(table, "%s/", assoc->account);
	else
		table_text(table, "(not shown)");
	if (assoc->uses_parent)
		table_text(table, "parent");
	else
		table_number(table, assoc->shares, 0);
	table_number(table, assoc->usage, 0);
	table_text(
		table,
		word_percent(assoc->uses_parent ? NAN : at->level_shares).text);
	table_text(table, word_percent(at->level_usage).text);
	table_number(table, isfinite(served) ? served : NAN, 2);
	if (served > 1.005)
		table_tone(table, served > 2 ? TONE_BAD : TONE_WARNING);
	table_text(table,
		   word_factor(assoc->kind == KIND_USER
				       ? scorer_fairshare(section->scorer,
							  index, -1)
				       : NAN)
			   .text);
}

/* Only small trees are shown deep, which bounds the recursion. */
static void add_children(const struct tree_section *section,
			 struct table *table, int parent, size_t depth,
			 bool deep)
{
	for (size_t i = section->first[parent]; i < section->first[parent + 1];
	     i++) {
		if (table_row_at(table, depth))
			add_cells(section, table, section->order[i]);
		if (deep)
			add_children(section, table, section->order[i],
				     depth + 1, deep);
	}
}

static void draw_table(const struct tree_section *section, int parent,
		       bool deep)
{
	static const struct table_column columns[] = {
		{ "Account or user", COLUMN_TREE, false },
		{ "Shares", COLUMN_NUMBER, false },
		{ "Usage", COLUMN_NUMBER, false },
		{ "Of the level's shares", COLUMN_NUMBER, false },
		{ "Of its usage", COLUMN_NUMBER, false },
		{ "Usage over shares", COLUMN_NUMBER, false },
		{ "Fairshare", COLUMN_NUMBER, false },
	};
	struct table *table = table_begin(page_output(section->page), columns,
					  COUNT_OF(columns));

	add_children(section, table, parent, 0, deep);
	table_end(table);
}

static void fold_account(const struct tree_section *section, int index)
{
	const struct assoc *account = &section->model->assocs[index];
	size_t members = section->first[index + 1] - section->first[index];
	bool inner = account->parent > 0;

	page_fold(section->page, "%s%s%s: %s of all usage, %zu member%s",
		  account->account, inner ? ", in " : "",
		  inner ? section->model->assocs[account->parent].account : "",
		  word_percent(section->standings[index].usage).text, members,
		  prose_plural(members));
	draw_table(section, index, false);
	page_close(section->page);
}

static void fold_accounts(const struct tree_section *section, bool all)
{
	int *accounts = array_create(section->model->assoc_count, sizeof(int));
	size_t count = 0;

	if (!accounts) {
		page_output(section->page)->failed = true;
		return;
	}
	for (size_t i = 0; i < section->model->assoc_count; i++)
		if (section->first[i + 1] > section->first[i])
			accounts[count++] = (int)i;
	qsort_r(accounts, count, sizeof(int), heaviest_first,
		section->model->assocs);
	page_fold(section->page, "Account by account, heaviest first");
	for (size_t i = 0; i < count && (all || i < ACCOUNTS_SHOWN); i++)
		fold_account(section, accounts[i]);
	if (!all && count > ACCOUNTS_SHOWN)
		page_note(
			section->page,
			"%zu lighter accounts are left out; --all shows them.",
			count - ACCOUNTS_SHOWN);
	page_close(section->page);
	free(accounts);
}

static void draw_tables(const struct tree_section *section, bool all)
{
	size_t count = section->model->assoc_count;

	if (count > TABLE_ROWS_SHOWN) {
		fold_accounts(section, all);
	} else if (count > REPORT_CHART_ROWS) {
		page_fold(section->page, "The whole tree, heaviest first");
		draw_table(section, 0, true);
		page_close(section->page);
	} else {
		draw_table(section, 0, true);
	}
}

void report_tree(struct page *page, const struct report *report,
		 const struct top_accounts *branches)
{
	const struct model *model = report->shown->model;
	struct tree_section section = {
		.page = page,
		.model = model,
		.scorer = report->shown->scores->scorer,
		.standings = ranking_standings(
			scorer_ranking(report->shown->scores->scorer, -1)),
		.order = array_create(model->assoc_count, sizeof(int)),
		.first = array_create(model->assoc_count + 1, sizeof(size_t)),
	};

	page_section(page, "Shares and usage");
	tell_period(page, report->fit);
	draw_branches(&section, branches);
	draw_users(&section);
	if (section.order && section.first) {
		index_children(&section);
		draw_tables(&section, report->all_rows);
	} else {
		page_output(page)->failed = true;
	}
	free(section.first);
	free(section.order);
}
