/* What a planned job costs, and whether the limits would let it run. */
#ifndef CMD_WHATIF_PLAN_H
#define CMD_WHATIF_PLAN_H

#include "analysis/edit.h"
#include "analysis/wait/race.h"

/* From the least to the worst. */
enum plan_fate {
	PLAN_FITS,
	PLAN_UNTESTED, /* the input lacks a limit, or its use */
	PLAN_WAITS,    /* a limit is full for now */
	PLAN_OVERRUNS, /* it needs more of an allocation than is left */
	PLAN_REFUSED,  /* sbatch would not take so many jobs */
	PLAN_NEVER,
};

struct plan {
	const struct planned_job *job;
	/* For all its copies, to their time limits; NAN without one. */
	double gpu_hours, cpu_hours;
	enum plan_fate fate;
	/* From PLAN_WAITS on. Its request is that of all copies, unless the
	 * limit is on what is held at once. */
	struct limit_standing limit;
};

/* Judge each of an edit's planned jobs in turn, so that the earlier ones count
 * against an allocation. race is of the edited model. Returns an array for
 * free(), or NULL when memory runs out. */
struct plan *plans_judge(const struct edit *edit, const struct race *race);

#endif
