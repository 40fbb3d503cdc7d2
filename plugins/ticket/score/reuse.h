/* Scoring a waiting job from its lasting terms, without reading its record.
 *
 * Reading a job misses the cache some 17 times, and for most jobs only age and
 * fairshare move between passes. But slurmctld changes jobs without telling the
 * plugin. These are all the causes for which a job is read again, each with its
 * test in testsuite/plugin:
 *
 * The cluster copy's signature differs (cluster_copy.h)
 *   the policy                               t1120 "JobSize=gpu reverses"
 *   an association's or a QOS's priority     t1140 "the priority of"
 *   an association's parent                  t1150 "an account moves"
 *   a QOS's address                          t1150 "slurmdbd returns"
 *   a partition's factor or resources        t1140 "of a partition"
 *   a partition made anew                    t1150 "a partition is deleted"
 *   the list of TRES                         t1350 "a TRES goes"
 * The scan finds the job changed (job_scan.h)
 *   its state, or it has run meanwhile       t1150 "starts and is requeued"
 *   its priority                             t1140 "scontrol top"
 *   its time limit or count of CPUs          t1140 "a silent change of"
 *   its site factor                          t1230 "a site factor plugin"
 *   its record, under an id used again       t1380 "the highest id goes"
 *   with turns, whether a limit blocks it    t1180 "and a limit"
 *   of an array, or a job that has a dependency or does not age yet:
 *     its phase or the start of its age      t1140 "a dependency is met"
 *     its count of tasks                     t1180 "an array shrinks"
 * slurmctld has asked for its priority       t1140 "an update of"
 * The last pass published nothing            t1150 "partitions overtake"
 * It is wide enough for the guard            t1120 "the guard lifts it"
 *
 * Every job is also read again once in REREAD_PASSES passes. If its lasting
 * terms differ then, a cause is missing above, and the pass logs that
 * (t1140 "any other silent change"). */
#ifndef TICKET_SCORE_REUSE_H
#define TICKET_SCORE_REUSE_H

#include "score/pass_jobs.h"

#define REREAD_PASSES 32

/* Zeroed, it reuses nothing. */
struct reuse {
	uint64_t signature; /* of the cluster copy last used, or 0 */
	unsigned turn;      /* counts the passes */
	/* The indices of the jobs that this pass has to read. */
	size_t *unread;
	size_t unread_count, unread_room;
	size_t count; /* of the jobs that this pass reuses */
	/* The published scores that this pass does not reuse. */
	struct job_scores **retired;
	size_t retired_count, retired_room;
	/* The jobs that it reads only because their turn has come. */
	struct audit {
		size_t at;
		struct pass_job was;
	} * audits;
	size_t audit_count, audit_room;
};

/* Keep with a copied job what it takes to reuse its scores, if the job allows
 * that. Only this function needs the job lock. */
void reuse_prepare(struct pass_job *item, const job_record_t *job,
		   const struct job *rows, const struct scoring *scoring);

/* Decide for each scanned job whether it is reused; list the others that may
 * need a score, and drop the purged ones. Returns -1 when memory runs out. */
int reuse_choose(struct reuse *reuse, struct pass_jobs *jobs,
		 const struct scoring *scoring);

/* Score the reused jobs, unless they wait for their turns (pass_turns.h). Fill
 * an index, which must have room for all jobs, with the scores that they have
 * so far. */
void reuse_score(struct pass_jobs *jobs, struct score_index *index,
		 struct scoring *scoring);

/* Count the jobs that were read in their turn, and whose lasting terms had
 * changed unnoticed. Call it between publishing and reuse_commit(). */
struct faults reuse_audit(const struct reuse *reuse,
			  const struct pass_jobs *jobs);

/* After a pass that has published, or one that has not: free the scores that
 * are not in the published index. */
void reuse_commit(struct reuse *reuse);
void reuse_abandon(struct reuse *reuse, struct pass_jobs *jobs);

void reuse_clear(struct reuse *reuse);

#endif
