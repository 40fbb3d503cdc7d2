/* site_factor/counting, for the tests: a job starts with 100, and each update
 * gives a pending job 1 more. A job whose comment names another of its members
 * has that member changed instead, 1000 s after its submission. */
#include "config.h"

#include <string.h>

#include "slurm/slurm.h"
#include "src/slurmctld/slurmctld.h"

#pragma GCC visibility push(default)

const char plugin_name[] = "Counting site factor";
const char plugin_type[] = "site_factor/counting";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void);
int fini(void);
void site_factor_p_reconfig(void);
void site_factor_p_set(job_record_t *job);
void site_factor_p_update(void);

#pragma GCC visibility pop

int init(void)
{
	return SLURM_SUCCESS;
}

int fini(void)
{
	return SLURM_SUCCESS;
}

void site_factor_p_reconfig(void)
{
}

void site_factor_p_set(job_record_t *job)
{
	job->site_factor = NICE_OFFSET + 100;
}

/* Late enough for the job's scores to be in reuse. */
static bool is_time(const job_record_t *job)
{
	return time(NULL) > job->details->submit_time + 1000;
}

static int count(void *item, void *unused)
{
	job_record_t *job = item;

	(void)unused;
	if (!IS_JOB_PENDING(job))
		return 0;
	if (!job->comment)
		job->site_factor++;
	else if (!strcmp(job->comment, "time_limit") && is_time(job))
		job->time_limit = 600;
	else if (!strcmp(job->comment, "total_cpus") && is_time(job))
		job->total_cpus = 16;
	else if (!strcmp(job->comment, "nice") && is_time(job))
		job->details->nice = NICE_OFFSET + 50;
	return 0;
}

void site_factor_p_update(void)
{
	list_for_each(job_list, count, NULL);
}
