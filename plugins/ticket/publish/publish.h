/* Writing a scored sheet into Slurm's job records. */
#ifndef TICKET_PUBLISH_PUBLISH_H
#define TICKET_PUBLISH_PUBLISH_H

#include <stdbool.h>

#include "host/crew.h"
#include "score/pass_jobs.h"

/* Score a job from its record and write that. Returns whether it changed. */
typedef bool publish_afresh_f(job_record_t *job, const struct scoring *scoring);

/* Write the entries that have something to write, finding each job by its id.
 * Those that events have overtaken go to afresh instead. Returns how many
 * priorities changed. Needs the job write lock; the caller dismisses the crew.
 */
size_t publish_jobs(struct pass_jobs *sheet, const struct scoring *scoring,
		    publish_afresh_f *afresh, struct crew *crew);

#endif
