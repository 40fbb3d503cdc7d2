/* The report's section on the fairshare factors, and their bands. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/compare.h"
#include "render/output/algorithm_prose.h"

#define LEVELS_SHOWN 6

/* NAN for all but the users who have one: under ticket, those who wait. */
static double user_factor(const struct report *report, size_t index)
{
	double factor = scorer_fairshare(report->scorer, (int)index, -1);

	if (report->model->assocs[index].kind != KIND_USER ||
	    report_is_idle_root(report->model, (int)index) ||
	    (algorithm_traits(report->shown->policy->algorithm)
		     ->needs_activity &&
	     factor == 0))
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
static bool draw_each_user(const struct report *report)
{
	static const struct chart chart = { .title = "The factor of each user",
					    .x.label = "fairshare factor" };
	int users[REPORT_CHART_ROWS];
	struct report_rows rows = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < report->model->assoc_count; i++) {
		if (isnan(user_factor(report, i)))
			continue;
		if (count == REPORT_CHART_ROWS)
			return false;
		users[count++] = (int)i;
	}
	qsort_r(users, count, sizeof(int), best_first, (void *)report);
	for (size_t i = 0; i < count; i++) {
		report_row(&rows, "%s",
			   lookup_label(report->model, users[i]).text);
		rows.values[0][i] = user_factor(report, users[i]);
	}
	report_bars(report, &chart, &rows, NULL, NULL);
	return true;
}

static int least_served_first(const void *left, const void *right,
			      void *context)
{
	return ranking_compare(context, *(const int *)left,
			       *(const int *)right);
}

static struct box box_of_branch(const struct report *report, int branch,
				double *factors)
{
	size_t count = 0;

	for (size_t i = 0; i < report->model->assoc_count; i++)
		if (report->branches.of[i] == report->branches.of[branch])
			factors[count++] = user_factor(report, i);
	return box_of(factors, count);
}

static void draw_by_branch(const struct report *report)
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
	SCRATCH(double, factors, report->model->assoc_count);
	struct box boxes[REPORT_CHART_ROWS];
	int shown[REPORT_CHART_ROWS];
	struct report_rows rows = { 0 };
	size_t count = 0;

	for (size_t i = 0;
	     i < report->branches.count && count < COUNT_OF(shown); i++)
		if (!report_is_idle_root(report->model,
					 report->branches.items[i]))
			shown[count++] = report->branches.items[i];
	qsort_r(shown, count, sizeof(int), least_served_first,
		(void *)scorer_ranking(report->scorer, -1));
	report->out->failed |= !factors;
	for (size_t i = 0; factors && i < count; i++) {
		struct box box = box_of_branch(report, shown[i], factors);

		if (!isnan(box.median))
			boxes[report_row(
				&rows, "%s",
				lookup_label(report->model, shown[i]).text)] =
				box;
	}
	if (rows.rows.count > 0)
		chart_boxes(report->page, &chart, &rows.rows,
			    &(struct box_series){ .boxes = boxes }, 1);
}

/* levels is scratch, one for each association. Returns the count of bands. */
static size_t list_bands(const struct report *report, size_t *levels,
			 struct interval *bands)
{
	size_t count = 0;

	for (int i = 1; i < (int)report->model->assoc_count; i++) {
		const struct assoc *assoc = &report->model->assocs[i];
		const struct standing *at = &report->standings[i];
		int parent = model_ordinary_parent(report->model, i);

		levels[i] = parent == report->branches.trunk
				    ? 0
				    : levels[parent] + 1;
		if (report->branches.of[i] < 0 || levels[i] >= LEVELS_SHOWN ||
		    assoc_is_unseen(assoc) || !(at->band_high > at->band_low) ||
		    (assoc->kind == KIND_ACCOUNT && assoc->uses_parent))
			continue;
		bands[count++] = (struct interval){
			.row = levels[i],
			.start = at->band_low,
			.end = at->band_high,
			.kind = (size_t)report->branches.of[i],
			.label = assoc->user ? assoc->user : assoc->account,
		};
	}
	return count;
}

static void draw_bands(const struct report *report)
{
	const struct chart chart = {
		.title = "The bands",
		.caption = algorithm_prose(report->shown->policy->algorithm)
				   ->bands,
		.x.label = "fairshare factor",
	};
	SCRATCH(size_t, levels, report->model->assoc_count);
	SCRATCH(struct interval, bands, report->model->assoc_count);
	size_t count = levels && bands ? list_bands(report, levels, bands) : 0;
	struct report_rows rows = { 0 };

	report->out->failed |= !levels || !bands;
	for (size_t i = 0; i < count; i++)
		while (rows.rows.count <= bands[i].row)
			report_row(&rows, "level %zu", rows.rows.count + 1);
	if (count > 0)
		chart_intervals(report->page, &chart, &rows.rows, bands, count,
				NULL, 0);
}

void report_factors(const struct report *report)
{
	const struct policy *policy = report->shown->policy;

	page_section(report->page, "Fairshare");
	output_paragraph(report->out, "%s",
			 algorithm_prose(policy->algorithm)->summary);
	if (policy->fairshare_by[0])
		page_note(
			report->page,
			"These are the factors on RawUsage, as in sshare. Jobs "
			"in the partitions of FairShareBy=%s get others, which "
			"show in their queues.",
			policy->fairshare_by);
	if (algorithm_traits(policy->algorithm)->splits_band)
		draw_bands(report);
	if (!draw_each_user(report))
		draw_by_branch(report);
}
