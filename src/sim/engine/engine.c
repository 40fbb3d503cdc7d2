#include "config.h"

#include "sim/engine/engine_private.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "sim/engine/srpt.h"
#include "util/array.h"
#include "util/units.h"

/* An idle cluster waits so long for a spent allocation to decay. */
#define IDLE_SECS_MAX (730 * DAY_SECS)

const char *const order_names[] = { "priority", "fifo", "shortest", "srpt",
				    NULL };
const char *const backfill_names[] = { "conservative", "easy", "none", "greedy",
				       NULL };

static const struct sim_request *request_of(const struct engine *engine,
					    const struct sim_job *job)
{
	return &engine->workload->requests[job->request];
}

/* Jobs share a lane if nothing but their age and time limit tells them apart,
 * or if they have one shape and nothing depends on whose they are. */
static int find_lane(struct engine *engine, struct sim_job *job)
{
	size_t shape = request_of(engine, job)->shape;
	int key[] = { (int)shape, job->assoc, job->request,
		      job_ties(job)->throttle };
	bool by_shape = engine->rules->order != ORDER_PRIORITY &&
			!engine->limiter &&
			!engine->workload->preemption.class_count;
	int *lane = key_index_slot(&engine->lanes, key,
				   by_shape ? sizeof(key[0]) : sizeof(key));

	if (!lane)
		return -1;
	if (*lane == KEY_IS_NEW) {
		*lane = (int)engine->queue.lane_count;
		if (backlog_add_lane(&engine->queue, shape) ||
		    ranker_add_lane(engine->ranker, job) ||
		    (engine->limiter && limiter_add_lane(engine->limiter, job)))
			return -1;
	}
	job->lane = (uint32_t)*lane;
	return 0;
}

/* Returns 1 if the order of the queue has changed, 0 if not, or -1. */
static int occupy(struct engine *engine, size_t index, const size_t *nodes)
{
	struct sim_job *job = &engine->jobs->at[index];
	double ran = job->flags & JOB_RUNNING ? job_ties(job)->ran_secs : 0;
	struct allocation allocation = { .job = index,
					 .request = request_of(engine, job),
					 .start = engine->now - ran,
					 .until = engine->now +
						  job->limit_secs };
	size_t number;

	job->start = engine->now;
	job->end = job->start + job->run_secs;
	engine->idle_secs = 0;
	if (allocator_hold(engine->allocator, allocation, nodes, &number) ||
	    heap_push(&engine->ends, job->end, index << 32 | number) ||
	    (engine->limiter &&
	     limiter_start(engine->limiter, job->lane,
			   allocator_allocation(engine->allocator, number))) ||
	    (!(job->flags & JOB_REQUEUED) &&
	     deferred_signal(&engine->deferred, job, true, engine->now)))
		return -1;
	return ranker_start(engine->ranker, index);
}

static void vacate(struct engine *engine, size_t number)
{
	const struct allocation *allocation =
		allocator_allocation(engine->allocator, number);

	if (engine->limiter)
		limiter_end(engine->limiter,
			    engine->jobs->at[allocation->job].lane, allocation);
	ranker_finish(engine->ranker, allocation->job);
	allocator_release(engine->allocator, number);
	engine->idle_secs = 0;
}

/* When the next job ends. A preempted job's end stays in the heap until now. */
static double next_end(struct engine *engine)
{
	struct heap *ends = &engine->ends;

	while (ends->count && (engine->jobs->at[ends->items[0].id >> 32].flags &
			       JOB_PREEMPTED))
		heap_pop(ends);
	return ends->count ? ends->items[0].key : INFINITY;
}

static int finish_due(struct engine *engine)
{
	while (next_end(engine) <= engine->now) {
		size_t id = heap_pop(&engine->ends).id;

		vacate(engine, (uint32_t)id);
		if (deferred_signal(&engine->deferred,
				    &engine->jobs->at[id >> 32], false,
				    engine->now))
			return -1;
	}
	return 0;
}

/* A requeued job begins anew, with no age, once its credential has expired. */
static int preempt(struct engine *engine, size_t number)
{
	const struct preempt_rules *rules = &engine->workload->preemption;
	size_t index = allocator_allocation(engine->allocator, number)->job;
	struct sim_job *job = &engine->jobs->at[index], again = *job;

	ranker_cut_short(engine->ranker, index, engine->now);
	vacate(engine, number);
	job->end = engine->now;
	job->flags |= JOB_PREEMPTED;
	if (!rules->classes[request_of(engine, job)->preempt_class].requeues ||
	    job_ties(job)->no_requeue)
		return deferred_signal(&engine->deferred, job, false,
				       engine->now);
	job->flags |= JOB_RUNS_AGAIN;
	if (job->flags & JOB_RUNNING) {
		again.run_secs += job_ties(job)->ran_secs;
		again.limit_secs += job_ties(job)->ran_secs;
	}
	again.flags = JOB_REQUEUED;
	again.serial = engine->serials++;
	again.waited_secs += job->start - job->submit;
	again.submit = engine->now + rules->requeue_delay_secs;
	return deferred_add(&engine->deferred, &again);
}

/* A running job whose nodes are unknown takes the first that are free, and is
 * left out if there are none. */
static int resume(struct engine *engine, size_t index)
{
	const struct sim_job *job = &engine->jobs->at[index];
	struct vacancy vacancy = { .nodes = job_ties(job)->nodes };

	if (allocator_begin(engine->allocator, engine->now) ||
	    (!vacancy.nodes &&
	     allocator_find(engine->allocator, request_of(engine, job)->shape,
			    job->limit_secs, &vacancy)))
		return -1;
	return vacancy.nodes && !vacancy.victim_count
		       ? occupy(engine, index, vacancy.nodes)
		       : 0;
}

static int submit(struct engine *engine, struct sim_job job)
{
	size_t index = engine->jobs->count;

	job.start = job.end = NAN;
	job.priority = 0;
	engine->idle_secs = 0;
	if (find_lane(engine, &job) || job_list_add(engine->jobs, &job))
		return -1;
	return job.flags & JOB_RUNNING ? resume(engine, index)
				       : ranker_submit(engine->ranker, index);
}

static int renew(struct engine *engine, size_t index)
{
	struct sim_job job = engine->jobs->at[index];

	job.flags = JOB_RENEWS;
	job.serial = engine->serials++;
	job.submit = engine->now;
	job.run_secs = arrivals_draw_run(&engine->rng, job.limit_secs);
	return submit(engine, job);
}

int engine_start(struct engine *engine, size_t job,
		 const struct vacancy *vacancy)
{
	for (size_t i = 0; i < vacancy->victim_count; i++)
		if (preempt(engine, vacancy->victims[i]))
			return -1;

	int reordered = occupy(engine, job, vacancy->nodes);

	if (reordered < 0)
		return -1;
	/* Its successor may outrank the rest of the queue. */
	if ((engine->jobs->at[job].flags & JOB_RENEWS) &&
	    engine->now < engine->arrivals->renew_until)
		return renew(engine, job) ? -1 : 1;
	return reordered || vacancy->victim_count;
}

static double next_arrival(const struct engine *engine)
{
	const struct job_list *coming = &engine->arrivals->jobs;

	return engine->arrived < coming->count
		       ? coming->at[engine->arrived].submit
		       : INFINITY;
}

static int admit_due(struct engine *engine)
{
	while (next_arrival(engine) <= engine->now) {
		struct sim_job job =
			engine->arrivals->jobs.at[engine->arrived++];

		job.serial = engine->serials++;
		if (job_ties(&job)->gate < 0
			    ? submit(engine, job)
			    : deferred_add(&engine->deferred, &job))
			return -1;
	}
	while (deferred_next_time(&engine->deferred) <= engine->now)
		if (submit(engine, deferred_pop(&engine->deferred)))
			return -1;
	return 0;
}

static int handle_events(struct engine *engine)
{
	if (engine->limiter)
		limiter_advance(engine->limiter, engine->now);
	if (ranker_advance(engine->ranker, engine->now) || finish_due(engine) ||
	    admit_due(engine))
		return -1;
	/* The first pass is to see the jobs that were already waiting. */
	return ranker_advance(engine->ranker, engine->now) ||
			       engine_decide(engine)
		       ? -1
		       : 0;
}

/* When a waiting job may next start though no job comes or goes. The looks at a
 * limit on minutes grow further apart while nothing happens. */
static double next_chance(struct engine *engine)
{
	const struct workload *workload = engine->workload;
	double time = INFINITY;

	while (engine->closures_past < workload->closure_count &&
	       workload->closures[engine->closures_past].until <= engine->now)
		engine->closures_past++;
	if (engine->queue.waiting &&
	    engine->closures_past < workload->closure_count)
		time = workload->closures[engine->closures_past].until;
	if (engine->limiter && limiter_awaits_time(engine->limiter) &&
	    engine->idle_secs < IDLE_SECS_MAX)
		time = fmin(time,
			    engine->now + fmax(engine->idle_secs / 50,
					       fmax(engine->rules->policy
							    .calc_period_secs,
						    MINUTE_SECS)));
	return time;
}

static int run(struct engine *engine, bool *overloaded, struct diag *err)
{
	const struct arrivals *arrivals = engine->arrivals;

	while (!*overloaded) {
		double time = fmin(fmin(next_arrival(engine), next_end(engine)),
				   fmin(deferred_next_time(&engine->deferred),
					next_chance(engine)));

		if (isinf(time) || time > arrivals->stop_time)
			break;
		engine->idle_secs += time - engine->now;
		engine->now = time;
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

/* Jobs that never became eligible join the schedule unstarted. */
static int conclude(struct engine *engine)
{
	const struct job_list *deferred = &engine->deferred.jobs;

	for (size_t i = 0; i < engine->jobs->count; i++)
		if (engine->jobs->at[i].end > engine->arrivals->stop_time)
			engine->jobs->at[i].end = NAN;
	for (size_t i = 0; i < deferred->count; i++) {
		struct sim_job job = deferred->at[i];

		job.start = job.end = NAN;
		if (!isnan(job.submit) && job_list_add(engine->jobs, &job))
			return -1;
	}
	return 0;
}

static int run_in_place(struct engine *engine, struct schedule *schedule,
			struct diag *err)
{
	const struct workload *workload = engine->workload;
	bool limited = limiter_is_needed(workload, engine->rules);

	engine->allocator = allocator_create(workload, engine->rules);
	ARRAY_CREATE(engine->blocked, workload->machine.partition_count);
	if (limited)
		engine->limiter = limiter_create(workload, engine->rules);
	if (!engine->allocator || !engine->blocked ||
	    (limited && !engine->limiter) ||
	    deferred_init(&engine->deferred, &workload->dependencies))
		return diag_no_memory(err);
	engine->ranker = ranker_create(workload, engine->rules, engine->jobs,
				       &engine->queue, engine->limiter, err);
	if (!engine->ranker || run(engine, &schedule->overloaded, err))
		return -1;
	return conclude(engine) ? diag_no_memory(err) : 0;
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
	if (ARRAY_RESERVE(schedule->jobs.at, schedule->jobs.room,
			  arrivals->jobs.count))
		return diag_no_memory(err);
	if (rules->order == ORDER_SRPT)
		return srpt_run(workload, arrivals, schedule)
			       ? diag_no_memory(err)
			       : 0;

	int result = run_in_place(&engine, schedule, err);

	ranker_destroy(engine.ranker);
	limiter_destroy(engine.limiter);
	allocator_destroy(engine.allocator);
	deferred_release(&engine.deferred);
	backlog_release(&engine.queue);
	key_index_release(&engine.lanes);
	heap_release(&engine.ends);
	free(engine.blocked);
	return result;
}
