/* What a fit found, and its figures one by one. */
#ifndef FIT_REPLAY_H
#define FIT_REPLAY_H

#include <stdbool.h>
#include <stddef.h>

#include "core/score/scores.h"
#include "fit/fit.h"
#include "util/diag.h"

/* The figures of an association that can be checked. */
enum share_figure {
	SHARE_NORM_SHARES,
	SHARE_NORM_USAGE,
	SHARE_EFFECTIVE,
	SHARE_LEVEL_FS,
	SHARE_FAIRSHARE,
	SHARE_ORDER, /* that it ranks below the sibling before it */
	SHARE_FIGURES,
};

/* Those of a job are its terms, and these. */
enum {
	JOB_PRIORITY = TERM_COUNT,
	JOB_REAL_PRIORITY,
	JOB_FIGURES
};

/* Why the verdict is undetermined. */
enum doubt {
	DOUBT_BASIC,
	DOUBT_TREE_CHANGED,
	DOUBT_JOBS_ENDED,
	DOUBT_MORE_USERS,
	DOUBT_UNSEEN_PARENT,
	DOUBT_STRAY_JOBS,
	DOUBT_OTHER_USAGE,
	DOUBT_OTHER_PASS,
	DOUBT_HIDDEN_JOBS,
	DOUBT_HIDDEN_HIGHEST,
	DOUBT_SET_BY_HAND,
	DOUBT_QUEUE_MOVED,
	DOUBT_OTHER_TURNS,
	/* From here on the input is only thin, and other evidence may do. */
	DOUBT_NO_TREE,
	DOUBT_NO_RESULTS,
	DOUBT_HIDDEN_USERS,
	DOUBT_FEW_FIGURES,
	DOUBT_COUNT,
};

/* Known ways in which Slurm's output departs from its arithmetic. */
enum quirk {
	QUIRK_FIRST_PASS,
	QUIRK_STALE_LAYOUT,
	QUIRK_STALE_SHARES,
	QUIRK_UNRANKED,
	QUIRK_ROOT_PARENT,
	QUIRK_GROWN,
	QUIRK_RAISED_CPUS,
	QUIRK_UPDATED,
	QUIRK_TURNS_MOVED,
	QUIRK_CHANGED,
	QUIRK_NO_NORMAL_ALL,
	QUIRK_WRAPPED,
	QUIRK_OVERFLOW,
	QUIRK_COUNT,
};

/* What the fit found of the input as a whole. */
struct findings {
	enum doubt doubt;
	size_t checked, missed; /* figures */
	size_t share_misses[SHARE_FIGURES], job_misses[JOB_FIGURES];
	size_t quirks[QUIRK_COUNT]; /* the rows that show each */
	/* More checks of the algorithm passed than values were inferred. */
	bool proves_algorithm;
	bool order_only; /* the factors are as recorded; their order was checked
			  */
	bool own_tickets; /* Slurm's own ticket, whose sshare shows no factor */
	double user_count; /* the one behind Fair Tree's ranks, or NAN */

	bool has_columns; /* sshare shows more than shares and usage */
	/* priority/ticket made the figures, and ticket.conf is not at hand. */
	bool lacks_conf;
	bool lacks_tres_usage;           /* FairShareBy wants it */
	bool absent[TERM_WEIGHTED + 1];  /* sprio has no column for the term */
	bool demoted[TERM_WEIGHTED + 1]; /* no rule that is known fits it */

	size_t strays; /* owners of jobs, who may be of an account not shown */
	size_t ambiguous;       /* those that several associations fit */
	size_t unranked_groups; /* those in a partition that ranks otherwise */
	size_t lifted_jobs, own_sites;
};

struct assoc_finding {
	bool checked, missed; /* any of its figures */
	struct bounds shares; /* unknown where they are a mere guess */
	double usage; /* as the input has it, or as its ratios imply; or NAN */
	double factor;
};

struct job_finding {
	bool checked, missed;
	bool wrapped; /* PRIORITY is a negative sum, printed without a sign */
	bool owner_inferred; /* the figures singled its association out */
	/* It is the first to show its owner's factor, which sshare does not. */
	bool shows_factor;
};

struct replay {
	const struct fit *fit;
	struct scores *scores;
	struct ranking *pbs; /* by PBS's rules, if the tree is from pbsfs */
	struct findings found;
	struct assoc_finding *assocs; /* one for each of the fit's model */
	struct job_finding *jobs;
};

/* A figure that Slurm printed, beside what follows from the input. */
struct comparison {
	const char *name; /* of its column */
	double recorded, recomputed;
	int decimals;
	enum basis basis;
	bool checked, missed;
};

/* The fit must outlive the result. */
struct replay *replay_create(const struct fit *fit, struct diag *err);
void replay_destroy(struct replay *replay);

/* A figure of a row; one that was not printed if the row was not. */
struct figure share_figure(const struct assoc *assoc, enum share_figure which);

struct comparison replay_share(const struct replay *replay, size_t assoc,
			       enum share_figure figure);

/* figure is a term, JOB_PRIORITY or JOB_REAL_PRIORITY. */
struct comparison replay_job(const struct replay *replay, size_t job,
			     int figure);

#endif
