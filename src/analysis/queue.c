#include "config.h"

#include "analysis/queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/position.h"
#include "util/array.h"
#include "core/array_tasks.h"

struct entry {
	struct position_entry position;
	size_t row;
};

static int by_place(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->position.group != b->position.group)
		return a->position.group < b->position.group ? -1 : 1;
	if (a->position.place != b->position.place)
		return a->position.place < b->position.place ? -1 : 1;
	return (a->row > b->row) - (a->row < b->row);
}

static int fill(struct ordered_queue *queue, const struct model *model,
		const struct scores *scores, struct position_entry *positions,
		struct entry *entries)
{
	for (size_t i = 0; i < model->job_count; i++) {
		const struct terms *terms = &scores->jobs[i];

		positions[i] = position_job(
			&model->jobs[i],
			terms->priority ? (double)terms->priority : NAN);
	}
	if (position_place(positions, model->job_count) < 0)
		return -1;
	for (size_t i = 0; i < model->job_count; i++) {
		if (positions[i].competes && positions[i].place > 0)
			entries[queue->count++] =
				(struct entry){ positions[i], i };
		else
			queue->unknown += positions[i].competes;
	}
	qsort(entries, queue->count, sizeof(*entries), by_place);
	for (size_t i = 0; i < queue->count; i++)
		queue->rows[i] = entries[i].row;
	return 0;
}

int queue_order(struct ordered_queue *queue, const struct model *model,
		const struct scores *scores)
{
	struct position_entry *positions =
		array_create(model->job_count, sizeof(*positions));
	struct entry *entries =
		array_create(model->job_count, sizeof(*entries));
	int result = -1;

	*queue = (struct ordered_queue){ 0 };
	queue->rows = array_create(model->job_count, sizeof(*queue->rows));
	if (positions && entries && queue->rows)
		result = fill(queue, model, scores, positions, entries);
	free(entries);
	free(positions);
	return result;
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
