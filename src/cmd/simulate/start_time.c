#include "config.h"

#include "cmd/simulate/start_time.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/simulation/variants.h"
#include "fit/fit.h"
#include "sim/engine/engine.h"
#include "sim/work/closures.h"
#include "sim/work/job_import.h"
#include "sim/work/machine_build.h"
#include "sim/work/run_variation.h"
#include "sim/work/site.h"
#include "util/array.h"
#include "util/units.h"

/* As Slurm's backfill has it, for a job without a time limit. */
#define UNLIMITED_SECS (365 * DAY_SECS)

struct start_times {
	/* The caller's, but with notes and a model of our own. */
	struct snapshot snapshot;
	struct workload *workload;
	struct schedule schedule;
};

static int run_queue(struct start_times *times, const struct policy *policy,
		     struct diag *err)
{
	struct workload *workload = times->workload;
	struct rules rules = { .policy = *policy };
	struct arrivals arrivals;

	if (machine_infer(workload, NULL, NULL))
		return 0; /* no node takes jobs */
	if (site_follow(workload, NULL))
		return diag_no_memory(err);
	if (job_import_queue(workload, UNLIMITED_SECS, err))
		return -1;
	if (closures_add_reservations(workload) ||
	    rules_follow_site(&rules, &times->snapshot) ||
	    rules_complete(&rules, &times->snapshot))
		return diag_no_memory(err);
	if (workload->hides_jobs)
		return 0;

	int result = run_variation_draw(&(struct run_variation){ 0 }, workload,
					0, &arrivals)
			     ? diag_no_memory(err)
			     : 0;

	/* A later start would rest on a job without a limit. */
	arrivals.stop_time = UNLIMITED_SECS / 2;
	if (!result)
		result = engine_run(workload, &rules, &arrivals,
				    &times->schedule, err);
	job_list_release(&arrivals.jobs);
	return result;
}

struct start_times *start_times_create(const struct loaded *loaded,
				       struct diag *err)
{
	struct start_times *times = array_create(1, sizeof(*times));
	const struct model *model = fit_model(loaded->fit);

	if (!times) {
		diag_set(err, "out of memory");
		return NULL;
	}
	if (!loaded->snapshot->node_group_count || !isfinite(model->now) ||
	    !(loaded->snapshot->seen & SEEN_JOBS))
		return times;
	times->snapshot = *loaded->snapshot;
	times->snapshot.notes = NULL;
	times->snapshot.note_count = times->snapshot.note_room = 0;
	times->snapshot.model = model_copy(model);
	if (times->snapshot.model)
		times->workload = workload_create(&times->snapshot,
						  times->snapshot.model);
	if (times->workload ? run_queue(times, &loaded->own, err)
			    : diag_no_memory(err)) {
		start_times_destroy(times);
		return NULL;
	}
	return times;
}

void start_times_destroy(struct start_times *times)
{
	if (!times)
		return;
	job_list_release(&times->schedule.jobs);
	workload_destroy(times->workload);
	model_destroy(times->snapshot.model);
	free(times->snapshot.notes);
	free(times);
}

static bool goes_by(const char *name, const char *id)
{
	size_t length = strlen(id);

	return name && !strncmp(name, id, length) &&
	       (!name[length] || name[length] == '_');
}

double start_time_of(const struct start_times *times, const char *id)
{
	const struct job_list *jobs = &times->schedule.jobs;
	double start = NAN;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct sim_job *job = &jobs->at[i];

		if (!(job->flags &
		      (JOB_RUNNING | JOB_REQUEUED | JOB_HINDERED)) &&
		    (goes_by(job->id, id) || goes_by(job_ties(job)->task, id)))
			start = fmin(start,
				     times->workload->epoch + job->start);
	}
	return start;
}

const char *start_times_unfollowed(const struct start_times *times, size_t i)
{
	return times->workload && i < times->workload->unfollowed_count
		       ? times->workload->unfollowed[i]
		       : NULL;
}
