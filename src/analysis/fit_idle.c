/* Telling no usage from a trace of it. Without LevelFS both print as 0, but
 * strict counts the shares of the second, which moves all of its siblings. */
#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/fit_detail.h"
#include "core/array.h"

/* Of its account's usage: less than any other that the fit gives out. */
#define TRACE 1e-40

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
	const struct node *node = &fit->detail->nodes[i];

	return assoc->usage == 0 && node->usage.high > 0 && node->tie < 0 &&
	       assoc->shares > 0 && !assoc->uses_parent && !isnan(node->best) &&
	       fit->model->assocs[node->owner].usage > 0;
}

/* Rank, and sum how far the users below each row are from their FairShare. */
static void measure(const struct idle_search *search, double *errors)
{
	const struct fit *fit = search->fit;
	const struct standing *standings =
		ranking_standings(fit->detail->ranking);

	ranking_run(fit->detail->ranking, search->options);
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		errors[i] = fit->model->assocs[i].kind != KIND_USER
				    ? 0
				    : fmax(fabs(standings[i].factor -
						fit->detail->nodes[i].best) -
						   1e-6,
					   0);
	for (size_t i = fit->model->assoc_count; i-- > 1;)
		errors[fit->model->assocs[i].parent] += errors[i];
}

static void flip(struct fit *fit, size_t i)
{
	struct assoc *assocs = fit->detail->model->assocs;

	assocs[i].usage =
		assocs[i].usage > 0
			? 0
			: TRACE * assocs[fit->detail->nodes[i].owner].usage;
}

/* Accounts of one depth do not bear on each other, so try them all at once. */
static void try_depth(const struct idle_search *search, unsigned depth)
{
	const struct node *nodes = search->fit->detail->nodes;
	size_t count = search->fit->model->assoc_count;

	measure(search, search->before);
	if (search->before[0] == 0)
		return;
	for (size_t i = 1; i < count; i++)
		if (search->open[i] && nodes[i].depth == depth)
			flip(search->fit, i);
	measure(search, search->after);
	for (size_t i = 1; i < count; i++)
		if (search->open[i] && nodes[i].depth == depth &&
		    !(search->after[nodes[i].owner] <
		      search->before[nodes[i].owner]))
			flip(search->fit, i);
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
		if (search.open[i] && fit->detail->nodes[i].depth > deepest)
			deepest = fit->detail->nodes[i].depth;
	}
	/* A second round mends what errors further down had hidden. */
	for (unsigned step = 0; step < 2 * deepest; step++) {
		search.after = search.before + count;
		try_depth(&search, 1 + step % deepest);
	}
	free(search.open);
	free(search.before);
	return result;
}
