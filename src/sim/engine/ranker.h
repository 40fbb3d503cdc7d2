/* Keeps the queue in the order that the rules ask for. Priorities are those of
 * the last pass, but are computed only when a decision depends on them. Calls
 * that return int give -1 when memory runs out. */
#ifndef SIM_ENGINE_RANKER_H
#define SIM_ENGINE_RANKER_H

#include <stddef.h>

#include "sim/engine/backlog.h"
#include "sim/engine/limiter.h"
#include "sim/engine/rules.h"
#include "sim/work/workload.h"
#include "util/diag.h"

struct ranker;

/* All that is given must outlive the ranker; limiter may be NULL. Jobs are
 * indices into jobs. */
struct ranker *ranker_create(const struct workload *workload,
			     const struct rules *rules, struct job_list *jobs,
			     struct backlog *queue, struct limiter *limiter,
			     struct diag *err);
void ranker_destroy(struct ranker *ranker);

/* Take note of the queue's newest lane, whose jobs are like this one. */
int ranker_add_lane(struct ranker *ranker, const struct sim_job *job);

/* Move the clock on, before anything else happens at that time. */
int ranker_advance(struct ranker *ranker, double now);

/* Put a new job in its lane. */
int ranker_submit(struct ranker *ranker, size_t job);

/* Take note of a job whose start and end have been set. Returns 1 if it had a
 * lift, which has then passed on and so ended any walk. */
int ranker_start(struct ranker *ranker, size_t job);

/* Take note that it ends now, before the end that it still has. */
void ranker_cut_short(struct ranker *ranker, size_t job, double now);

/* Take note, once, that a started job has ended. */
void ranker_finish(struct ranker *ranker, size_t job);

/* Make the queue's order true. */
int ranker_refresh(struct ranker *ranker);

/* Whether a refresh that is put off would give other priorities, as they depend
 * on what waits and runs. */
bool ranker_heeds_demand(const struct ranker *ranker);

#endif
