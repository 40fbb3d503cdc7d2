#include "config.h"

#include "sim/engine/limiter.h"

#include <stdlib.h>

#include "core/limits/book.h"
#include "util/array.h"

struct limited_lane {
	struct limit_chain *chain; /* NULL if no limit applies */
	struct tres_list tres;
	int throttle;
};

struct limiter {
	const struct workload *workload;
	const struct policy *policy;
	struct limit_book *book;
	struct pool *pool;
	struct limited_lane *lanes;
	size_t lane_count, lane_room;
	size_t *running; /* for each throttle */
	double now, next_reset;
	bool awaits_time;
};

static const struct limits *limits_of(const struct workload *workload,
				      const struct rules *rules)
{
	return rules->limits ? rules->limits : workload->snapshot->limits;
}

bool limiter_is_needed(const struct workload *workload,
		       const struct rules *rules)
{
	for (size_t i = 0; i < workload->model->partition_count; i++)
		if (workload->model->partitions[i].rules)
			return true;
	return limits_of(workload, rules) || workload->throttle_count;
}

struct limiter *limiter_create(const struct workload *workload,
			       const struct rules *rules)
{
	struct limiter *limiter = array_create(1, sizeof(*limiter));

	if (!limiter)
		return NULL;
	*limiter = (struct limiter){
		.workload = workload,
		.policy = &rules->policy,
		.book = limit_book_create(limits_of(workload, rules),
					  workload->model, BOOK_IDLE,
					  rules->policy.half_life_secs, 0),
		.pool = pool_create(),
		.running =
			array_create(workload->throttle_count, sizeof(size_t)),
		.next_reset = workload_next_reset(workload, &rules->policy, 0),
	};
	if (!limiter->book || !limiter->pool || !limiter->running) {
		limiter_destroy(limiter);
		return NULL;
	}
	/* What an allocation has spent includes the jobs of a log. */
	if (workload->traced.count || rules->policy.reset == RESET_NOW)
		limit_book_reset(limiter->book, 0);
	return limiter;
}

void limiter_destroy(struct limiter *limiter)
{
	if (!limiter)
		return;
	limit_book_destroy(limiter->book);
	pool_destroy(limiter->pool);
	free(limiter->lanes);
	free(limiter->running);
	free(limiter);
}

int limiter_add_lane(struct limiter *limiter, const struct sim_job *job)
{
	const struct workload *workload = limiter->workload;
	const struct sim_request *request = &workload->requests[job->request];
	const struct assoc *assoc = &workload->model->assocs[job->assoc];
	struct limited_lane lane = {
		.chain = limit_book_chain(limiter->book, assoc->account,
					  assoc->user, request->ask.partition,
					  request->ask.qos),
		.throttle = job_ties(job)->throttle,
	};

	if (!lane.chain || ARRAY_RESERVE(limiter->lanes, limiter->lane_room,
					 limiter->lane_count + 1))
		return -1;
	if (limit_chain_is_free(lane.chain))
		lane.chain = NULL;
	else if (workload_allocated(workload, request, limiter->policy->flags,
				    limiter->pool, &lane.tres))
		return -1;
	limiter->lanes[limiter->lane_count++] = lane;
	return 0;
}

void limiter_advance(struct limiter *limiter, double now)
{
	while (limiter->next_reset <= now) {
		limit_book_reset(limiter->book, limiter->next_reset);
		limiter->next_reset =
			workload_next_reset(limiter->workload, limiter->policy,
					    limiter->next_reset);
	}
	limiter->now = now;
	limiter->awaits_time = false;
}

bool limiter_allows(struct limiter *limiter, size_t index, double secs)
{
	const struct limited_lane *lane = &limiter->lanes[index];
	struct limit_ask ask = { .tres = lane->tres, .time_limit_secs = secs };

	if (lane->throttle >= 0 &&
	    limiter->running[lane->throttle] >=
		    limiter->workload->throttles[lane->throttle])
		return false;
	if (!lane->chain)
		return true;

	enum limit_fit fit = limit_test(lane->chain, &ask, limiter->now, NULL);

	if (fit == FITS_LATER && limit_chain_is_timed(lane->chain))
		limiter->awaits_time = true;
	return fit == FITS_NOW;
}

bool limiter_awaits_time(const struct limiter *limiter)
{
	return limiter->awaits_time;
}

/* A pool's one node stands for many, so there each job's are taken to be new.
 */
static struct limit_ask ask_of(const struct limiter *limiter,
			       const struct limited_lane *lane,
			       const struct allocation *allocation)
{
	const struct workload *workload = limiter->workload;

	return (struct limit_ask){
		lane->tres,
		allocation->until - allocation->start,
		workload->pooled ? NULL : allocation->nodes,
		workload->shapes[allocation->request->shape].nodes,
	};
}

int limiter_start(struct limiter *limiter, size_t index,
		  const struct allocation *allocation)
{
	const struct limited_lane *lane = &limiter->lanes[index];
	struct limit_ask ask = ask_of(limiter, lane, allocation);

	if (lane->throttle >= 0)
		limiter->running[lane->throttle]++;
	return lane->chain ? limit_job_start(lane->chain, &ask,
					     allocation->start, limiter->now)
			   : 0;
}

void limiter_end(struct limiter *limiter, size_t index,
		 const struct allocation *allocation)
{
	const struct limited_lane *lane = &limiter->lanes[index];
	struct limit_ask ask = ask_of(limiter, lane, allocation);

	if (lane->throttle >= 0)
		limiter->running[lane->throttle]--;
	if (lane->chain)
		limit_job_end(lane->chain, &ask, allocation->start,
			      limiter->now);
}
