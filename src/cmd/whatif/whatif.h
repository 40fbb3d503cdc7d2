/* sticket whatif: a cluster before and after a change of policy, tree or queue.
 *
 * ask.c turns options and scenario files into a scenario and a policy; forecast
 * and report use it too. whatif.c makes the changes in a copy of the fitted
 * model (analysis/edit.h), scores both, and pairs their users and jobs. moves.c
 * counts who overtakes whom. solve.c works backwards, to the shares that one
 * association needs to pass another. plan.c tests planned jobs against limits.
 *
 * prose*.c have the opening sentences, answer.c the tables, notes.c the
 * assumptions, and json.c all of that as an object. */
#ifndef CMD_WHATIF_WHATIF_H
#define CMD_WHATIF_WHATIF_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/edit.h"
#include "analysis/missing_input.h"
#include "analysis/scenario.h"
#include "cmd/whatif/moves.h"
#include "core/model.h"
#include "core/policy.h"
#include "core/score/scores.h"
#include "util/diag.h"
#include "analysis/wait/race.h"
#include "cmd/whatif/plan.h"

/* The users, by the fairshare factor of one ranking. When the input has
 * pending jobs only their users compete for places; otherwise all do. */
struct user_order {
	const char *partition; /* one of FairShareBy; NULL for all the others */
	struct moves users;    /* rows are associations */
};

struct whatif {
	const struct scenario *scenario;
	struct policy policy[MOMENT_COUNT];
	struct model *model[MOMENT_COUNT];
	struct scores *scores[MOMENT_COUNT];

	struct user_order
		*orders; /* at least one; the first has no partition */
	size_t order_count;
	bool has_queue;    /* places are among waiting users */
	struct moves jobs; /* pending ones; values are priorities */

	/* Those again, but each job once, however many partitions it waits in.
	 */
	struct job_counts {
		size_t pending, changed, climbers, unknown;
	} counts;

	const struct limits *limits[MOMENT_COUNT]; /* NULL if there are none */
	struct limits *new_limits; /* NULL unless the scenario changes some */
	struct race race[MOMENT_COUNT];
	/* The jobs of model[AFTER] that a limit no longer stops, or newly does.
	 */
	struct job_rows_found freed, stopped;
	struct plan *plans; /* one for each of edit.planned */

	bool reranked; /* tree or queue changed: no recorded factor holds */
	struct missing_input missing; /* what the input lacks, afterwards */
	/* The widest gap that each term opens between two eligible jobs. */
	double spread[MOMENT_COUNT][TERM_COUNT];
	size_t lifted, formula_faults, overflows; /* jobs, afterwards */

	struct edit edit; /* owns model[AFTER] */
};

/* The snapshot, its fitted model and the scenario must outlive the result. */
struct whatif *whatif_create(const struct snapshot *snapshot,
			     const struct model *model,
			     const struct policy *before,
			     const struct policy *after,
			     const struct scenario *scenario, struct diag *err);
void whatif_destroy(struct whatif *whatif);

/* The moment whose model holds a move's row: AFTER, unless it was removed. */
enum before_after whatif_moment(const struct move *move);

#endif
