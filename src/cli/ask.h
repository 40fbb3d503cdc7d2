/* From options to a what-if or a forecast, for any command that offers one. */
#ifndef CLI_ASK_H
#define CLI_ASK_H

#include <stdbool.h>

#include "analysis/edit.h"
#include "analysis/forecast.h"
#include "analysis/scenario.h"
#include "analysis/solve.h"
#include "analysis/whatif.h"
#include "cli/command.h"
#include "cli/load.h"
#include "render/forecast.h"
#include "render/whatif.h"

/* Entries for a table of options. */
/* clang-format off */
#define CHANGE_OPTIONS \
	{"shares", 0, "NAME=N", "give an account or user N shares, or 'parent'"}, \
	{"usage", 0, "NAME=N[%]", "set its RawUsage, or scale it"}, \
	{"add-account", 0, "[PARENT/]NAME", "add an account; may go on ,shares=N,usage=N"}, \
	{"add-user", 0, "ACCOUNT/USER", "add a user; likewise"}, \
	{"remove", 0, "NAME", "remove an account or user, with its jobs"}, \
	{"add-job", 0, "NAME", "queue a job; may go on ,partition=P,gpus=N,..."}, \
	{"remove-job", 0, "ID", "cancel a job"}, \
	{"hold", 0, "ID", "hold a job"}, \
	{"release", 0, "ID", "release a held job"}, \
	{"charge", 0, "NAME,time=T", "charge a planned job; likewise"}, \
	{"scenario", 0, "FILE", "make the changes in a scenario file"}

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

/* Whether any of CHANGE_OPTIONS was given. */
bool ask_has_changes(const struct args *args);

/* The changes that the options make, and the policy after them: the input's
 * own, then the scenario's settings, then --policy and --set. scenario must be
 * cleared, and released whatever the result. */
int ask_changes(struct scenario *scenario, struct policy *policy,
		const struct loaded *loaded, const struct args *args,
		struct diag *err);

/* Both of these refer to loaded and args. Release them whatever the result. */

struct asked_whatif {
	struct whatif_view view; /* the result */
	struct scenario scenario;
	struct whatif *whatif;
	struct solution solution;
};

/* Reads CHANGE_OPTIONS, and --solve with --pass and --partition. */
int ask_whatif(struct asked_whatif *asked, const struct loaded *loaded,
	       const struct args *args, struct diag *err);
void ask_whatif_release(struct asked_whatif *asked);

struct asked_forecast {
	struct forecast_view view; /* the result */
	struct scenario scenario;
	struct edit edit;
	struct pool *pool; /* the rates */
	struct forecast *forecast;
};

/* Reads FORECAST_OPTIONS and CHANGE_OPTIONS. */
int ask_forecast(struct asked_forecast *asked, const struct loaded *loaded,
		 const struct args *args, struct diag *err);
void ask_forecast_release(struct asked_forecast *asked);

/* Refuse a --partition that neither the model nor FairShareBy has. */
int ask_check_partition(const struct model *model, const struct policy *policy,
			const struct args *args, struct diag *err);

#endif
