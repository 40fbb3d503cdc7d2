#include "config.h"

#include "core/limits/rules.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/snapshot.h"

const char *const qos_flag_names[] = {
	"DenyOnLimit",        "NoDecay",
	"NoReserve",          "OverPartQOS",
	"PartitionMaxNodes",  "PartitionMinNodes",
	"PartitionTimeLimit", "RequiresReservation",
	"UsageFactorSafe",    "EnforceUsageThreshold",
	"Relative",           NULL,
};

const char *const reservation_flag_names[] = {
	"MAINT",     "FLEX",   "MAGNETIC", "DAILY",   "WEEKLY", "TIME_FLOAT",
	"ANY_NODES", "HOURLY", "WEEKDAY",  "WEEKEND", NULL,
};

const char *const dependency_names[DEPENDENCY_KIND_COUNT] = {
	[AFTER_START] = "after",
	[AFTER_ANY] = "afterany",
	[AFTER_OK] = "afterok",
	[AFTER_NOT_OK] = "afternotok",
	[AFTER_CORRESPONDING] = "aftercorr",
	[AFTER_BURST_BUFFER] = "afterburstbuffer",
	[AFTER_SAME_NAME] = "singleton",
};

bool name_list_has(const char *list, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	for (; name && list && *list; list += strspn(list, ", ")) {
		size_t size = strcspn(list, ", ");

		if (size == length && !strncasecmp(list, name, length))
			return true;
		list += size;
	}
	return false;
}

unsigned name_list_bits(const char *list, const char *const *names)
{
	unsigned bits = 0;

	for (unsigned i = 0; names[i]; i++)
		if (name_list_has(list, names[i]))
			bits |= 1U << i;
	return bits;
}

void preemption_parse(const char *text, struct preemption *preemption)
{
	preemption->mode = name_list_has(text, "OFF")       ? PREEMPT_OFF
			   : name_list_has(text, "CANCEL")  ? PREEMPT_CANCEL
			   : name_list_has(text, "REQUEUE") ? PREEMPT_REQUEUE
			   : name_list_has(text, "SUSPEND")
				   ? PREEMPT_SUSPEND
				   : PREEMPT_AS_CLUSTER;
	preemption->within = name_list_has(text, "WITHIN");
	preemption->by_priority = name_list_has(text, "PRIORITY");
	preemption->gang = name_list_has(text, "GANG");
}

const struct partition_rules *partition_rules(const struct model *model,
					      int partition)
{
	static const struct partition_rules none = { .max_nodes = INFINITY,
						     .default_time_secs = NAN };

	return partition >= 0 && model->partitions[partition].rules
		       ? model->partitions[partition].rules
		       : &none;
}

const struct qos_rules *qos_rules(const struct model *model, int qos)
{
	static const struct qos_rules none = { .limit_factor = NAN,
					       .exempt_secs = NAN };

	return qos >= 0 && model->qoses[qos].rules ? model->qoses[qos].rules
						   : &none;
}

const struct job_rules *job_rules(const struct job *job)
{
	static const struct job_rules none;

	return job->recorded && job->recorded->listing->rules
		       ? job->recorded->listing->rules
		       : &none;
}
