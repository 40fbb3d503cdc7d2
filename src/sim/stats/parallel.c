#include "config.h"

#include "sim/stats/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

struct batch {
	const struct workers *workers;
	int (*task)(size_t, void *, struct diag *);
	void *context;
	size_t count;

	pthread_mutex_t lock; /* guards the rest */
	size_t next, done;
	size_t failed; /* the lowest index that did; count if none */
	struct diag why;
};

/* Inside a Slurm job the affinity mask is the allocation. */
static size_t usable_cores(void)
{
	cpu_set_t mask;
	long cores = sysconf(_SC_NPROCESSORS_ONLN);

	if (!sched_getaffinity(0, sizeof(mask), &mask))
		cores = CPU_COUNT(&mask);
	return cores > 0 ? (size_t)cores : 1;
}

static void *work(void *argument)
{
	struct batch *batch = argument;
	struct diag why = { "" };

	pthread_mutex_lock(&batch->lock);
	while (batch->next < batch->count && batch->failed == batch->count) {
		size_t index = batch->next++;

		pthread_mutex_unlock(&batch->lock);
		bool failed = batch->task(index, batch->context, &why) < 0;
		pthread_mutex_lock(&batch->lock);

		if (failed && index < batch->failed) {
			batch->failed = index;
			batch->why = why;
		}
		batch->done++;
		if (batch->workers->progress)
			batch->workers->progress(batch->workers->title,
						 batch->done, batch->count);
	}
	pthread_mutex_unlock(&batch->lock);
	return NULL;
}

int parallel_run(const struct workers *workers, size_t count,
		 int (*task)(size_t index, void *context, struct diag *err),
		 void *context, struct diag *err)
{
	struct batch batch = {
		.workers = workers,
		.task = task,
		.context = context,
		.count = count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.failed = count,
	};
	pthread_t others[PARALLEL_THREADS_MAX];
	size_t wanted = workers->threads ? workers->threads : usable_cores();
	size_t started = 0;

	/* A thread that cannot start only makes the batch slower. */
	while (started + 1 < wanted && started + 1 < count &&
	       started < PARALLEL_THREADS_MAX &&
	       !pthread_create(&others[started], NULL, work, &batch))
		started++;
	work(&batch);
	while (started)
		pthread_join(others[--started], NULL);
	pthread_mutex_destroy(&batch.lock);

	if (batch.failed == count)
		return 0;
	if (workers->progress && batch.done < count)
		workers->progress(workers->title, count, count);
	return diag_fail(err, "%s", batch.why.text);
}
