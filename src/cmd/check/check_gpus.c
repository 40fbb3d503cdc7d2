/* Checks that the policy suits a cluster with GPUs. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/missing_input.h"
#include "core/limits/rules.h"
#include "core/setting.h"
#include "render/output/prose.h"

#define GPU_TRES "gres/gpu"

static bool is_gpu(const char *tres)
{
	size_t length = strlen(GPU_TRES);

	return strncasecmp(tres, GPU_TRES, length) == 0 &&
	       (tres[length] == '\0' || tres[length] == ':');
}

static bool runs_gpus(const struct checker *c,
		      const struct partition *partition)
{
	return partition->gpus > 0 &&
	       checker_runs_jobs(c, (int)(partition - c->model->partitions));
}

/* The same for a check, which lacks the nodes if that is unknown. */
static bool has_gpus(struct checker *c, const struct partition *partition)
{
	if (isnan(partition->gpus))
		checker_lacks(c, NEEDS_NODES);
	return runs_gpus(c, partition);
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

void check_gpu_billing(struct checker *c)
{
	struct name_list names = { 0 };

	if (!checker_uses_fairshare(c) || !checker_has_partitions(c))
		return;
	for (size_t i = 0; i < c->model->partition_count; i++) {
		const struct partition *partition = &c->model->partitions[i];
		char ranked_on[RESOURCE_NAME_MAX] = "";
		const char *tres;

		missing_input_tres_usage(c->policy, partition->name, ranked_on);
		if (!has_gpus(c, partition) || is_gpu(ranked_on))
			continue;
		tres = unbilled_gpus(c, partition);
		if (tres)
			names_add(&names, checker_text(c, "%s in partition %s",
						       tres, partition->name));
	}
	if (names.count == 0)
		return;
	checker_find(c,
		     "TRESBillingWeights puts no price on %s. A job costs the "
		     "same fairshare with those GPUs as without.",
		     names_text(c, &names));
	checker_remedy(
		c, "Track them in AccountingStorageTRES, then weigh them in "
		   "the partition's TRESBillingWeights (CPU=1,GRES/gpu=16), or "
		   "rank on them with FairShareBy=PARTITION:gres/gpu.");
}

/* What a partition bills when it is full. */
static double full_billing(const struct checker *c,
			   const struct partition *partition)
{
	return tres_billing(&partition->tres, &partition->billing_weights,
			    c->model->tres_names, c->policy->flags);
}

/* Of the partitions without GPUs, the one that can run up most usage. */
static const struct partition *dearest_without_gpus(const struct checker *c)
{
	const struct partition *dearest = NULL;
	double most = 0;

	for (int i = 0; i < (int)c->model->partition_count; i++) {
		const struct partition *partition = &c->model->partitions[i];

		if (partition->gpus == 0 && checker_runs_jobs(c, i) &&
		    full_billing(c, partition) > most) {
			most = full_billing(c, partition);
			dearest = partition;
		}
	}
	return dearest;
}

/* The GPU partitions that are ranked on all usage together, and the
 * FairShareBy that would rank them on GPUs. Returns the first, or NULL. */
static const struct partition *
find_mixed(struct checker *c, struct name_list *names, const char **setting)
{
	const struct partition *first = NULL;
	char tres[RESOURCE_NAME_MAX];
	PROSE(list);

	prose_add(&list, "%s", c->policy->fairshare_by);
	for (size_t i = 0; i < c->model->partition_count; i++) {
		const struct partition *partition = &c->model->partitions[i];

		if (!runs_gpus(c, partition) ||
		    missing_input_tres_usage(c->policy, partition->name, tres))
			continue;
		first = first ? first : partition;
		names_add(names, partition->name);
		prose_add(&list, "%s%s:" GPU_TRES, list.length ? "," : "",
			  partition->name);
	}
	*setting = checker_text(c, "FairShareBy=%s", list.text);
	return first;
}

/* A CPU partition that costs less than one GPU is no cause for concern. */
void check_gpu_usage(struct checker *c)
{
	const struct partition *cpus, *gpus;
	struct name_list names = { 0 };
	const char *setting, *tracked;
	double worth;

	if (!checker_uses_fairshare(c) || !checker_has_partitions(c))
		return;
	for (size_t i = 0; i < c->model->partition_count; i++)
		has_gpus(c, &c->model->partitions[i]);
	gpus = find_mixed(c, &names, &setting);
	cpus = dearest_without_gpus(c);
	if (!gpus || !cpus)
		return;
	worth = full_billing(c, cpus) / full_billing(c, gpus) * gpus->gpus;
	if (!(worth >= 1) || isinf(worth))
		return;
	tracked = checker_setting(c, "AccountingStorageTRES");
	checker_find(
		c,
		"All partitions add to one usage, so heavy CPU users lose "
		"their place in the queue for GPUs, in %s. To fill partition "
		"%s costs as much fairshare as to hold %.0f GPUs of %s.",
		names_text(c, &names), cpus->name, worth, gpus->name);
	checker_remedy(c, "%s%s",
		       tracked && !name_list_has(tracked, GPU_TRES)
			       ? "Add gres/gpu to AccountingStorageTRES, and "
				 "let usage build up. "
			       : "",
		       checker_set_remedy(c, setting));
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
		"PriorityWeightJobSize is %.0f, but %s. In partition%s %s, 1 "
		"GPU with 48 CPUs counts as a larger job than 8 GPUs with 8.",
		c->policy->weight[TERM_JOB_SIZE],
		rule == SIZE_SLURM
			? "Slurm's job size sees only CPUs and nodes"
			: "JobSize=billing sees no GPU that is not billed",
		names.count > 1 ? "s" : "", names_text(c, &names));
	checker_remedy(c, "%s Or weigh GRES/gpu in PriorityWeightTRES.",
		       checker_set_remedy(c, "JobSize=dominant"));
}

/* Turns get twice fairshare's weight, as in examples/gpu-recommended.conf. */
void checker_advise(struct checker *c)
{
	const struct policy *policy = c->policy;
	double weight = policy->weight[TERM_FAIRSHARE];
	struct checks *result = c->result;
	struct name_list names = { 0 };
	const char *fairshare_by;
	bool any = false;

	for (size_t i = 0; i < c->model->partition_count; i++)
		any |= runs_gpus(c, &c->model->partitions[i]);
	if (!any)
		return;
	if (policy->algorithm != algorithm_default(0))
		result->advice[result->advice_count++] =
			checker_text(c, "Algorithm=%s",
				     algorithm_name(algorithm_default(0)));
	if (!(policy->turn_weight > 0) && !checker_formula_reads(c, INPUT_TURN))
		result->advice[result->advice_count++] =
			checker_text(c, "TurnWeight=%.0f",
				     2 * (weight > 0 ? weight : 100000));
	if (find_mixed(c, &names, &fairshare_by))
		result->advice[result->advice_count++] = fairshare_by;
	if (policy->job_size == SIZE_SLURM)
		result->advice[result->advice_count++] = "JobSize=dominant";
}
