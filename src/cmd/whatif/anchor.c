#include "config.h"

#include "cmd/whatif/anchor.h"

#include <math.h>

#include "analysis/rerank.h"
#include "core/snapshot.h"
#include "util/array.h"
#include "util/compare.h"

struct pair {
	double model, recorded;
};

bool anchor_is_needed(const struct model *model)
{
	bool given = false, partial = false, all_given = true;

	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];

		given |= !isnan(assoc->given_fairshare);
		all_given &= assoc->kind != KIND_USER ||
			     !isnan(assoc->given_fairshare);
		partial |= !assoc->recorded ||
			   isnan(assoc->usage +
				 assoc->recorded->raw_usage.value) ||
			   (i && !assoc->uses_parent && isnan(assoc->shares));
	}
	return given && (partial || all_given);
}

static int by_model(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;
	int order = compare_numbers(a->model, b->model);

	return order ? order : compare_numbers(a->recorded, b->recorded);
}

/* The line begins at (0, 0) and ends at (1, 1). */
static double read_off(const struct pair *pairs, size_t count, double factor)
{
	struct pair below = { 0, 0 }, above = { 1, 1 };
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (pairs[middle].model < factor) {
			below = pairs[middle];
			low = middle + 1;
		} else {
			above = pairs[middle];
			high = middle;
		}
	}
	if (factor == above.model)
		return above.recorded;
	return below.recorded + (above.recorded - below.recorded) *
					(factor - below.model) /
					(above.model - below.model);
}

static size_t list_pairs(const struct scorer *before, struct pair *pairs)
{
	const struct model *model = scorer_model(before);
	const struct standing *standings =
		ranking_standings(scorer_ranking(before, -1));
	size_t count = 0;

	for (int i = 0; (size_t)i < model->assoc_count; i++)
		if (model->assocs[i].kind == KIND_USER &&
		    !isnan(standings[i].factor))
			pairs[count++] =
				(struct pair){ standings[i].factor,
					       scorer_fairshare(before, i,
								-1) };
	ARRAY_SORT(pairs, count, by_model);
	return count;
}

int anchor_factors(const struct scorer *before, const struct edit *edit,
		   struct diag *err)
{
	const struct standing *old =
		ranking_standings(scorer_ranking(before, -1));
	SCRATCH(struct pair, pairs, scorer_model(before)->assoc_count);
	size_t count = pairs ? list_pairs(before, pairs) : 0;
	struct rerank after = { 0 };
	int result = pairs ? 0 : diag_no_memory(err);

	if (count)
		result = rerank_begin(&after, edit->model,
				      scorer_policy(before), NULL, err);
	for (size_t i = 0; count && !result && i < edit->model->assoc_count;
	     i++) {
		double factor = ranking_standings(after.ranking)[i].factor;
		int source = edit->assocs.rows[i].source;

		edit->model->assocs[i].given_fairshare =
			source >= 0 && old[source].factor == factor
				? scorer_fairshare(before, source, -1)
				: read_off(pairs, count, factor);
	}
	rerank_release(&after);
	return result;
}
