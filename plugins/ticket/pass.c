#include "config.h"

#include "pass.h"

#include <stdlib.h>

#include "usage/accounting.h"
#include "pass_score.h"
#include "publish/backfill.h"
#include "copy/assoc_copy.h"

static int find_and_account(struct pass *pass, enum pass_kind kind)
{
	bool accounts = kind != PASS_RANKING && slurm_with_slurmdbd();
	int status;

	timing_lock(&pass->timing, READ_LOCK);
	pass->scanned = time(NULL);
	pass->job_update = last_job_update;
	pass->jobs_started = slurmctld_diag_stats.jobs_started;
	if (kind != PASS_RANKING)
		pass->aged = pass->scanned;
	if (accounts)
		accounting_begin();
	published_watch();
	status = job_scan_all(&pass->scan, &pass->result.jobs, &pass->timing);
	published_forbid_reuse(&pass->result.jobs);
	timing_unlock(&pass->timing, READ_LOCK);
	timing_charge(&pass->timing, STAGE_FIND);
	if (accounts && !status)
		status = accounting_update(&pass->settings.policy, &pass->scan,
					   kind == PASS_RESTART, &pass->timing);
	timing_charge(&pass->timing, STAGE_ACCOUNT);
	return status;
}

static void update_site_factors(struct pass *pass)
{
	timing_lock(&pass->timing, WRITE_LOCK);
	site_factor_g_update();
	timing_unlock(&pass->timing, WRITE_LOCK);
	timing_charge(&pass->timing, STAGE_ACCOUNT);
}

/* Bring the result's cluster copy up to date. On failure it is left NULL. */
static int copy_cluster(struct pass *pass, struct diag *err)
{
	slurmctld_lock_t locks = { .node = READ_LOCK, .part = READ_LOCK };
	struct cluster_copy **kept = &pass->result.cluster, *begun;

	lock_slurmctld(locks);
	begun = cluster_copy_begin(&pass->settings.policy, err);
	unlock_slurmctld(locks);
	if (begun && *kept && cluster_copy_renew(*kept, begun)) {
		cluster_copy_destroy(begun);
		return 0;
	}
	cluster_copy_destroy(*kept);
	*kept = begun;
	if (begun && !cluster_copy_finish(begun, err))
		return 0;
	cluster_copy_destroy(begun);
	*kept = NULL;
	return -1;
}

static int copy_tree(struct pass *pass, struct diag *err)
{
	struct pass_result *result = &pass->result;

	if (copy_cluster(pass, err))
		return -1;
	pass->guarded |= cluster_copy_guards(result->cluster);
	pass->takes_turns = result->cluster->takes_turns;
	result->scoring =
		(struct scoring){ result->cluster, time(NULL), pass->aged,
				  pass->guarded ? FLOOR_UNLIFTED : FLOOR_KEPT,
				  !pass->side };
	timing_charge(&pass->timing, STAGE_TREE);
	return 0;
}

/* Called right after ranking, while the associations are still in the cache. */
static void publish_shares(struct pass *pass)
{
	const struct cluster_copy *cluster = pass->result.cluster;

	assoc_copy_publish(cluster);
	pass->fingerprint = cluster->fingerprint;
	pass->assoc_count = cluster->model->assoc_count;
	timing_charge(&pass->timing, STAGE_SHARES);
}

static void report_faults(const struct scoring *scoring)
{
	if (scoring->overflows.count)
		say_error("the priority of %zu job(s), JobId=%u first, exceeds "
			  "32 bits and is cut to %u; lower the weights",
			  scoring->overflows.count, scoring->overflows.first_id,
			  JOB_PRIORITY_MAX);
	if (scoring->formula_faults.count)
		say_error("Formula failed for %zu job(s), JobId=%u first, and "
			  "counts as 0 for them",
			  scoring->formula_faults.count,
			  scoring->formula_faults.first_id);
}

static void report_stale(struct faults stale)
{
	if (stale.count)
		say_error("%zu job(s), JobId=%u first, had changed unnoticed, "
			  "and had an outdated priority for up to %d passes",
			  stale.count, stale.first_id, REREAD_PASSES);
}

/* Returns the count of changed priorities, or -1. */
static long publish(struct pass *pass, bool *settled)
{
	long changes;

	timing_lock(&pass->timing, WRITE_LOCK);
	changes = published_replace(&pass->result, &pass->timing);
	if (changes >= 0) {
		pass->side = !pass->side;
		pass->guarded = cluster_copy_guards(published_cluster());
	}
	*settled = changes >= 0 &&
		   cluster_copy_has_all_partitions(published_cluster());
	timing_unlock(&pass->timing, WRITE_LOCK);
	timing_charge(&pass->timing, STAGE_PUBLISH);
	return changes;
}

static int compute_priorities(struct pass *pass, enum pass_kind kind,
			      struct diag *err)
{
	struct pass_result *result = &pass->result;

	if (kind != PASS_RANKING)
		update_site_factors(pass);
	if (kind == PASS_RESTART) {
		pass->reuse.signature = 0;
		pass->guarded |= pass->settings.was_guarded;
	}
	if (find_and_account(pass, kind))
		return diag_no_memory(err);
	if (copy_tree(pass, err))
		return -1;
	if (reuse_choose(&pass->reuse, &result->jobs, &result->scoring))
		return diag_no_memory(err);
	timing_charge(&pass->timing, STAGE_SCORE);
	pass_rank(pass);
	publish_shares(pass);
	result->urgent = kind != PASS_RANKING;
	if (pass_score(pass) ||
	    publish_plan_make(&result->plan, &result->jobs,
			      result->cluster->model->assoc_count))
		return diag_no_memory(err);
	return 0;
}

static void tidy(struct pass *pass, bool published)
{
	struct pass_result *result = &pass->result;

	if (published) {
		report_stale(reuse_audit(&pass->reuse, &result->jobs));
		reuse_commit(&pass->reuse);
	} else {
		reuse_abandon(&pass->reuse, &result->jobs);
	}
	pass_jobs_clear(&result->superseded);
	result->read_count = 0;
	timing_charge(&pass->timing, STAGE_SCORE);
}

bool pass_run(struct pass *pass, enum pass_kind kind)
{
	const struct pass_result *result = &pass->result;
	bool settled = false;
	size_t read = 0, reused = 0;
	long changes = -1;
	struct diag err;

	timing_begin(&pass->timing);
	settings_get(&pass->settings);
	if (kind != PASS_RANKING)
		settings_tell_clients(&pass->settings.policy);
	if (compute_priorities(pass, kind, &err)) {
		say_error("priorities stay as they are: %s", err.text);
	} else {
		read = result->read_count;
		reused = pass->reuse.count;
		report_faults(&result->scoring);
		changes = publish(pass, &settled);
	}
	pass->published = changes >= 0;
	tidy(pass, pass->published);
	accounting_save(pass->settings.state_folder);
	timing_charge(&pass->timing, STAGE_SAVE);
	timing_log(&pass->timing, kind == PASS_RANKING ? "ranking" : "full",
		   read + reused, changes, reused);
	return settled;
}

/* No hook tells of starts, holds or met dependencies, but they all move
 * last_job_update. That is in whole seconds, and backfill sets it to the time
 * at which it began. A pass that finds nothing new changes no priority, so our
 * own moving of it costs one more pass and no more. */
bool pass_turns_are_stale(const struct pass *pass)
{
	return pass->takes_turns &&
	       (last_job_update != pass->job_update ||
		last_job_update == pass->scanned ||
		slurmctld_diag_stats.jobs_started != pass->jobs_started);
}

void pass_mend(struct pass *pass)
{
	size_t mended;

	timing_begin(&pass->timing);
	if (!pass->published)
		return;
	mended = backfill_mend(&pass->result.jobs, &pass->timing);
	timing_charge(&pass->timing, STAGE_PUBLISH);
	if (mended && (slurm_conf.debug_flags & DEBUG_FLAG_PRIO))
		say_info("backfill had undone the priority of %zu job(s)",
			 mended);
}

void pass_save(struct pass *pass)
{
	timing_begin(&pass->timing);
	if (!find_and_account(pass, PASS_FULL))
		accounting_save(pass->settings.state_folder);
	timing_charge(&pass->timing, STAGE_SAVE);
}

void pass_settle(struct pass *pass)
{
	settings_get(&pass->settings);
	if (!find_and_account(pass, PASS_FULL))
		accounting_close(pass->settings.state_folder);
}

void pass_clear(struct pass *pass)
{
	job_scan_clear(&pass->scan);
	job_copy_clear(&pass->copy);
	publish_plan_clear(&pass->result.plan);
	reuse_clear(&pass->reuse);
	cluster_copy_destroy(pass->result.cluster);
	/* The jobs' scores belong to the published index. */
	free(pass->result.jobs.items);
	free(pass->result.index.slots);
	guard_pass_clear(&pass->guard_pass);
	turns_destroy(pass->turns);
	*pass = (struct pass){ 0 };
}
