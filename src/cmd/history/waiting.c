/* For how long each association had work waiting while it was under its share:
 * while it held nothing, or less than its part of all that was in use. The log
 * is swept in the order of time. Preemptible work plays no part. */
#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/history/history_private.h"
#include "util/array.h"

/* Keeps an association that holds exactly its share from being under it. */
#define ROUNDING (1 + 1e-9)

struct row_demand {
	size_t waiting, running;
	double held;
	size_t slot; /* among the waiters, while it has work waiting */
};

/* An association with work waiting. Every change in the use of the cluster
 * concerns all of them, so they lie side by side. */
struct row_waiter {
	double fair_total; /* the use of which it holds just its share */
	double under_secs;
	int row;
};

struct log_sweep {
	struct history *history;
	struct row_demand *demand;
	struct row_waiter *waiters;
	size_t waiter_count;
	double time;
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

	for (size_t i = 0; secs > 0 && i < sweep->waiter_count; i++)
		if (sweep->waiters[i].fair_total < total)
			sweep->waiters[i].under_secs += secs;
	sweep->time = time;
}

static void remove_waiter(struct log_sweep *sweep, size_t slot)
{
	struct row_waiter *waiter = &sweep->waiters[slot];

	sweep->history->rows[waiter->row].waited_under_share_secs +=
		waiter->under_secs;
	*waiter = sweep->waiters[--sweep->waiter_count];
	sweep->demand[waiter->row].slot = slot;
}

static void change_row(struct log_sweep *sweep, int row, int waiting,
		       int running, double amount)
{
	const struct history *history = sweep->history;
	struct row_demand *demand = &sweep->demand[row];
	double entitled = history->rows[row].entitled;
	bool waits = demand->waiting;

	demand->running += running;
	demand->held = demand->running ? demand->held + running * amount : 0;
	if (!row || !(entitled > 0) ||
	    (history->model->assocs[row].user && !history->request.users))
		return;
	demand->waiting += waiting;
	if (!waits && demand->waiting) {
		demand->slot = sweep->waiter_count++;
		sweep->waiters[demand->slot] =
			(struct row_waiter){ .row = row };
	}
	if (demand->waiting)
		sweep->waiters[demand->slot].fair_total =
			demand->running ? demand->held / entitled * ROUNDING
					: -1;
	else if (waits)
		remove_waiter(sweep, demand->slot);
}

static void take_event(struct log_sweep *sweep, int kind, size_t i)
{
	const struct history *history = sweep->history;
	const struct trace_job *job = &history->trace->jobs[i];
	bool ran = !isnan(job->start_time);
	double amount = history_amount(job, history->request.unit);
	int waiting = 1, running = 0;

	if (kind != BECOMES_ELIGIBLE) {
		waiting = waited(job) && ran == (kind == STARTS) ? -1 : 0;
		running = !ran || !(amount > 0) ? 0 : kind == STARTS ? 1 : -1;
	}
	for (int row = history->runs[i].row; row >= 0;
	     row = history->model->assocs[row].parent)
		change_row(sweep, row, waiting, running, amount);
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

	for (size_t i = 0; i < rows; i++)
		if (!i || isnan(history->rows[i].entitled))
			history->rows[i].waited_under_share_secs = NAN;
	if (ready)
		sweep_events(&sweep, events, count);
	for (int kind = 0; kind < EVENT_KINDS; kind++)
		free(events[kind]);
	free(sweep.demand);
	free(sweep.waiters);
	return ready ? 0 : -1;
}
