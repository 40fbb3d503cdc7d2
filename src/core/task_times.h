/* How long tasks take on a CPU and on a GPU. */
#ifndef CORE_TASK_TIMES_H
#define CORE_TASK_TIMES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/pool.h"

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

#endif
