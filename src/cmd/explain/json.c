/* An explanation as JSON. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>

static void write_place(struct out_json *json, const char *key,
			const struct position_entry *position)
{
	out_json_object(json, key);
	out_json_number(json, "place",
			position->place ? (double)position->place : NAN);
	out_json_number(json, "of",
			position->place ? (double)position->field : NAN);
	out_json_close(json);
}

static void write_terms(struct out_json *json, const char *key,
			const double *points)
{
	out_json_object(json, key);
	for (enum term term = 0; term < TERM_COUNT; term++)
		out_json_number(json, term_name(term), points[term]);
	out_json_close(json);
}

static void write_job(struct out_json *json,
		      const struct explanation *explanation,
		      const struct explained *side)
{
	static const char *const phases[] = { "eligible", "deferred", "held",
					      "running", "finished" };
	const struct job *job = side->row;

	out_json_object(json, "job");
	out_json_string(json, "id", job->id);
	out_json_string(json, "partition", side->partition);
	out_json_string(json, "state", phases[job->phase]);
	out_json_string(json, "reason",
			job->recorded ? job->recorded->listing->reason : NULL);
	out_json_number(json, "priority", side->shown.priority);
	write_terms(json, "points", side->shown.points);
	write_place(json, "in_queue", &side->in_queue);
	out_json_bool(json, "in_race", side->in_queue.competes);
	out_json_bool(json, "never",
		      explanation->race.waits->rows[side->job].never);
	out_json_string(json, "costliest",
			side->costliest == TERM_COUNT
				? NULL
				: term_name(side->costliest));
	out_json_number(json, "ahead_by_tier",
			side->in_queue.competes ? (double)side->behind_tier
						: NAN);
	out_json_number(json, "start", side->start);
	out_json_close(json);
}

static void write_step(struct out_json *json, const struct fit *fit,
		       const struct path_step *step, double factor)
{
	const struct assoc *assoc = &fit->model->assocs[step->assoc];
	const struct standing *standing = &step->standing;
	bool has_shares = step->assoc && !assoc->uses_parent;

	out_json_object(json, NULL);
	out_json_string(json, "account", assoc->account);
	out_json_string(json, "user", assoc->user);
	out_json_number(json, "raw_shares",
			has_shares ? fit_given_shares(fit, step->assoc) : NAN);
	out_json_number(json, "usage", step->usage);
	out_json_number(json, "level_fs", standing->level_fs);
	out_json_number(json, "waiting_users", (double)step->waiting_users);
	out_json_number(json, "tickets", standing->tickets);
	out_json_number(json, "band_low", standing->band_low);
	out_json_number(json, "band_high", standing->band_high);
	out_json_number(json, "fairshare", factor);
	out_json_number(json, "fairshare_perc", step->perc);
	out_json_number(json, "fairshare_tree_usage", step->tree_usage);
	out_json_number(json, "fairshare_factor", step->pbs_factor);
	out_json_close(json);
}

static void write_side(struct out_json *json,
		       const struct explanation *explanation,
		       const struct explained *side)
{
	out_json_object(json, NULL);
	out_json_string(json, "name", side->name.text);
	out_json_number(json, "fairshare", side->factor);
	write_place(json, "among_users", &side->among_all);
	write_place(json, "among_waiting_users", &side->among_waiting);
	if (side->job >= 0)
		write_job(json, explanation, side);
	else
		out_json_string(json, "job", NULL);
	out_json_array(json, "path");
	for (size_t i = 0; i < side->path.count; i++) {
		const struct path_step *step = &side->path.steps[i];

		write_step(json, explanation->fit, step,
			   step->assoc == side->assoc ? side->factor
						      : step->standing.factor);
	}
	out_json_close(json);
	out_json_close(json);
}

static void write_outcome(struct out_json *json,
			  const struct explanation *explanation)
{
	const struct lead *outcome = &explanation->outcome;
	const struct explain_query *query = &explanation->query;
	const struct ranking *ranking =
		scorer_ranking(explanation->scores->scorer, -1);
	int parent = outcome->fork[0] < 0
			     ? -1
			     : ranking_parent(ranking, outcome->fork[0]);
	const char *const names[] = { NULL, query->subject, query->rival };

	out_json_string(json, "winner", names[outcome->winner + 1]);
	out_json_string(json, "decided_by",
			outcome->term == TERM_COUNT ? NULL
						    : term_name(outcome->term));
	out_json_string(json, "first_by_tier", names[outcome->by_tier + 1]);
	write_terms(json, "margins", outcome->gap);
	out_json_string(
		json, "paths_part_below",
		parent < 0 ? NULL : explanation->model->assocs[parent].account);
}

void explain_json(struct output *out, const struct explanation *explanation,
		  const struct opening *words)
{
	struct out_json *json = out_json_begin(out);
	struct notes notes = { .out = out, .json = json };

	out_json_string(json, "summary", words->lead.text);
	out_json_string(json, "reasons", words->reasons.text);
	out_json_string(json, "algorithm",
			explanation->model->assoc_count
				? algorithm_name(explanation->policy->algorithm)
				: NULL);
	out_json_bool(json, "estimate", explain_is_estimate(explanation));
	if (explanation->query.rival)
		write_outcome(json, explanation);
	out_json_array(json, "subjects");
	for (size_t i = 0; i < explanation->side_count; i++)
		write_side(json, explanation, &explanation->sides[i]);
	out_json_close(json);
	out_json_array(json, "notes");
	explain_notes(&notes, explanation);
	out_json_close(json);
	out_json_end(json);
}
