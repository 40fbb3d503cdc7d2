#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>
#include <string.h>

#include "render/output/table.h"
#include "util/array.h"

#define SIDES_SHOWN 6

bool explain_is_estimate(const struct explanation *explanation)
{
	const struct fit *fit = explanation->fit;

	if (!explanation->query.as_recorded)
		return fit_is_estimate(fit, explanation->policy);
	for (size_t i = 0; i < explanation->side_count; i++) {
		const struct explained *side = &explanation->sides[i];

		if (side->assoc >= 0 && !isnan(side->factor) &&
		    fit_fairshare_basis(fit, side->assoc) == BASIS_ESTIMATED)
			return true;
	}
	return false;
}

/* Leave out what is 0 for every job in sight. */
static bool is_in_play(const struct explained *side, enum term term)
{
	return side->shown.points[term] != 0 || side->range[term].least < 0 ||
	       side->range[term].most > 0;
}

static bool has_terms(const struct explained *side)
{
	for (enum term term = 0; term < TERM_COUNT; term++)
		if (fabs(side->shown.points[term]) > 0)
			return true;
	return false;
}

static void show_terms(struct output *out,
		       const struct explanation *explanation,
		       const struct explained *side)
{
	const struct policy *policy = explanation->policy;
	const struct terms *terms = &explanation->scores->jobs[side->job];
	const struct table_column columns[] = {
		{ "TERM", COLUMN_TEXT, false },
		{ "POINTS", COLUMN_NUMBER, false },
		{ "SHARE", COLUMN_NUMBER, false },
		{ "FACTOR", COLUMN_NUMBER, false },
		{ "WEIGHT", COLUMN_NUMBER, false },
		{ "QUEUE_LOWEST", COLUMN_NUMBER, false },
		{ "QUEUE_HIGHEST", COLUMN_NUMBER, false },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (enum term term = 0; term < TERM_COUNT; term++) {
		double factor = NAN, weight = NAN;

		if (term < TERM_WEIGHTED) {
			factor = terms->factor[term];
			weight = policy->weight[term];
		} else if (term == TERM_TURN) {
			weight = policy->turn_weight;
			factor = side->shown.points[term] / weight;
		}
		if (!is_in_play(side, term) || !table_row(table))
			continue;
		table_text(table, term_name(term));
		table_number(table, side->shown.points[term], 0);
		table_text(table, word_percent(shown_priority_share(
						       &side->shown, term))
					  .text);
		table_text(table, word_factor(factor).text);
		table_number(table, weight, 0);
		table_number(table, side->range[term].least, 0);
		table_number(table, side->range[term].most, 0);
	}
	table_row(table);
	table_text(table, "priority");
	table_number(table, side->shown.priority, 0);
	table_end(table);
}

static void put_pair(struct table *table, const char *name, double first,
		     double second)
{
	table_row(table);
	table_text(table, name);
	table_number(table, first, 0);
	table_number(table, second, 0);
	table_number(table, first - second, 0);
}

static void show_both_terms(struct output *out,
			    const struct explanation *explanation)
{
	const struct explained *a = &explanation->sides[0],
			       *b = &explanation->sides[1];
	const struct table_column columns[] = {
		{ "TERM", COLUMN_TEXT, false },
		{ a->row->id, COLUMN_NUMBER, false },
		{ b->row->id, COLUMN_NUMBER, false },
		{ "DIFFERENCE", COLUMN_NUMBER, false },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (enum term term = 0; term < TERM_COUNT; term++) {
		if (a->shown.points[term] == 0 && b->shown.points[term] == 0)
			continue;
		put_pair(table, term_name(term), a->shown.points[term],
			 b->shown.points[term]);
		if (term == explanation->outcome.term)
			table_tone(table, TONE_WARNING);
	}
	put_pair(table, "priority", a->shown.priority, b->shown.priority);
	if (a->in_queue.competes && b->in_queue.competes && a->in_queue.place &&
	    b->in_queue.place) {
		table_row(table);
		table_text(table, "place");
		table_number(table, (double)a->in_queue.place, 0);
		table_number(table, (double)b->in_queue.place, 0);
	}
	table_end(table);
}

static void show_rows(struct output *out, const struct explanation *explanation)
{
	static const struct table_column columns[] = {
		{ "JOBID", COLUMN_TEXT, false },
		{ "PARTITION", COLUMN_TEXT, false },
		{ "PRIORITY", COLUMN_NUMBER, false },
		{ "PLACE", COLUMN_NUMBER, false },
		{ "OF", COLUMN_NUMBER, false },
	};
	struct table *table;

	output_paragraph(out, "It is queued %zu times (--partition chooses):",
			 explanation->side_count);
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < explanation->side_count; i++) {
		const struct explained *side = &explanation->sides[i];
		const struct position_entry *position = &side->in_queue;

		if (!table_row(table))
			continue;
		table_text(table, side->row->id);
		table_text(table, side->partition);
		table_number(table, side->shown.priority, 0);
		table_number(table,
			     position->place ? (double)position->place : NAN,
			     0);
		table_number(table,
			     position->place ? (double)position->field : NAN,
			     0);
	}
	table_end(table);
}

/* A figure that the input does not show was only estimated. */
static void put_step(struct table *table, const struct fit *fit,
		     const struct path_step *step)
{
	const struct assoc *assoc = &fit->model->assocs[step->assoc];
	const struct standing *standing = &step->standing;

	table_text(table, assoc->user ? assoc->user : assoc->account);
	if (assoc->uses_parent)
		table_text(table, "parent");
	else
		table_number(table,
			     step->assoc ? fit_given_shares(fit, step->assoc)
					 : NAN,
			     0);
	table_number(table, step->usage, 0);
	table_text(table, word_factor(standing->level_fs).text);
	if (step->place)
		table_format(table, "%zu/%zu%s", step->place, step->rivals,
			     step->rivals_unseen ? "+" : "");
	else
		table_text(table, NULL);
	table_number(table, (double)step->waiting_users, 0);
	table_text(table, word_factor(standing->tickets).text);
	table_text(table, word_factor(standing->band_low).text);
	table_text(table, word_factor(standing->band_high).text);
	table_text(table, word_factor(standing->effective_usage).text);
	table_text(table, word_factor(step->perc).text);
	table_text(table, word_factor(step->tree_usage).text);
	table_text(table, word_factor(step->pbs_factor).text);
}

static bool speaks_pbs(const struct explanation *explanation)
{
	const char *formula = explanation->policy->formula;

	return strstr(formula, "fairshare_") ||
	       strstr(formula, "fair_share_") ||
	       (explanation->fit->snapshot->seen & SEEN_PBS);
}

static void show_path(struct output *out, const struct explanation *explanation,
		      const struct explained *side)
{
	enum algorithm algorithm = explanation->policy->algorithm;
	const struct algorithm_traits *traits = explanation->traits;
	bool pbs = speaks_pbs(explanation);
	bool own = !pbs || algorithm != ALGORITHM_CLASSIC;
	const struct table_column columns[] = {
		{ "NAME", COLUMN_TREE, false },
		{ "SHARES", COLUMN_NUMBER, false },
		{ "USAGE", COLUMN_NUMBER, false },
		{ "LEVEL_FS", COLUMN_NUMBER, !own },
		{ "PLACE", COLUMN_NUMBER, !own },
		{ "WAITING", COLUMN_NUMBER, !traits->needs_activity },
		{ "TICKETS", COLUMN_NUMBER, !traits->has_tickets },
		{ "BAND_LOW", COLUMN_NUMBER, !traits->splits_band },
		{ "BAND_HIGH", COLUMN_NUMBER, !traits->splits_band },
		{ "EFFECTIVE_USAGE", COLUMN_NUMBER,
		  !own || !traits->uses_dampening },
		{ "PERC", COLUMN_NUMBER, !pbs },
		{ "TREE_USAGE", COLUMN_NUMBER, !pbs },
		{ "PBS_FACTOR", COLUMN_NUMBER, !pbs },
		{ "FACTOR", COLUMN_NUMBER, !own },
	};
	struct table *table;

	output_paragraph(out,
			 "From the root to %s, under %s%s%s:", side->name.text,
			 algorithm_name(algorithm),
			 side->tres[0] ? " on the usage of " : "", side->tres);
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < side->path.count; i++) {
		const struct path_step *step = &side->path.steps[i];
		double factor = i ? step->standing.factor : NAN;

		if (!table_row_at(table, i))
			continue;
		put_step(table, explanation->fit, step);
		table_text(table,
			   word_factor(step->assoc == side->assoc ? side->factor
								  : factor)
				   .text);
	}
	table_end(table);
}

static void note_on_side(struct notes *notes,
			 const struct explanation *explanation,
			 const struct explained *side)
{
	const struct job *job = side->row;
	const struct snapshot *snapshot = explanation->fit->snapshot;
	const char *name = side->job_name.text;
	enum term remainder = side->shown.remainder;

	if (strpbrk(name, "_+") && strcmp(name, job->id) != 0)
		notes_add(notes, "Slurm lists %s under job id %s.", name,
			  job->id);
	if (side->in_queue.competes && side == explanation->sides &&
	    !snapshot->limits && (enforcement_of(snapshot) & ENFORCE_LIMITS) &&
	    snapshot_setting(snapshot, "AccountingStorageEnforce"))
		notes_add(notes, "The cluster enforces limits, which the input "
				 "does not show. One may stop this job, "
				 "or jobs ahead of it, whatever their places; "
				 "'scontrol -o show assoc_mgr' would tell.");
	if (remainder == TERM_TRES && job->recorded &&
	    (job->recorded->cut & CUT_TRES))
		notes_add(
			notes,
			"sprio cut the TRES term of job %s short: what is cut "
			"off is not zero, "
			"and %.0f is what the other terms leave of the "
			"priority. "
			"sprio -o with a wider %%T shows it.",
			job->id, side->shown.points[remainder]);
	else if (remainder != TERM_COUNT)
		notes_add(notes,
			  "The %s term of job %s is not shown in full; %.0f is "
			  "what the others leave of its priority.",
			  prose_term(remainder), job->id,
			  side->shown.points[remainder]);
}

void explain_notes(struct notes *notes, const struct explanation *explanation)
{
	const struct explain_query *query = &explanation->query;
	const struct explained *sides = explanation->sides;
	size_t count = query->rival ? 2 : 1;
	struct missing_input missing = explanation->missing;
	bool has_path = false;

	for (enum term term = 0; term < TERM_COUNT; term++) {
		bool lacking = false;

		for (size_t i = 0; i < count; i++)
			lacking |=
				sides[i].row &&
				isnan(sides[i].shown.points[term]) &&
				(query->rival ||
				 !explain_needs_sprio(explanation, &sides[i]));
		if (!lacking && (term != TERM_LIFT || query->as_recorded))
			missing.jobs[term] = 0;
	}
	notes_on_fairshare_by(notes, explanation->model, explanation->policy);
	notes_on_needs(notes, &missing);
	for (size_t i = 0; i < count; i++) {
		has_path |= sides[i].assoc >= 0;
		if (sides[i].row)
			note_on_side(notes, explanation, &sides[i]);
	}
	if (!query->of_job && !query->partition &&
	    !explanation->outcome.by_jobs &&
	    explanation->policy->fairshare_by[0])
		notes_add(notes, "This is the ranking on RawUsage; --partition "
				 "chooses one of FairShareBy's.");
	if (explain_is_estimate(explanation) ||
	    (has_path && explanation->fit->lacks_shares))
		notes_on_estimate(notes, explanation->fit);
	notes_on_input(notes, explanation->fit);
}

static void show_figures(struct output *out,
			 const struct explanation *explanation)
{
	const struct explain_query *query = &explanation->query;
	const struct explained *sides = explanation->sides;
	size_t count =
		query->of_job && !query->rival ? 1 : explanation->side_count;

	if (explanation->outcome.by_jobs)
		show_both_terms(out, explanation);
	else if (count == 1 && sides->job >= 0 &&
		 sides->row->phase < PHASE_HELD &&
		 !sides->row->fixed_priority &&
		 (has_terms(sides) ||
		  !explain_needs_sprio(explanation, sides) ||
		  out->format == FORMAT_PARSABLE))
		show_terms(out, explanation, sides);
	if (count < explanation->side_count)
		show_rows(out, explanation);
	for (size_t i = 0; i < count; i++) {
		if (i == SIDES_SHOWN && !out->all_rows &&
		    out->format == FORMAT_TEXT) {
			output_paragraph(out, "%zu more; --all shows them.",
					 count - i);
			break;
		}
		if (sides[i].assoc >= 0 &&
		    (!i || sides[i].assoc != sides[0].assoc))
			show_path(out, explanation, &sides[i]);
	}
}

void explain_render(struct output *out, const struct explanation *explanation)
{
	struct notes notes = { .out = out };
	OPENING(words);

	explain_word(&words, explanation);
	if (out->format == FORMAT_JSON) {
		explain_json(out, explanation, &words);
		return;
	}
	opening_print(out, &words);
	show_figures(out, explanation);
	explain_notes(&notes, explanation);
}
