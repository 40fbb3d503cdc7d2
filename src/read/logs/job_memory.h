/* Jobs' memory from sacct. Steps are folded into their jobs as they are read,
 * so memory grows with the jobs and not with the rows. */
#ifndef READ_LOGS_JOB_MEMORY_H
#define READ_LOGS_JOB_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#include "util/diag.h"
#include "util/pool.h"

/* One run of a job. What is unknown is NULL or NAN. Equal names are the same
 * pointer. */
struct job_memory {
	const char *id, *cluster, *account, *user, *partition, *name, *gpu_type;
	double submit_time, start_time, end_time, elapsed_secs;
	double limit_mib, nodes, gpus;

	/* The largest over the steps; 0 where none was measured. */
	double peak_mib;
	double node_peak_mib; /* at least this much was needed on one node */
	double gpu_peak_mib, gpu_util_percent; /* summed over the GPUs */

	bool has_job_row, has_state, has_steps;
	bool unfinished, out_of_memory;
	bool odd_state; /* a row of it has a State that sacct does not print */
	bool estimated; /* the peak is the largest task's, times the tasks */
	bool unknown_tasks; /* so the peak may be many times higher */
	bool has_launched;  /* a step of srun was measured */
};

struct memory_log {
	struct pool *pool;
	struct job_memory *jobs; /* in the order of the input */
	size_t count;
	size_t files_passed, lines_passed; /* that were no table, or no row */
	struct diag first_passed;          /* FILE:LINE */
};

/* Call memory_log_release() after either, whatever the result. */
int memory_log_read(struct memory_log *found, const char *const *paths,
		    size_t count, struct diag *err);

/* The live cluster's jobs between two times. */
int memory_log_ask(struct memory_log *found, double since, double until,
		   struct diag *err);

void memory_log_release(struct memory_log *found);

/* The median memory of the live cluster's nodes in MiB, or NAN. */
double memory_log_ask_node(void);

#endif
