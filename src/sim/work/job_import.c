#include "config.h"

#include "sim/work/job_import.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/work/array_tasks.h"
#include "util/array.h"
#include "util/units.h"

/* How long Slurm's backfill takes a job without a limit to run. */
#define UNLIMITED_SECS (365 * DAY_SECS)
#define SATURATING_JOBS_MAX 8

static double whole(double amount)
{
	return amount > 0 ? ceil(amount) : 0;
}

static bool asks_for_something(const struct workload *workload,
			       const struct ask *ask)
{
	const struct amounts *all = &workload->machine.total;

	return all->of[RESOURCE_CPU] * ask->total.of[RESOURCE_CPU] > 0 ||
	       all->of[RESOURCE_GPU] * ask->total.of[RESOURCE_GPU] > 0;
}

/* Set job->request, or *why not. A partition of -1 is the first that fits. */
static int resolve(struct workload *workload, struct ask ask,
		   const struct job *row, struct sim_job *job, enum oddity *why)
{
	int last = ask.partition < 0
			   ? (int)workload->machine.partition_count - 1
			   : ask.partition;

	job->request = -1;
	*why = ODD_NO_SIZE;
	if (!asks_for_something(workload, &ask))
		return 0;
	*why = ODD_NO_PARTITION;
	for (int i = ask.partition < 0 ? 0 : last;
	     i <= last && job->request < 0; i++) {
		if (!workload->machine.partitions[i].count)
			continue;
		*why = ODD_TOO_WIDE;
		ask.partition = i;
		if (workload_request(workload, &ask, row, &job->request))
			return -1;
	}
	if (job->request >= 0 && ask.total.of[RESOURCE_GPU] > 0 &&
	    workload->machine.total.of[RESOURCE_GPU] > 0)
		workload->leading = RESOURCE_GPU;
	return 0;
}

/* NAN if nothing limits the job. */
static double limit_of(const struct workload *workload,
		       const struct sim_job *job, double stated)
{
	int partition = workload->requests[job->request].ask.partition;
	double most = workload->model->partitions[partition].max_time_secs;
	double limit = fmin(stated > 0 ? stated : NAN, most > 0 ? most : NAN);

	return isfinite(limit) ? limit : NAN;
}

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
		.total = { { [RESOURCE_CPU] =
				     whole(isnan(from->cpus) ? from->gpus
							     : from->cpus),
			     [RESOURCE_MEM] = whole(from->mem_mib),
			     [RESOURCE_GPU] = whole(from->gpus) } },
		.nodes = whole(from->nodes),
		.billing = from->billing > 0 ? from->billing : 0,
	};
}

static int add_traced(struct workload *workload, const struct trace_job *from,
		      bool by_account)
{
	const char *partition = by_account && !from->partition
					? from->account
					: from->partition;
	struct ask ask = ask_of_trace(workload->model, from, partition);
	struct sim_job job = { .id = from->id,
			       .request = -1,
			       .submit = from->submit_time - workload->epoch };
	enum oddity why = ODD_NO_RUN_TIME;

	if (from->run_secs > 0 && partition && ask.partition < 0)
		why = ODD_NO_PARTITION;
	else if (from->run_secs > 0 && resolve(workload, ask, NULL, &job, &why))
		return -1;
	if (job.request < 0) {
		workload->oddities[why]++;
		return 0;
	}
	job.limit_secs = limit_of(workload, &job,
				  from->limit_secs > 0 ? from->limit_secs
						       : from->run_secs);
	if (isnan(job.limit_secs))
		job.limit_secs = fmax(UNLIMITED_SECS, from->run_secs);
	job.run_secs = fmin(from->run_secs, job.limit_secs);
	workload->oddities[ODD_CUT_SHORT] += job.run_secs < from->run_secs;
	job.assoc = workload_assoc(workload, from->account, from->user,
				   from->partition);
	return job.assoc < 0 ? -1 : job_list_add(&workload->traced, &job);
}

int job_import_trace(struct workload *workload, const struct trace *trace,
		     struct diag *err)
{
	struct model *model = workload->model;
	bool by_account = goes_by_account(model, trace);
	size_t known = model->assoc_count;

	workload->epoch = trace->count ? INFINITY : 0;
	for (size_t i = 0; i < trace->count; i++)
		if (trace->jobs[i].submit_time < workload->epoch)
			workload->epoch = trace->jobs[i].submit_time;
	for (size_t i = 0; i < trace->count; i++) {
		if (add_traced(workload, &trace->jobs[i], by_account))
			return diag_no_memory(err);
		if (model->assoc_count > LIMIT_ASSOCS)
			return diag_fail(err,
					 "the trace has more than the limit of "
					 "%d associations",
					 LIMIT_ASSOCS);
	}
	job_list_sort(&workload->traced);
	if (known > 1 && model->assoc_count > known &&
	    snapshot_note(workload->snapshot,
			  "Users and accounts of the trace that the share tree "
			  "lacks (%zu) were given one share each.",
			  model->assoc_count - known))
		return diag_no_memory(err);
	return 0;
}

/* How long ago a job began to age, as far as its recorded points tell. */
static double recorded_age(const struct model *model, const struct job *row)
{
	const struct policy *policy = model->given_policy;

	if (!row->given || !policy || !(policy->weight[TERM_AGE] > 0))
		return 0;
	return fmax(row->given->points[TERM_AGE] / policy->weight[TERM_AGE] *
			    policy->max_age_secs,
		    0);
}

/* Put the row on the simulation's clock, and let its age and fairshare move. */
static int revive(struct model *model, struct job *row)
{
	row->accrue_time -= model->now;
	row->eligible_time -= model->now;
	if (!isfinite(row->accrue_time))
		row->accrue_time = -recorded_age(model, row);
	if (!isfinite(row->eligible_time))
		row->eligible_time = row->accrue_time;
	if (!row->given)
		return 0;

	struct given_terms *given = pool_alloc(model->pool, sizeof(*given));

	if (!given)
		return -1;
	*given = *row->given;
	given->points[TERM_AGE] = given->points[TERM_FAIRSHARE] = NAN;
	given->points[TERM_LIFT] = NAN;
	row->given = given;
	return 0;
}

static struct ask ask_of_row(const struct workload *workload,
			     const struct job *row)
{
	const struct model *model = workload->model;
	double cpus = tres_list_get(&row->tres, model_find_tres(model, "cpu"));
	double mem = tres_list_get(&row->tres, model_find_tres(model, "mem"));
	bool only_gpus = workload->machine.total.of[RESOURCE_CPU] == 0;

	return (struct ask){
		.partition = row->partition,
		.qos = row->qos,
		.total = { { [RESOURCE_CPU] = fmax(
				     whole(cpus > 0 ? cpus : row->cpus), 1),
			     [RESOURCE_MEM] = whole(mem),
			     [RESOURCE_GPU] = only_gpus && isnan(row->gpus)
						      ? 1
						      : whole(row->gpus) } },
		.nodes = whole(row->nodes),
	};
}

struct queue_import {
	struct workload *workload;
	double default_secs;
	bool saturate;
	size_t *taken; /* for each association that the snapshot had */
	size_t assoc_count;
	size_t sizeless, limitless, hindered, throttled, cut;
	const char *hindrance; /* the reason of one such job */
};

static void set_times(struct queue_import *import, const struct job *row,
		      struct sim_job *job)
{
	const struct workload *workload = import->workload;

	job->limit_secs =
		isnan(row->time_limit_secs)
			? NAN
			: limit_of(workload, job, row->time_limit_secs);
	if (isnan(job->limit_secs)) {
		job->limit_secs = limit_of(workload, job, import->default_secs);
		import->limitless++;
	} else if (row->phase == PHASE_RUNNING && row->recorded) {
		double ran = workload->model->now -
			     row->recorded->listing->start_time;

		job->limit_secs = fmax(job->limit_secs - fmax(ran, 0), 1);
	}
	/* For the sort only: running jobs first, then the oldest. */
	job->submit =
		row->phase == PHASE_RUNNING ? -INFINITY : row->eligible_time;
	job->run_secs = job->limit_secs;
}

/* Count what the simulation will not know about a job. */
static void count_guesses(struct queue_import *import, const struct job *row)
{
	static const char *const modelled[] = { "None", "Priority",
						"Resources" };
	const char *reason =
		row->recorded ? row->recorded->listing->reason : NULL;

	import->sizeless += isnan(row->cpus) && !row->tres.count;
	if (!reason || import->saturate || row->phase != PHASE_ELIGIBLE)
		return;
	for (size_t i = 0; i < COUNT_OF(modelled); i++)
		if (!strcmp(reason, modelled[i]))
			return;
	import->hindered++;
	import->hindrance = reason;
}

/* The tasks of an array that wait as one job each take their own turn. */
static int add_tasks(struct queue_import *import, const struct job *row,
		     struct sim_job job)
{
	struct workload *workload = import->workload;
	struct array_tasks tasks = array_tasks_of(row);
	unsigned long task;

	if (import->saturate || array_tasks_count(row) < 2)
		return job_list_add(&workload->queued, &job);
	import->throttled += tasks.throttled;
	import->cut += tasks.cut;
	while (array_tasks_next(&tasks, &task)) {
		char id[64];

		snprintf(id, sizeof(id), "%.*s_%lu", tasks.array_length,
			 tasks.array, task);
		job.id = pool_text(workload->model->pool, id, strlen(id));
		if (!job.id || job_list_add(&workload->queued, &job))
			return -1;
	}
	return 0;
}

/* Returns 1 if the row was taken, 0 with *why if not, or -1. */
static int add_queued(struct queue_import *import, struct job row,
		      enum oddity *why)
{
	struct workload *workload = import->workload;
	struct sim_job job = { .id = row.id,
			       .assoc = row.assoc,
			       .flags = JOB_INHERITED };

	*why = ODD_NOT_ELIGIBLE;
	if (row.phase == PHASE_RUNNING)
		job.flags = JOB_RUNNING;
	else if (row.phase != PHASE_ELIGIBLE ||
		 (row.blocked && !import->saturate))
		return 0;
	if (import->saturate)
		job.flags |= JOB_RENEWS;
	if (revive(workload->model, &row) ||
	    resolve(workload, ask_of_row(workload, &row), &row, &job, why))
		return -1;
	if (job.request < 0)
		return 0;
	count_guesses(import, &row);
	set_times(import, &row, &job);
	if (job.assoc < 0)
		job.assoc =
			workload_assoc(workload, row.account,
				       row.user ? row.user : "(unknown)", NULL);
	if (job.assoc < 0 || add_tasks(import, &row, job))
		return -1;
	return 1;
}

static bool is_wanted(struct queue_import *import, const struct job *row)
{
	if (row->phase == PHASE_FINISHED)
		return false;
	if (!import->saturate)
		return true;
	if (row->phase == PHASE_RUNNING)
		return false;
	return row->assoc < 0 ||
	       import->taken[row->assoc] < SATURATING_JOBS_MAX;
}

/* A job in several partitions has a row for each, and takes the first that
 * holds it. *next moves past them all. */
static int add_rows(struct queue_import *import, size_t *next)
{
	const struct model *model = import->workload->model;
	const struct job *first = &model->jobs[*next];
	enum oddity why = ODD_COUNT;
	int taken = 0;

	for (; *next < model->job_count; ++*next) {
		const struct job *row = &model->jobs[*next];

		if (row != first &&
		    (!row->id || !first->id || strcmp(row->id, first->id) != 0))
			break;
		if (!taken && is_wanted(import, row))
			taken = add_queued(import, *row, &why);
	}
	if (!taken && why != ODD_COUNT)
		import->workload->oddities[why]++;
	if (taken > 0 && first->assoc >= 0)
		import->taken[first->assoc]++;
	return taken < 0 ? -1 : 0;
}

static int add_every_user(struct queue_import *import)
{
	struct workload *workload = import->workload;

	for (size_t i = 0; i < import->assoc_count; i++) {
		struct job row;
		enum oddity why;

		job_init(&row);
		row.assoc = (int)i;
		if (workload->model->assocs[i].kind == KIND_USER &&
		    add_queued(import, row, &why) < 0)
			return -1;
	}
	return snapshot_note(workload->snapshot,
			     "No job waits in the input, so every user in the "
			     "tree was given work.");
}

static int note_arrays(const struct queue_import *import, size_t count,
		       const char *which, const char *fate)
{
	return count ? snapshot_note(import->workload->snapshot,
				     "Arrays %s (%zu) %s.", which, count, fate)
		     : 0;
}

static int note_guesses(const struct queue_import *import)
{
	struct snapshot *snapshot = import->workload->snapshot;

	if (import->sizeless &&
	    snapshot_note(snapshot,
			  "Jobs of unknown size (%zu) were given one CPU.",
			  import->sizeless))
		return -1;
	if (import->hindered &&
	    snapshot_note(
		    snapshot,
		    "Jobs that wait for something that is not simulated (%zu), "
		    "such as %.60s, are taken to be free to start.",
		    import->hindered, import->hindrance))
		return -1;
	if (note_arrays(import, import->throttled,
			"that limit their running tasks",
			"are simulated without that limit") ||
	    note_arrays(import, import->cut, "whose list of tasks is cut short",
			"have only the tasks that it shows"))
		return -1;
	if (import->limitless &&
	    snapshot_note(snapshot,
			  "Jobs without a known time limit (%zu) were given "
			  "one of %.0f minutes; --run-time sets another.",
			  import->limitless,
			  import->default_secs / MINUTE_SECS))
		return -1;
	return 0;
}

static int add_snapshot(struct queue_import *import)
{
	struct workload *workload = import->workload;
	struct job_list *queued = &workload->queued;

	for (size_t next = 0; next < workload->model->job_count;)
		if (add_rows(import, &next))
			return -1;
	if (import->saturate && !queued->count &&
	    !workload->oddities[ODD_TOO_WIDE] && add_every_user(import))
		return -1;
	job_list_sort(queued);
	for (size_t i = 0; i < queued->count; i++)
		queued->at[i].submit = 0;
	return note_guesses(import);
}

static int take_snapshot(struct workload *workload, double default_secs,
			 bool saturate, struct diag *err)
{
	struct queue_import import = { .workload = workload,
				       .default_secs = default_secs,
				       .saturate = saturate,
				       .assoc_count =
					       workload->model->assoc_count };

	import.taken = array_create(import.assoc_count, sizeof(size_t));
	if (isfinite(workload->model->now))
		workload->epoch = workload->model->now;

	int result = import.taken ? add_snapshot(&import) : -1;

	free(import.taken);
	return result ? diag_no_memory(err) : 0;
}

int job_import_queue(struct workload *workload, double default_secs,
		     struct diag *err)
{
	size_t tasks = 0;

	for (size_t i = 0; i < workload->model->job_count; i++)
		tasks += array_tasks_count(&workload->model->jobs[i]);
	if (tasks > LIMIT_JOBS)
		return diag_fail(err,
				 "the queue's arrays have more than the limit "
				 "of %d jobs",
				 LIMIT_JOBS);
	return take_snapshot(workload, default_secs, false, err);
}

int job_import_saturating(struct workload *workload, double default_secs,
			  struct diag *err)
{
	return take_snapshot(workload, default_secs, true, err);
}
