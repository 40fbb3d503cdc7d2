#include "config.h"

#include "analysis/shown_priority.h"

#include <math.h>

#include "core/snapshot.h"

#define WRAP 4294967296.0
/* Each column of sprio can lose up to a point. */
#define COLUMN_SLACK ((double)TERM_COUNT)

static double known_sum(const struct shown_priority *shown)
{
	double sum = 0;

	for (enum term term = 0; term < TERM_COUNT; term++)
		if (!isnan(shown->points[term]))
			sum += shown->points[term];
	return sum;
}

static void take_columns(struct shown_priority *shown,
			 const struct recorded_job *recorded)
{
	double *points = shown->points;

	for (enum term term = 0; term <= TERM_NICE; term++) {
		double value = recorded->points[term].value;

		if (term == TERM_TRES && (recorded->cut & CUT_TRES))
			points[term] = NAN;
		else if (!isnan(value))
			points[term] = term == TERM_NICE ? 0 - value : value;
	}
	if (isnan(recorded->points[TERM_SITE].value))
		return;
	/* SITE includes the terms that have no column. */
	for (enum term term = TERM_TURN; term < TERM_COUNT; term++) {
		points[term] = isnan(points[term]) ? 0 : round(points[term]);
		points[TERM_SITE] -= points[term];
	}
}

static void take_priority(struct shown_priority *shown, double printed)
{
	double sum = known_sum(shown);

	if (isnan(printed))
		return;
	shown->wrapped = sum < 0 && fabs(printed - WRAP - sum) < COLUMN_SLACK;
	shown->priority = shown->wrapped ? printed - WRAP
					 : fmin(printed, JOB_PRIORITY_MAX);
}

static void take_remainder(struct shown_priority *shown)
{
	double left = shown->priority - known_sum(shown);
	enum term unknown = TERM_COUNT;

	for (enum term term = 0; term < TERM_COUNT; term++) {
		if (!isnan(shown->points[term]))
			continue;
		if (unknown != TERM_COUNT)
			return;
		unknown = term;
	}
	/* At either end of the range the priority is not the sum. */
	if (unknown == TERM_COUNT || !(shown->priority > 1) ||
	    shown->priority >= JOB_PRIORITY_MAX)
		return;
	/* Its weight is the same for all jobs, and one job does not tell it. */
	if (unknown < TERM_WEIGHTED && !isnan(shown->factor[unknown]))
		return;
	shown->points[unknown] = left;
	shown->remainder = unknown;
}

struct shown_priority shown_priority_of(const struct job *job,
					const struct terms *computed,
					bool as_recorded)
{
	struct shown_priority shown = {
		.priority = isnan(computed->total) ? NAN
						   : (double)computed->priority,
		.remainder = TERM_COUNT
	};

	for (enum term term = 0; term < TERM_COUNT; term++)
		shown.points[term] = computed->points[term];
	for (enum term term = 0; term < TERM_WEIGHTED; term++)
		shown.factor[term] =
			as_recorded && job->recorded && job->recorded->factors
				? job->recorded->factors[term].value
				: NAN;
	if (as_recorded && job->recorded) {
		take_columns(&shown, job->recorded);
		take_priority(&shown, job_recorded_priority(job));
	}
	if (job->phase == PHASE_HELD)
		shown.priority = 0;
	else if (job->fixed_priority)
		shown.priority = job->fixed_priority;
	else
		take_remainder(&shown);
	return shown;
}

double shown_priority_gap(const struct shown_priority *a,
			  const struct shown_priority *b, enum term term)
{
	double gap = a->points[term] - b->points[term];

	return isnan(gap) && term < TERM_WEIGHTED &&
			       a->factor[term] == b->factor[term]
		       ? 0
		       : gap;
}

double shown_priority_share(const struct shown_priority *shown, enum term term)
{
	double positive = 0;

	for (enum term other = 0; other < TERM_COUNT; other++)
		if (shown->points[other] > 0)
			positive += shown->points[other];
	positive = fmax(positive, shown->priority);
	if (!(positive > 0) || shown->points[term] < 0)
		return NAN;
	return shown->points[term] / positive;
}
