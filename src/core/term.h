/* The terms of a priority. */
#ifndef CORE_TERM_H
#define CORE_TERM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define JOB_PRIORITY_MAX UINT32_MAX

enum term {
	TERM_AGE,
	TERM_ASSOC,
	TERM_FAIRSHARE,
	TERM_JOB_SIZE,
	TERM_PARTITION,
	TERM_QOS,
	TERM_TRES,
	TERM_SITE,
	TERM_NICE,
	/* sprio has no column for those from here on; SITE includes them. */
	TERM_TURN,
	TERM_FORMULA,
	TERM_LIFT, /* the starvation guard's */
	TERM_COUNT,
};

/* The terms before this one are a factor times a PriorityWeight. */
#define TERM_WEIGHTED TERM_TRES

/* One job's score in one partition. NAN is unknown. */
struct terms {
	double factor[TERM_WEIGHTED];
	double turn; /* the factor that TurnWeight multiplies */
	/* What each term adds: a positive nice value is negative here. */
	double points[TERM_COUNT];
	/* Their sum, before it is cut to an integer and clamped. */
	double total;
	/* 0 for a held job, and when total is unknown. */
	uint32_t priority;
	bool overflowed;
	bool formula_failed; /* a fault at run time made the formula 0 */
};

/* The JSON key: "age", "job_size", ... */
const char *term_name(enum term term);

/* A term's points with the sign that sprio prints: nice is subtracted. */
double terms_shown(const struct terms *terms, enum term term);

/* Slurm's integer priority for a sum: from 1, as 0 would hold the job, to
 * JOB_PRIORITY_MAX. NAN gives 1. */
static inline uint32_t priority_from_total(double total)
{
	if (!(total >= 1))
		return 1;
	return total < JOB_PRIORITY_MAX ? (uint32_t)total : JOB_PRIORITY_MAX;
}

/* In sprio's order, so that both round alike. */
static inline double terms_sum_of_columns(const struct terms *terms)
{
	const double *p = terms->points;

	return p[TERM_AGE] + p[TERM_ASSOC] + p[TERM_FAIRSHARE] +
	       p[TERM_JOB_SIZE] + p[TERM_PARTITION] + p[TERM_QOS] +
	       p[TERM_SITE] + p[TERM_NICE] + p[TERM_TRES];
}

/* Set total, priority and overflowed from points. */
static inline void terms_add_up(struct terms *terms)
{
	terms->total = terms_sum_of_columns(terms) + terms->points[TERM_TURN] +
		       terms->points[TERM_FORMULA] + terms->points[TERM_LIFT];
	terms->priority =
		isnan(terms->total) ? 0 : priority_from_total(terms->total);
	terms->overflowed = terms->total >= JOB_PRIORITY_MAX + 1.0;
}

/* Where a job must have a priority, a term that is unknown counts as 0. */
static inline double points_or_zero(double points)
{
	return isnan(points) ? 0 : points;
}

/* The same for all terms. Returns whether any was unknown. */
static inline bool terms_drop_unknown(struct terms *terms)
{
	if (!isnan(terms->total))
		return false;
	for (int term = 0; term < TERM_COUNT; term++)
		terms->points[term] = points_or_zero(terms->points[term]);
	terms_add_up(terms);
	return true;
}

/* The whole number that sprio's SITE must show for its columns to add up to
 * terms->priority: the site factor plus all that has no column. */
double terms_site_column(const struct terms *terms);

#endif
