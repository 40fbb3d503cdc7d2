/* What the plugin needs of its host: slurmctld, the clock and the disk.
 *
 * This header includes Slurm's private headers, and hides all that differs
 * between Slurm's releases; no other file tests a release. settings.h keeps the
 * running policy, from slurm.conf and ticket.conf. clock.h tells the time, and
 * notices when the time of day jumps. disk.h reads and replaces whole files.
 * idmap.h finds the index of a record by its id or address, and prefetch.h asks
 * for Slurm's records before a loop reaches them.
 *
 * sshare loads the plugin too, so the controller's symbols are declared weak.
 */
#ifndef TICKET_HOST_COMPAT_H
#define TICKET_HOST_COMPAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

#define COMPAT_SINCE(major, minor, micro)                                      \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, micro))

#include "src/common/assoc_mgr.h"
#include "src/common/list.h"
#include "src/common/log.h"
#include "src/common/node_conf.h"
#include "src/common/read_config.h"
#include "src/common/slurmdb_defs.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/slurmctld.h"

#if COMPAT_SINCE(23, 2, 0)
#include "src/interfaces/accounting_storage.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/mcs.h"
#include "src/interfaces/priority.h"
#include "src/interfaces/site_factor.h"
typedef job_details_t compat_details_t;
typedef priority_factors_t compat_factors_t;
#else
#include "src/common/gres.h"
#include "src/common/site_factor.h"
#include "src/common/slurm_accounting_storage.h"
#include "src/common/slurm_mcs.h"
#include "src/common/slurm_priority.h"
typedef struct job_details compat_details_t;
typedef priority_factors_object_t compat_factors_t;
#endif

/* List in some releases, list_t * in others. */
typedef struct xlist compat_list_t;

/* sshare loads the plugin too, and has none of these. */
#pragma weak accounting_enforce
#pragma weak acct_db_conn
#pragma weak acct_policy_job_runnable_post_select
#pragma weak acct_policy_job_runnable_pre_select
#pragma weak calc_job_billable_tres
#pragma weak cluster_cpus
#pragma weak find_job_record
#pragma weak job_array_post_sched
#pragma weak job_array_pre_sched
#pragma weak job_limits_check
#pragma weak job_list
#pragma weak job_req_node_filter
#pragma weak last_job_update
#pragma weak last_part_update
#pragma weak license_job_test
#pragma weak lock_slurmctld
#pragma weak part_list
#pragma weak part_policy_valid_acct
#pragma weak resv_list
#pragma weak rs_node_bitmap
#pragma weak slurmctld_config
#pragma weak slurmctld_diag_stats
#pragma weak unlock_slurmctld
#pragma weak validate_operator

#if COMPAT_SINCE(25, 11, 0)
#define COMPAT_FINI_TYPE void
#define COMPAT_FINI_RESULT
#else
#define COMPAT_FINI_TYPE int
#define COMPAT_FINI_RESULT SLURM_SUCCESS
#endif

/* Up to 23.11 sprio may send filters for the plugin to apply. */
#if COMPAT_SINCE(24, 5, 0)
#define COMPAT_SPRIO_PARAMETERS uid_t uid
#define COMPAT_SPRIO_FILTER ((struct sprio_filter){ 0 })
#else
#define COMPAT_SPRIO_PARAMETERS priority_factors_request_msg_t *ask, uid_t uid
#define COMPAT_SPRIO_FILTER                                                    \
	(ask ? (struct sprio_filter){ ask->job_id_list, ask->uid_list,         \
				      ask->partitions }                        \
	     : (struct sprio_filter){ 0 })
#endif

/* Before 23.11.6 slurmctld never asks us to start the thread. */
#define COMPAT_HAS_THREAD_START COMPAT_SINCE(23, 11, 6)

/* Whether slurmctld holds the job, node and partition locks for sprio. */
#define COMPAT_SPRIO_IS_LOCKED COMPAT_SINCE(23, 2, 0)

#ifndef PRIORITY_FLAGS_MAX_TRES_GRES
#define PRIORITY_FLAGS_MAX_TRES_GRES 0
#endif

#ifndef PREEMPT_MODE_PRIORITY
#define PREEMPT_MODE_PRIORITY 0
#endif

#define say_error(...) error("priority/ticket: " __VA_ARGS__)
#define say_info(...) info("priority/ticket: " __VA_ARGS__)

/* How many items of a size fit in an array from xmalloc(), or in NULL. */
static inline size_t compat_length(const void *array, size_t size)
{
	return array ? xsize((void *)array) / size : 0;
}

bool compat_in_controller(void);

/* Whether this controller is in charge, and whoever gets the job lock next will
 * find the jobs recovered. */
bool compat_in_charge(void);

/* The nodes that JobSize=slurm divides by. */
int compat_node_count(void);

int compat_site_factor_start(void);
void compat_site_factor_reconfigure(void);
void compat_site_factor_stop(void);

/* Takes the association manager's user lock. */
bool compat_is_coordinator(uid_t uid, char *account);

/* From 26.05 slurmctld tests a heterogeneous job against the limits as it is
 * submitted, with a trial start and end. It books these on scratch counters,
 * except for the QOS of the partition, and lends the request as the allocation.
 */
static inline bool compat_is_submission_trial(const job_record_t *job)
{
	return job->tres_alloc_cnt && job->tres_alloc_cnt == job->tres_req_cnt;
}

/* Whether the record stands for more than one waiting task of an array. */
static inline bool compat_is_array_head(const job_record_t *job)
{
	return job->array_recs && job->array_recs->task_id_bitmap &&
	       job->array_recs->task_cnt > 1 && job->array_task_id == NO_VAL;
}

/* Make such a record that of its first task, with a new id, as the scheduler
 * does when it starts one. A new record has the other tasks and the old id.
 * Needs the job write lock. */
void compat_split_array(job_record_t *job);

/* The QOS that a job may choose from; NULL if it names only one. */
compat_list_t *compat_job_qos_list(const job_record_t *job);

/* The priorities of a job with several partitions or QOS, partition by
 * partition. NULL unless the job has an array of that count. */
uint32_t *compat_priorities(const job_record_t *job, size_t count);

/* Ask for that array's memory. */
void compat_priorities_prefetch(const job_record_t *job);

/* Whether that array must be made again because partitions have changed. */
bool compat_priorities_outdated(const job_record_t *job);

/* The same array to fill, made anew if need be. These three need the job write
 * lock. */
uint32_t *compat_priorities_make(job_record_t *job, size_t count);
void compat_priorities_drop(job_record_t *job);

/* Before 24.11 slurmctld sorts a job's partitions by tier now and then, without
 * telling us. So they must be in that order before they get priorities. */
#define COMPAT_SORTS_PARTITIONS (!COMPAT_SINCE(24, 11, 0))
void compat_sort_partitions(job_record_t *job);

/* A QOS's run-seconds for one job's user and account: from 24.05 there are two
 * such arrays, before it none. Returns how many. Needs the QOS write lock, as
 * does clearing them all. */
size_t compat_qos_run_secs(slurmdb_qos_rec_t *qos, const job_record_t *job,
			   uint64_t *counters[2]);
void compat_qos_clear_run_secs(slurmdb_qos_rec_t *qos);

/* One line of sprio, as a single block for xfree(), with its own room for
 * tres_count TRES. *factors points into it. qos may be NULL. */
priority_factors_object_t *compat_sprio_row(const job_record_t *job,
					    const char *partition,
					    slurmdb_qos_rec_t *qos,
					    size_t tres_count,
					    compat_factors_t **factors);

#endif
