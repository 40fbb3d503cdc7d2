/* A job's priority and terms as its owner sees them: what Slurm printed, and
 * for the rest what the scorer makes of it. */
#ifndef ANALYSIS_SHOWN_PRIORITY_H
#define ANALYSIS_SHOWN_PRIORITY_H

#include <stdbool.h>

#include "core/model.h"
#include "core/term.h"

struct shown_priority {
	double priority; /* NAN when unknown; negative if an old Slurm's was */
	double points[TERM_COUNT];    /* as in struct terms */
	double factor[TERM_WEIGHTED]; /* as sprio -n shows them, or NAN */
	/* A term that is only known as what the others leave of the priority,
	 * or TERM_COUNT. */
	enum term remainder;
	bool wrapped; /* Slurm printed a negative sum as a huge one */
};

/* With as_recorded false, as under another policy, only computed counts. */
struct shown_priority shown_priority_of(const struct job *job,
					const struct terms *computed,
					bool as_recorded);

/* a's points of a term less b's. Equal factors give 0 under any weight. */
double shown_priority_gap(const struct shown_priority *a,
			  const struct shown_priority *b, enum term term);

/* A term's part of all the points that count for the job, from 0 to 1; NAN for
 * one that counts against it. */
double shown_priority_share(const struct shown_priority *shown, enum term term);

#endif
