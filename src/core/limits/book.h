/* Which limit stops a job: Slurm's rule, and the use that it is applied to.
 *
 * For each limit and TRES, the first of the partition's QOS and the job's QOS
 * (the other way round under OverPartQOS) that sets a value is the only one
 * tested, and it switches that limit off on every level of the tree. Otherwise
 * each level's Grp limits apply, and the Max limits nearest to the job.
 *
 * A book is for one thread. Its times are seconds on the caller's clock, and
 * must not go back from one booking to the next. */
#ifndef CORE_LIMITS_BOOK_H
#define CORE_LIMITS_BOOK_H

#include <stdbool.h>
#include <stddef.h>

#include "core/limits/limits.h"
#include "core/model.h"
#include "core/tres.h"

struct limit_book;
struct limit_chain;

enum book_opening {
	/* Allocations are as far spent as recorded, and no job runs yet. */
	BOOK_IDLE,
	/* All use is as recorded. See limit_book_find_running(). */
	BOOK_AS_RECORDED,
};

/* limits may be NULL, which leaves the partitions' own. The book borrows it and
 * the model. NULL when memory runs out. */
struct limit_book *limit_book_create(const struct limits *limits,
				     const struct model *model,
				     enum book_opening opening,
				     double half_life_secs, double now);
void limit_book_destroy(struct limit_book *book);

/* The limits of one kind of job. Names may be NULL and indices -1. It costs a
 * look-up, so keep the result, which lives as long as the book: jobs of a kind
 * share one. NULL when memory runs out. */
struct limit_chain *limit_book_chain(struct limit_book *book,
				     const char *account, const char *user,
				     int partition, int qos);

/* Whether no limit can stop such a job and none counts it. */
bool limit_chain_is_free(const struct limit_chain *chain);

/* What a job is or would be allocated. */
struct limit_ask {
	struct tres_list tres; /* with node and billing */
	double time_limit_secs;
	/* Its nodes, numbered as the caller likes from 0. Limits count a node
	 * once however many jobs share it; with NULL each is taken to be new.
	 */
	const size_t *nodes;
	size_t node_count;
};

enum limit_fit {
	FITS_NOW,
	FITS_LATER, /* once other jobs have ended, or usage has decayed */
	FITS_NEVER, /* not even with nothing running and nothing spent */
};

/* One limit, as it applies to a chain. */
struct limit_standing {
	enum limit_kind kind;
	int tres;
	enum owner_kind owner_kind;
	int owner; /* among the limits' owners, or the model's partitions */
	double allowed; /* after any LimitFactor */
	/* NAN for a limit on one job alone. */
	double used;
	/* Under "safe", the minutes that running jobs may still spend. */
	double promised;
	double requested;
	enum limit_fit fit;
	bool recorded; /* used is Slurm's own figure, not a sum over jobs */
	/* Equal for all chains whose jobs count together; -1 if none do. */
	int counter;
};

/* Whether a job may start now. Unless it may, *stop (which may be NULL) is the
 * first limit that it can never meet, or else the first that it fails. */
enum limit_fit limit_test(struct limit_chain *chain,
			  const struct limit_ask *ask, double now,
			  struct limit_standing *stop);

/* Every limit of a chain in Slurm's order, those on submitting and ageing too.
 * ask may be NULL, for a job of no size. */
size_t limit_chain_count(const struct limit_chain *chain);
struct limit_standing limit_chain_standing(struct limit_chain *chain, size_t i,
					   const struct limit_ask *ask,
					   double now);

/* Whether a chain's jobs count in a standing's counter. */
bool limit_chain_feeds(const struct limit_chain *chain, int counter);

/* Whether a counter of nodes has a job on a node. */
bool limit_book_counts_node(const struct limit_book *book, int counter,
			    size_t node);

/* A job starts, or ends with the ask that it began with. start_time may lie
 * before now, for a job that was running when the book was opened. Starting
 * returns -1 when memory runs out. */
int limit_job_start(struct limit_chain *chain, const struct limit_ask *ask,
		    double start_time, double now);
void limit_job_end(struct limit_chain *chain, const struct limit_ask *ask,
		   double start_time, double now);

/* Tell a book that was opened as recorded of a job that is running. The job is
 * added to the counters that the input did not give, and can be ended. */
int limit_book_find_running(struct limit_chain *chain,
			    const struct limit_ask *ask, double start_time);

/* Count jobs in or, if negative, out of USE_SUBMITTED or USE_ACCRUING.
 * Counters that were recorded are left alone if only_unrecorded is set. */
void limit_count_jobs(struct limit_chain *chain, enum limit_measure measure,
		      double jobs, bool only_unrecorded);

/* How many more jobs may be submitted (STAGE_SUBMIT) or age (STAGE_ACCRUE);
 * INFINITY if any number. *stop, which may be NULL, is the tightest limit. */
double limit_room(struct limit_chain *chain, enum limit_stage stage,
		  struct limit_standing *stop);

/* Whether the chain has a limit on minutes, so that the passing of time alone
 * can change the answers above. */
bool limit_chain_is_timed(const struct limit_chain *chain);

/* Clear what has been spent, as PriorityUsageResetPeriod does. */
void limit_book_reset(struct limit_book *book, double now);

#endif
