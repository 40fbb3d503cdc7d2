#include "config.h"

#include "cmd/tune/search.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

#define ROUNDS_MAX 3
#define VARIANTS_OF_ROUND_MAX 32
#define DRAWS_FOR_A_TRY 20

/* In the steps of aims.h. A setting has to earn its change, or the best policy
 * would have every change that helped by chance. */
#define CHANGE_COST 0.3
#define EXCESS_COST 2
/* Nor is a last bit of the goal worth any loss that the bounds allow. */
#define SIDE_EFFECT_COST 0.25

/* The best of many policies owes something to luck, and one that just keeps a
 * bound here would often break it on other work. So each finalist may use only
 * a part of the bounds. */
static const double bound_parts[SEARCH_FINALISTS_MAX] = { 0.7, 0.45, 0.2 };

/* Add a point, unless its policy is there already. */
static int offer(struct search *search, struct point point, struct diag *err)
{
	size_t count = search->simulation.variant_count;
	struct rules *rules = &search->variants[count].rules;

	if (space_rules(&search->space, point, rules, err))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (!policy_change_count(&search->variants[i].rules.policy,
					 &rules->policy))
			return 0;
	search->points[count] = point;
	search->simulation.variant_count++;
	return 0;
}

int search_prepare(struct search *search, size_t tries, enum owner_level level,
		   struct diag *err)
{
	struct simulation *simulation = &search->simulation;
	size_t room = 2 + tries + (size_t)ROUNDS_MAX * VARIANTS_OF_ROUND_MAX;
	struct rng rng;

	ARRAY_CREATE(search->variants, room);
	ARRAY_CREATE(search->points, room);
	simulation->variants = search->variants;
	if (!search->variants || !search->points)
		return diag_no_memory(err);
	if (offer(search, (struct point){ { 0 } }, err) ||
	    offer(search, space_recommended(&search->space), err))
		return -1;
	rng_seed(&rng, simulation->variation.seed, SIMULATION_RUNS_MAX);
	for (size_t i = 0;
	     i < DRAWS_FOR_A_TRY * tries && simulation->variant_count <= tries;
	     i++)
		if (offer(search, space_draw(&search->space, &rng), err))
			return -1;
	return simulation_prepare(simulation, level, search->space.wide, err);
}

void search_release(struct search *search)
{
	simulation_release(&search->simulation);
	free(search->variants);
	free(search->points);
}

static double excess(const struct search *search, size_t variant, double part)
{
	double steps = 0;

	if (aims_strand_jobs(&search->simulation, variant))
		return INFINITY;
	for (int aim = 0; aim < AIM_COUNT; aim++)
		steps += aims_excess(search->aims, &search->simulation, variant,
				     aim, part);
	return steps;
}

bool search_keeps_bounds(const struct search *search, size_t variant)
{
	return excess(search, variant, 1) == 0;
}

/* Lower is better, and today's policy has 0. NAN if the goal is unknown. */
static double cost(const struct search *search, size_t variant, double part)
{
	size_t changes =
		policy_change_count(&search->space.today.policy,
				    &search->variants[variant].rules.policy);
	double steps = 0;

	for (enum aim aim = 0; aim < AIM_COUNT; aim++) {
		double loss =
			aim_loss_in_all_runs(&search->simulation, variant, aim);

		steps += aim == search->aims->goal
				 ? loss
				 : SIDE_EFFECT_COST * fmax(loss, 0);
	}
	return steps + CHANGE_COST * (double)changes +
	       EXCESS_COST * excess(search, variant, part);
}

static int offer_neighbours(struct search *search, struct point centre,
			    struct diag *err)
{
	size_t most = search->simulation.variant_count + VARIANTS_OF_ROUND_MAX;

	for (int knob = 0; knob < KNOB_COUNT; knob++) {
		struct point point = centre;

		for (size_t level = 0; level < search->space.levels[knob] &&
				       search->simulation.variant_count < most;
		     level++) {
			point.level[knob] = (unsigned char)level;
			if (offer(search, point, err))
				return -1;
		}
	}
	return 0;
}

int search_refine(struct search *search, const struct workers *workers,
		  struct diag *err)
{
	struct simulation *simulation = &search->simulation;

	for (int round = 0; round < ROUNDS_MAX; round++) {
		size_t known = simulation->variant_count, best = 0;

		for (size_t v = 1; v < known; v++)
			if (cost(search, v, bound_parts[0]) <
			    cost(search, best, bound_parts[0]))
				best = v;
		if (offer_neighbours(search, search->points[best], err))
			return -1;
		if (simulation->variant_count == known)
			break;
		if (simulation_run_from(simulation, known, workers, err))
			return -1;
	}
	return 0;
}

static bool gains(const struct search *search, size_t variant)
{
	return aim_loss_in_all_runs(&search->simulation, variant,
				    search->aims->goal) <= -1;
}

static bool is_among(size_t variant, const size_t *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (list[i] == variant)
			return true;
	return false;
}

size_t search_finalists(const struct search *search,
			size_t finalists[SEARCH_FINALISTS_MAX])
{
	size_t count = 0;

	for (size_t i = 0; i < SEARCH_FINALISTS_MAX; i++) {
		size_t best = 0;

		for (size_t v = 1; v < search->simulation.variant_count; v++)
			if (gains(search, v) &&
			    search_keeps_bounds(search, v) &&
			    !is_among(v, finalists, count) &&
			    (!best ||
			     cost(search, v, bound_parts[i]) <
				     cost(search, best, bound_parts[i])))
				best = v;
		if (best)
			finalists[count++] = best;
	}
	return count;
}
