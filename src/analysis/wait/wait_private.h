/* What the files of this folder share. */
#ifndef ANALYSIS_WAIT_WAIT_PRIVATE_H
#define ANALYSIS_WAIT_WAIT_PRIVATE_H

#include "analysis/wait/wait.h"

#define ASK_TRES_MAX 32

/* A row under the number of its array, or else its own. */
struct numbered_row {
	unsigned long long number;
	const char *id;
	size_t row;
};

struct wait_state {
	int cpu, mem, node, billing, gpu; /* TRES; -1 if the model lacks it */
	bool whole_cores, whole_nodes;    /* what the cluster hands out */
	bool counts_memory;
	bool *tracked; /* for each TRES: nodes show how much of it is in use */

	struct numbered_row *numbered; /* a job's rows are neighbours */
	struct front *fronts;          /* ahead.c's, for each line of jobs */
	size_t *running; /* one row for each job, the first to end first */
	size_t running_count;
	struct limit_chain **chains; /* for each row */

	unsigned char *marks; /* for each host, while nodes.c works */
	size_t *nodes;        /* room for all the hosts */
	signed char
		*overlaps; /* for each pair of partitions; 0 if not known yet */
	void *surveys;     /* a search tree of those made so far */
	bool failed;       /* memory ran out */
};

enum wait_cause wait_cause_of(const struct wait *wait);

/* ahead.c: tell each row that competes whether a job is ahead of it. Returns -1
 * when memory runs out. */
int ahead_settle(struct waits *waits);

/* Whether one would be ahead of a job, as waits_try() takes it. */
bool ahead_has_rival(struct waits *waits, const struct job *job,
		     size_t like_row);

/* reason.c: what Slurm's reason for a job says. */
struct slurm_reason {
	enum wait_gate gate;
	enum wait_obstacle obstacle;
	bool never;
	int kind; /* of limit, or -1 */
	enum owner_kind owner_kind;
	const char *tres; /* how the name of the TRES begins, or NULL */
};

struct slurm_reason reason_of(const struct job *job);

/* Whether a limit is of the kind that a reason names. */
bool reason_names(const struct slurm_reason *reason, const struct model *model,
		  const struct limit_standing *limit);

/* nodes.c: how a job's request meets its partition's nodes. */
struct node_survey {
	enum wait_obstacle obstacle; /* OBSTACLE_UNKNOWN if none are listed */
	int reservation;
	/* The least and the most among the nodes that suit it; 0 if unknown. */
	double cpus[2], threads[2], mem_mib[2];
};

struct node_survey nodes_survey(struct waits *waits, const struct job *job);
void nodes_forget(struct waits *waits);

/* Its time limit, or the --time-min to which backfill may shorten that. */
double job_least_secs(const struct job *job);

/* Set the marks of just the nodes that could serve a job but for other jobs. */
void nodes_mark_wanted(struct waits *waits, const struct job *job);

/* Whether a host could take its part of a job, if idle or as it is now. */
bool nodes_suit(const struct waits *waits, const struct job *job,
		const struct host *host, bool now);

/* obstacle.c: what a job would be allocated, as limits see it. */
struct job_ask {
	struct limit_ask ask; /* which points into items: do not copy it */
	struct tres_amount items[ASK_TRES_MAX];
};

void obstacle_ask(struct waits *waits, const struct job *job, bool largest,
		  struct job_ask *ask);

/* What a running job holds. Its nodes last until the next call. */
struct limit_ask obstacle_held(const struct waits *waits,
			       const struct job *job);

/* NULL, with failed set, when memory runs out. */
struct limit_chain *obstacle_chain(struct waits *waits, struct limit_book *book,
				   const struct job *job);

/* Everything but the gate, the jobs ahead and Slurm's reason. */
struct wait obstacle_find(struct waits *waits, const struct job *job,
			  struct limit_chain *chain, bool largest);

/* Believe Slurm's reason, as far as the input cannot gainsay it. */
void obstacle_heed(struct waits *waits, size_t row,
		   const struct slurm_reason *reason, bool only_row);

/* Whether every limit of a job is listed, with its use. */
bool obstacle_knows_limits(const struct waits *waits, const struct job *job,
			   struct limit_chain *chain);

/* Make the use NAN if what was counted may fall short of it. */
void obstacle_doubt_use(const struct waits *waits,
			struct limit_standing *limit);

/* gate.c */
void gate_find(const struct waits *waits, size_t row, struct wait *wait);

/* The places in state->numbered of the rows under a job's number. */
size_t gate_numbered(const struct waits *waits, const char *id, size_t *end);

/* Whether a row is, or is part of, the job that a dependency names. */
bool gate_is_named(const struct job *job, const char *name);

#endif
