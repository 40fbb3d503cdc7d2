/* Honest reasons why a job's term need not follow from its record. Each
 * needs signs beside the odd figure. Where it has them the term proves little
 * even if it agrees, as other values would have passed too. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "fit/job_check_private.h"

double fit_cpu_grain(const struct snapshot *snapshot)
{
	const char *type = snapshot_setting(snapshot, "SelectType");
	const char *unit = snapshot_setting(snapshot, "SelectTypeParameters");
	double grain = 1;

	if (!snapshot->host_count || !type || !strstr(type, "cons_") ||
	    (unit && (strstr(unit, "SOCKET") || strstr(unit, "Socket"))))
		return INFINITY;
	for (size_t i = 0; i < snapshot->host_count; i++)
		grain = fmax(grain, snapshot->hosts[i].threads_per_core);
	return grain;
}

/* The scheduler does not look at a job whose partition is not up. */
static bool was_never_scheduled(const struct job *job)
{
	const char *reason = job->recorded->listing->reason;

	return reason && (!strcmp(reason, "PartitionDown") ||
			  !strcmp(reason, "PartitionInactive"));
}

/* Once the scheduler has looked at a job, its size goes by the CPUs that it
 * would get, which no listing shows until it runs. GPUs can bring their own. A
 * job that is changed keeps its count until the scheduler looks again. */
static struct bounds possible_cpus(const struct job_check *check)
{
	const struct job *job = check->job;
	double all = check->fit->model->cpus;

	if (check->fit->policy->job_size != SIZE_SLURM || !job->recorded ||
	    job->phase >= PHASE_RUNNING || was_never_scheduled(job))
		return bounds_point(job->cpus);
	if (check->updated)
		return (struct bounds){ 1, all };

	double spread = job->recorded->spread_cpus;
	if (spread == 0)
		return (struct bounds){ job->cpus, all };
	return (struct bounds){
		fmin(job->cpus, spread),
		job->gpus > 0
			? all
			: fmin(fmax(job->cpus, spread) * check->cpu_grain, all),
	};
}

bool job_may_count_other_cpus(const struct job_check *check)
{
	struct bounds cpus = possible_cpus(check);

	return cpus.low < cpus.high;
}

static double size_factor(const struct job_check *check, double cpus)
{
	struct job job = *check->job;
	struct terms terms;

	job.cpus = cpus;
	scorer_job(check->scorer, &job, check->fit->model->now, &terms);
	return terms.factor[TERM_JOB_SIZE];
}

bool job_check_raise_cpus(struct job_check *check,
			  const struct job_group *group, struct bounds recorded)
{
	const struct fit *fit = check->fit;
	double sign = fit->policy->favor_small ? -1 : 1;
	double weight = fit->policy->weight[TERM_JOB_SIZE];
	struct bounds counts = possible_cpus(check);
	double low = counts.low, high = counts.high;

	for (int step = 0; step < 64 && low <= high; step++) {
		double cpus = floor(low / 2 + high / 2);
		double factor = size_factor(check, cpus);
		double points = factor * weight;

		if (job_group_fits(group, bounds_computed(factor), weight)) {
			check->job->cpus = cpus;
			check->terms.points[TERM_JOB_SIZE] = points;
			check->adds[TERM_JOB_SIZE] = bounds_computed(points);
			check->result->basis[TERM_JOB_SIZE] = BASIS_RECORDED;
			fit->state->found.quirks[QUIRK_RAISED_CPUS]++;
			return true;
		}
		if (sign * points < sign * bounds_middle(recorded))
			low = cpus + 1;
		else
			high = cpus - 1;
	}
	return false;
}

/* The seconds after the pass that the listings show to have gone by. Where the
 * age's factor bears its points out, any will do until the next pass. */
static struct bounds time_since_pass(const struct job_check *check)
{
	const struct fit *fit = check->fit;
	double now = fit->model->now, listed = fit->snapshot->taken_time;
	double next = now + fit_pass_gap(fit);

	if (bounds_known(job_factor(check->job, TERM_AGE)))
		listed = next;
	return (struct bounds){ floor(now) + 1,
				fmax(fit->state->latest_event,
				     listed <= next ? listed : NAN) };
}

static struct bounds age_points(const struct job_check *check,
				struct bounds time)
{
	const struct policy *policy = check->fit->policy;
	struct bounds age = bounds_over(
		bounds_minus(time, bounds_point(check->job->accrue_time)),
		bounds_point(policy->max_age_secs));

	age = (struct bounds){ fmin(age.low, 1), fmin(age.high, 1) };
	return bounds_times(age, bounds_point(policy->weight[TERM_AGE]));
}

bool job_may_show_later_age(const struct job_check *check)
{
	struct bounds later = time_since_pass(check);

	/* sprio -n would have to say so too. */
	return later.low <= later.high &&
	       !bounds_known(job_factor(check->job, TERM_AGE)) &&
	       age_points(check, later).high >=
		       job_points(check->job, TERM_AGE).high - 1e-3;
}

bool job_check_update(struct job_check *check, const struct job_group *group)
{
	struct bounds later = time_since_pass(check);
	struct bounds time =
		bounds_whole(fit_implied_time(check->fit, check->job));

	/* A change of partition or QOS takes its age away until the next pass.
	 */
	if (bounds_holds(group->points, 0) && !(group->shown.low > 0))
		time = later = bounds_point(check->job->accrue_time);
	if (!(later.low <= later.high) || !bounds_meets(time, later) ||
	    !job_group_fits(group, group->shown,
			    check->fit->policy->weight[TERM_AGE]))
		return false;
	bounds_narrow(&time, later);
	job_check_give(check, TERM_AGE, age_points(check, time),
		       BASIS_RECORDED);
	check->updated = true;
	check->fit->state->found.quirks[QUIRK_UPDATED]++;
	return true;
}

static bool is_unshown(const struct job_check *check, enum term term)
{
	return check->result->basis[term] == BASIS_RECOMPUTED &&
	       !(check->result->checked & BIT(term)) &&
	       check->terms.points[term] != 0;
}

static void leave_open(struct job_check *check, enum term term,
		       struct bounds points)
{
	check->adds[term] = bounds_join(check->adds[term], points);
	if (check->adds[term].high - check->adds[term].low < 1)
		return;
	check->result->basis[term] = BASIS_ESTIMATED;
	check->open |= BIT(term);
}

void job_check_unshown(struct job_check *check)
{
	const struct fit *fit = check->fit;

	check->open = 0;
	if (!check->job->recorded)
		return;
	if (is_unshown(check, TERM_AGE))
		leave_open(check, TERM_AGE, age_points(check, fit->state->now));
	if (is_unshown(check, TERM_JOB_SIZE) &&
	    job_may_count_other_cpus(check)) {
		struct bounds cpus = possible_cpus(check);

		leave_open(check, TERM_JOB_SIZE,
			   bounds_scale(bounds_join(bounds_point(size_factor(
							    check, cpus.low)),
						    bounds_point(size_factor(
							    check, cpus.high))),
					fit->policy->weight[TERM_JOB_SIZE]));
	}
	if (job_may_be_stray(fit, check->job) &&
	    bounds_known(check->adds[TERM_FAIRSHARE]) &&
	    !bounds_known(job_points(check->job, TERM_FAIRSHARE)) &&
	    !bounds_known(job_factor(check->job, TERM_FAIRSHARE)))
		leave_open(check, TERM_FAIRSHARE,
			   (struct bounds){
				   0, fit->policy->weight[TERM_FAIRSHARE] });
	/* NO_NORMAL_ALL may stand for some of the four flags. */
	for (enum term term = TERM_ASSOC;
	     fit->state->all_raw && term <= TERM_TRES; term++)
		if (term != TERM_FAIRSHARE && term != TERM_JOB_SIZE &&
		    !fit->state->tested[term] && is_unshown(check, term))
			leave_open(check, term, bounds_point(0));
}
