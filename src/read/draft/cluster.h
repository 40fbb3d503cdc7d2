/* Nodes, partitions and QOS, from scontrol or from slurm.conf. */
#ifndef READ_DRAFT_CLUSTER_H
#define READ_DRAFT_CLUSTER_H

#include <stdbool.h>

#include "read/draft/draft.h"
#include "read/draft/pairs.h"

/* running says that the record is scontrol's, which slurm.conf cannot undo. */
int cluster_add_nodes(struct draft *draft, const struct pairs *pairs,
		      bool running, struct diag *err);
int cluster_add_node_set(struct draft *draft, const struct pairs *pairs,
			 struct diag *err);
int cluster_add_partition(struct draft *draft, const struct pairs *pairs,
			  bool running, struct diag *err);

/* The index of a partition (kind is CUT_PARTITION) or QOS (CUT_QOS), which is
 * added if it is new; or -1. */
int cluster_named(struct draft *draft, unsigned kind, const char *name,
		  struct diag *err);

/* The same for a name that is cut if *cut has the kind's bit. Where only one
 * known name fits, *name becomes that and the bit is cleared. */
int cluster_resolve(struct draft *draft, unsigned kind, const char **name,
		    unsigned *cut, struct diag *err);

/* The GPUs in a list, typed or not. */
double cluster_gpus(const struct model *model, const struct tres_list *tres);

/* Read the next entry of "gpu:a100:4(S:0-1),gres/mps=100" as a TRES name and a
 * count, and move *cursor past it. Returns false at the end. */
bool cluster_next_gres(const char **cursor, char name[RESOURCE_NAME_MAX],
		       double *count);

/* Whether a TRES name is gres/gpu, with or without a type. */
bool cluster_is_gpu(const char *name);

/* Add up the nodes into the partitions and the cluster. */
int cluster_finish(struct draft *draft, struct diag *err);

/* Once all partitions are known, hand the names of hosts to the snapshot. */
int cluster_keep_hosts(struct draft *draft, struct diag *err);

/* Spell the partition of each association and limit, and the QOS of each
 * partition, as the model does. */
int spelling_unify(struct draft *draft, struct diag *err);

#endif
