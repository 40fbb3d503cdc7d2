/* sticket why: the cause of a job's wait, its start, and what would help.
 *
 * analysis/wait works out why every job waits. command.c reads the input, or
 * has gather.c ask the live cluster in steps, each for what the last showed to
 * be needed. why.c picks the jobs that were asked about, tells like ones as
 * one, and settles a start time for each. remedy.c tries changes to a job, and
 * keeps those that help.
 *
 * An answer opens with three sentences, from cause.c, when.c and advice.c.
 * answer.c puts the tables and notes after them, and json.c has the same for
 * programs. */
#ifndef CMD_WHY_WHY_H
#define CMD_WHY_WHY_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/wait/wait.h"
#include "cmd/simulate/start_time.h"
#include "util/diag.h"

#define REMEDIES_MAX 12

struct why_query {
	const char *const *ids; /* as typed */
	size_t id_count;
	const char *user, *account; /* whose jobs, if no id is given; or NULL */
	const char *caller;         /* who is spoken to as "you"; or NULL */
};

enum remedy_kind {
	REMEDY_GPUS,
	REMEDY_CPUS,
	REMEDY_MEMORY,
	REMEDY_NODES,
	REMEDY_TIME,
	REMEDY_PARTITION,
	REMEDY_QOS,
	REMEDY_ACCOUNT,
	REMEDY_ANY_NODE, /* to drop --nodelist */
	REMEDY_RELEASE,
	REMEDY_DEPENDENCY, /* to drop one that can never be met */
};

/* From the least to the best. */
enum remedy_effect {
	EFFECT_NONE,
	EFFECT_LATER,  /* it could start once a limit has room, or a reservation
			  ends */
	EFFECT_PASSES, /* it passes what stops it; other limits are hidden */
	EFFECT_QUEUES, /* no limit stops it */
	EFFECT_STARTS, /* and nodes are free, with no job ahead */
};

struct remedy {
	enum remedy_kind kind;
	enum remedy_effect effect;
	double amount; /* for the whole job; MiB of memory, seconds of time */
	const char *name; /* of the partition, QOS or account */
	bool preemptible; /* it would be so, and is not now */
};

enum start_basis {
	START_UNKNOWN,
	START_SLURM,
	START_SIMULATED,
	/* From here on, the time is only the earliest that it can start. */
	START_LIMIT,
	START_BEGIN_TIME,
	START_RESERVATION,
	START_OTHER_JOBS, /* those that it waits for reach their time limits */
};

struct why_start {
	double time; /* NAN if unknown */
	enum start_basis basis;
};

struct why_job {
	size_t row;
	const char *asked_as; /* or NULL */
	size_t answer;
};

/* Like jobs, told through the one that is first in the queue. */
struct why_answer {
	size_t row;
	const char *asked_as;
	size_t second; /* the row of the next, or SIZE_MAX */
	double tasks;  /* jobs and array tasks, in all */

	/* why_examine() fills the rest. */
	bool examined, in_full;
	struct job_rows_found holders;
	struct jobs_ahead ahead;
	struct limit_relief relief;
	struct remedy remedies[REMEDIES_MAX];
	size_t remedy_count;
	bool tried_all; /* nothing that bears on a remedy is hidden */
	/* The limit that keeps it from gaining age, if is_not_ageing. */
	bool is_not_ageing;
	struct limit_standing accrue_limit;
};

struct why {
	struct why_query query;
	struct waits *waits;
	struct why_job *jobs; /* by answer, then in the scheduler's order */
	size_t job_count, job_room;
	struct why_answer *answers;
	size_t answer_count;
	size_t running; /* the user's, when no id is given */
	const struct start_times *simulated; /* or NULL; the caller sets it */
};

/* The snapshot and the query's texts must outlive the result. */
struct why *why_create(const struct snapshot *snapshot,
		       const struct why_query *query, struct diag *err);
void why_destroy(struct why *why);

/* The jobs ahead and the remedies, which take a walk of the whole queue, are
 * found only in_full. Returns -1 when memory runs out. */
int why_examine(struct why *why, struct why_answer *answer, bool in_full);

/* Of the job in a row, whose answer has been examined. */
struct why_start why_start_of(const struct why *why,
			      const struct why_answer *answer, size_t row);

/* Whether a simulation could give a start that nothing else does. */
bool why_wants_simulation(const struct why *why);

/* remedy.c */
int remedies_find(struct why *why, struct why_answer *answer);

/* Whether scontrol can make the change, so that the job keeps its age. */
bool remedy_is_in_place(const struct job *job, enum remedy_kind kind);

#endif
