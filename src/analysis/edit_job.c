/* The changes of a scenario that concern jobs. */
#include "config.h"

#include "analysis/edit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "core/array_tasks.h"
#include "sim/work/billing.h"
#include "util/suggest.h"
#include "util/array.h"
#include "core/snapshot.h"

#define GPU_TRES "gres/gpu"

void edit_sweep_jobs(struct edit *edit)
{
	struct model *model = edit->model;
	size_t kept = 0;

	for (size_t i = 0; i < model->job_count; i++) {
		if (!model->jobs[i].id)
			continue;
		edit->jobs.rows[kept] = edit->jobs.rows[i];
		model->jobs[kept++] = model->jobs[i];
	}
	model->job_count = kept;
}

/* The user's latest job, whose partition and QOS a new one takes; or NULL. */
static const struct job *latest_job(const struct model *model, int assoc)
{
	for (size_t i = model->job_count; i-- > 0;)
		if (model->jobs[i].assoc == assoc)
			return &model->jobs[i];
	return NULL;
}

static int choose_partition(struct model *model, const struct change *change,
			    struct job *job, struct diag *err)
{
	const struct job *latest = latest_job(model, job->assoc);
	const char *name = change->partition
				   ? change->partition
				   : model->assocs[job->assoc].partition;

	if (name && !model->partition_count)
		return 0;
	if (name) {
		job->partition = lookup_partition(model, name, err);
		return job->partition < 0 ? -1 : 0;
	}
	if (!latest && model->partition_count > 1)
		return diag_fail(err,
				 "say where the job goes, as in "
				 "partition=%s",
				 model->partitions[0].name);
	job->partition =
		latest ? latest->partition : (int)model->partition_count - 1;
	return 0;
}

static int choose_qos(const struct model *model, const struct change *change,
		      struct job *job, struct diag *err)
{
	const struct job *latest = latest_job(model, job->assoc);
	struct suggestion near = { .typed = change->qos };

	if (!change->qos) {
		job->qos =
			latest ? latest->qos : model_find_qos(model, "normal");
		return 0;
	}
	job->qos = model_find_qos(model, change->qos);
	if (job->qos >= 0)
		return 0;
	for (size_t i = 0; i < model->qos_count; i++)
		suggest_offer(&near, model->qoses[i].name);
	return diag_fail(err, "no QOS '%s' in the input%s", change->qos,
			 suggest_text(&near));
}

static double amount_of(const struct model *model, const struct job *job,
			const char *name)
{
	return tres_list_get(&job->tres, model_find_tres(model, name));
}

static double typed_gpus(const struct model *model, const struct job *job)
{
	double sum = 0;

	for (uint32_t i = 0; i < job->tres.count; i++)
		if (!strncmp(model->tres_names[job->tres.items[i].id],
			     GPU_TRES ":", sizeof(GPU_TRES)))
			sum += job->tres.items[i].amount;
	return sum;
}

/* Give the job an amount of a TRES, unless it has some. */
static int supply(struct model *model, struct job *job, const char *name,
		  double amount, struct diag *err)
{
	int id = model_find_tres(model, name);
	struct tres_amount *items;
	uint32_t count = 0;

	if (!(amount > 0) || amount_of(model, job, name) > 0)
		return 0;
	if (id < 0)
		id = model_add_tres(model, name);
	items = pool_alloc(model->pool,
			   ((size_t)job->tres.count + 1) * sizeof(*items));
	if (id < 0 || !items)
		return diag_no_memory(err);
	for (uint32_t i = 0; i < job->tres.count; i++)
		if (job->tres.items[i].id != (uint32_t)id)
			items[count++] = job->tres.items[i];
	items[count++] = (struct tres_amount){ (uint32_t)id, amount };
	job->tres = (struct tres_list){ items, count, true };
	return 0;
}

static double billing_of(const struct model *model, const struct job *job,
			 const struct policy *policy)
{
	if (job->partition < 0)
		return NAN;
	return billing_expected(model, job->partition, &job->tres,
				policy->flags);
}

static int size_job(struct edit *edit, const struct change *change,
		    const struct policy *policy, struct job *job,
		    struct diag *err)
{
	struct model *model = edit->model;

	if (model_parse_tres(model, change->tres, FIGURES_AMOUNTS, &job->tres,
			     err) < 0 ||
	    supply(model, job, "node", 1, err) < 0 ||
	    supply(model, job, "cpu", amount_of(model, job, "node"), err) < 0 ||
	    supply(model, job, GPU_TRES, typed_gpus(model, job), err) < 0)
		return -1;
	job->cpus = amount_of(model, job, "cpu");
	job->nodes = amount_of(model, job, "node");
	job->gpus = amount_of(model, job, GPU_TRES);
	return supply(model, job, "billing",
		      floor(billing_of(model, job, policy)), err);
}

/* The job that a change describes, but for its id and its clocks. */
static int plan_job(struct edit *edit, const struct change *change,
		    const struct policy *policy, struct job *job,
		    struct diag *err)
{
	struct model *model = edit->model;

	job_init(job);
	job->assoc = lookup_assoc(model, change->name, PREFER_USER,
				  change->partition, err);
	if (job->assoc < 0)
		return -1;
	if (model->assocs[job->assoc].kind != KIND_USER)
		return diag_fail(err,
				 "'%s' is an account; name one of its "
				 "users",
				 change->name);
	job->user = model->assocs[job->assoc].user;
	job->account = model->assocs[job->assoc].account;
	job->phase = change->phase;
	job->site = 0;
	job->nice = change->nice;
	job->time_limit_secs = change->time_secs;
	edit->assocs.rows[job->assoc].named = true;
	if (choose_partition(model, change, job, err) < 0 ||
	    choose_qos(model, change, job, err) < 0)
		return -1;
	if (isnan(job->time_limit_secs) && job->partition >= 0)
		job->time_limit_secs =
			model->partitions[job->partition].max_time_secs;
	return size_job(edit, change, policy, job, err);
}

/* Set the clocks of a job that became eligible age_secs ago. Where the input
 * has no clock the other jobs have no times either, so any will do. */
static void start_clocks(struct model *model, struct job *job, double age_secs)
{
	if (isnan(model->now))
		model->now = 0;
	job->eligible_time = model->now - age_secs;
	if (!isfinite(job->accrue_time))
		job->accrue_time = job->eligible_time;
}

/* Slurm would never start such a job. */
static int refuse_too_large(const struct model *model, const struct job *job,
			    struct diag *err)
{
	const struct partition *partition = &model->partitions[job->partition];

	for (uint32_t i = 0; i < job->tres.count; i++) {
		const struct tres_amount *item = &job->tres.items[i];
		const char *name = model->tres_names[item->id];
		double held = tres_list_get(&partition->tres, (int)item->id);

		if (held > 0 && item->amount > held &&
		    strcmp(name, "billing") != 0)
			return diag_fail(err,
					 "the job asks for %s=%.0f, and "
					 "partition %s has %.0f",
					 name, item->amount, partition->name,
					 held);
	}
	return 0;
}

static int note_planned(struct edit *edit, const struct job *job, double count,
			bool queued, struct diag *err)
{
	if (ARRAY_RESERVE(edit->planned, edit->planned_room,
			  edit->planned_count + 1) < 0)
		return diag_no_memory(err);
	edit->planned[edit->planned_count] =
		(struct planned_job){ *job, count, queued };
	edit->planned[edit->planned_count++].job.assoc = -1;
	return 0;
}

static int add_job(struct edit *edit, const struct change *change,
		   const struct policy *policy, struct diag *err)
{
	struct model *model = edit->model;
	char fresh[32];
	const char *id = change->id ? change->id : fresh;
	struct job job;
	int row;

	snprintf(fresh, sizeof(fresh), "new%zu", ++edit->jobs_added);
	for (size_t i = 0; i < model->job_count; i++)
		if (!strcmp(model->jobs[i].id, id))
			return diag_fail(err, "job %s exists already", id);
	if (plan_job(edit, change, policy, &job, err) < 0 ||
	    (job.partition >= 0 && refuse_too_large(model, &job, err) < 0))
		return -1;
	job.accrue_time = job.eligible_time = INFINITY;
	if (job.phase == PHASE_ELIGIBLE)
		start_clocks(model, &job, change->age_secs);
	row = model_add_job(model, id);
	if (edit_note_new(&edit->jobs, row, err) < 0)
		return -1;
	job.id = model->jobs[row].id;
	model->jobs[row] = job;
	edit->jobs_changed = true;
	return note_planned(edit, &job, 1, true, err);
}

static int charge_job(struct edit *edit, const struct change *change,
		      const struct policy *policy, struct diag *err)
{
	double secs = change->time_secs * change->count, billing;
	struct job job;

	if (plan_job(edit, change, policy, &job, err) < 0 ||
	    note_planned(edit, &job, change->count, false, err) < 0)
		return -1;
	billing = billing_of(edit->model, &job, policy);
	if (isnan(billing)) {
		billing = job.cpus;
		edit->billing_assumed = true;
	}
	if (job.qos >= 0 && !isnan(edit->model->qoses[job.qos].usage_factor))
		secs *= edit->model->qoses[job.qos].usage_factor;
	edit->charged += billing * secs;
	return edit_add_usage(edit, job.assoc, billing * secs, &job.tres, secs,
			      err);
}

/* Slurm's reason is about the job as it was. */
static int forget_reason(struct model *model, struct job *job, struct diag *err)
{
	struct recorded_job *recorded;
	struct job_listing *listing;

	if (!job->recorded)
		return 0;
	recorded = pool_alloc(model->pool, sizeof(*recorded));
	listing = pool_alloc(model->pool, sizeof(*listing));
	if (!recorded || !listing)
		return diag_no_memory(err);
	*recorded = *job->recorded;
	*listing = *recorded->listing;
	listing->reason = NULL;
	recorded->listing = listing;
	job->recorded = recorded;
	return 0;
}

static int change_row(struct edit *edit, int row, const struct change *change,
		      struct diag *err)
{
	struct job *job = &edit->model->jobs[row];
	enum change_kind kind = change->kind;

	if (array_tasks_count(job) > 1 &&
	    array_tasks_include(job, change->name))
		return diag_fail(err,
				 "%s waits with other tasks as job %s; change "
				 "that as a whole",
				 change->name, job->id);
	if (kind == CHANGE_HOLD && job->phase >= PHASE_RUNNING)
		return diag_fail(err, "job %s is not pending", job->id);
	if (kind == CHANGE_RELEASE && job->phase != PHASE_HELD)
		return diag_fail(err, "job %s is not held", job->id);
	edit->jobs.rows[row].named = edit->jobs_changed = true;
	if (kind == CHANGE_REMOVE_JOB) {
		job->id = NULL;
		return 0;
	}
	job->fixed_priority = 0;
	job->phase = kind == CHANGE_HOLD ? PHASE_HELD : PHASE_ELIGIBLE;
	if (kind == CHANGE_RELEASE)
		start_clocks(edit->model, job, 0);
	return forget_reason(edit->model, job, err);
}

int edit_job(struct edit *edit, const struct change *change,
	     const struct policy *policy, struct diag *err)
{
	struct matches rows = { 0 };
	int result;

	if (change->kind == CHANGE_ADD_JOB)
		return add_job(edit, change, policy, err);
	if (change->kind == CHANGE_CHARGE)
		return charge_job(edit, change, policy, err);
	result = lookup_job(edit->model, change->name, &rows, err);
	for (size_t i = 0; result == 0 && i < rows.count; i++)
		result = change_row(edit, rows.items[i], change, err);
	edit_sweep_jobs(edit);
	free(rows.items);
	return result;
}
