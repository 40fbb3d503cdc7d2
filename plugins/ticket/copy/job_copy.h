/* Slurm's job records as the core's rows, one for each partition and QOS. A
 * copy points to none of Slurm's memory, so it can be scored with no lock. */
#ifndef TICKET_COPY_JOB_COPY_H
#define TICKET_COPY_JOB_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/compat.h"
#include "core/model.h"
#include "copy/cluster_copy.h"

struct job_place {
	part_record_t *part;
	slurmdb_qos_rec_t *qos; /* either may be NULL */
};

/* Where one job may run, in the order of its array of priorities. Valid under
 * the job and partition locks. It starts zeroed. */
struct job_places {
	struct job_place *items;
	size_t count, room;
	bool several;   /* slurmctld expects an array */
	size_t own;     /* the one that the job's single priority stands for */
	uint32_t shape; /* differs when the places do */
};

/* List a job's places, of which there is always at least one. Returns -1 when
 * memory runs out. */
int job_places_list(struct job_places *places, const job_record_t *job);

/* The rows of some jobs. It starts zeroed. */
struct job_copy {
	struct job *rows;
	size_t count, room;
	struct tres_amount *amounts;
	size_t amount_count, amount_room;
	double *tres_parts; /* scratch for scoring: one for each TRES */
	size_t tres_part_room;
	struct pool *names;
	struct job_places places; /* of the job last added */
};

/* Empty the copy and make room for a number of jobs. This and job_copy_add()
 * return -1 when memory runs out. */
int job_copy_begin(struct job_copy *copy, const struct cluster_copy *cluster,
		   size_t jobs);

/* Append the rows of a job that has details, as if it were not held. Needs the
 * job and partition locks. */
int job_copy_add(struct job_copy *copy, const struct cluster_copy *cluster,
		 const job_record_t *job, time_t now);

void job_copy_clear(struct job_copy *copy);

/* These read the job record, and need the job lock. */
enum job_phase record_phase(const job_record_t *job, time_t now);
bool record_is_blocked(const job_record_t *job);
uint32_t record_tasks(const job_record_t *job); /* as in struct job */

#endif
