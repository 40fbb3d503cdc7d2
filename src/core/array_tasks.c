#include "config.h"

#include "core/array_tasks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/snapshot.h"

/* Slurm's highest MaxArraySize allows no more. */
#define TASK_MAX 4000000

static const char *part_id_of(const struct job *job)
{
	return job->recorded ? job->recorded->listing->part_id : NULL;
}

struct array_tasks array_tasks_of(const struct job *job)
{
	const char *id = part_id_of(job);
	const char *mark = id ? strchr(id, '_') : NULL;
	const char *most = mark ? strchr(mark, '%') : NULL;

	if (!mark)
		return (struct array_tasks){ .rest = "", .next = 1 };
	return (struct array_tasks){
		.array = id,
		.array_length = (int)(mark - id),
		.cut = strstr(mark, "...") != NULL,
		.throttle = most ? strtoul(most + 1, NULL, 10) : 0,
		.rest = mark + 1 + (mark[1] == '['), /* as sacct has it */
		.next = 1
	};
}

static bool read_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return *number <= TASK_MAX;
}

/* Move on to the next FIRST[-LAST[:STEP]]. */
static bool read_range(struct array_tasks *tasks)
{
	const char *at = tasks->rest;
	unsigned long first, last, step = 1;

	tasks->rest = "";
	if (!read_number(&at, &first))
		return false;
	last = first;
	if (*at == '-' && (at++, !read_number(&at, &last)))
		return false;
	if (*at == ':' && (at++, !read_number(&at, &step)))
		return false;
	if (*at == '.' || last < first || !step)
		return false;
	tasks->rest = *at == ',' ? at + 1 : "";
	tasks->next = first;
	tasks->last = last;
	tasks->step = step;
	return true;
}

bool array_tasks_next(struct array_tasks *tasks, unsigned long *task)
{
	if (tasks->next > tasks->last && !read_range(tasks))
		return false;
	*task = tasks->next;
	tasks->next += tasks->step;
	return true;
}

size_t array_tasks_count(const struct job *job)
{
	struct array_tasks tasks = array_tasks_of(job);
	size_t count = 0;

	while (read_range(&tasks))
		count += (tasks.last - tasks.next) / tasks.step + 1;
	return count;
}

uint32_t array_tasks_at_once(const struct job *job)
{
	size_t count = array_tasks_count(job);
	size_t throttle = array_tasks_of(job).throttle;

	if (throttle && throttle < count)
		count = throttle;
	return count < TASK_MAX ? (uint32_t)count : TASK_MAX;
}

bool array_tasks_include(const struct job *job, const char *id)
{
	struct array_tasks tasks = array_tasks_of(job);
	size_t length = (size_t)tasks.array_length + 1;
	unsigned long task;

	if (!tasks.array)
		return part_id_of(job) && !strcmp(part_id_of(job), id);
	if (strncmp(id, tasks.array, length) != 0)
		return false;
	id += length;
	if (!read_number(&id, &task) || *id)
		return false;
	while (read_range(&tasks))
		if (task >= tasks.next && task <= tasks.last &&
		    (task - tasks.next) % tasks.step == 0)
			return true;
	return false;
}
