#include "config.h"

#include "cmd/whatif/plan.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/units.h"

static void worsen(struct plan *plan, enum plan_fate fate,
		   const struct limit_standing *limit)
{
	if (fate <= plan->fate)
		return;
	plan->fate = fate;
	plan->limit = *limit;
}

static struct limit_chain *chain_of(const struct waits *waits,
				    const struct job *job)
{
	return limit_book_chain(waits->book, job->account, job->user,
				job->partition, job->qos);
}

/* What a planned job asks of the counter of a limit; 0 if it has no such. */
static double asked_of(const struct waits *waits,
		       const struct planned_job *planned, int counter)
{
	struct limit_chain *chain = chain_of(waits, &planned->job);
	struct limit_ask ask = { planned->job.tres,
				 planned->job.time_limit_secs };

	for (size_t i = 0; chain && i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, &ask, waits->now);

		if (limit.counter == counter)
			return limit.requested * planned->count;
	}
	return 0;
}

/* The scheduler tests one job at a time. An allocation and a count of submitted
 * jobs must hold all that is planned. */
static int judge_total(struct plan *plan, const struct edit *edit,
		       const struct waits *waits)
{
	const struct planned_job *planned = plan->job;
	struct limit_chain *chain = chain_of(waits, &planned->job);

	for (size_t i = 0; chain && i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, NULL, waits->now);
		enum limit_measure measure = limit_types[limit.kind].measure;

		if (measure == USE_SUBMITTED) {
			/* The book has counted a job that is in the queue. */
			limit.used -= planned->queued && !limit.recorded;
			limit.requested = planned->count;
			if (limit.used + limit.requested > limit.allowed)
				worsen(plan, PLAN_REFUSED, &limit);
		} else if (measure == USE_SPENT_MINS || measure == USE_WALL) {
			for (const struct planned_job *earlier = edit->planned;
			     earlier < planned; earlier++)
				limit.promised +=
					asked_of(waits, earlier, limit.counter);
			limit.requested =
				asked_of(waits, planned, limit.counter);
			if (!(limit.requested > 0) ||
			    limit.used + limit.promised + limit.requested <=
				    limit.allowed)
				continue;
			/* It is too much even if nothing was spent. */
			if (!limit.recorded)
				limit.used = NAN;
			worsen(plan, PLAN_OVERRUNS, &limit);
		}
	}
	return chain ? 0 : -1;
}

static int judge(struct plan *plan, const struct edit *edit,
		 struct waits *waits)
{
	const struct job *job = &plan->job->job;
	double hours =
		isfinite(job->time_limit_secs)
			? plan->job->count * job->time_limit_secs / HOUR_SECS
			: NAN;
	struct wait wait;

	plan->gpu_hours = job->gpus * hours;
	plan->cpu_hours = job->cpus * hours;
	if (waits_try(waits, job, SIZE_MAX, &wait) < 0)
		return -1;
	plan->fate = wait.limits_known ? PLAN_FITS : PLAN_UNTESTED;
	if (wait.obstacle == OBSTACLE_LIMIT)
		worsen(plan, wait.never ? PLAN_NEVER : PLAN_WAITS, &wait.limit);
	else if (wait.never)
		worsen(plan, PLAN_NEVER,
		       &(struct limit_standing){ LIMIT_KIND_COUNT });
	return judge_total(plan, edit, waits);
}

struct plan *plans_judge(const struct edit *edit, const struct race *race)
{
	struct plan *plans = array_create(edit->planned_count, sizeof(*plans));

	for (size_t i = 0; plans && i < edit->planned_count; i++) {
		plans[i].job = &edit->planned[i];
		if (judge(&plans[i], edit, race->waits) < 0) {
			free(plans);
			return NULL;
		}
	}
	return plans;
}
