#include "config.h"

#include "sim/engine/ranker_private.h"

#include <stdlib.h>

#include "core/score/guard.h"
#include "core/score/turns.h"
#include "sim/engine/ledger.h"
#include "util/array.h"

static struct job_demand demand_of(const struct ranker *ranker,
				   const struct sim_job *job,
				   enum job_phase phase)
{
	struct job_demand demand = ranker->lanes[job->lane].lasting.demand;

	demand.phase = phase;
	return demand;
}

static int prepare(struct ranker *ranker, struct diag *err)
{
	const struct policy *policy = &ranker->rules->policy;
	struct model *model = model_copy(ranker->workload->model);
	bool scores = ranker->rules->order == ORDER_PRIORITY;

	ranker->model = model;
	if (!model)
		return diag_no_memory(err);
	ARRAY_CREATE(ranker->lifted, model->partition_count);
	ranker->demand = demand_create(model, policy);
	if (!ranker->lifted || !ranker->demand)
		return diag_no_memory(err);
	for (size_t i = 0; i < model->partition_count; i++)
		ranker->lifted[i] = NO_JOB;

	ranker->by_age = scores && !policy->formula[0] &&
			 !(policy->flags &
			   (FLAG_INCR_ONLY | FLAG_SMALL_RELATIVE_TO_TIME));
	ranker->queue->key_of = ranker->by_age ? ranker_key_by_age : NULL;
	ranker->queue->context = ranker;
	ranker->queue->epoch = 1;
	if (scores && !ranker->workload->anonymous &&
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
	if (scores && !ranker->workload->anonymous &&
	    scorer_takes_turns(ranker->scorer) &&
	    !(ranker->turns = turns_create()))
		return diag_no_memory(err);
	return 0;
}

struct ranker *ranker_create(const struct workload *workload,
			     const struct rules *rules, struct job_list *jobs,
			     struct backlog *queue, struct limiter *limiter,
			     struct diag *err)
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
				   .limiter = limiter,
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
	turns_destroy(ranker->turns);
	for (size_t i = 0; i < ranker->lane_count; i++)
		free(ranker->lanes[i].turns.at);
	free(ranker->lanes);
	free(ranker);
}

static double standing_of(const struct ranker *ranker,
			  const struct sim_request *request)
{
	const struct preempt_rules *preemption = &ranker->workload->preemption;
	double tier = ranker->model->partitions[request->ask.partition].tier;
	double standing = request->ask.reservation ? -RESERVATION_STEP : 0;

	if (request->preempt_class >= 0)
		standing += VICTIM_STEP *
			    preemption->classes[request->preempt_class].depth;
	if (tier > 0 &&
	    (ranker->rules->order == ORDER_PRIORITY || ranker->rules->by_tier))
		standing -= TIER_STEP * tier;
	return standing;
}

int ranker_add_lane(struct ranker *ranker, const struct sim_job *job)
{
	struct job row = ranker_describe(ranker, job);
	struct ranked_lane lane = {
		.has_lasting = !row.fixed_priority && !row.given,
		.is_wide = ranker->guard && guard_is_wide(ranker->scorer, &row),
		.partition = row.partition,
		.standing = standing_of(
			ranker, &ranker->workload->requests[job->request]),
	};
	struct terms terms;

	if (ARRAY_RESERVE(ranker->lanes, ranker->lane_room,
			  ranker->lane_count + 1))
		return -1;
	scorer_job_in_parts(ranker->scorer, &row, 0, TURN_FIRST, &terms,
			    (struct score_parts){ .lasting = &lane.lasting });
	lane.lasting.demand = scorer_demand(ranker->scorer, &row);
	ranker->lanes[ranker->lane_count++] = lane;
	return 0;
}

/* Give a waiting job its rank anew. */
static void move(struct ranker *ranker, size_t job)
{
	if (job == NO_JOB)
		return;

	size_t index = ranker->jobs->at[job].lane;
	struct backlog_lane *lane = &ranker->queue->lanes[index];

	for (size_t i = lane->first; i < lane->end; i++)
		if (lane->waiters[i].job == job)
			lane->waiters[i].rank = ranker_rank(ranker, job);
	backlog_sort(ranker->queue, index);
}

/* In a lane of one association in order of age, no job is starved unless the
 * first that is free to start is. */
static void offer_lane(struct ranker *ranker, size_t index, double now)
{
	const struct backlog_lane *lane = &ranker->queue->lanes[index];

	if (!ranker->lanes[index].is_wide ||
	    ranker_is_blocked(ranker, index, lane->shortest))
		return;
	for (size_t i = lane->first; i < lane->end; i++) {
		const struct waiter *waiter = &lane->waiters[i];

		if (ranker_is_blocked(ranker, index, waiter->secs))
			continue;

		struct job row =
			ranker_describe(ranker, &ranker->jobs->at[waiter->job]);

		if (ranker->lifted[row.partition] == waiter->job)
			row.lift = LIFT_HELD;
		guard_offer(ranker->guard, ranker->scorer, &row, now,
			    waiter->job, 1);
		if (ranker->by_age)
			return;
	}
}

/* This cannot wait until it matters: a lifted job that starts sets a clock. */
static void lift(struct ranker *ranker, double now)
{
	const struct backlog *queue = ranker->queue;

	guard_begin(ranker->guard);
	for (size_t i = 0; i < queue->busy_count; i++)
		offer_lane(ranker, queue->busy[i], now);
	for (size_t i = 0; i < ranker->model->partition_count; i++) {
		size_t before = ranker->lifted[i], job;

		if (!guard_lifted(ranker->guard, (int)i, &job))
			job = NO_JOB;
		if (job == before)
			continue;
		ranker->lifted[i] = job;
		ranker->queue->epoch++;
		move(ranker, before);
		move(ranker, job);
	}
}

int ranker_advance(struct ranker *ranker, double now)
{
	const struct policy *policy = &ranker->rules->policy;
	double period = policy->calc_period_secs;

	if (now < ranker->pass_time + period)
		return 0;
	/* A priority that never falls remembers every pass. */
	if ((policy->flags & FLAG_INCR_ONLY) && ranker_refresh(ranker))
		return -1;
	ranker->pass_time = period > 0 ? floor(now / period) * period : now;
	ranker->stale = true;
	ranker->queue->epoch++;
	if (ranker->guard)
		lift(ranker, ranker->pass_time);
	return 0;
}

/* Until the next pass a new job has the turn of the end of its user's line. */
static int guess_turn(struct ranker *ranker, const struct waiter *waiter,
		      const struct job_demand *waiting)
{
	struct sim_job *job = &ranker->jobs->at[waiter->job];
	const struct backlog_lane *lane = &ranker->queue->lanes[job->lane];
	struct turn_steps *steps = &ranker->lanes[job->lane].turns;
	double turn = demand_next_turn(ranker->demand, waiting);

	job->turn = (float)turn;
	if (lane->first == lane->end)
		steps->count = 0;
	return ranker->by_age ? lineup_add(steps, waiter, turn) : 0;
}

int ranker_submit(struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	bool sorted = ranker->rules->order == ORDER_PRIORITY && !ranker->by_age;
	struct waiter waiter = { sorted ? UNSCORED : ranker_rank(ranker, index),
				 (uint32_t)index, job->serial,
				 job->limit_secs };
	struct job_demand waiting = demand_of(ranker, job, PHASE_ELIGIBLE);

	/* The plugin ranks again at once when an idle association wakes. */
	if (!demand_active(ranker->demand)[job->assoc] &&
	    algorithm_traits(ranker->rules->policy.algorithm)->needs_activity)
		ranker->stale = true;
	ranker->unscored = true;
	if ((ranker->turns && !ranker->stale &&
	     guess_turn(ranker, &waiter, &waiting)) ||
	    demand_add(ranker->demand, &waiting) ||
	    backlog_add(ranker->queue, job->lane, waiter))
		return -1;
	/* It may have been starving since before the first pass. */
	if (ranker->guard && (job->flags & JOB_INHERITED))
		ranker->pass_time = -INFINITY;
	return 0;
}

int ranker_start(struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	size_t *lifted = &ranker->lifted[ranker->lanes[job->lane].partition];
	struct job_demand waiting = demand_of(ranker, job, PHASE_ELIGIBLE);
	struct job_demand running = demand_of(ranker, job, PHASE_RUNNING);
	bool moved = false;

	if (!(job->flags & JOB_RUNNING))
		demand_remove(ranker->demand, &waiting);
	if (demand_add(ranker->demand, &running))
		return -1;
	if (*lifted == index) {
		*lifted = NO_JOB;
		if (!ranker->workload->anonymous)
			ranker->model->assocs[job->assoc].last_lift_start =
				job->start;
		lift(ranker, job->start);
		moved = true;
	}
	return ranker->ledger && ledger_open(ranker->ledger, job) ? -1 : moved;
}

void ranker_cut_short(struct ranker *ranker, size_t index, double now)
{
	if (ranker->ledger)
		ledger_cut_short(ranker->ledger, &ranker->jobs->at[index], now);
}

void ranker_finish(struct ranker *ranker, size_t index)
{
	struct job_demand running =
		demand_of(ranker, &ranker->jobs->at[index], PHASE_RUNNING);

	demand_remove(ranker->demand, &running);
}
