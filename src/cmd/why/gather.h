/* Asking the live cluster for no more than a question needs. */
#ifndef CMD_WHY_GATHER_H
#define CMD_WHY_GATHER_H

#include <stdbool.h>

#include "cmd/why/why.h"

/* A queue of up to so many jobs is cheap to list whole, and to simulate. */
#define SHORT_QUEUE 2000

struct gathered {
	struct snapshot *snapshot;
	struct why *why;
	bool whole; /* the queue is short, and every job was listed */
};

/* Start from zeros, and call gathered_release() whatever the result. */
int gather(struct gathered *gathered, const struct why_query *query,
	   struct diag *err);
void gathered_release(struct gathered *gathered);

#endif
