#include "config.h"

#include "sim/work/job_import_private.h"

#include <string.h>

#include "core/limits/rules.h"
#include "core/array_tasks.h"

static bool asks_for_something(const struct workload *workload,
			       const struct ask *ask)
{
	const struct amounts *all = &workload->machine.total;

	return all->of[RESOURCE_CPU] * ask->total.of[RESOURCE_CPU] > 0 ||
	       all->of[RESOURCE_GPU] * ask->total.of[RESOURCE_GPU] > 0;
}

int import_request(struct workload *workload, struct ask ask,
		   const struct job *row, struct sim_job *job, enum oddity *why)
{
	int last = ask.partition < 0
			   ? (int)workload->machine.partition_count - 1
			   : ask.partition;

	job->request = -1;
	*why = ODD_NO_SIZE;
	if (!asks_for_something(workload, &ask))
		return 0;
	*why = ODD_NO_PARTITION;
	for (int i = ask.partition < 0 ? 0 : last;
	     i <= last && job->request < 0; i++) {
		if (!workload->machine.partitions[i].count)
			continue;
		*why = ODD_TOO_WIDE;
		ask.partition = i;
		if (workload_request(workload, &ask, row, &job->request))
			return -1;
	}
	if (job->request >= 0 && ask.total.of[RESOURCE_GPU] > 0 &&
	    workload->machine.total.of[RESOURCE_GPU] > 0)
		workload->leading = RESOURCE_GPU;
	return 0;
}

double import_time_limit(const struct workload *workload,
			 const struct sim_job *job, double stated)
{
	const struct ask *ask = &workload->requests[job->request].ask;
	double most = workload->model->partitions[ask->partition].max_time_secs;

	if (stated > most && isfinite(stated) &&
	    (qos_rules(workload->model, ask->qos)->flags &
	     QOS_PARTITION_TIME_LIMIT))
		return stated;

	double limit = fmin(stated > 0 ? stated : NAN, most > 0 ? most : NAN);

	return isfinite(limit) ? limit : NAN;
}

static int name_wishes(struct workload *workload, const struct job_rules *rules)
{
	if ((rules->features || rules->required.text || rules->excluded.text) &&
	    workload_cannot_follow(workload,
				   "the features and nodes that jobs ask for"))
		return -1;
	if (rules->min_time_secs > 0 &&
	    workload_cannot_follow(workload, "--time-min"))
		return -1;
	return rules->licenses ? workload_cannot_follow(workload, "licences")
			       : 0;
}

int import_rules(struct workload *workload, const struct job *row,
		 struct sim_job *job)
{
	const struct job_rules *rules = job_rules(row);
	struct job_ties *ties = workload_tie(workload, job);
	struct array_tasks tasks = array_tasks_of(row);

	if (!ties ||
	    (row->phase != PHASE_RUNNING && name_wishes(workload, rules)))
		return -1;
	ties->rules = rules;
	ties->no_requeue = rules->no_requeue;
	if (!tasks.array)
		return 0;

	size_t most =
		rules->array_throttle ? rules->array_throttle : tasks.throttle;

	return most ? workload_throttle(workload, ties, tasks.array,
					(size_t)tasks.array_length, most)
		    : 0;
}
