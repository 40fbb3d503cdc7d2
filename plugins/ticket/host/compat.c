#include "config.h"

#include "host/compat.h"

#include <string.h>

#include "host/prefetch.h"

#if defined(HAVE_JOB_RECORD_T_PRIO_MULT)
#define MULTI prio_mult
#elif defined(HAVE_JOB_RECORD_T_PART_PRIO)
#define MULTI part_prio
#endif

#ifdef HAVE_JOB_RECORD_T_QOS_LIST
#define MULTI_NAMES priority_array_names
#else
#define MULTI_NAMES priority_array_parts
#endif

#ifdef MULTI
#pragma weak part_list_to_xstr
#endif

bool compat_in_controller(void)
{
	return &job_list != NULL;
}

#if COMPAT_SINCE(23, 11, 0)

bool compat_in_charge(void)
{
	return job_list && !slurmctld_config.shutdown_time;
}

#else

/* The plugin may be loaded on demand, early in start-up or even after a backup
 * has given up control. This is 0 until the jobs have been recovered. */
extern time_t control_time __attribute__((weak));

bool compat_in_charge(void)
{
	return control_time && !slurmctld_config.shutdown_time;
}

#endif

int compat_node_count(void)
{
#if COMPAT_SINCE(23, 2, 0)
	return active_node_record_count;
#else
	return node_record_count;
#endif
}

int compat_site_factor_start(void)
{
#if COMPAT_SINCE(23, 2, 0)
	return site_factor_g_init();
#else
	return site_factor_plugin_init();
#endif
}

void compat_site_factor_reconfigure(void)
{
#if !COMPAT_SINCE(23, 11, 0)
	site_factor_g_reconfig();
#endif
}

void compat_site_factor_stop(void)
{
#if COMPAT_SINCE(23, 2, 0)
	site_factor_g_fini();
#else
	site_factor_plugin_fini();
#endif
}

bool compat_is_coordinator(uid_t uid, char *account)
{
#if COMPAT_SINCE(23, 11, 0)
	return assoc_mgr_is_user_acct_coord(acct_db_conn, uid, account, false);
#else
	return assoc_mgr_is_user_acct_coord(acct_db_conn, uid, account);
#endif
}

void compat_split_array(job_record_t *job)
{
	job_array_pre_sched(job);
#if COMPAT_SINCE(24, 11, 0)
	job_array_post_sched(job, true);
#else
	job_array_post_sched(job);
#endif
}

compat_list_t *compat_job_qos_list(const job_record_t *job)
{
#ifdef HAVE_JOB_RECORD_T_QOS_LIST
	return job->qos_list;
#else
	(void)job;
	return NULL;
#endif
}

uint32_t *compat_priorities(const job_record_t *job, size_t count)
{
#ifdef MULTI
	uint32_t *array = job->MULTI ? job->MULTI->priority_array : NULL;
#else
	uint32_t *array = job->priority_array;
#endif
	return compat_length(array, sizeof(*array)) == count ? array : NULL;
}

void compat_priorities_prefetch(const job_record_t *job)
{
#ifdef MULTI
	/* The two were allocated one after the other. */
	prefetch_array(job->MULTI, sizeof(*job->MULTI));
#else
	prefetch_array(job->priority_array, 3 * sizeof(uint32_t));
#endif
}

bool compat_priorities_outdated(const job_record_t *job)
{
#ifdef MULTI
	return !job->MULTI || job->MULTI->last_update < last_part_update;
#else
	(void)job;
	return false;
#endif
}

uint32_t *compat_priorities_make(job_record_t *job, size_t count)
{
	uint32_t *array = compat_priorities(job, count);

	if (array && !compat_priorities_outdated(job))
		return array;
	compat_priorities_drop(job);
	array = xcalloc(count, sizeof(*array));
#ifdef MULTI
	job->MULTI = xmalloc(sizeof(*job->MULTI));
	job->MULTI->priority_array = array;
	job->MULTI->last_update = time(NULL);
	if (job->part_ptr_list)
		job->MULTI->MULTI_NAMES = part_list_to_xstr(job->part_ptr_list);
#else
	job->priority_array = array;
#endif
	return array;
}

void compat_priorities_drop(job_record_t *job)
{
#ifdef MULTI
	if (!job->MULTI)
		return;
	xfree(job->MULTI->priority_array);
	xfree(job->MULTI->MULTI_NAMES);
	xfree(job->MULTI);
#else
	xfree(job->priority_array);
#endif
}

void compat_sort_partitions(job_record_t *job)
{
#if COMPAT_SORTS_PARTITIONS
	if (job->part_ptr_list)
		list_sort(job->part_ptr_list, priority_sort_part_tier);
#else
	(void)job;
#endif
}

#ifdef HAVE_SLURMDB_USED_LIMITS_T_TRES_RUN_SECS

#pragma weak acct_policy_get_acct_used_limits
#pragma weak acct_policy_get_user_used_limits

size_t compat_qos_run_secs(slurmdb_qos_rec_t *qos, const job_record_t *job,
			   uint64_t *counters[2])
{
	slurmdb_used_limits_t *account, *user;

	if (!job->assoc_ptr)
		return 0;
	account = acct_policy_get_acct_used_limits(&qos->usage->acct_limit_list,
						   job->assoc_ptr->acct);
	user = acct_policy_get_user_used_limits(&qos->usage->user_limit_list,
						job->user_id);
	counters[0] = account->tres_run_secs;
	counters[1] = user->tres_run_secs;
	return 2;
}

static int clear_run_secs(void *item, void *unused)
{
	slurmdb_used_limits_t *used = item;

	(void)unused;
	if (used->tres_run_secs)
		memset(used->tres_run_secs, 0, xsize(used->tres_run_secs));
	return 0;
}

void compat_qos_clear_run_secs(slurmdb_qos_rec_t *qos)
{
	if (qos->usage->acct_limit_list)
		list_for_each(qos->usage->acct_limit_list, clear_run_secs,
			      NULL);
	if (qos->usage->user_limit_list)
		list_for_each(qos->usage->user_limit_list, clear_run_secs,
			      NULL);
}

#else

size_t compat_qos_run_secs(slurmdb_qos_rec_t *qos, const job_record_t *job,
			   uint64_t *counters[2])
{
	(void)qos;
	(void)job;
	counters[0] = counters[1] = NULL;
	return 0;
}

void compat_qos_clear_run_secs(slurmdb_qos_rec_t *qos)
{
	(void)qos;
}

#endif

struct sprio_block {
	priority_factors_object_t row;
#if COMPAT_SINCE(23, 2, 0)
	priority_factors_t factors;
#endif
	double tres[]; /* points, weights, and then the partition's name */
};

priority_factors_object_t *compat_sprio_row(const job_record_t *job,
					    const char *partition,
					    slurmdb_qos_rec_t *qos,
					    size_t tres_count,
					    compat_factors_t **factors)
{
	/* 22.05 sends the rows after its locks are gone, so names are copied.
	 */
	size_t name_size = strlen(partition) + 1;
	struct sprio_block *block = xmalloc(
		sizeof(*block) + 2 * tres_count * sizeof(double) + name_size);
	priority_factors_object_t *row = &block->row;

	row->partition =
		memcpy(block->tres + 2 * tres_count, partition, name_size);
	row->user_id = job->user_id;
#ifdef HAVE_PRIORITY_FACTORS_OBJECT_T_STEP_ID
	row->step_id = job->step_id;
#else
	row->job_id = job->job_id;
#endif
#if COMPAT_SINCE(23, 2, 0)
	row->account = job->account;
	row->qos = qos ? qos->name : NULL;
	*factors = row->prio_factors = &block->factors;
#else
	(void)qos;
	*factors = row;
#endif
	if (tres_count) {
		(*factors)->tres_cnt = (uint32_t)tres_count;
		(*factors)->priority_tres = block->tres;
		(*factors)->tres_weights = block->tres + tres_count;
	}
	return row;
}
