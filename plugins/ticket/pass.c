#include "config.h"

#include "pass.h"

#include <stdlib.h>

#include "books.h"
#include "tree.h"

/* Jobs copied in one hold of the lock; their rows stay in the cache. */
#define SLICE_JOBS 1024

/* Finding the running jobs and charging them share one hold, so that none can
 * start or end in between. */
static int find_and_account(struct pass *pass, enum pass_kind kind)
{
	struct roster *roster = &pass->roster;
	bool accounts = kind != PASS_RANKING && slurm_with_slurmdbd();
	int result;

	timing_lock(&pass->timing, READ_LOCK);
	board_watch();
	lifts_watch(&pass->lifts, time(NULL));
	result = roster_refresh(roster);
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

PREFETCHER prefetch_record(const void *hint)
{
	PREFETCH(hint, job_record_t, assoc_id);
	PREFETCH(hint, job_record_t, bit_flags);
	PREFETCH(hint, job_record_t, details);
	PREFETCH(hint, job_record_t, direct_set_prio);
	PREFETCH(hint, job_record_t, job_id);
	PREFETCH(hint, job_record_t, job_state);
	PREFETCH(hint, job_record_t, part_ptr_list);
	PREFETCH(hint, job_record_t, priority);
	PREFETCH(hint, job_record_t, qos_ptr);
	PREFETCH(hint, job_record_t, site_factor);
	PREFETCH(hint, job_record_t, state_reason);
	PREFETCH(hint, job_record_t, time_limit);
	PREFETCH(hint, job_record_t, tres_req_cnt);
	PREFETCH(hint, job_record_t, tres_alloc_cnt);
}

PREFETCHER prefetch_parts(const job_record_t *job)
{
	PREFETCH(job->details, compat_details_t, accrue_time);
	PREFETCH(job->details, compat_details_t, begin_time);
	PREFETCH(job->details, compat_details_t, max_cpus);
	PREFETCH(job->details, compat_details_t, min_nodes);
	PREFETCH(job->details, compat_details_t, nice);
	if (job->tres_req_cnt) {
		/* The array's size lies just before it. */
		__builtin_prefetch(job->tres_req_cnt - 1);
		__builtin_prefetch(job->tres_req_cnt + 7);
	}
	__builtin_prefetch(job->part_ptr_list);
}

/* Visit the jobs of the slice that begins at first, under the job lock. Records
 * are asked for well ahead, and what they point to half as far. */
static int visit_slice(struct pass *pass, size_t first,
		       int (*visit)(struct pass *, const job_record_t *))
{
	enum {
		LAG = PREFETCH_AHEAD / 2
	};
	const struct roster_job *jobs = pass->roster.jobs + first;
	size_t count = MIN(SLICE_JOBS, pass->roster.count - first);
	const job_record_t *found[LAG] = { 0 };
	int result = 0;

	timing_lock(&pass->timing, READ_LOCK);
	for (size_t i = 0; !result && i < count + LAG; i++) {
		const job_record_t **slot = &found[i % LAG];

		if (i + LAG < count)
			prefetch_record(jobs[i + LAG].hint);
		if (*slot)
			result = visit(pass, *slot);
		*slot = i < count ? find_job_record(jobs[i].id) : NULL;
		if (*slot)
			prefetch_parts(*slot);
	}
	timing_unlock(&pass->timing, READ_LOCK);
	timing_charge(&pass->timing, STAGE_COPY);
	return result;
}

static int note_activity(struct pass *pass, const job_record_t *job)
{
	struct view *view = pass->draft.view;
	struct job row = { .phase = record_phase(job, pass->draft.now) };
	int assoc = idmap_get(&view->assocs, job->assoc_id);

	if (assoc >= 0 && job_counts(&row, &view->policy))
		view->active[assoc] = true;
	return 0;
}

static void rank(struct pass *pass)
{
	struct view *view = pass->draft.view;

	if (view->policy.algorithm == ALGORITHM_TICKET)
		for (size_t i = 0; i < pass->roster.count; i += SLICE_JOBS)
			visit_slice(pass, i, note_activity);
	scorer_rank(view->scorer, view->active);
	timing_charge(&pass->timing, STAGE_RANK);
}

static int copy_job(struct pass *pass, const job_record_t *job)
{
	struct draft *draft = &pass->draft;

	if (board_scores(job, draft) &&
	    !sheet_copy(&draft->sheet, &pass->batch, draft->view, job,
			draft->now))
		return -1;
	return 0;
}

static void score_entry(struct pass *pass, struct entry *entry,
			const struct job *rows)
{
	struct draft *draft = &pass->draft;

	sheet_score(&draft->sheet, entry, rows, draft->view, draft->now,
		    draft->scoring);
	for (size_t i = 0; pass->guard && i < entry->row_count; i++)
		if (rows[i].partition >= 0)
			guard_offer(
				pass->guard, draft->view->scorer, &rows[i],
				(double)draft->now, entry->first_row + i,
				draft->sheet.priorities[entry->first_row + i]);
}

static int score_slice(struct pass *pass, size_t first)
{
	struct sheet *sheet = &pass->draft.sheet;
	size_t next = sheet->count, first_row = sheet->row_count;

	if (batch_begin(&pass->batch, pass->draft.view, SLICE_JOBS) ||
	    visit_slice(pass, first, copy_job))
		return -1;
	for (; next < sheet->count; next++) {
		struct entry *entry = &sheet->entries[next];

		score_entry(pass, entry,
			    pass->batch.rows + (entry->first_row - first_row));
	}
	timing_charge(&pass->timing, STAGE_SCORE);
	return 0;
}

static int score(struct pass *pass)
{
	struct draft *draft = &pass->draft;

	if (view_guards(draft->view)) {
		pass->guard = guard_create(draft->view->model->partition_count);
		if (!pass->guard)
			return -1;
		guard_begin(pass->guard);
	}
	sheet_begin(&draft->sheet, draft->view);
	for (size_t i = 0; i < pass->roster.count; i += SLICE_JOBS)
		if (score_slice(pass, i))
			return -1;
	if (pass->guard)
		lifts_apply(&draft->sheet, pass->guard);
	timing_charge(&pass->timing, STAGE_SCORE);
	return 0;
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

/* Before the view is published, for from then on another thread may free it. */
static void publish_shares(struct pass *pass)
{
	const struct view *view = pass->draft.view;

	tree_publish(view);
	pass->fingerprint = view->fingerprint;
	pass->assoc_count = view->model->assoc_count;
	timing_charge(&pass->timing, STAGE_SHARES);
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
	rank(pass);
	return score(pass) ? diag_no_memory(err) : 0;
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
		publish_shares(pass);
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
		   jobs, changes);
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
