/* The report's section on the fairshare factors, and strict's bands. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/compare.h"

#define LEVELS_SHOWN 6

struct factors_section {
	struct page *page;
	const struct model *model;
	const struct policy *policy;
	const struct top_accounts *branches;
	const struct scorer *scorer;
	const struct ranking *ranking;
	const struct standing *standings;
};

static const char *const in_a_word[ALGORITHM_COUNT] = {
	[ALGORITHM_STRICT] =
		"Under strict the cluster owns the band from 0 to 1. Each "
		"account hands its band out from the top, least served first, "
		"and a user's factor is the middle of its own. So every user "
		"of "
		"a less-served account outranks every user of a more-served "
		"one.",
	[ALGORITHM_TICKET] =
		"Under ticket each account splits its tickets among the "
		"members "
		"that have jobs waiting, and a user's factor is its tickets "
		"over "
		"the most that any user holds. The more users of an account "
		"wait, the less each of them gets.",
	[ALGORITHM_FAIR_TREE] =
		"Under fair_tree users are ranked account by account, least "
		"served first, and a user's factor is its rank over the number "
		"of users.",
	[ALGORITHM_CLASSIC] =
		"Under classic a user's factor halves each time its usage, "
		"blended with its account's, grows by its shares: 0.5 is "
		"exactly served.",
	[ALGORITHM_DEPTH_OBLIVIOUS] = "Under depth_oblivious a user's factor "
				      "falls with its account's "
				      "usage over shares, and with its own "
				      "among its siblings: 0.5 is "
				      "exactly served.",
};

/* NAN for all but the users who have one: under ticket, those who wait. */
static double user_factor(const struct factors_section *view, size_t index)
{
	double factor = scorer_fairshare(view->scorer, (int)index, -1);

	if (view->model->assocs[index].kind != KIND_USER ||
	    (view->policy->algorithm == ALGORITHM_TICKET && factor == 0))
		return NAN;
	return factor;
}

static int best_first(const void *left, const void *right, void *context)
{
	int a = *(const int *)left, b = *(const int *)right;
	int order = compare_numbers(user_factor(context, b),
				    user_factor(context, a));

	return order ? order : compare_numbers(a, b);
}

/* Returns false, and draws nothing, if the users are too many for a bar each.
 */
static bool draw_each_user(const struct factors_section *view)
{
	static const struct chart chart = { .title = "The factor of each user",
					    .x.label = "fairshare factor" };
	double factors[REPORT_CHART_ROWS];
	int users[REPORT_CHART_ROWS];
	struct report_rows rows = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < view->model->assoc_count; i++) {
		if (isnan(user_factor(view, i)))
			continue;
		if (count == REPORT_CHART_ROWS)
			return false;
		users[count++] = (int)i;
	}
	qsort_r(users, count, sizeof(int), best_first, (void *)view);
	for (size_t i = 0; i < count; i++) {
		report_row(&rows, "%s",
			   lookup_label(view->model, users[i]).text);
		factors[i] = user_factor(view, users[i]);
	}
	if (count > 0)
		chart_bars(view->page, &chart, &rows.rows,
			   &(struct bar_series){ .values = factors }, 1);
	return true;
}

static int least_served_first(const void *left, const void *right,
			      void *context)
{
	return ranking_compare(context, *(const int *)left,
			       *(const int *)right);
}

static struct box box_of_branch(const struct factors_section *view, int branch,
				double *factors)
{
	size_t count = 0;

	for (size_t i = 0; i < view->model->assoc_count; i++)
		if (view->branches->of[i] == view->branches->of[branch])
			factors[count++] = user_factor(view, i);
	return box_of(factors, count);
}

static void draw_by_branch(const struct factors_section *view)
{
	static const struct chart chart = {
		.title = "The factors of the users in the largest accounts, "
			 "least served account first",
		.caption =
			"The box holds half of an account's users, the "
			"whiskers all. Where rows overlap, users rank against "
			"the order of their accounts.",
		.x.label = "fairshare factor",
	};
	double *factors =
		array_create(view->model->assoc_count, sizeof(double));
	struct box boxes[REPORT_CHART_ROWS];
	int shown[REPORT_CHART_ROWS];
	struct report_rows rows = { 0 };
	size_t count = 0;

	for (; count < view->branches->count && count < COUNT_OF(shown);
	     count++)
		shown[count] = view->branches->items[count];
	qsort_r(shown, count, sizeof(int), least_served_first,
		(void *)view->ranking);
	page_output(view->page)->failed |= !factors;
	for (size_t i = 0; factors && i < count; i++) {
		struct box box = box_of_branch(view, shown[i], factors);

		if (!isnan(box.median))
			boxes[report_row(
				&rows, "%s",
				lookup_label(view->model, shown[i]).text)] =
				box;
	}
	if (rows.rows.count > 0)
		chart_boxes(view->page, &chart, &rows.rows,
			    &(struct box_series){ .boxes = boxes }, 1);
	free(factors);
}

/* levels is scratch, one for each association. Returns the count of bands. */
static size_t list_bands(const struct factors_section *view, size_t *levels,
			 struct interval *bands)
{
	size_t count = 0;

	for (int i = 1; i < (int)view->model->assoc_count; i++) {
		const struct assoc *assoc = &view->model->assocs[i];
		const struct standing *at = &view->standings[i];
		int parent = ranking_parent(view->ranking, i);

		levels[i] = parent == view->branches->trunk
				    ? 0
				    : levels[parent] + 1;
		if (view->branches->of[i] < 0 || levels[i] >= LEVELS_SHOWN ||
		    assoc_is_unseen(assoc) || !(at->band_high > at->band_low) ||
		    (assoc->kind == KIND_ACCOUNT && assoc->uses_parent))
			continue;
		bands[count++] = (struct interval){
			.row = levels[i],
			.start = at->band_low,
			.end = at->band_high,
			.kind = (size_t)view->branches->of[i],
			.label = assoc->user ? assoc->user : assoc->account,
		};
	}
	return count;
}

static void draw_bands(const struct factors_section *view)
{
	static const struct chart chart = {
		.title = "The bands",
		.caption =
			"Each band lies inside its account's, in the same "
			"colour; further right is better. Those who have used "
			"nothing take no room, and stand at the top of their "
			"account's band.",
		.x.label = "fairshare factor",
	};
	size_t *levels =
		array_create(view->model->assoc_count, sizeof(*levels));
	struct interval *bands =
		array_create(view->model->assoc_count, sizeof(*bands));
	size_t count = levels && bands ? list_bands(view, levels, bands) : 0;
	struct report_rows rows = { 0 };

	page_output(view->page)->failed |= !levels || !bands;
	for (size_t i = 0; i < count; i++)
		while (rows.rows.count <= bands[i].row)
			report_row(&rows, "level %zu", rows.rows.count + 1);
	if (count > 0)
		chart_intervals(view->page, &chart, &rows.rows, bands, count,
				NULL, 0);
	free(bands);
	free(levels);
}

void report_factors(struct page *page, const struct report *report,
		    const struct top_accounts *branches)
{
	const struct ranking *ranking =
		scorer_ranking(report->shown->scores->scorer, -1);
	const struct factors_section view = {
		.page = page,
		.model = report->shown->model,
		.policy = report->shown->policy,
		.branches = branches,
		.scorer = report->shown->scores->scorer,
		.ranking = ranking,
		.standings = ranking_standings(ranking)
	};

	page_section(page, "Fairshare");
	output_paragraph(page_output(page), "%s",
			 in_a_word[view.policy->algorithm]);
	if (view.policy->fairshare_by[0])
		page_note(
			page,
			"These are the factors on RawUsage, as in sshare. Jobs "
			"in the partitions of FairShareBy=%s get others, which "
			"show in their queues.",
			view.policy->fairshare_by);
	if (view.policy->algorithm == ALGORITHM_STRICT)
		draw_bands(&view);
	if (!draw_each_user(&view))
		draw_by_branch(&view);
}
