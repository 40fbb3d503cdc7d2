/* The report's section on shares and usage. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "render/output/table.h"
#include "util/array.h"
#include "util/compare.h"

/* How many accounts of a large tree get a table of their own. */
#define ACCOUNTS_SHOWN 40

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
	size_t row = 0;

	for (size_t i = 0; i < branches->count; i++) {
		int branch = branches->items[i];
		const struct standing *at = &section->standings[branch];

		if (i + 1 < REPORT_CHART_ROWS ||
		    branches->count == REPORT_CHART_ROWS)
			row = report_row(
				&rows, "%s",
				lookup_label(section->model, branch).text);
		else if (i + 1 == REPORT_CHART_ROWS)
			row = report_row(&rows, "%zu others",
					 branches->count - i);
		if (!section->model->assocs[branch].uses_parent)
			shares[row] += at->level_shares;
		usage[row] += at->level_usage;
	}
	chart_bars(section->page, &chart, &rows.rows, series, COUNT_OF(series));
}

/* Few users need no picture: their table says it all. */
static void draw_users(const struct tree_section *section)
{
	const struct chart chart = {
		.title = "Every user who has usage",
		.caption = "Users above the line have used more of the cluster "
			   "than their shares entitle them to.",
		.x = { "part of all shares", AXIS_PERCENT, .log = true },
		.y = { "usage over shares", AXIS_PLAIN, .log = true },
		.rules = &(const struct chart_rule){ "as entitled", 1, true },
		.rule_count = 1,
	};
	size_t room = section->model->assoc_count;
	double *x = array_create(room, 2 * sizeof(*x)), *y;
	const char **labels = array_create(room, sizeof(*labels));
	struct line_series users = { .style = LINE_POINTS_ONLY };

	page_output(section->page)->failed |= !x || !labels;
	y = x ? x + room : NULL;
	for (size_t i = 0; x && labels && i < room; i++) {
		const struct assoc *assoc = &section->model->assocs[i];
		const struct standing *at = &section->standings[i];

		if (assoc->kind != KIND_USER || assoc->uses_parent ||
		    !(at->usage > 0 && at->shares > 0))
			continue;
		x[users.count] = at->shares;
		y[users.count] = at->usage / at->shares;
		labels[users.count++] = assoc->user;
	}
	users.x = x;
	users.y = y;
	users.labels = labels;
	if (users.count > REPORT_CHART_ROWS)
		chart_lines(section->page, &chart, &users, 1);
	free(labels);
	free(x);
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
