/* What a draft keeps of nodes. Private to cluster.c and node.c. */
#ifndef READ_DRAFT_NODE_H
#define READ_DRAFT_NODE_H

#include <stdbool.h>

#include "read/draft/draft.h"

/* In draft->node_names. */
enum {
	SCOPE_NODES,
	SCOPE_SETS
};

struct draft_node {
	struct host host;
	bool running;
	int counted_in;         /* the last partition, plus 1 */
	const char *partitions; /* all of them so far, parted by commas */
};

struct partition_source {
	const char *nodes; /* NULL if it is known only by name */
	bool running;
	struct origin origin;
};

/* Set a partition's TRES, if it has none yet, and its GPUs, from its nodes.
 * *complete becomes false if it has one that no input lists. */
int node_add_up(struct draft *draft, int partition, size_t *budget,
		bool *complete, struct diag *err);

/* Then, if they are complete, hand the nodes to the snapshot. */
int node_keep_groups(struct draft *draft, struct diag *err);

#endif
