/* Recorded beside recomputed. */
#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>

#include "analysis/lookup.h"
#include "render/output/prose.h"
#include "render/output/scores_json.h"
#include "render/output/table.h"
#include "util/array.h"

static void check_cell(struct table *table, bool checked, bool missed)
{
	table_text(table, missed ? "MISMATCH" : checked ? "ok" : NULL);
	table_tone(table, missed ? TONE_BAD : TONE_GOOD);
}

static void print_settings(struct output *out, const struct replay *replay)
{
	static const struct table_column columns[] = { { "Setting" },
						       { "Value" },
						       { "Basis" } };
	const struct fit *fit = replay->fit;
	struct fitted_setting setting;
	size_t cursor = 0;

	if (!replay_next_setting(replay, &cursor, &setting))
		return;

	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	do {
		struct bounds bounds = bounds_whole(setting.bounds);

		table_row(table);
		table_text(table, setting.name);
		table_text(table, setting.value);
		if (bounds.low < bounds.high)
			table_format(table, "%s; %.0f to %.0f would fit",
				     basis_name(setting.basis), bounds.low,
				     bounds.high);
		else
			table_text(table, basis_name(setting.basis));
	} while (replay_next_setting(replay, &cursor, &setting));
	if (!isnan(fit->model->now)) {
		table_row(table);
		table_text(table, "Last pass");
		table_text(table, word_date(fit->model->now).text);
		table_text(table, basis_name(fit->now));
	}
	table_end(table);
}

/* With all set, every figure that is printed or recomputed. */
static void figure_row(struct table *table, const struct comparison *figure,
		       bool all, const char *job, const char *partition,
		       const char *owner)
{
	if (!(figure->missed ||
	      (all && (figure->checked || !isnan(figure->recorded)))) ||
	    !table_row(table))
		return;
	table_text(table, job);
	table_text(table, partition);
	table_text(table, owner);
	table_text(table, figure->name);
	table_number(table, figure->recorded,
		     figure->decimals > 1 ? figure->decimals : 0);
	table_number(table, figure->recomputed, figure->decimals);
	table_text(table, basis_name(figure->basis));
	check_cell(table, figure->checked, figure->missed);
}

static void print_figures(struct output *out, const struct replay *replay,
			  bool all)
{
	const struct model *model = replay->fit->model;
	const struct table_column columns[] = {
		{ "JobID", COLUMN_TEXT, !all && !model->job_count },
		{ "Partition", COLUMN_TEXT, !all && !model->job_count },
		{ "Association" },
		{ "Figure" },
		{ "Recorded", COLUMN_NUMBER },
		{ "Recomputed", COLUMN_NUMBER },
		{ "Basis", COLUMN_TEXT, !all },
		{ "Check" },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < model->assoc_count; i++) {
		if (!all && !replay->assocs[i].missed)
			continue;

		struct label label = lookup_label(model, (int)i);
		for (int which = 0; which < SHARE_FIGURES; which++) {
			struct comparison figure =
				replay_share(replay, i, which);

			figure_row(
				table, &figure,
				all && (which != SHARE_ORDER || figure.checked),
				NULL, NULL, label.text);
		}
	}
	for (size_t i = 0; i < model->job_count; i++) {
		if (!all && !replay->jobs[i].missed)
			continue;

		struct label label = lookup_owner(model, &model->jobs[i]);
		for (int which = 0; which < JOB_FIGURES; which++) {
			struct comparison figure = replay_job(replay, i, which);

			figure_row(table, &figure, all, model->jobs[i].id,
				   model_partition_name(
					   model, model->jobs[i].partition),
				   label.text);
		}
	}
	table_end(table);
}

static bool has_partitions(const struct model *model)
{
	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i].partition >= 0)
			return true;
	return false;
}

static void factor_row(struct table *table, const struct replay *replay,
		       size_t job)
{
	const struct model *model = replay->fit->model;
	struct comparison points = replay_job(replay, job, TERM_FAIRSHARE);

	table_text(table, lookup_owner(model, &model->jobs[job]).text);
	table_text(table,
		   model_partition_name(model, model->jobs[job].partition));
	table_number(table, replay->scores->jobs[job].factor[TERM_FAIRSHARE],
		     6);
	table_number(table, points.recorded, 0);
	table_number(table, points.recomputed, 0);
	table_text(table, basis_name(points.basis));
	check_cell(table, points.checked, points.missed);
}

/* Where sshare does not show the factor that jobs get. */
static void print_factors(struct output *out, const struct replay *replay)
{
	const struct table_column columns[] = {
		{ "Waiting user" },
		{ "Partition", COLUMN_TEXT,
		  !has_partitions(replay->fit->model) },
		{ "Factor", COLUMN_NUMBER },
		{ "FAIRSHARE", COLUMN_NUMBER },
		{ "Recomputed", COLUMN_NUMBER },
		{ "Basis" },
		{ "Check" },
	};
	struct table *table = NULL;

	for (size_t i = 0; i < replay->fit->model->job_count; i++) {
		if (!replay->jobs[i].shows_factor)
			continue;
		if (!table)
			table = table_begin(out, columns, COUNT_OF(columns));
		if (table_row(table))
			factor_row(table, replay, i);
	}
	if (table)
		table_end(table);
}

static void pbs_cells(struct table *table, const struct replay *replay, int i)
{
	const struct standing *standing = &ranking_standings(replay->pbs)[i];
	const struct assoc_finding *finding = &replay->assocs[i];

	table_number(
		table,
		replay_share(replay, (size_t)i, SHARE_NORM_SHARES).recorded, 5);
	table_number(table, standing->shares, 6);
	table_number(table, i ? standing->effective_usage : NAN, 6);
	table_number(table, i ? standing->factor : NAN, 6);
	check_cell(table, finding->checked, finding->missed);
}

static struct table *begin_assocs(struct output *out,
				  const struct replay *replay)
{
	static const struct table_column slurm[] = {
		{ "Association", COLUMN_TREE },
		{ "RawShares", COLUMN_NUMBER },
		{ "RawUsage", COLUMN_NUMBER },
		{ "FairShare", COLUMN_NUMBER },
		{ "Recomputed", COLUMN_NUMBER },
		{ "Basis" },
		{ "Check" },
	};
	static const struct table_column pbs[] = {
		{ "Entity", COLUMN_TREE },       { "Shares", COLUMN_NUMBER },
		{ "Usage", COLUMN_NUMBER },      { "Perc", COLUMN_NUMBER },
		{ "Recomputed", COLUMN_NUMBER }, { "TreeUsage", COLUMN_NUMBER },
		{ "Factor", COLUMN_NUMBER },     { "Check" },
	};

	return replay->pbs ? table_begin(out, pbs, COUNT_OF(pbs))
			   : table_begin(out, slurm, COUNT_OF(slurm));
}

static void assoc_row(struct table *table, const struct replay *replay, int i)
{
	const struct assoc *assoc = &replay->fit->model->assocs[i];
	const struct assoc_finding *finding = &replay->assocs[i];
	struct comparison factor =
		replay_share(replay, (size_t)i, SHARE_FAIRSHARE);
	enum basis basis = fit_fairshare_basis(replay->fit, i);
	bool guess = assoc_is_unseen(assoc);

	if (guess)
		table_text(table, UNSHOWN_ACCOUNT);
	else
		table_format(table, "%s%s%s",
			     assoc->user ? assoc->user : assoc->account,
			     assoc->partition ? ":" : "",
			     assoc->partition ? assoc->partition : "");
	if (assoc->uses_parent)
		table_text(table, "parent");
	else if (guess && bounds_known(finding->shares) &&
		 !replay->fit->lacks_shares)
		table_number(table, assoc->shares, 0);
	else
		table_number(table, i ? fit_given_shares(replay->fit, i) : NAN,
			     0);
	table_number(table, finding->usage, 0);
	if (replay->pbs) {
		pbs_cells(table, replay, i);
		return;
	}
	table_number(table, factor.recorded, 6);
	if (isnan(factor.recorded) && assoc->kind == KIND_USER &&
	    basis != BASIS_RECORDED &&
	    !fit_lacks_queue(replay->fit, replay->fit->policy)) {
		factor.recomputed = finding->factor;
		factor.basis = basis;
	}
	table_number(table, factor.recomputed, 6);
	table_text(table, (guess || (!assoc->recorded && replay->fit->partial))
				  ? (isnan(finding->usage) ? NULL : "estimated")
			  : factor.basis == BASIS_UNKNOWN
				  ? NULL
				  : basis_name(factor.basis));
	check_cell(table, finding->checked, finding->missed);
}

/* Rows that were added come last in the model, so walk the tree itself. */
static void print_assocs(struct output *out, const struct replay *replay)
{
	const struct model *model = replay->fit->model;
	SCRATCH(int, first, 2 * model->assoc_count);
	size_t depth = 0;

	out->failed |= !first;
	if (!first)
		return;

	int *next = first + model->assoc_count; /* 0 ends either list */
	for (int i = (int)model->assoc_count; i-- > 1;) {
		next[i] = first[model->assocs[i].parent];
		first[model->assocs[i].parent] = i;
	}

	struct table *table = begin_assocs(out, replay);
	int at = 0;
	do {
		if (table_row_at(table, depth))
			assoc_row(table, replay, at);
		if (first[at]) {
			at = first[at];
			depth++;
			continue;
		}
		for (; at && !next[at]; depth--)
			at = model->assocs[at].parent;
		at = next[at];
	} while (at);
	table_end(table);
}

static const char *basis_mark(enum basis basis)
{
	if (basis == BASIS_INFERRED || basis == BASIS_ESTIMATED)
		return "~";
	return basis == BASIS_RECORDED ? "=" : " ";
}

static void job_row(struct table *table, const struct replay *replay, size_t i)
{
	const struct model *model = replay->fit->model;
	const struct job_finding *finding = &replay->jobs[i];

	table_text(table, model->jobs[i].id);
	table_text(table,
		   model_partition_name(model, model->jobs[i].partition));
	table_text(table, lookup_owner(model, &model->jobs[i]).text);
	table_number(table, job_recorded_priority(&model->jobs[i]), 0);
	table_number(table, replay_job(replay, i, JOB_PRIORITY).recomputed, 0);
	for (int term = 0; term < TERM_COUNT; term++) {
		struct comparison points = replay_job(replay, i, term);

		if (isnan(points.recomputed))
			table_text(table, "? ");
		else
			table_format(table, "%.0f%s", points.recomputed,
				     points.missed ? "!"
						   : basis_mark(points.basis));
		if (points.missed)
			table_tone(table, TONE_BAD);
	}
	check_cell(table, finding->checked, finding->missed);
}

static void print_jobs(struct output *out, const struct replay *replay)
{
	const struct model *model = replay->fit->model;
	struct scores_json scored = { replay->fit, model, replay->scores };
	struct table_column columns[5 + TERM_COUNT + 1] = {
		{ "JobID" },
		{ "Partition", COLUMN_TEXT, !has_partitions(model) },
		{ "Association" },
		{ "PRIORITY", COLUMN_NUMBER },
		{ "Recomputed", COLUMN_NUMBER },
		[5 + TERM_COUNT] = { "Check" },
	};
	size_t listed = 0;

	for (int term = 0; term < TERM_COUNT; term++)
		columns[5 + term] = (struct table_column){
			replay_job(replay, 0, term).name, COLUMN_NUMBER,
			term != TERM_FAIRSHARE ||
				!fit_weighs_in_vain(replay->fit, term)
		};
	for (size_t i = 0; i < model->job_count; i++) {
		if (!scores_json_lists_job(&scored, i))
			continue;
		listed++;
		for (int term = 0; term < TERM_COUNT; term++)
			if (!(fabs(replay->scores->jobs[i].points[term]) < 0.5))
				columns[5 + term].hidden = false;
	}
	if (!listed)
		return;

	struct table *table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < model->job_count; i++)
		if (scores_json_lists_job(&scored, i) && table_row(table))
			job_row(table, replay, i);
	table_end(table);
	output_paragraph(
		out, "A term is recomputed unless it is marked: = taken as "
		     "recorded, ~ inferred or estimated, ! not as recorded.");
}

void replay_print_tables(struct output *out, const struct replay *replay)
{
	if (out->format == FORMAT_PARSABLE && replay->pbs) {
		print_assocs(out, replay);
		return;
	}
	if (out->format == FORMAT_PARSABLE) {
		print_figures(out, replay, true);
		return;
	}
	if (replay->found.missed)
		print_figures(out, replay, false);
	if (replay->fit->model->assoc_count)
		print_factors(out, replay);
	print_settings(out, replay);
	if (replay->fit->model->assoc_count)
		print_assocs(out, replay);
	if (replay->fit->model->job_count)
		print_jobs(out, replay);
}
