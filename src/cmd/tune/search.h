/* The search for a better policy, on the part of the work that it may see.
 *
 * The first round tries points from all over the space. None of them depends on
 * a result, so a job array can share that round out. Each further round turns
 * one knob at a time from the best point so far, until none helps. */
#ifndef CMD_TUNE_SEARCH_H
#define CMD_TUNE_SEARCH_H

#include <stddef.h>

#include "analysis/simulation/simulation.h"
#include "cmd/tune/aims.h"
#include "cmd/tune/space.h"

#define SEARCH_TRIES_MAX 800
#define SEARCH_FINALISTS_MAX 3

struct search {
	/* The caller sets these, and the work and runs of the simulation. */
	struct space space;
	const struct aims *aims;
	struct simulation
		simulation; /* today's policy, and all that are tried */

	struct variant *variants;
	struct point *points; /* of each */
};

/* Prepare the simulation for a first round of so many policies, or of as many
 * as differ. The caller runs it. Release the search whatever the result. */
int search_prepare(struct search *search, size_t tries, enum owner_level level,
		   struct diag *err);
void search_release(struct search *search);

/* The further rounds. */
int search_refine(struct search *search, const struct workers *workers,
		  struct diag *err);

/* The variants that deserve to be judged: the best that gains and keeps the
 * bounds, and then the best of those that keep further from them. Returns how
 * many. */
size_t search_finalists(const struct search *search,
			size_t finalists[SEARCH_FINALISTS_MAX]);

/* Whether a variant keeps all the bounds. */
bool search_keeps_bounds(const struct search *search, size_t variant);

#endif
