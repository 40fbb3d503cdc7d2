/* A cluster at one moment, as the plugin, the readers and the simulator all
 * describe it. Plain data; NAN, NULL and -1 mean unknown. Times are seconds
 * since the epoch, or since the start of a simulation.
 *
 * core/ holds every rule of priority once, so that those three cannot disagree.
 * It has no globals, clock, files, locks or logging. A model says what there
 * is, and a policy (policy.h) how to weigh it; score/ binds the two and gives
 * each job its terms (term.h), with the fairshare factor from rank/ and the
 * site's expression from formula/. A what-if is a changed copy, scored again.
 *
 *   setting, conf  a policy as text: the table of keys, and slurm.conf's syntax
 *   algorithm      what each fairshare algorithm is like
 *   tres           lists of resources, and their billing
 *   decay          how usage fades, and when it is reset
 *   snapshot       a model, with what Slurm's listings printed beside it
 *   array_tasks    the tasks of an array that Slurm lists as one job
 *   trace          a log of past jobs */
#ifndef CORE_MODEL_H
#define CORE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/policy.h"
#include "core/term.h"
#include "core/tres.h"
#include "util/diag.h"
#include "util/pool.h"

enum assoc_kind {
	KIND_ACCOUNT,
	KIND_USER,
	/* All that a partial tree leaves out of one account, as one leaf. */
	KIND_REST,
};

struct assoc {
	const char *account;
	const char *user;      /* NULL unless kind is KIND_USER */
	const char *partition; /* NULL unless it is tied to one */
	int parent;            /* a smaller index; -1 for the root, at 0 */
	enum assoc_kind kind;
	bool uses_parent; /* Fairshare=parent; shares is then ignored */
	/* Fair Tree visits tied accounts by this key, then by index. */
	int visit_order;
	/* KIND_REST: how many users it counts as under Fair Tree. */
	uint32_t users;
	double shares;
	double usage; /* given, not summed: it keeps that of deleted users */
	struct tres_list tres_usage; /* decayed TRES-seconds */
	double priority;             /* before normalising */
	double last_lift_start;      /* when a lifted job last began, or -inf */
	/* Stands in for a factor that the input is too thin to recompute. */
	double given_fairshare;
	const struct recorded_assoc *recorded;
};

struct partition {
	const char *name;
	double job_factor; /* PriorityJobFactor */
	double tier;
	double max_time_secs;  /* INFINITY when unlimited */
	double gpus;           /* known even where gres/gpu is not a TRES */
	struct tres_list tres; /* mem in MiB */
	struct tres_list billing_weights;
	const struct partition_rules *rules; /* see limits/rules.h */
};

struct qos {
	const char *name;
	double priority;
	double usage_factor;
	double usage_threshold;
	const struct qos_rules *rules; /* see limits/rules.h */
};

enum job_phase {
	PHASE_ELIGIBLE, /* pending and free to start */
	PHASE_DEFERRED, /* pending on a dependency or a begin time */
	PHASE_HELD,
	PHASE_RUNNING,
	PHASE_FINISHED,
};

/* What is known of a job and the starvation guard's lift in its partition. */
enum job_lift {
	LIFT_OPEN,   /* nothing: the rule decides */
	LIFT_HELD,   /* it has the lift */
	LIFT_BARRED, /* it was passed over, for a cause that the model lacks */
};

/* Points that stand in for terms which the input is too thin to recompute, as
 * they were under the model's given_policy; NAN for the other terms. Scoring
 * rescales them to a new weight, and drops them when the rule changes. */
struct given_terms {
	double points[TERM_COUNT];
};

/* A job in one partition and QOS: like sprio, a model has a row for each. */
struct job {
	const char *id;
	const char *user;
	const char *account;
	int assoc;
	int partition;
	int qos;
	enum job_phase phase;
	bool blocked; /* a limit keeps it from starting */
	/* Its reason is no limit, yet none that a higher priority cures. Turns
	 * pass it over as the plugin does, like a blocked one. */
	bool stalled;
	bool whole_nodes; /* it shares no node with another job */
	enum job_lift lift : 8;
	uint32_t fixed_priority; /* set by hand; 0 if not */
	/* For a waiting array: its tasks, or as many as its throttle lets run
	 * at once. 0 counts as 1. */
	uint32_t tasks;
	struct tres_list tres;  /* allocated, or else requested */
	double cpus;            /* as JobSize=slurm counts them */
	double nodes;           /* the least it will take */
	double gpus;            /* in all, however it asked */
	double time_limit_secs; /* INFINITY when unlimited */
	double accrue_time;     /* when it began to age; INFINITY if not yet */
	double eligible_time;   /* when it became eligible; likewise */
	double site;
	double nice; /* as submitted: positive lowers the priority */
	const struct given_terms *given;
	const struct recorded_job *recorded;
};

struct model {
	struct assoc *assocs; /* parents before children; may be empty */
	struct job *jobs;
	struct partition *partitions;
	struct qos *qoses;
	const char **tres_names; /* in lower case: "cpu", "gres/gpu:a100" */
	size_t assoc_count, job_count, partition_count, qos_count, tres_count;

	double cpus;
	double nodes;
	double now; /* the time of the pass */
	const struct policy *given_policy;

	/* Holds names, TRES lists and whatever else the rows point to. */
	struct pool *pool;
	size_t assoc_room, job_room, partition_room, qos_room, tres_room;
};

struct model *model_create(void);
void model_destroy(struct model *model);

/* A copy to change. It borrows names and lists from the original, which must
 * outlive it. */
struct model *model_copy(const struct model *model);

/* Append a row of unknowns, with copies of the names. Each returns its index,
 * or -1 when memory runs out. Earlier pointers to rows become invalid. An
 * association with a user is a KIND_USER, any other a KIND_ACCOUNT. */
int model_add_assoc(struct model *model, int parent, const char *account,
		    const char *user);
int model_add_job(struct model *model, const char *id);
int model_add_partition(struct model *model, const char *name);
int model_add_qos(struct model *model, const char *name);
int model_add_tres(struct model *model, const char *name);

/* A job, for a loop that goes through them in order: those that follow are
 * asked for, with their records. Such a loop mostly waits for memory otherwise.
 */
static inline struct job *model_job_in_turn(const struct model *model, size_t i)
{
	const size_t ahead = 8, line = 64;

	for (size_t at = 0; i + 2 * ahead < model->job_count && at < 3 * line;
	     at += line) {
		__builtin_prefetch((char *)&model->jobs[i + 2 * ahead] + at);
		if (model->jobs[i + ahead].recorded)
			__builtin_prefetch(
				(const char *)model->jobs[i + ahead].recorded +
				at);
	}
	return &model->jobs[i];
}

/* An eligible job of which nothing is known, for use outside a model. */
void job_init(struct job *job);

/* The nearest ancestor that is not Fairshare=parent; -1 for the root. */
static inline int model_ordinary_parent(const struct model *model, int assoc)
{
	int parent = assoc ? model->assocs[assoc].parent : -1;

	while (parent > 0 && model->assocs[parent].uses_parent)
		parent = model->assocs[parent].parent;
	return parent;
}

/* NULL for -1. */
static inline const char *model_partition_name(const struct model *model,
					       int partition)
{
	return partition < 0 ? NULL : model->partitions[partition].name;
}

/* The index of a name, or -1. Only TRES names ignore letter case. */
int model_find_partition(const struct model *model, const char *name);
int model_find_qos(const struct model *model, const char *name);
int model_find_tres(const struct model *model, const char *name);

/* Read "cpu=4,mem=8G" into a complete list that the model owns, adding the
 * TRES that are new to it. */
int model_parse_tres(struct model *model, const char *text,
		     enum tres_figures figures, struct tres_list *list,
		     struct diag *err);

/* Whether a job makes its association active, for Algorithm=ticket. */
static inline bool phase_counts(enum job_phase phase,
				const struct policy *policy)
{
	return policy->active == ACTIVE_PENDING ? phase <= PHASE_HELD
						: phase == PHASE_ELIGIBLE;
}

static inline bool job_counts(const struct job *job,
			      const struct policy *policy)
{
	return phase_counts(job->phase, policy);
}

/* Whether a pass gives the job a new priority. */
bool job_is_scored(const struct job *job, const struct policy *policy);

/* Whether sprio lists the job. */
bool job_is_listed(const struct job *job, const struct policy *policy);

#endif
