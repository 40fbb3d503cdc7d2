/* What import_trace.c and import_queue.c share. Calls that return int give -1
 * when memory runs out. */
#ifndef SIM_WORK_JOB_IMPORT_PRIVATE_H
#define SIM_WORK_JOB_IMPORT_PRIVATE_H

#include <math.h>

#include "sim/work/job_import.h"

/* Rounded up, and 0 if it is unknown. */
static inline double import_amount(double amount)
{
	return amount > 0 ? ceil(amount) : 0;
}

/* Set job->request, or it to -1 and *why not. A partition of -1 is the first
 * that fits. row is as for workload_request(). */
int import_request(struct workload *workload, struct ask ask,
		   const struct job *row, struct sim_job *job,
		   enum oddity *why);

/* The time limit of a job that has its request; NAN if nothing limits it. */
double import_time_limit(const struct workload *workload,
			 const struct sim_job *job, double stated);

/* Hold a job to the dependencies, throttle and so on of a snapshot's row. */
int import_rules(struct workload *workload, const struct job *row,
		 struct sim_job *job);

#endif
