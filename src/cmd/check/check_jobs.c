/* Checks that the policy suits the hardware and the jobs: those with GPUs, the
 * long and the wide. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/decay.h"
#include "core/setting.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/units.h"

#define GPU_TRES "gres/gpu"

static bool is_gpu(const char *tres)
{
	size_t length = strlen(GPU_TRES);

	return strncasecmp(tres, GPU_TRES, length) == 0 &&
	       (tres[length] == '\0' || tres[length] == ':');
}

static bool has_gpus(struct checker *c, const struct partition *partition)
{
	if (isnan(partition->gpus))
		checker_lacks(c, "the nodes (scontrol show node)");
	return partition->gpus > 0;
}

/* The GPUs of a partition that TRESBillingWeights leaves free: GPU_TRES for
 * all, the TRES of one type, or NULL for none. */
static const char *unbilled_gpus(struct checker *c,
				 const struct partition *partition)
{
	const struct tres_list *weights = &partition->billing_weights;
	const char *free_type = NULL;
	bool billed = false;

	if (!weights->complete) {
		checker_lacks(c, NEEDS_PARTITIONS);
		return NULL;
	}
	for (int id = 0; id < (int)c->model->tres_count; id++) {
		const char *name = c->model->tres_names[id];
		bool typed = strcmp(name, GPU_TRES) != 0;

		if (!is_gpu(name))
			continue;
		if (tres_list_get(weights, id) > 0 && !typed)
			return NULL;
		if (tres_list_get(weights, id) > 0)
			billed = true;
		else if (typed && tres_list_get(&partition->tres, id) > 0)
			free_type = name;
	}
	return billed ? free_type : GPU_TRES;
}

/* Whether FairShareBy ranks the partition on something other than billing. */
static bool ranks_by_resource(const struct policy *policy,
			      const char *partition)
{
	const char *cursor = policy->fairshare_by;
	struct fairshare_by entry;

	while (fairshare_by_next(&cursor, &entry, NULL) > 0)
		if (strcmp(entry.partition, partition) == 0)
			return is_gpu(entry.tres);
	return false;
}

void check_gpu_billing(struct checker *c)
{
	struct name_list names = { 0 };

	if (!checker_uses_fairshare(c) || !checker_has_partitions(c))
		return;
	for (size_t i = 0; i < c->model->partition_count; i++) {
		const struct partition *partition = &c->model->partitions[i];
		const char *tres;

		if (!has_gpus(c, partition) ||
		    ranks_by_resource(c->policy, partition->name))
			continue;
		tres = unbilled_gpus(c, partition);
		if (tres)
			names_add(&names, checker_text(c, "%s in partition %s",
						       tres, partition->name));
	}
	if (names.count == 0)
		return;
	checker_find(
		c,
		checker_text(c,
			     "TRESBillingWeights puts no price on %s. A job "
			     "costs the same fairshare with those GPUs as "
			     "without.",
			     names_text(c, &names)),
		"Track them in AccountingStorageTRES, then weigh them in "
		"the partition's TRESBillingWeights (CPU=1,GRES/gpu=16), "
		"or rank on them with FairShareBy=PARTITION:gres/gpu.");
}

/* Whether a term other than job size grows with the GPUs asked for. */
static bool gpus_add_priority(struct checker *c)
{
	const char *cursor = c->policy->tres_weights;
	char name[RESOURCE_NAME_MAX];
	double weight;

	while (tres_text_next(&cursor, FIGURES_WEIGHTS, name, &weight, NULL) >
	       0)
		if (is_gpu(name) && weight != 0)
			return true;
	for (size_t i = 0; i < c->read_count; i++)
		if (c->reads[i].source == INPUT_TRES &&
		    is_gpu(c->reads[i].name))
			return true;
	return checker_formula_reads(c, INPUT_NGPUS);
}

void check_gpu_size(struct checker *c)
{
	enum size_rule rule = c->policy->job_size;
	struct name_list names = { 0 };

	if (rule == SIZE_GPU || rule == SIZE_DOMINANT || gpus_add_priority(c) ||
	    !checker_weighs(c, TERM_JOB_SIZE) || !checker_has_partitions(c))
		return;
	for (size_t i = 0; i < c->model->partition_count; i++) {
		const struct partition *partition = &c->model->partitions[i];

		if (has_gpus(c, partition) &&
		    (rule == SIZE_SLURM || unbilled_gpus(c, partition)))
			names_add(&names, partition->name);
	}
	if (names.count == 0)
		return;
	checker_find(
		c,
		checker_text(
			c,
			"PriorityWeightJobSize is %.0f, but %s. In "
			"partition%s %s, 1 GPU with 48 CPUs counts as a "
			"larger job than 8 GPUs with 8.",
			c->policy->weight[TERM_JOB_SIZE],
			rule == SIZE_SLURM
				? "Slurm's job size sees only CPUs and nodes"
				: "JobSize=billing sees no GPU that is not "
				  "billed",
			names.count > 1 ? "s" : "", names_text(c, &names)),
		"Set JobSize=gpu or JobSize=dominant in ticket.conf, or "
		"weigh GRES/gpu in PriorityWeightTRES.");
}

struct longest {
	double secs;
	const char *kind, *name;
};

static void offer_length(struct longest *longest, double secs, const char *kind,
			 const char *name)
{
	if (isfinite(secs) && secs > longest->secs)
		*longest = (struct longest){ secs, kind, name };
}

/* No limit at all is Slurm's default, and says nothing of how long jobs run. */
void check_half_life(struct checker *c)
{
	double half_life = c->policy->half_life_secs;
	char text[2][DURATION_TEXT_MAX];
	struct longest longest = { 0 };

	if (half_life == 0 || !checker_uses_fairshare(c) ||
	    (!policy_stated(c->policy, "PriorityDecayHalfLife") &&
	     !checker_setting(c, "PriorityDecayHalfLife")))
		return;
	for (size_t i = 0; i < c->model->partition_count; i++)
		offer_length(&longest, c->model->partitions[i].max_time_secs,
			     "the MaxTime of partition",
			     c->model->partitions[i].name);
	for (size_t i = 0; i < c->model->job_count; i++)
		offer_length(&longest, c->model->jobs[i].time_limit_secs,
			     "the time limit of job", c->model->jobs[i].id);
	if (longest.secs == 0)
		checker_lacks(c, "a time limit, of a partition or of a job");
	if (longest.secs <= half_life)
		return;
	format_duration(longest.secs, text[1]);
	checker_find(
		c,
		checker_text(c,
			     "PriorityDecayHalfLife is %s, but %s %s is %s. By "
			     "the time such a job ends, %.0f%% of its usage is "
			     "forgotten.",
			     format_duration(half_life, text[0]), longest.kind,
			     longest.name, text[1],
			     100 * (1 - decay_charge_steady(half_life, 1,
							    longest.secs) /
						longest.secs)),
		checker_text(c, "Raise PriorityDecayHalfLife to at least %s.",
			     text[1]));
}

static bool is_wide(const struct checker *c, const struct job *job)
{
	return scorer_size(c->scorer, job, SIZE_DOMINANT) >
	       c->policy->starve_width;
}

/* For each partition, the highest priority with which a narrow job like one of
 * those waiting would arrive. */
static void find_arrivals(const struct checker *c, double *arrival)
{
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct job *job = &c->model->jobs[i];
		const struct terms *terms = &c->input->scores->jobs[i];

		if (job->phase == PHASE_ELIGIBLE && job->partition >= 0 &&
		    !job->blocked && !is_wide(c, job))
			arrival[job->partition] =
				fmax(arrival[job->partition],
				     terms->total - terms->points[TERM_AGE]);
	}
}

/* Wide jobs that age has done all it can for, and that new jobs still pass. */
static struct name_list find_stuck(struct checker *c, double patience_secs)
{
	double *arrival =
		array_create(c->model->partition_count, sizeof(*arrival));
	struct name_list stuck = { 0 };

	if (!arrival) {
		c->failed = true;
		return stuck;
	}
	find_arrivals(c, arrival);
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct job *job = &c->model->jobs[i];

		if (job->phase == PHASE_ELIGIBLE && job->partition >= 0 &&
		    !job->blocked && !job->fixed_priority &&
		    c->model->now - job->accrue_time >= patience_secs &&
		    c->input->scores->jobs[i].total < arrival[job->partition] &&
		    is_wide(c, job))
			names_add(&stuck, job->id);
	}
	free(arrival);
	return stuck;
}

/* Why the weights alone can keep any wide job back for ever, or NULL. */
static const char *standing_danger(struct checker *c)
{
	const double *weight = c->policy->weight;
	bool sized = checker_weighs(c, TERM_JOB_SIZE);

	if (sized && c->policy->favor_small &&
	    weight[TERM_JOB_SIZE] > weight[TERM_AGE])
		return "PriorityFavorSmall gives small jobs more than any wait "
		       "can give a wide one";
	if (weight[TERM_AGE] == 0 && weight[TERM_JOB_SIZE] == 0 &&
	    !c->policy->tres_weights[0] && !c->policy->formula[0] &&
	    weight[TERM_FAIRSHARE] + weight[TERM_QOS] + weight[TERM_ASSOC] > 0)
		return "Neither waiting nor size raises a job's priority";
	checker_weighs(c, TERM_AGE);
	return NULL;
}

void check_wide(struct checker *c)
{
	static const char remedy[] =
		"Set StarveAfter in ticket.conf (StarveAfter=2-0, with "
		"StarveWidth below 1), so that backfill reserves for the "
		"oldest wide job.";
	double patience_secs = fmax(c->policy->max_age_secs, DAY_SECS);
	char wait[DURATION_TEXT_MAX];
	const char *danger;
	struct name_list stuck;

	if (isfinite(c->policy->starve_after_secs) &&
	    c->policy->starve_width < 1)
		return;
	danger = standing_danger(c);
	if (danger) {
		checker_find(
			c,
			checker_text(c,
				     "%s, and the starvation guard is off. A "
				     "stream of small jobs can hold a wide one "
				     "back for ever.",
				     danger),
			remedy);
		return;
	}
	if (checker_formula_reads(c, INPUT_ELIGIBLE_TIME))
		return;
	if (!(c->input->snapshot->seen & SEEN_JOBS))
		checker_lacks(c, NEEDS_JOBS);
	stuck = find_stuck(c, patience_secs);
	if (stuck.count > 0)
		checker_find(
			c,
			checker_text(
				c,
				"After waiting %s or more, wide job%s %s "
				"still rank%s below narrow jobs on the day "
				"they arrive. Age has no more to give, and "
				"the starvation guard is off.",
				format_duration(patience_secs, wait),
				stuck.count > 1 ? "s" : "",
				names_text(c, &stuck),
				stuck.count > 1 ? "" : "s"),
			remedy);
}
