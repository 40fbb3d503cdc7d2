/* Asking the running cluster a narrow question. Where live.h takes everything,
 * this gathers only the listings that its caller finds that it needs, and works
 * for an ordinary user under any PrivateData. */
#ifndef READ_LIVE_FOCUS_H
#define READ_LIVE_FOCUS_H

#include <stdbool.h>

#include "core/snapshot.h"
#include "util/diag.h"

struct live_focus;

/* Begins with the configuration. NULL on failure. */
struct live_focus *live_focus_create(struct diag *err);
void live_focus_destroy(struct live_focus *focus);

/* Whether PrivateData has a word, such as "jobs", that binds the caller. */
bool live_focus_hides(const struct live_focus *focus, const char *what);

/* One job, or an array, in full. Returns 1, 0 if Slurm shows none, or -1. */
int live_focus_job(struct live_focus *focus, const char *id, struct diag *err);

/* Every job in full, which is slow in a long queue. */
int live_focus_all_jobs(struct live_focus *focus, struct diag *err);

/* Jobs in outline, from squeue. Each member may be NULL or false. */
struct job_filter {
	const char *user;
	bool running;
	const char *accounts; /* parted by commas; not with a user */
};

int live_focus_jobs(struct live_focus *focus, struct job_filter filter,
		    struct diag *err);

/* Those of an account, and of the accounts that limits (or NULL) has below. */
int live_focus_account(struct live_focus *focus, const struct limits *limits,
		       const char *top, bool running, struct diag *err);

/* The partitions, the QOS, and the limits of the accounts and of some users,
 * who are parted by commas; with NULL, of all. Those that Slurm refuses to list
 * leave a note. */
int live_focus_limits(struct live_focus *focus, const char *users,
		      struct diag *err);

/* The nodes and the reservations, likewise. */
int live_focus_nodes(struct live_focus *focus, struct diag *err);

/* The waiting jobs' priorities. */
int live_focus_priorities(struct live_focus *focus, struct diag *err);

/* Let that listing, the slowest, be made while others are asked for. */
void live_focus_expect_priorities(struct live_focus *focus);

/* A new snapshot of all that was gathered so far, or NULL. */
struct snapshot *live_focus_snapshot(struct live_focus *focus,
				     struct diag *err);

#endif
