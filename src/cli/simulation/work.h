/* From options to the work that is simulated. */
#ifndef CLI_SIMULATION_WORK_H
#define CLI_SIMULATION_WORK_H

#include "analysis/measure.h"
#include "cli/command.h"
#include "cli/load.h"
#include "core/policy.h"
#include "core/trace.h"
#include "sim/work/run_variation.h"
#include "sim/work/workload.h"
#include "util/diag.h"

/* Entries for a command's table of options. */
#define WORK_OPTIONS                                                           \
	{ "trace", 0, "FILE", "run a log: sacct's output, SWF or CSV" },       \
		{ "column", 0, "FIELD=HEADER[:UNIT]",                          \
		  "name a column of a CSV log" },                              \
		{ "from", 0, "TIME",                                           \
		  "live: run the log from this time on (30 days ago)" },       \
		{ "saturate", 0, NULL,                                         \
		  "give each user who waits work without end" },               \
		{ "duration", 0, "TIME",                                       \
		  "how long to measure under --saturate" },                    \
		{ "generate", 0, "N", "run N made-up jobs" },                  \
		{ "load", 0, "FRACTION", "the load that they offer (0.85)" },  \
		{ "run-time", 0, "TIME",                                       \
		  "their mean run time, and the limit of jobs without one "    \
		  "(1:00:00)" },                                               \
		{ "cluster", 0, "SPEC",                                        \
		  "add nodes: "                                                \
		  "[PARTITION:]nodes=N,cpus=N,mem=SIZE,gpus=N,time=TIME" },    \
	{                                                                      \
		"billing", 0, "WEIGHTS",                                       \
			"TRESBillingWeights for every partition"               \
	}

#define GROUPING_OPTIONS                                                       \
	{ "by", 0, "LEVEL", "group by top (default), account or user" },       \
	{                                                                      \
		"wide", 0, "FRACTION", "from where a job counts as wide (0.5)" \
	}

/* Read the last two, as simulation_prepare() takes them. */
int work_grouping(const struct args *args, enum owner_level *level,
		  double *wide, struct diag *err);

/* Refuse options for the work that do not go together. */
int work_check_options(const struct args *args, struct diag *err);

/* Whether they leave the cluster to be asked for live. */
bool work_is_live(const struct args *args);

struct simulated_work {
	struct loaded loaded; /* its snapshot is empty if there is no input */
	struct trace *trace;  /* NULL without a log */
	struct workload *workload;
};

/* Read each --trace into work->trace, and the inputs or, if live is set and
 * there are none, the live cluster. Call work_release() whatever the result. */
int work_read(struct simulated_work *work, const struct args *args, bool live,
	      struct diag *err);

/* Then, if neither inputs nor options name the jobs, fetch the live cluster's
 * log from --from on, by default that of 30 days. If no job has ended in that
 * time work->trace stays NULL, and a note says that the queue is run instead.
 */
int work_fetch_log(struct simulated_work *work, const struct args *args,
		   struct diag *err);

/* Then build the workload and how its runs vary. Under --saturate they allow
 * this policy time to settle. */
int work_build(struct simulated_work *work, const struct args *args,
	       const struct policy *slowest, struct run_variation *variation,
	       struct diag *err);

void work_release(struct simulated_work *work);

#endif
