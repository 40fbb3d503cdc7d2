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

/* The children of i, heaviest first, are order[first[i]] up to order[first[i +
 * 1]]. */
struct tree_index {
	int *order;
	size_t *first;
};

static void draw_branches(const struct report *report)
{
	const struct chart chart = {
		.title = "Shares against usage, at the top of the tree",
		.caption =
			"An account whose usage is longer than its shares is "
			"over-served, and its users' priority falls.",
		.x.unit = AXIS_PERCENT,
	};
	struct report_rows rows = { 0 };
	size_t row = 0, left = 0;

	for (size_t i = 0; i < report->branches.count; i++)
		left += !report_is_idle_root(report->model,
					     report->branches.items[i]);
	for (size_t i = 0; i < report->branches.count; i++) {
		int branch = report->branches.items[i];
		const struct standing *at = &report->standings[branch];

		if (report_is_idle_root(report->model, branch))
			continue;
		if (rows.rows.count + 1 < REPORT_CHART_ROWS ||
		    (rows.rows.count < REPORT_CHART_ROWS && left == 1))
			row = report_row(
				&rows, "%s",
				lookup_label(report->model, branch).text);
		else if (rows.rows.count < REPORT_CHART_ROWS)
			row = report_row(&rows, "%zu others", left);
		left--;
		if (!report->model->assocs[branch].uses_parent)
			rows.values[0][row] += at->level_shares;
		rows.values[1][row] += at->level_usage;
	}
	report_bars(report, &chart, &rows, "Shares", "Usage");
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
static size_t name_outliers(const struct report *report, const int *users,
			    size_t count, struct prose *caption)
{
	size_t named = 0;

	while (named < count && named < OUTLIERS_NAMED &&
	       times_share(report->standings, users[named]) >= OUTLIER_TIMES)
		named++;
	if (named)
		prose_sentence(caption, "Furthest above it: ");
	for (size_t i = 0; i < named; i++)
		prose_add(caption, "%s%s (%.1f times)%s", prose_joint(i, named),
			  lookup_label(report->model, users[i]).text,
			  times_share(report->standings, users[i]),
			  i + 1 == named ? "." : "");
	return named;
}

static void plot_users(const struct report *report, const int *users,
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
	dots.named = name_outliers(report, users, count, &caption);
	chart.caption = caption.text;
	if (x && labels) {
		for (size_t i = 0; i < count; i++) {
			x[i] = report->standings[users[i]].shares;
			x[count + i] = times_share(report->standings, users[i]);
			labels[i] = report->model->assocs[users[i]].user;
		}
		dots.x = x;
		dots.y = x + count;
		dots.labels = labels;
		chart_lines(report->page, &chart, &dots, 1);
	}
	report->out->failed |= !x || !labels;
	free(labels);
	free(x);
}

/* Few users need no picture: their table says it all. */
static void draw_users(const struct report *report)
{
	SCRATCH(int, users, report->model->assoc_count);
	size_t count = 0;

	report->out->failed |= !users;
	for (int i = 0; users && i < (int)report->model->assoc_count; i++) {
		const struct assoc *assoc = &report->model->assocs[i];
		const struct standing *at = &report->standings[i];

		if (assoc->kind == KIND_USER && !assoc->uses_parent &&
		    at->usage > 0 && at->shares > 0)
			users[count++] = i;
	}
	if (count > REPORT_CHART_ROWS) {
		qsort_r(users, count, sizeof(*users), most_served_first,
			(void *)report->standings);
		plot_users(report, users, count);
	}
}

/* The usage came about under the input's own policy, whatever is tried. */
static void tell_period(const struct report *report)
{
	const struct fit *fit = report->fit;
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
	output_paragraph(report->out,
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

static void add_cells(const struct report *report, struct table *table,
		      int index)
{
	const struct assoc *assoc = &report->model->assocs[index];
	const struct standing *at = &report->standings[index];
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
	table_text(table, word_factor(assoc->kind == KIND_USER
					      ? scorer_fairshare(report->scorer,
								 index, -1)
					      : NAN)
				  .text);
}

/* Only small trees are shown deep, which bounds the recursion. */
static void add_children(const struct report *report,
			 const struct tree_index *tree, struct table *table,
			 int parent, size_t depth, bool deep)
{
	for (size_t i = tree->first[parent]; i < tree->first[parent + 1]; i++) {
		if (table_row_at(table, depth))
			add_cells(report, table, tree->order[i]);
		if (deep)
			add_children(report, tree, table, tree->order[i],
				     depth + 1, deep);
	}
}

static void draw_table(const struct report *report,
		       const struct tree_index *tree, int parent, bool deep)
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
	struct table *table =
		table_begin(report->out, columns, COUNT_OF(columns));

	add_children(report, tree, table, parent, 0, deep);
	table_end(table);
}

static void fold_account(const struct report *report,
			 const struct tree_index *tree, int index)
{
	const struct assoc *account = &report->model->assocs[index];
	size_t members = tree->first[index + 1] - tree->first[index];
	bool inner = account->parent > 0;

	page_fold(report->page, "%s%s%s: %s of all usage, %zu member%s",
		  account->account, inner ? ", in " : "",
		  inner ? report->model->assocs[account->parent].account : "",
		  word_percent(report->standings[index].usage).text, members,
		  prose_plural(members));
	draw_table(report, tree, index, false);
	page_close(report->page);
}

static void fold_accounts(const struct report *report,
			  const struct tree_index *tree)
{
	SCRATCH(int, accounts, report->model->assoc_count);
	size_t count = 0;

	if (!accounts) {
		report->out->failed = true;
		return;
	}
	for (size_t i = 0; i < report->model->assoc_count; i++)
		if (tree->first[i + 1] > tree->first[i])
			accounts[count++] = (int)i;
	qsort_r(accounts, count, sizeof(int), heaviest_first,
		report->model->assocs);
	page_fold(report->page, "Account by account, heaviest first");
	for (size_t i = 0;
	     i < count && (report->out->all_rows || i < ACCOUNTS_SHOWN); i++)
		fold_account(report, tree, accounts[i]);
	if (!report->out->all_rows && count > ACCOUNTS_SHOWN)
		page_note(
			report->page,
			"%zu lighter accounts are left out; --all shows them.",
			count - ACCOUNTS_SHOWN);
	page_close(report->page);
}

static void draw_tables(const struct report *report, struct tree_index *tree)
{
	size_t count = report->model->assoc_count;

	for (size_t i = 1; i < count; i++) {
		tree->order[i - 1] = (int)i;
		tree->first[report->model->assocs[i].parent + 1]++;
	}
	for (size_t i = 0; i < count; i++)
		tree->first[i + 1] += tree->first[i];
	qsort_r(tree->order, count - 1, sizeof(int), by_parent,
		report->model->assocs);
	if (count > TABLE_ROWS_SHOWN) {
		fold_accounts(report, tree);
	} else if (count > REPORT_CHART_ROWS) {
		page_fold(report->page, "The whole tree, heaviest first");
		draw_table(report, tree, 0, true);
		page_close(report->page);
	} else {
		draw_table(report, tree, 0, true);
	}
}

void report_tree(const struct report *report)
{
	const struct model *model = report->model;
	struct tree_index tree = {
		.order = array_create(model->assoc_count, sizeof(int)),
		.first = array_create(model->assoc_count + 1, sizeof(size_t)),
	};

	page_section(report->page, "Shares and usage");
	tell_period(report);
	draw_branches(report);
	draw_users(report);
	if (tree.order && tree.first)
		draw_tables(report, &tree);
	else
		report->out->failed = true;
	free(tree.first);
	free(tree.order);
}
