/* What a site's slurm.conf says of how jobs are given nodes. */
#ifndef SIM_WORK_SITE_H
#define SIM_WORK_SITE_H

#include <stdbool.h>

#include "core/snapshot.h"
#include "core/trace.h"
#include "sim/work/workload.h"

/* Whether the input has a slurm.conf, or the controller's listing of one. */
bool site_is_configured(const struct snapshot *snapshot);

/* Whether a setting that is a list has a word. */
bool site_has(const struct snapshot *snapshot, const char *key,
	      const char *word);

/* The figure that such a list gives a name, or else the fallback. */
double site_figure(const struct snapshot *snapshot, const char *key,
		   const char *name, double fallback);

/* The same for SchedulerParameters. */
double site_parameter(const struct snapshot *snapshot, const char *name,
		      double fallback);

/* Make a workload that has its machine, but no jobs yet, follow SelectType and
 * the rules of preemption, and name the settings that it cannot follow. trace
 * may be NULL. -1 when memory runs out. */
int site_follow(struct workload *workload, const struct trace *trace);

#endif
