#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "render/output/scores_json.h"

static void emit_check(struct emitter *json, bool checked, bool missed)
{
	emit_string(json, "check",
		    missed    ? "mismatch"
		    : checked ? "match"
			      : NULL);
}

static void assoc_keys(struct emitter *json, size_t assoc, const void *context)
{
	const struct replay *replay = context;
	const struct node *node = &replay->fit->detail->nodes[assoc];

	emit_number(json, "recomputed_fairshare",
		    replay_share(replay, assoc, SHARE_FAIRSHARE).recomputed);
	if (replay->pbs) {
		const struct standing *standing =
			&ranking_standings(replay->pbs)[assoc];

		emit_number(json, "fairshare_perc", standing->shares);
		emit_number(json, "fairshare_tree_usage",
			    assoc ? standing->effective_usage : NAN);
		emit_number(json, "fairshare_factor",
			    assoc ? standing->factor : NAN);
	}
	emit_string(json, "basis", basis_name(node->basis));
	emit_check(json, node->checked, node->missed);
}

static void job_keys(struct emitter *json, size_t job, const void *context)
{
	const struct replay *replay = context;
	const struct job_fit *fitted = &replay->fit->detail->jobs[job];

	emit_object(json, "basis");
	for (int term = 0; term <= TERM_FORMULA; term++)
		emit_string(json, term_name(term),
			    basis_name(fit_term_basis(replay->fit, job, term)));
	emit_string(json, "priority",
		    basis_name(replay_job(replay, job, JOB_PRIORITY).basis));
	emit_close(json);
	emit_check(json, fitted->checked, fitted->missed);
}

static void emit_miss(struct emitter *json, const struct comparison *figure,
		      const char *job, const char *association)
{
	if (!figure->missed)
		return;
	emit_object(json, NULL);
	emit_string(json, "job", job);
	emit_string(json, "association", association);
	emit_string(json, "figure", figure->name);
	emit_number(json, "recorded", figure->recorded);
	emit_number(json, "recomputed", figure->recomputed);
	emit_close(json);
}

static void emit_misses(struct emitter *json, const struct replay *replay)
{
	const struct snapshot *snapshot = replay->fit->snapshot;
	const struct model *model = replay->fit->model;

	emit_array(json, "mismatches");
	for (size_t i = 0; i < snapshot->conflict_count && i < CONFLICTS_KEPT;
	     i++) {
		const struct conflict *conflict = &snapshot->conflicts[i];
		struct comparison figure = { conflict->what,
					     conflict->values[1],
					     conflict->values[0],
					     .missed = true };

		emit_miss(json, &figure, NULL, NULL);
	}
	for (size_t i = 0; i < model->assoc_count; i++) {
		for (int which = 0; replay->fit->detail->nodes[i].missed &&
				    which < SHARE_FIGURES;
		     which++) {
			struct comparison figure =
				replay_share(replay, i, which);

			emit_miss(json, &figure, NULL,
				  who_label(model, (int)i).text);
		}
	}
	for (size_t i = 0; i < model->job_count; i++) {
		for (int which = 0;
		     replay->fit->detail->jobs[i].missed && which < JOB_FIGURES;
		     which++) {
			struct comparison figure = replay_job(replay, i, which);

			emit_miss(json, &figure, model->jobs[i].id,
				  who_owner(model, &model->jobs[i]).text);
		}
	}
	emit_close(json);
}

static void emit_settings(struct emitter *json, const struct replay *replay)
{
	struct fitted_setting setting;

	emit_array(json, "settings");
	for (size_t cursor = 0;
	     replay_next_setting(replay, &cursor, &setting);) {
		emit_object(json, NULL);
		emit_string(json, "name", setting.name);
		emit_string(json, "value", setting.value);
		emit_string(json, "basis", basis_name(setting.basis));
		emit_number(json, "least", span_whole(setting.span).low);
		emit_number(json, "most", span_whole(setting.span).high);
		emit_close(json);
	}
	emit_close(json);
}

static void emit_quirks(struct emitter *json, const struct replay *replay)
{
	emit_array(json, "quirks");
	for (int quirk = 0; quirk < QUIRK_COUNT; quirk++) {
		if (!replay->quirks[quirk])
			continue;
		emit_object(json, NULL);
		emit_string(json, "id", quirk_id(quirk));
		emit_string(json, "message", quirk_message(quirk));
		emit_close(json);
	}
	emit_close(json);
}

static void emit_summary(struct emitter *json, const struct replay *replay)
{
	const struct fit *fit = replay->fit;

	emit_string(json, "verdict", verdict_name(replay->verdict));
	emit_string(json, "algorithm",
		    replay_knows_algorithm(replay)
			    ? algorithm_name(fit->policy->algorithm)
			    : NULL);
	emit_array(json, "also_fits");
	for (int algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++)
		if (fit->rivals & BIT(algorithm))
			emit_string(json, NULL, algorithm_name(algorithm));
	emit_close(json);
	emit_bool(json, "partial", fit->partial);
	emit_bool(json, "estimate", fit_is_estimate(fit, fit->policy));
	emit_number(json, "checked", (double)replay->checked);
	emit_number(json, "last_pass",
		    fit->now == BASIS_ESTIMATED ? NAN : fit->model->now);
}

void replay_emit(struct output *out, const struct replay *replay)
{
	struct emitter *json = emit_begin(out);
	struct remarks to = { out, json };
	struct scored scored = { replay->fit,    replay->fit->model,
				 replay->scores, assoc_keys,
				 job_keys,       replay };

	emit_summary(json, replay);
	emit_array(json, "explanation");
	replay_say_verdict(&to, replay);
	replay_say_why(&to, replay);
	emit_close(json);
	emit_array(json, "notes");
	replay_say_notes(&to, replay);
	emit_close(json);
	emit_array(json, "ask_for");
	replay_say_wants(&to, replay);
	emit_close(json);
	emit_quirks(json, replay);
	emit_settings(json, replay);
	emit_misses(json, replay);
	scored_emit_assocs(json, &scored);
	scored_emit_jobs(json, &scored);
	emit_end(json);
}
