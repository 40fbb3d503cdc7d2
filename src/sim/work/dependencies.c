#include "config.h"

#include "sim/work/dependencies.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/limits/rules.h"
#include "sim/work/workload.h"
#include "util/array.h"

#define NAME_SIZE 128

/* A task of an array goes by two names. */
struct named_job {
	const char *name;
	struct sim_job *job;
};

struct linker {
	struct workload *workload;
	struct job_list *jobs;
	bool all_ran;
	struct named_job *names; /* sorted */
	size_t name_count;
	struct key_index singletons; /* the last job of each user and name */
};

static int by_name(const void *left, const void *right)
{
	const struct named_job *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int list_names(struct linker *linker)
{
	ARRAY_CREATE(linker->names, 2 * linker->jobs->count);
	if (!linker->names)
		return -1;
	for (size_t i = 0; i < linker->jobs->count; i++) {
		struct sim_job *job = &linker->jobs->at[i];
		const char *names[] = { job->id, job_ties(job)->task };

		for (size_t n = 0; n < COUNT_OF(names); n++)
			if (names[n])
				linker->names[linker->name_count++] =
					(struct named_job){ names[n], job };
	}
	ARRAY_SORT(linker->names, linker->name_count, by_name);
	return 0;
}

/* Make the last condition wait for a job too. */
static int await(struct linker *linker, struct sim_job *job)
{
	struct workload *workload = linker->workload;
	struct dependencies *all = &workload->dependencies;
	struct job_ties *ties = workload_tie(workload, job);
	struct awaited *by = pool_alloc(workload->model->pool, sizeof(*by));

	if (!ties || !by)
		return -1;
	*by = (struct awaited){ all->condition_count - 1, ties->awaited };
	ties->awaited = by;
	all->conditions[by->condition].events++;
	return 0;
}

/* The same for all jobs whose names agree with this one in length bytes. */
static int await_named(struct linker *linker, const char *name, size_t length)
{
	size_t low = 0, high = linker->name_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(linker->names[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < linker->name_count &&
	       !strncmp(linker->names[low].name, name, length);
	     low++)
		if (await(linker, linker->names[low].job))
			return -1;
	return 0;
}

static int await_namesake(struct linker *linker, const struct sim_job *job)
{
	uint32_t key[] = { (uint32_t)job->assoc,
			   job_ties(job)->rules->name_key };
	int *last = key_index_slot(&linker->singletons, key, sizeof(key));

	if (!last)
		return -1;
	return *last < 0 ? 0 : await(linker, &linker->jobs->at[*last]);
}

static int await_targets(struct linker *linker, const struct sim_job *job,
			 const struct dependency *dependency)
{
	const char *own = job_ties(job)->task ? job_ties(job)->task : job->id;
	const char *task = own ? strchr(own, '_') : NULL;
	const char *target = dependency->job;
	char name[NAME_SIZE];

	if (!target)
		return await_namesake(linker, job);

	int array = (int)strcspn(target, "_");

	if (dependency->kind == AFTER_CORRESPONDING && task) {
		snprintf(name, sizeof(name), "%.*s%s", array, target, task);
		return await_named(linker, name, sizeof(name));
	}
	if (!strchr(target, '*'))
		return await_named(linker, target, strlen(target) + 1);
	snprintf(name, sizeof(name), "%.*s_", array, target);
	return await_named(linker, name, strlen(name));
}

/* Returns 1 if the condition is met already, 0 if not, or -1. */
static int add_condition(struct linker *linker, const struct sim_job *job,
			 const struct dependency *dependency)
{
	struct dependencies *all = &linker->workload->dependencies;

	if (ARRAY_PUSH(all->conditions, all->condition_count,
		       all->condition_room,
		       (struct condition){
			       .gate = all->gate_count,
			       .on_start = dependency->kind == AFTER_START,
			       .delay_secs = dependency->delay_secs,
		       }) < 0)
		return -1;
	if (!linker->all_ran &&
	    (dependency->failed || dependency->kind == AFTER_NOT_OK))
		return 0;
	if (await_targets(linker, job, dependency))
		return -1;
	return !all->conditions[all->condition_count - 1].events &&
	       (linker->all_ran || !dependency->job ||
		dependency->kind == AFTER_CORRESPONDING);
}

static int add_gate(struct linker *linker, const struct sim_job *job)
{
	struct dependencies *all = &linker->workload->dependencies;
	const struct job_rules *rules = job_ties(job)->rules;
	size_t missing = rules->any_dependency ? 1 : rules->dependency_count;

	for (size_t i = 0; i < rules->dependency_count; i++) {
		int met = add_condition(linker, job, &rules->dependencies[i]);

		if (met < 0)
			return -1;
		missing -= met && missing;
	}
	return ARRAY_PUSH(all->gates, all->gate_count, all->gate_room,
			  (struct gate){ missing });
}

static bool goes_task_by_task(const struct job_rules *rules)
{
	for (size_t i = 0; i < rules->dependency_count; i++)
		if (rules->dependencies[i].kind == AFTER_CORRESPONDING ||
		    rules->dependencies[i].kind == AFTER_SAME_NAME)
			return true;
	return false;
}

static int link_job(struct linker *linker, size_t index)
{
	struct sim_job *job = &linker->jobs->at[index];
	const struct job_rules *rules = job_ties(job)->rules;
	uint32_t key[] = { (uint32_t)job->assoc, rules ? rules->name_key : 0 };

	if (rules && rules->dependency_count && !(job->flags & JOB_RUNNING)) {
		bool shares = index && job_ties(job - 1)->rules == rules &&
			      !goes_task_by_task(rules);

		if (!shares && add_gate(linker, job))
			return -1;
		job->ties->gate =
			(int)linker->workload->dependencies.gate_count - 1;
	}
	if (!key[1])
		return 0;

	int *last = key_index_slot(&linker->singletons, key, sizeof(key));

	if (last)
		*last = (int)index;
	return last ? 0 : -1;
}

int dependencies_link(struct workload *workload, struct job_list *jobs,
		      bool all_ran)
{
	struct linker linker = { .workload = workload,
				 .jobs = jobs,
				 .all_ran = all_ran };
	bool any = false;

	for (size_t i = 0; i < jobs->count && !any; i++) {
		const struct job_rules *rules = job_ties(&jobs->at[i])->rules;

		any = rules && rules->dependency_count;
	}

	int result = any ? list_names(&linker) : 0;

	for (size_t i = 0; any && !result && i < jobs->count; i++)
		result = link_job(&linker, i);
	free(linker.names);
	key_index_release(&linker.singletons);
	return result;
}

void dependencies_release(struct dependencies *dependencies)
{
	free(dependencies->gates);
	free(dependencies->conditions);
}
