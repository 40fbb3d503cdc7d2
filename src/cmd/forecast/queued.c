#include "config.h"

#include "cmd/forecast/queued.h"

#include <math.h>

#include "analysis/wait/race.h"
#include "core/score/scorer.h"
#include "util/array.h"
#include "util/units.h"

static double task_secs(const struct job *job)
{
	return (double)job_task_count(job) * job->time_limit_secs;
}

/* busy gets, for each partition and one more, the seconds that the work would
 * take if it had the whole of that. */
static void list_runs(struct queued_work *work, const struct waits *waits,
		      const struct scorer *scorer, int assoc, double *busy)
{
	for (size_t i = 0; i < waits->model->job_count; i++) {
		const struct job *job = &waits->model->jobs[i];

		if (job->assoc != assoc || job->phase >= PHASE_HELD ||
		    waits->best[i] != i || waits->rows[i].never)
			continue;
		job_tally_add(&work->tally, job);
		if (!job->tres.complete || !isfinite(job->time_limit_secs)) {
			work->unsized++;
			continue;
		}
		work->runs[work->count++].row = i;
		work->gpu_hours +=
			fmax(job->gpus, 0) * task_secs(job) / HOUR_SECS;
		work->cpu_hours +=
			fmax(job->cpus, 0) * task_secs(job) / HOUR_SECS;
		busy[job->partition + 1] +=
			fmax(scorer_size(scorer, job, SIZE_DOMINANT), 0) *
			task_secs(job);
	}
}

static void pace_runs(struct queued_work *work, const struct model *model,
		      const double *busy)
{
	for (size_t i = 0; i < work->count; i++) {
		struct queued_run *run = &work->runs[i];
		const struct job *job = &model->jobs[run->row];

		run->secs = fmax(fmax(busy[job->partition + 1], 1),
				 task_secs(job) / fmax(job->tasks, 1));
		run->width = task_secs(job) / run->secs;
	}
}

int queued_work_find(struct queued_work *work, const struct snapshot *snapshot,
		     const struct model *model, const struct limits *limits,
		     const struct policy *policy, int assoc, struct diag *err)
{
	struct scorer *scorer = scorer_create(model, policy, err);
	SCRATCH(double, busy, model->partition_count + 1);
	struct race race = { 0 };
	int result = scorer ? 0 : -1;

	*work = (struct queued_work){
		.runs = array_create(model->job_count, sizeof(*work->runs))
	};
	if (result == 0 && (!busy || !work->runs ||
			    race_begin(&race, snapshot, model, limits) < 0))
		result = diag_no_memory(err);
	if (result == 0) {
		list_runs(work, race.waits, scorer, assoc, busy);
		pace_runs(work, model, busy);
	}
	race_release(&race);
	scorer_destroy(scorer);
	return result;
}
