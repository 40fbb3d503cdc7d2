/* The tree's usage at any later time, from what each user goes on using. */
#ifndef ANALYSIS_PROJECTION_H
#define ANALYSIS_PROJECTION_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/rerank.h"
#include "core/policy.h"
#include "util/diag.h"

/* What users do for whom no rate is given. The subject instead lets its running
 * jobs reach their time limits, and starts no more. */
enum others {
	OTHERS_STEADY,  /* go on at the rate that built their usage */
	OTHERS_RUNNING, /* keep as much running as they have now */
	OTHERS_IDLE,    /* run nothing */
};

struct given_rate {
	const char *name; /* a user, or an account to share it out */
	double rate;      /* usage for each second; NAN for steady */
};

/* So many tasks of a row of the model run side by side, from the start on. */
struct queued_run {
	size_t row;
	double width, secs;
};

struct assumptions {
	enum others others;
	const struct given_rate *rates; /* a later one overrides */
	size_t rate_count;
	double start; /* seconds since the epoch, to place the resets */
	/* Work that the subject has queued, and that is to run too. */
	const struct queued_run *queued;
	size_t queued_count;
};

struct projection {
	struct rerank *rerank;
	const struct policy *policy;
	double start;
	int subject;
	double *usage; /* at the start */
	double *rate;  /* an account's includes all below it */
	struct last_job {
		double rate, secs;
	} * last_jobs; /* the subject's */
	size_t last_job_count;
	bool own_rate;
};

/* Fails when the input cannot tell the rates that the assumptions call for.
 * Call projection_release() whatever the result. */
int projection_begin(struct projection *projection, struct rerank *rerank,
		     int subject, const struct policy *past,
		     const struct policy *policy,
		     const struct assumptions *assume, struct diag *err);
void projection_release(struct projection *projection);

/* Give the reranked model the usage of secs after the start. */
void projection_move(struct projection *projection, double secs);

/* Seconds from the start to the first reset after secs, or INFINITY. */
double projection_next_reset(const struct projection *projection, double secs);

#endif
