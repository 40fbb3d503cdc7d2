#include "config.h"

#include "sim/work/generator.h"

#include <math.h>
#include <stdio.h>

#define RUN_SHAPE 0.5
#define LIMIT_STEP_SECS 900
#define WIDTH_ODDS 0.5 /* of a width against the one of half its size */

static size_t count_users(const struct model *model)
{
	size_t count = 0;

	for (size_t i = 0; i < model->assoc_count; i++)
		count += model->assocs[i].kind == KIND_USER;
	return count;
}

static int invent_users(struct workload *workload)
{
	for (int i = 0; i < 16; i++) {
		char account[32], user[32];

		snprintf(account, sizeof(account), "account%d", i / 4 + 1);
		snprintf(user, sizeof(user), "user%d", i + 1);
		if (workload_assoc(workload, account, user, NULL) < 0)
			return -1;
	}
	return 0;
}

static int choose_users(struct generator *generator, struct workload *workload)
{
	const struct model *model = workload->model;

	if (!count_users(model) && invent_users(workload))
		return -1;

	int *users = pool_alloc(model->pool, count_users(model) * sizeof(int));

	if (!users)
		return -1;
	generator->users = users;
	for (size_t i = 0; i < model->assoc_count; i++)
		if (model->assocs[i].kind == KIND_USER)
			users[generator->user_count++] = (int)i;
	return 0;
}

static size_t largest_partition(const struct machine *machine, enum resource by)
{
	size_t best = 0;

	for (size_t i = 1; i < machine->partition_count; i++)
		if (machine->partitions[i].total.of[by] >
		    machine->partitions[best].total.of[by])
			best = i;
	return best;
}

static int choose_widths(struct generator *generator, struct workload *workload)
{
	enum resource by = workload->leading;
	size_t partition = largest_partition(&workload->machine, by);
	double size = workload->machine.partitions[partition].total.of[by];
	double odds = 0, work = 0;

	for (int i = 0; i < GENERATOR_WIDTHS_MAX; i++) {
		struct ask ask = { .partition = (int)partition, .qos = -1 };
		double width = ldexp(1, i);

		ask.total.of[RESOURCE_CPU] = ask.total.of[by] = width;
		if (workload_request(workload, &ask, NULL,
				     &generator->requests[i]))
			return -1;
		if (generator->requests[i] < 0 || (i && 2 * width > size))
			break;
		generator->weights[i] = pow(WIDTH_ODDS, i);
		odds += generator->weights[i];
		work += generator->weights[i] * width;
		generator->width_count++;
	}
	generator->mean_gap_secs = work / odds * generator->mean_run_secs /
				   (generator->load * size);
	generator->max_secs =
		workload->model->partitions[partition].max_time_secs;
	return 0;
}

int generator_prepare(struct generator *generator, struct workload *workload,
		      struct diag *err)
{
	if (workload->machine.total.of[RESOURCE_GPU] > 0)
		workload->leading = RESOURCE_GPU;
	if (choose_users(generator, workload) ||
	    choose_widths(generator, workload))
		return diag_no_memory(err);
	if (!generator->width_count)
		return diag_fail(err, "the cluster has no room for any job");
	if (!(generator->max_secs > 0))
		generator->max_secs = INFINITY;
	return 0;
}

/* Nearly Zipf's law: the n-th user submits in proportion to log(1 + 1/n). */
static int draw_user(const struct generator *generator, struct rng *rng)
{
	double count = (double)generator->user_count;
	double rank = fmin(pow(count + 1, rng_uniform(rng)), count);

	return generator->users[(size_t)rank - 1];
}

int generator_draw(const struct generator *generator, struct rng *rng,
		   struct job_list *jobs)
{
	struct sim_job job = { .recorded_wait_secs = NAN };

	for (size_t i = 0; i < generator->jobs; i++) {
		double run = ceil(rng_gamma(
			rng, RUN_SHAPE, generator->mean_run_secs / RUN_SHAPE));
		double asked = (run + 1) * (1 + 2 * rng_uniform(rng));

		job.limit_secs =
			fmin(ceil(asked / LIMIT_STEP_SECS) * LIMIT_STEP_SECS,
			     generator->max_secs);
		job.run_secs = fmin(fmax(run, 1), job.limit_secs);
		job.request = generator->requests[rng_weighted(
			rng, generator->weights, generator->width_count)];
		job.assoc = draw_user(generator, rng);
		if (job_list_add(jobs, &job))
			return -1;
		job.submit += rng_exponential(rng, generator->mean_gap_secs);
	}
	return 0;
}
