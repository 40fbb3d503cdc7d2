#include "config.h"

#include "cmd/boundary/runs.h"

#include <math.h>
#include <stdio.h>

#include "sim/engine/engine.h"
#include "sim/work/machine_build.h"
#include "util/array.h"

#define WARM_UP 0.2
#define FLOW_JOBS_MIN 8

struct study {
	const struct boundary_spec *spec;
	const struct boundary_cell *cells;
	struct boundary_run *samples;
	struct workload *workload;
	int requests[BOUNDARY_CELLS_MAX][MIXTURE_CLASSES_MAX];
	int first_user; /* the large class's; the others follow it */
};

/* A seed gives every cell and horizon the same gaps and run times, so that less
 * of the difference between them is noise. */
static int draw(const struct study *study, size_t cell, size_t count,
		size_t seed, struct arrivals *arrivals)
{
	const struct boundary_spec *spec = study->spec;
	const struct classes *mix = &study->cells[cell].mix;
	double mean = spec->mixture.mean_run_secs;
	struct sim_job job = { 0 };
	struct rng rng;

	*arrivals = (struct arrivals){ .backlog_max = BOUNDARY_BACKLOG_MAX };
	if (ARRAY_RESERVE(arrivals->jobs.at, arrivals->jobs.room, count))
		return -1;
	rng_seed(&rng, spec->seed, seed);
	while (arrivals->jobs.count < count) {
		size_t class = rng_weighted(&rng, mix->odds, mix->count);
		int user = (int)(rng_uniform(&rng) * (double)spec->users);

		job.submit +=
			rng_exponential(&rng, mean / spec->mixture.concurrency);
		job.run_secs = job.limit_secs = rng_exponential(&rng, mean);
		job.request = study->requests[cell][class];
		job.assoc = study->first_user;
		if (spec->users && class + 1 < mix->count)
			job.assoc += 1 + user;
		arrivals->jobs.at[arrivals->jobs.count++] = job;
	}
	arrivals->stop_time = 2 * job.submit + mean;
	return 0;
}

static size_t class_of(const int *requests, const struct sim_job *job)
{
	size_t class = 0;

	while (requests[class] != job->request)
		class += 1;
	return class;
}

static void measure_use(const struct study *study, const struct job_list *jobs,
			double from, double until, struct boundary_run *sample)
{
	for (size_t i = 0; i < jobs->count; i++) {
		const struct sim_job *job = &jobs->at[i];
		const struct ask *ask =
			&study->workload->requests[job->request].ask;

		if (!(job->start < until && job->end > from))
			continue;

		double part = (fmin(job->end, until) - fmax(job->start, from)) /
			      (until - from);

		sample->concurrency += part;
		sample->utilization += part * ask->total.of[RESOURCE_GPU] /
				       study->spec->mixture.pool;
	}
}

static double ratio(double sum, double count)
{
	return count > 0 ? sum / count : NAN;
}

static void measure(const struct study *study, size_t cell,
		    const struct job_list *jobs, struct boundary_run *sample)
{
	size_t first = (size_t)(WARM_UP * (double)jobs->count);
	size_t large = study->cells[cell].mix.count - 1;
	double until = jobs->at[jobs->count - 1].submit;
	double ended[MIXTURE_CLASSES_MAX] = { 0 }, others = 0;

	measure_use(study, jobs, jobs->at[first].submit, until, sample);
	for (size_t i = first; i < jobs->count; i++) {
		const struct sim_job *job = &jobs->at[i];
		size_t class = class_of(study->requests[cell], job);

		sample->jobs[class]++;
		if (isnan(job->end))
			continue;
		ended[class]++;
		sample->response[class] += (job->end - job->submit) /
					   study->spec->mixture.mean_run_secs;
		sample->flow += class == large && job->end <= until;
	}
	for (size_t i = 0; i < large; i++) {
		sample->other_response += sample->response[i];
		others += ended[i];
	}
	for (size_t i = 0; i <= large; i++)
		sample->response[i] = ratio(sample->response[i], ended[i]);
	sample->other_response = ratio(sample->other_response, others);
	sample->flow /= sample->jobs[large] >= FLOW_JOBS_MIN
				? sample->jobs[large]
				: NAN;
}

static int run_one(size_t task, void *context, struct diag *err)
{
	const struct study *study = context;
	const struct boundary_spec *spec = study->spec;
	size_t seed = task / spec->horizon_count % spec->seed_count;
	size_t horizon = task % spec->horizon_count;
	size_t cell = task / spec->horizon_count / spec->seed_count;
	struct boundary_run *sample =
		&study->samples[sample_index(spec, cell, horizon, seed)];
	struct schedule schedule = { 0 };
	struct arrivals arrivals;

	if (isnan(study->cells[cell].theta))
		return 0;

	int result = draw(study, cell, spec->jobs << horizon, seed, &arrivals)
			     ? diag_no_memory(err)
			     : engine_run(study->workload, &spec->rules,
					  &arrivals, &schedule, err);

	sample->overloaded = schedule.overloaded;
	if (!result && !schedule.overloaded)
		measure(study, cell, &schedule.jobs, sample);
	job_list_release(&arrivals.jobs);
	job_list_release(&schedule.jobs);
	return result;
}

static int add_requests(struct study *study, size_t cell)
{
	const struct classes *mix = &study->cells[cell].mix;

	for (size_t i = 0; i < mix->count; i++) {
		/* Naming its one node tells the large class from another of
		 * the same width. */
		struct ask ask = { .qos = -1, .nodes = i + 1 == mix->count };

		ask.total.of[RESOURCE_GPU] = mix->widths[i];
		if (workload_request(study->workload, &ask, NULL,
				     &study->requests[cell][i]))
			return -1;
	}
	return 0;
}

static int populate(struct study *study)
{
	const struct boundary_spec *spec = study->spec;

	study->workload->anonymous = !spec->users;
	study->first_user =
		workload_assoc(study->workload, NULL, "large", NULL);
	if (study->first_user < 0)
		return -1;
	for (size_t i = 0; i < spec->users; i++) {
		char name[32];

		snprintf(name, sizeof(name), "user%zu", i + 1);
		if (workload_assoc(study->workload, NULL, name, NULL) < 0)
			return -1;
	}
	for (size_t cell = 0; cell < spec->cell_count; cell++)
		if (!isnan(study->cells[cell].theta) &&
		    add_requests(study, cell))
			return -1;
	return 0;
}

int boundary_run(const struct boundary_spec *spec,
		 const struct boundary_cell *cells,
		 const struct workers *workers, struct boundary_run *samples,
		 struct diag *err)
{
	const struct node_group pool = { .gpus = spec->mixture.pool };
	struct snapshot *snapshot = snapshot_create();
	struct study study = { .spec = spec,
			       .cells = cells,
			       .samples = samples };
	int result;

	study.workload =
		snapshot ? workload_create(snapshot, snapshot->model) : NULL;
	if (!study.workload ||
	    machine_build(study.workload, &pool, 1, NULL, err) ||
	    populate(&study))
		result = diag_no_memory(err);
	else
		result = parallel_run(
			workers, sample_index(spec, spec->cell_count, 0, 0),
			run_one, &study, err);
	workload_destroy(study.workload);
	snapshot_destroy(snapshot);
	return result;
}
