#include "config.h"

#include "sim/engine/deferred.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "util/array.h"

#define NO_JOB SIZE_MAX

struct gate_state {
	size_t missing; /* conditions; 0 once it is open */
	double opens;
	size_t first; /* of the jobs that wait at it */
};

int deferred_init(struct deferred *deferred,
		  const struct dependencies *dependencies)
{
	*deferred = (struct deferred){
		.dependencies = dependencies,
		.missing = array_create(dependencies->condition_count,
					sizeof(size_t)),
		.gates = array_create(dependencies->gate_count,
				      sizeof(struct gate_state)),
	};
	if (!deferred->missing || !deferred->gates)
		return -1;
	for (size_t i = 0; i < dependencies->condition_count; i++)
		deferred->missing[i] = dependencies->conditions[i].events;
	for (size_t i = 0; i < dependencies->gate_count; i++)
		deferred->gates[i] =
			(struct gate_state){ dependencies->gates[i].conditions,
					     0, NO_JOB };
	return 0;
}

void deferred_release(struct deferred *deferred)
{
	job_list_release(&deferred->jobs);
	heap_release(&deferred->due);
	free(deferred->missing);
	free(deferred->gates);
	free(deferred->behind);
}

static int schedule(struct deferred *deferred, size_t job, double earliest)
{
	return heap_push(&deferred->due,
			 fmax(deferred->jobs.at[job].submit, earliest), job);
}

int deferred_add(struct deferred *deferred, const struct sim_job *job)
{
	size_t index = deferred->jobs.count;
	int number = job_ties(job)->gate;

	if (job_list_add(&deferred->jobs, job) ||
	    ARRAY_RESERVE(deferred->behind, deferred->behind_room, index + 1))
		return -1;
	if (number < 0)
		return schedule(deferred, index, 0);

	struct gate_state *gate = &deferred->gates[number];

	if (!gate->missing)
		return schedule(deferred, index, gate->opens);
	deferred->behind[index] = gate->first;
	gate->first = index;
	return 0;
}

static int fulfil(struct deferred *deferred, const struct condition *condition,
		  double now)
{
	struct gate_state *gate = &deferred->gates[condition->gate];

	if (!gate->missing)
		return 0;
	gate->opens = fmax(gate->opens, now + condition->delay_secs);
	if (--gate->missing)
		return 0;
	for (size_t job = gate->first; job != NO_JOB;
	     job = deferred->behind[job])
		if (schedule(deferred, job, gate->opens))
			return -1;
	return 0;
}

int deferred_signal(struct deferred *deferred, const struct sim_job *job,
		    bool started, double now)
{
	for (const struct awaited *by = job_ties(job)->awaited; by;
	     by = by->next) {
		const struct condition *condition =
			&deferred->dependencies->conditions[by->condition];

		if (condition->on_start == started &&
		    !--deferred->missing[by->condition] &&
		    fulfil(deferred, condition, now))
			return -1;
	}
	return 0;
}

double deferred_next_time(const struct deferred *deferred)
{
	return deferred->due.count ? deferred->due.items[0].key : INFINITY;
}

struct sim_job deferred_pop(struct deferred *deferred)
{
	struct heap_item next = heap_pop(&deferred->due);
	struct sim_job job = deferred->jobs.at[next.id];

	deferred->jobs.at[next.id].submit = NAN;
	job.submit = next.key;
	return job;
}
