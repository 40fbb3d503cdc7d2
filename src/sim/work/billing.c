#include "config.h"

#include "sim/work/billing.h"

#include <string.h>

#define GPU_TRES "gres/gpu"
#define WEIGHTS_MAX 256

static bool is_gpu_type(const struct model *model, uint32_t id)
{
	return !strncmp(model->tres_names[id], GPU_TRES ":", sizeof(GPU_TRES));
}

static double untyped_gpus(const struct model *model,
			   const struct tres_list *request)
{
	double gpus = tres_list_get(request, model_find_tres(model, GPU_TRES));

	for (uint32_t i = 0; i < request->count; i++)
		if (is_gpu_type(model, request->items[i].id))
			gpus -= request->items[i].amount;
	return gpus;
}

double billing_expected(const struct model *model, int partition,
			const struct tres_list *request, unsigned flags)
{
	const struct partition *row = &model->partitions[partition];
	const struct tres_list *weights = &row->billing_weights;
	double part = untyped_gpus(model, request) / row->gpus;
	struct tres_amount items[WEIGHTS_MAX];
	struct tres_list billed = { items, weights->count, true };

	if (!(part > 0 && row->gpus > 0) || !weights->count ||
	    weights->count > WEIGHTS_MAX)
		return tres_billing(request, weights, model->tres_names, flags);
	for (uint32_t i = 0; i < weights->count; i++) {
		uint32_t id = weights->items[i].id;
		double held = tres_list_get(&row->tres, (int)id);

		items[i].id = id;
		items[i].amount = tres_list_get(request, (int)id);
		if (is_gpu_type(model, id) && held > 0)
			items[i].amount += part * held;
	}
	return tres_billing(&billed, weights, model->tres_names, flags);
}
