/* The verdict: what the checks that passed and failed come to. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"
#include "fit/sshare_dialect.h"

/* An order alone is weak evidence: each step of it holds by chance half the
 * time. */
#define ORDER_EVIDENCE_MIN 3

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "match", "mismatch",
					     "undetermined" };

	return names[verdict];
}

static void tally(struct findings *found, unsigned checked, unsigned missed,
		  size_t *misses)
{
	for (; checked; checked >>= 1, missed >>= 1, misses++) {
		found->checked += checked & 1;
		found->missed += missed & 1;
		*misses += missed & 1;
	}
}

static void tally_all(struct fit_state *state)
{
	struct findings *found = &state->found;

	for (size_t i = 0; i < state->model->assoc_count; i++)
		tally(found, state->tree[i].checked, state->tree[i].missed,
		      found->share_misses);
	for (size_t i = 0; i < state->model->job_count; i++) {
		tally(found, state->jobs[i].checked, state->jobs[i].missed,
		      found->job_misses);
		found->quirks[QUIRK_WRAPPED] += state->jobs[i].wrapped;
	}
}

/* On its first pass depth_oblivious reads siblings that it has not got to yet.
 * E is then wrong below the top level, while FairShare still follows from it.
 */
static size_t first_pass_rows(const struct fit *fit)
{
	size_t rows = 0;

	if (fit->policy->algorithm != ALGORITHM_DEPTH_OBLIVIOUS ||
	    fit->state->dialect != DIALECT_CLUSTER)
		return 0;
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		const struct assoc_fit *fitted = &fit->state->tree[i];
		struct bounds own =
			decayed_bounds(share_bounds(assoc, SHARE_EFFECTIVE),
				       share_bounds(assoc, SHARE_NORM_SHARES),
				       fit->policy->dampening);

		if (!fitted->missed)
			continue;
		if (fitted->depth < 2 ||
		    (fitted->missed &
		     ~(BIT(SHARE_EFFECTIVE) | BIT(SHARE_FAIRSHARE))) ||
		    !bounds_meets(own, share_bounds(assoc, SHARE_FAIRSHARE)))
			return 0;
		rows += (fitted->missed & BIT(SHARE_EFFECTIVE)) != 0;
	}
	return rows;
}

/* Fair Tree leaves the root no shares; the other algorithms give accounts a
 * factor. Both at once come of a reconfiguration. */
static bool has_stale_layout(const struct fit *fit)
{
	if (!fit->model->assoc_count ||
	    share_figure(fit->model->assocs, SHARE_NORM_SHARES).value != 0)
		return false;
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].kind == KIND_ACCOUNT &&
		    share_figure(&fit->model->assocs[i], SHARE_FAIRSHARE)
				    .value > 0)
			return true;
	return false;
}

/* New shares move the LevelFS of every sibling with usage, and leave the
 * columns that it is made of in order. */
static size_t stale_share_rows(const struct fit *fit)
{
	const size_t *misses = fit->state->found.share_misses;

	if (misses[SHARE_LEVEL_FS] < 2 || misses[SHARE_NORM_SHARES] ||
	    misses[SHARE_NORM_USAGE] || misses[SHARE_EFFECTIVE])
		return 0;
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		size_t count, stale = 0, fresh = 0;
		const int *members =
			ranking_children(fit->state->ranking, (int)i, &count);

		for (size_t k = 0; k < count; k++) {
			double level_fs =
				share_figure(&fit->model->assocs[members[k]],
					     SHARE_LEVEL_FS)
					.value;

			if (fit->state->tree[members[k]].missed &
			    BIT(SHARE_LEVEL_FS))
				stale++;
			else
				fresh += level_fs > 0 && isfinite(level_fs);
		}
		if (stale && stale <= fresh)
			return 0;
	}
	return misses[SHARE_LEVEL_FS];
}

static void find_quirks(struct fit *fit)
{
	struct fit_state *state = fit->state;
	size_t *quirks = state->found.quirks;

	quirks[QUIRK_FIRST_PASS] = first_pass_rows(fit);
	quirks[QUIRK_STALE_LAYOUT] =
		state->found.missed && has_stale_layout(fit);
	quirks[QUIRK_STALE_SHARES] = stale_share_rows(fit);
	quirks[QUIRK_GROWN] =
		(state->drifted && !fit_saw_jobs_end(fit)) ||
				(state->doubts & BIT(DOUBT_JOBS_ENDED)) ||
				quirks[QUIRK_STALE_LAYOUT]
			? 0
			: state->grown + state->drifted;
	quirks[QUIRK_NO_NORMAL_ALL] =
		state->all_raw &&
		(fit->policy->flags & FLAG_NO_NORMAL_ALL) != FLAG_NO_NORMAL_ALL;
}

static bool any_factor_checked(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->state->tree[i].checked & BIT(SHARE_FAIRSHARE))
			return true;
	return false;
}

static bool proves_algorithm(const struct fit *fit)
{
	const struct fit_state *state = fit->state;
	/* Factors of 0 and 1 fit many algorithms, but can refute a stated one.
	 */
	size_t evidence =
		state->theory.evidence + state->group_evidence +
		(fit->algorithm == BASIS_STATED && any_factor_checked(fit));
	size_t inferred = (fit->algorithm != BASIS_STATED) +
			  (fit->dampening == BASIS_INFERRED &&
			   fit->policy->dampening != 1) +
			  (fit->weight[TERM_FAIRSHARE] != BASIS_STATED &&
			   state->group_evidence);

	/* Perc is the only result that pbsfs lists. */
	if (fit->snapshot->seen & SEEN_PBS)
		evidence = state->found.checked;
	return state->theory.as_recorded ? evidence >= ORDER_EVIDENCE_MIN
					 : evidence > inferred;
}

static bool shows_fairshare(const struct fit *fit)
{
	for (size_t i = 0; i < fit->state->group_count; i++)
		if (fit->state->groups[i].points.low > 0 ||
		    fit->state->groups[i].shown.low > 0)
			return true;
	return fit->model->assoc_count &&
	       fit->policy->weight[TERM_FAIRSHARE] != 0 &&
	       !isnan(fit->state->tree[0].best);
}

static enum doubt first_doubt(const struct fit *fit)
{
	const struct fit_state *state = fit->state;
	const struct findings *found = &state->found;
	const bool holds[DOUBT_COUNT] = {
		[DOUBT_BASIC] = fit->policy->plugin == RUNS_BASIC,
		[DOUBT_TREE_CHANGED] = found->quirks[QUIRK_STALE_SHARES] ||
				       found->quirks[QUIRK_UNRANKED],
		[DOUBT_JOBS_ENDED] = state->drifted && !fit_saw_jobs_end(fit),
		[DOUBT_MORE_USERS] = state->miscounted,
		[DOUBT_STRAY_JOBS] = found->strays,
		[DOUBT_OTHER_USAGE] = found->unranked_groups,
		[DOUBT_NO_TREE] = !fit->model->assoc_count,
		[DOUBT_NO_RESULTS] =
			!found->checked && fit->algorithm == BASIS_DEFAULT,
		[DOUBT_HIDDEN_USERS] = found->order_only,
		[DOUBT_FEW_FIGURES] = true,
	};
	enum doubt doubt = 0;

	while (!holds[doubt] && !(state->doubts & BIT(doubt)))
		doubt++;
	return doubt;
}

static enum verdict verdict_of(const struct fit *fit)
{
	const struct findings *found = &fit->state->found;

	if (fit->snapshot->conflict_count)
		return VERDICT_MISMATCH;
	if (found->quirks[QUIRK_STALE_SHARES] || found->doubt == DOUBT_BASIC)
		return VERDICT_UNDETERMINED;
	if (found->missed)
		return VERDICT_MISMATCH;
	if (found->doubt >= DOUBT_NO_TREE &&
	    (found->proves_algorithm ||
	     (fit->state->term_evidence && !shows_fairshare(fit))))
		return VERDICT_MATCH;
	return VERDICT_UNDETERMINED;
}

void fit_judge(struct fit *fit)
{
	struct findings *found = &fit->state->found;

	tally_all(fit->state);
	find_quirks(fit);
	found->proves_algorithm = proves_algorithm(fit);
	found->order_only = fit->state->theory.as_recorded;
	found->doubt = first_doubt(fit);
	fit->verdict = verdict_of(fit);
}
