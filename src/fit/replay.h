/* The verdict on a fit, and its figures one by one. */
#ifndef FIT_REPLAY_H
#define FIT_REPLAY_H

#include <stdbool.h>
#include <stddef.h>

#include "core/score/scores.h"
#include "fit/fit.h"
#include "fit/fit_detail.h"
#include "util/diag.h"

enum verdict {
	VERDICT_MATCH,
	VERDICT_MISMATCH,
	VERDICT_UNDETERMINED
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
	QUIRK_NO_NORMAL_ALL,
	QUIRK_WRAPPED,
	QUIRK_OVERFLOW,
	QUIRK_COUNT,
};

struct replay {
	const struct fit *fit;
	struct scores *scores;
	struct ranking *pbs; /* by PBS's rules, if the tree is from pbsfs */
	enum verdict verdict;
	size_t checked, missed; /* figures */
	size_t share_misses[SHARE_FIGURES], job_misses[JOB_FIGURES];
	/* Checks of the fairshare algorithm that could well have failed, and
	 * the values that were inferred to pass them. */
	size_t evidence, parameters;
	size_t quirks[QUIRK_COUNT]; /* the rows that show each */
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

const char *verdict_name(enum verdict verdict);

struct comparison replay_share(const struct replay *replay, size_t assoc,
			       enum share_figure figure);

/* figure is a term, JOB_PRIORITY or JOB_REAL_PRIORITY. */
struct comparison replay_job(const struct replay *replay, size_t job,
			     int figure);

#endif
