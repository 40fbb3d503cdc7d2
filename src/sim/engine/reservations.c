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
	const struct closure *
		*closures; /* those from closures_past on are due */
	size_t closure_count, closure_room, closures_past;
};

struct reservations {
	const struct machine *machine;
	struct node *nodes;
	double now;
	uint64_t pass;
	bool has_closures;
	uint64_t releases;         /* counted from 1 */
	size_t recent[RECENT_MAX]; /* the nodes of the last ones, in a ring */
	/* Scratch, an item for each node. */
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
	ARRAY_CREATE(reservations->nodes, count);
	ARRAY_CREATE(reservations->times, count);
	ARRAY_CREATE(reservations->ranked, count);
	if (!reservations->nodes || !reservations->times ||
	    !reservations->ranked) {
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
		free(reservations->nodes[i].closures);
	}
	free(reservations->nodes);
	free(reservations->times);
	free(reservations->ranked);
	free(reservations);
}

int reservations_add_closure(struct reservations *reservations,
			     const struct closure *closure)
{
	struct node *node = &reservations->nodes[closure->node];

	if (ARRAY_PUSH(node->closures, node->closure_count, node->closure_room,
		       closure) < 0)
		return -1;
	reservations->has_closures = true;
	return 0;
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
	if (ARRAY_RESERVE(steps->at, steps->room, steps->count + 1))
		return -1;
	memmove(&steps->at[index + 1], &steps->at[index],
		(steps->count++ - index) * sizeof(step));
	steps->at[index] = step;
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

static int close_off(struct node *node, double now)
{
	while (node->closures_past < node->closure_count &&
	       node->closures[node->closures_past]->until <= now)
		node->closures_past++;
	for (size_t i = node->closures_past; i < node->closure_count; i++)
		if (book(&node->future, &node->closures[i]->amounts,
			 fmax(node->closures[i]->from, now),
			 node->closures[i]->until))
			return -1;
	return 0;
}

static int draw_up(struct reservations *reservations, struct node *node)
{
	struct steps *future = &node->future;

	if (node->future_pass == reservations->pass)
		return 0;
	if (ARRAY_RESERVE(future->at, future->room, node->returns.count + 1))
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
	return close_off(node, reservations->now);
}

int reservations_begin(struct reservations *reservations, double now)
{
	reservations->now = now;
	reservations->pass++;
	for (size_t i = 0; reservations->has_closures &&
			   i < reservations->machine->node_count;
	     i++) {
		struct node *node = &reservations->nodes[i];

		if (node->closures_past < node->closure_count &&
		    draw_up(reservations, node))
			return -1;
	}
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

size_t reservations_find(const struct reservations *reservations,
			 const struct shape *shape, double secs, size_t *nodes,
			 size_t most)
{
	const struct machine *machine = reservations->machine;
	const struct node_set *set = &machine->partitions[shape->partition];
	double now = reservations->now;
	size_t found = 0;

	for (size_t i = 0; i < set->count && found < most; i++) {
		size_t index = set->nodes[i];
		const struct node *node = &reservations->nodes[index];
		const struct amounts *need = shape_need(shape, machine, index);

		if (amounts_fit(need, &node->free) &&
		    (node->future_pass != reservations->pass ||
		     earliest(&node->future, need, now, now, secs) == now))
			nodes[found++] = index;
	}
	return found;
}

static double earliest_on(const struct reservations *reservations, size_t node,
			  const struct shape *shape, double from, double latest,
			  double secs)
{
	return earliest(&reservations->nodes[node].future,
			shape_need(shape, reservations->machine, node), from,
			latest, secs);
}

int reservations_can_begin(struct reservations *reservations, size_t node,
			   const struct shape *shape, double secs,
			   double before, bool *can)
{
	if (draw_up(reservations, &reservations->nodes[node]))
		return -1;
	*can = earliest_on(reservations, node, shape, reservations->now, before,
			   secs) < before;
	return 0;
}

/* Each node need only be searched up to the best time so far. */
static double lone_start(const struct reservations *reservations,
			 const struct shape *shape, const struct node_set *set,
			 double secs, double from, double latest, size_t *node)
{
	double best = INFINITY;

	for (size_t i = 0; i < set->count && best > from; i++) {
		double time = earliest_on(reservations, set->nodes[i], shape,
					  from, latest, secs);

		if (time < best && time <= latest) {
			best = latest = time;
			*node = set->nodes[i];
		}
	}
	return best;
}

/* The first time at which enough nodes are free together. */
static double common_start(struct reservations *reservations,
			   const struct shape *shape,
			   const struct node_set *set, double secs,
			   double start, double latest, size_t *nodes)
{
	double *times = reservations->times;

	for (size_t i = 0; i < set->count; i++)
		times[i] = -INFINITY;
	while (start <= latest && isfinite(start)) {
		size_t found = 0, later = 0;

		for (size_t i = 0; i < set->count; i++) {
			if (times[i] < start)
				times[i] =
					earliest_on(reservations, set->nodes[i],
						    shape, start, latest, secs);
			if (times[i] > start)
				reservations->ranked[later++] = times[i];
			else
				nodes[found++] = set->nodes[i];
			if (found == shape->nodes)
				return start;
		}
		start = stats_select(reservations->ranked, later,
				     shape->nodes - found - 1);
	}
	return INFINITY;
}

int reservations_earliest(struct reservations *reservations,
			  const struct shape *shape, double secs, double latest,
			  double *start, size_t *nodes)
{
	const struct node_set *set =
		&reservations->machine->partitions[shape->partition];

	if (*start > latest || isinf(*start)) {
		*start = INFINITY;
		return 0;
	}
	for (size_t i = 0; i < set->count; i++)
		if (draw_up(reservations, &reservations->nodes[set->nodes[i]]))
			return -1;
	*start =
		(shape->nodes == 1 ? lone_start(reservations, shape, set, secs,
						*start, latest, nodes)
				   : common_start(reservations, shape, set,
						  secs, *start, latest, nodes));
	return 0;
}

int reservations_reserve(struct reservations *reservations, size_t index,
			 const struct shape *shape, double from, double until)
{
	struct node *node = &reservations->nodes[index];

	if (draw_up(reservations, node))
		return -1;
	return book(&node->future,
		    shape_need(shape, reservations->machine, index), from,
		    until);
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
