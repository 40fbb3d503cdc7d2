/* What is simulated: a cluster, a share tree and the kinds of job that come to
 * it. This folder builds it, in this order:
 *
 * - workload_create() adopts the share tree of a snapshot.
 * - machine_build.h gives it nodes and partitions (machine.h), as the input or
 *   --cluster states them. sizing.h chooses a pool where nothing does.
 * - job_import.h adds the jobs of a log or of the snapshot's queue. Jobs that
 *   ask for the same share a request, and requests that take the same from the
 *   same partition share a shape. generator.h and mixture.h make jobs up.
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
#include "sim/work/machine.h"
#include "util/diag.h"

/* What a job asks for. The same in all but time for many jobs. */
struct ask {
	int partition, qos;
	struct amounts total;
	double nodes;   /* the least; 0 if it does not say */
	double billing; /* as recorded; 0 if it was not */
};

struct sim_request {
	struct ask ask;
	size_t shape;   /* which is also its lane in the queue */
	struct job job; /* as the scorer sees it */
};

enum {
	/* It was waiting in the snapshot, and keeps its request's age. */
	JOB_INHERITED = 1 << 0,
	/* It was running in the snapshot: it starts at once, unmeasured. */
	JOB_RUNNING = 1 << 1,
	/* When it starts, another like it is submitted. */
	JOB_RENEWS = 1 << 2,
};

struct sim_job {
	const char *id; /* may be NULL */
	int request, assoc;
	double submit;
	double run_secs, limit_secs; /* finite; 0 < run_secs <= limit_secs */
	double start, end;           /* results; NAN if it never got there */
	uint32_t priority;           /* the last that it was given */
	unsigned flags;
};

struct job_list {
	struct sim_job *at;
	size_t count, room;
};

/* The jobs of the input that are not simulated as they were. */
enum oddity {
	ODD_NO_RUN_TIME,
	ODD_NO_SIZE,
	ODD_TOO_WIDE,
	ODD_NO_PARTITION,
	ODD_NOT_ELIGIBLE,
	ODD_SKIPS, /* those above are skipped */
	ODD_CUT_SHORT = ODD_SKIPS,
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

	struct sim_request *requests;
	struct shape *shapes;
	size_t request_count, request_room, shape_count, shape_room;

	/* In order of submission. Those that the snapshot had are apart from
	 * those of a trace, as runs vary them differently. */
	struct job_list queued, traced;
	size_t oddities[ODD_COUNT];

	/* Each job stands for a user of its own, though they share a row. */
	bool anonymous;

	/* Search trees, which give the index of a key. */
	void *assoc_index, *request_index, *shape_index;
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
