/* sticket explain: why a job or a user has its priority, and why it is behind
 * another.
 *
 * choose.c turns the names of the query into sides: a job, an association or
 * both. explain.c scores the fitted model, gives each side its terms, its place
 * and its path from the root, and decides who leads. Slurm's own figures count
 * unless a setting was changed.
 *
 * answer.c prints the tables and notes, and json.c the same as an object. The
 * sentences are in prose.c (one job or user), prose_pair.c (two), prose_tree.c
 * (fairshare) and prose_wait.c (what holds a job back besides priority). */
#ifndef CMD_EXPLAIN_EXPLAIN_H
#define CMD_EXPLAIN_EXPLAIN_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/lookup.h"
#include "analysis/missing_input.h"
#include "analysis/path.h"
#include "analysis/position.h"
#include "analysis/shown_priority.h"
#include "core/policy.h"
#include "core/score/scores.h"
#include "fit/fit.h"
#include "util/diag.h"
#include "analysis/wait/race.h"

struct explain_query {
	bool of_job; /* the names are job ids; otherwise NAMEs */
	const char *subject;
	const char *rival;     /* or NULL */
	const char *partition; /* or NULL */
	/* The policy is the input's own, so Slurm's figures count. */
	bool as_recorded;
};

/* How a term varies over a partition's eligible jobs. */
struct term_range {
	double least, most;
	double least_share, most_share;
};

/* One association, one row of a job, or a user's association with its best
 * job. Either index may be -1, not both. */
struct explained {
	int assoc, job;
	const struct job *row;    /* the job's, or NULL */
	const char *partition;    /* the job's, or NULL */
	struct job_name job_name; /* as asked for, or else as squeue shows it */
	struct label name;        /* of the user or account */

	double factor;     /* the association's, in the job's partition */
	double if_waiting; /* under ticket, an idle user's with a job; or NAN */
	struct position_entry among_all,
		among_waiting;        /* the users of the input */
	char tres[RESOURCE_NAME_MAX]; /* under FairShareBy; or "" */
	struct path path;

	struct shown_priority shown;
	/* Its place is 0 for a job that is not in the race, or that Slurm says
	 * is behind jobs of which the input shows none. */
	struct position_entry in_queue;
	bool rivals_hidden; /* the second of those */
	struct term_range range[TERM_COUNT];
	/* Of the jobs ahead in its partition, how many lead most by each term;
	 * and the term that has most of them, or TERM_COUNT. */
	size_t behind_by[TERM_COUNT];
	enum term costliest;
	/* The jobs that go first on its nodes as their partition has a higher
	 * tier, and the first such partition. */
	size_t behind_tier;
	int tier_partition;
	double start; /* Slurm's estimate, or NAN */
};

struct lead {
	int winner; /* 0 or 1; -1 for a tie, or when unknown */
	bool known;
	bool by_jobs;     /* else by the associations' factors */
	enum term term;   /* that decides; TERM_COUNT if none can be named */
	bool unexplained; /* most of the lead is in terms that are not shown */
	double gap[TERM_COUNT]; /* the winner's points less the loser's */
	/* The side that goes first by PriorityTier whatever the priorities, and
	 * in which partition; or -1. */
	int by_tier, tier_partition;
	int fork[2]; /* the rivals where the two paths part; or -1 */
};

struct explanation {
	struct explain_query query;
	const struct fit *fit;
	const struct model *model; /* the fit's */
	const struct policy *policy;
	const struct algorithm_traits *traits; /* of its algorithm */
	struct scores *scores;
	/* With a rival, the two. Otherwise each row of the job, best placed
	 * first, or each association of the user. */
	struct explained *sides;
	size_t side_count;
	struct lead outcome; /* with a rival */
	struct missing_input missing;

	struct race race;
	struct position_entry *queue; /* for each job of the model */
	bool *waiting;                /* see position_waiting() */
};

/* The fit, the policy and what the query points to must outlive the
 * explanation. Call explain_release() whatever the result. */
int explain(struct explanation *explanation, const struct fit *fit,
	    const struct policy *policy, const struct explain_query *query,
	    struct diag *err);
void explain_release(struct explanation *explanation);

/* The rest is shared by the explanation's own source files. */

/* Make the sides that the query names, up to their names. */
int explain_choose(struct explanation *explanation, struct diag *err);

#endif
