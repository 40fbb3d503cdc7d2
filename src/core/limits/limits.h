/* Slurm's limits, and the other rules that keep a job from starting.
 *
 * limits.h  The limits of associations and QOS as the input states them, with
 *           the use that Slurm had counted against each. Plain data, filled by
 *           the readers and changed by limits_edit().
 * rules.h   What else the scheduler heeds: a partition's own bounds and who may
 *           use it, preemption, dependencies, array throttles, reservations and
 *           the states of nodes. Plain data too, hung on the model's rows.
 * book.h    The rule. A book counts use against the limits. For each kind of
 *           job (user, account, partition, QOS) it works out once which limits
 *           apply, in Slurm's order of precedence; testing, starting and ending
 *           a job then touch only the few counters of that chain.
 *
 * `sticket why` opens a book at the recorded use and asks what stops a job. The
 * simulator opens an empty one and books each job that it starts.
 *
 * Limits have a tree of their own, as a user may see limits without a share
 * tree or the other way round. Minutes are Slurm's unit for every limit on
 * time, and ours too; memory is in MiB. */
#ifndef CORE_LIMITS_LIMITS_H
#define CORE_LIMITS_LIMITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/snapshot.h"
#include "util/diag.h"

/* In the order in which Slurm tests the limits of one owner. */
enum limit_kind {
	/* Tested when a job is submitted. */
	LIMIT_GRP_SUBMIT,
	LIMIT_MAX_SUBMIT_PER_ACCOUNT,
	LIMIT_MAX_SUBMIT_PER_USER,
	LIMIT_MAX_SUBMIT,
	/* These keep a job from ageing, not from starting. */
	LIMIT_GRP_ACCRUE,
	LIMIT_MAX_ACCRUE_PER_ACCOUNT,
	LIMIT_MAX_ACCRUE_PER_USER,
	LIMIT_MAX_ACCRUE,
	/* A partition's own, which come from its rules. */
	LIMIT_PARTITION_MAX_NODES,
	LIMIT_PARTITION_MIN_NODES,
	LIMIT_PARTITION_MAX_TIME,
	/* Tested before nodes are chosen. */
	LIMIT_GRP_JOBS,
	LIMIT_GRP_WALL,
	LIMIT_MAX_JOBS_PER_ACCOUNT,
	LIMIT_MAX_JOBS_PER_USER,
	LIMIT_MAX_JOBS,
	LIMIT_MAX_WALL,
	/* Tested on what the job would be allocated. */
	LIMIT_GRP_TRES_MINS,
	LIMIT_GRP_TRES,
	LIMIT_GRP_TRES_RUN_MINS,
	LIMIT_MAX_TRES_MINS,
	LIMIT_MAX_TRES,
	LIMIT_MAX_TRES_PER_NODE,
	LIMIT_MIN_TRES,
	LIMIT_MAX_TRES_PER_ACCOUNT,
	LIMIT_MAX_TRES_PER_USER,
	LIMIT_MAX_RUN_MINS_PER_ACCOUNT,
	LIMIT_MAX_RUN_MINS_PER_USER,
	LIMIT_KIND_COUNT,
};

enum limit_stage {
	STAGE_SUBMIT,
	STAGE_ACCRUE,
	STAGE_PARTITION,
	STAGE_BEFORE_NODES,
	STAGE_AFTER_NODES,
};

/* What a limit counts. */
enum limit_measure {
	USE_SUBMITTED,  /* jobs that wait or run */
	USE_ACCRUING,   /* waiting jobs that age */
	USE_JOBS,       /* running jobs */
	USE_WALL,       /* minutes that jobs have run, decayed */
	USE_TRES,       /* what running jobs hold */
	USE_RUN_MINS,   /* that, times the minutes that they have left */
	USE_SPENT_MINS, /* TRES-minutes used, decayed */
	USE_SHARED_COUNT,
	/* The rest look at one job alone. */
	USE_JOB_WALL = USE_SHARED_COUNT,
	USE_JOB_NODES,
	USE_JOB_TRES,
	USE_JOB_TRES_MINS,
	USE_JOB_TRES_PER_NODE,
};

/* Whose jobs count together. */
enum limit_scope {
	SCOPE_GROUP,   /* all below an association, or all in a QOS */
	SCOPE_ASSOC,   /* each association's, under a limit that it inherits */
	SCOPE_USER,    /* each user's in a QOS */
	SCOPE_ACCOUNT, /* each account's in a QOS, without its sub-accounts' */
};

enum owner_kind {
	OWNER_ASSOC,
	OWNER_QOS,
	OWNER_PARTITION,
};

struct limit_type {
	const char *name; /* as sacctmgr spells it */
	const char *other_names[3];
	enum limit_stage stage;
	enum limit_measure measure;
	enum limit_scope scope;
	unsigned owners; /* a bit for each owner_kind that can set it */
	bool of_tres, is_minimum;
};

extern const struct limit_type limit_types[LIMIT_KIND_COUNT];

/* The kind that goes by a name, in any letter case, for this kind of owner; or
 * -1. As in sacctmgr, a QOS's MaxJobs is its MaxJobsPerUser. */
int limit_kind_find(const char *name, enum owner_kind owner);

struct limit {
	enum limit_kind kind;
	int tres; /* the model's index; -1 if the kind is not of TRES */
	double allowed;
};

/* One figure of use, as Slurm had counted it. */
struct limit_use {
	enum limit_measure measure;
	int tres;
	double amount;
};

/* The use of a group, a user or an account. What it leaves out is 0. */
struct limit_uses {
	const char *name; /* of the user or account within a QOS */
	struct limit_use *items;
	size_t count, room;
};

/* An association or a QOS. */
struct limit_owner {
	enum owner_kind kind;
	const char *name;             /* of the account or the QOS */
	const char *user, *partition; /* NULL but for a user's association */
	int parent;                   /* -1 for the root, a QOS, or if hidden */
	/* An association's QOS, parted by commas, and its default; or NULL. */
	const char *qos_names, *default_qos;

	struct limit *limits;
	size_t limit_count, limit_room;

	bool has_use; /* Slurm's own counters were listed */
	struct limit_uses use;
	/* A QOS's, by name. One who is absent uses nothing, unless some were
	 * left out. */
	bool uses_left_out;
	struct limit_uses *users, *accounts;
	size_t user_count, user_room, account_count, account_room;
};

/* AccountingStorageEnforce. */
enum {
	ENFORCE_LIMITS = 1 << 0,
	ENFORCE_SAFE = 1 << 1,
	ENFORCE_QOS = 1 << 2,
};

/* What a snapshot's configuration enforces; without one, all but "safe". */
unsigned enforcement_of(const struct snapshot *snapshot);

/* Names are borrowed, as a rule from the model. */
struct limits {
	struct limit_owner *owners;
	size_t owner_count, owner_room;
	unsigned enforce;
	bool lists_assocs, lists_qoses; /* the input gave their limits */
	void *index;                    /* for limits_find() */
};

/* No limits, and all enforced. NULL when memory runs out. */
struct limits *limits_create(void);
void limits_destroy(struct limits *limits);

/* A copy to change. The original may be NULL, which stands for no limits. */
struct limits *limits_copy(const struct limits *limits);

/* Hand limits to a snapshot, in place of any that it has. */
void snapshot_set_limits(struct snapshot *snapshot, struct limits *limits);

/* The index of an owner, or -1. user and partition may be NULL. */
int limits_find(const struct limits *limits, enum owner_kind kind,
		const char *name, const char *user, const char *partition);

/* The same, but one that is new is added. -1 when memory runs out. Earlier
 * pointers to owners become invalid. */
int limits_add(struct limits *limits, enum owner_kind kind, const char *name,
	       const char *user, const char *partition);

/* The association that a job is charged to: the user's for that partition, or
 * else the user's for any, or else the account's own; or -1. */
int limits_assoc_of(const struct limits *limits, const char *account,
		    const char *user, const char *partition);

/* What an owner allows, or NAN if it sets no such limit. */
double limit_get(const struct limit_owner *owner, enum limit_kind kind,
		 int tres);

/* Set a limit, or with NAN remove it. -1 when memory runs out. */
int limit_set(struct limit_owner *owner, enum limit_kind kind, int tres,
	      double allowed);

/* The use that counts for a scope; name is that of the user or account. NULL if
 * there is none. */
const struct limit_uses *limit_uses_find(const struct limit_owner *owner,
					 enum limit_scope scope,
					 const char *name);

/* The same, but added if it is new. NULL when memory runs out. */
struct limit_uses *limit_uses_add(struct limit_owner *owner,
				  enum limit_scope scope, const char *name);

/* uses may be NULL. Setting returns -1 when memory runs out. */
double limit_use_get(const struct limit_uses *uses, enum limit_measure measure,
		     int tres);
int limit_use_set(struct limit_uses *uses, enum limit_measure measure, int tres,
		  double amount);

/* Change limits as OWNER:LIMIT=VALUE says, in sacctmgr's words:
 *
 *   vision:GrpTRES=gres/gpu=8          an account, a user or a QOS, by name
 *   vision/ada:MaxJobs=4               one association
 *   qos=normal:MaxWall=2-0             also account= and user=, for a name
 *                                      that is of several kinds
 *   normal:MaxTRESPU=gres/gpu=-1       -1 or "none" removes a limit
 *   normal:MaxTRESPU=none              ... for every TRES
 *   all:GrpTRES=gres/gpu=none          every owner that has the limit
 *
 * A user stands for all that user's associations. Owners that only the model
 * knows are added. Limits that were not enforced become so. */
int limits_edit(struct limits *limits, const struct model *model,
		const char *text, struct diag *err);

/* Whether a text has that form, and so is no setting's Key=Value. */
bool limits_is_edit(const char *text);

#endif
