/* A book's insides: chain.c builds the chains, and book.c tests and counts. */
#ifndef CORE_LIMITS_BOOK_PRIVATE_H
#define CORE_LIMITS_BOOK_PRIVATE_H

#include <stdint.h>

#include "core/limits/book.h"

/* The use of one limit by one group, user or account. */
struct limit_counter {
	/* Its key. who is NULL for a group. */
	int owner, tres;
	enum limit_kind kind;
	const char *who;

	int number;
	enum limit_measure measure;
	bool recorded; /* it opened at Slurm's figures, running jobs included */

	double held;    /* jobs, or units of the TRES */
	size_t running; /* the jobs that were booked */
	/* They spend rate units a second, and would by their time limits have
	 * spent due since time 0. Both are scaled by UsageFactor. */
	double rate, due;
	/* Slurm lowers the minutes that jobs have left only at each pass, so
	 * its figure holds for the moment of opening alone. */
	double opening_run_mins;
	double spent_mins, spent_time; /* as of that time */
	double half_life_secs;
	bool never_resets;

	/* For a limit on nodes: how many of the jobs are on each. */
	uint32_t *node_jobs;
	size_t node_room;
};

/* A limit that applies to a chain. */
struct limit_link {
	enum limit_kind kind;
	int tres, owner;
	enum owner_kind owner_kind;
	double allowed;
	double time_scale; /* of the request, under UsageFactorSafe */
	bool minutes_free; /* under UsageFactor=0, none count as used */
	struct limit_counter *counter; /* NULL for a limit on one job */
};

struct limit_chain {
	/* Its key. */
	const char *account, *user;
	int partition, qos;

	struct limit_book *book;
	double usage_factor;
	struct limit_link *links; /* in Slurm's order */
	size_t link_count, link_room;
	size_t first_stopper; /* the links before it keep no job from starting
			       */
	/* Also those of limits that are switched off for this chain. */
	struct limit_counter **counters;
	size_t counter_count, counter_room;
	bool timed;
};

struct limit_book {
	const struct limits *limits;
	const struct model *model;
	enum book_opening opening;
	double half_life_secs, opening_time;
	bool safe, was_reset;
	int node_tres;

	void *chains, *counters; /* search trees */
	struct limit_counter **numbered;
	size_t counter_count, counter_room;
};

#endif
