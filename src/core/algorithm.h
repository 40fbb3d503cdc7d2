/* What each fairshare algorithm is like. algorithms.def has the table, and
 * core/rank/ the arithmetic. Ask for a trait rather than for an algorithm by
 * name, so that a new one needs no change elsewhere. */
#ifndef CORE_ALGORITHM_H
#define CORE_ALGORITHM_H

#include <stdbool.h>

enum algorithm {
#define ALGORITHM(id, ...) ALGORITHM_##id,
#include "core/algorithms.def"
	ALGORITHM_COUNT,
};

struct algorithm_traits {
	/* Every user of a less-served account outranks every user of a
	 * more-served sibling. */
	bool orders_siblings;
	/* Each account hands a band of factors out among its members. Tied
	 * siblings share one, and users are pushed a point apart, so the
	 * factors depend on PriorityWeightFairshare. */
	bool splits_band;
	/* A factor is a rank over the number of users, idle ones included.
	 * Accounts have none, and tied ones go by Slurm's internal order. */
	bool counts_users;
	/* Only associations with a job that counts get a factor above 0, and
	 * who waits moves the others. */
	bool needs_activity;
	bool has_tickets;         /* standing.tickets is worth showing */
	bool has_effective_usage; /* the factor follows from E and S */
	bool uses_dampening;      /* the factor is 2^(-E/S/dampening) */
	/* Some release of priority/multifactor runs it, under this one of
	 * PriorityFlags, or under none. */
	bool stock;
	unsigned stock_flag;
};

const struct algorithm_traits *algorithm_traits(enum algorithm algorithm);

/* The names in ticket.conf, by enum algorithm, then a NULL. */
extern const char *const algorithm_names[];

const char *algorithm_name(enum algorithm algorithm);

/* The algorithm that priority/multifactor runs under these PriorityFlags. */
enum algorithm algorithm_from_flags(unsigned flags);

/* The one that priority/ticket runs when Algorithm is not set. It orders users
 * as priority/multifactor would. */
enum algorithm algorithm_default(unsigned flags);

#endif
