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
	struct reservations *reservations =
		array_create(1, sizeof(*reservations));
	size_t count = machine->node_count;

	if (!reservations)
		return NULL;
	reservations->machine = machine;
	reservations->releases = 1;
	reservations->nodes = array_create(count, sizeof(*reservations->nodes));
	reservations->found = array_create(count, sizeof(*reservations->found));
	reservations->times = array_create(count, sizeof(*reservations->times));
	reservations->ranked =
		array_create(count, sizeof(*reservations->ranked));
	if (!reservations->nodes || !reservations->found ||
	    !reservations->times || !reservations->ranked) {
		reservations_destroy(reservations);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		reservations->nodes[i].free = machine->nodes[i];
	return reservations;
}

void reservations_destroy(struct reservations *reservations)
{
	if (!reservations)
		return;
	for (size_t i = 0;
	     reservations->nodes && i < reservations->machine->node_count;
	     i++) {
		free(reservations->nodes[i].returns.at);
		free(reservations->nodes[i].future.at);
	}
	free(reservations->nodes);
	free(reservations->found);
	free(reservations->times);
	free(reservations->ranked);
	free(reservations);
}

const struct amounts *reservations_free(const struct reservations *reservations,
					size_t node)
{
	return &reservations->nodes[node].free;
}

static bool is_free(const struct reservations *reservations,
		    const struct shape *shape, size_t node)
{
	return amounts_fit(shape_need(shape, reservations->machine, node),
			   &reservations->nodes[node].free);
}

static bool gained_since(const struct reservations *reservations,
			 const struct shape *shape, uint64_t release)
{
	if (!release || reservations->releases - release > RECENT_MAX)
		return true;
	for (; release < reservations->releases; release++)
		if (is_free(reservations, shape,
			    reservations->recent[release % RECENT_MAX]))
			return true;
	return false;
}

bool reservations_has_room(const struct reservations *reservations,
			   const struct shape *shape, uint64_t *memo)
{
	const struct node_set *set =
		&reservations->machine->partitions[shape->partition];
	size_t missing = shape->nodes;

	if (set->count == 1)
		return is_free(reservations, shape, set->nodes[0]);
	if (gained_since(reservations, shape, *memo))
		for (size_t i = 0; missing && i + missing <= set->count; i++)
			missing -= is_free(reservations, shape, set->nodes[i]);
	*memo = missing ? reservations->releases : 0;
	return !missing;
}

void reservations_begin(struct reservations *reservations, double now)
{
	reservations->now = now;
	reservations->pass++;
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

static int draw_up(struct reservations *reservations, struct node *node)
{
	struct steps *future = &node->future;

	if (node->future_pass == reservations->pass)
		return 0;
	if (array_reserve(&future->at, &future->room, node->returns.count + 1,
			  sizeof(*future->at)))
		return -1;

	struct step *last = future->at;

	*last = (struct step){ reservations->now, node->free };
	for (size_t i = 0; i < node->returns.count; i++) {
		const struct step *given = &node->returns.at[i];

		if (given->time > last->time) {
			last[1] = (struct step){ given->time, last->amounts };
			last++;
		}
		amounts_add(&last->amounts, &given->amounts, 1);
	}
	future->count = (size_t)(last - future->at) + 1;
	node->future_pass = reservations->pass;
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

const size_t *reservations_find(struct reservations *reservations,
				const struct shape *shape, double secs)
{
	const struct node_set *set =
		&reservations->machine->partitions[shape->partition];
	size_t found = 0;

	for (size_t i = 0; i < set->count && found < shape->nodes; i++) {
		size_t index = set->nodes[i];
		const struct node *node = &reservations->nodes[index];

		if (!is_free(reservations, shape, index))
			continue;
		if (node->future_pass != reservations->pass ||
		    earliest(&node->future,
			     shape_need(shape, reservations->machine, index),
			     reservations->now, reservations->now,
			     secs) == reservations->now)
			reservations->found[found++] = index;
	}
	return found == shape->nodes ? reservations->found : NULL;
}

/* The first time at which enough nodes are free together. reservations->times
 * then equals it for those that are. */
static double common_start(struct reservations *reservations,
			   const struct shape *shape,
			   const struct node_set *set, double secs)
{
	double start = reservations->now;

	for (size_t i = 0; i < set->count; i++)
		reservations->times[i] = -INFINITY;
	for (;;) {
		for (size_t i = 0; i < set->count; i++) {
			size_t node = set->nodes[i];

			if (reservations->times[i] < start)
				reservations->times[i] = earliest(
					&reservations->nodes[node].future,
					shape_need(shape, reservations->machine,
						   node),
					start, INFINITY, secs);
			reservations->ranked[i] = reservations->times[i];
		}

		stats_sort(reservations->ranked, set->count);

		double enough = reservations->ranked[shape->nodes - 1];

		if (enough == start || shape->nodes == 1 || isinf(enough))
			return enough;
		start = enough;
	}
}

int reservations_reserve(struct reservations *reservations,
			 const struct shape *shape, double secs)
{
	const struct node_set *set =
		&reservations->machine->partitions[shape->partition];

	for (size_t i = 0; i < set->count; i++)
		if (draw_up(reservations, &reservations->nodes[set->nodes[i]]))
			return -1;

	double start = common_start(reservations, shape, set, secs);
	size_t missing = isinf(start) ? 0 : shape->nodes;

	for (size_t i = 0; missing; i++) {
		size_t node = set->nodes[i];

		if (reservations->times[i] != start)
			continue;
		if (book(&reservations->nodes[node].future,
			 shape_need(shape, reservations->machine, node), start,
			 start + secs))
			return -1;
		missing--;
	}
	return 0;
}

int reservations_close(struct reservations *reservations, size_t partition)
{
	const struct node_set *set =
		&reservations->machine->partitions[partition];
	const struct step nothing = { reservations->now, { { -1, -1, -1 } } };

	for (size_t i = 0; i < set->count; i++) {
		struct node *node = &reservations->nodes[set->nodes[i]];

		node->future.count = 0;
		node->future_pass = reservations->pass;
		if (insert(&node->future, 0, nothing))
			return -1;
	}
	return 0;
}

int reservations_hold(struct reservations *reservations, size_t index,
		      const struct shape *shape, double until)
{
	struct node *node = &reservations->nodes[index];
	const struct amounts *need =
		shape_need(shape, reservations->machine, index);

	amounts_add(&node->free, need, -1);
	if (node->future_pass == reservations->pass &&
	    book(&node->future, need, reservations->now, until))
		return -1;
	return insert(&node->returns, after(&node->returns, until),
		      (struct step){ until, *need });
}

void reservations_release(struct reservations *reservations, size_t index,
			  const struct shape *shape, double until)
{
	struct steps *returns = &reservations->nodes[index].returns;
	const struct amounts *need =
		shape_need(shape, reservations->machine, index);
	size_t i = after(returns, until) - 1;

	while (!amounts_fit(need, &returns->at[i].amounts) ||
	       !amounts_fit(&returns->at[i].amounts, need))
		i--;
	memmove(&returns->at[i], &returns->at[i + 1],
		(--returns->count - i) * sizeof(*returns->at));
	amounts_add(&reservations->nodes[index].free, need, 1);
	reservations->recent[reservations->releases++ % RECENT_MAX] = index;
}
