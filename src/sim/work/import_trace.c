/* The jobs of a log. */
#include "config.h"

#include "sim/work/job_import_private.h"

#include <stdlib.h>
#include <string.h>

#include "core/limits/rules.h"
#include "core/array_tasks.h"
#include "sim/work/closures.h"
#include "util/units.h"

/* How long Slurm's backfill takes a job without a limit to run. */
#define UNLIMITED_SECS (365 * DAY_SECS)

struct trace_import {
	struct workload *workload;
	bool by_account;
	/* The snapshot's rows by their own ids, or else by their arrays'. */
	struct key_index rows;
	/* By id, the place in traced of a job whose last run was preempted. */
	struct key_index preempted;
	size_t preempted_count;
};

/* Whether partitions are named after the accounts of jobs that name none. */
static bool goes_by_account(const struct model *model,
			    const struct trace *trace)
{
	for (size_t i = 0; i < trace->count; i++)
		if (!trace->jobs[i].partition && trace->jobs[i].account &&
		    model_find_partition(model, trace->jobs[i].account) >= 0)
			return true;
	return false;
}

static struct ask ask_of_trace(const struct model *model,
			       const struct trace_job *from,
			       const char *partition)
{
	return (struct ask){
		.partition =
			partition ? model_find_partition(model, partition) : -1,
		.qos = from->qos ? model_find_qos(model, from->qos) : -1,
		.total = { { [RESOURCE_CPU] = import_amount(
				     isnan(from->cpus) ? from->gpus
						       : from->cpus),
			     [RESOURCE_MEM] = import_amount(from->mem_mib),
			     [RESOURCE_GPU] = import_amount(from->gpus) } },
		.nodes = import_amount(from->nodes),
		.billing = from->billing > 0 ? from->billing : 0,
		.tres = from->tres,
	};
}

static int index_rows(struct trace_import *import)
{
	const struct model *model = import->workload->model;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *row = &model->jobs[i];
		struct array_tasks tasks = array_tasks_of(row);

		if (!row->id || !row->recorded ||
		    !row->recorded->listing->rules)
			continue;

		int *slot = tasks.array
				    ? key_index_slot(&import->rows, tasks.array,
						     (size_t)tasks.array_length)
				    : key_index_slot(&import->rows, row->id,
						     strlen(row->id));

		if (!slot)
			return -1;
		if (*slot < 0 || row->phase != PHASE_RUNNING)
			*slot = (int)i;
	}
	return 0;
}

/* Set *row to the snapshot's listing of a job or of its array, or to NULL. */
static int find_row(struct trace_import *import, const char *id,
		    const struct job **row)
{
	*row = NULL;
	if (!id || !import->rows.tree)
		return 0;

	int *slot = key_index_slot(&import->rows, id, strcspn(id, "_"));

	if (slot && *slot >= 0)
		*row = &import->workload->model->jobs[*slot];
	return slot ? 0 : -1;
}

/* A log tells only when a job became eligible. Where the snapshot tells what
 * held it back, that is simulated instead, from the time of the snapshot on. */
static int follow_row(struct workload *workload, const struct job *row,
		      const struct trace_job *from, struct sim_job *job)
{
	if (import_rules(workload, row, job))
		return -1;
	if (!job->ties->rules->dependency_count && job->ties->throttle < 0)
		return 0;

	double held = fmin(from->held_secs,
			   fmax(from->submit_time - workload->model->now, 0));

	job->submit = fmax(job->submit - held, 0);
	if (!job->ties->rules->dependency_count)
		job->recorded_wait_secs += held;
	return 0;
}

static bool can_be_requeued(const struct workload *workload,
			    const struct sim_job *job)
{
	const struct preempt_rules *rules = &workload->preemption;
	int class = workload->requests[job->request].preempt_class;

	return class >= 0 && rules->classes[class].depth &&
	       rules->classes[class].requeues;
}

/* The runs of a job that the simulation may preempt and requeue by itself
 * become one job, as long as the longest of them. Any other run is a job. */
static int add_run(struct trace_import *import, const struct trace_job *from,
		   const struct sim_job *job)
{
	struct job_list *traced = &import->workload->traced;
	bool goes_on =
		from->preempted && can_be_requeued(import->workload, job);

	if (!from->id || !(goes_on || import->preempted_count))
		return job_list_add(traced, job);

	int *slot =
		key_index_slot(&import->preempted, from->id, strlen(from->id));

	if (!slot)
		return -1;

	int place = *slot;

	if (place >= 0 && traced->at[place].submit <= job->submit) {
		struct sim_job *first = &traced->at[place];

		first->run_secs = fmax(first->run_secs, job->run_secs);
		first->limit_secs = fmax(first->limit_secs, job->limit_secs);
		first->recorded_wait_secs += job->recorded_wait_secs;
	} else {
		place = (int)traced->count;
		if (job_list_add(traced, job))
			return -1;
	}
	*slot = goes_on ? place : -1;
	import->preempted_count += goes_on;
	return 0;
}

static void set_times(struct workload *workload, const struct trace_job *from,
		      struct sim_job *job)
{
	job->submit = from->submit_time - workload->epoch;
	job->recorded_wait_secs = from->start_time - from->submit_time;
	if (job->recorded_wait_secs < 0)
		job->recorded_wait_secs = 0;
	job->limit_secs = import_time_limit(
		workload, job,
		from->limit_secs > 0 ? from->limit_secs : from->run_secs);
	if (isnan(job->limit_secs))
		job->limit_secs = fmax(UNLIMITED_SECS, from->run_secs);
	job->run_secs = fmin(from->run_secs, job->limit_secs);
	workload->oddities[ODD_CUT_SHORT] += job->run_secs < from->run_secs;
	workload->oddities[ODD_STILL_RUNNING] += from->running;
}

static int add_traced(struct trace_import *import, const struct trace_job *from)
{
	struct workload *workload = import->workload;
	const char *partition = import->by_account && !from->partition
					? from->account
					: from->partition;
	struct ask ask = ask_of_trace(workload->model, from, partition);
	struct sim_job job = { .id = from->id, .request = -1 };
	enum oddity why = ODD_NO_RUN_TIME;
	const struct job *row;

	if (find_row(import, from->id, &row))
		return -1;
	if (row)
		ask.reservation = closures_reservation(
			workload, job_rules(row)->reservation);
	if (from->run_secs > 0 && partition && ask.partition < 0)
		why = ODD_NO_PARTITION;
	else if (from->run_secs > 0 &&
		 import_request(workload, ask, NULL, &job, &why))
		return -1;
	if (job.request < 0) {
		workload->oddities[why]++;
		return 0;
	}
	set_times(workload, from, &job);
	job.assoc = workload_assoc(workload, from->account, from->user,
				   from->partition);
	if (job.assoc < 0 || (row && follow_row(workload, row, from, &job)))
		return -1;
	return add_run(import, from, &job);
}

static int add_all(struct trace_import *import, const struct trace *trace,
		   struct diag *err)
{
	struct workload *workload = import->workload;

	if (index_rows(import))
		return diag_no_memory(err);
	for (size_t i = 0; i < trace->count; i++) {
		if (add_traced(import, &trace->jobs[i]))
			return diag_no_memory(err);
		if (workload->model->assoc_count > LIMIT_ASSOCS)
			return diag_fail(err,
					 "the trace has more than the limit of "
					 "%d associations",
					 LIMIT_ASSOCS);
	}
	return dependencies_link(workload, &workload->traced, true)
		       ? diag_no_memory(err)
		       : 0;
}

static int by_id(const void *left, const void *right)
{
	const struct sim_job *a = left, *b = right;

	return strverscmp(a->id, b->id);
}

/* Of the jobs of one second Slurm takes the lowest id first, and a task has its
 * array's. sacct lists tasks by ids of their own, and so further down. */
static void order_tasks(struct job_list *jobs)
{
	for (size_t first = 0, end; first < jobs->count; first = end) {
		bool numbered = true, has_tasks = false;

		for (end = first;
		     end < jobs->count &&
		     jobs->at[end].submit == jobs->at[first].submit;
		     end++) {
			const char *id = jobs->at[end].id;

			numbered &= id && !id[strspn(id, "0123456789_+")];
			has_tasks |= id && strchr(id, '_');
		}
		if (numbered && has_tasks)
			qsort(&jobs->at[first], end - first, sizeof(*jobs->at),
			      by_id);
	}
}

int job_import_trace(struct workload *workload, const struct trace *trace,
		     struct diag *err)
{
	struct model *model = workload->model;
	struct trace_import import = { .workload = workload,
				       .by_account =
					       goes_by_account(model, trace) };
	size_t known = model->assoc_count;

	workload->epoch = trace->count ? INFINITY : 0;
	for (size_t i = 0; i < trace->count; i++)
		if (trace->jobs[i].submit_time < workload->epoch)
			workload->epoch = trace->jobs[i].submit_time;
	workload->oddities[ODD_NO_SUBMIT_TIME] = trace->undated_count;

	int result = add_all(&import, trace, err);

	key_index_release(&import.rows);
	key_index_release(&import.preempted);
	if (result)
		return -1;
	job_list_sort(&workload->traced);
	order_tasks(&workload->traced);
	if (known > 1 && model->assoc_count > known &&
	    snapshot_note(workload->snapshot,
			  "Users and accounts of the trace that the share tree "
			  "lacks (%zu) were given one share each.",
			  model->assoc_count - known))
		return diag_no_memory(err);
	return 0;
}
