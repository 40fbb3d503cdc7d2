#include "config.h"

#include "core/model.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"

struct model *model_create(void)
{
	struct model *model = calloc(1, sizeof(*model));

	if (!model)
		return NULL;
	model->cpus = model->nodes = model->now = NAN;
	model->pool = pool_create();
	if (!model->pool) {
		free(model);
		return NULL;
	}
	return model;
}

void model_destroy(struct model *model)
{
	if (!model)
		return;
	free(model->assocs);
	free(model->jobs);
	free(model->partitions);
	free(model->qoses);
	free(model->tres_names);
	pool_destroy(model->pool);
	free(model);
}

static void *copy_rows(const void *rows, size_t count, size_t size)
{
	void *copy = array_create(count, size);

	return copy && count ? memcpy(copy, rows, count * size) : copy;
}

struct model *model_copy(const struct model *model)
{
	struct model *copy = malloc(sizeof(*copy));

	if (!copy)
		return NULL;
	*copy = *model;
	copy->assoc_room = model->assoc_count;
	copy->job_room = model->job_count;
	copy->partition_room = model->partition_count;
	copy->qos_room = model->qos_count;
	copy->tres_room = model->tres_count;
	copy->assocs = copy_rows(model->assocs, model->assoc_count,
				 sizeof(struct assoc));
	copy->jobs =
		copy_rows(model->jobs, model->job_count, sizeof(struct job));
	copy->partitions = copy_rows(model->partitions, model->partition_count,
				     sizeof(struct partition));
	copy->qoses =
		copy_rows(model->qoses, model->qos_count, sizeof(struct qos));
	copy->tres_names =
		copy_rows(model->tres_names, model->tres_count, sizeof(char *));
	copy->pool = pool_create();
	if (copy->assocs && copy->jobs && copy->partitions && copy->qoses &&
	    copy->tres_names && copy->pool)
		return copy;
	model_destroy(copy);
	return NULL;
}

/* Replace a name, which may be NULL, by the model's own copy. */
static bool keep_name(struct model *model, const char **name)
{
	if (!*name)
		return true;
	*name = pool_name(model->pool, *name, strlen(*name));
	return *name;
}

/* rows is the address of the array's pointer. */
static int append(void *rows, size_t *count, size_t *room, const void *row,
		  size_t size)
{
	char *bytes;

	if (*count >= INT_MAX || array_reserve(rows, room, *count + 1, size))
		return -1;
	memcpy(&bytes, rows, sizeof(bytes));
	memcpy(bytes + *count * size, row, size);
	return (int)(*count)++;
}

int model_add_assoc(struct model *model, int parent, const char *account,
		    const char *user)
{
	struct assoc assoc = {
		.account = account,
		.user = user,
		.parent = parent,
		.kind = user ? KIND_USER : KIND_ACCOUNT,
		.users = 1,
		.shares = NAN,
		.usage = NAN,
		.priority = NAN,
		.last_lift_start = -INFINITY,
		.given_fairshare = NAN,
	};

	if (!keep_name(model, &assoc.account) || !keep_name(model, &assoc.user))
		return -1;
	return append(&model->assocs, &model->assoc_count, &model->assoc_room,
		      &assoc, sizeof(assoc));
}

void job_init(struct job *job)
{
	*job = (struct job){
		.assoc = -1,
		.partition = -1,
		.qos = -1,
		.cpus = NAN,
		.nodes = NAN,
		.gpus = NAN,
		.time_limit_secs = NAN,
		.accrue_time = NAN,
		.eligible_time = NAN,
		.site = NAN,
		.nice = NAN,
	};
}

int model_add_job(struct model *model, const char *id)
{
	struct job job;

	job_init(&job);
	if (id && !(job.id = pool_text(model->pool, id, strlen(id))))
		return -1;
	return append(&model->jobs, &model->job_count, &model->job_room, &job,
		      sizeof(job));
}

int model_add_partition(struct model *model, const char *name)
{
	struct partition partition = { name, NAN, NAN, NAN, NAN };

	if (!keep_name(model, &partition.name))
		return -1;
	return append(&model->partitions, &model->partition_count,
		      &model->partition_room, &partition, sizeof(partition));
}

int model_add_qos(struct model *model, const char *name)
{
	struct qos qos = { name, NAN, NAN, NAN };

	if (!keep_name(model, &qos.name))
		return -1;
	return append(&model->qoses, &model->qos_count, &model->qos_room, &qos,
		      sizeof(qos));
}

int model_add_tres(struct model *model, const char *name)
{
	char *lower = pool_alloc(model->pool, strlen(name) + 1);

	if (!lower)
		return -1;
	for (size_t i = 0; name[i]; i++)
		lower[i] = (char)tolower((unsigned char)name[i]);
	return append(&model->tres_names, &model->tres_count, &model->tres_room,
		      &lower, sizeof(lower));
}

int model_find_partition(const struct model *model, const char *name)
{
	for (size_t i = 0; i < model->partition_count; i++)
		if (!strcmp(model->partitions[i].name, name))
			return (int)i;
	return -1;
}

int model_find_qos(const struct model *model, const char *name)
{
	for (size_t i = 0; i < model->qos_count; i++)
		if (!strcmp(model->qoses[i].name, name))
			return (int)i;
	return -1;
}

int model_find_tres(const struct model *model, const char *name)
{
	for (size_t i = 0; i < model->tres_count; i++)
		if (!strcasecmp(model->tres_names[i], name))
			return (int)i;
	return -1;
}

int model_parse_tres(struct model *model, const char *text,
		     enum tres_figures figures, struct tres_list *list,
		     struct diag *err)
{
	char name[RESOURCE_NAME_MAX];
	size_t most = 0;
	uint32_t count = 0;
	double value;
	int found;

	for (const char *p = text; (p = strchr(p, '=')); p++)
		most++;

	struct tres_amount *items =
		pool_alloc(model->pool, most * sizeof(*items));
	if (!items)
		return diag_no_memory(err);
	while ((found = tres_text_next(&text, figures, name, &value, err)) >
	       0) {
		int id = model_find_tres(model, name);
		uint32_t at = 0;

		if (id < 0 && (id = model_add_tres(model, name)) < 0)
			return diag_no_memory(err);
		while (at < count && items[at].id != (uint32_t)id)
			at++;
		items[at] = (struct tres_amount){ (uint32_t)id, value };
		count += at == count;
	}
	if (!found)
		*list = (struct tres_list){ items, count, true };
	return found;
}

bool job_is_scored(const struct job *job, const struct policy *policy)
{
	if (job->fixed_priority)
		return false;
	if (job->phase == PHASE_RUNNING)
		return policy->flags & FLAG_CALCULATE_RUNNING;
	return job->phase <= PHASE_DEFERRED;
}

bool job_is_listed(const struct job *job, const struct policy *policy)
{
	switch (job->phase) {
	case PHASE_ELIGIBLE:
		return true;
	case PHASE_DEFERRED:
		return policy->flags & FLAG_ACCRUE_ALWAYS;
	case PHASE_RUNNING:
		return policy->flags & FLAG_CALCULATE_RUNNING;
	default:
		return false;
	}
}
