#include "config.h"

#include "sim/engine/reservations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/stats/stats.h"
#include "util/array.h"

#define RECENT_MAX 64

struct step {
	double time;
	struct amounts amounts;
};

/* In order of time. */
struct steps {
	struct step *at;
	size_t count, room;
};

struct node {
	struct amounts free;
	struct steps returns; /* what running jobs give back at their limits */
	/* What is free from each time on. Most passes need none, so it is drawn
	 * up only in those that reserve on the node. */
	struct steps future;
	uint64_t future_pass;
};

struct reservations {
	const struct machine *machine;
	struct node *nodes;
	double now;
	uint64_t pass;
	uint64_t releases;         /* counted from 1 */
	size_t recent[RECENT_MAX]; /* the nodes of the last ones, in a ring */
	/* Scratch, an item for each node. */
	size_t *found;
	double *times, *ranked;
};

struct reservations *reservations_create(const struct machine *machine)
{
	struct reservations *plan = array_create(1, sizeof(*plan));
	size_t count = machine->node_count;

	if (!plan)
		return NULL;
	plan->machine = machine;
	plan->releases = 1;
	plan->nodes = array_create(count, sizeof(*plan->nodes));
	plan->found = array_create(count, sizeof(*plan->found));
	plan->times = array_create(count, sizeof(*plan->times));
	plan->ranked = array_create(count, sizeof(*plan->ranked));
	if (!plan->nodes || !plan->found || !plan->times || !plan->ranked) {
		reservations_destroy(plan);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		plan->nodes[i].free = machine->nodes[i];
	return plan;
}

void reservations_destroy(struct reservations *plan)
{
	if (!plan)
		return;
	for (size_t i = 0; plan->nodes && i < plan->machine->node_count; i++) {
		free(plan->nodes[i].returns.at);
		free(plan->nodes[i].future.at);
	}
	free(plan->nodes);
	free(plan->found);
	free(plan->times);
	free(plan->ranked);
	free(plan);
}

const struct amounts *reservations_free(const struct reservations *plan,
					size_t node)
{
	return &plan->nodes[node].free;
}

static bool is_free(const struct reservations *plan, const struct shape *shape,
		    size_t node)
{
	return amounts_fit(shape_need(shape, plan->machine, node),
			   &plan->nodes[node].free);
}

static bool gained_since(const struct reservations *plan,
			 const struct shape *shape, uint64_t release)
{
	if (!release || plan->releases - release > RECENT_MAX)
		return true;
	for (; release < plan->releases; release++)
		if (is_free(plan, shape, plan->recent[release % RECENT_MAX]))
			return true;
	return false;
}

bool reservations_has_room(const struct reservations *plan,
			   const struct shape *shape, uint64_t *memo)
{
	const struct node_set *set =
		&plan->machine->partitions[shape->partition];
	size_t missing = shape->nodes;

	if (set->count == 1)
		return is_free(plan, shape, set->nodes[0]);
	if (gained_since(plan, shape, *memo))
		for (size_t i = 0; missing && i + missing <= set->count; i++)
			missing -= is_free(plan, shape, set->nodes[i]);
	*memo = missing ? plan->releases : 0;
	return !missing;
}

void reservations_begin(struct reservations *plan, double now)
{
	plan->now = now;
	plan->pass++;
}

/* The index of the first step that is later than time. */
static size_t after(const struct steps *steps, double time)
{
	size_t low = 0, high = steps->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (steps->at[middle].time > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static int insert(struct steps *steps, size_t index, struct step step)
{
	if (array_reserve(&steps->at, &steps->room, steps->count + 1,
			  sizeof(step)))
		return -1;
	memmove(&steps->at[index + 1], &steps->at[index],
		(steps->count++ - index) * sizeof(step));
	steps->at[index] = step;
	return 0;
}

static int draw_up(struct reservations *plan, struct node *node)
{
	struct steps *future = &node->future;

	if (node->future_pass == plan->pass)
		return 0;
	if (array_reserve(&future->at, &future->room, node->returns.count + 1,
			  sizeof(*future->at)))
		return -1;

	struct step *last = future->at;

	*last = (struct step){ plan->now, node->free };
	for (size_t i = 0; i < node->returns.count; i++) {
		const struct step *given = &node->returns.at[i];

		if (given->time > last->time) {
			last[1] = (struct step){ given->time, last->amounts };
			last++;
		}
		amounts_add(&last->amounts, &given->amounts, 1);
	}
	future->count = (size_t)(last - future->at) + 1;
	node->future_pass = plan->pass;
	return 0;
}

/* Make sure that a step begins at time. */
static int split(struct steps *future, double time)
{
	size_t next = after(future, time);
	struct step step = future->at[next - 1];

	if (step.time == time)
		return 0;
	step.time = time;
	return insert(future, next, step);
}

static int book(struct steps *future, const struct amounts *need, double from,
		double until)
{
	if (split(future, from) || split(future, until))
		return -1;
	for (size_t i = after(future, from) - 1; future->at[i].time < until;
	     i++)
		amounts_add(&future->at[i].amounts, need, -1);
	return 0;
}

/* When need is first free for secs, at from or later. The search gives up,
 * with some later time, once it is past latest. */
static double earliest(const struct steps *future, const struct amounts *need,
		       double from, double latest, double secs)
{
	for (size_t i = after(future, from) - 1; i < future->count; i++) {
		const struct step *step = &future->at[i];

		if (step->time > from && step->time >= from + secs)
			break;
		if (amounts_fit(need, &step->amounts))
			continue;
		from = i + 1 < future->count ? step[1].time : INFINITY;
		if (from > latest)
			break;
	}
	return from;
}

const size_t *reservations_find(struct reservations *plan,
				const struct shape *shape, double secs)
{
	const struct node_set *set =
		&plan->machine->partitions[shape->partition];
	size_t found = 0;

	for (size_t i = 0; i < set->count && found < shape->nodes; i++) {
		size_t index = set->nodes[i];
		const struct node *node = &plan->nodes[index];

		if (!is_free(plan, shape, index))
			continue;
		if (node->future_pass != plan->pass ||
		    earliest(&node->future,
			     shape_need(shape, plan->machine, index), plan->now,
			     plan->now, secs) == plan->now)
			plan->found[found++] = index;
	}
	return found == shape->nodes ? plan->found : NULL;
}

/* The first time at which enough nodes are free together. plan->times then
 * equals it for those that are. */
static double common_start(struct reservations *plan, const struct shape *shape,
			   const struct node_set *set, double secs)
{
	double start = plan->now;

	for (size_t i = 0; i < set->count; i++)
		plan->times[i] = -INFINITY;
	for (;;) {
		for (size_t i = 0; i < set->count; i++) {
			size_t node = set->nodes[i];

			if (plan->times[i] < start)
				plan->times[i] = earliest(
					&plan->nodes[node].future,
					shape_need(shape, plan->machine, node),
					start, INFINITY, secs);
			plan->ranked[i] = plan->times[i];
		}

		double enough =
			stats_nth(plan->ranked, set->count, shape->nodes - 1);

		if (enough == start || shape->nodes == 1 || isinf(enough))
			return enough;
		start = enough;
	}
}

int reservations_reserve(struct reservations *plan, const struct shape *shape,
			 double secs)
{
	const struct node_set *set =
		&plan->machine->partitions[shape->partition];

	for (size_t i = 0; i < set->count; i++)
		if (draw_up(plan, &plan->nodes[set->nodes[i]]))
			return -1;

	double start = common_start(plan, shape, set, secs);
	size_t missing = isinf(start) ? 0 : shape->nodes;

	for (size_t i = 0; missing; i++) {
		size_t node = set->nodes[i];

		if (plan->times[i] != start)
			continue;
		if (book(&plan->nodes[node].future,
			 shape_need(shape, plan->machine, node), start,
			 start + secs))
			return -1;
		missing--;
	}
	return 0;
}

int reservations_close(struct reservations *plan, size_t partition)
{
	const struct node_set *set = &plan->machine->partitions[partition];
	const struct step nothing = { plan->now, { { -1, -1, -1 } } };

	for (size_t i = 0; i < set->count; i++) {
		struct node *node = &plan->nodes[set->nodes[i]];

		node->future.count = 0;
		node->future_pass = plan->pass;
		if (insert(&node->future, 0, nothing))
			return -1;
	}
	return 0;
}

int reservations_hold(struct reservations *plan, size_t index,
		      const struct shape *shape, double until)
{
	struct node *node = &plan->nodes[index];
	const struct amounts *need = shape_need(shape, plan->machine, index);

	amounts_add(&node->free, need, -1);
	if (node->future_pass == plan->pass &&
	    book(&node->future, need, plan->now, until))
		return -1;
	return insert(&node->returns, after(&node->returns, until),
		      (struct step){ until, *need });
}

void reservations_release(struct reservations *plan, size_t index,
			  const struct shape *shape, double until)
{
	struct steps *returns = &plan->nodes[index].returns;
	const struct amounts *need = shape_need(shape, plan->machine, index);
	size_t i = after(returns, until) - 1;

	while (!amounts_fit(need, &returns->at[i].amounts) ||
	       !amounts_fit(&returns->at[i].amounts, need))
		i--;
	memmove(&returns->at[i], &returns->at[i + 1],
		(--returns->count - i) * sizeof(*returns->at));
	amounts_add(&plan->nodes[index].free, need, 1);
	plan->recent[plan->releases++ % RECENT_MAX] = index;
}
