/* What is simulated: a cluster, a share tree and the kinds of job that come to
 * it. This folder builds it, in this order:
 *
 * - workload_create() adopts the share tree of a snapshot.
 * - machine_build.h gives it nodes and partitions (machine.h), as the input or
 *   --cluster states them. sizing.h chooses a pool where nothing does.
 * - site.h follows slurm.conf: how nodes are shared, and preemption.h.
 * - job_import.h adds the jobs of a log or of the snapshot's queue. Jobs that
 *   ask for the same share a request, and requests that take the same from the
 *   same partition share a shape. generator.h and mixture.h make jobs up.
 * - dependencies.h ties jobs together, and closures.h takes out of the nodes
 *   what is reserved or held by jobs that cannot be seen.
 * - run_variation.h draws the arrivals (arrivals.h) of one run, which the
 *   engine then schedules.
 *
 * Once built a workload is only read, so threads share it. Times are seconds
 * from the start of the simulation. */
#ifndef SIM_WORK_WORKLOAD_H
#define SIM_WORK_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/model.h"
#include "core/snapshot.h"
#include "sim/work/dependencies.h"
#include "sim/work/key_index.h"
#include "sim/work/machine.h"
#include "sim/work/preemption.h"
#include "util/diag.h"

#define WORKLOAD_QOSES_MAX 1000

/* What a job asks for. The same in all but time for many jobs. */
struct ask {
	int partition, qos;
	struct amounts total;
	double nodes;     /* the least; 0 if it does not say */
	double billing;   /* as recorded; 0 if it was not */
	const char *tres; /* a log's interned list of every TRES, or NULL */
	int reservation;  /* see closures_reservation() */
	int exclusive;    /* not 0: it takes whole nodes */
};

struct sim_request {
	struct ask ask;
	size_t shape;
	int preempt_class;
	struct job job; /* as the scorer sees it */
};

enum {
	/* It was waiting in the snapshot, and keeps its age. */
	JOB_INHERITED = 1 << 0,
	/* It was running in the snapshot: it starts at once, unmeasured. */
	JOB_RUNNING = 1 << 1,
	/* When it starts, another like it is submitted. */
	JOB_RENEWS = 1 << 2,
	/* A schedule has an entry for each run of a job. This one was cut
	 * short, and with JOB_RUNS_AGAIN another follows, which is
	 * JOB_REQUEUED. */
	JOB_PREEMPTED = 1 << 3,
	JOB_RUNS_AGAIN = 1 << 4,
	JOB_REQUEUED = 1 << 5,
	/* In the snapshot it waits for something that is not simulated. */
	JOB_HINDERED = 1 << 6,
};

/* What only some jobs have. */
struct job_ties {
	double accrue_time, eligible_time; /* of one that is JOB_INHERITED */
	double ran_secs;                   /* of one that is JOB_RUNNING */
	const size_t *nodes;               /* likewise, if they are known */
	const char *task;                  /* "12_3", if its id is another */
	const struct job_rules *rules;     /* or NULL */
	const struct awaited *awaited;
	int gate, throttle; /* the workload's, or -1 */
	bool no_requeue;
};

struct sim_job {
	const char *id; /* may be NULL */
	int request, assoc;
	double submit;
	double run_secs, limit_secs; /* finite; 0 < run_secs <= limit_secs */
	double start, end;           /* results; NAN if it never got there */
	double waited_secs;          /* before its earlier runs */
	double recorded_wait_secs; /* of a log's job; NAN if it does not say */
	struct job_ties *ties;     /* or NULL; read them with job_ties() */
	uint32_t priority;         /* the last that it was given */
	float turn;                /* likewise */
	uint32_t lane;             /* in the queue of a run */
	uint32_t serial; /* its place in that run by submission, which breaks
			    ties */
	unsigned flags;
};

extern const struct job_ties no_job_ties;

static inline const struct job_ties *job_ties(const struct sim_job *job)
{
	return job->ties ? job->ties : &no_job_ties;
}

/* Which nodes, and whose, some jobs may have. */
struct node_access {
	int preemptor;   /* their class, if they can preempt; or -1 */
	int reservation; /* as in their ask */
};

struct job_list {
	struct sim_job *at;
	size_t count, room;
};

/* The jobs of the input that are not simulated as they were. */
enum oddity {
	ODD_NO_SUBMIT_TIME,
	ODD_NO_RUN_TIME,
	ODD_NO_SIZE,
	ODD_TOO_WIDE,
	ODD_NO_PARTITION,
	ODD_NOT_ELIGIBLE,
	ODD_SKIPS, /* those above are skipped */
	ODD_CUT_SHORT = ODD_SKIPS,
	ODD_STILL_RUNNING,
	ODD_COUNT,
};

struct workload {
	/* Borrowed. The workload completes its model and adds to its notes. */
	struct snapshot *snapshot;
	struct model *model;
	double epoch; /* the date of time 0, for usage resets */

	struct machine machine;
	bool pooled; /* nothing is known of its nodes */
	/* What widths and utilisation count: GPUs if jobs take any, or CPUs. */
	enum resource leading;
	bool whole_nodes;     /* every job takes them */
	size_t *node_of_host; /* see workload_node() */

	struct preempt_rules preemption;
	struct node_access *accesses; /* the first is that of ordinary jobs */
	size_t access_count, access_room;
	struct closure *closures; /* by their ends */
	size_t closure_count, closure_room;
	struct dependencies dependencies;
	size_t *throttles; /* how many tasks of each such array may run */
	size_t throttle_count, throttle_room;

	/* What the input has and the simulation does not, as phrases. */
	const char **unfollowed;
	size_t unfollowed_count, unfollowed_room;
	bool hides_jobs; /* its nodes are held by jobs that it does not show */

	struct sim_request *requests;
	struct shape *shapes;
	size_t request_count, request_room, shape_count, shape_room;

	/* In order of submission. Those that the snapshot had are apart from
	 * those of a trace, as runs vary them differently. */
	struct job_list queued, traced;
	size_t oddities[ODD_COUNT];

	/* Each job stands for a user of its own, though they share a row. */
	bool anonymous;

	struct key_index assoc_index, request_index, shape_index,
		throttle_index;
};

/* Extends the model, in which unknown shares become 1 and unknown usage 0. NULL
 * when memory runs out. */
struct workload *workload_create(struct snapshot *snapshot,
				 struct model *model);
void workload_destroy(struct workload *workload);

/* The association of these names, added with one share if the tree lacks it.
 * Any of them may be NULL. -1 when memory runs out. */
int workload_assoc(struct workload *workload, const char *account,
		   const char *user, const char *partition);

/* Set *request to the one for ask, or to -1 if the cluster is too small for it.
 * row is the snapshot's own job, or NULL. -1 when memory runs out. */
int workload_request(struct workload *workload, const struct ask *ask,
		     const struct job *row, int *request);

/* A job's ties, to be changed. NULL when memory runs out. */
struct job_ties *workload_tie(struct workload *workload, struct sim_job *job);

/* Hold a task to the throttle of its array, whose id is the first length bytes
 * of array. -1 when memory runs out. */
int workload_throttle(struct workload *workload, struct job_ties *ties,
		      const char *array, size_t length, size_t most);

/* The node that one of the snapshot's hosts is, or SIZE_MAX. */
size_t workload_node(const struct workload *workload, size_t host);

/* Add a phrase to unfollowed, unless it is there. -1 when memory runs out. */
int workload_cannot_follow(struct workload *workload, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* When a policy next clears usage after a time; INFINITY if never. */
double workload_next_reset(const struct workload *workload,
			   const struct policy *policy, double after);

/* Make in pool the list of what a request is allocated, as limits count it. -1
 * when memory runs out. */
int workload_allocated(const struct workload *workload,
		       const struct sim_request *request, unsigned flags,
		       struct pool *pool, struct tres_list *list);

/* What a request adds to usage in a second, before its QOS's UsageFactor. */
double workload_billing(const struct workload *workload,
			const struct sim_request *request, unsigned flags);

/* The part of its partition that a request takes, by the leading resource. */
double workload_width(const struct workload *workload,
		      const struct sim_request *request);

/* Describe amounts as the model does. Where CPUs are not counted each GPU
 * stands for one, and in a pool each CPU stands for a node. */
int workload_tres(struct workload *workload, const struct amounts *amounts,
		  double nodes, struct tres_list *list);

/* -1 when memory runs out. */
int job_list_add(struct job_list *list, const struct sim_job *job);

/* Sort jobs that have not run by submission; ties keep their order. */
void job_list_sort(struct job_list *list);

void job_list_release(struct job_list *list);

#endif
