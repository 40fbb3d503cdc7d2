/* Checking each job's terms, and standing in for those that cannot be. */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/score/guard.h"
#include "core/score/scores.h"
#include "core/setting.h"
#include "fit/job_check_private.h"
#include "util/array.h"
#include "util/units.h"

void job_check_note(struct job_check *check, int figure, bool agrees)
{
	check->result->checked |= BIT(figure);
	if (!agrees)
		check->result->missed |= BIT(figure);
}

void job_check_give(struct job_check *check, enum term term,
		    struct bounds points, enum basis basis)
{
	check->given.points[term] = round(bounds_middle(points));
	if (!bounds_holds(points, check->given.points[term]))
		check->given.points[term] = bounds_middle(points);
	check->result->basis[term] = basis;
	if (term <= TERM_NICE)
		check->adds[term] = (struct bounds){
			term < TERM_TRES || (term == TERM_TRES &&
					     points.high > 0 && points.low > -1)
				? fmax(points.low, 0)
				: points.low,
			points.high
		};
}

/* In points: the ages may leave the time of the pass open by some seconds. */
static double age_doubt(const struct fit *fit)
{
	struct bounds now = fit->state->now;

	return fmin(fmax(now.high - now.low, 0) / fit->policy->max_age_secs,
		    1) *
	       fit->policy->weight[TERM_AGE];
}

static struct bounds recomputed_factor(const struct job_check *check,
				       enum term term)
{
	const struct fit_state *state = check->fit->state;

	if (state->found.demoted[term] || check->changed)
		return bounds_unknown();
	if (term == TERM_FAIRSHARE)
		return state->groups[check->result->group].factor_bounds;
	return bounds_computed(check->terms.factor[term]);
}

static enum basis recomputed_basis(const struct job_check *check,
				   enum term term)
{
	const struct fit *fit = check->fit;
	const struct job_group *group =
		&fit->state->groups[check->result->group];

	if (fit->state->found.absent[term])
		return BASIS_INFERRED;
	/* Its figures may be those of any earlier pass, so they prove nothing.
	 */
	if (!job_is_current(fit, check->job) &&
	    bounds_known(job_points(check->job, term)))
		return BASIS_RECORDED;
	if (fit->state->self_made[term] &&
	    bounds_known(job_points(check->job, term)))
		return BASIS_INFERRED;
	if (fit->policy->weight[term] > 0 &&
	    bounds_known(job_points(check->job, term)) &&
	    ((term == TERM_JOB_SIZE && job_may_count_other_cpus(check)) ||
	     (term == TERM_AGE && job_may_show_later_age(check))))
		return BASIS_ESTIMATED;
	if (term != TERM_FAIRSHARE || fit->policy->weight[term] == 0 ||
	    group->by_resource)
		return BASIS_RECOMPUTED;
	if (group->inferred && !check->job->user)
		return BASIS_INFERRED;
	return (enum basis)group->basis;
}

static void check_weighted(struct job_check *check, enum term term)
{
	double weight = check->fit->policy->weight[term];
	struct job_group group = { .points = job_points(check->job, term),
				   .shown = job_factor(check->job, term) };
	struct bounds factor =
		weight == 0 ? bounds_point(0) : recomputed_factor(check, term);
	struct bounds points = bounds_times(factor, bounds_point(weight));
	struct bounds recorded = group.points;

	bounds_narrow(&recorded, weight == 0
					 ? bounds_unknown()
					 : bounds_times(group.shown,
							bounds_point(weight)));
	if (bounds_known(points)) {
		check->adds[term] = points;
		check->result->basis[term] = recomputed_basis(check, term);
		if (!bounds_known(recorded))
			return;
		if (job_group_fits(&group, factor, weight)) {
			if (term == TERM_AGE)
				check->adds[term] = bounds_widen(
					points, age_doubt(check->fit));
			bounds_narrow(&check->adds[term], recorded);
			job_check_note(check, term, true);
			return;
		}
		if (term == TERM_JOB_SIZE && weight > 0 &&
		    job_check_raise_cpus(check, &group, recorded))
			return;
		if (job_is_current(check->fit, check->job) &&
		    !job_is_blank(check->job)) {
			if (term != TERM_AGE ||
			    !job_check_update(check, &group))
				job_check_note(check, term, false);
			return;
		}
	} else if (bounds_known(group.points) && bounds_known(group.shown) &&
		   weight > 0) {
		job_check_note(check, term,
			       job_group_fits(&group, group.shown, weight));
	}
	if (bounds_known(recorded))
		job_check_give(check, term, recorded, BASIS_RECORDED);
}

static bool tres_parts_agree(const struct job_check *check)
{
	const struct recorded_job *row = check->job->recorded;

	for (size_t k = 0; row && k < row->tres_count; k++) {
		int id = (int)row->tres[k].id;
		double weight = scorer_tres_weight(check->scorer, id);
		struct job_group group = {
			.points = bounds_of(row->tres[k].points),
			.shown = bounds_of(row->tres[k].factor)
		};
		double points =
			scorer_tres_points(check->scorer, check->job, id);

		if (!job_group_fits(
			    &group,
			    bounds_computed(weight != 0 ? points / weight : 0),
			    weight))
			return false;
	}
	return true;
}

static void check_tres(struct job_check *check)
{
	const struct recorded_job *row = check->job->recorded;
	struct bounds points = bounds_computed(check->terms.points[TERM_TRES]);
	struct bounds recorded = row && (row->cut & CUT_TRES)
					 ? bounds_unknown()
					 : job_points(check->job, TERM_TRES);

	if (bounds_known(points) &&
	    !check->fit->state->found.demoted[TERM_TRES] && !check->changed) {
		struct bounds shared = points;
		bool agrees = tres_parts_agree(check) &&
			      bounds_narrow(&shared, recorded);

		if (agrees || job_is_current(check->fit, check->job)) {
			check->adds[TERM_TRES] = points;
			check->result->basis[TERM_TRES] =
				recomputed_basis(check, TERM_TRES);
			if (bounds_known(recorded) || (row && row->tres_count))
				job_check_note(check, TERM_TRES, agrees);
			return;
		}
	}
	if (bounds_known(recorded))
		job_check_give(check, TERM_TRES, recorded, BASIS_RECORDED);
}

/* These two are a job's own, not results. */
static void take_nice_and_site(struct job_check *check)
{
	struct job *job = check->job;
	double site =
		job->recorded ? job->recorded->points[TERM_SITE].value : NAN;
	double nice =
		job->recorded ? job->recorded->points[TERM_NICE].value : NAN;

	if (!isnan(nice))
		job->nice = nice;
	if (!isnan(site))
		job->site = site;
	check->result->basis[TERM_NICE] =
		isnan(job->nice) ? BASIS_DEFAULT : BASIS_STATED;
	check->result->basis[TERM_SITE] =
		isnan(job->site) ? BASIS_DEFAULT : BASIS_RECORDED;
	job->nice = isnan(job->nice) ? 0 : job->nice;
	job->site = isnan(job->site) ? 0 : job->site;
	check->adds[TERM_NICE] = bounds_point(0 - job->nice);
	check->adds[TERM_SITE] = bounds_point(job->site);
}

static int keep_given(struct job_check *check)
{
	struct given_terms *given;
	int term = 0;

	while (term < TERM_COUNT && isnan(check->given.points[term]))
		term++;
	check->job->given = NULL;
	if (term == TERM_COUNT)
		return 0;
	given = pool_alloc(check->fit->model->pool, sizeof(*given));
	if (!given)
		return -1;
	*given = check->given;
	check->job->given = given;
	return 0;
}

/* Whether the terms come to the very priority of a job that shows none. */
static bool would_get_fixed_priority(struct job_check *check)
{
	struct job job = *check->job;

	job.fixed_priority = 0;
	scorer_job_in_parts(check->scorer, &job, check->fit->model->now,
			    check->turn, &check->terms,
			    (struct score_parts){ NULL });
	terms_drop_unknown(&check->terms);
	return check->terms.priority == check->job->fixed_priority;
}

static void start_check(struct job_check *check)
{
	const struct job *given =
		&check->fit->snapshot->model->jobs[check->index];
	struct job *job = check->job;

	/* An earlier round may have inferred them. */
	job->nice = given->nice;
	job->site = given->site;
	job->cpus = given->cpus;
	job->given = NULL;
	*check->result = (struct job_fit){ .group = check->result->group };
	check->updated = false;
	take_nice_and_site(check);
	for (int term = 0; term < TERM_COUNT; term++)
		check->given.points[term] = NAN;
	for (int term = 0; term <= TERM_TRES; term++)
		check->adds[term] = bounds_unknown();
}

static void check_terms(struct job_check *check)
{
	scorer_job_in_parts(check->scorer, check->job, check->fit->model->now,
			    check->turn, &check->terms,
			    (struct score_parts){ NULL });
	for (int term = 0; term < TERM_WEIGHTED; term++)
		check_weighted(check, term);
	check_tres(check);
	job_check_unshown(check);
	job_check_sum(check);
	job_check_site(check);
}

/* Believe a row of sprio as far as it adds up. */
static void take_row_as_recorded(struct job_check *check)
{
	start_check(check);
	check->changed = true;
	check_terms(check);
	check->changed = false;
	check->fit->state->found.quirks[QUIRK_CHANGED]++;
}

static void take_as_fixed(struct job_check *check)
{
	start_check(check);
	memset(check->result->basis, BASIS_RECORDED,
	       sizeof(check->result->basis));
}

static int check_job(struct job_check *check)
{
	struct job *job = check->job;
	uint32_t fixed = check->result->set_by_hand ? 0 : job->fixed_priority;

	job->fixed_priority = fixed;
	start_check(check);
	if (fixed && job_points(job, TERM_FAIRSHARE).low < 0 &&
	    would_get_fixed_priority(check)) {
		job->fixed_priority = 0;
		check_terms(check);
		if (!check->result->missed)
			return keep_given(check);
		check->fit->state->doubts |= BIT(DOUBT_SET_BY_HAND);
		job->fixed_priority = fixed;
	}
	if (fixed || job->phase == PHASE_HELD) {
		take_as_fixed(check);
		return 0;
	}
	check_terms(check);
	if (check->result->missed && job_bare_priority(job)) {
		job->fixed_priority = job_bare_priority(job);
		take_as_fixed(check);
		check->result->set_by_hand = true;
		return 0;
	}
	if (check->result->missed && job_may_have_changed(check))
		take_row_as_recorded(check);
	return keep_given(check);
}

static int check_all(struct fit *fit, const struct scorer *scorer,
		     bool columns_hidden, const double *turns)
{
	struct fit_state *state = fit->state;
	struct job_check check = { .fit = fit,
				   .scorer = scorer,
				   .cpu_grain = fit_cpu_grain(fit->snapshot),
				   .columns_hidden = columns_hidden };

	state->found.quirks[QUIRK_UPDATED] = state->found.lifted_jobs =
		state->found.own_sites = 0;
	state->found.quirks[QUIRK_RAISED_CPUS] =
		state->found.quirks[QUIRK_TURNS_MOVED] = 0;
	state->found.quirks[QUIRK_CHANGED] = 0;
	for (; check.index < fit->model->job_count; check.index++) {
		check.job = model_job_in_turn(state->model, check.index);
		check.result = &state->jobs[check.index];
		check.turn = turns ? turns[check.index] : NAN;
		if (check_job(&check))
			return -1;
	}
	return 0;
}

/* Whether most sums are off and nothing else is, or hold only with a nice value
 * or site factor that is not shown. Then sprio -o has left out a column with
 * weight. Plain sprio leaves out NICE alone, which only an administrator makes
 * negative. */
static bool hides_columns(const struct fit *fit)
{
	bool plain = fit->snapshot->shows & SHOWS_PLAIN_SPRIO;
	size_t listed = 0, off = 0;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job_fit *result = &fit->state->jobs[i];
		const struct job *job = &fit->model->jobs[i];
		bool niced = result->basis[TERM_NICE] == BASIS_INFERRED;

		if (!job->recorded || isnan(job->recorded->priority.value))
			continue;
		listed += niced || result->own_site || result->set_by_hand ||
			  (result->checked & BIT(JOB_PRIORITY));
		off += plain ? niced && job->nice < 0
			     : niced || result->set_by_hand ||
				       (result->own_site &&
					!bounds_known(
						job_points(job, TERM_SITE))) ||
				       (result->missed &
					~BIT(JOB_REAL_PRIORITY)) ==
					       BIT(JOB_PRIORITY);
	}
	return 2 * off > listed ||
	       (off && !plain && fit->state->found.absent[TERM_FAIRSHARE]);
}

/* A column that sprio lacks was taken to have no weight. */
static void forget_absent_columns(struct fit *fit)
{
	for (int term = 0; term <= TERM_TRES; term++) {
		if (!fit->state->found.absent[term])
			continue;
		fit->state->found.absent[term] = false;
		fit->state->policy->weight[term] =
			fit->state->given_policy->weight[term] = NAN;
		fit->weight[term] = BASIS_UNKNOWN;
		fit->weight_bounds[term] = bounds_unknown();
	}
}

/* A site factor of a job's own is rare. When most jobs seem to have one, it is
 * the formula, or the priority, that does not follow. */
static void doubt_own_sites(struct fit *fit)
{
	const char *plugin =
		snapshot_setting(fit->snapshot, "PrioritySiteFactorPlugin");
	size_t agreed = 0;

	if (plugin && *plugin && !strstr(plugin, "null") &&
	    !strstr(plugin, "none"))
		return;
	for (size_t i = 0; i < fit->model->job_count; i++)
		agreed +=
			(fit->state->jobs[i].checked &
			 (BIT(TERM_TURN) | BIT(TERM_FORMULA) |
			  BIT(JOB_REAL_PRIORITY) |
			  (fit_adds_to_site(fit) ? 0 : BIT(JOB_PRIORITY)))) &&
			fit->state->jobs[i].basis[TERM_SITE] != BASIS_INFERRED;
	if (fit->state->found.own_sites <=
	    agreed + fit->state->found.quirks[QUIRK_TURNS_MOVED])
		return;
	for (size_t i = 0; i < fit->model->job_count; i++) {
		struct job *job = &fit->state->model->jobs[i];
		struct job_fit *result = &fit->state->jobs[i];

		if (!result->own_site)
			continue;
		job->site = 0;
		result->basis[TERM_SITE] = BASIS_DEFAULT;
		result->missed |=
			BIT(!job->recorded->in_sprio || !fit_adds_to_site(fit)
				    ? JOB_REAL_PRIORITY
			    : *fit->policy->formula ? TERM_FORMULA
						    : TERM_TURN);
		result->checked |= result->missed;
	}
	fit->state->found.own_sites = 0;
}

static bool is_lifted(const struct job *job)
{
	return job->given && job->given->points[TERM_LIFT] > 0;
}

/* The guard passes over jobs that cannot run and those of associations that it
 * has just served. Neither shows, so go by whom it did lift. */
static int pass_over_unlifted(struct fit *fit, const struct scorer *scorer)
{
	struct model *model = fit->state->model;
	SCRATCH(double, lifted, model->partition_count);

	if (!lifted)
		return -1;
	for (size_t i = 0; i < model->partition_count; i++)
		lifted[i] = INFINITY;
	for (size_t i = 0; i < model->job_count; i++) {
		struct job *job = &model->jobs[i];

		if (!is_lifted(job) || job->partition < 0)
			continue;
		job->lift = LIFT_HELD;
		if (job->phase == PHASE_ELIGIBLE)
			lifted[job->partition] = job->eligible_time;
	}
	for (size_t i = 0; i < model->job_count; i++) {
		struct job *job = model_job_in_turn(model, i);

		if (job->recorded && job->recorded->in_sprio &&
		    job->partition >= 0 && !is_lifted(job) &&
		    job->eligible_time <= lifted[job->partition] &&
		    guard_is_starved(scorer, job, model->now))
			job->lift = LIFT_BARRED;
	}
	return 0;
}

static bool queue_has_just_moved(const struct fit *fit)
{
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = &fit->model->jobs[i];

		if (job->phase == PHASE_FINISHED ||
		    (job->recorded &&
		     fmax(job->recorded->listing->submit_time,
			  job->phase == PHASE_RUNNING
				  ? job->recorded->listing->start_time
				  : NAN) >
			     fit->snapshot->taken_time - MINUTE_SECS))
			return true;
	}
	return fit->snapshot->seen & SEEN_QUEUE_MOVED;
}

/* A few jobs may be taken as recorded. When most are, little was checked. */
static void doubt_most_jobs(struct fit *fit)
{
	const size_t *quirks = fit->state->found.quirks;
	size_t listed = 0;

	for (size_t i = 0; i < fit->model->job_count; i++)
		listed += fit->model->jobs[i].recorded &&
			  fit->model->jobs[i].recorded->in_sprio;
	if (2 * quirks[QUIRK_CHANGED] > listed)
		fit->state->doubts |= BIT(DOUBT_QUEUE_MOVED);
	if (2 * quirks[QUIRK_TURNS_MOVED] > listed &&
	    !queue_has_just_moved(fit))
		fit->state->doubts |= BIT(DOUBT_OTHER_TURNS);
}

int fit_jobs(struct fit *fit)
{
	struct scorer *scorer = fit_scorer(fit, fit->policy);
	int result = scorer ? check_all(fit, scorer, false, NULL) : -1;
	bool hidden = !result && hides_columns(fit);

	if (hidden) {
		scorer_destroy(scorer);
		forget_absent_columns(fit);
		scorer = fit_scorer(fit, fit->policy);
		result = scorer ? check_all(fit, scorer, true, NULL) : -1;
	}
	/* Jobs line up for turns by their other terms, which are known now. */
	if (!result && scorer_takes_turns(scorer)) {
		double *turns = scores_turns(scorer);

		result = turns ? check_all(fit, scorer, hidden, turns) : -1;
		free(turns);
	}
	doubt_most_jobs(fit);
	if (!result)
		doubt_own_sites(fit);
	if (!result && isfinite(fit->policy->starve_after_secs))
		result = pass_over_unlifted(fit, scorer);
	scorer_destroy(scorer);
	return result;
}
