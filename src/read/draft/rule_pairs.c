/* The scheduling rules among the pairs of a job, a partition, a node or a
 * reservation. */
#include "config.h"

#include "read/draft/restrictions.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "read/draft/cluster.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/units.h"

#define DEPENDENCIES_MAX 100000
#define RESERVATIONS_MAX 100000

/* The reading of one record. It goes on after a failure, and reports the first.
 */
struct rule_reading {
	struct draft *draft;
	const struct pairs *pairs;
	struct diag *err;
	bool failed;
};

static void *checked(struct rule_reading *r, const void *memory)
{
	if (!memory && !r->failed)
		(void)diag_no_memory(r->err);
	r->failed |= !memory;
	return draft_writable(memory);
}

static const char *kept(struct rule_reading *r, const char *text, size_t length)
{
	return checked(r, pool_name(r->draft->model->pool, text, length));
}

static const char *text_of(struct rule_reading *r, const char *key)
{
	const char *value = pairs_known(r->pairs, key);

	return value ? kept(r, value, strlen(value)) : NULL;
}

static bool says(const struct rule_reading *r, const char *key,
		 const char *word)
{
	const char *value = pairs_get(r->pairs, key);

	return value && !strcasecmp(value, word);
}

/* The number that a value begins with. */
static double number_of(const struct rule_reading *r, const char *key,
			double otherwise)
{
	const char *text = pairs_known(r->pairs, key);
	double value;

	return text && parse_number_prefix(text, &value) && value >= 0 &&
			       isfinite(value)
		       ? value
		       : otherwise;
}

static double mib_of(const struct rule_reading *r, const char *key)
{
	const char *text = pairs_known(r->pairs, key);
	double mib;

	return text && cell_size(text, 1, &mib, NULL) == 0 && isfinite(mib)
		       ? mib
		       : 0;
}

static double secs_of(const struct rule_reading *r, const char *key,
		      double otherwise)
{
	double secs = otherwise;

	return pairs_duration(r->pairs, key, &secs, NULL) < 0 ? otherwise
							      : secs;
}

/* The figure for GPUs in "gres:gpu:1024", or 0. */
static double per_gpu(const struct rule_reading *r, const char *key)
{
	const char *text = pairs_known(r->pairs, key);
	char name[RESOURCE_NAME_MAX];
	double amount;

	while (text && cluster_next_gres(&text, name, &amount))
		if (cluster_is_gpu(name))
			return amount;
	return 0;
}

/* One job of "afterok:5(unfulfilled)" or "after:6+10:7". */
static const char *read_dependency(struct rule_reading *r, const char *text,
				   struct dependency *dependency)
{
	size_t length = strcspn(text, "+(:,?");
	double mins;

	if (length)
		dependency->job = kept(r, text, length);
	text += length;
	if (*text == '+' && parse_number_prefix(text + 1, &mins))
		dependency->delay_secs = mins * MINUTE_SECS;
	text += strcspn(text, "(:,?");
	dependency->failed = !strncmp(text, "(failed)", strlen("(failed)"));
	return text + strcspn(text, ":,?");
}

static int dependency_kind_of(const char *text, size_t length)
{
	for (int kind = 0; kind < DEPENDENCY_KIND_COUNT; kind++)
		if (strlen(dependency_names[kind]) == length &&
		    !strncmp(dependency_names[kind], text, length))
			return kind;
	return -1;
}

static void read_dependencies(struct rule_reading *r, struct job_rules *rules)
{
	const char *text = pairs_known(r->pairs, "Dependency");
	struct dependency *all;
	size_t most = 1;
	int kind = -1;

	for (const char *at = text; at && *at && most < DEPENDENCIES_MAX; at++)
		most += strchr(":,?", *at) != NULL;
	if (!text || !(all = checked(r, pool_alloc(r->draft->model->pool,
						   most * sizeof(*all)))))
		return;
	rules->dependencies = all;
	rules->any_dependency = strchr(text, '?');
	while (*text && rules->dependency_count < most) {
		struct dependency *next = &all[rules->dependency_count];

		if (*text != ':') {
			text += strspn(text, ",?");
			kind = dependency_kind_of(text, strcspn(text, "(:,?"));
			text += strcspn(text, "(:,?");
		}
		*next = (struct dependency){ (enum dependency_kind)kind };
		text = read_dependency(r, text + (*text == ':'), next);
		rules->dependency_count +=
			kind >= 0 && (next->job || kind == AFTER_SAME_NAME);
	}
}

/* Generic resources for the whole job, as a list of TRES. */
static void read_gres(struct rule_reading *r, const struct job *job,
		      struct job_rules *rules)
{
	const struct {
		const char *key;
		double times;
	} ways[] = {
		{ "TresPerJob", 1 },
		{ "TresPerNode", fmax(job->nodes, 1) },
		{ "TresPerTask", number_of(r, "NumTasks", 1) },
		{ "TresPerSocket",
		  fmax(job->nodes, 1) * number_of(r, "Socks/Node", 1) },
	};
	char name[RESOURCE_NAME_MAX], list[LIMIT_NAME_BYTES] = "";
	size_t length = 0;
	double count;

	for (size_t i = COUNT_OF(ways); i-- > 0;) {
		const char *text = pairs_known(r->pairs, ways[i].key);

		while (text && length + 2 * sizeof(name) < sizeof(list) &&
		       cluster_next_gres(&text, name, &count)) {
			/* From 23.02 on, TresPerTask has the CPUs too. */
			if (!strcmp(name, "gres/cpu") || strchr(name, '='))
				continue;
			length += (size_t)snprintf(
				list + length, sizeof(list) - length,
				"%s=%.15g,", name, count * ways[i].times);
			rules->gres_per_node = i == 1;
		}
	}
	if (length)
		list[length - 1] = '\0';
	if (length && draft_tres(r->draft, list, &rules->gres, NULL) < 0)
		rules->gres = (struct tres_list){ NULL };
}

/* squeue does not say whether its MinMemory is for each CPU or each node. */
static void read_plain_memory(const struct rule_reading *r,
			      const struct job *job, struct job_rules *rules)
{
	double mib = mib_of(r, "MinMemory");

	if (mib > 0 && job->cpus > job->nodes &&
	    mib * job->cpus ==
		    tres_list_get(&job->tres,
				  model_find_tres(r->draft->model, "mem")))
		rules->cpu_mem_mib = mib;
	else if (mib > 0)
		rules->node_mem_mib = mib;
}

/* FNV-1a, and never 0. */
static uint32_t hash_name(const char *name)
{
	uint32_t hash = 2166136261U;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619U;
	return hash | !hash;
}

static uint32_t throttle_of(const struct rule_reading *r)
{
	const char *tasks = pairs_known(r->pairs, "ArrayTaskId");
	double most = number_of(r, "ArrayTaskThrottle", 0);

	if (most == 0 && tasks && strchr(tasks, '%'))
		parse_number_prefix(strchr(tasks, '%') + 1, &most);
	return most > 0 && most < UINT32_MAX ? (uint32_t)most : 0;
}

struct job_rules *rule_pairs_job(struct draft *draft, const struct pairs *pairs,
				 const struct job *job, struct diag *err)
{
	struct rule_reading r = { draft, pairs, err };
	struct job_rules *rules =
		checked(&r, pool_alloc(draft->model->pool, sizeof(*rules)));
	const char *nodes = pairs_known(pairs, "NumNodes");

	if (!rules)
		return NULL;
	*rules = (struct job_rules){
		.array_throttle = throttle_of(&r),
		.reservation = text_of(&r, "Reservation"),
		.features = text_of(&r, "Features"),
		.licenses = text_of(&r, "Licenses"),
		.hosts.text = text_of(&r, "NodeList"),
		.required.text = text_of(&r, "ReqNodeList"),
		.excluded.text = text_of(&r, "ExcNodeList"),
		.no_requeue = says(&r, "Requeue", "0"),
		.suspended = says(&r, "JobState", "SUSPENDED"),
		.min_time_secs = secs_of(&r, "TimeMin", 0),
		.cpu_mem_mib = mib_of(&r, "MinMemoryCPU"),
		.node_mem_mib = mib_of(&r, "MinMemoryNode"),
		.gpu_mem_mib = per_gpu(&r, "MemPerTres"),
		.node_cpus = number_of(&r, "MinCPUsNode", 0),
		.gpu_cpus = per_gpu(&r, "CpusPerTres"),
		.tasks = number_of(&r, "NumTasks", 0),
	};
	if (nodes && strchr(nodes, '-'))
		parse_number_prefix(strchr(nodes, '-') + 1, &rules->max_nodes);
	if (rules->max_nodes < job->nodes)
		rules->max_nodes = 0;
	read_plain_memory(&r, job, rules);
	if (pairs_known(pairs, "JobName"))
		rules->name_key = hash_name(pairs_get(pairs, "JobName"));
	read_dependencies(&r, rules);
	read_gres(&r, job, rules);
	return r.failed ? NULL : rules;
}

/* A list of those who are allowed; NULL for all. */
static const char *allowed_of(struct rule_reading *r, const char *key)
{
	return says(r, key, "ALL") ? NULL : text_of(r, key);
}

static enum partition_state partition_state_of(const struct rule_reading *r)
{
	return says(r, "State", "DOWN")       ? PARTITION_DOWN
	       : says(r, "State", "DRAIN")    ? PARTITION_DRAIN
	       : says(r, "State", "INACTIVE") ? PARTITION_INACTIVE
					      : PARTITION_UP;
}

struct partition_rules *rule_pairs_partition(struct draft *draft,
					     const struct pairs *pairs,
					     struct diag *err)
{
	struct rule_reading r = { draft, pairs, err };
	struct partition_rules *rules =
		checked(&r, pool_alloc(draft->model->pool, sizeof(*rules)));
	const char *defaults = pairs_known(pairs, "JobDefaults");

	if (!rules)
		return NULL;
	*rules = (struct partition_rules){
		.state = partition_state_of(&r),
		.qos = text_of(&r, "QoS"),
		.allow_accounts = allowed_of(&r, "AllowAccounts"),
		.deny_accounts = text_of(&r, "DenyAccounts"),
		.allow_qos = allowed_of(&r, "AllowQos"),
		.deny_qos = text_of(&r, "DenyQos"),
		.allow_groups = allowed_of(&r, "AllowGroups"),
		.min_nodes = number_of(&r, "MinNodes", 0),
		.max_nodes = number_of(&r, "MaxNodes", INFINITY),
		.default_time_secs = secs_of(&r, "DefaultTime", NAN),
		.cpu_mem_mib = mib_of(&r, "DefMemPerCPU"),
		.node_mem_mib = mib_of(&r, "DefMemPerNode"),
		.max_cpu_mem_mib = mib_of(&r, "MaxMemPerCPU"),
		.max_node_mem_mib = mib_of(&r, "MaxMemPerNode"),
		.gpu_cpus = number_of(&r, "DefCpuPerGPU", 0),
		.is_default = says(&r, "Default", "YES"),
		.hidden = says(&r, "Hidden", "YES"),
		.root_only = says(&r, "RootOnly", "YES"),
		.needs_reservation = says(&r, "ReqResv", "YES"),
		.exclusive = says(&r, "OverSubscribe", "EXCLUSIVE") ||
			     says(&r, "Exclusive", "NODE") ||
			     says(&r, "Exclusive", "TOPO"),
		.preemption.grace_secs = number_of(&r, "GraceTime", 0),
		.hosts.text = text_of(&r, "Nodes"),
	};
	if (defaults && (defaults = strstr(defaults, "DefCpuPerGPU=")))
		parse_number_prefix(defaults + strlen("DefCpuPerGPU="),
				    &rules->gpu_cpus);
	preemption_parse(pairs_known(pairs, "PreemptMode"), &rules->preemption);
	return r.failed ? NULL : rules;
}

static unsigned host_flags(const char *state)
{
	static const struct {
		const char *part;
		unsigned flag;
	} signs[] = {
		{ "DOWN", HOST_DOWN },
		{ "FAIL", HOST_DOWN },
		{ "FUTURE", HOST_DOWN },
		{ "INVAL", HOST_DOWN },
		{ "NOT_RESPONDING", HOST_DOWN },
		{ "DRAIN", HOST_DRAINED },
		{ "RESERVED", HOST_RESERVED },
		{ "MAINT", HOST_MAINTENANCE },
		{ "POWERED_DOWN", HOST_POWERED_DOWN },
	};
	unsigned flags = strchr(state, '*') ? HOST_DOWN : 0;

	for (; *state; state += strspn(state, "+")) {
		for (size_t i = 0; i < COUNT_OF(signs); i++)
			if (!strncasecmp(state, signs[i].part,
					 strlen(signs[i].part)))
				flags |= signs[i].flag;
		state += strcspn(state, "+");
	}
	return flags;
}

struct host_state *rule_pairs_host(struct draft *draft,
				   const struct pairs *pairs, struct diag *err)
{
	struct rule_reading r = { draft, pairs, err };
	struct host_state *state =
		checked(&r, pool_alloc(draft->model->pool, sizeof(*state)));
	const char *reason = pairs_known(pairs, "Reason");
	const char *used = pairs_get(pairs, "AllocTRES");

	if (!state)
		return NULL;
	state->flags = host_flags(pairs_get(pairs, "State"));
	state->used_cpus = number_of(&r, "CPUAlloc", 0);
	state->used_mem_mib = number_of(&r, "AllocMem", 0);
	/* Who gave the reason, and when, follows it in brackets. */
	if (reason)
		state->reason =
			kept(&r, reason,
			     strstr(reason, " [")
				     ? (size_t)(strstr(reason, " [") - reason)
				     : strlen(reason));
	if (used && draft_tres(draft, cell_is_unknown(used) ? "" : used,
			       &state->used, NULL) < 0)
		state->used = (struct tres_list){ NULL };
	return r.failed ? NULL : state;
}

int rule_pairs_reservation(struct draft *draft, const struct pairs *pairs,
			   struct diag *err)
{
	struct rule_reading r = { draft, pairs, err };
	struct restrictions *all = checked(&r, restrictions_of(draft));
	struct reservation reservation = {
		.name = text_of(&r, "ReservationName"),
		.start_time = NAN,
		.end_time = INFINITY,
		.hosts.text = text_of(&r, "Nodes"),
		.cores = pairs_get(pairs, "CoreIDs")
				 ? number_of(&r, "CoreCnt", 0)
				 : 0,
		.flags = name_list_bits(pairs_known(pairs, "Flags"),
					reservation_flag_names),
		.partition = text_of(&r, "PartitionName"),
		.users = text_of(&r, "Users"),
		.accounts = text_of(&r, "Accounts"),
	};

	if (r.failed ||
	    pairs_time(pairs, "StartTime", &reservation.start_time, err) < 0 ||
	    pairs_time(pairs, "EndTime", &reservation.end_time, err) < 0)
		return -1;
	if (!reservation.name || isnan(reservation.start_time))
		return origin_fail(
			pairs->origin, err,
			"the record of a reservation breaks off; use "
			"the output of 'scontrol show res', as it is");
	if (all->reservation_count == RESERVATIONS_MAX)
		return origin_fail(pairs->origin, err,
				   "more than the limit of %d reservations",
				   RESERVATIONS_MAX);
	if (ARRAY_PUSH(all->reservations, all->reservation_count,
		       all->reservation_room, reservation) < 0)
		return diag_no_memory(err);
	all->absolute = cell_time_is_absolute(pairs_get(pairs, "StartTime"));
	draft->snapshot->seen |= SEEN_RESERVATIONS;
	return 0;
}
