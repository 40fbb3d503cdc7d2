/* For how long each association had work waiting while it was under its share:
 * while it held nothing, or less than its part of all that was in use; and how
 * much of that gap its waiting jobs could have filled. The log is swept in the
 * order of time. Preemptible work plays no part. */
#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/history/history_private.h"
#include "core/array_tasks.h"
#include "util/array.h"

/* Keeps an association that holds exactly its share from being under it. */
#define ROUNDING (1 + 1e-9)

struct row_demand {
	size_t waiting, running;
	size_t unsized; /* waiting jobs that show no size */
	double held, wanted;
	size_t slot; /* among the waiters, while it has work waiting */
};

/* An association with work waiting. Every change in the use of the cluster
 * concerns all of them, so they lie side by side. */
struct row_waiter {
	double entitled, held, wanted;
	double under_secs, withheld;
	int row;
};

struct log_sweep {
	struct history *history;
	struct row_demand *demand;
	struct row_waiter *waiters;
	size_t waiter_count;
	double time;
	double delivered; /* to all, in the period so far */
};

/* What an event adds to each association above its job. */
struct demand_change {
	int waiting, running;
	double amount; /* NAN if unknown */
};

enum {
	BECOMES_ELIGIBLE,
	STARTS,
	ENDS,
	EVENT_KINDS
};

static bool waited(const struct trace_job *job)
{
	return !job->never_eligible &&
	       job->submit_time < fmin(job->start_time, job->end_time) &&
	       !(isnan(job->start_time) && job->run_secs > 0);
}

static double eligible_time(const struct history *history, size_t i)
{
	const struct trace_job *job = &history->trace->jobs[i];

	return waited(job) && !history->runs[i].preemptible ? job->submit_time
							    : NAN;
}

static double start_time(const struct history *history, size_t i)
{
	const struct trace_job *job = &history->trace->jobs[i];

	return history->runs[i].preemptible ? NAN : job->start_time;
}

static double end_time(const struct history *history, size_t i)
{
	const struct trace_job *job = &history->trace->jobs[i];

	return history->runs[i].preemptible
		       ? NAN
		       : fmax(job->start_time, job->end_time);
}

static void advance(struct log_sweep *sweep, double time)
{
	const struct history_request *request = &sweep->history->request;
	double secs =
		fmin(time, request->to) - fmax(sweep->time, request->from);
	double total = sweep->demand[0].held;

	sweep->time = time;
	if (!(secs > 0))
		return;
	sweep->delivered += secs * total;
	for (size_t i = 0; i < sweep->waiter_count; i++) {
		struct row_waiter *waiter = &sweep->waiters[i];
		double due = waiter->entitled * total;
		double gap = due - waiter->held;

		if (waiter->held && waiter->held * ROUNDING >= due)
			continue;
		waiter->under_secs += secs;
		waiter->withheld +=
			secs * (gap < waiter->wanted ? gap : waiter->wanted);
	}
}

static void remove_waiter(struct log_sweep *sweep, size_t slot)
{
	struct row_waiter *waiter = &sweep->waiters[slot];
	struct history_row *row = &sweep->history->rows[waiter->row];

	row->waited_under_share_secs += waiter->under_secs;
	row->withheld += waiter->withheld;
	*waiter = sweep->waiters[--sweep->waiter_count];
	sweep->demand[waiter->row].slot = slot;
}

static void change_row(struct log_sweep *sweep, int row,
		       const struct demand_change *change)
{
	const struct history *history = sweep->history;
	struct row_demand *demand = &sweep->demand[row];
	double entitled = history->rows[row].entitled;
	bool waits = demand->waiting;

	demand->running += change->running;
	if (change->running)
		demand->held = demand->running
				       ? demand->held + change->running *
								change->amount
				       : 0;
	if (!row || !(entitled > 0) ||
	    (history->model->assocs[row].user && !history->request.users))
		return;
	demand->waiting += change->waiting;
	if (isnan(change->amount))
		demand->unsized += change->waiting;
	else
		demand->wanted += change->waiting * change->amount;
	if (!waits && demand->waiting) {
		demand->slot = sweep->waiter_count++;
		sweep->waiters[demand->slot] =
			(struct row_waiter){ .row = row, .entitled = entitled };
	}
	if (demand->waiting) {
		sweep->waiters[demand->slot].held = demand->held;
		sweep->waiters[demand->slot].wanted =
			demand->unsized ? INFINITY : demand->wanted;
	} else if (waits) {
		remove_waiter(sweep, demand->slot);
	}
}

/* What a job that never ran asked for, with the tasks of an array. */
static double amount_asked(const struct trace_job *job, enum share_unit unit)
{
	const struct job_listing listing = { .part_id = job->id };
	const struct recorded_job recorded = { .listing = &listing };
	const struct job array = { .recorded = &recorded };

	if (isnan(job->billing) || array_tasks_of(&array).cut)
		return NAN;
	return history_amount(job, unit) *
	       fmax((double)array_tasks_at_once(&array), 1);
}

static void take_event(struct log_sweep *sweep, int kind, size_t i)
{
	const struct history *history = sweep->history;
	const struct trace_job *job = &history->trace->jobs[i];
	bool ran = !isnan(job->start_time);
	struct demand_change change = {
		.waiting = 1,
		.amount = (ran ? history_amount
			       : amount_asked)(job, history->request.unit),
	};

	if (kind != BECOMES_ELIGIBLE) {
		change.waiting =
			waited(job) && ran == (kind == STARTS) ? -1 : 0;
		change.running = !ran || !(change.amount > 0) ? 0
				 : kind == STARTS             ? 1
							      : -1;
	}
	for (int row = history->runs[i].row; row >= 0;
	     row = history->model->assocs[row].parent)
		change_row(sweep, row, &change);
}

static void sweep_events(struct log_sweep *sweep,
			 struct job_event *const events[EVENT_KINDS],
			 const size_t count[EVENT_KINDS])
{
	size_t next[EVENT_KINDS] = { 0 };

	for (;;) {
		int first = -1;

		for (int kind = 0; kind < EVENT_KINDS; kind++)
			if (next[kind] < count[kind] &&
			    (first < 0 ||
			     events[kind][next[kind]].time <
				     events[first][next[first]].time))
				first = kind;
		if (first < 0)
			return;
		advance(sweep, events[first][next[first]].time);
		take_event(sweep, first, events[first][next[first]++].job);
	}
}

int history_time_waiting(struct history *history)
{
	size_t rows = history->model->assoc_count, count[EVENT_KINDS];
	struct job_event *const events[EVENT_KINDS] = {
		history_events(history, eligible_time,
			       &count[BECOMES_ELIGIBLE]),
		history_events(history, start_time, &count[STARTS]),
		history_events(history, end_time, &count[ENDS]),
	};
	struct log_sweep sweep = {
		.history = history,
		.demand = array_create(rows, sizeof(*sweep.demand)),
		.waiters = array_create(rows, sizeof(*sweep.waiters)),
		.time = -INFINITY,
	};
	bool ready = sweep.demand && sweep.waiters &&
		     events[BECOMES_ELIGIBLE] && events[STARTS] && events[ENDS];

	if (ready)
		sweep_events(&sweep, events, count);
	for (size_t i = 0; i < rows; i++) {
		struct history_row *row = &history->rows[i];

		row->withheld /= sweep.delivered;
		if (!i || isnan(row->entitled) || !history->knows_waits)
			row->waited_under_share_secs = row->withheld = NAN;
	}
	for (int kind = 0; kind < EVENT_KINDS; kind++)
		free(events[kind]);
	free(sweep.demand);
	free(sweep.waiters);
	return ready ? 0 : -1;
}
