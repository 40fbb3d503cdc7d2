/* Turns in the controller (core/score/turns.h).
 *
 * A job's turn depends on the other terms of all jobs. So with turns,
 * pass_job_score() only works out a job's lasting terms, and these functions
 * finish the scores: a pass lines all jobs up, and a job that is scored by
 * itself keeps the turn that it had or joins the end of its user's line. */
#ifndef TICKET_SCORE_PASS_TURNS_H
#define TICKET_SCORE_PASS_TURNS_H

#include "core/score/turns.h"
#include "score/pass_jobs.h"

/* Add a job that is not pending to the cluster copy's demand, if it runs. copy
 * is left as it was, and must have room for one more job. Needs the job and
 * partition locks. This and pass_turns_score() return -1 when memory runs out.
 */
int pass_turns_add_running(struct job_copy *copy, const job_record_t *job,
			   const struct scoring *scoring);

/* Add the waiting jobs to the demand, line them up and score them all. Needs no
 * lock. */
int pass_turns_score(struct turns *turns, struct pass_jobs *jobs,
		     struct scoring *scoring);

/* Score one job between passes. earlier and its side are the job's published
 * scores for the same places, or NULL. Needs the job write lock, as a job that
 * is new to the line is added to the demand. */
void pass_turns_score_one(struct pass_job *item, struct job_scores *earlier,
			  bool side, struct scoring *scoring);

#endif
