#include "config.h"

#include "core/term.h"

#include <math.h>

const char *term_name(enum term term)
{
	static const char *const names[TERM_COUNT] = {
		"age",  "assoc", "fairshare", "job_size", "partition", "qos",
		"tres", "site",  "nice",      "turn",     "formula",   "lift",
	};

	return names[term];
}

double terms_shown(const struct terms *terms, enum term term)
{
	return term == TERM_NICE ? 0 - terms->points[term]
				 : terms->points[term];
}

double terms_site_column(const struct terms *terms)
{
	/* sprio raises a sum below 1 by itself, so a negative formula can show
	 * as it is. */
	bool floored = terms->priority == 1 && terms->total < 1;
	double shown = floored ? floor(terms->total) : terms->priority;

	return terms->points[TERM_SITE] + shown -
	       floor(terms_sum_of_columns(terms));
}
