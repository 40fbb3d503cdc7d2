/* Jobs that ended since the pass, where the columns do not show whose they
 * were: in a partial tree, under ticket's floor, or in an account that has
 * nearly all the usage. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"

static struct bounds printed_usage(const struct fit *fit, size_t i)
{
	const struct recorded_assoc *row = fit->model->assocs[i].recorded;

	return row ? bounds_of(row->raw_usage) : bounds_unknown();
}

/* A job is charged to every ancestor at once, so no account has less than its
 * members. */
bool fit_accounts_cover_members(struct fit *fit)
{
	struct bounds *sums = fit->state->scratch;
	size_t count = fit->model->assoc_count;

	for (size_t i = 0; i < count; i++)
		sums[i] = bounds_point(0);
	for (size_t i = count; i-- > 0;) {
		struct bounds own = printed_usage(fit, i);

		if (sums[i].low > own.high * (1 + 1e-9))
			return false;
		if (i)
			sums[fit->model->assocs[i].parent] = bounds_plus(
				sums[fit->model->assocs[i].parent],
				(struct bounds){ fmax(own.low, 0),
						 isnan(own.high) ? INFINITY
								 : own.high });
	}
	return true;
}

/* Whether the usages at the pass rest on so little that any one figure can be
 * off: the root's on a single account, or the users' on no column at all. */
static bool rests_on_little(const struct fit *fit)
{
	const struct fit_state *state = fit->state;
	size_t tops = 0;
	bool has_parts = false;

	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		tops += !state->tree[i].owner && fit->model->assocs[i].recorded;
		has_parts |= bounds_known(printed_level_usage(fit, (int)i));
	}
	return (tops == 1 && !fit->model->assocs[0].recorded) ||
	       (state->grown && !has_parts && state->dialect == DIALECT_LEVEL);
}

bool fit_has_dominant(const struct fit *fit)
{
	const struct assoc_fit *tree = fit->state->tree;

	for (size_t i = 1; !fit->state->quiet && i < fit->model->assoc_count;
	     i++)
		if (!tree[i].owner &&
		    tree[i].printed_usage > DOMINANT * tree[0].printed_usage &&
		    !bounds_known(share_bounds(&fit->model->assocs[i],
					       SHARE_NORM_USAGE)))
			return true;
	return false;
}

bool fit_may_have_drifted(struct fit *fit)
{
	size_t misses[SHARE_FIGURES] = { 0 };

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		for (int which = 0; which < SHARE_FIGURES; which++)
			misses[which] +=
				fit->state->tree[i].missed >> which & 1;

	size_t of_usage = misses[SHARE_NORM_USAGE] + misses[SHARE_EFFECTIVE];
	size_t all = of_usage + misses[SHARE_FAIRSHARE];
	if (!all || misses[SHARE_NORM_SHARES] || misses[SHARE_LEVEL_FS] ||
	    fit->lacks_usage ||
	    (fit->state->odd == ODD_WRONG && !fit_has_dominant(fit)) ||
	    !fit_accounts_cover_members(fit))
		return false;
	/* Elsewhere one figure that stands alone is simply wrong. */
	return rests_on_little(fit) || fit_has_dominant(fit) ||
	       (all > 1 && (of_usage || fit->state->grown));
}

static struct bounds root_with_drift(const struct fit *fit)
{
	struct bounds root = printed_usage(fit, 0);

	if (bounds_known(root))
		return (struct bounds){ root.low * (1 - UNSEEN_GROWTH),
					root.high };
	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		struct bounds part = printed_norm_usage(fit, (int)i);

		part.high += UNSEEN_GROWTH;
		bounds_narrow(&root, bounds_over(printed_usage(fit, i), part));
	}
	return isfinite(root.high) ? root : fit->state->tree[0].usage;
}

void fit_allow_drift(struct fit *fit)
{
	struct assoc_fit *tree = fit->state->tree;

	tree[0].usage = root_with_drift(fit);

	double growth = tree[0].usage.high * UNSEEN_GROWTH;
	for (size_t i = 1; i < fit->model->assoc_count; i++) {
		struct bounds *usage = &tree[i].usage;

		if (bounds_known(printed_usage(fit, i)))
			*usage = printed_usage(fit, i);
		else
			usage->high += growth;
		usage->low = fmax(usage->low - growth, 0);
		bounds_narrow(usage,
			      bounds_times(share_bounds(&fit->model->assocs[i],
							SHARE_NORM_USAGE),
					   tree[0].usage));
		tree[i].checked = tree[i].missed = 0;
	}
	fit_check_columns(fit);
}

bool fit_saw_jobs_end(const struct fit *fit)
{
	struct bounds *ended = fit->state->scratch;
	bool any = false;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		ended[i] = bounds_unknown();
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = &fit->model->jobs[i];

		if (job->phase == PHASE_FINISHED && job->assoc >= 0 &&
		    job->recorded &&
		    isfinite(job->recorded->listing->start_time)) {
			ended[job->assoc] = bounds_point(
				job->recorded->listing->start_time);
			any = true;
		}
	}
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].kind == KIND_USER &&
		    !bounds_known(ended[i]) &&
		    printed_usage(fit, i).low > fit->state->tree[i].usage.high)
			return false;
	return any && (fit->snapshot->seen & (SEEN_LIVE | SEEN_CAPTURE));
}
