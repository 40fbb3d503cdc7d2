/* How a simulated cluster chooses what to run. */
#ifndef SIM_ENGINE_RULES_H
#define SIM_ENGINE_RULES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/limits/limits.h"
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
	/* After so many jobs that cannot start, conservative backfill tries in
	 * each partition only those before the first that cannot. */
	size_t depth;
	double window_secs; /* it reserves no further ahead; 0 for no bound */
	bool by_tier; /* fifo heeds PriorityTier, as priority/basic does */
	struct policy policy;
	const struct limits *limits; /* borrowed; NULL for the snapshot's */
};

static inline double rules_window_secs(const struct rules *rules)
{
	return rules->backfill == BACKFILL_CONSERVATIVE &&
			       rules->window_secs > 0
		       ? rules->window_secs
		       : INFINITY;
}

#endif
