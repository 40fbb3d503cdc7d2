/* Usage: pass-submit queue|arrays|allocate FIRST COUNT [STOP_FILE]
 *
 * Submit jobs FIRST to FIRST + COUNT - 1 of the benchmark's workload, as root,
 * or until STOP_FILE exists. Reads lines of "UID ACCOUNT", and prints
 * when each submission began and ended, in milliseconds. */
#include <slurm/slurm.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ASSOCS_MAX 200000
#define TRIES 5

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
#define GPUS "gres/gpu"
#else
#define GPUS "gres:gpu"
#endif

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
#define JOB_ID step_id.job_id
#else
#define JOB_ID job_id
#endif

static struct {
	uint32_t uid;
	char account[32];
} assocs[ASSOCS_MAX];

static size_t read_assocs(void)
{
	char line[64], *rest;
	size_t count = 0;

	for (; count < ASSOCS_MAX && fgets(line, sizeof(line), stdin);
	     count++) {
		assocs[count].uid = (uint32_t)strtoul(line, &rest, 10);
		sscanf(rest, "%31s", assocs[count].account);
	}
	return count;
}

static double now_ms(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static uint32_t last_id;

/* A quarter ask for GPUs, and a tenth for three partitions. */
static int queue(job_desc_msg_t *job, size_t number)
{
	static char *environment[] = { "A=1" };
	submit_response_msg_t *reply;

	job->script = "#!/bin/sh\n:\n";
	job->environment = environment;
	job->env_size = 1;
	job->min_cpus = job->num_tasks = 1 + number % 17;
	job->qos = number % 3 ? "normal" : "high";
	job->partition = number % 10 == 0 ? "cpu,gpu,long"
			 : number % 4     ? "cpu"
					  : "gpu";
	if (number % 4 == 0)
		job->tres_per_node = number % 8 ? GPUS ":1" : GPUS ":4";
	if (slurm_submit_batch_job(job, &reply))
		return -1;
	last_id = reply->JOB_ID;
	slurm_free_submit_response_response_msg(reply);
	return 0;
}

/* Every other job is an array, and the next one depends on it. */
static int queue_arrays(job_desc_msg_t *job, size_t number)
{
	static char dependency[32];

	if (last_id && number % 2) {
		snprintf(dependency, sizeof(dependency), "afterok:%u", last_id);
		job->dependency = dependency;
	} else {
		job->array_inx = "1-4";
	}
	return queue(job, number);
}

/* An allocation is a running job that needs no process. */
static int allocate(job_desc_msg_t *job, size_t number)
{
	resource_allocation_response_msg_t *reply;

	(void)number;
	job->min_cpus = job->num_tasks = 1;
	job->pn_min_memory = 1;
	job->partition = "run";
	if (slurm_allocate_resources(job, &reply))
		return -1;
	slurm_free_resource_allocation_response_msg(reply);
	return 0;
}

/* On a busy machine munged may hang up on a client, which then tries again. */
static int submit(const char *kind, job_desc_msg_t *job, size_t number)
{
	int (*send)(job_desc_msg_t *, size_t) = !strcmp(kind, "queue") ? queue
						: !strcmp(kind, "arrays")
							? queue_arrays
							: allocate;

	for (int try = 0; try < TRIES; try++) {
		if (!send(job, number))
			return 0;
		slurm_perror("pass-submit");
		sleep(1);
	}
	return -1;
}

int main(int argc, char **argv)
{
	size_t assoc_count = argc < 4 ? 0 : read_assocs();

	if (!assoc_count) {
		fputs("pass-submit: bad usage\n", stderr);
		return 2;
	}
	signal(SIGPIPE, SIG_IGN);
	slurm_init(NULL);

	size_t number = strtoul(argv[2], NULL, 10);
	size_t end = number + strtoul(argv[3], NULL, 10);
	for (; number < end && !(argv[4] && !access(argv[4], F_OK)); number++) {
		size_t pick = number * 1000003 % assoc_count;
		double began = now_ms();
		job_desc_msg_t job;

		slurm_init_job_desc_msg(&job);
		job.user_id = job.group_id = assocs[pick].uid;
		job.account = assocs[pick].account;
		job.name = "bench";
		job.work_dir = "/";
		job.time_limit = 7 * 24 * 60 + number % 5;
		if (submit(argv[1], &job, number))
			return 1;
		printf("{\"began\": %f, \"ended\": %f}\n", began, now_ms());
	}
	slurm_fini();
	return 0;
}
