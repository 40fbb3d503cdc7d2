/* The jobs that compete, in the order that the scheduler takes them. */
#ifndef ANALYSIS_QUEUE_H
#define ANALYSIS_QUEUE_H

#include <stddef.h>

#include "core/model.h"
#include "core/score/scores.h"

struct ordered_queue {
	size_t *rows; /* of the model's jobs: by partition, then best first */
	size_t count;
	size_t unknown; /* left out, as their priority is unknown */
};

/* Returns -1 when memory runs out. Call queue_release() whatever the result. */
int queue_order(struct ordered_queue *queue, const struct model *model,
		const struct scores *scores);
void queue_release(struct ordered_queue *queue);

/* Jobs, counted as squeue lists them: once however many partitions they wait
 * in, and a waiting array as one job of many tasks. Start from zeros. */
struct job_tally {
	size_t jobs, tasks;
	const char *last; /* the id that was added last */
};

/* Add rows in the model's order. Returns whether this one is a new job. */
bool job_tally_add(struct job_tally *tally, const struct job *job);

/* How many tasks a row stands for: 1, but for a waiting array. */
size_t job_task_count(const struct job *job);

#endif
