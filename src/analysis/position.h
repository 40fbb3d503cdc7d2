/* Places: of a job in its partition's queue, of a user among users. */
#ifndef ANALYSIS_POSITION_H
#define ANALYSIS_POSITION_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"

struct position_entry {
	int group;     /* each group is placed apart */
	double value;  /* higher is better; NAN is unknown */
	double tie;    /* among equal values, lower is better */
	bool competes; /* if not, it gets the place that it would take */
	size_t place;  /* from 1, shared by equals; 0 when unknown */
	size_t field;  /* how many of its group compete with a known value */
};

/* By group, and then the better first. Both values must be known. */
int position_compare(const struct position_entry *a,
		     const struct position_entry *b);

/* Fill in place and field. Returns -1 when memory runs out. */
int position_place(struct position_entry *positions, size_t count);

/* A job in its partition's queue. Only eligible jobs compete, and as in Slurm
 * the lower id wins a tie. */
struct position_entry position_job(const struct job *job, double priority);

/* A flag for each association, for free(): whether a job at or below it counts
 * under the policy. NULL when memory runs out. */
bool *position_waiting(const struct model *model, const struct policy *policy);

#endif
