#include "config.h"

#include "analysis/queue.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/position.h"
#include "util/array.h"
#include "core/array_tasks.h"

static int by_place(const void *left, const void *right, void *context)
{
	const struct position_entry *positions = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	int order = position_compare(&positions[a], &positions[b]);

	return order ? order : (a > b) - (a < b);
}

int queue_order(struct ordered_queue *queue, const struct model *model,
		const struct scores *scores)
{
	SCRATCH(struct position_entry, positions, model->job_count);

	*queue = (struct ordered_queue){ 0 };
	ARRAY_CREATE(queue->rows, model->job_count);
	if (!positions || !queue->rows)
		return -1;
	for (size_t i = 0; i < model->job_count; i++) {
		uint32_t priority = scores->jobs[i].priority;

		positions[i] = position_job(&model->jobs[i], priority);
		if (positions[i].competes && priority)
			queue->rows[queue->count++] = i;
		else
			queue->unknown += positions[i].competes;
	}
	qsort_r(queue->rows, queue->count, sizeof(size_t), by_place, positions);
	return 0;
}

void queue_release(struct ordered_queue *queue)
{
	free(queue->rows);
}

size_t job_task_count(const struct job *job)
{
	size_t tasks = array_tasks_count(job);

	return tasks ? tasks : 1;
}

bool job_tally_add(struct job_tally *tally, const struct job *job)
{
	if (tally->last && strcmp(tally->last, job->id) == 0)
		return false;
	tally->last = job->id;
	tally->jobs++;
	tally->tasks += job_task_count(job);
	return true;
}
