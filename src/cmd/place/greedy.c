/* CLB2C and HeteroPrio. Both queue the tasks by how much a GPU speeds them up:
 * CPUs take from one end, and GPUs from the other. */
#include "config.h"

#include "cmd/place/place_private.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

struct queue {
	const struct placer_task *tasks;
	size_t count;
};

static const struct placer_task *peek(const struct queue *queue,
				      enum place_kind kind)
{
	return &queue->tasks[kind == PLACE_CPU ? 0 : queue->count - 1];
}

static const struct placer_task *take(struct queue *queue, enum place_kind kind)
{
	const struct placer_task *task = peek(queue, kind);

	queue->tasks += kind == PLACE_CPU;
	queue->count--;
	return task;
}

double place_clb2c(struct placer *placer, struct place_slot *slots)
{
	struct queue queue = { placer->by_ratio, placer->count };
	double makespan = 0, ends[PLACE_KINDS];

	placer_clear(placer);
	while (queue.count) {
		for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
			ends[kind] = placer->loads[kind].items[0].key +
				     peek(&queue, kind)->cost[kind];

		enum place_kind kind = ends[PLACE_CPU] <= ends[PLACE_GPU]
					       ? PLACE_CPU
					       : PLACE_GPU;
		const struct placer_task *task = take(&queue, kind);
		makespan =
			fmax(makespan, placer_append(placer, kind, task->id,
						     task->cost[kind], slots));
	}
	return makespan;
}

struct processor {
	const struct placer_task *task; /* NULL when idle */
	double end;
};

/* The processors of one kind. The heaps hold their numbers; an entry in the
 * last two is stale once the processor's task has ended or been taken. */
struct side {
	struct processor *processors;
	struct heap *idle;
	struct heap soonest, latest;
};

struct race {
	struct queue queue;
	struct side sides[PLACE_KINDS];
	struct place_slot *slots;
	double now;
	bool failed;
};

static void make_idle(struct side *side, size_t number)
{
	side->processors[number].task = NULL;
	heap_push(side->idle, 0, number);
}

static bool runs_until(const struct side *side, size_t number, double end)
{
	return side->processors[number].task &&
	       side->processors[number].end == end;
}

/* Take over the task of the other kind that ends last, among those that would
 * end sooner here. One that would not now never will, so it is forgotten. */
static const struct placer_task *take_over(struct race *race,
					   enum place_kind kind)
{
	struct side *other = &race->sides[place_other(kind)];

	while (other->latest.count) {
		struct heap_item entry = heap_pop(&other->latest);
		const struct placer_task *task =
			other->processors[entry.id].task;

		if (runs_until(other, entry.id, -entry.key) &&
		    race->now + task->cost[kind] < -entry.key) {
			make_idle(other, entry.id);
			return task;
		}
	}
	return NULL;
}

/* Once the queue is empty, what is running may be taken over: once, since it
 * cannot end sooner where it first ran. */
static void offer_running(struct race *race)
{
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		struct side *side = &race->sides[kind];

		for (size_t i = 0; i < side->soonest.count; i++) {
			struct heap_item entry = side->soonest.items[i];

			race->failed |= heap_push(&side->latest, -entry.key,
						  entry.id) < 0;
		}
	}
}

/* Give a task to the first idle processor of a kind, if there is one of each.
 */
static bool start_one(struct race *race, enum place_kind kind)
{
	struct side *side = &race->sides[kind];
	bool queued = race->queue.count;

	if (!side->idle->count)
		return false;

	const struct placer_task *task =
		queued ? take(&race->queue, kind) : take_over(race, kind);
	if (!task)
		return false;

	size_t number = heap_pop(side->idle).id;
	double end = race->now + task->cost[kind];
	side->processors[number] = (struct processor){ task, end };
	race->slots[task->id] =
		(struct place_slot){ race->now, (uint32_t)number, kind };
	race->failed |= heap_push(&side->soonest, end, number) < 0;
	if (queued && !race->queue.count)
		offer_running(race);
	return true;
}

static void start_all(struct race *race)
{
	bool changed;

	do {
		changed = false;
		while (start_one(race, PLACE_GPU))
			changed = true;
		while (start_one(race, PLACE_CPU))
			changed = true;
	} while (changed);
}

static double next_end(struct side *side)
{
	for (; side->soonest.count; heap_pop(&side->soonest))
		if (runs_until(side, side->soonest.items[0].id,
			       side->soonest.items[0].key))
			return side->soonest.items[0].key;
	return INFINITY;
}

/* Go on to the next time that tasks end. Returns false if none is running. */
static bool advance(struct race *race)
{
	double next = fmin(next_end(&race->sides[PLACE_CPU]),
			   next_end(&race->sides[PLACE_GPU]));

	if (isinf(next))
		return false;
	race->now = next;
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		struct side *side = &race->sides[kind];

		while (next_end(side) == next)
			make_idle(side, heap_pop(&side->soonest).id);
	}
	return true;
}

double place_hetero_prio(struct placer *placer, struct place_slot *slots)
{
	struct race race = { .queue = { placer->by_ratio, placer->count },
			     .slots = slots };

	placer_clear(placer);
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		struct side *side = &race.sides[kind];

		side->idle = &placer->loads[kind];
		ARRAY_CREATE(side->processors, placer->usable[kind]);
		race.failed |= !side->processors;
	}
	for (bool running = true; running && !race.failed;
	     running = advance(&race))
		start_all(&race);
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		free(race.sides[kind].processors);
		heap_release(&race.sides[kind].soonest);
		heap_release(&race.sides[kind].latest);
	}
	return race.failed ? NAN : race.now;
}
