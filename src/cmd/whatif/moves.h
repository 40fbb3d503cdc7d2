/* Who rises and who falls between two orders, of users or of jobs. */
#ifndef CMD_WHATIF_MOVES_H
#define CMD_WHATIF_MOVES_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/position.h"

enum before_after {
	BEFORE,
	AFTER,
	MOMENT_COUNT
};

struct move {
	/* Its row in each model; -1 where it does not exist. */
	int row[MOMENT_COUNT];
	/* The value is a fairshare factor or a priority; NAN without a row. */
	struct position_entry at[MOMENT_COUNT];
	bool named;      /* a change was about it */
	size_t overtook; /* how many it was behind and is now ahead of */
};

struct moves {
	/* Those that compete at either moment first; among them the largest
	 * change of place first, then of value. */
	struct move *items;
	size_t count;
	size_t changed;  /* have another value, both being known */
	size_t climbers; /* overtook someone */
	size_t unknown;  /* exist afterwards, but their value is unknown */
};

/* Given the rows, and the positions without their places, work out the rest.
 * Returns -1 when memory runs out. */
int moves_finish(struct moves *moves);

/* NAN unless it competes at that moment, and its value is known. */
double move_place(const struct move *move, enum before_after moment);

/* Whether both values are known, and differ by more than rounding. */
bool move_changed(const struct move *move);

/* Whether a was behind b and is now ahead of it, both competing throughout. */
bool move_overtakes(const struct move *a, const struct move *b);

/* Fill best with the most moves that overtook the most, or, when by is not
 * NULL, with the best placed of those that by overtook. Returns how many. */
size_t moves_select(const struct moves *moves, const struct move *by,
		    const struct move **best, size_t most);

#endif
