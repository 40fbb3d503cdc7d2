/* From options to a forecast, for any command that offers one. */
#ifndef CMD_FORECAST_ASK_H
#define CMD_FORECAST_ASK_H

#include "cmd/forecast/answer.h"
#include "cmd/forecast/forecast.h"
#include "cmd/whatif/ask.h"

/* Entries for a table of options. */
/* clang-format off */
#define FORECAST_OPTIONS \
	{"user", 'u', "NAME", "whose factor to follow"}, \
	{"target", 0, "FACTOR", "say when it reaches this factor"}, \
	{"pass", 0, "NAME", "say when it passes this user or account"}, \
	{"days", 0, "N", "how far to look; a year for the two above"}, \
	{"step", 0, "TIME", "the time between rows"}, \
	{"others", 0, "HOW", "what others use: steady (default), running, idle"}, \
	{"rate", 0, "NAME=N", "NAME keeps N billing units in use, or is 'steady'"}, \
	{"from", 0, "DATE", "the input's date: YYYY-MM-DD[THH:MM[:SS]]"}, \
	{"partition", 'p', "NAME", "rank as this partition does, under FairShareBy"}
/* clang-format on */

/* Refers to loaded and args. Release it whatever the result. */
struct asked_forecast {
	struct forecast_answer answer; /* the result */
	struct scenario scenario;
	struct edit edit;
	struct model *best_case; /* or NULL; see start_best_case() */
	struct pool *pool;       /* the rates */
	struct limits *limits;   /* NULL unless the scenario changes some */
	struct forecast *forecast, *with_queue;
};

/* Reads FORECAST_OPTIONS and CHANGE_OPTIONS. */
int ask_forecast(struct asked_forecast *asked, const struct loaded *loaded,
		 const struct args *args, struct diag *err);
void ask_forecast_release(struct asked_forecast *asked);

#endif
