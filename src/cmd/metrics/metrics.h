/* The present standing of a cluster, as gauges for Prometheus. tree.c has those
 * of shares and usage, queue.c those of jobs and limits, and exposition.c
 * writes them. No gauge has a label for a job, so their number follows the tree
 * and not the queue. */
#ifndef CMD_METRICS_METRICS_H
#define CMD_METRICS_METRICS_H

#include "analysis/wait/wait.h"
#include "cmd/metrics/exposition.h"
#include "core/score/scores.h"

struct metrics_input {
	const struct model *model;
	const struct scores *scores;
	struct waits *waits;
	bool trusts_sshare; /* over the factors that are recomputed */
	bool users;
};

void metrics_of_tree(struct exposition *metrics,
		     const struct metrics_input *input);
void metrics_of_queue(struct exposition *metrics,
		      const struct metrics_input *input);

#endif
