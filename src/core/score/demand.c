#include "config.h"

#include "core/score/demand.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"

struct demand {
	const struct model *model;
	const struct policy *policy;
	size_t assoc_count;
	uint32_t *counting; /* for each association: its jobs that count */
	bool *active;       /* likewise: whether there are any */
};

struct demand *demand_create(const struct model *model,
			     const struct policy *policy)
{
	struct demand *demand = calloc(1, sizeof(*demand));

	if (!demand)
		return NULL;
	demand->model = model;
	demand->policy = policy;
	demand->assoc_count = model->assoc_count;
	demand->counting = array_create(model->assoc_count, sizeof(uint32_t));
	demand->active = array_create(model->assoc_count, sizeof(bool));
	if (demand->counting && demand->active)
		return demand;
	demand_destroy(demand);
	return NULL;
}

void demand_destroy(struct demand *demand)
{
	if (!demand)
		return;
	free(demand->counting);
	free(demand->active);
	free(demand);
}

void demand_clear(struct demand *demand)
{
	memset(demand->counting, 0, demand->assoc_count * sizeof(uint32_t));
	memset(demand->active, 0, demand->assoc_count * sizeof(bool));
}

/* step is 1 or -1. */
static void change(struct demand *demand, const struct job_demand *job,
		   int step)
{
	if (job->assoc >= 0 && phase_counts(job->phase, demand->policy))
		demand->active[job->assoc] = demand->counting[job->assoc] +=
			step;
}

int demand_add(struct demand *demand, const struct job_demand *job)
{
	change(demand, job, 1);
	return 0;
}

void demand_remove(struct demand *demand, const struct job_demand *job)
{
	change(demand, job, -1);
}

const bool *demand_active(const struct demand *demand)
{
	return demand->active;
}
