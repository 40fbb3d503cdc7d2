#include "config.h"

#include "sim/engine/ranker.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/score/guard.h"
#include "core/score/scorer.h"
#include "sim/engine/ledger.h"
#include "util/array.h"

#define NO_JOB SIZE_MAX
#define UNSCORED INFINITY /* as a key: at the end of its lane */

/* Jobs are ordered by tier, then lifted before others, then by priority. */
#define LIFT_STEP 0x1p32
#define TIER_STEP 0x1p33

struct ranker {
	const struct workload *workload;
	const struct rules *rules;
	struct job_list *jobs;
	struct backlog *queue;

	struct model *model; /* our copy, whose usage moves */
	struct scorer *scorer;
	struct ledger *ledger; /* NULL when no priority depends on usage */
	struct guard *guard;   /* NULL when it is off */
	size_t *lifted;        /* for each partition */
	struct demand *demand;

	double pass_time;
	bool stale;    /* a pass is due */
	bool unscored; /* jobs have come since the last */
};

static int prepare(struct ranker *ranker, struct diag *err)
{
	const struct policy *policy = &ranker->rules->policy;
	struct model *model = model_copy(ranker->workload->model);

	ranker->model = model;
	if (!model)
		return diag_no_memory(err);
	ranker->lifted = array_create(model->partition_count, sizeof(size_t));
	ranker->demand = demand_create(model, policy);
	if (!ranker->lifted || !ranker->demand)
		return diag_no_memory(err);
	for (size_t i = 0; i < model->partition_count; i++)
		ranker->lifted[i] = NO_JOB;

	if (ranker->rules->order == ORDER_PRIORITY &&
	    !ranker->workload->anonymous &&
	    (policy->weight[TERM_FAIRSHARE] > 0 || policy->formula[0]) &&
	    !(ranker->ledger = ledger_create(ranker->workload, policy, model)))
		return diag_no_memory(err);
	if (isfinite(policy->starve_after_secs) &&
	    !(ranker->guard = guard_create(model->partition_count)))
		return diag_no_memory(err);
	ranker->scorer = scorer_create(model, policy, err);
	if (!ranker->scorer)
		return -1;
	scorer_rank(ranker->scorer, ranker->demand);
	return 0;
}

struct ranker *ranker_create(const struct workload *workload,
			     const struct rules *rules, struct job_list *jobs,
			     struct backlog *queue, struct diag *err)
{
	struct ranker *ranker = array_create(1, sizeof(*ranker));

	if (!ranker) {
		diag_set(err, "out of memory");
		return NULL;
	}
	*ranker = (struct ranker){ .workload = workload,
				   .rules = rules,
				   .jobs = jobs,
				   .queue = queue,
				   .pass_time = -INFINITY };
	if (prepare(ranker, err)) {
		ranker_destroy(ranker);
		return NULL;
	}
	return ranker;
}

void ranker_destroy(struct ranker *ranker)
{
	if (!ranker)
		return;
	scorer_destroy(ranker->scorer);
	demand_destroy(ranker->demand);
	guard_destroy(ranker->guard);
	ledger_destroy(ranker->ledger);
	model_destroy(ranker->model);
	free(ranker->lifted);
	free(ranker);
}

static const struct sim_request *request_of(const struct ranker *ranker,
					    size_t job)
{
	return &ranker->workload->requests[ranker->jobs->at[job].request];
}

/* The job as the core sees it. */
static struct job describe(const struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	struct job row = request_of(ranker, index)->job;

	row.assoc = job->assoc;
	row.account = ranker->model->assocs[job->assoc].account;
	row.time_limit_secs = job->limit_secs;
	if (!(job->flags & JOB_INHERITED))
		row.accrue_time = row.eligible_time = job->submit;
	return row;
}

static struct job_demand demand_of(const struct ranker *ranker, size_t index,
				   enum job_phase phase)
{
	struct job row = describe(ranker, index);

	row.phase = phase;
	return scorer_demand(ranker->scorer, &row);
}

static double key_of(const struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	int partition = request_of(ranker, index)->ask.partition;
	bool lifted = ranker->lifted[partition] == index;
	double tier = ranker->model->partitions[partition].tier;

	if (ranker->rules->order == ORDER_PRIORITY)
		return -(tier > 0 ? tier * TIER_STEP : 0) -
		       (lifted ? LIFT_STEP : job->priority);
	if (lifted)
		return -1;
	return ranker->rules->order == ORDER_SHORTEST ? job->limit_secs : 0;
}

/* A term that the input is too thin for counts as 0, for every job alike. */
static void score(struct ranker *ranker, size_t index)
{
	struct sim_job *job = &ranker->jobs->at[index];
	struct job row = describe(ranker, index);
	struct terms terms;

	scorer_job(ranker->scorer, &row, fmax(ranker->pass_time, job->submit),
		   &terms);
	terms_drop_unknown(&terms);
	job->priority =
		row.fixed_priority
			? row.fixed_priority
			: policy_next_priority(&ranker->rules->policy,
					       job->priority, terms.priority);
}

/* Give a waiting job its key anew. */
static void move(struct ranker *ranker, size_t job)
{
	if (job == NO_JOB)
		return;

	size_t index = request_of(ranker, job)->shape;
	struct backlog_lane *lane = &ranker->queue->lanes[index];

	for (size_t i = lane->first; i < lane->end; i++)
		if (lane->waiters[i].job == job)
			lane->waiters[i].key = key_of(ranker, job);
	backlog_sort(ranker->queue, index);
}

static void offer_lane(struct ranker *ranker, const struct backlog_lane *lane)
{
	for (size_t i = lane->first; i < lane->end; i++) {
		size_t job = lane->waiters[i].job;
		struct job row = describe(ranker, job);

		/* The jobs of a lane are equally wide. */
		if (i == lane->first &&
		    scorer_size(ranker->scorer, &row, SIZE_DOMINANT) <
			    ranker->rules->policy.starve_width)
			return;
		guard_offer(ranker->guard, ranker->scorer, &row,
			    ranker->pass_time, job, 1);
	}
}

/* This cannot wait until it matters: a lifted job that starts sets a clock. */
static void lift(struct ranker *ranker)
{
	const struct backlog *queue = ranker->queue;

	guard_begin(ranker->guard);
	for (size_t i = 0; i < queue->busy_count; i++)
		offer_lane(ranker, &queue->lanes[queue->busy[i]]);
	for (size_t i = 0; i < ranker->model->partition_count; i++) {
		size_t before = ranker->lifted[i], job;

		if (!guard_lifted(ranker->guard, (int)i, &job))
			job = NO_JOB;
		if (job == before)
			continue;
		ranker->lifted[i] = job;
		move(ranker, before);
		move(ranker, job);
	}
}

void ranker_advance(struct ranker *ranker, double now)
{
	const struct policy *policy = &ranker->rules->policy;
	double period = policy->calc_period_secs;

	if (now < ranker->pass_time + period)
		return;
	/* A priority that never falls remembers every pass. */
	if (policy->flags & FLAG_INCR_ONLY)
		ranker_refresh(ranker);
	ranker->pass_time = period > 0 ? floor(now / period) * period : now;
	ranker->stale = true;
	if (ranker->guard)
		lift(ranker);
}

int ranker_submit(struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	bool scored = ranker->rules->order == ORDER_PRIORITY;
	struct waiter waiter = { scored ? UNSCORED : key_of(ranker, index),
				 index, job->limit_secs };
	struct job_demand waiting = demand_of(ranker, index, PHASE_ELIGIBLE);

	/* The plugin ranks again at once when an idle association wakes. */
	if (!demand_active(ranker->demand)[job->assoc] &&
	    algorithm_traits(ranker->rules->policy.algorithm)->needs_activity)
		ranker->stale = true;
	ranker->unscored = true;
	if (demand_add(ranker->demand, &waiting) ||
	    backlog_add(ranker->queue, request_of(ranker, index)->shape,
			waiter))
		return -1;
	/* It may have been starving since before the first pass. */
	if (ranker->guard && (job->flags & JOB_INHERITED))
		ranker->pass_time = -INFINITY;
	return 0;
}

int ranker_start(struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	size_t *lifted =
		&ranker->lifted[request_of(ranker, index)->ask.partition];
	struct job_demand waiting = demand_of(ranker, index, PHASE_ELIGIBLE);
	struct job_demand running = demand_of(ranker, index, PHASE_RUNNING);

	if (!(job->flags & JOB_RUNNING))
		demand_remove(ranker->demand, &waiting);
	if (demand_add(ranker->demand, &running))
		return -1;
	if (*lifted == index) {
		*lifted = NO_JOB;
		if (!ranker->workload->anonymous)
			ranker->model->assocs[job->assoc].last_lift_start =
				job->start;
	}
	return ranker->ledger ? ledger_open(ranker->ledger, job) : 0;
}

void ranker_finish(struct ranker *ranker, size_t index)
{
	struct job_demand running = demand_of(ranker, index, PHASE_RUNNING);

	demand_remove(ranker->demand, &running);
}

static void score_lane(struct ranker *ranker, size_t index)
{
	struct backlog_lane *lane = &ranker->queue->lanes[index];
	size_t i = lane->end;

	while (i > lane->first &&
	       (ranker->stale || lane->waiters[i - 1].key == UNSCORED)) {
		struct waiter *waiter = &lane->waiters[--i];

		score(ranker, waiter->job);
		waiter->key = key_of(ranker, waiter->job);
	}
	if (i < lane->end)
		backlog_sort(ranker->queue, index);
}

void ranker_refresh(struct ranker *ranker)
{
	if (ranker->rules->order != ORDER_PRIORITY ||
	    !(ranker->stale || ranker->unscored))
		return;
	if (ranker->stale && ranker->ledger) {
		ledger_settle(ranker->ledger, ranker->pass_time);
		scorer_rank(ranker->scorer, ranker->demand);
	}
	for (size_t i = 0; i < ranker->queue->busy_count; i++)
		score_lane(ranker, ranker->queue->busy[i]);
	ranker->stale = ranker->unscored = false;
}
