/* sticket limits: what a user or an account may use, and what is left.
 *
 * allowance.c gathers the limits that bind any job which the subject could
 * submit, by asking analysis/wait/fill.h about each of its associations in each
 * partition and QOS that is open to it. prices.c works out what an hour costs,
 * and members.c who holds what. answer.c and json.c write them. */
#ifndef CMD_LIMITS_ALLOWANCE_H
#define CMD_LIMITS_ALLOWANCE_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/wait/fill.h"
#include "util/diag.h"

#define GPU_KINDS_MAX 8

struct allowance_query {
	const char *user;    /* NULL for an account's view */
	const char *account; /* may be NULL if there is a user */
	const char *caller;  /* who is spoken to as "you"; or NULL */
};

/* How an allocation fares if jobs go on running as they do now. */
struct run_out {
	double rate; /* what they add to its use in a minute; NAN if hidden */
	double time; /* NAN if it does not run out, or that is unknown */
	double reset_time; /* a reset that comes first, or NAN */
};

/* What an hour of one unit adds to usage; of memory, one GiB. */
struct price {
	int partition, tres;
	double billing;
	bool repeated; /* the kinds of GPU that follow it say the same */
};

/* GPUs of one type, or where types are not tracked, in one partition. */
struct gpus_held {
	const char *kind;
	bool is_type;
	double count;
};

/* A user's jobs in one account. */
struct member {
	const char *user, *account;
	double running, gpus, cpus;
	struct gpus_held kinds[GPU_KINDS_MAX];
	size_t kind_count;
	double waiting, waiting_gpus;
	double never; /* of those that wait; by_cause has the others */
	double by_cause[CAUSE_COUNT];
};

struct allowance {
	struct allowance_query query;
	struct waits *waits;
	struct limit_fills fills;
	bool subject_unlisted; /* others' associations are listed, its own not
				*/
	bool *open_partitions, *open_qoses; /* for each of the model's */
	struct price *prices;
	size_t price_count, price_room;
	struct member *members; /* those with most GPUs first */
	size_t member_count, member_room;
	struct member total;
};

/* The snapshot and the query's texts must outlive the result. */
struct allowance *allowance_create(const struct snapshot *snapshot,
				   const struct allowance_query *query,
				   struct diag *err);
void allowance_destroy(struct allowance *allowance);

bool allowance_is_allocation(const struct limit_fill *fill);
struct run_out allowance_run_out(const struct allowance *allowance,
				 const struct limit_fill *fill);

/* Whether an account is top or lies below it. */
bool account_is_within(const struct snapshot *snapshot, const char *account,
		       const char *top);

/* Both return -1 when memory runs out. */
int prices_find(struct allowance *allowance);
int members_find(struct allowance *allowance);

#endif
