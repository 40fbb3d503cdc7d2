/* A what-if as JSON. */
#include "config.h"

#include "cmd/whatif/answer.h"

#include <math.h>

#include "render/output/scores_json.h"

static void emit_rungs(struct out_json *json, const struct move *move,
		       const char *value_key)
{
	for (enum before_after moment = BEFORE; moment <= AFTER; moment++) {
		const struct position_entry *rung = &move->at[moment];
		const char *key = moment == BEFORE ? "before" : "after";

		if (move->row[moment] < 0) {
			out_json_string(json, key, NULL);
			continue;
		}
		out_json_object(json, key);
		out_json_number(json, value_key, rung->value);
		out_json_number(json, "place",
				rung->competes && rung->place
					? (double)rung->place
					: NAN);
		out_json_close(json);
	}
	out_json_number(json, "overtook", (double)move->overtook);
}

static void emit_board(struct out_json *json, const struct whatif *whatif,
		       const struct user_order *board)
{
	for (size_t i = 0; i < board->users.count; i++) {
		const struct move *move = &board->users.items[i];
		enum before_after moment = whatif_moment(move);
		const struct assoc *assoc =
			&whatif->model[moment]->assocs[move->row[moment]];

		out_json_object(json, NULL);
		out_json_string(json, "account", assoc->account);
		out_json_string(json, "user", assoc->user);
		out_json_string(json, "partition", assoc->partition);
		out_json_string(json, "ranked_in", board->partition);
		emit_rungs(json, move, "fairshare");
		out_json_close(json);
	}
}

static void emit_job_moves(struct out_json *json, const struct whatif *whatif)
{
	out_json_array(json, "job_moves");
	for (size_t i = 0; i < whatif->jobs.count; i++) {
		const struct move *move = &whatif->jobs.items[i];
		int partition = move->at[whatif_moment(move)].group;
		const struct model *model = whatif->model[whatif_moment(move)];

		out_json_object(json, NULL);
		out_json_string(json, "id", whatif_job_id(whatif, move));
		out_json_string(json, "partition",
				partition >= 0
					? model->partitions[partition].name
					: NULL);
		emit_rungs(json, move, "priority");
		out_json_close(json);
	}
	out_json_close(json);
}

static void emit_solution(struct out_json *json, const struct whatif_view *view)
{
	const struct model *model = view->whatif->model[AFTER];
	const struct solution *solution = view->solution;

	out_json_object(json, "solution");
	out_json_string(json, "name",
			lookup_label(model, solution->subject).text);
	out_json_string(json, "pass",
			lookup_label(model, solution->rival).text);
	out_json_bool(json, "ahead", solution->ahead_now);
	out_json_number(json, "shares_needed", solution->shares);
	out_json_close(json);
}

void whatif_emit(struct output *out, const struct whatif_view *view)
{
	const struct whatif *whatif = view->whatif;
	struct scores_json scored = { .fit = view->fit,
				      .model = whatif->model[AFTER],
				      .scores = whatif->scores[AFTER],
				      .reranked = whatif->reranked };
	struct out_json *json = out_json_begin(out);
	struct notes remarks = { .out = out, .json = json };
	PROSE(lead);

	whatif_lead(&lead, view);
	out_json_string(json, "summary", lead.text);
	scores_json_algorithm(json, &scored);
	out_json_string(json, "algorithm_before",
			algorithm_name(whatif->policy[BEFORE].algorithm));
	if (view->solution)
		emit_solution(json, view);
	scores_json_assocs(json, &scored);
	scores_json_jobs(json, &scored);
	out_json_array(json, "user_moves");
	for (size_t i = 0; i < whatif->board_count; i++)
		emit_board(json, whatif, &whatif->boards[i]);
	out_json_close(json);
	emit_job_moves(json, whatif);
	out_json_array(json, "notes");
	whatif_remarks(&remarks, view);
	out_json_close(json);
	out_json_end(json);
}
