/* BalancedEstimate, BalancedMakespan and the balancing variant. All start with
 * each task on its faster kind, then sweep tasks from the busier kind to the
 * other, those that lose least by it first. */
#include "config.h"

#include "cmd/place/place_private.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

#define NEVER SIZE_MAX

/* A task in the sweep's order, with sums over itself and those after it. */
struct mover {
	size_t id;
	double cost_from, cost_to;
	double work_left, longest_left;
};

struct sweep {
	struct placer *placer;
	bool by_makespan; /* judge by LPT rather than by the estimate */
	enum place_kind from, to;
	struct mover *movers; /* with a cleared one after the last */
	size_t mover_count, next;
	double work_to, work_back;
	double longest_settled; /* of the tasks that will not move again */
	struct heap slowed;     /* moved and slower for it, the longest first */
	/* An allocation is a number of moves from the first, so that saving
	 * one costs nothing. */
	size_t *moves, move_count, applied;
	size_t best, cross;
	double best_value;
};

static void flip(struct placer *placer, size_t task)
{
	placer->kinds[task] = place_other(placer->kinds[task]);
}

static void go_to(struct sweep *sweep, size_t allocation)
{
	while (sweep->applied < allocation)
		flip(sweep->placer, sweep->moves[sweep->applied++]);
	while (sweep->applied > allocation)
		flip(sweep->placer, sweep->moves[--sweep->applied]);
}

static void start_on_faster_kind(struct sweep *sweep)
{
	struct placer *placer = sweep->placer;
	double work[PLACE_KINDS] = { 0 }, longest[PLACE_KINDS] = { 0 };

	for (size_t i = 0; i < placer->count; i++) {
		enum place_kind kind =
			placer->cost[PLACE_CPU][i] < placer->cost[PLACE_GPU][i]
				? PLACE_CPU
				: PLACE_GPU;

		placer->kinds[i] = kind;
		work[kind] += placer->cost[kind][i];
		longest[kind] = fmax(longest[kind], placer->cost[kind][i]);
	}
	bool cpus_busier = work[PLACE_CPU] / placer->processors[PLACE_CPU] >
			   work[PLACE_GPU] / placer->processors[PLACE_GPU];

	sweep->from = cpus_busier ? PLACE_CPU : PLACE_GPU;
	sweep->to = place_other(sweep->from);
	sweep->work_to = work[sweep->to];
	sweep->longest_settled = longest[sweep->to];
}

static int list_movers(struct sweep *sweep)
{
	const struct placer *placer = sweep->placer;
	const double *from = placer->cost[sweep->from],
		     *to = placer->cost[sweep->to];
	SCRATCH(struct heap_item, order, placer->count);
	size_t count = 0;

	if (!order)
		return -1;
	for (size_t i = 0; i < placer->count; i++)
		if (placer->kinds[i] == sweep->from)
			order[count++] =
				(struct heap_item){ to[i] / from[i], i };
	placer_sort(order, count);
	sweep->mover_count = count;
	ARRAY_CREATE(sweep->movers, count + 1);
	ARRAY_CREATE(sweep->moves, 2 * count);
	for (size_t i = count; sweep->movers && i--;) {
		const struct mover *after = &sweep->movers[i + 1];
		size_t id = order[i].id;

		sweep->movers[i] = (struct mover){
			.id = id,
			.cost_from = from[id],
			.cost_to = to[id],
			.work_left = after->work_left + from[id],
			.longest_left = fmax(after->longest_left, from[id]),
		};
	}
	return sweep->movers && sweep->moves ? 0 : -1;
}

/* The mean load of each kind, after a change to its work. */
static double load_to(const struct sweep *sweep, double more)
{
	return (sweep->work_to + more) / sweep->placer->processors[sweep->to];
}

static double load_from(const struct sweep *sweep, size_t next)
{
	return (sweep->work_back + sweep->movers[next].work_left) /
	       sweep->placer->processors[sweep->from];
}

static double longest_slowed(const struct sweep *sweep)
{
	return sweep->slowed.count ? -sweep->slowed.items[0].key : 0;
}

/* The least makespan that the current allocation could have. */
static double estimate(const struct sweep *sweep)
{
	double longest =
		fmax(sweep->movers[sweep->next].longest_left,
		     fmax(sweep->longest_settled, longest_slowed(sweep)));

	return fmax(longest,
		    fmax(load_to(sweep, 0), load_from(sweep, sweep->next)));
}

static void judge(struct sweep *sweep)
{
	double value = estimate(sweep);

	/* No schedule beats the estimate, so most need not be built. */
	if (sweep->by_makespan && value < sweep->best_value) {
		go_to(sweep, sweep->move_count);
		value = placer_lpt(sweep->placer, NULL, NULL);
	}
	if (value < sweep->best_value) {
		sweep->best_value = value;
		sweep->best = sweep->move_count;
	}
}

static void move_back(struct sweep *sweep)
{
	struct heap_item task = heap_pop(&sweep->slowed);
	double cost = sweep->placer->cost[sweep->from][task.id];

	sweep->work_to += task.key;
	sweep->work_back += cost;
	sweep->longest_settled = fmax(sweep->longest_settled, cost);
	sweep->moves[sweep->move_count++] = task.id;
	if (sweep->by_makespan)
		judge(sweep);
}

static int move_next(struct sweep *sweep)
{
	const struct mover *task = &sweep->movers[sweep->next];

	if (load_to(sweep, 0) <= load_from(sweep, sweep->next) &&
	    load_to(sweep, task->cost_to) > load_from(sweep, sweep->next + 1))
		sweep->cross = sweep->move_count;
	sweep->next++;
	sweep->work_to += task->cost_to;
	sweep->moves[sweep->move_count++] = task->id;
	if (task->cost_to <= task->cost_from)
		sweep->longest_settled =
			fmax(sweep->longest_settled, task->cost_to);
	else if (heap_push(&sweep->slowed, -task->cost_to, task->id))
		return -1;
	judge(sweep);
	if (sweep->slowed.count && longest_slowed(sweep) >= estimate(sweep))
		move_back(sweep);
	return 0;
}

static int sweep_run(struct sweep *sweep)
{
	sweep->cross = NEVER;
	sweep->best_value = INFINITY;
	start_on_faster_kind(sweep);
	if (list_movers(sweep))
		return -1;
	judge(sweep);
	while (sweep->next < sweep->mover_count)
		if (move_next(sweep))
			return -1;
	if (sweep->cross == NEVER)
		sweep->cross = sweep->move_count;
	return 0;
}

static void sweep_release(struct sweep *sweep)
{
	free(sweep->movers);
	free(sweep->moves);
	heap_release(&sweep->slowed);
}

enum {
	LEAST_SLOWED,
	SHORTEST_THERE,
	LONGEST_HERE,
	CANDIDATES
};

/* The tasks most worth moving off a kind, which must have some. */
static void pick_candidates(const struct placer *placer, enum place_kind kind,
			    size_t picks[CANDIDATES])
{
	const double *here = placer->cost[kind],
		     *there = placer->cost[place_other(kind)];
	double least[CANDIDATES] = { INFINITY, INFINITY, INFINITY };

	for (size_t task = 0; task < placer->count; task++) {
		if (placer->kinds[task] != kind)
			continue;

		double values[] = {
			[LEAST_SLOWED] = there[task] / here[task],
			[SHORTEST_THERE] = there[task],
			[LONGEST_HERE] = -here[task],
		};
		for (int i = 0; i < CANDIDATES; i++)
			if (values[i] < least[i]) {
				least[i] = values[i];
				picks[i] = task;
			}
	}
}

/* Move one task off the kind that ends last, if that shortens the schedule. */
static bool improve(struct placer *placer)
{
	double spans[PLACE_KINDS], best = placer_lpt(placer, spans, NULL);
	size_t picks[CANDIDATES] = { 0 }, chosen = NEVER;

	pick_candidates(placer,
			spans[PLACE_CPU] >= spans[PLACE_GPU] ? PLACE_CPU
							     : PLACE_GPU,
			picks);
	for (int i = 0; i < CANDIDATES; i++) {
		flip(placer, picks[i]);

		double makespan = placer_lpt(placer, NULL, NULL);
		flip(placer, picks[i]);
		if (makespan < best) {
			best = makespan;
			chosen = picks[i];
		}
	}
	if (chosen != NEVER)
		flip(placer, chosen);
	return chosen != NEVER;
}

/* The makespan from a saved allocation, after at most so many improvements. */
static double finish(struct sweep *sweep, size_t allocation, size_t rounds,
		     struct place_slot *slots)
{
	go_to(sweep, allocation);
	for (size_t i = 0; i < rounds && improve(sweep->placer); i++)
		;

	double makespan = placer_lpt(sweep->placer, NULL, slots);
	/* Improvements are not among the moves, so go back to the start. */
	start_on_faster_kind(sweep);
	sweep->applied = 0;
	return makespan;
}

static double balance(struct placer *placer, bool by_makespan, size_t rounds,
		      struct place_slot *slots)
{
	struct sweep sweep = { .placer = placer, .by_makespan = by_makespan };
	double makespan = NAN;

	if (!sweep_run(&sweep)) {
		makespan = finish(&sweep, sweep.best, rounds, slots);
		if (!by_makespan && sweep.cross != sweep.best &&
		    finish(&sweep, sweep.cross, rounds, NULL) < makespan)
			makespan = finish(&sweep, sweep.cross, rounds, slots);
	}
	sweep_release(&sweep);
	return makespan;
}

double place_balanced_estimate(struct placer *placer, struct place_slot *slots)
{
	return balance(placer, false, 0, slots);
}

double place_balanced_makespan(struct placer *placer, struct place_slot *slots)
{
	return balance(placer, true, 0, slots);
}

double place_balancing(struct placer *placer, struct place_slot *slots)
{
	return balance(placer, false, placer->count, slots);
}
