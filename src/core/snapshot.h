/* What the inputs say: a model, its policy, and the figures that Slurm
 * printed. Readers fill it and infer nothing. */
#ifndef CORE_SNAPSHOT_H
#define CORE_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/model.h"
#include "core/policy.h"
#include "core/term.h"
#include "util/diag.h"

/* The most that sticket reads. The plugin has no limits. */
#define LIMIT_INPUT_BYTES ((size_t)1 << 30)
#define LIMIT_ASSOCS 1000000
#define LIMIT_DEPTH 64
#define LIMIT_JOBS 10000000

/* A printed number. The true one lies in [value - below, value + above]. */
struct figure {
	double value; /* NAN when it was not printed */
	float below, above;
};

struct origin {
	const char *file;
	size_t line;
};

/* Which names may have lost their ends. A name that Slurm marked keeps its +.
 */
enum {
	CUT_ACCOUNT = 1 << 0,
	CUT_USER = 1 << 1,
	CUT_PARTITION = 1 << 2,
	CUT_QOS = 1 << 3,
	CUT_TRES = 1 << 4, /* the TRES cell: later entries are unknown */
};

/* A row of sshare. An association without one was not shown. */
struct recorded_assoc {
	struct origin origin;
	unsigned cut;
	struct figure norm_shares, raw_usage, norm_usage, effective_usage;
	struct figure fairshare, level_fs;
};

struct recorded_tres {
	uint32_t id;
	struct figure points, factor;
};

/* What scontrol, squeue or sacct says of a job. Its rows share one. */
struct job_listing {
	double real_priority; /* from scontrol or squeue */
	const char *reason;
	/* Its id within an array or a heterogeneous job, or NULL: "16+1",
	 * "5_7", or for tasks that are still one job "5_1-6,8%4". */
	const char *part_id;
	const char *hosts; /* where it runs, as a list of hosts */
	double submit_time, start_time;
	const struct job_rules *rules; /* see limits/rules.h */
};

/* A row of sprio, and what other listings say of the same job. */
struct recorded_job {
	struct origin origin;
	unsigned cut;
	bool in_sprio;
	struct figure priority; /* sprio's own sum; it can pass 2^32 */
	/* With the sign that sprio prints. TERM_TRES is the sum of tres. */
	struct figure points[TERM_NICE + 1];
	const struct figure *factors; /* TERM_WEIGHTED of them, from sprio -n */
	const struct recorded_tres *tres;
	uint32_t tres_count;
	/* The CPUs that its tasks and nodes come to, which can be more than it
	 * asked for. INFINITY if it takes whole nodes; 0 if no listing tells.
	 */
	float spread_cpus;
	const struct job_listing *listing; /* never NULL */
};

/* The account that stands for the ancestors of a row, where none is shown. */
#define UNSHOWN_ACCOUNT "(not shown)"

/* The listings that the inputs held. */
enum {
	SEEN_SSHARE = 1 << 0, /* as a table or as JSON */
	SEEN_SSHARE_JSON = 1 << 1,
	SEEN_SPRIO = 1 << 2, /* perhaps with no rows */
	SEEN_SPRIO_WEIGHTS = 1 << 3,
	SEEN_CONFIG = 1 << 4, /* scontrol show config */
	SEEN_SLURM_CONF = 1 << 5,
	SEEN_TICKET_CONF = 1 << 6,
	SEEN_JOBS = 1 << 7, /* scontrol show job */
	SEEN_PARTITIONS = 1 << 8,
	SEEN_NODES = 1 << 9,
	SEEN_QOS = 1 << 10,
	SEEN_ASSOCS = 1 << 11, /* sacctmgr show assoc, or dump */
	SEEN_SQUEUE = 1 << 12,
	SEEN_SACCT = 1 << 13,
	SEEN_PBS = 1 << 14, /* the tree is from pbsfs */
	SEEN_CAPTURE = 1 << 15,
	SEEN_LIVE = 1 << 16,
	/* Its times are true seconds since 1970. Otherwise they are the site's
	 * wall clock, read as if that were UTC. */
	SEEN_ABSOLUTE_TIMES = 1 << 21,
	/* A ticket.conf was left out, as another plugin made the figures. */
	SEEN_UNUSED_TICKET_CONF = 1 << 17,
	SEEN_LOST_INCLUDE = 1 << 18, /* slurm.conf includes a missing file */
	SEEN_QUEUE_MOVED = 1
			   << 19, /* sprio changed while the jobs were listed */
	SEEN_LIMIT_USE = 1 << 24, /* scontrol show assoc_mgr */
	SEEN_RESERVATIONS = 1 << 25, /* perhaps that there are none */
	/* The live cluster was asked only about some jobs. */
	SEEN_NOT_ALL_RUNNING = 1 << 26,
	SEEN_NOT_ALL_WAITING = 1 << 27,
	SEEN_AS_OPERATOR = 1 << 28, /* PrivateData hid nothing */
};

/* How they were laid out. */
enum {
	SHOWS_OLD_HEADERS = 1 << 0, /* "Raw Shares": before Slurm 15.08 */
	SHOWS_FAIRSHARE = 1 << 1,   /* sshare has the column, blank or not */
	SHOWS_LEVEL_FS = 1 << 2,    /* likewise */
	SHOWS_PARTITIONS = 1 << 3,  /* every association's partition is known */
	SHOWS_NO_NESTING = 1 << 4,  /* the tree had lost its indentation */
	/* sprio in its default format, which drops the terms of weight 0. */
	SHOWS_PLAIN_SPRIO = 1 << 5,
};

/* Two listings give one figure, and differ by more than their rounding. The
 * model has the first. */
struct conflict {
	const char *what; /* "RawUsage of astro/ada" */
	struct origin origins[2];
	double values[2];
};

#define CONFLICTS_KEPT 20

struct snapshot_setting {
	const char *key, *value;
};

/* Nodes that are alike. A resource that is unknown is 0. */
struct node_group {
	const char *partitions;     /* parted by commas; NULL for all */
	double nodes;               /* 0 for one pool without topology */
	double cpus, mem_mib, gpus; /* of each */
	double max_time_secs; /* of its partitions; 0 leaves them as they are */
	const struct host *host; /* if it is one node of the snapshot's */
};

/* A node as its listing has it, or a NodeSet, which has members or a feature in
 * place of hardware. */
struct host {
	const char *name, *members, *features, *gres;
	bool is_set;
	double cpus, threads_per_core, mem_mib;
	struct tres_list gres_list;     /* gres, tracked or not */
	const struct host_state *state; /* NULL unless scontrol listed it */
};

struct snapshot {
	/* Whenever it has associations the root is among them, shown or not. */
	struct model *model;
	/* As stated. A weight that no input gives is NAN. */
	struct policy policy;

	unsigned seen, shows;
	/* A bit for each term that had a column in sprio. */
	unsigned sprio_terms;
	/* When the configuration was listed, and the time of the last pass that
	 * a capture or the controller's state gave; NAN if unknown. */
	double taken_time, last_pass_time;

	/* Each has a note too. The count goes on past those that are kept. */
	struct conflict conflicts[CONFLICTS_KEPT];
	size_t conflict_count;

	/* Every line of slurm.conf or scontrol show config. */
	struct snapshot_setting *settings;
	size_t setting_count, setting_room;

	/* The nodes that can run jobs, if an input lists them. */
	struct node_group *node_groups;
	size_t node_group_count, node_group_room;

	/* The same by name, for a capture; both arrays are the model's. Beside
	 * each of its partitions stands a list of hosts, or NULL. */
	struct host *hosts;
	size_t host_count;
	const char **partition_hosts;

	/* NULL if no input lists the limits of associations or QOS. Set
	 * both with snapshot_set_limits(), of limits/limits.h. */
	struct limits *limits;
	void (*destroy_limits)(struct limits *);
	/* The model's. */
	const struct reservation *reservations;
	size_t reservation_count;

	/* Whole sentences that the user should see with any answer. */
	const char **notes;
	size_t note_count, note_room;
};

struct snapshot *snapshot_create(void);
void snapshot_destroy(struct snapshot *snapshot);

/* Records of unknowns, owned by the model. NULL when memory runs out. */
struct recorded_assoc *recorded_assoc_create(struct model *model);
struct recorded_job *recorded_job_create(struct model *model);

/* sprio's, which has one for each partition; else that of scontrol or squeue;
 * or NAN. */
double job_recorded_priority(const struct job *job);

/* Both return -1 when memory runs out. A note that is there already is not
 * added again. */
int snapshot_add_setting(struct snapshot *snapshot, const char *key,
			 const char *value);
int snapshot_note(struct snapshot *snapshot, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* The last value of a key in any letter case, or NULL. */
const char *snapshot_setting(const struct snapshot *snapshot, const char *key);

/* Whether two names, each of which may be cut, can be the same. */
bool names_agree(const char *a, bool a_cut, const char *b, bool b_cut);

#endif
