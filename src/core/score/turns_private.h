/* What turns.c and turns_sort.c share. */
#ifndef CORE_SCORE_TURNS_PRIVATE_H
#define CORE_SCORE_TURNS_PRIVATE_H

#include <stddef.h>
#include <stdint.h>

/* A job's place in a line. It has all that lining up needs, because looking a
 * job up would miss the cache. */
struct turn_place {
	/* The keys of the order, each lowest first: held / due at the level
	 * below, the other terms negated, and the job's id above its index. */
	uint64_t load, total, serial;
	double amount, half_array;
	double sum; /* of due / (due + held), over the levels so far */
	uint32_t levels;
};

/* spare needs room for count places, and runs for one more. */
void turns_sort(struct turn_place *places, size_t count,
		struct turn_place *spare, uint32_t *runs);

#endif
