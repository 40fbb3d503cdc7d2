/* An explanation as JSON. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>

static void emit_place(struct emitter *json, const char *key,
		       const struct rung *rung)
{
	emit_object(json, key);
	emit_number(json, "place", rung->place ? (double)rung->place : NAN);
	emit_number(json, "of", rung->place ? (double)rung->field : NAN);
	emit_close(json);
}

static void emit_terms(struct emitter *json, const char *key,
		       const double *points)
{
	emit_object(json, key);
	for (enum term term = 0; term < TERM_COUNT; term++)
		emit_number(json, term_name(term), points[term]);
	emit_close(json);
}

static void emit_job(struct emitter *json,
		     const struct explanation *explanation,
		     const struct side *side)
{
	static const char *const phases[] = { "eligible", "deferred", "held",
					      "running", "finished" };
	const struct job *job = &explanation->fit->model->jobs[side->job];

	emit_object(json, "job");
	emit_string(json, "id", job->id);
	emit_string(json, "partition", explain_partition(explanation, side));
	emit_string(json, "state", phases[job->phase]);
	emit_string(json, "reason",
		    job->recorded ? job->recorded->listing->reason : NULL);
	emit_number(json, "priority", side->reading.priority);
	emit_terms(json, "points", side->reading.points);
	emit_place(json, "in_queue", &side->in_queue);
	emit_close(json);
}

static void emit_step(struct emitter *json, const struct fit *fit,
		      const struct path_step *step, double factor)
{
	const struct assoc *assoc = &fit->model->assocs[step->assoc];
	const struct standing *standing = &step->standing;
	bool has_shares =
		step->assoc && !assoc->uses_parent && !fit->lacks_shares;

	emit_object(json, NULL);
	emit_string(json, "account", assoc->account);
	emit_string(json, "user", assoc->user);
	emit_number(json, "raw_shares", has_shares ? assoc->shares : NAN);
	emit_number(json, "usage", step->usage);
	emit_number(json, "level_fs", standing->level_fs);
	emit_number(json, "waiting_users", (double)step->waiting_users);
	emit_number(json, "tickets", standing->tickets);
	emit_number(json, "band_low", standing->band_low);
	emit_number(json, "band_high", standing->band_high);
	emit_number(json, "fairshare", factor);
	emit_number(json, "fairshare_perc", step->perc);
	emit_number(json, "fairshare_tree_usage", step->tree_usage);
	emit_number(json, "fairshare_factor", step->pbs_factor);
	emit_close(json);
}

static void emit_side(struct emitter *json,
		      const struct explanation *explanation,
		      const struct side *side)
{
	emit_object(json, NULL);
	emit_string(json, "name", explain_name(explanation, side).text);
	emit_number(json, "fairshare", side->factor);
	emit_place(json, "among_users", &side->among_all);
	emit_place(json, "among_waiting_users", &side->among_waiting);
	if (side->job >= 0)
		emit_job(json, explanation, side);
	else
		emit_string(json, "job", NULL);
	emit_array(json, "path");
	for (size_t i = 0; i < side->path.count; i++) {
		const struct path_step *step = &side->path.steps[i];

		emit_step(json, explanation->fit, step,
			  step->assoc == side->assoc ? side->factor
						     : step->standing.factor);
	}
	emit_close(json);
	emit_close(json);
}

static void emit_contest(struct emitter *json,
			 const struct explanation *explanation)
{
	const struct contest *contest = &explanation->contest;
	const struct explain_query *query = &explanation->query;
	const struct ranking *ranking =
		scorer_ranking(explanation->scores->scorer, -1);
	int parent = contest->fork[0] < 0
			     ? -1
			     : ranking_parent(ranking, contest->fork[0]);
	const char *const names[] = { NULL, query->subject, query->rival };

	emit_string(json, "winner", names[contest->winner + 1]);
	emit_string(json, "decided_by",
		    contest->term == TERM_COUNT ? NULL
						: term_name(contest->term));
	emit_terms(json, "margins", contest->gap);
	emit_string(json, "paths_part_below",
		    parent < 0
			    ? NULL
			    : explanation->fit->model->assocs[parent].account);
}

void explain_emit(struct output *out, const struct explanation *explanation,
		  const struct explain_words *words)
{
	struct emitter *json = emit_begin(out);
	struct remarks remarks = { .out = out, .json = json };

	emit_string(json, "summary", words->lead.text);
	emit_string(json, "reasons", words->reasons.text);
	emit_string(
		json, "algorithm",
		explanation->fit->model->assoc_count
			? algorithm_name(explain_policy(explanation)->algorithm)
			: NULL);
	emit_bool(json, "estimate", explain_is_estimate(explanation));
	if (explanation->query.rival)
		emit_contest(json, explanation);
	emit_array(json, "subjects");
	for (size_t i = 0; i < explanation->side_count; i++)
		emit_side(json, explanation, &explanation->sides[i]);
	emit_close(json);
	emit_array(json, "notes");
	explain_remarks(&remarks, explanation);
	emit_close(json);
	emit_end(json);
}
