#include "config.h"

#include "cmd/place/place.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/place/place_private.h"
#include "util/array.h"

/* The same costs added in another order may differ by this part. */
#define ROUNDING 1e-9

static const struct {
	struct place_about about;
	double (*run)(struct placer *placer, struct place_slot *slots);
} algorithms[PLACE_ALGORITHMS] = {
	[PLACE_BALANCED_ESTIMATE] = { { "BalancedEstimate", false, NULL },
				      place_balanced_estimate },
	[PLACE_BALANCED_MAKESPAN] = { { "BalancedMakespan", true, NULL },
				      place_balanced_makespan },
	[PLACE_BALANCING] = { { "Balancing", true,
				"all that follows BalancedEstimate" },
			      place_balancing },
	[PLACE_DUAL_HP] = { { "DualHP", false, NULL }, place_dual_hp },
	[PLACE_DADA] = { { "DADA", false, "the order of its lists" },
			 place_dada },
	[PLACE_CLB2C] = { { "CLB2C", false, NULL }, place_clb2c },
	[PLACE_HETERO_PRIO] = { { "HeteroPrio", false, NULL },
				place_hetero_prio },
};

const struct place_about *place_about(enum place_algorithm algorithm)
{
	return &algorithms[algorithm].about;
}

double place_run(const struct place_problem *problem,
		 enum place_algorithm algorithm, struct place_slot *slots)
{
	struct placer placer;
	double makespan = placer_init(&placer, problem)
				  ? NAN
				  : algorithms[algorithm].run(&placer, slots);

	placer_release(&placer);
	return makespan;
}

static int run_all(struct placer *placer, struct placement *result,
		   struct place_slot *trial)
{
	double least = INFINITY;

	for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++) {
		result->makespan[i] = NAN;
		if (place_about(i)->quadratic &&
		    placer->count > PLACE_QUADRATIC_MAX)
			continue;
		result->makespan[i] = algorithms[i].run(placer, trial);
		if (isnan(result->makespan[i]))
			return -1;
		if (result->makespan[i] < least) {
			least = result->makespan[i];
			result->best = i;
			memcpy(result->slots, trial,
			       placer->count * sizeof(*trial));
		}
	}
	place_bounds(placer, result);
	if (fabs(result->lower_bound - least) <= least * ROUNDING)
		result->lower_bound = least;
	return 0;
}

static void order_tasks(struct placement *result, size_t count,
			struct heap_item *starts)
{
	size_t *order = result->order;

	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++) {
		size_t found = 0;

		for (size_t i = 0; i < count; i++)
			if (result->slots[i].kind == kind)
				starts[found++] = (struct heap_item){
					result->slots[i].start, i
				};
		placer_sort(starts, found);
		for (size_t i = 0; i < found; i++)
			*order++ = starts[i].id;
		result->tasks_on[kind] = found;
	}
}

int place_compare(const struct place_problem *problem, struct placement *result,
		  struct diag *err)
{
	SCRATCH(struct place_slot, trial, problem->count);
	struct placer placer;
	int status = 0;

	*result = (struct placement){
		.slots = array_create(problem->count, sizeof(*result->slots)),
		.order = array_create(problem->count, sizeof(*result->order)),
	};
	if (placer_init(&placer, problem) || !trial || !result->slots ||
	    !result->order || run_all(&placer, result, trial))
		status = diag_no_memory(err);
	else /* The placer is done with its arrays. */
		order_tasks(result, problem->count, placer.longest[PLACE_CPU]);
	placer_release(&placer);
	return status;
}

void placement_release(struct placement *result)
{
	free(result->slots);
	free(result->order);
}

bool placement_won_by(const struct placement *result,
		      enum place_algorithm algorithm)
{
	return result->makespan[algorithm] <=
	       result->makespan[result->best] * (1 + ROUNDING);
}
