/* How much of the memory granted to jobs they never used. Slurm keeps peaks,
 * not time series, so slack is measured against each job's peak.
 *
 * read/logs/job_memory.h folds sacct's steps into one record for each run.
 * slack.c decides whether a run counts, and measures it. groups.c draws the
 * sample, if any, and sums up each group. offenders.c gathers the runs of one
 * request, and suggests a lower one only if the input shows that to be safe.
 *
 * answer.c writes the result as text and as a page, and json.c as JSON. Both
 * take their labels and caveats from notes.c. */
#ifndef CMD_SLACK_SLACK_H
#define CMD_SLACK_SLACK_H

#include <stdint.h>

#include "read/logs/job_memory.h"
#include "util/diag.h"

/* What a suggested request adds to the highest peak. */
#define SLACK_MARGIN 0.15

enum slack_by {
	SLACK_BY_CLUSTER,
	SLACK_BY_ACCOUNT,
	SLACK_BY_USER,
	SLACK_BY_PARTITION,
	SLACK_BY_NOTHING,
};

/* Their names, up to a NULL for SLACK_BY_NOTHING. */
extern const char *const slack_by_names[];

struct gpu_size {
	char type[64]; /* "" for any other */
	double mib;
};

struct slack_options {
	enum slack_by by;
	double least_secs;   /* shorter jobs are left out */
	double since, until; /* or NAN; only time between them counts */
	double node_mib;     /* or NAN */
	const struct gpu_size *gpu_sizes;
	size_t gpu_size_count;
	size_t sample; /* jobs to draw from each group; 0 for all */
	uint64_t seed;
};

/* A job has the first of these that applies, or else it is counted. */
enum slack_fate {
	FATE_COUNTED,
	FATE_NO_JOB_ROW,
	FATE_REPEATED,
	FATE_UNFINISHED,
	FATE_ODD_STATE,
	FATE_OUTSIDE,
	FATE_NEVER_RAN,
	/* The rest ran to an end, and count for the out-of-memory rate. */
	FATE_SHORT,
	FATE_NO_LIMIT,
	FATE_UNMEASURED,
	FATE_SMALL_GROUP,
	FATE_NOT_DRAWN,
	SLACK_FATES
};

/* Here and below what is unknown is NAN. The figures are those of counted jobs.
 */
struct slack_job {
	const struct job_memory *run;
	const char *group; /* NULL if it has none */
	enum slack_fate fate;
	bool unseen_nodes; /* it had several, and only the first was measured */
	double secs;       /* of its run, within the period */
	double relative;   /* from 0 to 1 */
	double idle_mib_secs;
	double gpu_relative, gpu_peak_use; /* from 0 to 1 */
};

#define SLACK_QUANTILES 5
extern const double slack_fractions[SLACK_QUANTILES];
#define SLACK_MEDIAN 2

struct slack_spread {
	double mean, quantiles[SLACK_QUANTILES];
};

struct slack_group {
	const char *name;
	size_t eligible; /* before any sample was drawn */
	size_t counted;
	/* Of the counted jobs: relative slack, and limit times run time. */
	const double *values, *weights;
	struct slack_spread per_job, weighted;
	double idle_mib_secs, idle_nodes;
	size_t ended, out_of_memory; /* of all jobs whose state is known */
	size_t gpu_jobs, gpu_sized;  /* with GPU figures; and a GPU size too */
	double gpu_relative, gpu_peak_use; /* means */
};

enum slack_advice {
	ADVICE_LOWER,
	ADVICE_KEEP,          /* the highest peak needs about all of it */
	ADVICE_OUT_OF_MEMORY, /* some such job needed more */
	ADVICE_UNKNOWN_TASKS,
	ADVICE_UNSEEN_NODES,
	ADVICE_UNKNOWN_NODES,
};

/* The jobs of one user that have the same name and the same grant. */
struct slack_offender {
	const struct job_memory *worst;
	size_t jobs;
	double peak_mib, idle_mib_secs;
	enum slack_advice advice;
	double suggested_mib; /* on each node, as for --mem */
};

struct slack {
	const struct memory_log *input;
	struct slack_options options;
	struct slack_job *jobs; /* one for each of the input's */
	size_t fates[SLACK_FATES];
	/* Counted jobs whose figures need a word of caution. */
	size_t over_limit, estimated, unknown_tasks, unseen_nodes, untimed;
	double period_secs;
	struct slack_group all;
	struct slack_group *groups; /* the most idle memory first */
	size_t group_count;
	struct slack_offender *offenders; /* the same */
	size_t offender_count;
	double *values, *weights; /* what the groups point into */
};

/* The result borrows from both. Call slack_release() whatever the result. */
int slack_measure(struct slack *slack, const struct memory_log *input,
		  const struct slack_options *options, struct diag *err);
void slack_release(struct slack *slack);

/* Whether some counted job may have used far more than was measured. */
static inline bool slack_is_upper_bound(const struct slack *slack)
{
	return slack->unknown_tasks > 0 || slack->unseen_nodes > 0;
}

#endif
