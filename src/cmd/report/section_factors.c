/* The report's section on the fairshare factors, and their bands. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/compare.h"
#include "render/output/algorithm_prose.h"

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

/* NAN for all but the users who have one: under ticket, those who wait. */
static double user_factor(const struct factors_section *section, size_t index)
{
	double factor = scorer_fairshare(section->scorer, (int)index, -1);

	if (section->model->assocs[index].kind != KIND_USER ||
	    report_is_idle_root(section->model, (int)index) ||
	    (algorithm_traits(section->policy->algorithm)->needs_activity &&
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
static bool draw_each_user(const struct factors_section *section)
{
	static const struct chart chart = { .title = "The factor of each user",
					    .x.label = "fairshare factor" };
	double factors[REPORT_CHART_ROWS];
	int users[REPORT_CHART_ROWS];
	struct report_rows rows = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < section->model->assoc_count; i++) {
		if (isnan(user_factor(section, i)))
			continue;
		if (count == REPORT_CHART_ROWS)
			return false;
		users[count++] = (int)i;
	}
	qsort_r(users, count, sizeof(int), best_first, (void *)section);
	for (size_t i = 0; i < count; i++) {
		report_row(&rows, "%s",
			   lookup_label(section->model, users[i]).text);
		factors[i] = user_factor(section, users[i]);
	}
	if (count > 0)
		chart_bars(section->page, &chart, &rows.rows,
			   &(struct bar_series){ .values = factors }, 1);
	return true;
}

static int least_served_first(const void *left, const void *right,
			      void *context)
{
	return ranking_compare(context, *(const int *)left,
			       *(const int *)right);
}

static struct box box_of_branch(const struct factors_section *section,
				int branch, double *factors)
{
	size_t count = 0;

	for (size_t i = 0; i < section->model->assoc_count; i++)
		if (section->branches->of[i] == section->branches->of[branch])
			factors[count++] = user_factor(section, i);
	return box_of(factors, count);
}

static void draw_by_branch(const struct factors_section *section)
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
		array_create(section->model->assoc_count, sizeof(double));
	struct box boxes[REPORT_CHART_ROWS];
	int shown[REPORT_CHART_ROWS];
	struct report_rows rows = { 0 };
	size_t count = 0;

	for (size_t i = 0;
	     i < section->branches->count && count < COUNT_OF(shown); i++)
		if (!report_is_idle_root(section->model,
					 section->branches->items[i]))
			shown[count++] = section->branches->items[i];
	qsort_r(shown, count, sizeof(int), least_served_first,
		(void *)section->ranking);
	page_output(section->page)->failed |= !factors;
	for (size_t i = 0; factors && i < count; i++) {
		struct box box = box_of_branch(section, shown[i], factors);

		if (!isnan(box.median))
			boxes[report_row(
				&rows, "%s",
				lookup_label(section->model, shown[i]).text)] =
				box;
	}
	if (rows.rows.count > 0)
		chart_boxes(section->page, &chart, &rows.rows,
			    &(struct box_series){ .boxes = boxes }, 1);
	free(factors);
}

/* levels is scratch, one for each association. Returns the count of bands. */
static size_t list_bands(const struct factors_section *section, size_t *levels,
			 struct interval *bands)
{
	size_t count = 0;

	for (int i = 1; i < (int)section->model->assoc_count; i++) {
		const struct assoc *assoc = &section->model->assocs[i];
		const struct standing *at = &section->standings[i];
		int parent = ranking_parent(section->ranking, i);

		levels[i] = parent == section->branches->trunk
				    ? 0
				    : levels[parent] + 1;
		if (section->branches->of[i] < 0 || levels[i] >= LEVELS_SHOWN ||
		    assoc_is_unseen(assoc) || !(at->band_high > at->band_low) ||
		    (assoc->kind == KIND_ACCOUNT && assoc->uses_parent))
			continue;
		bands[count++] = (struct interval){
			.row = levels[i],
			.start = at->band_low,
			.end = at->band_high,
			.kind = (size_t)section->branches->of[i],
			.label = assoc->user ? assoc->user : assoc->account,
		};
	}
	return count;
}

static void draw_bands(const struct factors_section *section)
{
	const struct chart chart = {
		.title = "The bands",
		.caption = algorithm_prose(section->policy->algorithm)->bands,
		.x.label = "fairshare factor",
	};
	size_t *levels =
		array_create(section->model->assoc_count, sizeof(*levels));
	struct interval *bands =
		array_create(section->model->assoc_count, sizeof(*bands));
	size_t count = levels && bands ? list_bands(section, levels, bands) : 0;
	struct report_rows rows = { 0 };

	page_output(section->page)->failed |= !levels || !bands;
	for (size_t i = 0; i < count; i++)
		while (rows.rows.count <= bands[i].row)
			report_row(&rows, "level %zu", rows.rows.count + 1);
	if (count > 0)
		chart_intervals(section->page, &chart, &rows.rows, bands, count,
				NULL, 0);
	free(bands);
	free(levels);
}

void report_factors(struct page *page, const struct report *report,
		    const struct top_accounts *branches)
{
	const struct ranking *ranking =
		scorer_ranking(report->shown->scores->scorer, -1);
	const struct factors_section section = {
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
			 algorithm_prose(section.policy->algorithm)->summary);
	if (section.policy->fairshare_by[0])
		page_note(
			page,
			"These are the factors on RawUsage, as in sshare. Jobs "
			"in the partitions of FairShareBy=%s get others, which "
			"show in their queues.",
			section.policy->fairshare_by);
	if (algorithm_traits(section.policy->algorithm)->splits_band)
		draw_bands(&section);
	if (!draw_each_user(&section))
		draw_by_branch(&section);
}
