#include "config.h"

#include "copy/gpus.h"

#include <math.h>
#include <string.h>

struct count {
	const compat_details_t *details;
	double gpus;
};

static bool is_gpu(const gres_state_t *gres)
{
	return gres->gres_data && gres->gres_name &&
	       !strcmp(gres->gres_name, "gpu");
}

static double or_one(uint16_t value)
{
	return value && value < NO_VAL16 ? value : 1;
}

/* Slurm's own total is of no use: the scheduler counts in it as it goes. */
double gres_wanted(const gres_job_state_t *ask, const compat_details_t *details)
{
	double nodes = MAX(1, details->min_nodes);
	double tasks = nodes * or_one(details->ntasks_per_node);
	double sockets = nodes;
	double count;

	if (details->num_tasks && details->num_tasks != NO_VAL)
		tasks = details->num_tasks;
	if (details->mc_ptr)
		sockets *= or_one(details->mc_ptr->sockets_per_node);
	count = fmax((double)ask->gres_per_job,
		     (double)ask->gres_per_node * nodes);
	count = fmax(count, (double)ask->gres_per_socket * sockets);
	return fmax(count, (double)ask->gres_per_task * tasks);
}

static int add_request(void *item, void *context)
{
	const gres_state_t *gres = item;
	struct count *count = context;

	if (is_gpu(gres))
		count->gpus += gres_wanted(gres->gres_data, count->details);
	return 0;
}

double gpus_of_job(const job_record_t *job)
{
	struct count count = { .details = job->details };

	if (job->gres_list_req)
		list_for_each_ro(job->gres_list_req, add_request, &count);
	return count.gpus;
}

static int add_installed(void *item, void *context)
{
	const gres_state_t *gres = item;
	const gres_node_state_t *installed = gres->gres_data;
	double *gpus = context;

	if (is_gpu(gres) && installed->gres_cnt_config < NO_CONSUME_VAL64)
		*gpus += (double)installed->gres_cnt_config;
	return 0;
}

double gpus_of_partition(const part_record_t *part)
{
	node_record_t *node;
	double gpus = 0;

	if (!part->node_bitmap)
		return 0;
	for (int i = 0; (node = next_node(&i)); i++)
		if (node->gres_list && i < bit_size(part->node_bitmap) &&
		    bit_test(part->node_bitmap, i))
			list_for_each_ro(node->gres_list, add_installed, &gpus);
	return gpus;
}
