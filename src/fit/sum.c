/* A job's priority against the sum of its columns. */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fit/job_check_private.h"

#define WRAP 4294967296.0
/* Keeps a sum that was moved to a whole number from falling just short of it.
 */
#define CLEARANCE 1e-4

/* Of the columns that are known. */
static struct bounds known_sum(const struct job_check *check, int *unknown,
			       int *which)
{
	struct bounds sum = bounds_point(0);

	*unknown = 0;
	for (int term = 0; term <= TERM_NICE; term++) {
		if (bounds_known(check->adds[term])) {
			sum = bounds_plus(sum, check->adds[term]);
		} else {
			++*unknown;
			*which = term;
		}
	}
	return bounds_widen(sum, 1e-6);
}

/* The sums that come out as a priority: it is cut towards 0, and clamped. */
static struct bounds sums_for(struct bounds priority, double value)
{
	if (value == 1)
		return (struct bounds){ -INFINITY, 2 };
	if (value == JOB_PRIORITY_MAX)
		return (struct bounds){ value, INFINITY };
	if (priority.high - priority.low > 2)
		return priority;
	return value < 0 ? (struct bounds){ value - 1, value }
			 : (struct bounds){ value, value + 1 };
}

static double points_now(const struct job_check *check, int term)
{
	if (term >= TERM_SITE)
		return check->adds[term].low;
	return isnan(check->given.points[term]) ? check->terms.points[term]
						: check->given.points[term];
}

/* Move rounded terms within their rounding, until they add up as recorded. */
static void round_to(struct job_check *check, struct bounds sums)
{
	double sum = 0;

	for (int term = 0; term <= TERM_NICE; term++)
		sum += points_now(check, term);

	double need = fmin(fmax(sum, sums.low), sums.high - CLEARANCE) - sum;
	if (need > 0)
		need += CLEARANCE;
	for (int term = 0; fabs(need) > 0 && term <= TERM_TRES; term++)
		if (check->open & BIT(term))
			check->given.points[term] = check->terms.points[term];
	/* A column of 0 most likely is 0, so those come last. */
	for (int step = 0; step < 2 * (TERM_TRES + 1) && fabs(need) > 0;
	     step++) {
		int term = step % (TERM_TRES + 1);
		double *points = &check->given.points[term];
		struct bounds room =
			bounds_widen(check->adds[term], -CLEARANCE);

		if (isnan(*points) || (*points == 0) != (step > TERM_TRES) ||
		    room.low > room.high)
			continue;

		double moved =
			fmin(fmax(*points + need, fmin(room.low, *points)),
			     fmax(room.high, *points));
		need -= moved - *points;
		*points = moved;
	}
}

/* SITE and ASSOC came with Slurm 19.05. */
bool job_may_hide_site(const struct fit *fit, const struct job_fit *result)
{
	const char *version = snapshot_setting(fit->snapshot, "SLURM_VERSION");

	return (fit->state->shown[TERM_ASSOC] ||
		(version && strtol(version, NULL, 10) >= 19)) &&
	       result->basis[TERM_SITE] == BASIS_DEFAULT &&
	       !fit_adds_to_site(fit) &&
	       !(fit->snapshot->shows & SHOWS_PLAIN_SPRIO);
}

/* The column of the job's own that sprio lacks and that could hold points. */
static int open_column(const struct job_check *check)
{
	if (fit_adds_to_site(check->fit) &&
	    check->result->basis[TERM_SITE] == BASIS_DEFAULT)
		return TERM_SITE;
	if (check->result->basis[TERM_NICE] == BASIS_DEFAULT)
		return TERM_NICE;
	if (job_may_hide_site(check->fit, check->result) ||
	    (check->columns_hidden &&
	     check->result->basis[TERM_SITE] == BASIS_DEFAULT))
		return TERM_SITE;
	return -1;
}

/* Returns false when the column cannot hold that much or that little. */
static bool put_remainder(struct job_check *check, int term,
			  struct bounds remainder)
{
	struct job *job = check->job;

	if (term <= TERM_TRES) {
		struct bounds floor = { 0, INFINITY };

		for (size_t k = 0;
		     term == TERM_TRES && k < job->recorded->tres_count; k++)
			floor.low += tres_part_floor(&job->recorded->tres[k]);
		if (!bounds_narrow(&remainder, floor) &&
		    check->result->basis[TERM_NICE] != BASIS_DEFAULT) {
			job_check_give(check, term, bounds_point(floor.low),
				       BASIS_INFERRED);
			return false;
		}
		if (remainder.high < floor.low || isinf(remainder.high) ||
		    job->recorded->priority.value == 1)
			remainder =
				bounds_point(fmax(floor.low, remainder.low));
		job_check_give(check, term, remainder, BASIS_INFERRED);
		return true;
	}

	double points = isinf(remainder.low) ? floor(remainder.high) - 1
			: isinf(remainder.high)
				? ceil(remainder.low)
				: round(bounds_middle(remainder));
	*(term == TERM_NICE ? &job->nice : &job->site) =
		term == TERM_NICE ? 0 - points : points;
	check->adds[term] = bounds_point(points);
	check->result->basis[term] = BASIS_INFERRED;
	if (term == TERM_SITE && !check->columns_hidden &&
	    !fit_adds_to_site(check->fit)) {
		check->result->own_site = true;
		check->fit->state->found.own_sites++;
	}
	return true;
}

static void check_printed_sum(struct job_check *check)
{
	struct figure priority = check->job->recorded->priority;
	struct bounds sums = sums_for(bounds_of(priority), priority.value);
	int unknown, which = -1;
	struct bounds sum = known_sum(check, &unknown, &which);

	/* A term whose factor is shown has one weight for all jobs, so what is
	 * left of one priority does not tell it. */
	if (unknown > 1 || (unknown && job_factor(check->job, which).low > 0))
		return;
	if (!unknown && !bounds_meets(sum, sums)) {
		struct bounds negative = { sums.low - WRAP - 1,
					   sums.high - WRAP - 1 };

		check->result->wrapped =
			sum.low < 0 && bounds_meets(sum, negative);
		if (check->result->wrapped)
			sums = negative;
		else if (!check->result->missed)
			which = open_column(check);
	}
	if (which < 0)
		job_check_note(check, JOB_PRIORITY, bounds_meets(sum, sums));
	else if (!put_remainder(check, which, bounds_minus(sums, sum)))
		job_check_note(check, JOB_PRIORITY, false);
	if (!check->result->missed)
		round_to(check, sums);
}

/* scontrol and squeue have one priority for a job in several partitions. */
static bool has_one_row(const struct job_check *check)
{
	const struct model *model = check->fit->model;
	const char *id = check->job->id;

	for (size_t i = check->index ? check->index - 1 : 0;
	     i <= check->index + 1 && i < model->job_count; i++)
		if (i != check->index && id && model->jobs[i].id &&
		    !strcmp(id, model->jobs[i].id))
			return false;
	return true;
}

bool job_may_have_changed(const struct job_check *check)
{
	const struct recorded_job *row = check->job->recorded;

	return (check->fit->snapshot->seen & SEEN_QUEUE_MOVED) && row &&
	       (!has_one_row(check) ||
		row->listing->real_priority != row->priority.value);
}

static void check_real_priority(struct job_check *check)
{
	const struct policy *policy = check->fit->policy;
	const struct recorded_job *row = check->job->recorded;
	struct bounds sums = sums_for(bounds_point(row->listing->real_priority),
				      row->listing->real_priority);
	int unknown, which;
	struct bounds sum = known_sum(check, &unknown, &which);

	if (unknown || check->changed || !(row->listing->real_priority > 0) ||
	    (policy->flags & FLAG_INCR_ONLY) ||
	    !job_is_current(check->fit, check->job) || !has_one_row(check))
		return;
	if (row->in_sprio &&
	    (bounds_meets(sum, sums) || !isnan(row->priority.value) ||
	     check->result->basis[TERM_SITE] != BASIS_DEFAULT)) {
		job_check_note(check, JOB_REAL_PRIORITY,
			       bounds_meets(sum, sums));
		if (!check->result->missed && isnan(row->priority.value))
			round_to(check, sums);
		return;
	}
	/* It came after sprio. */
	if (check->fit->snapshot->seen & SEEN_QUEUE_MOVED)
		return;
	/* Without SITE there is no telling what priority/ticket has added. */
	if (fit_adds_to_site(check->fit) ||
	    isfinite(policy->starve_after_secs) ||
	    check->fit->state->found.lacks_conf)
		return;
	if (bounds_meets(sum, sums)) {
		job_check_note(check, JOB_REAL_PRIORITY, true);
		round_to(check, sums);
	} else if (check->job->phase == PHASE_ELIGIBLE) {
		put_remainder(check, TERM_SITE, bounds_minus(sums, sum));
	}
}

void job_check_sum(struct job_check *check)
{
	if (!check->job->recorded)
		return;
	job_check_add_unshown(check);
	if (!isnan(check->job->recorded->priority.value))
		check_printed_sum(check);
	check_real_priority(check);
}
