/* Who may preempt whom. Jobs fall into classes: their QOS under preempt/qos,
 * their partition under preempt/partition_prio. */
#ifndef SIM_WORK_PREEMPTION_H
#define SIM_WORK_PREEMPTION_H

#include <stdbool.h>
#include <stddef.h>

struct workload;

struct preempt_class {
	double rank;   /* victims of the least rank go first */
	bool requeues; /* its victims are requeued, not cancelled */
	bool preempts; /* some other class */
	int depth;     /* the longest chain of classes that preempt it */
};

/* A zeroed struct means that nobody preempts. The model's pool holds the
 * arrays. */
struct preempt_rules {
	bool by_qos, youngest_first;
	double requeue_delay_secs;
	struct preempt_class *classes;
	size_t class_count;
	bool *allowed; /* a row for each preemptor, an item for each victim */
};

/* Either class may be -1, for none. */
static inline bool preemption_allows(const struct preempt_rules *rules,
				     int preemptor, int victim)
{
	return preemptor >= 0 && victim >= 0 &&
	       rules->allowed[(size_t)preemptor * rules->class_count +
			      (size_t)victim];
}

/* Fill workload->preemption from its snapshot, once the model has all its
 * partitions and QOS. -1 when memory runs out. */
int preemption_read(struct workload *workload);

/* The class of a job, or -1. */
int preemption_class(const struct preempt_rules *rules, int partition, int qos);

#endif
