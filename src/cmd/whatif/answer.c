#include "config.h"

#include "cmd/whatif/answer.h"

#include <math.h>

#include "render/output/table.h"
#include "util/array.h"

#define JOBS_SHOWN 10
#define CLIMBERS_SHOWN 5
#define PASSED_SHOWN 3

static void put_places(struct table *table, const struct move *move)
{
	double before = move_place(move, BEFORE),
	       after = move_place(move, AFTER);

	table_number(table, before, 0);
	table_number(table, after, 0);
	if (islessgreater(before, after))
		table_tone(table, after < before ? TONE_GOOD : TONE_BAD);
}

static bool is_whole(const struct output *out)
{
	return out->all_rows || out->format == FORMAT_PARSABLE;
}

static bool is_of_interest(const struct move *move)
{
	return move->at[BEFORE].competes || move->at[AFTER].competes ||
	       move->row[BEFORE] < 0 || move->row[AFTER] < 0 ||
	       (move->named && move_changed(move));
}

static void show_climbers(struct output *out, const struct whatif *whatif,
			  const struct moves *users)
{
	const struct move *climbers[CLIMBERS_SHOWN], *passed[PASSED_SHOWN];
	size_t count = moves_select(users, NULL, climbers, COUNT_OF(climbers));

	if (count)
		output_paragraph(out, "Who overtakes whom:");
	for (size_t i = 0; i < count; i++) {
		size_t named = moves_select(users, climbers[i], passed,
					    COUNT_OF(passed));
		size_t more = climbers[i]->overtook - named;
		PROSE(names);

		for (size_t k = 0; k < named; k++)
			prose_add(&names, "%s%s",
				  prose_joint(k, named + (more > 0)),
				  whatif_user(whatif, passed[k]).text);
		if (more)
			prose_add(&names, " and %zu more", more);
		output_item(out, "%s passes %s",
			    whatif_user(whatif, climbers[i]).text, names.text);
	}
	if (users->climbers > count)
		output_item(out, "%zu more overtake someone",
			    users->climbers - count);
}

static void show_order(struct output *out, const struct whatif *whatif,
		       const struct user_order *order)
{
	const struct table_column columns[] = {
		{ "USER", COLUMN_TEXT, false },
		{ "PARTITION", COLUMN_TEXT, whatif->order_count == 1 },
		{ "FACTOR_BEFORE", COLUMN_NUMBER, false },
		{ "FACTOR_AFTER", COLUMN_NUMBER, false },
		{ "PLACE_BEFORE", COLUMN_NUMBER, false },
		{ "PLACE_AFTER", COLUMN_NUMBER, false },
	};
	const struct moves *users = &order->users;
	struct table *table;

	if (users->unknown == users->count ||
	    !(is_whole(out) || whatif_order_matters(whatif, order)))
		return;
	output_paragraph(out, "Fairshare of %s%s%s, largest moves first:",
			 whatif->has_queue && !is_whole(out)
				 ? "the waiting users (--all shows the others)"
				 : "all users",
			 order->partition          ? " in partition "
			 : whatif->order_count > 1 ? " on RawUsage"
						   : "",
			 order->partition ? order->partition : "");
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < users->count; i++) {
		const struct move *move = &users->items[i];

		if (!(is_whole(out) || is_of_interest(move)) ||
		    !table_row(table))
			continue;
		table_text(table, whatif_user(whatif, move).text);
		table_text(table, order->partition);
		table_text(table, word_factor(move->at[BEFORE].value).text);
		table_text(table, word_factor(move->at[AFTER].value).text);
		put_places(table, move);
	}
	table_end(table);
	show_climbers(out, whatif, users);
}

static void put_job(struct table *table, const struct whatif *whatif,
		    const struct move *move)
{
	enum before_after moment = whatif_moment(move);
	const struct model *model = whatif->model[moment];
	const struct job *job = &model->jobs[move->row[moment]];

	table_text(table, job->id);
	table_text(table, model_partition_name(model, job->partition));
	table_text(table, lookup_owner(model, job).text);
	table_number(table, move->at[BEFORE].value, 0);
	table_number(table, move->at[AFTER].value, 0);
	put_places(table, move);
}

static bool job_moves(const struct move *move)
{
	const struct position_entry *at = move->at;

	return move_changed(move) || at[BEFORE].place != at[AFTER].place ||
	       at[BEFORE].competes != at[AFTER].competes ||
	       isnan(at[BEFORE].value) != isnan(at[AFTER].value);
}

/* A short queue is shown whole; of a long one, the first few that move. */
static size_t count_shown(const struct output *out, const struct moves *jobs)
{
	size_t count = 0;

	if (is_whole(out) || jobs->count <= JOBS_SHOWN)
		return jobs->count;
	for (size_t i = 0; i < jobs->count && count < JOBS_SHOWN; i++)
		count += job_moves(&jobs->items[i]);
	return count;
}

static void show_jobs(struct output *out, const struct whatif *whatif)
{
	const struct table_column columns[] = {
		{ "JOBID", COLUMN_TEXT, false },
		{ "PARTITION", COLUMN_TEXT,
		  !whatif->model[AFTER]->partition_count },
		{ "USER", COLUMN_TEXT, false },
		{ "PRIORITY_BEFORE", COLUMN_NUMBER, false },
		{ "PRIORITY_AFTER", COLUMN_NUMBER, false },
		{ "PLACE_BEFORE", COLUMN_NUMBER, false },
		{ "PLACE_AFTER", COLUMN_NUMBER, false },
	};
	const struct moves *jobs = &whatif->jobs;
	size_t count = count_shown(out, jobs);
	struct table *table;

	if (!count || jobs->unknown == jobs->count ||
	    (!is_whole(out) && !jobs->changed && !whatif->edit.jobs_changed))
		return;
	if (count < jobs->count)
		output_paragraph(out,
				 "The %zu pending jobs that move most "
				 "(--all shows all):",
				 count);
	else
		output_paragraph(out, "Pending jobs, largest moves first:");
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0, left = count; left; i++) {
		if (count < jobs->count && !job_moves(&jobs->items[i]))
			continue;
		left--;
		if (table_row(table))
			put_job(table, whatif, &jobs->items[i]);
	}
	table_end(table);
}

static void show_solution(struct output *out,
			  const struct whatif_answer *answer)
{
	static const struct table_column columns[] = {
		{ "NAME", COLUMN_TEXT, false },
		{ "SHARES", COLUMN_NUMBER, false },
		{ "USAGE", COLUMN_NUMBER, false },
		{ "SHARES_NEEDED", COLUMN_NUMBER, false },
	};
	const struct model *model = answer->whatif->model[AFTER];
	const int rows[] = { answer->solution->subject,
			     answer->solution->rival };
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct assoc *assoc = &model->assocs[rows[i]];

		table_row(table);
		table_text(table, lookup_label(model, rows[i]).text);
		table_number(table, assoc->uses_parent ? NAN : assoc->shares,
			     0);
		table_number(table, assoc->usage, 0);
		table_number(table, i ? NAN : answer->solution->shares, 0);
	}
	table_end(table);
}

void whatif_tables(struct output *out, const struct whatif *whatif)
{
	for (size_t i = whatif->order_count; i-- > 0;)
		show_order(out, whatif, &whatif->orders[i]);
	show_jobs(out, whatif);
}

void whatif_render(struct output *out, const struct whatif_answer *answer)
{
	struct notes notes = { .out = out };
	OPENING(opening);

	if (out->format == FORMAT_JSON) {
		whatif_json(out, answer);
		return;
	}
	whatif_open(&opening, answer);
	opening_print(out, &opening);
	if (answer->solution)
		show_solution(out, answer);
	else
		whatif_tables(out, answer->whatif);
	whatif_notes(&notes, answer);
}
