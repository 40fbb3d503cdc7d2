#include "config.h"

#include "read/draft/cluster.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/draft/node.h"
#include "read/draft/restrictions.h"
#include "util/array.h"

#define NODE_VISITS_MAX (20 * (size_t)LIMIT_NODES)

/* In draft->partition_names and qos_names. */
enum {
	SCOPE_WHOLE,
	SCOPE_RESOLVED_CUT,
	SCOPE_RESOLVED_WHOLE
};

static size_t count_of(const struct model *model, unsigned kind)
{
	return kind == CUT_QOS ? model->qos_count : model->partition_count;
}

static const char **name_at(struct model *model, unsigned kind, size_t index)
{
	return kind == CUT_QOS ? &model->qoses[index].name
			       : &model->partitions[index].name;
}

static struct name_table *names_of(struct draft *draft, unsigned kind)
{
	return kind == CUT_QOS ? &draft->qos_names : &draft->partition_names;
}

static int add_partition(struct draft *draft, const char *name)
{
	size_t count = draft->model->partition_count;

	if (ARRAY_RESERVE(draft->sources, draft->source_room, count + 1) < 0)
		return -1;
	draft->sources[count] = (struct partition_source){ NULL };
	return model_add_partition(draft->model, name);
}

int cluster_named(struct draft *draft, unsigned kind, const char *name,
		  struct diag *err)
{
	int *place;

	if (draft_name(draft, &name, err) < 0)
		return -1;
	if (!name)
		return diag_fail(err, "the name is blank");
	place = names_place(names_of(draft, kind), SCOPE_WHOLE, name,
			    strlen(name));
	if (place && *place < 0) {
		if (count_of(draft->model, kind) == LIMIT_NAMED)
			return diag_fail(err, "more than the limit of %d %s",
					 LIMIT_NAMED,
					 kind == CUT_QOS ? "QOS"
							 : "partitions");
		*place = kind == CUT_QOS ? model_add_qos(draft->model, name)
					 : add_partition(draft, name);
	}
	return !place || *place < 0 ? diag_no_memory(err) : *place;
}

/* The one known name that fits; -1 for none, -2 for several. */
static int only_fit(struct draft *draft, unsigned kind, const char *name,
		    bool cut)
{
	int found = cut ? -1
			: names_find(names_of(draft, kind), SCOPE_WHOLE, name,
				     strlen(name));

	if (found >= 0)
		return found;
	for (size_t i = 0; i < count_of(draft->model, kind); i++) {
		const char *known = *name_at(draft->model, kind, i);

		if (names_agree(known, name_is_marked(known), name, cut))
			found = found == -1 ? (int)i : -2;
	}
	return found;
}

/* Stored twice over, plus 1 if the name is beyond doubt. */
static int resolve(struct draft *draft, unsigned kind, const char *name,
		   bool cut, struct diag *err)
{
	int index = only_fit(draft, kind, name, cut);
	char marked[LIMIT_NAME_BYTES + 2];

	if (index >= 0 && !cut)
		*name_at(draft->model, kind, (size_t)index) = name;
	if (index >= 0)
		return 2 * index + !name_is_marked(*name_at(draft->model, kind,
							    (size_t)index));
	/* It must not pass for a known name that it only may be. */
	snprintf(marked, sizeof(marked), "%s+", name);
	if (index == -2 && cut && !name_is_marked(name))
		name = marked;
	index = cluster_named(draft, kind, name, err);
	return index < 0 ? -1 : 2 * index + !cut;
}

int cluster_resolve(struct draft *draft, unsigned kind, const char **name,
		    unsigned *cut, struct diag *err)
{
	int scope = *cut & kind ? SCOPE_RESOLVED_CUT : SCOPE_RESOLVED_WHOLE;
	size_t length = strlen(*name);
	int answer = names_find(names_of(draft, kind), scope, *name, length),
	    *place;

	if (answer < 0) {
		answer = resolve(draft, kind, *name, *cut & kind, err);
		if (answer < 0)
			return -1;
		place = names_place(names_of(draft, kind), scope, *name,
				    length);
		if (!place)
			return diag_no_memory(err);
		*place = answer;
	}
	if (answer % 2) {
		*name = *name_at(draft->model, kind, (size_t)answer / 2);
		*cut &= ~kind;
	}
	return answer / 2;
}

static int read_lists(struct draft *draft, const struct pairs *pairs,
		      struct partition *partition, struct diag *err)
{
	const char *tres = pairs_known(pairs, "TRES");
	const char *weights = pairs_known(pairs, "TRESBillingWeights");

	if (tres && draft_tres(draft, tres, &partition->tres, err) < 0)
		return pairs_wrap(pairs, "TRES", err);
	if (tres)
		partition->gpus = cluster_gpus(draft->model, &partition->tres);
	/* Only a capture has this key: it may list no nodes to count them on.
	 */
	if (pairs_number(pairs, "TotalGPUs", &partition->gpus, err) < 0)
		return -1;
	if (weights && strlen(weights) > POLICY_TEXT_MAX)
		return origin_fail(pairs->origin, err,
				   "TRESBillingWeights is too long");
	if (model_parse_tres(draft->model, weights ? weights : "",
			     FIGURES_WEIGHTS, &partition->billing_weights,
			     err) < 0 ||
	    draft_check_tres_count(draft->model->tres_count, err) < 0)
		return pairs_wrap(pairs, "TRESBillingWeights", err);
	return 0;
}

int cluster_add_partition(struct draft *draft, const struct pairs *pairs,
			  bool running, struct diag *err)
{
	int index =
		cluster_named(draft, CUT_PARTITION, pairs->items[0].value, err);
	const char *nodes = pairs_known(pairs, "Nodes");
	struct partition *partition;
	/* Priority, from before factor and tier were told apart. */
	double both = running ? NAN : 1;

	if (index < 0)
		return pairs_wrap(pairs, "PartitionName", err);
	draft->snapshot->seen |= SEEN_PARTITIONS;
	if (draft->sources[index].running && !running)
		return 0;
	nodes = pool_text(draft->model->pool, nodes ? nodes : "",
			  nodes ? strlen(nodes) : 0);
	if (!nodes)
		return diag_no_memory(err);
	draft->sources[index] =
		(struct partition_source){ nodes, running, pairs->origin };
	if (pairs_number(pairs, "Priority", &both, err) < 0)
		return -1;
	partition = &draft->model->partitions[index];
	*partition = (struct partition){ partition->name, both, both, INFINITY,
					 NAN };
	if (pairs_number(pairs, "PriorityJobFactor", &partition->job_factor,
			 err) < 0 ||
	    pairs_number(pairs, "PriorityTier", &partition->tier, err) < 0 ||
	    pairs_duration(pairs, "MaxTime", &partition->max_time_secs, err) <
		    0)
		return -1;
	if (!(partition->rules = rule_pairs_partition(draft, pairs, err)))
		return -1;
	return read_lists(draft, pairs, partition, err);
}

int cluster_finish(struct draft *draft, struct diag *err)
{
	struct model *model = draft->model;
	size_t budget = NODE_VISITS_MAX;
	bool complete = !(draft->snapshot->seen & SEEN_LOST_INCLUDE);

	if (!(draft->snapshot->seen & SEEN_NODES))
		return 0;
	for (size_t i = 0; i < model->partition_count; i++)
		if (draft->sources[i].nodes &&
		    node_add_up(draft, (int)i, &budget, &complete, err) < 0)
			return -1;
	if (!complete)
		return draft_note(
			draft, err,
			"Not all the nodes are listed, so the size of the "
			"cluster is unknown. 'scontrol show node' lists them.");
	model->cpus = model->nodes = 0;
	for (size_t i = 0; i < draft->node_count; i++)
		if (!draft->nodes[i].host.is_set) {
			model->cpus += draft->nodes[i].host.cpus;
			model->nodes++;
		}
	return node_keep_groups(draft, err);
}

int cluster_keep_hosts(struct draft *draft, struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;
	struct pool *pool = draft->model->pool;
	size_t partitions = draft->model->partition_count;

	snapshot->hosts =
		pool_alloc(pool, (draft->node_count + 1) * sizeof(struct host));
	snapshot->partition_hosts = (const char **)pool_alloc(
		pool, (partitions + 1) * sizeof(const char *));
	if (!snapshot->hosts || !snapshot->partition_hosts)
		return diag_no_memory(err);
	for (size_t i = 0; i < draft->node_count; i++)
		snapshot->hosts[snapshot->host_count++] = draft->nodes[i].host;
	for (size_t i = 0; i < partitions; i++)
		snapshot->partition_hosts[i] = draft->sources[i].nodes;
	return 0;
}
