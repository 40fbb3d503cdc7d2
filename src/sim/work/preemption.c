#include "config.h"

#include "sim/work/preemption.h"

#include <math.h>
#include <string.h>

#include "core/limits/rules.h"
#include "sim/work/site.h"
#include "sim/work/workload.h"
#include "util/parse.h"

/* A requeued job waits for its credential to expire. */
#define CREDENTIAL_SECS 120
#define DEPTH_MAX 7
#define CLASSES_MAX 1000

static struct preemption own_mode(const struct workload *workload, int class)
{
	return workload->preemption.by_qos
		       ? qos_rules(workload->model, class)->preemption
		       : partition_rules(workload->model, class)->preemption;
}

/* Only shared nodes bring two partitions' jobs together, so tiers suffice. */
static bool outranks(const struct workload *workload, int preemptor, int victim)
{
	const struct model *model = workload->model;

	if (workload->preemption.by_qos)
		return preemptor != victim &&
		       name_list_has(qos_rules(model, preemptor)->preempts,
				     model->qoses[victim].name);
	return model->partitions[preemptor].tier >
	       model->partitions[victim].tier;
}

static int name_what_is_left(struct workload *workload, int class,
			     const struct preemption *mode)
{
	double exempt = workload->preemption.by_qos
				? qos_rules(workload->model, class)->exempt_secs
				: NAN;
	const char *stated =
		snapshot_setting(workload->snapshot, "PreemptExemptTime");

	if (isnan(exempt) && (!stated || parse_duration(stated, &exempt)))
		exempt = 0;
	if (mode->mode == PREEMPT_SUSPEND)
		return workload_cannot_follow(
			workload,
			"preemption by suspending: those jobs run on");
	if (mode->grace_secs > 0 || (exempt > 0 && isfinite(exempt)))
		return workload_cannot_follow(
			workload, "GraceTime and PreemptExemptTime: a job is "
				  "preempted at once");
	return 0;
}

static int add_victim(struct workload *workload, int class,
		      const struct preemption *cluster)
{
	struct preempt_rules *rules = &workload->preemption;
	const struct model *model = workload->model;
	const char *requeue =
		snapshot_setting(workload->snapshot, "JobRequeue");
	struct preemption mode = own_mode(workload, class);

	if (mode.mode == PREEMPT_AS_CLUSTER)
		mode.mode = cluster->mode;
	if ((mode.within || mode.by_priority || cluster->within ||
	     cluster->by_priority) &&
	    workload_cannot_follow(workload, "PreemptMode WITHIN and PRIORITY"))
		return -1;
	rules->classes[class].rank = rules->by_qos
					     ? model->qoses[class].priority
					     : model->partitions[class].tier;
	rules->classes[class].requeues =
		mode.mode == PREEMPT_REQUEUE &&
		!(requeue && strchr("0nN", requeue[0]));
	for (int by = 0; by < (int)rules->class_count; by++) {
		if (mode.mode <= PREEMPT_OFF || !outranks(workload, by, class))
			continue;
		if (name_what_is_left(workload, class, &mode))
			return -1;
		if (mode.mode == PREEMPT_SUSPEND)
			continue;
		rules->allowed[(size_t)by * rules->class_count +
			       (size_t) class] = true;
		rules->classes[by].preempts = true;
	}
	return 0;
}

static void find_depths(struct preempt_rules *rules)
{
	int count = (int)rules->class_count;

	for (int depth = 0; depth < DEPTH_MAX; depth++)
		for (int by = 0; by < count; by++)
			for (int victim = 0; victim < count; victim++)
				if (rules->classes[by].depth == depth &&
				    preemption_allows(rules, by, victim))
					rules->classes[victim].depth =
						depth + 1;
}

static bool says_who_preempts(const struct workload *workload)
{
	const struct model *model = workload->model;

	for (size_t i = 0; i < model->qos_count; i++)
		if (qos_rules(model, (int)i)->preempts)
			return true;
	return false;
}

int preemption_read(struct workload *workload)
{
	const struct snapshot *snapshot = workload->snapshot;
	struct preempt_rules *rules = &workload->preemption;
	const char *type = snapshot_setting(snapshot, "PreemptType");
	struct model *model = workload->model;
	struct preemption cluster = { 0 };

	preemption_parse(snapshot_setting(snapshot, "PreemptMode"), &cluster);
	if (cluster.gang && workload_cannot_follow(workload, "gang scheduling"))
		return -1;
	rules->by_qos = type && strcasestr(type, "qos");
	if (!rules->by_qos && !(type && strcasestr(type, "partition_prio")))
		return 0;
	if (rules->by_qos && !says_who_preempts(workload))
		return workload_cannot_follow(
			workload,
			"preemption, as the input does not say which QOS may "
			"preempt which ('sacctmgr -P show qos' does)");

	size_t count =
		rules->by_qos ? model->qos_count : model->partition_count;

	if (count > CLASSES_MAX)
		return workload_cannot_follow(
			workload, "preemption among over %d QOS or partitions",
			CLASSES_MAX);
	rules->classes =
		pool_alloc(model->pool, count * sizeof(*rules->classes));
	rules->allowed = pool_alloc(model->pool, count * count * sizeof(bool));
	if (!rules->classes || !rules->allowed)
		return -1;
	rules->class_count = count;
	rules->youngest_first =
		site_has(snapshot, "PreemptParameters", "youngest_first") ||
		site_has(snapshot, "SchedulerParameters",
			 "preempt_youngest_first");
	rules->requeue_delay_secs =
		site_parameter(snapshot, "requeue_delay",
			       site_figure(snapshot, "AuthInfo", "cred_expire",
					   CREDENTIAL_SECS));
	for (size_t i = 0; i < count; i++)
		if (add_victim(workload, (int)i, &cluster))
			return -1;
	find_depths(rules);
	return 0;
}

int preemption_class(const struct preempt_rules *rules, int partition, int qos)
{
	int class = rules->by_qos ? qos : partition;

	return class < (int)rules->class_count ? class : -1;
}
