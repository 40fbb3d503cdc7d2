#include "config.h"

#include "sim/work/site.h"

#include <string.h>
#include <strings.h>

#include "core/limits/limits.h"
#include "core/limits/rules.h"
#include "util/array.h"
#include "util/parse.h"

#define ITEM_MAX 256

/* Those that change who starts first, and that the engine has no part for. */
static const char *const unfollowed_parameters[] = {
	"assoc_limit_stop",     "bf_job_part_count_reserve",
	"bf_max_job_assoc",     "bf_max_job_part",
	"bf_max_job_start",     "bf_max_job_user",
	"bf_max_job_user_part", "bf_min_age_reserve",
	"bf_min_prio_reserve",  "pack_serial_at_end",
	"preempt_strict_order",
};

bool site_is_configured(const struct snapshot *snapshot)
{
	return snapshot->seen & (SEEN_CONFIG | SEEN_SLURM_CONF);
}

bool site_has(const struct snapshot *snapshot, const char *key,
	      const char *word)
{
	return name_list_has(snapshot_setting(snapshot, key), word);
}

double site_figure(const struct snapshot *snapshot, const char *key,
		   const char *name, double fallback)
{
	const char *cursor = snapshot_setting(snapshot, key);
	size_t length = strlen(name);
	char item[ITEM_MAX];
	double value;

	while (cursor && parse_list_item(&cursor, item, sizeof(item)) > 0)
		if (!strncasecmp(item, name, length) && item[length] == '=' &&
		    parse_number_prefix(item + length + 1, &value))
			return value;
	return fallback;
}

double site_parameter(const struct snapshot *snapshot, const char *name,
		      double fallback)
{
	return site_figure(snapshot, "SchedulerParameters", name, fallback);
}

static int follow_select(struct workload *workload)
{
	const struct snapshot *snapshot = workload->snapshot;
	const char *type = snapshot_setting(snapshot, "SelectType");
	const char *units = snapshot_setting(snapshot, "SelectTypeParameters");

	workload->whole_nodes = type && strcasestr(type, "linear");
	workload->machine.memory_is_free = units &&
					   !strcasestr(units, "MEMORY") &&
					   (name_list_has(units, "CR_CPU") ||
					    name_list_has(units, "CR_CORE") ||
					    name_list_has(units, "CR_SOCKET"));
	if (workload->whole_nodes && workload->pooled &&
	    workload_cannot_follow(workload,
				   "select/linear, as no nodes are known"))
		return -1;
	if (units && strcasestr(units, "CR_SOCKET") &&
	    workload_cannot_follow(workload, "CR_Socket: jobs take only the "
					     "CPUs that they ask for"))
		return -1;
	if (site_has(snapshot, "SelectTypeParameters", "CR_LLN") &&
	    workload_cannot_follow(workload, "CR_LLN"))
		return -1;
	if (type || !(snapshot->seen & SEEN_SLURM_CONF) || workload->pooled)
		return 0;
	return snapshot_note(workload->snapshot,
			     "slurm.conf names no SelectType, so jobs share "
			     "nodes, as from Slurm 23.11 on. Before that the "
			     "default gave each job whole nodes.");
}

static int name_settings(struct workload *workload)
{
	const struct snapshot *snapshot = workload->snapshot;
	const char *topology = snapshot_setting(snapshot, "TopologyPlugin");

	for (size_t i = 0; i < COUNT_OF(unfollowed_parameters); i++) {
		const char *name = unfollowed_parameters[i];

		if ((site_has(snapshot, "SchedulerParameters", name) ||
		     site_parameter(snapshot, name, 0) > 0) &&
		    workload_cannot_follow(workload, "%s", name))
			return -1;
	}
	if (topology &&
	    (strcasestr(topology, "tree") || strcasestr(topology, "block")))
		return workload_cannot_follow(workload, "the network topology");
	return 0;
}

static int name_limits_of(struct workload *workload,
			  const struct limit_owner *owner)
{
	bool safe = workload->snapshot->limits->enforce & ENFORCE_SAFE;

	for (size_t i = 0; i < owner->limit_count; i++) {
		const struct limit_type *type =
			&limit_types[owner->limits[i].kind];
		bool spent = type->measure == USE_SPENT_MINS ||
			     type->measure == USE_WALL;

		if (type->stage <= STAGE_ACCRUE &&
		    workload_cannot_follow(workload, "%s", type->name))
			return -1;
		if (spent && !safe &&
		    workload_cannot_follow(workload,
					   "the ending of running jobs when %s "
					   "is spent",
					   type->name))
			return -1;
	}
	return 0;
}

static int name_limits(struct workload *workload)
{
	const struct snapshot *snapshot = workload->snapshot;
	const struct limits *limits = snapshot->limits;

	if (snapshot_setting(snapshot, "AccountingStorageEnforce") &&
	    (enforcement_of(snapshot) & ENFORCE_LIMITS) &&
	    !(limits && limits->lists_assocs && limits->lists_qoses) &&
	    workload_cannot_follow(workload,
				   "limits that the input does not list "
				   "('scontrol -o show assoc_mgr' does)"))
		return -1;
	for (size_t i = 0; limits && (limits->enforce & ENFORCE_LIMITS) &&
			   i < limits->owner_count;
	     i++)
		if (name_limits_of(workload, &limits->owners[i]))
			return -1;
	return 0;
}

/* So that a limit can be put on a QOS that only the log names. */
static int adopt_qoses(struct model *model, const struct trace *trace)
{
	for (size_t i = 0; i < trace->count; i++) {
		const char *name = trace->jobs[i].qos;

		if (name && model->qos_count < WORKLOAD_QOSES_MAX &&
		    model_find_qos(model, name) < 0 &&
		    model_add_qos(model, name) < 0)
			return -1;
	}
	return 0;
}

int site_follow(struct workload *workload, const struct trace *trace)
{
	if (trace && !workload->model->qos_count &&
	    adopt_qoses(workload->model, trace))
		return -1;
	return preemption_read(workload) || name_limits(workload) ||
			       follow_select(workload) ||
			       name_settings(workload)
		       ? -1
		       : 0;
}
