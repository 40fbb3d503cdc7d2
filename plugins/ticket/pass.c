#include "config.h"

#include "pass.h"

#include <stdlib.h>

#include "books.h"
#include "slices.h"
#include "tree.h"

/* Finding the running jobs and charging them share one hold, so that none can
 * start or end in between. */
static int find_and_account(struct pass *pass, enum pass_kind kind)
{
	struct roster *roster = &pass->roster;
	bool accounts = kind != PASS_RANKING && slurm_with_slurmdbd();
	int result;

	timing_lock(&pass->timing, READ_LOCK);
	lifts_watch(&pass->lifts, time(NULL));
	result = roster_refresh(roster);
	pass->reuse = (struct reuse){ .turn = pass->reuse.turn + 1 };
	if (!result && kind != PASS_RESTART)
		pass->reuse.last = board_lend(roster);
	board_watch();
	timing_charge(&pass->timing, STAGE_FIND);
	accounts = accounts && !result;
	if (accounts)
		result = books_update(&pass->settings.policy, roster->started,
				      roster->started_count,
				      kind == PASS_RESTART);
	timing_unlock(&pass->timing, READ_LOCK);
	timing_charge(&pass->timing, STAGE_ACCOUNT);
	if (accounts)
		books_finish();
	timing_charge(&pass->timing, STAGE_SAVE);
	return result;
}

static void update_site_factors(struct pass *pass)
{
	timing_lock(&pass->timing, WRITE_LOCK);
	site_factor_g_update();
	timing_unlock(&pass->timing, WRITE_LOCK);
	timing_charge(&pass->timing, STAGE_ACCOUNT);
}

static int copy_tree(struct pass *pass, struct diag *err)
{
	slurmctld_lock_t locks = { .node = READ_LOCK, .part = READ_LOCK };
	struct draft *draft = &pass->draft;

	lock_slurmctld(locks);
	draft->view = view_begin(&pass->settings.policy, err);
	unlock_slurmctld(locks);
	if (!draft->view || view_finish(draft->view, err))
		return -1;
	lifts_recall(&pass->lifts, draft->view);
	draft->now = time(NULL);
	draft->highest_id = pass->roster.highest_id;
	pass->guarded |= view_guards(draft->view);
	draft->scoring = pass->guarded ? SCORE_UNLIFT : SCORE_ON;
	timing_charge(&pass->timing, STAGE_TREE);
	return 0;
}

/* At once, while the associations are still in the cache. */
static void publish_shares(struct pass *pass)
{
	const struct view *view = pass->draft.view;

	tree_publish(view);
	pass->fingerprint = view->fingerprint;
	pass->assoc_count = view->model->assoc_count;
	timing_charge(&pass->timing, STAGE_SHARES);
}

static void report_faults(const struct sheet *sheet)
{
	if (sheet->overflows.count)
		say_error("the priority of %zu job(s), JobId=%u first, exceeds "
			  "32 bits and is cut to %u; lower the weights",
			  sheet->overflows.count, sheet->overflows.first_id,
			  JOB_PRIORITY_MAX);
	if (sheet->formula_faults.count)
		say_error("Formula failed for %zu job(s), JobId=%u first, and "
			  "counts as 0 for them",
			  sheet->formula_faults.count,
			  sheet->formula_faults.first_id);
}

/* Returns the count of changed priorities, or -1. */
static long publish(struct pass *pass, bool *settled)
{
	struct draft *draft = &pass->draft;
	size_t lifted_count = 0;
	uint32_t *lifted = NULL;
	bool guards = pass->guard != NULL;
	long changes;

	if (guards)
		lifted = lifts_chosen(&draft->sheet, pass->guard,
				      draft->view->model->partition_count,
				      &lifted_count);
	timing_lock(&pass->timing, WRITE_LOCK);
	*settled = !lifts_watch(&pass->lifts, time(NULL));
	changes = board_publish(draft);
	if (changes >= 0) {
		lifts_replace(&pass->lifts, lifted, lifted_count);
		pass->guarded = guards;
	}
	/* A job that had to be scored again has missed its lift. */
	for (size_t i = 0; i < lifted_count; i++)
		*settled = *settled && !board_is_recent(lifted[i]);
	timing_unlock(&pass->timing, WRITE_LOCK);
	free(lifted);
	*settled = *settled && changes >= 0;
	timing_charge(&pass->timing, STAGE_PUBLISH);
	return changes;
}

static int draft_priorities(struct pass *pass, enum pass_kind kind,
			    struct diag *err)
{
	if (kind != PASS_RANKING)
		update_site_factors(pass);
	if (find_and_account(pass, kind))
		return diag_no_memory(err);
	if (copy_tree(pass, err))
		return -1;
	slices_rank(pass);
	publish_shares(pass);
	return slices_score(pass) ? diag_no_memory(err) : 0;
}

bool pass_run(struct pass *pass, enum pass_kind kind)
{
	bool settled = false;
	size_t jobs = 0;
	long changes = -1;
	struct diag err;

	timing_begin(&pass->timing);
	settings_get(&pass->settings);
	if (draft_priorities(pass, kind, &err)) {
		say_error("priorities stay as they are: %s", err.text);
	} else {
		jobs = pass->draft.sheet.count;
		report_faults(&pass->draft.sheet);
		changes = publish(pass, &settled);
	}
	view_destroy(pass->draft.view);
	pass->draft.view = NULL;
	if (pass->guard)
		guard_destroy(pass->guard);
	pass->guard = NULL;
	timing_charge(&pass->timing, STAGE_TREE);
	books_save(pass->settings.state_folder);
	timing_charge(&pass->timing, STAGE_SAVE);
	timing_log(&pass->timing, kind == PASS_RANKING ? "ranking" : "full",
		   jobs, changes, pass->reuse.count);
	return settled;
}

bool pass_lifts_ended(struct pass *pass)
{
	bool ended;

	if (!pass->lifts.count)
		return false;
	timing_lock(&pass->timing, READ_LOCK);
	ended = lifts_watch(&pass->lifts, time(NULL));
	timing_unlock(&pass->timing, READ_LOCK);
	return ended;
}

void pass_settle(struct pass *pass)
{
	settings_get(&pass->settings);
	if (!find_and_account(pass, PASS_FULL))
		books_close(pass->settings.state_folder);
}

void pass_clear(struct pass *pass)
{
	roster_clear(&pass->roster);
	batch_clear(&pass->batch);
	sheet_clear(&pass->draft.sheet);
	lifts_clear(&pass->lifts);
	*pass = (struct pass){ 0 };
}
