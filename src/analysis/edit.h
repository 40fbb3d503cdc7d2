/* A copy of a model with a scenario's changes made, as Slurm would make
 * them. */
#ifndef ANALYSIS_EDIT_H
#define ANALYSIS_EDIT_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/scenario.h"
#include "core/limits/limits.h"
#include "core/model.h"
#include "core/policy.h"
#include "util/diag.h"

/* Where the rows of an edited table came from. */
struct trail {
	struct trail_row {
		int source; /* the row in the original; -1 if it is new */
		bool named; /* a change was about it, or an account above it */
	} * rows;
	size_t room;
};

/* A job that was added or charged. Its assoc is -1, as later changes can move
 * the tree's rows. */
struct planned_job {
	struct job job;
	double count;
	bool queued; /* it is in the model too */
};

struct edit {
	struct model *model;
	struct trail assocs, jobs;
	bool tree_changed, jobs_changed;
	double charged; /* the usage that planned jobs added */
	/* A job was billed by its CPUs, for want of TRESBillingWeights. */
	bool billing_assumed;
	size_t jobs_added;
	struct planned_job *planned;
	size_t planned_count, planned_room;
};

/* The original must outlive the edit; policy says how jobs are billed. Call
 * edit_release() whatever the result. */
int edit_apply(struct edit *edit, const struct model *original,
	       const struct scenario *scenario, const struct policy *policy,
	       struct diag *err);
void edit_release(struct edit *edit);

/* Make a scenario's changes of limits in *copy, for limits_destroy(). That
 * stays NULL if it has none. original may be NULL. */
int edit_limits(struct limits **copy, const struct limits *original,
		const struct model *model, const struct scenario *scenario,
		struct diag *err);

/* The rest is shared by the edit's own source files. */

/* Record a new, named row. Passes on an index of -1 as lack of memory. */
int edit_note_new(struct trail *trail, int index, struct diag *err);

/* Add usage, and secs of each TRES, to an association and those above it. */
int edit_add_usage(struct edit *edit, int assoc, double usage,
		   const struct tres_list *tres, double secs, struct diag *err);

/* Drop the job rows whose id is NULL. */
void edit_sweep_jobs(struct edit *edit);

/* Make a change that adds, removes, holds, releases or charges a job. */
int edit_job(struct edit *edit, const struct change *change,
	     const struct policy *policy, struct diag *err);

#endif
