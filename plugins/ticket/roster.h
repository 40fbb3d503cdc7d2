/* The ids of all jobs, kept between passes: walking slurmctld's list misses the
 * cache at every step, while an array can be fetched ahead. */
#ifndef TICKET_ROSTER_H
#define TICKET_ROSTER_H

#include <stddef.h>
#include <stdint.h>

#include "compat.h"
#include "prefetch.h"

struct roster_job {
	uint32_t id;
	uint32_t priority; /* these two as at the last refresh */
	uint32_t mark;     /* see roster_mark(); 0 if it must be read again */
	const void *hint;  /* where its record last was; only to prefetch */
};

/* A cleared roster is empty. */
struct roster {
	struct roster_job *jobs; /* by id */
	size_t count, room;
	uint32_t highest_id;
	bool site_factors;
	/* The jobs that are not pending. Valid while the job lock is held. */
	job_record_t **started;
	size_t started_count, started_room;
};

/* Make the roster exact, under the job lock. -1 when memory runs out. */
int roster_refresh(struct roster *roster);

/* The next job with an id above *id, which is moved to it. Ids are given out in
 * turn, so this looks only a little way. Needs the job lock. */
job_record_t *roster_next_new(uint32_t *id);

/* A hash, never 0, of what slurmctld changes in a waiting job without telling
 * the plugin and without changing its priority. Needs the job lock. */
uint32_t roster_mark(const job_record_t *job);

/* Have a job read again, whatever its mark. */
void roster_unmark(struct roster *roster, uint32_t id);

void roster_clear(struct roster *roster);

#endif
