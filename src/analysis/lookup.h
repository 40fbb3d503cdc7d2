/* The associations and jobs that a name on the command line stands for.
 *
 * A name is USER, ACCOUNT/USER or ACCOUNT/, and may end in :PARTITION to pick
 * the association tied to that partition. A bare word can name an account too.
 * A name that sshare cut short matches the full one.
 *
 * This folder holds what several commands work out from a fitted model, and
 * prints nothing. From the rows that lookup finds:
 *
 *   where one stands   path, position, queue, shown_priority, top_accounts,
 *                      inversion; missing_input says what cannot be told
 *   after a change     scenario lists the changes, edit makes them in a copy,
 *                      rerank ranks it again, projection moves its usage on
 *   after a simulation measure and grouping sum up the waits */
#ifndef ANALYSIS_LOOKUP_H
#define ANALYSIS_LOOKUP_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"
#include "util/diag.h"

/* What a bare word means when it names both a user and an account. */
enum lookup_prefer {
	PREFER_USER,
	PREFER_ACCOUNT
};

struct matches {
	int *items; /* for free(), whatever the result */
	size_t count, room;
};

/* Every association that fits, into a cleared list. Fails, suggesting a name,
 * when there is none. */
int lookup_all(const struct model *model, const char *name,
	       enum lookup_prefer prefer, struct matches *found,
	       struct diag *err);

/* The one association that fits, or -1. Among several of one account,
 * partition (which may be NULL) picks the one that is charged there. */
int lookup_assoc(const struct model *model, const char *name,
		 enum lookup_prefer prefer, const char *partition,
		 struct diag *err);

/* Every row of a job, into a cleared list. The id of an array stands for its
 * rows, and that of a task for the job that holds it. Fails, suggesting an id,
 * when there is none. */
int lookup_job(const struct model *model, const char *id, struct matches *found,
	       struct diag *err);

/* The rows whose user and account, as the job listing has them, fit the name.
 * For inputs without a tree. Fails only when memory runs out. */
int lookup_jobs_of(const struct model *model, const char *name,
		   struct matches *found, struct diag *err);

/* A partition's index, or -1 with a suggestion. */
int lookup_partition(const struct model *model, const char *name,
		     struct diag *err);

/* Returned by value, so that several can go into one printf(). */
struct label {
	char text[256];
};

/* "ACCOUNT/USER", with its partition if it has one, or "ACCOUNT". */
struct label lookup_label(const struct model *model, int assoc);

/* The same of a job's association, or as much of it as is known. */
struct label lookup_owner(const struct model *model, const struct job *job);

/* Whether assoc is top or lies below it. */
bool lookup_is_within(const struct model *model, int assoc, int top);

#endif
