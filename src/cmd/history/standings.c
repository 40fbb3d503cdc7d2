/* Usage and fairshare at a past moment, with today's tree and shares. */
#include "config.h"

#include <math.h>

#include "cmd/history/history_private.h"
#include "core/decay.h"
#include "util/array.h"
#include "util/units.h"

/* After so many half-lives under 1% of any usage is left. */
#define HALF_LIVES_NEEDED 7

/* A log may fall short by this part of them, and still leave only 1%. */
#define REACH_SLACK 0.05

/* More than the longest time between two resets. */
#define RESET_SEARCH_SECS (367 * DAY_SECS)

static double last_reset(const struct policy *policy, double at)
{
	double last = -INFINITY;

	for (time_t next = (time_t)(at - RESET_SEARCH_SECS);
	     (next = decay_next_reset(policy->reset, next)) &&
	     (double)next <= at;)
		last = (double)next;
	return last;
}

double history_needed_from(const struct policy *policy, double at,
			   bool *since_reset)
{
	double reset = last_reset(policy, at);
	double faded = policy->half_life_secs > 0
			       ? at - HALF_LIVES_NEEDED * policy->half_life_secs
			       : -INFINITY;

	*since_reset = reset > faded;
	return fmax(reset, faded);
}

/* As in Slurm, an account keeps the usage of members who have gone. */
static int todays_row(const struct history *history, int row)
{
	while ((size_t)row >= history->today_count)
		row = history->model->assocs[row].parent;
	return row;
}

static void charge_runs(struct history *history, struct model *model)
{
	const struct policy *policy = history->policy;
	double at = history->request.at, reset = last_reset(policy, at);

	for (size_t i = 0; i < model->assoc_count; i++)
		model->assocs[i].usage = 0;
	for (size_t i = 0; i < history->trace->count; i++) {
		const struct trace_job *job = &history->trace->jobs[i];
		double from = fmax(job->start_time, reset);
		double to = fmin(job->end_time, at);

		if (isnan(job->start_time) || to <= from)
			continue;

		int qos = job->qos ? model_find_qos(model, job->qos) : -1;
		double factor = qos < 0 ? NAN : model->qoses[qos].usage_factor;

		if (job->qos && isnan(factor))
			history->past.unknown_qos = job->qos;
		model->assocs[todays_row(history, history->runs[i].row)]
			.usage += decay_worth(policy, from, to, at) *
				  history_charge(history, job) *
				  (isnan(factor) ? 1 : factor);
	}
	for (size_t i = model->assoc_count; i-- > 1;)
		model->assocs[model->assocs[i].parent].usage +=
			model->assocs[i].usage;
}

/* One job stands for all that an association had waiting then. */
static int queue_waiters(const struct history *history, struct model *model)
{
	SCRATCH(bool, queued, model->assoc_count);
	double at = history->request.at;
	int row = queued ? 0 : -1;

	model->job_count = 0;
	for (size_t i = 0; row >= 0 && i < history->trace->count; i++) {
		const struct trace_job *job = &history->trace->jobs[i];
		int assoc = history->runs[i].row;

		if ((size_t)assoc >= model->assoc_count || queued[assoc] ||
		    job->never_eligible || job->submit_time > at ||
		    fmin(job->start_time, job->end_time) <= at)
			continue;
		queued[assoc] = true;
		if ((row = model_add_job(model, "")) >= 0)
			model->jobs[row].assoc = assoc;
	}
	return row < 0 ? -1 : 0;
}

/* Today's figures say nothing of then. */
static int forget_today(struct model *model)
{
	const struct recorded_assoc *blank = recorded_assoc_create(model);

	for (size_t i = 0; i < model->assoc_count; i++) {
		struct assoc *assoc = &model->assocs[i];

		assoc->given_fairshare = NAN;
		assoc->tres_usage = (struct tres_list){ NULL };
		if (assoc->recorded)
			assoc->recorded = blank;
	}
	return blank ? 0 : -1;
}

/* One long job that started early does not show that the log began so early. */
static bool log_reaches(const struct history *history, double from)
{
	return history->request.complete_from <= from ||
	       (history->log_from <= from &&
		history->first_end - from <=
			REACH_SLACK * (history->request.at - from));
}

int history_rebuild(struct history *history, struct diag *err)
{
	struct past_standings *past = &history->past;
	double at = history->request.at;

	if (!history->today_count)
		return diag_fail(err, "--at needs the share tree; give the "
				      "output of sshare -a -l -m -P too");
	past->needed_from =
		history_needed_from(history->policy, at, &past->since_reset);
	past->log_is_short = !log_reaches(history, past->needed_from);
	past->model = model_copy(history->fit->model);
	if (!past->model || forget_today(past->model) ||
	    queue_waiters(history, past->model))
		return diag_no_memory(err);
	past->model->now = at;
	charge_runs(history, past->model);
	past->scores = scores_create(past->model, history->policy, err);
	return past->scores ? 0 : -1;
}
