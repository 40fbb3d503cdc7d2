/* The usage and the limits' counters in Slurm's associations and QOS. All of
 * this needs the locks of usage_lock(). */
#ifndef TICKET_USAGE_H
#define TICKET_USAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "compat.h"
#include "state.h"

/* Write on associations and QOS, read on TRES. Take controller locks first. */
void usage_lock(void);
void usage_unlock(void);

/* Scale all usage by factor, but for NoDecay QOS; or clear all of it, on a
 * reset. Also clears the run-seconds, for the caller to count again. */
void usage_fade(double factor, bool reset);

/* What one job adds, before its UsageFactor. */
struct charge {
	double secs;
	double faded_secs; /* the same, decayed */
	double billing;
	int64_t run_secs; /* of its time limit; negative gives them back */
};

/* Charge the job's association, the ancestors, its QOS and its partition's.
 * Needs the job lock too. */
void usage_charge(const job_record_t *job, const struct charge *charge);

/* Append all usage to a state. Returns a figure that changes when associations
 * or QOS come or go. */
uint64_t usage_save(struct state *state);

/* Put a state's usage in place of Slurm's. A failure changes nothing. */
int usage_restore(const struct state *state);

#endif
