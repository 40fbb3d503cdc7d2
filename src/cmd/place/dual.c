/* What works by guessing the makespan: DualHP, DADA and the lower bounds. */
#include "config.h"

#include "cmd/place/place_private.h"

#include <math.h>

#include "sim/stats/stats.h"

#define BISECTIONS 60

/* The only kind on which a task ends by the guess; PLACE_KINDS if both do. */
static enum place_kind forced_kind(const struct placer_task *task, double guess)
{
	if (task->cost[PLACE_CPU] > guess)
		return PLACE_GPU;
	return task->cost[PLACE_GPU] > guess ? PLACE_CPU : PLACE_KINDS;
}

/* Add up the work that has no choice of kind. Returns whether it can fit. */
static bool force(const struct placer *placer, double guess,
		  double work[PLACE_KINDS])
{
	bool fits = true;

	work[PLACE_CPU] = work[PLACE_GPU] = 0;
	for (size_t i = 0; i < placer->count; i++) {
		const struct placer_task *task = &placer->by_ratio[i];
		enum place_kind kind = forced_kind(task, guess);

		if (kind == PLACE_KINDS)
			continue;
		work[kind] += task->cost[kind];
		fits &= task->cost[kind] <= guess;
	}
	return fits && work[PLACE_GPU] <= placer->processors[PLACE_GPU] * guess;
}

enum filling {
	FILL_WHOLE, /* the last task to go to the GPUs may overshoot */
	FILL_SPLIT, /* what does not fit of it goes to the CPUs */
};

/* Fill the GPUs up to the guess, most accelerated tasks first, and give the
 * CPUs the rest. Returns whether that fits: if not, no schedule ends by the
 * guess. kinds, unless NULL, gets the allocation. */
static bool fill(const struct placer *placer, double guess,
		 enum filling filling, uint8_t *kinds)
{
	double work[PLACE_KINDS], room = placer->processors[PLACE_GPU] * guess;
	bool fits = force(placer, guess, work);

	for (size_t i = placer->count; i--;) {
		const struct placer_task *task = &placer->by_ratio[i];
		enum place_kind kind = forced_kind(task, guess);

		if (kind == PLACE_KINDS) {
			kind = work[PLACE_GPU] < room ? PLACE_GPU : PLACE_CPU;
			work[kind] += task->cost[kind];
			if (filling == FILL_SPLIT && kind == PLACE_GPU &&
			    work[kind] > room)
				work[PLACE_CPU] += (work[kind] - room) /
						   task->cost[kind] *
						   task->cost[PLACE_CPU];
		}
		if (kinds)
			kinds[task->id] = kind;
	}
	return fits && work[PLACE_CPU] <= placer->processors[PLACE_CPU] * guess;
}

/* The greatest guess that failed, and the least that passed. */
static struct confidence_interval bisect(const struct placer *placer,
					 enum filling filling)
{
	struct confidence_interval guess = { 0, placer->horizon };

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (guess.low + guess.high) / 2;

		if (fill(placer, middle, filling, NULL))
			guess.high = middle;
		else
			guess.low = middle;
	}
	return guess;
}

double place_dual_hp(struct placer *placer, struct place_slot *slots)
{
	fill(placer, bisect(placer, FILL_WHOLE).high, FILL_WHOLE,
	     placer->kinds);
	return placer_lpt(placer, NULL, slots);
}

/* Append the tasks that had no choice, or the others, as fill() met them. */
static double append_in_turn(struct placer *placer, double guess, bool forced,
			     struct place_slot *slots)
{
	double makespan = 0;

	for (size_t i = placer->count; i--;) {
		const struct placer_task *task = &placer->by_ratio[i];
		enum place_kind kind = placer->kinds[task->id];

		if ((forced_kind(task, guess) != PLACE_KINDS) == forced)
			makespan = fmax(makespan,
					placer_append(placer, kind, task->id,
						      task->cost[kind], slots));
	}
	return makespan;
}

double place_dada(struct placer *placer, struct place_slot *slots)
{
	double guess = bisect(placer, FILL_WHOLE).high;

	fill(placer, guess, FILL_WHOLE, placer->kinds);
	placer_clear(placer);

	double makespan = append_in_turn(placer, guess, true, slots);
	return fmax(makespan, append_in_turn(placer, guess, false, slots));
}

/* When both kinds end together, one task is split between them. It is found
 * from both ends, so that no sum loses digits to a subtraction. */
static double area(const struct placer *placer)
{
	const struct placer_task *first = placer->by_ratio;
	const struct placer_task *last = first + placer->count - 1;
	double cpus = placer->processors[PLACE_CPU],
	       gpus = placer->processors[PLACE_GPU];
	double cpu_work = 0, gpu_work = 0;

	while (first < last)
		if ((cpu_work + first->cost[PLACE_CPU]) / cpus <=
		    (gpu_work + last->cost[PLACE_GPU]) / gpus)
			cpu_work += (first++)->cost[PLACE_CPU];
		else
			gpu_work += (last--)->cost[PLACE_GPU];

	double cpu = first->cost[PLACE_CPU], gpu = first->cost[PLACE_GPU];
	return (gpu * cpu_work + cpu * gpu_work + cpu * gpu) /
	       (gpus * cpu + cpus * gpu);
}

void place_bounds(struct placer *placer, struct placement *result)
{
	result->area = result->area_bound = area(placer);
	for (size_t i = 0; i < placer->count; i++)
		result->area_bound = fmax(result->area_bound,
					  fmin(placer->cost[PLACE_CPU][i],
					       placer->cost[PLACE_GPU][i]));

	/* A guess that failed is below the optimum, so the next double is not
	 * above it. That makes 14 of 13.999999999999998. */
	result->balance_bound =
		nextafter(bisect(placer, FILL_SPLIT).low, INFINITY);
	result->lower_bound = fmax(result->area_bound, result->balance_bound);
}
