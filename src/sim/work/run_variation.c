#include "config.h"

#include "sim/work/run_variation.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/units.h"

#define SETTLING_HALF_LIVES 4
#define MEASURED_HALF_LIVES 8
#define PASSES_MIN 20 /* in what is taken for a half-life */
#define MEASURED_JOBS_MIN 2000
#define SATURATING_JOBS_MAX 200000

/* What the renewing jobs would do with the machine if each had an equal part of
 * it. */
struct pace {
	double jobs_per_sec, billing;
};

static struct pace estimate_pace(const struct workload *workload)
{
	const struct job_list *queued = &workload->queued;
	const struct amounts *all = &workload->machine.total;
	struct pace pace = { 0, 0 };

	for (size_t i = 0; i < queued->count; i++) {
		const struct sim_request *request =
			&workload->requests[queued->at[i].request];
		double copies = INFINITY;

		for (int r = 0; r < RESOURCE_COUNT; r++)
			if (all->of[r] > 0 && request->ask.total.of[r] > 0)
				copies = fmin(copies,
					      all->of[r] /
						      request->ask.total.of[r]);
		copies /= (double)queued->count;
		pace.jobs_per_sec += copies / (0.75 * queued->at[i].limit_secs);
		pace.billing += copies * workload_billing(workload, request, 0);
	}
	return pace;
}

static int lengthen(struct workload *workload, double factor)
{
	for (size_t i = 0; i < workload->queued.count; i++)
		workload->queued.at[i].limit_secs *= factor;
	return snapshot_note(workload->snapshot,
			     "To keep a run to about %d jobs, each was made "
			     "%.0f times as long. Waits grow with that; a "
			     "smaller --cluster avoids it.",
			     SATURATING_JOBS_MAX, factor);
}

double run_variation_time_scale(const struct policy *policy)
{
	return fmax(policy->half_life_secs > 0 ? policy->half_life_secs
					       : WEEK_SECS,
		    PASSES_MIN * policy->calc_period_secs);
}

static double settling_secs(const struct workload *workload, double half_life,
			    double billing)
{
	double surplus =
		workload->model->assocs[0].usage / (billing * half_life);
	double fading = surplus > 1 ? fmin(ceil(log2(surplus)), 64) : 0;

	return half_life * (SETTLING_HALF_LIVES + fading);
}

int run_variation_settle(struct run_variation *variation,
			 struct workload *workload, const struct policy *policy,
			 double secs, struct diag *err)
{
	const struct job_list *traced = &workload->traced;
	struct pace pace = estimate_pace(workload);
	double half_life = run_variation_time_scale(policy);

	variation->from = settling_secs(workload, half_life, pace.billing);
	variation->until =
		variation->from + fmax(MEASURED_HALF_LIVES * half_life,
				       MEASURED_JOBS_MIN / pace.jobs_per_sec);
	if (secs > 0) {
		variation->until = variation->from + secs;
	} else if (traced->count) {
		variation->until =
			fmax(traced->at[traced->count - 1].submit, 1);
		variation->from = fmin(variation->from, variation->until / 2);
	}

	double excess =
		variation->until * pace.jobs_per_sec / SATURATING_JOBS_MAX;

	if (excess > 1 && lengthen(workload, ceil(excess)))
		return diag_no_memory(err);
	if (policy->half_life_secs == 0 &&
	    snapshot_note(workload->snapshot,
			  "Usage does not decay, so what is in the snapshot "
			  "weighs on the whole run."))
		return diag_no_memory(err);
	return 0;
}

/* Whole weeks keep the rhythm of days and weekends, but a shuffle needs several
 * of whatever it moves. */
static double block_secs(double span)
{
	if (span >= 8 * WEEK_SECS)
		return fmax(WEEK_SECS,
			    WEEK_SECS * floor(span / WEEK_SECS / 500));
	return span >= 8 * DAY_SECS ? DAY_SECS : span / 8;
}

static size_t *sort_by_assoc(const struct job_list *jobs, size_t assoc_count)
{
	size_t *order = array_create(jobs->count, sizeof(*order));
	SCRATCH(size_t, next, assoc_count + 1);

	if (!order || !next) {
		free(order);
		return NULL;
	}
	for (size_t i = 0; i < jobs->count; i++)
		next[jobs->at[i].assoc + 1]++;
	for (size_t i = 0; i < assoc_count; i++)
		next[i + 1] += next[i];
	for (size_t i = 0; i < jobs->count; i++)
		order[next[jobs->at[i].assoc]++] = i;
	return order;
}

/* A user's jobs come in order of time, and each block that holds any is sent to
 * a place not yet taken. The last, partial block stays where it is. */
static void move_blocks(struct job_list *jobs, const size_t *order, double from,
			double secs, size_t *places, size_t count,
			struct rng *rng)
{
	size_t taken = 0, block = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		struct sim_job *job = &jobs->at[order[i]];
		size_t own = (size_t)((job->submit - from) / secs);

		if (i && job->assoc != jobs->at[order[i - 1]].assoc)
			taken = 0;
		if (own >= count)
			continue;
		if (!taken || own != block) {
			size_t pick = taken + rng_below(rng, count - taken);
			size_t place = places[pick];

			places[pick] = places[taken];
			places[taken++] = place;
			block = own;
		}
		job->submit += ((double)places[taken - 1] - (double)own) * secs;
	}
}

static size_t count_before(const struct job_list *jobs, double time)
{
	size_t count = 0;

	while (count < jobs->count && jobs->at[count].submit < time)
		count++;
	return count;
}

/* Shuffle the jobs that come from a time on. */
static int resample(const struct job_list *all, double from, size_t assoc_count,
		    struct rng *rng)
{
	size_t first = count_before(all, from);

	if (first == all->count)
		return 0;

	struct job_list *jobs =
		&(struct job_list){ all->at + first, all->count - first };
	double span = jobs->at[jobs->count - 1].submit - jobs->at[0].submit;

	if (span < 1) {
		rng_shuffle(rng, jobs->at, jobs->count, sizeof(*jobs->at));
		return 0;
	}
	span = jobs->at[jobs->count - 1].submit - from;

	double secs = block_secs(span);
	size_t count = (size_t)(span / secs);
	SCRATCH(size_t, places, count);
	size_t *order = sort_by_assoc(jobs, assoc_count);
	int result = places && order ? 0 : -1;

	if (!result) {
		for (size_t i = 0; i < count; i++)
			places[i] = i;
		move_blocks(jobs, order, from, secs, places, count, rng);
	}
	free(order);
	return result;
}

static int append(struct job_list *to, const struct job_list *from)
{
	if (ARRAY_RESERVE(to->at, to->room, to->count + from->count))
		return -1;
	for (size_t i = 0; i < from->count; i++)
		to->at[to->count++] = from->at[i];
	return 0;
}

int run_variation_draw(const struct run_variation *variation,
		       const struct workload *workload, size_t run,
		       struct arrivals *arrivals)
{
	struct job_list *jobs = &arrivals->jobs, traced = workload->traced;

	if (variation->part_until > 0)
		traced.count = count_before(&traced, variation->part_until);
	*arrivals = (struct arrivals){ .stop_time = INFINITY };
	rng_seed(&arrivals->rng, variation->seed, run);
	if (append(jobs, &traced) ||
	    (run && resample(jobs, variation->part_from,
			     workload->model->assoc_count, &arrivals->rng)) ||
	    generator_draw(&variation->generator, &arrivals->rng, jobs) ||
	    append(jobs, &workload->queued))
		return -1;
	if (variation->saturate)
		arrivals->renew_until = variation->until;
	if (run || variation->saturate)
		for (size_t i = jobs->count - workload->queued.count;
		     i < jobs->count; i++)
			jobs->at[i].run_secs = arrivals_draw_run(
				&arrivals->rng, jobs->at[i].limit_secs);
	job_list_sort(jobs);
	return 0;
}
