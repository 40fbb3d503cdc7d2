/* A history as JSON. */
#include "config.h"

#include "cmd/history/answer.h"

#include <math.h>

#include "render/output/scores_json.h"

static void add_hours(struct out_json *json, const double hours[UNIT_COUNT])
{
	out_json_number(json, "gpu_hours", hours[UNIT_GPU]);
	out_json_number(json, "cpu_hours", hours[UNIT_CPU]);
	out_json_number(json, "billing_hours", hours[UNIT_BILLING]);
}

static void add_row(struct out_json *json, const struct history *history,
		    int at)
{
	static const char *const verdicts[] = {
		[SHARE_GOT] = "got_share",
		[SHARE_ASKED_FOR_LESS] = "asked_for_less",
		[SHARE_GIVEN_LESS] = "given_less",
	};
	const struct assoc *assocs = history->model->assocs;
	const struct history_row *row = &history->rows[at];

	out_json_object(json, NULL);
	out_json_string(json, "account", assocs[at].account);
	if (assocs[at].user) {
		out_json_string(json, "user", assocs[at].user);
		out_json_string(json, "partition", assocs[at].partition);
	} else {
		out_json_string(json, "parent",
				at ? assocs[assocs[at].parent].account : NULL);
	}
	add_hours(json, row->hours);
	out_json_object(json, "gpu_hours_by_type");
	for (size_t i = 0; i < history->gpu_type_count; i++)
		out_json_number(json, history->gpu_types[i].name,
				history->gpu_types[i].hours[at]);
	out_json_close(json);
	out_json_object(json, "preemptible");
	add_hours(json, row->preemptible_hours);
	out_json_close(json);
	out_json_number(json, "delivered", row->delivered);
	out_json_number(json, "entitled", row->entitled);
	out_json_number(json, "waited_under_share_secs",
			row->waited_under_share_secs);
	out_json_number(json, "withheld", row->withheld);
	out_json_string(json, "verdict", verdicts[row->verdict]);
	out_json_number(json, "started",
			history->knows_waits ? (double)row->started : NAN);
	out_json_number(json, "median_wait_secs", row->median_wait_secs);
	out_json_number(json, "mean_wait_secs", row->mean_wait_secs);
	out_json_number(json, "longest_wait_secs", row->longest_wait_secs);
	out_json_close(json);
}

static void add_rows(struct out_json *json, const struct history *history,
		     const char *key, bool users)
{
	out_json_array(json, key);
	for (size_t i = 0; i < history->shown_count; i++)
		if (!history->model->assocs[history->order[i]].user == !users)
			add_row(json, history, history->order[i]);
	out_json_close(json);
}

static void add_past(struct out_json *json, const struct history *history)
{
	const struct past_standings *past = &history->past;
	const struct scores_json scored = { .fit = history->fit,
					    .model = past->model,
					    .scores = past->scores,
					    .reranked = true };

	out_json_number(json, "at", history->request.at);
	out_json_number(json, "log_needed_from", past->needed_from);
	out_json_bool(json, "log_is_short", past->log_is_short);
	scores_json_algorithm(json, &scored);
	scores_json_assocs(json, &scored);
}

void history_json(struct output *out, const struct history *history)
{
	struct out_json *json = out_json_begin(out);
	struct notes notes = { .out = out, .json = json };
	PROSE(lead);

	if (history->past.model)
		history_past_lead(&lead, history);
	else
		history_lead(&lead, history);
	out_json_string(json, "summary", lead.text);
	out_json_number(json, "from", history->request.from);
	out_json_number(json, "to", history->request.to);
	out_json_string(json, "measure",
			share_unit_names[history->request.unit]);
	add_rows(json, history, "accounts", false);
	if (history->request.users)
		add_rows(json, history, "users", true);
	if (history->past.model)
		add_past(json, history);
	out_json_array(json, "notes");
	history_notes(&notes, history);
	out_json_close(json);
	out_json_end(json);
}
