/* A ranker's insides, for ranker.c and ranker_score.c. */
#ifndef SIM_ENGINE_RANKER_PRIVATE_H
#define SIM_ENGINE_RANKER_PRIVATE_H

#include <math.h>
#include <stdint.h>

#include "core/score/scorer.h"
#include "sim/engine/lineup.h"
#include "sim/engine/ranker.h"

#define NO_JOB SIZE_MAX
#define UNSCORED INFINITY /* as a rank: at the end of its lane */

/* As in Slurm, a job that another can preempt goes last, and one with a
 * reservation first. Then tiers count, then a lift, and then priority. */
#define LIFT_STEP 0x1p32
#define TIER_STEP 0x1p33
#define RESERVATION_STEP 0x1p49
#define VICTIM_STEP 0x1p50

struct ranked_lane {
	struct lasting_terms lasting; /* if lanes are in order of age */
	struct turn_steps turns;      /* likewise */
	bool has_lasting, is_wide;
	int partition;
	double standing; /* all of a key that counts before a lift */
};

struct ranker {
	const struct workload *workload;
	const struct rules *rules;
	struct job_list *jobs;
	struct backlog *queue;
	struct limiter *limiter;

	struct model *model; /* our copy, whose usage moves */
	struct scorer *scorer;
	struct demand *demand;
	struct ledger *ledger; /* NULL when no priority depends on usage */
	struct turns *turns;   /* NULL when no priority depends on them */
	struct guard *guard;   /* NULL when it is off */
	size_t *lifted;        /* for each partition */
	struct ranked_lane *lanes;
	size_t lane_count, lane_room;

	bool by_age; /* lanes are in order of age */
	double pass_time;
	bool stale;    /* a pass is due */
	bool unscored; /* jobs have come since the last */
};

/* The job as the core sees it. */
struct job ranker_describe(const struct ranker *ranker,
			   const struct sim_job *job);

/* Whether a limit stops a lane's job of this time limit. */
bool ranker_is_blocked(const struct ranker *ranker, size_t lane, double secs);

/* A waiting job's rank in its lane. */
double ranker_rank(const struct ranker *ranker, size_t job);

/* The backlog's key_of() where lanes are in order of age. */
double ranker_key_by_age(void *ranker, size_t lane,
			 const struct waiter *waiter);

#endif
