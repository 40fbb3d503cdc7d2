/* The usage and the limits' counters in Slurm's associations and QOS. All of
 * this needs the locks of usage_lock(). */
#ifndef TICKET_USAGE_USAGE_H
#define TICKET_USAGE_USAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "host/compat.h"
#include "usage/state.h"

/* Write on associations and QOS, read on TRES. Take controller locks first. */
void usage_lock(void);
void usage_unlock(void);

/* Scale all usage by a factor, but for NoDecay QOS; or clear all of it. */
void usage_decay(double factor);
void usage_reset(void);

/* What one job adds, before its UsageFactor. */
struct charge {
	double secs;
	double faded_secs; /* the same, decayed */
	double billing;
	int64_t run_secs; /* of its time limit; negative gives them back */
	/* Those that were counted before, so that rounding does not add up. */
	int64_t earlier_run_secs;
};

/* Charge the job's association, the ancestors, its QOS and its partition's.
 * Needs the job lock too. */
void usage_charge(const job_record_t *job, const struct charge *charge);

/* Give run-seconds back to the QOS of the job's partition alone. */
void usage_release_partition(const job_record_t *job, int64_t run_secs);

/* A figure that changes with the usage of any association or QOS. Of the tree
 * it reads only the root. */
uint64_t usage_digest(void);

/* A weighted sum, modulo 2^64, of the run-seconds that the root association and
 * all QOS count; and what each of a job's run-seconds adds to that sum, once
 * its UsageFactor has been applied. */
uint64_t usage_run_sum(void);
uint64_t usage_run_weight(const job_record_t *job);

/* A job's run-seconds with its UsageFactor; 0 unless limits are enforced. */
int64_t usage_run_secs(const job_record_t *job, int64_t secs);

/* Set all run-seconds to 0, for the caller to count again. */
void usage_clear_run_secs(void);

/* Append all usage to a state. Returns a figure that changes when associations
 * or QOS come or go. */
uint64_t usage_save(struct state *state);

/* Put a state's usage in place of Slurm's. A failure changes nothing. */
int usage_restore(const struct state *state);

#endif
