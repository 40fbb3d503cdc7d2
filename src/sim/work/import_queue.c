/* The jobs of a snapshot's queue. */
#include "config.h"

#include "sim/work/job_import_private.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/limits/limits.h"
#include "core/limits/rules.h"
#include "core/array_tasks.h"
#include "sim/work/closures.h"
#include "util/array.h"
#include "util/units.h"

#define SATURATING_JOBS_MAX 8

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
	given->points[TERM_TURN] = given->points[TERM_LIFT] = NAN;
	row->given = given;
	return 0;
}

static struct ask ask_of_row(const struct workload *workload,
			     const struct job *row)
{
	const struct model *model = workload->model;
	double cpus = tres_list_get(&row->tres, model_find_tres(model, "cpu"));
	double mem = tres_list_get(&row->tres, model_find_tres(model, "mem"));
	const struct job_rules *rules = job_rules(row);
	bool only_gpus = workload->machine.total.of[RESOURCE_CPU] == 0;

	return (struct ask){
		.partition = row->partition,
		.qos = row->qos,
		.total = { { [RESOURCE_CPU] = fmax(
				     import_amount(cpus > 0 ? cpus : row->cpus),
				     1),
			     [RESOURCE_MEM] = import_amount(mem),
			     [RESOURCE_GPU] =
				     only_gpus && isnan(row->gpus)
					     ? 1
					     : import_amount(row->gpus) } },
		.nodes = import_amount(fmax(
			row->nodes,
			row->phase == PHASE_RUNNING ? rules->hosts.count : 0)),
		.reservation =
			closures_reservation(workload, rules->reservation),
		.exclusive = row->whole_nodes,
	};
}

struct queue_import {
	struct workload *workload;
	double default_secs;
	bool saturate;
	size_t *taken; /* for each association that the snapshot had */
	size_t assoc_count;
	size_t sizeless, limitless, hindered, cut;
	const char *hindrance; /* the reason of one such job */
};

static void set_times(struct queue_import *import, const struct job *row,
		      struct sim_job *job)
{
	const struct workload *workload = import->workload;

	job->limit_secs = isnan(row->time_limit_secs)
				  ? NAN
				  : import_time_limit(workload, job,
						      row->time_limit_secs);
	if (isnan(job->limit_secs)) {
		job->limit_secs =
			import_time_limit(workload, job, import->default_secs);
		import->limitless++;
	} else if (row->phase == PHASE_RUNNING && row->recorded) {
		double ran = workload->model->now -
			     row->recorded->listing->start_time;

		job->ties->ran_secs = fmax(ran, 0);
		job->limit_secs =
			fmax(job->limit_secs - job->ties->ran_secs, 1);
	}
	job->ties->accrue_time = row->accrue_time;
	job->ties->eligible_time = row->eligible_time;
	/* Times before 0 are for the sort: running jobs first, then the oldest.
	 */
	job->submit =
		row->phase == PHASE_RUNNING ? -INFINITY : row->eligible_time;
	job->run_secs = job->limit_secs;
}

static const char *reason_of(const struct job *row)
{
	return row->recorded ? row->recorded->listing->reason : NULL;
}

static bool has_reason(const struct job *row, const char *start)
{
	return reason_of(row) && !strncmp(reason_of(row), start, strlen(start));
}

/* Whether the simulation has what the job's reason says that it waits for. */
static bool knows_reason(const struct workload *workload, const struct job *row)
{
	static const char *const followed[] = {
		"None",       "Priority",  "Resources",        "Nodes",
		"Dependency", "BeginTime", "JobArrayTaskLimit"
	};
	const struct snapshot *snapshot = workload->snapshot;

	for (size_t i = 0; i < COUNT_OF(followed); i++)
		if (has_reason(row, followed[i]))
			return true;
	if (has_reason(row, "ReqNodeNotAvail") &&
	    workload->machine.usable_count < workload->machine.node_count)
		return true;
	if (has_reason(row, "Reservation") ||
	    has_reason(row, "ReqNodeNotAvail"))
		return snapshot->reservation_count;
	if (!row->blocked)
		return !reason_of(row);
	return snapshot->limits &&
	       (has_reason(row, "Assoc")
			? snapshot->limits->lists_assocs
			: (has_reason(row, "QOS") || has_reason(row, "Max")) &&
				  snapshot->limits->lists_qoses);
}

/* Whether a job that waits will become free to start in a way that is
 * simulated. One that has a begin time gets it as its eligible time. */
static bool comes_free(const struct queue_import *import, struct job *row)
{
	const struct model *model = import->workload->model;

	if (import->saturate)
		return row->phase == PHASE_ELIGIBLE;
	if (row->phase == PHASE_HELD ||
	    (row->blocked && !knows_reason(import->workload, row)))
		return false;
	if (has_reason(row, "BeginTime") && !isfinite(row->eligible_time))
		row->eligible_time = row->recorded->listing->start_time;
	return row->phase == PHASE_ELIGIBLE ||
	       job_rules(row)->dependency_count ||
	       has_reason(row, "JobArrayTaskLimit") ||
	       (row->eligible_time > model->now &&
		isfinite(row->eligible_time));
}

/* Count what the simulation will not know about a job. */
static void count_guesses(struct queue_import *import, const struct job *row,
			  struct sim_job *job)
{
	enum partition_state state =
		partition_rules(import->workload->model, row->partition)->state;
	bool stopped = state == PARTITION_DOWN || state == PARTITION_INACTIVE;

	import->sizeless += isnan(row->cpus) && !row->tres.count;
	if (import->saturate || row->phase == PHASE_RUNNING ||
	    (!stopped && (row->phase != PHASE_ELIGIBLE ||
			  knows_reason(import->workload, row))))
		return;
	job->flags |= JOB_HINDERED;
	import->hindered++;
	import->hindrance = stopped ? "PartitionDown" : reason_of(row);
}

/* Put a running job on its own nodes, if the machine has them all. */
static int find_nodes(struct workload *workload, const struct job *row,
		      struct sim_job *job)
{
	const struct host_set *hosts = &job_rules(row)->hosts;
	const struct sim_request *request = &workload->requests[job->request];

	if (hosts->count != workload->shapes[request->shape].nodes)
		return 0;

	size_t *nodes = pool_alloc(workload->model->pool,
				   hosts->count * sizeof(*nodes));

	for (size_t i = 0; nodes && i < hosts->count; i++) {
		nodes[i] = workload_node(workload, hosts->at[i]);
		if (nodes[i] >= workload->machine.node_count)
			return 0;
	}
	job->ties->nodes = nodes;
	return nodes ? 0 : -1;
}

/* The tasks of an array that wait as one job each take their own turn. */
static int add_tasks(struct queue_import *import, const struct job *row,
		     struct sim_job job)
{
	struct workload *workload = import->workload;
	struct array_tasks tasks = array_tasks_of(row);
	size_t count = array_tasks_count(row);
	const struct job_ties *shared = job.ties;
	unsigned long task;

	if (import->saturate || !count)
		return job_list_add(&workload->queued, &job);
	import->cut += tasks.cut;
	while (array_tasks_next(&tasks, &task)) {
		char name[64];

		snprintf(name, sizeof(name), "%.*s_%lu", tasks.array_length,
			 tasks.array, task);

		const char *id =
			pool_text(workload->model->pool, name, strlen(name));

		job.ties = NULL;
		if (!id || !workload_tie(workload, &job))
			return -1;
		*job.ties = *shared;
		*(count > 1 ? &job.id : &job.ties->task) = id;
		if (job_list_add(&workload->queued, &job))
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
			       .recorded_wait_secs = NAN };

	*why = ODD_NOT_ELIGIBLE;
	if (row.phase == PHASE_RUNNING)
		job.flags = JOB_RUNNING;
	else if (!comes_free(import, &row))
		return 0;
	else if (row.phase == PHASE_ELIGIBLE)
		job.flags = JOB_INHERITED;
	if (import->saturate)
		job.flags |= JOB_RENEWS;
	if (revive(workload->model, &row) ||
	    import_request(workload, ask_of_row(workload, &row), &row, &job,
			   why))
		return -1;
	if (job.request < 0)
		return 0;
	if (!workload_tie(workload, &job) ||
	    (!import->saturate && import_rules(workload, &row, &job)) ||
	    (row.phase == PHASE_RUNNING && find_nodes(workload, &row, &job)))
		return -1;
	count_guesses(import, &row, &job);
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
		else if (taken > 0 && row->partition != first->partition &&
			 workload_cannot_follow(
				 import->workload,
				 "jobs that wait in several "
				 "partitions: each waits in its first"))
			return -1;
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
	if (import->cut &&
	    snapshot_note(snapshot,
			  "Arrays whose list of tasks is cut short (%zu) have "
			  "only the tasks that it shows.",
			  import->cut))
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
	if (!import->saturate &&
	    (dependencies_link(workload, queued, false) ||
	     closures_add_hidden_jobs(workload, import->default_secs)))
		return -1;
	job_list_sort(queued);
	for (size_t i = 0; i < queued->count; i++)
		queued->at[i].submit = fmax(queued->at[i].submit, 0);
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

	ARRAY_CREATE(import.taken, import.assoc_count);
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
