#include "config.h"

#include "copy/cluster_copy.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "copy/gpus.h"
#include "copy/assoc_copy.h"

static int copy_tres_names(struct model *model)
{
	assoc_mgr_lock_t locks = { .tres = READ_LOCK };
	int result = 0;

	assoc_mgr_lock(&locks);
	for (uint32_t i = 0; !result && i < g_tres_count; i++) {
		const char *name = assoc_mgr_tres_name_array[i];

		if (model_add_tres(model, name ? name : "") != (int)i)
			result = -1;
	}
	assoc_mgr_unlock(&locks);
	return result;
}

static int copy_partition_tres(struct model *model, struct partition *partition,
			       const part_record_t *part)
{
	size_t count = model->tres_count;
	size_t known = compat_length(part->tres_cnt, sizeof(uint64_t));
	size_t billed = compat_length(part->billing_weights, sizeof(double));
	struct tres_amount *amounts =
		pool_alloc(model->pool, 2 * count * sizeof(*amounts));
	struct tres_amount *weights;

	if (!amounts)
		return -1;
	weights = amounts + count;
	partition->tres = (struct tres_list){ amounts, 0, true };
	partition->billing_weights = (struct tres_list){ weights, 0, true };
	for (uint32_t i = 0; i < count; i++) {
		if (i < known && part->tres_cnt[i])
			amounts[partition->tres.count++] = (struct tres_amount){
				i, (double)part->tres_cnt[i]
			};
		if (i < billed && part->billing_weights[i] != 0)
			weights[partition->billing_weights.count++] =
				(struct tres_amount){
					i, part->billing_weights[i]
				};
	}
	return 0;
}

static int copy_partition(void *item, void *context)
{
	const part_record_t *part = item;
	struct cluster_copy *view = context;
	int at = model_add_partition(view->model, part->name);
	struct partition *partition;

	if (at < 0 || idmap_put(&view->partitions, (uintptr_t)part, at))
		return -1;
	partition = &view->model->partitions[at];
	partition->job_factor = part->priority_job_factor;
	partition->tier = part->priority_tier;
	partition->max_time_secs =
		part->max_time == INFINITE ? INFINITY : 60.0 * part->max_time;
	if (copy_partition_tres(view->model, partition, part))
		return -1;
	partition->gpus = tres_list_get(&partition->tres, view->gpu_tres);
	if (view->needs_gpus && partition->gpus == 0)
		partition->gpus = gpus_of_partition(part);
	return 0;
}

static int copy_cluster(struct cluster_copy *view)
{
	const struct policy *policy = &view->policy;

	view->model = model_create();
	if (!view->model || copy_tres_names(view->model))
		return -1;
	view->model->cpus = cluster_cpus;
	view->model->nodes = compat_node_count();
	view->conf_time = slurm_conf.last_update;
	view->gpu_tres = model_find_tres(view->model, "gres/gpu");
	view->needs_gpus = policy->job_size != SIZE_SLURM ||
			   policy->formula[0] || cluster_copy_guards(view);
	if (part_list && list_for_each_ro(part_list, copy_partition, view) < 0)
		return -1;
	return 0;
}

static uint64_t mix_tres(uint64_t sum, const struct tres_list *list)
{
	for (uint32_t i = 0; i < list->count; i++)
		sum = idmap_mix_real(idmap_mix(sum, list->items[i].id),
				     list->items[i].amount);
	return idmap_mix(sum, list->count);
}

static uint64_t mix_partition(uint64_t sum, const struct partition *partition)
{
	sum = idmap_mix_text(sum, partition->name);
	sum = idmap_mix_real(sum, partition->job_factor);
	sum = idmap_mix_real(sum, partition->tier);
	sum = idmap_mix_real(sum, partition->max_time_secs);
	sum = idmap_mix_real(sum, partition->gpus);
	return mix_tres(mix_tres(sum, &partition->tres),
			&partition->billing_weights);
}

static uint64_t hash_cluster(const struct cluster_copy *view)
{
	const struct model *model = view->model;
	const unsigned char *policy = (const unsigned char *)&view->policy;
	uint64_t sum = (uint64_t)view->conf_time;

	/* A partition that was deleted has left its jobs, even if it is back at
	 * the same address. */
	sum = idmap_mix(sum, (uint64_t)last_part_update);
	for (size_t i = 0; i < sizeof(view->policy); i++)
		sum = idmap_mix(sum, policy[i]);
	for (size_t i = 0; i < model->tres_count; i++)
		sum = idmap_mix_text(sum, model->tres_names[i]);
	sum = idmap_mix_real(idmap_mix_real(sum, model->cpus), model->nodes);
	for (size_t i = 0; i < model->partition_count; i++)
		sum = mix_partition(sum, &model->partitions[i]);
	for (size_t i = 0; i < view->partitions.room; i++)
		sum = idmap_mix(idmap_mix(sum, view->partitions.slots[i].key),
				(uint64_t)view->partitions.slots[i].index);
	return sum;
}

struct cluster_copy *cluster_copy_begin(const struct policy *policy,
					struct diag *err)
{
	struct cluster_copy *view = calloc(1, sizeof(*view));

	if (view) {
		view->policy = *policy;
		if (!copy_cluster(view)) {
			view->cluster_hash = hash_cluster(view);
			return view;
		}
	}
	cluster_copy_destroy(view);
	diag_set(err, "out of memory");
	return NULL;
}

/* More inputs than this are not worth their memory. */
#define KEPT_INPUTS_MAX 32

int cluster_copy_finish(struct cluster_copy *view, struct diag *err)
{
	size_t tres_count = view->model->tres_count;

	if (assoc_copy_make(view))
		return diag_no_memory(err);
	view->active = array_create(view->model->assoc_count, sizeof(bool));
	view->weighted = array_create(tres_count, sizeof(int));
	view->tres_weights = array_create(tres_count, sizeof(double));
	view->tres_columns = array_create(tres_count, sizeof(int));
	if (!view->active || !view->weighted || !view->tres_columns ||
	    !view->tres_weights)
		return diag_no_memory(err);
	view->scorer = scorer_create(view->model, &view->policy, err);
	if (!view->scorer)
		return -1;
	view->signature = idmap_mix(view->cluster_hash, view->fingerprint) | 1;
	view->keeps_scores =
		scorer_formula_input_count(view->scorer) <= KEPT_INPUTS_MAX;
	if (view->keeps_scores)
		view->kept_inputs = scorer_formula_input_count(view->scorer);
	for (int i = 0; i < (int)tres_count; i++) {
		view->tres_weights[i] = scorer_tres_weight(view->scorer, i);
		view->tres_columns[i] = view->tres_weights[i] != 0
						? (int)view->weighted_count
						: -1;
		if (view->tres_weights[i] != 0)
			view->weighted[view->weighted_count++] = i;
	}
	return 0;
}

bool cluster_copy_renew(struct cluster_copy *old,
			const struct cluster_copy *begun)
{
	if (old->cluster_hash != begun->cluster_hash || !assoc_copy_renew(old))
		return false;
	memset(old->active, 0, old->model->assoc_count * sizeof(*old->active));
	return true;
}

void cluster_copy_destroy(struct cluster_copy *view)
{
	if (!view)
		return;
	scorer_destroy(view->scorer);
	model_destroy(view->model);
	idmap_clear(&view->assocs);
	idmap_clear(&view->qoses);
	idmap_clear(&view->partitions);
	free(view->assoc_ids);
	free(view->active);
	free(view->weighted);
	free(view->tres_columns);
	free(view->tres_weights);
	free(view);
}

bool cluster_copy_has_partition(const struct cluster_copy *view,
				const part_record_t *part)
{
	int at = cluster_copy_partition(view, part);
	const struct partition *partition;

	if (at < 0)
		return false;
	partition = &view->model->partitions[at];
	return partition->job_factor == part->priority_job_factor &&
	       partition->tier == part->priority_tier &&
	       !strcmp(partition->name, part->name);
}

static int check_partition(void *part, void *view)
{
	return cluster_copy_has_partition(view, part) ? 0 : -1;
}

bool cluster_copy_has_all_partitions(const struct cluster_copy *view)
{
	int count = part_list ? list_for_each_ro(part_list, check_partition,
						 (void *)view)
			      : 0;

	return count == (int)view->model->partition_count &&
	       view->conf_time == slurm_conf.last_update;
}
