/* Finding all jobs, starting from the last pass's list of them. Walking
 * slurmctld's own list misses the cache at every step, while an array can be
 * fetched ahead, and can be taken in slices. All but job_scan_clear() need the
 * job lock. */
#ifndef TICKET_SCORE_JOB_SCAN_H
#define TICKET_SCORE_JOB_SCAN_H

#include <stddef.h>
#include <stdint.h>

#include "host/compat.h"
#include "score/pass_jobs.h"
#include "timing.h"

/* The jobs that were not pending when the scan reached them. It starts
 * zeroed. */
struct job_scan {
	struct started_job {
		uint32_t id;
		const job_record_t *record; /* only to prefetch */
	} * started;
	size_t count, room;
};

/* Bring the last pass's jobs up to date with the queue, and list the started
 * ones. A job that has changed loses its change_hash, and a purged one its
 * record too. The caller has taken the read lock with timing_lock(), and this
 * yields it between slices. Returns -1 when memory runs out. */
int job_scan_all(struct job_scan *scan, struct pass_jobs *jobs,
		 struct timing *timing);

/* The next job with an id above *id, which is moved to it. Ids are given out in
 * turn, so this looks only a little way. */
job_record_t *job_scan_next_new(uint32_t *id);

/* A hash, never 0, of what slurmctld changes in a waiting job without telling
 * the plugin and without changing its priority. */
uint32_t job_scan_hash(const job_record_t *job, enum hash_depth depth,
		       time_t now);

void job_scan_clear(struct job_scan *scan);

#endif
