/* How a simulated cluster chooses what to run. */
#ifndef SIM_ENGINE_RULES_H
#define SIM_ENGINE_RULES_H

#include <stddef.h>

#include "core/policy.h"

enum order {
	ORDER_PRIORITY,
	ORDER_FIFO,
	ORDER_SHORTEST, /* by time limit */
	ORDER_SRPT,     /* by true remaining time, with preemption */
};

/* What a job that cannot start does to those behind it. */
enum backfill {
	BACKFILL_CONSERVATIVE, /* every such job gets a reservation */
	BACKFILL_EASY,         /* the first in each partition does */
	BACKFILL_NONE,         /* the first closes its partition's nodes */
	BACKFILL_GREEDY,       /* nothing */
};

/* By the values above, up to a NULL. */
extern const char *const order_names[];
extern const char *const backfill_names[];

/* The default of Slurm's bf_max_job_test. */
#define RULES_DEPTH 500

struct rules {
	enum order order;
	enum backfill backfill;
	/* Conservative backfill gives up on a partition after so many jobs that
	 * cannot start. */
	size_t depth;
	struct policy policy;
};

#endif
