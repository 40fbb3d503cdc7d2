#include "config.h"

#include "sim/work/sizing.h"

#include <math.h>

#include "util/heap.h"

#define DEFAULT_LOAD 0.85
#define DEFAULT_SLOTS 16

static double width_of(const struct trace_job *job, bool gpus)
{
	return job->run_secs > 0 ? ceil(fmax(gpus ? job->gpus : job->cpus, 0))
				 : 0;
}

/* The most that the trace records as in use at once; 0 without start times. */
static int peak_use(const struct trace *trace, bool gpus, double *peak)
{
	struct heap changes = { 0 };
	double used = 0;
	int result = 0;

	*peak = 0;
	for (size_t i = 0; i < trace->count && !result; i++) {
		const struct trace_job *job = &trace->jobs[i];

		/* Ends have the lower ids, so they come first. */
		if (!isnan(job->start_time) && width_of(job, gpus) > 0)
			result = heap_push(&changes, job->start_time,
					   trace->count + i) ||
				 heap_push(&changes,
					   job->start_time + job->run_secs, i);
	}
	while (changes.count) {
		size_t id = heap_pop(&changes).id;
		double width = width_of(&trace->jobs[id % trace->count], gpus);

		used += id < trace->count ? -width : width;
		*peak = fmax(*peak, used);
	}
	heap_release(&changes);
	return -result;
}

static double size_for_load(const struct trace *trace, bool gpus)
{
	double work = 0, widest = 0, first = INFINITY, last = -INFINITY;

	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_job *job = &trace->jobs[i];
		double width = width_of(job, gpus);

		if (width == 0)
			continue;
		work += width * job->run_secs;
		widest = fmax(widest, width);
		first = fmin(first, job->submit_time);
		last = fmax(last, job->submit_time + job->run_secs);
	}
	return widest ? fmax(widest, ceil(work / (last - first) / DEFAULT_LOAD))
		      : 0;
}

static int for_trace(struct snapshot *snapshot, const struct trace *trace,
		     struct node_group *pool)
{
	const char *how = "the most that the trace has in use at once";

	if (trace->processors > 0) {
		pool->cpus = trace->processors;
		return 0;
	}
	if (peak_use(trace, false, &pool->cpus) ||
	    peak_use(trace, true, &pool->gpus))
		return -1;
	if (pool->cpus == 0 && pool->gpus == 0) {
		how = "which the trace loads to 85%, or which just holds its "
		      "widest job";
		pool->gpus = size_for_load(trace, true);
		pool->cpus = size_for_load(trace, false);
	}
	return snapshot_note(snapshot,
			     "No cluster was given, so this is a default: one "
			     "pool, %s. Waits depend on that above all; state "
			     "the real cluster with --cluster.",
			     how);
}

static int for_queue(struct snapshot *snapshot, struct node_group *pool)
{
	const struct model *model = snapshot->model;

	pool->cpus = DEFAULT_SLOTS;
	for (size_t i = 0; i < model->job_count; i++) {
		pool->cpus = fmax(pool->cpus, 4 * model->jobs[i].cpus);
		pool->gpus = fmax(pool->gpus, 4 * model->jobs[i].gpus);
	}
	return snapshot_note(
		snapshot,
		"The input describes no cluster, so this is a default: one "
		"pool of %d CPUs, or four times the widest job. Shares and the "
		"order of jobs carry over to the real one, but times do not; "
		"state it with --cluster.",
		DEFAULT_SLOTS);
}

int sizing_choose(struct snapshot *snapshot, const struct trace *trace,
		  struct node_group *pool)
{
	*pool = (struct node_group){ 0 };
	return trace ? for_trace(snapshot, trace, pool)
		     : for_queue(snapshot, pool);
}
