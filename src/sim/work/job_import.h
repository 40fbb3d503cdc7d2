/* Filling a workload, whose machine is built, with jobs. Those that cannot run
 * on it are counted in its oddities. */
#ifndef SIM_WORK_JOB_IMPORT_H
#define SIM_WORK_JOB_IMPORT_H

#include <stdbool.h>

#include "core/trace.h"
#include "sim/work/workload.h"
#include "util/diag.h"

/* Time 0 is the first submission. A job without a limit is planned by its run
 * time. */
int job_import_trace(struct workload *workload, const struct trace *trace,
		     struct diag *err);

/* The snapshot's running and waiting jobs, each to run up to its limit; without
 * one, for default_secs. Time 0 is that of the snapshot. */
int job_import_queue(struct workload *workload, double default_secs,
		     struct diag *err);

/* The same with waiting jobs only, a few for each user, that renew themselves.
 * If nobody waits, every user gets one. */
int job_import_saturating(struct workload *workload, double default_secs,
			  struct diag *err);

#endif
