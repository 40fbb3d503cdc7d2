/* Slurm's records, copied into the core's model so that scoring needs no lock.
 *
 * A cluster copy is the cluster without its jobs: a model, its scorer, and maps
 * from Slurm's records to the model's indices. This file copies partitions and
 * TRES; assoc_copy.h copies associations and QOS, and writes the standings back
 * for sshare. job_copy.h turns a job record into rows that use those indices,
 * and gpus.h counts GPUs where Slurm keeps no TRES for them.
 *
 * There are two cluster copies: the published one, which does not change and
 * which threads may share, and the one that a pass works on. They change places
 * when the pass publishes. */
#ifndef TICKET_COPY_CLUSTER_COPY_H
#define TICKET_COPY_CLUSTER_COPY_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/compat.h"
#include "core/model.h"
#include "core/score/scorer.h"
#include "host/idmap.h"

struct cluster_copy {
	struct policy policy;
	struct model *model; /* its TRES are in Slurm's order */
	struct scorer *scorer;
	struct demand *demand;
	uint32_t *assoc_ids; /* for each association */
	size_t assoc_id_room;
	struct idmap assocs, qoses; /* by id */
	struct idmap partitions;    /* by address */
	uint64_t fingerprint;       /* see assoc_copy_fingerprint() */
	uint64_t policy_hash;  /* of the policy and the names of the TRES */
	uint64_t cluster_hash; /* of all that cluster_copy_begin() copies */
	/* Differs between two copies in which a job's lasting terms could. */
	uint64_t signature;
	size_t kept_inputs; /* of the formula, for each row */
	bool keeps_scores;  /* see reuse.h */
	bool takes_turns;
	time_t conf_time;

	bool needs_gpus;
	int gpu_tres; /* -1 unless gres/gpu is a TRES */
	/* The TRES that have a PriorityWeightTRES. */
	int *weighted;
	size_t weighted_count;
	int *tres_columns;    /* for all TRES: the place in weighted, or -1 */
	double *tres_weights; /* for all TRES */
};

/* A copy is made in two steps, to keep each hold short. The first copies the
 * partitions, under the caller's node and partition locks. The second copies
 * associations and QOS, and needs none of the controller's locks. After them,
 * fill in demand and call scorer_rank(). */
struct cluster_copy *cluster_copy_begin(const struct policy *policy,
					struct diag *err);
int cluster_copy_finish(struct cluster_copy *cluster, struct diag *err);
void cluster_copy_destroy(struct cluster_copy *cluster);

/* Instead of finishing a begun copy, bring an old one up to date, which keeps
 * its memory and the order of its siblings. Nobody else may be using the old
 * one. Returns false, and leaves it of no use, if more than usage has
 * changed. */
bool cluster_copy_renew(struct cluster_copy *old,
			const struct cluster_copy *begun);

/* The index of a partition, or -1. The record is not read. */
static inline int cluster_copy_partition(const struct cluster_copy *cluster,
					 const part_record_t *part)
{
	return idmap_get(&cluster->partitions, (uintptr_t)part);
}

/* Whether the copy has this partition, or all of them, as they now are. These
 * need the partition lock. */
bool cluster_copy_has_partition(const struct cluster_copy *cluster,
				const part_record_t *part);
bool cluster_copy_has_all_partitions(const struct cluster_copy *cluster);

/* The priority of an association or a QOS, which Slurm may leave unset. */
static inline double cluster_copy_priority(uint32_t priority)
{
	return priority >= NO_VAL ? 0 : priority;
}

static inline bool cluster_copy_guards(const struct cluster_copy *cluster)
{
	return isfinite(cluster->policy.starve_after_secs);
}

#endif
