/* Which rows the names in a question stand for. */
#include "config.h"

#include "cmd/explain/explain.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/lookup.h"
#include "util/array.h"

struct chooser {
	struct explanation *explanation;
	const struct model *model;
	int partition; /* asked for, or -1 */
	struct diag *err;
};

/* What one name stands for. */
struct candidates {
	struct matches assocs, jobs;
};

static bool is_better(const struct chooser *chooser, int a, int b)
{
	const struct position_entry *queue = chooser->explanation->queue;

	if (b < 0)
		return true;
	if (queue[a].competes != queue[b].competes)
		return queue[a].competes;
	return queue[a].place &&
	       (!queue[b].place || queue[a].place < queue[b].place);
}

/* The best placed of some rows in a partition and of an association; -1 for
 * either means any. */
static int best_job(const struct chooser *chooser, const struct matches *jobs,
		    int partition, int assoc)
{
	int best = -1;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &chooser->model->jobs[jobs->items[i]];

		if ((partition < 0 || job->partition == partition) &&
		    (assoc < 0 || job->assoc == assoc) &&
		    is_better(chooser, jobs->items[i], best))
			best = jobs->items[i];
	}
	return best;
}

/* Keep the rows in the partition asked for; of a user, the pending ones. */
static void filter_jobs(const struct chooser *chooser, struct matches *jobs)
{
	size_t kept = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &chooser->model->jobs[jobs->items[i]];

		if ((chooser->partition < 0 ||
		     job->partition == chooser->partition) &&
		    (chooser->explanation->query.of_job ||
		     job->phase < PHASE_RUNNING))
			jobs->items[kept++] = jobs->items[i];
	}
	jobs->count = kept;
}

static int find_jobs_of_assocs(const struct chooser *chooser,
			       struct candidates *found)
{
	const struct model *model = chooser->model;
	struct matches *jobs = &found->jobs;

	if (ARRAY_RESERVE(jobs->items, jobs->room, model->job_count + 1) < 0)
		return diag_no_memory(chooser->err);
	for (size_t i = 0; i < model->job_count; i++)
		for (size_t k = 0; k < found->assocs.count; k++)
			if (model->jobs[i].assoc == found->assocs.items[k])
				jobs->items[jobs->count++] = (int)i;
	return 0;
}

static int find_candidates(const struct chooser *chooser, const char *name,
			   struct candidates *found)
{
	const struct model *model = chooser->model;
	int result = 0;

	if (chooser->explanation->query.of_job)
		result = lookup_job(model, name, &found->jobs, chooser->err);
	else if (lookup_all(model, name, PREFER_USER, &found->assocs,
			    chooser->err) == 0)
		result = find_jobs_of_assocs(chooser, found);
	/* sprio alone knows users too; if not this one, err stands. */
	else if (lookup_jobs_of(model, name, &found->jobs, chooser->err) < 0 ||
		 !found->jobs.count)
		return -1;
	if (result < 0)
		return -1;
	filter_jobs(chooser, &found->jobs);
	if (found->jobs.count || found->assocs.count)
		return 0;
	if (chooser->partition < 0)
		return diag_fail(chooser->err, "%s has no pending job", name);
	return diag_fail(chooser->err, "%s is not queued in partition %s", name,
			 model->partitions[chooser->partition].name);
}

static void set_side(const struct chooser *chooser, int assoc, int job)
{
	struct explanation *explanation = chooser->explanation;
	const struct explain_query *query = &explanation->query;
	const struct model *model = chooser->model;
	struct explained *side = &explanation->sides[explanation->side_count++];

	*side = (struct explained){ assoc, job };
	if (job < 0) {
		side->name = lookup_label(model, assoc);
		return;
	}
	side->row = &model->jobs[job];
	side->assoc = side->row->assoc;
	side->name = lookup_owner(model, side->row);
	side->partition = model_partition_name(model, side->row->partition);
	side->job_name = job_name_of(side->row);
	if (query->of_job)
		snprintf(side->job_name.text, sizeof(side->job_name.text), "%s",
			 query->rival && side != explanation->sides
				 ? query->rival
				 : query->subject);
}

static void choose_alone(const struct chooser *chooser,
			 const struct candidates *found)
{
	int best = best_job(chooser, &found->jobs, -1, -1);

	for (size_t i = 0; i < found->assocs.count; i++)
		set_side(chooser, found->assocs.items[i],
			 best_job(chooser, &found->jobs, -1,
				  found->assocs.items[i]));
	if (found->assocs.count)
		return;
	set_side(chooser, -1, best);
	if (!chooser->explanation->query.of_job)
		return;
	for (size_t i = 0; i < found->jobs.count; i++)
		if (found->jobs.items[i] != best)
			set_side(chooser, -1, found->jobs.items[i]);
}

/* A partition in which both have a job, or -1. */
static int common_partition(const struct chooser *chooser,
			    const struct candidates found[2])
{
	for (int at = 0; at < (int)chooser->model->partition_count; at++)
		if (best_job(chooser, &found[0].jobs, at, -1) >= 0 &&
		    best_job(chooser, &found[1].jobs, at, -1) >= 0)
			return at;
	return -1;
}

static int choose_pair(const struct chooser *chooser,
		       const struct candidates found[2])
{
	const struct explanation *explanation = chooser->explanation;
	const struct explain_query *query = &explanation->query;
	const struct explained *sides = explanation->sides;
	int partition = common_partition(chooser, found);

	for (int i = 0; i < 2; i++) {
		int job = best_job(chooser, &found[i].jobs, partition, -1);
		int assoc = -1;

		if (job < 0)
			assoc = lookup_assoc(chooser->model,
					     i ? query->rival : query->subject,
					     PREFER_USER, query->partition,
					     chooser->err);
		if (job < 0 && assoc < 0)
			return -1;
		set_side(chooser, assoc, job);
	}
	if (sides[0].job == sides[1].job && sides[0].assoc == sides[1].assoc)
		return diag_fail(chooser->err, "%s and %s are one and the same",
				 query->subject, query->rival);
	return 0;
}

static int choose(const struct chooser *chooser, struct candidates found[2])
{
	struct explanation *explanation = chooser->explanation;
	const struct explain_query *query = &explanation->query;

	if (find_candidates(chooser, query->subject, &found[0]) < 0 ||
	    (query->rival &&
	     find_candidates(chooser, query->rival, &found[1]) < 0))
		return -1;
	ARRAY_CREATE(explanation->sides,
		     2 + (query->of_job ? found[0].jobs.count
					: found[0].assocs.count));
	if (!explanation->sides)
		return diag_no_memory(chooser->err);
	if (query->rival)
		return choose_pair(chooser, found);
	choose_alone(chooser, &found[0]);
	return 0;
}

int explain_choose(struct explanation *explanation, struct diag *err)
{
	struct chooser chooser = { explanation, explanation->model, -1, err };
	const char *partition = explanation->query.partition;
	struct candidates found[2] = { 0 };
	int result;

	if (partition)
		chooser.partition =
			model_find_partition(chooser.model, partition);
	result = choose(&chooser, found);
	for (int i = 0; i < 2; i++) {
		free(found[i].assocs.items);
		free(found[i].jobs.items);
	}
	return result;
}
