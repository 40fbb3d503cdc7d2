/* One scheduling decision: a walk over the waiting jobs, from the best down. */
#include "config.h"

#include "sim/engine/engine_private.h"

#include <math.h>
#include <string.h>

enum progress {
	WALK_FAILED = -1,
	WALK_ON,
	WALK_OVER,
	WALK_AGAIN
};

static bool is_allowed(struct engine *engine, size_t lane, double secs)
{
	return !engine->limiter || limiter_allows(engine->limiter, lane, secs);
}

static bool any_has_room(struct engine *engine)
{
	const struct backlog *queue = &engine->queue;

	for (size_t i = 0; i < queue->busy_count; i++) {
		const struct backlog_lane *lane = &queue->lanes[queue->busy[i]];

		if (allocator_has_room(engine->allocator, lane->shape) &&
		    is_allowed(engine, queue->busy[i], lane->shortest))
			return true;
	}
	return false;
}

static bool any_left_may_start(struct engine *engine)
{
	const struct backlog *queue = &engine->queue;

	for (size_t i = 0; i < queue->walk.count; i++) {
		const struct backlog_lane *lane =
			&queue->lanes[backlog_walk_lane(queue, i)];

		if (allocator_may_find(engine->allocator, lane->shape,
				       lane->shortest))
			return true;
	}
	return false;
}

/* Whether all the jobs that have room in a pool fit it together. Sets *secs to
 * their longest time limit. */
static bool all_with_room_fit(struct engine *engine, double *secs)
{
	const struct workload *workload = engine->workload;
	const struct backlog *queue = &engine->queue;
	struct amounts need = { { 0 } };

	*secs = 0;
	for (size_t i = 0; i < queue->busy_count; i++) {
		const struct backlog_lane *lane = &queue->lanes[queue->busy[i]];

		if (!allocator_has_room(engine->allocator, lane->shape))
			continue;
		amounts_add(&need,
			    shape_need(&workload->shapes[lane->shape],
				       &workload->machine, 0),
			    (double)(lane->end - lane->first));
		if (!amounts_fit(&need, allocator_pool(engine->allocator)))
			return false;
		for (size_t n = lane->first; n < lane->end; n++)
			*secs = fmax(*secs, lane->waiters[n].secs);
	}
	return true;
}

/* It does not when every job with room can start, in a place that is certain,
 * and ends before any other could begin. Then no costly pass is needed. */
static bool order_matters(struct engine *engine)
{
	const struct workload *workload = engine->workload;
	const struct backlog *queue = &engine->queue;
	double secs;

	if (queue->waiting == 1)
		return false;
	if (workload->machine.node_count > 1 || workload->closure_count ||
	    engine->limiter || engine->arrivals->renew_until > 0 ||
	    !all_with_room_fit(engine, &secs))
		return true;
	for (size_t i = 0; i < queue->busy_count; i++) {
		size_t shape = queue->lanes[queue->busy[i]].shape;

		if (!allocator_has_room(engine->allocator, shape) &&
		    (engine->rules->backfill == BACKFILL_NONE ||
		     queue->waiting > engine->rules->depth ||
		     workload->preemption.class_count ||
		     ranker_heeds_demand(engine->ranker) ||
		     allocator_pool_frees(engine->allocator, shape, secs)))
			return true;
	}
	return false;
}

/* How many more jobs of a partition may claim a time to start. */
static size_t claims_left(const struct engine *engine, size_t partition)
{
	const struct rules *rules = engine->rules;

	if (rules->backfill == BACKFILL_CONSERVATIVE &&
	    engine->blocked_in_all < rules->depth)
		return rules->depth - engine->blocked_in_all;
	return rules->backfill != BACKFILL_GREEDY &&
	       !engine->blocked[partition];
}

static bool is_given_up(const struct engine *engine, size_t partition)
{
	enum backfill backfill = engine->rules->backfill;

	return (backfill == BACKFILL_CONSERVATIVE ||
		backfill == BACKFILL_NONE) &&
	       !claims_left(engine, partition);
}

static bool all_are_given_up(const struct engine *engine)
{
	for (size_t i = 0; i < engine->workload->machine.partition_count; i++)
		if (!is_given_up(engine, i))
			return false;
	return true;
}

/* Let the job that the walk has reached claim its time, and those after it in
 * its lane that are next anyway and just as sure not to start: no job of
 * hopeless_secs or more can. */
static enum progress claim(struct engine *engine, size_t index,
			   const struct waiter *next, double hopeless_secs)
{
	size_t shape = engine->queue.lanes[index].shape;
	size_t partition = engine->workload->shapes[shape].partition;
	size_t streak =
		backlog_streak(&engine->queue, claims_left(engine, partition));
	size_t count = 0;

	for (; count < streak; count++) {
		double secs = next[count].secs;

		if (secs > next->secs && !is_allowed(engine, index, secs))
			break;
		if (secs < hopeless_secs) {
			if (allocator_may_find(engine->allocator, shape, secs))
				break;
			hopeless_secs = secs;
		}
		if (allocator_claim(engine->allocator, shape, secs))
			return WALK_FAILED;
	}
	engine->blocked[partition] += count;
	engine->blocked_in_all += count;
	backlog_pass(&engine->queue, count, INFINITY);
	return all_are_given_up(engine) ? WALK_OVER : WALK_ON;
}

/* Pass over a job that cannot start. Once its partition takes no more claims,
 * those of its lane that are no shorter need not be tried. */
static enum progress block(struct engine *engine, size_t index,
			   const struct waiter *next, bool room)
{
	const struct backlog_lane *lane = &engine->queue.lanes[index];
	size_t partition = engine->workload->shapes[lane->shape].partition;
	bool hope = room && allocator_may_find(engine->allocator, lane->shape,
					       lane->shortest);
	enum progress progress = WALK_ON;

	if (claims_left(engine, partition))
		progress = claim(engine, index, next, hope ? next->secs : 0);
	else
		backlog_pass(&engine->queue, 1, hope ? next->secs : 0);
	if (progress == WALK_ON && room && !hope && !any_left_may_start(engine))
		return WALK_OVER;
	return progress;
}

static enum progress take(struct engine *engine, size_t job,
			  const struct vacancy *vacancy)
{
	backlog_take(&engine->queue);

	int stirred = engine_start(engine, job, vacancy);

	if (stirred)
		return stirred < 0 ? WALK_FAILED : WALK_AGAIN;
	return any_left_may_start(engine) ? WALK_ON : WALK_OVER;
}

static enum progress try_next(struct engine *engine)
{
	size_t index;
	const struct waiter *next = backlog_peek(&engine->queue, &index);

	if (!next)
		return WALK_OVER;

	const struct backlog_lane *lane = &engine->queue.lanes[index];
	struct vacancy vacancy = { NULL };

	if (is_given_up(engine,
			engine->workload->shapes[lane->shape].partition)) {
		backlog_pass(&engine->queue, 1, 0);
		return WALK_ON;
	}
	/* A job that a limit stops holds up no other. */
	if (!is_allowed(engine, index, next->secs)) {
		backlog_pass(&engine->queue, 1,
			     is_allowed(engine, index, lane->shortest)
				     ? next->secs
				     : 0);
		return WALK_ON;
	}

	bool room = allocator_has_room(engine->allocator, lane->shape);

	if (room && allocator_find(engine->allocator, lane->shape, next->secs,
				   &vacancy))
		return WALK_FAILED;
	return vacancy.nodes ? take(engine, next->job, &vacancy)
			     : block(engine, index, next, room);
}

int engine_decide(struct engine *engine)
{
	enum progress progress = WALK_AGAIN;

	while (progress == WALK_AGAIN && any_has_room(engine)) {
		if (allocator_begin(engine->allocator, engine->now) ||
		    (order_matters(engine) && ranker_refresh(engine->ranker)))
			return -1;
		engine->blocked_in_all = 0;
		memset(engine->blocked, 0,
		       engine->workload->machine.partition_count *
			       sizeof(*engine->blocked));
		if (backlog_walk(&engine->queue))
			return -1;
		do
			progress = try_next(engine);
		while (progress == WALK_ON);
	}
	return progress == WALK_FAILED ? -1 : 0;
}
