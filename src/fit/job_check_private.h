/* One job while it is being checked. */
#ifndef FIT_JOB_CHECK_PRIVATE_H
#define FIT_JOB_CHECK_PRIVATE_H

#include "fit/fit_private.h"

struct job_check {
	struct fit *fit;
	const struct scorer *scorer;
	double cpu_grain;
	size_t index;
	struct job *job;
	struct job_fit *result;
	double turn;        /* its factor, in the queue as listed; or NAN */
	struct terms terms; /* as far as they can be recomputed */
	/* What each column adds to the priority; unknown for one that is
	 * neither recomputed nor recorded. */
	struct bounds adds[TERM_NICE + 1];
	struct given_terms given;
	/* Columns that sprio lacks may hold points, as most jobs show. */
	bool columns_hidden;
	unsigned open; /* a bit for each term that is but an estimate, and not
			  shown */
	bool changed;  /* sprio and scontrol show it at different moments */
	bool updated;  /* its age shows that it was changed since the pass */
};

/* Note that a figure was compared, and how that came out. */
void job_check_note(struct job_check *check, int figure, bool agrees);

/* Stand points in for a term. */
void job_check_give(struct job_check *check, enum term term,
		    struct bounds points, enum basis basis);

/* The most CPUs that a job can be given for each that it asks for. */
double fit_cpu_grain(const struct snapshot *snapshot);

/* Whether the job's record lets its size go by other CPUs than it shows. */
bool job_may_count_other_cpus(const struct job_check *check);

/* Find such a count that gives the recorded points, and keep it. */
bool job_check_raise_cpus(struct job_check *check,
			  const struct job_group *group,
			  struct bounds recorded);

/* A job that is changed is scored again at once, with its age at that time.
 * Whether that could have changed its AGE, and no second figure of it. */
bool job_may_show_later_age(const struct job_check *check);

/* Take the age as recorded, if it is that of such a time. */
bool job_check_update(struct job_check *check, const struct job_group *group);

/* Let each term that sprio does not show be all that the job's record allows.
 */
void job_check_unshown(struct job_check *check);

/* Whether the job can have changed between sprio and scontrol. */
bool job_may_have_changed(const struct job_check *check);

/* Check the priority against the sum of the columns, and work out one column
 * that is missing from it. */
void job_check_sum(struct job_check *check);

/* Whether the policy has a turn or a formula. */
bool fit_adds_to_site(const struct fit *fit);

/* Before the sum: add those two where they are too large for SITE. */
void job_check_add_unshown(struct job_check *check);

/* Split SITE into the site's factor, the turn, the formula and the lift. */
void job_check_site(struct job_check *check);

#endif
