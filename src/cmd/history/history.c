#include "config.h"

#include "cmd/history/history.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/history/history_private.h"

const char *const share_unit_names[] = { "billing", "gpu", "cpu", NULL };

/* An account asked for less if its waiting jobs could not have filled half of
 * its shortfall. */
static enum share_verdict judge(const struct history_row *row)
{
	double got = row->delivered / row->entitled;

	if (isnan(row->delivered) || !(row->entitled > 0))
		return SHARE_UNKNOWN;
	if (!(got < SHARE_ENOUGH))
		return SHARE_GOT;
	if (isnan(row->withheld))
		return SHARE_UNKNOWN;
	return row->withheld >= (row->entitled - row->delivered) / 2
		       ? SHARE_GIVEN_LESS
		       : SHARE_ASKED_FOR_LESS;
}

static int choose_period(struct history *history, struct diag *err)
{
	struct history_request *request = &history->request;
	bool whole = isnan(request->from) && isnan(request->to);

	if (isnan(request->to))
		request->to =
			isnan(request->at) ? history->log_to : request->at;
	if (isnan(request->from))
		request->from = fmin(history->log_from, request->to);
	if (whole || request->from < request->to)
		return 0;
	return diag_fail(err, "the log has nothing in that period");
}

int history_measure(struct history *history, struct trace *trace,
		    const struct fit *fit, const struct policy *policy,
		    const struct history_request *request, struct diag *err)
{
	*history = (struct history){ .request = *request,
				     .fit = fit,
				     .policy = policy,
				     .trace = trace };
	if (history_clean_log(history, trace, err) ||
	    choose_period(history, err) || history_place_runs(history, err) ||
	    history_add_up(history, err))
		return -1;
	if (history_order_rows(history) || history_time_waiting(history))
		return diag_no_memory(err);
	for (size_t i = 1; i < history->model->assoc_count; i++)
		history->rows[i].verdict = judge(&history->rows[i]);
	return isnan(request->at) ? 0 : history_rebuild(history, err);
}

void history_release(struct history *history)
{
	for (size_t i = 0; i < history->gpu_type_count; i++)
		free(history->gpu_types[i].hours);
	free(history->gpu_types);
	free(history->steps.delivered);
	free(history->apart);
	free(history->order);
	free(history->rows);
	free(history->runs);
	top_accounts_release(&history->top);
	scores_destroy(history->past.scores);
	model_destroy(history->past.model);
	model_destroy(history->model);
}
