/* How usage fades and when it is cleared. */
#ifndef CORE_DECAY_H
#define CORE_DECAY_H

#include <time.h>

#include "core/policy.h"

/* What is left of usage after secs; 1 for a half-life of 0. This is Slurm's
 * approximation, (1 - 0.693 / half-life) for each second, so that the books
 * agree with priority/multifactor's. */
double decay_factor(double half_life_secs, double secs);

/* What running for secs adds to usage for each unit billed, when a pass charges
 * it at once: new usage fades over its own interval. */
double decay_charge(double half_life_secs, double secs);

/* The same for a stretch of many passes, one every period_secs. */
double decay_charge_steady(double half_life_secs, double period_secs,
			   double secs);

/* What running from one time to another is worth at a third, later one. */
double decay_worth(const struct policy *policy, double from, double to,
		   double time);

/* The first reset later than the given time, at local midnight. 0 when the
 * period has none. */
time_t decay_next_reset(enum reset_period period, time_t after);

#endif
