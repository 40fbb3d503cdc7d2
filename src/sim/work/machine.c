#include "config.h"

#include "sim/work/machine.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

int machine_init(struct machine *machine, size_t partition_count)
{
	*machine = (struct machine){ 0 };
	ARRAY_CREATE(machine->partitions, partition_count);
	if (!machine->partitions)
		return -1;
	machine->partition_count = partition_count;
	return 0;
}

void machine_release(struct machine *machine)
{
	for (size_t i = 0; i < machine->partition_count; i++)
		free(machine->partitions[i].nodes);
	free(machine->partitions);
	free(machine->nodes);
	*machine = (struct machine){ 0 };
}

int machine_add_node(struct machine *machine, const struct amounts *size,
		     bool takes_jobs)
{
	if (ARRAY_PUSH(machine->nodes, machine->node_count, machine->node_room,
		       *size) < 0)
		return -1;
	machine->usable_count += takes_jobs;
	amounts_add(&machine->total, size, takes_jobs);
	return 0;
}

int machine_join(struct machine *machine, size_t partition)
{
	struct node_set *set = &machine->partitions[partition];
	size_t node = machine->node_count - 1;

	if (ARRAY_PUSH(set->nodes, set->count, set->room, node) < 0)
		return -1;
	amounts_add(&set->total, &machine->nodes[node], 1);
	return 0;
}

static bool holds(const struct machine *machine, const struct shape *shape)
{
	const struct node_set *set = &machine->partitions[shape->partition];
	size_t found = 0;

	for (size_t i = 0; i < set->count && found < shape->nodes; i++)
		found += amounts_fit(&shape->each,
				     &machine->nodes[set->nodes[i]]);
	return found == shape->nodes;
}

/* The count below which not even the largest nodes would do. */
static double fewest_nodes(const struct machine *machine,
			   const struct node_set *set,
			   const struct amounts *need)
{
	double fewest = 1;

	for (int r = 0; r < RESOURCE_COUNT; r++) {
		double largest = 1;

		for (size_t i = 0; i < set->count; i++)
			largest = fmax(largest,
				       machine->nodes[set->nodes[i]].of[r]);
		fewest = fmax(fewest, ceil(need->of[r] / largest));
	}
	return fewest;
}

bool machine_shape(const struct machine *machine, size_t partition,
		   double nodes, const struct amounts *total,
		   struct shape *shape)
{
	const struct node_set *set = &machine->partitions[partition];
	struct amounts need;

	for (int r = 0; r < RESOURCE_COUNT; r++)
		need.of[r] = machine->total.of[r] > 0 ? total->of[r] : 0;
	if (!set->count || !amounts_fit(&need, &set->total))
		return false;

	nodes = fmax(nodes, fewest_nodes(machine, set, &need));
	*shape = (struct shape){
		.partition = partition,
		.nodes = (size_t)fmin(nodes, (double)set->count),
	};
	for (; shape->nodes <= set->count; shape->nodes++) {
		for (int r = 0; r < RESOURCE_COUNT; r++)
			shape->each.of[r] =
				ceil(need.of[r] / (double)shape->nodes);
		if (!holds(machine, shape))
			continue;
		if (machine->memory_is_free)
			shape->each.of[RESOURCE_MEM] = 0;
		return true;
	}
	*shape = (struct shape){ .partition = partition,
				 .nodes = set->count,
				 .whole = 1 };
	return true;
}
