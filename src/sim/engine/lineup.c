#include "config.h"

#include "sim/engine/lineup.h"

#include "core/score/turns.h"
#include "util/array.h"

#define SINGLE_JOBS 16

size_t lineup_batch(size_t depth)
{
	return depth < SINGLE_JOBS ? 1 : depth / 2;
}

int lineup_add(struct turn_steps *steps, const struct waiter *waiter,
	       double turn)
{
	if (steps->count == steps->room &&
	    ARRAY_RESERVE(steps->at, steps->room, steps->count + 1))
		return -1;
	if (steps->count && turn > steps->at[steps->count - 1].turn)
		turn = steps->at[steps->count - 1].turn;
	steps->at[steps->count++] =
		(struct turn_step){ waiter->rank, waiter->job, waiter->serial,
				    turn };
	return 0;
}

double lineup_turn(const struct turn_steps *steps, const struct waiter *waiter)
{
	size_t low = 1, high = steps->count;

	if (!high)
		return TURN_FIRST;
	while (low < high) {
		const struct turn_step *step = &steps->at[(low + high) / 2];

		if (step->rank > waiter->rank ||
		    (step->rank == waiter->rank &&
		     step->serial > waiter->serial))
			high = (low + high) / 2;
		else
			low = (low + high) / 2 + 1;
	}
	return steps->at[low - 1].turn;
}
