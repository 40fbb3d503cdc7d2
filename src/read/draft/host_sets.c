/* From the lists of hosts in rules to indices of the snapshot's hosts. */
#include "config.h"

#include "read/draft/restrictions.h"

#include <stdlib.h>
#include <string.h>

#include "read/draft/hostlist.h"
#include "read/draft/node.h"
#include "util/array.h"

#define HOSTS_NAMED_MAX (20 * (size_t)LIMIT_NODES)

struct resolving {
	struct draft *draft;
	uint32_t *found;
	size_t count, room;
	size_t named; /* by all the lists so far */
	bool failed;  /* other than by a list that cannot be read */
};

static int add_index(struct resolving *r, size_t index, struct diag *err)
{
	if (ARRAY_RESERVE(r->found, r->room, r->count + 1) < 0) {
		r->failed = true;
		return diag_no_memory(err);
	}
	r->found[r->count++] = (uint32_t)index;
	return 0;
}

static int spend(struct resolving *r, struct diag *err)
{
	r->failed = ++r->named > HOSTS_NAMED_MAX;
	return r->failed ? diag_fail(err, "the lists of hosts are past the "
					  "limit on the nodes that they may "
					  "name in all")
			 : 0;
}

static int add_named(const char *name, void *context, struct diag *err)
{
	struct resolving *r = context;
	int index = names_find(&r->draft->node_names, SCOPE_NODES, name,
			       strlen(name));

	if (spend(r, err) < 0)
		return -1;
	return index < 0 ? 0 : add_index(r, (size_t)index, err);
}

static int keep_found(struct resolving *r, struct host_set *set,
		      struct diag *err)
{
	size_t size = r->count * sizeof(*r->found);
	uint32_t *copy = size ? pool_alloc(r->draft->model->pool, size) : NULL;

	if (size && !copy)
		return diag_no_memory(err);
	set->at = size ? memcpy(copy, r->found, size) : NULL;
	set->count = (uint32_t)r->count;
	r->count = 0;
	return 0;
}

/* A list that cannot be read, such as one that was cut, has no hosts. */
static int resolve(struct resolving *r, struct host_set *set, struct diag *err)
{
	if (!set->text || set->at || !r->draft->node_count)
		return 0;
	if (hostlist_each(set->text, add_named, r, err) < 0)
		r->count = 0;
	return r->failed ? -1 : keep_found(r, set, err);
}

/* Its list may name sets of nodes, which node.c has worked out already. */
static int resolve_partition(struct resolving *r,
			     const struct partition *partition,
			     struct diag *err)
{
	struct partition_rules *rules = draft_writable(partition->rules);
	const struct draft *draft = r->draft;
	const char *last = NULL;
	bool is_in = false;

	if (draft->lacks_node_groups ||
	    draft->model->partition_count * draft->node_count > HOSTS_NAMED_MAX)
		return resolve(r, &rules->hosts, err);
	for (size_t i = 0; i < draft->node_count; i++) {
		if (draft->nodes[i].partitions != last)
			is_in = name_list_has(last = draft->nodes[i].partitions,
					      partition->name);
		if (is_in && add_index(r, i, err) < 0)
			return -1;
	}
	return keep_found(r, &rules->hosts, err);
}

static int keep_reservations(struct resolving *r, struct diag *err)
{
	const struct restrictions *all = r->draft->restrictions;
	struct snapshot *snapshot = r->draft->snapshot;
	struct reservation *kept;

	if (!all || !all->reservation_count)
		return 0;
	kept = pool_alloc(snapshot->model->pool,
			  all->reservation_count * sizeof(*kept));
	if (!kept)
		return diag_no_memory(err);
	snapshot->reservations = kept;
	for (size_t i = 0; i < all->reservation_count; i++) {
		kept[snapshot->reservation_count++] = all->reservations[i];
		if (resolve(r, &kept[i].hosts, err) < 0)
			return -1;
	}
	return 0;
}

static int resolve_all(struct resolving *r, struct diag *err)
{
	const struct model *model = r->draft->model;

	for (size_t i = 0; i < model->partition_count; i++)
		if (model->partitions[i].rules &&
		    resolve_partition(r, &model->partitions[i], err) < 0)
			return -1;
	for (size_t i = 0; r->draft->node_count && i < model->job_count; i++) {
		struct job_rules *rules =
			draft_writable(model->jobs[i].recorded->listing->rules);

		if (rules && (resolve(r, &rules->hosts, err) < 0 ||
			      resolve(r, &rules->required, err) < 0 ||
			      resolve(r, &rules->excluded, err) < 0))
			return -1;
	}
	return keep_reservations(r, err);
}

/* node.c made a group of each node that is in a partition. */
static void link_groups(const struct draft *draft)
{
	struct snapshot *snapshot = draft->snapshot;
	size_t group = 0;

	for (size_t i = 0;
	     i < draft->node_count && group < snapshot->node_group_count; i++)
		if (draft->nodes[i].partitions)
			snapshot->node_groups[group++].host =
				&snapshot->hosts[i];
}

int host_sets_resolve(struct draft *draft, struct diag *err)
{
	struct resolving r = { draft };
	int status = resolve_all(&r, err);

	link_groups(draft);
	free(r.found);
	return status;
}
