/* Jobs of one lane differ only in age, so as a rule the older has the higher
 * priority. A lane then stays in order of age, and a job is scored only when a
 * walk reaches it. Under a policy that breaks the rule, each pass scores every
 * waiting job and sorts the lanes. */
#include "config.h"

#include "sim/engine/ranker_private.h"

#include "core/score/turns.h"
#include "sim/engine/ledger.h"

static double accrue_time_of(const struct sim_job *job)
{
	return job->flags & JOB_INHERITED ? job_ties(job)->accrue_time
					  : job->submit;
}

struct job ranker_describe(const struct ranker *ranker,
			   const struct sim_job *job)
{
	struct job row = ranker->workload->requests[job->request].job;

	row.assoc = job->assoc;
	row.account = ranker->model->assocs[job->assoc].account;
	row.time_limit_secs = job->limit_secs;
	row.accrue_time = accrue_time_of(job);
	row.eligible_time = job->flags & JOB_INHERITED
				    ? job_ties(job)->eligible_time
				    : job->submit;
	return row;
}

bool ranker_is_blocked(const struct ranker *ranker, size_t lane, double secs)
{
	return ranker->limiter && !limiter_allows(ranker->limiter, lane, secs);
}

/* A term that the input is too thin for counts as 0, for every job alike. */
static void score(const struct ranker *ranker, struct ranked_lane *lane,
		  const struct waiter *waiter, double turn, struct terms *terms)
{
	if (ranker->by_age && lane->has_lasting) {
		lane->lasting.accrue_time = waiter->rank;
		scorer_job_again(ranker->scorer, &lane->lasting, NULL,
				 ranker->pass_time, turn, terms);
	} else {
		const struct sim_job *job = &ranker->jobs->at[waiter->job];
		struct job row = ranker_describe(ranker, job);

		scorer_job_in_parts(ranker->scorer, &row,
				    fmax(ranker->pass_time, job->submit), turn,
				    terms, (struct score_parts){ NULL });
	}
	if (isnan(terms->total))
		terms_drop_unknown(terms);
}

double ranker_key_by_age(void *context, size_t index,
			 const struct waiter *waiter)
{
	struct ranker *ranker = context;
	struct ranked_lane *lane = &ranker->lanes[index];
	struct terms terms;

	if (ranker->lifted[lane->partition] == waiter->job)
		return lane->standing - LIFT_STEP;
	score(ranker, lane, waiter,
	      ranker->turns ? lineup_turn(&lane->turns, waiter) : 0, &terms);
	return lane->standing - terms.priority;
}

double ranker_rank(const struct ranker *ranker, size_t index)
{
	const struct sim_job *job = &ranker->jobs->at[index];
	const struct ranked_lane *lane = &ranker->lanes[job->lane];
	bool lifted = ranker->lifted[lane->partition] == index;

	/* Where age earns nothing, a job that a dependency held back keeps its
	 * place by submission. The guard looks for the oldest at the front. */
	if (ranker->by_age && !ranker->guard &&
	    ranker->rules->policy.weight[TERM_AGE] == 0)
		return 0;
	if (ranker->by_age)
		return lifted ? -INFINITY : accrue_time_of(job);
	if (lifted)
		return lane->standing - LIFT_STEP;
	if (ranker->rules->order == ORDER_PRIORITY)
		return lane->standing - job->priority;
	return lane->standing +
	       (ranker->rules->order == ORDER_SHORTEST ? job->limit_secs : 0);
}

/* How many jobs of a lane, from this place on, share one place in the line.
 * Those that a limit stops all do, and take no room. */
static size_t batch_at(const struct ranker *ranker, size_t index, size_t place,
		       bool blocked)
{
	const struct backlog_lane *lane = &ranker->queue->lanes[index];
	size_t left = lane->end - place;

	if (!ranker->by_age)
		return 1;
	return blocked || left < lineup_batch(place - lane->first)
		       ? left
		       : lineup_batch(place - lane->first);
}

static int join_line(struct ranker *ranker, size_t index)
{
	const struct backlog_lane *lane = &ranker->queue->lanes[index];
	struct ranked_lane *ranked = &ranker->lanes[index];
	bool blocked = ranker_is_blocked(ranker, index, lane->shortest);

	ranked->turns.count = 0;
	for (size_t i = lane->first, count; i < lane->end; i += count) {
		struct job_demand demand = ranked->lasting.demand;
		const struct waiter *waiter = &lane->waiters[i];
		struct terms terms;

		count = batch_at(ranker, index, i, blocked);
		demand.size *= blocked ? 0 : (double)count;
		score(ranker, ranked, waiter, TURN_FIRST, &terms);
		if (lineup_add(&ranked->turns, waiter, TURN_FIRST) ||
		    turns_add(ranker->turns, &demand, terms.total,
			      waiter->serial))
			return -1;
	}
	return 0;
}

static int take_turns(struct ranker *ranker)
{
	const struct backlog *queue = ranker->queue;
	size_t next = 0;

	turns_begin(ranker->turns);
	for (size_t i = 0; i < queue->busy_count; i++)
		if (join_line(ranker, queue->busy[i]))
			return -1;
	if (turns_run(ranker->turns, ranker->demand))
		return -1;
	for (size_t i = 0; i < queue->busy_count; i++) {
		struct turn_steps *steps = &ranker->lanes[queue->busy[i]].turns;

		for (size_t n = 0; n < steps->count; n++) {
			struct turn_step *step = &steps->at[n];

			step->turn = turns_factor(ranker->turns, next++);
			if (!ranker->by_age)
				ranker->jobs->at[step->job].turn =
					(float)step->turn;
		}
	}
	return 0;
}

static void score_lane(struct ranker *ranker, size_t index)
{
	struct backlog_lane *lane = &ranker->queue->lanes[index];
	size_t i = lane->end;

	while (i > lane->first &&
	       (ranker->stale || lane->waiters[i - 1].rank == UNSCORED)) {
		struct waiter *waiter = &lane->waiters[--i];
		struct sim_job *job = &ranker->jobs->at[waiter->job];
		struct terms terms;

		score(ranker, &ranker->lanes[index], waiter, job->turn, &terms);
		job->priority = policy_next_priority(
			&ranker->rules->policy, job->priority, terms.priority);
		waiter->rank = ranker_rank(ranker, waiter->job);
	}
	if (i < lane->end)
		backlog_sort(ranker->queue, index);
}

bool ranker_heeds_demand(const struct ranker *ranker)
{
	return ranker->turns ||
	       algorithm_traits(ranker->rules->policy.algorithm)
		       ->needs_activity;
}

int ranker_refresh(struct ranker *ranker)
{
	if (ranker->rules->order != ORDER_PRIORITY ||
	    !(ranker->stale || ranker->unscored))
		return 0;
	ranker->queue->epoch += ranker->stale;
	if (ranker->stale && ranker->ledger) {
		ledger_settle(ranker->ledger, ranker->pass_time);
		scorer_rank(ranker->scorer, ranker->demand);
	}
	if (ranker->stale && ranker->turns && take_turns(ranker))
		return -1;
	for (size_t i = 0; !ranker->by_age && i < ranker->queue->busy_count;
	     i++)
		score_lane(ranker, ranker->queue->busy[i]);
	ranker->stale = ranker->unscored = false;
	return 0;
}
