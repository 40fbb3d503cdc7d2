/* Sorting a problem, and list scheduling. */
#include "config.h"

#include "cmd/place/place_private.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

static int compare_items(const void *left, const void *right)
{
	const struct heap_item *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

void placer_sort(struct heap_item *items, size_t count)
{
	ARRAY_SORT(items, count, compare_items);
}

static void copy_costs(struct placer *placer,
		       const struct place_problem *problem)
{
	for (size_t i = 0; i < placer->count; i++) {
		double cpu = problem->cost[PLACE_CPU][i];
		double gpu = problem->cost[PLACE_GPU][i];

		placer->horizon +=
			isinf(cpu + gpu) ? fmin(cpu, gpu) : fmax(cpu, gpu);
	}
	/* Even if every task is begun twice, all end within two horizons. */
	for (int kind = 0; kind < PLACE_KINDS; kind++)
		for (size_t i = 0; i < placer->count; i++)
			placer->cost[kind][i] = fmin(problem->cost[kind][i],
						     4 * placer->horizon);
}

static void sort_tasks(struct placer *placer)
{
	const double *cpu = placer->cost[PLACE_CPU];
	const double *gpu = placer->cost[PLACE_GPU];
	struct heap_item *ratios = placer->longest[PLACE_CPU];

	for (size_t i = 0; i < placer->count; i++)
		ratios[i] = (struct heap_item){ cpu[i] / gpu[i], i };
	placer_sort(ratios, placer->count);
	for (size_t i = 0; i < placer->count; i++) {
		size_t id = ratios[i].id;

		placer->by_ratio[i] =
			(struct placer_task){ { cpu[id], gpu[id] }, id };
	}
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		for (size_t i = 0; i < placer->count; i++)
			placer->longest[kind][i] =
				(struct heap_item){ -placer->cost[kind][i], i };
		placer_sort(placer->longest[kind], placer->count);
	}
}

int placer_init(struct placer *placer, const struct place_problem *problem)
{
	size_t count = problem->count;

	*placer = (struct placer){
		.count = count,
		.by_ratio = array_create(count, sizeof(*placer->by_ratio)),
		.kinds = array_create(count, sizeof(*placer->kinds)),
	};
	if (!placer->by_ratio || !placer->kinds)
		return -1;
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		size_t processors = problem->processors[kind];

		placer->processors[kind] = (double)processors;
		placer->usable[kind] = processors < count ? processors : count;
		ARRAY_CREATE(placer->cost[kind], count);
		ARRAY_CREATE(placer->longest[kind], count);
		if (!placer->cost[kind] || !placer->longest[kind])
			return -1;
		for (size_t i = 0; i < placer->usable[kind]; i++)
			if (heap_push(&placer->loads[kind], 0, i))
				return -1;
	}
	copy_costs(placer, problem);
	sort_tasks(placer);
	return 0;
}

void placer_release(struct placer *placer)
{
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		free(placer->cost[kind]);
		free(placer->longest[kind]);
		heap_release(&placer->loads[kind]);
	}
	free(placer->by_ratio);
	free(placer->kinds);
}

void placer_clear(struct placer *placer)
{
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		placer->loads[kind].count = 0;
		for (size_t i = 0; i < placer->usable[kind]; i++)
			heap_push(&placer->loads[kind], 0, i);
	}
}

double placer_append(struct placer *placer, enum place_kind kind, size_t task,
		     double cost, struct place_slot *slots)
{
	struct heap_item least = placer->loads[kind].items[0];

	if (slots)
		slots[task] = (struct place_slot){ least.key,
						   (uint32_t)least.id, kind };
	heap_rekey(&placer->loads[kind], least.key + cost);
	return least.key + cost;
}

double placer_lpt(struct placer *placer, double spans[PLACE_KINDS],
		  struct place_slot *slots)
{
	double makespan = 0;

	placer_clear(placer);
	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++) {
		const struct heap_item *task = placer->longest[kind];
		double span = 0;

		for (size_t i = 0; i < placer->count; i++, task++)
			if (placer->kinds[task->id] == kind)
				span = fmax(span,
					    placer_append(placer, kind,
							  task->id, -task->key,
							  slots));
		if (spans)
			spans[kind] = span;
		makespan = fmax(makespan, span);
	}
	return makespan;
}
