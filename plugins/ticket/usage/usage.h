/* The usage and the limits' counters in Slurm's associations and QOS. All of
 * this needs the locks of usage_lock(). */
#ifndef TICKET_USAGE_USAGE_H
#define TICKET_USAGE_USAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "host/compat.h"
#include "host/idmap.h"
#include "usage/state.h"

/* Write on associations and QOS, read on TRES. Take controller locks first. */
void usage_lock(void);
void usage_unlock(void);

/* Scaling all usage by a factor, but for NoDecay QOS; or clearing all of it, on
 * a reset. It also clears the run-seconds, for the caller to count again.
 *
 * Most associations have no job running, and their turn need not come while the
 * job lock is held. So begin, which does the QOS; fade each job's associations
 * before charging it; and leave the rest to usage_fade_and_save(). */
struct fading {
	double factor, no_decay_factor;
	struct idmap done; /* by address */
	bool all_done;
};

void usage_fade_begin(struct fading *fading, double factor, bool reset);
void usage_fade_for(struct fading *fading, const job_record_t *job);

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

/* Give run-seconds back to the QOS of the job's partition alone. */
void usage_release_partition(const job_record_t *job, int64_t run_secs);

/* A figure that changes with the usage of any association or QOS. Of the tree
 * it reads only the root. */
uint64_t usage_digest(void);

/* End a fading, and append all usage to a state. Returns a figure that changes
 * when associations or QOS come or go. */
uint64_t usage_fade_and_save(struct fading *fading, struct state *state);

/* Put a state's usage in place of Slurm's. A failure changes nothing. */
int usage_restore(const struct state *state);

#endif
