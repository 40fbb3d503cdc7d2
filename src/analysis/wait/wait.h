/* Why each job of a snapshot waits.
 *
 * Slurm's reason names the first test that failed at its last look, in any one
 * partition, and says neither whose limit it was nor how full. So the cause is
 * worked out again, in this order:
 *
 *   gate.c      a hold, a dependency, a begin time or an array's throttle
 *   obstacle.c  the partition, and the limits of core/limits/book.h
 *   nodes.c     whether the nodes exist, are up, unreserved and free
 *   ahead.c     the jobs ahead, over partitions that share nodes
 *
 * Slurm's reason (reason.c) is believed where the input is too thin to check
 * it. All that is done for every job at once, in time that grows in step with
 * the queue. detail.c answers the dearer questions about one job: whom it waits
 * for, and until when. fill.h says how full each limit is. */
#ifndef ANALYSIS_WAIT_WAIT_H
#define ANALYSIS_WAIT_WAIT_H

#include <stdbool.h>
#include <stddef.h>

#include "core/limits/book.h"
#include "core/limits/rules.h"
#include "core/snapshot.h"
#include "core/term.h"

enum wait_cause {
	CAUSE_NONE, /* it runs, or has ended */
	CAUSE_PRIORITY,
	CAUSE_RESOURCES,
	CAUSE_LIMIT,
	CAUSE_DEPENDENCY,
	CAUSE_HELD,
	CAUSE_BEGIN_TIME,
	CAUSE_PARTITION,
	CAUSE_RESERVATION,
	CAUSE_OTHER,
	CAUSE_COUNT,
};

/* "priority", "begin_time", ...; NULL for CAUSE_NONE. */
const char *wait_cause_name(enum wait_cause cause);

/* What keeps a job from being looked at. */
enum wait_gate {
	GATE_OPEN,
	GATE_HELD,
	GATE_DEPENDENCY,
	GATE_BEGIN_TIME,
	GATE_THROTTLE,
};

/* What stops a job that is looked at, from the least to the worst. */
enum wait_obstacle {
	OBSTACLE_NONE,       /* it should start at the scheduler's next look */
	OBSTACLE_BUSY_NODES, /* it is first, and its nodes are not free */
	OBSTACLE_JOBS_AHEAD,
	OBSTACLE_UNKNOWN, /* Slurm's reason, if any, is all that is known */
	OBSTACLE_LICENSES,
	OBSTACLE_LIMIT,
	OBSTACLE_RESERVED_NODES,  /* it would run into a reservation */
	OBSTACLE_OWN_RESERVATION, /* which has not begun */
	OBSTACLE_NODES_DOWN,
	OBSTACLE_PARTITION_DOWN,
	OBSTACLE_PARTITION_CLOSED, /* to its account or QOS */
	OBSTACLE_NO_SUCH_NODES,
};

/* How much is known of the limit that stops a job. */
enum limit_sight {
	SIGHT_NONE,     /* no limit does */
	SIGHT_CHECKED,  /* its figures show that it does */
	SIGHT_PRESUMED, /* Slurm names its kind, and this is the tightest */
	SIGHT_NAMED,    /* only kind, owner_kind and perhaps tres are known */
};

struct wait {
	enum wait_cause cause; /* the gate's, or else the obstacle's */
	enum wait_gate gate;
	enum wait_obstacle obstacle;
	bool never;        /* it cannot start as it is */
	bool never_unsure; /* the input cannot tell */
	bool never_met;    /* it depends on what can never happen */
	bool from_reason;  /* the obstacle is Slurm's word, not worked out */
	bool stale_reason; /* Slurm names a limit that has room now */
	bool limits_known; /* from waits_try(): none is hidden, nor its use */
	bool nodes_free;   /* there is sure to be room for it now */

	enum limit_sight sight;
	struct limit_standing limit; /* used is NAN also if it is hidden */
	int reservation;             /* the snapshot's, or -1 */
};

/* Whether a job that waits so is in the race for nodes. */
bool wait_competes(const struct wait *wait);

struct waits {
	const struct snapshot *snapshot;
	const struct model *model; /* the snapshot's */
	double now;                /* NAN if the input has no time */
	bool jobs_hidden;          /* PrivateData hides other people's */
	bool reservations_hidden;  /* or not listed */
	bool knows_running;        /* every running job is listed */
	bool knows_queue;          /* and every waiting one */

	/* For each row of the model's jobs: how it fares in its partition, and
	 * the row of the same job that fares best, which speaks for the job. */
	struct wait *rows;
	size_t *best;

	struct limit_book *book; /* at the recorded use */
	struct wait_state *state;
};

/* The snapshot must outlive the result. NULL when memory runs out. */
struct waits *waits_create(const struct snapshot *snapshot);
void waits_destroy(struct waits *waits);

/* How a job would fare that is not in the snapshot, or is changed. It is taken
 * to get the largest nodes that suit it and, unless it is like a row (or
 * SIZE_MAX) of its partition, to be last in the queue. Its gate is open.
 * Returns -1 when memory runs out. */
int waits_try(struct waits *waits, const struct job *job, size_t like_row,
	      struct wait *wait);

/* Negative if the scheduler looks at row a before row b. */
int wait_compare_rows(const struct model *model, size_t a, size_t b);

bool waits_share_nodes(struct waits *waits, int partition, int other);

/* Whether a job's partition refuses its account or its QOS. */
bool waits_partition_is_closed(const struct waits *waits,
			       const struct job *job);

/* The account, user, QOS or partition that sets a limit; NULL if unknown. */
const char *waits_owner_name(const struct waits *waits,
			     const struct limit_standing *limit);

/* A job as its owner knows it: "12", "7_1", "7_[2-9%4]" or "16+1". */
struct job_name {
	char text[96];
};

struct job_name job_name_of(const struct job *job);

/* Rows of the model's jobs, one for each job. Start from zeros; free rows. */
struct job_rows_found {
	size_t *rows;
	size_t count, room;
};

/* The jobs that a row depends on, or that hold what it needs, the first to end
 * first. Those that the snapshot lacks are left out. */
int waits_for(struct waits *waits, size_t row, struct job_rows_found *found);

/* Another limit that stops a row too, if possible one that it can never meet.
 * Returns false if there is none. */
bool waits_next_limit(struct waits *waits, size_t row,
		      struct limit_standing *next);

/* The jobs that compete for a row's nodes and come before it. */
struct jobs_ahead {
	struct job_rows_found jobs; /* in the scheduler's order */
	size_t own;                 /* of the same user */
	size_t by_tier;             /* in a partition of a higher tier */
	int tier_partition;         /* the highest of those partitions, or -1 */
	size_t elsewhere;           /* in other partitions, whatever the tier */
	/* Of the rest, how many lead mostly by each term, where sprio tells. */
	size_t by_term[TERM_COUNT];
	enum term costliest; /* TERM_COUNT if none */
	/* The earliest start that Slurm expects for one of them, or NAN. */
	double first_start;
};

int waits_ahead(struct waits *waits, size_t row, struct jobs_ahead *ahead);

/* When a row's limits have room, if running jobs last to their time limits and
 * no other starts. */
struct limit_relief {
	double time;   /* NAN if that cannot be told */
	size_t ending; /* the row whose end makes room, or SIZE_MAX */
	bool by_reset; /* or PriorityUsageResetPeriod does */
	size_t rivals; /* jobs ahead that wait for the same room */
};

int waits_relief(struct waits *waits, size_t row, struct limit_relief *relief);

/* When a running job reaches its time limit; NAN if unknown. */
double job_end_time(const struct job *job);

/* The first node that would suit a row if it were up, and how many; or NULL. */
const struct host *waits_down_node(struct waits *waits, size_t row,
				   size_t *count);

#endif
