/* Jobs that wait for other jobs. A dependent job stands at a gate, which opens
 * when enough of its conditions are met. A condition is met when each job that
 * it names has started, or has ended. The tasks of an array share a gate, so an
 * array that waits for another costs their sum and not their product. */
#ifndef SIM_WORK_DEPENDENCIES_H
#define SIM_WORK_DEPENDENCIES_H

#include <stdbool.h>
#include <stddef.h>

struct job_list;
struct workload;

struct gate {
	size_t conditions; /* how many must be met */
};

struct condition {
	size_t gate;
	size_t events; /* how many jobs it waits for */
	bool on_start;
	double delay_secs;
};

/* The conditions that wait for one job, as a list. */
struct awaited {
	size_t condition;
	const struct awaited *next;
};

struct dependencies {
	struct gate *gates;
	struct condition *conditions;
	size_t gate_count, gate_room, condition_count, condition_room;
};

/* Tie the jobs of a list together as their rules say. Every job is taken to
 * succeed. A job that is not in the list is awaited for ever, unless all_ran
 * says that the dependents are known to have started. -1 when memory runs out.
 */
int dependencies_link(struct workload *workload, struct job_list *jobs,
		      bool all_ran);

void dependencies_release(struct dependencies *dependencies);

#endif
