#include "config.h"

#include "analysis/measure.h"

#include <math.h>
#include <stdlib.h>

#include "sim/stats/stats.h"
#include "util/array.h"

#define SLOWDOWN_BOUND_SECS 10
#define GROUPS_OF_JOB_MAX 5
/* An account always has work if it has a job waiting for this much of the
 * time. */
#define ALWAYS 0.95

struct window {
	double from, until;
};

/* What is the same for all the jobs of a request. */
struct kind {
	double billing;
	size_t width_group;
	bool wide;
};

struct survey {
	const struct workload *workload;
	const struct grouping *grouping;
	const struct job_list *jobs;
	struct kind *kinds;
	struct window window;
	double first_submit; /* no job that comes earlier is measured */
	bool saturated;
	double *row;
};

static double secs_within(struct window window, double from, double until)
{
	from = from > window.from ? from : window.from;
	until = until < window.until ? until : window.until;
	return until > from ? until - from : 0;
}

static bool is_within(const struct survey *survey, const struct sim_job *job)
{
	return job->start >= survey->window.from &&
	       job->submit >= survey->first_submit &&
	       job->submit <= survey->window.until;
}

static bool is_measured(const struct survey *survey, const struct sim_job *job)
{
	return !(job->flags & (JOB_RUNNING | JOB_RUNS_AGAIN)) &&
	       is_within(survey, job);
}

/* A requeued job is measured at its last run, with all its waits. */
static double wait_of(const struct sim_job *job)
{
	return job->waited_secs + job->start - job->submit;
}

static size_t groups_of(const struct survey *survey, const struct sim_job *job,
			size_t groups[GROUPS_OF_JOB_MAX])
{
	const struct membership *member =
		&survey->grouping->members[job->assoc];
	const struct kind *kind = &survey->kinds[job->request];
	size_t count = 0;

	groups[count++] = GROUP_ALL;
	groups[count++] = kind->width_group;
	groups[count++] =
		group_of_owner(survey->grouping, (size_t)member->owner);
	if (member->light)
		groups[count++] = GROUP_LIGHT;
	if (kind->wide)
		groups[count++] = GROUP_WIDE;
	return count;
}

/* Leaves sums where the means will be. */
static void add_job(struct survey *survey, const struct sim_job *job)
{
	const struct sim_request *request =
		&survey->workload->requests[job->request];
	double ran = secs_within(survey->window, job->start, job->end);
	double wait = wait_of(job);
	double slowdown =
		(wait + job->run_secs) / (job->run_secs > SLOWDOWN_BOUND_SECS
						  ? job->run_secs
						  : SLOWDOWN_BOUND_SECS);
	size_t groups[GROUPS_OF_JOB_MAX];

	for (int r = 0; r < RESOURCE_COUNT; r++)
		survey->row[TOTAL_UTILIZATION + r] +=
			ran * request->ask.total.of[r];
	survey->row[TOTAL_PREEMPTED] += !!(job->flags & JOB_PREEMPTED);
	if (is_measured(survey, job) &&
	    wait >= survey->row[measure_index(GROUP_ALL, MEASURE_MAX_WAIT)])
		survey->row[TOTAL_LONGEST_ASSOC] = job->assoc;
	for (size_t i = groups_of(survey, job, groups); i--;) {
		double *of = &survey->row[measure_index(groups[i], 0)];

		of[MEASURE_DELIVERED] +=
			ran * survey->kinds[job->request].billing;
		if (!is_measured(survey, job))
			continue;
		of[MEASURE_JOBS]++;
		of[MEASURE_MEAN_WAIT] += wait;
		of[MEASURE_SLOWDOWN] += slowdown > 1 ? slowdown : 1;
		if (wait > of[MEASURE_MAX_WAIT])
			of[MEASURE_MAX_WAIT] = wait;
	}
}

static void take_means(struct survey *survey, size_t group_count)
{
	double *row = survey->row;
	double billed = row[measure_index(GROUP_ALL, MEASURE_DELIVERED)];
	double span = survey->window.until - survey->window.from;

	for (size_t group = 0; group < group_count; group++) {
		double *of = &row[measure_index(group, 0)];
		double jobs = of[MEASURE_JOBS] > 0 ? of[MEASURE_JOBS] : NAN;

		of[MEASURE_DELIVERED] /= billed > 0 ? billed : NAN;
		of[MEASURE_MEAN_WAIT] /= jobs;
		of[MEASURE_SLOWDOWN] /= jobs;
		if (isnan(jobs))
			of[MEASURE_MAX_WAIT] = NAN;
	}
	for (int r = 0; r < RESOURCE_COUNT; r++) {
		double offered = span * survey->workload->machine.total.of[r];

		row[TOTAL_UTILIZATION + r] /= offered > 0 ? offered : NAN;
	}
	row[TOTAL_SPAN_SECS] = span;
}

/* next holds where each group's waits begin in waits. */
static void select_tails(struct survey *survey, size_t group_count,
			 double *waits, size_t *next)
{
	size_t groups[GROUPS_OF_JOB_MAX];

	for (size_t i = 0; i < survey->jobs->count; i++) {
		const struct sim_job *job = &survey->jobs->at[i];

		if (is_measured(survey, job))
			for (size_t g = groups_of(survey, job, groups); g--;)
				waits[next[groups[g]]++] = wait_of(job);
	}
	for (size_t group = 0, first = 0; group < group_count;
	     first = next[group++]) {
		/* The quantile reads only the longest, so only they are sorted.
		 */
		size_t count = next[group] - first, most = count * 9 / 10;

		if (most > 1)
			stats_select(waits + first, count, --most);
		else
			most = 0;
		stats_sort(waits + first + most, count - most);
		survey->row[measure_index(group, MEASURE_P99_WAIT)] =
			stats_quantile(waits + first, count, 0.99);
	}
}

static int find_tails(struct survey *survey, size_t group_count)
{
	size_t *next = array_create(group_count + 1, sizeof(*next));

	if (!next)
		return -1;
	for (size_t group = 0; group < group_count; group++)
		next[group + 1] =
			next[group] +
			(size_t)survey->row[measure_index(group, MEASURE_JOBS)];

	double *waits = array_create(next[group_count], sizeof(*waits));
	int result = waits ? 0 : -1;

	if (waits)
		select_tails(survey, group_count, waits, next);
	free(waits);
	free(next);
	return result;
}

struct top_demand {
	double waited_until, waited_secs, billed;
};

static void gather_demand(const struct survey *survey, struct window window,
			  struct top_demand *demands)
{
	for (size_t i = 0; i < survey->jobs->count; i++) {
		const struct sim_job *job = &survey->jobs->at[i];
		struct top_demand *demand =
			&demands[survey->grouping->members[job->assoc].top];

		if (isnan(job->start))
			continue;
		demand->billed += secs_within(window, job->start, job->end) *
				  survey->kinds[job->request].billing;
		if (job->start <= demand->waited_until)
			continue;
		demand->waited_secs += secs_within(
			window, fmax(job->submit, demand->waited_until),
			job->start);
		demand->waited_until = job->start;
	}
}

static double share_error(const struct grouping *grouping,
			  const struct top_demand *demands, double always_secs)
{
	double billed = 0, entitled = 0, distance = 0;
	size_t count = 0;

	for (size_t i = 0; i < grouping->top_count; i++) {
		if (demands[i].waited_secs < always_secs)
			continue;
		billed += demands[i].billed;
		entitled += grouping->tops[i].entitled;
		count++;
	}
	if (count < 2 || billed == 0 || entitled == 0)
		return NAN;
	for (size_t i = 0; i < grouping->top_count; i++)
		if (demands[i].waited_secs >= always_secs)
			distance += fabs(demands[i].billed / billed -
					 grouping->tops[i].entitled / entitled);
	return distance / 2;
}

static double last_arrival(const struct job_list *jobs)
{
	double time = 0;

	for (size_t i = 0; i < jobs->count; i++)
		if (!(jobs->at[i].flags & JOB_REQUEUED) &&
		    jobs->at[i].submit > time)
			time = jobs->at[i].submit;
	return time;
}

/* After the last arrival accounts run out of work, so that time is left out. */
static int find_share_error(struct survey *survey)
{
	const struct job_list *jobs = survey->jobs;
	struct window window = survey->window;
	struct top_demand *demands =
		array_create(survey->grouping->top_count, sizeof(*demands));

	if (!demands)
		return -1;
	if (!survey->saturated)
		window.until = last_arrival(jobs);
	gather_demand(survey, window, demands);
	survey->row[TOTAL_SHARE_ERROR] =
		share_error(survey->grouping, demands,
			    ALWAYS * (window.until - window.from));
	free(demands);
	return 0;
}

/* A job that never starts keeps nobody's next job from being a first. */
static int find_first_job_wait(struct survey *survey)
{
	double *busy_until = array_create(survey->workload->model->assoc_count,
					  sizeof(double));
	double secs = 0, count = 0;

	if (!busy_until)
		return -1;
	for (size_t i = 0; i < survey->jobs->count; i++) {
		const struct sim_job *job = &survey->jobs->at[i];

		if (job->submit >= busy_until[job->assoc] &&
		    !(job->flags & (JOB_RUNNING | JOB_REQUEUED)) &&
		    is_within(survey, job)) {
			secs += wait_of(job);
			count++;
		}
		if (job->end > busy_until[job->assoc])
			busy_until[job->assoc] = job->end;
	}
	survey->row[TOTAL_FIRST_JOB_WAIT] = count > 0 ? secs / count : NAN;
	free(busy_until);
	return 0;
}

static struct window whole_run(const struct job_list *jobs)
{
	struct window window = { jobs->at[0].submit, jobs->at[0].submit };

	for (size_t i = 0; i < jobs->count; i++)
		if (jobs->at[i].end > window.until)
			window.until = jobs->at[i].end;
	return window;
}

static struct kind *find_kinds(const struct workload *workload, double wide,
			       unsigned flags)
{
	struct kind *kinds =
		array_create(workload->request_count, sizeof(*kinds));

	for (size_t i = 0; kinds && i < workload->request_count; i++) {
		const struct sim_request *request = &workload->requests[i];

		kinds[i] = (struct kind){
			workload_billing(workload, request, flags),
			GROUP_FIRST_WIDTH +
				grouping_width_class(workload, request),
			workload_width(workload, request) >= wide,
		};
	}
	return kinds;
}

int measure_run(const struct workload *workload,
		const struct run_variation *variation,
		const struct grouping *grouping, unsigned flags,
		const struct job_list *jobs, double *row)
{
	size_t group_count = group_of_owner(grouping, grouping->owner_count);
	struct survey survey = {
		.workload = workload,
		.grouping = grouping,
		.jobs = jobs,
		.kinds = find_kinds(workload, grouping->wide, flags),
		.window = { variation->from, variation->until },
		.first_submit = variation->part_from > 0 ? variation->part_from
							 : -INFINITY,
		.saturated = variation->saturate,
		.row = row,
	};

	if (!survey.kinds)
		return -1;
	if (!variation->saturate)
		survey.window = whole_run(jobs);
	survey.window.from = fmax(survey.window.from, survey.first_submit);
	for (size_t i = 0; i < measure_row_size(grouping); i++)
		row[i] = 0;
	for (size_t i = 0; i < jobs->count; i++) {
		const struct sim_job *job = &jobs->at[i];

		if (!isnan(job->start)) {
			add_job(&survey, job);
		} else if (job->flags & JOB_RUNNING) {
			row[TOTAL_UNPLACED]++;
		} else {
			row[TOTAL_STUCK]++;
			row[TOTAL_STUCK_ASSOC] = job->assoc;
		}
	}
	row[TOTAL_AGREEMENT] = NAN;
	take_means(&survey, group_count);

	int result = find_tails(&survey, group_count) ||
		     find_share_error(&survey) || find_first_job_wait(&survey);

	free(survey.kinds);
	return -result;
}

int measure_recorded(const struct workload *workload,
		     const struct grouping *grouping, unsigned flags,
		     double *row)
{
	const struct job_list *traced = &workload->traced;
	struct job_list jobs = { 0 };
	int result = 0;

	for (size_t i = 0; i < traced->count && !result; i++) {
		struct sim_job job = traced->at[i];

		job.start = job.submit + job.recorded_wait_secs;
		job.end = job.start + job.run_secs;
		if (!isnan(job.start))
			result = job_list_add(&jobs, &job);
	}
	if (!result && jobs.count && 2 * jobs.count >= traced->count)
		result = measure_run(workload, &(struct run_variation){ 0 },
				     grouping, flags, &jobs, row)
				 ? -1
				 : 1;
	/* The log's jobs did not run on the workload's machine. */
	for (int r = 0; r < RESOURCE_COUNT; r++)
		row[TOTAL_UTILIZATION + r] = NAN;
	job_list_release(&jobs);
	return result;
}

double measure_agreement(const struct job_list *jobs)
{
	double *simulated = array_create(2 * jobs->count, sizeof(double));
	size_t count = 0;

	if (!simulated)
		return NAN;

	double *recorded = simulated + jobs->count;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct sim_job *job = &jobs->at[i];

		if (isnan(job->start + job->recorded_wait_secs) ||
		    (job->flags & JOB_RUNS_AGAIN))
			continue;
		simulated[count] = wait_of(job);
		recorded[count++] = job->recorded_wait_secs;
	}

	double agreement = stats_rank_correlation(simulated, recorded, count);

	free(simulated);
	return agreement;
}
