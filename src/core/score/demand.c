#include "config.h"

#include "core/score/demand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"

/* One association in one partition. */
struct tally {
	double running, waiting;
	double busy_shares;  /* of its busy members */
	uint32_t busy;       /* its own jobs, and its busy members */
	uint32_t busy_users; /* among those */
};

struct partition_demand {
	struct tally *tallies; /* NULL until a job takes part */
	size_t unsized;        /* jobs whose size is unknown */
};

struct demand {
	const struct model *model;
	const struct policy *policy;
	size_t assoc_count;
	uint32_t *counting; /* for each association: its jobs that count */
	bool *active;       /* likewise: whether there are any */
	int *parents;
	struct partition_demand *partitions;
	size_t partition_count;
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
	ARRAY_CREATE(demand->counting, model->assoc_count);
	ARRAY_CREATE(demand->active, model->assoc_count);
	ARRAY_CREATE(demand->partitions, model->partition_count);
	if (demand->partitions)
		demand->partition_count = model->partition_count;
	if (demand->counting && demand->active && demand->partitions)
		return demand;
	demand_destroy(demand);
	return NULL;
}

void demand_destroy(struct demand *demand)
{
	if (!demand)
		return;
	for (size_t i = 0; i < demand->partition_count; i++)
		free(demand->partitions[i].tallies);
	free(demand->partitions);
	free(demand->parents);
	free(demand->counting);
	free(demand->active);
	free(demand);
}

void demand_clear(struct demand *demand)
{
	memset(demand->counting, 0, demand->assoc_count * sizeof(uint32_t));
	memset(demand->active, 0, demand->assoc_count * sizeof(bool));
	for (size_t i = 0; i < demand->partition_count; i++) {
		struct partition_demand *partition = &demand->partitions[i];

		if (partition->tallies)
			memset(partition->tallies, 0,
			       demand->assoc_count * sizeof(struct tally));
		partition->unsized = 0;
	}
}

/* Turns alone need this memory. */
static int prepare(struct demand *demand, struct partition_demand *partition)
{
	const struct model *model = demand->model;

	if (!demand->parents) {
		ARRAY_CREATE(demand->parents, demand->assoc_count);
		if (!demand->parents)
			return -1;
		for (size_t i = 0; i < demand->assoc_count; i++)
			demand->parents[i] =
				model_ordinary_parent(model, (int)i);
	}
	ARRAY_CREATE(partition->tallies, demand->assoc_count);
	return partition->tallies ? 0 : -1;
}

static double shares_of(const struct assoc *assoc)
{
	return assoc->uses_parent || assoc->shares < 0 ? 0 : assoc->shares;
}

/* Count a job, and carry the change upwards while it wakes or idles an
 * association. */
static void count_busy(const struct demand *demand, struct tally *tallies,
		       int at, int step)
{
	for (; (tallies[at].busy += step) == (step > 0) && at;
	     at = demand->parents[at]) {
		const struct assoc *assoc = &demand->model->assocs[at];
		struct tally *above = &tallies[demand->parents[at]];

		above->busy_shares += step * shares_of(assoc);
		above->busy_users += assoc->kind == KIND_ACCOUNT ? 0 : step;
	}
}

/* step is 1 or -1. */
static void change(struct demand *demand, const struct job_demand *job,
		   int step)
{
	if (job->assoc >= 0 && phase_counts(job->phase, demand->policy))
		demand->active[job->assoc] = demand->counting[job->assoc] +=
			step;
	if (!demand_takes_part(job))
		return;

	struct partition_demand *partition =
		&demand->partitions[job->partition];
	double amount = step * job->size * job->tasks;

	count_busy(demand, partition->tallies, job->assoc, step);
	if (isnan(amount))
		partition->unsized += step;
	else if (job->phase != PHASE_RUNNING)
		partition->tallies[job->assoc].waiting += amount;
	else
		for (int at = job->assoc; at >= 0; at = demand->parents[at])
			partition->tallies[at].running += amount;
}

int demand_add(struct demand *demand, const struct job_demand *job)
{
	if (demand_takes_part(job) &&
	    !demand->partitions[job->partition].tallies &&
	    prepare(demand, &demand->partitions[job->partition]))
		return -1;
	change(demand, job, 1);
	return 0;
}

void demand_prefetch(const struct demand *demand, const struct job_demand *job)
{
	if (!demand_takes_part(job) ||
	    !demand->partitions[job->partition].tallies)
		return;
	__builtin_prefetch(
		&demand->partitions[job->partition].tallies[job->assoc].busy);
	__builtin_prefetch(&demand->model->assocs[job->assoc].uses_parent);
}

void demand_remove(struct demand *demand, const struct job_demand *job)
{
	change(demand, job, -1);
}

const bool *demand_active(const struct demand *demand)
{
	return demand->active;
}

static const struct tally *tally_of(const struct demand *demand, int assoc,
				    int partition)
{
	static const struct tally idle;
	const struct tally *tallies = demand->partitions[partition].tallies;

	return tallies ? &tallies[assoc] : &idle;
}

/* An association's part of its parent's due. */
static double part_of_due(const struct demand *demand, int at, int parent,
			  int partition)
{
	const struct assoc *assoc = &demand->model->assocs[at];
	const struct tally *above = tally_of(demand, parent, partition);
	bool joins = !tally_of(demand, at, partition)->busy;
	double shares = shares_of(assoc);

	if (assoc->uses_parent)
		return 1 / fmax(above->busy_users + joins, 1);
	return shares == 0 ? 0 : shares / (above->busy_shares + joins * shares);
}

struct holding demand_holding(const struct demand *demand, int assoc,
			      int partition)
{
	const struct tally *own = tally_of(demand, assoc, partition);
	double due = demand->partitions[partition].unsized ? NAN : 1;

	for (int at = assoc, parent; at > 0; at = parent) {
		parent = model_ordinary_parent(demand->model, at);
		due *= part_of_due(demand, at, parent, partition);
	}
	return (struct holding){ due, own->running, own->waiting };
}

double demand_next_turn(const struct demand *demand,
			const struct job_demand *job)
{
	if (job->phase != PHASE_ELIGIBLE || !job->tasks || !job->assoc)
		return 0;
	if (job->assoc < 0 || job->partition < 0)
		return NAN;

	struct holding own = demand_holding(demand, job->assoc, job->partition);
	double before = own.waiting + demand_half_array(job);
	double due = own.due, sum = 0;
	int levels = 0;

	if (due == 0)
		return 0;
	for (int at = job->assoc, parent; at > 0; at = parent, levels++) {
		parent = model_ordinary_parent(demand->model, at);
		sum += due /
		       (due + tally_of(demand, at, job->partition)->running +
			before);
		due /= part_of_due(demand, at, parent, job->partition);
	}
	return sum / levels;
}

const struct model *demand_model(const struct demand *demand)
{
	return demand->model;
}

const int *demand_parents(const struct demand *demand)
{
	return demand->parents;
}
