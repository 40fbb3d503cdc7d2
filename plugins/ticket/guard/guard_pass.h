/* The starvation guard in the controller. Its promise: a starved job that can
 * run gets the lift, keeps it until it starts, and nobody else gains by it.
 *
 * The core says which jobs are starved and which comes first
 * (core/score/guard.h). A pass lists them here as claims, while it scores.
 * Then, before the pass publishes and again on each tick of the plugin's
 * thread, the guard takes the scheduler's locks and
 * - reviews the present lifts (lifts.h): it ends those of jobs that have
 * started or cannot run, writes again any that backfill has undone, and takes
 * back a 'scontrol top' (top.h);
 * - gives each free lift to the partition's first claim that can run
 * (runnable.h), unless its association has just had one (starts.h). A job that
 * gains or loses a lift is scored on the spot, as after an update. So a lift
 * moves without a pass, and publishing need not know of lifts.
 *
 * Only the plugin's thread calls these functions, with no lock held. */
#ifndef TICKET_GUARD_GUARD_PASS_H
#define TICKET_GUARD_GUARD_PASS_H

#include <stdbool.h>
#include <stddef.h>

#include "guard/starts.h"
#include "score/pass_job.h"

/* What the guard keeps between passes. It starts zeroed. */
struct guard_pass {
	struct claim *claims; /* by partition, and then the first first */
	size_t claim_count, claim_room;
	struct claim_line *lines; /* one for each partition that has claims */
	size_t line_count;
	struct lift_starts starts;
	double starve_after_secs;
	bool has_decided;       /* since the plugin was loaded */
	unsigned resting_ticks; /* which keep its cost down */
};

/* Forget the claims of the last pass. */
void guard_pass_begin(struct guard_pass *guard);

/* Enter a job that was read and scored. Reused jobs are never wide, and are not
 * entered. Returns -1 when memory runs out. */
int guard_pass_enter(struct guard_pass *guard, const struct pass_job *item,
		     const struct job *rows, const struct scoring *scoring);

/* When all are entered, and before they are published: move the lifts. Returns
 * -1 when memory runs out. */
int guard_pass_decide(struct guard_pass *guard, const struct scoring *scoring);

/* Between passes, about once a second. */
void guard_pass_tick(struct guard_pass *guard);

void guard_pass_clear(struct guard_pass *guard);

#endif
