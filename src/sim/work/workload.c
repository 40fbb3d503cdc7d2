#include "config.h"

#include "sim/work/workload.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/decay.h"
#include "core/limits/rules.h"
#include "sim/work/billing.h"
#include "util/array.h"

#define PHRASE_MAX 512

const struct job_ties no_job_ties = { .gate = -1, .throttle = -1 };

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
	return key_index_slot(&workload->assoc_index, &key, sizeof(key));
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

static int find_access(struct workload *workload, struct node_access access)
{
	for (size_t i = 0; i < workload->access_count; i++)
		if (workload->accesses[i].preemptor == access.preemptor &&
		    workload->accesses[i].reservation == access.reservation)
			return (int)i;
	if (ARRAY_RESERVE(workload->accesses, workload->access_room,
			  workload->access_count + 1))
		return -1;
	workload->accesses[workload->access_count] = access;
	return (int)workload->access_count++;
}

struct workload *workload_create(struct snapshot *snapshot, struct model *model)
{
	struct workload *workload = array_create(1, sizeof(*workload));

	if (!workload)
		return NULL;
	workload->snapshot = snapshot;
	workload->model = model;
	if (adopt_tree(workload) ||
	    find_access(workload, (struct node_access){ -1, 0 }) < 0) {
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
	free(workload->node_of_host);
	free(workload->accesses);
	free(workload->closures);
	free(workload->throttles);
	free(workload->unfollowed);
	dependencies_release(&workload->dependencies);
	key_index_release(&workload->throttle_index);
	job_list_release(&workload->queued);
	job_list_release(&workload->traced);
	key_index_release(&workload->assoc_index);
	key_index_release(&workload->request_index);
	key_index_release(&workload->shape_index);
	free(workload);
}

static int find_or_add(struct workload *workload, int parent,
		       const char *account, const char *user)
{
	int *slot = assoc_slot(workload, account, user, NULL);

	if (!slot)
		return -1;
	if (*slot != KEY_IS_NEW)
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
	if (*slot != KEY_IS_NEW)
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

/* Add what else a log lists: GPUs by type, licences. */
static int add_other_tres(struct workload *workload, const char *text,
			  struct tres_list *list)
{
	struct model *model = workload->model;
	struct tres_list listed;
	struct diag ignored;

	if (model_parse_tres(model, text, FIGURES_AMOUNTS, &listed, &ignored))
		return 0;

	struct tres_amount *items = pool_alloc(
		model->pool, (list->count + listed.count) * sizeof(*items));
	struct tres_list known = *list;

	if (!items)
		return -1;
	list->items = memcpy(items, known.items, known.count * sizeof(*items));
	known.complete = false;
	for (uint32_t i = 0; i < listed.count; i++)
		if (isnan(tres_list_get(&known, (int)listed.items[i].id)))
			items[list->count++] = listed.items[i];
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
	job->whole_nodes = workload->shapes[request->shape].whole;
	if (workload_tres(workload, &request->ask.total, nodes, &job->tres))
		return -1;
	return request->ask.tres
		       ? add_other_tres(workload, request->ask.tres, &job->tres)
		       : 0;
}

static int add_shape(struct workload *workload, const struct shape *shape)
{
	int *slot =
		key_index_slot(&workload->shape_index, shape, sizeof(*shape));

	if (!slot || ARRAY_RESERVE(workload->shapes, workload->shape_room,
				   workload->shape_count + 1))
		return -1;
	if (*slot == KEY_IS_NEW) {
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
	/* A made-up machine may have fewer and larger nodes than the real one.
	 */
	if (workload->node_of_host && !(row && row->phase == PHASE_RUNNING) &&
	    ask->nodes >
		    (double)workload->machine.partitions[ask->partition].count)
		return 0;
	if (!machine_shape(&workload->machine, (size_t)ask->partition,
			   ask->nodes, &ask->total, &shape))
		return 0;

	const struct preempt_rules *rules = &workload->preemption;
	int class = preemption_class(rules, ask->partition, ask->qos);
	int access = find_access(
		workload,
		(struct node_access){
			class >= 0 && rules->classes[class].preempts ? class
								     : -1,
			ask->reservation });

	shape.access = (size_t)access;
	shape.whole |=
		!workload->pooled &&
		(workload->whole_nodes || ask->exclusive ||
		 partition_rules(workload->model, ask->partition)->exclusive);

	int number = access < 0 ? -1 : add_shape(workload, &shape);

	if (number < 0 ||
	    ARRAY_RESERVE(workload->requests, workload->request_room,
			  workload->request_count + 1))
		return -1;
	*index = (int)workload->request_count++;

	struct sim_request *request = &workload->requests[*index];

	*request = (struct sim_request){ .ask = *ask,
					 .shape = (size_t)number,
					 .preempt_class = class };
	if (!row)
		return describe(workload, request);
	request->job = *row;
	request->job.partition = ask->partition;
	request->job.phase = PHASE_ELIGIBLE;
	request->job.blocked = request->job.stalled = false;
	request->job.tasks = 1;
	return 0;
}

/* All that scoring reads of a row, but for its owner and its times. */
struct row_key {
	struct ask ask;
	double running, fixed_priority, cpus, nodes, gpus, site, nice, complete;
	struct given_terms given;
	double tres[][2];
};

static int *row_slot(struct workload *workload, const struct ask *ask,
		     const struct job *row)
{
	size_t size =
		sizeof(struct row_key) + row->tres.count * sizeof(double[2]);
	struct row_key *key = malloc(size);

	if (!key)
		return NULL;
	*key = (struct row_key){ *ask,
				 row->phase == PHASE_RUNNING,
				 row->fixed_priority,
				 row->cpus,
				 row->nodes,
				 row->gpus,
				 row->site,
				 row->nice,
				 row->tres.complete,
				 row->given ? *row->given
					    : (struct given_terms){ { -1 } } };
	for (uint32_t i = 0; i < row->tres.count; i++) {
		key->tres[i][0] = row->tres.items[i].id;
		key->tres[i][1] = row->tres.items[i].amount;
	}

	int *slot = key_index_slot(&workload->request_index, key, size);

	free(key);
	return slot;
}

int workload_request(struct workload *workload, const struct ask *ask,
		     const struct job *row, int *request)
{
	int *slot = row ? row_slot(workload, ask, row)
			: key_index_slot(&workload->request_index, ask,
					 sizeof(*ask));

	if (!slot ||
	    (*slot == KEY_IS_NEW && add_request(workload, ask, row, slot)))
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

int workload_allocated(const struct workload *workload,
		       const struct sim_request *request, unsigned flags,
		       struct pool *pool, struct tres_list *list)
{
	const struct tres_list *asked = &request->job.tres;
	double nodes = workload->pooled
			       ? fmax(request->ask.nodes, 1)
			       : (double)workload->shapes[request->shape].nodes;
	int node = model_find_tres(workload->model, "node");
	int billing = model_find_tres(workload->model, "billing");
	struct tres_amount *items =
		pool_alloc(pool, (asked->count + 2) * sizeof(*items));

	if (!items)
		return -1;
	*list = (struct tres_list){ items, 0, true };
	for (uint32_t i = 0; i < asked->count; i++)
		if ((int)asked->items[i].id != node &&
		    (int)asked->items[i].id != billing)
			items[list->count++] = asked->items[i];
	if (node >= 0)
		items[list->count++] =
			(struct tres_amount){ (uint32_t)node, nodes };
	if (billing >= 0)
		items[list->count++] = (struct tres_amount){
			(uint32_t)billing,
			floor(workload_billing(workload, request, flags))
		};
	return 0;
}

struct job_ties *workload_tie(struct workload *workload, struct sim_job *job)
{
	if (!job->ties &&
	    (job->ties = pool_alloc(workload->model->pool, sizeof(*job->ties))))
		*job->ties = no_job_ties;
	return job->ties;
}

int workload_throttle(struct workload *workload, struct job_ties *ties,
		      const char *array, size_t length, size_t most)
{
	int *slot = key_index_slot(&workload->throttle_index, array, length);

	if (!slot || ARRAY_RESERVE(workload->throttles, workload->throttle_room,
				   workload->throttle_count + 1))
		return -1;
	if (*slot == KEY_IS_NEW) {
		*slot = (int)workload->throttle_count++;
		workload->throttles[*slot] = most;
	}
	ties->throttle = *slot;
	return 0;
}

size_t workload_node(const struct workload *workload, size_t host)
{
	return workload->node_of_host ? workload->node_of_host[host] - 1
				      : SIZE_MAX;
}

int workload_cannot_follow(struct workload *workload, const char *format, ...)
{
	char text[PHRASE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	const char *phrase =
		pool_name(workload->model->pool, text, strlen(text));

	for (size_t i = 0; i < workload->unfollowed_count; i++)
		if (workload->unfollowed[i] == phrase)
			return 0;
	if (!phrase ||
	    ARRAY_PUSH(workload->unfollowed, workload->unfollowed_count,
		       workload->unfollowed_room, phrase) < 0)
		return -1;
	return 0;
}

double workload_next_reset(const struct workload *workload,
			   const struct policy *policy, double after)
{
	double epoch = floor(workload->epoch);
	time_t reset = decay_next_reset(policy->reset, (time_t)(epoch + after));

	return (double)reset > epoch + after ? (double)reset - epoch : INFINITY;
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
	    ARRAY_RESERVE(list->at, list->room, list->count + 1))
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
		ARRAY_SORT(list->at, list->count, by_submission);
}

void job_list_release(struct job_list *list)
{
	free(list->at);
	*list = (struct job_list){ 0 };
}
