#include "config.h"

#include "core/term.h"

#include <math.h>

const char *term_name(enum term term)
{
	static const char *const names[TERM_COUNT] = {
		"age",  "assoc", "fairshare", "job_size", "partition", "qos",
		"tres", "site",  "nice",      "formula",  "lift",
	};

	return names[term];
}

double terms_shown(const struct terms *terms, enum term term)
{
	return term == TERM_NICE ? 0 - terms->points[term]
				 : terms->points[term];
}

uint32_t priority_from_total(double total)
{
	if (!(total >= 1))
		return 1;
	return total < JOB_PRIORITY_MAX ? (uint32_t)total : JOB_PRIORITY_MAX;
}

/* In sprio's order, so that both round alike. */
static double sum_of_columns(const struct terms *terms)
{
	const double *p = terms->points;

	return p[TERM_AGE] + p[TERM_ASSOC] + p[TERM_FAIRSHARE] +
	       p[TERM_JOB_SIZE] + p[TERM_PARTITION] + p[TERM_QOS] +
	       p[TERM_SITE] + p[TERM_NICE] + p[TERM_TRES];
}

void terms_add_up(struct terms *terms)
{
	terms->total = sum_of_columns(terms) + terms->points[TERM_FORMULA] +
		       terms->points[TERM_LIFT];
	terms->priority =
		isnan(terms->total) ? 0 : priority_from_total(terms->total);
	terms->overflowed = terms->total >= JOB_PRIORITY_MAX + 1.0;
}

double terms_site_column(const struct terms *terms)
{
	/* sprio raises a sum below 1 by itself, so a negative formula can show
	 * as it is. */
	bool floored = terms->priority == 1 && terms->total < 1;
	double shown = floored ? floor(terms->total) : terms->priority;

	return terms->points[TERM_SITE] + shown - floor(sum_of_columns(terms));
}
