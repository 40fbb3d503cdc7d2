/* A forecast starts from the factor that the input records, or gives none. */
#ifndef CMD_FORECAST_START_H
#define CMD_FORECAST_START_H

#include "cmd/forecast/forecast.h"
#include "fit/fit.h"
#include "util/diag.h"

/* Set the query's reach and recorded factor, by what the fitted tree can tell.
 * Fails, saying what to supply, when that does not answer the query. changed
 * says whether the tree or the queue is to be edited first. */
int start_choose(struct forecast_query *query, const struct fit *fit,
		 const struct policy *policy, bool changed, struct diag *err);

/* For REACH_BEST_CASE: a tree in which the user has the recorded factor, and
 * all the usage behind it fades. It borrows from the fit. NULL without memory.
 */
struct model *start_best_case(const struct forecast_query *query,
			      const struct fit *fit);

#endif
