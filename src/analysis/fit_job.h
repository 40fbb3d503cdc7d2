/* One job while it is being checked. */
#ifndef ANALYSIS_FIT_JOB_H
#define ANALYSIS_FIT_JOB_H

#include "analysis/fit_detail.h"

struct job_check {
	struct fit *fit;
	const struct scorer *scorer;
	size_t index;
	struct job *job;
	struct job_fit *result;
	struct terms terms; /* as far as they can be recomputed */
	/* What each column adds to the priority; unknown for one that is
	 * neither recomputed nor recorded. */
	struct span adds[TERM_NICE + 1];
	struct given_terms given;
	/* Columns that sprio lacks may hold points, as most jobs show. */
	bool columns_hidden;
};

/* Note that a figure was compared, and how that came out. */
void job_check_note(struct job_check *check, int figure, bool agrees);

/* Stand points in for a term. */
void job_check_give(struct job_check *check, enum term term, struct span points,
		    enum basis basis);

/* Check the priority against the sum of the columns, and work out one column
 * that is missing from it. */
void job_check_sum(struct job_check *check);

/* Split SITE into the site's factor, the formula and the guard's lift. */
void job_check_site(struct job_check *check);

#endif
