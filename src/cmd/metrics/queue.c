/* The gauges of jobs, GPUs and limits. */
#include "config.h"

#include "cmd/metrics/metrics.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/wait/fill.h"
#include "core/array_tasks.h"
#include "util/array.h"
#include "util/compare.h"

/* What one job, or all tasks of a waiting array, add to the gauges. */
struct counted_job {
	const char *account, *user;
	int partition;
	enum wait_cause cause; /* CAUSE_NONE while it runs */
	double tasks, gpus, wait_secs;
};

struct counted_jobs {
	struct counted_job *at;
	size_t count;
};

static struct counted_job count_job(const struct waits *waits, size_t row)
{
	const struct job *job = &waits->model->jobs[row];
	const struct wait *wait = &waits->rows[row];
	double tasks = fmax((double)array_tasks_count(job), 1);

	return (struct counted_job){
		.account = job->account,
		.user = job->user,
		.partition = job->partition,
		.cause = wait->cause,
		.tasks = tasks,
		.gpus = tasks * job->gpus,
		.wait_secs = wait_competes(wait)
				     ? waits->now - job->eligible_time
				     : 0,
	};
}

static int by_owner(const void *left, const void *right)
{
	const struct counted_job *a = left, *b = right;
	int order = compare_numbers(a->partition, b->partition);

	if (!order)
		order = compare_names(a->account, b->account);
	return order ? order : compare_names(a->user, b->user);
}

/* A job in several partitions counts once, where it fares best. */
static int count_jobs(struct counted_jobs *jobs, const struct waits *waits)
{
	const struct model *model = waits->model;

	jobs->count = 0;
	ARRAY_CREATE(jobs->at, model->job_count);
	if (!jobs->at)
		return -1;
	for (size_t row = 0; row < model->job_count; row++)
		if (waits->best[row] == row &&
		    model->jobs[row].phase != PHASE_FINISHED)
			jobs->at[jobs->count++] = count_job(waits, row);
	ARRAY_SORT(jobs->at, jobs->count, by_owner);
	return 0;
}

/* The GPUs that each account, or each user, holds or waits for. */
static void add_gpus(struct exposition *metrics, const struct model *model,
		     const struct counted_jobs *jobs, bool held, bool by_user)
{
	double gpus = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct counted_job *job = &jobs->at[i], *next = job + 1;

		if ((job->cause == CAUSE_NONE) == held)
			gpus += job->gpus;
		if (i + 1 < jobs->count && job->partition == next->partition &&
		    !compare_names(job->account, next->account) &&
		    !(by_user && compare_names(job->user, next->user)))
			continue;
		metric_sample(
			metrics,
			LABELS({ "account", job->account },
			       { "user", by_user ? job->user : NULL },
			       { "partition",
				 model_partition_name(model, job->partition) }),
			gpus);
		gpus = 0;
	}
}

static void add_gpu_gauges(struct exposition *metrics,
			   const struct metrics_input *input,
			   const struct counted_jobs *jobs)
{
	static const struct {
		const char *name, *help;
		bool held, by_user;
	} gauges[] = {
		{ "sticket_gpus_held", "The GPUs of an account's running jobs.",
		  true, false },
		{ "sticket_gpus_waiting",
		  "The GPUs that an account's pending jobs ask for.", false,
		  false },
		{ "sticket_user_gpus_held",
		  "The GPUs of a user's running jobs.", true, true },
		{ "sticket_user_gpus_waiting",
		  "The GPUs that a user's pending jobs ask for.", false, true },
	};

	for (size_t i = 0; i < COUNT_OF(gauges); i++) {
		if ((gauges[i].by_user && !input->users) ||
		    !(gauges[i].held ? input->waits->knows_running
				     : input->waits->knows_queue))
			continue;
		metric_begin(metrics, gauges[i].name, gauges[i].help);
		add_gpus(metrics, input->model, jobs, gauges[i].held,
			 gauges[i].by_user);
	}
}

struct partition_counts {
	double tasks[CAUSE_COUNT], oldest_secs;
};

static void add_counts(struct exposition *metrics, const struct waits *waits,
		       const struct partition_counts *counts)
{
	const struct partition *partitions = waits->model->partitions;
	size_t count = waits->model->partition_count;

	metric_begin(metrics, "sticket_jobs_running", "Running jobs.");
	for (size_t i = 0; waits->knows_running && i < count; i++)
		metric_sample(metrics,
			      LABELS({ "partition", partitions[i].name }),
			      counts[i].tasks[CAUSE_NONE]);
	if (!waits->knows_queue)
		return;
	metric_begin(metrics, "sticket_jobs_waiting",
		     "Pending jobs and array tasks, by what they wait for.");
	for (size_t i = 0; i < count; i++)
		for (int cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++)
			metric_sample(
				metrics,
				LABELS({ "partition", partitions[i].name },
				       { "cause", wait_cause_name(cause) }),
				counts[i].tasks[cause]);
	metric_begin(metrics, "sticket_oldest_wait_seconds",
		     "The longest wait among the jobs that compete for nodes.");
	for (size_t i = 0; !isnan(waits->now) && i < count; i++)
		metric_sample(metrics,
			      LABELS({ "partition", partitions[i].name }),
			      counts[i].oldest_secs);
}

static int add_partition_gauges(struct exposition *metrics,
				const struct waits *waits,
				const struct counted_jobs *jobs)
{
	const struct model *model = waits->model;
	SCRATCH(struct partition_counts, counts, model->partition_count);

	if (!counts)
		return -1;
	for (size_t i = 0; i < jobs->count; i++) {
		const struct counted_job *job = &jobs->at[i];

		if (job->partition < 0)
			continue;
		counts[job->partition].tasks[job->cause] += job->tasks;
		counts[job->partition].oldest_secs = fmax(
			counts[job->partition].oldest_secs, job->wait_secs);
	}
	metric_begin(metrics, "sticket_partition_gpus",
		     "The GPUs of a partition's nodes.");
	for (size_t i = 0; i < model->partition_count; i++)
		metric_sample(
			metrics,
			LABELS({ "partition", model->partitions[i].name }),
			model->partitions[i].gpus);
	add_counts(metrics, waits, counts);
	return 0;
}

static int add_limits(struct exposition *metrics,
		      const struct metrics_input *input)
{
	static const char *const kinds[] = { [OWNER_ASSOC] = "association",
					     [OWNER_QOS] = "qos",
					     [OWNER_PARTITION] = "partition" };
	struct limit_fills fills = { NULL };
	int status = limit_fills_all(input->waits, &fills);

	metric_begin(metrics, "sticket_limit_used_ratio",
		     "What is used of a limit, over what it allows.");
	for (size_t i = 0; !status && i < fills.count; i++) {
		const struct limit_fill *fill = &fills.items[i];
		int tres = fill->limit.tres;

		if (fill->user && !input->users)
			continue;
		metric_sample(
			metrics,
			LABELS({ "limit", limit_types[fill->limit.kind].name },
			       { "kind", kinds[fill->limit.owner_kind] },
			       { "owner", fill->owner },
			       { "account", fill->account },
			       { "user", fill->user },
			       { "tres",
				 tres < 0 ? NULL
					  : input->model->tres_names[tres] }),
			fill->fraction);
	}
	free(fills.items);
	return status;
}

void metrics_of_queue(struct exposition *metrics,
		      const struct metrics_input *input)
{
	struct counted_jobs jobs;

	if (count_jobs(&jobs, input->waits) ||
	    add_partition_gauges(metrics, input->waits, &jobs) ||
	    add_limits(metrics, input))
		metrics->out->failed = true;
	add_gpu_gauges(metrics, input, &jobs);
	free(jobs.at);
}
