#include "config.h"

#include "score/pass_job.h"

#include <math.h>
#include <stdlib.h>

#include "core/score/guard.h"
#include "guard/lifts.h"

static bool is_sorted(const struct job_places *places)
{
	for (size_t i = 1; i < places->count; i++)
		if (places->items[i].part && places->items[i - 1].part &&
		    places->items[i].part->priority_tier >
			    places->items[i - 1].part->priority_tier)
			return false;
	return true;
}

int pass_job_copy(struct pass_job *item, struct job_copy *copy,
		  const job_record_t *job, const struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;
	const struct job_places *places = &copy->places;
	const uint32_t *array = NULL;
	struct job_scores *scores;

	*item = pass_job_of(job);
	if (job_copy_add(copy, cluster, job, scoring->now) ||
	    !(item->scores = scores =
		      malloc(job_scores_bytes(cluster, places->count))))
		return -1;
	*scores = (struct job_scores){
		.row_count = (uint32_t)places->count,
		.own = (uint32_t)places->own,
		.shape = places->shape,
		.column_bytes = (uint32_t)job_scores_column_bytes(cluster),
	};
	item->assoc = copy->rows[copy->count - 1].assoc;
	item->fixed = job->direct_set_prio && job->priority;
	if (places->several) {
		item->several = true;
		array = compat_priorities(job, places->count);
		item->unsorted = COMPAT_SORTS_PARTITIONS && !is_sorted(places);
		item->changed = !array || item->unsorted ||
				compat_priorities_outdated(job);
	}
	for (size_t i = 0; i < places->count; i++)
		scores->rows[i].priority = array ? array[i] : 0;
	if (!array)
		scores->rows[scores->own].priority = job->priority;
	return 0;
}

void faults_count(struct faults *faults, uint32_t id)
{
	if (faults->count && faults->last_id == id)
		return;
	if (!faults->count++)
		faults->first_id = id;
	faults->last_id = id;
}

/* The points that have no column of their own, cut to what sprio's SITE can
 * hold. */
static int32_t site_column(const struct terms *terms)
{
	const double most = NICE_OFFSET - 1;
	bool plain = terms->points[TERM_FORMULA] == 0 &&
		     terms->points[TERM_TURN] == 0 && !terms->overflowed;
	double site =
		plain ? terms->points[TERM_SITE] : terms_site_column(terms);

	return (int32_t)(site > most ? most : site > -most ? site : -most);
}

/* GUARD_PRIORITY itself is never taken for a floor: a crash can bring back a
 * lift from before the guard was turned off. */
static inline uint32_t next_priority(uint32_t present, uint32_t computed,
				     const struct scoring *scoring)
{
	const struct policy *policy = &scoring->cluster->policy;

	if (scoring->floor == FLOOR_NONE || present == GUARD_PRIORITY ||
	    (scoring->floor == FLOOR_UNLIFTED && present > GUARD_PRIORITY))
		present = 0;
	return guard_leave_room(
		policy, policy_next_priority(policy, present, computed));
}

/* Set a row's moving columns and its priority. Returns whether that changed. */
static inline bool settle_row(const struct pass_job *item,
			      struct score_row *row,
			      struct score_columns *columns,
			      const struct terms *terms,
			      struct scoring *scoring)
{
	uint32_t present = row->priority;

	if (terms->overflowed)
		faults_count(&scoring->overflows, item->id);
	if (terms->formula_failed)
		faults_count(&scoring->formula_faults, item->id);
	columns->age[scoring->side] = terms->points[TERM_AGE];
	columns->fairshare[scoring->side] = terms->points[TERM_FAIRSHARE];
	columns->site[scoring->side] = site_column(terms);
	row->priority = next_priority(present, terms->priority, scoring);
	if (item->pending && row->priority > scoring->highest)
		scoring->highest = row->priority;
	if (row->lifted)
		row->priority = lifts_priority();
	return row->priority != present;
}

/* Take the job's single priority from its rows. changed says whether any row's
 * priority has changed. */
static inline void settle(struct pass_job *item, bool changed)
{
	const struct job_scores *scores = item->scores;

	item->priority = scores->rows[scores->own].priority;
	item->changed =
		!item->fixed &&
		(changed || job_scores_row_with(scores, item->before) < 0);
}

static void fill_tres_columns(struct score_columns *columns,
			      const struct cluster_copy *cluster,
			      const struct job *row, const double *tres_parts)
{
	for (size_t i = 0; i < cluster->weighted_count; i++)
		columns->more[i] = 0;
	for (uint32_t i = 0; i < row->tres.count; i++) {
		int column = cluster->tres_columns[row->tres.items[i].id];

		if (column >= 0 && !isnan(tres_parts[i]))
			columns->more[column] = tres_parts[i];
	}
}

static bool score_place(struct pass_job *item, size_t at, const struct job *row,
			double *tres_parts, struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;
	struct score_columns *columns = job_scores_columns(item->scores, at);
	struct score_parts parts = { tres_parts, NULL, &columns->lasting };
	struct terms terms;

	if (cluster->kept_inputs)
		parts.formula = score_columns_inputs(columns, cluster);
	columns->lasting = (struct lasting_terms){ 0 };
	scorer_job_in_parts(cluster->scorer, row, (double)scoring->aged, 0,
			    &terms, parts);
	if (terms_drop_unknown(&terms))
		item->change_hash = 0;
	fill_tres_columns(columns, cluster, row, tres_parts);
	if (row->qos >= 0 &&
	    !isnan(cluster->model->qoses[row->qos].usage_threshold))
		item->threshold = true;
	if (cluster->takes_turns) {
		score_columns_turns(columns, cluster)[scoring->side] = 0;
		return false;
	}
	return settle_row(item, &item->scores->rows[at], columns, &terms,
			  scoring);
}

void pass_job_score(struct pass_job *item, struct job_copy *copy,
		    const struct job *rows, struct scoring *scoring)
{
	struct job_scores *scores = item->scores;
	bool changed = item->changed;

	for (size_t i = 0; i < scores->row_count; i++) {
		scores->rows[i].partition = rows[i].partition;
		scores->rows[i].lifted =
			lifts_cover(item->id, &rows[i],
				    scoring->cluster->scorer, scoring->now);
		if (item->fixed)
			scores->rows[i].priority = item->before;
		else
			changed |= score_place(item, i, &rows[i],
					       copy->tres_parts, scoring);
	}
	if (item->fixed && item->pending)
		scoring->highest = MAX(scoring->highest, item->before);
	if (item->fixed || !scoring->cluster->takes_turns)
		settle(item, changed);
}

void pass_job_score_again(struct pass_job *item, struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;
	struct job_scores *scores = item->scores;
	bool changed = !item->reused && item->changed;
	struct terms terms;

	if (item->reused)
		item->before = item->priority;
	for (size_t i = 0; i < scores->row_count; i++) {
		struct score_columns *columns = job_scores_columns(scores, i);
		double turn = cluster->takes_turns
				      ? score_columns_turns(
						columns, cluster)[scoring->side]
				      : 0;

		scorer_job_again(cluster->scorer, &columns->lasting,
				 score_columns_inputs(columns, cluster),
				 (double)scoring->aged, turn, &terms);
		terms_drop_unknown(&terms);
		changed |= settle_row(item, &scores->rows[i], columns, &terms,
				      scoring);
	}
	settle(item, changed);
}

uint32_t pass_job_write(const struct pass_job *item, bool side,
			job_record_t *job)
{
	struct job_scores *scores = item->scores;

	if (item->several) {
		uint32_t *array =
			compat_priorities_make(job, scores->row_count);

		for (size_t i = 0; i < scores->row_count; i++)
			array[i] = scores->rows[i].priority;
	}
	/* The only factor that slurmctld reads from the record. */
	if (item->threshold && job->prio_factors)
		job->prio_factors->priority_fs =
			job_scores_columns(scores, scores->own)
				->fairshare[side];
	return item->priority;
}
