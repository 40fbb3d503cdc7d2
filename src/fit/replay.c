#include "config.h"

#include "fit/replay.h"

#include <math.h>
#include <stdlib.h>

#include "fit/fit_private.h"
#include "util/array.h"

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

static int list_findings(struct replay *replay, struct diag *err)
{
	const struct fit_state *state = replay->fit->state;
	const struct model *model = state->model;

	replay->found = state->found;
	ARRAY_CREATE(replay->assocs, model->assoc_count);
	ARRAY_CREATE(replay->jobs, model->job_count);
	if (!replay->assocs || !replay->jobs)
		return diag_no_memory(err);
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc_fit *fitted = &state->tree[i];

		replay->assocs[i] = (struct assoc_finding){
			fitted->checked, fitted->missed, fitted->shares,
			fitted->guessed_usage          ? NAN
			: isnan(fitted->printed_usage) ? model->assocs[i].usage
						       : fitted->printed_usage,
			fitted->factor
		};
	}
	for (size_t i = 0; i < model->job_count; i++) {
		const struct job_fit *fitted = &state->jobs[i];
		const struct job_group *group = &state->groups[fitted->group];

		replay->jobs[i] = (struct job_finding){
			fitted->checked, fitted->missed, fitted->wrapped,
			group->inferred,
			group->job == i && bounds_known(group->points) &&
				(group->by_resource ||
				 algorithm_traits(state->policy->algorithm)
					 ->needs_activity)
		};
		replay->found.quirks[QUIRK_OVERFLOW] +=
			replay->scores->jobs[i].overflowed;
	}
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
	if (!replay->scores || rank_as_pbs(replay, err) ||
	    list_findings(replay, err)) {
		replay_destroy(replay);
		return NULL;
	}
	return replay;
}

void replay_destroy(struct replay *replay)
{
	if (!replay)
		return;
	scores_destroy(replay->scores);
	ranking_destroy(replay->pbs);
	free(replay->assocs);
	free(replay->jobs);
	free(replay);
}

/* Whether other values would have passed, for what the input does not show. */
static bool is_estimate(const struct fit *fit, const struct assoc_fit *fitted,
			enum share_figure figure)
{
	bool of_root = figure == SHARE_NORM_USAGE ||
		       (!fitted->owner && figure < SHARE_FAIRSHARE);

	return fitted->basis == BASIS_ESTIMATED ||
	       ((fitted->excusable | fitted->unproven) & BIT(figure)) ||
	       (of_root && !fit->model->assocs[0].recorded && fit->partial);
}

struct comparison replay_share(const struct replay *replay, size_t assoc,
			       enum share_figure figure)
{
	static const char *const names[SHARE_FIGURES] = {
		"NormShares", "NormUsage", "EffectvUsage",
		"LevelFS",    "FairShare", "Order",
	};
	const struct assoc_fit *fitted = &replay->fit->state->tree[assoc];
	struct comparison result = {
		.name = replay->pbs && figure == SHARE_NORM_SHARES
				? "Perc"
				: names[figure],
		.recorded =
			share_figure(&replay->fit->model->assocs[assoc], figure)
				.value,
		.recomputed = NAN,
		.decimals = 6,
		.checked = fitted->checked & BIT(figure),
		.missed = fitted->missed & BIT(figure),
	};

	result.basis = isnan(result.recorded) ? BASIS_UNKNOWN : BASIS_RECORDED;
	if (result.checked) {
		result.basis = is_estimate(replay->fit, fitted, figure)
				       ? BASIS_ESTIMATED
				       : BASIS_RECOMPUTED;
		result.recomputed = fitted->recomputed[figure];
	}
	/* The most that it could have. */
	if (result.checked && figure == SHARE_ORDER) {
		result.recorded = fitted->best;
		result.recomputed =
			replay->fit->state
				->tree[(int)fitted->recomputed[figure]]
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
	     replay->fit->state->jobs[job].wrapped))
		result.recomputed = trunc(terms->total);
	result.basis = replay->fit->state->jobs[job].checked & BIT(figure) ||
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
	    row &&
	    (!row->in_sprio ||
	     job_may_hide_site(replay->fit, &replay->fit->state->jobs[job])))
		result.basis = BASIS_ESTIMATED;
	return result;
}

struct comparison replay_job(const struct replay *replay, size_t job,
			     int figure)
{
	static const char *const names[JOB_FIGURES] = {
		"AGE",     "ASSOC", "FAIRSHARE", "JOBSIZE",  "PARTITION",
		"QOS",     "TRES",  "SITE",      "NICE",     "Turn",
		"Formula", "Lift",  "PRIORITY",  "Priority",
	};
	const struct recorded_job *row = replay->fit->model->jobs[job].recorded;
	const struct job_fit *fitted = &replay->fit->state->jobs[job];
	struct comparison result = { .recorded = NAN };

	if (figure >= TERM_COUNT) {
		result = compare_priority(replay, job, figure);
	} else {
		if (row && figure <= TERM_NICE)
			result.recorded = row->points[figure].value;
		if (row && figure >= TERM_TURN &&
		    (fitted->checked & BIT(figure)))
			result.recorded = row->points[TERM_SITE].value -
					  replay->scores->jobs[job]
						  .points[figure == TERM_TURN
								  ? TERM_FORMULA
								  : TERM_TURN];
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
