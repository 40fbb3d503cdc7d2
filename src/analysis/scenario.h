/* The changes that a what-if makes, from options or from a scenario file. */
#ifndef ANALYSIS_SCENARIO_H
#define ANALYSIS_SCENARIO_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"
#include "core/policy.h"
#include "util/diag.h"
#include "util/pool.h"

#define SCENARIO_VERSION 1

/* Slurm keeps the next number for Fairshare=parent. */
#define SHARES_MAX 2147483646.0

enum change_kind {
	CHANGE_SETTING,
	CHANGE_SHARES,
	CHANGE_USAGE,
	CHANGE_ADD_ACCOUNT,
	CHANGE_ADD_USER,
	CHANGE_REMOVE,
	CHANGE_ADD_JOB,
	CHANGE_REMOVE_JOB,
	CHANGE_HOLD,
	CHANGE_RELEASE,
	CHANGE_CHARGE,
	CHANGE_LIMIT,
	CHANGE_KIND_COUNT,
};

struct change {
	enum change_kind kind;
	const char *text;   /* the value as given */
	const char *origin; /* "--shares" or "FILE:LINE", for messages */
	const char *name;   /* of the association or job */

	double shares;
	bool uses_parent;
	double usage;
	bool percent;  /* usage is a percentage of the present figure */
	bool relative; /* shares or usage had a sign, and is to be added */

	/* Of a job to add or charge. NULL and NAN where not given. */
	const char *id, *partition, *qos;
	const char *tres; /* "cpu=4,mem=8G," */
	enum job_phase phase;
	double time_secs, age_secs, nice, count;
};

/* Start from a cleared one. */
struct scenario {
	struct change *changes; /* to be made in this order */
	size_t count, room;
	struct pool *pool;
};

void scenario_release(struct scenario *scenario);

/* A kind's option, without the dashes. */
const char *change_option(enum change_kind kind);

/* Append one change. The message of a failure begins with origin. */
int scenario_add(struct scenario *scenario, enum change_kind kind,
		 const char *text, const char *origin, struct diag *err);

/* Append the changes in the text of a scenario file. */
int scenario_read(struct scenario *scenario, const char *text, size_t length,
		  const char *name, struct diag *err);

/* Apply the scenario's settings. */
int scenario_set_policy(const struct scenario *scenario, struct policy *policy,
			struct diag *err);

#endif
