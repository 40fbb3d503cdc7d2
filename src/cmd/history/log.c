/* Making a log fit to count. */
#include "config.h"

#include <math.h>

#include "cmd/history/history_private.h"
#include "read/table/cell.h"
#include "read/logs/trace.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/units.h"

/* More kinds of TRES than a job ever holds at once. */
#define JOB_TRES_MAX 64

/* Clocks change at a full or a half hour, and mktime() is slow. */
#define ZONE_STEP_SECS (HOUR_SECS / 2)
#define ZONE_STEPS_KEPT 1024

struct zone_offsets {
	double step[ZONE_STEPS_KEPT], secs[ZONE_STEPS_KEPT];
};

static void leave_wall_clock(struct zone_offsets *offsets, double *time)
{
	double step = floor(*time / ZONE_STEP_SECS),
	       from = step * ZONE_STEP_SECS;

	if (!(step > 0))
		return;

	size_t slot = (size_t)fmod(step, ZONE_STEPS_KEPT);

	if (offsets->step[slot] != step) {
		offsets->step[slot] = step;
		offsets->secs[slot] = time_from_wall_clock(from) - from;
	}
	*time += offsets->secs[slot];
}

void history_close_listing(struct trace *trace, size_t first, double time)
{
	struct zone_offsets offsets = { .step = { 0 } };
	double latest = time;

	for (size_t i = first; i < trace->count; i++) {
		struct trace_job *job = &trace->jobs[i];

		if (job->wall_clock) {
			leave_wall_clock(&offsets, &job->submit_time);
			leave_wall_clock(&offsets, &job->start_time);
			leave_wall_clock(&offsets, &job->end_time);
			if (job->untimed && job->end_time >= job->start_time)
				job->run_secs = job->end_time - job->start_time;
		}
		/* An end that is too early lies in an hour that came twice. */
		job->end_time =
			fmax(job->end_time, job->start_time + job->run_secs);
		if (isnan(time))
			latest = fmax(fmax(latest, job->end_time),
				      fmax(job->start_time,
					   job->never_eligible
						   ? NAN
						   : job->submit_time -
							     job->held_secs));
	}
	for (size_t i = first; i < trace->count; i++) {
		struct trace_job *job = &trace->jobs[i];

		if (!isnan(job->end_time))
			continue;
		job->end_time = latest;
		job->running = !isnan(job->start_time);
	}
}

static int earlier_event(const void *left, const void *right)
{
	const struct job_event *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

struct job_event *history_events(const struct history *history,
				 double (*time_of)(const struct history *,
						   size_t job),
				 size_t *count)
{
	struct job_event *events =
		array_create(history->trace->count, sizeof(*events));

	*count = 0;
	for (size_t i = 0; events && i < history->trace->count; i++) {
		double time = time_of(history, i);

		if (!isnan(time))
			events[(*count)++] = (struct job_event){ time, i };
	}
	if (events)
		ARRAY_SORT(events, *count, earlier_event);
	return events;
}

/* The listings of one run come together, the latest first. */
static int by_run(const void *left, const void *right)
{
	const struct trace_job *a = left, *b = right;
	int order = compare_numbers(a->submit_time, b->submit_time);

	if (!order)
		order = compare_names(a->id, b->id);
	return order ? order : compare_numbers(b->end_time, a->end_time);
}

/* A requeued job becomes eligible anew, so its runs differ in that time. */
static bool repeats(const struct trace_job *job, const struct trace_job *kept)
{
	return job->id && job->submit_time == kept->submit_time &&
	       !compare_names(job->id, kept->id) &&
	       (isnan(job->start_time) || job->start_time == kept->start_time);
}

static void drop_repeats(struct trace *trace)
{
	size_t kept = 0;

	ARRAY_SORT(trace->jobs, trace->count, by_run);
	for (size_t i = 0; i < trace->count; i++)
		if (!kept || !repeats(&trace->jobs[i], &trace->jobs[kept - 1]))
			trace->jobs[kept++] = trace->jobs[i];
	trace->count = kept;
}

/* The billing under the weights that the job's partition has today, or NAN. */
static double weighed(const struct history *history,
		      const struct trace_job *job)
{
	const struct model *model = history->fit->model;
	int partition = job->partition && job->tres
				? model_find_partition(model, job->partition)
				: -1;
	struct tres_amount items[JOB_TRES_MAX];
	struct tres_list held = { items, 0, true };
	char name[RESOURCE_NAME_MAX];
	double amount;

	if (partition < 0)
		return NAN;
	for (const char *at = job->tres;
	     held.count < JOB_TRES_MAX &&
	     tres_text_next(&at, FIGURES_AMOUNTS, name, &amount, NULL) > 0;) {
		int id = model_find_tres(model, name);

		if (id >= 0)
			items[held.count++] =
				(struct tres_amount){ id, amount };
	}
	return tres_billing(&held,
			    &model->partitions[partition].billing_weights,
			    model->tres_names, history->policy->flags);
}

static double part_awake(const struct trace_job *job)
{
	return fmin(job->run_secs / (job->end_time - job->start_time), 1);
}

double history_amount(const struct trace_job *job, enum share_unit unit)
{
	const double held[] = { job->billing, job->gpus, job->cpus };

	return fmax(held[unit], 0) * part_awake(job);
}

/* sacct cuts the billing to a whole number, and the controller does not. The
 * weights give the fraction back, unless they have changed since. */
double history_charge(const struct history *history,
		      const struct trace_job *job)
{
	double exact = weighed(history, job);

	return floor(exact) == job->billing ? exact * part_awake(job)
					    : history_amount(job, UNIT_BILLING);
}

static void fill_billing(struct history *history, struct trace *trace)
{
	bool recorded = false, by_tres = false;

	for (size_t i = 0; i < trace->count && !recorded; i++) {
		recorded = !isnan(trace->jobs[i].billing);
		by_tres |= recorded || trace->jobs[i].tres;
	}
	for (size_t i = 0; i < trace->count; i++) {
		struct trace_job *job = &trace->jobs[i];

		/* Beside others' TRES, a count of CPUs is not a job's size. */
		if (!isnan(job->billing) ||
		    (by_tres && !job->tres && !(job->run_secs > 0)))
			continue;
		/* sacct leaves out a billing of 0. */
		job->billing =
			recorded && job->tres ? 0 : weighed(history, job);
		if (!isnan(job->billing))
			continue;
		job->billing = job->cpus > 0 ? job->cpus : job->gpus;
		history->unbilled += job->run_secs > 0;
	}
}

int history_clean_log(struct history *history, struct trace *trace,
		      struct diag *err)
{
	size_t started = 0, timed = 0, dated = 0, owned = 0, sized = 0;

	if (trace_check(trace, history->fit->model->assoc_count > 0, err))
		return -1;
	drop_repeats(trace);
	fill_billing(history, trace);
	history->log_from = history->log_to = history->first_end = NAN;
	for (size_t i = 0; i < trace->count; i++) {
		struct trace_job *job = &trace->jobs[i];

		/* Some releases give a job that was cancelled while it waited a
		 * start, and nothing else. */
		if (job->end_time <= job->start_time && !job->tres)
			job->start_time = NAN;
		started += !isnan(job->start_time);
		timed += !isnan(job->start_time + job->run_secs);
		dated += !job->undated;
		owned += job->account != NULL;
		sized += !isnan(job->billing);
		history->unplaced +=
			isnan(job->start_time) && job->run_secs > 0;
		history->running += job->running;
		history->log_from = fmin(history->log_from, job->start_time);
		history->log_to = fmax(history->log_to, job->end_time);
		history->first_end = fmin(history->first_end, job->end_time);
	}
	history->knows_waits = dated || !trace->count;
	if (!started && (history->unplaced || isnan(history->request.from)))
		return diag_fail(err, "no job of the log has a start time; "
				      "sacct needs the column Start");
	if (started && !timed)
		return diag_fail(err, "no job of the log has an end or a run "
				      "time; sacct needs the column Elapsed");
	if (started && !owned)
		return diag_fail(err, "no job of the log has an account; sacct "
				      "needs the column Account");
	if (started && !sized)
		return diag_fail(err, "no job of the log has a size; sacct "
				      "needs the column AllocTRES");
	return 0;
}
