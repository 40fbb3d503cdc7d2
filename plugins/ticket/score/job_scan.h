/* Finding all jobs, from the last pass's sheet: walking slurmctld's list misses
 * the cache at every step, while an array can be fetched ahead. All of this but
 * job_scan_clear() needs the job lock. */
#ifndef TICKET_SCORE_JOB_SCAN_H
#define TICKET_SCORE_JOB_SCAN_H

#include <stddef.h>
#include <stdint.h>

#include "host/compat.h"
#include "host/crew.h"
#include "score/pass_jobs.h"

/* The jobs that are not pending. Valid while the job lock is held. A cleared
 * roster is empty. */
struct job_scan {
	job_record_t **started;
	size_t count, room;
};

/* Give the last pass's sheet an entry for every job, and list the started ones.
 * The entry of a job that has changed loses its mark, and that of one which was
 * purged its record too. The caller dismisses the crew. -1 when memory runs
 * out.
 */
int job_scan_all(struct job_scan *roster, struct pass_jobs *sheet,
		 struct crew *crew);

/* The next job with an id above *id, which is moved to it. Ids are given out in
 * turn, so this looks only a little way. */
job_record_t *job_scan_next_new(uint32_t *id);

/* A hash, never 0, of what slurmctld changes in a waiting job without telling
 * the plugin and without changing its priority. */
uint32_t job_scan_mark(const job_record_t *job);

void job_scan_clear(struct job_scan *roster);

#endif
