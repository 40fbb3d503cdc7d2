#include "config.h"

#include "read/draft/node.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/limits/rules.h"
#include "read/draft/cluster.h"
#include "read/draft/hostlist.h"
#include "read/draft/restrictions.h"
#include "util/array.h"

#define PARTITION_LIST_MAX 4096

bool cluster_is_gpu(const char *name)
{
	return !strncasecmp(name, "gres/gpu", 8) &&
	       (!name[8] || name[8] == ':');
}

double cluster_gpus(const struct model *model, const struct tres_list *tres)
{
	double typed = 0;

	for (uint32_t i = 0; i < tres->count; i++) {
		const char *name = model->tres_names[tres->items[i].id];

		if (!strcmp(name, "gres/gpu"))
			return tres->items[i].amount;
		typed += cluster_is_gpu(name) ? tres->items[i].amount : 0;
	}
	return typed;
}

bool cluster_next_gres(const char **cursor, char name[RESOURCE_NAME_MAX],
		       double *count)
{
	const char *at = *cursor + strspn(*cursor, ", ");
	size_t length;
	char *last;

	if (!strncasecmp(at, "gres", 4) && (at[4] == ':' || at[4] == '/'))
		at += 5;
	length = strcspn(at, ",(");
	snprintf(name, RESOURCE_NAME_MAX, "gres/%.*s",
		 (int)(length < 200 ? length : 200), at);
	at += length;
	*cursor = *at == '(' ? at + strcspn(at, ")") + !!strchr(at, ')') : at;
	last = strrchr(name, '=') ? strrchr(name, '=') : strrchr(name, ':');
	if (last && cell_size(last + 1, MIB_PER_BYTE, count, NULL) == 0 &&
	    !isnan(*count)) {
		*count /= MIB_PER_BYTE;
		*last = '\0';
	} else {
		*count = 1;
	}
	if ((last = strstr(name, ":no_consume")))
		*last = '\0';
	return length || *at;
}

static void add_amount(struct tres_amount *items, uint32_t *count, int id,
		       double amount)
{
	uint32_t at = 0;

	while (at < *count && items[at].id != (uint32_t)id)
		at++;
	if (at == *count)
		items[(*count)++] = (struct tres_amount){ (uint32_t)id, 0 };
	items[at].amount += amount;
}

static int keep_list(struct draft *draft, const struct tres_amount *items,
		     uint32_t count, struct tres_list *list, struct diag *err)
{
	struct tres_amount *copy =
		pool_alloc(draft->model->pool, (count + 1) * sizeof(*items));

	if (!copy)
		return diag_no_memory(err);
	memcpy(copy, items, count * sizeof(*items));
	*list = (struct tres_list){ copy, count, true };
	return 0;
}

/* A typed resource counts under its plain name too. */
static int read_gres(struct draft *draft, const char *text,
		     struct tres_list *list, struct diag *err)
{
	struct tres_amount items[LIMIT_TRES];
	char name[RESOURCE_NAME_MAX];
	uint32_t count = 0;
	double amount;

	while (text && cluster_next_gres(&text, name, &amount))
		for (char *colon = name; colon;) {
			int id = draft_tres_id(draft, name, err);

			if (id < 0)
				return -1;
			add_amount(items, &count, id, amount);
			if ((colon = strchr(name, ':')))
				*colon = '\0';
		}
	return count ? keep_list(draft, items, count, list, err) : 0;
}

static int read_cpus(const struct pairs *pairs, struct host *host,
		     struct diag *err)
{
	static const char *const totals[] = { "Procs", "CPUs", "CPUTot",
					      "CPUEfctv" };
	double boards = 1, per_board = 1, sockets, cores = 1, threads = 1;

	if (pairs_number(pairs, "Boards", &boards, err) < 0 ||
	    pairs_number(pairs, "SocketsPerBoard", &per_board, err) < 0)
		return -1;
	sockets = boards * per_board;
	if (pairs_number(pairs, "Sockets", &sockets, err) < 0 ||
	    pairs_number(pairs, "CoresPerSocket", &cores, err) < 0 ||
	    pairs_number(pairs, "ThreadsPerCore", &threads, err) < 0)
		return -1;
	host->cpus = sockets * cores * threads;
	host->threads_per_core = threads;
	for (size_t i = 0; i < COUNT_OF(totals); i++)
		if (pairs_number(pairs, totals[i], &host->cpus, err) < 0)
			return -1;
	return 0;
}

struct adding {
	struct draft *draft;
	struct draft_node node;
};

static int add_node(const char *name, void *context, struct diag *err)
{
	struct adding *adding = context;
	struct draft *draft = adding->draft;
	int *place;

	if (++draft->nodes_named > 2 * LIMIT_NODES ||
	    draft->node_count == LIMIT_NODES)
		return diag_fail(err, "more than the limit of %d nodes",
				 LIMIT_NODES);
	if (draft_name(draft, &name, err) < 0)
		return -1;
	if (ARRAY_RESERVE(draft->nodes, draft->node_room,
			  draft->node_count + 1) < 0 ||
	    !(place = names_place(&draft->node_names,
				  adding->node.host.is_set ? SCOPE_SETS
							   : SCOPE_NODES,
				  name, strlen(name))))
		return diag_no_memory(err);
	if (*place < 0)
		*place = (int)draft->node_count++;
	else if (draft->nodes[*place].running && !adding->node.running)
		return 0;
	draft->nodes[*place] = adding->node;
	draft->nodes[*place].host.name = name;
	return 0;
}

static int keep_text(struct draft *draft, const char **text, struct diag *err)
{
	if (*text &&
	    !(*text = pool_name(draft->model->pool, *text, strlen(*text))))
		return diag_no_memory(err);
	return 0;
}

int cluster_add_nodes(struct draft *draft, const struct pairs *pairs,
		      bool running, struct diag *err)
{
	struct adding adding = { draft,
				 { .running = running, .host.mem_mib = 1 } };
	struct draft_node *node = &adding.node;

	draft->snapshot->seen |= SEEN_NODES;
	node->host.features = pairs_known(pairs, "Features");
	if (!node->host.features)
		node->host.features = pairs_known(
			pairs, running ? "AvailableFeatures" : "Feature");
	node->host.gres = pairs_known(pairs, "Gres");
	if (read_cpus(pairs, &node->host, err) < 0 ||
	    pairs_number(pairs, "RealMemory", &node->host.mem_mib, err) < 0 ||
	    keep_text(draft, &node->host.features, err) < 0 ||
	    keep_text(draft, &node->host.gres, err) < 0)
		return -1;
	if (read_gres(draft, node->host.gres, &node->host.gres_list, err) < 0)
		return pairs_wrap(pairs, "Gres", err);
	if (running && pairs_get(pairs, "State") &&
	    !(node->host.state = rule_pairs_host(draft, pairs, err)))
		return -1;
	if (hostlist_each(pairs->items[0].value, add_node, &adding, err) < 0)
		return pairs_wrap(pairs, "NodeName", err);
	return 0;
}

int cluster_add_node_set(struct draft *draft, const struct pairs *pairs,
			 struct diag *err)
{
	struct adding adding = {
		draft,
		{ .host = { .members = pairs_known(pairs, "Nodes"),
			    .features = pairs_known(pairs, "Feature"),
			    .is_set = true } }
	};

	if (!*pairs->items[0].value)
		return 0;
	if (keep_text(draft, &adding.node.host.members, err) < 0 ||
	    keep_text(draft, &adding.node.host.features, err) < 0 ||
	    add_node(pairs->items[0].value, &adding, err) < 0)
		return pairs_wrap(pairs, "NodeSet", err);
	return 0;
}

struct total {
	struct draft *draft;
	int mark;
	size_t *budget;
	bool in_set, complete;
	const char *joined_from, *joined; /* the last list that was extended */
	double cpus, mem_mib, nodes;
	struct tres_amount items[LIMIT_TRES + 1];
	uint32_t count;
};

static int spend(struct total *total, struct diag *err)
{
	if (!*total->budget)
		return diag_fail(err,
				 "the partitions are past the limit on the "
				 "nodes that they may name in all");
	--*total->budget;
	return 0;
}

static void join_partition(struct total *total, struct draft_node *node)
{
	struct model *model = total->draft->model;
	const char *name = model->partitions[total->mark - 1].name;

	if (node->partitions && node->partitions != total->joined_from) {
		size_t size = strlen(node->partitions) + strlen(name) + 2;
		char *list = size <= PARTITION_LIST_MAX
				     ? pool_alloc(model->pool, size)
				     : NULL;

		if (!list) {
			total->draft->lacks_node_groups = true;
			return;
		}
		snprintf(list, size, "%s,%s", node->partitions, name);
		total->joined_from = node->partitions;
		total->joined = list;
	}
	node->partitions = node->partitions ? total->joined : name;
}

static void count_node(struct total *total, struct draft_node *node)
{
	if (node->host.is_set || node->counted_in == total->mark)
		return;
	node->counted_in = total->mark;
	if (!total->draft->lacks_node_groups)
		join_partition(total, node);
	total->cpus += node->host.cpus;
	total->mem_mib += node->host.mem_mib;
	total->nodes++;
	for (uint32_t i = 0; i < node->host.gres_list.count; i++)
		add_amount(total->items, &total->count,
			   (int)node->host.gres_list.items[i].id,
			   node->host.gres_list.items[i].amount);
}

/* All the nodes, or all with a feature. */
static int count_all(struct total *total, const char *feature, struct diag *err)
{
	for (size_t i = 0; i < total->draft->node_count; i++) {
		struct draft_node *node = &total->draft->nodes[i];

		if (spend(total, err) < 0)
			return -1;
		if (!feature || name_list_has(node->host.features, feature))
			count_node(total, node);
	}
	return 0;
}

static int count_named(const char *name, void *context, struct diag *err)
{
	struct total *total = context;
	struct draft *draft = total->draft;
	int index =
		names_find(&draft->node_names, SCOPE_NODES, name, strlen(name));
	const struct draft_node *set;
	int status = 0;

	if (spend(total, err) < 0)
		return -1;
	if (!strcasecmp(name, "ALL"))
		return count_all(total, NULL, err);
	if (index >= 0) {
		count_node(total, &draft->nodes[index]);
		return 0;
	}
	index = names_find(&draft->node_names, SCOPE_SETS, name, strlen(name));
	if (index < 0 || total->in_set) {
		total->complete = false;
		return 0;
	}
	set = &draft->nodes[index];
	total->in_set = true;
	if (set->host.members)
		status = hostlist_each(set->host.members, count_named, total,
				       err);
	total->in_set = false;
	return status == 0 && set->host.features
		       ? count_all(total, set->host.features, err)
		       : status;
}

/* Slurm counts a generic resource only if it is told to track it. */
static int set_tres(struct total *total, struct partition *partition,
		    struct diag *err)
{
	static const char *const names[] = { "cpu", "mem", "node", "billing" };
	struct draft *draft = total->draft;
	const char *tracked =
		snapshot_setting(draft->snapshot, "AccountingStorageTRES");
	double amounts[] = { total->cpus, total->mem_mib, total->nodes, 0 };
	struct tres_list list = { total->items, 0, true };

	for (uint32_t i = 0; i < total->count; i++)
		if (name_list_has(tracked,
				  draft->model->tres_names[total->items[i].id]))
			total->items[list.count++] = total->items[i];
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		int id = draft_tres_id(draft, names[i], err);

		if (id < 0)
			return -1;
		if (i + 1 == COUNT_OF(names))
			amounts[i] = floor(
				tres_billing(&list, &partition->billing_weights,
					     draft->model->tres_names,
					     draft->snapshot->policy.flags));
		add_amount(total->items, &list.count, id, amounts[i]);
	}
	return keep_list(draft, total->items, list.count, &partition->tres,
			 err);
}

int node_add_up(struct draft *draft, int index, size_t *budget, bool *complete,
		struct diag *err)
{
	const struct partition_source *source = &draft->sources[index];
	struct partition *partition = &draft->model->partitions[index];
	struct total total = { draft, index + 1, budget, .complete = true };

	if (hostlist_each(source->nodes, count_named, &total, err) < 0)
		return origin_wrap(source->origin, err);
	*complete &= total.complete;
	if (!total.complete)
		return 0;
	if (!(partition->gpus > 0))
		partition->gpus = cluster_gpus(
			draft->model,
			&(struct tres_list){ total.items, total.count, true });
	return partition->tres.complete ? 0 : set_tres(&total, partition, err);
}

int node_keep_groups(struct draft *draft, struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;

	for (size_t i = 0; i < draft->node_count && !draft->lacks_node_groups;
	     i++) {
		const struct draft_node *node = &draft->nodes[i];

		if (!node->partitions)
			continue;
		if (ARRAY_RESERVE(snapshot->node_groups,
				  snapshot->node_group_room,
				  snapshot->node_group_count + 1) < 0)
			return diag_no_memory(err);
		/* Slurm's RealMemory is 1 where none is configured. */
		snapshot->node_groups[snapshot->node_group_count++] =
			(struct node_group){
				.partitions = node->partitions,
				.nodes = 1,
				.cpus = node->host.cpus,
				.mem_mib = node->host.mem_mib > 1
						   ? node->host.mem_mib
						   : 0,
				.gpus = cluster_gpus(draft->model,
						     &node->host.gres_list),
			};
	}
	return 0;
}
