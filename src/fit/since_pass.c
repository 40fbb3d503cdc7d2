/* A tree that has changed since the last pass. sshare shows shares and RawUsage
 * as they are now, and its results as they were then.
 *
 * That is believed when both halves hold together by themselves: the results
 * are those of some tree, and the raw figures those of another. One false
 * figure spoils its half. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"
#include "fit/sshare_dialect.h"

struct misses {
	size_t rows, of[SHARE_FIGURES];
	size_t last; /* of those rows */
};

static struct misses count_misses(const struct fit *fit)
{
	struct misses misses = { 0 };

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		misses.rows += fit->state->tree[i].missed != 0;
		misses.last = fit->state->tree[i].missed ? i : misses.last;
		for (int which = 0; which < SHARE_FIGURES; which++)
			misses.of[which] +=
				fit->state->tree[i].missed >> which & 1;
	}
	return misses;
}

/* Fair Tree gives each user the number of users who are not above it. */
static bool factors_are_ranks(const struct fit *fit)
{
	struct bounds *factors = fit->state->scratch;
	size_t count = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].kind == KIND_USER &&
		    !isnan(fit->state->tree[i].best))
			factors[count++] = share_bounds(&fit->model->assocs[i],
							SHARE_FAIRSHARE);
	bounds_sort(factors, count);
	for (size_t k = 0; k < count; k++)
		if ((k + 1 == count || factors[k].low < factors[k + 1].low) &&
		    !bounds_holds(factors[k], (double)(k + 1) / (double)count))
			return false;
	return true;
}

/* The users of one account stand together, unless it ties with another. */
static bool accounts_stand_together(const struct fit *fit)
{
	struct bounds *ranges = fit->state->scratch;

	for (int i = 0; (size_t)i < fit->model->assoc_count; i++) {
		size_t count, listed = 0;
		const int *members =
			ranking_children(fit->state->ranking, i, &count);

		for (size_t k = 0; k < count; k++) {
			const struct assoc_fit *member =
				&fit->state->tree[members[k]];

			if (member->tie < 0 && !isnan(member->best))
				ranges[listed++] =
					(struct bounds){ member->worst,
							 member->best };
		}
		bounds_sort(ranges, listed);
		for (size_t k = 1; k < listed; k++)
			if (ranges[k - 1].high > ranges[k].low &&
			    ranges[k - 1].low < ranges[k].low)
				return false;
	}
	return true;
}

bool fit_factors_follow_from_e(const struct fit *fit)
{
	const struct fit_state *state = fit->state;

	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		struct bounds own = decayed_bounds(
			share_bounds(assoc, SHARE_EFFECTIVE),
			state->tree[assoc->uses_parent
					    ? (size_t)state->tree[i].owner
					    : i]
				.norm_shares,
			fit->policy->dampening);

		if ((state->tree[i].missed & BIT(SHARE_FAIRSHARE)) &&
		    !bounds_narrow(&own, share_bounds(assoc, SHARE_FAIRSHARE)))
			return false;
	}
	return true;
}

static bool results_hold_together(const struct fit *fit)
{
	const struct algorithm_traits *traits =
		algorithm_traits(fit->policy->algorithm);

	if (!traits->orders_siblings)
		return (traits->needs_activity &&
			!fit->state->found.own_tickets) ||
		       fit_factors_follow_from_e(fit);
	return fit->state->dialect == DIALECT_LEVEL &&
	       accounts_stand_together(fit) &&
	       (!traits->counts_users || fit->partial ||
		factors_are_ranks(fit));
}

/* An account has more usage than its members when one of them was deleted.
 * Where that is so of one account alone, a false RawUsage is as likely. */
static bool usage_holds_together(struct fit *fit)
{
	const struct bounds *sums = fit->state->scratch;
	size_t surpluses = 0;

	if (!fit_accounts_cover_members(fit))
		return false;
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		surpluses +=
			fit->model->assocs[i].kind == KIND_ACCOUNT &&
			fit->model->assocs[i].recorded &&
			fit->state->tree[i].rest < 0 &&
			fit_raw_usage(fit, i).low > sums[i].high * (1 + 1e-9);
	return surpluses != 1;
}

/* A job that ends moves RawUsage alone, so the ratios still agree with each
 * other. */
static bool ratios_hold_together(const struct fit *fit)
{
	for (int i = 1; (size_t)i < fit->model->assoc_count; i++) {
		const struct assoc *assocs = fit->model->assocs;
		const struct assoc_fit *fitted = &fit->state->tree[i];
		struct bounds part = printed_level_usage(fit, i);
		struct bounds whole = bounds_times(
			part, fitted->owner
				      ? share_bounds(&assocs[fitted->owner],
						     SHARE_NORM_USAGE)
				      : bounds_point(1));
		struct bounds level_fs =
			assocs[i].uses_parent || !(fitted->level_shares.low > 0)
				? bounds_unknown()
				: bounds_over(fitted->level_shares, part);

		if (!bounds_narrow(&whole, share_bounds(&assocs[i],
							SHARE_NORM_USAGE)) ||
		    !bounds_narrow(&level_fs,
				   share_bounds(&assocs[i], SHARE_LEVEL_FS)))
			return false;
	}
	return true;
}

static bool has_loose_miss(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->state->tree[i].missed && fit->state->tree[i].loose &&
		    fit->state->dialect == DIALECT_CLUSTER)
			return true;
	return false;
}

static bool shows_ended_job(const struct fit *fit)
{
	for (size_t i = 0; i < fit->model->job_count; i++)
		if (fit->model->jobs[i].phase == PHASE_FINISHED)
			return true;
	return false;
}

/* Whether a row's siblings have so much of the usage that they can grow without
 * a trace in their own ratios. */
static bool is_dwarfed(const struct fit *fit, size_t i)
{
	const struct assoc_fit *tree = fit->state->tree;

	for (size_t k = 1; k < fit->model->assoc_count; k++)
		if (k != i && tree[k].owner == tree[i].owner &&
		    tree[k].printed_usage >
			    DOMINANT * tree[tree[i].owner].printed_usage)
			return true;
	return false;
}

/* One row that is off may as well be false, and needs a further sign. */
static bool lone_row_has_sign(const struct fit *fit, size_t i)
{
	const struct fit_state *state = fit->state;
	const struct assoc_fit *fitted = &state->tree[i];
	const unsigned both = BIT(SHARE_EFFECTIVE) | BIT(SHARE_FAIRSHARE);

	if (state->grown || (shows_ended_job(fit) && state->odd != ODD_WRONG))
		return true;
	/* Its two figures bear each other out; or no other would notice. */
	return fit->partial &&
	       (((fitted->missed & both) == both &&
		 fit->model->assocs[i].kind == KIND_USER) ||
		fitted->level_shares.high == 0 ||
		(fitted->missed < BIT(SHARE_FAIRSHARE) && is_dwarfed(fit, i)));
}

static bool jobs_may_have_ended(struct fit *fit, const struct misses *misses)
{
	const struct fit_state *state = fit->state;

	if (state->quiet || fit->lacks_usage || misses->of[SHARE_NORM_SHARES] ||
	    !usage_holds_together(fit) || !ratios_hold_together(fit))
		return false;
	/* Of a nested account, only a member's own new usage escapes the
	 * checks. */
	if (has_loose_miss(fit))
		return misses->rows == 1 &&
		       fit->policy->algorithm != ALGORITHM_CLASSIC;
	if (misses->rows == 1)
		return lone_row_has_sign(fit, misses->last);
	/* That is the mark of new shares. */
	if (misses->of[SHARE_LEVEL_FS] && !misses->of[SHARE_EFFECTIVE] &&
	    !misses->of[SHARE_NORM_USAGE])
		return false;
	/* In a whole tree a job shows in the ratios of usage, unless its
	 * account has it all, or no column has them. */
	return fit->partial || state->grown || state->odd == ODD_SEVERAL ||
	       fit_has_dominant(fit) ||
	       !bounds_known(share_bounds(
		       &fit->model->assocs[fit->model->assoc_count > 1],
		       SHARE_EFFECTIVE));
}

/* A row with Fairshare=parent repeats the NormShares above it, and has no
 * LevelFS to speak of. */
static bool may_hide_parent(const struct fit *fit)
{
	const struct assoc *assocs = fit->model->assocs;

	for (size_t i = 1; fit->lacks_shares && i < fit->model->assoc_count;
	     i++) {
		struct bounds shares =
			share_bounds(&assocs[i], SHARE_NORM_SHARES);

		if (assocs[i].recorded &&
		    isnan(fit_given_shares(fit, (int)i)) &&
		    !isfinite(share_figure(&assocs[i], SHARE_LEVEL_FS).value) &&
		    (assocs[i].kind == KIND_USER || fit->state->tree[i].owner ||
		     assocs[0].recorded) &&
		    bounds_narrow(&shares,
				  share_bounds(&assocs[assocs[i].parent],
					       SHARE_NORM_SHARES)))
			return true;
	}
	return false;
}

/* Without LevelFS nothing shows the shares of the last pass but the order. */
static int shares_may_have_changed(struct fit *fit, const struct misses *misses)
{
	size_t before = misses->of[SHARE_ORDER];

	for (int which = 0; which < SHARE_FAIRSHARE; which++)
		if (misses->of[which])
			return 0;
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (bounds_known(share_bounds(&fit->model->assocs[i],
					      SHARE_LEVEL_FS)))
			return 0;
	if (!algorithm_traits(fit->policy->algorithm)->orders_siblings ||
	    (!before && misses->rows < 2))
		return 0;
	return before ? 1 : fit_order_is_broken(fit);
}

static void withdraw_checks(struct fit *fit)
{
	bool shows_factor = fit->state->dialect == DIALECT_LEVEL ||
			    !policy_runs(fit->policy, RUNS_TICKET);

	for (int i = 0; (size_t)i < fit->model->assoc_count; i++) {
		struct assoc_fit *fitted = &fit->state->tree[i];

		fitted->checked &= ~(fitted->missed | BIT(SHARE_FAIRSHARE));
		fitted->missed = 0;
		if (shows_factor && !fit->state->found.own_tickets)
			fit_take_as_recorded(fit, i);
		else
			fitted->factor_bounds = bounds_unknown();
	}
}

/* DOUBT_COUNT if no honest cause fits, and -1 without memory. */
static int find_cause(struct fit *fit, const struct misses *misses)
{
	if (may_hide_parent(fit))
		return DOUBT_UNSEEN_PARENT;
	if (!results_hold_together(fit))
		return DOUBT_COUNT;
	if (jobs_may_have_ended(fit, misses))
		return DOUBT_JOBS_ENDED;

	int changed = shares_may_have_changed(fit, misses);
	return changed < 0 ? -1 : changed ? DOUBT_TREE_CHANGED : DOUBT_COUNT;
}

int fit_since_pass(struct fit *fit)
{
	struct misses misses = count_misses(fit);
	int cause = misses.rows && !fit->state->other_fits
			    ? find_cause(fit, &misses)
			    : DOUBT_COUNT;

	if (cause >= 0 && cause != DOUBT_COUNT) {
		fit->state->doubts |= BIT(cause);
		withdraw_checks(fit);
	}
	return cause < 0 ? -1 : 0;
}
