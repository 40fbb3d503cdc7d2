/* What a what-if says in words of planned jobs and of changed limits. */
#include "config.h"

#include "cmd/whatif/answer.h"

#include <math.h>

#include "render/output/limit_words.h"

#define PLANS_TOLD 6
#define JOBS_NAMED 3

static void add_limit(struct prose *prose, const struct waits *waits,
		      const struct plan *plan)
{
	const struct limit_standing *limit = &plan->limit;
	double taken = limit->used + fmax(limit->promised, 0);

	if (limit->kind == LIMIT_KIND_COUNT) {
		prose_add(prose,
			  "its partition has no such nodes, or is closed "
			  "to its account or QOS");
		return;
	}
	prose_limit(prose, waits, limit);
	if (plan->fate != PLAN_NEVER && !isnan(taken))
		prose_add(prose, ", which leaves %s",
			  word_limit_amount(waits->model, limit,
					    fmax(limit->allowed - taken, 0))
				  .text);
}

static void add_plan(struct prose *prose, const struct whatif *whatif,
		     const struct plan *plan)
{
	static const char *const verdicts[] = {
		[PLAN_FITS] = "fits every limit",
		[PLAN_WAITS] = "would wait for a limit",
		[PLAN_OVERRUNS] = "would overrun an allocation",
		[PLAN_REFUSED] = "would be refused at submission",
		[PLAN_NEVER] = "could never start",
	};
	const struct job *job = &plan->job->job;
	bool gpus = job->gpus > 0, priced = !isnan(plan->cpu_hours);

	if (plan->job->queued)
		prose_sentence(prose, "Job %s of %s", job->id, job->user);
	else
		prose_sentence(prose, "The planned work of %s", job->user);
	if (priced)
		prose_add(prose, " costs %s%s %s-hours",
			  plan->job->queued ? "up to " : "",
			  word_amount(gpus ? plan->gpu_hours : plan->cpu_hours)
				  .text,
			  gpus ? "GPU" : "CPU");
	if (verdicts[plan->fate])
		prose_add(prose, "%s %s", priced ? ", and" : "",
			  verdicts[plan->fate]);
	if (plan->fate >= PLAN_WAITS) {
		prose_add(prose, ": ");
		add_limit(prose, whatif->race[AFTER].waits, plan);
	}
	prose_add(prose, ".");
}

/* A job without GPUs that nothing stops is only there for its priority. */
static bool is_worth_telling(const struct plan *plan)
{
	return plan->fate >= PLAN_WAITS ||
	       (!isnan(plan->cpu_hours) &&
		(!plan->job->queued || plan->gpu_hours > 0));
}

void whatif_word_plans(struct opening *opening, const struct whatif *whatif,
		       bool stopped)
{
	size_t told = 0;

	for (size_t i = 0; i < whatif->edit.planned_count; i++) {
		const struct plan *plan = &whatif->plans[i];

		if ((plan->fate >= PLAN_WAITS) == stopped &&
		    is_worth_telling(plan) && told++ < PLANS_TOLD)
			add_plan(opening_next(opening), whatif, plan);
	}
	if (told > PLANS_TOLD)
		prose_sentence(&opening->reasons,
			       "The same is told of %zu more by --json.",
			       told - PLANS_TOLD);
}

static void add_jobs(struct prose *prose, const struct whatif *whatif,
		     const struct job_rows_found *jobs)
{
	size_t named = jobs->count > JOBS_NAMED ? JOBS_NAMED : jobs->count;
	size_t parts = named + (named < jobs->count);

	prose_add(prose, "job%s ", prose_plural(jobs->count));
	for (size_t i = 0; i < named; i++)
		prose_add(
			prose, "%s%s", prose_joint(i, parts),
			job_name_of(&whatif->model[AFTER]->jobs[jobs->rows[i]])
				.text);
	if (named < jobs->count)
		prose_add(prose, " and %zu more", jobs->count - named);
}

void whatif_word_limits(struct prose *prose, const struct whatif *whatif)
{
	if (whatif->freed.count) {
		add_jobs(prose, whatif, &whatif->freed);
		prose_add(prose, " no longer wait%s for a limit%s",
			  whatif->freed.count == 1 ? "s" : "",
			  whatif->stopped.count ? ", and " : "");
	}
	if (whatif->stopped.count) {
		prose_add(prose, "a limit now stops ");
		add_jobs(prose, whatif, &whatif->stopped);
	}
	if (!whatif->freed.count && !whatif->stopped.count)
		prose_add(prose, "no waiting job is freed or newly stopped");
	prose_add(prose, ".");
}
