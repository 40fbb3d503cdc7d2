#include "config.h"

#include "score/pass_job.h"

#include <math.h>
#include <stdlib.h>

#include "core/score/guard.h"

static bool is_sorted(const struct job_places *places)
{
	for (size_t i = 1; i < places->count; i++)
		if (places->items[i].part && places->items[i - 1].part &&
		    places->items[i].part->priority_tier >
			    places->items[i - 1].part->priority_tier)
			return false;
	return true;
}

int pass_job_copy(struct pass_job *entry, struct job_copy *batch,
		  const job_record_t *job, const struct scoring *scoring)
{
	const struct cluster_copy *view = scoring->view;
	const struct job_places *places = &batch->places;
	const uint32_t *array = NULL;
	struct job_scores *card;

	*entry = pass_job_of(job);
	if (job_copy_add(batch, view, job, scoring->now) ||
	    !(entry->card = card =
		      malloc(job_scores_bytes(view, places->count))))
		return -1;
	*card = (struct job_scores){
		.row_count = (uint32_t)places->count,
		.own = (uint32_t)places->own,
		.shape = places->shape,
		.column_bytes = (uint32_t)job_scores_column_bytes(view),
	};
	entry->fixed = job->direct_set_prio && job->priority;
	if (places->several) {
		entry->several = true;
		array = compat_priorities(job, places->count);
		entry->unsorted = COMPAT_SORTS_PARTITIONS && !is_sorted(places);
		entry->changed = !array || entry->unsorted ||
				 compat_priorities_outdated(job);
	}
	for (size_t i = 0; i < places->count; i++)
		card->rows[i].priority = array ? array[i] : 0;
	if (!array)
		card->rows[card->own].priority = job->priority;
	return 0;
}

static void count_fault(struct faults *faults, uint32_t id)
{
	if (faults->count && faults->last_id == id)
		return;
	if (!faults->count++)
		faults->first_id = id;
	faults->last_id = id;
}

/* As much of it as sprio's SITE can hold. */
static int32_t site_column(const struct terms *terms)
{
	const double most = NICE_OFFSET - 1;
	bool plain = terms->points[TERM_FORMULA] == 0 && !terms->overflowed;
	double site =
		plain ? terms->points[TERM_SITE] : terms_site_column(terms);

	return (int32_t)(site > most ? most : site > -most ? site : -most);
}

/* Set a row's moving columns and its priority. Returns whether that changed. */
static inline bool settle_row(const struct pass_job *entry,
			      struct card_row *row,
			      struct score_columns *columns,
			      const struct terms *terms,
			      struct scoring *scoring)
{
	uint32_t present = row->priority, floor = present;

	if (terms->overflowed)
		count_fault(&scoring->overflows, entry->id);
	if (terms->formula_failed)
		count_fault(&scoring->formula_faults, entry->id);
	columns->age[scoring->side] = terms->points[TERM_AGE];
	columns->fairshare[scoring->side] = terms->points[TERM_FAIRSHARE];
	columns->site[scoring->side] = site_column(terms);
	if (scoring->floor == FLOOR_NONE ||
	    (scoring->floor == FLOOR_UNLIFTED && present >= GUARD_PRIORITY))
		floor = 0;
	row->priority = policy_next_priority(&scoring->view->policy, floor,
					     terms->priority);
	return row->priority != present;
}

/* changed says whether a row has. */
static inline void settle(struct pass_job *entry, bool changed)
{
	const struct job_scores *card = entry->card;

	entry->priority = card->rows[card->own].priority;
	entry->changed =
		!entry->fixed &&
		(changed || job_scores_row_with(card, entry->before) < 0);
}

/* A job without an association, say, gets nothing for the terms that need one.
 */
static void drop_unknown_terms(struct terms *terms)
{
	for (int term = 0; term < TERM_COUNT; term++)
		if (isnan(terms->points[term]))
			terms->points[term] = 0;
	terms_add_up(terms);
}

static void fill_lasting(struct score_columns *columns,
			 const struct cluster_copy *view, const struct job *row,
			 const struct terms *terms, const double *tres_parts)
{
	columns->assoc = terms->points[TERM_ASSOC];
	columns->job_size = terms->points[TERM_JOB_SIZE];
	columns->partition = terms->points[TERM_PARTITION];
	columns->qos = terms->points[TERM_QOS];
	for (size_t i = 0; i < view->weighted_count; i++)
		columns->more[i] = 0;
	for (uint32_t i = 0; i < row->tres.count; i++) {
		int column = view->tres_columns[row->tres.items[i].id];

		if (column >= 0 && !isnan(tres_parts[i]))
			columns->more[column] = tres_parts[i];
	}
}

static bool score_row(struct pass_job *entry, size_t at, const struct job *row,
		      double *tres_parts, struct scoring *scoring)
{
	const struct cluster_copy *view = scoring->view;
	struct score_columns *columns = job_scores_columns(entry->card, at);
	struct score_parts parts = { tres_parts };
	struct terms terms;

	if (view->kept_inputs)
		parts.formula = columns->more + view->weighted_count;
	scorer_job_in_parts(view->scorer, row, (double)scoring->now, &terms,
			    parts);
	if (isnan(terms.total)) {
		drop_unknown_terms(&terms);
		entry->mark = 0;
	}
	fill_lasting(columns, view, row, &terms, tres_parts);
	if (row->qos >= 0 &&
	    !isnan(view->model->qoses[row->qos].usage_threshold))
		entry->threshold = true;
	return settle_row(entry, &entry->card->rows[at], columns, &terms,
			  scoring);
}

void pass_job_score(struct pass_job *entry, struct job_copy *batch,
		    const struct job *rows, struct scoring *scoring)
{
	struct job_scores *card = entry->card;
	bool changed = entry->changed;

	for (size_t i = 0; i < card->row_count; i++) {
		card->rows[i].partition = rows[i].partition;
		if (entry->fixed)
			card->rows[i].priority = entry->before;
		else
			changed |= score_row(entry, i, &rows[i],
					     batch->tres_parts, scoring);
	}
	settle(entry, changed);
}

void pass_job_score_again(struct pass_job *entry, struct scoring *scoring)
{
	const struct cluster_copy *view = scoring->view;
	struct job_scores *card = entry->card;
	bool changed = false;
	struct terms terms;
	struct job job; /* scorer_job_again() reads three members */

	entry->before = entry->priority;
	job.assoc = card->assoc;
	job.accrue_time = card->accrue_time;
	terms.points[TERM_SITE] = card->site;
	terms.points[TERM_NICE] = 0 - (double)card->nice;
	for (size_t i = 0; i < card->row_count; i++) {
		struct score_columns *columns = job_scores_columns(card, i);
		double tres = 0;

		for (size_t k = 0; k < view->weighted_count; k++)
			tres += columns->more[k];
		terms.points[TERM_ASSOC] = columns->assoc;
		terms.points[TERM_JOB_SIZE] = columns->job_size;
		terms.points[TERM_PARTITION] = columns->partition;
		terms.points[TERM_QOS] = columns->qos;
		terms.points[TERM_TRES] = tres;
		job.partition = card->rows[i].partition;
		scorer_job_again(view->scorer, &job, (double)scoring->now,
				 columns->more + view->weighted_count, &terms);
		changed |= settle_row(entry, &card->rows[i], columns, &terms,
				      scoring);
	}
	settle(entry, changed);
}

uint32_t pass_job_write(const struct pass_job *entry, bool side,
			job_record_t *job)
{
	struct job_scores *card = entry->card;

	if (entry->several) {
		uint32_t *array = compat_priorities_make(job, card->row_count);

		for (size_t i = 0; i < card->row_count; i++)
			array[i] = card->rows[i].priority;
	}
	/* The only factor that slurmctld reads from the record. */
	if (entry->threshold && job->prio_factors)
		job->prio_factors->priority_fs =
			job_scores_columns(card, card->own)->fairshare[side];
	return entry->priority;
}
