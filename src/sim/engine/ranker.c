/* Jobs of one lane differ only in age, so as a rule the older has the higher
 * priority. A lane then stays in order of age, and a job is scored only when a
 * walk reaches it. Under a policy that breaks the rule, each pass scores every
 * waiting job and sorts the lanes. */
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
#define UNSCORED INFINITY /* as a rank: at the end of its lane */

/* As in Slurm, a job that another can preempt goes last, and one with a
 * reservation first. Then tiers count, then a lift, and then priority. */
#define LIFT_STEP 0x1p32
#define TIER_STEP 0x1p33
#define RESERVATION_STEP 0x1p49
#define VICTIM_STEP 0x1p50

struct ranked_lane {
	struct lasting_terms lasting; /* if lanes are in order of age */
	bool has_lasting, is_wide;
	int partition;
	double standing; /* all of a key that counts before a lift */
};

struct ranker {
	const struct workload *workload;
	const struct rules *rules;
	struct job_list *jobs;
	struct backlog *queue;
	struct limiter *limiter;

	struct model *model; /* our copy, whose usage moves */
	struct scorer *scorer;
	struct demand *demand;
	struct ledger *ledger; /* NULL when no priority depends on usage */
	struct guard *guard;   /* NULL when it is off */
	size_t *lifted;        /* for each partition */
	struct ranked_lane *lanes;
	size_t lane_room;

	bool by_age; /* lanes are in order of age */
	double pass_time;
	bool stale;    /* a pass is due */
	bool unscored; /* jobs have come since the last */
};

static const struct sim_request *request_of(const struct ranker *ranker,
					    const struct sim_job *job)
{
	return &ranker->workload->requests[job->request];
}

static double accrue_time_of(const struct sim_job *job)
{
	return job->flags & JOB_INHERITED ? job_ties(job)->accrue_time
					  : job->submit;
}

/* The job as the core sees it. */
static struct job describe(const struct ranker *ranker,
			   const struct sim_job *job)
{
	struct job row = request_of(ranker, job)->job;

	row.assoc = job->assoc;
	row.account = ranker->model->assocs[job->assoc].account;
	row.time_limit_secs = job->limit_secs;
	row.accrue_time = accrue_time_of(job);
	row.eligible_time = job->flags & JOB_INHERITED
				    ? job_ties(job)->eligible_time
				    : job->submit;
	return row;
}

static struct job_demand demand_of(const struct ranker *ranker,
				   const struct sim_job *job,
				   enum job_phase phase)
{
	struct job_demand demand = ranker->lanes[job->lane].lasting.demand;

	demand.phase = phase;
	return demand;
}

/* A term that the input is too thin for counts as 0, for every job alike. */
static uint32_t priority_of(const struct ranker *ranker,
			    const struct sim_job *job)
{
	struct job row = describe(ranker, job);
	struct terms terms;

	if (row.fixed_priority)
		return row.fixed_priority;
	scorer_job(ranker->scorer, &row, fmax(ranker->pass_time, job->submit),
		   &terms);
	terms_drop_unknown(&terms);
	return terms.priority;
}

/* The same from the lane alone, where a waiter's rank is when it began to age.
 */
static uint32_t priority_by_age(const struct ranker *ranker,
				struct ranked_lane *lane,
				const struct waiter *waiter)
{
	struct terms terms;

	if (!lane->has_lasting)
		return priority_of(ranker, &ranker->jobs->at[waiter->job]);
	lane->lasting.accrue_time = waiter->rank;
	scorer_job_again(ranker->scorer, &lane->lasting, NULL,
			 ranker->pass_time, &terms);
	terms_drop_unknown(&terms);
	return terms.priority;
}

static double key_by_age(void *context, size_t index,
			 const struct waiter *waiter)
{
	struct ranker *ranker = context;
	struct ranked_lane *lane = &ranker->lanes[index];

	if (ranker->lifted[lane->partition] == waiter->job)
		return lane->standing - LIFT_STEP;
	return lane->standing - priority_by_age(ranker, lane, waiter);
}

static double rank_of(const struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	const struct ranked_lane *lane = &ranker->lanes[job->lane];
	bool lifted = ranker->lifted[lane->partition] == index;

	if (ranker->by_age)
		return lifted ? -INFINITY : accrue_time_of(job);
	if (lifted)
		return lane->standing - LIFT_STEP;
	if (ranker->rules->order == ORDER_PRIORITY)
		return lane->standing - job->priority;
	return lane->standing +
	       (ranker->rules->order == ORDER_SHORTEST ? job->limit_secs : 0);
}

static int prepare(struct ranker *ranker, struct diag *err)
{
	const struct policy *policy = &ranker->rules->policy;
	struct model *model = model_copy(ranker->workload->model);
	bool scores = ranker->rules->order == ORDER_PRIORITY;

	ranker->model = model;
	if (!model)
		return diag_no_memory(err);
	ranker->lifted = array_create(model->partition_count, sizeof(size_t));
	ranker->demand = demand_create(model, policy);
	if (!ranker->lifted || !ranker->demand)
		return diag_no_memory(err);
	for (size_t i = 0; i < model->partition_count; i++)
		ranker->lifted[i] = NO_JOB;

	ranker->by_age = scores && !policy->formula[0] &&
			 !(policy->flags &
			   (FLAG_INCR_ONLY | FLAG_SMALL_RELATIVE_TO_TIME));
	ranker->queue->key_of = ranker->by_age ? key_by_age : NULL;
	ranker->queue->context = ranker;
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
	size_t count = ranker->queue->lane_count;
	struct job row = describe(ranker, job);
	struct ranked_lane lane = {
		.has_lasting = !row.fixed_priority && !row.given,
		.is_wide = ranker->guard && guard_is_wide(ranker->scorer, &row),
		.partition = row.partition,
		.standing = standing_of(ranker, request_of(ranker, job)),
	};
	struct terms terms;

	if (array_reserve(&ranker->lanes, &ranker->lane_room, count,
			  sizeof(lane)))
		return -1;
	scorer_job_in_parts(ranker->scorer, &row, 0, &terms,
			    (struct score_parts){ .lasting = &lane.lasting });
	lane.lasting.demand = scorer_demand(ranker->scorer, &row);
	ranker->lanes[count - 1] = lane;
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
			lane->waiters[i].rank = rank_of(ranker, job);
	backlog_sort(ranker->queue, index);
}

static bool is_blocked(const struct ranker *ranker, size_t lane, double secs)
{
	return ranker->limiter && !limiter_allows(ranker->limiter, lane, secs);
}

/* In a lane of one association in order of age, no job is starved unless the
 * first that is free to start is. */
static void offer_lane(struct ranker *ranker, size_t index)
{
	const struct backlog_lane *lane = &ranker->queue->lanes[index];

	if (!ranker->lanes[index].is_wide ||
	    is_blocked(ranker, index, lane->shortest))
		return;
	for (size_t i = lane->first; i < lane->end; i++) {
		const struct waiter *waiter = &lane->waiters[i];

		if (is_blocked(ranker, index, waiter->secs))
			continue;

		struct job row =
			describe(ranker, &ranker->jobs->at[waiter->job]);

		guard_offer(ranker->guard, ranker->scorer, &row,
			    ranker->pass_time, waiter->job, 1);
		if (ranker->by_age)
			return;
	}
}

/* This cannot wait until it matters: a lifted job that starts sets a clock. */
static void lift(struct ranker *ranker)
{
	const struct backlog *queue = ranker->queue;

	guard_begin(ranker->guard);
	for (size_t i = 0; i < queue->busy_count; i++)
		offer_lane(ranker, queue->busy[i]);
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
	if (ranker->guard)
		lift(ranker);
	return 0;
}

int ranker_submit(struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	bool sorted = ranker->rules->order == ORDER_PRIORITY && !ranker->by_age;
	struct waiter waiter = { sorted ? UNSCORED : rank_of(ranker, index),
				 index, job->limit_secs };
	struct job_demand waiting = demand_of(ranker, job, PHASE_ELIGIBLE);

	/* The plugin ranks again at once when an idle association wakes. */
	if (!demand_active(ranker->demand)[job->assoc] &&
	    algorithm_traits(ranker->rules->policy.algorithm)->needs_activity)
		ranker->stale = true;
	ranker->unscored = true;
	if (demand_add(ranker->demand, &waiting) ||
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

static void score_lane(struct ranker *ranker, size_t index)
{
	struct backlog_lane *lane = &ranker->queue->lanes[index];
	size_t i = lane->end;

	while (i > lane->first &&
	       (ranker->stale || lane->waiters[i - 1].rank == UNSCORED)) {
		struct waiter *waiter = &lane->waiters[--i];
		struct sim_job *job = &ranker->jobs->at[waiter->job];

		job->priority = policy_next_priority(&ranker->rules->policy,
						     job->priority,
						     priority_of(ranker, job));
		waiter->rank = rank_of(ranker, waiter->job);
	}
	if (i < lane->end)
		backlog_sort(ranker->queue, index);
}

int ranker_refresh(struct ranker *ranker)
{
	if (ranker->rules->order != ORDER_PRIORITY ||
	    !(ranker->stale || ranker->unscored))
		return 0;
	if (ranker->stale && ranker->ledger) {
		ledger_settle(ranker->ledger, ranker->pass_time);
		scorer_rank(ranker->scorer, ranker->demand);
	}
	for (size_t i = 0; !ranker->by_age && i < ranker->queue->busy_count;
	     i++)
		score_lane(ranker, ranker->queue->busy[i]);
	ranker->stale = ranker->unscored = false;
	return 0;
}
