/* The entry points that Slurm calls. The comment above each names the locks
 * that its caller holds. pass.h says how the plugin's parts work together. */
#include "config.h"

#include "publish/published.h"
#include "usage/accounting.h"
#include "guard/lifts.h"
#include "host/compat.h"
#include "core/rank/rank.h"
#include "host/settings.h"
#include "publish/sprio.h"
#include "worker.h"

#pragma GCC visibility push(default)

const char plugin_name[] = "Priority TICKET plugin";
const char plugin_type[] = "priority/ticket";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* Slurm looks these up by name. A release ignores those that it lacks. */
int init(void);
COMPAT_FINI_TYPE fini(void);
void priority_p_thread_start(void);
uint32_t priority_p_recover(uint32_t boost);
void priority_p_reconfig(bool reread);
uint32_t priority_p_set(uint32_t last_priority, job_record_t *job);
void priority_p_job_end(job_record_t *job);
void priority_p_set_assoc_usage(slurmdb_assoc_rec_t *assoc);
double priority_p_calc_fs_factor(long double usage, long double shares);
compat_list_t *priority_p_get_priority_factors_list(COMPAT_SPRIO_PARAMETERS);

#pragma GCC visibility pop

/* The caller's locks depend on the release, so init() takes none. */
int init(void)
{
	struct settings settings;

	if (!compat_in_controller())
		return SLURM_SUCCESS;
	if (settings_start() || compat_site_factor_start())
		return SLURM_ERROR;
	settings_get(&settings);
	accounting_open(&settings);
	if (!COMPAT_HAS_THREAD_START && worker_start())
		return SLURM_ERROR;
	return SLURM_SUCCESS;
}

/* No locks. */
COMPAT_FINI_TYPE fini(void)
{
	slurmctld_lock_t locks = { .job = WRITE_LOCK };

	if (compat_in_controller()) {
		worker_stop();
		lock_slurmctld(locks);
		published_clear();
		lifts_clear();
		accounting_release();
		unlock_slurmctld(locks);
		compat_site_factor_stop();
	}
	return COMPAT_FINI_RESULT;
}

/* Write locks on configuration, jobs, nodes and partitions. */
void priority_p_thread_start(void)
{
	if (worker_start())
		fatal("priority/ticket cannot account for usage without its "
		      "thread");
}

/* No locks. The first pass scores the recovered jobs, so they need no boost. */
uint32_t priority_p_recover(uint32_t boost)
{
	(void)boost;
	return 0;
}

/* No locks after 'scontrol reconfigure'; otherwise configuration write. */
void priority_p_reconfig(bool reread)
{
	if (reread)
		settings_reload();
	else
		settings_refresh();
	compat_site_factor_reconfigure();
	worker_request(reread ? WANT_RESTART : WANT_RANKING);
}

/* Job write, and at least read on nodes and partitions. */
uint32_t priority_p_set(uint32_t last_priority, job_record_t *job)
{
	bool outdated = false;
	uint32_t priority;

	(void)last_priority;
	site_factor_g_set(job);
	priority = published_set(job, &outdated);
	lifts_after_update(job, priority);
	if (outdated)
		worker_request(WANT_RANKING);
	return priority;
}

/* Job write. */
void priority_p_job_end(job_record_t *job)
{
	accounting_end_job(job);
}

/* Association read at most. Slurm calls this for an association that no pass
 * has ranked yet. */
void priority_p_set_assoc_usage(slurmdb_assoc_rec_t *assoc)
{
	(void)assoc;
	worker_request(WANT_RANKING);
}

/* No locks to rely on: sshare calls this too, under NO_FAIR_TREE. */
double priority_p_calc_fs_factor(long double usage, long double shares)
{
	if (fuzzy_equal(usage, NO_VAL))
		return 0;
	return rank_classic_factor((double)usage, (double)shares,
				   slurm_conf.fs_dampening_factor);
}

/* No locks in 22.05; later, read on jobs, nodes, partitions and QOS. */
compat_list_t *priority_p_get_priority_factors_list(COMPAT_SPRIO_PARAMETERS)
{
	slurmctld_lock_t locks = { .job = READ_LOCK, .part = READ_LOCK };
	compat_list_t *rows;

	if (!COMPAT_SPRIO_IS_LOCKED)
		lock_slurmctld(locks);
	rows = sprio_list(uid, COMPAT_SPRIO_FILTER);
	if (!COMPAT_SPRIO_IS_LOCKED)
		unlock_slurmctld(locks);
	return rows;
}
