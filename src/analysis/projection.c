#include "config.h"

#include "analysis/projection.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/lookup.h"
#include "core/decay.h"
#include "core/snapshot.h"
#include "util/array.h"
#include "util/units.h"

/* After so many half-lives, usage has forgotten how it began. */
#define HALF_LIVES_FOR_EVER 64
/* Old usage must not underflow, which would tie all who are idle. */
#define KEPT_LEAST 1e-100

/* The last reset at or before a time; -INFINITY when the period has none. */
static double last_reset(enum reset_period period, double time)
{
	double look_back = period <= RESET_WEEKLY ? 8 : 367;
	double last = -INFINITY;
	time_t next = (time_t)(time - look_back * DAY_SECS);

	while ((next = decay_next_reset(period, next)) && (double)next <= time)
		last = (double)next;
	return last;
}

double projection_next_reset(const struct projection *projection, double secs)
{
	time_t next = decay_next_reset(projection->policy->reset,
				       (time_t)(projection->start + secs));

	return next ? (double)next - projection->start : INFINITY;
}

static double built_up(const struct policy *policy, double secs)
{
	double half_life = policy->half_life_secs;
	double period = policy->calc_period_secs;
	double lost = 1 - decay_factor(half_life, period);

	/* Between passes too, or steady usage would swell and shrink where the
	 * period is not far below the half-life. */
	if (secs < period && lost > 0)
		return decay_charge(half_life, period) *
		       (1 - decay_factor(half_life, secs)) / lost;
	return decay_charge_steady(half_life, period, secs);
}

/* The usage that a rate of 1 has built by now; INFINITY if it knows no end. */
static double memory_of(const struct policy *past, double now)
{
	double secs = now - last_reset(past->reset, now);

	if (past->half_life_secs > 0)
		secs = fmin(secs, HALF_LIVES_FOR_EVER * past->half_life_secs);
	if (isinf(secs))
		return INFINITY;
	return built_up(past, fmax(secs, past->calc_period_secs));
}

/* What a running job adds each second; NAN when the input does not tell. */
static double job_rate(const struct projection *projection,
		       const struct job *job)
{
	const struct model *model = projection->rerank->model;
	const char *tres = projection->rerank->tres;
	double rate = tres_list_get(
		&job->tres, model_find_tres(model, tres[0] ? tres : "billing"));

	if (!tres[0] && job->partition >= 0) {
		double billing = tres_billing(
			&job->tres,
			&model->partitions[job->partition].billing_weights,
			model->tres_names, projection->policy->flags);

		rate = isnan(billing) ? rate : billing;
	}
	if (job->qos >= 0 && !isnan(model->qoses[job->qos].usage_factor))
		rate *= model->qoses[job->qos].usage_factor;
	return rate;
}

static bool is_running(const struct projection *projection,
		       const struct job *job)
{
	return job->phase == PHASE_RUNNING && job->assoc >= 0 &&
	       !isnan(job_rate(projection, job));
}

static int rate_running(struct projection *projection, struct diag *err)
{
	const struct model *model = projection->rerank->model;
	bool any = false;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (!is_running(projection, job))
			continue;
		projection->rate[job->assoc] += job_rate(projection, job);
		any = true;
	}
	if (!any)
		return diag_fail(err, "--others running needs the running "
				      "jobs, and the input shows none; add "
				      "the output of 'scontrol -o show job'");
	return 0;
}

/* Share a rate out among the users at or below top: as their usage is, or
 * evenly if they have none. */
static int rate_subtree(struct projection *projection, int top, double rate,
			double memory, struct diag *err)
{
	const struct model *model = projection->rerank->model;
	double usage = 0, users = 0;

	if (isnan(rate) && isinf(memory))
		return diag_fail(err,
				 "usage neither decays nor is reset here, so "
				 "it does not tell how fast it grows; use "
				 "--others running, or --others idle with "
				 "--rate NAME=FIGURE");
	for (int share_out = 0; share_out <= 1; share_out++)
		for (size_t i = (size_t)top; i < model->assoc_count; i++) {
			double own = projection->usage[i];

			if (model->assocs[i].kind == KIND_ACCOUNT ||
			    !lookup_is_within(model, (int)i, top))
				continue;
			if (!share_out) {
				usage += own;
				users++;
			} else if (isnan(rate)) {
				projection->rate[i] = own / memory;
			} else {
				projection->rate[i] =
					rate *
					(usage > 0 ? own / usage : 1 / users);
			}
		}
	return 0;
}

static int set_rates(struct projection *projection,
		     const struct assumptions *assume, double memory,
		     struct diag *err)
{
	const struct model *model = projection->rerank->model;

	if (assume->others == OTHERS_STEADY &&
	    rate_subtree(projection, 0, NAN, memory, err) < 0)
		return -1;
	if (assume->others == OTHERS_RUNNING &&
	    rate_running(projection, err) < 0)
		return -1;
	projection->rate[projection->subject] = 0;
	for (size_t i = 0; i < assume->rate_count; i++) {
		const struct given_rate *given = &assume->rates[i];
		int top = lookup_assoc(model, given->name, PREFER_ACCOUNT, NULL,
				       err);

		if (top < 0 ||
		    rate_subtree(projection, top, given->rate, memory, err) < 0)
			return diag_wrap(err, "--rate");
		if (lookup_is_within(model, projection->subject, top))
			projection->own_rate = true;
	}
	for (size_t i = model->assoc_count - 1; i > 0; i--)
		projection->rate[model->assocs[i].parent] +=
			projection->rate[i];
	return 0;
}

static void find_last_jobs(struct projection *projection)
{
	const struct model *model = projection->rerank->model;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];
		double ran =
			job->recorded
				? model->now -
					  job->recorded->listing->start_time
				: NAN;

		if (job->assoc != projection->subject ||
		    !is_running(projection, job))
			continue;
		/* fmax() takes an unknown figure as 0. */
		projection->last_jobs[projection->last_job_count++] =
			(struct last_job){
				job_rate(projection, job),
				fmax(job->time_limit_secs - fmax(ran, 0), 0)
			};
	}
}

int projection_begin(struct projection *projection, struct rerank *rerank,
		     int subject, const struct policy *past,
		     const struct policy *policy,
		     const struct assumptions *assume, struct diag *err)
{
	const struct model *model = rerank->model;

	*projection = (struct projection){
		.rerank = rerank,
		.policy = policy,
		.start = assume->start,
		.subject = subject,
		.usage = array_create(model->assoc_count, sizeof(double)),
		.rate = array_create(model->assoc_count, sizeof(double)),
		.last_jobs =
			array_create(model->job_count, sizeof(struct last_job))
	};
	if (!projection->usage || !projection->rate || !projection->last_jobs)
		return diag_no_memory(err);
	for (size_t i = 0; i < model->assoc_count; i++)
		projection->usage[i] = model->assocs[i].usage;
	if (set_rates(projection, assume, memory_of(past, assume->start), err) <
	    0)
		return -1;
	if (!projection->own_rate)
		find_last_jobs(projection);
	for (size_t i = 0; i < assume->queued_count; i++) {
		const struct queued_run *run = &assume->queued[i];
		double rate = job_rate(projection, &model->jobs[run->row]);

		projection->last_jobs[projection->last_job_count++] =
			(struct last_job){ fmax(rate, 0) * run->width,
					   run->secs };
	}
	return 0;
}

void projection_release(struct projection *projection)
{
	free(projection->usage);
	free(projection->rate);
	free(projection->last_jobs);
}

void projection_move(struct projection *projection, double secs)
{
	const struct policy *policy = projection->policy;
	struct model *model = projection->rerank->model;
	double reset = last_reset(policy->reset, projection->start + secs) -
		       projection->start;
	double from = fmax(reset, 0), own = 0;
	double kept = reset > 0 || (policy->reset == RESET_NOW && secs > 0)
			      ? 0
			      : fmax(decay_factor(policy->half_life_secs, secs),
				     KEPT_LEAST);
	double added = built_up(policy, secs - from);

	for (size_t i = 0; i < model->assoc_count; i++)
		model->assocs[i].usage = projection->usage[i] * kept +
					 projection->rate[i] * added;
	for (size_t i = 0; i < projection->last_job_count; i++) {
		const struct last_job *job = &projection->last_jobs[i];
		double end = fmin(job->secs, secs);

		if (end > from)
			own += job->rate * built_up(policy, end - from) *
			       decay_factor(policy->half_life_secs, secs - end);
	}
	for (int at = projection->subject; at >= 0;
	     at = model->assocs[at].parent)
		model->assocs[at].usage += own;
}
