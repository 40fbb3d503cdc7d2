/* A what-if as JSON. */
#include "config.h"

#include "cmd/whatif/answer.h"

#include <math.h>

#include "render/output/scores_json.h"

static void emit_rungs(struct emitter *json, const struct move *move,
		       const char *value_key)
{
	for (enum moment moment = BEFORE; moment <= AFTER; moment++) {
		const struct rung *rung = &move->at[moment];
		const char *key = moment == BEFORE ? "before" : "after";

		if (move->row[moment] < 0) {
			emit_string(json, key, NULL);
			continue;
		}
		emit_object(json, key);
		emit_number(json, value_key, rung->value);
		emit_number(json, "place",
			    rung->competes && rung->place ? (double)rung->place
							  : NAN);
		emit_close(json);
	}
	emit_number(json, "overtook", (double)move->overtook);
}

static void emit_board(struct emitter *json, const struct whatif *whatif,
		       const struct board *board)
{
	for (size_t i = 0; i < board->users.count; i++) {
		const struct move *move = &board->users.items[i];
		enum moment moment = whatif_moment(move);
		const struct assoc *assoc =
			&whatif->model[moment]->assocs[move->row[moment]];

		emit_object(json, NULL);
		emit_string(json, "account", assoc->account);
		emit_string(json, "user", assoc->user);
		emit_string(json, "partition", assoc->partition);
		emit_string(json, "ranked_in", board->partition);
		emit_rungs(json, move, "fairshare");
		emit_close(json);
	}
}

static void emit_job_moves(struct emitter *json, const struct whatif *whatif)
{
	emit_array(json, "job_moves");
	for (size_t i = 0; i < whatif->jobs.count; i++) {
		const struct move *move = &whatif->jobs.items[i];
		int partition = move->at[whatif_moment(move)].group;
		const struct model *model = whatif->model[whatif_moment(move)];

		emit_object(json, NULL);
		emit_string(json, "id", whatif_job_id(whatif, move));
		emit_string(json, "partition",
			    partition >= 0 ? model->partitions[partition].name
					   : NULL);
		emit_rungs(json, move, "priority");
		emit_close(json);
	}
	emit_close(json);
}

static void emit_solution(struct emitter *json, const struct whatif_view *view)
{
	const struct model *model = view->whatif->model[AFTER];
	const struct solution *solution = view->solution;

	emit_object(json, "solution");
	emit_string(json, "name", who_label(model, solution->subject).text);
	emit_string(json, "pass", who_label(model, solution->rival).text);
	emit_bool(json, "ahead", solution->ahead_now);
	emit_number(json, "shares_needed", solution->shares);
	emit_close(json);
}

void whatif_emit(struct output *out, const struct whatif_view *view)
{
	const struct whatif *whatif = view->whatif;
	struct scored scored = { .fit = view->fit,
				 .model = whatif->model[AFTER],
				 .scores = whatif->scores[AFTER],
				 .reranked = whatif->reranked };
	struct emitter *json = emit_begin(out);
	struct remarks remarks = { .out = out, .json = json };
	struct prose lead = { 0 };

	whatif_lead(&lead, view);
	emit_string(json, "summary", lead.text);
	scored_emit_algorithm(json, &scored);
	emit_string(json, "algorithm_before",
		    algorithm_name(whatif->policy[BEFORE].algorithm));
	if (view->solution)
		emit_solution(json, view);
	scored_emit_assocs(json, &scored);
	scored_emit_jobs(json, &scored);
	emit_array(json, "user_moves");
	for (size_t i = 0; i < whatif->board_count; i++)
		emit_board(json, whatif, &whatif->boards[i]);
	emit_close(json);
	emit_job_moves(json, whatif);
	emit_array(json, "notes");
	whatif_remarks(&remarks, view);
	emit_close(json);
	emit_end(json);
}
