#include "config.h"

#include "copy/assoc_copy.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "host/prefetch.h"

static assoc_mgr_lock_t read_locks = { .assoc = READ_LOCK, .qos = READ_LOCK };

static uint64_t mix(uint64_t sum, uint32_t high, uint32_t low)
{
	return idmap_mix(sum, (uint64_t)high << 32 | low);
}

static int mix_assoc(void *item, void *context)
{
	const slurmdb_assoc_rec_t *assoc = item;
	uint64_t *sum = context;

	*sum = mix(mix(*sum, assoc->id, assoc->parent_id), assoc->shares_raw,
		   assoc->priority);
	return 0;
}

static double usage_threshold(const slurmdb_qos_rec_t *qos)
{
	return qos->flags & QOS_FLAG_ENFORCE_USAGE_THRES ? qos->usage_thres
							 : NAN;
}

static int mix_qos(void *item, void *context)
{
	const slurmdb_qos_rec_t *qos = item;
	uint64_t *sum = context;

	/* Job scores know a QOS by its address, which changes when slurmdbd
	 * returns. */
	*sum = idmap_mix(*sum, (uintptr_t)qos);
	*sum = idmap_mix_text(mix(*sum, qos->id, qos->priority), qos->name);
	*sum = idmap_mix_real(idmap_mix_real(*sum, qos->usage_factor),
			      usage_threshold(qos));
	return 0;
}

uint64_t assoc_copy_fingerprint(void)
{
	uint64_t sum = 0;

	assoc_mgr_lock(&read_locks);
	if (assoc_mgr_assoc_list && assoc_mgr_root_assoc)
		prefetch_each_assoc(mix_assoc, &sum, false);
	if (assoc_mgr_qos_list)
		list_for_each_ro(assoc_mgr_qos_list, mix_qos, &sum);
	assoc_mgr_unlock(&read_locks);
	return sum;
}

static int copy_usage(struct cluster_copy *cluster, struct assoc *assoc,
		      const slurmdb_assoc_usage_t *usage)
{
	size_t room = cluster->model->tres_count;
	struct tres_amount *items =
		(struct tres_amount *)assoc->tres_usage.items;
	uint32_t count = (uint32_t)MIN(room, usage->tres_cnt);

	assoc->usage = (double)usage->usage_raw;
	if (!cluster->policy.fairshare_by[0])
		return 0;
	if (!items)
		items = pool_alloc(cluster->model->pool, room * sizeof(*items));
	if (!items)
		return -1;
	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct tres_amount){
			i, (double)usage->usage_tres_raw[i]
		};
	assoc->tres_usage = (struct tres_list){ items, count, true };
	return 0;
}

static int add_assoc(struct cluster_copy *cluster,
		     const slurmdb_assoc_rec_t *record, int parent)
{
	struct model *model = cluster->model;
	/* A user shares its account's name, and nothing here needs its own. */
	int at = model_add_assoc(model, parent,
				 record->user ? NULL : record->acct, NULL);
	struct assoc *assoc;

	if (at < 0 ||
	    ARRAY_RESERVE(cluster->assoc_ids, cluster->assoc_id_room,
			  (size_t)at + 1) ||
	    idmap_put(&cluster->assocs, record->id, at))
		return -1;
	cluster->assoc_ids[at] = record->id;
	assoc = &model->assocs[at];
	if (record->user && parent >= 0) {
		assoc->kind = KIND_USER;
		assoc->account = model->assocs[parent].account;
		assoc->user = "";
	}
	assoc->uses_parent =
		parent >= 0 && record->shares_raw == SLURMDB_FS_USE_PARENT;
	assoc->shares = record->shares_raw;
	assoc->priority = cluster_copy_priority(record->priority);
	return copy_usage(cluster, assoc, record->usage) ? -1 : at;
}

struct copying {
	struct cluster_copy *cluster;
	const slurmdb_assoc_rec_t **path;
	size_t path_room, most;
};

/* Slurm's list is not always sorted, so ancestors may have to go in first. */
static int copy_assoc(void *item, void *context)
{
	const slurmdb_assoc_rec_t *record = item;
	struct copying *copying = context;
	struct cluster_copy *cluster = copying->cluster;
	size_t depth = 0;
	int at = -1;

	mix_assoc(item, &cluster->fingerprint);
	for (; record && (at = idmap_get(&cluster->assocs, record->id)) < 0;
	     record = record->usage->parent_assoc_ptr) {
		if (depth == copying->most)
			return 0; /* a loop of parents */
		if (ARRAY_PUSH(copying->path, depth, copying->path_room,
			       record) < 0)
			return -1;
	}
	if (!record)
		return 0; /* cut off from the root */
	while (depth && at >= 0)
		at = add_assoc(cluster, copying->path[--depth], at);
	return at < 0 ? -1 : 0;
}

struct numbering {
	struct cluster_copy *cluster;
	int next;
};

static int number_child(void *item, void *context)
{
	const slurmdb_assoc_rec_t *record = item;
	struct numbering *numbering = context;
	int at = idmap_get(&numbering->cluster->assocs, record->id);

	if (at >= 0)
		numbering->cluster->model->assocs[at].visit_order =
			numbering->next++;
	return 0;
}

/* Fair Tree breaks ties by the order of Slurm's lists of children. */
static int number_children(void *item, void *cluster)
{
	const slurmdb_assoc_rec_t *record = item;
	struct numbering numbering = { cluster, 0 };

	if (!record->user && record->usage->children_list)
		list_for_each_ro(record->usage->children_list, number_child,
				 &numbering);
	return 0;
}

static void number_all_children(struct cluster_copy *cluster)
{
	if (cluster->policy.algorithm == ALGORITHM_FAIR_TREE)
		list_for_each_ro(assoc_mgr_assoc_list, number_children,
				 cluster);
}

static int copy_assocs(struct cluster_copy *cluster)
{
	struct copying copying = { .cluster = cluster };
	int result = -1;

	if (!assoc_mgr_assoc_list || !assoc_mgr_root_assoc)
		return 0;
	copying.most = (size_t)list_count(assoc_mgr_assoc_list);
	if (!idmap_reserve(&cluster->assocs, copying.most) &&
	    !ARRAY_RESERVE(cluster->model->assocs, cluster->model->assoc_room,
			   copying.most) &&
	    add_assoc(cluster, assoc_mgr_root_assoc, -1) >= 0 &&
	    !prefetch_each_assoc(copy_assoc, &copying, false))
		result = 0;
	free(copying.path);
	number_all_children(cluster);
	return result;
}

static int copy_qos(void *item, void *context)
{
	const slurmdb_qos_rec_t *record = item;
	struct cluster_copy *cluster = context;
	int at =
		model_add_qos(cluster->model, record->name ? record->name : "");
	struct qos *qos;

	mix_qos(item, &cluster->fingerprint);
	if (at < 0 || idmap_put(&cluster->qoses, record->id, at))
		return -1;
	qos = &cluster->model->qoses[at];
	qos->priority = cluster_copy_priority(record->priority);
	qos->usage_factor = record->usage_factor;
	qos->usage_threshold = usage_threshold(record);
	return 0;
}

int assoc_copy_make(struct cluster_copy *cluster)
{
	int result;

	assoc_mgr_lock(&read_locks);
	result = copy_assocs(cluster);
	if (!result && assoc_mgr_qos_list &&
	    list_for_each_ro(assoc_mgr_qos_list, copy_qos, cluster) < 0)
		result = -1;
	assoc_mgr_unlock(&read_locks);
	return result;
}

/* A walk over Slurm's list, which the model mostly follows in its order. */
struct walk {
	const struct cluster_copy *cluster;
	size_t next;
};

static int walk_to(struct walk *walk, const slurmdb_assoc_rec_t *record)
{
	const struct cluster_copy *cluster = walk->cluster;
	bool in_order = walk->next < cluster->model->assoc_count &&
			cluster->assoc_ids[walk->next] == record->id;
	int at = in_order ? (int)walk->next
			  : idmap_get(&cluster->assocs, record->id);

	if (at >= 0)
		walk->next = (size_t)at + 1;
	return at;
}

struct renewal {
	struct cluster_copy *cluster;
	struct walk walk;
	uint64_t fingerprint;
};

static int renew_assoc(void *item, void *context)
{
	const slurmdb_assoc_rec_t *record = item;
	struct renewal *renewal = context;
	int at = walk_to(&renewal->walk, record);
	struct assoc *assoc;

	/* The association is new, or was cut off from the root and may be so no
	 * more. */
	if (at < 0)
		return -1;
	mix_assoc(item, &renewal->fingerprint);
	assoc = &renewal->cluster->model->assocs[at];
	prefetch_stream(assoc);
	return copy_usage(renewal->cluster, assoc, record->usage);
}

bool assoc_copy_renew(struct cluster_copy *cluster)
{
	struct renewal renewal = { cluster, { cluster } };
	bool same;

	assoc_mgr_lock(&read_locks);
	same = assoc_mgr_assoc_list && assoc_mgr_root_assoc &&
	       assoc_mgr_qos_list &&
	       !prefetch_each_assoc(renew_assoc, &renewal, false);
	if (same) {
		list_for_each_ro(assoc_mgr_qos_list, mix_qos,
				 &renewal.fingerprint);
		number_all_children(cluster);
	}
	assoc_mgr_unlock(&read_locks);
	return same && renewal.fingerprint == cluster->fingerprint;
}

static double or_zero(double value)
{
	return isnan(value) ? 0 : value;
}

static int publish_assoc(void *item, void *context)
{
	slurmdb_assoc_rec_t *record = item;
	slurmdb_assoc_usage_t *usage = record->usage;
	struct walk *walk = context;
	const struct cluster_copy *cluster = walk->cluster;
	int at = walk_to(walk, record);
	bool level = !(cluster->policy.flags & FLAG_NO_FAIR_TREE);
	const struct standing *standing;

	if (at < 0)
		return 0;
	if (!at) {
		usage->usage_efctv = 1;
		if (level)
			usage->level_fs = NO_VAL;
		return 0;
	}
	standing = &ranking_standings(scorer_ranking(cluster->scorer, -1))[at];
	prefetch_stream(standing);
	usage->shares_norm =
		or_zero(level ? standing->level_shares : standing->shares);
	usage->usage_norm = or_zero(standing->usage);
	usage->usage_efctv = or_zero(standing->effective_usage);
	usage->level_fs =
		isnan(standing->level_fs) ? NO_VAL : standing->level_fs;
	if (record->user)
		usage->fs_factor = or_zero(standing->factor);
	return 0;
}

void assoc_copy_publish(const struct cluster_copy *cluster)
{
	assoc_mgr_lock_t locks = { .assoc = WRITE_LOCK };
	struct walk walk = { cluster };

	assoc_mgr_lock(&locks);
	prefetch_each_assoc(publish_assoc, &walk, false);
	assoc_mgr_unlock(&locks);
}
