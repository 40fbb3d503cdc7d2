/* Who in an account holds what, and who waits. */
#include "config.h"

#include "cmd/limits/allowance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/queue.h"
#include "util/array.h"
#include "util/compare.h"

static void add_gpus(struct member *member, struct gpus_held held)
{
	size_t at = 0;

	while (at < member->kind_count &&
	       (member->kinds[at].is_type != held.is_type ||
		strcmp(member->kinds[at].kind, held.kind) != 0))
		at++;
	if (at < member->kind_count)
		member->kinds[at].count += held.count;
	else if (at < GPU_KINDS_MAX)
		member->kinds[member->kind_count++] = held;
}

static void add_job(struct member *member, const struct waits *waits,
		    size_t row)
{
	const struct model *model = waits->model;
	const struct job *job = &model->jobs[row];
	double untyped = fmax(job->gpus, 0),
	       tasks = (double)job_task_count(job);

	if (job->phase != PHASE_RUNNING) {
		member->waiting += tasks;
		member->waiting_gpus += tasks * untyped;
		*(waits->rows[row].never
			  ? &member->never
			  : &member->by_cause[waits->rows[row].cause]) += tasks;
		return;
	}
	member->running++;
	member->gpus += untyped;
	member->cpus += fmax(job->cpus, 0);
	for (uint32_t i = 0; i < job->tres.count; i++) {
		const char *name = model->tres_names[job->tres.items[i].id];

		if (strncmp(name, "gres/gpu:", strlen("gres/gpu:")) != 0)
			continue;
		add_gpus(member,
			 (struct gpus_held){ strchr(name, ':') + 1, true,
					     job->tres.items[i].amount });
		untyped -= job->tres.items[i].amount;
	}
	if (untyped > 0 && job->partition >= 0)
		add_gpus(member, (struct gpus_held){
					 model->partitions[job->partition].name,
					 false, untyped });
}

static int by_owner(const void *left, const void *right, void *waits)
{
	const struct job *jobs = ((struct waits *)waits)->model->jobs;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	int order = compare_names(jobs[a].account, jobs[b].account);

	if (!order)
		order = compare_names(jobs[a].user, jobs[b].user);
	return order ? order : (a > b) - (a < b);
}

static int by_holdings(const void *left, const void *right)
{
	const struct member *a = left, *b = right;
	int order = compare_numbers(b->gpus, a->gpus);

	if (!order)
		order = compare_numbers(b->cpus, a->cpus);
	if (!order)
		order = compare_names(a->user, b->user);
	return order ? order : compare_names(a->account, b->account);
}

static bool belongs(const struct allowance *a, const struct job *job)
{
	const struct allowance_query *query = &a->query;

	if (!query->user)
		return account_is_within(a->waits->snapshot, job->account,
					 query->account);
	return !compare_names(job->user, query->user) &&
	       (!query->account ||
		!compare_names(job->account, query->account));
}

static int add_rows(struct allowance *a, const size_t *rows, size_t count)
{
	const struct job *jobs = a->waits->model->jobs;
	bool counts = false;

	for (size_t i = 0; i < count; i++) {
		const struct job *job = &jobs[rows[i]];
		bool is_new =
			!i ||
			compare_names(job->user, jobs[rows[i - 1]].user) ||
			compare_names(job->account, jobs[rows[i - 1]].account);

		if (is_new && (counts = belongs(a, job))) {
			if (ARRAY_PUSH(a->members, a->member_count,
				       a->member_room,
				       (struct member){ job->user,
							job->account }) < 0)
				return -1;
		}
		if (!counts)
			continue;
		add_job(&a->members[a->member_count - 1], a->waits, rows[i]);
		add_job(&a->total, a->waits, rows[i]);
	}
	return 0;
}

int members_find(struct allowance *a)
{
	const struct model *model = a->waits->model;
	size_t *rows = array_create(model->job_count, sizeof(*rows)), count = 0;
	int status;

	if (!rows)
		return -1;
	for (size_t i = 0; i < model->job_count; i++)
		if (a->waits->best[i] == i &&
		    model->jobs[i].phase != PHASE_FINISHED)
			rows[count++] = i;
	qsort_r(rows, count, sizeof(*rows), by_owner, a->waits);
	status = add_rows(a, rows, count);
	free(rows);
	ARRAY_SORT(a->members, a->member_count, by_holdings);
	return status;
}
