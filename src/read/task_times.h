/* Run times from a table of task,cpu,gpu, or from sacct: there a task is a job
 * name, and its time on a kind is the median of its completed jobs. */
#ifndef READ_TASK_TIMES_H
#define READ_TASK_TIMES_H

#include "core/diag.h"
#include "core/task_times.h"

/* Fails unless there is a task. Call task_times_release() whatever the result.
 */
int task_times_read(struct task_times *times, const char *const *paths,
		    size_t count, struct diag *err);
void task_times_release(struct task_times *times);

#endif
