/* A what-if as JSON. */
#include "config.h"

#include "cmd/whatif/answer.h"

#include "render/output/scores_json.h"
#include "render/output/limit_words.h"

static void write_positions(struct out_json *json, const struct move *move,
			    const char *value_key)
{
	for (enum before_after moment = BEFORE; moment <= AFTER; moment++) {
		const char *key = moment == BEFORE ? "before" : "after";

		if (move->row[moment] < 0) {
			out_json_string(json, key, NULL);
			continue;
		}
		out_json_object(json, key);
		out_json_number(json, value_key, move->at[moment].value);
		out_json_number(json, "place", move_place(move, moment));
		out_json_close(json);
	}
	out_json_number(json, "overtook", (double)move->overtook);
}

static void write_order(struct out_json *json, const struct whatif *whatif,
			const struct user_order *order)
{
	for (size_t i = 0; i < order->users.count; i++) {
		const struct move *move = &order->users.items[i];
		enum before_after moment = whatif_moment(move);
		const struct assoc *assoc =
			&whatif->model[moment]->assocs[move->row[moment]];

		out_json_object(json, NULL);
		out_json_string(json, "account", assoc->account);
		out_json_string(json, "user", assoc->user);
		out_json_string(json, "partition", assoc->partition);
		out_json_string(json, "ranked_in", order->partition);
		write_positions(json, move, "fairshare");
		out_json_close(json);
	}
}

static void write_job_moves(struct out_json *json, const struct whatif *whatif)
{
	out_json_array(json, "job_moves");
	for (size_t i = 0; i < whatif->jobs.count; i++) {
		const struct move *move = &whatif->jobs.items[i];
		int partition = move->at[whatif_moment(move)].group;
		const struct model *model = whatif->model[whatif_moment(move)];

		out_json_object(json, NULL);
		out_json_string(json, "id", whatif_job_id(whatif, move));
		out_json_string(json, "partition",
				model_partition_name(model, partition));
		write_positions(json, move, "priority");
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_ids(struct out_json *json, const char *key,
		      const struct whatif *whatif,
		      const struct job_rows_found *jobs)
{
	out_json_array(json, key);
	for (size_t i = 0; i < jobs->count; i++)
		out_json_string(json, NULL,
				whatif->model[AFTER]->jobs[jobs->rows[i]].id);
	out_json_close(json);
}

static void write_plans(struct out_json *json, const struct whatif *whatif)
{
	static const char *const fates[] = {
		[PLAN_FITS] = "fits",         [PLAN_WAITS] = "waits",
		[PLAN_OVERRUNS] = "overruns", [PLAN_REFUSED] = "refused",
		[PLAN_NEVER] = "never",
	};

	out_json_array(json, "planned");
	for (size_t i = 0; i < whatif->edit.planned_count; i++) {
		const struct plan *plan = &whatif->plans[i];

		out_json_object(json, NULL);
		out_json_string(json, "id",
				plan->job->queued ? plan->job->job.id : NULL);
		out_json_string(json, "account", plan->job->job.account);
		out_json_string(json, "user", plan->job->job.user);
		out_json_number(json, "gpu_hours", plan->gpu_hours);
		out_json_number(json, "cpu_hours", plan->cpu_hours);
		out_json_string(json, "fate", fates[plan->fate]);
		if (plan->fate < PLAN_WAITS ||
		    plan->limit.kind == LIMIT_KIND_COUNT) {
			out_json_string(json, "limit", NULL);
		} else {
			out_json_object(json, "limit");
			limit_json(json, whatif->race[AFTER].waits,
				   &plan->limit);
			out_json_number(json, "requested",
					plan->limit.requested);
			out_json_close(json);
		}
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_solution(struct out_json *json,
			   const struct whatif_answer *answer)
{
	const struct model *model = answer->whatif->model[AFTER];
	const struct solution *solution = answer->solution;

	out_json_object(json, "solution");
	out_json_string(json, "name",
			lookup_label(model, solution->subject).text);
	out_json_string(json, "pass",
			lookup_label(model, solution->rival).text);
	out_json_bool(json, "ahead", solution->ahead_now);
	out_json_number(json, "shares_needed", solution->shares);
	out_json_close(json);
}

void whatif_json(struct output *out, const struct whatif_answer *answer)
{
	const struct whatif *whatif = answer->whatif;
	struct scores_json scored = { .fit = answer->fit,
				      .model = whatif->model[AFTER],
				      .scores = whatif->scores[AFTER],
				      .reranked = whatif->reranked };
	struct out_json *json = out_json_begin(out);
	struct notes notes = { .out = out, .json = json };
	OPENING(opening);

	whatif_open(&opening, answer);
	out_json_string(json, "summary", opening.lead.text);
	out_json_string(json, "reasons", opening.reasons.text);
	scores_json_algorithm(json, &scored);
	out_json_string(json, "algorithm_before",
			algorithm_name(whatif->policy[BEFORE].algorithm));
	if (answer->solution)
		write_solution(json, answer);
	scores_json_assocs(json, &scored);
	scores_json_jobs(json, &scored);
	out_json_array(json, "user_moves");
	for (size_t i = 0; i < whatif->order_count; i++)
		write_order(json, whatif, &whatif->orders[i]);
	out_json_close(json);
	write_job_moves(json, whatif);
	write_ids(json, "freed", whatif, &whatif->freed);
	write_ids(json, "stopped", whatif, &whatif->stopped);
	write_plans(json, whatif);
	out_json_array(json, "notes");
	whatif_notes(&notes, answer);
	out_json_close(json);
	out_json_end(json);
}
