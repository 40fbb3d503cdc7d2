/* Giving a workload its machine. */
#ifndef SIM_WORK_MACHINE_BUILD_H
#define SIM_WORK_MACHINE_BUILD_H

#include <stddef.h>

#include "core/snapshot.h"
#include "core/trace.h"
#include "sim/work/workload.h"
#include "util/diag.h"

#define MACHINE_PARTITIONS_MAX 1000

/* Read "[PARTITION,...:]nodes=N,cpus=N,mem=SIZE,gpus=N,time=TIME". The names
 * are kept in pool. */
int machine_parse(const char *text, struct pool *pool, struct node_group *group,
		  struct diag *err);

/* Build the machine from these groups, and make the model's partitions and
 * totals agree with it. Groups without partitions serve all of the model's and
 * all that the trace names; trace may be NULL. */
int machine_build(struct workload *workload, const struct node_group *groups,
		  size_t count, const struct trace *trace, struct diag *err);

/* Build it from what the snapshot or else the trace tells. Failing both it is a
 * default that suits the jobs, and a note says so. */
int machine_infer(struct workload *workload, const struct trace *trace,
		  struct diag *err);

#endif
