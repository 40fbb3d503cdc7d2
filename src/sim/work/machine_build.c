#include "config.h"

#include "sim/work/machine_build.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/limits/rules.h"
#include "sim/work/sizing.h"
#include "util/array.h"
#include "util/parse.h"

#define ITEM_MAX 256
#define AMOUNT_MAX 1e12

static int parse_amount(const char *item, double *value, struct diag *err)
{
	char name[RESOURCE_NAME_MAX];

	if (tres_text_next(&item, FIGURES_AMOUNTS, name, value, err) < 0)
		return -1;
	if (*value >= 1 && *value <= AMOUNT_MAX && *value == floor(*value))
		return 0;
	return diag_fail(err, "%s must be a whole number from 1 to %.0f", name,
			 AMOUNT_MAX);
}

static int parse_item(const char *item, struct node_group *group,
		      struct diag *err)
{
	const struct {
		const char *key;
		double *value;
	} keys[] = { { "nodes=", &group->nodes },
		     { "cpus=", &group->cpus },
		     { "mem=", &group->mem_mib },
		     { "gpus=", &group->gpus } };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!strncasecmp(item, keys[i].key, strlen(keys[i].key)))
			return parse_amount(item, keys[i].value, err);
	if (strncasecmp(item, "time=", 5) != 0)
		return diag_fail(err,
				 "'%s' is not nodes=, cpus=, mem=, gpus= or "
				 "time=",
				 item);
	if (parse_duration(item + 5, &group->max_time_secs) ||
	    group->max_time_secs <= 0)
		return diag_fail(err, "'%s' is not a time limit", item + 5);
	return 0;
}

int machine_parse(const char *text, struct pool *pool, struct node_group *group,
		  struct diag *err)
{
	size_t names = strcspn(text, ":=");
	char item[ITEM_MAX];
	int more;

	*group = (struct node_group){ 0 };
	if (names && text[names] == ':') {
		group->partitions = pool_text(pool, text, names);
		if (!group->partitions)
			return diag_no_memory(err);
		text += names + 1;
	}
	while ((more = parse_list_item(&text, item, sizeof(item))) > 0)
		if (parse_item(item, group, err))
			return -1;
	if (more < 0)
		return diag_fail(err, "an item is too long");
	if (group->cpus == 0 && group->gpus == 0)
		return diag_fail(err, "cpus= or gpus= is needed");
	return 0;
}

static int add_partition(struct model *model, const char *name,
			 struct diag *err)
{
	if (model_find_partition(model, name) >= 0)
		return 0;
	if (model->partition_count >= MACHINE_PARTITIONS_MAX)
		return diag_fail(err, "more than the limit of %d partitions",
				 MACHINE_PARTITIONS_MAX);

	int index = model_add_partition(model, name);

	if (index < 0)
		return diag_no_memory(err);

	struct partition *partition = &model->partitions[index];

	partition->job_factor = partition->tier = 1;
	partition->max_time_secs = INFINITY;
	partition->billing_weights.complete = true;
	return 0;
}

static int add_partitions(struct model *model, const struct node_group *group,
			  const struct trace *trace, struct diag *err)
{
	const char *cursor = group->partitions;
	char name[ITEM_MAX];

	if (cursor) {
		while (parse_list_item(&cursor, name, sizeof(name)) > 0)
			if (add_partition(model, name, err))
				return -1;
		return 0;
	}
	for (size_t i = 0; trace && i < trace->count; i++)
		if (trace->jobs[i].partition &&
		    add_partition(model, trace->jobs[i].partition, err))
			return -1;
	return model->partition_count ? 0 : add_partition(model, "all", err);
}

static bool serves(const struct node_group *group, const char *partition)
{
	const char *cursor = group->partitions;
	char name[ITEM_MAX];

	while (cursor && parse_list_item(&cursor, name, sizeof(name)) > 0)
		if (!strcmp(name, partition))
			return true;
	return !group->partitions;
}

static bool takes_jobs(const struct node_group *group)
{
	return !group->host || !group->host->state ||
	       !(group->host->state->flags & HOST_UNUSABLE);
}

static int add_node(struct workload *workload, const struct node_group *group)
{
	const struct amounts size = { { [RESOURCE_CPU] = floor(group->cpus),
					[RESOURCE_MEM] = floor(group->mem_mib),
					[RESOURCE_GPU] = floor(group->gpus) } };

	if (machine_add_node(&workload->machine, &size, takes_jobs(group)))
		return -1;
	/* Counted from 1, so that a cleared item is no node. */
	if (group->host && workload->node_of_host)
		workload->node_of_host[group->host -
				       workload->snapshot->hosts] =
			workload->machine.node_count;
	for (size_t i = 0; i < workload->model->partition_count; i++) {
		struct partition *partition = &workload->model->partitions[i];

		if (!takes_jobs(group) || !serves(group, partition->name))
			continue;
		if (group->max_time_secs > 0)
			partition->max_time_secs = group->max_time_secs;
		if (machine_join(&workload->machine, i))
			return -1;
	}
	return 0;
}

static int assemble(struct workload *workload, const struct node_group *groups,
		    size_t count, const struct trace *trace, struct diag *err)
{
	double nodes = 0;

	workload->pooled = true;
	for (size_t i = 0; i < count; i++) {
		if (add_partitions(workload->model, &groups[i], trace, err))
			return -1;
		if (groups[i].nodes > 0)
			workload->pooled = false;
		nodes += fmax(groups[i].nodes, 1);
	}
	if (nodes > MACHINE_NODES_MAX)
		return diag_fail(err, "more than the limit of %d nodes",
				 MACHINE_NODES_MAX);
	if (machine_init(&workload->machine, workload->model->partition_count))
		return diag_no_memory(err);
	for (size_t i = 0; i < count; i++)
		for (size_t n = (size_t)fmax(groups[i].nodes, 1); n; n--)
			if (add_node(workload, &groups[i]))
				return diag_no_memory(err);
	return 0;
}

static int restate(struct workload *workload)
{
	const struct machine *machine = &workload->machine;
	struct model *model = workload->model;
	struct tres_list all;

	for (size_t i = 0; i < model->partition_count; i++) {
		const struct node_set *set = &machine->partitions[i];

		model->partitions[i].gpus = set->total.of[RESOURCE_GPU];
		if (workload_tres(workload, &set->total, (double)set->count,
				  &model->partitions[i].tres))
			return -1;
	}
	if (workload_tres(workload, &machine->total,
			  (double)machine->node_count, &all))
		return -1;
	model->cpus = tres_list_get(&all, model_find_tres(model, "cpu"));
	model->nodes = tres_list_get(&all, model_find_tres(model, "node"));
	return 0;
}

int machine_build(struct workload *workload, const struct node_group *groups,
		  size_t count, const struct trace *trace, struct diag *err)
{
	if (assemble(workload, groups, count, trace, err))
		return -1;
	return restate(workload) ? diag_no_memory(err) : 0;
}

static double amount_of(const struct model *model,
			const struct partition *partition, const char *name)
{
	return fmax(
		tres_list_get(&partition->tres, model_find_tres(model, name)),
		0);
}

/* Without a list of nodes, each partition gets its own, all alike. */
static size_t group_partitions(const struct model *model,
			       struct node_group *groups, double *cpus)
{
	size_t count = 0;

	for (size_t i = 0; i < model->partition_count; i++) {
		const struct partition *partition = &model->partitions[i];
		double nodes = amount_of(model, partition, "node");
		double parts = fmax(nodes, 1);

		groups[count] = (struct node_group){
			.partitions = partition->name,
			.nodes = nodes,
			.cpus = ceil(amount_of(model, partition, "cpu") /
				     parts),
			.mem_mib = ceil(amount_of(model, partition, "mem") /
					parts),
			.gpus = ceil(fmax(partition->gpus, 0) / parts),
		};
		*cpus += groups[count].cpus * parts;
		count += groups[count].cpus > 0;
	}
	return count;
}

/* Returns 1 if the partitions' totals were enough to go on, 0 if not, or -1. */
static int from_partitions(struct workload *workload, struct diag *err)
{
	SCRATCH(struct node_group, groups, workload->model->partition_count);
	double cpus = 0;

	if (!groups)
		return diag_no_memory(err);

	size_t count = group_partitions(workload->model, groups, &cpus);
	int result = count ? assemble(workload, groups, count, NULL, err) : 0;

	if (result || !count)
		return result;
	if (snapshot_note(workload->snapshot,
			  "The input lists no nodes, so each partition was "
			  "given equal nodes of its own, with %.0f CPUs in "
			  "all. If partitions overlap that is too many: add "
			  "the output of 'scontrol -o show nodes', or use "
			  "--cluster.",
			  cpus))
		return diag_no_memory(err);
	return 1;
}

static int from_hosts(struct workload *workload, struct diag *err)
{
	struct snapshot *snapshot = workload->snapshot;
	const char *first = NULL;
	size_t unusable = 0;

	ARRAY_CREATE(workload->node_of_host, snapshot->host_count);
	if (!workload->node_of_host)
		return diag_no_memory(err);
	for (size_t i = 0; i < snapshot->node_group_count; i++)
		if (!takes_jobs(&snapshot->node_groups[i]) && !unusable++)
			first = snapshot->node_groups[i].host->name;
	if (unusable == snapshot->node_group_count)
		return diag_fail(err,
				 "every node is drained or down; --cluster "
				 "states others");
	if (unusable &&
	    snapshot_note(snapshot,
			  "Nodes that are drained or down take no jobs: %zu "
			  "(%.60s%s).",
			  unusable, first, unusable > 1 ? ", ..." : ""))
		return diag_no_memory(err);
	return assemble(workload, snapshot->node_groups,
			snapshot->node_group_count, NULL, err);
}

int machine_infer(struct workload *workload, const struct trace *trace,
		  struct diag *err)
{
	struct snapshot *snapshot = workload->snapshot;
	struct node_group group;

	if (snapshot->node_group_count)
		return from_hosts(workload, err);

	int built = from_partitions(workload, err);

	if (built)
		return built < 0 ? -1 : 0;
	if (sizing_choose(snapshot, trace, &group))
		return diag_no_memory(err);
	return machine_build(workload, &group, 1, trace, err);
}
