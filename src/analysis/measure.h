/* What one simulated run came to, as a row of numbers. NAN is unknown. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include <stddef.h>

#include "sim/engine/engine.h"
#include "sim/work/run_variation.h"
#include "sim/work/workload.h"

/* A row begins with these. */
enum run_total {
	TOTAL_UTILIZATION, /* one for each enum resource */
	TOTAL_SHARE_ERROR = TOTAL_UTILIZATION + RESOURCE_COUNT,
	TOTAL_SPAN_SECS,
	TOTAL_UNPLACED, /* running jobs that found no room */
	/* The mean wait of jobs that come while their association has none
	 * waiting or running. */
	TOTAL_FIRST_JOB_WAIT,
	TOTAL_PREEMPTED, /* runs that were cut short */
	TOTAL_STUCK,     /* jobs that never start */
	/* The associations of the last such job, and of the longest wait. */
	TOTAL_STUCK_ASSOC,
	TOTAL_LONGEST_ASSOC,
	TOTAL_AGREEMENT, /* left NAN, for measure_agreement() */
	TOTAL_COUNT,
};

/* Then come these, for each group of jobs. */
enum measure {
	MEASURE_JOBS,
	MEASURE_MEAN_WAIT,
	MEASURE_P99_WAIT,
	MEASURE_MAX_WAIT,
	MEASURE_SLOWDOWN,
	MEASURE_DELIVERED, /* its part of all that was billed */
	MEASURE_COUNT,
};

/* The groups: these, then the widths, then the owners. */
enum {
	GROUP_ALL,
	GROUP_LIGHT,
	GROUP_WIDE,
	GROUP_FIRST_WIDTH
};

enum owner_level {
	OWNER_TOP,
	OWNER_ACCOUNT,
	OWNER_USER
};

struct owner {
	int assoc;
	double entitled; /* its share among those that have work */
};

struct grouping {
	/* Width class 0 takes none of the leading resource, 1 takes one, and n
	 * up to 2^(n-1). */
	size_t width_count;
	struct owner *owners;
	size_t owner_count;

	/* The children of the root; or, where one account has all the work, of
	 * that account, and so on down. */
	struct owner *tops;
	size_t top_count;

	double wide; /* the part of a partition from which a job is wide */

	struct membership {
		int owner, top; /* -1 without work */
		bool light;
	} * members; /* for each association */
};

/* Light accounts are the top-level ones that have least work, up to a tenth of
 * it all; under saturation, those that do not saturate. -1 when memory runs
 * out; release the grouping whatever the result. */
int grouping_init(struct grouping *grouping, const struct workload *workload,
		  const struct run_variation *variation, enum owner_level level,
		  double wide);
void grouping_release(struct grouping *grouping);

size_t grouping_width_class(const struct workload *workload,
			    const struct sim_request *request);

static inline size_t group_of_owner(const struct grouping *grouping,
				    size_t owner)
{
	return GROUP_FIRST_WIDTH + grouping->width_count + owner;
}

static inline size_t measure_index(size_t group, enum measure measure)
{
	return TOTAL_COUNT + group * MEASURE_COUNT + measure;
}

static inline size_t measure_row_size(const struct grouping *grouping)
{
	return measure_index(group_of_owner(grouping, grouping->owner_count),
			     MEASURE_JOBS);
}

/* flags are the PriorityFlags, for billing. -1 when memory runs out. */
int measure_run(const struct workload *workload,
		const struct run_variation *variation,
		const struct grouping *grouping, unsigned flags,
		const struct job_list *jobs, double *row);

/* The same row for the workload's log, by its own start times. Returns 1, or 0
 * if fewer than half of its jobs have one, or -1. */
int measure_recorded(const struct workload *workload,
		     const struct grouping *grouping, unsigned flags,
		     double *row);

/* The rank correlation of a run's waits with those that its log records. NAN if
 * it has none, or when memory runs out. */
double measure_agreement(const struct job_list *jobs);

#endif
