/* A cluster for jobs that came without one. */
#ifndef SIM_WORK_SIZING_H
#define SIM_WORK_SIZING_H

#include "core/snapshot.h"
#include "core/trace.h"

/* Choose one pool for the trace or, if that is NULL, for the snapshot's jobs.
 * Unless the trace names its size, a note in the snapshot says how it was
 * chosen. -1 when memory runs out. */
int sizing_choose(struct snapshot *snapshot, const struct trace *trace,
		  struct node_group *pool);

#endif
