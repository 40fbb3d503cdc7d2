#include "config.h"

#include "core/score/scorer_private.h"

#include <math.h>

/* The minutes that Slurm counts for a job without a time limit. */
#define UNLIMITED_MINUTES ((double)UINT32_MAX)

/* Sizes for turns are multiples of 1 over this. Their sums are then exact, so
 * that ties do not depend on the order in which jobs were added. */
#define SIZE_STEPS 0x1p40

double scorer_amount(const struct job *job, int tres, double fallback)
{
	double amount = tres_list_get(&job->tres, tres);

	return amount > 0 ? amount : fallback;
}

/* These keep NAN. */
static double clamp(double value)
{
	return value < 0 ? 0 : value > 1 ? 1 : value;
}

static double larger(double a, double b)
{
	return isnan(b) || b > a ? b : a;
}

static double fraction(double part, double whole)
{
	return part == 0 || whole == 0 ? 0 : part / whole;
}

static double cpu_size(const struct scorer *scorer, const struct job *job)
{
	return fraction(scorer_amount(job, scorer->cpu, job->cpus),
			scorer_partition(scorer, job->partition)->cpus);
}

static double partition_gpus(const struct scorer *scorer, const struct job *job)
{
	return job->partition < 0
		       ? NAN
		       : scorer->model->partitions[job->partition].gpus;
}

static double gpu_size(const struct scorer *scorer, const struct job *job)
{
	double gpus = partition_gpus(scorer, job);

	if (gpus == 0)
		return cpu_size(scorer, job);
	return job->gpus / gpus;
}

static double dominant_size(const struct scorer *scorer, const struct job *job)
{
	const double *totals =
		scorer_partition(scorer, job->partition)->tres_totals;
	double size = larger(cpu_size(scorer, job),
			     fraction(job->gpus, partition_gpus(scorer, job)));

	if (!job->tres.complete)
		return NAN;
	for (uint32_t i = 0; i < job->tres.count; i++) {
		int id = (int)job->tres.items[i].id;

		if (id == scorer->mem ||
		    (id == scorer->node && job->whole_nodes) ||
		    scorer->is_gres[id])
			size = larger(size, fraction(job->tres.items[i].amount,
						     totals[id]));
	}
	return size;
}

double scorer_billing(const struct scorer *scorer, const struct job *job)
{
	const struct model *model = scorer->model;

	if (job->partition < 0)
		return NAN;
	return tres_billing(&job->tres,
			    &model->partitions[job->partition].billing_weights,
			    model->tres_names, scorer->policy.flags);
}

/* The mean of its parts of the cluster's nodes and CPUs. */
static double slurm_size(const struct model *model, const struct job *job)
{
	double nodes = fraction(job->nodes, model->nodes);

	return job->cpus == 0 ? nodes
			      : (nodes + fraction(job->cpus, model->cpus)) / 2;
}

double scorer_size(const struct scorer *scorer, const struct job *job,
		   enum size_rule rule)
{
	switch (rule) {
	case SIZE_GPU:
		return clamp(gpu_size(scorer, job));
	case SIZE_DOMINANT:
		return clamp(dominant_size(scorer, job));
	case SIZE_BILLING:
		return clamp(fraction(
			scorer_billing(scorer, job),
			scorer_partition(scorer, job->partition)->billing));
	default:
		return clamp(slurm_size(scorer->model, job));
	}
}

/* Here Slurm takes the larger of the two parts, not their mean. */
static double size_per_minute(const struct scorer *scorer,
			      const struct job *job)
{
	const struct model *model = scorer->model;
	double minutes = job->time_limit_secs / 60;
	double size =
		scorer->policy.job_size == SIZE_SLURM
			? larger(fraction(job->nodes, model->nodes),
				 fraction(job->cpus, model->cpus))
			: scorer_size(scorer, job, scorer->policy.job_size);

	if (isinf(minutes))
		minutes = UNLIMITED_MINUTES;
	return clamp(size / (minutes < 1 ? 1 : minutes));
}

double scorer_size_factor(const struct scorer *scorer, const struct job *job)
{
	const struct policy *policy = &scorer->policy;
	double size = policy->flags & FLAG_SMALL_RELATIVE_TO_TIME
			      ? size_per_minute(scorer, job)
			      : scorer_size(scorer, job, policy->job_size);

	return policy->favor_small ? 1 - size : size;
}

struct job_demand scorer_demand(const struct scorer *scorer,
				const struct job *job)
{
	struct job_demand demand = { job->assoc, job->partition, job->phase,
				     job->blocked || job->stalled };
	bool running = job->phase == PHASE_RUNNING;

	/* A job that waits with a priority set by hand stands in no line. */
	if (!scorer->takes_turns || (job->fixed_priority && !running))
		return demand;

	double size = scorer_size(scorer, job, SIZE_DOMINANT);
	double price = job->qos < 0
			       ? NAN
			       : scorer->model->qoses[job->qos].usage_factor;

	demand.size = rint(size * (isnan(price) ? 1 : price) * SIZE_STEPS) /
		      SIZE_STEPS;
	demand.tasks = job->tasks && !running ? job->tasks : 1;
	/* Only the tasks that the partition could hold at once. */
	if (demand.tasks * size > 1)
		demand.tasks = (uint32_t)(1 / size + 1e-9);
	return demand;
}
