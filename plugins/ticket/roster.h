/* The ids of all jobs, kept between passes: walking slurmctld's list misses the
 * cache at every step, while an array can be fetched ahead. */
#ifndef TICKET_ROSTER_H
#define TICKET_ROSTER_H

#include <stddef.h>
#include <stdint.h>

#include "compat.h"

/* How many jobs ahead a loop asks for memory. */
#define PREFETCH_AHEAD 16

/* Ask for a member of a record that may have been freed. Nothing is read. */
#define PREFETCH(record, type, member)                                         \
	__builtin_prefetch((const char *)(record) + offsetof(type, member))

/* For a function that only prefetches: GCC drops a call that has no effect. */
#define PREFETCHER static inline __attribute__((always_inline)) void

struct roster_job {
	uint32_t id;
	const void *hint; /* where its record last was; only to prefetch */
};

/* A cleared roster is empty. */
struct roster {
	struct roster_job *jobs; /* by id */
	size_t count, room;
	uint32_t highest_id;
	/* The jobs that are not pending. Valid while the job lock is held. */
	job_record_t **started;
	size_t started_count, started_room;
};

/* Make the roster exact, under the job lock. -1 when memory runs out. */
int roster_refresh(struct roster *roster);

/* The next job with an id above *id, which is moved to it. Ids are given out in
 * turn, so this looks only a little way. Needs the job lock. */
job_record_t *roster_next_new(uint32_t *id);

void roster_clear(struct roster *roster);

#endif
