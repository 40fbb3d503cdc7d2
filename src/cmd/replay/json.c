#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "render/output/scores_json.h"

static void write_check(struct out_json *json, bool checked, bool missed)
{
	out_json_string(json, "check",
			missed    ? "mismatch"
			: checked ? "match"
				  : NULL);
}

static void assoc_keys(struct out_json *json, size_t assoc, const void *context)
{
	const struct replay *replay = context;
	const struct assoc_finding *finding = &replay->assocs[assoc];

	out_json_number(
		json, "recomputed_fairshare",
		replay_share(replay, assoc, SHARE_FAIRSHARE).recomputed);
	if (replay->pbs) {
		const struct standing *standing =
			&ranking_standings(replay->pbs)[assoc];

		out_json_number(json, "fairshare_perc", standing->shares);
		out_json_number(json, "fairshare_tree_usage",
				assoc ? standing->effective_usage : NAN);
		out_json_number(json, "fairshare_factor",
				assoc ? standing->factor : NAN);
	}
	out_json_string(
		json, "basis",
		basis_name(fit_fairshare_basis(replay->fit, (int)assoc)));
	write_check(json, finding->checked, finding->missed);
}

static void job_keys(struct out_json *json, size_t job, const void *context)
{
	const struct replay *replay = context;
	const struct job_finding *finding = &replay->jobs[job];

	out_json_object(json, "basis");
	for (int term = 0; term <= TERM_FORMULA; term++)
		out_json_string(
			json, term_name(term),
			basis_name(fit_term_basis(replay->fit, job, term)));
	out_json_string(
		json, "priority",
		basis_name(replay_job(replay, job, JOB_PRIORITY).basis));
	out_json_close(json);
	write_check(json, finding->checked, finding->missed);
}

static void write_miss(struct out_json *json, const struct comparison *figure,
		       const char *job, const char *association)
{
	if (!figure->missed)
		return;
	out_json_object(json, NULL);
	out_json_string(json, "job", job);
	out_json_string(json, "association", association);
	out_json_string(json, "figure", figure->name);
	out_json_number(json, "recorded", figure->recorded);
	out_json_number(json, "recomputed", figure->recomputed);
	out_json_close(json);
}

static void write_misses(struct out_json *json, const struct replay *replay)
{
	const struct snapshot *snapshot = replay->fit->snapshot;
	const struct model *model = replay->fit->model;

	out_json_array(json, "mismatches");
	for (size_t i = 0; i < snapshot->conflict_count && i < CONFLICTS_KEPT;
	     i++) {
		const struct conflict *conflict = &snapshot->conflicts[i];
		struct comparison figure = { conflict->what,
					     conflict->values[1],
					     conflict->values[0],
					     .missed = true };

		write_miss(json, &figure, NULL, NULL);
	}
	for (size_t i = 0; i < model->assoc_count; i++) {
		for (int which = 0;
		     replay->assocs[i].missed && which < SHARE_FIGURES;
		     which++) {
			struct comparison figure =
				replay_share(replay, i, which);

			write_miss(json, &figure, NULL,
				   lookup_label(model, (int)i).text);
		}
	}
	for (size_t i = 0; i < model->job_count; i++) {
		for (int which = 0;
		     replay->jobs[i].missed && which < JOB_FIGURES; which++) {
			struct comparison figure = replay_job(replay, i, which);

			write_miss(json, &figure, model->jobs[i].id,
				   lookup_owner(model, &model->jobs[i]).text);
		}
	}
	out_json_close(json);
}

static void write_settings(struct out_json *json, const struct replay *replay)
{
	struct fitted_setting setting;

	out_json_array(json, "settings");
	for (size_t cursor = 0;
	     replay_next_setting(replay, &cursor, &setting);) {
		out_json_object(json, NULL);
		out_json_string(json, "name", setting.name);
		out_json_string(json, "value", setting.value);
		out_json_string(json, "basis", basis_name(setting.basis));
		out_json_number(json, "least",
				bounds_whole(setting.bounds).low);
		out_json_number(json, "most",
				bounds_whole(setting.bounds).high);
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_quirks(struct out_json *json, const struct replay *replay)
{
	out_json_array(json, "quirks");
	for (int quirk = 0; quirk < QUIRK_COUNT; quirk++) {
		if (!replay->found.quirks[quirk])
			continue;
		out_json_object(json, NULL);
		out_json_string(json, "id", quirk_id(quirk));
		out_json_string(json, "message", quirk_message(quirk));
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_summary(struct out_json *json, const struct replay *replay)
{
	const struct fit *fit = replay->fit;

	out_json_string(json, "verdict", verdict_name(replay->fit->verdict));
	out_json_string(json, "algorithm",
			replay_knows_algorithm(replay)
				? algorithm_name(fit->policy->algorithm)
				: NULL);
	out_json_array(json, "also_fits");
	for (int algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++)
		if (fit->rivals & BIT(algorithm))
			out_json_string(json, NULL, algorithm_name(algorithm));
	out_json_close(json);
	out_json_bool(json, "partial", fit->partial);
	out_json_bool(json, "estimate", fit_is_estimate(fit, fit->policy));
	out_json_number(json, "checked", (double)replay->found.checked);
	out_json_number(json, "last_pass",
			fit->now == BASIS_ESTIMATED ? NAN : fit->model->now);
}

void replay_json(struct output *out, const struct replay *replay)
{
	struct out_json *json = out_json_begin(out);
	struct notes to = { out, json };
	struct scores_json scored = { replay->fit,    replay->fit->model,
				      replay->scores, assoc_keys,
				      job_keys,       replay };

	write_summary(json, replay);
	out_json_array(json, "explanation");
	replay_say_verdict(&to, replay);
	replay_say_why(&to, replay);
	out_json_close(json);
	out_json_array(json, "notes");
	replay_say_notes(&to, replay);
	out_json_close(json);
	out_json_array(json, "ask_for");
	replay_say_wants(&to, replay);
	out_json_close(json);
	write_quirks(json, replay);
	write_settings(json, replay);
	write_misses(json, replay);
	scores_json_assocs(json, &scored);
	scores_json_jobs(json, &scored);
	out_json_end(json);
}
