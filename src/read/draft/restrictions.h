/* What a draft keeps of limits, reservations and the other scheduling rules of
 * core/limits/. restrictions.c has the limits, and rule_pairs.c the rest. */
#ifndef READ_DRAFT_RESTRICTIONS_H
#define READ_DRAFT_RESTRICTIONS_H

#include <stdbool.h>

#include "core/limits/limits.h"
#include "core/limits/rules.h"
#include "read/draft/draft.h"
#include "read/draft/pairs.h"

/* Limits from one source. The controller's are believed before the database's,
 * which can hold several clusters'. */
struct limit_source {
	bool from_controller;
	const char *cluster; /* NULL if it does not say */
	struct limits *limits;
};

struct restrictions {
	struct limit_source *sources;
	size_t source_count, source_room;
	struct name_table uids; /* to an association of the controller's */

	struct reservation *reservations;
	size_t reservation_count, reservation_room;
	bool absolute; /* their times are; see cell_time_is_absolute() */

	/* If set, the use of other users than this one is left out. */
	const char *viewer;
};

/* The draft's, which are made at first need. NULL when memory runs out. */
struct restrictions *restrictions_of(struct draft *draft);
void restrictions_destroy(struct restrictions *restrictions);

/* The limits of a source, likewise. cluster is the model's copy, or NULL. */
struct limits *restrictions_source(struct draft *draft, bool from_controller,
				   const char *cluster, struct diag *err);

/* An association or a QOS among those, added if it is new; or -1. The names
 * need not last, and may be empty. */
int restrictions_owner(struct draft *draft, struct limits *limits,
		       enum owner_kind kind, const char *name, const char *user,
		       const char *partition, struct diag *err);

/* Take in a limit as scontrol or sacctmgr prints it: "8", "N(3)", "2-00:00:00"
 * or "cpu=N(4),gres/gpu=8(7)". Figures in brackets go to uses, unless that is
 * NULL. */
int restrictions_read_limit(struct draft *draft, struct limit_owner *owner,
			    enum limit_kind kind, const char *text,
			    struct limit_uses *uses, struct diag *err);

/* Make the times of reservations absolute. restrictions may be NULL. */
void restrictions_settle_times(struct restrictions *restrictions);

/* Once the tree and the hosts are the snapshot's, hand the limits to it. */
int restrictions_finish(struct draft *draft, struct diag *err);

/* What a record of scontrol's or a line of slurm.conf says of these rules. The
 * results are in the model's pool, and NULL on failure. */
struct job_rules *rule_pairs_job(struct draft *draft, const struct pairs *pairs,
				 const struct job *job, struct diag *err);
struct partition_rules *rule_pairs_partition(struct draft *draft,
					     const struct pairs *pairs,
					     struct diag *err);
struct host_state *rule_pairs_host(struct draft *draft,
				   const struct pairs *pairs, struct diag *err);
int rule_pairs_reservation(struct draft *draft, const struct pairs *pairs,
			   struct diag *err);

/* Give every host_set its indices, and the snapshot its reservations. */
int host_sets_resolve(struct draft *draft, struct diag *err);

#endif
