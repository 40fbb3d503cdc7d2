#include "config.h"

#include "sim/engine/engine.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "sim/engine/backlog.h"
#include "sim/engine/ranker.h"
#include "sim/engine/reservations.h"
#include "sim/engine/srpt.h"
#include "util/array.h"
#include "util/heap.h"

const char *const order_names[] = { "priority", "fifo", "shortest", "srpt",
				    NULL };
const char *const backfill_names[] = { "conservative", "easy", "none", "greedy",
				       NULL };

/* A reservation that is owed. It is made only when a later job has room to
 * start, and only while that job still could. */
struct claim {
	const struct shape *shape;
	double secs;
};

struct engine {
	const struct workload *workload;
	const struct rules *rules;
	const struct arrivals *arrivals;
	struct job_list *jobs;
	struct rng rng;
	double now;
	size_t arrived; /* how many of the arrivals */

	struct backlog queue;
	struct ranker *ranker;
	struct reservations *reservations;
	uint64_t *memos;  /* for each shape */
	struct heap ends; /* a job and then a node, for each node of each job */

	/* Of one scheduling pass. */
	struct claim *claims;
	size_t claim_count, claim_room, claims_met;
	size_t *blocked; /* for each partition, the jobs that could not start */
};

static const struct shape *shape_of(const struct engine *engine, size_t job)
{
	const struct workload *workload = engine->workload;
	int request = engine->jobs->at[job].request;

	return &workload->shapes[workload->requests[request].shape];
}

static int start(struct engine *engine, size_t index, const size_t *nodes)
{
	struct sim_job *job = &engine->jobs->at[index];
	const struct shape *shape = shape_of(engine, index);
	size_t first_id = index * engine->workload->machine.node_count;

	job->start = engine->now;
	job->end = job->start + job->run_secs;
	for (size_t i = 0; i < shape->nodes; i++)
		if (reservations_hold(engine->reservations, nodes[i], shape,
				      job->start + job->limit_secs) ||
		    heap_push(&engine->ends, job->end, first_id + nodes[i]))
			return -1;
	return ranker_start(engine->ranker, index);
}

static void finish_due(struct engine *engine)
{
	size_t nodes = engine->workload->machine.node_count;

	while (engine->ends.count && engine->ends.items[0].key <= engine->now) {
		size_t id = heap_pop(&engine->ends).id;
		const struct sim_job *job = &engine->jobs->at[id / nodes];

		reservations_release(engine->reservations, id % nodes,
				     shape_of(engine, id / nodes),
				     job->start + job->limit_secs);
	}
}

/* A running job that our placement finds no room for is left out. */
static int submit(struct engine *engine, struct sim_job job)
{
	size_t index = engine->jobs->count;

	job.start = job.end = NAN;
	job.priority = 0;
	if (job_list_add(engine->jobs, &job))
		return -1;
	if (!(job.flags & JOB_RUNNING))
		return ranker_submit(engine->ranker, index);

	reservations_begin(engine->reservations, engine->now);

	const size_t *nodes = reservations_find(
		engine->reservations, shape_of(engine, index), job.limit_secs);

	return nodes ? start(engine, index, nodes) : 0;
}

static int renew(struct engine *engine, size_t index)
{
	struct sim_job job = engine->jobs->at[index];

	job.flags = JOB_RENEWS;
	job.submit = engine->now;
	job.run_secs = arrivals_draw_run(&engine->rng, job.limit_secs);
	return submit(engine, job);
}

static bool has_room(struct engine *engine, size_t lane)
{
	return reservations_has_room(engine->reservations,
				     &engine->workload->shapes[lane],
				     &engine->memos[lane]);
}

static bool any_has_room(struct engine *engine)
{
	for (size_t i = 0; i < engine->queue.busy_count; i++)
		if (has_room(engine, engine->queue.busy[i]))
			return true;
	return false;
}

static bool any_left_has_room(struct engine *engine)
{
	for (size_t i = 0; i < engine->queue.walk.count; i++)
		if (has_room(engine, backlog_walk_lane(&engine->queue, i)))
			return true;
	return false;
}

/* It does not when every waiting job can start, in a place that is certain. */
static bool order_matters(const struct engine *engine)
{
	const struct workload *workload = engine->workload;
	const struct backlog *queue = &engine->queue;
	struct amounts need = { { 0 } };

	if (queue->waiting == 1)
		return false;
	if (workload->machine.node_count > 1 ||
	    engine->arrivals->renew_until > 0)
		return true;
	for (size_t i = 0; i < queue->busy_count; i++) {
		const struct backlog_lane *lane = &queue->lanes[queue->busy[i]];

		amounts_add(&need, &workload->shapes[queue->busy[i]].each,
			    (double)(lane->end - lane->first));
	}
	return !amounts_fit(&need, reservations_free(engine->reservations, 0));
}

/* Set *nodes to where the job can start and delay no claim, or to NULL. */
static int find_nodes(struct engine *engine, const struct shape *shape,
		      double secs, const size_t **nodes)
{
	while ((*nodes =
			reservations_find(engine->reservations, shape, secs)) &&
	       engine->claims_met < engine->claim_count) {
		const struct claim *claim =
			&engine->claims[engine->claims_met++];

		if (engine->rules->backfill == BACKFILL_NONE
			    ? reservations_close(engine->reservations,
						 claim->shape->partition)
			    : reservations_reserve(engine->reservations,
						   claim->shape, claim->secs))
			return -1;
	}
	return 0;
}

static size_t claims_allowed(const struct rules *rules)
{
	if (rules->backfill == BACKFILL_CONSERVATIVE)
		return rules->depth;
	return rules->backfill != BACKFILL_GREEDY;
}

/* Pass over a job that cannot start. Once its partition takes no more claims,
 * those of its lane that are no shorter need not be tried. */
static int block(struct engine *engine, const struct shape *shape, double secs,
		 bool room)
{
	const struct rules *rules = engine->rules;
	size_t *blocked = &engine->blocked[shape->partition];

	if (*blocked < claims_allowed(rules)) {
		if (array_reserve(&engine->claims, &engine->claim_room,
				  engine->claim_count + 1,
				  sizeof(*engine->claims)))
			return -1;
		engine->claims[engine->claim_count++] =
			(struct claim){ shape, secs };
		++*blocked;
		secs = INFINITY;
	} else if (!room) {
		secs = 0;
	}
	backlog_pass(&engine->queue, secs);
	return 0;
}

static bool is_given_up(const struct engine *engine, size_t partition)
{
	const struct rules *rules = engine->rules;

	return (rules->backfill == BACKFILL_CONSERVATIVE ||
		rules->backfill == BACKFILL_NONE) &&
	       engine->blocked[partition] == claims_allowed(rules);
}

enum progress {
	WALK_FAILED = -1,
	WALK_ON,
	WALK_OVER,
	WALK_AGAIN
};

static enum progress take(struct engine *engine, size_t job,
			  const size_t *nodes)
{
	backlog_take(&engine->queue);
	if (start(engine, job, nodes))
		return WALK_FAILED;
	/* Its successor may outrank the rest of the queue. */
	if ((engine->jobs->at[job].flags & JOB_RENEWS) &&
	    engine->now < engine->arrivals->renew_until)
		return renew(engine, job) ? WALK_FAILED : WALK_AGAIN;
	return any_left_has_room(engine) ? WALK_ON : WALK_OVER;
}

static enum progress try_next(struct engine *engine)
{
	size_t lane, lanes_left = engine->queue.walk.count;
	const struct waiter *next = backlog_peek(&engine->queue, &lane);

	if (!next)
		return WALK_OVER;

	const struct shape *shape = &engine->workload->shapes[lane];
	const size_t *nodes = NULL;
	bool room = !is_given_up(engine, shape->partition) &&
		    has_room(engine, lane);

	if (room && find_nodes(engine, shape, next->secs, &nodes))
		return WALK_FAILED;
	if (nodes)
		return take(engine, next->job, nodes);
	if (block(engine, shape, next->secs, room))
		return WALK_FAILED;
	if (room && engine->queue.walk.count < lanes_left &&
	    !any_left_has_room(engine))
		return WALK_OVER;
	return WALK_ON;
}

static int decide(struct engine *engine)
{
	enum progress progress = WALK_AGAIN;

	while (progress == WALK_AGAIN && any_has_room(engine)) {
		if (order_matters(engine))
			ranker_refresh(engine->ranker);
		reservations_begin(engine->reservations, engine->now);
		engine->claim_count = engine->claims_met = 0;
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

static double next_arrival(const struct engine *engine)
{
	const struct job_list *coming = &engine->arrivals->jobs;

	return engine->arrived < coming->count
		       ? coming->at[engine->arrived].submit
		       : INFINITY;
}

static int handle_events(struct engine *engine)
{
	ranker_advance(engine->ranker, engine->now);
	finish_due(engine);
	while (next_arrival(engine) <= engine->now)
		if (submit(engine,
			   engine->arrivals->jobs.at[engine->arrived++]))
			return -1;
	/* The first pass is to see the jobs that were already waiting. */
	ranker_advance(engine->ranker, engine->now);
	return decide(engine);
}

static int run(struct engine *engine, bool *overloaded, struct diag *err)
{
	const struct arrivals *arrivals = engine->arrivals;

	while (!*overloaded) {
		engine->now = next_arrival(engine);
		if (engine->ends.count &&
		    engine->ends.items[0].key < engine->now)
			engine->now = engine->ends.items[0].key;
		if (isinf(engine->now) || engine->now > arrivals->stop_time)
			break;
		if (handle_events(engine))
			return diag_no_memory(err);
		if (engine->jobs->count > LIMIT_JOBS)
			return diag_fail(err,
					 "a run has more than the limit of %d "
					 "jobs",
					 LIMIT_JOBS);
		*overloaded = arrivals->backlog_max &&
			      engine->queue.waiting > arrivals->backlog_max;
	}
	return 0;
}

static int run_in_place(struct engine *engine, struct schedule *schedule,
			struct diag *err)
{
	const struct workload *workload = engine->workload;

	engine->reservations = reservations_create(&workload->machine);
	engine->memos = array_create(workload->shape_count, sizeof(uint64_t));
	engine->blocked =
		array_create(workload->machine.partition_count, sizeof(size_t));
	if (!engine->reservations || !engine->memos || !engine->blocked ||
	    backlog_init(&engine->queue, workload->shape_count))
		return diag_no_memory(err);
	engine->ranker = ranker_create(workload, engine->rules, engine->jobs,
				       &engine->queue, err);
	if (!engine->ranker || run(engine, &schedule->overloaded, err))
		return -1;
	for (size_t i = 0; i < engine->jobs->count; i++)
		if (engine->jobs->at[i].end > engine->arrivals->stop_time)
			engine->jobs->at[i].end = NAN;
	return 0;
}

int engine_run(const struct workload *workload, const struct rules *rules,
	       const struct arrivals *arrivals, struct schedule *schedule,
	       struct diag *err)
{
	struct engine engine = { .workload = workload,
				 .rules = rules,
				 .arrivals = arrivals,
				 .jobs = &schedule->jobs,
				 .rng = arrivals->rng };

	*schedule = (struct schedule){ 0 };
	if (array_reserve(&schedule->jobs.at, &schedule->jobs.room,
			  arrivals->jobs.count, sizeof(struct sim_job)))
		return diag_no_memory(err);
	if (rules->order == ORDER_SRPT)
		return srpt_run(workload, arrivals, schedule)
			       ? diag_no_memory(err)
			       : 0;

	int result = run_in_place(&engine, schedule, err);

	ranker_destroy(engine.ranker);
	backlog_release(&engine.queue);
	reservations_destroy(engine.reservations);
	heap_release(&engine.ends);
	free(engine.memos);
	free(engine.claims);
	free(engine.blocked);
	return result;
}
