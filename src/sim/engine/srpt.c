#include "config.h"

#include "sim/engine/srpt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/engine/backlog.h"
#include "util/array.h"

struct runner {
	double end; /* if it is not paused */
	size_t job, lane;
};

struct runners {
	struct runner *at;
	size_t count, room;
};

struct srpt {
	const struct workload *workload;
	struct job_list *jobs;
	double now, next_end;
	struct backlog queue; /* by time left */
	struct amounts *free; /* for each node */
	/* By time left, which all of them lose at the same rate. */
	struct runners running;
	struct runners chosen, paused; /* of the deal in hand */
};

static int append(struct runners *list, struct runner runner)
{
	if (list->count == list->room &&
	    ARRAY_RESERVE(list->at, list->room, list->count + 1))
		return -1;
	list->at[list->count++] = runner;
	return 0;
}

/* Take the first nodes that have room, if there are enough. */
static bool occupy(struct srpt *srpt, size_t lane)
{
	const struct machine *machine = &srpt->workload->machine;
	const struct shape *shape = &srpt->workload->shapes[lane];
	const struct node_set *set = &machine->partitions[shape->partition];
	size_t missing = shape->nodes, tried = 0;

	for (; missing && tried < set->count; tried++) {
		size_t node = set->nodes[tried];

		missing -= amounts_fit(shape_need(shape, machine, node),
				       &srpt->free[node]);
	}
	for (size_t i = 0; !missing && i < tried; i++) {
		size_t node = set->nodes[i];
		const struct amounts *need = shape_need(shape, machine, node);

		if (amounts_fit(need, &srpt->free[node]))
			amounts_add(&srpt->free[node], need, -1);
	}
	return !missing;
}

static int choose(struct srpt *srpt, struct runner runner)
{
	if (runner.end < srpt->next_end)
		srpt->next_end = runner.end;
	return append(&srpt->chosen, runner);
}

/* Offer room to the waiting jobs that go before a running one. */
static int offer_before(struct srpt *srpt, double left, size_t job)
{
	const struct heap *walk = &srpt->queue.walk;

	while (walk->count && walk->items[0].key <= left) {
		size_t lane;
		struct waiter next = *backlog_peek(&srpt->queue, &lane);

		if (next.rank == left && next.job > job)
			break;
		if (!occupy(srpt, lane)) {
			backlog_pass(&srpt->queue, 1, 0);
			continue;
		}
		backlog_take(&srpt->queue);
		if (choose(srpt, (struct runner){ srpt->now + next.rank,
						  next.job, lane }))
			return -1;
	}
	return 0;
}

static int deal_to(struct srpt *srpt, struct runner runner)
{
	if (runner.end <= srpt->now) {
		struct sim_job *job = &srpt->jobs->at[runner.job];

		job->end = runner.end;
		job->start = fmax(job->end - job->run_secs, job->submit);
		return 0;
	}
	if (offer_before(srpt, runner.end - srpt->now, runner.job))
		return -1;
	return occupy(srpt, runner.lane) ? choose(srpt, runner)
					 : append(&srpt->paused, runner);
}

static int deal(struct srpt *srpt)
{
	const struct machine *machine = &srpt->workload->machine;
	struct runners before = srpt->running;

	memcpy(srpt->free, machine->nodes,
	       machine->node_count * sizeof(*srpt->free));
	srpt->chosen.count = srpt->paused.count = 0;
	srpt->next_end = INFINITY;
	if (backlog_walk(&srpt->queue))
		return -1;
	for (size_t i = 0; i < before.count; i++)
		if (deal_to(srpt, before.at[i]))
			return -1;
	if (offer_before(srpt, INFINITY, 0))
		return -1;
	srpt->running = srpt->chosen;
	srpt->chosen = before;

	for (size_t i = 0; i < srpt->paused.count; i++) {
		const struct runner *paused = &srpt->paused.at[i];
		struct waiter waiter = { paused->end - srpt->now, paused->job,
					 0 };

		if (backlog_add(&srpt->queue, paused->lane, waiter))
			return -1;
	}
	return 0;
}

static int admit(struct srpt *srpt, struct sim_job job)
{
	struct waiter waiter = { job.run_secs, srpt->jobs->count, 0 };

	job.start = job.end = NAN;
	if (job_list_add(srpt->jobs, &job))
		return -1;
	return backlog_add(&srpt->queue,
			   srpt->workload->requests[job.request].shape, waiter);
}

static int play(struct srpt *srpt, const struct arrivals *arrivals,
		bool *overloaded)
{
	const struct job_list *coming = &arrivals->jobs;
	size_t next = 0;

	while (!*overloaded) {
		srpt->now = srpt->next_end;
		if (next < coming->count && coming->at[next].submit < srpt->now)
			srpt->now = coming->at[next].submit;
		if (isinf(srpt->now) || srpt->now > arrivals->stop_time)
			break;
		while (next < coming->count &&
		       coming->at[next].submit <= srpt->now)
			if (admit(srpt, coming->at[next++]))
				return -1;
		if (deal(srpt))
			return -1;
		*overloaded = arrivals->backlog_max &&
			      srpt->queue.waiting > arrivals->backlog_max;
	}
	return 0;
}

int srpt_run(const struct workload *workload, const struct arrivals *arrivals,
	     struct schedule *schedule)
{
	struct srpt srpt = { .workload = workload,
			     .jobs = &schedule->jobs,
			     .next_end = INFINITY };
	int result = -1;

	ARRAY_CREATE(srpt.free, workload->machine.node_count);
	while (srpt.queue.lane_count < workload->shape_count &&
	       !backlog_add_lane(&srpt.queue, srpt.queue.lane_count))
		continue;
	if (srpt.free && srpt.queue.lane_count == workload->shape_count)
		result = play(&srpt, arrivals, &schedule->overloaded);
	backlog_release(&srpt.queue);
	free(srpt.free);
	free(srpt.running.at);
	free(srpt.chosen.at);
	free(srpt.paused.at);
	return result;
}
