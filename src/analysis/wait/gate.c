/* Holds, dependencies, begin times and array throttles. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job_name job_name_of(const struct job *job)
{
	const char *part =
		job->recorded ? job->recorded->listing->part_id : NULL;
	const char *tasks = part ? strchr(part, '_') : NULL;
	struct job_name name;

	if (tasks && tasks[1 + strspn(tasks + 1, "0123456789")])
		snprintf(name.text, sizeof(name.text), "%.*s_[%.60s%s]",
			 (int)fmin((double)(tasks - part), 24), part, tasks + 1,
			 strlen(tasks + 1) > 60 ? "..." : "");
	else
		snprintf(name.text, sizeof(name.text), "%s",
			 part ? part : job->id);
	return name;
}

size_t gate_numbered(const struct waits *waits, const char *id, size_t *end)
{
	const struct numbered_row *rows = waits->state->numbered;
	unsigned long long number = strtoull(id, NULL, 10);
	size_t bounds[2];

	for (int past = 0; past < 2; past++) {
		size_t low = 0, high = waits->model->job_count;

		while (low < high) {
			size_t middle = low + (high - low) / 2;

			if (rows[middle].number < number ||
			    (past && rows[middle].number == number))
				low = middle + 1;
			else
				high = middle;
		}
		bounds[past] = low;
	}
	*end = bounds[1];
	return bounds[0];
}

bool gate_is_named(const struct job *job, const char *name)
{
	const char *task = strchr(name, '_');
	struct job_name own = job_name_of(job);

	/* A task that has no record yet is in the array's. */
	return !task || task[1] == '*' || !strcmp(own.text, name) ||
	       strchr(own.text, '[');
}

/* Rows are worked out by rising number, and a job depends on earlier ones. */
static bool can_be_met(const struct waits *waits,
		       const struct dependency *dependency)
{
	size_t end, first;

	if (dependency->failed)
		return false;
	if (!dependency->job)
		return true;
	first = gate_numbered(waits, dependency->job, &end);
	/* An array's tasks ask for the same, so one tells of all. */
	return first == end ||
	       !waits->rows[waits->best[waits->state->numbered[first].row]]
			.never ||
	       (end - first > 1 && strchr(dependency->job, '_') &&
		!strchr(dependency->job, '*'));
}

static bool depends_in_vain(const struct waits *waits,
			    const struct job_rules *rules)
{
	size_t hopeless = 0;

	for (size_t i = 0; i < rules->dependency_count; i++)
		hopeless += !can_be_met(waits, &rules->dependencies[i]);
	return hopeless &&
	       (!rules->any_dependency || hopeless == rules->dependency_count);
}

void gate_find(const struct waits *waits, size_t row, struct wait *wait)
{
	const struct job *job = &waits->model->jobs[row];
	const struct job_rules *rules = job_rules(job);
	struct slurm_reason reason = reason_of(job);

	if (job->phase == PHASE_HELD &&
	    reason.obstacle != OBSTACLE_NO_SUCH_NODES)
		wait->gate = GATE_HELD;
	else if (reason.gate != GATE_OPEN)
		wait->gate = reason.gate;
	else if (rules->dependency_count)
		wait->gate = GATE_DEPENDENCY;
	else if (isfinite(job->eligible_time) &&
		 job->eligible_time > waits->now + 1 && !rules->reservation)
		wait->gate = GATE_BEGIN_TIME;
	if ((reason.gate == GATE_DEPENDENCY && reason.never) ||
	    depends_in_vain(waits, rules)) {
		wait->gate = GATE_DEPENDENCY;
		wait->never = wait->never_met = true;
		wait->never_unsure = false;
	}
}
