#include "config.h"

#include "fit/replay.h"

#include <math.h>
#include <stdlib.h>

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

static void tally(struct replay *replay, unsigned checked, unsigned missed,
		  size_t *misses)
{
	for (; checked; checked >>= 1, missed >>= 1, misses++) {
		replay->checked += checked & 1;
		replay->missed += missed & 1;
		*misses += missed & 1;
	}
}

static void tally_all(struct replay *replay)
{
	const struct model *model = replay->fit->model;
	const struct fit_detail *detail = replay->fit->detail;

	for (size_t i = 0; i < model->assoc_count; i++)
		tally(replay, detail->nodes[i].checked, detail->nodes[i].missed,
		      replay->share_misses);
	for (size_t i = 0; i < model->job_count; i++) {
		tally(replay, detail->jobs[i].checked, detail->jobs[i].missed,
		      replay->job_misses);
		replay->quirks[QUIRK_WRAPPED] += detail->jobs[i].wrapped;
		replay->quirks[QUIRK_OVERFLOW] +=
			replay->scores->jobs[i].overflowed;
	}
}

/* On its first pass depth_oblivious reads siblings that it has not got to yet.
 * E is then wrong below the top level, while FairShare still follows from it.
 */
static size_t first_pass_rows(const struct fit *fit)
{
	size_t rows = 0;

	if (fit->policy->algorithm != ALGORITHM_DEPTH_OBLIVIOUS ||
	    fit->detail->layout != LAYOUT_CLUSTER)
		return 0;
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		const struct assoc_fit *node = &fit->detail->nodes[i];
		struct bounds own =
			decayed_bounds(share_bounds(assoc, SHARE_EFFECTIVE),
				       share_bounds(assoc, SHARE_NORM_SHARES),
				       fit->policy->dampening);

		if (!node->missed)
			continue;
		if (node->depth < 2 ||
		    (node->missed &
		     ~(BIT(SHARE_EFFECTIVE) | BIT(SHARE_FAIRSHARE))) ||
		    !bounds_meets(own, share_bounds(assoc, SHARE_FAIRSHARE)))
			return 0;
		rows += (node->missed & BIT(SHARE_EFFECTIVE)) != 0;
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
static size_t stale_share_rows(const struct replay *replay)
{
	const struct fit *fit = replay->fit;
	const size_t *misses = replay->share_misses;

	if (misses[SHARE_LEVEL_FS] < 2 || misses[SHARE_NORM_SHARES] ||
	    misses[SHARE_NORM_USAGE] || misses[SHARE_EFFECTIVE])
		return 0;
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		size_t count, stale = 0, fresh = 0;
		const int *members =
			ranking_children(fit->detail->ranking, (int)i, &count);

		for (size_t k = 0; k < count; k++) {
			double level_fs =
				share_figure(&fit->model->assocs[members[k]],
					     SHARE_LEVEL_FS)
					.value;

			if (fit->detail->nodes[members[k]].missed &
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

static void find_quirks(struct replay *replay)
{
	const struct fit *fit = replay->fit;
	const struct fit_detail *detail = fit->detail;
	size_t *quirks = replay->quirks;

	quirks[QUIRK_FIRST_PASS] = first_pass_rows(fit);
	quirks[QUIRK_STALE_LAYOUT] = replay->missed && has_stale_layout(fit);
	quirks[QUIRK_STALE_SHARES] = stale_share_rows(replay);
	quirks[QUIRK_UNRANKED] = detail->unranked;
	quirks[QUIRK_ROOT_PARENT] = detail->root_parents;
	quirks[QUIRK_GROWN] = detail->drifted || quirks[QUIRK_STALE_LAYOUT]
				      ? 0
				      : detail->grown;
	quirks[QUIRK_RAISED_CPUS] = detail->raised_cpus;
	quirks[QUIRK_UPDATED] = detail->updated_jobs;
	quirks[QUIRK_NO_NORMAL_ALL] =
		detail->all_raw &&
		(fit->policy->flags & FLAG_NO_NORMAL_ALL) != FLAG_NO_NORMAL_ALL;
}

static bool any_factor_checked(const struct fit *fit)
{
	for (size_t i = 1; i < fit->model->assoc_count; i++)
		if (fit->detail->nodes[i].checked & BIT(SHARE_FAIRSHARE))
			return true;
	return false;
}

static void weigh_evidence(struct replay *replay)
{
	const struct fit *fit = replay->fit;
	const struct fit_detail *detail = fit->detail;

	replay->evidence = detail->theory.evidence + detail->claim_evidence;
	/* Factors of 0 and 1 fit many algorithms, but can refute a stated one.
	 */
	replay->evidence +=
		fit->algorithm == BASIS_STATED && any_factor_checked(fit);
	replay->parameters = (fit->algorithm != BASIS_STATED) +
			     (fit->dampening == BASIS_INFERRED &&
			      fit->policy->dampening != 1) +
			     (fit->weight[TERM_FAIRSHARE] != BASIS_STATED &&
			      detail->claim_evidence);
	if (detail->theory.as_recorded)
		replay->parameters = ORDER_EVIDENCE_MIN - 1;
	/* Perc is the only result that pbsfs lists. */
	if (replay->pbs)
		replay->evidence = replay->checked;
}

static bool shows_fairshare(const struct fit *fit)
{
	for (size_t i = 0; i < fit->detail->claim_count; i++)
		if (fit->detail->claims[i].points.low > 0 ||
		    fit->detail->claims[i].shown.low > 0)
			return true;
	return fit->model->assoc_count &&
	       fit->policy->weight[TERM_FAIRSHARE] != 0 &&
	       !isnan(fit->detail->nodes[0].best);
}

static enum verdict judge(const struct replay *replay)
{
	const struct fit_detail *detail = replay->fit->detail;

	if (replay->fit->snapshot->conflict_count)
		return VERDICT_MISMATCH;
	if (replay->quirks[QUIRK_STALE_SHARES] ||
	    replay->fit->policy->plugin == RUNS_BASIC)
		return VERDICT_UNDETERMINED;
	if (replay->missed)
		return VERDICT_MISMATCH;
	if (detail->unranked || detail->miscounted || detail->strays ||
	    detail->unranked_claims || detail->drifted)
		return VERDICT_UNDETERMINED;
	if (replay->evidence > replay->parameters ||
	    (detail->term_evidence && !shows_fairshare(replay->fit)))
		return VERDICT_MATCH;
	return VERDICT_UNDETERMINED;
}

static int rank_as_pbs(struct replay *replay, struct diag *err)
{
	const struct rank_options options = { .algorithm = ALGORITHM_CLASSIC,
					      .dampening = 1,
					      .tres = RANK_RAW_USAGE,
					      .pbs = true };

	if (!(replay->fit->snapshot->seen & SEEN_PBS))
		return 0;
	replay->pbs = ranking_create(replay->fit->model);
	if (!replay->pbs)
		return diag_no_memory(err);
	ranking_run(replay->pbs, &options);
	return 0;
}

struct replay *replay_create(const struct fit *fit, struct diag *err)
{
	struct replay *replay = calloc(1, sizeof(*replay));

	if (!replay) {
		diag_set(err, "out of memory");
		return NULL;
	}
	replay->fit = fit;
	replay->scores = scores_create(fit->model, fit->policy, err);
	if (!replay->scores || rank_as_pbs(replay, err)) {
		replay_destroy(replay);
		return NULL;
	}
	tally_all(replay);
	find_quirks(replay);
	weigh_evidence(replay);
	replay->verdict = judge(replay);
	return replay;
}

void replay_destroy(struct replay *replay)
{
	if (!replay)
		return;
	scores_destroy(replay->scores);
	ranking_destroy(replay->pbs);
	free(replay);
}

/* Whether other values would have passed, for what the input does not show. */
static bool is_estimate(const struct fit *fit, const struct assoc_fit *node,
			enum share_figure figure)
{
	bool of_root = figure == SHARE_NORM_USAGE ||
		       (!node->owner && figure < SHARE_FAIRSHARE);

	return node->basis == BASIS_ESTIMATED ||
	       ((node->excusable | node->unproven) & BIT(figure)) ||
	       (of_root && !fit->model->assocs[0].recorded && fit->partial);
}

struct comparison replay_share(const struct replay *replay, size_t assoc,
			       enum share_figure figure)
{
	static const char *const names[SHARE_FIGURES] = {
		"NormShares", "NormUsage", "EffectvUsage",
		"LevelFS",    "FairShare", "Order",
	};
	const struct assoc_fit *node = &replay->fit->detail->nodes[assoc];
	struct comparison result = {
		.name = replay->pbs && figure == SHARE_NORM_SHARES
				? "Perc"
				: names[figure],
		.recorded =
			share_figure(&replay->fit->model->assocs[assoc], figure)
				.value,
		.recomputed = NAN,
		.decimals = 6,
		.checked = node->checked & BIT(figure),
		.missed = node->missed & BIT(figure),
	};

	result.basis = isnan(result.recorded) ? BASIS_UNKNOWN : BASIS_RECORDED;
	if (result.checked) {
		result.basis = is_estimate(replay->fit, node, figure)
				       ? BASIS_ESTIMATED
				       : BASIS_RECOMPUTED;
		result.recomputed = node->recomputed[figure];
	}
	/* The most that it could have. */
	if (result.checked && figure == SHARE_ORDER) {
		result.recorded = node->best;
		result.recomputed =
			replay->fit->detail
				->nodes[(int)node->recomputed[figure]]
				.worst;
	}
	return result;
}

static struct comparison compare_priority(const struct replay *replay,
					  size_t job, int figure)
{
	const struct recorded_job *row = replay->fit->model->jobs[job].recorded;
	const struct terms *terms = &replay->scores->jobs[job];
	struct comparison result = { .recorded = NAN,
				     .recomputed = NAN,
				     .basis = BASIS_UNKNOWN };

	if (row)
		result.recorded = figure == JOB_PRIORITY
					  ? row->priority.value
					  : row->listing->real_priority;
	if (isnan(terms->total))
		return result;
	result.recomputed = terms->priority;
	/* sprio does not clamp its sum, and once did not raise it either. */
	if (figure == JOB_PRIORITY &&
	    (result.recorded > JOB_PRIORITY_MAX || result.recorded < 0 ||
	     replay->fit->detail->jobs[job].wrapped))
		result.recomputed = trunc(terms->total);
	result.basis = replay->fit->detail->jobs[job].checked & BIT(figure) ||
				       isnan(result.recorded)
			       ? BASIS_RECOMPUTED
			       : BASIS_RECORDED;
	/* Any other sum would have passed as well, for a nice value. */
	if (result.basis == BASIS_RECOMPUTED && figure == JOB_PRIORITY &&
	    !isnan(result.recorded) &&
	    fit_term_basis(replay->fit, job, TERM_NICE) == BASIS_DEFAULT)
		result.basis = BASIS_ESTIMATED;
	/* Or for a site factor, which only sprio shows. */
	if (result.basis == BASIS_RECOMPUTED && !isnan(result.recorded) &&
	    row && !row->in_sprio)
		result.basis = BASIS_ESTIMATED;
	return result;
}

struct comparison replay_job(const struct replay *replay, size_t job,
			     int figure)
{
	static const char *const names[JOB_FIGURES] = {
		"AGE",  "ASSOC",    "FAIRSHARE", "JOBSIZE", "PARTITION",
		"QOS",  "TRES",     "SITE",      "NICE",    "Formula",
		"Lift", "PRIORITY", "Priority",
	};
	const struct recorded_job *row = replay->fit->model->jobs[job].recorded;
	const struct job_fit *fitted = &replay->fit->detail->jobs[job];
	struct comparison result = { .recorded = NAN };

	if (figure >= TERM_COUNT) {
		result = compare_priority(replay, job, figure);
	} else {
		if (row && figure <= TERM_NICE)
			result.recorded = row->points[figure].value;
		if (row && figure == TERM_FORMULA &&
		    (fitted->checked & BIT(figure)))
			result.recorded = row->points[TERM_SITE].value;
		result.recomputed =
			terms_shown(&replay->scores->jobs[job], figure);
		result.basis = fit_term_basis(replay->fit, job, figure);
		result.decimals = 1;
	}
	result.name = names[figure];
	result.checked = fitted->checked & BIT(figure);
	result.missed = fitted->missed & BIT(figure);
	return result;
}
