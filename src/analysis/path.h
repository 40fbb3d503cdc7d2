/* The way from the root to one association, with what ranks it at each
 * level. */
#ifndef ANALYSIS_PATH_H
#define ANALYSIS_PATH_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"
#include "core/rank/rank.h"

struct path_step {
	int assoc;
	double usage; /* that the ranking is on; NAN if not shown */
	struct standing standing;
	/* Its place by usage per share, 0 if unknown, among so many rivals that
	 * the input shows, itself included. */
	size_t place, rivals;
	bool rivals_unseen;   /* there are more */
	size_t waiting_users; /* at or below it */
	/* PBS's fairshare_perc, fairshare_tree_usage and fairshare_factor. */
	double perc, tree_usage, pbs_factor;
};

struct path {
	struct path_step *steps; /* for free(); the root's is the first */
	size_t count;
};

struct fit;

struct path_source {
	const struct model *model;
	const struct ranking *ranking; /* has been run */
	int tres;                      /* what it was run on */
	const bool *waiting;           /* see position_waiting() */
	bool as_recorded;              /* prefer sshare's own LevelFS */
	bool factor_is_recorded;       /* and the ranking does not give it */
	enum algorithm algorithm;
	const struct fit *fit; /* whose model it is */
};

/* Returns -1 when memory runs out. */
int path_trace(struct path *path, const struct path_source *source, int assoc);

/* The step of an association, or NULL when it is not on the path. */
const struct path_step *path_step_of(const struct path *path, int assoc);

#endif
