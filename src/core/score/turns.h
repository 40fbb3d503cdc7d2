/* Turns: a factor that falls with what a job's owners would hold by the time
 * that it starts, so that one user's sweep cannot take all that comes free.
 *
 * In each partition, a user's waiting jobs line up by their other terms, and an
 * account's line merges its members' lines by held / due, lowest first. At each
 * level a job's held is what that association has running, plus the jobs before
 * it in that association's line. Its turn is the mean of due / (due + held)
 * over the levels. demand.h has the dues and what runs.
 *
 * Lining up needs the other terms, and a formula may read the turn. So score
 * each job with TURN_FIRST, add it here, and score it again with its turn. */
#ifndef CORE_SCORE_TURNS_H
#define CORE_SCORE_TURNS_H

#include <stddef.h>
#include <stdint.h>

#include "core/score/demand.h"

/* The turn of a job whose owners hold nothing. */
#define TURN_FIRST 1.0

struct turns;

/* One may serve any number of passes and models, and keeps its memory between
 * them. NULL when memory runs out. */
struct turns *turns_create(void);
void turns_destroy(struct turns *turns);

/* Forget the jobs of the last pass. */
void turns_begin(struct turns *turns);

/* Add a job that needs a turn, in any phase. total is its score with
 * TURN_FIRST, and not NAN. Among equal totals the lower id goes first, then the
 * one that was added first. Returns -1 when memory runs out. */
int turns_add(struct turns *turns, const struct job_demand *job, double total,
	      uint32_t id);

/* Line up the jobs. demand must have them all, and those that run. Returns -1
 * when memory runs out. */
int turns_run(struct turns *turns, const struct demand *demand);

/* The turn, from 0 to 1 or NAN, of the job that was added as number index,
 * counting from 0. A job that is not eligible gets 0. One that a limit blocks
 * has no place in any line, and gets demand_next_turn(): Slurm finds that a
 * limit has ceased to bind only when the scheduler reaches the job. */
double turns_factor(const struct turns *turns, size_t index);

#endif
