/* Telling no usage from a trace of it. Without LevelFS both print as 0, but
 * strict counts the shares of the second, which moves all of its siblings. */
#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "fit/fit_private.h"
#include "util/array.h"

/* Of its account's usage: less than any other that the fit gives out. */
#define TRACE 1e-40
/* In a larger tree the rounds that flip two levels at once cost too much. */
#define PAIRED_ROWS_MAX 2000

struct idle_search {
	struct fit *fit;
	const struct rank_options *options;
	bool *open;
	double *before, *after;
};

/* Those that tie have none: traces are never quite equal. */
static bool is_open(const struct fit *fit, size_t i)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	const struct assoc_fit *fitted = &fit->state->tree[i];

	return assoc->usage == 0 && fitted->usage.high > 0 && fitted->tie < 0 &&
	       assoc->shares > 0 && !assoc->uses_parent &&
	       !isnan(fitted->best) &&
	       fit->model->assocs[fitted->owner].usage > 0;
}

/* Rank, and sum how far the users below each row are from their FairShare. */
static void measure(const struct idle_search *search, double *errors)
{
	const struct fit *fit = search->fit;
	const struct standing *standings =
		ranking_standings(fit->state->ranking);

	ranking_run(fit->state->ranking, search->options);
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		errors[i] = fit->model->assocs[i].kind != KIND_USER
				    ? 0
				    : fmax(fabs(standings[i].factor -
						fit->state->tree[i].best) -
						   1e-6,
					   0);
	for (size_t i = fit->model->assoc_count; i-- > 1;)
		errors[fit->model->assocs[i].parent] += errors[i];
}

static void flip(struct fit *fit, size_t i)
{
	struct assoc *assocs = fit->state->model->assocs;

	assocs[i].usage =
		assocs[i].usage > 0
			? 0
			: TRACE * assocs[fit->state->tree[i].owner].usage;
}

/* The account at which a flip of the row is judged, or -1 if it is not tried.
 */
static int judge_of(const struct idle_search *search, size_t i, unsigned depth,
		    bool in_pairs)
{
	const struct assoc_fit *tree = search->fit->state->tree;

	if (search->open[i] && tree[i].depth == depth)
		return tree[i].owner;
	if (search->open[i] && in_pairs && tree[i].depth == depth + 1)
		return tree[tree[i].owner].owner;
	return -1;
}

/* Where it makes no odds to an error, a trace is kept: it may then be larger.
 */
static bool helps(const struct idle_search *search, size_t i, int judge)
{
	double before = search->before[judge], after = search->after[judge];

	return after < before - 1e-12 ||
	       (before > 0 && after < before + 1e-12 &&
		search->fit->model->assocs[i].usage > 0);
}

/* Accounts of one depth do not bear on each other, so try them all at once.
 * Some flips help only along with one on the next level. */
static void try_depth(const struct idle_search *search, unsigned depth,
		      bool in_pairs)
{
	size_t count = search->fit->model->assoc_count;

	measure(search, search->before);
	if (search->before[0] == 0)
		return;
	for (size_t i = 1; i < count; i++)
		if (judge_of(search, i, depth, in_pairs) >= 0)
			flip(search->fit, i);
	measure(search, search->after);
	for (size_t i = 1; i < count; i++) {
		int judge = judge_of(search, i, depth, in_pairs);

		if (judge >= 0 && !helps(search, i, judge))
			flip(search->fit, i);
	}
}

int fit_tell_idle(struct fit *fit, const struct rank_options *options)
{
	size_t count = fit->model->assoc_count;
	struct idle_search search = {
		fit,
		options,
		array_create(count, sizeof(bool)),
		array_create(2 * count, sizeof(double)),
	};
	int result = search.open && search.before ? 0 : -1;
	unsigned deepest = 0;

	for (size_t i = 1; !result && i < count; i++) {
		search.open[i] = is_open(fit, i);
		if (search.open[i] && fit->state->tree[i].depth > deepest)
			deepest = fit->state->tree[i].depth;
	}
	/* Later rounds mend what errors further down had hidden. */
	for (unsigned step = 0; step < 4 * deepest; step++) {
		bool in_pairs = step / deepest % 2 == 0;

		search.after = search.before + count;
		if (!in_pairs || count <= PAIRED_ROWS_MAX)
			try_depth(&search, 1 + step % deepest, in_pairs);
	}
	free(search.open);
	free(search.before);
	return result;
}
