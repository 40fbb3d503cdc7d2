/* Checks that the policy suits the long jobs and the wide. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>

#include "core/decay.h"
#include "core/setting.h"
#include "render/output/prose.h"
#include "util/array.h"
#include "util/units.h"

static void offer_length(struct longest *longest, double secs, const char *kind,
			 const char *name)
{
	if (isfinite(secs) && secs > longest->secs)
		*longest = (struct longest){ secs, kind, name };
}

/* No limit at all is Slurm's default, and says nothing of how long jobs run. */
struct longest checker_longest_limit(struct checker *c)
{
	struct longest longest = { 0 };

	for (int i = 0; i < (int)c->model->partition_count; i++)
		if (checker_runs_jobs(c, i))
			offer_length(&longest,
				     c->model->partitions[i].max_time_secs,
				     "the MaxTime of partition",
				     c->model->partitions[i].name);
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct job *job = &c->model->jobs[i];

		/* One that waits with more than its partition allows may never
		 * run. */
		if (job->phase == PHASE_RUNNING || job->partition < 0 ||
		    !(job->time_limit_secs >
		      c->model->partitions[job->partition].max_time_secs))
			offer_length(&longest, job->time_limit_secs,
				     "the time limit of job", job->id);
	}
	if (longest.secs == 0)
		checker_lacks(c, "a time limit, of a partition or of a job");
	return longest;
}

void check_half_life(struct checker *c)
{
	double half_life = c->policy->half_life_secs;
	struct longest longest;

	if (half_life == 0 || !checker_uses_fairshare(c) ||
	    !checker_needs(c, "PriorityDecayHalfLife"))
		return;
	longest = checker_longest_limit(c);
	if (longest.secs <= half_life)
		return;
	checker_find(
		c,
		"PriorityDecayHalfLife is %s, but %s %s is %s. By the time "
		"such a job ends, %.0f%% of its usage is forgotten.",
		word_duration(half_life).text, longest.kind, longest.name,
		word_duration(longest.secs).text,
		100 * (1 - decay_charge_steady(half_life, 1, longest.secs) /
				   longest.secs));
	checker_remedy(c, "Raise PriorityDecayHalfLife to at least %s.",
		       word_duration(longest.secs).text);
}

static bool is_wide(const struct checker *c, const struct job *job)
{
	return scorer_size(c->scorer, job, SIZE_DOMINANT) >
	       c->policy->starve_width;
}

/* For each partition, the highest priority with which a narrow job like one of
 * those waiting would arrive. */
static void find_arrivals(const struct checker *c, double *arrival)
{
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct job *job = &c->model->jobs[i];
		const struct terms *terms = &c->input->scores->jobs[i];

		if (job->phase == PHASE_ELIGIBLE && job->partition >= 0 &&
		    !job->blocked && !is_wide(c, job))
			arrival[job->partition] =
				fmax(arrival[job->partition],
				     terms->total - terms->points[TERM_AGE]);
	}
}

/* Wide jobs that age has done all it can for, and that new jobs still pass. */
static struct name_list find_stuck(struct checker *c, double patience_secs)
{
	SCRATCH(double, arrival, c->model->partition_count);
	struct name_list stuck = { 0 };

	if (!arrival) {
		c->failed = true;
		return stuck;
	}
	find_arrivals(c, arrival);
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct job *job = &c->model->jobs[i];

		if (job->phase == PHASE_ELIGIBLE && job->partition >= 0 &&
		    !job->blocked && !job->fixed_priority &&
		    c->model->now - job->accrue_time >= patience_secs &&
		    c->input->scores->jobs[i].total < arrival[job->partition] &&
		    is_wide(c, job))
			names_add(&stuck, job->id);
	}
	return stuck;
}

/* Why the weights alone can keep any wide job back for ever, or NULL. */
static const char *standing_danger(struct checker *c)
{
	const double *weight = c->policy->weight;
	bool sized = checker_weighs(c, TERM_JOB_SIZE);

	if (sized && checker_needs(c, "PriorityFavorSmall") &&
	    c->policy->favor_small && weight[TERM_JOB_SIZE] > weight[TERM_AGE])
		return "PriorityFavorSmall gives small jobs more than any wait "
		       "can give a wide one";
	if (weight[TERM_AGE] == 0 && weight[TERM_JOB_SIZE] == 0 &&
	    !c->policy->tres_weights[0] && !c->policy->formula[0] &&
	    weight[TERM_FAIRSHARE] + weight[TERM_QOS] + weight[TERM_ASSOC] +
			    c->policy->turn_weight >
		    0)
		return "Neither waiting nor size raises a job's priority";
	checker_weighs(c, TERM_AGE);
	return NULL;
}

void check_wide(struct checker *c)
{
	static const char remedy[] =
		"Set StarveAfter in ticket.conf (StarveAfter=2-0, with "
		"StarveWidth below 1), so that backfill reserves for the "
		"oldest wide job.";
	double patience_secs = fmax(c->policy->max_age_secs, DAY_SECS);
	const char *danger;
	struct name_list stuck;

	if (isfinite(c->policy->starve_after_secs) &&
	    c->policy->starve_width < 1)
		return;
	danger = standing_danger(c);
	if (danger) {
		checker_find(c,
			     "%s, and the starvation guard is off. A stream of "
			     "small jobs can hold a wide one back for ever.",
			     danger);
		checker_remedy(c, "%s", remedy);
		return;
	}
	if (checker_formula_reads(c, INPUT_ELIGIBLE_TIME))
		return;
	if (!(c->input->snapshot->seen & SEEN_JOBS))
		checker_lacks(c, NEEDS_JOBS);
	if (!checker_needs(c, "PriorityMaxAge"))
		return;
	stuck = find_stuck(c, patience_secs);
	if (stuck.count > 0) {
		checker_find(
			c,
			"After waiting %s or more, wide job%s %s still rank%s "
			"below narrow jobs on the day they arrive. Age has no "
			"more to give, and the starvation guard is off.",
			word_duration(patience_secs).text,
			stuck.count > 1 ? "s" : "", names_text(c, &stuck),
			stuck.count > 1 ? "" : "s");
		checker_remedy(c, "%s", remedy);
	}
}
