#include "config.h"

#include "sim/work/workload.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sim/work/billing.h"
#include "util/array.h"

#define NEW_KEY (-2)

struct indexed_key {
	const void *bytes;
	size_t size;
	int index;
};

static int by_bytes(const void *left, const void *right)
{
	const struct indexed_key *a = left, *b = right;

	return memcmp(a->bytes, b->bytes, a->size);
}

/* Where a search tree keeps the index of a key, which must have no padding. The
 * first time it holds NEW_KEY. NULL when memory runs out. */
static int *index_slot(void **tree, const void *bytes, size_t size)
{
	struct indexed_key key = { bytes, size, NEW_KEY };
	struct indexed_key **found = tfind(&key, tree, by_bytes);

	if (found)
		return &(*found)->index;

	struct indexed_key *kept = malloc(sizeof(key) + size);

	if (!kept)
		return NULL;
	key.bytes = memcpy(kept + 1, bytes, size);
	*kept = key;
	if (tsearch(kept, tree, by_bytes))
		return &kept->index;
	free(kept);
	return NULL;
}

/* Names are interned, so their addresses stand for them. */
struct assoc_key {
	const char *account, *user, *partition;
};

static int intern(struct model *model, const char **name)
{
	if (!*name)
		return 0;
	*name = pool_name(model->pool, *name, strlen(*name));
	return *name ? 0 : -1;
}

static int *assoc_slot(struct workload *workload, const char *account,
		       const char *user, const char *partition)
{
	struct assoc_key key = { account, user, partition };

	if (intern(workload->model, &key.account) ||
	    intern(workload->model, &key.user) ||
	    intern(workload->model, &key.partition))
		return NULL;
	return index_slot(&workload->assoc_index, &key, sizeof(key));
}

static int adopt_tree(struct workload *workload)
{
	struct model *model = workload->model;

	if (!model->assoc_count && model_add_assoc(model, -1, "root", NULL) < 0)
		return -1;
	for (size_t i = 0; i < model->assoc_count; i++) {
		struct assoc *assoc = &model->assocs[i];

		assoc->shares = isnan(assoc->shares) ? 1 : assoc->shares;
		assoc->usage = isnan(assoc->usage) ? 0 : assoc->usage;
		assoc->given_fairshare = NAN;
		if (assoc->kind == KIND_REST)
			continue;

		int *slot = assoc_slot(workload, assoc->account, assoc->user,
				       assoc->partition);

		if (!slot)
			return -1;
		*slot = (int)i;
	}
	return 0;
}

struct workload *workload_create(struct snapshot *snapshot, struct model *model)
{
	struct workload *workload = array_create(1, sizeof(*workload));

	if (!workload)
		return NULL;
	workload->snapshot = snapshot;
	workload->model = model;
	if (adopt_tree(workload)) {
		workload_destroy(workload);
		return NULL;
	}
	return workload;
}

void workload_destroy(struct workload *workload)
{
	if (!workload)
		return;
	machine_release(&workload->machine);
	free(workload->requests);
	free(workload->shapes);
	job_list_release(&workload->queued);
	job_list_release(&workload->traced);
	tdestroy(workload->assoc_index, free);
	tdestroy(workload->request_index, free);
	tdestroy(workload->shape_index, free);
	free(workload);
}

static int find_or_add(struct workload *workload, int parent,
		       const char *account, const char *user)
{
	int *slot = assoc_slot(workload, account, user, NULL);

	if (!slot)
		return -1;
	if (*slot != NEW_KEY)
		return *slot;
	*slot = model_add_assoc(workload->model, parent, account, user);
	if (*slot >= 0) {
		workload->model->assocs[*slot].shares = 1;
		workload->model->assocs[*slot].usage = 0;
	}
	return *slot;
}

int workload_assoc(struct workload *workload, const char *account,
		   const char *user, const char *partition)
{
	if (!user)
		user = account ? account : "(all)";
	if (!account)
		account = workload->model->assocs[0].account;

	int *slot = assoc_slot(workload, account, user, partition);

	if (!slot)
		return -1;
	if (*slot != NEW_KEY)
		return *slot;

	int parent = find_or_add(workload, 0, account, NULL);

	return parent < 0 ? -1 : find_or_add(workload, parent, account, user);
}

static double cpus_shown(const struct workload *workload,
			 const struct amounts *amounts)
{
	bool counted = workload->machine.total.of[RESOURCE_CPU] > 0;

	return amounts->of[counted ? RESOURCE_CPU : RESOURCE_GPU];
}

int workload_tres(struct workload *workload, const struct amounts *amounts,
		  double nodes, struct tres_list *list)
{
	static const char *const names[] = { "cpu", "mem", "node", "gres/gpu" };
	struct model *model = workload->model;
	double cpus = cpus_shown(workload, amounts);
	const double values[] = { cpus, amounts->of[RESOURCE_MEM],
				  workload->pooled ? cpus : nodes,
				  amounts->of[RESOURCE_GPU] };
	struct tres_amount *items =
		pool_alloc(model->pool, COUNT_OF(names) * sizeof(*items));

	if (!items)
		return -1;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		int id = model_find_tres(model, names[i]);

		if (id < 0 && (id = model_add_tres(model, names[i])) < 0)
			return -1;
		items[i] = (struct tres_amount){ (uint32_t)id, values[i] };
	}
	*list = (struct tres_list){ items, COUNT_OF(names), true };
	return 0;
}

static int describe(struct workload *workload, struct sim_request *request)
{
	struct job *job = &request->job;
	double nodes = (double)workload->shapes[request->shape].nodes;

	job_init(job);
	job->partition = request->ask.partition;
	job->qos = request->ask.qos;
	job->cpus = cpus_shown(workload, &request->ask.total);
	job->nodes = workload->pooled ? job->cpus : nodes;
	job->gpus = request->ask.total.of[RESOURCE_GPU];
	job->site = job->nice = 0;
	return workload_tres(workload, &request->ask.total, nodes, &job->tres);
}

static int add_shape(struct workload *workload, const struct shape *shape)
{
	int *slot = index_slot(&workload->shape_index, shape, sizeof(*shape));

	if (!slot || array_reserve(&workload->shapes, &workload->shape_room,
				   workload->shape_count + 1, sizeof(*shape)))
		return -1;
	if (*slot == NEW_KEY) {
		*slot = (int)workload->shape_count;
		workload->shapes[workload->shape_count++] = *shape;
	}
	return *slot;
}

static int add_request(struct workload *workload, const struct ask *ask,
		       const struct job *row, int *index)
{
	struct shape shape;

	*index = -1;
	if (!machine_shape(&workload->machine, (size_t)ask->partition,
			   ask->nodes, &ask->total, &shape))
		return 0;

	int lane = add_shape(workload, &shape);

	if (lane < 0 ||
	    array_reserve(&workload->requests, &workload->request_room,
			  workload->request_count + 1,
			  sizeof(struct sim_request)))
		return -1;
	*index = (int)workload->request_count++;

	struct sim_request *request = &workload->requests[*index];

	*request = (struct sim_request){ .ask = *ask, .shape = (size_t)lane };
	if (!row)
		return describe(workload, request);
	request->job = *row;
	request->job.partition = ask->partition;
	return 0;
}

int workload_request(struct workload *workload, const struct ask *ask,
		     const struct job *row, int *request)
{
	if (row)
		return add_request(workload, ask, row, request);

	int *slot = index_slot(&workload->request_index, ask, sizeof(*ask));

	if (!slot ||
	    (*slot == NEW_KEY && add_request(workload, ask, NULL, slot)))
		return -1;
	*request = *slot;
	return 0;
}

double workload_billing(const struct workload *workload,
			const struct sim_request *request, unsigned flags)
{
	const struct model *model = workload->model;
	const struct tres_list *weights =
		&model->partitions[request->ask.partition].billing_weights;

	if (!weights->count && request->ask.billing > 0)
		return request->ask.billing;

	double billing = billing_expected(model, request->ask.partition,
					  &request->job.tres, flags);

	return isnan(billing) ? cpus_shown(workload, &request->ask.total)
			      : billing;
}

double workload_width(const struct workload *workload,
		      const struct sim_request *request)
{
	const struct amounts *all =
		&workload->machine.partitions[request->ask.partition].total;
	enum resource by = all->of[workload->leading] > 0 ? workload->leading
							  : RESOURCE_CPU;

	return request->ask.total.of[by] / all->of[by];
}

int job_list_add(struct job_list *list, const struct sim_job *job)
{
	if (list->count == list->room &&
	    array_reserve(&list->at, &list->room, list->count + 1,
			  sizeof(*job)))
		return -1;
	list->at[list->count++] = *job;
	return 0;
}

static int by_submission(const void *left, const void *right)
{
	const struct sim_job *a = left, *b = right;

	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

void job_list_sort(struct job_list *list)
{
	bool sorted = true;

	/* start is free until a run, and makes the sort stable. */
	for (size_t i = 0; i < list->count; i++) {
		list->at[i].start = (double)i;
		if (i && list->at[i].submit < list->at[i - 1].submit)
			sorted = false;
	}
	if (!sorted)
		qsort(list->at, list->count, sizeof(*list->at), by_submission);
}

void job_list_release(struct job_list *list)
{
	free(list->at);
	*list = (struct job_list){ 0 };
}
