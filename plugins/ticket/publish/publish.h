/* Writing a pass's priorities into Slurm's job records. */
#ifndef TICKET_PUBLISH_PUBLISH_H
#define TICKET_PUBLISH_PUBLISH_H

#include <stdbool.h>

#include "score/pass_jobs.h"

/* Score a job from its record and write that. Returns whether it changed. */
typedef bool publish_afresh_f(job_record_t *job, const struct scoring *scoring);

/* Write the jobs that have something to write, finding each record by its id. A
 * job that has changed since it was scored goes to afresh instead. Returns how
 * many priorities changed. Needs the job write lock. */
size_t publish_jobs(struct pass_jobs *jobs, const struct scoring *scoring,
		    publish_afresh_f *afresh);

#endif
