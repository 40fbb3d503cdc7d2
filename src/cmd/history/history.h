/* What each account really got in a period, from a log of jobs.
 *
 * log.c        Makes the log fit to count: every run gets an end and a billing,
 *              and runs that two files share count once.
 * tree.c       Finds each run's association, and adds those that have gone.
 * totals.c     Hours, waits and shares, cut at the period's edges.
 * waiting.c    For how long each had work waiting while under its share.
 * standings.c  Usage and fairshare at one past moment (--at).
 *
 * answer.c, json.c and page.c show the result. */
#ifndef CMD_HISTORY_HISTORY_H
#define CMD_HISTORY_HISTORY_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/top_accounts.h"
#include "core/score/scores.h"
#include "core/trace.h"
#include "fit/fit.h"

/* What shares are measured in. */
enum share_unit {
	UNIT_BILLING,
	UNIT_GPU,
	UNIT_CPU,
	UNIT_COUNT
};

/* The options' words for them, up to a NULL. */
extern const char *const share_unit_names[];

enum share_verdict {
	SHARE_UNKNOWN,
	SHARE_GOT,
	SHARE_ASKED_FOR_LESS,
	SHARE_GIVEN_LESS,
};

/* So much of what it is entitled to counts as an account's share. */
#define SHARE_ENOUGH 0.9

struct history_request {
	double from, to; /* NAN for the log's own edge */
	double at;       /* NAN if not asked */
	enum share_unit unit;
	bool users;
	/* QOS and partitions, parted by commas; NULL to go by the input. */
	const char *preemptible;
	/* The log is known to hold all that ran since then; or NAN. */
	double complete_from;
};

/* One association with all below it. NAN is unknown. */
struct history_row {
	double hours[UNIT_COUNT];
	double preemptible_hours[UNIT_COUNT]; /* a part of those */
	/* Parts of the whole cluster, without preemptible work. */
	double delivered, entitled;
	size_t started; /* runs, which the waits are of, if those are known */
	double mean_wait_secs, median_wait_secs, longest_wait_secs;
	double waited_under_share_secs;
	/* What its waiting jobs could have taken in that time, up to its share:
	 * a part of the whole, like delivered. */
	double withheld;
	enum share_verdict verdict;
};

struct gpu_type {
	const char *name;
	double *hours; /* for each row */
};

#define HISTORY_STEPS_MAX 45

/* The period in steps, for the top-level accounts. */
struct history_steps {
	double secs;
	size_t count;
	double *delivered; /* count for each account; NAN where nothing ran */
};

struct past_standings {
	struct model *model; /* today's tree, with the usage of then */
	struct scores *scores;
	/* How far back a log must reach: to the last reset, or until decay has
	 * left under 1%. -INFINITY where usage never fades. */
	double needed_from;
	bool since_reset, log_is_short;
	const char *unknown_qos; /* one whose UsageFactor was taken for 1 */
};

struct history_run {
	int row;
	bool preemptible;
};

struct history {
	struct history_request request; /* with its period filled in */
	const struct fit *fit;
	const struct policy *policy;
	const struct trace *trace;
	struct history_run *runs; /* one for each job of the trace */
	double log_from, log_to;
	/* sacct lists the jobs that had not ended when its period began, so
	 * that period began no later than this. */
	double first_end;
	bool knows_waits;
	size_t unbilled; /* runs whose CPUs stand for their billing */

	/* Today's tree, and after it the associations that only the log has. */
	struct model *model;
	size_t today_count;
	struct history_row *rows; /* one for each association */
	int *order;               /* the rows to show, in pre-order */
	size_t shown_count;
	struct top_accounts top;
	struct gpu_type *gpu_types;
	size_t gpu_type_count, gpu_type_room;
	struct history_steps steps;

	/* The QOS and partitions whose work was set apart, by name. */
	const char **apart;
	size_t apart_count, apart_room;
	size_t unplaced;       /* runs with a run time and no start */
	size_t running;        /* runs that had not ended */
	size_t preempted;      /* runs that were preempted, and not set apart */
	double unlogged_usage; /* the part of today's that no logged user has */

	struct past_standings past; /* its model is NULL without --at */
};

/* Give true times, and an end, to the jobs from first on. They were listed
 * together at this time; with NAN, at the latest time that they show. */
void history_close_listing(struct trace *trace, size_t first, double time);

/* The trace is changed, and with the fit and the policy must outlive the
 * result. Call history_release() whatever the result. */
int history_measure(struct history *history, struct trace *trace,
		    const struct fit *fit, const struct policy *policy,
		    const struct history_request *request, struct diag *err);
void history_release(struct history *history);

/* The time from which a log gives the usage at another; see needed_from. */
double history_needed_from(const struct policy *policy, double at,
			   bool *since_reset);

#endif
