/* site_factor/counting, for the tests: a job starts with 100, and each update
 * gives a pending job 1 more. */
#include "config.h"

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

static int count(void *item, void *unused)
{
	job_record_t *job = item;

	(void)unused;
	if (IS_JOB_PENDING(job))
		job->site_factor++;
	return 0;
}

void site_factor_p_update(void)
{
	list_for_each(job_list, count, NULL);
}
