/* Hours, waits and shares over the period. */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cmd/history/history_private.h"
#include "read/draft/draft.h"
#include "util/array.h"
#include "util/units.h"

#define GPU_TYPE_PREFIX "gres/gpu:"

/* Slurm gives user root a share that few sites mean it to use. Up to this part
 * of all that was delivered, its jobs are an administrator's tests. */
#define ROOT_TESTS_MAX 0.01

static double overlap_secs(const struct trace_job *job, double from, double to)
{
	if (isnan(job->start_time))
		return 0;
	return fmax(fmin(job->end_time, to) - fmax(job->start_time, from), 0);
}

static struct gpu_type *find_gpu_type(struct history *history, const char *name,
				      struct diag *err)
{
	struct gpu_type type;

	for (size_t i = 0; i < history->gpu_type_count; i++)
		if (!strcasecmp(history->gpu_types[i].name, name))
			return &history->gpu_types[i];
	if (history->gpu_type_count == LIMIT_TRES) {
		diag_set(err, "more than the limit of %d kinds of TRES",
			 LIMIT_TRES);
		return NULL;
	}
	type.name = pool_text(history->model->pool, name, strlen(name));
	ARRAY_CREATE(type.hours, history->model->assoc_count);
	if (!type.name || !type.hours ||
	    ARRAY_RESERVE(history->gpu_types, history->gpu_type_room,
			  history->gpu_type_count + 1)) {
		free(type.hours);
		(void)diag_no_memory(err);
		return NULL;
	}
	history->gpu_types[history->gpu_type_count] = type;
	return &history->gpu_types[history->gpu_type_count++];
}

/* The types divide the hours that the job's GPUs have in all. */
static int add_gpu_types(struct history *history, size_t i, double hours,
			 struct diag *err)
{
	const struct trace_job *job = &history->trace->jobs[i];
	const char *at = job->tres;
	char name[RESOURCE_NAME_MAX];
	double count;

	while (at && (at = strcasestr(at, GPU_TYPE_PREFIX)) &&
	       tres_text_next(&at, FIGURES_AMOUNTS, name, &count, NULL) > 0) {
		struct gpu_type *type = find_gpu_type(
			history, name + strlen(GPU_TYPE_PREFIX), err);

		if (!type)
			return -1;
		type->hours[history->runs[i].row] += hours * count / job->gpus;
	}
	return 0;
}

static int add_hours(struct history *history, struct diag *err)
{
	const struct history_request *request = &history->request;

	for (size_t i = 0; i < history->trace->count; i++) {
		const struct trace_job *job = &history->trace->jobs[i];
		struct history_row *row = &history->rows[history->runs[i].row];
		double ran = overlap_secs(job, request->from, request->to);

		for (int unit = 0; ran > 0 && unit < UNIT_COUNT; unit++) {
			double hours =
				history_amount(job, unit) * ran / HOUR_SECS;

			row->hours[unit] += hours;
			if (history->runs[i].preemptible)
				row->preemptible_hours[unit] += hours;
			if (unit == UNIT_GPU && hours > 0 &&
			    add_gpu_types(history, i, hours, err))
				return -1;
		}
	}
	return 0;
}

static void add_to_parents(struct history *history)
{
	for (size_t i = history->model->assoc_count; i-- > 1;) {
		int parent = history->model->assocs[i].parent;
		struct history_row *to = &history->rows[parent];

		for (int unit = 0; unit < UNIT_COUNT; unit++) {
			to->hours[unit] += history->rows[i].hours[unit];
			to->preemptible_hours[unit] +=
				history->rows[i].preemptible_hours[unit];
		}
		for (size_t type = 0; type < history->gpu_type_count; type++)
			history->gpu_types[type].hours[parent] +=
				history->gpu_types[type].hours[i];
	}
}

/* A job with TRES and no GPU had none, unless Slurm does not count them. */
static bool log_counts(const struct history *history, enum share_unit unit)
{
	const char *tracked = snapshot_setting(history->fit->snapshot,
					       "AccountingStorageTRES");
	bool by_tres = !tracked || strcasestr(tracked, "gres/gpu");

	for (size_t i = 0; i < history->trace->count; i++) {
		const struct trace_job *job = &history->trace->jobs[i];

		if (unit == UNIT_GPU
			    ? !isnan(job->gpus) || (job->tres && by_tres)
			    : !isnan(job->cpus))
			return true;
	}
	return !history->trace->count;
}

static void mark_unknown_hours(struct history *history)
{
	for (int unit = UNIT_GPU; unit < UNIT_COUNT; unit++) {
		if (log_counts(history, unit))
			continue;
		for (size_t i = 0; i < history->model->assoc_count; i++)
			history->rows[i].hours[unit] =
				history->rows[i].preemptible_hours[unit] = NAN;
	}
}

static double wait_of(const struct history *history, size_t i)
{
	const struct trace_job *job = &history->trace->jobs[i];

	if (history->runs[i].preemptible || job->continues || job->undated ||
	    !(job->start_time >= history->request.from &&
	      job->start_time < history->request.to))
		return NAN;
	return fmax(job->start_time - job->submit_time, 0);
}

/* The waits come shortest first, so a row's median is met half way. */
static void add_wait(struct history_row *row, size_t place, double secs)
{
	if (!place)
		row->mean_wait_secs = row->median_wait_secs = 0;
	row->mean_wait_secs += secs / (double)row->started;
	if (place == (row->started - 1) / 2)
		row->median_wait_secs += secs / 2;
	if (place == row->started / 2)
		row->median_wait_secs += secs / 2;
	row->longest_wait_secs = secs;
}

static int add_waits(struct history *history)
{
	const struct assoc *assocs = history->model->assocs;
	size_t count, row_count = history->model->assoc_count;
	struct job_event *waits = history_events(history, wait_of, &count);
	SCRATCH(size_t, seen, row_count);
	int status = waits && seen ? 0 : -1;

	for (size_t i = 0; !status && i < count; i++)
		history->rows[history->runs[waits[i].job].row].started++;
	for (size_t i = row_count; i-- > 0;) {
		struct history_row *row = &history->rows[i];

		row->mean_wait_secs = row->median_wait_secs = NAN;
		row->longest_wait_secs = NAN;
		if (i)
			history->rows[assocs[i].parent].started += row->started;
	}
	for (size_t i = 0; !status && i < count; i++)
		for (int row = history->runs[waits[i].job].row; row >= 0;
		     row = assocs[row].parent)
			add_wait(&history->rows[row], seen[row]++,
				 waits[i].time);
	free(waits);
	return status;
}

/* A log that was listed without -a, or under PrivateData, lacks the users who
 * have today's usage. */
static int find_unlogged(struct history *history)
{
	const struct assoc *assocs = history->model->assocs;
	SCRATCH(bool, logged, history->model->assoc_count);
	double all = 0, unlogged = 0;

	if (!logged)
		return -1;
	for (size_t i = 0; i < history->trace->count; i++)
		logged[history->runs[i].row] = true;
	for (size_t i = 0; i < history->today_count; i++) {
		if (assocs[i].kind != KIND_USER)
			continue;
		all += assocs[i].usage;
		if (!logged[i] && !logged[assocs[i].parent])
			unlogged += assocs[i].usage;
	}
	history->unlogged_usage = unlogged / all;
	return 0;
}

/* The tree is ranked on what was delivered, for its shares of the cluster. */
static int find_shares(struct history *history)
{
	const struct rank_options options = { .algorithm = ALGORITHM_CLASSIC,
					      .dampening = 1,
					      .tres = RANK_RAW_USAGE };
	struct model *model = history->model;
	enum share_unit unit = history->request.unit;
	struct ranking *ranking;
	int status;

	for (size_t i = 0; i < model->assoc_count; i++) {
		struct assoc *assoc = &model->assocs[i];

		assoc->usage =
			fmax(history->rows[i].hours[unit] -
				     history->rows[i].preemptible_hours[unit],
			     0);
		if (assoc->user && !assoc->parent &&
		    assoc->usage <= ROOT_TESTS_MAX * model->assocs[0].usage &&
		    !strcmp(assoc->user, "root"))
			assoc->shares = 0;
	}
	if (!(ranking = ranking_create(model)))
		return -1;
	ranking_run(ranking, &options);
	for (size_t i = 0; i < model->assoc_count; i++) {
		bool has_shares = i < history->today_count &&
				  !model->assocs[i].uses_parent;

		history->rows[i].delivered =
			model->assocs[i].usage / model->assocs[0].usage;
		history->rows[i].entitled =
			has_shares ? ranking_standings(ranking)[i].shares : NAN;
	}
	status = top_accounts_find(&history->top, model, ranking);
	ranking_destroy(ranking);
	return status;
}

static double step_secs(double period_secs)
{
	static const double steps[] = {
		1,         MINUTE_SECS,   10 * MINUTE_SECS,
		HOUR_SECS, 6 * HOUR_SECS, DAY_SECS
	};

	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (period_secs <= HISTORY_STEPS_MAX * steps[i])
			return steps[i];
	return ceil(period_secs / WEEK_SECS / HISTORY_STEPS_MAX) * WEEK_SECS;
}

static void add_to_steps(struct history *history, size_t i, double *totals)
{
	const struct history_request *request = &history->request;
	const struct trace_job *job = &history->trace->jobs[i];
	struct history_steps *steps = &history->steps;
	int top = history->top.of[history->runs[i].row];

	if (history->runs[i].preemptible ||
	    !overlap_secs(job, request->from, request->to))
		return;
	for (size_t step = (size_t)(fmax(job->start_time - request->from, 0) /
				    steps->secs);
	     step < steps->count; step++) {
		double from = request->from + (double)step * steps->secs;
		double secs = overlap_secs(
			job, from, fmin(from + steps->secs, request->to));
		double used = secs * history_amount(job, request->unit);

		if (!secs)
			break;
		totals[step] += used;
		if (top >= 0)
			steps->delivered[top * steps->count + step] += used;
	}
}

static int add_steps(struct history *history)
{
	struct history_steps *steps = &history->steps;
	double secs = history->request.to - history->request.from;
	double totals[HISTORY_STEPS_MAX] = { 0 };

	steps->secs = step_secs(secs);
	steps->count = (size_t)ceil(secs / steps->secs);
	ARRAY_CREATE(steps->delivered, history->top.count * steps->count);
	if (!steps->delivered)
		return -1;
	for (size_t i = 0; i < history->trace->count; i++)
		add_to_steps(history, i, totals);
	for (size_t i = 0; i < history->top.count * steps->count; i++)
		steps->delivered[i] /= totals[i % steps->count];
	return 0;
}

int history_add_up(struct history *history, struct diag *err)
{
	ARRAY_CREATE(history->rows, history->model->assoc_count);
	if (!history->rows)
		return diag_no_memory(err);
	if (add_hours(history, err))
		return -1;
	add_to_parents(history);
	mark_unknown_hours(history);
	if (add_waits(history) || find_unlogged(history) ||
	    find_shares(history) || add_steps(history))
		return diag_no_memory(err);
	return 0;
}
