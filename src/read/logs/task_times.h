/* Run times from a table of task,cpu,gpu, or from sacct: there a task is a job
 * name, and its time on a kind is the median of its completed jobs. */
#ifndef READ_LOGS_TASK_TIMES_H
#define READ_LOGS_TASK_TIMES_H

#include <stdbool.h>
#include <stddef.h>

#include "util/diag.h"
#include "util/pool.h"

/* A job name of sacct that gives no pair of times. */
struct lone_task {
	const char *name;
	bool on_gpu; /* the one kind on which it completed */
};

struct task_times {
	struct pool *pool;
	const char **names; /* each different */
	double *cpu, *gpu;  /* above 0; INFINITY on one where it cannot run */
	size_t count;
	bool in_secs; /* otherwise in the input's own unit */

	/* From sacct: the jobs behind the times, and what was left out. */
	size_t jobs, jobs_incomplete;
	struct lone_task *lone;
	size_t lone_count;
	size_t files_passed; /* in folders, without a table */
};

/* Fails unless there is a task. Call task_times_release() whatever the result.
 */
int task_times_read(struct task_times *times, const char *const *paths,
		    size_t count, struct diag *err);
void task_times_release(struct task_times *times);

#endif
