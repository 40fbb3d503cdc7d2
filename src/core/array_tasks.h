/* The tasks of a job array that Slurm still lists as one job. */
#ifndef CORE_ARRAY_TASKS_H
#define CORE_ARRAY_TASKS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"

/* A walk over them. A job of no array has none. */
struct array_tasks {
	const char *array; /* the array's id, up to the _ */
	int array_length;
	bool cut;        /* there are more than Slurm has listed */
	size_t throttle; /* only so many may run at once; 0 for any */

	const char *rest;
	unsigned long next, last, step;
};

struct array_tasks array_tasks_of(const struct job *job);
bool array_tasks_next(struct array_tasks *tasks, unsigned long *task);

size_t array_tasks_count(const struct job *job);

/* The same, or fewer if a throttle lets only so many run: struct job's tasks.
 */
uint32_t array_tasks_at_once(const struct job *job);

/* Whether the job is, or holds, what squeue would call id: 5_3 or 16+1. */
bool array_tasks_include(const struct job *job, const char *id);

#endif
