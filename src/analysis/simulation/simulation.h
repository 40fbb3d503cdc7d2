/* Policies side by side: every one meets the same runs of work.
 *
 * - In cli/simulation, work.h reads the inputs and builds the workload from
 *   the options, and variants.h makes the policies of --vs and --sweep.
 * - This module runs each policy on each run's arrivals, on all cores, and
 *   keeps a row of measures (analysis/measure.h) for each such task.
 * - cli/simulation/shards.h saves and merges those rows, for a Slurm job array.
 * - comparison.h finds who starves, wins and loses.
 * - In render/simulation, answer.h shows them as text, as JSON (json.c) and as
 *   a page (page.c), under the names of labels.c and after the sentences of
 *   sentences.c. */
#ifndef ANALYSIS_SIMULATION_SIMULATION_H
#define ANALYSIS_SIMULATION_SIMULATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/measure.h"
#include "sim/engine/rules.h"
#include "sim/stats/parallel.h"
#include "sim/work/run_variation.h"
#include "sim/work/workload.h"
#include "util/diag.h"

#define SIMULATION_RUNS_MAX 1000
#define SIMULATION_VARIANTS_MAX 1000

struct variant {
	char label[256];
	/* Where the last swept setting begins in the label. Neighbours that
	 * agree up to there are points of one curve. */
	size_t step_at;
	struct rules rules;
	/* The limits that it changes, each as limits_edit() reads it and ended
	 * by a newline. */
	char limit_edits[1024];
};

/* One task is one run under one variant. Shard number i of n, counted from 1,
 * has every n-th task. */
struct shard {
	size_t number, count;
};

struct simulation {
	/* The caller sets these, and owns what they point to. */
	const struct workload *workload;
	struct run_variation variation;
	const struct variant *variants; /* the first is the baseline */
	size_t variant_count, run_count;
	bool keeps_schedules;

	struct grouping grouping;
	size_t task_count, row_size, row_room;
	double *rows;               /* for each task */
	struct job_list *schedules; /* of run 0, for each variant, if kept */
	double *recorded; /* a row by the log's own start times, or NULL */
	/* The rows are those of release 0.1.0, which lack the later totals and
	 * are averaged over a log's resamples. */
	bool of_first_release;
};

/* Release the simulation whatever the result. */
int simulation_prepare(struct simulation *simulation, enum owner_level level,
		       double wide, struct diag *err);
void simulation_release(struct simulation *simulation);

int simulation_run(struct simulation *simulation, struct shard shard,
		   const struct workers *workers, struct diag *err);

/* Run the variants from one on, after the caller has changed them or added
 * more. Not with keeps_schedules. */
int simulation_run_from(struct simulation *simulation, size_t variant,
			const struct workers *workers, struct diag *err);

/* Differs whenever the rows would, so that shards of two simulations are never
 * mixed. -1 when memory runs out. */
int simulation_fingerprint(const struct simulation *simulation,
			   uint64_t *fingerprint);

/* One number of one run; index is into the row. */
double simulation_value(const struct simulation *simulation, size_t variant,
			size_t run, size_t index);

/* Whether run 0 is a log as it was, and the others are its resamples. */
bool simulation_is_of_log(const struct simulation *simulation);

/* A mean over the runs that have a value, and half the width of its 95%
 * confidence interval: NAN with fewer than two. A log's resamples can be far
 * busier than the log, so there mean is the log's own figure, and the margin is
 * the same part of it as the runs' margin is of their mean. */
struct estimate {
	double mean, margin;
	bool unconfirmed; /* of a log's difference: its resamples do not agree
			   */
};

struct estimate simulation_estimate(const struct simulation *simulation,
				    size_t variant, size_t index);

/* A variant less the baseline, run by run. */
struct estimate simulation_difference(const struct simulation *simulation,
				      size_t variant, size_t index);

/* "lower", "higher", or "undecided" when the interval holds 0; NULL when the
 * difference is unknown. */
const char *estimate_verdict(struct estimate difference);

/* How well the baseline gives the waits that the log records. */
enum trust {
	TRUST_GOOD, /* means within a third, rank correlation 0.7 */
	TRUST_FAIR, /* within a factor of 2, and 0.4 */
	TRUST_POOR,
	TRUST_UNTESTED, /* not poor, but the log has few jobs or no waiting */
};

/* Only if simulation->recorded is set. */
enum trust simulation_trust(const struct simulation *simulation);

#endif
