/* From options to the work that is simulated. */
#ifndef CLI_SIMULATION_WORK_H
#define CLI_SIMULATION_WORK_H

#include "cli/command.h"
#include "cli/load.h"
#include "core/policy.h"
#include "core/trace.h"
#include "sim/work/run_variation.h"
#include "sim/work/workload.h"
#include "util/diag.h"

struct simulated_work {
	struct loaded loaded; /* its snapshot is empty if there is no input */
	struct trace *trace;  /* NULL without a log */
	struct workload *workload;
};

/* Read each --trace into work->trace, and the inputs or, if live is set and
 * there are none, the live cluster. Call work_release() whatever the result. */
int work_read(struct simulated_work *work, const struct args *args, bool live,
	      struct diag *err);

/* Then, for a live cluster, fetch its log from --from on, by default that of 30
 * days. If no job has run in that time work->trace stays NULL. */
int work_fetch_log(struct simulated_work *work, const struct args *args,
		   struct diag *err);

/* Then build the workload and how its runs vary. Under --saturate they allow
 * this policy time to settle. */
int work_build(struct simulated_work *work, const struct args *args,
	       const struct policy *slowest, struct run_variation *variation,
	       struct diag *err);

void work_release(struct simulated_work *work);

#endif
