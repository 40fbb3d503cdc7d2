/* What the scheduler heeds besides priorities and the limits of accounting.
 * Plain data in the model's pool. A row whose input did not say has no rules:
 * the accessors below then give a record that restricts nothing. */
#ifndef CORE_LIMITS_RULES_H
#define CORE_LIMITS_RULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/model.h"
#include "core/tres.h"

/* Some nodes, as Slurm writes them and as indices of the snapshot's hosts. A
 * name that is not among those has no index. */
struct host_set {
	const char *text; /* NULL for none */
	const uint32_t *at;
	uint32_t count;
};

/* What becomes of a preempted job. */
enum preempt_mode {
	PREEMPT_AS_CLUSTER, /* slurm.conf's PreemptMode decides */
	PREEMPT_OFF,
	PREEMPT_CANCEL,
	PREEMPT_REQUEUE,
	PREEMPT_SUSPEND,
};

struct preemption {
	enum preempt_mode mode;
	bool within, by_priority, gang; /* WITHIN, PRIORITY and GANG */
	double grace_secs;
};

/* Read a PreemptMode such as "REQUEUE,WITHIN". grace_secs is left as it is, and
 * words that are not known are passed over. */
void preemption_parse(const char *text, struct preemption *preemption);

enum partition_state {
	PARTITION_UP,
	PARTITION_DOWN,     /* takes jobs, starts none */
	PARTITION_DRAIN,    /* takes none, starts those that it has */
	PARTITION_INACTIVE, /* neither */
};

/* Lists are parted by commas. NULL allows all, or denies none. */
struct partition_rules {
	enum partition_state state;
	const char *qos; /* the partition's own, or NULL */
	const char *allow_accounts, *deny_accounts, *allow_qos, *deny_qos;
	const char *allow_groups;
	double min_nodes, max_nodes; /* 0 and INFINITY bound nothing */
	double default_time_secs;    /* NAN if it has none */
	/* DefMemPerCPU, DefMemPerNode, MaxMemPerCPU, MaxMemPerNode; or 0. */
	double cpu_mem_mib, node_mem_mib, max_cpu_mem_mib, max_node_mem_mib;
	double gpu_cpus; /* DefCpuPerGPU, or 0 */
	bool is_default, hidden, root_only, needs_reservation;
	bool exclusive; /* every job takes whole nodes */
	struct preemption preemption;
	struct host_set hosts;
};

/* A QOS's Flags. */
enum {
	QOS_DENY_ON_LIMIT = 1 << 0,
	QOS_NO_DECAY = 1 << 1,
	QOS_NO_RESERVE = 1 << 2,
	QOS_OVER_PART_QOS = 1 << 3,
	QOS_PARTITION_MAX_NODES = 1 << 4,
	QOS_PARTITION_MIN_NODES = 1 << 5,
	QOS_PARTITION_TIME_LIMIT = 1 << 6,
	QOS_REQUIRES_RESERVATION = 1 << 7,
	QOS_USAGE_FACTOR_SAFE = 1 << 8,
	QOS_ENFORCE_USAGE_THRESHOLD = 1 << 9,
	QOS_RELATIVE = 1 << 10, /* its TRES limits are percentages */
};

/* Their names in the order of the bits, and then NULL. */
extern const char *const qos_flag_names[];

struct qos_rules {
	unsigned flags;
	double limit_factor; /* NAN if it has none */
	/* The QOS that it may preempt, parted by commas: "" for none, NULL if
	 * the input does not say. */
	const char *preempts;
	struct preemption preemption;
	double exempt_secs; /* PreemptExemptTime; NAN if it has none */
};

enum dependency_kind {
	AFTER_START, /* after: */
	AFTER_ANY,
	AFTER_OK,
	AFTER_NOT_OK,
	AFTER_CORRESPONDING, /* the task of the same number in an array */
	AFTER_BURST_BUFFER,
	AFTER_SAME_NAME, /* singleton */
	DEPENDENCY_KIND_COUNT,
};

extern const char *const dependency_names[DEPENDENCY_KIND_COUNT];

/* One that is not met yet: Slurm drops the others from its listings. */
struct dependency {
	enum dependency_kind kind;
	/* "12", "12_3" or for all tasks "12_*"; NULL for a singleton. */
	const char *job;
	double delay_secs;
	bool failed; /* it can never be met */
};

/* What a job asks for besides its size. */
struct job_rules {
	const struct dependency *dependencies;
	uint32_t dependency_count;
	bool any_dependency; /* one of them is enough */
	/* A hash of its name, for singletons; 0 if that is not known. */
	uint32_t name_key;

	uint32_t array_throttle; /* the most tasks that may run; 0 for any */
	const char *reservation, *features, *licenses; /* or NULL */
	struct host_set hosts;                         /* where it runs */
	struct host_set required, excluded;

	double max_nodes; /* 0 for any number */
	bool no_requeue;
	bool suspended;
	double min_time_secs; /* --time-min, or 0 */
	/* As asked for, or 0: memory for each CPU, node or GPU. */
	double cpu_mem_mib, node_mem_mib, gpu_mem_mib;
	double node_cpus, gpu_cpus; /* the least for each, or 0 */
	double tasks;               /* or 0 */
	/* Its generic resources by name, tracked or not, for the whole job. */
	struct tres_list gres;
	bool gres_per_node; /* it asked for so many on each node */
};

/* Why a node takes no new jobs, and what else its State says. */
enum {
	HOST_DOWN = 1 << 0, /* also FAIL, FUTURE, INVALID_REG, NOT_RESPONDING */
	HOST_DRAINED = 1 << 1, /* or draining: its jobs run on */
	HOST_RESERVED = 1 << 2,
	HOST_MAINTENANCE = 1 << 3,
	HOST_POWERED_DOWN = 1 << 4,
	HOST_UNUSABLE = HOST_DOWN | HOST_DRAINED,
};

struct host_state {
	unsigned flags;
	const char *reason; /* the administrator's words, or NULL */
	/* What jobs hold of it, seen or hidden. */
	double used_cpus, used_mem_mib;
	struct tres_list used; /* AllocTRES; not complete if it was not shown */
};

enum {
	RESERVATION_MAINT = 1 << 0,
	RESERVATION_FLEX = 1 << 1,     /* its jobs may use other nodes too */
	RESERVATION_MAGNETIC = 1 << 2, /* its users need not name it */
	RESERVATION_DAILY = 1 << 3,
	RESERVATION_WEEKLY = 1 << 4,
	RESERVATION_TIME_FLOAT = 1
				 << 5,  /* its start keeps ahead of the clock */
	RESERVATION_ANY_NODES = 1 << 6, /* it is of licences */
	RESERVATION_HOURLY = 1 << 7,
	RESERVATION_WEEKDAY = 1 << 8,
	RESERVATION_WEEKEND = 1 << 9,
};

/* Their names in the order of the bits, and then NULL. */
extern const char *const reservation_flag_names[];

struct reservation {
	const char *name;
	double start_time, end_time;
	struct host_set hosts;
	double cores; /* in all, if it takes only part of its nodes; else 0 */
	unsigned flags;
	const char *partition;        /* or NULL */
	const char *users, *accounts; /* parted by commas; or NULL */
};

/* Never NULL. An index may be -1. */
const struct partition_rules *partition_rules(const struct model *model,
					      int partition);
const struct qos_rules *qos_rules(const struct model *model, int qos);
const struct job_rules *job_rules(const struct job *job);

/* Whether a list that is parted by commas, or NULL, has a name. */
bool name_list_has(const char *list, const char *name);

/* The bits of those of names, which end with NULL, that such a list has. */
unsigned name_list_bits(const char *list, const char *const *names);

#endif
