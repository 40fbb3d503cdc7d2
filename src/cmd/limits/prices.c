/* What an hour of a CPU, of memory and of each kind of GPU adds to usage. */
#include "config.h"

#include "cmd/limits/allowance.h"

#include <string.h>

#include "util/array.h"

#define MIB_PER_GIB 1024

static bool is_gpu_type(const char *name)
{
	return !strncmp(name, "gres/gpu:", strlen("gres/gpu:"));
}

static bool has_tres(const struct allowance *a, int index, int tres)
{
	const struct snapshot *snapshot = a->waits->snapshot;
	const struct partition *partition = &snapshot->model->partitions[index];
	const struct host_set *hosts =
		&partition_rules(snapshot->model, index)->hosts;

	for (uint32_t i = 0; i < hosts->count; i++)
		if (tres_list_get(&snapshot->hosts[hosts->at[i]].gres_list,
				  tres) > 0)
			return true;
	return tres_list_get(&partition->tres, tres) > 0;
}

/* A GPU of a type is charged as that, and as a GPU. */
static double billing_of(const struct allowance *a, int partition, int tres)
{
	const struct model *model = a->waits->model;
	const char *name = model->tres_names[tres];
	int gpu = model_find_tres(model, "gres/gpu");
	const struct tres_amount items[] = {
		{ (uint32_t)tres, strcmp(name, "mem") ? 1 : MIB_PER_GIB },
		{ (uint32_t)gpu, 1 },
	};
	struct tres_list one = { items, 1 + (is_gpu_type(name) && gpu >= 0),
				 true };

	return tres_billing(&one, &model->partitions[partition].billing_weights,
			    model->tres_names,
			    a->waits->snapshot->policy.flags);
}

static int add_partition(struct allowance *a, int index)
{
	const struct model *model = a->waits->model;
	const struct tres_list *weights =
		&model->partitions[index].billing_weights;
	bool typed = false;

	for (size_t t = 0; t < model->tres_count; t++)
		typed |= is_gpu_type(model->tres_names[t]) &&
			 has_tres(a, index, (int)t);
	for (int t = 0; t < (int)model->tres_count; t++) {
		const char *name = model->tres_names[t];
		bool any_gpu = !strcmp(name, "gres/gpu");
		bool weighed = tres_list_get(weights, t) > 0;

		if (!weighed && !(!weights->count && !strcmp(name, "cpu")) &&
		    !((any_gpu ? !typed : is_gpu_type(name)) &&
		      has_tres(a, index, t)))
			continue;
		if (ARRAY_PUSH(a->prices, a->price_count, a->price_room,
			       (struct price){ index, t,
					       billing_of(a, index, t),
					       any_gpu && typed }) < 0)
			return -1;
	}
	return 0;
}

int prices_find(struct allowance *a)
{
	const struct model *model = a->waits->model;

	for (int i = 0; i < (int)model->partition_count; i++)
		if (a->open_partitions[i] &&
		    model->partitions[i].billing_weights.complete &&
		    add_partition(a, i) < 0)
			return -1;
	return 0;
}
