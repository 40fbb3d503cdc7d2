/* sticket forecast: a user's fairshare factor and place over the coming days.
 *
 * ask.c reads the options, makes any changes as whatif does, and settles what
 * the input leaves open: the date, and what the others go on using.
 *
 * analysis/projection.h gives the tree's usage at any later time. forecast.c
 * ranks it at each step, and searches for the moment at which the user reaches
 * a target or passes a rival.
 *
 * If the user has work waiting, queued.c says how it would run, and a second
 * forecast counts it. prose.c has the opening, and answer.c the table, the
 * assumptions and the JSON. */
#ifndef CMD_FORECAST_FORECAST_H
#define CMD_FORECAST_FORECAST_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/projection.h"
#include "core/model.h"
#include "core/policy.h"
#include "util/diag.h"

#define FORECAST_STEPS_MAX 1000

/* How much of a forecast the input can give. */
enum forecast_reach {
	REACH_FACTORS,
	REACH_PLACES, /* among the users shown; the factors are NAN */
	/* The factor if the user's accounts run nothing; no places or usage. */
	REACH_BEST_CASE,
};

struct forecast_query {
	const char *user;
	const char *rival;     /* someone to pass, or NULL */
	const char *partition; /* chooses the ranking; may be NULL */
	double target;         /* a factor to reach, or NAN */
	double span_secs, step_secs;
	double search_secs; /* how far to look for target and rival */
	enum forecast_reach reach;
	double recorded; /* the factor that the model does not recompute, or NAN
			  */
	struct assumptions assume;
};

struct forecast_point {
	double secs; /* from the start */
	double usage, factor;
	double rival_factor; /* NAN without a rival */
	size_t place;        /* among all users of the input, from 1 */
	bool reset;          /* usage was cleared since the point before */
};

struct forecast {
	struct forecast_query query;
	const struct model *model;
	struct policy policy;
	int assoc, rival; /* rival may be -1 */

	struct forecast_point *points; /* the first is at 0, the last at span */
	size_t point_count;
	size_t field; /* how many users have a place */

	/* Seconds until it first holds: 0 if it does now, INFINITY if not
	 * within search_secs, NAN if not asked. */
	double target_secs, pass_secs;
	double reset_secs; /* until the next reset; INFINITY if there is none */

	char tres[RESOURCE_NAME_MAX]; /* whose usage counts; "" for RawUsage */
	double running;               /* the user's running jobs' rate */
	bool own_rate;                /* a rate was given for the user */
	bool waiting_assumed;         /* see rerank_assume_waiting() */
	/* The highest account above the user that is still over-served at the
	 * end, or -1. With a rival, accounts that hold both do not count. */
	int burden;
	/* With a rival: the account within which the two part, and the branch
	 * of each there. */
	int common, branch[2];
};

/* The model, and what the query points to, must outlive the result. past is
 * the policy under which the usage came about; policy holds from now on. */
struct forecast *forecast_create(const struct model *model,
				 const struct policy *past,
				 const struct policy *policy,
				 const struct forecast_query *query,
				 struct diag *err);
void forecast_destroy(struct forecast *forecast);

#endif
