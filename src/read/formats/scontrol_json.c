/* Jobs, nodes and partitions from scontrol --json, and jobs from squeue --json.
 * Each becomes the pairs that scontrol prints for it, and is read as those. */
#include "config.h"

#include "read/formats/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read/draft/pairs.h"
#include "read/text/marked.h"
#include "read/text/scrub.h"
#include "util/array.h"

enum field_kind {
	PLAIN,    /* a string, a number, or a list to join with commas */
	TEXT,     /* of a user's choice, which a capture writes among pairs */
	POSITIVE, /* a number for which 0 is none */
	TIME,
	PRIORITY,
	RANGE,  /* with its upper end at other */
	FLAG,   /* YES if the list has other */
	STATE,  /* of a job: the base state, then flags */
	STATES, /* of a node */
	SHARING,
	PREEMPTION,
};

/* Of two with one key, the first that has a value counts. */
struct field {
	const char *key, *path;
	enum field_kind kind;
	const char *other;
};

static const struct field job_fields[] = {
	{ "JobId", "job_id" },
	{ "ArrayJobId", "array_job_id", POSITIVE },
	{ "ArrayTaskId", "array_task_string" },
	{ "ArrayTaskId", "array_task_id" },
	{ "ArrayTaskThrottle", "array_max_tasks", POSITIVE },
	{ "HetJobId", "het_job_id", POSITIVE },
	{ "HetJobOffset", "het_job_offset" },
	{ "JobName", "name" },
	{ "UserId", "user_name" },
	{ "Priority", "priority", PRIORITY },
	{ "Nice", "nice" },
	{ "Account", "account", TEXT },
	{ "QOS", "qos" },
	{ "JobState", "job_state", STATE },
	{ "Reason", "state_reason" },
	{ "Dependency", "dependency" },
	{ "Requeue", "requeue" },
	{ "TimeLimit", "time_limit" },
	{ "TimeMin", "time_minimum", POSITIVE },
	{ "SubmitTime", "submit_time", TIME },
	{ "EligibleTime", "eligible_time", TIME },
	{ "AccrueTime", "accrue_time", TIME },
	{ "StartTime", "start_time", TIME },
	{ "EndTime", "end_time", TIME },
	{ "Deadline", "deadline", TIME },
	{ "LastSchedEval", "last_sched_evaluation", TIME },
	{ "Partition", "partition" },
	{ "ReqNodeList", "required_nodes" },
	{ "ExcNodeList", "excluded_nodes" },
	{ "NodeList", "nodes" },
	{ "NumNodes", "node_count", RANGE, "max_nodes" },
	{ "NumCPUs", "cpus", RANGE, "max_cpus" },
	{ "NumTasks", "tasks" },
	{ "CPUs/Task", "cpus_per_task" },
	{ "ReqTRES", "tres_req_str" },
	{ "AllocTRES", "tres_alloc_str" },
	{ "Socks/Node", "sockets_per_node", POSITIVE },
	{ "MinCPUsNode", "minimum_cpus_per_node" },
	{ "MinMemoryCPU", "memory_per_cpu" },
	{ "MinMemoryNode", "memory_per_node" },
	{ "Features", "features" },
	{ "Reservation", "resv_name" },
	{ "OverSubscribe", "shared", SHARING },
	{ "Licenses", "licenses" },
	{ "CpusPerTres", "cpus_per_tres" },
	{ "MemPerTres", "memory_per_tres" },
	{ "TresPerJob", "tres_per_job" },
	{ "TresPerNode", "tres_per_node" },
	{ "TresPerSocket", "tres_per_socket" },
	{ "TresPerTask", "tres_per_task" },
	{ NULL },
};

static const struct field node_fields[] = {
	{ "NodeName", "name" },
	{ "CPUAlloc", "alloc_cpus" },
	{ "CPUEfctv", "effective_cpus" },
	{ "CPUTot", "cpus" },
	{ "AvailableFeatures", "features" },
	{ "Gres", "gres" },
	{ "RealMemory", "real_memory" },
	{ "AllocMem", "alloc_memory" },
	{ "State", "state", STATES },
	{ "ThreadsPerCore", "threads" },
	{ "AllocTRES", "tres_used" },
	{ "Reason", "reason" },
	{ NULL },
};

static const struct field partition_fields[] = {
	{ "PartitionName", "name" },
	{ "AllowGroups", "groups/allowed" },
	{ "AllowAccounts", "accounts/allowed" },
	{ "DenyAccounts", "accounts/deny" },
	{ "AllowQos", "qos/allowed" },
	{ "DenyQos", "qos/deny" },
	{ "QoS", "qos/assigned" },
	{ "Default", "flags", FLAG, "DEFAULT" },
	{ "Hidden", "flags", FLAG, "HIDDEN" },
	{ "RootOnly", "flags", FLAG, "ROOT_ONLY" },
	{ "ReqResv", "flags", FLAG, "REQ_RESV" },
	{ "Exclusive", "partition/exclusive" },
	{ "DefaultTime", "defaults/time" },
	{ "GraceTime", "grace_time" },
	{ "MaxNodes", "maximums/nodes" },
	{ "MaxTime", "maximums/time" },
	{ "MinNodes", "minimums/nodes" },
	{ "Nodes", "nodes/configured" },
	{ "PriorityJobFactor", "priority/job_factor" },
	{ "PriorityTier", "priority/tier" },
	{ "PreemptMode", "preempt_mode", PREEMPTION },
	{ "State", "partition/state" },
	{ "JobDefaults", "defaults/job" },
	{ "DefMemPerCPU", "defaults/partition_memory_per_cpu", POSITIVE },
	{ "DefMemPerNode", "defaults/partition_memory_per_node", POSITIVE },
	{ "MaxMemPerCPU", "maximums/partition_memory_per_cpu", POSITIVE },
	{ "MaxMemPerNode", "maximums/partition_memory_per_node", POSITIVE },
	{ "TRES", "tres/configured" },
	{ "TRESBillingWeights", "tres/billing_weights" },
	{ NULL },
};

/* Older releases give a list of one word as the word. */
static size_t word_count(json_object *value)
{
	if (json_object_is_type(value, json_type_array))
		return json_object_array_length(value);
	return json_object_is_type(value, json_type_string);
}

static const char *word_at(json_object *value, size_t index)
{
	if (json_object_is_type(value, json_type_array))
		value = json_object_array_get_idx(value, index);
	return value ? json_object_get_string(value) : "";
}

static bool has_word(json_object *value, const char *word)
{
	for (size_t i = 0; i < word_count(value); i++)
		if (!strcmp(word_at(value, i), word))
			return true;
	return false;
}

/* Like scontrol, show a flag such as COMPLETING in place of the base state. */
static const char *job_state(json_object *value)
{
	static const char *const shown[] = {
		"COMPLETING",   "STAGE_OUT",    "CONFIGURING", "EXPEDITING",
		"REQUEUE_HOLD", "SPECIAL_EXIT", "REVOKED",     "RESV_DEL_HOLD",
	};

	for (size_t i = 0; i < COUNT_OF(shown); i++)
		if (has_word(value, shown[i]))
			return shown[i];
	return word_at(value, 0);
}

static const char *sharing(json_object *job, json_object *value)
{
	if (has_word(value, "none") || has_word(value, "topo"))
		return "NO";
	/* data_parser v0.0.45, which added this member, leaves shared empty
	 * even for a job that takes whole nodes. */
	return json_member(job, "container_type") ? "" : "OK";
}

static void write_number(FILE *out, json_object *item,
			 const struct field *field)
{
	double number = json_number(json_member(item, field->path));
	double upper = field->kind == RANGE
			       ? json_number(json_member(item, field->other))
			       : NAN;

	if (isnan(number) ||
	    (number == JSON_NO_VALUE && field->kind != PRIORITY) ||
	    (number == 0 && field->kind == POSITIVE))
		return;
	if (field->kind == TIME && !(number > 0 && number < JSON_NO_VALUE))
		fputs("Unknown", out);
	else if (field->kind != PRIORITY &&
		 (isinf(number) || number == UINT32_MAX))
		fputs("UNLIMITED", out);
	else if (upper > 0 && upper < JSON_NO_VALUE)
		fprintf(out, "%.0f-%.0f", fmin(number, upper), upper);
	else
		fprintf(out, "%.0f", isinf(number) ? UINT32_MAX : number);
}

static void write_value(FILE *out, json_object *item, const struct field *field)
{
	json_object *value = json_member(item, field->path);

	if (field->kind == FLAG)
		fputs(has_word(value, field->other) ? "YES" : "", out);
	else if (field->kind == TEXT)
		write_as_text(out, word_at(value, 0),
			      strlen(word_at(value, 0)));
	else if (field->kind == STATE)
		fputs(job_state(value), out);
	else if (field->kind == SHARING)
		fputs(sharing(item, value), out);
	else if (field->kind == PREEMPTION && has_word(value, "DISABLED"))
		fputs("OFF", out);
	else if (!word_count(value))
		write_number(out, item, field);
	else
		for (size_t i = 0; i < word_count(value); i++)
			fprintf(out, "%s%s",
				!i                      ? ""
				: field->kind == STATES ? "+"
							: ",",
				word_at(value, i));
}

static int add_record(struct line_reader *reader, enum record_kind kind,
		      const struct field *fields, json_object *item,
		      struct origin origin, struct diag *err)
{
	struct pairs pairs = { .origin = origin };
	char *values = NULL, *value;
	size_t size;
	FILE *out = open_memstream(&values, &size);
	int status;

	for (const struct field *field = fields; out && field->key; field++) {
		write_value(out, item, field);
		fputc('\0', out);
	}
	if (!out || fclose(out) != 0) {
		free(values);
		return diag_no_memory(err);
	}
	value = values;
	for (const struct field *field = fields; field->key; field++) {
		size_t length = strlen(value);

		if (scrub_text(value, length))
			pairs.items[pairs.count++] =
				(struct pair){ field->key, value };
		value += length + 1;
	}
	status = *values ? scontrol_read_pairs(reader, kind, &pairs, err)
			 : origin_fail(origin, err, "this record has no \"%s\"",
				       fields->path);
	free(values);
	return status;
}

static int add_job(struct line_reader *reader, json_object *item, size_t index,
		   struct origin origin, struct diag *err)
{
	(void)index;
	return add_record(reader, RECORD_JOB, job_fields, item, origin, err);
}

static int add_node(struct line_reader *reader, json_object *item, size_t index,
		    struct origin origin, struct diag *err)
{
	(void)index;
	return add_record(reader, RECORD_NODE, node_fields, item, origin, err);
}

static int add_partition(struct line_reader *reader, json_object *item,
			 size_t index, struct origin origin, struct diag *err)
{
	(void)index;
	return add_record(reader, RECORD_PARTITION, partition_fields, item,
			  origin, err);
}

/* An empty queue is a listing too. */
static int end_jobs(struct line_reader *reader, size_t count, struct diag *err)
{
	(void)count, (void)err;
	reader->draft->snapshot->seen |= SEEN_JOBS;
	reader->listings++;
	return 0;
}

const struct json_list json_jobs = {
	"jobs", "job", "scontrol --json show job", "time", add_job, end_jobs
};
const struct json_list json_nodes = { "nodes", "node",
				      "scontrol --json show node", NULL,
				      add_node };
const struct json_list json_partitions = { "partitions", "partition",
					   "scontrol --json show partition",
					   NULL, add_partition };
