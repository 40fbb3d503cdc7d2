/* The parts of nodes that jobs cannot have for a time: those that are reserved,
 * and those that jobs hold which the input does not show. Calls that return int
 * give -1 when memory runs out. */
#ifndef SIM_WORK_CLOSURES_H
#define SIM_WORK_CLOSURES_H

#include "sim/work/workload.h"

/* The number by which an ask names the snapshot's reservation: its index plus
 * one, or 0 if there is none such. name may be NULL. */
int closures_reservation(const struct workload *workload, const char *name);

/* Close the nodes of the snapshot's reservations, once the workload has its
 * jobs and so its epoch. */
int closures_add_reservations(struct workload *workload);

/* Close what the nodes have allocated beyond the running jobs of the queue,
 * until the time limit of the node's partitions or else for default_secs. */
int closures_add_hidden_jobs(struct workload *workload, double default_secs);

#endif
