#include "config.h"

#include "pass.h"

#include <stdlib.h>

#include "usage/accounting.h"
#include "pass_score.h"
#include "copy/assoc_copy.h"

/* Finding the running jobs and charging them share one hold, so that none can
 * start or end in between. */
static int find_and_account(struct pass *pass, enum pass_kind kind)
{
	struct job_scan *roster = &pass->roster;
	bool accounts = kind != PASS_RANKING && slurm_with_slurmdbd();
	int result;

	timing_lock(&pass->timing, READ_LOCK);
	guard_history_watch(&pass->lifts, time(NULL));
	result = job_scan_all(roster, &pass->draft.sheet, &pass->crew);
	published_unmark(&pass->draft.sheet);
	published_watch();
	timing_charge(&pass->timing, STAGE_FIND);
	accounts = accounts && !result;
	if (accounts)
		result = accounting_update(&pass->settings.policy,
					   roster->started, roster->count,
					   kind == PASS_RESTART);
	timing_unlock(&pass->timing, READ_LOCK);
	if (accounts)
		accounting_finish();
	timing_charge(&pass->timing, STAGE_ACCOUNT);
	timing_dismiss(&pass->timing, &pass->crew, STAGE_FIND);
	return result;
}

static void update_site_factors(struct pass *pass)
{
	timing_lock(&pass->timing, WRITE_LOCK);
	site_factor_g_update();
	timing_unlock(&pass->timing, WRITE_LOCK);
	timing_charge(&pass->timing, STAGE_ACCOUNT);
}

/* Leaves the draft with a view, or with none on failure. */
static int take_view(struct pass *pass, struct diag *err)
{
	slurmctld_lock_t locks = { .node = READ_LOCK, .part = READ_LOCK };
	struct cluster_copy **kept = &pass->draft.view, *begun;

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
	struct pass_result *draft = &pass->draft;

	if (take_view(pass, err))
		return -1;
	guard_history_recall(&pass->lifts, draft->view);
	pass->guarded |= cluster_copy_guards(draft->view);
	draft->scoring =
		(struct scoring){ draft->view, time(NULL),
				  pass->guarded ? FLOOR_UNLIFTED : FLOOR_KEPT,
				  !pass->side };
	timing_charge(&pass->timing, STAGE_TREE);
	return 0;
}

/* At once, while the associations are still in the cache. */
static void publish_shares(struct pass *pass)
{
	const struct cluster_copy *view = pass->draft.view;

	assoc_copy_publish(view);
	pass->fingerprint = view->fingerprint;
	pass->assoc_count = view->model->assoc_count;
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

/* Returns the count of changed priorities, or -1. */
static long publish(struct pass *pass, bool *settled)
{
	const struct guard_pass *contest = &pass->contest;
	long changes;

	timing_lock(&pass->timing, WRITE_LOCK);
	*settled = !guard_history_watch(&pass->lifts, time(NULL));
	changes = published_replace(&pass->draft, &pass->crew);
	if (changes >= 0) {
		guard_history_replace(&pass->lifts, contest->lifted,
				      contest->lifted_count);
		pass->side = !pass->side;
		pass->guarded = contest->guard != NULL;
	}
	/* A job that had to be scored again has missed its lift. */
	for (size_t i = 0; i < contest->lifted_count; i++)
		*settled = *settled && !published_is_recent(contest->lifted[i]);
	timing_unlock(&pass->timing, WRITE_LOCK);
	*settled = *settled && changes >= 0;
	timing_dismiss(&pass->timing, &pass->crew, STAGE_PUBLISH);
	return changes;
}

static int draft_priorities(struct pass *pass, enum pass_kind kind,
			    struct diag *err)
{
	struct pass_result *draft = &pass->draft;

	if (kind != PASS_RANKING)
		update_site_factors(pass);
	if (kind == PASS_RESTART)
		pass->reuse.signature = 0;
	if (find_and_account(pass, kind))
		return diag_no_memory(err);
	if (copy_tree(pass, err))
		return -1;
	if (reuse_choose(&pass->reuse, &draft->sheet, &draft->scoring))
		return diag_no_memory(err);
	timing_charge(&pass->timing, STAGE_SCORE);
	pass_rank(pass);
	publish_shares(pass);
	return pass_score(pass) ? diag_no_memory(err) : 0;
}

static void tidy(struct pass *pass, bool published)
{
	struct pass_result *draft = &pass->draft;

	if (published)
		reuse_commit(&pass->reuse);
	else
		reuse_abandon(&pass->reuse, &draft->sheet);
	pass_jobs_clear(&draft->superseded);
	draft->read_count = 0;
	guard_pass_clear(&pass->contest);
	timing_charge(&pass->timing, STAGE_SCORE);
}

bool pass_run(struct pass *pass, enum pass_kind kind)
{
	const struct pass_result *draft = &pass->draft;
	bool settled = false;
	size_t read = 0, reused = 0;
	long changes = -1;
	struct diag err;

	timing_begin(&pass->timing);
	settings_get(&pass->settings);
	if (draft_priorities(pass, kind, &err)) {
		say_error("priorities stay as they are: %s", err.text);
	} else {
		read = draft->read_count;
		reused = pass->reuse.count;
		report_faults(&draft->scoring);
		changes = publish(pass, &settled);
	}
	tidy(pass, changes >= 0);
	accounting_save(pass->settings.state_folder);
	timing_charge(&pass->timing, STAGE_SAVE);
	timing_log(&pass->timing, kind == PASS_RANKING ? "ranking" : "full",
		   read + reused, changes, reused);
	return settled;
}

bool pass_lifts_ended(struct pass *pass)
{
	bool ended;

	if (!pass->lifts.count)
		return false;
	timing_lock(&pass->timing, READ_LOCK);
	ended = guard_history_watch(&pass->lifts, time(NULL));
	timing_unlock(&pass->timing, READ_LOCK);
	return ended;
}

void pass_settle(struct pass *pass)
{
	settings_get(&pass->settings);
	if (!find_and_account(pass, PASS_FULL))
		accounting_close(pass->settings.state_folder);
}

void pass_clear(struct pass *pass)
{
	job_scan_clear(&pass->roster);
	job_copy_clear(&pass->batch);
	reuse_clear(&pass->reuse);
	cluster_copy_destroy(pass->draft.view);
	/* The cards are the board's. */
	free(pass->draft.sheet.entries);
	free(pass->draft.deck.slots);
	guard_history_clear(&pass->lifts);
	*pass = (struct pass){ 0 };
}
