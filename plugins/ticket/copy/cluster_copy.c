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
	struct cluster_copy *cluster = context;
	int at = model_add_partition(cluster->model, part->name);
	struct partition *partition;

	if (at < 0 || idmap_put(&cluster->partitions, (uintptr_t)part, at))
		return -1;
	partition = &cluster->model->partitions[at];
	partition->job_factor = part->priority_job_factor;
	partition->tier = part->priority_tier;
	partition->max_time_secs =
		part->max_time == INFINITE ? INFINITY : 60.0 * part->max_time;
	if (copy_partition_tres(cluster->model, partition, part))
		return -1;
	partition->gpus = tres_list_get(&partition->tres, cluster->gpu_tres);
	if (cluster->needs_gpus && partition->gpus == 0)
		partition->gpus = gpus_of_partition(part);
	return 0;
}

static int copy_cluster(struct cluster_copy *cluster)
{
	const struct policy *policy = &cluster->policy;

	cluster->model = model_create();
	if (!cluster->model || copy_tres_names(cluster->model))
		return -1;
	cluster->model->cpus = cluster_cpus;
	cluster->model->nodes = compat_node_count();
	cluster->conf_time = slurm_conf.last_update;
	cluster->gpu_tres = model_find_tres(cluster->model, "gres/gpu");
	cluster->needs_gpus = policy->job_size != SIZE_SLURM ||
			      policy->formula[0] || policy->turn_weight ||
			      cluster_copy_guards(cluster);
	if (part_list &&
	    list_for_each_ro(part_list, copy_partition, cluster) < 0)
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

static uint64_t hash_policy(const struct cluster_copy *cluster)
{
	const unsigned char *policy = (const unsigned char *)&cluster->policy;
	uint64_t sum = 0;

	for (size_t i = 0; i < sizeof(cluster->policy); i++)
		sum = idmap_mix(sum, policy[i]);
	for (size_t i = 0; i < cluster->model->tres_count; i++)
		sum = idmap_mix_text(sum, cluster->model->tres_names[i]);
	return sum;
}

static uint64_t hash_cluster(const struct cluster_copy *cluster)
{
	const struct model *model = cluster->model;
	uint64_t sum =
		idmap_mix(cluster->policy_hash, (uint64_t)cluster->conf_time);

	/* A partition that was deleted has left its jobs, even if it is back at
	 * the same address. */
	sum = idmap_mix(sum, (uint64_t)last_part_update);
	sum = idmap_mix_real(idmap_mix_real(sum, model->cpus), model->nodes);
	for (size_t i = 0; i < model->partition_count; i++)
		sum = mix_partition(sum, &model->partitions[i]);
	for (size_t i = 0; i < cluster->partitions.room; i++)
		sum = idmap_mix(
			idmap_mix(sum, cluster->partitions.slots[i].key),
			(uint64_t)cluster->partitions.slots[i].index);
	return sum;
}

struct cluster_copy *cluster_copy_begin(const struct policy *policy,
					struct diag *err)
{
	struct cluster_copy *cluster = calloc(1, sizeof(*cluster));

	if (cluster) {
		cluster->policy = *policy;
		if (!copy_cluster(cluster)) {
			cluster->policy_hash = hash_policy(cluster);
			cluster->cluster_hash = hash_cluster(cluster);
			return cluster;
		}
	}
	cluster_copy_destroy(cluster);
	diag_set(err, "out of memory");
	return NULL;
}

/* More inputs than this are not worth their memory, unless turns need them. */
#define KEPT_INPUTS_MAX 32

int cluster_copy_finish(struct cluster_copy *cluster, struct diag *err)
{
	size_t tres_count = cluster->model->tres_count;

	if (assoc_copy_make(cluster))
		return diag_no_memory(err);
	cluster->demand = demand_create(cluster->model, &cluster->policy);
	ARRAY_CREATE(cluster->weighted, tres_count);
	ARRAY_CREATE(cluster->tres_weights, tres_count);
	ARRAY_CREATE(cluster->tres_columns, tres_count);
	if (!cluster->demand || !cluster->weighted || !cluster->tres_columns ||
	    !cluster->tres_weights)
		return diag_no_memory(err);
	cluster->scorer = scorer_create(cluster->model, &cluster->policy, err);
	if (!cluster->scorer)
		return -1;
	cluster->signature =
		idmap_mix(cluster->cluster_hash, cluster->fingerprint) | 1;
	cluster->takes_turns = scorer_takes_turns(cluster->scorer);
	cluster->keeps_scores =
		cluster->takes_turns ||
		scorer_formula_input_count(cluster->scorer) <= KEPT_INPUTS_MAX;
	if (cluster->keeps_scores)
		cluster->kept_inputs =
			scorer_formula_input_count(cluster->scorer);
	for (int i = 0; i < (int)tres_count; i++) {
		cluster->tres_weights[i] =
			scorer_tres_weight(cluster->scorer, i);
		cluster->tres_columns[i] =
			cluster->tres_weights[i] != 0
				? (int)cluster->weighted_count
				: -1;
		if (cluster->tres_weights[i] != 0)
			cluster->weighted[cluster->weighted_count++] = i;
	}
	return 0;
}

bool cluster_copy_renew(struct cluster_copy *old,
			const struct cluster_copy *begun)
{
	if (old->cluster_hash != begun->cluster_hash || !assoc_copy_renew(old))
		return false;
	demand_clear(old->demand);
	return true;
}

void cluster_copy_destroy(struct cluster_copy *cluster)
{
	if (!cluster)
		return;
	scorer_destroy(cluster->scorer);
	model_destroy(cluster->model);
	idmap_clear(&cluster->assocs);
	idmap_clear(&cluster->qoses);
	idmap_clear(&cluster->partitions);
	free(cluster->assoc_ids);
	demand_destroy(cluster->demand);
	free(cluster->weighted);
	free(cluster->tres_columns);
	free(cluster->tres_weights);
	free(cluster);
}

bool cluster_copy_has_partition(const struct cluster_copy *cluster,
				const part_record_t *part)
{
	int at = cluster_copy_partition(cluster, part);
	const struct partition *partition;

	if (at < 0)
		return false;
	partition = &cluster->model->partitions[at];
	return partition->job_factor == part->priority_job_factor &&
	       partition->tier == part->priority_tier &&
	       !strcmp(partition->name, part->name);
}

static int check_partition(void *part, void *cluster)
{
	return cluster_copy_has_partition(cluster, part) ? 0 : -1;
}

bool cluster_copy_has_all_partitions(const struct cluster_copy *cluster)
{
	int count = part_list ? list_for_each_ro(part_list, check_partition,
						 (void *)cluster)
			      : 0;

	return count == (int)cluster->model->partition_count &&
	       cluster->conf_time == slurm_conf.last_update;
}
